"""Compiles a goal into rows of a record, and evaluates those against a world as a stack machine."""

import ctypes
import itertools
import math
from numbers import Real
from typing import Annotated, Any

from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import I16, I64, POINTER, U8, Record, as_array, record
from gymcraft.rules import Registry, Rules
from gymcraft.tasks.goal import Blueprint, Goal, GoalLine, Measure, Op, Term, Whose
from gymcraft.tasks.kernels.scenes import MAX_CELLS, to_world_cell
from gymcraft.tasks.scene import is_cell
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.entities.health import FEET, HEAD
from gymcraft.world.inventory.stacks import held_stack
from gymcraft.world.state.entity_index import find_player
from gymcraft.world.state.records import (
    BRED,
    BROKEN,
    CONSUMED,
    HARVESTED,
    KILLED,
    NONE,
    OPENED,
    PLACED,
    SHEARED,
    SHOT,
    SLEPT,
    Entity,
    Event,
    World,
)
from gymcraft.world.tables.schema import AIR, MAX_ITEMS

MAX_TERMS = 256
MAX_VERDICTS = 63
MAX_PLAN_CELLS = 512


@record
class TermRow(Record):
    op: int
    whose: int
    number: float
    memory: float  # what `GoalRows.memory` starts with
    low: Annotated[list[int], 3]
    high: Annotated[list[int], 3]
    subjects: Annotated[list[U8], MAX_ITEMS // 8]  # bits, by item, block or entity type


@record
class BlueprintCell(Record):
    """A cell in the box of a blueprint."""

    x: int
    y: int
    z: int
    block: I16
    blueprint: I16


@record
class GoalRows(Record):
    agent: int  # each agent has rows of its own
    reached: I64  # a bit for each goal line: it was true at the end of some step
    holding: I64  # likewise, at the end of the last step
    success: bool
    failure: int  # the 1-based index of the line that failed, or 0
    cut_off: bool
    target: Annotated[list[int], 3]
    plan_count: int  # of all blueprints at first, and of the chosen one once the episode has begun
    count: int
    rows: Annotated[list[TermRow], POINTER]  # `own_rows`, or those of the goal that this one is a copy of
    memory: Annotated[list[float], MAX_TERMS]  # by row: a count of events, or a measure's last or best value
    values: Annotated[list[float], MAX_TERMS]
    plan: Annotated[list[BlueprintCell], MAX_PLAN_CELLS]
    own_rows: Annotated[list[TermRow], MAX_TERMS]


def goal_rows(goal: Goal, origin: Cell, rules: Rules) -> GoalRows:
    for line in goal:
        _check(line)
    terms = [term for line in goal for term in (*line.measure.terms, Term(line.op, line.reward))]
    if len(terms) > MAX_TERMS or len(goal) > MAX_VERDICTS:
        raise BadInputError(f"a goal has at most {MAX_VERDICTS} lines, with {MAX_TERMS} terms in all")
    for op, what in ((Op.TO_TARGET, "target"), (Op.BUILT, "set of blueprints")):
        if len({term for term in terms if term.op == op}) > 1:
            raise BadInputError(f"a goal has at most one {what}")
    rows = GoalRows()
    _add_blueprints(rows, next((term.blueprints for term in terms if term.op == Op.BUILT), ()), origin, rules)
    for row, term in zip(rows.own_rows, terms, strict=False):
        row.op, row.number, row.whose = term.op, term.number, term.whose
        row.low[:] = to_world_cell(origin, term.start)
        row.high[:] = to_world_cell(origin, term.end)
        row.memory = -math.inf if term.op == Op.BEST else 0.0
        if term.op in (Op.BLOCKS, Op.LYING):
            row.low[:], row.high[:] = list(map(min, row.low, row.high)), list(map(max, row.low, row.high))
        for subject in _subjects(term, rules):
            row.subjects[subject >> 3] |= 1 << (subject & 7)
    use_own_rows(rows, len(terms))
    return rows


def use_own_rows(goal: GoalRows, count: int) -> None:
    goal.count, goal.rows = count, ctypes.addressof(goal.own_rows)  # type: ignore[assignment, arg-type]
    goal.memory[:count] = [row.memory for row in goal.own_rows[:count]]


def rows_to_store(goal: GoalRows) -> Array:
    """A copy of the rows, with which a goal would start where this one is now."""
    rows = as_array(ctypes.cast(goal.rows, ctypes.POINTER(TermRow * goal.count))[0]).copy()  # type: ignore[arg-type]
    rows["memory"] = goal.memory[: goal.count]
    return rows


def _check(line: GoalLine) -> None:
    if not isinstance(line, GoalLine):
        raise BadInputError(f"a goal is a tuple of lines such as success(...), unlike {line!r:.80}")
    if not (isinstance(line.measure, Measure) and isinstance(line.reward, Real)):
        raise BadInputError(f"line {line.name!r} of the goal needs a number as its reward, then a measure")
    for term in line.measure.terms:
        if not (is_cell(term.start) and is_cell(term.end)):
            raise BadInputError(f"line {line.name!r} of the goal needs whole numbers, three to a cell")
        cells = math.prod(abs(a - b) + 1 for a, b in zip(term.start, term.end, strict=True))
        if term.op == Op.BLOCKS and cells > MAX_CELLS:
            raise BadInputError(f"line {line.name!r} of the goal counts blocks in over {MAX_CELLS:,} cells")
        if term.op == Op.TO_TARGET and not 0 <= term.start[0] <= term.end[0]:
            raise BadInputError("to_target needs 0 <= nearest <= farthest")


def _add_blueprints(rows: GoalRows, blueprints: tuple[Blueprint, ...], origin: Cell, rules: Rules) -> None:
    for number, blueprint in enumerate(blueprints):
        boxes = [(fill.start, fill.end or fill.start) for fill in blueprint]
        whole = _cells(MAX_PLAN_CELLS - rows.plan_count, *itertools.chain(*boxes))
        blocks = {
            cell: rules.blocks[fill.block].id
            for fill, box in zip(blueprint, boxes, strict=True)
            for cell in _cells(MAX_PLAN_CELLS, *box)
        }
        if not any(blocks.values()):
            raise BadInputError("a blueprint needs at least one block")
        for cell in whole:
            rows.plan[rows.plan_count] = BlueprintCell(
                *to_world_cell(origin, cell), blocks.get(cell, AIR), number
            )
            rows.plan_count += 1


def _cells(limit: int, *corners: Cell) -> list[Cell]:
    """The cells of the bounding box of `corners`, from the ground up."""
    xs, ys, zs = (range(min(axis), max(axis) + 1) for axis in zip(*corners or [(0, 0, 0)], strict=True))
    if len(xs) * len(ys) * len(zs) > limit:
        raise BadInputError(f"the boxes of a goal's blueprints hold at most {MAX_PLAN_CELLS} cells in all")
    return [(x, y, z) for y, x, z in itertools.product(ys, xs, zs)]


def check_postfix_order(goal: GoalRows) -> None:
    """Raises ValueError unless every operator of a stored goal comes after its operands."""
    operands = 0
    for row in goal.own_rows[: goal.count]:
        operands += (row.op < Op.NOT) - (row.op >= Op.AND)
        if operands != 0 if row.op >= Op.MILESTONE else operands < 1:
            raise ValueError("its goal is out of order")


def _subjects(term: Term, rules: Rules) -> set[int]:
    registry: Registry[Any] = rules.blocks
    tag = rules.block_tag
    if term.op in (Op.HOLDS, Op.LYING, Op.ATE, Op.WEARING):
        registry, tag = rules.items, rules.item_tag
    elif term.op in (Op.MOBS, Op.MOB_HEALTH, Op.KILLED, Op.DIED, Op.BRED, Op.SHEARED, Op.SHOT):
        registry, tag = rules.entities, rules.entity_tag
    if Op.ATE <= term.op <= Op.WEARING and not term.subjects:
        return set(range(len(registry)))
    return {
        each for name in term.subjects for each in (tag(name) if name[:1] == "#" else [registry[name].id])
    }


@entry
def copy_goal(goal: GoalRows, source: GoalRows, agent: int) -> None:
    """Starts an agent's goal. It shares the rows of `source`, so the pages of its own take no memory."""
    goal.reached, goal.holding, goal.success, goal.failure, goal.cut_off = 0, 0, False, 0, False
    goal.agent, goal.target, goal.plan_count = agent, source.target, source.plan_count
    goal.count, goal.rows = source.count, source.rows
    for index in range(source.count):
        goal.memory[index] = source.memory[index]
    for index in range(source.plan_count):
        goal.plan[index] = source.plan[index]


@kernel
def _has_subject(row: TermRow, subject: int) -> int:
    return row.subjects[subject >> 3] >> (subject & 7) & 1


@kernel
def _is_within(e: Entity, row: TermRow) -> bool:
    half = e.width / 2
    across = (
        row.low[0] - half < e.x < row.high[0] + 1 + half and row.low[2] - half < e.z < row.high[2] + 1 + half
    )
    return across and row.low[1] <= e.y < row.high[1] + 1


@kernel
def _list_stacks(w: World, agent: Entity) -> None:
    """Lists the agent's non-empty slots once, so that each `holds` term need not scan the empty ones."""
    inventory, count = w.containers[agent.inventory], 0
    for slot in range(inventory.size):
        w.scratch.filled[count] = inventory.slots[slot]
        count += inventory.slots[slot].item != 0
    w.scratch.filled_count = count


@kernel
def _count(w: World, row: TermRow) -> int:
    count = 0
    if row.op == Op.HOLDS:
        for index in range(w.scratch.filled_count):
            count += _has_subject(row, w.scratch.filled[index].item) * w.scratch.filled[index].count
    elif row.op == Op.LYING:
        for index in range(w.header.entity_count):
            e = w.entities[index]
            count += _has_subject(row, e.stack.item) * e.stack.count * _is_within(e, row)
    else:
        for x in range(row.low[0], row.high[0] + 1):
            for z in range(row.low[2], row.high[2] + 1):
                for y in range(row.low[1], row.high[1] + 1):
                    count += _has_subject(row, w.tables.states[state_at(w, x, y, z)].block)
    return count


@kernel
def _sum_mobs(w: World, agent: Entity, row: TermRow) -> float:
    total = 0.0
    for index in range(w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health > 0 and e.id != agent.id and _has_subject(row, e.type):
            total += e.health if row.op == Op.MOB_HEALTH else 1.0
    return total


@kernel
def _fraction_built(w: World, goal: GoalRows) -> float:
    wanted, score = 0, 0
    for index in range(goal.plan_count):
        cell = goal.plan[index]
        is_right = w.tables.states[state_at(w, cell.x, cell.y, cell.z)].block == cell.block
        wanted += cell.block != AIR
        score += is_right - (cell.block == AIR)
    return max(0, score) / max(1, wanted)


@kernel
def _counts_events(row: TermRow) -> bool:
    return row.op == Op.PLACED or Op.KILLED <= row.op <= Op.BROKEN or Op.ATE <= row.op <= Op.HARVESTED


@kernel
def _count_worn(w: World, agent: Entity, row: TermRow) -> int:
    count, slots = 0, w.containers[agent.inventory].slots
    for slot in range(FEET, HEAD + 1):
        count += _has_subject(row, slots[slot].item) * slots[slot].count
    return count


@kernel
def _body(w: World, number: int) -> Entity:
    return w.entities[w.header.players[number].entity]


@kernel
def _measure(w: World, goal: GoalRows, agent: Entity, row: TermRow) -> float:
    if row.op == Op.NUMBER:
        return row.number
    if row.op == Op.TICKS:
        return w.header.tick
    if row.op == Op.FOOD:
        return 20 - agent.hunger
    if row.op == Op.MOBS or row.op == Op.MOB_HEALTH:
        return _sum_mobs(w, agent, row)
    if row.op == Op.BUILT:
        return _fraction_built(w, goal)
    if row.op == Op.DISTANCE or row.op == Op.TO_TARGET:
        cell = row.low if row.op == Op.DISTANCE else goal.target
        dx, dy, dz = cell[0] + 0.5 - agent.x, cell[1] - agent.y, cell[2] + 0.5 - agent.z
        return math.sqrt(dx * dx + dy * dy + dz * dz)
    if row.op == Op.WEARING:
        return _count_worn(w, agent, row)
    if row.op == Op.IN_HAND:
        return held_stack(w, agent).count
    if row.op == Op.HEALTH:
        return agent.health
    if row.op == Op.HEIGHT:
        return agent.y - row.low[1]
    if row.op == Op.AWAY:
        return max(abs(agent.x - row.low[0] - 0.5), abs(agent.z - row.low[2] - 0.5))
    return _count(w, row)


@kernel
def _sum_over_agents(w: World, goal: GoalRows, row: TermRow) -> float:
    total = 0.0
    for number in range(w.header.player_count):
        if row.whose == Whose.TEAM or number != goal.agent:
            _list_stacks(w, _body(w, number))
            total += _measure(w, goal, _body(w, number), row)
    _list_stacks(w, _body(w, goal.agent))
    return total


@kernel
def _apply(goal: GoalRows, index: int, a: float, b: float) -> float:
    """Applies the operator of a row. A unary one takes `b` as its operand."""
    row, before = goal.rows[index], goal.memory[index]
    if row.op == Op.NOT:
        return b <= 0
    if row.op == Op.FLOOR:
        return math.floor(b)
    if row.op == Op.CHANGE:
        goal.memory[index] = b
        return b - before
    if row.op == Op.BEST:
        goal.memory[index] = max(before, b)
        return goal.memory[index]
    if row.op == Op.PLUS:
        return a + b
    if row.op == Op.AND:
        return min(a, b)
    if row.op == Op.OR:
        return max(a, b)
    return a * b if row.op == Op.TIMES else 1.0 * (a > b)


@kernel
def _score_line(goal: GoalRows, row: TermRow, line: int, value: float) -> float:
    """Records the value of a goal line, and returns its reward."""
    if row.op == Op.REWARD or value <= 0:
        return value * (row.op == Op.REWARD)
    first_time = not goal.reached >> line & 1
    goal.reached, goal.holding = goal.reached | 1 << line, goal.holding | 1 << line
    goal.success |= row.op == Op.SUCCESS
    goal.cut_off |= row.op == Op.CUTOFF
    if row.op == Op.FAILURE and goal.failure == 0 and not goal.success:
        goal.failure = line + 1
    return row.number * first_time


@kernel
def _matches_event(w: World, row: TermRow, event: Event, agent: int) -> bool:
    if row.op == Op.DIED:
        return event.kind == KILLED and event.victim != agent
    if not (
        (event.kind == KILLED and row.op == Op.KILLED and event.victim != event.actor)
        or (event.kind == PLACED and row.op == Op.PLACED)
        or (event.kind == BROKEN and row.op == Op.BROKEN)
        or (event.kind == OPENED and row.op == Op.OPENED)
        or (event.kind == CONSUMED and row.op == Op.ATE)
        or (event.kind == BRED and row.op == Op.BRED)
        or (event.kind == SHEARED and row.op == Op.SHEARED)
        or (event.kind == SLEPT and row.op == Op.SLEPT)
        or (event.kind == SHOT and row.op == Op.SHOT)
        or (event.kind == HARVESTED and row.op == Op.HARVESTED)
    ):
        return False
    if event.actor == agent:
        return row.whose != Whose.OTHERS
    return row.whose != Whose.OWN and find_player(w, event.actor) != NONE


@entry
def count_events(w: World, goal: GoalRows) -> None:
    """Adds the world's events to a goal's counters. Once all goals have them, the caller clears them."""
    for at in range(w.header.event_count):
        event = w.events[at]
        for index in range(goal.count):
            row = goal.rows[index]
            if _matches_event(w, row, event, _body(w, goal.agent).id):
                goal.memory[index] += _has_subject(row, event.subject)


@entry
def evaluate_goal(w: World, goal: GoalRows, scored: bool) -> float:
    """The reward since the last call. Without `scored`, it only records the measures' baselines."""
    agent = _body(w, goal.agent)
    _list_stacks(w, agent)
    goal.holding, goal.cut_off = 0, False
    values, top, line, reward = goal.values, 0, 0, 0.0
    for index in range(goal.count):
        row = goal.rows[index]
        if row.op < Op.NOT:
            top += 1
            if _counts_events(row):
                values[top] = goal.memory[index]
            elif row.whose == Whose.OWN:
                values[top] = _measure(w, goal, agent, row)
            else:
                values[top] = _sum_over_agents(w, goal, row)
        elif row.op < Op.MILESTONE:
            last = values[top]
            top -= row.op >= Op.AND
            values[top] = _apply(goal, index, values[top], last)
        else:
            reward += _score_line(goal, row, line, values[top]) if scored else 0.0
            top, line = 0, line + 1
    return reward
