"""A task's rewards and end conditions, as data.

A measure is a number read from the world, and counts as true when it is above 0. Measures combine with
`&`, `|`, `~`, `+`, `-`, `*`, `>`, `<`, `>=` and `<=`. Cells are relative to the scene's origin.
With several agents, the goal is evaluated for each of them.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from gymcraft.tasks.scene import Fill
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell


class Op(IntEnum):
    """Snapshots store these numbers, so they never change."""

    NUMBER = 0
    HOLDS = 1
    IN_HAND = 2
    LYING = 3
    BLOCKS = 4
    PLACED = 5
    HEALTH = 6
    HEIGHT = 7
    AWAY = 8
    TICKS = 9
    FOOD = 10
    MOBS = 11
    MOB_HEALTH = 12
    KILLED = 13
    DIED = 14
    OPENED = 15
    BROKEN = 16
    DISTANCE = 17
    TO_TARGET = 18
    BUILT = 19
    ATE = 20
    BRED = 21
    SHEARED = 22
    SLEPT = 23
    SHOT = 24
    HARVESTED = 25
    WEARING = 26
    NOT = 32
    FLOOR = 33
    CHANGE = 34
    BEST = 35
    AND = 64
    OR = 65
    TIMES = 66
    ABOVE = 67
    PLUS = 68
    MILESTONE = 96
    SUCCESS = 97
    FAILURE = 98
    CUTOFF = 99
    REWARD = 100


class Whose(IntEnum):
    """The agents for whom a measure is summed. Snapshots store these numbers too."""

    OWN = 0
    TEAM = 1
    OTHERS = 2


Blueprint = tuple[Fill, ...]  # a later Fill replaces an earlier one, so "air" cuts a door


class Term(NamedTuple):
    op: Op
    number: float = 0.0
    subjects: tuple[str, ...] = ()  # ids and #tags
    start: Cell = (0, 0, 0)
    end: Cell = (0, 0, 0)
    blueprints: tuple[Blueprint, ...] = ()
    whose: Whose = Whose.OWN


@dataclass(frozen=True)
class Measure:
    terms: tuple[Term, ...]  # in postfix order

    def _apply(self, op: Op, other: "Measure | float | None" = None) -> "Measure":
        operand = () if other is None else _as_measure(other).terms
        return Measure((*self.terms, *operand, Term(op)))

    def __and__(self, other: "Measure") -> "Measure":
        return self._apply(Op.AND, other)

    def __or__(self, other: "Measure") -> "Measure":
        return self._apply(Op.OR, other)

    def __invert__(self) -> "Measure":
        return self._apply(Op.NOT)

    def __add__(self, other: "Measure | float") -> "Measure":
        return self._apply(Op.PLUS, other)

    def __sub__(self, other: "Measure | float") -> "Measure":
        return self + other * -1

    def __mul__(self, other: "Measure | float") -> "Measure":
        return self._apply(Op.TIMES, other)

    def __gt__(self, other: "Measure | float") -> "Measure":
        return self._apply(Op.ABOVE, other)

    def __lt__(self, other: "Measure | float") -> "Measure":
        return _as_measure(other) > self

    def __ge__(self, other: "Measure | float") -> "Measure":
        return ~(self < other)

    def __le__(self, other: "Measure | float") -> "Measure":
        return ~(self > other)

    def __bool__(self) -> bool:
        raise TypeError("combine measures with &, | and ~, not with and, or and not")

    def floor(self) -> "Measure":
        return self._apply(Op.FLOOR)

    def change(self) -> "Measure":
        """How much it has risen since the last step."""
        return self._apply(Op.CHANGE)

    def best(self) -> "Measure":
        """Its highest value so far, sampled at the reset and at the end of each step."""
        return self._apply(Op.BEST)


def _as_measure(value: Measure | float) -> Measure:
    return value if isinstance(value, Measure) else Measure((Term(Op.NUMBER, value),))


def holds(*items: str) -> Measure:
    """The number of these items in the agent's inventory."""
    return Measure((Term(Op.HOLDS, subjects=items),))


def lying(item: str, start: Cell, end: Cell) -> Measure:
    """The number of these items that lie dropped in a box."""
    return Measure((Term(Op.LYING, 0, (item,), start, end),))


def blocks(block: str, start: Cell, end: Cell) -> Measure:
    """The number of these blocks in a box."""
    return Measure((Term(Op.BLOCKS, 0, (block,), start, end),))


def placed(block: str, *more: str) -> Measure:
    """How many the agent has placed or planted."""
    return Measure((Term(Op.PLACED, subjects=(block, *more)),))


def broken(block: str, *more: str) -> Measure:
    """How many the agent has broken."""
    return Measure((Term(Op.BROKEN, subjects=(block, *more)),))


def opened(block: str) -> Measure:
    """How often the agent has opened the menu of such a block."""
    return Measure((Term(Op.OPENED, subjects=(block,)),))


def killed(mob: str, *more: str) -> Measure:
    """How many the agent has killed."""
    return Measure((Term(Op.KILLED, subjects=(mob, *more)),))


def shot(*mobs: str) -> Measure:
    """How many the agent has killed with an arrow. Without an argument, any mob counts."""
    return Measure((Term(Op.SHOT, subjects=mobs),))


