"""Queries the running game to learn whether a command would destroy something. Read-only.

A function may run anywhere and at any time, so its possible losses are mostly assumed to happen.
"""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.reloading import reload_risk
from gymcraft.assistant.safety.belongings import find_belongings, find_farm_animals, has_other_players
from gymcraft.assistant.safety.command_analyzer import Finding, WorldCheck
from gymcraft.assistant.safety.pack_files import PackFiles, UnreadableError
from gymcraft.assistant.safety.policy import POLICY
from gymcraft.assistant.safety.read_only_clauses import BLOCKS, changed_by, read_only_clauses
from gymcraft.assistant.safety.selector_reach import is_relative
from gymcraft.remote.world.entities import entities_of
from gymcraft.remote.world.players import WORN_SLOTS
from gymcraft.util.errors import BadInputError, GymCraftError

_MAX_QUERIES = 300  # about blocks, slots and scores, of which a function may name any number
_ADDS_OBJECTIVE = re.compile(r"^[^#\n]*?scoreboard objectives add (\S+)", re.MULTILINE)
_FIRST_SLOTS = {"container": 0, "hotbar": 0, "inventory": 9}
_MAY_LOSE = {
    "entities": "may_hit_belongings",
    "monster": "may_endanger",
    "lightning": "may_endanger",
    "block": "overwrites_block",
    "own_items": "destroys_own_items",
    "own_slot": "destroys_own_items",
    "objective": "overwrites_scores",
    "storage": "overwrites_storage",
    "reload": "may_harm",
}


class _Loss(NamedTuple):
    reason: str  # a phrase key
    what: str = ""


class _CannotCheckError(GymCraftError):
    """No query can answer the question."""


