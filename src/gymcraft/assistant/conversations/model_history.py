"""The part of a conversation that the model is shown.

A service's cache hits only where a request begins as an earlier one did. So the history only grows, until it
is too long, and then it loses half of its length at once.
"""

import json
from collections.abc import Sequence
from typing import Any

from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import (
    Asked,
    ConversationEntry,
    Message,
    Replied,
    Returned,
    Trimmed,
)


def messages_of(entries: Sequence[ConversationEntry]) -> list[Message]:
    return [message for entry in entries if (message := _message(entry))]


def is_too_long(conversation: Conversation, opening: Any, limit: int) -> bool:
    """By the service's last count and a guess for what came since. `opening` is the prompt and the tools."""
    shown = conversation.entries[conversation.start :]
    for at, entry in reversed(list(enumerate(shown))):
        if isinstance(entry, Trimmed):
            break
        if isinstance(entry, Replied) and entry.usage:
            return entry.usage.prompt + entry.usage.completion + _guess(messages_of(shown[at + 1 :])) > limit
    return _guess(opening) + _guess(messages_of(shown)) > limit


def halved(conversation: Conversation) -> Trimmed | None:
    """Leaves out whole turns, and never the present one. None if that is the only one left."""
    shown = conversation.entries[conversation.start :]
    sizes = [_guess(_message(entry)) for entry in shown]
    left = whole = sum(sizes)
    start = None
    for at, entry in enumerate(shown):
        if at and isinstance(entry, Asked):
            start = conversation.start + at
            if left <= whole / 2:
                break
        left -= sizes[at]
    return None if start is None else Trimmed(start)


def _message(entry: ConversationEntry) -> Message | None:
    if isinstance(entry, Asked):
        return {"role": "user", "content": entry.text}
    if isinstance(entry, Returned):
        return {"role": "tool", "tool_call_id": entry.call, "content": entry.text}
    return entry.message if isinstance(entry, Replied) else None


def _guess(value: Any) -> int:
    """Three bytes of UTF-8 a token is a little too many for English, and about right for Chinese."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // 3 if value else 0
