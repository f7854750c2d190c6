"""A model's conversation in one episode, and the messages for its next turn."""

from itertools import takewhile

from gymcraft.agents.game import Exchange
from gymcraft.llm import ChatMessage, ContextAssembler, ConversationTurn

_RECALLED_TURNS, _RECALLED_LENGTH = 5, 240


class AgentConversation:
    """By default only the latest observation is sent. With `append_only`, each request extends the last."""

    def __init__(self, assembler: ContextAssembler, task: str, append_only: bool) -> None:
        self._assembler, self._task, self._append_only = assembler, task, append_only
        self.exchanges: list[Exchange] = []
        self._folded: list[Exchange] = []
        self._last_request: list[ChatMessage] = []

    def messages(self, observation: str) -> list[ChatMessage]:
        task = f"{self._task}\n\n{self._digest()}" if self._folded else self._task
        if not self._append_only:
            history = [ConversationTurn(sendable(each.reply), each.result) for each in self.exchanges]
            built = self._assembler.build(
                task=task, observation_text=observation, history=history, turn_index=0
            )
            return built["messages"]
        messages: list[ChatMessage] = [{"role": "system", "content": self._assembler.system_prompt}]
        prefix = f"[task]\n{task}"
        for each in self.exchanges:
            messages.append({"role": "user", "content": f"{prefix}\n\n{each.observation}"})
            messages.append({"role": "assistant", "content": sendable(each.reply)})
            prefix = each.result
        return [*messages, {"role": "user", "content": f"{prefix}\n\n{observation}"}]

    def record_request(self, messages: list[ChatMessage]) -> int:
        """Returns how many of the first messages were also in the last request. The final one is new."""
        pairs = zip(self._last_request, messages[:-1], strict=False)
        self._last_request = messages
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def fold(self) -> None:
        """Replaces the history with a short digest, with no request to a model whose context is full."""
        self._folded += self.exchanges
        self.exchanges = []

    def _digest(self) -> str:
        count = len(self._folded)
        lines = [f"[earlier] {count} turns are left out to save room. The last of them, in brief:"]
        for each in self._folded[-_RECALLED_TURNS:]:
            lines.append(f"- you: {_brief(each.reply)}\n  result: {_brief(each.result)}")
        return "\n".join(lines)


def sendable(reply: str) -> str:
    return reply if reply.strip() else "(no reply)"  # services refuse an empty message


def _brief(text: str) -> str:
    """The end of a text, where a reply has its commands and a result its failure."""
    line = " ".join(
        text[-8 * _RECALLED_LENGTH :].replace("```gymcraft-action", "").replace("```", "").split()
    )
    return line if len(line) <= _RECALLED_LENGTH else "..." + line[-_RECALLED_LENGTH:]
