"""A model's conversation in one episode, and the messages for its next turn."""

from itertools import takewhile

from gymcraft.agents.game import Exchange
from gymcraft.util.types import Json

_RECALLED_TURNS, _RECALLED_LENGTH = 5, 240


class AgentConversation:
    """With `append_only`, each request extends the last. Otherwise only the latest observation is sent."""

    def __init__(self, system_prompt: str, task: str, append_only: bool) -> None:
        self.system_prompt, self.task, self._append_only = system_prompt, task, append_only
        self.exchanges: list[Exchange] = []
        self.folded: list[Exchange] = []
        self._last_request: list[dict[str, str]] = []

    def messages(self, observation: str, picture: str = "") -> list[Json]:
        """New objects each time, so a caller may change them."""
        messages: list[Json] = [{"role": "system", "content": self.system_prompt}]
        prefix = f"[task]\n{self.task}" + (f"\n\n{self._digest()}" if self.folded else "")
        for each in self.exchanges:
            if self._append_only:
                messages.append(_user_message(f"{prefix}\n\n{each.observation}", each.picture))
            else:
                messages.append(_user_message(prefix))
            messages.append({"role": "assistant", "content": sendable(each.reply)})
            prefix = each.result
        if self._append_only:
            return [*messages, _user_message(f"{prefix}\n\n{observation}", picture)]
        return [*messages, _user_message(prefix), _user_message(observation, picture)]

    def record_request(self, messages: list[Json]) -> tuple[int, list[dict[str, str]]]:
        """How many of the first messages were also in the last request, and the others without pictures."""
        request = [{"role": each["role"], "content": text_of(each)} for each in messages]
        pairs = zip(self._last_request, request[:-1], strict=False)
        self._last_request = request
        kept = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        return kept, request[kept:]

    def fold(self) -> None:
        """Replaces the history with a short digest, with no request to a model whose context is full."""
        self.folded += self.exchanges
        self.exchanges = []

    def _digest(self) -> str:
        count = len(self.folded)
        lines = [f"[earlier] {count} turns are left out to save room. The last of them, in brief:"]
        for each in self.folded[-_RECALLED_TURNS:]:
            lines.append(f"- you: {_brief(each.reply)}\n  result: {_brief(each.result)}")
        return "\n".join(lines)


def _user_message(text: str, picture: str = "") -> Json:
    if not picture:
        return {"role": "user", "content": text}
    parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": picture}}]
    return {"role": "user", "content": parts}


def text_of(message: Json) -> str:
    content = message["content"]
    return str(content if isinstance(content, str) else content[0]["text"])


def sendable(reply: str) -> str:
    return reply if reply.strip() else "(no reply)"  # services refuse an empty message


def _brief(text: str) -> str:
    """The end of a text, where a reply has its commands and a result its failure."""
    line = " ".join(
        text[-8 * _RECALLED_LENGTH :].replace("```gymcraft-action", "").replace("```", "").split()
    )
    return line if len(line) <= _RECALLED_LENGTH else "..." + line[-_RECALLED_LENGTH:]
