"""Gives the sandbox's block commands the side effects that they have in the game.

The sandbox changes a whole box at once. Afterwards the cells near fragile blocks are replayed in the game's
order, and the world is corrected to how the replay ended.
"""

import contextlib
import dataclasses
import functools

import numpy as np

from gymcraft.commands.arguments import items
from gymcraft.commands.blocks import boxes, templates
from gymcraft.commands.data.block_data import (
    block_data,
    cells_with_data,
    clear_block_entity,
    has_block_entity,
    set_block_data,
)
from gymcraft.commands.data.entity_data import drop
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.vanilla import blocks, loot, place
from gymcraft.formats.block_volume import VOID
from gymcraft.util.geometry import cell_of
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.blocks.tick_queue import index_ticks
from gymcraft.world.command_kernels import put_block
from gymcraft.world.state.limits import WorldFullError
from gymcraft.world.tables.schema import AIR, CUBE, NO_DIRECTION
from support.shape_updates import OPPOSITE, STEPS, Replay, beside


class BlockCommands:
    """`is_new` stands for 1.21.5 and later. The block `mod_container` spills whenever it is replaced."""

    def __init__(self, is_new, mod_container=None):
        self._is_new, self._mod_container = is_new, mod_container
        self.is_strict = False
        self._missing_templates, self._missing_since = set(), None

    def adapt(self, parsed):
        """The same command, with our handler around the sandbox's."""
        ours = {
            blocks.setblock: self._setblock,
            blocks.fill: self._fill,
            blocks.clone: self._clone,
            place.place_template: self._place,
            loot.mine: self._mine,
        }
        if not parsed.stages or (last := parsed.stages[-1]).handler not in ours:
            return parsed
        return parsed._replace(stages=(*parsed.stages[:-1], last._replace(handler=ours[last.handler])))

    def _mine(self, source, pos, **arguments):
        block = source.level.rules.block_of(source.level.state_at(pos))
        if self._is_new and loot.table_of(block) == "minecraft:empty":
            raise CommandError("Block %s has no loot table", block.title)
        return loot.mine(source, pos, **arguments)

    def _setblock(self, source, pos, block, mode="replace"):
        run = functools.partial(blocks.setblock, pos=pos, block=block, mode=mode)
        if not self._set(source, run, boxes.between(pos, pos), block, mode, None):
            raise CommandError("commands.setblock.failed")
        source.report("commands.setblock.success", *pos)
        return 1

    def _fill(self, source, from_, to, block, mode="replace", only=None):
        box = boxes.between(from_, to)
        run = functools.partial(blocks.fill, from_=from_, to=to, block=block, mode=mode, only=only)
        if box.volume > source.console.rule("commandModificationBlockLimit"):
            return run(source)
        if not (count := self._set(source, run, box, block, mode, only)):
            raise CommandError("commands.fill.failed")
        source.report("commands.fill.success", count)
        return count

    def _set(self, source, run, box, block, mode, only):
        """What setblock and fill share. Returns how many blocks changed."""
        level, replay, held = source.level, Replay(source.level), _data_in(source.level, box)
        with self._updates_skipped_if_strict(level):
            try:
                count = run(dataclasses.replace(source, is_silent=True))
            except UnsupportedError:
                raise
            except CommandError:  # nothing changed
                count = 0
        if mode != "destroy":
            for cell, data in held.items():
                self._keep_or_spill(source, replay, cell, data, block)
            if self._is_new and block.nbt is not None and mode == "replace" and only is None:
                count += _load_data_where_unchanged(level, replay, box, block, held)
            if self.is_strict:
                return count
        old, new = box.read(replay.before), box.read(level)
        planned = (old != new) | ((old != AIR) & (mode == "destroy"))
        takes_air = only is None or only.mask(level, box.corner, np.full((1, 1, 1), AIR)).all()
        for cell in _in_fill_order(box, planned & replay.near_fragile(box)):
            state = int(new[box.index(cell)])
            if mode == "destroy":
                replay.set_block(cell, AIR)
            if not self._is_new:
                state = replay.fitted(cell, state) or state
            is_passed_over = replay[cell] == AIR and not takes_air
            if (is_passed_over or not replay.set_block(cell, state)) and mode != "destroy":
                count -= 1
        if mode == "destroy":  # the sandbox has dropped these itself
            replay.broken = [each for each in replay.broken if not _has_part_in(level, box, *each)]
        _finish(source, replay)
        return count

    def _keep_or_spill(self, source, replay, cell, data, block):
        """Older versions empty a container first. Newer ones do not, and none can empty a mod's."""
        level = source.level
        was = level.rules.block_of(replay[cell])
        if was != level.rules.block_of(level.state_at(cell)):
            if was.name == self._mod_container:
                _spill(source, cell, data)
            return
        has_new_data = block.nbt is not None and replay[cell] != level.state_at(cell)
        if (self._is_new or was.name == self._mod_container) and not has_new_data:
            set_block_data(level, cell, data)

    def _clone(self, source, begin, end, destination, mode="replace", only=None, how="normal", **others):
        level, box = source.level, boxes.between(begin, end)
        target = box._replace(corner=destination)
        run = functools.partial(blocks.clone, source, begin, end, destination, mode, only, how, **others)
        if box.volume > source.console.rule("commandModificationBlockLimit"):
            return run()
        replay, states = Replay(level), box.read(level)
        chosen = only.mask(level, box.corner, states) if only else (states != AIR) | (mode == "replace")
        held = [(each, _data_in(level, each)) for each in ((box, target) if how == "move" else (target,))]
        with self._updates_skipped_if_strict(level):
            count = run()
        if self.is_strict:
            return count
        for each, containers in held:
            for cell, data in containers.items():
                if (
                    chosen[each.index(cell)]
                    and level.rules.block_of(replay[cell]).name == self._mod_container
                ):
                    _spill(source, cell, data)
        barrier = level.rules.state_of("barrier")
        if how == "move":
            cells = _in_fill_order(box, chosen & replay.near_fragile(box))
            thin = [cell for cell in cells if _clone_group(level, replay[cell]) == 2]
            cells = [*reversed(thin), *(cell for cell in cells if _clone_group(level, replay[cell]) != 2)]
            for cell in cells:
                replay.set_block(cell, barrier, updates=not self._is_new)
            for cell in cells:
                replay.set_block(cell, AIR)
        cells = _in_fill_order(target, chosen & replay.near_fragile(target))
        wanted = {cell: int(states[target.index(cell)]) for cell in cells}
        cells.sort(key=lambda cell: _clone_group(level, wanted[cell]))
        for cell in reversed(cells):
            replay.set_block(cell, barrier, updates=not self._is_new)
        for cell in [*cells, *(cell for cell in cells if _clone_group(level, wanted[cell]) == 1)]:
            replay.set_block(cell, wanted[cell])
        _finish(source, replay)
        return count

    def _place(self, source, template, pos=None, rotation="none", mirror="none", integrity=1.0, seed=0):
        level, pos = source.level, pos or cell_of(source.position)
        run = functools.partial(
            place.place_template, source, template, pos, rotation, mirror, integrity, seed
        )
        if (cut := self._cached_template(source.console, template)) is None:
            raise CommandError("commands.place.template.invalid", template)
        turn = Transform(templates.ROTATIONS.index(rotation), templates.MIRRORS[mirror])
        box = templates.box_of(cut, pos, turn)
        replay, held = Replay(level), _data_in(level, box)
        with self._updates_skipped_if_strict(level):
            run()
        new, written = box.read(level), turn.of_array(cut.cells) != VOID
        if integrity < 1:
            written &= new != box.read(replay.before)
        with_nbt = {tuple(np.add(pos, turn.of_cell(cell)).tolist()) for cell in cut.block_entities}
        for cell, data in held.items():
            if not written[box.index(cell)]:
                continue
            was = level.rules.block_of(replay[cell])
            if cell not in with_nbt and was == level.rules.block_of(level.state_at(cell)):
                set_block_data(level, cell, data)
            elif not self.is_strict and (cell not in with_nbt or was.name == self._mod_container):
                _spill(source, cell, data)
        if not self.is_strict:
            # Full cubes come first and blocks with NBT last, each by the template's own y, x and z.
            width, height, depth = cut.size
            ranks = turn.of_array(np.arange(cut.cells.size).reshape(height, width, depth).transpose(1, 0, 2))
            steps = []
            for cell in _in_fill_order(box, written & replay.near_fragile(box)):
                state = int(new[box.index(cell)])
                group = 2 if cell in with_nbt else 0 if level.tables.flags[state] & CUBE else 1
                steps.append((group, int(ranks[box.index(cell)]), cell, state))
            _replay_template(replay, [step[2:] for step in sorted(steps)], with_nbt)
            _finish(source, replay)
        return 1

    def _cached_template(self, console, name):
        """The game looks for a template once, and remembers the answer until the next reload."""
        packs = console.packs
        if self._missing_since is not packs.content:
            self._missing_templates, self._missing_since = set(), packs.content
        if name not in packs.saved_templates and name not in self._missing_templates:
            if (cut := templates.find_template(console, name)) is None:
                self._missing_templates.add(name)
            else:
                packs.saved_templates[name] = cut
        return packs.saved_templates.get(name)

    @contextlib.contextmanager
    def _updates_skipped_if_strict(self, level):
        """The sandbox lets blocks fall, flow and lose their floor some ticks later."""
        scheduled = level.header.update_count
        yield
        if self.is_strict:
            level.header.update_count, level.update_hash_table[...] = scheduled, 0
            index_ticks(level.world)


