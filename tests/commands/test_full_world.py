"""At a limit, a command fails whole and names it."""

import pytest
from support.console import Table
from support.packs import faults, write_pack

import gymcraft
from gymcraft.world.state.level import MAX_TEXTS
from gymcraft.world.state.records import Limits
from gymcraft.world.storage.state_hash import state_hash

SMALL = Limits(entities=1024, containers=32, updates=256)
STOCKED = "{Items:[{Slot:0b,id:diamond},{Slot:1b,id:egg},{Slot:2b,id:stick}]}"
BOX = "name:'t:a',posY:-2,sizeX:3,sizeY:1,sizeZ:1"


def add_entities(table, room, kind="marker"):
    for _ in range(SMALL.entities - room - table.level.header.live_entities):
        table.must(f"summon {kind} 15 64 15")


def add_containers(table, room):
    count = SMALL.containers - room - table.level.header.container_count
    table.must(f"fill -20 85 0 {count - 21} 85 0 chest{STOCKED}")


def state_of(level):
    """Without the free rows, and the count of entities that were ever made."""
    entities, containers = level.entity_rows(), level.container_rows()
    texts = [level.side.texts[each] for each in containers["slots"]["components"][:, :3].flat if each]
    notes = [repr(level.side.notes.get(each) or {}) for each in ("blocks", "entities")]
    tables = [
        rows.view("u1").reshape(len(rows), -1)[is_used].tobytes()
        for rows, is_used in ((entities, entities["id"] != 0), (containers, containers["used"]))
    ]
    return level.blocks.tobytes(), tables, notes, texts, level.header.update_count


def assert_fails_whole(table, command, limit):
    before, outcome = state_of(table.level), table.console.run(command)
    assert not outcome.ok and outcome.messages[-1].startswith(f"The world is full: it holds at most {limit}")
    assert state_of(table.level) == before, command
    table.wait(1)


def furnished():
    table = Table(limits=SMALL)
    table.must(f"fill 3 64 3 5 64 3 chest{STOCKED}", "setblock 3 64 5 jukebox{RecordItem:{id:music_disc_13}}")
    table.must(
        f"setblock 3 66 3 structure_block[mode=save]{{mode:SAVE,{BOX}}}", "setblock 3 67 3 redstone_block"
    )
    table.must(f"setblock 9 66 9 structure_block{{mode:LOAD,{BOX}}}")
    table.must(*["summon zombie -9 64 -9 {NoAI:1b}"] * 3)
    return table


def test_at_the_limit_of_entities():
    table = furnished()
    add_entities(table, room=2)
    for command in (
        "give Steve iron_axe 39",
        "fill 3 63 3 5 64 5 sand destroy",
        "place structure village_plains",
    ):
        assert_fails_whole(table, command, "1,024 entities")
    table.must("give Steve iron_axe 38")
    for command in (
        "summon cow",
        "summon item ~ ~ ~ {Item:{id:egg}}",
        "execute as Steve run summon cow",
        "execute summon cow run seed",
        "give Steve egg",
        "loot spawn 0 64 0 mine 0 63 0",
        "setblock 3 64 3 air destroy",
        "setblock 3 64 5 air destroy",
    ):
        assert_fails_whole(table, command, "1,024 entities")
    table.must("clear Steve", "give Steve egg", "gamerule doTileDrops false", "setblock 9 63 9 air destroy")
    assert_fails_whole(table, "setblock 3 64 3 air destroy", "1,024 entities")


def test_at_the_limit_of_containers():
    table = furnished()
    add_containers(table, room=2)
    for command in (
        f"fill 0 70 0 2 70 0 barrel{STOCKED}",
        "clone 3 64 3 5 64 5 3 70 3",
        "place template t:a 0 70 0",
        "setblock 9 67 9 redstone_block",
        "place structure village_plains",
        "item replace entity @e[type=zombie] weapon with stick",
        "loot replace entity @e[type=zombie] weapon mine 0 63 0",
    ):
        assert_fails_whole(table, command, "32 containers")
    table.must(f"fill 0 70 0 1 70 0 barrel{STOCKED}", "setblock 0 72 0 hopper")
    for command in (
        f"setblock 0 63 0 chest{STOCKED}",
        f"data merge block 0 72 0 {STOCKED}",
        "item replace block 0 72 0 container.0 with egg",
        "loot insert 0 72 0 mine 0 63 0",
        "summon zombie ~ ~ ~ {Tags:[a],HandItems:[{id:stick}]}",
        "data merge entity @n[type=zombie] {Health:1f,Tags:[a],HandItems:[{id:stick}]}",
        "execute store result block 0 72 0 n int 1 run seed",
    ):
        assert_fails_whole(table, command, "32 containers")
    table.must("clone 3 64 3 5 64 3 3 75 3 replace move", "execute if items block 5 75 3 container.1 egg")


