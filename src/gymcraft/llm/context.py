"""The conversation so far, and the messages that a model is sent."""

from collections.abc import Sequence

from gymcraft.llm._prompt import default_prompt
from gymcraft.llm._settings import require_count
from gymcraft.llm.actions import ActionDslParser
from gymcraft.llm.types import ChatMessage, ConversationTurn, LLMContext

__all__ = ["ContextAssembler", "ConversationHistory", "render_chat_transcript"]


class ConversationHistory:
    """Up to `max_turns` replies with their results.

    A full history is emptied rather than shifted, so that between two such moments each request
    starts like the last one and a service's prompt cache keeps working.
    """

    def __init__(self, max_turns: int = 8) -> None:
        require_count("max_turns", max_turns)
        self.max_turns = max_turns
        self._turns: list[ConversationTurn] = []

    def add(self, assistant_text: str, result_text: str) -> None:
        if len(self._turns) >= self.max_turns:
            self.clear()
        if self.max_turns:
            self._turns.append(ConversationTurn(assistant_text, result_text))

    def clear(self) -> None:
        self._turns.clear()

    def snapshot(self) -> tuple[ConversationTurn, ...]:
        return tuple(self._turns)


class ContextAssembler:
    """Builds the messages. A `system_prompt` replaces the whole default, including its list of commands."""

    def __init__(self, action_parser: ActionDslParser, system_prompt: str | None = None) -> None:
        self.action_parser = action_parser
        self.system_prompt = system_prompt or default_prompt(
            action_parser.available_action_names(), action_parser.command_reference()
        )

    def build(
        self, *, task: str, observation_text: str, history: Sequence[ConversationTurn], turn_index: int
    ) -> LLMContext:
        messages: list[ChatMessage] = [
            {"role": "system", "content": self.system_prompt},
            {"role": "user", "content": f"[task]\n{task}"},
        ]
        for turn in history:
            messages.append({"role": "assistant", "content": turn.assistant_text})
            messages.append({"role": "user", "content": turn.result_text})
        messages.append({"role": "user", "content": observation_text})
        return {
            "messages": messages,
            "observation": observation_text,
            "turn_index": turn_index,
            "available_actions": self.action_parser.available_action_names(),
        }


def render_chat_transcript(messages: Sequence[ChatMessage]) -> str:
    """The messages as one text, for a model that takes no roles."""
    return "\n\n".join(message["content"] for message in messages)
