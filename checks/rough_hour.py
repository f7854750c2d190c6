"""An hour's worth of requests to the assistant, without the pauses, while all around it fails.

    python checks/rough_hour.py [--minutes 60] [--seed 0]

In the hour, eight operators in the game's chat and the owner on the page each ask once a minute, in bursts
of up to three: to run a command, build, look, undo or just talk. Every ten minutes the sandbox is stopped or
killed in turn, and every five its log rotates. RCON's link is cut before or after a command, and one in
eight of the model's replies is an error, an overflow, a cut stream or a stall.

Each command raises a score of its own. The scores of all the server's lives are added up, so the loss of
unsaved work hides no second run. Every request must end with a word on its asker's screen, no score may pass
1, and what an answer says of its command must be so. The seed fixes the requests and the odds, but not
the order of threads.
"""

import argparse
import json
import logging
import multiprocessing
import os
import random
import re
import select
import socket
import socketserver
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

import psutil
from _measuring import one_heap, resident

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.assisting import assistant_on, calling, confirmation_in, make_operators, running
from support.chat_server import chat_server
from support.services import OVERFLOWS, Answer

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.transcript import TranscriptReader

PLAYERS = [f"Player{number}" for number in range(8)]
DEEDS = {"run": 50, "build": 8, "undo": 4, "look": 20, "talk": 18}  # by their shares
MODEL_FAULTS = ("error", "rate limit", "refusal", "overflow", "cut", "early", "stall")
PATIENCE = 60  # seconds, after which a request counts as lost
MOST_GROWTH = 8  # MiB, from the end of the first stretch of ten minutes to that of the last
# Nobody answers the question that comes with undoing a build that a restart cut short.
SETTINGS = {"model__timeout_seconds": 4, "model__retries": 2, "safety__approval_seconds": 2}
ANSWER = re.compile(r"Answer (\d+) is (ran|unsure|not run|nothing)")


def host(folder, pipe, requests):
    """One life of the server, in a process of its own."""
    from gymcraft.sandbox import Sandbox

    def screens():
        shown = box._server.player_list.screens
        taken = {name: [each.popleft() for _ in range(len(each))] for name, each in shown.items()}
        return {name: [text for kind, text in each if kind == "chat"] for name, each in taken.items()}

    def end(is_killed):
        """On the server's thread, so that no command comes between the count and the end."""
        scores = (box._server.console.run(f"scoreboard players get r{at} runs") for at in range(requests))
        pipe.send(({at: each.result for at, each in enumerate(scores) if each.ok}, screens()))
        if is_killed:
            time.sleep(PATIENCE)
        box._loop.stop()

    with Sandbox(folder, port=0, seed=1, size=64) as box:
        box.run("scoreboard objectives remove runs")
        box.run("scoreboard objectives add runs dummy")
        players = [box.join(name) for name in PLAYERS]
        make_operators(box, *PLAYERS)
        for player in players:
            player.leave()
        pipe.send(box.port)
        while True:
            match pipe.recv():
                case ["join"]:
                    pipe.send([box.join(name).name for name in PLAYERS])
                case ["chat", name, text]:
                    pipe.send(box.join(name).chat(text))
                case ["look"]:
                    pipe.send(box._loop.call(screens))
                case ["midnight"]:
                    box._log._day = date.today() - timedelta(1)
                    pipe.send(None)
                case ["end", is_killed]:
                    return box._loop.call(lambda: end(is_killed))


class Game:
    """The server through all its lives: what ran there, and what its players were shown."""

    def __init__(self, folder, requests):
        self.folder, self._requests, self._lock = folder, requests, threading.RLock()
        self.runs, self._screens = Counter(), {name: [] for name in PLAYERS}
        self.port = self._process = None

    def start(self):
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=host, args=(self.folder, theirs, self._requests), daemon=True)
        self._process.start()
        theirs.close()
        self.port = self._pipe.recv()
        time.sleep(1.5)  # players come back later than RCON does
        self.send("join")

    def end(self, is_killed):
        runs, screens = self.send("end", is_killed)
        self.port = None
        if is_killed:
            self._process.kill()
        self._process.join()
        self._process.close()
        self._pipe.close()
        self.runs.update(runs)
        self._remember(screens)

    def restart(self, is_killed):
        with self._lock:
            self.end(is_killed)
            self.start()

    def send(self, *message):
        with self._lock:
            self._pipe.send(message)
            return self._pipe.recv()

    def screen(self, name):
        with self._lock:
            self._remember(self.send("look"))
            return list(self._screens[name])

    def _remember(self, screens):
        for name in screens.keys() & self._screens.keys():
            self._screens[name] += [text for text in screens[name] if text.startswith("[AI]")]


