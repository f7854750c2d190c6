"""A command block that a player sets up. Only an impulse block runs, once, when it is made always active."""

import json
import time
from typing import Any, NamedTuple

from gymcraft.commands.arguments.text_components import plain_name
from gymcraft.commands.blocks.boxes import replace_block
from gymcraft.commands.console import Console, Notice
from gymcraft.commands.data.block_data import block_data, kind_at, set_block_data
from gymcraft.commands.data.nbt_values import MAX_TEXT
from gymcraft.commands.errors import FailureMessage
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.formats.commands.permissions import GAMEMASTER
from gymcraft.formats.snbt import Byte, Long
from gymcraft.rules.words import component_of
from gymcraft.util.geometry import Cell, centre
from gymcraft.world.state.level import Level

IMPULSE = "command_block"

_MAX_OUTPUT = MAX_TEXT // 4  # which leaves room for its escapes
_YAWS = {"south": 0.0, "west": 90.0, "north": 180.0}  # any other has 270, as in the game
_BEHIND = {
    "down": (0, 1, 0), "up": (0, -1, 0), "north": (0, 0, 1),
    "south": (0, 0, -1), "west": (1, 0, 0), "east": (-1, 0, 0),
}  # fmt: skip


class CommandBlockSettings(NamedTuple):
    block: str
    command: str
    tracks_output: bool
    is_conditional: bool
    is_always_active: bool


def edit_command_block(console: Console, cell: Cell, settings: CommandBlockSettings) -> None:
    """The game would run the command in the next tick. Here it runs at once, even if no ticks pass."""
    level = console.level
    facing = level.rules.properties_of(level.state_at(cell))["facing"]
    properties = {"facing": facing, "conditional": str(settings.is_conditional).lower()}
    data = block_data(level, cell) or {}
    becomes_active = settings.is_always_active and not data.get("auto")
    data |= {
        "Command": settings.command,
        "SuccessCount": 0,
        "TrackOutput": Byte(settings.tracks_output),
        "auto": Byte(settings.is_always_active),
    }
    if not settings.tracks_output:
        data.pop("LastOutput", None)
    replace_block(level, cell, level.rules.state_of(settings.block, properties), data)
    if settings.block != IMPULSE or not becomes_active:
        return
    dx, dy, dz = _BEHIND[facing]
    if not settings.is_conditional or _has_succeeded(level, (cell[0] + dx, cell[1] + dy, cell[2] + dz)):
        _run(console, cell, facing, data)


def record_run(level: Level, cell: Cell, successes: int, output: object) -> None:
    """`output` is the text component of the last message, or None."""
    if kind_at(level, cell) != "command_block":  # its command has removed it
        return
    data = block_data(level, cell) or {}
    data |= {"SuccessCount": successes, "LastExecution": Long(level.header.tick)}
    data.pop("LastOutput", None)
    line = {"text": time.strftime("[%H:%M:%S] "), "extra": [output]}
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    if output is not None and len(text) <= _MAX_OUTPUT:
        data["LastOutput"] = text
    set_block_data(level, cell, data)


def _has_succeeded(level: Level, cell: Cell) -> bool:
    return kind_at(level, cell) == "command_block" and bool(
        (block_data(level, cell) or {}).get("SuccessCount")
    )


def _run(console: Console, cell: Cell, facing: str, data: dict[str, Any]) -> None:
    results: list[bool] = []
    source = CommandSourceStack(
        console,
        plain_name(str(data.get("CustomName", ""))) or "@",
        centre(cell),
        yaw=_YAWS.get(facing, 270.0),
        stores=(lambda is_success, _: results.append(is_success),),
        permission_level=GAMEMASTER,
    )
    messages = console.run(data["Command"], source).messages if data["Command"] else []
    if not console.rule("sendCommandFeedback"):
        messages = [each for each in messages if isinstance(each, FailureMessage)]
    kept = [each for each in messages if data["TrackOutput"] and not isinstance(each, Notice)]
    record_run(console.level, cell, sum(results), component_of(kept[-1]) if kept else None)
