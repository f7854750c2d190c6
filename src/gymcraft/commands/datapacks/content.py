"""The contents of the enabled packs. A broken file is logged, and the rest loads."""

from collections.abc import Callable
from typing import Any, TypeVar

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.datapacks import level_rules
from gymcraft.commands.datapacks.advancement_json import read_advancement
from gymcraft.commands.datapacks.advancements import VANILLA_TABS, Advancement
from gymcraft.commands.datapacks.functions import Function
from gymcraft.commands.datapacks.json_fields import read_json
from gymcraft.commands.datapacks.level_rules import read_recipe
from gymcraft.commands.datapacks.predicates import LoadedPredicates, Predicate, always_raise, read_predicate
from gymcraft.commands.datapacks.repository import Resources
from gymcraft.commands.datapacks.tags import load_tags
from gymcraft.commands.errors import UnsupportedError
from gymcraft.rules import vanilla
from gymcraft.util.errors import BadInputError
from gymcraft.util.text import decode_text

_T = TypeVar("_T")
_RULE_KINDS = ("tags/block", "tags/item", "tags/entity_type", "recipe")


class Content:
    def __init__(self, console: ConsoleState) -> None:
        self._console, self._log = console, console.host.log
        self._warned: set[str] = set()
        self.files = Resources()
        self.predicates = console.attach(LoadedPredicates())
        self.functions: dict[str, Function] = {}
        self.function_tags: dict[str, list[str]] = {}
        self.advancements: dict[str, Advancement] = {}
        self.listeners: dict[str, list[tuple[Advancement, str]]] = {}  # the criteria of each trigger

    def load(self) -> None:
        """The order matters, since each kind of file may refer to the kinds before it."""
        level, log = self._console.level, self._log
        has_rules = any(any(self.files.stacks(kind)) for kind in _RULE_KINDS)
        if has_rules or level.rules.recipes is not vanilla().recipes:  # the latter: a pack was removed
            rules = level_rules.with_tags(level, self.files, log)
            recipes = self._read(
                "recipe", "Parsing error loading recipe", lambda _, data: read_recipe(rules.items, data)
            )
            level_rules.apply_rules(level, rules, recipes, log)
        self.predicates |= self._read("predicate", "Couldn't parse element predicate", self._predicate)
        self._console.warned.clear()
        self.functions = self._read("function", "Failed to load function", self._function)
        self.function_tags = load_tags(self.files, "function", self.functions, {}, log)
        self._link(self._read("advancement", "Parsing error loading custom advancement", self._advancement))

    def functions_of(self, name: str) -> list[Function]:
        """`name` is a function's id, or a tag's with a leading #."""
        names = self.function_tags.get(name[1:], []) if name.startswith("#") else [name]
        return [self.functions[each] for each in names if each in self.functions]

    def warn(self, text: str) -> None:
        """Logs each distinct warning once per load."""
        if text not in self._warned:
            self._warned.add(text)
            self._log(text, "WARN")

    def _read(self, kind: str, failure: str, read: Callable[[str, Any], _T]) -> dict[str, _T]:
        loaded = {}
        for name, versions in self.files.stacks(kind):
            problem = failure if kind == "function" else "Couldn't parse data file"
            try:
                data = decode_text(versions[-1]).text if kind == "function" else read_json(versions[-1])
                problem = failure
                loaded[name] = read(name, data)
            except UnsupportedError as error:
                self.warn(f"Ignoring {kind} {name}: {error}")
            except (ValueError, BadInputError) as error:
                self._log(f"{problem} {name}: {error}", "ERROR")
        return loaded

    def _function(self, name: str, text: str) -> Function:
        return Function(self._console, name, text, self.files.ignored)

    def _predicate(self, name: str, data: Any) -> Predicate:
        try:
            return read_predicate(self._console.level.rules, data)
        except UnsupportedError as error:
            self.warn(f"In predicate {name}: {error}")
            return always_raise(error)

    def _advancement(self, name: str, data: Any) -> Advancement:
        rules = self._console.level.rules
        return read_advancement(rules, name, data, lambda error: self.warn(f"In advancement {name}: {error}"))

    def _link(self, read: dict[str, Advancement]) -> None:
        """Keeps those that descend from a root, or from one of the game's, with parents before children."""
        children: dict[str, list[Advancement]] = {}
        for each in read.values():
            is_root = each.parent not in read and each.parent.startswith(VANILLA_TABS)
            children.setdefault("" if is_root else each.parent, []).append(each)
        for advancement in (queue := children.get("", [])):
            queue += children.get(advancement.name, [])
            self.advancements[advancement.name] = advancement
            for key, criterion in advancement.criteria.items():
                if criterion.trigger != "impossible":
                    self.listeners.setdefault(criterion.trigger, []).append((advancement, key))
        if orphans := [name for name in read if name not in self.advancements]:
            self._log(f"Couldn't load advancements: [{', '.join(orphans)}]", "ERROR")
        if self.listeners.keys() & {"consume_item", "placed_block"}:  # these need the tracked inventory
            self.listeners.setdefault("inventory_changed", [])
