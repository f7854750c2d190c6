"""Leaves and farmland that decay after a change. The random ticks are so fast that they all do."""

import shutil
from pathlib import Path

import pytest
from support.undoing import World, approving, batch, items_on_ground, question_about, set_up

from gymcraft.formats import structure
from gymcraft.formats.block_volume import BlockState, BlockVolume, empty_cells
from gymcraft.remote.errors import TooManyBlocksError

SAMPLE = Path(__file__).parents[2] / "samples/undo-v2-decay"
CROWN = (-26, 80, -26), (-14, 84, -14)
FELL = "fill -20 80 -20 -20 82 -20 air"


def grow_tree(box):
    """Its leaves reach as far from the trunk as leaves can."""
    set_up(box, "gamerule doMobSpawning false", "gamerule randomTickSpeed 0")
    set_up(box, "fill -26 82 -26 -14 83 -14 oak_leaves", "fill -20 80 -20 -20 82 -20 oak_log")
    box.step(10)
    set_up(box, "gamerule randomTickSpeed 4096")
    box.step(30)
    box.run("kill @e[type=item]")


def leaves_in(world):
    return sum("leaves" in state for state in world.all_in(*CROWN))


def comes_back_and_stays(desk, start, **arguments):
    answer = desk.ok("undo", **arguments)
    desk.box.step(40)
    assert start.changes_to(World(desk)) == {}
    return answer


def fells_and_undoes(desk):
    grow_tree(desk.box)
    start = World(desk)
    assert leaves_in(start) == 145
    batch(desk, FELL)
    desk.box.step(40)
    assert leaves_in(World(desk)) == 0 and items_on_ground(desk.box)
    assert "Restored 148 block(s)" in comes_back_and_stays(desk, start)
    assert not desk.questions


def test_a_felled_tree_gets_its_leaves_back(any_desk):
    fells_and_undoes(any_desk)


def test_a_felled_tree_gets_its_leaves_back_with_rcon_alone(rented_desk):
    fells_and_undoes(rented_desk)


def limit_reads(desk, monkeypatch, most):
    read = desk.game.world.blocks

    def limited_read(dimension, cells, purpose, *more):
        if len(cells) > most and not more:
            raise TooManyBlocksError("too varied")
        return read(dimension, cells, purpose, *more)

    monkeypatch.setattr(desk.game.world, "blocks", limited_read)


def test_a_crown_that_is_too_large_for_one_read_is_followed_by_its_leaves(rented_desk, monkeypatch):
    limit_reads(rented_desk, monkeypatch, 200)
    fells_and_undoes(rented_desk)


def test_a_crown_that_cannot_be_read_needs_approval(rented_desk, monkeypatch):
    grow_tree(rented_desk.box)
    limit_reads(rented_desk, monkeypatch, 5)
    assert "further away than undo can follow" in question_about(rented_desk, FELL)


def test_the_leaves_stay_if_the_game_ticks_between_the_commands_of_an_undo(rented_desk, monkeypatch):
    desk = rented_desk
    grow_tree(desk.box)
    set_up(desk.box, "fill -20 79 -22 -20 79 -18 oak_leaves", "setblock -20 79 -20 oak_log")
    set_up(desk.box, "fill -20 76 -22 -20 78 -22 oak_leaves[distance=3]", "setblock -22 84 -20 sand")
    desk.box.run("fill -20 79 -22 -20 79 -18 oak_leaves[distance=1] replace oak_leaves")
    desk.box.step(10)
    start = World(desk)
    assert "leaves" in start[-20, 76, -22]
    batch(desk, "fill -22 84 -20 -22 84 -20 air", "fill -20 79 -20 -20 82 -20 air")
    desk.box.step(40)
    change = desk.game.commands.change

    def change_and_tick(*arguments):
        reply = change(*arguments)
        desk.box.step(3)
        return reply

    monkeypatch.setattr(desk.game.commands, "change", change_and_tick)
    comes_back_and_stays(desk, start)


@pytest.mark.parametrize("ticks", [0, 3, 7])
def test_leaves_that_have_not_all_decayed_yet_stay(desk, ticks):
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, FELL)
    desk.box.step(ticks)
    assert leaves_in(World(desk))
    comes_back_and_stays(desk, start)


def test_leaves_that_were_cut_off_from_their_trunk_come_back(desk):
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, "fill -21 82 -26 -21 83 -14 glass")
    desk.box.step(40)
    assert World(desk)[-26, 82, -20] == "air"
    comes_back_and_stays(desk, start)


