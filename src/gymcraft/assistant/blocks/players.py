"""Finds the players whom a block edit would bury or drop, and moves them to safe ground."""

import math
from typing import NamedTuple

from gymcraft.assistant.blocks.edit import BlockEdit, read_into
from gymcraft.assistant.job import Job
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import DOWN, UP, BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import is_harmful, is_passable, is_water, is_wet
from gymcraft.remote.folder.player_files import name_of, saved_players
from gymcraft.remote.world.entities import entities_of, selector_in
from gymcraft.remote.world.geometry import format_position
from gymcraft.util.geometry import Cell, Point, bottom_centre, cell_of

NEARBY = 4  # blocks around a change in which players are looked for

_SAFE_FALL = 3
_SEARCH_RADIUS, _SEARCH_HEIGHT = 16, 96
_WAIT_COST = 4  # in blocks of distance, for a spot that is safe only after the change


class NearbyPlayer(NamedTuple):
    name: str
    position: Point

    @property
    def body(self) -> BoundingBox:
        x, y, z = self.position
        low, high = (x - 0.299, y + 0.001, z - 0.299), (x + 0.299, y + 1.79, z + 0.299)
        return BoundingBox(cell_of(low), cell_of(high))

    def is_near(self, cells: CellSet, distance: int) -> bool:
        return bool(cells & CellSet.of_boxes(self.body.inflated(distance)))


class Rescue(NamedTuple):
    player: NearbyPlayer
    spot: Cell | None  # None if there is no safe ground nearby
    is_safe_now: bool = False  # so the player can go there before the change


def players_near(job: Job, edit: BlockEdit) -> list[NearbyPlayer]:
    if not (cells := edit.written | edit.effects.sudden):
        return []
    selector = selector_in(cells.bounds().inflated(NEARBY), "a", "gamemode=!spectator")
    clauses = f"in {edit.dimension} as {selector}"
    if not (found := {each.uuid for each in entities_of(job.game.commands, clauses)}):
        return []
    names = [name for name, uuid in job.game.world.players().items() if uuid in found]
    return [NearbyPlayer(name, job.game.world.location(name).position) for name in names]


def absent_players_at_risk(job: Job, edit: BlockEdit) -> list[str]:
    """The names of those who logged off where they would now be buried, fall or burn."""
    folder, cells = job.game.folder, edit.written | edit.effects.sudden
    if not folder:
        return []
    players = {
        each.uuid: NearbyPlayer(each.uuid, each.position)
        for each in saved_players(folder, job.game.dialect)
        if each.dimension == edit.dimension and NearbyPlayer(each.uuid, each.position).is_near(cells, 1)
    }
    if not players:
        return []
    online = job.game.world.players().values()
    danger = edit.effects.fall_path | edit.fire_or_lava | edit.prediction.unpredictable
    return [
        name_of(folder, uuid)
        for uuid, player in players.items()
        if uuid not in online
        if player.is_near(danger, 0) or _is_harmed(player, edit.before, edit.planned, edit.written)
    ]


def plan_rescues(job: Job, edit: BlockEdit, after: BlockMap, players: list[NearbyPlayer]) -> list[Rescue]:
    """Plans a rescue for each player who would be harmed if the blocks became `after`."""
    changed = after.other_states(edit.before, edit.written)
    danger = edit.effects.fall_path | edit.effects.falling
    rescues = []
    for player in players:
        if not player.is_near(changed | danger, 1):
            continue
        view = _BeforeAndAfter(job, edit, after)
        view.read(player.body.inflated(0, down=_SAFE_FALL + 1))
        if player.is_near(danger, 0) or _is_harmed(player, view.before, view.after, changed):
            rescues.append(_find_spot(view, player, danger | edit.effects.lava | edit.effects.water))
    return rescues


def rescue(job: Job, dimension: str, planned: Rescue) -> str:
    """Teleports the player, and returns a message on the result."""
    name, spot = planned.player.name, planned.spot
    if spot is None:
        return job.phrase("no_safe_ground", name=name)
    command = f"execute in {dimension} run tp {name} {format_position(bottom_centre(spot))}"
    job.audit(command, reply := job.game.commands.change(command, "Teleported"))
    outcome = "moved_to_safety" if "Teleported" in reply else "not_moved"
    return job.phrase(outcome, name=name, at=format_position(spot))


class _BeforeAndAfter:
    """The blocks before and after a change, with more of the world around them."""

    def __init__(self, job: Job, edit: BlockEdit, after: BlockMap) -> None:
        self._job, self._dimension = job, edit.dimension
        self.before, self.after = edit.before.copy(), after.copy()

    def read(self, box: BoundingBox) -> None:
        if cells := CellSet.of_boxes(box) - self.after.cells:
            read_into(self._job, self._dimension, cells, "glance", self.before, self.after)


def _is_harmed(player: NearbyPlayer, before: BlockMap, after: BlockMap, changed: CellSet) -> bool:
    body = player.body
    inside = CellSet.of_boxes(body)
    head = inside & inside.moved(UP)
    if after.where(_blocks_a_body, inside & changed):
        return True
    if after.where(is_harmful, CellSet.of_boxes(body.inflated(1)) & changed):
        return True
    if after.where(is_wet, head) and not before.where(is_wet, head):
        return True
    standing_on = CellSet.of_boxes(body.inflated(0, down=1, up=-1))
    landing = CellSet.of_boxes(body.inflated(0, down=_SAFE_FALL + 1, up=-1))
    return bool(before.where(_breaks_a_fall, standing_on)) and not after.where(_breaks_a_fall, landing)


def _blocks_a_body(state: BlockState) -> bool:
    return not is_passable(state) and not state.name.endswith("carpet")


def _breaks_a_fall(state: BlockState) -> bool:
    return is_water(state) or not is_passable(state)


def _find_spot(view: _BeforeAndAfter, player: NearbyPlayer, danger: CellSet) -> Rescue:
    """Searches the blocks already read, then the surroundings, and then the player's column."""
    feet = BoundingBox(cell_of(player.position), cell_of(player.position))
    column = feet.inflated(0, down=_SEARCH_HEIGHT, up=_SEARCH_HEIGHT)
    search = CellSet.of_boxes(feet.inflated(_SEARCH_RADIUS), column)
    for box in (feet, feet.inflated(3), column):
        view.read(box)
        unsafe = danger | danger.moved(DOWN, UP)
        if spots := _standing_room(view.after, search) - unsafe:
            ready = _standing_room(view.before, search)
            costs = {
                each: math.dist(bottom_centre(each), player.position) + (0 if each in ready else _WAIT_COST)
                for each in spots
            }
            best = min(costs, key=costs.__getitem__)
            return Rescue(player, best, best in ready)
    return Rescue(player, None)


def _standing_room(blocks: BlockMap, among: CellSet) -> CellSet:
    free = blocks.where(lambda state: is_passable(state) and not is_wet(state), among)
    floors = blocks.where(_is_floor, among)
    return (free & free.moved(DOWN) & floors.moved(UP)) - blocks.where(is_harmful, among).near(1)


def _is_floor(state: BlockState) -> bool:
    """A fence is higher than its cell, and a mod's block may be anything."""
    is_tall = state.name.endswith(("fence", "fence_gate", "wall"))
    return not is_passable(state) and not is_tall and state.name.startswith("minecraft:")
