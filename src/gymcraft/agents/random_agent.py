"""A baseline agent that picks random available actions, aimed at things that it sees."""

import math
import random
from typing import Any

from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.protocol.actions import ACTIONS, ActionSpec
from gymcraft.protocol.arguments import (
    Argument,
    FlagArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
)
from gymcraft.type_info import OBS_MENU, OBS_NEARBY_BLOCKS, OBS_NEARBY_ENTITIES, OBS_NEARBY_ITEMS, OBS_SELF

_TIMEOUT_SECONDS = 10.0
_RADIUS = 3


class RandomAgent:
    """Every action passes validation, though many then fail in the world."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def __call__(self, game: Game) -> Turns:
        rng = random.Random(self._seed)
        offered = [ACTIONS[name] for name in game.actions if name in ACTIONS]
        while offered:
            spec = rng.choice(offered)
            payload = spec.message(**_fields(spec, _likely_values(game), rng))
            action: Any = {"component_id": spec.component_id, "payload": payload}
            game.step({"actions": [action], "timeout_seconds": _TIMEOUT_SECONDS})
            yield Turn()
        return "the environment offers no known action"


def _likely_values(game: Game) -> dict[str, list[Any]]:
    """For each payload field, the values that could be meaningful in the current state."""
    seen = game.observation
    me, menu = seen.get(OBS_SELF), seen.get(OBS_MENU)
    entities = [each.entity_id for each in getattr(seen.get(OBS_NEARBY_ENTITIES), "entities", ())]
    entities += [each.entity_id for each in getattr(seen.get(OBS_NEARBY_ITEMS), "items", ())]
    blocks = sorted({each.block_id for each in getattr(seen.get(OBS_NEARBY_BLOCKS), "blocks", ())})
    slots = [each.slot_id for each in getattr(menu, "slots", ())]
    filled = [each.slot_id for each in getattr(menu, "slots", ()) if each.item.count]
    x, y, z = (math.floor(getattr(me, axis, 0)) for axis in "xyz")
    return {
        "x": list(range(x - _RADIUS, x + _RADIUS + 1)),
        "y": [y - 1, y, y + 1],
        "z": list(range(z - _RADIUS, z + _RADIUS + 1)),
        "stop_distance": [1.0],
        "entity_id": entities or [1],
        "target_entity_id": entities or [1],
        "target_uuid": [game.entity_uuid],
        "session_id": [getattr(menu, "session_id", 0) or 1],
        "button_id": [each.button_id for each in getattr(menu, "buttons", ())] or [0],
        "slot_id": filled or [0],
        "source_slot_id": filled or [0],
        "target_slot_id": slots or [0],
        "block": blocks or ["minecraft:stone"],
        "add_block_ids": [[block] for block in blocks] or [["minecraft:stone"]],
        "message": ["hello"],
    }


def _fields(spec: ActionSpec, likely: dict[str, list[Any]], rng: random.Random) -> dict[str, Any]:
    def draw_all(arguments: tuple[Argument, ...]) -> dict[str, Any]:
        return {argument.field: draw(argument) for argument in arguments}

    def draw(argument: Argument) -> Any:
        if argument.field in likely:
            return rng.choice(likely[argument.field])
        match argument:
            case RowsArgument():
                return [draw_all(argument.columns)]
            case IntegerArgument():
                return 1
            case NumberArgument():
                return round(rng.uniform(argument.low, argument.high), 2)
            case FlagArgument():
                return rng.random() < 0.5
        return [] if isinstance(argument, IdListArgument) else ""

    fields = draw_all(spec.arguments)
    if spec.targets:
        target = rng.choice(spec.targets)
        aim = draw_all(target.arguments)
        fields |= {target.keyword: aim} if target.nested else aim
    return fields
