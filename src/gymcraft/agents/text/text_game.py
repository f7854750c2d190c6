"""A running episode as a conversation. Whoever plays through text plays through this."""

import base64
import io
from collections.abc import Generator, Iterator

from gymcraft.agents.game import Exchange, Game, Stop, Turn
from gymcraft.agents.text.conversation import AgentConversation
from gymcraft.agents.text.executor import ReplyExecutor
from gymcraft.agents.text.grammar import reply_grammar
from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.agents.text.skill_executor import SkillExecutor
from gymcraft.agents.text.system_prompt import system_prompt
from gymcraft.agents.text.tiers import RAW
from gymcraft.llm import ActionParseError, LLMEnvConfig
from gymcraft.llm._feedback import invalid_reply_text
from gymcraft.llm._prompt import with_team
from gymcraft.protocol.info import parse_object
from gymcraft.util.types import Json

MAX_LOOKUPS = 8  # replies in a row that take no step

_JPEG_QUALITY = 80


def create_executor(game: Game, tier: str, config: LLMEnvConfig | None = None) -> ReplyExecutor:
    if tier == RAW:
        return ReplyExecutor(game, config.observation if config else None)
    past = game.past_executor
    return past if isinstance(past, SkillExecutor) and past.tier == tier else SkillExecutor(game, tier)


class TextGame:
    """Call `prepare` once, and then `messages` and `play` for each reply."""

    def __init__(
        self,
        game: Game,
        task: str,
        tier: str,
        *,
        images: bool = False,
        append_only: bool = True,
        config: LLMEnvConfig | None = None,
    ) -> None:
        self.game, self._images, self._config = game, images, config or LLMEnvConfig()
        self.task = with_team(task, parse_object(game.info, "info"))
        self.parser = ReplyParser(game.action_space_spec, tier, self._config)
        self.executor = create_executor(game, tier, self._config)
        self.conversation = AgentConversation(system_prompt(self.parser, self.task), self.task, append_only)
        self.conversation.exchanges += game.past
        self._seen: tuple[str, str] | None = None  # the observation and the picture of this turn
        self._invalid_replies = self._lookups = 0  # in a row

    def prepare(self) -> Iterator[Turn]:
        return self.executor.prepare()

    @property
    def observation(self) -> str:
        return self._look()[0]

    def messages(self, question: str = "") -> list[Json]:
        """A `question` follows the observation."""
        observation, picture = self._look()
        return self.conversation.messages(
            f"{observation}\n\n{question}" if question else observation, picture
        )

    def grammar(self) -> str:
        return reply_grammar(self.parser, self.task)

    def play(
        self, reply: str, turn: Turn, is_cut_off: bool = False
    ) -> Generator[Turn, None, str | Stop | None]:
        """Yields `turn` for the reply's first step. Returns the reason if the reply ends the episode."""
        exchanges, (observation, picture) = self.conversation.exchanges, self._look()
        self._seen, turn = None, turn._replace(text=reply)
        # Recorded first, since the episode may end before the reply has been executed.
        exchanges.append(Exchange(observation, reply, "[action-result] the episode ended", picture))
        try:
            parsed = self.parser.read(reply)
            if parsed.is_lookup and self._lookups >= MAX_LOOKUPS:
                raise ActionParseError(f"After {MAX_LOOKUPS} replies that only look things up, you must act.")
        except ActionParseError as problem:
            error = f"The reply was cut off at its length limit. {problem}" if is_cut_off else str(problem)
            exchanges[-1] = exchanges[-1]._replace(result=invalid_reply_text(error))
            self._invalid_replies += 1
            yield turn._replace(error=error)
            if self._invalid_replies <= self._config.max_invalid_retries:
                return None
            return Stop("invalid_replies", f"the model sent {self._invalid_replies} invalid replies in a row")
        self._invalid_replies, self._lookups = 0, self._lookups + 1 if parsed.is_lookup else 0
        for played in self.executor.execute(parsed, turn._replace(why=parsed.narrative)):
            if played.feedback:
                exchanges[-1] = exchanges[-1]._replace(result=played.feedback)
            yield played
        is_cancelled = self.executor.has_failed and self.parser.tier != RAW
        return "the model said that it was done" if parsed.is_done and not is_cancelled else None

    def save(self) -> Json:
        """The conversation, and what the agent has seen."""
        return {
            "prompts": (self.conversation.system_prompt, self.conversation.task),
            "seen": self._look(),
            "exchanges": [tuple(each) for each in self.conversation.exchanges],
            "folded": [tuple(each) for each in self.conversation.folded],
            "invalid_replies": self._invalid_replies,
            "lookups": self._lookups,
            "executor": self.executor.save(),
        }

    def load(self, saved: Json) -> None:
        self.conversation.system_prompt, self.conversation.task = map(str, saved["prompts"])
        self.task = self.conversation.task
        observation, picture = map(str, saved["seen"])
        self._seen = observation, picture
        self.conversation.exchanges = [Exchange(*map(str, each)) for each in saved["exchanges"]]
        self.conversation.folded = [Exchange(*map(str, each)) for each in saved["folded"]]
        self._invalid_replies, self._lookups = int(saved["invalid_replies"]), int(saved["lookups"])
        self.executor.load(saved["executor"])

    def _look(self) -> tuple[str, str]:
        if self._seen is None:
            self._seen = self.executor.observe(), _picture_url(self.game) if self._images else ""
        return self._seen


def _picture_url(game: Game) -> str:
    from PIL import Image

    Image.fromarray(game.render()).save(file := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