def _replay_template(replay, steps, with_nbt):
    placed, barrier = {}, replay.before.rules.state_of("barrier")
    for cell, state in steps:
        if cell in with_nbt:
            replay.set_block(cell, barrier, updates=False)
        if replay.set_block(cell, state):
            placed[cell] = state
    # What cannot stay after that vanishes without a drop: first at the edge of what was placed, then within.
    for cell in placed:
        for direction in STEPS:
            if (outside := beside(cell, direction)) not in placed:
                replay.set_block(cell, replay.updated(cell, replay[cell], direction))
                replay.set_block(outside, replay.updated(outside, replay[outside], OPPOSITE[direction]))
    for cell in placed:
        replay.set_block(cell, replay.fitted(cell, replay[cell]), updates=False)


def _finish(source, replay):
    level = source.level
    for cell, state in replay.differences().items():
        clear_block_entity(level, cell)
        put_block(level.world, *cell, state)
    for cell, state in replay.broken if source.console.rule("doTileDrops") else ():
        for stack in loot._roll(source, level.rules.drops_of(state)):
            _drop(source, cell, stack)


def _load_data_where_unchanged(level, replay, box, block, held):
    """Since 1.21.5, other data alone is a change. Returns how many blocks had only that."""
    count = 0
    for cell in _in_fill_order(box, box.read(replay.before) == block.state):
        old = held.get(cell) or block_data(level, cell)
        set_block_data(level, cell, dict(block.nbt))
        count += block_data(level, cell) != old
    return count


