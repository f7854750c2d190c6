"""Feeds broken packets of the game's protocol to the reader. Fails on any error but the named one."""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path

from _measuring import conclude

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.packet_fuzzing import fuzz

BATCH, MAX_BATCH_SECONDS = 1000, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packets", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, outcomes, slowest = random.Random(args.seed), Counter[str](), 0.0
    for _ in range(args.packets // BATCH):
        began = time.process_time()
        outcomes += fuzz(rng, BATCH)
        slowest = max(slowest, time.process_time() - began)
    print(f"{args.packets:,} packets: {dict(outcomes)}; the slowest {BATCH} took {slowest:.2f} s")
    conclude(["a packet takes too long"] if slowest > MAX_BATCH_SECONDS else [])


if __name__ == "__main__":
    main()
