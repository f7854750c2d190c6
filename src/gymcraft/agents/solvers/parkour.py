"""Climbs by jumping and placing a block underfoot."""

from gymcraft.agents.body import Body, Skill, SkillError, action, noops, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.skills.digging import place_action
from gymcraft.type_info import ACTION_JUMP

_BLOCK = "minecraft:stone"  # the default, since the task's observations do not show which block is held
_RISING_TICKS, _LANDING_TICKS = 2, 6  # after the jump's own, and after the block's


def climb(game: Game, body: Body) -> Turns:
    while game.info["height"] < game.info["target_height"]:
        yield from perform(game, _rise(body), "Jump and place a block", "to climb")
    return "reached the height"


def _rise(body: Body) -> Skill[None]:
    jumping = [action(ACTION_JUMP), *noops(_RISING_TICKS)]
    placing = [place_action(body.cell, _BLOCK), *noops(_LANDING_TICKS)]
    if failure := (yield from body.attempt(*jumping, *placing)):
        raise SkillError(f"cannot climb on stone: {failure.description}")