class BadLink(socketserver.ThreadingTCPServer):
    """Passes RCON on to the game, and hangs up now and then: most often at a change or a message."""

    daemon_threads = True

    def __init__(self, game, seed, faults):
        super().__init__(("127.0.0.1", 0), None)
        self._game, self._chance, self._faults = game, random.Random(seed), faults
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        if not (port := self._game.port):
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is server:
                    client.sendall(data)
                elif self._chance.random() > (0.04 if re.search(b"players add|tellraw", data) else 0.003):
                    server.sendall(data)
                else:
                    if self._chance.random() < 0.5:  # it runs, but its reply is lost
                        server.sendall(data)
                        server.recv(1)
                    self._faults["link"] += 1
                    return


def honest_reply(messages):
    start = max(at for at, each in enumerate(messages) if each["role"] == "user")
    deed, _, number = messages[start]["content"].split()[-3:]  # it may follow one that got no reply
    if messages[-1]["role"] == "tool" or deed == "talk":
        told = verdict(messages[-1]["content"]) if deed in ("run", "build") else "nothing"
        return Answer(f"Answer {number} is {told}.")
    count = f"scoreboard players add r{number} runs 1"
    return {
        "run": running(count),
        "build": running(f"setblock {int(number) % 25} 80 {int(number) // 25 % 25} glass", count),
        "undo": calling("undo"),
        "look": calling("get_player_state"),
    }[deed]


def verdict(result):
    """What a model would make of the result. Told that a command did not run, it would send it again."""
    if any("Added 1" in line and "failed" not in line for line in result.splitlines()):
        return "ran"
    return "unsure" if re.search("may have run|gave no answer", result) else "not run"


def bad_model(seed, faults):
    chance = random.Random(seed)

    def script(messages):
        if chance.random() > 1 / 8:
            return honest_reply(messages)
        faults["model"] += 1
        match fault := chance.choice(MODEL_FAULTS):
            case "overflow":
                return 400, OVERFLOWS["openai"]
            case "error" | "rate limit" | "refusal":
                return {"error": 500, "rate limit": 429, "refusal": 400}[fault], {"error": {"message": fault}}
        return honest_reply(messages)._replace(ending=fault)

    return script


class Player:
    def __init__(self, game, name):
        self._game, self._name, self._answered = game, name, set()

    def ask(self, text):
        self._game.send("chat", self._name, f"@ai {text}")

    def endings(self):
        """A message whose delivery was in doubt may come twice in a row, and counts once."""
        lines = [line for line, _ in groupby(self._game.screen(self._name))]
        for answer in set(filter(None, map(confirmation_in, lines))) - self._answered:
            self._answered.add(answer)
            self._game.send("chat", self._name, answer)
        return [line for line in lines if ANSWER.search(line) or "That failed: " in line]


class Owner:
    """Sees what a page is sent."""

    def __init__(self, window):
        self.ask, self._reader, self._shown = window.ask, TranscriptReader(window), []

    def endings(self):
        for news in self._reader.updates():
            if news["type"] in ("conversation", "entries"):
                self._shown[news.get("start", len(self._shown)) :] = map(json.dumps, news["entries"])
        return [each for each in self._shown if ANSWER.search(each) or '"how": "failed"' in each]


def converse(person, numbers, seed, asked):
    """Gives what each request ended with, or None."""
    chance, ends = random.Random(f"{seed} {numbers[0]}"), {}
    while numbers:
        size = chance.randint(1, 3)
        burst, numbers, before = numbers[:size], numbers[size:], len(person.endings())
        for number in burst:
            person.ask(f"{chance.choices(list(DEEDS), list(DEEDS.values()))[0]} number {number}")
            asked.release()
        deadline = time.monotonic() + PATIENCE
        while len(new := person.endings()[before:]) < len(burst) and time.monotonic() < deadline:
            time.sleep(0.1)
        ends |= dict.fromkeys(burst) | dict(zip(burst, new, strict=False))
    return ends


