"""Times commands in a world with 5,000 entities and 5,000 full chests.

uv run python benchmarks/commands_in_a_crowd.py
"""

import statistics
import time

from gymcraft.commands import Console
from gymcraft.world.state.level import Level
from gymcraft.world.storage import player_data

ITEMS = "{Items:[" + ",".join(f"{{Slot:{slot}b,id:diamond,count:64}}" for slot in range(27)) + "]}"
CHESTS = "0 10 0 49 11 49"

# Each command, and those that prepare for it.
FORMS = {
    "execute if entity @a": [],
    "execute if entity @e[type=cow]": [],
    "execute if entity @e[limit=1,sort=nearest]": [],
    "execute if entity @e[distance=..5]": [],
    "execute if entity @e[tag=a]": [],
    "execute as @e run execute if entity @s[type=cow]": [],
    "setblock 0 20 0 chest": ["setblock 0 20 0 stone"],
    "data merge block 49 11 49 {Lock:b}": ["data merge block 49 11 49 {Lock:a}"],
    "item replace block 49 11 49 container.0 with egg": [],
    f"fill 0 30 0 49 31 49 chest{ITEMS}": ["fill 0 30 0 49 31 49 stone"],
    f"clone {CHESTS} 0 30 0": [],
    "fill 60 0 60 91 31 91 air destroy": ["kill @e[type=item]", "fill 60 0 60 91 31 91 dirt"],
}


def crowded_world():
    level = Level((0, 0, 0), (256, 96, 256))
    player_data.join(level, "Steve")
    console = Console(level)
    assert console.run(f"fill {CHESTS} chest{ITEMS}").ok
    for number in range(5000):
        kind = "pig" if number % 100 else "cow"
        assert console.run(f"summon {kind} {number % 100} 50 {number // 100}").ok
    console.run("tag @e[type=cow] add a")
    return console


def seconds(console, command):
    for each in FORMS[command]:
        console.run(each)
    started = time.process_time()
    outcome = console.run(command)
    assert outcome.ok, outcome
    return time.process_time() - started


def main():
    console = crowded_world()
    for command in FORMS:
        median = statistics.median(seconds(console, command) for _ in range(5))
        print(f"{command:54.52}{1000 * median:8.2f} ms", flush=True)


if __name__ == "__main__":
    main()
