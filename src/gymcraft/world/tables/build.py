"""Builds the kernels' lookup tables from `Rules`, and caches the vanilla ones on disk."""

import functools

from gymcraft.jit.cache import cached, package_files
from gymcraft.rules import Rules, vanilla
from gymcraft.world.tables import schema as t
from gymcraft.world.tables.blocks import LootOffsets, add_blocks, add_loot, with_placeholders
from gymcraft.world.tables.items import add_items, add_recipes
from gymcraft.world.tables.mobs import add_mobs

_SOURCES = ("rules/*.*", "world/tables/*.py", "world/state/records.py", "jit/structs.py")


@functools.cache
def vanilla_tables() -> t.Tables:
    """The unmodded game's tables, shared by all worlds. Cached on disk, since building takes a second."""
    data = cached("tables", package_files(*_SOURCES), lambda: bytes(build_tables(vanilla())))
    return t.Tables.from_buffer_copy(data)


def build_tables(rules: Rules) -> t.Tables:
    rules = with_placeholders(rules)
    tables = t.Tables(water=rules.state_of("water"), item_type=rules.entities["item"].id)
    loot: LootOffsets = {(): 0}
    add_blocks(tables, rules, loot)
    add_items(tables, rules)
    add_recipes(tables, rules)
    add_mobs(tables, rules, loot)
    add_loot(tables, loot)
    _add_ids(tables.ids, rules)
    return tables


def _add_ids(ids: t.KnownIds, rules: Rules) -> None:
    for name in ("lava", "fire", "stone", "cobblestone", "obsidian", "iron_block", "tnt", "crafting_table"):
        setattr(ids, name, rules.state_of(name))
    ids.dirt, ids.short_grass = rules.state_of("dirt"), rules.state_of("short_grass")
    for name in ("carved_pumpkin", "jack_o_lantern", "beetroots"):
        setattr(ids, name, rules.blocks[name].id)
    for name in (
        "bucket",
        "water_bucket",
        "lava_bucket",
        "milk_bucket",
        "iron_ingot",
        "shears",
        "white_wool",
        "egg",
    ):
        setattr(ids, name, rules.items[name].id)
    for name in ("arrow", "ender_pearl", "potion", "lightning_bolt", "iron_golem", "cow", "sheep", "chicken"):
        setattr(ids, name, rules.entities[name].id)
    ids.primed_tnt = rules.entities["tnt"].id
    ids.night_monsters[:] = [rules.entities[name].id for name in ("zombie", "skeleton", "creeper", "spider")]
