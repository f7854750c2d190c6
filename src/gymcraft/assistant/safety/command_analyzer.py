"""Follows commands and files into all that they may run, and collects what is harmful there."""

import json
import math
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gymcraft.assistant.safety import rules
from gymcraft.assistant.safety.calls import Call, calls_of_command, calls_of_json
from gymcraft.assistant.safety.embedded_commands import harms_in
from gymcraft.assistant.safety.pack_files import PackFiles, Resource, UnreadableError, named
from gymcraft.assistant.safety.policy import HARMFUL, POLICY, bare, beginning
from gymcraft.assistant.safety.risks import Risk, risks_of
from gymcraft.assistant.safety.selector_reach import ExecutionContext, scene_after
from gymcraft.formats.commands.dispatcher import MAX_LENGTH
from gymcraft.formats.commands.syntax import Clause, Command, parse_command
from gymcraft.remote.command_traits import is_loaders_query

_MAX_LINES = 100_000
_BLANKS = "".join(map(chr, range(33))) + "\ufeff"
_CALLED = ("function", "tags/function")


class Finding(NamedTuple):
    reason: str  # the name of a phrase, as is `why`
    line: str  # empty if it is about a whole file
    place: Resource | None
    why: str = ""  # it cannot be read
    problem: str = ""  # an error's own words


class KnownCommands(NamedTuple):
    """The names of commands that are not unknown."""

    vanilla: set[str]
    allowed: set[str]  # in lower case
    has_mods: bool = False
    is_later_version: bool = False  # than any that we know


class Doubt(NamedTuple):
    """A risk, and the command that runs it."""

    risk: Risk
    line: str
    place: Resource | None
    scene: ExecutionContext
    clauses: list[Clause]  # those before it
    earlier: list[Command]  # of the batch


