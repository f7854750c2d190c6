"""The toast and the sound of a finished job."""

import json
import time
from contextlib import suppress
from pathlib import Path

from gymcraft.assistant.packs.layout import TOAST_PACK, folder_for, mcmeta_for
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.translations import LANGUAGES, phrase
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.game import RemoteGame
from gymcraft.util.files import make_folders, write_atomically

_REVOKE_DELAY = 0.25  # seconds; the client shows no toast for what is revoked in the tick that granted it
_STRICT_START = 5023  # the data version of 26.3, from which an advancement that fails to load stops the start
_NEVER = {"never": {"trigger": "minecraft:impossible"}}


def notify_done(game: RemoteGame, player: str, language: str, settings: Settings) -> None:
    if settings.game.sound:
        game.commands.change(
            f"execute at {player} run playsound minecraft:entity.player.levelup master {player} ~ ~ ~"
        )
    if settings.game.toast and not _show_toast(game, player, language):
        text = json.dumps({"text": phrase("done", language), "color": "green"}, ensure_ascii=False)
        game.commands.change(f"title {player} actionbar {text}")


def _show_toast(game: RemoteGame, player: str, language: str) -> bool:
    """Whether it was shown, which needs its pack to be loaded. A toast is not worth a reload."""
    if not game.folder:
        return False
    pack = game.folder.world / "datapacks" / TOAST_PACK
    was_there = pack.is_dir()
    with suppress(OSError):  # the world's folder may be read-only
        _write_pack(pack, game.dialect)
    if not was_there:
        return False
    what = f"{player} only gymcraft_toast:done_{language}"
    reply = game.commands.change(f"advancement grant {what}", "Granted")
    is_granted = reply.startswith("Granted")
    if is_granted or "already" in reply:  # an earlier run may have ended before it revoked it
        time.sleep(_REVOKE_DELAY)
        game.commands.change(f"advancement revoke {what}")
    return is_granted


def _write_pack(pack: Path, dialect: Dialect) -> None:
    """Writes the toast pack, with an advancement per language. It loads at the next start or reload."""
    if dialect.data_version >= _STRICT_START:
        return
    inside = f"data/gymcraft_toast/{folder_for(dialect, 'advancement')}"
    files = {"pack.mcmeta": mcmeta_for(dialect, "The toast of GymCraft's assistant")}
    files[f"{inside}/root.json"] = json.dumps({"criteria": _NEVER})  # with no display, it makes no tab
    for language in LANGUAGES:
        display = {
            "icon": {"id" if dialect.item_components else "item": "minecraft:nether_star"},
            "title": {"text": phrase("done", language)},
            "description": {"text": "GymCraft"},
            "frame": "goal",
            "show_toast": True,
            "announce_to_chat": False,
            "hidden": True,
        }
        toast = {"parent": "gymcraft_toast:root", "criteria": _NEVER, "display": display}
        files[f"{inside}/done_{language}.json"] = json.dumps(toast)
    for name, text in files.items():
        path, data = pack / name, text.encode()
        if not path.is_file() or path.read_bytes() != data:
            make_folders(path.parent)
            write_atomically(path, data)
