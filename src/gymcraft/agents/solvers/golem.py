"""Builds an iron golem against the warden, and heals it from behind."""

import math

from gymcraft.agents.body import Body, Skill, SkillError, action, noops, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.skills.digging import place_action
from gymcraft.agents.skills.fighting import nearest_mob
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.walking import move_action
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.type_info import ACTION_USE_ITEM
from gymcraft.util.geometry import Cell, Point, above, flat_distance

_GOLEM, _WARDEN, _INGOT = "minecraft:iron_golem", "minecraft:warden", "minecraft:iron_ingot"
_INGOT_HEALS = 25
_BEHIND = 2.0  # blocks from the golem's middle
_ROOM = 4.5  # from the middle of the arena, which keeps clear of its walls
_WAIT = noops(8)  # the warden strikes about once in 18 ticks


def slay_warden(game: Game, body: Body) -> Turns:
    yield from perform(game, _build_golem(body), "Build an iron golem", "to fight the warden")
    while warden := nearest_mob(body, _WARDEN):
        if not (golem := nearest_mob(body, _GOLEM)):
            return "there is no golem"
        yield from perform(game, _tend(body, golem, warden), "Tend the golem", "to keep it fighting")
    return "the warden is gone"


def _build_golem(body: Body) -> Skill[None]:
    """Builds two blocks towards the warden, so that the golem is nearer to it than the agent is."""
    yield from check_inventory(body)
    if not (warden := nearest_mob(body, _WARDEN)):
        raise SkillError("no warden is in sight")
    x, y, z = body.cell
    foot: Cell = x + int(math.copysign(2, warden.x - x)), y, z + int(math.copysign(1, warden.z - z))
    iron = [foot, *((foot[0], y + 1, foot[2] + side) for side in (0, -1, 1))]
    head = place_action(above(foot, 2), "minecraft:carved_pumpkin")
    yield from body.do(*(place_action(cell, "minecraft:iron_block") for cell in iron), head)


def _tend(body: Body, golem: ProtoEntityView, warden: ProtoEntityView) -> Skill[None]:
    spot, ingots = _behind(body, golem, warden), body.inventory.holding(_INGOT)
    work = []
    if flat_distance(body.feet, spot) > 0.7:
        work.append(move_action(spot, 0.5))
    if ingots:
        healing = action(ACTION_USE_ITEM, slot_id=ingots[0].slot_id, entity={"entity_id": golem.entity_id})
        heals = [healing] * int((golem.max_health - golem.health) // _INGOT_HEALS)
        work = [*heals, *work] if golem.distance < 3 else [*work, *heals]
    yield from body.attempt(*work or _WAIT, seconds=0.6)  # a failure is retried after the next observation


def _behind(body: Body, golem: ProtoEntityView, warden: ProtoEntityView) -> Point:
    angle = math.atan2(golem.z - warden.z, golem.x - warden.x)
    x, z = golem.x + _BEHIND * math.cos(angle), golem.z + _BEHIND * math.sin(angle)
    middle_x, y, middle_z = body.home[0] + 0.5, body.home[1], body.home[2] + 0.5
    return (
        middle_x + max(-_ROOM, min(_ROOM, x - middle_x)),
        y,
        middle_z + max(-_ROOM, min(_ROOM, z - middle_z)),
    )
