"""Lists the structures and templates that /place accepts."""

from collections import Counter

from gymcraft.util.text import pluralize

_MAX_TEMPLATES = 30  # more are summed up by folder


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
