"""Follows commands and pack files into everything they may run, and collects the risks."""

import json
import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gymcraft.assistant.safety import rules
from gymcraft.assistant.safety.click_events import take_clicks
from gymcraft.assistant.safety.embedded_commands import harms_in, unescaped_layers
from gymcraft.assistant.safety.pack_files import PackFiles, Resource, UnreadableError, resource_named
from gymcraft.assistant.safety.policy import HARMFUL, POLICY, bare_command_name, matching_prefix
from gymcraft.assistant.safety.risks import Risk, risks_of
from gymcraft.assistant.safety.selector_reach import (
    ExecutionContext,
    SelectorReach,
    context_after,
    selector_reach_of,
)
from gymcraft.formats.commands.function_file import BLANKS, MAX_FUNCTION_LINE, joined_lines
from gymcraft.formats.commands.reader import MAX_LENGTH
from gymcraft.formats.commands.selectors import parse_selector
from gymcraft.formats.commands.syntax import Clause, Command, parse_command
from gymcraft.remote.command_traits import is_loader_query

_MAX_LINES = 100_000
_BLANKS = BLANKS + "\ufeff"
_CALLED = ("function", "tags/function")

Call = tuple[Resource, ExecutionContext]  # a resource, and the context in which it is run

_AT_LOAD = ExecutionContext(at_requester=False, near_others=True)
_SCHEDULED = _AT_LOAD._replace(repeats=True)
_BY_ANY_PLAYER = ExecutionContext(SelectorReach.PLAYERS, at_requester=False, near_others=True)
_CLICK = Resource("click", "#:")  # stands for the function around a typed click event; it owns no namespace
_MAY_LOSE_AT_CLICK = {
    "own_items": "destroys_own_items",
    "own_slot": "destroys_own_items",
    "reload": "may_harm",
}


class Finding(NamedTuple):
    reason: str  # a phrase key, as is `why`
    line: str  # empty if it is about a whole file
    place: Resource | None
    why: str = ""  # why the file cannot be read
    problem: str = ""  # the error message


class KnownCommands(NamedTuple):
    """The command names that count as known on this server."""

    vanilla: set[str]
    allowed: set[str]  # in lower case
    has_mods: bool = False
    is_later_version: bool = False  # newer than any known version
    joins_lines: bool = False  # a function's line may end in a backslash


class WorldCheck(NamedTuple):
    """A risk that depends on the state of the world, and the command that carries it."""

    risk: Risk
    line: str
    place: Resource | None
    context: ExecutionContext
    clauses: list[Clause]  # the `execute` clauses before it
    earlier: list[Command]  # the earlier commands of the batch