def test_leaves_that_a_template_has_cut_off_come_back(desk):
    cells = empty_cells((1, 3, 1))
    cells[:] = 0
    path = desk.box.folder / "world/generated/mine/structures/post.nbt"
    path.parent.mkdir(parents=True)
    path.write_bytes(structure.dumps(BlockVolume([BlockState("minecraft:bricks")], cells)))
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, "place template mine:post -20 80 -20")
    desk.box.step(40)
    assert leaves_in(World(desk)) == 0
    comes_back_and_stays(desk, start)


def test_a_crown_that_two_trunks_share_comes_back(desk):
    grow_tree(desk.box)
    set_up(desk.box, "setblock -16 82 -20 birch_log", "setblock -24 84 -20 red_carpet")
    desk.box.step(10)
    start = World(desk)
    batch(desk, FELL)
    desk.box.step(40)
    assert 0 < leaves_in(World(desk)) < leaves_in(start) and World(desk)[-24, 84, -20] == "air"
    comes_back_and_stays(desk, start)


@pytest.mark.parametrize("ticks", [0, 40])
def test_preview_and_redo_follow_the_leaves(desk, ticks):
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, FELL)
    desk.box.step(ticks)
    assert ("oak_leaves" in desk.ok("undo", action="preview")) == bool(ticks)
    comes_back_and_stays(desk, start)
    desk.ok("undo", action="redo")
    desk.box.step(40)
    assert leaves_in(World(desk)) == 0
    desk.box.run("kill @e[type=item]")  # as if somebody had picked up the saplings
    comes_back_and_stays(desk, start)


def test_what_a_player_has_built_in_the_crown_stays(desk):
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, FELL)
    desk.box.step(40)
    set_up(desk.box, "setblock -26 82 -20 chest", "setblock -14 82 -20 oak_leaves[persistent=true]")
    desk.ok("undo", job=approving(desk))
    desk.box.step(40)
    now = World(desk)
    assert set(start.changes_to(now)) == {(-26, 82, -20), (-14, 82, -20)}
    assert now[-26, 82, -20].startswith("chest") and "persistent=true" in now[-14, 82, -20]


def test_leaves_wait_for_a_trunk_that_cannot_come_back_yet(desk):
    grow_tree(desk.box)
    start = World(desk)
    batch(desk, FELL)
    desk.box.step(40)
    set_up(desk.box, "setblock -20 82 -20 bricks")
    desk.ok("undo", job=approving(desk))
    desk.box.step(40)
    assert World(desk)[-20, 82, -20] == "bricks"
    set_up(desk.box, "setblock -20 82 -20 air")
    comes_back_and_stays(desk, start, request=1)


def test_a_field_that_lost_its_water_is_tilled_again(desk):
    set_up(desk.box, "gamerule doMobSpawning false", "gamerule doWeatherCycle false")
    set_up(desk.box, "fill -24 80 -24 -16 81 -16 dirt", "fill -24 81 -24 -16 81 -16 farmland[moisture=7]")
    set_up(desk.box, "setblock -20 81 -20 water", "setblock -17 82 -20 wheat[age=7]")
    set_up(desk.box, "gamerule randomTickSpeed 4096")
    start = World(desk)
    batch(desk, "setblock -20 81 -20 stone")
    desk.box.step(60)
    assert World(desk)[-24, 81, -24] == "dirt"
    comes_back_and_stays(desk, start)


def test_the_sample_of_a_felled_tree_and_a_drained_field_is_undone(desk):
    grow_tree(desk.box)
    set_up(desk.box, "fill 16 80 16 24 80 24 farmland[moisture=7]", "setblock 20 79 20 dirt")
    set_up(desk.box, "gamerule doWeatherCycle false", "setblock 20 80 20 water")
    desk.box.step(60)  # the field has cut into a spruce
    start, commands = World(desk), (FELL, "setblock 20 80 20 stone")
    shutil.copytree(SAMPLE, desk.folder / "undo")
    set_up(desk.box, *commands)
    desk.box.step(60)
    assert leaves_in(World(desk)) == 0 and World(desk)[16, 80, 16] == "dirt"
    comes_back_and_stays(desk, start)


def test_only_a_change_that_cuts_a_crown_reads_further(desk, monkeypatch):
    grow_tree(desk.box)
    set_up(desk.box, "setblock 20 82 20 oak_log")
    sizes, read = [], desk.game.world.blocks

    def counting_read(dimension, cells, *arguments):
        sizes.append(len(cells))
        return read(dimension, cells, *arguments)

    monkeypatch.setattr(desk.game.world, "blocks", counting_read)
    for command in ("setblock 20 82 20 stone", "setblock -20 84 -20 stone"):
        batch(desk, command)
    assert max(sizes) == 5**3
    batch(desk, FELL)
    assert 5**3 < max(sizes) <= 13 * 15 * 13
