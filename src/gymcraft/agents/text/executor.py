"""Executes a parsed reply in a game, and writes the feedback and the observations, at the tier raw."""

from collections.abc import Generator, Iterator, Sequence

from gymcraft.agents.body import action
from gymcraft.agents.game import Game, Turn
from gymcraft.agents.text.reply_parser import ParsedReply
from gymcraft.llm import (
    ObservationFormatConfig,
    ObservationTextFormatter,
    ParsedAction,
    ParsedActionBatch,
    encode_action_batch,
    format_transition_result,
)
from gymcraft.llm._feedback import line_results, task_state_lines
from gymcraft.protocol.info import parse_object
from gymcraft.type_info import ACTION_NOOP, ActionBatch
from gymcraft.util.types import Json

Batches = Generator[tuple[ActionBatch, str], None, str]
"""Yields each batch with its purpose, and resumes once the game has run it. Returns the feedback."""


class ReplyExecutor:
    def __init__(self, game: Game, config: ObservationFormatConfig | None = None) -> None:
        self.game = game
        self.has_failed = False  # whether a command of the latest reply did
        self._formatter = ObservationTextFormatter(config)

    def prepare(self) -> Iterator[Turn]:
        """Takes any steps that the first observation needs."""
        return iter(())

    def observe(self) -> str:
        facts = task_state_lines(parse_object(self.game.info, "info"))
        return "\n".join([self._formatter.format(self.game.observation), *facts])

    def record_step(self) -> None:
        """Takes note of the game's latest step."""

    def save(self) -> Json:
        """What it remembers between two replies."""
        return {}

    def load(self, saved: Json) -> None:
        """Takes what `save` gave."""

    def execute(self, reply: ParsedReply, turn: Turn) -> Iterator[Turn]:
        """Yields `turn` for the first step, or for a look-up. The last turn has the feedback."""
        batches = self._batches(reply)
        pending, feedback = _advance(batches)
        if not pending:
            yield turn._replace(lookup=True, feedback=feedback)
        while pending:
            batch, doing = pending
            self.game.upcoming = turn = turn._replace(doing=doing)
            self.game.step(batch)
            pending, feedback = _advance(batches)
            self.game.is_reply_running = pending is not None
            yield turn._replace(feedback=feedback)
            turn = Turn(continues=True)

    def _batches(self, reply: ParsedReply) -> Batches:
        game, notes = self.game, list[str]()
        for part in reply.parts:  # one at most, since no skill splits the block
            assert isinstance(part, ParsedActionBatch)
            yield encode_action_batch(part), ""
            notes += batch_notes(game, part.actions)
        if not reply.parts:
            yield idle_batch(game), ""
        self.has_failed = game.observation["header"].last_action_status != "COMPLETED"
        return "\n".join([result_header(game), *notes])


def _advance(batches: Batches) -> tuple[tuple[ActionBatch, str] | None, str]:
    try:
        return next(batches), ""
    except StopIteration as stop:
        return None, stop.value


def idle_batch(game: Game) -> ActionBatch:
    """For a reply that has done nothing. It costs a step, so that the step limit ends every episode."""
    return {"actions": [action(ACTION_NOOP)] if ACTION_NOOP in game.actions else [], "timeout_seconds": 1.0}


def result_header(game: Game) -> str:
    return format_transition_result(game.reward, game.terminated, game.truncated, {})


def batch_notes(game: Game, actions: Sequence[ParsedAction]) -> list[str]:
    """The feedback lines for the latest batch."""
    info = parse_object(game.info, "info")
    return [*format_transition_result(0, False, False, info).split("\n")[1:], *line_results(actions, info)]