class CommandAnalyzer:
    """Call `batch` with commands or `visit` with files, and then `finish`.

    With `is_writing`, a missing function is allowed, since it may be written later. `findings` are harmful in
    any world. `world_checks` depend on this world's state.
    """

    def __init__(
        self, files: PackFiles, known: KnownCommands, player: str = "", is_writing: bool = False
    ) -> None:
        self._files, self._player, self._is_writing = files, player, is_writing
        self._known = known
        self.findings: dict[Finding, None] = {}
        self.world_checks: list[WorldCheck] = []
        self.unknown: dict[str, None] = {}
        self.visited: set[Call] = set()
        self._queue: deque[Call] = deque()
        self._place: Resource | None = None
        self._line, self._lines, self._explosives = "", 0, 0.0
        self._earlier: list[Command] = []

    def batch(self, commands: Sequence[Command], context: ExecutionContext) -> None:
        for command in commands:
            self.command(command, context)
            self._earlier = [*self._earlier, command]

    def command(self, command: Command, context: ExecutionContext) -> None:
        self._line, self._lines = command.text, self._lines + 1
        if len(command.text) > (MAX_FUNCTION_LINE if self._place else MAX_LENGTH):
            return self._report("too_long")
        if command.error:
            return self._report("unparsed", problem=command.error)
        for index, clause in enumerate(command.clauses):
            words = clause.words
            if equivalent := rules.command_of_clause(words):
                self._apply_rules(equivalent, context, command.clauses[:index])
            if words[0] == "summon":
                self._report(*harms_in(words[-1]))
            elif words[0] in ("if", "unless") and words[1] == "function":
                self._call(resource_named("function", words[-1]), context)
            context = context_after(clause, context, self._player)
        if command.words:
            self._check_command(command.words, context, command.clauses)
        return None

    def file(self, resource: Resource, text: str, context: ExecutionContext) -> None:
        self._line = ""
        if resource.kind == "function":
            return self._check_function(text, context)
        clicker = _BY_ANY_PLAYER if resource.kind == "dialog" else None
        self._check_embedded([text], clicker)
        try:
            data = json.loads(text.lstrip("\ufeff"))
            calls = list(_calls_of_json(resource, data, context))
        except (ValueError, RecursionError):  # some game versions accept more than strict JSON
            return self._report("not_json")
        for call in calls:
            self.visit(*call)
        return None

    def visit(self, resource: Resource, context: ExecutionContext) -> None:
        if (resource, context) in self.visited:  # a resource that is called twice may be called in a loop
            context = context._replace(repeats=True)
        if (resource, context) not in self.visited:
            self.visited.add((resource, context))
            self._queue.append((resource, context))

    def finish(self) -> None:
        while self._queue and self._lines <= _MAX_LINES:
            resource, context = self._queue.popleft()
            self._place, self._line = resource, ""
            try:
                if not (texts := self._files.texts(resource)) and not self._may_be_missing(resource):
                    raise UnreadableError("in_no_pack")
            except UnreadableError as error:
                if resource.kind in _CALLED or not resource.id.startswith("minecraft:"):
                    self._report("unreadable", why=error.why, problem=error.problem)
                continue
            for text in texts:
                self.file(resource, text, context)
        if self._queue:
            self._report("too_many_commands")

    def _may_be_missing(self, resource: Resource) -> bool:
        return (self._is_writing or resource.kind not in _CALLED) and not self._files.may_be_a_mods(resource)

    def _check_command(self, words: list[str], context: ExecutionContext, clauses: list[Clause]) -> None:
        if is_loader_query(words):
            return
        name = bare_command_name(words[0])
        is_vanilla = words[0].removeprefix("minecraft:") in self._known.vanilla
        if not is_vanilla:
            self._check_unknown(words, name)
            self._report(*harms_in(" ".join(words)))
        elif name not in POLICY.speech:
            self._check_embedded([name, *words[1:]], _clicker_of([name, *words[1:]], context, self._player))
        words = [name, *words[1:]]
        may_be_added = self._known.has_mods or self._known.is_later_version
        if is_vanilla and may_be_added and not rules.is_vanilla_form(words):
            self._report("not_vanilla")
        self._apply_rules(words, context, clauses)
        try:
            for call in _calls_of_command(words, context, self._player, self._files):
                self._call(*call)
        except UnreadableError as error:
            self._report("unreadable_rewards", why=error.why, problem=error.problem)

    def _check_embedded(self, words: list[str], clicker: ExecutionContext | None) -> None:
        """Without a `clicker`, it may be a sign, which lends anybody an operator's rights."""

        def judge(text: str) -> bool:
            command = parse_command(text)
            if command.words[:1] == ["trigger"] and not command.clauses:  # any player may type it
                return True
            # When a function is rewritten, only the clicks in packs can be found and judged again.
            if clicker is None or (self._place in (None, _CLICK) and "function" in text.split()):
                return False
            line, place = self._line, self._place
            self._place = place or _CLICK
            self.command(command, clicker._replace(is_click=True))
            self._line, self._place = line, place
            return True

        whole, rest = " ".join(words), " ".join(take_clicks(word, judge) for word in words)
        self._report(*(each for each in harms_in(whole) if each != "click_command" or rest == whole))
        if rest != whole:
            self._report(*harms_in(rest))
        # A merge could put another command into a click event that is already there.
        is_merge = words[0] == "data" and "merge" in words and words[2:3] != ["storage"]
        if is_merge and any("click_event" in each for each in unescaped_layers(rest)):
            self._report("writes_command")

    def _apply_rules(self, words: list[str], context: ExecutionContext, clauses: list[Clause]) -> None:
        namespace = self._place.namespace if self._place else ""
        self._report(*rules.harms_of(words, context, self._player, namespace))
        self._count_explosives(rules.explosives_of(words), context)
        for risk in risks_of(words, context, self._player, namespace):
            if context.is_click and risk.kind in _MAY_LOSE_AT_CLICK:
                self._report(_MAY_LOSE_AT_CLICK[risk.kind])
            self.world_checks.append(
                WorldCheck(risk, self._line, self._place, context, clauses, self._earlier)
            )

    def _call(self, resource: Resource, context: ExecutionContext) -> None:
        if resource.kind == "tags/function" and self._known.has_mods:
            self._report("mods_tag")
        self.visit(resource, context)

    def _check_unknown(self, words: list[str], name: str) -> None:
        # As in `sudo Steve op Alex`, an allowed modded command must not give access to vanilla ones.
        inner = (bare_command_name(each) for each in re.split(r"""[\s"';,{}\[\]=]+""", " ".join(words[1:])))
        wraps_harmful = any(each in HARMFUL or each in ("execute", "function", "kill") for each in inner)
        if name in ("execute", "return") or wraps_harmful:
            self._report("may_harm")
        if name not in HARMFUL and words[0].lower() not in self._known.allowed:
            self._report("not_vanilla")
            if re.fullmatch(r"/?[\w.:+-]{1,64}", words[0]) and name not in ("execute", "return"):
                self.unknown[words[0]] = None

    def _check_function(self, text: str, context: ExecutionContext) -> None:
        lines = self._commands_in(text)
        if self._lines + len(lines) > _MAX_LINES:
            self._lines += len(lines)
            self._report("too_many_commands")
            return
        for line in lines:
            self._line = line
            if line.endswith("\\"):  # before 1.20.2, the next line is a command of its own
                self._report("goes_on")
            elif line.startswith("$"):
                self._check_macro(line, context)
            else:
                self.command(parse_command(line), context)

    def _commands_in(self, text: str) -> list[str]:
        lines = re.split("[\r\n]", text)
        if self._known.joins_lines:
            with suppress(ValueError):
                lines = [line for _, line in joined_lines(text)]
        lines = [each.strip(_BLANKS) for each in lines]
        return [line for line in lines if line.endswith("\\") or (line and not line.startswith("#"))]

    def _check_macro(self, line: str, context: ExecutionContext) -> None:
        fixed = parse_command(line[1:].partition("$(")[0].rpartition(" ")[0])
        if matching_prefix(fixed.words, POLICY.before_macros):
            self.command(fixed, context)
        else:
            self._report("open_macro")

    def _count_explosives(self, count: float, context: ExecutionContext) -> None:
        self._explosives += math.inf if count and context.repeats else count
        if count and self._explosives > POLICY.limits.explosives:
            self._report("many_explosives")

    def _report(self, *reasons: str, why: str = "", problem: str = "") -> None:
        self.findings |= {Finding(reason, self._line, self._place, why, problem): None for reason in reasons}


