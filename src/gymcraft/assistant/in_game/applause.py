"""The toast and the sound of a finished job."""

import json
import time

from gymcraft._files import write_atomically
from gymcraft.assistant.packs.layout import folder_for, mcmeta_for
from gymcraft.assistant.phrases import LANGUAGES, phrase
from gymcraft.assistant.settings import Settings
from gymcraft.remote.data_packs import reload
from gymcraft.remote.game import Game

PACK = "gymcraft-toast"

_MOMENT = 0.25  # seconds; the client shows no toast for what is revoked in the tick that granted it
_NEVER = {"never": {"trigger": "minecraft:impossible"}}


def applaud(game: Game, player: str, language: str, settings: Settings) -> None:
    if settings.game.sound:
        game.commands.change(
            f"execute at {player} run playsound minecraft:entity.player.levelup master {player} ~ ~ ~"
        )
    if settings.game.toast:
        what = f"{player} only gymcraft_toast:done_{language}"
        with game.commands.lock:
            _install(game)
            game.commands.change(f"advancement grant {what}")
        time.sleep(_MOMENT)
        game.commands.change(f"advancement revoke {what}")


def _install(game: Game) -> None:
    """A pack with an advancement for each language. A new title would cost a reload, so they are fixed."""
    pack, dialect = game.need_folder("a toast").world / "datapacks" / PACK, game.dialect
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
    wanted = {pack / name: text.encode() for name, text in files.items()}
    if stale := [path for path, data in wanted.items() if not path.is_file() or path.read_bytes() != data]:
        for path in stale:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, wanted[path])
        reload(game.commands)
