"""Where a command that changes blocks is expected to act."""

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from gymcraft.assistant.blocks.command_sources import Surroundings
from gymcraft.assistant.blocks.targets import find_targets
from gymcraft.commands.blocks.structures import DESIGNS
from gymcraft.formats.commands.source import Location
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.remote.interfaces import CommandRequest
from gymcraft.remote.sandbox_facts import STRUCTURE_REACH
from gymcraft.util.errors import BadInputError

HERE = Location("minecraft:overworld", (20.5, 70.0, -16.5), 0.0, 0.0)
_STEPS = st.sampled_from(["0.37", "-2.21", "3.13", "-0.59"])
_PLACES = st.one_of(
    st.builds("~{} ~{} ~{}".format, _STEPS, _STEPS, _STEPS),
    st.builds("^{} ^{} ^{}".format, _STEPS, _STEPS, _STEPS),
)
_CLAUSES = st.one_of(
    st.builds("{} {}".format, st.sampled_from(["positioned", "facing"]), _PLACES | st.just("-5 71 4")),
    st.builds("rotated {} {}".format, st.sampled_from(["~77", "-141"]), st.sampled_from(["~-13", "38"])),
    st.builds(
        "{} {}".format,
        st.sampled_from(["as", "at", "positioned as", "rotated as"]),
        st.sampled_from(["@s", "@p", "Alex"]),
    ),
    st.sampled_from(["align xz", "align y", "anchored eyes", "anchored feet", "in overworld", "run execute"]),
    st.just("positioned over world_surface"),
)


def reach(desk, command, location=HERE):
    return find_targets(
        desk.job(), CommandRequest(parse_command(command), "Steve", location), Surroundings(desk.game)
    )


def test_a_command_acts_where_it_is_expected(desk):
    """Both as it was given, and as it is sent."""
    desk.box.join("Alex")
    desk.box.run("tp Alex 4.3 75 -3.6 63 20")
    desk.box.run("tp Steve -1.7 72 2.4 -31 -12")
    location, judged = desk.game.world.location("Steve"), []

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.lists(_CLAUSES, min_size=1, max_size=5), _PLACES)
    def check(clauses, place):
        command = f"execute {' '.join(clauses)} run setblock {place} barrier"
        order, [target], *_ = reach(desk, command, location)
        x, y, z = target.box.low
        assume(y < 87)
        desk.box.run(f"clone {x} {y} {z} {x} {y} {z} 31 86 31")
        for each in (command, order.command.text):
            [reply] = desk.box.run(f"execute as Steve {location.clauses} run {each}").messages
            judged.append(reply == f"Changed the block at {x}, {y}, {z}")
            assert judged[-1], reply
            desk.box.run(f"clone 31 86 31 31 86 31 {x} {y} {z}")

    check()
    assert len(judged) > 200


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("minecraft:fill 5 0 ~ -3 9 ~2 air", ("overworld", (-3, 0, -17), (5, 9, -15))),
        ("place feature oak", ("overworld", (10, 66, -27), (30, 110, -7))),
        ("place jigsaw a:pool a:target 7 ^ ^ ^10", ("overworld", (-124, -64, -151), (164, 319, 137))),
        ("place structure fortress", ("overworld", (-124, -64, -161), (164, 319, 127))),
        ("execute in the_nether run setblock ~ ~ ~ air", ("the_nether", (2, 70, -3), (2, 70, -3))),
        ("execute in mod:moon run setblock 1 2 3 air", ("mod:moon", (1, 2, 3), (1, 2, 3))),
        ("clone from the_end 4 0 9 1 0 7 20 0 30 strict masked", ("overworld", (20, 0, 30), (23, 0, 32))),
    ],
)
def test_forms_that_the_sandbox_lacks(rented_desk, monkeypatch, command, expected):
    query = rented_desk.game.commands.query
    monkeypatch.setattr(
        rented_desk.game.commands, "query", lambda each: "" if "if block " in each else query(each)
    )
    [target] = reach(rented_desk, command).targets
    assert (target.dimension.removeprefix("minecraft:"), *target.box) == expected


def test_the_spawn_and_a_mods_scale_are_not_guessed(rented_desk):
    for command, location in (
        ("setblock ~ 1 2 air", None),
        ("execute in mod:moon run setblock ~ ~ ~ air", HERE),
    ):
        with pytest.raises(BadInputError, match="give absolute coordinates"):
            reach(rented_desk, command, location)


def test_the_sandboxs_structures_stay_within_their_reach():
    spots = [spot for design in DESIGNS.values() for piece in design.pieces for spot in piece.spots()]
    assert max(max(abs(spot.dx), abs(spot.dz)) for spot in spots) <= STRUCTURE_REACH
