"""Climbs by jumping and placing a block underfoot."""

from gymcraft.agents.body import Body, Skill, SkillError, action, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.skills.digging import place_action
from gymcraft.type_info import ACTION_JUMP, ACTION_NOOP

_BLOCK = "minecraft:stone"  # the default, since the task's observations do not show which block is held
_NOOP = action(ACTION_NOOP)
_RISING_TICKS, _LANDING_TICKS = 2, 6  # after the jump's own, and after the block's


def climb(game: Game, body: Body) -> Turns:
    while game.info["height"] < game.info["target_height"]:
        yield from perform(game, _rise(body), "Jump and place a block", "to climb")
    return "reached the height"


def _rise(body: Body) -> Skill[None]:
    rising, landing = [_NOOP] * _RISING_TICKS, [_NOOP] * _LANDING_TICKS
    if failure := (
        yield from body.attempt(action(ACTION_JUMP), *rising, place_action(body.cell, _BLOCK), *landing)
    ):
        raise SkillError(f"cannot climb on stone: {failure.description}")
