"""What the tools that see have in common: from whose place they look, how far they may, and some wording."""

from gymcraft.assistant.job import Job, RefusedError
from gymcraft.formats.commands.source import Location
from gymcraft.remote.world import entities
from gymcraft.remote.world.geometry import compass, spelt
from gymcraft.rules.ids import short
from gymcraft.util.errors import GymCraftError

GUEST_REACH = 32


def need_rcon(job: Job) -> None:
    if job.game.can_run_commands:
        return
    is_client = job.game.folder and job.game.folder.is_client
    cure = "a dedicated server; single player has no RCON" if is_client else "RCON; run gymcraft doctor"
    raise GymCraftError(f"live data needs {cure}. scan_blocks with a position can still read the save")


def online_player(job: Job, player: str) -> str:
    need_rcon(job)
    return job.player(player)


def locate(job: Job, player: str) -> tuple[str, Location]:
    name = online_player(job, player)
    return name, job.game.world.location(name)


def keep_near(job: Job, distance: float) -> None:
    if job.asker.is_guest and distance > GUEST_REACH:
        raise RefusedError(f"only operators may look further than {GUEST_REACH} blocks from where they stand")


def facing(stand: Location) -> str:
    tilt = " and down" if stand.pitch > 30 else " and up" if stand.pitch < -30 else ""
    return (
        f"{compass(stand.yaw)}{tilt} (yaw {round(stand.yaw + 180) % 360 - 180}, pitch {round(stand.pitch)})"
    )


def entity_line(job: Job, entity: entities.EntityInfo, distance: str) -> str:
    notes = entity.outward_notes if job.asker.is_guest else entity.notes
    return ", ".join([f"{short(entity.kind)} at {spelt(entity.position)}", distance, *notes])