def bred(*mobs: str) -> Measure:
    """How many babies were born to animals that the agent fed. Without an argument, any animal counts."""
    return Measure((Term(Op.BRED, subjects=mobs),))


def sheared(*mobs: str) -> Measure:
    """How many the agent has sheared. Without an argument, any mob counts."""
    return Measure((Term(Op.SHEARED, subjects=mobs),))


def harvested(*crops: str) -> Measure:
    """How many of these blocks the agent has broken when ripe. Without an argument, any crop counts."""
    return Measure((Term(Op.HARVESTED, subjects=crops),))


def ate(*items: str) -> Measure:
    """How many the agent has eaten or drunk. Without an argument, any item counts."""
    return Measure((Term(Op.ATE, subjects=items),))


def wearing(*items: str) -> Measure:
    """How many of these the agent has in its armour slots. Without an argument, any item counts."""
    return Measure((Term(Op.WEARING, subjects=items),))


def died(mob: str) -> Measure:
    """How many have died of any cause, not counting the agent."""
    return Measure((Term(Op.DIED, subjects=(mob,)),))


def mobs(mob: str) -> Measure:
    """How many are alive, not counting the agent."""
    return Measure((Term(Op.MOBS, subjects=(mob,)),))


def mob_health(mob: str) -> Measure:
    """The total health of the living mobs of this type, not counting the agent."""
    return Measure((Term(Op.MOB_HEALTH, subjects=(mob,)),))


def distance(cell: Cell) -> Measure:
    """The distance from the agent's feet to the centre of a cell's floor."""
    return Measure((Term(Op.DISTANCE, start=cell),))


def to_target(nearest: int, farthest: int) -> Measure:
    """The distance to the goal's only target: a cell on dry ground that the seed picks within this range."""
    return Measure((Term(Op.TO_TARGET, start=(nearest, 0, 0), end=(farthest, 0, 0)),))


def built(*blueprints: Blueprint) -> Measure:
    """The completed fraction of the goal's blueprint, which the seed picks from these.

    Each block in a cell that should be empty cancels a correct one, so only an exact copy gives 1.
    """
    return Measure((Term(Op.BUILT, blueprints=blueprints),))


def team(measure: Measure) -> Measure:
    """The sum of a measure such as `holds(...)` over all agents. With it they share a goal."""
    return _summed(measure, Whose.TEAM)


def others(measure: Measure) -> Measure:
    """The sum of a measure such as `health` over all agents but this one."""
    return _summed(measure, Whose.OTHERS)


_PERSONAL = {
    Op.HOLDS, Op.IN_HAND, Op.PLACED, Op.BROKEN, Op.OPENED, Op.KILLED, Op.HEALTH, Op.FOOD, Op.HEIGHT, Op.AWAY,
    Op.DISTANCE, Op.TO_TARGET, Op.ATE, Op.BRED, Op.SHEARED, Op.SLEPT, Op.SHOT, Op.HARVESTED, Op.WEARING,
}  # fmt: skip


def _summed(measure: Measure, whose: Whose) -> Measure:
    terms = measure.terms if isinstance(measure, Measure) else ()
    if len(terms) != 1 or terms[0].op not in _PERSONAL or terms[0].whose != Whose.OWN:
        raise BadInputError(
            f"{whose.name.lower()} takes one measure of an agent, such as holds(...) or health; "
            "combine and compare its result"
        )
    return Measure((terms[0]._replace(whose=whose),))


in_hand = Measure((Term(Op.IN_HAND),))  # the count of the main hand's stack
health = Measure((Term(Op.HEALTH),))
food = Measure((Term(Op.FOOD),))  # 0 to 20
slept = Measure((Term(Op.SLEPT),))  # the nights that the agent has slept through
ticks = Measure((Term(Op.TICKS),))  # since the reset
height = Measure((Term(Op.HEIGHT),))  # of the feet, above the origin
away = Measure((Term(Op.AWAY),))  # from the middle of the origin, along x or z, whichever is further


class GoalLine(NamedTuple):
    """One line of a goal. All lines are evaluated after each step, and earlier failures take priority."""

    op: Op
    name: str
    measure: Measure
    reward: float = 0.0


def milestone(name: str, reward: float, measure: Measure) -> GoalLine:
    """Gives `reward` the first time that `measure` is true."""
    return GoalLine(Op.MILESTONE, name, measure, reward)


def success(name: str, reward: float, measure: Measure) -> GoalLine:
    """The milestone that wins the episode."""
    return GoalLine(Op.SUCCESS, name, measure, reward)


def failure(name: str, measure: Measure) -> GoalLine:
    """Terminates the episode."""
    return GoalLine(Op.FAILURE, name, measure)


def cutoff(name: str, measure: Measure) -> GoalLine:
    """Truncates the episode."""
    return GoalLine(Op.CUTOFF, name, measure)


def reward(measure: Measure) -> GoalLine:
    """Adds the measure's value to the reward at every step."""
    return GoalLine(Op.REWARD, "", measure)


Goal = tuple[GoalLine, ...]


def is_shared(goal: Goal) -> bool:
    """Whether success is the same for every agent, because it reads only the world and `team` measures."""
    terms = (term for line in goal if line.op == Op.SUCCESS for term in line.measure.terms)
    return all(term.op not in _PERSONAL or term.whose == Whose.TEAM for term in terms)


AGENT_DEAD = failure("agent_dead", ~health)
