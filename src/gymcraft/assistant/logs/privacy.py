"""Hides what a log holds that the model must not see: secrets, addresses, private messages and codes."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from gymcraft.assistant.chat_keywords import spellings_of
from gymcraft.assistant.logs.records import Record
from gymcraft.assistant.safety.secret_detection import without_tokens
from gymcraft.assistant.safety.secret_names import names_auth, secret_ending
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import chat_in
from gymcraft.util.errors import GymCraftError

HIDDEN, ADDRESS = "<hidden>", "<address>"

# Plugins name their commands freely, so the arguments of all but these are hidden.
_PUBLIC_COMMANDS = (
    "clear|clone|datapack|difficulty|deop|effect|enchant|fill|forceload|function|gamemode|gamerule|give|kill"
    "|locate|op|place|reload|setblock|summon|teleport|tick|time|tp|weather|whitelist|worldborder"
)
_PRIVATE_COMMANDS = (
    "e?(?:msg|tell|w|whisper|m|t|pm|r|reply|mail)|message|dm|teammsg|tm|tellraw"
    "|l|log|login|reg|register|unregister|changepass(?:word)?|cp|authme|auth|2fa"
)
_PLAYER = r"(?:\[[^\]]{0,30}\] ?){0,3}[~.]?(?!\d+\b)\w{1,20}"  # with titles
# All that follows one of these in its line is hidden.
_BEFORE_PRIVATE = re.compile(
    r"(?:issued server|ran|executed|used|running) command:? ['\"]?"
    rf"(?!/?(?:minecraft:)?(?:{_PUBLIC_COMMANDS}) )/\S+ "
    rf"|(?<![\w/.:])/(?:\w+:)?(?:{_PRIVATE_COMMANDS}) |\brun (?:{_PRIVATE_COMMANDS}) "
    r"|(?-i:\[CHAT\] )"  # a client logs all that its player sees
    r"|whispers?(?: to \S+)?: |悄悄地?对\S{1,40}说[:：]"
    rf"|[\[(]{_PLAYER} (?:->|→|➡|»|>>) {_PLAYER}[\])]"
    rf"|^{_PLAYER} (?:->|→) {_PLAYER}: "
    r"|\[(?:(?:social|command|chat)? ?spy|ss|pm|dm|msg|mail|whisper|private)\]"
    r"|\[(?:party|staff|team|guild|admin) ?(?:chat)?\]",
    re.IGNORECASE,
)
_ANSWER = re.compile(rf"(?i)(?:{'|'.join(spellings_of('yes', 'always', 'no'))})\W*\d{{6}}")
_CODE = re.compile(r"(?<![\d.])\d{6}(?!\d)")

_SETTING = re.compile(
    r"(?<![\w.-])([\w.-]{1,80}(?: [Kk]ey| ID)?)"
    r"""(?:\\?["']?[ \t]*[:=：]| (?:is|was|set to)\b:?| (?=["']))[ \t]*"""
    r"|(?<![\w-])(--[\w-]{1,80}),? "
)
_VALUE = re.compile(
    r""""[^"]*"|'[^']*'|\[[^\]]*\]|(?:Bearer |Basic |Bot |Token |Digest )?[^\s]+?(?=[,;)\]}]*(?:\s|$))"""
)
_PASSWORD = re.compile(r"(?i)pass(?:word|wd|phrase)s?$")
_WORDS = re.compile(r"(?: [^\s,;(=:]+(?=[\s,;]|$))*")
_SESSION = re.compile(r"(?i)session[ _-]?id|xuid|client_?id")
_PROSE = re.compile(
    r"(?i)(?:not|invalid|missing|empty|null|incorrect|wrong|expired|required|true|false|yes|no)\W*"
)
_BARE_SECRET = re.compile(
    r"(?i)\b(?:password|token|secret|api key|(?:enter the|your|verification|link) code(?: is|:)?) "
    r"((?=[^\s:]*\d)[^\s:]{4,})(?!\S)"
)

# Links to these help with an error. Any other may be private, as a plugin's link to its web editor is.
_PUBLIC_SITES = (
    r"(?:github|gitlab|modrinth|curseforge|mojang|minecraftservices|java)\.com|papermc\.io|aka\.ms"
    r"|(?:fabricmc|neoforged|minecraftforge|minecraft)\.net|(?:spigotmc|quiltmc)\.org"
)
_LINK = re.compile(rf"""(?<=\w://)(?!/|(?:[\w-]+\.)*(?:{_PUBLIC_SITES})(?![\w.@:-]))[^\s"')\]]+""")
_DOMAINS = "com|net|org|xyz|top|fun|pro|host|link|dev|local|lan|info|edu|app|cloud|(?!kt|js|ts|py|zs)[a-z]{2}"
_HOST = rf"(?:[\w-]+\.)+(?:{_DOMAINS})"
_NAMED_ADDRESS = re.compile(
    rf"(?<![\w.+-])(?:[\w.+-]+@{_HOST}(?![\w.])|{_HOST}(?=:\d{{2,5}}\b|, \d{{2,5}}\b)"
    r"|(?:[\w-]+\.)+[a-z]+(?=/(?:\d+\.\d+\.\d+\.\d+:|<unresolved>|\[)))"
    r"|(?<='@')[\w.-]+(?=')"
    r"|(?<=UnknownHostException: )(?:[\w-]+\.)+\w+|(?<=Connecting to )[\w.-]+(?=, \d)"
)
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
_IPV6 = re.compile(r"(?<![\w.$])(?:[0-9a-fA-F]{0,4}:){2,8}[0-9a-fA-F]{0,5}(?:%\w+)?(?!\w)")
_BEFORE_VERSION = re.compile(
    r"(?i)(?:\bv|[a-z\d][-+_]|version:? '?|range: '[\[(]|\S ?\||' \([\w-]+\) "
    r"|(?:requires|Currently,) \S+ (?:is )?)$"
)
_HOME = re.compile(r"(?i)((?:[A-Z]:[\\/]+Users|/home|/Users)[\\/]+)[^\\/:]{1,40}(?=[\\/])")


class Privacy:
    """`versions` are those of the installed mods, since one with four numbers looks like an address."""

    def __init__(self, folder: GameFolder, versions: Iterable[str], chat_pattern: str) -> None:
        self._versions, self._chat_pattern = set(versions), chat_pattern
        secrets: list[str] = []
        with suppress(GymCraftError):
            secrets = [value for name, value in folder.properties().items() if secret_ending(name)]
        # Only as a word of its own, because a common password is "minecraft".
        words = "|".join(re.escape(each) for each in secrets if len(each) >= 4)
        self._known = re.compile(rf"(?<![\w./-])(?:{words})(?![\w/-]|[.:]\w)") if words else None

    def is_chat(self, record: Record) -> bool:
        header = record.header
        is_on_chat_thread = header.level == "INFO" and header.thread.startswith("Async Chat Thread")
        return is_on_chat_thread or "[CHAT] " in header.text or self._is_public_chat(record)

    def lines_of(self, record: Record) -> list[str]:
        """Without the record's private messages. Each line has yet to pass `hide`."""
        first = record.lines[0]
        if self._is_public_chat(record):
            return [_CODE.sub(HIDDEN, first)]
        if self.is_chat(record):  # a plugin's channel, or a client's chat
            return [f"chat that may be private: {HIDDEN}"]
        is_private = not record.is_error and _BEFORE_PRIVATE.search(first)
        return [first] if is_private else record.lines

    def hide(self, line: str) -> str:
        line = re.sub("§.", "", line)
        line = "".join(each if each.isprintable() else " " for each in line)
        if (private := _BEFORE_PRIVATE.search(line)) and line[private.end() :].strip():
            line = f"{line[: private.end()].rstrip()} {HIDDEN}"
        if _ANSWER.search(unicodedata.normalize("NFKC", line)):
            line = _CODE.sub(HIDDEN, line)
        if self._known:
            line = self._known.sub(HIDDEN, line)
        line = _without_settings(without_tokens(line))
        line = _BARE_SECRET.sub(lambda found: found[0].removesuffix(found[1]) + HIDDEN, line)
        line = _NAMED_ADDRESS.sub(ADDRESS, _LINK.sub(ADDRESS, line))
        line = _IPV6.sub(_hide_ipv6, _IPV4.sub(self._hide_ipv4, line))
        return _HOME.sub(r"\1<user>", line)

    def _is_public_chat(self, record: Record) -> bool:
        return bool(chat_in(record.header) or chat_in(record.header, self._chat_pattern))

    def _hide_ipv4(self, found: re.Match[str]) -> str:
        before, after = found.string[max(0, found.start() - 80) : found.start()], found.string[found.end() :]
        if found[0] in ("0.0.0.0", "127.0.0.1") or max(map(int, found[0].split("."))) > 255:
            return found[0]
        is_version = found[0] in self._versions or _BEFORE_VERSION.search(before) or after.startswith(".jar")
        return (
            found[0] if is_version and not before.endswith("/") and not re.match(r":\d", after) else ADDRESS
        )


def _hide_ipv6(found: re.Match[str]) -> str:
    address = found[0].partition("%")[0]
    for candidate in (address, address.rpartition(":")[0], address.removeprefix(":")):  # a port may follow
        with suppress(ValueError):
            if int(ipaddress.IPv6Address(candidate)) > 1:
                return ADDRESS
    return found[0]


def _without_settings(line: str) -> str:
    """Hides the value in `password: x`, `"token":"x"`, `the key is x` and `--accessToken, x`."""
    at = 0
    while found := _SETTING.search(line, at):
        at, name = found.end(), found[1] or found[2]
        ending = secret_ending(name)
        if not (ending or names_auth(name) or _SESSION.search(name)):
            continue
        if not (value := _VALUE.match(line, at)) or _PROSE.fullmatch(value[0]):
            continue
        if ending == "plural" and value[0].rstrip(".").isdigit():  # a count, such as max_tokens
            continue
        end = value.end()
        if _PASSWORD.search(name) and value[0][0] not in "\"'[" and (words := _WORDS.match(line, end)):
            end = words.end()  # it may have spaces
        line, at = line[:at] + HIDDEN + line[end:], at + len(HIDDEN)
    return line
