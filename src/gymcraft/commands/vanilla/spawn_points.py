"""`spawnpoint` and `setworldspawn`."""

from gymcraft.commands.arguments.coordinates import require_in_bounds
from gymcraft.commands.data.nbt_values import java_number, to_float32
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.util.geometry import Cell, cell_of
from gymcraft.world.state.records import Entity

_PLACE = "[<pos:any_cell> [<angle:angle>]]"


@command(f"spawnpoint [<targets:players> {_PLACE}]")
def spawnpoint(
    source: CommandSourceStack,
    targets: list[Entity] | None = None,
    pos: Cell | None = None,
    angle: float = 0.0,
) -> int:
    targets = targets or [source.require_player()]
    cell = _checked_cell(source, pos, angle)
    for body in targets:
        player = source.level.player_of(body)
        player.spawn[:], player.has_spawn = cell, True
        source.console.notes_of(body)["spawn_angle"] = angle
    shown = java_number(to_float32(angle))
    return source.report_on(targets, "commands.spawnpoint.success", *cell, shown, OVERWORLD)


@command(f"setworldspawn {_PLACE}")
def setworldspawn(source: CommandSourceStack, pos: Cell | None = None, angle: float = 0.0) -> int:
    source.level.header.spawn[:] = cell = _checked_cell(source, pos, angle)
    source.report("commands.setworldspawn.success", *cell, java_number(to_float32(angle)))
    return 1


def _checked_cell(source: CommandSourceStack, pos: Cell | None, angle: float) -> Cell:
    require_in_bounds(source.level, pos or source.position, "argument.pos.outofbounds")
    if angle:
        source.console.report_no_effect("the angle of a spawn point")
    return pos or cell_of(source.position)
