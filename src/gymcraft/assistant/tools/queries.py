"""Helpers shared by the read-only tools: locating the player, the guests' range limit, and formatting."""

from gymcraft.assistant.job import Job, RefusedError
from gymcraft.formats.commands.source import OVERWORLD, Location
from gymcraft.remote.world import entities
from gymcraft.remote.world.geometry import compass, format_position
from gymcraft.rules.ids import short
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Cell, cell_of

GUEST_REACH = 32


def require_live_game(job: Job) -> None:
    if problem := job.game.commands.problem:
        raise GymCraftError(
            f"there is no live data: {problem}. scan_blocks with a position can still read the save"
        )


def online_player(job: Job, player: str) -> str:
    require_live_game(job)
    return job.player(player)


def locate(job: Job, player: str) -> tuple[str, Location]:
    name = online_player(job, player)
    return name, job.game.world.location(name)


def centre_of(job: Job, position: list[float]) -> tuple[str, Cell]:
    """The asker's dimension, and the position or else theirs. Given a position, the owner needs no player."""
    given = cell_at(position) if position else None
    require_live_game(job)
    try:
        location = locate(job, "")[1]
    except GymCraftError:
        if not given or job.asker.is_guest:
            raise
        return OVERWORLD, given
    return location.dimension, given or cell_of(location.position)


def cell_at(position: list[float]) -> Cell:
    if len(position) != 3:
        raise BadInputError("a position is [x, y, z]")
    return cell_of(position)


def check_guest_range(job: Job, distance: float) -> None:
    if job.asker.is_guest and distance > GUEST_REACH:
        raise RefusedError(f"only operators may look further than {GUEST_REACH} blocks from where they stand")


def facing(location: Location) -> str:
    tilt = " and down" if location.pitch > 30 else " and up" if location.pitch < -30 else ""
    yaw = round(location.yaw + 180) % 360 - 180
    return f"{compass(location.yaw)}{tilt} (yaw {yaw}, pitch {round(location.pitch)})"


def entity_line(job: Job, entity: entities.EntityInfo, distance: str) -> str:
    notes = entity.outward_notes if job.asker.is_guest else entity.notes
    return ", ".join([f"{short(entity.kind)} at {format_position(entity.position)}", distance, *notes])
