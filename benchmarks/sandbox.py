"""What a sandbox of the default size costs, idle and busy.

Idle: its start, a day, a night with monsters, a save. Fails if idling takes a tenth of a core.
Busy: 16 players, 5,000 entities and 5,000 full chests, with the entities spread out and then in a pen. Fails
if a save holds up the ticks for 0.2 s, or if the world does not restart as it was.
Both fail if the clock does not keep 20 ticks a second.
"""

import argparse
import math
import random
import sys
import tempfile
import time

import numpy as np
import psutil

from gymcraft.sandbox import Sandbox
from gymcraft.world.command_kernels import put_block, summon, teleport
from gymcraft.world.entities.lifecycle import remove_entity
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import ATTACKING, Stack
from gymcraft.world.storage.block_entities import block_container

MONSTERS = ("zombie", "skeleton", "spider", "creeper")
PLAYERS, ENTITIES, CHESTS = 16, 5000, 5000
SPARE = 500  # entities, since some die
MIX = ("cow", "pig", "sheep", "chicken", "zombie", "zombie", "spider", "item", "item", "item")
SET_UP = ("time set midnight", "effect give @a resistance infinite 4", "give @a cobblestone 2304")
PEN = ("fill -21 84 -21 20 87 20 glass", "fill -20 85 -20 19 87 19 air")


def idle(box: Sandbox, name: str, seconds: float) -> bool:
    first, cpu, began = box.run("time query gametime").result, time.process_time(), time.monotonic()
    time.sleep(seconds)
    ticks, passed = box.run("time query gametime").result - first, time.monotonic() - began
    share, entities = (time.process_time() - cpu) / passed, box.run("execute if entity @e").result
    print(f"{name}: {share:.1%} of a core, {ticks / passed:.1f} ticks a second, {entities} entities")
    return share < 0.1 and abs(ticks / passed - 20) < 0.5


def idle_world(seconds: float) -> bool:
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
    return all(passed)


def ground(level: Level, x: float, z: float) -> tuple[float, float, float]:
    column = level.blocks[math.floor(x) - level.corner[0], :, math.floor(z) - level.corner[2]]
    return x, float(level.corner[1] + np.flatnonzero(column)[-1] + 1), z


def fill_chests(level: Level, rng: random.Random) -> None:
    """Underground, in every chunk. Each has 26 random stacks and an enchanted sword."""
    items = [item for item in level.rules.items if item.stack_size == 64 and item.id]
    sword, chest = level.rules.items["diamond_sword"].id, level.rules.state_of("chest")
    for number in range(CHESTS):
        cell = number % 71 * 7 // 2 - 124, 20, number // 71 * 7 // 2 - 124
        put_block(level.world, *cell, chest)
        slots = block_container(level, cell).slots
        for slot in range(26):
            slots[slot] = Stack(rng.choice(items).id, 64)
        enchanted = f'{{"minecraft:enchantments":{{levels:{{"minecraft:sharpness":{number % 5 + 1}}}}}}}'
        slots[26] = Stack(sword, 1, rng.randrange(1000), level.text_index(enchanted))


def add_entities(level: Level, rng: random.Random, reach: float) -> None:
    """The players stand in a grid among them, with full inventories that pick nothing up."""
    for number, body in enumerate(level.bodies()):
        teleport(
            level.world, body, *ground(level, (number % 4 - 1.5) * reach / 2, (number // 4 - 1.5) * reach / 2)
        )
    for row in np.flatnonzero(level.entity_rows()["player"] == 0).tolist():
        remove_entity(level.world, level.entities[row])
    for number in range(ENTITIES + SPARE):
        kind = MIX[number % len(MIX)]
        place = ground(level, rng.uniform(-reach, reach), rng.uniform(-reach, reach))
        entity = level.entities[summon(level.world, level.rules.entities[kind].id, *place)]
        if kind == "item":
            entity.stack = Stack(level.rules.items["stick"].id, 64)


def record_ticks(box: Sandbox) -> list[tuple[float, float]]:
    """From now on, the wall clock and the server thread's CPU clock in each tick."""
    clocks, statistics = [], box._server.statistics
    count = statistics.tick

    def tick() -> None:
        clocks.append((time.perf_counter(), time.thread_time()))
        count()

    statistics.tick = tick
    return clocks


def busy(box: Sandbox, clocks: list[tuple[float, float]], name: str, seconds: float) -> bool:
    time.sleep(3)  # the monsters find the players
    first = len(clocks)
    time.sleep(seconds)
    wall, cpu = np.diff(clocks[first:], axis=0).T
    rows = box._loop.call(lambda: box._server.level.entity_rows().copy())
    entities, fighting = np.count_nonzero(rows["id"]), np.count_nonzero(rows["job"]["kind"] == ATTACKING)
    print(
        f"{name}: {1 / wall.mean():.1f} ticks a second, CPU time {1000 * cpu.mean():.1f} ms a tick "
        f"and at most {1000 * cpu.max():.1f}; {entities} entities, of which {fighting} attack"
    )
    return abs(1 / wall.mean() - 20) < 0.5 and entities >= ENTITIES


def save(box: Sandbox, clocks: list[tuple[float, float]], name: str) -> bool:
    time.sleep(0.5)
    first, began = len(clocks) - 1, time.monotonic()
    assert box.run("save-all flush").ok
    seconds = time.monotonic() - began
    time.sleep(0.2)
    gap = np.diff(clocks[first:], axis=0)[:, 0].max()
    print(f"{name}: {seconds:.2f} s, with at most {gap:.3f} s from one tick to the next")
    return gap < 0.2


def state(box: Sandbox) -> list[bytes]:
    level = box._server.level
    return [level.blocks.tobytes(), *(rows.tobytes() for rows in level.table_rows().values())]


def busy_world(seconds: float) -> bool:
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        with Sandbox(folder, port=0, seed=1) as box:
            level, clocks = box._server.level, record_ticks(box)
            for number in range(1, PLAYERS):
                box.join(f"Player{number}")
            for command in SET_UP:
                assert box.run(command).ok, command
            box._loop.call(lambda: fill_chests(level, rng))
            box._loop.call(lambda: add_entities(level, rng, 120))
            passed = [busy(box, clocks, "spread out", seconds)]
            passed.append(save(box, clocks, "first save"))
            passed.append(save(box, clocks, "second save"))
            for command in PEN:
                assert box.run(command).ok, command
            box._loop.call(lambda: add_entities(level, rng, 19))
            passed.append(busy(box, clocks, "in a pen of 40 x 40", seconds))
            box._loop.call(lambda: level.blocks[:, 3].fill(level.rules.state_of("gold_block")))
            box._loop.call(lambda: fill_chests(level, rng))
            passed.append(save(box, clocks, "save with all chunks and chests changed"))
            print(f"memory: {psutil.Process().memory_info().rss >> 20} MiB")
        began = time.monotonic()
        with Sandbox(folder, port=0, realtime=False) as again:
            seconds, is_same = time.monotonic() - began, state(again) == state(box)
            online = again.run("list").result
            print(f"restart: {seconds:.2f} s, {online} players, the same world: {is_same}")
    return all(passed) and is_same and online == PLAYERS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of each measured spell")
    parser.add_argument("--only", choices=("idle", "busy"))
    arguments = parser.parse_args()
    cases = {"idle": idle_world, "busy": busy_world}
    passed = [case(arguments.seconds) for name, case in cases.items() if arguments.only in (None, name)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
