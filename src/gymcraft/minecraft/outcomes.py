"""Runs a command as a player, and learns what came of it.

`execute as` forks, and a fork swallows the message of a failure. So a command that can do without an
executor runs unforked at the player's place, with their name for @s. No reply says whether its command
failed, so each also stores its success, which is then read.
"""

import random
import re
from contextlib import suppress
from typing import NamedTuple

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.minecraft.command_line import Chain, chain_of, words_of
from gymcraft.minecraft.server import Server, Stand

_STORAGE = "gymcraft:success"

# Vanilla's commands that do not look at their executor, except when they have so many words.
_NEVER_LOOK = """
advancement attribute ban ban-ip banlist bossbar clone damage data datapack debug defaultgamemode deop dialog
difficulty enchant experience fetchprofile fill fillbiome forceload gamerule give help item jfr kick list
locate op pardon pardon-ip particle perf place random recipe reload ride rotate save-all save-off save-on
schedule scoreboard seed setblock setidletimeout setworldspawn spreadplayers stop stopsound stopwatch summon
tag tellraw test tick time title version waypoint weather whitelist worldborder xp
"""
_UNFORKED: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(_NEVER_LOOK.split(), ()),
    "clear": (1,), "effect": (2,), "gamemode": (2,), "kill": (1,), "playsound": (2, 3), "spawnpoint": (1,),
    "swing": (1,), "team": (3,), "teleport": (2, 4), "tp": (2, 4), "transfer": (2, 3),
}  # fmt: skip
_READS = re.compile(
    r"(banlist|help|list|locate|seed|version|data get|(xp|experience|tick|time|forceload) query"
    r"|(bossbar|datapack|team|whitelist|scoreboard \S+) list|(bossbar|worldborder|scoreboard players) get"
    r"|say|me|msg|tell|w|tellraw|title|particle|playsound|stopsound)( .*)?"
    r"|difficulty|gamerule \S+|tag \S+ list|attribute \S+ \S+ (base )?get( \S+)?|"
)
# The errors that a fork lets through.
_FAULT = re.compile(
    r"<--\[HERE\]|^(Unknown (command|function)|Error executing|An unexpected error|Maximum number of contexts"
    r"|Can't find any functions|Failed to instantiate|The embedded world does not support)"
)


class Outcome(NamedTuple):
    ok: bool
    text: str


class Order(NamedTuple):
    """A command, and who runs it where. With no player it runs at the world's spawn."""

    command: str
    player: str = ""
    stand: Stand | None = None
    key: str = "last"  # of the flag; programs that share a server each need their own

    def line(self, mark: int) -> str:
        """What is sent. On success the flag becomes `mark`, so it need not be cleared first."""
        is_own = bool(self.player) and needs_executor(self.command)
        clauses = [f"as {self.player}"] * is_own + ([self.stand.clauses] if self.stand else [])
        clauses.append(f"store success storage {_STORAGE} {self.key} int {mark}")
        return f"execute {' '.join(clauses)} run {self.command if is_own else self.by_name}"

    @property
    def by_name(self) -> str:
        return " ".join(self.player or each if each == "@s" else each for each in words_of(self.command))


def run(server: Server, order: Order) -> Outcome:
    """Sends the command once. Raises what `Server.change` does."""
    mark, flag = random.SystemRandom().randrange(100_000, 1_000_000), None
    with server.lock:
        reply = server.change(order.line(mark)).strip()
        with suppress(GymCraftError):  # it may have been `stop`
            flag = server.query(f"data get storage {_STORAGE} {order.key}")
    clauses, words = _chain(order.command)
    if flag is not None and re.search(rf": {mark}\b", flag):
        return Outcome(True, reply or "done")
    if not words and clauses and (not reply or reply.startswith("Test ")):
        return Outcome(True, reply or "Test failed")
    is_forked = (order.player and needs_executor(order.command)) or _forks(clauses, words)
    # In a fork only a success has a message. A function that returns nothing stores nothing.
    if is_forked or flag is None or _name(words) == "function":
        if reply:
            return Outcome(not _FAULT.search(reply), _without_prefix(reply, order))
        if flag is None:
            return Outcome(True, "sent, but the server then gave no answer")
        return Outcome(
            False, "nothing matched, or it failed; after `execute as/at/if` the game gives no reason"
        )
    return Outcome(False, _without_prefix(reply, order) or "the game gave no reason")


def run_on_console(server: Server, order: Order) -> Outcome:
    """For a plugin's command where `execute` cannot reach it."""
    line = order.by_name
    reply = server.change("/" * line.startswith("/") + line).strip()  # the server drops one
    return Outcome(not _FAULT.search(reply), f"{reply or 'done'} (run by the console, not the player)")


def needs_executor(command: str) -> bool:
    """Whether a player's name cannot stand in for them."""
    clauses, words = _chain(command)
    if "@s" in (command if clauses else " ".join(each for each in words if each != "@s")):
        return True
    if any(each[0] == "on" for each in clauses) or not (clauses or words):
        return True
    if _name(words) == "loot":
        return bool({"mainhand", "offhand", "kill"} & {*words})
    return bool(words) and (_name(words) not in _UNFORKED or len(words) in _UNFORKED[_name(words)])


def needs_player(command: str) -> bool:
    """Whether it would fail, or act at the world's spawn, with no player."""
    clauses, words = _chain(command)
    has_one = has_place = False
    for part in [*clauses, words]:
        is_relative = any(re.fullmatch(r"[~^][-0-9.]*", each) for each in part)
        if (is_relative and not has_place) or (not has_one and any(re.match(r"@s\b", each) for each in part)):
            return True
        has_one |= part[:1] in (["as"], ["summon"])
        has_place |= part[:1] in (["at"], ["positioned"])
    return not has_one and len(words) in _UNFORKED.get(_name(words), ())


def only_reads(command: str) -> bool:
    """Or only shows something: it leaves nothing that could be undone."""
    clauses, words = _chain(command)
    if not (clauses or words) or any(
        each[0] in ("store", "summon") or "function" in each for each in clauses
    ):
        return False
    return bool(_READS.fullmatch(" ".join([_name(words), *words[1:]])))


def may_move(command: str) -> bool:
    clauses, words = _chain(command)
    movers = ("advancement", "damage", "kill", "ride", "rotate", "spreadplayers", "teleport", "tp")
    return (
        _name(words) in movers or _name(words) not in _UNFORKED or any("function" in each for each in clauses)
    )


def _chain(command: str) -> Chain:
    try:
        return chain_of(command)
    except BadInputError:  # a mod's clause
        return Chain([], [])


def _name(words: list[str]) -> str:
    return "".join(words[:1]).removeprefix("minecraft:")


def _forks(clauses: list[list[str]], words: list[str]) -> bool:
    return any(
        each[0] in ("as", "at", "on", "if", "unless") or each[1:2] in (["as"], ["entity"])
        for each in (clauses if words else clauses[:-1])
        if each[0] != "store"
    )


def _without_prefix(reply: str, order: Order) -> str:
    """A syntax error quotes the ten characters before the fault, which may be ours."""
    name = order.command.partition(" ")[0]
    if re.search(rf"\.\.\.[0-9]{{5}} run (minecraft:)?{re.escape(name)}( .*)?<--\[HERE\]", reply):
        return f"this server has no command {name:.40}"
    return re.sub(r"\.\.\.(?:[0-9 ]{0,7}run |un |n )(?=.*<--\[HERE\])", " ", reply, count=1)
