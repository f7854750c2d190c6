"""Feeds broken packets of the game's protocol to the LAN client's reader, and to a sandbox that it starts.

Fails on any error but the named one, and if the sandbox logs an error or cannot save and restart afterwards.
With NUMBA_BOUNDSCHECK=1, it also finds an index from a packet that reaches a kernel unchecked.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from _measuring import conclude

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.client_fuzzing import errors_in_log, fuzz_login, fuzz_play
from support.packet_fuzzing import fuzz

from gymcraft.sandbox import Sandbox

BATCH, MAX_BATCH_SECONDS = 1000, 5


def fuzz_sandbox(rng: random.Random, packets: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        with Sandbox(folder, port=0, java_port=0, seed=1, size=32, realtime=False) as box:
            fuzz_login(box, rng, packets // 10)
            outcomes = fuzz_play(box, rng, packets)
        errors = errors_in_log(box)
        Sandbox(folder, port=0, realtime=False).close()
    kicks = outcomes.pop("kicked", 0)
    print(
        f"{packets // 10:,} broken logins; {packets:,} packets of {len(outcomes)} kinds, with {kicks:,} kicks"
    )
    return list(dict.fromkeys(error.partition("]: ")[2] for error in errors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packets", type=int, default=1_000_000)
    parser.add_argument("--to-sandbox", type=int, default=20_000, metavar="PACKETS")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, outcomes, slowest = random.Random(args.seed), Counter[str](), 0.0
    for _ in range(args.packets // BATCH):
        began = time.process_time()
        outcomes += fuzz(rng, BATCH)
        slowest = max(slowest, time.process_time() - began)
    print(f"{args.packets:,} packets: {dict(outcomes)}; the slowest {BATCH} took {slowest:.2f} s")
    problems = ["a packet takes too long"] if slowest > MAX_BATCH_SECONDS else []
    conclude(problems + fuzz_sandbox(rng, args.to_sandbox))


if __name__ == "__main__":
    main()
