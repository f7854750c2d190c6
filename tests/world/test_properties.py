"""Whatever an agent does in whatever clutter, these hold."""

import itertools
import math
import os
import random
from collections import Counter

import numpy as np
import pytest
from support.playground import level_of, playground

from gymcraft.rules import vanilla
from gymcraft.tasks.scene import Drop, Fill, Give, Spawn

SEEDS = range(int(os.environ.get("GYMCRAFT_TEST_SEEDS", "25")))

# What each item is worth in sticks, so that a craft neither gains nor loses.
WORTH = {
    "oak_wood": 8,
    "oak_planks": 2,
    "stick": 1,
    "crafting_table": 8,
    "oak_button": 2,
    "oak_pressure_plate": 4,
}
OTHERS = ("iron_helmet", "ender_pearl", "apple")
CLUTTER = [
    "stone", "stone", "stone", "oak_slab", "oak_stairs", "oak_fence", "cobblestone_wall", "ladder", "water",
    "ice", "oak_trapdoor", "glass_pane", "oak_door", "chest", "cauldron", "snow", "white_carpet", "soul_sand",
    "honey_block", "slime_block", "cobweb", "scaffolding", "anvil", "vine", "sand",
]  # fmt: skip


def census(player):
    """Everything that the player can see, which is everything, with the chest open."""
    for line in ("/open_menu self", "/open_menu block 1 0 0"):
        player.do(line)
    found = player.lying() + sum(
        (Counter({item: count}) for item, count in player.slots().values()), Counter()
    )
    return sum(WORTH.get(item, 0) * count for item, count in found.items()), {
        k: v for k, v in found.items() if k not in WORTH
    }


def shuffle_items(player, rng):
    slots = [slot.slot_id for slot in player.menu.slots]
    sources, targets = list(player.slots()) or slots, slots[35:40] * 8 + slots
    moves = [
        (
            rng.choice(sources + slots[35:36] * 8),
            rng.choice(targets),
            rng.choice([1, 1, 7, 64]),
            rng.choice([1, 1, 9]),
        )
        for _ in range(rng.choice([1, 1, 3]))
    ]
    choices = [player.moves(*moves)] * 12 + [["/open_menu self"]] * 2
    choices += [["/open_menu block 1 0 0"], [f"/drop_item {rng.randrange(36)} {rng.randint(1, 70)}"]]
    choices += [[f"/close_menu {player.menu.session_id}", "/open_menu self"]]
    choices += [[f"/pick_up_item {rng.choice(player.drops).entity_id}"]] * 2 if player.drops else []
    return player.attempt(*rng.choice(choices))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_item_is_created_or_lost(seed):
    rng = random.Random(seed)
    kinds = ["oak_wood", "oak_planks"] * 2 + list(OTHERS)

    def stack():
        item = rng.choice(kinds)
        return item, rng.randint(1, vanilla().items[item].stack_size)

    carried = [Give(*stack(), slot) for slot in rng.sample([0, 5, *range(8, 35)], rng.choice([6, 29]))]
    stored = [Give(*stack(), slot, (1, 0, 0)) for slot in range(9)]
    player = playground(Fill("chest", (1, 0, 0)), *carried, *stored, Drop(*stack(), (-1, 0, 1)), radius=2)
    before = census(player)
    reports = [shuffle_items(player, rng) for _ in range(250)]
    assert census(player) == before
    assert sum(report["description"].startswith("moved") for report in reports) >= 3


def random_state(rng):
    block = vanilla().blocks[rng.choice(CLUTTER)]
    state = vanilla().state_of(block.name, {key: rng.choice(values) for key, values in block.properties})
    return vanilla().format_state(state)


def overlaps(player):
    """The blocks that the agent's body reaches into, judged from the rules' shapes and not by the kernels."""
    rules, level, (x, y, z) = vanilla(), level_of(player), player.place
    body = (x - 0.3, y, z - 0.3, x + 0.3, y + 1.8, z + 0.3)
    for cell in itertools.product(*(range(math.floor(at) - 2, math.floor(at) + 3) for at in (x, y, z))):
        block = rules.block_of(state := level.state_at(cell))
        for box in rules.shapes[block.shapes[(state - block.first_state) % len(block.shapes)]]:
            if all(
                min(body[i + 3], cell[i] + box[i + 3]) - max(body[i], cell[i] + box[i]) > 1e-5
                for i in range(3)
            ):
                yield cell, rules.format_state(state)


