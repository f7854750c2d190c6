"""The side effects of a reload, which need approval."""

from contextlib import suppress

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.layout import TOAST_PACK
from gymcraft.assistant.packs.pack import Pack, all_packs
from gymcraft.assistant.translations import join_phrases
from gymcraft.formats import nbt
from gymcraft.remote.data_packs import available_packs, listed_as
from gymcraft.remote.dialect import flavours
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.rules.catalog.files import DATA_ERRORS
from gymcraft.util.errors import GymCraftError


def reload_risk(job: Job) -> str:
    """Why the owner must approve a reload, in the job's language, or "" if it is harmless.

    It is also "" where there is no way to run commands, since no reload can be sent.
    """
    return join_phrases(reload_reasons(job), job.language)


def reload_reasons(job: Job) -> list[str]:
    """The parts of `reload_risk`."""
    if not job.game.can_run_commands:
        return []
    reasons = []
    packs = new_packs(job)
    flavour = job.game.dialect.flavour
    if not flavours()[flavour].loads_mods:
        reasons.append(job.phrase("reload_plugins"))
    elif flavour != "vanilla":
        reasons.append(job.phrase("reload_mods"))
    if packs:
        names = job.phrase("comma").join(name.removeprefix("file/") for name in packs)
        reasons.append(job.phrase("reload_new_packs", packs=names))
    return reasons


def new_packs(job: Job) -> list[str]:
    """Other people's packs that a reload may turn on, as `file/NAME`.

    Only level.dat tells a new pack from a disabled one, so one that was both added and disabled since the
    last save counts as new. With no folder, every pack that is off does.
    """
    folder, commands = job.game.folder, job.game.commands
    if not folder:
        return available_packs(commands)
    known = _saved_packs(folder, "Enabled", "Disabled")
    unknown = [pack for pack in all_packs(folder) if f"file/{pack.name}" not in known]
    names = {f"file/{pack.name}" for pack in unknown if is_foreign_pack(pack)}
    if names:
        with suppress(GymCraftError):  # if the server is down, level.dat is the best source
            names -= listed_as(commands, "enabled", names)
    return sorted(names)


def is_pack_disabled(job: Job, pack: Pack) -> bool:
    """Whether the pack is there and not enabled. It asks the server."""
    name, commands = f"file/{pack.name}", job.game.commands
    if listed_as(commands, "available", [name]):
        return True
    was_off = was_disabled(job, pack)  # Paper cuts a long list short
    return was_off and pack.path.exists() and not listed_as(commands, "enabled", [name])


def was_disabled(job: Job, pack: Pack) -> bool:
    """Whether the pack was disabled when the world was last saved."""
    return f"file/{pack.name}" in _saved_packs(job.game.require_folder("a data pack"), "Disabled")


def _saved_packs(folder: GameFolder, *states: str) -> set[str]:
    """The packs that level.dat lists as Enabled or as Disabled."""
    with suppress(*DATA_ERRORS):
        packs = nbt.field(nbt.field(nbt.read(folder.world / "level.dat"), "Data", dict), "DataPacks", dict)
        return {str(name) for key in states for name in nbt.field(packs, key, list, [])}
    return set()


def is_foreign_pack(pack: Pack) -> bool:
    if pack.name == TOAST_PACK:
        return False
    try:
        return pack.read("pack.mcmeta") is not None and not pack.is_ours()
    except GymCraftError:  # the game may read what we cannot
        return True
