"""Mangles commands and SNBT by a seed, and runs them on worlds that go on ticking. Nothing may crash or hang.

uv run python checks/fuzz_commands.py [SECONDS] [FIRST_SEED]
"""

import faulthandler
import itertools
import random
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from support.console import Table  # noqa: E402

from gymcraft import BadInputError  # noqa: E402
from gymcraft.formats import snbt  # noqa: E402
from gymcraft.world.storage import snapshot  # noqa: E402

LINES = (TESTS / "commands" / "replies.txt").read_text("utf-8").splitlines()
COMMANDS = [line.partition(" =>")[0] for line in LINES if line and not line.startswith(("#", "wait"))]
TOKEN = re.compile(r"[\w.-]+|.")
TOKENS = sorted({token for each in COMMANDS for token in TOKEN.findall(each)})
ODD = [
    "",
    "0",
    "-1",
    "1e999",
    "-1e999f",
    "2147483647",
    "-2147483648",
    "9" * 37,
    "9" * 400,
    "99999999999L",
    "[]",
]
ODD += [
    "{}",
    "[" * 300,
    "\\",
    "\ud83d",
    "\n",
    "\0",
    "٣",
    "²",
    '""',
    "[I;]",
    "[{}]",
    "@e",
    "@s",
    "~",
    "^",
    "*",
]


def mangled(dice):
    tokens = TOKEN.findall(dice.choice(COMMANDS))
    for _ in range(dice.choice((0, 1, 1, 1, 2, 3))):
        at, other = dice.randrange(len(tokens)), TOKEN.findall(dice.choice(COMMANDS))
        start = dice.randrange(len(other))
        patch = dice.choice(
            ([dice.choice(TOKENS)], [dice.choice(ODD)], other[start : start + dice.randint(1, 9)])
        )
        tokens[at : at + dice.choice((0, 1, 1, 1, 3))] = patch
    return dice.choice(("", "", "execute as @e[limit=3] at @s run ")) + "".join(tokens)


def main(seconds=60, first=0):
    end, count, crashes = time.monotonic() + seconds, 0, {}
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
        dice, table = random.Random(seed), Table()
        for _ in range(1000):
            faulthandler.dump_traceback_later(120, exit=True)  # a kernel may have to compile
            command, count = mangled(dice), count + 1
            try:
                with suppress(BadInputError):
                    value = snbt.parse(command[command.find("{") :])
                    assert snbt.dump(snbt.parse(snbt.dump(value))) == snbt.dump(value)
                table(command)
                table.wait(1)
            except Exception as error:
                crashes.setdefault(traceback.extract_tb(error.__traceback__)[-1][:2], (seed, command, error))
        snapshot.load(snapshot.save(table.level, {}, {}))
    faulthandler.cancel_dump_traceback_later()
    for place, crash in crashes.items():
        print(*place, ascii(crash)[:500])
    print(f"{count:,} commands, {len(crashes)} kinds of crash")
    return int(bool(crashes))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
