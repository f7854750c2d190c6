"""Short descriptions of items and recipes: ids as commands take them, plus names that the ids do not show."""

import re
from collections import Counter
from typing import NamedTuple

from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.model import RecipeFile
from gymcraft.rules.ids import short

_SHOWN_MEMBERS, _SHOWN_KINDS = 3, 6
_CONDITION = re.compile(r'"(?:type|condition)":"((?!(?:forge|neoforge|fabric):(?:not|and|or)")[^"]{1,80})"')


class RecipeFormatter(NamedTuple):
    catalog: Catalog
    chinese: bool  # ingredients are named in Chinese

    def item(self, name: str) -> str:
        titles = [names[name] for names in (self.catalog.english, self.catalog.chinese) if name in names]
        return f"{name} ({' / '.join(titles)})" if titles else name

    def line(self, entry: RecipeFile) -> str:
        text = f"{entry.kind}: {entry.text}"
        loads = self.catalog.loads(entry)
        if loads is None:
            return f"{text}; only if {', '.join(dict.fromkeys(_CONDITION.findall(entry.conditions)))} holds"
        return text if loads else f"{text}; OFF, since this does not hold: {entry.conditions[:300]}"

    def in_full(self, entry: RecipeFile) -> str:
        notes = list(filter(None, map(self._explained, entry.mentions.split())))
        if entry.name:
            notes.append(f"recipe id {short(entry.name)}")
        return "\n  ".join(filter(None, [self.line(entry), *entry.grid.splitlines(), "; ".join(notes)]))

    def _explained(self, name: str) -> str:
        if not name.startswith("#"):
            return f"{short(name)} = {title}" if (title := self._title(name)) else ""
        members = self.catalog.tags.members(name)
        shown = [f"{short(each)} {self._title(each)}".strip() for each in members[:_SHOWN_MEMBERS]]
        more = [f"{len(members) - _SHOWN_MEMBERS} more"] if len(members) > _SHOWN_MEMBERS else []
        return f"{short(name)} = {', '.join(shown + more) or 'no known item'}"

    def _title(self, name: str) -> str:
        if self.chinese and name in self.catalog.chinese:
            return self.catalog.chinese[name]
        title = self.catalog.english.get(name, "")
        is_plain = name.startswith("minecraft:") or name.endswith(":" + title.lower().replace(" ", "_"))
        return "" if is_plain else title


def count_by_kind(entries: list[RecipeFile]) -> str:
    kinds = Counter(entry.kind for entry in entries)
    shown = [f"{kind} {count}" for kind, count in kinds.most_common(_SHOWN_KINDS)]
    return ", ".join([*shown, "…"] if len(kinds) > _SHOWN_KINDS else shown)
