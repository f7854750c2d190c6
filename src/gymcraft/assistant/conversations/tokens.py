"""Counts the tokens that a conversation has used."""

from typing import NamedTuple

from gymcraft.assistant.conversations.entries import ConversationEntry, Ended, Replied


class Tokens(NamedTuple):
    counted: int = 0  # prompt and completion, by the service
    context: int | None = 0  # of the last request, with its reply; None if it was not counted
    cached: int = 0
    cacheable: int = 0  # prompt tokens of the requests for which the provider reported cache hits
    estimated: int = 0  # of stopped and broken answers
    uncounted_replies: int = 0

    @property
    def total(self) -> int | None:
        """None if the service gives no counts."""
        return None if self.uncounted_replies and not self.counted else self.counted + self.estimated

    @property
    def is_estimate(self) -> bool:
        return self.total is not None and bool(self.estimated or self.uncounted_replies)

    @property
    def hit_rate(self) -> float | None:
        return self.cached / self.cacheable if self.cacheable else None


def tokens_after(entry: ConversationEntry, tokens: Tokens) -> Tokens:
    if isinstance(entry, Replied) and (usage := entry.usage):
        used = usage.prompt + usage.completion
        tokens = tokens._replace(counted=tokens.counted + used, context=used)
        if usage.cached is not None:
            return tokens._replace(
                cached=tokens.cached + usage.cached, cacheable=tokens.cacheable + usage.prompt
            )
    elif isinstance(entry, Ended):
        is_unknown = entry.uncounted_replies or (entry.estimated_tokens and not tokens.context)
        return tokens._replace(
            context=None if is_unknown else tokens.context,
            estimated=tokens.estimated + entry.estimated_tokens,
            uncounted_replies=tokens.uncounted_replies + entry.uncounted_replies,
        )
    return tokens
