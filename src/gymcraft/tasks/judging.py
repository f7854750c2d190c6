"""Turns a goal into rows, and judges a world by them in one kernel."""

import math
from typing import Annotated

from gymcraft._errors import BadInputError
from gymcraft.rules import Rules
from gymcraft.tasks.building import absolute
from gymcraft.tasks.goal import Goal, Op, Term
from gymcraft.tasks.scene import Cell
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.grid import state_at
from gymcraft.world.records import I64, U8, Record, record
from gymcraft.world.state import AGENT, MAIN_HAND, PLACED, Entity, World
from gymcraft.world.tables import MAX_ITEMS

MAX_TERMS = 128
MAX_VERDICTS = 63


@record
class TermRow(Record):
    op: int
    number: float
    memory: float  # a count of events, or a measure's last value
    low: Annotated[list[int], 3]
    high: Annotated[list[int], 3]
    subjects: Annotated[list[U8], MAX_ITEMS // 8]  # bits, by item or block


@record
class GoalRows(Record):
    reached: I64  # bits, by verdict: has held at the end of some step
    holding: I64  # held at the end of the last one
    success: bool
    failure: int  # the verdict's place, counted from 1; or 0
    cut_off: bool
    count: int
    rows: Annotated[list[TermRow], MAX_TERMS]
    values: Annotated[list[float], MAX_TERMS]


def goal_rows(goal: Goal, origin: Cell, rules: Rules) -> GoalRows:
    terms = [term for verdict in goal for term in (*verdict.measure.terms, Term(verdict.op, verdict.reward))]
    if len(terms) > MAX_TERMS or len(goal) > MAX_VERDICTS:
        raise BadInputError(f"a goal has at most {MAX_VERDICTS} lines, with {MAX_TERMS} terms in all")
    rows = GoalRows(count=len(terms))
    for row, term in zip(rows.rows, terms, strict=False):
        row.op, row.number = term.op, term.number
        row.low[:] = absolute(origin, term.start)
        row.high[:] = absolute(origin, term.end)
        for subject in _subjects(term, rules):
            row.subjects[subject >> 3] |= 1 << (subject & 7)
    return rows


def check_order(goal: GoalRows) -> None:
    """Raises ValueError unless every operator of a stored goal comes after its operands."""
    operands = 0
    for row in goal.rows[: goal.count]:
        operands += (row.op < Op.NOT) - (row.op >= Op.AND)
        if operands != 0 if row.op >= Op.MILESTONE else operands < 1:
            raise ValueError("its goal is out of order")


def _subjects(term: Term, rules: Rules) -> frozenset[int]:
    if not term.subject:
        return frozenset()
    registry, tag = (
        (rules.items, rules.item_tag) if term.op in (Op.HOLDS, Op.LYING) else (rules.blocks, rules.block_tag)
    )
    return tag(term.subject) if term.subject.startswith("#") else frozenset([registry[term.subject].id])


@kernel
def _means(row: TermRow, subject: int) -> int:
    return row.subjects[subject >> 3] >> (subject & 7) & 1


@kernel
def _is_within(e: Entity, row: TermRow) -> bool:
    half = e.width / 2
    across = (
        row.low[0] - half < e.x < row.high[0] + 1 + half and row.low[2] - half < e.z < row.high[2] + 1 + half
    )
    return across and row.low[1] <= e.y < row.high[1] + 1


@kernel
def _count(w: World, row: TermRow) -> int:
    count = 0
    if row.op == Op.HOLDS:
        inventory = w.containers[w.entities[AGENT].inventory]
        for slot in range(inventory.size):
            count += _means(row, inventory.slots[slot].item) * inventory.slots[slot].count
    elif row.op == Op.LYING:
        for index in range(w.header.entity_count):
            e = w.entities[index]
            count += _means(row, e.stack.item) * e.stack.count * _is_within(e, row)
    else:
        for x in range(row.low[0], row.high[0] + 1):
            for z in range(row.low[2], row.high[2] + 1):
                for y in range(row.low[1], row.high[1] + 1):
                    count += _means(row, w.tables.states[state_at(w, x, y, z)].block)
    return count


@kernel
def _measure(w: World, row: TermRow) -> float:
    agent = w.entities[AGENT]
    if row.op == Op.NUMBER:
        return row.number
    if row.op == Op.PLACED:
        return row.memory
    if row.op == Op.IN_HAND:
        return w.containers[agent.inventory].slots[MAIN_HAND].count
    if row.op == Op.HEALTH:
        return agent.health
    if row.op == Op.HEIGHT:
        return agent.y - row.low[1]
    if row.op == Op.AWAY:
        return max(abs(agent.x - row.low[0] - 0.5), abs(agent.z - row.low[2] - 0.5))
    return _count(w, row)


@kernel
def _apply(row: TermRow, a: float, b: float) -> float:
    """An operator of one operand takes `b`."""
    if row.op == Op.NOT:
        return b <= 0
    if row.op == Op.FLOOR:
        return math.floor(b)
    if row.op == Op.CHANGE:
        before, row.memory = row.memory, b
        return b - before
    if row.op == Op.AND:
        return min(a, b)
    if row.op == Op.OR:
        return max(a, b)
    return a * b if row.op == Op.TIMES else 1.0 * (a > b)


@kernel
def _decide(goal: GoalRows, row: TermRow, place: int, value: float) -> float:
    """Notes a verdict, and returns what it pays."""
    if row.op == Op.REWARD or value <= 0:
        return value * (row.op == Op.REWARD)
    first_time = not goal.reached >> place & 1
    goal.reached, goal.holding = goal.reached | 1 << place, goal.holding | 1 << place
    goal.success |= row.op == Op.SUCCESS
    goal.cut_off |= row.op == Op.CUTOFF
    if row.op == Op.FAILURE and goal.failure == 0 and not goal.success:
        goal.failure = place + 1
    return row.number * first_time


@entry
def count_events(w: World, goal: GoalRows) -> None:
    """Empties the world's events into the goal's counters."""
    for at in range(w.header.event_count):
        event = w.events[at]
        for index in range(goal.count):
            row = goal.rows[index]
            if row.op == Op.PLACED and event.kind == PLACED and event.actor == w.entities[AGENT].id:
                row.memory += _means(row, event.subject)
    w.header.event_count = 0


@entry
def judge(w: World, goal: GoalRows, counts: bool) -> float:
    """The reward of the step that has ended. A call that does not count only notes where measures start."""
    count_events(w, goal)
    goal.holding, goal.cut_off = 0, False
    values, top, place, reward = goal.values, 0, 0, 0.0
    for index in range(goal.count):
        row = goal.rows[index]
        if row.op < Op.NOT:
            top += 1
            values[top] = _measure(w, row)
        elif row.op < Op.MILESTONE:
            last = values[top]
            top -= row.op >= Op.AND
            values[top] = _apply(row, values[top], last)
        else:
            reward += _decide(goal, row, place, values[top]) if counts else 0.0
            top, place = 0, place + 1
    return reward