class CallFinder(CommandAnalyzer):
    """Follows only calls, to learn how each file is reached."""

    def _commands_in(self, text: str) -> list[str]:
        return [
            line for line in super()._commands_in(text) if "function" in line or "advancement grant" in line
        ]

    def start(self, resource: Resource) -> None:
        """Reads a file as an entry point, which does not count as a call to it."""
        self._place = resource
        with suppress(UnreadableError):
            for text in self._files.texts(resource):
                self.file(resource, text, ExecutionContext())


def _clicker_of(words: list[str], context: ExecutionContext, player: str) -> ExecutionContext | None:
    """Who may click on what the command shows, if the click runs with their own rights."""
    match words:
        case ["tellraw", target, *_] | ["dialog", "show", target, *_]:
            is_own = selector_reach_of(parse_selector(target), context, player) == SelectorReach.OWN
            return ExecutionContext() if is_own else _BY_ANY_PLAYER
        case ["give", _, item, *_] if rules.id_of(item) == "written_book":
            return _BY_ANY_PLAYER
    return None


def _calls_of_command(
    words: list[str], context: ExecutionContext, player: str, files: PackFiles
) -> Iterator[Call]:
    """Raises `UnreadableError` if all advancements must be listed and cannot be."""
    match words:
        case ["function", name, *_]:
            yield resource_named("function", name), context
        case ["schedule", "function", name, *_]:
            yield resource_named("function", name), _SCHEDULED
        case ["dialog", "show", _, name] if not name.startswith("{"):
            yield resource_named("dialog", name.strip("\"'")), context
        case ["loot", *_, "loot", name] | ["item", "modify", *_, name] if name[:1] not in "{[":
            kind = "loot_table" if words[0] == "loot" else "item_modifier"
            yield resource_named(kind, name.strip("\"'")), context
        case ["advancement", "grant", target, how, *rest]:
            reach = selector_reach_of(parse_selector(target), context, player)
            is_own = reach == SelectorReach.OWN
            inner = ExecutionContext(reach, is_own, context.repeats or not is_own, near_others=not is_own)
            if how == "only" and rest:
                yield resource_named("advancement", rest[0]), inner
            else:  # parents and children are not resolved, so every advancement counts
                yield from ((each, inner) for each in files.all("advancement"))


def _calls_of_json(resource: Resource, data: Any, context: ExecutionContext) -> Iterator[Call]:
    if resource.kind == "tags/function":
        inner = {"minecraft:tick": _SCHEDULED, "minecraft:load": _AT_LOAD}.get(resource.id, context)
        values = data.get("values") if isinstance(data, dict) else None
        for value in values if isinstance(values, list) else []:
            name = value.get("id") if isinstance(value, dict) else value
            yield resource_named("function", str(name)), inner
        return
    parts = list(_objects(data))
    triggers = {str(each["trigger"]).rpartition(":")[2] for each in parts if "trigger" in each}
    if triggers & {"tick", "location"}:  # these fire repeatedly, without any player action
        context = _BY_ANY_PLAYER._replace(repeats=True)
    elif triggers - {"impossible"} or resource.kind == "enchantment":
        context = _BY_ANY_PLAYER._replace(repeats=context.repeats)
    for part in parts:
        call = part if str(part.get("type")).endswith("run_function") else part.get("rewards")
        if isinstance(call, dict) and "function" in call:
            yield resource_named("function", str(call["function"])), context


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else []:
        yield from _objects(each)
