"""The stand-ins judge the product, so they must be able to find it wrong."""

import json
import re
from collections import Counter

import pytest
from support.command_trees import tree_of
from support.game_data import sample
from support.rcon import Wire
from support.stand_ins import stand_in

from gymcraft.sandbox import Sandbox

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
    valid = [command for command in VALID_IN if not tree_of(version).fault(command)]
    assert valid == [command for command, versions in VALID_IN.items() if version in versions]


def test_an_invalid_command_is_a_fault_until_it_is_declared(serve):
    front, server = serve("forge-1.20.1")
    assert server.commands.change("execute if predicate {}").endswith("\n...predicate {}<--[HERE]")
    assert len(front.faults()) == 1
    front.expect_invalid("predicate")
    assert not front.faults()


def test_paper_is_cut_where_a_real_one_was(serve):
    real = json.loads(sample("command-outputs.jsonl").read_text(encoding="utf-8").split("\n")[5])["output"]
    assert serve("paper-1.21.1")[0].shown(real.removesuffix("...") + '"}]') == real


FLAVOURS = ("forge-1.20.1", "paper-1.21.1", "vanilla-26.1.2")
DIAMONDS = '{Items:[{Slot:0b,id:"minecraft:diamond",count:5}]}'
FRAGILE = {
    "2 71 2": "torch",
    "1 70 3": "wall_torch[facing=west]",
    "3 71 2": "oak_sign",
    "4 71 2": "white_carpet",
    "5 71 2": "oak_door[half=lower]",
    "5 72 2": "oak_door[half=upper]",
    "6 71 2": "wheat",
    "2 71 5": "red_bed[part=foot,facing=south]",
    "2 71 6": "red_bed[part=head,facing=south]",
}


class Client:
    """A stand-in, and a bare connection to it."""

    def __init__(self, box, name, **options):
        self.box, self.front = box, stand_in(name, box, **options)
        self.wire = Wire(self.front.port, self.front.password)

    def __call__(self, *commands):
        """The reply to the last."""
        return [self.wire.run(command) for command in commands][-1].strip()

    def furnish(self):
        self("fill 2 70 2 8 70 8 stone", "setblock 6 70 2 farmland")
        self(*(f"setblock {cell} {block}" for cell, block in FRAGILE.items()))
        assert self.standing() == set(FRAGILE) and not self.drops()

    def standing(self):
        return {
            cell for cell, block in FRAGILE.items() if self.box.run(f"execute if block {cell} {block}").ok
        }

    def copy(self, name, corner, size):
        x, y, z = corner
        box = f"posX:{x},posY:{y - 85},posZ:{z},sizeX:{size[0]},sizeY:{size[1]},sizeZ:{size[2]}"
        self(
            f'setblock 0 85 0 structure_block[mode=save]{{mode:"SAVE",name:"{name}",{box},ignoreEntities:1b}}'
        )
        self("setblock 0 86 0 redstone_block", "fill 0 85 0 0 86 0 air")

    def drops(self):
        """Takes the items that lie about."""
        text = "".join(self.box.run("execute as @e[type=item] run data get entity @s Item").messages)
        self.box.run("kill @e[type=item]")
        found = Counter()
        for count, name in re.findall(r'count: (\d+), id: "minecraft:(\w+)"', text):
            found[name] += int(count)
        return found

    def write(self, path, text):
        pack = self.box.folder / "world/datapacks/p"
        (pack / "data/a" / path).parent.mkdir(parents=True, exist_ok=True)
        (pack / "data/a" / path).write_text(text, "utf-8")
        (pack / "pack.mcmeta").write_text('{"pack":{"pack_format":48,"description":""}}', "utf-8")

    def log(self):
        return (self.box.folder / "logs/latest.log").read_text("utf-8")


@pytest.fixture
def connect(tmp_path):
    clients = []
    with Sandbox(tmp_path / "server", port=0, seed=1, size=64, realtime=False) as box:

        def connect(name, **options):
            clients.append(Client(box, name, **options))
            return clients[-1]

        box.run("fill -16 70 -16 15 87 15 air")
        yield connect
        for client in clients:
            with client.wire:
                client.front.close()
            assert not client.front.faults()


def test_flushes_and_reloads_are_counted_and_paper_loses_its_plugins_recipes(connect, monkeypatch):
    client, waits = connect("paper-1.21.1"), []
    front, front.save_seconds = client.front, 7
    monkeypatch.setattr("support.stand_ins.time.sleep", waits.append)
    client("save-all flush", "save-off", "execute run save-all flush", "datapack list", 'datapack enable "x"')
    assert (front.flushes, front.flushes_while_off, front.reloads, waits) == (2, 1, 0, [7, 7])
    assert front.plugin_recipes
    client.write("function/f.mcfunction", "seed")
    client('datapack enable "file/p"', "minecraft:reload")
    assert (front.reloads, front.plugin_recipes) == (2, [])


