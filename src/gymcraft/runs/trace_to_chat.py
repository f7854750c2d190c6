"""Converts recorded steps into a model's chat turns, whichever agent played them."""

from contextlib import suppress
from dataclasses import dataclass

from gymcraft.agents import Game
from gymcraft.agents.game import Exchange
from gymcraft.agents.text.executor import batch_notes, result_header
from gymcraft.agents.text.text_game import create_executor
from gymcraft.agents.text.tiers import RAW
from gymcraft.llm import ActionDslParser, ActionParseError, ParsedAction, encode_action_batch
from gymcraft.llm._commands import command_lines
from gymcraft.llm._feedback import invalid_reply_text
from gymcraft.llm._reply import OPENING, format_reply
from gymcraft.runs.records import Step
from gymcraft.type_info import ActionBatch


@dataclass
class ChatTurn:
    first_step: Step
    exchange: Exchange
    is_faithful: bool  # the reply is valid, and would do what was done


class TraceToChat:
    def __init__(self, game: Game, tier: str) -> None:
        self._game, self._tier, self.executor = game, tier, create_executor(game, tier)
        self._parser = ActionDslParser(game.action_space_spec)
        self._actions: tuple[ParsedAction, ...] = ()
        self.turns: list[ChatTurn] = []

    def before(self, step: Step, batch: ActionBatch) -> None:
        self._actions = ()
        if (step.continues and self.turns) or self._is_unasked(step):
            return
        if step.error or OPENING in step.text:
            reply, is_faithful = step.text, not step.error
        else:
            reply, is_faithful = self._write(step, batch)
        self.turns.append(ChatTurn(step, Exchange(self.executor.observe(), reply, ""), is_faithful))

    def after(self, step: Step) -> None:
        if step.has_moved:
            self.executor.record_step()
        if self._is_unasked(step) or not self.turns:
            return
        game, last = self._game, self.turns[-1]
        result = invalid_reply_text(step.error) if step.error else step.feedback
        result = result or "\n".join([result_header(game), *batch_notes(game, self._actions)])
        last.exchange = last.exchange._replace(result=result)

    def _is_unasked(self, step: Step) -> bool:
        """Above the tier raw, a step that belongs to no reply is no turn, as the first look around."""
        return self._tier != RAW and not (step.text or step.error or step.continues)

    def _write(self, step: Step, batch: ActionBatch) -> tuple[str, bool]:
        longest = self._parser.max_timeout_seconds
        timeout = min(step.timeout_seconds, longest) if step.timeout_seconds > 0 else longest
        lines = [line for action in batch["actions"] for line in command_lines(action)] or ["/noop"]
        if timeout != self._parser.default_timeout_seconds:
            lines.insert(0, f"/timeout {timeout:g}")
        narrative = ", ".join(filter(None, (step.doing, step.why)))
        reply = format_reply(f"{narrative}." if step.doing else narrative, lines)
        with suppress(ActionParseError):
            parsed = self._parser.parse(reply).batch
            self._actions = parsed.actions
            ticks = step.tick - (self.turns[-1].first_step.tick if self.turns else 0)
            is_in_time = timeout == step.timeout_seconds or ticks <= 20 * longest
            return reply, is_in_time and encode_action_batch(parsed)["actions"] == batch["actions"]
        return reply, False
