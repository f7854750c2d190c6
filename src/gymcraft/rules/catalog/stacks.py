"""Reads the stacks of items, fluids and chemicals in one value of a recipe file."""

import functools
import re
from typing import Any, Literal, NamedTuple

import orjson

from gymcraft.rules.catalog.keys import Side, side_of, words_of
from gymcraft.rules.ids import full, short

Form = Literal["item", "fluid", "chemical"]

MAX_DEPTH = 12
ALL_OF, EACH_TICK, WITH_DATA = "only what is all of these", "each tick", "with data"

_ID = re.compile(r"#?(?:[a-z0-9_.-]{1,64}:)?[a-z0-9_./-]{1,200}")
_FLUIDS = frozenset({"fluid", "fluids", "liquid"})
_CHEMICALS = frozenset({"gas", "gases", "chemical", "chemicals", "slurry", "pigment", "infuse"})
_NAMES = ("item", "id", "tag", "fluid", "FluidName", "fluidTag", "fluid_tag", "gas", "chemical", "slurry",
          "pigment", "infuse_type", "block")  # fmt: skip
# Keys that only wrap a stack, and so tell nothing of its role.
_WRAPPERS = re.compile(
    r"(item|fluid|chemical)?_?(ingredient|input|result|output|item|fluid|value|content|stack|block)s?"
    r"|children|base_?(predicate|ingredient)|secondaries|name|resource|match",
    re.IGNORECASE,
)
_EXCLUDING = frozenset({"except", "exclude", "excluded", "excludes", "not", "without", "subtracted"})
_DATA_KEYS = ("potion_contents", "components", "nbt", "tag")
_AMOUNTS = ("count", "Count", "amount", "Amount")
_NUMBERS = frozenset({*_AMOUNTS, "chance", "probability", "maxChance"})
_POTION = re.compile(r"""potion(?:s|_contents)?\\?['"]?: ?\[?\\?['"]([\w:]{1,80})""", re.IGNORECASE)
_CONTENT = re.compile(
    r"""(?:fluid|gas|chemical)[^{}]{0,20}?(?:\{[^{}]{0,60}?)?['"]([\w.-]{1,64}:[\w./-]{1,80})\\?['"](?!:)""",
    re.IGNORECASE,
)
_MAX_SHOWN_DATA = 120


class RecipeStack(NamedTuple):
    options: tuple[str, ...] = ()  # ids and #tags, of which any will do
    amount: float = 1
    role: str = ""  # "top", "base"
    chance: float = 1  # that an output comes, or that an input is used up
    form: Form = "item"
    note: str = ""
    variant: str = ""  # what tells it from other stacks of the same id, such as a potion or a cell's fluid
    without: tuple[str, ...] = ()  # ids and #tags that will not do
    others: tuple["RecipeStack", ...] = ()  # alternatives of another size, form or variant


UNKNOWN_STACK = RecipeStack(note="something that the mod decides")


class StackReader(NamedTuple):
    side: Side
    amounts: Form = "fluid"  # what has an `amount` and no other sign of its form

    def read(
        self, key: str, value: Any, outer: RecipeStack | None = None, depth: int = 0
    ) -> list[RecipeStack]:
        """`outer` holds the amount, role and chance inherited from the enclosing JSON objects."""
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        outer = outer or _NO_DEFAULTS
        if key:
            role, form = _role_and_form(key)
            if role or form != "item":
                outer = outer._replace(role=role or outer.role, form=outer.form if form == "item" else form)
        if isinstance(value, str):
            if (":" in value or depth == 0 or not key) and _ID.fullmatch(value):
                return [RecipeStack((_option(key, value),), *outer[1:])]
        elif isinstance(value, dict):
            return self._in_object(key, value, outer, depth)
        elif isinstance(value, list):
            found = self.entries(key, value, outer, depth)
            are_several = self.side == "output" or (key.endswith("s") and not (key == "items" and depth))
            if are_several or any(isinstance(each, dict) and "content" in each for each in value):
                return found
            return any_of(found)
        return []

    def entries(
        self, key: str, values: list[Any], outer: RecipeStack | None = None, depth: int = 0
    ) -> list[RecipeStack]:
        """An entry that is not understood still counts as a stack."""
        inner = "item" if "item" in key.lower() else ""
        found = []
        for each in values:
            stacks = self.read(inner, each, outer, depth + 1)
            found += stacks or ([UNKNOWN_STACK] if each and isinstance(each, dict) else [])
        return found

    def _in_object(self, key: str, data: dict[str, Any], outer: RecipeStack, depth: int) -> list[RecipeStack]:
        if len(data) > 1:
            outer = _with_data(data, _with_numbers(data, outer))
        for name in _NAMES:
            if name in data and isinstance(value := data[name], str) and _ID.fullmatch(value):
                return [self._named(key, name, data, outer)]
        if "amount" in data and isinstance(value := data.get("name"), str) and _ID.fullmatch(value):
            return [self._named(key, "name", data, outer)]
        kind = _kind_of(data)
        if isinstance(action := data.get("action") or data.get("ability"), str):
            return [outer._replace(note=f"any that can {action[:80]}")]
        if kind == "difference":
            excluded = self.read("", data.get("subtracted"), depth=depth + 1)
            without = tuple(option for each in excluded for option in each.options)
            return [each._replace(without=without) for each in self.read("", data["base"], outer, depth + 1)]
        if "fluid" in words_of(kind):
            outer = outer._replace(form="fluid")
        found = [
            stack
            for inner, value in data.items()
            if self._holds_stacks(inner, value, bool(kind))
            for stack in self.read("" if inner in ("base", "type") else inner, value, outer, depth + 1)
        ]
        if kind in ("intersection", "all"):
            return [each._replace(note=ALL_OF) for each in any_of(found)]
        if kind in ("compound", "any"):
            return any_of(found)
        # Only the mod's code knows how a type of its own combines several ingredients.
        return [] if kind and len(found) > 1 and self.side != "output" else found

    def _named(self, key: str, name: str, data: dict[str, Any], outer: RecipeStack) -> RecipeStack:
        form = _role_and_form(name)[1]
        if form == "item" and name != "item":
            form = outer.form
            if form == "item" and name != "block" and "amount" in data and "item" not in key.lower():
                form = self.amounts
        stack = RecipeStack(
            (_option(name, data[name]),), outer.amount, outer.role, outer.chance, form, *outer[5:]
        )
        if name == "item" and len(data) > 1 and isinstance(content := data.get("fluid"), str):
            return stack._replace(variant=f"holding {short(content[:200])}")
        if form != "item" and isinstance(holder := data.get("holder"), str) and _ID.fullmatch(holder):
            held = f"holding {short(stack.options[0])}"
            return stack._replace(options=(full(holder),), form="item", variant=held)
        return stack

    def _holds_stacks(self, key: str, value: Any, has_type: bool) -> bool:
        if key == "type":
            return isinstance(value, dict)
        if not words_of(key).isdisjoint(_EXCLUDING):
            return False
        side = side_of(key)
        if side == "unknown":
            return not has_type or not _role_and_form(key)[0]
        return side == self.side or (side == "input" and (key == "base" or not _role_and_form(key)[0]))


