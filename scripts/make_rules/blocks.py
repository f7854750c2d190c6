"""Blocks: states, hardness and shapes from minecraft-data; friction, light and items by rule."""

import itertools
from collections.abc import Callable

from gymcraft.rules.model import Block, ShapeBox

from . import block_drops
from .names import Game
from .source import Row, Source

Values = dict[str, str]

FRICTION = {"blue_ice": 0.989, "#ice": 0.98, "slime_block": 0.8}
SPEED_FACTOR = {"soul_sand honey_block": 0.4}
JUMP_FACTOR = {"honey_block": 0.5}

# Other blocks are placed by the item of their own name, or of their name without "wall_".
PLACED_BY = {
    "redstone_wire": "redstone",
    "tripwire": "string",
    "wheat": "wheat_seeds",
    "carrots": "carrot",
    "potatoes": "potato",
    "beetroots": "beetroot_seeds",
    "pumpkin_stem": "pumpkin_seeds",
    "melon_stem": "melon_seeds",
    "torchflower_crop": "torchflower_seeds",
    "pitcher_crop": "pitcher_pod",
    "cocoa": "cocoa_beans",
    "sweet_berry_bush": "sweet_berries",
    "cave_vines": "glow_berries",
    "big_dripleaf_stem": "big_dripleaf",
    "#cauldrons": "cauldron",
    "powder_snow": "powder_snow_bucket",
}


def _when_lit(level: int) -> Callable[[Values], int]:
    return lambda state: level * (state["lit"] == "true")


# minecraft-data has only the default state's light.
LIGHT: dict[str, Callable[[Values], int]] = {
    "*furnace smoker": _when_lit(13),
    "#redstone_ores": _when_lit(9),
    "redstone_*torch": _when_lit(7),
    "soul_campfire": _when_lit(10),
    "*oxidized_copper_bulb": _when_lit(4),
    "*weathered_copper_bulb": _when_lit(8),
    "*exposed_copper_bulb": _when_lit(12),
    "*copper_bulb redstone_lamp campfire": _when_lit(15),
    "#candle_cakes": _when_lit(3),
    "#candles": lambda state: _when_lit(3 * int(state["candles"]))(state),
    "#cave_vines": lambda state: 14 * (state["berries"] == "true"),
    "glow_lichen": lambda state: 7 * any(state[face] == "true" for face in block_drops.FACES),
    "sea_pickle": lambda state: (3 + 3 * int(state["pickles"])) * (state["waterlogged"] == "true"),
    "light": lambda state: int(state["level"]),
    "respawn_anchor": lambda state: 15 * int(state["charges"]) // 4,
    "vault": lambda state: 6 if state["vault_state"] == "inactive" else 12,
    "trial_spawner": lambda state: {"inactive": 0, "cooldown": 0, "waiting_for_players": 4}.get(
        state["trial_spawner_state"], 8
    ),
}

# The game shifts these sideways by their position. We undo the shift at the origin, which minecraft-data has.
SHIFT = {"bamboo": 0.25, "pointed_dripstone": 0.125}


class Shapes:
    """Numbers the distinct collision shapes, of which minecraft-data lists many more than once."""

    def __init__(self, data: Source) -> None:
        self._source = data.collision_shapes
        self.numbers: dict[tuple[ShapeBox, ...], int] = {(): 0, ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),): 1}

    def of_block(self, name: str) -> list[int]:
        keys = self._source["blocks"][name]
        return [
            self._number(key, SHIFT.get(name, 0.0)) for key in (keys if isinstance(keys, list) else [keys])
        ]

    def _number(self, key: int, shift: float) -> int:
        boxes = tuple(
            (x0 + shift, y0, z0 + shift, x1 + shift, y1, z1 + shift)
            for x0, y0, z0, x1, y1, z1 in self._source["shapes"][str(key)]
        )
        return self.numbers.setdefault(boxes, len(self.numbers))


def make(row: Row, game: Game, shapes: Shapes) -> Block:
    name, look_up = row["name"], game.blocks.look_up
    properties = {each["name"]: tuple(each.get("values", ("true", "false"))) for each in row["states"]}
    states = [
        dict(zip(properties, values, strict=True)) for values in itertools.product(*properties.values())
    ]
    light: Callable[[Values], int] = look_up(name, LIGHT, lambda _: row["emitLight"])
    item = look_up(name, PLACED_BY, name.replace("wall_", ""))
    return Block(
        id=row["id"],
        name=f"minecraft:{name}",
        title=row["displayName"],
        first_state=row["minStateId"],
        default_state=row["defaultState"],
        properties=tuple(properties.items()),
        shapes=_once_if_all_equal(shapes.of_block(name)),
        hardness=float(row["hardness"]),
        blast_resistance=float(row["resistance"]),
        needs_tool="harvestTools" in row,
        item=game.items.ids.get(item, 0),
        friction=look_up(name, FRICTION, 0.6),
        speed_factor=look_up(name, SPEED_FACTOR, 1.0),
        jump_factor=look_up(name, JUMP_FACTOR, 1.0),
        light=_once_if_all_equal([light(state) for state in states]),
        opacity=row["filterLight"],
        drops=block_drops.make(name, item, game),
    )


def _once_if_all_equal(values: list[int]) -> tuple[int, ...]:
    return tuple(values[:1] if len(set(values)) == 1 else values)