def test_a_packet_longer_than_a_segment_ends_the_connection(connect):
    client = connect("vanilla-26.1.2", segment=1228)
    assert client("tag Steve add " + "a" * 1200).startswith("Added") and client.front.largest_packet == 1228
    assert client.wire.ask(2, 2, "tag Steve add " + "a" * 1201) is None
    assert len(client.front.received) == 1


def test_a_plugins_command_stores_success_even_when_it_fails(connect):
    client = connect("paper-1.21.1")
    assert "Only in-game players" in client(
        "execute as Steve store success storage a:b ok byte 3 run sethome"
    )
    assert client("data get storage a:b ok").endswith(": 3b")
    assert client("execute as Nobody run warp home") == ""


@pytest.mark.parametrize("name", FLAVOURS)
def test_what_loses_its_support_or_other_half_drops_at_once(connect, name):
    client = connect(name)
    client.furnish()
    assert client("fill 2 70 2 8 70 8 air") == "Successfully filled 49 block(s)"
    assert client.drops() == Counter(torch=2, oak_sign=1, white_carpet=1, oak_door=1, wheat_seeds=1)
    assert client.standing() == {"2 71 5", "2 71 6"}
    assert client("fill 2 71 5 2 71 6 air") == "Successfully filled 1 block(s)"
    assert client.drops() == Counter(red_bed=1)
    client.furnish()
    client("setblock 5 71 2 air", "setblock 2 71 6 air")  # the halves that would have dropped
    assert not client.drops() and not {"5 72 2", "2 71 5"} & client.standing()
    client("setblock 2 70 2 stone_bricks", "setblock 3 70 2 stone destroy", "setblock 4 71 2 air destroy")
    assert client.drops() == Counter(oak_sign=1, cobblestone=1, white_carpet=1)


@pytest.mark.parametrize("name", FLAVOURS)
def test_a_copy_is_placed_in_the_games_order_until_a_reload(connect, name):
    client = connect(name)
    client.copy("a:empty", (1, 70, 2), (8, 3, 7))
    client.furnish()
    client(f"setblock 7 71 7 chest{DIAMONDS}")
    client.copy("a:house", (1, 70, 2), (8, 3, 7))
    client("place template a:house 1 70 2", "place template a:empty 1 70 2 none none 0 1")
    assert client.standing() == set(FRAGILE) and not client.drops()
    client("place template a:empty 1 70 2")
    assert client.drops() == Counter(
        torch=1, oak_sign=1, white_carpet=1, oak_door=1, wheat_seeds=1, red_bed=1, diamond=5
    )  # the wall torch is replaced before its wall
    client("place template a:house 1 70 2")
    assert client.standing() == set(FRAGILE) and not client.drops()
    assert client("data get block 7 71 7 Items[0].id").endswith('"minecraft:diamond"')
    client.copy("a:top", (5, 72, 2), (1, 1, 1))
    client("place template a:top 9 80 9")
    assert client("execute if block 9 80 9 air") == "Test passed" and not client.drops()
    client("minecraft:reload" if name.startswith("paper") else "reload")
    assert client("place template a:house 1 70 2").startswith("There is no template")


@pytest.mark.parametrize(("name", "doors"), [("paper-1.21.1", 1), ("vanilla-26.1.2", 0)])
def test_an_older_clone_drops_the_door_that_it_replaces(connect, name, doors):
    client = connect(name)
    client.furnish()
    client("clone 5 70 2 5 72 2 10 70 10")
    assert not client.drops()
    client("clone 5 70 2 5 72 2 10 70 10")
    assert client.drops() == Counter(oak_door=doors)
    assert client("execute if blocks 5 70 2 5 72 2 10 70 10 all").startswith("Test passed")
    client("clone 2 70 2 2 70 2 12 70 12 replace move")
    assert client.drops() == Counter(torch=1)


def test_strict_prevents_breaking_and_spilling(connect):
    client = connect("vanilla-26.1.2")
    client.copy("a:empty", (2, 70, 7), (2, 2, 2))
    client.furnish()
    client(f"setblock 3 71 7 chest{DIAMONDS}", "place template a:empty 2 70 7 none none 1 0 strict")
    client("setblock 2 70 2 air strict", "clone 9 80 9 9 80 9 3 70 2 strict", "fill 2 70 2 8 70 8 air strict")
    client.box.step(5)
    assert client.standing() == set(FRAGILE) and not client.drops()


@pytest.mark.parametrize(("name", "spilt"), [("forge-1.20.1", 5), ("paper-1.21.1", 0)])
def test_a_mods_container_spills_whenever_it_is_replaced(connect, name, spilt):
    client = connect(name)
    client(f"setblock 3 71 3 dropper{DIAMONDS}")
    client.copy("a:full", (3, 71, 3), (1, 1, 1))
    for command in ("setblock 3 71 3 air", "fill 3 71 3 4 71 3 stone", "clone 9 80 9 9 80 9 3 71 3"):
        client("place template a:full 3 71 3", command)
        assert client.drops()["diamond"] == spilt * (2 if command.startswith("setblock") else 1)


