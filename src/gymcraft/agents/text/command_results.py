"""The line that tells a model how one of its commands went, above the tier raw."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from gymcraft.agents.body import Body
from gymcraft.agents.game import Game, action_results, reached_milestones
from gymcraft.agents.inventory import ARMOR_SLOTS
from gymcraft.agents.text.view.belongings import uses_left
from gymcraft.agents.text.view.damage import likely_cause
from gymcraft.llm import ParsedAction
from gymcraft.rules.ids import short
from gymcraft.util.text import pluralize

FAILED_COMMAND = re.compile(r"^(/.*?) -> (?:failed|stopped)[^:\n]*: ([^;\n]*)", re.MULTILINE)

_LONGEST_COMMAND = 120


class Outcome(NamedTuple):
    status: Literal["done", "failed", "stopped"]
    note: str = ""


class Tally:
    """What has been spent and gained since it was made."""

    def __init__(self, body: Body, game: Game, loss_verb: str) -> None:
        self._body, self._game, self._loss_verb = body, game, loss_verb
        self._last_state, self._last_mobs = body.me, body.mobs()
        self._causes: list[str] = []  # of damage
        self._tick, self._inventory, self._health = body.tick, body.inventory, body.me.health
        self._reward, self._milestones = game.total_reward, reached_milestones(game.info)

    @property
    def ticks(self) -> int:
        return self._body.tick - self._tick

    def note_damage(self) -> None:
        """Call it after each step, while the cause is still in sight."""
        body, last = self._body, self._last_state
        if body.me.health < last.health and (cause := likely_cause(body, self._last_mobs, last.y)):
            self._causes.append(cause)
        self._last_state, self._last_mobs = body.me, body.mobs()

    def changes(self) -> list[str]:
        self.note_damage()
        facts = self._item_changes() if self._inventory.visible and self._body.inventory.visible else []
        if (lost := self._health - self._body.me.health) > 0:
            causes = " and ".join(dict.fromkeys(self._causes))
            facts.append(f"lost {lost:.3g} health" + (f", probably to {causes}" if causes else ""))
        reached = [name for name in reached_milestones(self._game.info) if name not in self._milestones]
        if (reward := round(self._game.total_reward - self._reward, 2)) or reached:
            facts.append(f"reward {reward:+g} for {', '.join(reached) or 'the change in your progress'}")
        return facts

    def _item_changes(self) -> list[str]:
        before, after = self._inventory, self._body.inventory
        wear = Counter[str]()
        worn = set(map(after.worn, ARMOR_SLOTS))
        for item in before.counts:
            if before.counts[item] == after.counts[item] and item not in worn:
                wear[item] = sum(uses_left(before, item)) - sum(uses_left(after, item))
        facts = {
            "got": _amounts(after.counts - before.counts),
            self._loss_verb: _amounts(before.counts - after.counts),
        }
        facts["wore down"] = ", ".join(f"{short(item)} by {uses}" for item, uses in wear.items() if uses > 0)
        return [f"{verb} {things}" for verb, things in facts.items() if things]


def _amounts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {short(item)}" for item, count in counts.items())


def result_line(command: str, outcome: Outcome | None, tally: Tally | None = None) -> str:
    """A command without an outcome was not run."""
    line = f"{command[:_LONGEST_COMMAND]} -> {outcome.status if outcome else 'not run'}"
    if outcome is None:
        return line
    if tally and tally.ticks:
        line += f" {'in' if outcome.status == 'done' else 'after'} {pluralize(tally.ticks, 'tick')}"
    if outcome.note:
        line += ": " + outcome.note.replace("minecraft:", "")
    return "; ".join([line, *(tally.changes() if tally else ())])


def batch_outcomes(actions: Sequence[ParsedAction], game: Game) -> list[Outcome]:
    """The outcome of each line of the latest batch, up to the first that failed."""
    header, results = game.observation["header"], action_results(game.info)
    if header.last_action_status == "COMPLETED":
        return [Outcome("done") for each in actions for _ in each.lines]
    done = min(len(actions) - 1, sum(each.get("status") == "completed" for each in results))
    result = results[done] if results[done:] else {}
    move = (result.get("details") or {}).get("failed_move_index")
    count = sum(len(each.lines) for each in actions[:done])
    if isinstance(move, int) and 0 <= move < len(actions[done].lines):
        count += move
    reason = str(result.get("description", header.last_action_description))
    return [*[Outcome("done")] * count, Outcome("failed", reason)]
