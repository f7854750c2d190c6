"""`scoreboard` and `trigger`.

An objective in the notes has a criterion, a title, and scores by their holder. A trigger also has the holders
for whom it is enabled.
"""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from gymcraft.commands.arguments.selectors import read_selector
from gymcraft.commands.criteria import MANUAL, PATTERN, READ_ONLY, is_counted
from gymcraft.commands.data.nbt_values import wrap_int
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command, unsupported

_KEY = "commands.scoreboard"
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+=": operator.add,
    "-=": operator.sub,
    "*=": operator.mul,
    "/=": operator.floordiv,
    "%=": operator.mod,
    "=": lambda _, other: other,
    "><": lambda _, other: other,
    "<": min,
    ">": max,
}

unsupported(
    "scoreboard objectives modify <objective:objective> displayautoupdate|numberformat|rendertype",
    "scoreboard players display",
)


class Objective(NamedTuple):
    name: str
    title: str  # in brackets
    scores: dict[str, int]
    criterion: str
    enabled: dict[str, bool]

    @classmethod
    def saved_as(cls, name: str, saved: dict[str, Any]) -> Self:
        return cls(name, f"[{saved['title']}]", saved["scores"], saved["criterion"], saved.get("enabled", {}))

    def writable_scores(self) -> dict[str, int]:
        if self.criterion in READ_ONLY:
            raise CommandError("arguments.objective.readonly", self.name)
        return self.scores


class ScoreHolder(NamedTuple):
    key: str
    name: str


def _objectives(source: CommandSourceStack) -> dict[str, Objective]:
    kept = source.level.side.notes.get("objectives", {})
    return {name: Objective.saved_as(name, each) for name, each in kept.items()}


@argument_type("objective")
def _objective(reader: ArgumentReader) -> Deferred:
    name = reader.word()

    def resolve(source: CommandSourceStack) -> Objective:
        if (kept := source.level.side.notes.get("objectives", {}).get(name)) is None:
            raise CommandError("arguments.objective.notFound", name)
        return Objective.saved_as(name, kept)

    return Deferred(resolve)


@argument_type("scorers")
def read_score_holders(reader: ArgumentReader, single: str = "") -> Deferred:
    selector = read_selector(reader) if reader.peek() == "@" else None
    if selector and single and selector.limit > 1:
        raise reader.error("argument.entity.toomany")
    name = "" if selector else reader.match("[^ ]*")

    def resolve(source: CommandSourceStack) -> ScoreHolder | list[ScoreHolder]:
        console = source.console
        if selector:
            entities = selector.find(source)
            found = [ScoreHolder(console.score_holder_of(each), console.name_of(each)) for each in entities]
        else:
            keys = _tracked(source) if name == "*" and not single else [name]
            found = [ScoreHolder(key, key) for key in keys]
        if not found:
            raise CommandError(
                "argument.entity.notfound.entity" if selector else "argument.scoreHolder.empty"
            )
        return found[0] if single else found

    return Deferred(resolve)


@argument_type("token")
def _token(reader: ArgumentReader, kind: str) -> str:
    start, word = reader.at, reader.match("[^ ]*")
    key, pattern = {
        "criterion": ("argument.criteria.invalid", PATTERN),
        "operation": ("arguments.operation.invalid", "|".join(map(re.escape, _OPERATIONS))),
        "display": ("argument.scoreboardDisplaySlot.invalid", r"list|below_name|sidebar(\.team\.[a-z_]+)?"),
    }[kind]
    if not re.fullmatch(pattern, word):
        raise reader.error(key, word, at=start)
    return word


def _tracked(source: CommandSourceStack) -> list[str]:
    return list(dict.fromkeys(key for each in _objectives(source).values() for key in each.scores))


@command(
    "scoreboard objectives add <objective=name:word> <criteria:token:criterion> [<displayName=title:text>]"
)
def add_objective(source: CommandSourceStack, name: str, criteria: str, title: str | None = None) -> int:
    console = source.console
    if criteria not in MANUAL and not (
        console.host.counts_statistics and is_counted(source.level.rules, criteria)
    ):
        if not console.function:
            raise UnsupportedError(f"the criterion {criteria}")
        console.warn_unsupported(f"the criterion {criteria}")  # the pack may also set its scores itself
    if name in (objectives := source.console.notes("objectives")):
        raise CommandError(f"{_KEY}.objectives.add.duplicate")
    objectives[name] = {"criterion": criteria, "title": name if title is None else title, "scores": {}}
    if criteria == "trigger":
        objectives[name]["enabled"] = {}
    source.report(f"{_KEY}.objectives.add.success", f"[{objectives[name]['title']}]")
    return len(objectives)


@command("scoreboard objectives remove <objective:objective>")
def remove_objective(source: CommandSourceStack, objective: Objective) -> int:
    del source.console.notes("objectives")[objective.name]
    source.report(f"{_KEY}.objectives.remove.success", objective.title)
    return len(_objectives(source))


@command("scoreboard objectives list")
def list_objectives(source: CommandSourceStack) -> int:
    titles = [each.title for each in _objectives(source).values()]
    source.answer(
        f"{_KEY}.objectives.list.{'success' if titles else 'empty'}", len(titles), ", ".join(titles)
    )
    return len(titles)


@command("scoreboard objectives modify <objective:objective> displayname <displayName=title:text>")
def retitle(source: CommandSourceStack, objective: Objective, title: str) -> int:
    source.console.notes("objectives")[objective.name]["title"] = title
    source.report(f"{_KEY}.objectives.modify.displayname", objective.name, f"[{title}]")
    return 0


