"""The part of a conversation that is sent to the model.

Prompt caches match on prefixes. So the history is append-only until it is too long, and is then halved in one
step.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.conversations.entries import (
    Asked,
    ConversationEntry,
    Damaged,
    Ended,
    Message,
    Replied,
    Returned,
    Trimmed,
)
from gymcraft.providers.tokens import estimate_tokens

_LOST = "(This message was lost.)"


def shown_entries(conversation: Conversation) -> list[ConversationEntry]:
    """What the model is still shown, with the gaps that damaged lines leave closed.

    Services refuse a call without its result, and a result without its call.
    """
    shown: list[ConversationEntry] = []
    waiting: list[str] = []  # the ids of calls
    for entry in conversation.entries[conversation.start :]:
        if isinstance(entry, Returned):
            if entry.call in waiting:
                waiting.remove(entry.call)
                shown.append(entry)
        elif not isinstance(entry, Damaged):
            shown += [Returned(call, _LOST, ok=False) for call in waiting]
            waiting = []
            if isinstance(entry, Replied):
                waiting = [call["id"] for call in entry.message.get("tool_calls", ())]
                if not shown or isinstance(shown[-1], Ended):
                    shown.append(Asked(_LOST))
            if shown or isinstance(entry, Asked):
                shown.append(entry)
    return shown


def messages_of(
    entries: Sequence[ConversationEntry], url_of: Callable[[str], str] = lambda _: ""
) -> list[Message]:
    """`url_of` gives a picture's URL, or "" to leave it out."""
    messages: list[Message] = []
    images: list[Message] = []
    # Most services take no image in a tool's result, so the images follow the last result of a round.
    for entry, following in zip_longest(entries, entries[1:]):
        if message := _message(entry):
            messages.append(message)
        if isinstance(entry, Returned) and entry.picture and (url := url_of(entry.picture)):
            images.append({"type": "image_url", "image_url": {"url": url}})
        if images and not isinstance(following, Returned):
            messages.append(
                {"role": "user", "content": [{"type": "text", "text": "From get_picture:"}, *images]}
            )
            images = []
    return messages


def is_too_long(conversation: Conversation, opening: Any, limit: int) -> bool:
    """Uses the last reported token count, plus an estimate for later entries.

    `opening` is the system prompt and the tool definitions.
    """
    shown = conversation.entries[conversation.start :]
    for index, entry in reversed(list(enumerate(shown))):
        if isinstance(entry, Trimmed):
            break
        if isinstance(entry, Replied) and entry.usage:
            since = estimate_tokens(messages_of(shown[index + 1 :]))
            return entry.usage.prompt + entry.usage.completion + since > limit
    return estimate_tokens(opening) + estimate_tokens(messages_of(shown)) > limit


def trim_half(conversation: Conversation) -> Trimmed | None:
    """Drops whole turns, but never the current one. Returns None if no other is left."""
    shown = conversation.entries[conversation.start :]
    sizes = [estimate_tokens(_message(entry)) for entry in shown]
    left = whole = sum(sizes)
    start = None
    for index, entry in enumerate(shown):
        if index and isinstance(entry, Asked):
            start = conversation.start + index
            if left <= whole / 2:
                break
        left -= sizes[index]
    return None if start is None else Trimmed(start)


def _message(entry: ConversationEntry) -> Message | None:
    if isinstance(entry, Ended) and entry.how in ("stopped", "interrupted"):
        # Or the request would be joined to the next one.
        return {"role": "assistant", "content": "(The request was stopped.)"}
    if isinstance(entry, Asked):
        return {"role": "user", "content": entry.text}
    if isinstance(entry, Returned):
        return {"role": "tool", "tool_call_id": entry.call, "content": entry.text}
    return entry.message if isinstance(entry, Replied) else None
