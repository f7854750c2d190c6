"""The observation of one turn."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gymcraft.agents.body import Body, coordinates, eye_above
from gymcraft.agents.game import reached_milestones
from gymcraft.agents.planning.heuristics import FALLING_BLOCKS
from gymcraft.agents.skills.fighting import can_come
from gymcraft.agents.text.view.belongings import belongings_lines
from gymcraft.agents.text.view.blocks import blocks_line, is_rubble
from gymcraft.agents.text.view.goals import goal_lines
from gymcraft.agents.text.view.local_map import map_lines
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.gym.observation.common.item_entity_view_pb2 import ProtoItemEntityView
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.llm._text import quoted
from gymcraft.llm.observations import menu_lines
from gymcraft.protocol.info import Info
from gymcraft.rules.ids import short
from gymcraft.type_info import OBS_CHAT, OBS_MENU
from gymcraft.util.geometry import above, cell_of

_MAX_ANIMALS, _MAX_OF_A_KIND, _MAX_MONSTERS, _MAX_DROPS, _MAX_CHAT = 4, 2, 3, 2, 8
_FULL_HEALTH = 20
_HEARING_RANGE = 6  # monsters behind walls are listed only this close


def describe(
    body: Body,
    info: Info,
    new_milestones: Sequence[str],
    *,
    in_full: bool,
    shows_slots: bool,
    shows_item_ids: bool,
) -> str:
    """What seldom changes is given only `in_full`."""
    lines = [_clock(body, info), *goal_lines(body, info.get("goal")), _self(body, info)]
    if body.bounds and in_full:
        lines.append(f"world: {' to '.join(map(coordinates, body.bounds))}")
    lines += [*belongings_lines(body.inventory), *map_lines(body), blocks_line(body)]
    for name, things in (("entities", _entities(body)), ("dropped items", _drops(body, shows_item_ids))):
        if text := ", ".join(things):
            lines.append(f"{name}: {text}")
    if shows_slots and (menu := body.observation.get(OBS_MENU)):
        lines += menu_lines(menu)
    if (chat := body.observation.get(OBS_CHAT)) and chat.messages:
        lines += [f"chat: <{each.sender}> {quoted(each.content)}" for each in chat.messages[-_MAX_CHAT:]]
    if (total := len(info.get("milestones", ()))) and (new_milestones or in_full):
        new = f", just reached {', '.join(new_milestones)}" if new_milestones else ""
        lines.append(f"milestones: {len(reached_milestones(info))} of {total}{new}")
    return "\n".join(lines)


def _clock(body: Body, info: Info) -> str:
    facts = []
    if (time := info.get("time_of_day")) is not None:
        facts.append(f"time_of_day {time} ({'night' if body.is_night else 'day'})")
    if (left := info.get("ticks_left")) is not None:
        facts.append(f"{left} ticks left")
    return f"[observation] {', '.join(facts)}".rstrip()


def _self(body: Body, info: Info) -> str:
    me, here = body.me, body.standing_cell
    place = f"at {coordinates(here)}"
    if me.in_lava or me.in_water:
        place += " in lava" if me.in_lava else " in water"
    elif floor := body.memory.blocks.get(above(here, -1)):
        place += f" on {short(floor)}"
    head = cell_of(eye_above(body.feet))
    if body.memory.blocks.get(head) in FALLING_BLOCKS:
        place += f", suffocating in the {short(body.memory.blocks[head])} at {coordinates(head)}"
    elif me.in_water and body.memory.is_wet(above(head)):
        place += " over your head"
    health = f"{me.health:.3g}" if me.max_health == _FULL_HEALTH else _health(me)
    food = "" if info.get("food") is None else f", food {body.food}"
    return f"you: {place}, health {health}{food}"


def _entities(body: Body) -> Iterator[str]:
    kinds, animals, monsters = Counter[str](), 0, 0
    for mob in body.mobs():
        kinds[mob.entity_type] += 1
        if mob.hostile:
            is_open = can_come(body, mob)
            if monsters < _MAX_MONSTERS and (is_open or mob.distance <= _HEARING_RANGE):
                monsters += 1
                yield _entity(mob) + (" (hostile)" if is_open else " (behind walls)")
        elif mob.player:
            yield _entity(mob)
        elif animals < _MAX_ANIMALS and kinds[mob.entity_type] <= _MAX_OF_A_KIND:
            animals += 1
            yield _entity(mob)


def _entity(mob: ProtoEntityView) -> str:
    health = f" health {_health(mob)}" if mob.health < mob.max_health else ""
    return f"{short(mob.entity_type)} id {mob.entity_id} {_place(mob)}{health}"


def _health(entity: ProtoEntityView | ProtoSelfState) -> str:
    return f"{entity.health:.3g}/{entity.max_health:g}"


def _drops(body: Body, with_ids: bool) -> list[str]:
    """The nearest stack of each kind, other than the rubble that digging leaves."""
    stacks = (each for each in reversed(body.dropped_items()) if not is_rubble(each.item.item_id))
    nearest = sorted({each.item.item_id: each for each in stacks}.values(), key=lambda each: each.distance)
    return [_stack(each, with_ids) for each in nearest[:_MAX_DROPS]]


def _stack(stack: ProtoItemEntityView, with_id: bool) -> str:
    number = f" id {stack.entity_id}" if with_id else ""
    return f"{stack.item.count} {short(stack.item.item_id)}{number} {_place(stack)}"


def _place(entity: ProtoEntityView | ProtoItemEntityView) -> str:
    return f"at {coordinates(cell_of((entity.x, entity.y, entity.z)))}"
