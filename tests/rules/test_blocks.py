"""Well-known facts about blocks. They need none of the game's data."""

import itertools

import pytest
from support import loot_tables


def for_state(rules, text, field):
    state = rules.parse_state(text)
    block = rules.block_of(state)
    values = getattr(block, field)
    return values[(state - block.first_state) % len(values)]


def boxes(rules, text):
    return rules.shapes[for_state(rules, text, "shapes")]


def test_the_first_shapes_are_nothing_and_the_cube(rules):
    assert rules.shapes[:2] == ((), ((0, 0, 0, 1, 1, 1),))
    assert len(set(rules.shapes)) == len(rules.shapes)
    assert rules.blocks["stone"].shapes == (1,)
    assert rules.blocks["water"].shapes == rules.blocks["torch"].shapes == (0,)


@pytest.mark.parametrize(
    ("state", "sixteenths"),
    [
        ("oak_slab[type=top]", [(0, 8, 0, 16, 16, 16)]),
        ("oak_stairs[facing=east]", [(0, 0, 0, 16, 8, 16), (8, 8, 0, 16, 16, 16)]),
        ("oak_fence", [(6, 0, 6, 10, 24, 10)]),
        ("oak_fence_gate[open=true]", []),
        ("ladder[facing=north]", [(0, 0, 13, 16, 16, 16)]),
        ("chest[facing=north,type=left]", [(1, 0, 1, 16, 14, 15)]),
        ("snow[layers=3]", [(0, 0, 0, 16, 4, 16)]),
        ("soul_sand", [(0, 0, 0, 16, 14, 16)]),
        ("bamboo", [(6.5, 0, 6.5, 9.5, 16, 9.5)]),
        ("pointed_dripstone", [(5, 0, 5, 11, 11, 11)]),
    ],
)
def test_known_shapes(rules, state, sixteenths):
    assert [tuple(edge * 16 for edge in box) for box in boxes(rules, state)] == sixteenths


def test_boxes_have_volume_and_do_not_overlap(rules):
    for shape in rules.shapes:
        assert all(box[axis] < box[axis + 3] for box in shape for axis in range(3))
        for a, b in itertools.combinations(shape, 2):
            assert any(a[axis + 3] <= b[axis] or b[axis + 3] <= a[axis] for axis in range(3))


def test_few_blocks_reach_out_of_their_cell(rules):
    def reaches_out(block):
        return any(
            not 0 <= edge <= 1 for shape in block.shapes for box in rules.shapes[shape] for edge in box
        )

    tall = rules.block_tag("fences") | rules.block_tag("walls") | rules.block_tag("fence_gates")
    others = {rules.blocks[name].id for name in ("piston_head", "pitcher_crop")}
    assert {block.id for block in rules.blocks if reaches_out(block)} == tall | others


def test_shapes_turn_with_the_blocks_facing(rules):
    """This fails if states and shapes are counted in different orders."""

    def outline(state):
        block = rules.block_of(state)
        edges = list(zip(*rules.shapes[block.shapes[state - block.first_state]], strict=True))
        return edges and [*map(min, edges[:3]), *map(max, edges[3:])]

    turned = 0
    for state in range(rules.state_count):
        block, properties = rules.block_of(state), rules.properties_of(state)
        if len(block.shapes) > 1 and properties.get("facing") == "north" and (north := outline(state)):
            x0, y0, z0, x1, y1, z1 = north
            east = outline(rules.state_of(block.name, properties | {"facing": "east"}))
            assert east == pytest.approx([1 - z1, y0, x0, 1 - z0, y1, x1]), rules.format_state(state)
            turned += 1
    assert turned > 1000


@pytest.mark.parametrize(
    ("name", "factors"),
    [
        ("stone", (0.6, 1, 1)),
        ("ice", (0.98, 1, 1)),
        ("packed_ice", (0.98, 1, 1)),
        ("blue_ice", (0.989, 1, 1)),
        ("slime_block", (0.8, 1, 1)),
        ("soul_sand", (0.6, 0.4, 1)),
        ("honey_block", (0.6, 0.4, 0.5)),
    ],
)
def test_how_blocks_slow_or_slide(rules, name, factors):
    block = rules.blocks[name]
    assert (block.friction, block.speed_factor, block.jump_factor) == factors


@pytest.mark.parametrize(
    ("state", "level"),
    [
        ("torch", 14),
        ("furnace", 0),
        ("furnace[lit=true]", 13),
        ("candle[candles=3,lit=true]", 9),
        ("campfire[lit=false]", 0),
    ],
)
def test_light_follows_the_state(rules, state, level):
    assert for_state(rules, state, "light") == level


@pytest.mark.parametrize(
    ("block", "item"),
    [
        ("stone", "stone"),
        ("cobblestone_wall", "cobblestone_wall"),
        ("wall_torch", "torch"),
        ("oak_wall_sign", "oak_sign"),
        ("wheat", "wheat_seeds"),
        ("redstone_wire", "redstone"),
        ("water", "air"),
        ("potted_poppy", "air"),
    ],
)
def test_the_item_that_places_a_block(rules, block, item):
    assert rules.blocks[block].item == rules.items[item].id


def test_of_blocks_that_share_an_item_the_first_is_its_own(rules):
    first = {}
    for block in rules.blocks:
        first.setdefault(block.item, block.name)
    shared = {rules.items[block.item].name for block in rules.blocks if first[block.item] != block.name}
    assert "minecraft:torch" in shared
    assert all(first[rules.items[name].id] == name for name in shared)


@pytest.mark.parametrize(
    ("item", "block", "speed", "harvests"),
    [
        ("air", "dirt", 1, True),
        ("air", "stone", 1, False),
        ("wooden_pickaxe", "stone", 2, True),
        ("wooden_pickaxe", "iron_ore", 2, False),
        ("stone_pickaxe", "iron_ore", 4, True),
        ("golden_pickaxe", "iron_ore", 12, False),
        ("iron_pickaxe", "obsidian", 6, False),
        ("diamond_pickaxe", "obsidian", 8, True),
        ("diamond_axe", "stone", 1, False),
        ("iron_sword", "cobweb", 15, True),
        ("iron_sword", "melon", 1.5, True),
        ("shears", "white_wool", 5, True),
    ],
)
def test_tools(rules, item, block, speed, harvests):
    ids = rules.items[item].id, rules.blocks[block].id
    assert (rules.dig_speed(*ids), rules.harvests(*ids)) == (speed, harvests)


@pytest.mark.parametrize(
    ("state", "tool", "means"),
    [
        ("stone", {}, {"cobblestone": 1}),
        ("iron_ore", {}, {"raw_iron": 1}),
        ("glass", {}, {}),
        ("gravel", {}, {"flint": 0.1, "gravel": 0.9}),
        ("oak_slab[type=double]", {}, {"oak_slab": 2}),
        ("oak_door[half=upper]", {}, {}),
        ("wheat[age=7]", {}, {"wheat": 1, "wheat_seeds": 1 + 12 / 7}),
        ("oak_leaves", {}, {"stick": 0.03, "oak_sapling": 0.05, "apple": 0.005}),
        ("oak_leaves", {"shears": True}, {"oak_leaves": 1}),
        ("amethyst_cluster", {}, {"amethyst_shard": 2}),
        ("amethyst_cluster", {"pickaxe": True}, {"amethyst_shard": 4}),
    ],
)
def test_what_blocks_drop_on_average(rules, state, tool, means):
    drops = rules.drops_of(rules.parse_state(state), **tool)
    assert loot_tables.means(drops, rules.items) == pytest.approx(means)
