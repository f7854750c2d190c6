"""Runs a command that the chat cannot carry, because of its length or its characters, in a command block."""

import bisect
import functools
import time

from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.formats.java.packets import PacketError, parse_json
from gymcraft.remote.blocks.cleanup import Cleanup
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.lan.borrowed_block import borrowed_block
from gymcraft.remote.lan.connection import Visit
from gymcraft.remote.lan.messages import GameMessage, read_message
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.nbt_reader import read_full_nbt
from gymcraft.util.errors import GymCraftError

MAX_LENGTH = 32_500

_HEIGHTS = range(308, 0, -8)  # from the top, where players seldom are
_IMPULSE, _TRACK_OUTPUT, _ALWAYS_ACTIVE = 2, 1, 4
_WAIT_SECONDS, _TICK_SECONDS = 30.0, 0.05


def run_in_command_block(
    commands: CommandRunner, cleanup: Cleanup, visit: Visit, command: str, *, needs_reply: bool
) -> list[GameMessage]:
    """A command block keeps only the last message. Without `needs_reply` that is only a failure's."""
    x, z = visit.home
    if not _wait_until(commands, f"if loaded {x} 64 {z}"):
        raise GymCraftError("the command needs a command block, and the chunk below the bot is not loaded")
    spots = [(x, y, z) for y in _heights_in(visit)]
    with borrowed_block(commands, cleanup, visit, "command_block", OVERWORLD, spots) as (spot, _):
        visit.feedback.turn(needs_reply)
        reply = visit.client.request(
            "update_command_block",
            ("advMode.",),
            location=spot,
            command=command,
            mode=_IMPULSE,
            flags=_TRACK_OUTPUT | _ALWAYS_ACTIVE,
        )
        if reply.key == "advMode.notEnabled":
            raise GymCraftError(
                "the command needs a command block, and the server has them turned off; "
                "set enable-command-block=true in server.properties"
            )
        if not reply.key.startswith("advMode.setCommand.success"):
            raise GymCraftError(f"the command needs a command block, and the game says: {reply.text:.200}")
        try:
            return _output_of(commands, f"block {format_position(spot)}")
        except UnreachableError as error:
            raise LostReplyError(f"{error}; the command may have run") from None


@functools.lru_cache(maxsize=1)
def _heights_in(visit: Visit) -> range:
    """Those that the world has. The sandbox is lower than the game's world, as a data pack's may be."""
    x, z = visit.home

    def has_height(y: int) -> bool:
        failures = [each.key for each in visit.client.run(f"data get block {x} {y} {z}") if each.is_failure]
        return failures in ([], ["commands.data.block.invalid"])

    return _HEIGHTS[bisect.bisect_left(_HEIGHTS, True, key=has_height) :] or _HEIGHTS


def _output_of(commands: CommandRunner, block: str) -> list[GameMessage]:
    if not _wait_until(commands, f"if data {block} LastExecution"):
        raise LostReplyError(
            "the command block has not run, as the game does not tick; the command may still run"
        )
    if not commands.passes(f"if data {block} LastOutput"):
        return []
    return [_last_output(read_full_nbt(lambda line, _: commands.query(line), block, "LastOutput"))]


def _wait_until(commands: CommandRunner, condition: str) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not commands.passes(condition):
        if time.monotonic() > deadline:
            return False
        time.sleep(_TICK_SECONDS / 2)
    return True


def _last_output(stored: object) -> GameMessage:
    """It is the time, with the message as its child. Up to 1.21.4 it is stored as JSON."""
    try:
        match parse_json(stored) if isinstance(stored, str) else stored:
            case {"extra": [message]}:
                return read_message(message)
    except PacketError:
        pass
    raise LostReplyError("the command has run in a command block, whose output cannot be read")
