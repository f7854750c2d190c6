"""The permission level that each of the game's commands needs on a dedicated server."""

GAMEMASTER, OWNER = 2, 4  # functions and command blocks have the first, and the console the second

_LEVELS = {
    0: "help list me msg random teammsg tell tm trigger w",
    3: "ban ban-ip banlist debug deop kick op pardon pardon-ip setidletimeout tick transfer whitelist",
    4: "jfr perf publish save-all save-off save-on stop unpublish",
}
_LEVEL_OF = {name: level for level, names in _LEVELS.items() for name in names.split()}


def required_level(command_name: str) -> int:
    return _LEVEL_OF.get(command_name, GAMEMASTER)
