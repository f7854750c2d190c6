"""Executes a parsed reply above the tier raw. Skills are expanded here, on the client."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing

from gymcraft.agents.body import Body, SkillError, action, perform
from gymcraft.agents.game import Game, Turn, reached_milestones
from gymcraft.agents.skills.menus import open_own_menu
from gymcraft.agents.text.assisted.danger import DangerWatch
from gymcraft.agents.text.command_results import Outcome, Tally, batch_outcomes, result_line
from gymcraft.agents.text.executor import Batches, ReplyExecutor, idle_batch
from gymcraft.agents.text.reply_parser import ParsedReply, ReplyPart, SkillCall
from gymcraft.agents.text.saved_state import load_attributes, save_attributes
from gymcraft.agents.text.tiers import SKILLS
from gymcraft.agents.text.view.blocks import forget_hidden_leaves, notable_blocks
from gymcraft.agents.text.view.observation import describe
from gymcraft.llm import ParsedActionBatch, encode_action_batch
from gymcraft.type_info import (
    ACTION_MOVE_MENU_ITEM,
    ACTION_MOVE_TO,
    ACTION_OPEN_MENU,
    ACTION_UPDATE_INTERESTING_BLOCKS,
    OBS_MENU,
    ActionBatch,
)
from gymcraft.util.types import Json

_TICKS_PER_SECOND = 20
_FULL_OBSERVATION_INTERVAL = 10  # turns. The first may have been folded out of the history
_WALK_SLICE = 40  # ticks, after which a long walk looks out for danger
_Outcomes = Generator[tuple[ActionBatch, str], None, list[Outcome]]


class SkillExecutor(ReplyExecutor):
    """It keeps a menu open between commands, since only a menu shows the inventory."""

    def __init__(self, game: Game, tier: str) -> None:
        super().__init__(game)
        self.tier, self.body = tier, Body(game)
        self.body.stays_alive = self.body.digs_paths = tier == SKILLS
        self._told_milestones = reached_milestones(game.info)
        self._observations = 0
        self._shows_slots = False  # while the model works with a menu itself
        self._shows_item_ids = False  # while it uses the mod's commands, of which /pick_up_item needs them

    def prepare(self) -> Iterator[Turn]:
        body, actions = self.body, []
        if self._lacks_menu():
            actions.append(open_own_menu())
        unwatched = [block for block in notable_blocks() if block not in body.watched]
        if unwatched and ACTION_UPDATE_INTERESTING_BLOCKS in body.offered:
            actions.append(action(ACTION_UPDATE_INTERESTING_BLOCKS, add_block_ids=unwatched))
        if actions:
            yield from perform(self.game, body.attempt(*actions), "look around")

    def observe(self) -> str:
        reached = reached_milestones(self.game.info)
        new = [name for name in reached if name not in self._told_milestones]
        self._told_milestones = reached
        forget_hidden_leaves(self.body)
        in_full = self._observations % _FULL_OBSERVATION_INTERVAL == 0
        self._observations += 1
        return describe(
            self.body,
            self.game.info,
            new,
            in_full=in_full,
            shows_slots=self._shows_slots,
            shows_item_ids=self._shows_item_ids,
        )

    def record_step(self) -> None:
        self.body.record_step(self.game.batch["actions"], self.game.observation, self.game.info)

    def save(self) -> Json:
        return {
            "body": save_attributes(self.body),
            "memory": save_attributes(self.body.memory),
            "shows_slots": self._shows_slots,
            "shows_item_ids": self._shows_item_ids,
            "observations": self._observations,
        }

    def load(self, saved: Json) -> None:
        load_attributes(self.body, saved["body"])
        load_attributes(self.body.memory, saved["memory"])
        self._shows_slots, self._observations = bool(saved["shows_slots"]), int(saved["observations"])
        self._shows_item_ids = bool(saved["shows_item_ids"])

    def _batches(self, reply: ParsedReply) -> Batches:
        game, first_step, lines = self.game, self.game.steps, ["[result]"]
        self.has_failed = False
        for part in reply.parts:
            texts = _command_texts(part)
            if self.has_failed or game.is_over:
                lines += [result_line(text, None) for text in texts]
                continue
            if isinstance(part, SkillCall):
                tally = Tally(self.body, game, part.command.loss_verb)
                outcomes = yield from self._use_skill(part, tally)
            else:
                tally = Tally(self.body, game, "no longer have")  # the mod's commands also drop and store
                outcomes = yield from self._run(part)
            if self._lacks_menu() and not game.is_over and not reply.is_lookup:
                yield {"actions": [open_own_menu()], "timeout_seconds": 1.0}, texts[0]
                self.record_step()
            self.has_failed = outcomes[-1].status != "done"
            lines += map(result_line, texts, outcomes[:-1])
            lines.append(result_line(texts[len(outcomes) - 1], outcomes[-1], tally))
            lines += [result_line(text, None) for text in texts[len(outcomes) :]]
        if game.steps == first_step and not reply.is_lookup:
            yield idle_batch(game), ""
            self.record_step()
        if reply.is_done:
            lines.append(result_line("/done", None if self.has_failed else Outcome("done")))
        return "\n".join(lines)

    def _lacks_menu(self) -> bool:
        is_offered = ACTION_OPEN_MENU in self.body.offered and OBS_MENU in self.game.observation
        return is_offered and not self.body.inventory.visible

    def _run(self, batch: ParsedActionBatch) -> _Outcomes:
        yield encode_action_batch(batch), ""
        self.record_step()
        self._shows_item_ids = True
        used = {each.component_id for each in batch.actions}
        self._shows_slots |= not used.isdisjoint((ACTION_OPEN_MENU, ACTION_MOVE_MENU_ITEM))
        return batch_outcomes(batch.actions, self.game)

    def _use_skill(self, call: SkillCall, tally: Tally) -> _Outcomes:
        game, body = self.game, self.body
        self._shows_slots = self._shows_item_ids = False
        deadline = body.tick + call.ticks
        danger = DangerWatch(body) if call.command.heeds_danger and not body.stays_alive else None

        def stop_reason() -> str:
            if game.is_over:
                return "the episode ended"
            if game.observation["header"].game_tick >= deadline:
                return "its ticks ran out (set more with ticks=N)"
            return ""

        with closing(call.command.run(body, **call.fields)) as skill:
            try:
                batch = next(skill)
                while True:
                    wanted = (batch.get("timeout_seconds") or math.inf) * _TICKS_PER_SECOND
                    end = min(deadline, body.tick + wanted)
                    is_sliced = danger is not None and _is_one_walk(batch) and end - body.tick > _WALK_SLICE
                    ticks = _WALK_SLICE if is_sliced else end - body.tick
                    yield (
                        {"actions": batch["actions"], "timeout_seconds": ticks / _TICKS_PER_SECOND},
                        call.line[1],
                    )
                    header = game.observation["header"]
                    if is_sliced and header.last_action_description.endswith("timeout"):
                        self.record_step()  # the skill does not learn of a walk that is only paused
                        batch = {**batch, "timeout_seconds": (end - body.tick) / _TICKS_PER_SECOND}
                    elif stop_reason() and header.last_action_status != "COMPLETED":
                        self.record_step()  # nor of one that was cut short, as it would see an obstacle
                    else:
                        batch = skill.send((game.observation, game.info))
                    tally.note_damage()
                    if reason := stop_reason() or (danger.check() if danger else ""):
                        return [Outcome("stopped", reason)]
            except StopIteration as stop:
                return [Outcome("done", stop.value if isinstance(stop.value, str) else "")]
            except SkillError as error:
                return [Outcome("failed", str(error))]


def _is_one_walk(batch: ActionBatch) -> bool:
    return [each["component_id"] for each in batch["actions"]] == [ACTION_MOVE_TO]


def _command_texts(part: ReplyPart) -> list[str]:
    lines = [part.line] if isinstance(part, SkillCall) else [line for a in part.actions for line in a.lines]
    return [text for _, text in lines]
