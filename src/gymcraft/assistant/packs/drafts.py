"""Normalizes a pack file's path for the game version, and validates its content."""

import re

from gymcraft.assistant.configs import json_format
from gymcraft.assistant.configs.entries import ParseError
from gymcraft.assistant.packs.layout import folder_for
from gymcraft.assistant.packs.pack import MAX_BYTES
from gymcraft.assistant.safety.paths import split_relative_path
from gymcraft.remote.dialect import Dialect
from gymcraft.util.errors import BadInputError

_NAME = re.compile(r"[a-z0-9_.-]+")


def pack_relative_parts(path: str, pack: str) -> list[str]:
    """Splits a path relative to the pack. Models sometimes prefix the pack's folder or `datapacks/`."""
    parts = split_relative_path(path)
    for lead in (["datapacks", pack.lower()], [pack.lower()]):
        rest = parts[len(lead) :]
        if [part.lower() for part in parts[: len(lead)]] == lead and rest[:1] in (["data"], ["pack.mcmeta"]):
            return rest
    return parts


def normalize_pack_path(dialect: Dialect, parts: list[str]) -> str:
    path, functions = "/".join(parts), folder_for(dialect, "function")
    if path == "pack.mcmeta":
        return path
    size = 2 if parts[2:3] == ["tags"] else 1
    if parts[0] != "data" or len(parts) < 3 + size:
        raise BadInputError(
            f"{path!r} is no path in a pack; it is data/NAMESPACE/KIND/NAME, such as "
            f"data/wand/{functions}/strike.mcfunction, and the pack's name goes in the argument pack"
        )
    if odd := next((part for part in parts if not _NAME.fullmatch(part)), None):
        raise BadInputError(f"the game ignores {odd!r}: a name in a pack has only a-z, 0-9, '_', '-' and '.'")
    kind = folder_for(dialect, "/".join(parts[2 : 2 + size]))
    if kind == folder_for(dialect, "structure"):
        raise BadInputError("a structure is a binary file, and this tool writes only text")
    if not path.endswith(ending := ".mcfunction" if kind == functions else ".json"):
        raise BadInputError(f"a file in {kind}/ must end in {ending}, unlike {parts[-1]!r}")
    return "/".join([*parts[:2], kind, *parts[2 + size :]])


def normalize_pack_text(path: str, content: str) -> str:
    """The game reads a byte order mark as part of the first command."""
    text = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))
    if len(text.encode()) > MAX_BYTES or "\0" in text:
        raise BadInputError(f"{path}: a pack's file is a text of at most {MAX_BYTES >> 10} KiB")
    if not path.endswith(".mcfunction"):
        try:
            json_format.check_strict(text)
        except ParseError as error:
            raise BadInputError(f"nothing was written, for {path} is not valid JSON: {error}") from None
    return text.removesuffix("\n") + "\n"
