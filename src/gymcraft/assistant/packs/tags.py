"""Reads a tag's file, and merges function tags."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple


class Tag(NamedTuple):
    values: dict[str, Any]  # each entry as it is written, by its full id, with the # of a tag
    fields: dict[str, Any]  # the rest of the file

    @property
    def replaces(self) -> bool:
        """Whether it drops the entries that the game and lower packs give the same tag."""
        return self.fields.get("replace", False) not in (False, "false", None)

    @property
    def text(self) -> str:
        return json.dumps({**self.fields, "values": list(self.values.values())}, indent=2) + "\n"

    def required(self) -> list[str]:
        """The required ids. If one is missing, the game drops the whole tag."""
        return [
            id
            for id, value in self.values.items()
            if isinstance(value, str) or value.get("required") is not False
        ]

    def without(self, ids: Collection[str]) -> "Tag":
        return Tag({id: value for id, value in self.values.items() if id not in ids}, self.fields)

    def merged_with(self, new: "Tag") -> "Tag":
        """New entries go last. A tag that lists all the old entries decides the order."""
        values = new.values if self.values.keys() <= new.values.keys() else self.values | new.values
        return Tag(values, self.fields | new.fields)


def parse_tag(text: str) -> Tag | None:
    """None if the text is no tag."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not isinstance(fields.get("values"), list):
        return None
    values = {}
    for value in fields.pop("values"):
        id = value.get("id") if isinstance(value, dict) else value
        if not isinstance(id, str):
            return None
        values[full_id(id)] = value
    return Tag(values, fields)


def full_id(id: str) -> str:
    """Adds the default namespace. A tag keeps its #."""
    mark = "#" if id.startswith("#") else ""
    namespace, _, name = id.removeprefix(mark).rpartition(":")
    return f"{mark}{namespace or 'minecraft'}:{name}"