def roam(player, rng):
    x, y, z = (math.floor(at) + rng.randint(-2, 2) for at in player.place)
    far = f"{rng.uniform(-7, 7)} {rng.randint(-1, 3)} {rng.uniform(-7, 7)}"
    keys = f"{rng.uniform(-1, 1)} {rng.uniform(-1, 1)} {rng.uniform(-30, 30)} {rng.choice(['true', 'false'])}"
    choices = [
        [f"/move_to {far} {rng.choice([0, 0.3, 1.5])}"],
        [f"/step_move {keys}"] * rng.randint(1, 15),
        [f"/break_block {x} {y} {z}"],
        [f"/pick_up_item {rng.choice(player.drops).entity_id if player.drops else 9}"],
    ]
    return rng.choice(choices + [[f"/set_block {x} {y} {z} {random_state(rng)}"]] * 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_action_ends_and_never_inside_a_block(seed):
    rng = random.Random(seed)
    cells = [(x, y, z) for x in range(-6, 7) for y in range(-1, 3) for z in range(-6, 7) if (x, z) != (0, 0)]
    clutter = [Fill(random_state(rng), cell) for cell in rng.sample(cells, rng.choice([60, 200]))]
    stock = [Give(item, 64, slot) for slot, item in enumerate(sorted(set(CLUTTER) - {"water"}), 8)]
    player = playground(*clutter, *stock, radius=6, seed=seed)
    buried, level = set(), level_of(player)
    for _ in range(120):
        lines, started, before = roam(player, rng), player.tick, level.blocks.copy()
        player.attempt(*lines)
        for cell, block in overlaps(
            player
        ):  # only sand or an anvil that has fallen on the agent may be there
            was_placed = lines[0].startswith("/set_block {} {} {} ".format(*cell))
            is_new = before[tuple(np.subtract(cell, level.corner))] != level.state_at(cell)
            has_fallen = block.startswith(("minecraft:sand", "minecraft:anvil")) and is_new and not was_placed
            assert has_fallen or cell in buried, (lines, cell, block)
        buried = {cell for cell, _ in overlaps(player)}
        assert player.tick - started < (30_000 if "break" in lines[0] else 3000), lines


TOYS = [
    "water_bucket", "lava_bucket", "bucket", "flint_and_steel", "tnt", "sand", "ender_pearl", "snowball",
    "bread", "splash_potion", "oak_door", "furnace", "iron_block", "carved_pumpkin", "diamond_sword",
    "oak_trapdoor", "bow", "arrow", "shield", "iron_hoe", "wheat_seeds", "bone_meal", "oak_sapling", "wheat",
    "red_bed", "iron_helmet",
]  # fmt: skip


def meddle(player, rng):
    x, y, z = (math.floor(at) + rng.randint(-2, 2) for at in player.place)
    slot, mob = rng.randrange(8, 8 + len(TOYS)), rng.choice([99, *(mob.entity_id for mob in player.mobs())])
    uses = [f"/use_item {slot} {target}" for target in ("", f"entity {mob}", *[f"block {x} {y} {z}"] * 4)]
    fights = [f"/attack_once {mob}", f"/set_attack_target entity {mob}", f"/look_at block {x} {y} {z}"]
    return rng.choice([[line] for line in uses + fights] + [roam(player, rng)] * 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_mayhem_ends_and_a_snapshot_of_it_goes_on_identically(seed):
    rng, mobs = random.Random(seed), [kind.name for kind in vanilla().entities if kind.living]
    crowd = [Spawn(rng.choice(mobs), (rng.randint(-6, 6), 0, rng.randint(-6, 6))) for _ in range(6)]
    toys = [Give(item, vanilla().items[item].stack_size, slot) for slot, item in enumerate(TOYS, 8)]
    body = rng.choice(["player", rng.choice(mobs)])
    player = playground(*crowd, *toys, radius=7, seed=seed, entity_type=body)
    level_of(player).body().health = 2000
    for _ in range(60):
        player.attempt(*meddle(player, rng))
        assert all(map(math.isfinite, player.place))
    middle, steps = player.env.snapshot(), []
    for _ in range(40):
        steps.append(meddle(player, rng))
        player.attempt(*steps[-1])
    end = player.env.snapshot()
    player.env.restore(middle)
    for lines in steps:
        player.attempt(*lines)
    assert player.env.snapshot() == end
