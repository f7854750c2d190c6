"""Loads other people's data packs on a sandbox, plays with each, and reports what it did and what was logged.

    python checks/real_packs.py FOLDER [FOLDER ...]

A folder is a pack, or holds packs as folders or zips. Each pack gets a new world, in which a player uses each
trigger that is offered, hits a zombie and dies. A file `NAME.play` beside the pack NAME replaces that play.
Its lines are `wait TICKS`, `sees TEXT` (on Steve's screen), `hit`, `dig`, `press KEY` (such as `use`
or `jump`), or a command of Steve's that must succeed, such as `execute if block ~ ~-1 ~ air`.

Exits non-zero if the sandbox crashes or a line of a play fails. An ERROR may be the pack's own fault.
"""

import argparse
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gymcraft.sandbox import Player, Sandbox
from gymcraft.sandbox._player import FirstPersonView

_LACKS = "The embedded world does not support "
_SETTLING_TICKS, _MAX_DIG_TICKS = 45, 200
_LAST_STEPS = ["summon zombie ^ ^ ^1.5", "hit", "wait 5", "give @s bread", "kill @s", "wait 25"]


def find_packs(folder: Path) -> list[Path]:
    if (folder / "pack.mcmeta").exists():
        return [folder]
    return [
        each for each in sorted(folder.iterdir()) if each.suffix == ".zip" or (each / "pack.mcmeta").exists()
    ]


def try_everything(box: Sandbox) -> Iterator[str]:
    """The play for a pack that has none."""
    for name in box._server.level.side.notes.get("objectives", {}).copy():
        if box.run(f"execute as Steve run trigger {name}").result:
            yield "wait 3"
    yield from _LAST_STEPS


def dig(box: Sandbox, view: FirstPersonView) -> None:
    """Holds the button until the block is gone."""
    target = view.moment().outline
    view.controls.hold(frozenset({"hit"}))
    for _ in range(_MAX_DIG_TICKS):
        box.step()
        if view.moment().outline != target:
            break
    view.controls.hold(frozenset())


def play(box: Sandbox, steve: Player, lines: Iterator[str], seen: list[str]) -> Iterator[str]:
    """Yields the lines that failed."""
    view = FirstPersonView(steve)
    for line in lines:
        verb, _, rest = line.partition(" ")
        seen += [each.text for each in steve.screen()]
        if verb == "wait":
            box.step(int(rest))
        elif verb == "hit":
            steve.hit()
        elif verb == "press":
            view.moment()  # connects the controls
            view.controls.hold(frozenset({rest}))
            box.step()
            view.controls.hold(frozenset())
        elif verb == "dig":
            dig(box, view)
        elif verb == "sees":
            if not any(rest in each for each in seen):
                yield f"{line}: the last lines were {seen[-3:]}"
        elif not (outcome := box.run(f"execute as Steve at @s run {line}")).ok:
            yield f"{line}: {' '.join(outcome.messages)}"


def report(pack: Path, folder: Path, is_verbose: bool) -> bool:
    target = folder / "world" / "datapacks" / pack.name
    target.parent.mkdir(parents=True)
    (shutil.copytree if pack.is_dir() else shutil.copy)(pack, target)
    script, seen, began = pack.with_name(f"{pack.name}.play"), list[str](), time.process_time()
    with Sandbox(folder, port=0, seed=1, size=64, realtime=False) as box:
        steve = box.join("Steve")
        box.join("Alex")
        box.step(_SETTLING_TICKS)
        lines = iter(script.read_text("utf-8").splitlines()) if script.exists() else try_everything(box)
        failed = list(play(box, steve, filter(None, lines), seen))
        seen += [each.text for each in steve.screen()]
        objectives, ticks = (
            box.run("scoreboard objectives list").result,
            box.run("time query gametime").result,
        )
    log = (folder / "logs" / "latest.log").read_text("utf-8")
    errors, warnings = (re.findall(rf"/{level}\]: (.*)", log) for level in ("ERROR", "WARN"))
    print(
        f"{pack.name}: {len(errors)} errors, {len(warnings)} warnings, {objectives} objectives,"
        f" {len(seen)} things shown, {ticks} ticks in {time.process_time() - began:.1f} s"
    )
    lacks = Counter(each.partition(_LACKS)[2] for each in warnings if _LACKS in each)
    if lacks:
        print("  unsupported:", ", ".join(f"{what} ({count})" for what, count in lacks.most_common()))
    details = [f"ERROR {each}" for each in errors] + [
        f"WARN {each}" for each in warnings if _LACKS not in each
    ]
    shown = [f"shown {each!r}" for each in dict.fromkeys(seen)]
    for line in [*(details + shown if is_verbose else details[:5]), *(f"FAILED {each}" for each in failed)]:
        print(f"  {line:.300}")
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print every error, and what Steve was shown")
    options = parser.parse_args()
    if absent := [each for each in options.folders if not each.is_dir() or not find_packs(each)]:
        parser.error(f"no data pack in {absent[0]}")
    results = []
    for pack in (pack for folder in options.folders for pack in find_packs(folder.resolve())):
        with tempfile.TemporaryDirectory() as folder:
            results.append(report(pack, Path(folder), options.verbose))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
