"""An agent that is a language model."""

import time
from collections.abc import Callable, Sequence

from gymcraft.agents.game import Game, Stop, Turn, Turns
from gymcraft.agents.text.conversation import text_of
from gymcraft.agents.text.text_game import TextGame
from gymcraft.agents.text.tiers import RAW, read_tier
from gymcraft.llm import LLMEnvConfig
from gymcraft.llm._settings import require_task
from gymcraft.providers import ChatModel
from gymcraft.providers.errors import CancelledError, ContextOverflowError
from gymcraft.providers.replies import Reply, ReplyDelta, Usage
from gymcraft.util.types import Json

_KEPT_LESSONS, _LONGEST_LESSON = 3, 1500
_CHARACTERS_PER_TOKEN = 3
_MAX_PICTURES = 64  # in one request, since services refuse more than about 100
_REFLECT = (
    "[reflect]\nThis attempt is over: {ending}. You start again in the same world, with only your notes. "
    "In at most five sentences and with no action block, say what went wrong and what you will do instead."
)


class LLMAgent:
    """Gives `model` the prompt `task` and each observation as text, and runs the commands in its replies."""

    def __init__(
        self,
        model: ChatModel,
        task: str,
        config: LLMEnvConfig | None = None,
        *,
        tier: str | None = None,
        images: bool = False,
        grammar: bool = False,
        skills: bool = False,
        append_only: bool = False,
    ) -> None:
        """`skills` is short for `tier="skills"`. Above the tier raw, the history is always append-only."""
        self._model, self._task, self._config = model, require_task(task), config or LLMEnvConfig()
        self._tier, self._images = read_tier(tier, skills) or RAW, images
        self._append_only = append_only or self._tier != RAW
        self._grammar = grammar
        self.lessons: list[str] = []
        self.on_delta: Callable[[ReplyDelta], object] = lambda _: None  # of a reply, as it streams

    def __call__(self, game: Game) -> Turns:
        self._last_episode = text = TextGame(
            game,
            with_lessons(self._task, self.lessons),
            self._tier,
            images=self._images,
            append_only=self._append_only,
            config=self._config,
        )
        yield from text.prepare()
        while True:
            try:
                reply, turn = self._ask(text)
            except ContextOverflowError:
                return Stop(
                    "context_overflow", "the model's context is too small, even with the history folded"
                )
            except CancelledError:
                return Stop("out_of_time")
            if stop := (yield from text.play(reply.text, turn, is_cut_off=reply.finish_reason == "length")):
                return stop

    def reflect(self, ending: str) -> Usage | None:
        """Reflexion: has the model draw a lesson from its last episode, for the prompts of the next ones."""
        try:
            reply, _ = self._ask(self._last_episode, _REFLECT.format(ending=ending))
        except ContextOverflowError:
            return None
        if lesson := " ".join(reply.text.partition("```")[0].split())[:_LONGEST_LESSON]:
            self.lessons = [*self.lessons, lesson][-_KEPT_LESSONS:]
        return reply.usage

    def _ask(self, text: TextGame, question: str = "") -> tuple[Reply, Turn]:
        """A `question` comes after the episode, so no budget applies to it."""
        turns = len(text.conversation.exchanges)
        if self._append_only:
            folds = self._images and turns >= _MAX_PICTURES
        else:
            folds = turns > self._config.history_turns
        try:
            messages, reply = self._request(text, question, folds)
        except ContextOverflowError:
            folds = True
            messages, reply = self._request(text, question, folds)
        kept, new = text.conversation.record_request(messages)
        return reply, Turn(
            usage=reply.usage,
            reasoning=reply.reasoning,
            folded=folds,
            kept_messages=kept,
            new_messages=self._model.settings.without_key(new),
        )

    def _request(self, text: TextGame, question: str, folds: bool) -> tuple[list[Json], Reply]:
        if folds:
            text.conversation.fold()
        game, messages, started = text.game, text.messages(question), time.monotonic()
        if question:
            return messages, self._model.reply(messages, watch=self.on_delta)
        params = {"grammar": text.grammar()} if self._grammar else None
        reply = self._model.reply(
            messages, watch=self.on_delta, within=game.deadline - started, params=params
        )
        # Time lost to the provider's failures does not count against the agent.
        game.deadline += time.monotonic() - started - reply.seconds
        if reply.usage is None:  # the budget also applies if the provider reports no usage
            texts = [reply.text, reply.reasoning, *map(text_of, messages)]
            game.uncounted_tokens += sum(map(len, texts)) // _CHARACTERS_PER_TOKEN
        return messages, reply


def with_lessons(task: str, lessons: Sequence[str]) -> str:
    notes = ["", "[notes from your earlier attempts]", *(f"- {lesson}" for lesson in lessons)]
    return "\n".join([task, *notes]) if lessons else task
