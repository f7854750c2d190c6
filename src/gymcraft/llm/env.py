"""An environment that takes a model's reply and returns the messages for its next turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from gymcraft.llm import _feedback
from gymcraft.llm._settings import require_count, require_task
from gymcraft.llm.actions import ActionDslParser, ActionParseError, encode_action_batch
from gymcraft.llm.context import ContextAssembler, ConversationHistory
from gymcraft.llm.observations import (
    ObservationFormatConfig,
    ObservationTextFormatter,
    format_transition_result,
)
from gymcraft.llm.types import LLMContext
from gymcraft.protocol.info import parse_object
from gymcraft.type_info import ActionBatch, Observation

__all__ = ["GymCraftEnvLike", "LLMEnvConfig", "LLMGymCraftEnv"]


class GymCraftEnvLike(Protocol):
    """What the wrapper needs of an environment. Info is a JSON object in a string."""

    @property
    def action_space_spec(self) -> Mapping[str, Any]: ...

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, str]: ...

    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, str]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class LLMEnvConfig:
    history_turns: int = 500
    default_timeout_seconds: float = 10.0
    max_timeout_seconds: float = 60.0
    max_invalid_retries: int = 2
    """How many invalid replies in a row may be corrected; one more truncates the episode."""
    observation: ObservationFormatConfig = field(default_factory=ObservationFormatConfig)

    def __post_init__(self) -> None:
        require_count("history_turns", self.history_turns)
        require_count("max_invalid_retries", self.max_invalid_retries)


class LLMGymCraftEnv:
    """Wraps `env` for a model. It calls no model itself, and each part can be replaced by an argument."""

    def __init__(
        self,
        env: GymCraftEnvLike,
        *,
        task: str,
        config: LLMEnvConfig | None = None,
        action_parser: ActionDslParser | None = None,
        observation_formatter: ObservationTextFormatter | None = None,
        context_assembler: ContextAssembler | None = None,
        history: ConversationHistory | None = None,
    ) -> None:
        self.env = env
        self.task = require_task(task)
        self.config = config or LLMEnvConfig()
        self.action_parser = action_parser or ActionDslParser(
            env.action_space_spec,
            default_timeout_seconds=self.config.default_timeout_seconds,
            max_timeout_seconds=self.config.max_timeout_seconds,
        )
        self.observation_formatter = observation_formatter or ObservationTextFormatter(
            self.config.observation
        )
        self.context_assembler = context_assembler or ContextAssembler(self.action_parser)
        # Not `or`: a user's history may have a length, and is empty now.
        self.history = ConversationHistory(self.config.history_turns) if history is None else history
        self._observation_text = ""
        self._turn_index = 0
        self._invalid_attempts = 0
        self._playing = False

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None, task: str | None = None
    ) -> tuple[LLMContext, dict[str, Any]]:
        """Starts an episode with an empty history. A new `task` stays for later episodes."""
        task = self.task if task is None else require_task(task)
        observation, raw_info = self.env.reset(seed=seed, options=options)
        info = self._observe(observation, raw_info)
        self.task = task
        self.history.clear()
        self._turn_index = self._invalid_attempts = 0
        self._playing = True
        return self._context(), info

    def step(self, response_text: str) -> tuple[LLMContext, float, bool, bool, dict[str, Any]]:
        """Runs the reply's action block. An invalid reply leaves the world as it is."""
        if not self._playing:
            raise RuntimeError("no episode is running; call reset() first")
        try:
            parsed = self.action_parser.parse(response_text)
        except ActionParseError as error:
            return self._reject_reply(response_text, str(error))
        observation, reward, terminated, truncated, raw_info = self.env.step(
            encode_action_batch(parsed.batch)
        )
        info = self._observe(observation, raw_info) | {
            "timeout_seconds": parsed.batch.timeout_seconds,
            "parsed_actions": [action.command_name for action in parsed.batch.actions],
            "assistant_narrative": parsed.narrative,
        }
        result = format_transition_result(reward, terminated, truncated, info)
        self.history.add(
            response_text, "\n".join([result, *_feedback.line_results(parsed.batch.actions, info)])
        )
        self._turn_index += 1
        self._invalid_attempts = 0
        self._playing = not (terminated or truncated)
        return self._context(), reward, terminated, truncated, info

    def close(self) -> None:
        self.env.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _observe(self, observation: Observation, raw_info: str) -> dict[str, Any]:
        info = parse_object(raw_info, "info") | {"advanced": True}
        text = self.observation_formatter.format(observation)
        self._observation_text = "\n".join([text, *_feedback.task_state_lines(info)])
        return info

    def _reject_reply(
        self, response_text: str, error: str
    ) -> tuple[LLMContext, float, bool, bool, dict[str, Any]]:
        self._invalid_attempts += 1
        remaining = self.config.max_invalid_retries + 1 - self._invalid_attempts
        self._playing = remaining > 0
        # A service gives None for a reply with no content, and refuses None in a later request.
        self.history.add(response_text or "", _feedback.invalid_reply_text(error))
        info = {
            "advanced": False,
            "action_error": error,
            "invalid_attempts": self._invalid_attempts,
            "remaining_retries": remaining,
        }
        return self._context(), 0.0, False, not self._playing, info

    def _context(self) -> LLMContext:
        return self.context_assembler.build(
            task=self.task,
            observation_text=self._observation_text,
            history=self.history.snapshot(),
            turn_index=self._turn_index,
        )
