"""What a sandbox of the default size costs: its start, an idle day, an idle night with monsters, a save.

Fails if idling takes a tenth of a core, or if the clock does not keep 20 ticks a second.
"""

import argparse
import sys
import tempfile
import time

import psutil

from gymcraft.sandbox import Sandbox

MONSTERS = ("zombie", "skeleton", "spider", "creeper")


def idle(box: Sandbox, name: str, seconds: float) -> bool:
    first, cpu, began = box.run("time query gametime").result, time.process_time(), time.monotonic()
    time.sleep(seconds)
    ticks, passed = box.run("time query gametime").result - first, time.monotonic() - began
    share, entities = (time.process_time() - cpu) / passed, box.run("execute if entity @e").result
    print(f"{name}: {share:.1%} of a core, {ticks / passed:.1f} ticks a second, {entities} entities")
    return share < 0.1 and abs(ticks / passed - 20) < 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of each idle spell")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        for name in ("first start", "second start"):
            began = time.monotonic()
            with Sandbox(folder, port=0, seed=1):
                print(f"{name}: {time.monotonic() - began:.2f} s")
        with Sandbox(folder, port=0) as box:
            passed = [idle(box, "day", seconds)]
            box.run("time set 13000")
            box.step(5000)  # monsters gather
            passed.append(idle(box, "midnight", seconds))
            assert box.run("effect give Steve resistance infinite 4").ok
            for number in range(100):
                assert box.run(f"summon {MONSTERS[number % 4]} {number % 10 * 3} 67 {number // 10 * 3}").ok
            passed.append(idle(box, "with 100 more monsters around Steve", seconds))
            began = time.monotonic()
            assert box.run("save-all").ok
            print(f"save: {time.monotonic() - began:.2f} s")
            print(f"memory: {psutil.Process().memory_info().rss >> 20} MiB")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
