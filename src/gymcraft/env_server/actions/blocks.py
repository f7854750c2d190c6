"""Breaking, placing and watching blocks."""

import functools
from collections.abc import Iterable

from gymcraft.env_server.actions.outcome import (
    ActionError,
    ActionResult,
    PendingResult,
    check_room,
    format_cell,
)
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.break_block_pb2 import ProtoBreakBlock
from gymcraft.gym.action.components.set_block_pb2 import ProtoSetBlock
from gymcraft.gym.action.components.update_interesting_blocks_pb2 import ProtoUpdateInterestingBlocks
from gymcraft.rules import Rules
from gymcraft.util.errors import BadInputError
from gymcraft.world.blocks.breaking import start_digging
from gymcraft.world.blocks.placing import place_block
from gymcraft.world.inventory.stacks import has_free_container
from gymcraft.world.state import records as s
from gymcraft.world.storage.block_entities import read_block_data, store_block_data
from gymcraft.world.storage.shulker_boxes import update_shulker_boxes

PLANTING_FAILURES = {
    s.WRONG_SOIL: "wrong soil: crops need farmland, and saplings dirt or grass",
    s.TOO_DARK: "too dark for a crop",
}
_FAILURES = {
    s.NO_BLOCK: "no block at target position",
    s.UNBREAKABLE: "block is unbreakable",
    s.OUT_OF_REACH: "target out of reach",
    s.NO_ITEM: "no matching block item in inventory",
    s.OCCUPIED: "target position is occupied",
    s.OBSTRUCTED: "target position is obstructed by an entity",
    s.OUTSIDE_WORLD: "target position is outside the world",
    **PLANTING_FAILURES,
}


def break_block(ctx: EnvContext, payload: ProtoBreakBlock) -> PendingResult:
    cell, job = (payload.x, payload.y, payload.z), ctx.agent.job
    start_digging(ctx.world, ctx.agent, *cell)

    def ended() -> ActionResult:
        check_room(ctx.level, job.outcome)
        if job.outcome in _FAILURES:
            raise ActionError(_FAILURES[job.outcome], pos=format_cell(cell))
        if job.outcome == s.TARGET_GONE:
            return ActionResult("block already removed", {"pos": format_cell(cell)})
        return ActionResult("block broken", {"pos": format_cell(cell), "ticks": job.strokes})

    return ended


def set_block(ctx: EnvContext, payload: ProtoSetBlock) -> ActionResult:
    cell, level = (payload.x, payload.y, payload.z), ctx.level
    block, brace, rest = payload.block.partition("{")
    try:
        state = level.rules.parse_state(block)
        if not ctx.task.free_placing and (brace or not _is_plain_state(level.rules, state)):
            raise BadInputError("this task takes no NBT, and no state that holds more than its item")
        data = read_block_data(level.rules, brace + rest) if brace else None
    except BadInputError as error:
        raise ActionError(f"invalid block: {error}", pos=format_cell(cell)) from None
    has_room = not (data and data.stacks) or has_free_container(ctx.world)
    outcome = place_block(ctx.world, ctx.agent, state, *cell) if has_room else s.WORLD_FULL
    check_room(level, outcome)
    if outcome != s.DONE:
        raise ActionError(_FAILURES[outcome], pos=format_cell(cell))
    if data:
        update_shulker_boxes(level)  # first what its item held
        store_block_data(level, cell, data)
    return ActionResult(
        "block set", {"pos": format_cell(cell), "remaining_count": ctx.inventory.slots[s.MAIN_HAND].count}
    )


@functools.lru_cache(maxsize=4096)
def _is_plain_state(rules: Rules, state: int) -> bool:
    """Whether a state is worth no more than its item's default block, unlike a double slab or ripe wheat."""
    item = rules.block_of(state).item
    plain = next(block for block in rules.blocks if block.item == item).default_state
    drops, plain_drops = ([drop.outcomes for drop in rules.drops_of(each)] for each in (state, plain))
    wet, plain_wet = (rules.properties_of(each).get("waterlogged") == "true" for each in (state, plain))
    return item == 0 or (drops == plain_drops and wet <= plain_wet)


def update_interesting_blocks(ctx: EnvContext, payload: ProtoUpdateInterestingBlocks) -> ActionResult:
    added, removed = _ids(ctx, payload.add_block_ids), _ids(ctx, payload.remove_block_ids)
    if both := added & removed:
        raise ActionError(
            f"block id is in both add and remove lists: {ctx.level.rules.blocks[min(both)].name}"
        )
    ctx.watch(sorted({*ctx.state.watched_blocks, *added} - removed))
    return ActionResult("interesting blocks updated")


def _ids(ctx: EnvContext, names: Iterable[str]) -> set[int]:
    try:
        return {ctx.level.rules.blocks[name].id for name in names}
    except BadInputError as error:
        raise ActionError(f"invalid block id: {error}") from None
