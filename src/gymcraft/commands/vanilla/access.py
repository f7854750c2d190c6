"""`op`, `deop`, `kick` and `whitelist`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gymcraft.commands.access_lists import AccessLists
from gymcraft.commands.arguments.selectors import read_players
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type, command
from gymcraft.rules.words import say
from gymcraft.util.errors import GymCraftError
from gymcraft.world.state.records import Entity


@argument_type("profiles")
def _profiles(reader: ArgumentReader) -> Deferred:
    """The names of players, who need not be online."""
    if reader.peek() == "@":
        find = read_players(reader).resolve
        return Deferred(lambda source: [source.console.player_name(each) for each in find(source)])
    name = reader.match("[^ ]*")

    def resolve(source: CommandSourceStack) -> list[str]:
        if not re.fullmatch(r"[A-Za-z0-9_]{1,16}", name):
            raise CommandError("argument.player.unknown")
        console = source.console
        known = [*map(console.player_name, console.players()), *source.level.side.offline_players]
        known += console.host.access.operators.names() if console.host.access else []
        return [next((each for each in known if each.lower() == name.lower()), name)]

    return Deferred(resolve)


@contextmanager
def _lists(source: CommandSourceStack, command_name: str) -> Iterator[AccessLists]:
    """A file that cannot be read or written makes the command fail."""
    if (access := source.console.host.access) is None:
        raise UnsupportedError(f"/{command_name} outside the sandbox")
    try:
        yield access
    except (GymCraftError, OSError) as error:
        raise CommandError("Nothing changed: %s", error) from None


def _change(source: CommandSourceStack, names: list[str], change: Callable[[str], bool], key: str) -> int:
    if not (changed := [name for name in names if change(name)]):
        raise CommandError(f"{key}.failed")
    for name in changed:
        source.report(f"{key}.success", name)
    return len(changed)


@command("op <targets:profiles>")
def op(source: CommandSourceStack, targets: list[str]) -> int:
    with _lists(source, "op") as access:
        return _change(source, targets, access.add_operator, "commands.op")


@command("deop <targets:profiles>")
def deop(source: CommandSourceStack, targets: list[str]) -> int:
    with _lists(source, "deop") as access:
        count = _change(source, targets, access.operators.remove, "commands.deop")
    _kick_unlisted(source, access)
    return count


@command("kick <targets:players> [<reason:message>]")
def kick(source: CommandSourceStack, targets: list[Entity], reason: str = "") -> int:
    console, reason = source.console, reason or say("multiplayer.disconnect.kicked")
    for name, shown in [(console.player_name(each), console.display_name(each)) for each in targets]:
        console.host.kick(name, reason)
        source.report("commands.kick.success", shown, reason)
    return len(targets)


@command("whitelist verb=add|remove <targets:profiles>")
def change_whitelist(source: CommandSourceStack, verb: str, targets: list[str]) -> int:
    with _lists(source, "whitelist") as access:
        change = access.whitelist.add if verb == "add" else access.whitelist.remove
        count = _change(source, targets, change, f"commands.whitelist.{verb}")
    if verb == "remove":
        _kick_unlisted(source, access)
    return count


@command("whitelist state=on|off")
def switch_whitelist(source: CommandSourceStack, state: str) -> int:
    is_on = state == "on"
    with _lists(source, "whitelist") as access:
        if access.requires_whitelist and not is_on:
            raise CommandError("The whitelist stays on while other machines can reach this sandbox")
        if access.uses_whitelist == is_on:
            raise CommandError(f"commands.whitelist.already{state.title()}")
        source.console.host.save_property("white-list", str(is_on).lower())
    access.uses_whitelist = is_on
    source.report(f"commands.whitelist.{'enabled' if is_on else 'disabled'}")
    _kick_unlisted(source, access)
    return 1


@command("whitelist list")
def list_whitelist(source: CommandSourceStack) -> int:
    with _lists(source, "whitelist") as access:
        access.whitelist.load()
    if names := access.whitelist.names():
        source.answer("commands.whitelist.list", len(names), ", ".join(names))
    else:
        source.answer("commands.whitelist.none")
    return len(names)


@command("whitelist reload")
def reload_whitelist(source: CommandSourceStack) -> int:
    with _lists(source, "whitelist") as access:
        access.whitelist.load()
    source.report("commands.whitelist.reloaded")
    _kick_unlisted(source, access)
    return 1


def _kick_unlisted(source: CommandSourceStack, access: AccessLists) -> None:
    for name in source.console.client_names() if access.kicks_unlisted else ():
        if not access.admits(name):
            source.console.host.kick(name, say("multiplayer.disconnect.not_whitelisted"))
