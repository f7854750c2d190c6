"""The game's checks of a client's moves."""

import math

import pytest
from support.raw_client import LAYOUTS, RawClient
from support.undoing import position_of

from gymcraft.sandbox import Sandbox

START = (0.5, 80.0, 0.5)


class Walker(RawClient):
    def move(self, x, y, z, on_ground=True):
        self.send("position", x=x, y=y, z=z, onGround=on_ground)
        return self.sync()

    def receive(self, name):
        return self.wait_for(name).read(LAYOUTS[f"play.toClient.{name}"][1])

    def accept_teleport(self):
        teleport = self.receive("position")
        self.send("teleport_confirm", **teleport)
        return teleport["x"], teleport["y"], teleport["z"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Sandbox(
        tmp_path_factory.mktemp("server"), port=0, java_port=0, seed=1, size=32, realtime=False
    ) as box:
        for command in [
            "fill -14 79 -14 14 79 14 stone",
            "fill -14 80 -14 14 87 14 air",
            "fill 2 80 -3 2 82 3 stone",
        ]:
            box.run(command)
        box.run("setblock -1 80 0 oak_slab")
        box.run("gamerule naturalRegeneration false")
        yield box


@pytest.fixture
def alex(server):
    with Walker(server.java_port) as client:
        assert client.join("Alex")
        for command in [
            "gamemode survival Alex",
            "effect give Alex instant_health 1 5",
            "tp Alex 0.5 80 0.5 7 7",
        ]:
            server.run(command)
        server.run("execute as Alex at @s run tp @s ~ ~ ~ ~1 ~")
        server.step()
        assert client.accept_teleport() == START
        client.send("position_look", x=0.5, y=80, z=0.5, yaw=0, pitch=0, onGround=True)
        assert client.sync()
        yield client


def health_of(server):
    return server.run("data get entity Alex Health").result


@pytest.mark.parametrize("target", [(0.5, 80, 3.5), (-0.2, 80.5, 0.5), (1.7, 80, 0.5), (0.5, 80.42, 0.5)])
def test_a_possible_move_is_taken_and_the_world_adds_nothing_to_it(server, alex, target):
    alex.move(*target)
    server.step(5)
    assert position_of(server, "Alex") == pytest.approx(target)


@pytest.mark.parametrize("target", [(3.5, 80, 0.5), (1.8, 80, 0.5), (0.5, 79.5, 0.5), (0.5, 80, 14.7)])
def test_a_move_through_a_wall_into_a_block_or_too_far_is_pulled_back(server, alex, target):
    alex.send("position", **dict(zip("xyz", target, strict=True)), onGround=True)
    assert alex.accept_teleport() == START == position_of(server, "Alex")


def go_to(server, alex, x, z):
    server.run(f"tp Alex {x} 80 {z}")
    server.step()
    alex.accept_teleport()


def test_a_corner_may_be_passed_along_either_axis_first(server, alex):
    go_to(server, alex, 3.1, 4.3)
    alex.move(3.35, 80, 4.0)
    assert position_of(server, "Alex") == (3.35, 80, 4.0)


def test_a_bot_that_rounds_itself_into_a_wall_can_jump_on_it_but_cannot_pass_through(server, alex):
    server.run("fill -2 80 7 -2 80 9 stone")
    go_to(server, alex, -2.3, 8.5)
    for x, y in [(-2.0, 80.42), (-1.8, 80.75)]:
        alex.move(x, y, 8.5, on_ground=False)
        assert position_of(server, "Alex") == (-2.3, y, 8.5)
    alex.move(-1.6, 81.001, 8.5, on_ground=False)
    assert position_of(server, "Alex") == (-1.6, 81.001, 8.5)
    go_to(server, alex, -2.3, 8.5)
    alex.send("position", x=-0.7, y=80, z=8.5, onGround=True)
    assert alex.accept_teleport() == (-2.3, 80, 8.5)


def test_a_spectator_passes_through_blocks(server, alex):
    server.run("gamemode spectator Alex")
    alex.move(2.5, 80, 0.5)
    assert position_of(server, "Alex") == (2.5, 80, 0.5)


def test_moves_wait_for_a_teleport_which_is_sent_again(server, alex):
    server.run("tp Alex -5.5 80 -5.5")
    alex.move(0.5, 80, 1)
    alex.move(-5.5, 80, -5)
    assert position_of(server, "Alex") == (-5.5, 80, -5.5)
    server.step(22)
    teleport = alex.receive("position")
    alex.send("teleport_confirm", **teleport)
    alex.move(-5.5, 80, -5)
    assert position_of(server, "Alex") == (-5.5, 80, -5)
    alex.send("teleport_confirm", **teleport)
    assert not alex.sync() and "Invalid move" in alex.reason


def test_a_coordinate_that_is_no_number_kicks(alex):
    assert not alex.move(math.nan, 80, 0) and "Invalid move" in alex.reason


def test_a_fall_hurts_when_the_client_lands(server, alex):
    for y in (86, 83, 80.001):
        alex.move(0.5, y, 0.5, on_ground=False)
        server.step()
    assert health_of(server) == 20
    alex.move(0.5, 80, 0.5)
    assert health_of(server) == 17


@pytest.mark.parametrize("mode", ["survival", "creative"])
def test_hovering_kicks_unless_the_player_may_fly(server, alex, mode):
    server.run(f"gamemode {mode} Alex")
    alex.move(0.5, 84, 0.5, on_ground=False)
    server.step(80)
    assert alex.sync()
    server.step(2)
    assert alex.sync() == (mode == "creative")
    assert mode == "creative" or "Flying" in alex.reason


def test_a_hit_sends_its_knockback_and_leaves_the_moving_to_the_client(server, alex):
    server.run("tp Steve 0.5 80 -1.5 0 0")
    server.step(11)
    assert server.join("Steve").hit()
    server.step()
    while (push := alex.receive("entity_velocity"))["entityId"] != server._server.player_list.online(
        "Alex"
    ).id:
        pass
    assert push["velocity"] == pytest.approx({"x": 0, "y": 3200, "z": 3200}, abs=1)
    assert position_of(server, "Alex") == START
    server.run("tp Steve 9 80 9")