class LiveCheck:
    """Checks one batch or file. `player` is the requester, if they are online."""

    def __init__(self, job: Job, files: PackFiles, player: str = "", is_writing: bool = False) -> None:
        self._job, self._files, self._player, self._is_writing = job, files, player, is_writing
        self._replies: dict[str, str] = {}
        self._belongings = functools.cache(functools.partial(find_belongings, job, items=True))
        self._reload_risk = functools.cache(functools.partial(reload_risk, job))
        self._objectives_of = functools.cache(self._read_objectives)

    def findings(self, world_checks: Iterable[WorldCheck]) -> dict[Finding, None]:
        findings: dict[Finding, None] = {}
        for check in world_checks:
            try:
                loss = self._loss(check)
            except GymCraftError:
                loss = _Loss(_MAY_LOSE[check.risk.kind])
            if loss and self._job.asker.is_guest:  # a guest must not learn who is nearby
                loss = _Loss(_MAY_LOSE[check.risk.kind])
            if loss:
                findings[Finding(loss.reason, check.line, check.place, problem=loss.what)] = None
        return findings

    def _loss(self, check: WorldCheck) -> _Loss | None:
        kind, subject = check.risk
        match kind:
            case "entities":
                return self._loss_of_entities(self._clauses(check, subject))
            case "monster" | "lightning":
                return self._danger(check)
            case "reload":
                return _Loss("reloads", risk) if (risk := self._reload_risk()) else None
            case "block":
                is_lost = self._block_holds_something(check)
            case "own_items" | "own_slot":
                is_lost = self._asker_holds_something(check)
            case "objective":
                is_lost = self._is_foreign_objective(check)
            case "storage":
                is_lost = check.place is not None or self._storage_holds_something(subject)
        return _Loss(_MAY_LOSE[kind]) if is_lost else None

    def _loss_of_entities(self, clauses: str) -> _Loss | None:
        try:
            found = self._belongings(clauses)
        except BadInputError:
            if self._has_syntax_error(clauses):
                return None
            raise
        if not found and has_other_players(self._job, self._player) is not False:
            found = find_farm_animals(self._job, clauses)
        return _Loss("hits_belongings", self._job.phrase("comma").join(found)) if found else None

    def _danger(self, check: WorldCheck) -> _Loss | None:
        kind, place = check.risk
        if self._is_writing:  # who will be nearby is not known yet, unless the function targets them
            is_here = place == "at @s" or (place.startswith("positioned") and is_relative(place.split()[1:]))
            return _Loss("may_endanger") if check.context.near_others or not is_here else None
        clauses = self._clauses(check, place)
        if self._has_syntax_error(clauses):
            return None
        if kind == "monster":
            near = f"distance=..{POLICY.limits.monster_radius}"
            victims = f"{near},type=villager"
        else:
            near = victims = f"distance=..{POLICY.limits.lightning_radius}"
        players = f"{clauses} as @a[{near},name=!{self._player}]"
        found = list(dict.fromkeys(each.shown for each in entities_of(self._job.game.commands, players)))
        found += self._belongings(f"{clauses} as @e[{victims}]")
        return _Loss("endangers", self._job.phrase("comma").join(found)) if found else None

    def _block_holds_something(self, check: WorldCheck) -> bool:
        """True for any block entity, such as a sign, except an empty container."""
        start = f"execute {self._clauses(check, 'positioned ~ ~ ~')}"
        if BLOCKS in changed_by(check.earlier):
            raise _CannotCheckError
        data = f"data block {check.risk.subject}"
        has_items, is_no_container = f"if {data} Items[0]", f"if {data} id unless {data} Items"
        return self._passes(f"{start} {has_items}") or self._passes(f"{start} {is_no_container}")

    def _asker_holds_something(self, check: WorldCheck) -> bool:
        """A file gets this check when it is run. A guest's commands were chosen by the owner."""
        if not self._player or not self._job.game.can_run_commands or self._job.asker.is_guest:
            return False
        kind, subject = check.risk
        if kind == "own_items" and subject:
            return self._query(f"clear {self._player} {subject} 0").startswith("Found ")
        paths = _paths_of_slot(subject) if kind == "own_slot" else ["Inventory[0]", "equipment"]
        return any(self._passes(f"execute if data entity {self._player} {path}") for path in paths)

    def _is_foreign_objective(self, check: WorldCheck) -> bool:
        """An objective that does not exist yet holds no scores, and a pack may change its own."""
        if not (name := check.risk.subject):
            return True
        if check.place and name in self._objectives_of(check.place.namespace):
            return False
        if not self._job.game.can_run_commands:
            return False
        reply = self._query(f"scoreboard players get #gymcraft {name}")
        return not reply.startswith("Unknown scoreboard obj")

    def _read_objectives(self, namespace: str) -> set[str]:
        names: set[str] = set()
        with suppress(UnreadableError):
            for function in self._files.all("function"):
                if function.namespace == namespace:
                    names.update(_ADDS_OBJECTIVE.findall("\n".join(self._files.saved_texts(function))))
        return names

    def _storage_holds_something(self, subject: str) -> bool:
        if " " in subject:
            return self._passes(f"execute if data storage {subject}")
        return not self._query(f"data get storage {subject}").endswith(": {}")

    def _clauses(self, check: WorldCheck, last: str) -> str:
        if check.place or not self._job.game.can_run_commands:
            raise _CannotCheckError
        changed = changed_by(check.earlier)
        if check.context.repeats:  # each round may select others than the one before
            changed.add("limit")
        if (clauses := read_only_clauses(check.clauses, last, changed)) is None:
            raise _CannotCheckError
        return f"as {self._player} at @s {clauses}" if self._player else clauses

    def _has_syntax_error(self, clauses: str) -> bool:
        """If so, the command will fail too, and its error is more useful than an approval question."""
        reply = self._query(f"execute {clauses} if dimension minecraft:overworld")
        return reply.rstrip().endswith("<--[HERE]")

    def _passes(self, test: str) -> bool:
        return "Test passed" in self._query(test)

    def _query(self, command: str) -> str:
        if command not in self._replies:
            if not self._job.game.can_run_commands or len(self._replies) >= _MAX_QUERIES:
                raise _CannotCheckError
            self._replies[command] = self._job.game.commands.query(command)
        return self._replies[command]


def _paths_of_slot(slot: str) -> list[str]:
    """The NBT paths of a slot in player data, for all versions. An unknown slot may be anywhere."""
    match slot.split("."):
        case ["weapon"] | ["weapon", "mainhand"]:
            return ["SelectedItem"]
        case ["armor" | "weapon", part] if part in WORN_SLOTS:
            return [f"Inventory[{{Slot:{WORN_SLOTS[part]}b}}]", f"equipment.{part}"]
        case ["enderchest", number] if number.isdecimal():
            return [f"EnderItems[{{Slot:{number}b}}]"]
        case [area, number] if area in _FIRST_SLOTS and re.fullmatch("[0-9]{1,2}", number):
            return [f"Inventory[{{Slot:{_FIRST_SLOTS[area] + int(number)}b}}]"]
    return ["Inventory[0]", "equipment", "EnderItems[0]"]
