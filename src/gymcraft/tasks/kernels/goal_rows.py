"""Compiles a goal into the rows that `evaluate_goal` reads."""

import itertools
import math
from numbers import Real
from typing import Annotated, Any

from gymcraft.jit.structs import I16, I64, U8, Record, record
from gymcraft.rules import Registry, Rules
from gymcraft.tasks.goal import Blueprint, Goal, GoalLine, Measure, Op, Term
from gymcraft.tasks.kernels.scene_rows import MAX_CELLS, to_world_cell
from gymcraft.tasks.scene import is_cell
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.tables.rows import AIR, MAX_ITEMS

MAX_TERMS = 256
MAX_VERDICTS = 63
MAX_PLAN_CELLS = 512


@record
class TermRow(Record):
    op: int
    number: float
    memory: float  # a count of events, or a measure's last or best value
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
    reached: I64  # a bit for each goal line: it was true at the end of some step
    holding: I64  # likewise, at the end of the last step
    success: bool
    failure: int  # the 1-based index of the line that failed, or 0
    cut_off: bool
    target: Annotated[list[int], 3]
    plan_count: int  # of all blueprints at first, and of the chosen one once the episode has begun
    plan: Annotated[list[BlueprintCell], MAX_PLAN_CELLS]
    count: int
    rows: Annotated[list[TermRow], MAX_TERMS]
    values: Annotated[list[float], MAX_TERMS]


def goal_rows(goal: Goal, origin: Cell, rules: Rules) -> GoalRows:
    for line in goal:
        _check(line)
    terms = [term for line in goal for term in (*line.measure.terms, Term(line.op, line.reward))]
    if len(terms) > MAX_TERMS or len(goal) > MAX_VERDICTS:
        raise BadInputError(f"a goal has at most {MAX_VERDICTS} lines, with {MAX_TERMS} terms in all")
    for op, what in ((Op.TO_TARGET, "target"), (Op.BUILT, "set of blueprints")):
        if len({term for term in terms if term.op == op}) > 1:
            raise BadInputError(f"a goal has at most one {what}")
    rows = GoalRows(count=len(terms))
    _add_blueprints(rows, next((term.blueprints for term in terms if term.op == Op.BUILT), ()), origin, rules)
    for row, term in zip(rows.rows, terms, strict=False):
        row.op, row.number = term.op, term.number
        row.low[:] = to_world_cell(origin, term.start)
        row.high[:] = to_world_cell(origin, term.end)
        row.memory = -math.inf if term.op == Op.BEST else 0.0
        if term.op in (Op.BLOCKS, Op.LYING):
            row.low[:], row.high[:] = list(map(min, row.low, row.high)), list(map(max, row.low, row.high))
        for subject in _subjects(term, rules):
            row.subjects[subject >> 3] |= 1 << (subject & 7)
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
    for row in goal.rows[: goal.count]:
        operands += (row.op < Op.NOT) - (row.op >= Op.AND)
        if operands != 0 if row.op >= Op.MILESTONE else operands < 1:
            raise ValueError("its goal is out of order")


def _subjects(term: Term, rules: Rules) -> set[int]:
    registry: Registry[Any] = rules.blocks
    tag = rules.block_tag
    if term.op in (Op.HOLDS, Op.LYING):
        registry, tag = rules.items, rules.item_tag
    elif term.op in (Op.MOBS, Op.MOB_HEALTH, Op.KILLED, Op.DIED):
        registry, tag = rules.entities, rules.entity_tag
    return {
        each for name in term.subjects for each in (tag(name) if name[:1] == "#" else [registry[name].id])
    }
