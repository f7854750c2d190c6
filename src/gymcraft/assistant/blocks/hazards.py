"""What a block edit would destroy or endanger, and how the owner is asked about it."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal, NamedTuple, Protocol, TypeVar

from gymcraft.assistant.blocks.descriptions import describe_blocks, describe_kinds, full_containers
from gymcraft.assistant.blocks.edit import FIRE_RANGE, MARGIN, BlockEdit
from gymcraft.assistant.blocks.players import NEARBY, NearbyPlayer, Rescue, absent_players_at_risk
from gymcraft.assistant.job import ApprovalQuestion, Job, Reason
from gymcraft.assistant.safety.belongings import find_belongings
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.cells import SIDES, BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import is_built, is_flammable, is_lava, is_passable, is_wet
from gymcraft.remote.world.entities import selector_in
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.geometry import Cell

PERSONAL_SPACE = 2  # blocks around another player

_WALL_RANGE = 128
_MAX_BOXES = 16  # in which entities are looked for
_REDSTONE = re.compile(
    r"""minecraft:(?:redstone_(?:block|wire|torch|wall_torch)|repeater|comparator|observer|daylight_detector
    |(?:sticky_)?piston|dispenser|dropper|crafter|tnt|(?:calibrated_)?sculk_sensor|(?:activator|detector)_rail)""",
    re.VERBOSE,
)


class Hazard(NamedTuple):
    """An approval covers later checks of the same edit, as long as they find no new `key`."""

    key: object
    text: str
    cells: CellSet | None = None  # where writing causes it, if that is known
    lines: tuple[str, ...] = ()  # the commands that cause it


def hazard(
    job: Job, phrase: str, key: object = None, cells: CellSet | None = None, **values: object
) -> Hazard:
    return Hazard((phrase, key), job.phrase(phrase, **values), cells)


def lost_containers(edit: BlockEdit) -> list[Cell]:
    moved = edit.prediction.move.source if edit.prediction.move else CellSet()
    return full_containers(edit.before, edit.written - moved)


def broken_blocks(edit: BlockEdit) -> CellSet:
    """The built blocks that may topple or be washed away."""
    effects = edit.effects
    return edit.before.where(is_built, (effects.toppling | effects.water | effects.lava) - edit.written)


def hazards_of_writing(job: Job, edit: BlockEdit) -> Iterator[Hazard]:
    if edit.read_error:
        yield hazard(job, "blocks_unread", problem=edit.read_error)
    if edit.save_error:
        yield hazard(job, "cannot_undo_blocks", problem=edit.save_error)
    if cells := lost_containers(edit):
        is_sure = any(cell not in edit.prediction.unpredictable for cell in cells)
        phrase = "destroys_containers" if is_sure else "may_destroy_containers"
        named = describe_blocks(job, edit.before, cells)
        yield hazard(job, phrase, tuple(cells), CellSet.of(cells), count=len(cells), containers=named)
    if cells := full_containers(edit.planned, edit.prediction.copied):
        named = describe_blocks(job, edit.planned, cells)
        yield hazard(job, "copies_containers", cells=CellSet.of(cells), containers=named)


def hazards_to_builds(job: Job, edit: BlockEdit, own: CellSet, built_limit: int | None) -> Iterator[Hazard]:
    """`own` are blocks that the assistant has placed for the asker."""
    built = (edit.before.where(is_built, edit.written) | broken_blocks(edit)) - own
    built -= CellSet.of(lost_containers(edit))  # which are named already
    if built_limit is not None and len(built) > built_limit and not edit.read_error:
        blocks, at = describe_kinds(job, edit.before, built), format_position(built.first())
        yield hazard(job, "replaces_built", cells=built, blocks=blocks, at=at)
    if edit.spreads_further:
        yield hazard(job, "flows_away")
    if edit.decays_further:
        yield hazard(job, "decays_away")
    if burning := edit.planned.where(is_flammable, edit.fire_or_lava.near(FIRE_RANGE)):
        yield hazard(job, "sets_fire", block=describe_blocks(job, edit.planned, [burning.first()]))
    yield from _redstone_hazards(job, edit, own)


def hazards_to_players(
    job: Job, edit: BlockEdit, asker: str, players: list[NearbyPlayer], rescues: list[Rescue]
) -> Iterator[Hazard]:
    """The requester is moved out of the way of blocks, so only fire is a hazard for them."""
    touched, burning = edit.written | edit.effects.sudden, edit.fire_or_lava
    for player in players:
        if player.is_near(burning, NEARBY):
            yield hazard(job, "burns_player", player.name, name=player.name)
        elif player.name != asker and player.is_near(touched, PERSONAL_SPACE):
            space, at = (
                CellSet.of_boxes(player.body.inflated(PERSONAL_SPACE)),
                format_position(player.body.low),
            )
            yield hazard(job, "at_player", player.name, space, name=player.name, at=at)
        elif player.name != asker and _is_walled_in(edit, player):
            yield hazard(job, "walls_in", player.name, name=player.name)
    for name in absent_players_at_risk(job, edit):
        yield hazard(job, "at_absent_player", name, name=name)
    for player, spot, _ in rescues:
        if spot is None:
            yield hazard(job, "traps_player", player.name, name=player.name)


def hazards_to_entities(job: Job, edit: BlockEdit) -> Iterator[Hazard]:
    """An entity is harmed if its cell is filled, or it loses its floor or wall."""
    was_free = edit.before.where(is_passable, edit.written)
    filled = edit.planned.where(lambda state: not is_passable(state) or is_wet(state), was_free)
    removed = edit.planned.where(is_passable, edit.written - was_free)
    cells = filled | removed.near(1) | edit.prediction.unpredictable
    cells |= edit.effects.fall_path | edit.fire_or_lava.near(1)
    boxes = cells.section_bounds() if len(cells.masks) <= _MAX_BOXES else [cells.bounds()]
    burns_items = bool(edit.fire_or_lava or edit.planned.where(is_lava, edit.planned.cells))
    for box in boxes:
        clauses = f"in {edit.dimension} as {selector_in(box, 'e')}"
        if found := find_belongings(job, clauses, items=burns_items):
            yield hazard(job, "at_belongings", what=job.phrase("comma").join(found))
            return


def _is_walled_in(edit: BlockEdit, player: NearbyPlayer) -> bool:
    """Whether a new wall stands on each of their sides."""
    was_free = edit.before.where(is_passable, edit.written)
    walls, (x, y, z) = edit.planned.where(lambda state: not is_passable(state), was_free), player.body.high
    ends = ((x + _WALL_RANGE * dx, y, z + _WALL_RANGE * dz) for dx, _, dz in SIDES)
    return all(walls & CellSet.of_boxes(BoundingBox.around((x, y, z), end)) for end in ends)


def _redstone_hazards(job: Job, edit: BlockEdit, own: CellSet) -> Iterator[Hazard]:
    """Wire can carry a signal to a command block or to TNT that is out of sight."""
    before, planned, known = edit.before, edit.planned, edit.before.cells
    written = edit.predicted
    command_blocks = before.where(_is_command_block, known) | planned.where(_is_command_block, written)
    if cells := command_blocks.near(MARGIN) & edit.written:
        affected = command_blocks & cells.near(MARGIN)
        yield hazard(job, "at_command_block", cells=cells, at=format_position(affected.first()))
    wired = (before.where(_is_wiring, written) | planned.where(_is_wiring, written)).near(MARGIN)
    if cells := before.where(_is_wiring, wired - edit.written - own):
        yield hazard(job, "at_redstone", block=describe_blocks(job, before, [cells.first()]))
    triggers = planned.where(lambda state: _is_wiring(state) and not _is_tnt(state), known)
    if cells := planned.where(_is_tnt, wired) & triggers.near(MARGIN):
        yield hazard(job, "lights_tnt", at=format_position(cells.first()))


def _is_command_block(state: BlockState) -> bool:
    return state.name.endswith("command_block")


def _is_tnt(state: BlockState) -> bool:
    return state.name == "minecraft:tnt"


def _is_wiring(state: BlockState) -> bool:
    properties = dict(state.properties)
    is_switch = not state.name.endswith(("door", "gate"))
    is_on = properties.get("powered") == "true" or properties.get("power", "0") != "0"
    return bool(_REDSTONE.fullmatch(state.name)) or (is_switch and is_on)


class HazardCheck(Protocol):
    @property
    def hazards(self) -> list[Hazard]: ...

    @property
    def detail(self) -> str:
        """What the owner is shown beside the reasons."""


CheckT = TypeVar("CheckT", bound=HazardCheck)


@contextmanager
def approved_check(
    job: Job,
    lock: Callable[[], AbstractContextManager[None]],
    check: Callable[[], CheckT],
    question: ApprovalQuestion | None = None,
    kind: Literal["commands", "undo", "redo"] = "commands",
    must_ask: bool = False,
) -> Iterator[CheckT]:
    """Yields the last check, with the lock still held.

    With `question` or `must_ask`, it asks even if there is no hazard.
    """
    approved: set[object] = set()
    while True:
        with lock():
            found = check()
            hazards = [each for each in found.hazards if each.key not in approved]
            if not (hazards or question or must_ask):
                yield found
                return
        question = question or ApprovalQuestion(kind, (), found.detail)
        reasons = [*question.reasons, *(Reason(each.text, each.lines) for each in hazards)]
        job.approve(question._replace(reasons=tuple(dict.fromkeys(reasons))))
        approved |= {each.key for each in hazards}
        question, must_ask = None, False
