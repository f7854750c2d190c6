"""Looks at the running game to learn whether a command would lose something. It only reads.

A function may run anywhere and at any time, so what it could lose is mostly taken to be lost.
"""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.reloading import reload_risk
from gymcraft.assistant.safety.belongings import find_belongings, find_farm_animals, others_play
from gymcraft.assistant.safety.command_analyzer import Doubt, Finding
from gymcraft.assistant.safety.pack_files import PackFiles, UnreadableError
from gymcraft.assistant.safety.policy import POLICY
from gymcraft.assistant.safety.preview import BLOCKS, changed_by, preview
from gymcraft.assistant.safety.selector_reach import is_relative
from gymcraft.remote.world.entities import entities_of
from gymcraft.util.errors import BadInputError, GymCraftError

_MAX_QUERIES = 300  # about blocks, slots and scores, of which a function may name any number
_ADDS_OBJECTIVE = re.compile(r"^[^#\n]*?scoreboard objectives add (\S+)", re.MULTILINE)
_WORN = {"feet": 100, "legs": 101, "chest": 102, "head": 103, "offhand": -106}  # their slots before 1.21.5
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
    reason: str  # the name of a phrase
    what: str = ""


class _UnseenError(GymCraftError):
    """No look can tell."""


class LiveCheck:
    """For one batch or file. `player` is the asker, if they are online."""

    def __init__(self, job: Job, files: PackFiles, player: str = "", is_writing: bool = False) -> None:
        self._job, self._files, self._player, self._is_writing = job, files, player, is_writing
        self._replies: dict[str, str] = {}
        self._belongings = functools.cache(functools.partial(find_belongings, job, items=True))
        self._reload_risk = functools.cache(functools.partial(reload_risk, job))
        self._objectives_of = functools.cache(self._read_objectives)

    def findings(self, doubts: Iterable[Doubt]) -> dict[Finding, None]:
        findings: dict[Finding, None] = {}
        for doubt in doubts:
            try:
                loss = self._loss(doubt)
            except GymCraftError:
                loss = _Loss(_MAY_LOSE[doubt.risk.kind])
            if loss and self._job.asker.is_guest:  # who is near is not a guest's to know
                loss = _Loss(_MAY_LOSE[doubt.risk.kind])
            if loss:
                findings[Finding(loss.reason, doubt.line, doubt.place, problem=loss.what)] = None
        return findings

    def _loss(self, doubt: Doubt) -> _Loss | None:
        kind, subject = doubt.risk
        match kind:
            case "entities":
                return self._loss_of_entities(self._clauses(doubt, subject))
            case "monster" | "lightning":
                return self._danger(doubt)
            case "reload":
                return _Loss("reloads", risk) if (risk := self._reload_risk()) else None
            case "block":
                is_lost = self._block_holds_something(doubt)
            case "own_items" | "own_slot":
                is_lost = self._asker_holds_something(doubt)
            case "objective":
                is_lost = self._is_anothers_objective(doubt)
            case "storage":
                is_lost = doubt.place is not None or self._storage_holds_something(subject)
        return _Loss(_MAY_LOSE[kind]) if is_lost else None

    def _loss_of_entities(self, clauses: str) -> _Loss | None:
        try:
            found = self._belongings(clauses)
        except BadInputError:
            if self._is_misspelt(clauses):
                return None
            raise
        if not found and others_play(self._job, self._player) is not False:
            found = find_farm_animals(self._job, clauses)
        return _Loss("hits_belongings", self._job.words("comma").join(found)) if found else None

    def _danger(self, doubt: Doubt) -> _Loss | None:
        kind, place = doubt.risk
        if self._is_writing:  # who will be near it is not known yet, unless the function seeks them out
            is_here = place == "at @s" or (place.startswith("positioned") and is_relative(place.split()[1:]))
            return _Loss("may_endanger") if doubt.scene.near_others or not is_here else None
        clauses = self._clauses(doubt, place)
        if self._is_misspelt(clauses):
            return None
        if kind == "monster":
            near = f"distance=..{POLICY.limits.monster_radius}"
            victims = f"{near},type=villager"
        else:
            near = victims = f"distance=..{POLICY.limits.lightning_radius}"
        players = f"{clauses} as @a[{near},name=!{self._player}]"
        found = list(dict.fromkeys(each.shown for each in entities_of(self._job.game.commands, players)))
        found += self._belongings(f"{clauses} as @e[{victims}]")
        return _Loss("endangers", self._job.words("comma").join(found)) if found else None

    def _block_holds_something(self, doubt: Doubt) -> bool:
        """Anything that has data does, such as a sign, unless it is an empty container."""
        start = f"execute {self._clauses(doubt, 'positioned ~ ~ ~')}"
        if BLOCKS in changed_by(doubt.earlier):
            raise _UnseenError
        data = f"data block {doubt.risk.subject}"
        return self._passes(f"{start} if {data} Items[0]") or self._passes(
            f"{start} if {data} id unless {data} Items"
        )

    def _asker_holds_something(self, doubt: Doubt) -> bool:
        """A file is judged for this when it is run. A guest's commands are ones that the owner chose."""
        if not self._player or not self._job.game.can_run_commands or self._job.asker.is_guest:
            return False
        kind, subject = doubt.risk
        if kind == "own_items" and subject:
            return self._ask(f"clear {self._player} {subject} 0").startswith("Found ")
        paths = _paths_of_slot(subject) if kind == "own_slot" else ["Inventory[0]", "equipment"]
        return any(self._passes(f"execute if data entity {self._player} {path}") for path in paths)

    def _is_anothers_objective(self, doubt: Doubt) -> bool:
        """One that is yet to be made holds no scores, and a pack may do as it likes with its own."""
        if not (name := doubt.risk.subject):
            return True
        if doubt.place and name in self._objectives_of(doubt.place.namespace):
            return False
        if not self._job.game.can_run_commands:
            return False
        return not self._ask(f"scoreboard players get #gymcraft {name}").startswith("Unknown scoreboard obj")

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
        return not self._ask(f"data get storage {subject}").endswith(": {}")

    def _clauses(self, doubt: Doubt, last: str) -> str:
        if doubt.place or not self._job.game.can_run_commands:
            raise _UnseenError
        changed = changed_by(doubt.earlier)
        if doubt.scene.repeats:  # each round may select others than the one before
            changed.add("limit")
        if (clauses := preview(doubt.clauses, last, changed)) is None:
            raise _UnseenError
        return f"as {self._player} at @s {clauses}" if self._player else clauses

    def _is_misspelt(self, clauses: str) -> bool:
        """Then the command will fail too, and its own error says more than a question."""
        return self._ask(f"execute {clauses} if dimension minecraft:overworld").rstrip().endswith("<--[HERE]")

    def _passes(self, test: str) -> bool:
        return "Test passed" in self._ask(test)

    def _ask(self, command: str) -> str:
        if command not in self._replies:
            if not self._job.game.can_run_commands or len(self._replies) >= _MAX_QUERIES:
                raise _UnseenError
            self._replies[command] = self._job.game.commands.query(command)
        return self._replies[command]


def _paths_of_slot(slot: str) -> list[str]:
    """Where a player's data may have it, in any version. An unknown slot may be anywhere."""
    match slot.split("."):
        case ["weapon"] | ["weapon", "mainhand"]:
            return ["SelectedItem"]
        case ["armor" | "weapon", part] if part in _WORN:
            return [f"Inventory[{{Slot:{_WORN[part]}b}}]", f"equipment.{part}"]
        case ["enderchest", number] if number.isdecimal():
            return [f"EnderItems[{{Slot:{number}b}}]"]
        case [area, number] if area in _FIRST_SLOTS and re.fullmatch("[0-9]{1,2}", number):
            return [f"Inventory[{{Slot:{_FIRST_SLOTS[area] + int(number)}b}}]"]
    return ["Inventory[0]", "equipment", "EnderItems[0]"]
