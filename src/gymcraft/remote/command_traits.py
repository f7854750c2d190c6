"""What is known about a command before it runs: whether it needs a player, and what it may do."""

import re

from gymcraft.formats.commands.syntax import Command

# Vanilla commands that do not use their executor. `_NO_EXECUTOR` maps each to the word counts of its forms
# that do.
_IGNORE_EXECUTOR = """
advancement attribute ban ban-ip banlist bossbar clone damage data datapack debug defaultgamemode deop dialog
difficulty enchant experience fetchprofile fill fillbiome forceload gamerule give help item jfr kick list
locate op pardon pardon-ip particle perf place random recipe reload ride rotate save-all save-off save-on
schedule scoreboard seed setblock setidletimeout setworldspawn spreadplayers stop stopsound stopwatch summon
tag tellraw test tick time title version waypoint weather whitelist worldborder xp
"""
_NO_EXECUTOR: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(_IGNORE_EXECUTOR.split(), ()),
    "clear": (1,), "effect": (2,), "gamemode": (2,), "kill": (1,), "playsound": (2, 3), "spawnpoint": (1,),
    "swing": (1,), "team": (3,), "teleport": (2, 4), "tp": (2, 4), "transfer": (2, 3),
}  # fmt: skip
_READS = re.compile(
    r"(banlist|compute|help|list|locate|seed|version|data get|(xp|experience|tick|time|forceload) query"
    r"|(bossbar|datapack|posteffect|team|waypoint|whitelist|scoreboard \S+) list"
    r"|(bossbar|worldborder|scoreboard players) get)( .*)?"
    r"|difficulty|gamerule \S+|tag \S+ list|attribute \S+ \S+ (base )?get( \S+)?|"
)
# Of Forge, NeoForge, Paper and the profiler that Paper comes with.
_LOADERS_READS = re.compile(
    r"(neo)?forge (tps( \S+)?|mods|dimensions|entity list( \S+){0,2}|track (entity|te|blockentity))"
    r"|(bukkit:)?(plugins|pl|version)|(spigot:)?tps|(paper:)?(mspt|paper (mobcaps|version))"
    r"|spark (tps|health)"
)
_OUTPUT_ONLY = ("say", "me", "msg", "tell", "w", "tellraw", "title", "particle", "playsound", "stopsound")
# Forms that target their executor, in two groups between which a target can be inserted.
_TARGETS_EXECUTOR = re.compile(
    r"(gamemode \w+|clear|kill|spawnpoint|effect clear)()|(tp|teleport)((?: [-~^.0-9]+){3}| \w+)"
)


def words_with_target(command: Command) -> list[str]:
    """`gamemode creative` is `gamemode creative @s`, where a name can take the place of the @s."""
    if command.head or not (found := _TARGETS_EXECUTOR.fullmatch(command.text)):
        return command.words
    return " @s".join(part for part in found.groups() if part is not None).split(" ")


def needs_executor(command: Command) -> bool:
    """Whether the command must run `as` the player, because substituting their name is not enough."""
    clauses, words, name = command.clauses, words_with_target(command), command.name
    if "@s" in (command.text if clauses else " ".join(each for each in words if each != "@s")):
        return True
    if command.error or any(each.words[0] == "on" for each in clauses):
        return True
    if name == "loot":
        return bool({"mainhand", "offhand", "kill"} & {*words})
    return bool(words) and (name not in _NO_EXECUTOR or len(words) in _NO_EXECUTOR[name])


def needs_player(command: Command) -> bool:
    """Whether it would fail, or act at the world's spawn, with no player."""
    has_executor = has_place = False
    for part in [*(clause.words for clause in command.clauses), command.words]:
        is_relative = any(re.fullmatch(r"[~^][-0-9.]*", each) for each in part)
        uses_executor = any(re.match(r"@s\b", each) for each in part)
        if (is_relative and not has_place) or (uses_executor and not has_executor):
            return True
        has_executor |= part[:1] in (["as"], ["summon"])
        has_place |= part[:1] in (["at"], ["positioned"])
    return not has_executor and len(command.words) in _NO_EXECUTOR.get(command.name, ())


def is_query(command: Command) -> bool:
    words = [command.name, *command.words[1:]]
    return _has_plain_clauses(command) and (bool(_READS.fullmatch(" ".join(words))) or is_loader_query(words))


def is_loader_query(words: list[str]) -> bool:
    """Whether it is a loader's read-only command, such as `forge tps`."""
    return bool(_LOADERS_READS.fullmatch(" ".join(words)))


def only_reads(command: Command) -> bool:
    """Whether the command only reads or displays something, and so leaves nothing to undo."""
    return is_query(command) or (_has_plain_clauses(command) and command.name in _OUTPUT_ONLY)


def _has_plain_clauses(command: Command) -> bool:
    """Whether no `execute` clause changes anything."""
    if command.error or calls_function(command):
        return False
    return not any(each.words[0] in ("store", "summon") for each in command.clauses)


def may_move(command: Command) -> bool:
    movers = ("advancement", "damage", "kill", "ride", "rotate", "spreadplayers", "teleport", "tp")
    return command.name in movers or command.name not in _NO_EXECUTOR or calls_function(command)


def calls_function(command: Command) -> bool:
    return command.name == "function" or any(each.words[1] == "function" for each in command.clauses)


def is_test(command: Command) -> bool:
    """An `execute` that ends with no `run`."""
    return bool(command.clauses) and not command.words


def forks(command: Command) -> bool:
    return any(each.forks for each in (command.clauses if command.words else command.clauses[:-1]))
