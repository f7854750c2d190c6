"""A raw game client on PrismarineJS's minecraft-protocol. The strict checker reads all that it receives.

Packets and their fields have minecraft-data's names. Longs are ints, buffers are bytes, UUIDs are strings,
and NBT is plain data without its types. Where minecraft-data differs from the game, it has the game's layout.
"""

import functools
import itertools
import json
import queue
import time
from typing import NamedTuple

import pytest

from support import node_peer
from support.node_program import NodeProgram
from support.strict_client import StrictClient

PATIENCE = 60  # seconds; only a failing test waits so long
_FIRST_PING = 1 << 40  # away from the ids that tests choose


class Packet(NamedTuple):
    name: str
    fields: dict


class CheckedClient:
    """One connection of a `NodeProgram`. Its events are read, and checked, only while a method waits."""

    def __init__(self, program, name, knows_core_pack=False):
        self.name = name
        self.packets = []  # of the state `play`, since the last `clear`
        self.setup_packets = []  # of the login and the configuration
        self.entity_id = None
        self.position = None  # of the last teleport
        self.kick_reason = None  # a text component
        self.is_connected = True
        self.strict = StrictClient(knows_core_pack)
        self._program = program
        self._id, self._events = program.new_client()
        self._pings, self._pong = itertools.count(_FIRST_PING), None
        self._confirmable = 0  # how many teleports and chunk batches have come

    def send(self, name, /, **fields):
        self._program.send("send", id=self._id, name=name, fields=fields)

    def sync(self):
        """Waits until the server has handled all that was sent and its answers are here, or for a kick."""
        while self.is_connected:
            before = self._confirmable
            self.send("ping_request", id=(ping := next(self._pings)))
            self._wait(lambda: self._pong == ping or not self.is_connected, "an answer to a ping")
            if self._confirmable == before:  # or else the confirmations may still be on their way
                break
        if self.is_connected:
            self.strict.check_settled()
            self._fail_on_findings()
        return self

    def received(self, name):
        """Syncs, and returns the fields of each packet of that name since the last `clear`."""
        return [packet.fields for packet in self.sync().packets if packet.name == name]

    def last(self, name):
        found = self.received(name)
        assert found, f"no {name} came, but {sorted({packet.name for packet in self.packets})}"
        return found[-1]

    def clear(self):
        """Syncs, and returns and forgets the packets so far."""
        packets, self.packets = self.sync().packets, []
        return packets

    def wait_for(self, name, matches=lambda fields: True):
        """The first such packet since the last `clear`. For a server that ticks in real time."""

        def found():
            return [each.fields for each in self.packets if each.name == name and matches(each.fields)]

        self._wait(lambda: found() or not self.is_connected, name)
        assert found(), f"the connection ended before {name}: {self.kick_reason}"
        return found()[0]

    def wait_for_kick(self):
        """Returns the reason."""
        self._wait(lambda: not self.is_connected, "a kick")
        return self.kick_reason

    def leave(self):
        if self._id is None:
            return
        try:
            self.sync()
        finally:
            self._program.send("leave", id=self._id)
            self._id = None
        self._wait(lambda: not self.is_connected, "the connection's end")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.leave()

    def _wait(self, is_done, what, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while not is_done():
            try:
                self._handle(self._events.get(timeout=max(0, deadline - time.monotonic())))
            except queue.Empty:
                pytest.fail(f"{self.name} waited in vain for {what}")
        self._fail_on_findings()

    def _fail_on_findings(self):
        findings, self.strict.findings = self.strict.findings, []
        if findings:
            pytest.fail("\n".join(["The real client would object:", *list(dict.fromkeys(findings))[:20]]))

    def _handle(self, event):
        match event["kind"]:
            case "received":
                self.strict.receive(event["state"], event["name"], event["fields"], event["extra"])
                self._receive(event["state"], event["name"], event["fields"])
            case "undecodable":
                self.strict.findings.append(f"cannot decode {event['start']}: {event['error']}")
            case "sent":
                self.strict.send(event["name"], event["fields"])
            case "end":
                self.is_connected = False
            case "error" if not any(code in event["error"] for code in ("ECONNRESET", "EPIPE", "after end")):
                pytest.fail(f"{self.name}: {event['error']}")

    def _receive(self, state, name, fields):
        if name == "ping_response" and fields["id"] >= _FIRST_PING:
            self._pong = fields["id"]
            return
        (self.packets if state == "play" else self.setup_packets).append(Packet(name, fields))
        self._confirmable += name in ("position", "chunk_batch_finished")
        if name == "login":
            self.entity_id = fields["entityId"]
        elif name == "position":
            self.position = fields["x"], fields["y"], fields["z"]
        elif name in ("disconnect", "kick_disconnect"):
            self.kick_reason = json.loads(fields["reason"]) if state == "login" else fields["reason"]
            assert "Internal server error" not in str(self.kick_reason), "see the server's logs/latest.log"


class GameClient(CheckedClient):
    """Joins 127.0.0.1 and syncs. A refused client has a `kick_reason`, and is not connected.

    With `knows_core_pack` it confirms the game's own data pack, as the real client does and bots do not.
    """

    def __init__(
        self,
        port,
        name="Alex",
        *,
        version="1.21.1",
        view_distance=2,
        confirm_teleports=True,
        confirm_chunks=True,
        knows_core_pack=False,
    ):
        super().__init__(_program(), name, knows_core_pack)
        self._program.send(
            "join",
            id=self._id,
            port=port,
            name=name,
            version=version,
            settings={"viewDistance": view_distance},
            confirmTeleports=confirm_teleports,
            confirmChunks=confirm_chunks,
            knowsCorePack=knows_core_pack,
        )
        self._wait(lambda: self.entity_id is not None or not self.is_connected, "the packet login")
        self.sync()

    def send_raw(self, packet):
        """Sends bytes that begin with a packet's id."""
        self._program.send("sendRaw", id=self._id, bytes=packet)


@functools.cache
def _program():
    node_peer.require()
    return NodeProgram("game_client.js", node_peer.HOME)
