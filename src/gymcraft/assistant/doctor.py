"""Diagnoses a server without changing it, and suggests a fix for each problem."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gymcraft.assistant.in_game.access import check_accounts
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.translations import phrase
from gymcraft.formats.java.packets import UNTESTED, VERSIONS
from gymcraft.remote.dialect import flavours, is_known
from gymcraft.remote.errors import NotOpenToLanError, WrongPasswordError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import chat_in, last_lines
from gymcraft.remote.game import RemoteGame
from gymcraft.remote.lan.client import BOT_NAMES
from gymcraft.remote.rcon.connection import HOW_TO_TURN_ON, listens_everywhere
from gymcraft.util.errors import GymCraftError

SHORTEST_PASSWORD = 12

_RESTART = "in server.properties, and restart the server"


class Diagnosis(NamedTuple):
    status: Literal["ok", "warn", "fail"]
    topic: str
    text: str
    cure: str = ""


Diagnoses = Iterator[Diagnosis]


def diagnose(game: RemoteGame, settings: Settings, player: str = "") -> list[Diagnosis]:
    """The first finding is about the connection. `player` is the one for whom requests will be made."""
    diagnoses = _run_check("lan", _check_lan(game)) if game.is_lan else _run_check("rcon", _check_rcon(game))
    is_live = diagnoses[0].status == "ok"
    if is_live or game.folder:
        diagnoses += _run_check("version", _check_version(game))
    if is_live:
        diagnoses += _run_check("player", _check_player(game, player))
    if game.is_lan and not game.folder:
        text = "An address alone gives no configs, data packs, mods' recipes or blocks in bulk."
        cure = "Run on the game's machine, with --game for single player, or add --server DIR."
        return [*diagnoses, Diagnosis("warn", "folder", text, cure)]
    if not (folder := game.folder):
        text = "RCON alone gives no game chat, configs, data packs, mods' recipes or blocks in bulk."
        cure = "Run on the server's machine, with --server DIR."
        return [*diagnoses, Diagnosis("warn", "folder", text, cure)]
    if folder.is_client:
        return diagnoses + _run_check("world", _check_save(folder))
    diagnoses += _run_check("properties", _check_properties(game, folder))
    diagnoses += _run_check("online-mode", _check_online_mode(game, settings))
    diagnoses += _run_check("log", _check_log(folder, settings.game.chat_pattern))
    diagnoses += _run_check("ops", _check_operators(folder, settings.safety.operator_level, player))
    if game.is_lan:  # which reads blocks by a structure block
        return diagnoses
    return diagnoses + _run_check("regions", _check_regions(folder))


def _run_check(topic: str, check: Diagnoses) -> list[Diagnosis]:
    """Turns an error into a diagnosis, so that the other checks still run. Messages read "cause; fix"."""
    try:
        return list(check)
    except (GymCraftError, OSError) as error:
        cause, _, cure = str(error).partition("; ")
        topic = "password" if isinstance(error, WrongPasswordError) else topic
        return [Diagnosis("fail", topic, cause, cure)]


def _check_lan(game: RemoteGame) -> Diagnoses:
    problem = game.commands.problem
    if isinstance(problem, NotOpenToLanError):
        text = "No world is open to LAN, so commands are shown for pasting. Recipes, configs and packs work."
        yield Diagnosis("warn", "lan", text, f"To go live: {str(problem).partition('; ')[2]}.")
        return
    if problem:
        raise problem
    yield Diagnosis(
        "ok", "lan", f"Joined, and may run commands. Players online: {len(game.world.players())}."
    )
    if host := game.world.host():
        yield Diagnosis("ok", "host", f"{host} is the host, and may use the assistant in the game.")
        cause, _, cure = phrase("lan_is_open", "en").partition(". ")
        yield Diagnosis("warn", "exposure", f"{cause}.", cure)
    elif not game.folder:
        cause, _, cure = phrase("no_host", "en").partition(". ")
        yield Diagnosis("warn", "host", f"{cause}.", cure)
    if game.dialect.version in [VERSIONS[protocol] for protocol in UNTESTED]:
        text = f"Joining Minecraft {game.dialect.version} has not been tested against any server."
        yield Diagnosis("warn", "protocol", text, "Please report whether it works.")


def _check_rcon(game: RemoteGame) -> Diagnoses:
    if game.folder and not game.can_run_commands:
        cure = f"To turn it on, {HOW_TO_TURN_ON}."
        yield Diagnosis("fail", "rcon", "RCON is off, so no command can be run.", cure)
    else:
        online = len(game.world.players())
        yield Diagnosis("ok", "rcon", f"RCON answers and takes the password. Players online: {online}.")


def _check_version(game: RemoteGame) -> Diagnoses:
    dialect = game.dialect
    text = f"Minecraft {dialect.version}, {dialect.flavour}."
    if not is_known(dialect.version):
        text += " GymCraft does not know this version, and takes it for the nearest that it does."
        yield Diagnosis("warn", "version", text, "Upgrade GymCraft, or set game.version in the settings.")
    elif game.can_run_commands and not game.is_lan:
        yield Diagnosis("ok", "version", f"{text} {flavours()[dialect.flavour].note}")
    else:
        yield Diagnosis("ok", "version", text)


def _check_player(game: RemoteGame, player: str) -> Diagnoses:
    online = list(game.world.players())
    names = [name for name in online if not player or name.lower() == player.lower()]
    if names:
        location = game.world.location(names[0])
        x, y, z = location.position
        yield Diagnosis("ok", "player", f"{names[0]} is at {x:.0f} {y:.0f} {z:.0f} in {location.dimension}.")
    else:
        text = f"{player} is not online." if player else "Nobody is online, so no player's data was read."
        yield Diagnosis("warn", "player", text, "Join the game, and check again.")


def _check_save(folder: GameFolder) -> Diagnoses:
    yield Diagnosis("ok", "world", f"Data packs go to the save that was played last, {folder.world.name}.")


def _check_properties(game: RemoteGame, folder: GameFolder) -> Diagnoses:
    has_rcon, known = game.can_run_commands and not game.is_lan, folder.properties()
    if has_rcon and 0 < len(known.get("rcon.password", "")) < SHORTEST_PASSWORD:
        cure = f"Set an rcon.password of {SHORTEST_PASSWORD} characters or more {_RESTART}."
        yield Diagnosis("warn", "password", "The RCON password is short, and guesses are not limited.", cure)
    if has_rcon and listens_everywhere(known):
        text = "RCON listens on every address (0.0.0.0), and sends its password in the clear."
        cure = "Close rcon.port in the firewall, and never forward it."
        yield Diagnosis("warn", "exposure", text, cure)
    if has_rcon and known.get("broadcast-rcon-to-ops", "true").lower() == "true":
        text = "Operators see a line in their chat for each change that the assistant makes."
        cure = f"For a quiet chat, set broadcast-rcon-to-ops=false {_RESTART}."
        yield Diagnosis("warn", "broadcast", text, cure)


def _check_online_mode(game: RemoteGame, settings: Settings) -> Diagnoses:
    checked_by, problem = check_accounts(game, settings.safety)
    if problem:
        cause, _, cure = phrase(problem, "en").partition(". ")
        yield Diagnosis("fail", "online-mode", f"{cause}.", cure)
    elif checked_by == "sandbox":
        text = "online-mode is off. Requests in the chat are served only because this is a sandbox."
        yield Diagnosis("warn", "online-mode", text, f"On a real server, set online-mode=true {_RESTART}.")
    elif checked_by == "Velocity":
        yield Diagnosis("ok", "online-mode", "online-mode is off, and Velocity checks players' accounts.")
    elif checked_by != "server":
        text = "online-mode is off behind a proxy. Whoever reaches the server directly can take any name."
        yield Diagnosis("warn", "online-mode", text, "Let only the proxy reach server-port.")


def _check_log(folder: GameFolder, pattern: str) -> Diagnoses:
    lines = last_lines(folder.log)
    heard = sum(bool(chat_in(line, pattern)) for line in lines)
    is_chat = any(line.thread.startswith("Async Chat Thread") or chat_in(line) for line in lines)
    if not lines:
        text = "logs/latest.log is missing, empty or unreadable, so chat and data packs' errors are not seen."
        cure = "Start the server, and run GymCraft as a user who may read its files."
        yield Diagnosis("fail", "log", text, cure)
    elif not any(line.level for line in lines):
        text = "The lines of logs/latest.log do not begin with [time] [thread/LEVEL], so chat is not seen."
        yield Diagnosis("fail", "log", text, "Start the server without a log4j configuration of your own.")
    elif is_chat and not heard:
        cure = "Set game.chat_pattern in the settings to match it; see docs/connecting.md."
        yield Diagnosis("warn", "log", "The log has chat in a form that is not understood.", cure)
    else:
        yield Diagnosis("ok", "log", f"logs/latest.log can be read. Recent lines of chat in it: {heard}.")


def _check_operators(folder: GameFolder, level: int, player: str) -> Diagnoses:
    names = [each.name for each in folder.operators() if each.level >= level and each.name not in BOT_NAMES]
    if not names or (player and player.lower() not in map(str.lower, names)):
        text = f"{player + ' is no' if player else 'Nobody is an'} operator of level {level}."
        yield Diagnosis("warn", "ops", text, f"Run op {player or 'NAME'} in the server's console.")
    else:
        yield Diagnosis("ok", "ops", f"These may use the assistant in the game: {', '.join(names)}.")


def _check_regions(folder: GameFolder) -> Diagnoses:
    places = ("region", "dimensions/minecraft/overworld/region")
    if count := sum(1 for place in places for _ in folder.world.glob(f"{place}/r.*.mca")):
        yield Diagnosis("ok", "regions", f"Blocks are read from region files. The overworld has {count}.")
    else:
        text = f"{folder.world} has no .mca files, so blocks cannot be read in bulk or saved for undo."
        cure = "Check level-name in server.properties, and let the server save once."
        yield Diagnosis("warn", "regions", text, cure)
