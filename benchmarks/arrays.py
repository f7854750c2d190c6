"""Races the array interface against release 2.0.0, Craftax and Crafter. Exits with 1 if a target is missed.

uv run --group bench python benchmarks/arrays.py [RACE ...]

All races take about a quarter of an hour, most of which goes to the release's `large` and `pixels`.
"""

import argparse
import statistics
import sys

import contestants as c
import release
from contestants import Contestant

DAY = 24_000  # ticks, and the longest episode
TURNS = 24
RELEASE = f"release {release.VERSION}"


def released(workload, *arguments, **options):
    return Contestant(workload, *arguments, environment=release.environment(), **options)


def race(*entries):
    """Each entry is a contestant and its calls in all. They take turns, so that a busy moment hits all."""
    for _ in range(TURNS):
        for contestant, calls in entries:
            contestant.take_turn(max(1, calls // TURNS))
    for contestant, _ in entries:
        contestant.finish()


def compile_both():
    """Compiling takes memory, so it is done in other processes than those whose memory counts."""
    for start in (Contestant, released):
        start(c.batch, 2, threads=2).finish()


def report(name, figures, target, is_met):
    print(f"{name:52}{figures:>44}   target {target:<9}{'ok' if is_met else 'MISSED'}", flush=True)
    return is_met


def compare_rates(name, ours, theirs, target):
    ratio = ours.rate / theirs.rate
    figures = f"{ours.rate:,.0f} / {theirs.rate:,.0f} a second = {ratio:5.2f}"
    return report(name, figures, target, ratio >= target)


def batch(day):
    compile_both()
    ours, old, craftax = (
        Contestant(c.batch, 256),
        released(c.batch, 256),
        Contestant(c.craftax_batch, 1024, 10),
    )
    race((ours, day), (old, day), (craftax, TURNS))
    yield compare_rates(f"256 worlds / {RELEASE}", ours, old, 2.5)
    yield compare_rates("256 worlds / Craftax-Classic, 1,024 in scan", ours, craftax, 65)
    yield report("256 worlds, memory", f"{ours.megabytes:,.0f} MB", 500, ours.megabytes <= 500)


def large(day):
    compile_both()
    ours, old = Contestant(c.batch, 2048), released(c.batch, 2048)
    race((ours, day), (old, day))
    yield compare_rates(f"2,048 worlds / {RELEASE}", ours, old, 2.5)
    share = ours.megabytes / old.megabytes
    figures = f"{ours.megabytes:,.0f} / {old.megabytes:,.0f} MB = {share:5.2f}"
    yield report(f"2,048 worlds, memory / {RELEASE}", figures, 0.5, share <= 0.5)


def pixels(day):
    ours, old = Contestant(c.batch, 64, pixels=True), released(c.batch, 64, pixels=True)
    race((ours, day), (old, day))
    yield compare_rates(f"64 worlds with pixels / {RELEASE}", ours, old, 2.5)


def reset(day):
    ours, old = Contestant(c.resets), released(c.resets)
    race((ours, day // 10), (old, day // 10))
    yield compare_rates(f"Terrain reset / {RELEASE}", ours, old, 2)


def single(day):
    ours, old, craftax = Contestant(c.single), released(c.single), Contestant(c.craftax_single)
    race((ours, 10 * day), (old, 10 * day), (craftax, day // 5))
    yield compare_rates(f"Single env / {RELEASE}", ours, old, 1)
    yield compare_rates("Single env / Craftax-Classic, one world", ours, craftax, 15)
    ours, crafter = Contestant(c.single, pixels=True), Contestant(c.crafter)
    race((ours, 2 * day), (crafter, day // 5))
    yield compare_rates("Single env with pixels / Crafter", ours, crafter, 4)


def tasks(day):
    survival, teams = (
        Contestant(c.batch, 256, "gymcraft/Survival-v0"),
        Contestant(c.teams, "co_build", 128, 2),
    )
    race((survival, day), (teams, day))
    print(f"256 worlds of Survival-v0: {survival.rate:,.0f} steps a second")
    print(f"128 worlds of co_build with 2 agents each: {teams.rate:,.0f} agents' steps a second", flush=True)
    return ()


def scaling(day):
    """Over the first twentieth of the day, but for its first turn, in which the animals set out."""
    print("worlds   one thread  two threads")
    for worlds in (1, 4, 16, 64, 256, 1024, 2048):
        rates = []
        for threads in (1, 2)[:worlds]:
            ours = Contestant(c.batch, worlds, threads=threads)
            rates.append(statistics.median([ours.take_turn(max(1, day // 120)) for _ in range(6)][1:]))
            ours.finish()
        print(f"{worlds:6,}" + "".join(f"{rate:13,.0f}" for rate in rates), flush=True)
    return ()


RACES = {each.__name__: each for each in (batch, large, pixels, reset, single, tasks, scaling)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"{', '.join(RACES)}; by default all")
    parser.add_argument("--ticks", type=int, default=DAY, help="for a quick look; the targets are for a day")
    chosen = parser.parse_args()
    if unknown := [name for name in chosen.races if name not in RACES]:
        parser.error(f"there is no race {unknown[0]}; choose from {', '.join(RACES)}")
    verdicts = [is_met for name in chosen.races or RACES for is_met in RACES[name](chosen.ticks)]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