@command("scoreboard objectives setdisplay <slot:token:display> [<objective:objective>]")
def display(source: CommandSourceStack, slot: str, objective: Objective | None = None) -> int:
    shown = source.console.notes("displays")
    if shown.get(slot) == (objective and objective.name):
        raise CommandError(f"{_KEY}.objectives.display.{'alreadySet' if objective else 'alreadyEmpty'}")
    shown[slot] = objective and objective.name
    key = f"{_KEY}.objectives.display.{'set' if objective else 'cleared'}"
    source.report(key, slot, objective and objective.title[1:-1])
    return 0


@command("scoreboard players get <target:scorers:single> <objective:objective>")
def get(source: CommandSourceStack, target: ScoreHolder, objective: Objective) -> int:
    if (score := objective.scores.get(target.key)) is None:
        raise CommandError(f"{_KEY}.players.get.null", objective.name, target.name)
    source.answer(f"{_KEY}.players.get.success", target.name, score, objective.title)
    return score


@command("scoreboard players list [<target:scorers:single>]")
def list_scores(source: CommandSourceStack, target: ScoreHolder | None = None) -> int:
    if target is None:
        names = _tracked(source)
        source.answer(f"{_KEY}.players.list.{'success' if names else 'empty'}", len(names), ", ".join(names))
        return len(names)
    own = [each for each in _objectives(source).values() if target.key in each.scores]
    source.answer(f"{_KEY}.players.list.entity.{'success' if own else 'empty'}", target.name, len(own))
    for each in own:
        source.answer(f"{_KEY}.players.list.entity.entry", each.title, each.scores[target.key])
    return len(own)


@command("scoreboard players verb=add|remove <targets:scorers> <objective:objective> <score:int:0>")
@command("scoreboard players verb=set <targets:scorers> <objective:objective> <score:int>")
def change(
    source: CommandSourceStack, verb: str, targets: list[ScoreHolder], objective: Objective, score: int
) -> int:
    scores = objective.writable_scores()
    for key, _ in targets:
        scores[key] = (
            score if verb == "set" else wrap_int(scores.get(key, 0) + (score if verb == "add" else -score))
        )
    (form, who), now = describe_holders(targets), scores[targets[0].key]
    values = (objective.title, who, score) if verb == "set" else (score, objective.title, who, now)
    source.report(f"{_KEY}.players.{verb}.success.{form}", *values)
    return wrap_int(sum(scores[key] for key, _ in targets))


@command("scoreboard players reset <targets:scorers> [<objective:objective>]")
def reset(source: CommandSourceStack, targets: list[ScoreHolder], objective: Objective | None = None) -> int:
    for each in [objective] if objective else _objectives(source).values():
        for key, _ in targets:
            each.scores.pop(key, None)
            each.enabled.pop(key, None)
    form, who = describe_holders(targets)
    if objective:
        source.report(f"{_KEY}.players.reset.specific.{form}", objective.title, who)
    else:
        source.report(f"{_KEY}.players.reset.all.{form}", who)
    return len(targets)


@command(
    "scoreboard players operation <targets:scorers> <targetObjective=own:objective>"
    " <operation:token:operation> <source=others:scorers> <sourceObjective=other:objective>"
)
def operate(
    source: CommandSourceStack,
    targets: list[ScoreHolder],
    own: Objective,
    operation: str,
    others: list[ScoreHolder],
    other: Objective,
) -> int:
    for key, _ in targets:
        for other_key, _ in others:
            first, second = own.writable_scores().setdefault(key, 0), other.scores.setdefault(other_key, 0)
            if second == 0 and operation in ("/=", "%="):
                raise CommandError("arguments.operation.div0")
            other.scores[other_key] = first if operation == "><" else second
            own.scores[key] = wrap_int(_OPERATIONS[operation](first, second))
    (form, who), total = describe_holders(targets), wrap_int(sum(own.scores[key] for key, _ in targets))
    source.report(f"{_KEY}.players.operation.success.{form}", own.title, who, total)
    return total


@command("scoreboard players enable <targets:scorers> <objective:objective>")
def enable(source: CommandSourceStack, targets: list[ScoreHolder], objective: Objective) -> int:
    if objective.criterion != "trigger":
        raise CommandError(f"{_KEY}.players.enable.invalid")
    if not (locked := [key for key, _ in targets if key not in objective.enabled]):
        raise CommandError(f"{_KEY}.players.enable.failed")
    for key in locked:
        objective.scores.setdefault(key, 0)
        objective.enabled[key] = True
    form, who = describe_holders(targets)
    source.report(f"{_KEY}.players.enable.success.{form}", objective.title, who)
    return len(locked)


@command("trigger <objective:objective> [verb=add|set <value:int>]")
def trigger(source: CommandSourceStack, objective: Objective, verb: str = "simple", value: int = 1) -> int:
    key = source.console.score_holder_of(source.require_player())
    if objective.criterion != "trigger":
        raise CommandError("commands.trigger.failed.invalid")
    if not objective.enabled.pop(key, False):
        raise CommandError("commands.trigger.failed.unprimed")
    objective.scores[key] = value if verb == "set" else wrap_int(objective.scores.get(key, 0) + value)
    source.report(f"commands.trigger.{verb}.success", objective.title, value)
    return objective.scores[key]


def describe_holders(targets: list[ScoreHolder]) -> tuple[str, Any]:
    return ("single", targets[0].name) if len(targets) == 1 else ("multiple", len(targets))