class CommandAnalyzer:
    """Give it a `batch` or `visit` files, and then `finish`.

    With `is_writing`, a function may be yet to come.
    `findings` are harmful in any world. `doubts` depend on what there is in this one.
    """

    def __init__(
        self, files: PackFiles, known: KnownCommands, player: str = "", is_writing: bool = False
    ) -> None:
        self._files, self._player, self._is_writing = files, player, is_writing
        self._known = known
        self.findings: dict[Finding, None] = {}
        self.doubts: list[Doubt] = []
        self.unknown: dict[str, None] = {}
        self.visited: set[Call] = set()
        self._waiting: deque[Call] = deque()
        self._place: Resource | None = None
        self._line, self._lines, self._explosives = "", 0, 0.0
        self._earlier: list[Command] = []

    def batch(self, commands: Sequence[Command], scene: ExecutionContext) -> None:
        for command in commands:
            self.command(command, scene)
            self._earlier = [*self._earlier, command]

    def command(self, command: Command, scene: ExecutionContext) -> None:
        self._line, self._lines = command.text, self._lines + 1
        if len(command.text) > MAX_LENGTH:
            return self._find("too_long")
        if command.error:
            return self._find("unparsed", problem=command.error)
        for at, clause in enumerate(command.clauses):
            words = clause.words
            if deed := rules.command_of_clause(words):
                self._apply_rules(deed, scene, command.clauses[:at])
            if words[0] == "summon":
                self._find(*harms_in(words[-1]))
            elif words[0] in ("if", "unless") and words[1] == "function":
                self._call(named("function", words[-1]), scene)
            scene = scene_after(clause, scene, self._player)
        if command.words:
            self._run(command.words, scene, command.clauses)
        return None

    def file(self, resource: Resource, text: str, scene: ExecutionContext) -> None:
        self._line = ""
        if resource.kind == "function":
            return self._function(text, scene)
        self._find(*harms_in(text))
        try:
            data = json.loads(text.lstrip("\ufeff"))
            calls = list(calls_of_json(resource, data, scene))
        except (ValueError, RecursionError):  # some versions of the game read more than JSON
            return self._find("not_json")
        for call in calls:
            self.visit(*call)
        return None

    def visit(self, resource: Resource, scene: ExecutionContext) -> None:
        if (resource, scene) in self.visited:  # what is called twice may be called over and over
            scene = scene._replace(repeats=True)
        if (resource, scene) not in self.visited:
            self.visited.add((resource, scene))
            self._waiting.append((resource, scene))

    def finish(self) -> None:
        while self._waiting and self._lines <= _MAX_LINES:
            resource, scene = self._waiting.popleft()
            self._place, self._line = resource, ""
            try:
                if not (texts := self._files.texts(resource)) and not self._may_be_missing(resource):
                    raise UnreadableError("in_no_pack")
            except UnreadableError as error:
                if resource.kind in _CALLED or not resource.id.startswith("minecraft:"):
                    self._find("unreadable", why=error.why, problem=error.problem)
                continue
            for text in texts:
                self.file(resource, text, scene)
        if self._waiting:
            self._find("too_many_commands")

    def _may_be_missing(self, resource: Resource) -> bool:
        return (self._is_writing or resource.kind not in _CALLED) and not self._files.may_be_a_mods(resource)

    def _run(self, words: list[str], scene: ExecutionContext, clauses: list[Clause]) -> None:
        if is_loaders_query(words):
            return
        name, is_vanilla = bare(words[0]), words[0].removeprefix("minecraft:") in self._known.vanilla
        if not is_vanilla:
            self._run_unknown(words, name)
        if not is_vanilla or name not in POLICY.speech:
            self._find(*harms_in(" ".join(words)))
        words = [name, *words[1:]]
        may_be_added = self._known.has_mods or self._known.is_later_version
        if is_vanilla and may_be_added and not rules.is_vanillas_form(words):
            self._find("not_vanilla")
        self._apply_rules(words, scene, clauses)
        try:
            for call in calls_of_command(words, scene, self._player, self._files):
                self._call(*call)
        except UnreadableError as error:
            self._find("unreadable_rewards", why=error.why, problem=error.problem)

    def _apply_rules(self, words: list[str], scene: ExecutionContext, clauses: list[Clause]) -> None:
        namespace = self._place.namespace if self._place else ""
        self._find(*rules.harms_of(words, scene, self._player, namespace))
        self._explode(rules.explosives_of(words), scene)
        for risk in risks_of(words, scene, self._player, namespace):
            self.doubts.append(Doubt(risk, self._line, self._place, scene, clauses, self._earlier))

    def _call(self, resource: Resource, scene: ExecutionContext) -> None:
        if resource.kind == "tags/function" and self._known.has_mods:
            self._find("mods_tag")
        self.visit(resource, scene)

    def _run_unknown(self, words: list[str], name: str) -> None:
        # Such as `sudo Steve op Alex`: a mod's command that is allowed must not be a way to vanilla's.
        inner = (bare(each) for each in re.split(r"""[\s"';,{}\[\]=]+""", " ".join(words[1:])))
        if name in ("execute", "return") or any(
            each in HARMFUL or each in ("execute", "function", "kill") for each in inner
        ):
            self._find("may_harm")
        if name not in HARMFUL and words[0].lower() not in self._known.allowed:
            self._find("not_vanilla")
            if re.fullmatch(r"/?[\w.:+-]{1,64}", words[0]) and name not in ("execute", "return"):
                self.unknown[words[0]] = None

    def _function(self, text: str, scene: ExecutionContext) -> None:
        lines = self._commands_in(text)
        if self._lines + len(lines) > _MAX_LINES:
            self._lines += len(lines)
            self._find("too_many_commands")
            return
        for line in lines:
            self._line = line
            if line.endswith("\\"):  # versions differ on what the next line then is
                self._find("goes_on")
            elif line.startswith("$"):
                self._macro(line, scene)
            else:
                self.command(parse_command(line), scene)

    def _commands_in(self, text: str) -> list[str]:
        lines = (each.strip(_BLANKS) for each in re.split("[\r\n]", text))
        return [line for line in lines if line.endswith("\\") or (line and not line.startswith("#"))]

    def _macro(self, line: str, scene: ExecutionContext) -> None:
        fixed = parse_command(line[1:].partition("$(")[0].rpartition(" ")[0])
        if beginning(fixed.words, POLICY.before_macros):
            self.command(fixed, scene)
        else:
            self._find("open_macro")

    def _explode(self, count: float, scene: ExecutionContext) -> None:
        self._explosives += math.inf if count and scene.repeats else count
        if count and self._explosives > POLICY.limits.explosives:
            self._find("many_explosives")

    def _find(self, *reasons: str, why: str = "", problem: str = "") -> None:
        self.findings |= {Finding(reason, self._line, self._place, why, problem): None for reason in reasons}


class CallFinder(CommandAnalyzer):
    """Follows only calls, to learn how each file is reached."""

    def _commands_in(self, text: str) -> list[str]:
        return [
            line for line in super()._commands_in(text) if "function" in line or "advancement grant" in line
        ]

    def start(self, resource: Resource) -> None:
        """Reads a file as if it were set off, which does not count as a call of it."""
        with suppress(UnreadableError):
            for text in self._files.texts(resource):
                self.file(resource, text, ExecutionContext())