def test_at_the_limit_of_component_sets():
    table = Table()
    table.must("setblock 3 64 3 chest" + STOCKED, f"fill -20 70 -20 20 71 10 chest{STOCKED}")
    level = table.level
    level.side.texts += [f"{{n:{number}}}" for number in range(MAX_TEXTS - 1)]
    stacks = level.container_rows()["slots"][2:, :27]
    stacks["item"], stacks["count"] = 1, 1
    stacks["components"].flat = [1 + number % (MAX_TEXTS - 1) for number in range(stacks.size)]
    two = ",".join(f"{{Slot:{slot}b,id:egg,components:{{custom_data:{{a:{slot}}}}}}}" for slot in range(2))
    for command in (f"data merge block 3 64 3 {{Items:[{two}]}}", f"setblock 3 64 3 barrel{{Items:[{two}]}}"):
        assert_fails_whole(table, command, "65,535 different sets")
    table.must("give Steve egg[custom_data={b:1}]")
    assert_fails_whole(table, "give Steve egg[custom_data={b:2}]", "65,535 different sets")
    table.must("clear Steve", "give Steve egg[custom_data={b:2}]")


def test_a_failed_command_leaves_no_trace_in_later_ticks():
    hashes = []
    for tries in (False, True):
        table = furnished()
        add_entities(table, room=2)
        table.must("fill 0 70 0 9 70 9 sand")
        assert not (tries and table.console.run("fill 0 63 0 9 70 9 gravel destroy").ok)
        table.wait(20)
        hashes.append(state_hash(table.level, {}))
    assert hashes[0] == hashes[1]


def test_a_function_reports_the_limit(tmp_path):
    write_pack(tmp_path, {"function/f": "summon cow\nsetblock 0 70 0 stone"})
    table = Table(tmp_path, SMALL)
    add_entities(table, room=0)
    assert table("function t:f").endswith("1,024 entities")
    assert faults(table) == ["WARN In function t:f: The world is full: it holds at most 1,024 entities"]
    table.must("execute if block 0 70 0 stone")


@pytest.mark.parametrize("has_loot", [True, False])
def test_kill_empties_a_full_world(has_loot):
    table, beef = Table(limits=SMALL), 0
    table.must(f"gamerule doMobLoot {str(has_loot).lower()}")
    add_entities(table, room=0, kind="cow")
    for _ in range(8):
        table("kill @e[type=!player]")
        table.wait(1)
        beef += table.console.run("execute if items entity @e[type=item] contents beef").result
    assert table.level.header.live_entities == 1
    assert beef >= 1023 if has_loot else beef == 0


@pytest.mark.parametrize("updates", [65_536, 256])
def test_all_sand_lands_and_all_fires_burn_out(updates):
    table = Table(limits=Limits(1024, 32, updates))
    table.must("tp Steve 19 64 19", "fill -12 70 -12 11 73 11 sand")
    table.wait(600)
    assert table.must("fill -12 64 -12 11 67 11 air replace sand") == 24 * 4 * 24
    table.must("fill -17 64 -17 16 64 16 fire")
    table.wait(1000)
    assert not table.level.cells_of("fire")


def test_an_agent_drops_what_its_28_slots_cannot_hold():
    env = gymcraft.make("simple_mob")
    commands = [
        "give @s iron_axe 30",
        "loot give @s mine ~ ~-1 ~",
        "data get entity @s Inventory",
    ]
    env.reset(seed=0, options={"commands": ["kill @e[type=item]", *commands]})
    level = env.level
    assert sum(bool(stack.item) for stack in level.inventory_of(level.body()).slots) == 28
    assert level.entity_rows()["stack"]["count"].sum() == 3
    with pytest.raises(gymcraft.BadInputError, match="No targets accepted"):
        env.reset(options={"commands": ["item replace entity @s container.28 with egg"]})
