"""`datapack` and `reload`."""

from gymcraft.commands.datapacks.packs import Packs
from gymcraft.commands.datapacks.repository import VANILLA, InstalledPack, title_of
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command

_KEY = "commands.datapack"


@command("reload")
def reload(source: CommandSourceStack) -> int:
    source.report("commands.reload.success")
    source.console.attached(Packs).reload()
    return 0


@command("datapack list [which=enabled|available]")
def list_packs(source: CommandSourceStack, which: str = "") -> int:
    packs = source.console.attached(Packs)
    available = [
        name for name, pack in packs.find().items() if not pack.features and name not in packs.enabled
    ]
    lists = {"enabled": packs.enabled, "available": available}
    lists = {which: lists[which]} if which else lists
    for kind, names in lists.items():
        ending = "success" if names else "none"
        source.answer(f"{_KEY}.list.{kind}.{ending}", len(names), ", ".join(map(title_of, names)))
    return sum(map(len, lists.values()))


@command("datapack enable <name:string> [where=first|last | where=before|after <existing:string>]")
def enable(source: CommandSourceStack, name: str, where: str = "last", existing: str = "") -> int:
    packs = source.console.attached(Packs)
    found, order = packs.find(), packs.enabled
    _require_pack(name, found, order, is_enabled=False)
    if found[name].features:
        raise CommandError(f"{_KEY}.enable.failed.no_flags", name, found[name].features)
    if where in ("before", "after"):
        _require_pack(existing, found, order, is_enabled=True)
        order.insert(order.index(existing) + (where == "after"), name)
    else:
        order.insert(0 if where == "first" else len(order), name)
    source.report(f"{_KEY}.modify.enable", title_of(name))
    packs.load(order, found)
    if name not in packs.enabled:
        raise CommandError("commands.reload.failure")
    return len(order)


@command("datapack disable <name:string>")
def disable(source: CommandSourceStack, name: str) -> int:
    packs = source.console.attached(Packs)
    found, order = packs.find(), packs.enabled
    _require_pack(name, found, order, is_enabled=True)
    if name == VANILLA:
        raise UnsupportedError("disabling the vanilla pack")
    order.remove(name)
    source.report(f"{_KEY}.modify.disable", title_of(name))
    packs.load(order, found, disabling=name)
    return len(order)


def _require_pack(name: str, found: dict[str, InstalledPack], order: list[str], is_enabled: bool) -> None:
    if name not in found and name not in order:
        raise CommandError(f"{_KEY}.unknown", name)
    if (name in order) != is_enabled:
        raise CommandError(f"{_KEY}.{'disable' if is_enabled else 'enable'}.failed", name)
