"""The command tree, compared with the game's own and tested on malformed input."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.console import Table
from support.game_data import game_file

from gymcraft.commands.arguments.items import COMPONENTS
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.tree import DISPATCHER
from gymcraft.rules.words import ids_of

EXAMPLES = {
    "block_pos": "1 64 1", "vec3": "1 64 ~", "column_pos": "0 0", "rotation": "0 0", "entity": "@s",
    "bool": "true", "item_stack": "stick", "item_predicate": "stick", "block_state": "stone",
    "block_predicate": "stone", "nbt_path": "a.b", "nbt_tag": "1", "nbt_compound_tag": "{}",
    "component": '"a"', "style": "{}", "swizzle": "xz", "entity_anchor": "eyes", "dimension": "overworld",
    "item_slot": "weapon", "item_slots": "weapon.*", "int_range": "1..", "heightmap": "ocean_floor",
    "gamemode": "creative", "particle": "flame", "operation": "+=", "objective_criteria": "dummy",
    "scoreboard_slot": "list", "template_rotation": "none", "template_mirror": "none", "integer": "1",
    "float": "1", "angle": "1", "double": "1", "time": "1", "vec2": "0 0", "color": "red",
    "loot_predicate": '{condition:"weather_check"}',
    "minecraft:damage_type": "generic", "minecraft:mob_effect": "speed", "minecraft:entity_type": "cow",
    "minecraft:worldgen/biome": "plains", "minecraft:worldgen/structure": "igloo",
}  # fmt: skip
LISTED = """
advancement clear clone damage data datapack difficulty effect execute fill forceload function gamemode
gamerule give help item kill list locate loot particle place playsound reload return save-all say schedule
scoreboard seed setblock stop summon tag teleport msg tellraw time title weather
"""


def report(name):
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        return json.loads(archive.read(f"reports/{name}.json"))


def real_commands(node, words=()):
    """An example of every way to an end, and of every way to a redirect, which then leads to `seed`."""
    if node.get("executable"):
        yield " ".join(words)
    if node.get("redirect") == ["execute"]:
        yield " ".join((*words, "run seed"))
    elif words and words[-1] == "run" and "children" not in node:
        yield " ".join((*words, "seed"))
    for name, child in node.get("children", {}).items():
        kind = child.get("properties", {}).get("registry") or child.get("parser", ":").partition(":")[2]
        yield from real_commands(child, (*words, EXAMPLES.get(kind, "a") if kind else name))


def test_every_real_path_is_understood_or_said_to_be_unsupported():
    table, refused, counts = Table(), [], [0, 0]
    for command in real_commands(report("commands")):
        try:
            is_lacking = bool(table.console.parse(command).unsupported)
        except CommandError as error:
            refused.append((command, error.messages()))
            continue
        counts[is_lacking] += 1
        assert not is_lacking or table(command).startswith("The embedded world does not support /")
    assert not refused and min(counts) > 100
    assert not {name for name in LISTED.split() if DISPATCHER.root.children[name].unsupported}


def test_we_have_no_path_that_the_game_lacks():
    def strays(ours, real, path):
        for label, child in ours.children.items():
            twin = real.get("children", {}).get(label[1:-1] if child.kind else label)
            if twin is None and not (child.kind == ("command",) and path[-1] == "run"):
                yield (*path, label)
            elif twin and not child.unsupported:
                yield from [(*path, label)] * (bool(child.handler) != bool(twin.get("executable")))
                yield from strays(child, twin, (*path, label))

    assert not list(strays(DISPATCHER.root, report("commands"), ()))


def test_ids_are_the_games():
    registries = {name[10:]: each["entries"] for name, each in report("registries").items()}
    assert set(registries["data_component_type"]) - COMPONENTS <= {
        "minecraft:creative_slot_lock",
        "minecraft:map_post_processing",
    }
    assert set(registries["data_component_type"]) >= COMPONENTS
    assert set(ids_of("particle_type")) == set(registries["particle_type"])
    effects = registries["mob_effect"]
    assert list(ids_of("mob_effect")) == sorted(effects, key=lambda name: effects[name]["protocol_id"])


LINES = Path(__file__).with_name("replies.txt").read_text("utf-8").splitlines()[3:]
COMMANDS = [line.partition(" =>")[0] for line in LINES if line and not line.startswith("wait")]
TOKENS = sorted({token for each in COMMANDS for token in re.findall(r"[\w.-]+|.", each)})
TOKENS += [
    "1e999",
    "-2147483648",
    "9" * 400,
    "[" * 300,
    "\\",
    "\ud83d",
    "\n",
    "\0",
    "NaN",
    "1e999f",
    "[]",
    "{}",
]


@pytest.fixture(scope="module")
def busy_table():
    table = Table()
    for command in COMMANDS:
        table(command)
    return table


@settings(max_examples=20 * int(os.environ.get("GYMCRAFT_TEST_SEEDS", "25")))
@given(
    st.sampled_from(COMMANDS),
    st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["", *TOKENS])), max_size=3),
)
def test_a_mangled_command_gets_a_reply_and_leaves_a_world_that_goes_on(busy_table, command, changes):
    tokens = re.findall(r"[\w.-]+|.", command)
    for place, token in changes:
        tokens[place % len(tokens)] = token
    assert all(isinstance(each, str) for each in busy_table.console.run("".join(tokens)).messages)
    busy_table.wait(1)
    json.dumps(busy_table.level.side.notes)


@pytest.mark.parametrize(
    "command",
    [
        "data merge storage a:b " + "{a:" * 5000,
        "data modify storage a:b " + "a." * 5000 + "a set value 1",
        "tellraw @a " + "[" * 15_000 + "]" * 15_000,
        "execute " + "run execute " * 2500 + "run",
        "say " + "x" * 40_000,
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(command):
    assert not Table().console.run(command).ok


def test_data_that_doubles_stops_at_a_limit():
    table = Table()
    table.must(f"data merge storage a:b {{x:['{'x' * 30_000}']}}")
    replies = [table("data modify storage a:b x append from storage a:b x[]") for _ in range(9)]
    assert replies[-1] == "Resulting NBT too large" != replies[0]
