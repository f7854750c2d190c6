"""Finds out a server's version and flavour, from its files or by asking it."""

import dataclasses
import re
from contextlib import suppress
from typing import NamedTuple

from gymcraft.formats import nbt
from gymcraft.remote.dialect import Dialect, dialect_of, flavours, is_known, version_probes
from gymcraft.remote.errors import UnreachableError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import first_lines
from gymcraft.remote.rcon.connection import RconConnection
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.text import read_text

_UNDETECTED = "cannot find out Minecraft's version; set game.version in the settings"
_IN_LOG = re.compile(
    r"Starting (?:integrated )?minecraft server version (.{1,40})$"
    r"|Loading Minecraft (.{1,40}) with \w+ Loader"
)
_IN_LAUNCHER = [  # Prism and MultiMC; then a version's own file, as the other launchers write it
    r'"uid":\s*"net\.minecraft",[^{}]*?"version":\s*"([^"]+)"',
    r'"version":\s*"([^"]+)",[^{}]*?"uid":\s*"net\.minecraft"',
    r'"(?:inheritsFrom|clientVersion)":\s*"([^"]+)"',
    r'"--fml\.mcVersion",\s*"([^"]+)"',
    r'"id":\s*"([0-9]+\.[0-9]+(?:\.[0-9]+)?)["-]',
]
_VERSION_REPLY = re.compile(r"name = (.{1,40}?)\s*data = ([0-9]+).*pack_data = ([0-9]+)(?:\.([0-9]+))?", re.S)


class _VersionInfo(NamedTuple):
    """The version information from one source. Any field may be empty."""

    version: str = ""
    flavour: str = ""
    data_version: int = 0


def detect(folder: GameFolder | None, connection: RconConnection, given: str) -> Dialect:
    """The server is asked only for what its folder does not tell. A `given` version wins."""
    version, flavour, data_version = _in_folder(folder) if folder else _VersionInfo()
    if given:
        version, data_version = given, 0
    if not version:
        if connection.problem:
            raise GymCraftError(_UNDETECTED)
        return _ask_version(connection, flavour or _ask_flavour(connection))
    with suppress(UnreachableError):
        flavour = flavour or _ask_flavour(connection)
        if not is_known(version) and not given:
            return _refine(connection, dialect_of(version, flavour, data_version))
    return dialect_of(version, flavour or "vanilla", data_version)


def detect_in_folder(folder: GameFolder, given: str) -> Dialect:
    """For a game that cannot be asked."""
    version, flavour, data_version = _in_folder(folder)
    if not (given or version):
        raise GymCraftError(_UNDETECTED)
    return dialect_of(given or version, flavour or "vanilla", 0 if given else data_version)


def _in_folder(folder: GameFolder) -> _VersionInfo:
    """The log and the launcher tell what runs now, and level.dat what last saved the world."""
    fresh, saved = _in_launcher(folder) if folder.is_client else _VersionInfo(), _in_level(folder)
    if not fresh.version:
        fresh = _in_log(folder)
    best = fresh if is_known(fresh.version) or not saved.version else saved
    return best._replace(flavour=fresh.flavour or saved.flavour)


def _ask_flavour(connection: RconConnection) -> str:
    connection.open()
    if connection.prefixes.first:
        return "paper"
    for name, flavour in flavours().items():
        if flavour.probe and re.search(flavour.probe_reply, connection.probe(flavour.probe)):
            return name
    return "vanilla"


def _ask_version(connection: RconConnection, flavour: str) -> Dialect:
    """Probes from the oldest version up, so that a mod's command with a newer one's name does not mislead."""
    (version, _), *later = version_probes()
    for name, probe in later:
        if not (reply := connection.probe(probe)):
            raise GymCraftError(_UNDETECTED)
        if re.search(r"<--\[HERE\]|Unknown command", reply):
            break
        version = name
    return _refine(connection, dialect_of(version, flavour))


def _refine(connection: RconConnection, guess: Dialect) -> Dialect:
    if not guess.version_command:
        return guess
    return parse_version_reply(connection.probe("version"), guess.flavour) or guess


def parse_version_reply(reply: str, flavour: str) -> Dialect | None:
    """Parses the reply to `version`, which has the pack format even of an unknown version."""
    if not (found := _VERSION_REPLY.search(reply)):
        return None
    dialect = dialect_of(found[1], flavour, int(found[2]))
    return dataclasses.replace(dialect, pack_format=(int(found[3]), int(found[4] or 0)))


def _in_log(folder: GameFolder) -> _VersionInfo:
    texts = [line.text for line in first_lines(folder.log) if line.level == "INFO"]
    version = next((found[1] or found[2] for text in texts if (found := _IN_LOG.match(text))), "")
    named = (name for name, each in flavours().items() if any(map(re.compile(each.log).match, texts)))
    return _VersionInfo(version, next(named, ""))


def _in_level(folder: GameFolder) -> _VersionInfo:
    for name in ("level.dat", "level.dat_old"):  # the first is gone for a moment in each save
        with suppress(OSError, GymCraftError):
            data = nbt.field(nbt.read(folder.world / name), "Data", dict)
            version = nbt.field(nbt.field(data, "Version", dict), "Name", str)
            brands = nbt.field(data, "ServerBrands", list, [])  # every brand that has run the world
            brand = str(brands[-1]).lower() if brands else ""
            flavour = next((name for name, each in flavours().items() if brand in each.brands), "")
            return _VersionInfo(version, flavour, nbt.field(data, "DataVersion", int))
    return _VersionInfo()


def _in_launcher(folder: GameFolder) -> _VersionInfo:
    for path in (folder.root.parent / "mmc-pack.json", folder.root / f"{folder.root.name}.json"):
        with suppress(BadInputError):
            text = read_text(path).text
            version = next((found[1] for each in _IN_LAUNCHER if (found := re.search(each, text))), "")
            named = (name for name, each in flavours().items() if any(f'"{b}' in text for b in each.brands))
            return _VersionInfo(version, next(named, "vanilla"))
    return _VersionInfo()