def test_newer_versions_set_a_containers_data_without_emptying_it_first(connect):
    client = connect("vanilla-26.1.2")
    assert client("setblock 3 71 3 chest", f"setblock 3 71 3 chest{DIAMONDS}").startswith("Changed")
    assert client("setblock 3 71 3 chest") == "Could not set the block"
    assert client("setblock 3 71 3 chest[facing=east]", "data get block 3 71 3 Items[0].count").endswith(
        ": 5"
    )


def test_items_in_the_old_format_are_restored_whole(connect):
    client = connect("forge-1.20.1")
    parts = """damage=7,custom_name='"剑"',enchantments={sharpness:2},custom_data={a:1},lore=['"x"']"""
    client("setblock 3 71 3 chest")
    assert client.box.run(f"item replace block 3 71 3 container.4 with iron_sword[{parts}]").ok
    shown = client("data get block 3 71 3").partition("data: ")[2]
    assert "Damage:" in shown
    client(f"setblock 5 71 3 chest{shown}")
    assert client("execute if blocks 3 71 3 3 71 3 5 71 3 all") == "Test passed, count: 1"


@pytest.mark.parametrize("name", ["paper-1.21.1", "vanilla-26.1.2"])
def test_a_bad_file_that_is_read_only_at_start_passes_a_reload(connect, name):
    client = connect(name)
    client.write("enchantment/e.json", "{}")
    assert client('datapack enable "file/p"').startswith("Enabling") and "enchantment" not in client.log()
    assert not client.front.would_start()
    client('datapack disable "file/p"')
    assert client.front.would_start()
    client.write("enchantment/e.json", '{"max_level":1}')
    client('datapack enable "file/p"')
    assert client.front.would_start()


def test_one_bad_registry_file_fails_the_whole_reload_on_26_3(connect):
    client = connect("vanilla-26.3")
    assert "data = 5023" in client("version") and client("help unpublish") == "/unpublish"
    assert client('execute if predicate {type:"weather_check",raining:false}') == "Test passed"
    client.write("predicate/dry.json", '{"type":"minecraft:weather_check","raining":false}')
    assert client("reload") == "Reloading!" and client.front.would_start()
    client.write("function/later.mcfunction", "seed")
    bad_files = {
        "recipe/bad.json": '{"type":"crafting_shapeless","ingredients":["no_such_item"],"result":"stick"}',
        "advancement/bad.json": "{",
        "loot_table/bad.json": '{"pools":[{}]}',
        "predicate/bad.json": '{"condition":"minecraft:weather_check"}',
    }
    for number, (path, text) in enumerate(bad_files.items(), 1):
        client.write(path, text)
        assert client("reload") == "Reloading!Reload failed; keeping old data"
        assert client.log().count("a:bad") == number and not client.front.would_start()
        (client.box.folder / "world/datapacks/p/data/a" / path).unlink()
    assert client("execute if predicate a:dry") == "Test passed"
    assert client("function a:later").startswith("Unknown function") and client.front.reloads == 5


def test_a_team_changes_the_name_in_chat(connect):
    client = connect("vanilla-26.1.2")
    client.front.join_team("Steve", "[Admin] ")
    client.box.join("Steve").chat("hello")
    assert "[Not Secure] <[Admin] Steve> hello" in client.log()
    assert client("list").endswith(": [Admin] Steve") and ": Steve (" in client("list uuids")


def test_paper_has_extra_worlds(connect):
    client = connect("paper-1.21.1")
    client.front.add_world("survival")
    client.front.move_to_world("Steve", "survival")
    assert client("data get entity Steve Dimension").endswith('"minecraft:survival"')
    assert client("execute at Steve if dimension minecraft:survival") == "Test passed"
    assert client("execute in minecraft:survival run setblock 3 71 3 stone").startswith("Changed")
    assert client("execute in minecraft:other run seed").startswith("Unknown dimension")
    client("save-all flush")
    region = client.box.folder / "survival/region/r.0.0.mca"
    assert region.read_bytes() == (client.box.folder / "world/region/r.0.0.mca").read_bytes()


@pytest.mark.parametrize(
    ("name", "block", "state"),
    [("forge-1.20.1", "grass", ""), ("vanilla-26.1.2", "leaf_litter", "[segment_amount=2]")],
)
def test_thin_blocks_have_their_versions_names(connect, name, block, state):
    client = connect(name)
    client("setblock 3 70 3 dirt", f"setblock 3 71 3 minecraft:{block}{state}")
    assert client(f"execute if block 3 71 3 {block}{state}") == "Test passed"
    assert client("loot spawn 3 -2000 3 mine 3 71 3").endswith(f"minecraft:blocks/{block}")
