"""The goal lines that `dense_reward` adds. They reward changes and new bests, so nothing counts twice."""

from gymcraft.arrays._vocabulary import needed_items
from gymcraft.tasks import goal as g
from gymcraft.tasks.goal import Op

_RATE = 0.1
_REWARDED_ITEMS, _REWARDED_COUNT = 16, 8


def dense_reward_lines(goal: g.Goal) -> g.Goal:
    gains, items = [g.health], needed_items(goal)
    can_be_won = any(line.op == Op.SUCCESS for line in goal)
    for item in items[-_REWARDED_ITEMS:] if can_be_won else items[:_REWARDED_ITEMS]:
        gains.append((g.holds(item) & g.Measure((g.Term(Op.NUMBER, _REWARDED_COUNT),))).best())
    for term in dict.fromkeys(t for line in goal if line.op == Op.SUCCESS for t in line.measure.terms):
        if term.op in (Op.TO_TARGET, Op.DISTANCE):
            gains.append(g.Measure((term,)) * -1)
        elif term.op in (Op.KILLED, Op.DIED):
            gains.append((g.mob_health(term.subjects[0]) * -1).best())
        elif term.op == Op.OPENED:
            gains.append(g.away.best())
        elif term.op == Op.TICKS:
            gains.append(g.ticks * 0.01)
    return (g.reward(sum(gains[1:], gains[0]).change() * _RATE),)
