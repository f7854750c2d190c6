"""Serializes a conversation for one page: the last turns at first, and then only the changes."""

import json
from collections.abc import Iterator

from gymcraft.assistant.conversations.conversation import INTERRUPTED, Conversation
from gymcraft.assistant.conversations.entries import (
    Asked,
    ConversationEntry,
    Damaged,
    Replied,
    Returned,
    fields_of,
)
from gymcraft.assistant.translations import page_phrase
from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession, StreamingReply
from gymcraft.web.markdown import MarkdownNode, blocks_of

TURNS = 10  # that are sent at a time


class TranscriptReader:
    """Tracks what its page has already received."""

    def __init__(self, session: ChatSession) -> None:
        self._session = session
        self._state: Json = {}
        self._entries: list[ConversationEntry] | None = None
        self._count = 0
        self._draft: StreamingReply | None = None
        self._texts = ("", "")
        self._blocks: list[MarkdownNode] = []

    def updates(self) -> Iterator[Json]:
        state = self._session.state()  # first, so that the page is never idle with entries still to come
        conversation, draft = self._session.conversation, self._session.draft
        count = len(entries := conversation.entries)
        if entries is not self._entries:
            yield {"type": "conversation", **turns_before(conversation, count)}
        elif count > self._count:
            yield {"type": "entries", "entries": [_entry_json(each) for each in entries[self._count : count]]}
        self._entries, self._count = entries, count
        yield from self._draft_updates(draft if draft and draft.at == count else None)
        if changes := {name: fact for name, fact in state.items() if self._state.get(name, ...) != fact}:
            yield {"type": "state", "changes": changes}
        self._state = state

    def _draft_updates(self, draft: StreamingReply | None) -> Iterator[Json]:
        if draft is not self._draft:
            self._draft, self._texts, self._blocks = draft, ("", ""), []
            yield {"type": "new_draft", "retrying": draft.retrying if draft else ""}
        if draft and (draft.text, draft.reasoning) != self._texts:
            text, reasoning = draft.text, draft.reasoning
            blocks = blocks_of(text)
            pairs = list(zip(blocks, self._blocks, strict=False))
            kept = next((at for at, (new, old) in enumerate(pairs) if new != old), len(pairs))
            yield {
                "type": "draft",
                "kept": kept,
                "blocks": blocks[kept:],
                "reasoning": reasoning[len(self._texts[1]) :],
            }
            self._blocks, self._texts = blocks, (text, reasoning)


def turns_before(conversation: Conversation, end: int) -> Json:
    entries = conversation.entries
    start, turns = (end := min(end, len(entries))), 0
    while start and turns < TURNS:
        start -= 1
        turns += isinstance(entries[start], Asked)
    shown = [_entry_json(each) for each in entries[start:end]]
    return {"id": conversation.id, "start": start, "entries": shown}


def _entry_json(entry: ConversationEntry) -> Json:
    if isinstance(entry, Damaged):
        return {"kind": "damaged", "number": entry.number}
    if isinstance(entry, Returned) and entry.text == INTERRUPTED:
        return fields_of(entry) | {"for_page": page_phrase("interrupted")}
    if not isinstance(entry, Replied):
        return fields_of(entry)
    if entry.for_page:
        return {"kind": "reported", "text": entry.for_page}
    calls = [
        {
            "id": call["id"],
            "name": call["function"]["name"],
            "arguments": _parsed(call["function"]["arguments"]),
        }
        for call in entry.message.get("tool_calls", ())
    ]
    blocks = blocks_of(entry.message.get("content") or "")
    return {"kind": "replied", "blocks": blocks, "reasoning": entry.reasoning, "calls": calls}


def _parsed(arguments: str) -> Json:
    try:
        return dict(json.loads(arguments, parse_constant=str, parse_float=str))  # a browser's JSON has no NaN
    except (ValueError, TypeError, RecursionError):
        return {"arguments": arguments}
