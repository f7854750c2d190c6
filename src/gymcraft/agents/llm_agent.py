"""An agent that is a language model."""

import time
from collections.abc import Callable, Sequence

from gymcraft.agents.conversation import AgentConversation
from gymcraft.agents.executor import ReplyExecutor, observation_text
from gymcraft.agents.game import Exchange, Game, Stop, Turn, Turns
from gymcraft.agents.reply_parser import ReplyParser
from gymcraft.llm import ActionParseError, ChatMessage, LLMEnvConfig, ObservationTextFormatter
from gymcraft.llm._feedback import invalid_reply_text
from gymcraft.llm._prompt import with_team
from gymcraft.llm._settings import require_task
from gymcraft.protocol.info import parse_object
from gymcraft.providers import ChatModel
from gymcraft.providers.errors import CancelledError, ContextOverflowError
from gymcraft.providers.replies import Reply, ReplyDelta, Usage

_KEPT_LESSONS, _LONGEST_LESSON = 3, 1500
_CHARACTERS_PER_TOKEN = 3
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
        skills: bool = False,
        append_only: bool = False,
    ) -> None:
        self._model, self._task, self._config = model, require_task(task), config or LLMEnvConfig()
        self._skills, self._append_only = skills, append_only
        self._formatter = ObservationTextFormatter(self._config.observation)
        self.lessons: list[str] = []
        self.on_delta: Callable[[ReplyDelta], object] = lambda _: None  # of a reply, as it streams

    def __call__(self, game: Game) -> Turns:
        parser = ReplyParser(game.action_space_spec, self._skills, self._config)
        executor = ReplyExecutor(game, self._skills)
        task = with_lessons(with_team(self._task, parse_object(game.info, "info")), self.lessons)
        conversation = AgentConversation(parser.assembler(), task, self._append_only)
        conversation.exchanges += game.past
        self._last_episode, invalid = (game, conversation), 0
        while invalid <= self._config.max_invalid_retries:
            seen = observation_text(game, self._formatter)
            try:
                reply, turn = self._ask(conversation, seen, game)
            except ContextOverflowError:
                return Stop(
                    "context_overflow", "the model's context is too small, even with the history folded"
                )
            except CancelledError:
                return Stop("out_of_time")
            try:
                parsed = parser.read(reply.text)
            except ActionParseError as problem:
                error = str(problem)
                if reply.finish_reason == "length":
                    error = f"The reply was cut off at its length limit. {error}"
                conversation.exchanges.append(Exchange(seen, reply.text, invalid_reply_text(error)))
                invalid += 1
                yield turn._replace(error=error)
                continue
            # Recorded first, since the episode may end before the reply has been executed.
            conversation.exchanges.append(Exchange(seen, reply.text, "[action-result] the episode ended"))
            result = yield from executor.execute(parsed, turn._replace(why=parsed.narrative))
            conversation.exchanges[-1], invalid = Exchange(seen, reply.text, result), 0
            if parsed.is_done:
                return "the model said that it was done"
        return Stop("invalid_replies", f"the model sent {invalid} invalid replies in a row")

    def reflect(self, ending: str) -> Usage | None:
        """Reflexion: has the model draw a lesson from its last episode, for the prompts of the next ones."""
        game, conversation = self._last_episode
        question = f"{observation_text(game, self._formatter)}\n\n{_REFLECT.format(ending=ending)}"
        try:
            reply, _ = self._ask(conversation, question, None)
        except ContextOverflowError:
            return None
        if lesson := " ".join(reply.text.partition("```")[0].split())[:_LONGEST_LESSON]:
            self.lessons = [*self.lessons, lesson][-_KEPT_LESSONS:]
        return reply.usage

    def _ask(
        self, conversation: AgentConversation, observation: str, game: Game | None
    ) -> tuple[Reply, Turn]:
        folds = not self._append_only and len(conversation.exchanges) > self._config.history_turns
        try:
            messages, reply = self._request(conversation, observation, game, folds)
        except ContextOverflowError:
            folds = True
            messages, reply = self._request(conversation, observation, game, folds)
        kept = conversation.record_request(messages)
        return reply, Turn(
            text=reply.text,
            usage=reply.usage,
            reasoning=reply.reasoning,
            folded=folds,
            kept_messages=kept,
            new_messages=self._model.settings.without_key(messages[kept:]),
        )

    def _request(
        self, conversation: AgentConversation, observation: str, game: Game | None, folds: bool
    ) -> tuple[list[ChatMessage], Reply]:
        if folds:
            conversation.fold()
        messages, started = conversation.messages(observation), time.monotonic()
        if game is None:
            return messages, self._model.reply(messages, watch=self.on_delta)
        reply = self._model.reply(messages, watch=self.on_delta, within=game.deadline - started)
        # Time lost to the provider's failures does not count against the agent.
        game.deadline += time.monotonic() - started - reply.seconds
        if reply.usage is None:  # the budget also applies if the provider reports no usage
            texts = [reply.text, reply.reasoning, *(message["content"] for message in messages)]
            game.uncounted_tokens += sum(map(len, texts)) // _CHARACTERS_PER_TOKEN
        return messages, reply


def with_lessons(task: str, lessons: Sequence[str]) -> str:
    notes = ["", "[notes from your earlier attempts]", *(f"- {lesson}" for lesson in lessons)]
    return "\n".join([task, *notes]) if lessons else task
