"""Modded blocks, and those of later versions. They keep their ids, and behave as plain solid blocks."""

import functools

from gymcraft.formats.block_volume import read_id
from gymcraft.rules import Registry, Rules
from gymcraft.rules.model import Block
from gymcraft.util.errors import BadInputError
from gymcraft.world.tables.rows import MAX_BLOCKS

NOTE = "foreign_blocks"  # the side store's list of their ids, in the order of their states


@functools.lru_cache(maxsize=32)
def with_modded(rules: Rules, names: tuple[str, ...]) -> Rules:
    """The same rules, with one more block and state for each name that they lack."""
    blocks, stone = list(rules.blocks), rules.blocks["stone"]
    new = [name for name in dict.fromkeys(map(read_id, names)) if name not in rules.blocks]
    if not new:
        return rules
    if len(blocks) + len(new) > MAX_BLOCKS:
        raise BadInputError(
            f"a world has room for {MAX_BLOCKS - len(blocks)} more kinds of unknown block, not {len(new)}"
        )
    for state, name in enumerate(new, rules.state_count):
        title = name.partition(":")[2].replace("_", " ").title()
        plain: Block = stone._replace(needs_tool=False, item=0, drops=())
        blocks.append(
            plain._replace(id=len(blocks), name=name, title=title, first_state=state, default_state=state)
        )
    return Rules(
        blocks=Registry("block", blocks, rules.blocks.tags),
        items=rules.items,
        entities=rules.entities,
        shapes=rules.shapes,
        recipes=rules.recipes,
    )


def with_placeholders(rules: Rules) -> Rules:
    """Rules filled up with placeholder blocks, so that their tables serve any modded blocks added later."""
    return with_modded(rules, tuple(f"gymcraft:spare_{at}" for at in range(len(rules.blocks), MAX_BLOCKS)))
