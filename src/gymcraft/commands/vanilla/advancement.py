"""`advancement grant` and `advancement revoke`."""

from gymcraft.commands.datapacks.advancements import VANILLA_TABS, Advancement, AdvancementProgress
from gymcraft.commands.datapacks.content import Content
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.commands.parser.tree import command
from gymcraft.world.state.records import Entity

_START = "advancement verb=grant|revoke <targets:players>"


@command(f"{_START} everything")
def change_all(source: CommandSourceStack, verb: str, targets: list[Entity]) -> Work[int]:
    if not (known := source.console.attached(Content).advancements):
        raise UnsupportedError("the game's own advancements, and no pack adds any")
    return _change(source, verb, targets, list(known.values()))


@command(f"{_START} reach=only|from|until|through <advancement=name:id>")
def change_some(
    source: CommandSourceStack, verb: str, targets: list[Entity], reach: str, name: str
) -> Work[int]:
    known, chosen = source.console.attached(Content).advancements, _find(source, name)
    above, below, parent = [], {name: chosen}, chosen.parent
    while reach in ("until", "through") and parent in known:
        above.append(known[parent])
        parent = known[parent].parent
    if reach in ("from", "through"):
        for each in known.values():  # parents come first
            if each.parent in below:
                below[each.name] = each
    return _change(source, verb, targets, [*above, *below.values()])


@command(f"{_START} only <advancement=name:id> <criterion:rest>")
def change_criterion(
    source: CommandSourceStack, verb: str, targets: list[Entity], name: str, criterion: str
) -> Work[int]:
    if criterion not in (advancement := _find(source, name)).criteria:
        raise CommandError("commands.advancement.criterionNotFound", advancement, criterion)
    return _change(source, verb, targets, [advancement], criterion)


def _find(source: CommandSourceStack, name: str) -> Advancement:
    if advancement := source.console.attached(Content).advancements.get(name):
        return advancement
    if name.startswith(VANILLA_TABS):
        raise UnsupportedError("the game's own advancements")
    raise CommandError("advancement.advancementNotFound", name)


def _change(
    source: CommandSourceStack,
    verb: str,
    targets: list[Entity],
    chosen: list[Advancement],
    criterion: str | None = None,
) -> Work[int]:
    progress, count, unsupported = source.console.attached(AdvancementProgress), 0, None
    for player in targets:
        for advancement in chosen:
            criteria = advancement.criteria if criterion is None else [criterion]
            if verb == "revoke":
                count += progress.revoke(player, advancement, criteria)
            elif criterion is not None or not progress.is_done(player, advancement):
                try:
                    count += yield progress.grant(player, advancement, criteria)
                except UnsupportedError as error:  # in a reward; the others are still granted
                    count, unsupported = count + 1, error
    what = "criterion" if criterion is not None else "one" if len(chosen) == 1 else "many"
    key = f"commands.advancement.{verb}.{what}.to.{'one' if len(targets) == 1 else 'many'}"
    values = [] if criterion is None else [criterion]
    values += [str(chosen[0] if len(chosen) == 1 else len(chosen))]
    values += [source.console.name_of(targets[0]) if len(targets) == 1 else str(len(targets))]
    if not count:
        raise CommandError(f"{key}.failure", *values)
    source.report(f"{key}.success", *values)
    if unsupported:
        raise unsupported
    return count
