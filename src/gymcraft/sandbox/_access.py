"""Opens a sandbox's lists of players, and guards one that other machines can join."""

from collections.abc import Callable
from pathlib import Path

from gymcraft.commands.access_lists import AccessLists
from gymcraft.remote.addresses import is_loopback
from gymcraft.sandbox._settings import OPERATOR, Properties
from gymcraft.util.errors import BadInputError

EXPOSED_WARNING = (
    "Game clients on other machines can reach %s, and their names are not checked. Whoever knows a name in"
    " whitelist.json can join under it, with that player's rights."
)


def open_access_lists(
    folder: Path, properties: Properties, java_host: str | None, warn: Callable[[str], None]
) -> AccessLists:
    """`java_host` is where game clients will join, if they can."""
    access = AccessLists(folder, warn)
    access.requires_whitelist = java_host is not None and not is_loopback(java_host)
    access.uses_whitelist = properties.white_list or access.requires_whitelist
    access.kicks_unlisted = properties.enforce_whitelist or access.requires_whitelist
    if java_host is not None:
        access.operators.load()
        access.whitelist.load()
    if access.requires_whitelist and not access.whitelist.entries():
        raise BadInputError(
            f"players' names are not checked, so game clients on the host {java_host!r} need a whitelist;"
            f' save the names as [{{"name": "Alex"}}] in {access.whitelist.path}, or leave out --host'
        )
    if not access.operators.path.exists():
        access.add_operator(OPERATOR)
    return access
