"""`list`, `help`, `save-all`, `save-off`, `save-on`, `stop` and `tick query`."""

from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER, ArgumentReader, command, unsupported
from gymcraft.formats.commands.dispatcher import CommandNode
from gymcraft.rules.words import join_texts, say
from gymcraft.util.errors import GymCraftError

_TICK_RATE = 20


@command("list [form=uuids]")
def list_players(source: CommandSourceStack, form: str = "") -> int:
    console = source.console
    shown = [
        say("commands.list.nameAndId", console.name_of(each), console.uuid_of(each))
        if form
        else console.display_name(each)
        for each in console.players()
    ]
    source.answer("commands.list.players", len(shown), console.host.max_players, join_texts(shown))
    return len(shown)


@command("save-all [flush]")
def save(source: CommandSourceStack) -> int:
    try:
        source.console.host.save()
    except (OSError, GymCraftError):
        source.answer("commands.save.saving")
        raise CommandError("commands.save.failed") from None
    source.answer("commands.save.saving")
    source.report("commands.save.success")
    return 1


@command("save-off")
def save_off(source: CommandSourceStack) -> int:
    if not source.console.host.autosave:
        raise CommandError("commands.save.alreadyOff")
    source.console.host.autosave = False
    source.report("commands.save.disabled")
    return 1


@command("save-on")
def save_on(source: CommandSourceStack) -> int:
    if source.console.host.autosave:
        raise CommandError("commands.save.alreadyOn")
    source.console.host.autosave = True
    source.report("commands.save.enabled")
    return 1


@command("stop")
def stop(source: CommandSourceStack) -> int:
    source.console.host.stop()
    source.report("commands.stop.stopping")
    return 1


@command("tick query")
def query_tick(source: CommandSourceStack) -> int:
    times = sorted(1000 * each for each in source.console.host.tick_times())
    average, target = sum(times) / max(1, len(times)), 1000 / _TICK_RATE
    percentiles = (times[int(len(times) * share)] if times else 0.0 for share in (0.5, 0.95, 0.99))
    source.answer(f"commands.tick.status.{'lagging' if average > target else 'running'}")
    source.answer("commands.tick.query.rate.running", f"{_TICK_RATE:.1f}", f"{average:.1f}", f"{target:.1f}")
    source.answer("commands.tick.query.percentiles", *(f"{each:.1f}" for each in percentiles), len(times))
    return _TICK_RATE


@command("help [<command=text:rest>]")
def show_help(source: CommandSourceStack, text: str = "") -> int:
    """Commands that are unsupported, or that the source may not run, are not listed."""
    reader = ArgumentReader(text, source.console, permission_level=source.permission_level)
    node = DISPATCHER.last_node(reader)
    if node.unsupported:
        raise UnsupportedError(f"/{node.unsupported}")
    if text and node is DISPATCHER.root:
        raise CommandError("commands.help.failed")
    children = [each for each in _children(node) if text or reader.may_run(each.label)]
    lines = [_usage(child, node.handler is not None) for child in children]
    for line in lines:
        source.answer("%s", f"/{text} {line}" if text else f"/{line}")
    return len(lines)


def _children(node: CommandNode) -> list[CommandNode]:
    supported = (child for child in node.children.values() if not child.unsupported)
    return sorted(supported, key=lambda child: (bool(child.kind), child.label))


def _usage(node: CommandNode, is_optional: bool, is_deep: bool = False) -> str:
    """A node and what may follow it, one level down."""
    own, children = f"[{node.label}]" if is_optional else node.label, _children(node)
    if is_deep or not (children or node.redirect is not None):
        return own
    if node.redirect is not None:
        return f"{own} {'-> ' + node.redirect[-1] if node.redirect else '...'}"
    if len(children) == 1:
        follows = _usage(children[0], node.handler is not None, is_deep=node.handler is not None)
    else:
        follows = ("[{}]" if node.handler else "({})").format("|".join(child.label for child in children))
    return f"{own} {follows}"


# The commands of a real server that the embedded world does not have.
unsupported(
    "attribute|ban|ban-ip|banlist|bossbar|debug|defaultgamemode|enchant|experience|fillbiome|jfr",
    "pardon|pardon-ip|perf|publish|random|recipe|ride|setidletimeout",
    "spectate|stopsound|transfer|worldborder|xp",
    "tick freeze|rate|sprint|step|unfreeze",
)
