"""Executes a parsed reply in a game, and writes the feedback. Skills are expanded here, on the client."""

from collections.abc import Generator, Sequence

from gymcraft.agents.body import Body, SkillError, action
from gymcraft.agents.game import Game, Turn
from gymcraft.agents.reply_parser import ParsedReply, ReplyPart, SkillCall
from gymcraft.llm import ObservationTextFormatter, ParsedAction, encode_action_batch, format_transition_result
from gymcraft.llm._feedback import line_results, task_state_lines
from gymcraft.llm._text import key_values, quoted
from gymcraft.protocol.info import parse_object
from gymcraft.type_info import ACTION_NOOP, ActionBatch

_Batches = Generator[tuple[ActionBatch, str], None, bool]
"""Yields each batch with its purpose, and resumes once the game has run it. Returns whether all went well."""


class ReplyExecutor:
    def __init__(self, game: Game, skills: bool) -> None:
        self._game = game
        self._body = Body(game) if skills else None

    def execute(self, reply: ParsedReply, turn: Turn) -> Generator[Turn, None, str]:
        """Yields `turn` for the first step. The last turn has the feedback, which is also returned."""
        game, notes, reward = self._game, list[str](), 0.0
        batches = self._batches(reply, notes)
        upcoming: tuple[ActionBatch, str] | None = next(batches)
        while upcoming:
            batch, doing = upcoming
            game.step(batch)
            reward, upcoming = reward + game.reward, next(batches, None)
            feedback = "" if upcoming else "\n".join([result_header(game, reward), *notes])
            yield turn._replace(doing=doing, feedback=feedback)
            turn = Turn(continues=True)
        return feedback

    def _batches(
        self, reply: ParsedReply, notes: list[str]
    ) -> Generator[tuple[ActionBatch, str], None, None]:
        game, first_step = self._game, self._game.steps
        for at, part in enumerate(reply.parts):
            if isinstance(part, SkillCall):
                succeeded = yield from self._use_skill(part, notes)
            else:
                succeeded = yield from self._run(encode_action_batch(part))
                notes += batch_notes(game, part.actions)
            if game.is_over or not succeeded:
                skipped = [number for later in reply.parts[at + 1 :] for number in _line_numbers(later)]
                if skipped:
                    notes.append("not_run: lines=" + ",".join(map(str, skipped)))
                break
        if game.steps == first_step:  # every reply costs a step, so the step limit ends every episode
            idle = [action(ACTION_NOOP)] if ACTION_NOOP in game.actions else []
            yield from self._run({"actions": idle, "timeout_seconds": 1.0})

    def _run(self, batch: ActionBatch) -> _Batches:
        yield batch, ""
        if self._body:
            self._body.record_step(batch["actions"], self._game.observation, self._game.info)
        return self._game.observation["header"].last_action_status == "COMPLETED"

    def _use_skill(self, call: SkillCall, notes: list[str]) -> _Batches:
        game, first_step, (number, text) = self._game, self._game.steps, call.line
        skill, problem = call.command.run(self._body, **call.fields), ""
        try:
            batch = next(skill)
            while not game.is_over:
                yield batch, text
                batch = skill.send((game.observation, game.info))
            problem = "the episode ended"
        except StopIteration:
            pass
        except SkillError as error:
            problem = str(error)
        where = key_values(line=number, command=quoted(text), steps=game.steps - first_step)
        notes.append(f"failed: {where} reason={quoted(problem)}" if problem else f"completed: {where}")
        return not problem


def observation_text(game: Game, formatter: ObservationTextFormatter) -> str:
    return "\n".join([formatter.format(game.observation), *task_state_lines(parse_object(game.info, "info"))])


def result_header(game: Game, reward: float) -> str:
    return format_transition_result(reward, game.terminated, game.truncated, {})


def batch_notes(game: Game, actions: Sequence[ParsedAction]) -> list[str]:
    """The feedback lines for the latest batch."""
    info = parse_object(game.info, "info")
    return [*format_transition_result(0, False, False, info).split("\n")[1:], *line_results(actions, info)]


def _line_numbers(part: ReplyPart) -> list[int]:
    lines = [part.line] if isinstance(part, SkillCall) else [line for a in part.actions for line in a.lines]
    return [number for number, _ in lines]
