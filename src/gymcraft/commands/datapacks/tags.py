"""Merges the tags of packs with one another and with the game's."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from gymcraft.commands.datapacks.json_fields import flag, id_of, read_json, required, typed
from gymcraft.commands.datapacks.repository import LogFunction, Resources

MAX_NESTING = 64

_Entry = tuple[str, bool]  # an id, or a tag with its #, and whether it is required


def load_tags(
    files: Resources, kind: str, known: Container[str], own: Mapping[str, Iterable[str]], log: LogFunction
) -> dict[str, list[str]]:
    """The ids in each tag that a pack defines, without broken tags. `own` holds the vanilla tags."""
    entries: dict[str, list[_Entry]] = {}
    for name, versions in files.stacks(f"tags/{kind}"):
        for version in versions:
            try:
                data = read_json(version)
                values = [_entry(each) for each in typed(required(data, "values"), list)]
                before = entries.get(name, [(each, True) for each in own.get(name, ())])
                entries[name] = values if flag(data.get("replace", False)) else before + values
            except ValueError as error:
                log(f"Couldn't read tag list {name}: {error}", "ERROR")
    done: dict[str, list[str] | None] = {}

    def resolve(name: str, depth: int) -> Iterable[str] | None:
        if name not in entries:
            return own.get(name)
        if name not in done and depth < MAX_NESTING:
            done[name] = None  # so that a recursive tag counts as missing
            found, missing = dict[str, None](), []
            for value, is_required in entries[name]:
                if value.startswith("#"):
                    ids = resolve(value[1:], depth + 1)
                else:
                    ids = [value] if value in known else None
                found |= dict.fromkeys(ids or ())
                if ids is None and is_required:
                    missing.append(value)
            if missing:
                listed = ", ".join(missing[:20])
                log(f"Couldn't load tag {name} as it is missing following references: {listed}", "ERROR")
            else:
                done[name] = list(found)
        return done.get(name)

    return {name: list(ids) for name in entries if (ids := resolve(name, 0)) is not None}


def _entry(value: Any) -> _Entry:
    is_required = flag(value.get("required", True)) if isinstance(value, dict) else True
    text = typed(required(value, "id") if isinstance(value, dict) else value, str)
    return f"#{id_of(text[1:])}" if text.startswith("#") else id_of(text), is_required
