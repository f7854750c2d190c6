"""get_player_state, get_inventory, get_world_info and get_nearby_entities."""

import re

import pytest
from support.desk import Desk
from support.undoing import save

from gymcraft.assistant.job import Asker
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect

LIVE_TOOLS = "get_player_state get_inventory get_world_info get_nearby_entities scan_blocks get_looking_at"


def run(desk, *commands):
    for command in commands:
        outcome = desk.box.run(command)
        assert outcome.ok, (command, outcome.messages)


def stage(desk):
    """Steve alone on a floor in the air."""
    desk.box.run("kill @e[type=!player]")
    desk.box.step(25)
    desk.box.run("kill @e[type=!player]")
    run(desk, "fill -12 79 -12 12 79 12 stone", "tp Steve 0.5 80 0.5 -90 0")


def check_player(desk):
    run(
        desk,
        """give Steve diamond_sword[custom_name='"Ex\\\\ncalibur"',damage=7,enchantments={sharpness:5}]""",
        "give Steve sand 100",
        "item replace entity Steve armor.legs with iron_leggings[damage=180]",
        "item replace entity Steve weapon.offhand with shield",
        "effect give Steve speed 30 1",
        "effect give Steve night_vision infinite",
    )
    sword = '1 diamond_sword (named "Ex calibur", damage 7, sharpness 5)'
    assert desk.ok("get_player_state").splitlines() == [
        "Steve is at 0.5 80.0 0.5 (block 0 80 0) in minecraft:overworld",
        "Facing east (yaw -90, pitch 0), standing",
        "Mode survival, health 20, food 20/20, level 0",
        "Effects: speed 2 (30 s), night_vision 1 (endless)",
        f"Main hand (slot 0): {sword}",
        "legs: 1 iron_leggings (damage 180)",
        "offhand: 1 shield",
    ]
    assert desk.ok("get_inventory").splitlines() == [
        "Steve has 5 stack(s) (slots 0-8 are the hotbar, 0 is in hand)",
        f"0: {sword}",
        "1: 64 sand",
        "2: 36 sand",
        "legs: 1 iron_leggings (damage 180)",
        "offhand: 1 shield",
        "In all: 100 sand",
    ]
    assert "2 stack(s) of *sand*" in desk.ok("get_inventory", item="minecraft:Sand")
    assert desk.ok("get_inventory", ender_chest=True) == "Steve has 0 stack(s) in the ender chest"


def check_world(desk):
    run(desk, "time set 66000", "gamerule keepInventory true", "difficulty hard")
    for weather in ("thunder", "rain", "clear"):
        run(desk, f"weather {weather}")
        save(desk)
        text = desk.ok("get_world_info")
        if not desk.game.dialect.inline_predicates:  # it cannot be asked, and is not worth a save
            assert "at the last save" in text
            save(desk)
            text = re.sub(" at the last save.*", "", desk.ok("get_world_info"))
        assert f"Weather: {weather}\n" in text
    assert "tick 18000 of day 2 (00:00, night)" in text
    assert "Difficulty: hard" in text and "Seed: 1\n" in text and "Online (1): Steve" in text
    biome = text.splitlines()[0].rpartition("biome ")[2]
    assert desk.box.run(f"execute if biome 0 80 0 {biome}").ok
    names = "keep_inventory=true, advance_time", "keepInventory=true, doDaylightCycle"
    wanted = names[not desk.game.dialect.snake_case_rules]
    assert wanted in text
    assert wanted in desk.ok("get_world_info", rules=["keep_inventory", "advance_time"])


def check_entities(desk):
    desk.box.join("Alex")
    run(
        desk,
        "tp Alex 0.5 80 -6.5",
        "summon zombie 3.5 80 0.5 {Health:7f}",
        """summon pig 0.5 80 4.5 {CustomName:'"Zombie"'}""",
        'summon item -4.5 80 0.5 {Item:{id:"diamond",count:3}}',
        """summon trident 6.5 80 6.5 {CustomName:'"Pointy"'}""",
        "summon zombie 0.5 80 10.5",
        "summon cow 12.5 80 12.5",
    )
    assert desk.ok("get_nearby_entities").splitlines() == [
        "6 entities within 16 blocks of Steve",
        "2 zombie, 1 pig, 1 item, 1 player, 1 trident",
        "zombie at 3.5 80.0 0.5, 3.0 east, health 7",
        'pig at 0.5 80.0 4.5, 4.0 south, named "Zombie", health 10',
        "item at -4.5 80.0 0.5, 5.0 west, 3 diamond",
        'player at 0.5 80.0 -6.5, 7.0 north, named "Alex", health 20',
        'trident at 6.5 80.0 6.5, 8.5 southeast, named "Pointy"',
        "zombie at 0.5 80.0 10.5, 10.0 south, health 20",
    ]
    assert "\n1 cow\n" in desk.ok("get_nearby_entities", radius=30, type="Cow")
    assert "\n2 zombie\n" in desk.ok("get_nearby_entities", type="#undead")
    assert "3 diamond" in desk.ok("get_nearby_entities", type="item")
    assert desk.ok("get_nearby_entities", radius=2) == "0 entities within 2 blocks of Steve"
    assert desk.box.run("execute if entity @e[type=item]").result == 1  # naming a mob dropped nothing