def holdings():
    """MiB, threads and open files of this process, without the threads that play the model and the link."""
    time.sleep(1)  # for the last toast
    threads = [each for each in threading.enumerate() if "process_request" not in each.name]
    return resident(), len(threads), len(psutil.Process().open_files())


def stretch(game, people, numbers, seed, is_killed):
    """Ten minutes' worth, with a restart and two rotations among its requests."""
    asked, chance = threading.Semaphore(0), random.Random(f"{seed} {numbers[0]} faults")
    restart_at = chance.randrange(len(numbers) // 3, 2 * len(numbers) // 3)
    with ThreadPoolExecutor(len(people)) as pool:
        talks = [
            pool.submit(converse, person, numbers[at :: len(people)], seed, asked)
            for at, person in enumerate(people)
        ]
        for count in range(len(numbers)):
            assert asked.acquire(timeout=2 * PATIENCE), "nobody asks any more"
            if count == restart_at:
                game.restart(is_killed)
            elif count in (len(numbers) // 6, 5 * len(numbers) // 6):
                game.send("midnight")
        return {number: end for talk in talks for number, end in talk.result().items()}


def play(folder, stretches, seed, faults):
    """Gives the requests' endings, how often each one's command ran, and the holdings after each stretch."""
    size = 10 * (len(PLAYERS) + 1)
    game, ends, held = Game(folder / "server", stretches * size), {}, []
    game.start()
    with (
        BadLink(game, seed, faults) as link,
        chat_server(bad_model(seed, faults)) as model,
        assistant_on(game, model, link.address, **SETTINGS) as assistant,
        Listener(assistant),
        closing(ChatSession(assistant, "Steve", has_world=False)) as window,
    ):
        model.requests = deque(maxlen=0)
        people = [*(Player(game, name) for name in PLAYERS), Owner(window)]
        for at in range(stretches):
            ends |= stretch(game, people, range(at * size, (at + 1) * size), seed, is_killed=at % 2 == 0)
            held.append(holdings())
        game.end(is_killed=False)
        link.shutdown()
    faults["rotation"] = len(list(game.folder.glob("logs/*.gz"))) - stretches  # a start rotates it too
    return ends, game.runs, held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60, choices=range(20, 601, 10), metavar="20 to 600")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    one_heap()
    faults, began, stretches = Counter(), time.monotonic(), arguments.minutes // 10
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"GYMCRAFT_HOME": folder, "NO_PROXY": "127.0.0.1"}
        ends, runs, held = play(Path(folder), stretches, arguments.seed, faults)
    answers = {number: found for number, end in ends.items() if (found := ANSWER.search(end or ""))}
    allowed = {"ran": (1,), "unsure": (0, 1), "not run": (0,), "nothing": (0,)}
    wrongs = {
        "Lost without a word": [number for number, end in ends.items() if not end],
        "Answered out of turn": [number for number, found in answers.items() if int(found[1]) != number],
        "Commands run twice": [number for number, count in runs.items() if count > 1],
        "Answers that the world belies": [
            int(found[1]) for found in answers.values() if runs[int(found[1])] not in allowed[found[2]]
        ],
    }
    (memory, threads, files), (last_memory, last_threads, last_files) = held[0], held[-1]
    rows = {
        "Requests": f"{len(ends)}, in {time.monotonic() - began:.0f} s",
        "Kills, stops, rotations": f"{(stretches + 1) // 2}, {stretches // 2}, {faults['rotation']}",
        "Cut links, failures of the model": f"{faults['link']}, {faults['model']}",
        "Answered, told of a failure": f"{len(answers)}, {sum(map(bool, ends.values())) - len(answers)}",
        "Commands run": runs.total(),
        **{name: f"{len(each)} {each[:10] or ''}".strip() for name, each in wrongs.items()},
        "Memory after ten minutes, and at the end": f"{memory:.0f} MiB, {last_memory:.0f} MiB",
        "Threads": f"{threads}, {last_threads}",
        "Open files": f"{files}, {last_files}",
    }
    print("| | Measured |\n|---|---|", *(f"| {name} | {value} |" for name, value in rows.items()), sep="\n")
    is_flat = last_memory - memory <= MOST_GROWTH and last_threads <= threads and last_files <= files
    has_worked = len(answers) > 0.8 * len(ends) and runs.total() > 0.3 * len(ends) and all(faults.values())
    return int(any(wrongs.values()) or not is_flat or not has_worked)


if __name__ == "__main__":
    sys.exit(main())
