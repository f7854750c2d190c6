"""Blind scripts for the tasks in an arena, whose layouts are mostly fixed."""

from collections.abc import Iterator
from itertools import count, product

from gymcraft.agents.blind.script import GROUND, Briefing, block, pause, wooden_pickaxe
from gymcraft.agents.text.tiers import ASSISTED, RAW, SKILLS
from gymcraft.rules.ids import short

_WALL_MATERIALS = (
    "cobblestone", "oak_planks", "bricks", "sandstone", "glass", "white_wool", "terracotta", "birch_planks",
)  # fmt: skip


def iron_mining(briefing: Briefing) -> Iterator[str]:
    if briefing.tier == RAW:
        yield from _iron_by_slots()
        return
    is_skilled = briefing.tier == SKILLS
    yield "/mine oak_log 3" if is_skilled else f"/dig 2 {GROUND} 0 3"
    yield from wooden_pickaxe()
    yield "/mine stone 3" if is_skilled else f"/dig -2 {GROUND} 0 3"
    yield "/craft stone_pickaxe"
    yield "/mine iron_ore" if is_skilled else f"/dig 0 {GROUND} 3"


def _iron_by_slots() -> Iterator[str]:
    """Entity ids and menu sessions count upwards, so they can be foreseen."""
    drops = count(2)

    def mine(x: int, z: int) -> str:
        return block(f"/break_block {x} {GROUND} {z}", f"/pick_up_item {next(drops)}")

    def moves(session: int, *rows: str) -> str:
        return block(*(f"/move_menu_item {session} {row}" for row in rows))

    def pickaxe(head_slot: int, to_slot: int) -> str:
        head = (f"{head_slot} {slot} 1" for slot in (36, 37, 38))
        return moves(2, *head, "9 40 1", "9 43 1", f"35 {to_slot} 1")

    yield block("/open_menu self", f"/move_to 1.5 {GROUND} 0.5 0.3")
    yield from (mine(2, z) for z in (0, -1, 1))
    yield moves(1, "0 36 3", "35 8 4 3", "8 36 1", "8 38 1", "35 9 4")
    yield moves(1, "8 36 1", "8 37 1", "8 38 1", "8 39 1", "35 10 1")
    yield block(f"/move_to -0.5 {GROUND} 0.5 0.3", f"/set_block 1 {GROUND} 0 crafting_table")
    yield f"/open_menu block 1 {GROUND} 0"
    yield pickaxe(8, 0)
    yield from (mine(-2, z) for z in (0, -1, 1))
    yield moves(2, "0 12 1")
    yield pickaxe(5, 0)
    yield f"/move_to 0.5 {GROUND} 2.5 0.3"
    yield mine(0, 3)


def iron_golem_warden(briefing: Briefing) -> Iterator[str]:
    """The golem gets the id after the warden's. The agent cannot follow it, so it heals from where it is."""
    iron = ((0, -1), (1, -1), (1, -2), (1, 0))
    body = (f"/set_block -2 {GROUND + y} {z} iron_block" for y, z in iron)
    yield block(*body, f"/set_block -2 {GROUND + 2} -1 carved_pumpkin")
    while True:
        yield block(f"/move_to -0.5 {GROUND} -0.5 0.5", "/timeout 0.5")
        yield block(*["/noop"] * 12, "/use_item 9 entity 3")


def parkour_mob(briefing: Briefing) -> Iterator[str]:
    material = short(briefing.options.get("block", "stone"))
    for y in count(GROUND):
        yield block("/jump", *["/noop"] * 2, f"/set_block 0 {y} 0 {material}", *["/noop"] * 6)


def duel(briefing: Briefing) -> Iterator[str]:
    """The agents have the first entity ids."""
    rivals = [number + 1 for number in range(briefing.options.get("agents", 2)) if number != briefing.number]
    while True:
        for rival in rivals:
            yield block(f"/set_attack_target entity {rival}", "/timeout 60")


def co_build(briefing: Briefing) -> Iterator[str]:
    """The wall has twelve forms, and the materials of two agents are enough to try two of them."""
    agents, number = briefing.options.get("agents", 2), briefing.number
    for x in (3, -3, 4, -4, 5, -5)[:agents]:
        for z, y in product(range(8), range(2)):
            if (y + z) % agents == number:
                yield f"/move_to {x + 0.5 - x // abs(x) * 2} {GROUND} {z - 3.5} 1.5"
                yield f"/set_block {x} {GROUND + y} {z - 4} {_WALL_MATERIALS[number]}"
        yield pause(20)


def co_craft(briefing: Briefing) -> Iterator[str]:
    """The others leave their sticks in the middle. Without a search, the miner can only cut across rows."""
    if briefing.number:
        yield "/drop_item 8"
        while True:
            yield pause(200)
    if briefing.tier == SKILLS:
        yield "/mine stone 3"
    elif briefing.tier == ASSISTED:
        yield from (f"/dig {x} {GROUND} {z} 3" for x, z in product(range(-4, 5), repeat=2))
    else:
        yield from (f"/break_block {x} {GROUND} {z}" for x, z in product(range(-3, 4), repeat=2))
        yield from (f"/pick_up_item {number}" for number in range(3, 9))
    yield "/collect"
    yield "/craft stone_pickaxe"
