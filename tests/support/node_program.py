"""A Node process that holds any number of game clients, and talks to Python in JSON lines."""

import atexit
import base64
import itertools
import json
import math
import os
import queue
import shutil
import subprocess
import threading

from support.peer import PROGRAMS

_SAFE_INTEGER = 2**53


class NodeProgram:
    def __init__(self, program, home):
        self._process = subprocess.Popen(
            [shutil.which("node"), PROGRAMS / program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"NODE_PATH": str(home / "node_modules")},
        )
        self.printed = []  # the lines that the libraries wrote, such as warnings
        self._events, self._ids, self._lock = {}, itertools.count(1), threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        atexit.register(self._process.stdin.close)

    def new_client(self):
        """An id, and the queue of that client's events."""
        number = next(self._ids)
        self._events[number] = queue.SimpleQueue()
        return number, self._events[number]

    def send(self, operation, **arguments):
        line = json.dumps(_to_json({"operation": operation, **arguments}))
        with self._lock:
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _read(self):
        for line in self._process.stdout:
            if line.startswith(b'{"id"'):
                event = json.loads(line, object_hook=_from_json)
                self._events[event["id"]].put(event)
            else:
                self.printed.append(line.decode(errors="replace").rstrip())
        for events in list(self._events.values()):
            events.put({"kind": "error", "error": "Node has ended: " + "\n".join(self.printed[-20:])})


def _to_json(value):
    match value:
        case dict():
            return {key: _to_json(each) for key, each in value.items()}
        case list() | tuple():
            return [_to_json(each) for each in value]
        case bytes():
            return {"$bytes": base64.b64encode(value).decode()}
        case float() if not math.isfinite(value):
            return {"$float": json.dumps(value)}
        case int() if abs(value) > _SAFE_INTEGER:
            return {"$int": str(value)}
    return value


def _from_json(value):
    if len(value) == 1:
        for key, convert in (("$int", int), ("$float", float), ("$bytes", base64.b64decode)):
            if key in value:
                return convert(value[key])
    return value
