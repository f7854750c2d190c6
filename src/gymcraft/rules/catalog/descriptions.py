"""Short descriptions of items, recipes and structures: ids as commands take them, plus names."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.keys import recipe_type
from gymcraft.rules.catalog.model import RecipeFile
from gymcraft.rules.catalog.recipes import CHEMICAL, parts_of
from gymcraft.rules.catalog.stacks import Form
from gymcraft.rules.ids import short
from gymcraft.util.text import pluralize

_SHOWN_MEMBERS, _SHOWN_KINDS = 3, 6
_CONDITION = re.compile(r'"(?:type|condition)":"((?!(?:forge|neoforge|fabric):(?:not|and|or)")[^"]{1,80})"')
_MAX_TEMPLATES = 30  # more are summed up by folder


class RecipeFormatter(NamedTuple):
    catalog: Catalog
    chinese: bool  # ingredients are named in Chinese
    rejected: Mapping[str, str]  # the server's reasons, by recipe id

    def item(self, name: str) -> str:
        catalog = self.catalog
        titles = " / ".join(names[name] for names in (catalog.english, catalog.chinese) if name in names)
        chemicals = (catalog.english_chemicals, catalog.chinese_chemicals)
        if chemical := " / ".join(names[name] for names in chemicals if name in names):
            titles = (
                f"as a fluid {titles}; as a chemical {chemical}" if titles else f"the chemical {chemical}"
            )
        return f"{name} ({titles})" if titles else name

    def label(self, name: str, form: Form = "item") -> str:
        """A short id, with its name where the id does not tell it."""
        title = self._title(CHEMICAL + name if form == "chemical" else name)
        return f"{short(name)} ({title})" if title else short(name)

    def is_offered(self, entry: RecipeFile) -> bool:
        return entry.name not in self.rejected and self.catalog.loads(entry) is not False

    def machines(self, entry: RecipeFile) -> list[str]:
        """Their ids, in the order of use. A mod's own kind of crafting may be named after its result."""
        kinds = parts_of(entry).steps if "; steps" in entry.text else []
        machines = (self.catalog.machine(kind) for kind in kinds or [entry.kind])
        own = entry.mentions.split() if entry.grid and not recipe_type(entry.kind).machine else []
        return [each for each in dict.fromkeys(machines) if each and entry.mentions and each not in own]

    def line(self, entry: RecipeFile) -> str:
        text = f"{entry.kind}: {entry.text}"
        if entry.name in self.rejected:
            return f"{text}; OFF, since the server rejected it: {self.rejected[entry.name]}"
        if ":" in entry.kind and (machines := self.machines(entry)):
            text += f"; made with {', '.join(map(self.label, machines))}"
        if self.catalog.is_from_pack(entry) and (unknown := unknown_items(self.catalog, entry)):
            text += f"; WARNING: {unknown[0]} is no known item, so the server may reject the recipe"
        loads = self.catalog.loads(entry)
        if loads is None:
            return f"{text}; only if {', '.join(dict.fromkeys(_CONDITION.findall(entry.conditions)))} holds"
        return text if loads else f"{text}; OFF, since this does not hold: {entry.conditions[:300]}"

    def in_full(self, entry: RecipeFile) -> str:
        notes = list(filter(None, [*map(self._explained, entry.mentions.split()), entry.details]))
        if entry.name:
            notes.append(f"recipe id {short(entry.name)}")
        return "\n  ".join(filter(None, [self.line(entry), *entry.grid.splitlines(), "; ".join(notes)]))

    def _explained(self, name: str) -> str:
        if not name.startswith("#"):
            shown_id = short(name).replace(CHEMICAL, "chemical ")
            return f"{shown_id} = {title}" if (title := self._title(name)) else ""
        members = self.catalog.tags.members(name)
        shown = [f"{short(each)} {self._title(each)}".strip() for each in members[:_SHOWN_MEMBERS]]
        more = [f"{len(members) - _SHOWN_MEMBERS} more"] if len(members) > _SHOWN_MEMBERS else []
        return f"{short(name)} = {', '.join(shown + more) or 'no known item'}"

    def _title(self, name: str) -> str:
        english, chinese = self.catalog.english, self.catalog.chinese
        if name.startswith(CHEMICAL):
            name, english, chinese = name[1:], self.catalog.english_chemicals, self.catalog.chinese_chemicals
        if self.chinese and name in chinese:
            return chinese[name]
        title = english.get(name, "")
        is_plain = name.startswith("minecraft:") or name.endswith(":" + title.lower().replace(" ", "_"))
        return "" if is_plain else title


def unknown_items(catalog: Catalog, entry: RecipeFile) -> list[str]:
    """The items in a recipe that neither the game nor a mod names."""
    inputs, outputs, tools, _ = parts_of(entry)
    stacks = (one for each in inputs + outputs + tools for one in (each, *each.others) if one.form == "item")
    names = dict.fromkeys(name for each in stacks for name in each.options if not name.startswith("#"))
    return [name for name in names if not catalog.knows(name)]


def count_by_kind(entries: list[RecipeFile]) -> str:
    kinds = Counter(entry.kind for entry in entries)
    shown = [f"{kind} {count}" for kind, count in kinds.most_common(_SHOWN_KINDS)]
    return ", ".join([*shown, "…"] if len(kinds) > _SHOWN_KINDS else shown)


def describe_structures(structures: list[str], templates: list[str], query: str) -> list[str]:
    """Those with every word of the query, or all if none has them."""
    words = [word.removeprefix("@").removesuffix("s") for word in query.lower().split()]
    wanted = {name for name in structures + templates if all(word in name for word in words)}
    if words and not wanted:
        return [
            f"No id has {query!r:.60}; ids are English. These are all.",
            *describe_structures(structures, templates, ""),
        ]
    lines = []
    if names := [name for name in structures if name in wanted]:
        lines += [f"{pluralize(len(names), 'structure')}, for: place structure ID ~ ~ ~", *_wrapped(names)]
    if names := [name for name in templates if name in wanted]:
        lines.append(f"{pluralize(len(names), 'template')}, for: place template ID ~ ~ ~")
        if len(names) > _MAX_TEMPLATES and not words:
            lines.append("By folder; give one as `query` for its ids:")
            names = [f"{folder} ({count})" for folder, count in Counter(map(_folder, names)).items()]
        lines += _wrapped(names)
    return lines


def _folder(name: str) -> str:
    return name[: name.index("/" if "/" in name else ":") + 1]


def _wrapped(names: list[str]) -> list[str]:
    return [", ".join(names[at : at + 4]) for at in range(0, len(names), 4)]
