"""Plain text as tellraw commands of a limited length. Every version takes their JSON."""

import json
import re
from collections.abc import Iterator

from gymcraft.remote.dialect import Dialect
from gymcraft.util.errors import BadInputError

Click = dict[str, dict[str, str]]

PLAYER_NAME = re.compile(r"\.?[A-Za-z0-9_]{1,16}")  # Floodgate puts a dot before a Bedrock player's
_MIN_ROOM = 8  # bytes
_UNSHOWABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff]")


def click_event(suggestion: str, dialect: Dialect) -> Click:
    """A click event that fills the chat box, since a click can run a command but cannot send chat."""
    if dialect.snbt_text:
        return {"click_event": {"action": "suggest_command", "command": suggestion}}
    return {"clickEvent": {"action": "suggest_command", "value": suggestion}}


def tellraws(
    target: str, text: str, colour: str, max_bytes: int, click: Click | None = None
) -> Iterator[str]:
    if target != "@a" and not PLAYER_NAME.fullmatch(target):
        raise BadInputError(f"{target!r:.40} is no player's name; give one who is online, or @a")
    if not re.fullmatch(r"[a-z_]{1,20}|#[0-9a-fA-F]{6}", colour):
        raise BadInputError(f"{colour!r:.40} is no colour; give one such as gray or #ff8800")
    return (
        _command(target, part, colour, click) for part in messages_of(target, text, colour, max_bytes, click)
    )


def messages_of(
    target: str, text: str, colour: str, max_bytes: int, click: Click | None = None
) -> Iterator[str]:
    """The text in parts that take one command each."""
    # The client takes § for a style even here, and hides the character after it.
    text = _UNSHOWABLE.sub(" ", text.replace("\r\n", "\n")).replace("§", "&")
    room, at = max_bytes - len(_command(target, "", colour, click).encode()), 0
    if room < _MIN_ROOM and click:  # a long suggestion would leave no room for the text
        raise BadInputError("the chat prefix is too long for a message that can be clicked")
    while at < len(text):
        part = _fitting(text[at : at + room + 1], room)
        at += len(part)
        yield part.removesuffix("\n")


def _command(target: str, text: str, colour: str, click: Click | None) -> str:
    component = {"text": text, "color": colour, **(click or {})}
    return f"tellraw {target} {json.dumps(component, ensure_ascii=False)}"


def _fitting(text: str, room: int) -> str:
    """As much as fits, up to the end of a line or a word if one is near."""
    for end, letter in enumerate(text):
        room -= len(letter.encode()) + (letter in '"\\\n')
        if room < 0:
            breaks = (text.rfind(mark, end // 2, end) + 1 for mark in "\n。 ")
            return text[: next(filter(None, breaks), end)]
    return text