def test_players_the_world_and_entities_read_alike_on_every_server(any_desk):
    stage(any_desk)
    check_player(any_desk)
    check_world(any_desk)
    check_entities(any_desk)


def test_they_need_no_folder(rented_desk):
    stage(rented_desk)
    check_player(rented_desk)
    check_world(rented_desk)
    check_entities(rented_desk)


def test_a_crowd_is_counted_and_paged_and_a_name_cannot_pass_for_an_entity(desk):
    stage(desk)
    forgery = "x has the following entity data: [I; 1, 2, 3, 4]Cow"
    run(desk, f"""summon sheep 1.5 80 0.5 {{CustomName:'"{forgery}"'}}""")
    run(desk, *(f"summon chicken {at % 10 - 4} 80 {at // 10 + 3}" for at in range(50)))
    desk.set(chat={"max_result_characters": 1000})
    first, second = (desk.ok("get_nearby_entities", page=page) for page in (1, 2))
    assert first.splitlines()[1].startswith("50 chicken") and "2 sheep" not in first
    assert "page=2" in first and "nearest; give type" in second
    assert "1 sheep" in first and 'sheep at 1.5 80.0 0.5, 1.0 east, named "x has the following' in first


def test_arguments_may_come_in_other_shapes(desk):
    stage(desk)
    run(desk, "setblock 2 80 0 oak_log", "summon iron_golem 0.5 80 4.5")
    assert desk.ok("get_inventory", player="@p") == desk.ok("get_inventory", player="Steve")
    assert "Game rules: keepInventory=false\n" in desk.ok(
        "get_world_info", rules="keepInventory", player="@s"
    )
    assert "1 iron_golem" in desk.ok("get_nearby_entities", type="Iron Golem")
    for position in ("1 80 0", "[1, 80, 0]", {"x": 1, "y": 80, "z": 0}):
        assert "1 oak_log at 2 80 0" in desk.ok("scan_blocks", position=position, radius=1, find="Oak Log")
    assert "position" in desk.fails("scan_blocks", position="~ ~ ~")
    assert "minecraft:the_nether" in desk.fails("scan_blocks", position=[0, 9, 0], dimension="Nether")


def test_bad_arguments_change_nothing_and_say_why(desk):
    assert "not the name of a game rule" in desk.fails("get_world_info", rules=["keepInventory true"])
    assert "keepInventory=false, nope=(no such rule)" in desk.ok(
        "get_world_info", rules=["keepInventory", "nope"]
    )
    assert "is not an id" in desk.fails("get_nearby_entities", type="pig] run kill @s")
    assert "unicorn" in desk.fails("get_nearby_entities", type="unicorn")
    assert "online: Steve" in desk.fails("get_player_state", player="@a")
    assert "[x, y, z]" in desk.fails("scan_blocks", position=[1, 2])
    assert "is not an id" in desk.fails("scan_blocks", find=["air\nstop"])
    assert "unknown block 'air_run_stop'" in desk.ok("scan_blocks", find=["air run stop"])
    assert desk.ok("scan_blocks", find=["diamnd_ore"]).endswith("did you mean 'diamond_ore'?")
    assert "is not an id" in desk.fails("scan_blocks", dimension="overworld run stop")
    assert "129 blocks wide" in desk.fails("scan_blocks", position=[0, 0, 0], to=[500, 0, 0])
    desk.box.join("Steve").leave()
    assert "Online (0): nobody" in desk.ok("get_world_info")
    assert "no player is online" in desk.fails("get_inventory")


def test_guests_see_neither_other_players_nor_far_places(desk):
    stage(desk)
    desk.box.join("Alex")
    run(desk, "tp Alex 3.5 80 0.5 90 0")
    desk.asker = Asker("game", "Alex", is_guest=True)
    for tool in LIVE_TOOLS.split():
        assert "Steve" not in desk.ok(tool).replace("Online (2): Steve", "")
        assert "only operators" in desk.fails(tool, player="Steve")
    assert "Seed" not in desk.ok("get_world_info")
    for tool, arguments in [
        ("get_nearby_entities", {"type": "player"}),
        ("get_nearby_entities", {"radius": 33}),
        ("get_looking_at", {"reach": 33}),
        ("scan_blocks", {"radius": 33}),
        ("scan_blocks", {"position": [-30, 80, 0], "radius": 0}),
        ("scan_blocks", {"to": [3, 0, 0]}),
        ("scan_blocks", {"position": [3, 80, 0], "dimension": "the_nether"}),
    ]:
        assert "only operators" in desk.fails(tool, **arguments)


@pytest.mark.parametrize("tool", LIVE_TOOLS.split())
def test_single_player_is_told_to_open_to_lan(tool, tmp_path):
    (tmp_path / "saves/Mine").mkdir(parents=True)
    (tmp_path / "saves/Mine/level.dat").touch()
    assert "Open to LAN" in Desk(connect(GameFolder(tmp_path)), tmp_path / "desk").fails(tool)