def _data_in(level, box):
    found = {
        cell: block_data(level, cell) for cell in cells_with_data(level, box.corner, np.ones(box.size, bool))
    }
    return {cell: data for cell, data in found.items() if data}


def _spill(source, cell, data):
    if data["id"] == "minecraft:shulker_box":
        return
    for item in [*data.get("Items", []), *(data.get(key) for key in ("Book", "RecordItem", "item"))]:
        if stack := items.from_nbt(source.level.rules, item):
            _drop(source, cell, stack)


def _drop(source, cell, stack):
    with contextlib.suppress(WorldFullError):  # the sandbox has no room for more entities
        drop(source.console, stack, (cell[0] + 0.5, cell[1] + 0.25, cell[2] + 0.5))


def _in_fill_order(box, mask):
    """By z, then y, then x."""
    return [box.cell((x, y, z)) for z, y, x in np.argwhere(mask.transpose(2, 1, 0)).tolist()]


def _clone_group(level, state):
    """`clone` places full cubes, then blocks with data, then the rest."""
    if has_block_entity(level.rules.block_of(state).name):
        return 1
    return 0 if level.tables.flags[state] & CUBE else 2


def _has_part_in(level, box, cell, state):
    other_half = level.tables.states[state].other_half
    if other_half == NO_DIRECTION:
        return box.holds(cell)
    direction = ("down", "up", "north", "south", "west", "east")[other_half]
    return box.holds(cell) or box.holds(beside(cell, direction))