_NO_DEFAULTS = RecipeStack()


def any_of(found: list[RecipeStack]) -> list[RecipeStack]:
    """Merges alternatives into one stack."""
    if len(found) < 2:
        return found
    alike: dict[RecipeStack, dict[str, None]] = {}
    for each in (one for stack in found for one in (stack._replace(others=()), *stack.others)):
        alike.setdefault(each._replace(options=()), {}).update(dict.fromkeys(each.options))
    first, *others = (each._replace(options=tuple(options)) for each, options in alike.items())
    return [first._replace(others=tuple(others))]


def in_container(stack: RecipeStack) -> RecipeStack:
    """A crafting grid takes a fluid as one bucket or other container of it."""
    if stack.form == "item":
        return stack
    content = " or ".join(map(short, stack.options))
    return RecipeStack(role=stack.role, note=f"container of {stack.amount:.10g} {stack.form} {content}")


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


@functools.lru_cache(4096)
def _role_and_form(key: str) -> tuple[str, Form]:
    role, words = "" if _WRAPPERS.fullmatch(key) else key[:40], words_of(key)
    return role, "chemical" if words & _CHEMICALS else "fluid" if words & _FLUIDS else "item"


def _option(key: str, name: str) -> str:
    """The shared namespaces hold only tags."""
    is_tag = "tag" in words_of(key) or name.startswith(("c:", "forge:"))
    return full("#" + name.lstrip("#") if is_tag else name)


def _kind_of(data: dict[str, Any]) -> str:
    kind = data.get("type") or data.get("fabric:type") or data.get("neoforge:ingredient_type")
    return kind.rpartition(":")[2] if isinstance(kind, str) else ""


def _with_numbers(data: dict[str, Any], outer: RecipeStack) -> RecipeStack:
    amount = _number(data, *_AMOUNTS)
    chance = _number(data, "chance", "probability") / _number(data, "maxChance")
    stack = RecipeStack((), outer.amount * amount, outer.role, outer.chance * chance, *outer[4:])
    # Any other number, such as a weight or a range of counts, may change what the stack means.
    notes = [
        f"{key[:40]} {as_json(value)[:_MAX_SHOWN_DATA]}"
        for key, value in data.items()
        if (type(value) in (int, float)) != (key in _NUMBERS)
    ]
    return stack._replace(note=", ".join(filter(None, [outer.note, *notes[:4]]))) if notes else stack


def _number(data: dict[str, Any], *keys: str) -> float:
    for key in keys:
        if key in data:
            value = data[key]
            if isinstance(value, dict):  # an amount with its unit
                value = value.get("value")
            if isinstance(value, int | float):
                return value
    return 1


def _with_data(data: dict[str, Any], stack: RecipeStack) -> RecipeStack:
    """All potions share an id, as do all filled cells, so what they hold is named."""
    if data.get("conditions"):
        stack = stack._replace(note="under a condition")
    for key in _DATA_KEYS:
        extra = data.get(key)
        if extra and extra not in ("null", "empty") and (key != "tag" or isinstance(extra, dict)):
            text = extra if isinstance(extra, str) else as_json(extra)
            if potion := _POTION.search(text):
                return stack._replace(variant=short(potion[1]))
            if content := _CONTENT.search(text):
                return stack._replace(variant=f"holding {short(content[1])}")
            return stack._replace(
                variant=f"{WITH_DATA} {text}" if len(text) <= _MAX_SHOWN_DATA else WITH_DATA
            )
    return stack
