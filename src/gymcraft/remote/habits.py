"""What can be told of a command before it runs: whom it needs, and what it may do."""

import re

from gymcraft._errors import BadInputError
from gymcraft.remote.command_line import Chain, chain_of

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
# Forms that mean their executor, in two parts between which a target can stand.
_MEANS_ITS_EXECUTOR = re.compile(
    r"(gamemode \w+|clear|kill|spawnpoint|effect clear)()|(tp|teleport)((?: [-~^.0-9]+){3}| \w+)"
)


def with_target(command: str) -> str:
    """`gamemode creative` is `gamemode creative @s`, where a name can take the place of the @s."""
    found = _MEANS_ITS_EXECUTOR.fullmatch(command)
    return " @s".join(part for part in found.groups() if part is not None) if found else command


def needs_executor(command: str) -> bool:
    """Whether a player's name cannot stand in for them."""
    clauses, words = _chain(with_target(command))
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


def is_test(command: str) -> bool:
    """An `execute` that ends with no `run`."""
    clauses, words = _chain(command)
    return bool(clauses) and not words


def is_function(command: str) -> bool:
    return _name(_chain(command).command) == "function"


def _chain(command: str) -> Chain:
    try:
        return chain_of(command)
    except BadInputError:  # a mod's clause
        return Chain([], [])


def _name(words: list[str]) -> str:
    return "".join(words[:1]).removeprefix("minecraft:")


def forks(command: str) -> bool:
    clauses, words = _chain(command)
    return any(
        each[0] in ("as", "at", "on", "if", "unless") or each[1:2] in (["as"], ["entity"])
        for each in (clauses if words else clauses[:-1])
        if each[0] != "store"
    )
