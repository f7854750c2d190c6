"""Puts a command block or a structure block into the world for a moment, so that the bot can use it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.remote.blocks.cleanup import Cleanup
from gymcraft.remote.blocks.structure_blocks import free_spots, swap_command
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.lan.connection import BOT_HEIGHT, Visit
from gymcraft.remote.world.geometry import format_position
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell


@contextmanager
def borrowed_block(
    commands: CommandRunner, cleanup: Cleanup, visit: Visit, block: str, dimension: str, spots: Iterable[Cell]
) -> Iterator[tuple[Cell, str]]:
    """Yields the first of the spots that is free, and the block that it held. Hold the commands' lock.

    The game takes the packets for such a block only from a player in creative mode, in the same dimension.
    """
    for spot, filler in free_spots(Probe(commands, dimension), list(spots)):
        with cleanup.afterwards([swap_command(dimension, spot, block, filler)]):
            commands.change(swap_command(dimension, spot, filler, block))
            if commands.passes(f"in {dimension} if block {format_position(spot)} {block}"):
                with _in_creative_mode(commands, visit, dimension, spot):
                    yield spot, filler
                return
    raise GymCraftError(f"there is no free spot nearby for a {block.replace('_', ' ')}")


@contextmanager
def _in_creative_mode(commands: CommandRunner, visit: Visit, dimension: str, spot: Cell) -> Iterator[None]:
    try:
        if dimension != OVERWORLD:
            commands.change(f"execute in {dimension} run tp @s {spot[0]} {BOT_HEIGHT} {spot[2]}")
        commands.change("gamemode creative")
        yield
    finally:
        with suppress(UnreachableError, LostReplyError):  # the next visit begins with the same commands
            commands.change("gamemode spectator")
            if dimension != OVERWORLD:
                commands.change(visit.go_home)
