"""The stand-ins judge the product, so they must be able to find it wrong."""

import json

import pytest
from support.command_trees import tree_of
from support.game_data import game_file, sample
from support.rcon import Wire, packet

OLD, NATIVE, NEW = ALL = "1.20.1", "1.21.1", "26.1.2"
VALID_IN = {
    "give Steve diamond 64": ALL,
    "execute as @a at @s unless block ~ ~-1 ~ #minecraft:logs run tp @s ^ ^ ^1.5": ALL,
    'tellraw @a {"text": "it\'s a ] b"}': ALL,
    "give Steve stick{Damage:1}": [OLD],
    "give Steve stick[damage=1]": [NATIVE, NEW],
    'execute if predicate {condition:"weather_check"}': [NATIVE, NEW],
    "time query daytime": [OLD, NATIVE],
    "time query day repetition": [NEW],
    "gamerule keepInventory": [OLD, NATIVE],
    "gamerule keep_inventory": [NEW],
    "fill 0 0 0 1 1 1 stone strict": [NEW],
    "tellraw @a {text:'a'}": [NEW],
    **dict.fromkeys(["give Steve", "give Steve diamnd", "give Steve stick 0", "give @e stick", "seed 1"], ()),
    **dict.fromkeys(["setblock 0.5 0 0 stone", "setblock ^ ~ ~ stone", "summon zomby", "execute run"], ()),
    **dict.fromkeys(["data get entity @a", "kill @e[rang=1]", "minecraft:seed", "kill 史蒂夫", "seed "], ()),
}


@pytest.mark.parametrize("version", ALL)
def test_the_trees_tell_valid_commands_from_others(version):
    game_file(f"vanilla-{version}.zip")
    valid = [command for command in VALID_IN if not tree_of(version).fault(command)]
    assert valid == [command for command, versions in VALID_IN.items() if version in versions]


def test_an_invalid_command_is_a_fault_until_it_is_declared(serve):
    front, server = serve("forge-1.20.1")
    assert server.commands.change("execute if predicate {}").endswith("\n...predicate {}<--[HERE]")
    assert len(front.faults()) == 1
    front.expect_invalid("predicate")
    assert not front.faults()


def test_two_packets_together_or_a_long_one_end_the_connection(serve):
    front, _ = serve("vanilla-26.1.2")
    for data in (packet(2, 2, "seed") * 2, packet(2, 2, "say " + "a" * 1443)):
        with Wire(front.port, front.password) as wire:
            assert wire.send(data) is None
    assert not front.received


def test_newer_forge_sends_no_packet_for_no_output(serve):
    front, _ = serve("forge-1.21.1")
    assert front.packets("") == []


def test_plugins_take_bare_commands_on_paper(serve):
    front, _ = serve("paper-1.21.1")
    with Wire(front.port, front.password) as wire:
        for command in ("reload", "give Steve stick", "execute run give Steve stick"):
            assert wire.run(command).startswith("§c")
    assert len(front.faults()) == 3
    front.expect_invalid("")


def test_paper_is_cut_where_a_real_one_was(serve):
    real = json.loads(sample("command-outputs.jsonl").read_text(encoding="utf-8").split("\n")[5])["output"]
    assert serve("paper-1.21.1")[0].shown(real.removesuffix("...") + '"}]') == real
