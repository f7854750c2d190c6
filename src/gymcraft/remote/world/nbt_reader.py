"""Reads a complete NBT value from a server that truncates, folds or corrupts long ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from gymcraft.formats import snbt
from gymcraft.formats.snbt import CutError
from gymcraft.remote.world.labels import component_text, nbt_at
from gymcraft.util.errors import BadInputError, GymCraftError

RetryingQuery = Callable[[str, Callable[[str], object]], str]  # resends a read until its reply is valid

MAX_ELEMENTS = 256

_ENTITY_DATA, _MAX_IN_A_NAME = " has the following entity data: ", 8
_SHOWN = re.compile(r" has the following (?:entity data|block data|contents): (.*)", re.DOTALL)
_REFUSED = re.compile(r"Expected (?:value, got:|a value: got) (.*)", re.DOTALL)
_ABSENT = "Found no elements matching"
_NOT_DELIVERED = "Can't deliver chat message"
_NO_HOLDER = ("No entity was found", "The target block is not", "That position is")


def read_full_nbt(query: RetryingQuery, holder: str, path: str) -> Any:
    """None if there is nothing at the path. Raises `CutError` if commands cannot give all of it."""
    place = f"{holder} {path}".strip()
    with suppress(CutError):
        return _read(query, f"data get {place}", _SHOWN)
    with suppress(GymCraftError):
        # For a list or a compound this fails, changes nothing, and shows the value in one piece.
        return _read(query, f"data modify storage gymcraft:read value set string {place}", _REFUSED)
    found = path and re.search(r"[Cc]ount: (\d+)", query(f"execute if data {place}[]", bool))
    if not found or int(found[1]) > MAX_ELEMENTS:
        raise CutError(f"the server cuts {place} short, so it is incomplete; ask for a part of it")
    return [read_full_nbt(query, holder, f"{path}[{index}]") for index in range(int(found[1]))]


def _read(query: RetryingQuery, command: str, form: re.Pattern[str]) -> Any:
    def is_valid(reply: str) -> bool:
        try:
            _value_in(reply, form)
        except GymCraftError as error:
            return isinstance(error, CutError) or reply.startswith(_NO_HOLDER)
        return True

    reply = query(command, is_valid)
    try:
        return _value_in(reply, form)
    except BadInputError:
        raise GymCraftError(
            " ".join(reply.split())[:200] or f"the server gave no reply to {command}"
        ) from None


def _value_in(reply: str, form: re.Pattern[str]) -> Any:
    if reply.startswith(_NOT_DELIVERED):
        raise CutError("the reply is too long for a packet")
    if not (found := form.search(reply)):
        if _ABSENT in reply:
            return None
        raise BadInputError("the reply has no NBT")
    if "\ufffd" in reply and len(reply.encode()) > 4096:
        raise CutError("Forge spoils a character that lies across two packets")
    for later in islice(re.finditer(_ENTITY_DATA, reply), 1, _MAX_IN_A_NAME + 1):
        # Either a mob's name has these words, or another client's reply came before ours.
        with suppress(BadInputError):
            value = snbt.parse(reply[later.end() :], printed=True)
            name = component_text(nbt_at(value, "CustomName"))
            if _ENTITY_DATA in name and reply[: later.start()].endswith(name):
                return value
    return snbt.parse(found[1], printed=True)
