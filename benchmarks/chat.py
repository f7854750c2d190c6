"""Ten operators ask at once in a real-time sandbox, with a scripted model. Counts what gets lost.

uv run python benchmarks/chat.py
"""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.assisting import Chatter, assistant_on, count, make_operators, obliging
from support.chat_server import chat_server

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.sandbox import Sandbox

PLAYERS, BURSTS, BURST = 10, 10, 3


def chat(chatter):
    """The seconds from each burst of requests to its first reply."""
    waits = []
    for _ in range(BURSTS):
        began = time.monotonic()
        for number in range(1, BURST + 1):
            chatter.says(f"@ai run give @s stick {number}")
        for number in range(1, BURST + 1):
            chatter.sees(f"Gave {number} [Stick] to {chatter.player.name}")
            waits += [time.monotonic() - began] * (number == 1)
    return waits


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GYMCRAFT_HOME"] = folder
        with (
            Sandbox(Path(folder) / "server", port=0, seed=1) as box,
            chat_server(obliging) as model,
            assistant_on(box, model) as assistant,
            Listener(assistant),
            ThreadPoolExecutor(PLAYERS) as pool,
        ):
            names = [f"Player{number}" for number in range(PLAYERS)]
            chatters = [Chatter(box, name) for name in names]
            make_operators(box, *names)
            began = time.monotonic()
            waits = [wait for each in pool.map(chat, chatters) for wait in each]
            seconds = time.monotonic() - began
            replies = sum("Gave" in text for each in chatters for text in each.shown())
            sticks = {count(box, name, "stick") for name in names}
    print(f"{PLAYERS * BURSTS * BURST} requests, {replies} replies in order, in {seconds:.1f} s")
    print(f"first reply of a burst: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s")
    assert replies == PLAYERS * BURSTS * BURST and sticks == {BURSTS * BURST * (BURST + 1) // 2}


if __name__ == "__main__":
    main()
