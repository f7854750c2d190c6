"""Evaluates a goal's rows against a world, as a stack machine."""

import math

from gymcraft.jit.decorators import entry, kernel
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goal_rows import GoalRows, TermRow
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.state.records import (
    AGENT,
    BROKEN,
    KILLED,
    MAIN_HAND,
    OPENED,
    PLACED,
    Entity,
    Event,
    World,
)
from gymcraft.world.tables.rows import AIR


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
def _list_stacks(w: World) -> None:
    """Lists the agent's non-empty slots once, so that each `holds` term need not scan the empty ones."""
    inventory, count = w.containers[w.entities[AGENT].inventory], 0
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
def _sum_mobs(w: World, row: TermRow) -> float:
    total = 0.0
    for index in range(AGENT + 1, w.header.entity_count):
        e = w.entities[index]
        if e.living and e.health > 0 and _has_subject(row, e.type):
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
def _measure(w: World, goal: GoalRows, row: TermRow) -> float:
    agent = w.entities[AGENT]
    if row.op == Op.NUMBER:
        return row.number
    if row.op == Op.PLACED or Op.KILLED <= row.op <= Op.BROKEN:
        return row.memory
    if row.op == Op.TICKS:
        return w.header.tick
    if row.op == Op.FOOD:
        return 20 - agent.hunger
    if row.op == Op.MOBS or row.op == Op.MOB_HEALTH:
        return _sum_mobs(w, row)
    if row.op == Op.BUILT:
        return _fraction_built(w, goal)
    if row.op == Op.DISTANCE or row.op == Op.TO_TARGET:
        cell = row.low if row.op == Op.DISTANCE else goal.target
        dx, dy, dz = cell[0] + 0.5 - agent.x, cell[1] - agent.y, cell[2] + 0.5 - agent.z
        return math.sqrt(dx * dx + dy * dy + dz * dz)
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
    """A unary operator takes `b` as its operand."""
    if row.op == Op.NOT:
        return b <= 0
    if row.op == Op.FLOOR:
        return math.floor(b)
    if row.op == Op.CHANGE:
        before, row.memory = row.memory, b
        return b - before
    if row.op == Op.BEST:
        row.memory = max(row.memory, b)
        return row.memory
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
def _matches_event(row: TermRow, event: Event, agent: int) -> bool:
    if event.kind == KILLED:
        return event.victim != agent and (row.op == Op.DIED or (row.op == Op.KILLED and event.actor == agent))
    return event.actor == agent and (
        (event.kind == PLACED and row.op == Op.PLACED)
        or (event.kind == BROKEN and row.op == Op.BROKEN)
        or (event.kind == OPENED and row.op == Op.OPENED)
    )


@entry
def count_events(w: World, goal: GoalRows) -> None:
    """Adds the world's pending events to the goal's counters, and clears them."""
    for at in range(w.header.event_count):
        event = w.events[at]
        for index in range(goal.count):
            row = goal.rows[index]
            if _matches_event(row, event, w.entities[AGENT].id):
                row.memory += _has_subject(row, event.subject)
    w.header.event_count = 0


@entry
def evaluate_goal(w: World, goal: GoalRows, scored: bool) -> float:
    """The reward of the step that has ended. Without `scored`, it only records the measures' baselines."""
    count_events(w, goal)
    _list_stacks(w)
    goal.holding, goal.cut_off = 0, False
    values, top, line, reward = goal.values, 0, 0, 0.0
    for index in range(goal.count):
        row = goal.rows[index]
        if row.op < Op.NOT:
            top += 1
            values[top] = _measure(w, goal, row)
        elif row.op < Op.MILESTONE:
            last = values[top]
            top -= row.op >= Op.AND
            values[top] = _apply(row, values[top], last)
        else:
            reward += _score_line(goal, row, line, values[top]) if scored else 0.0
            top, line = 0, line + 1
    return reward
