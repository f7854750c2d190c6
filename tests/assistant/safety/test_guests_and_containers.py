"""A guest sees the outside of a container, by tools and by commands."""

import pytest

from gymcraft.assistant.job import Asker

GUEST = Asker("game", "Steve", is_guest=True)
DIAMONDS = '{Items:[{Slot:0b,id:"minecraft:diamond",count:7}]}'


@pytest.mark.parametrize(
    ("tool", "arguments"), [("get_looking_at", {}), ("scan_blocks", {"position": [0, 65, 2], "radius": 0})]
)
def test_a_chest_is_shown_without_its_contents(any_desk, tool, arguments):
    box = any_desk.box
    assert box.run(f"setblock 0 65 2 chest[facing=north,type=left]{DIAMONDS}").ok
    assert box.run(f"setblock 1 65 2 chest[facing=north,type=right]{DIAMONDS}").ok
    box.join("Steve").look_at(0.5, 65.5, 2.5)
    assert "7 diamond" in any_desk.ok(tool, **arguments)
    any_desk.asker = GUEST
    text = any_desk.ok(tool, **arguments)
    assert "chest" in text and "diamond" not in text and "Only operators" in text


def test_an_entity_is_shown_without_what_it_holds(desk, monkeypatch):
    desk.box.run("summon pig 0.5 64 2.5 {NoAI:1b}")
    desk.box.join("Steve").look_at(0.5, 64.5, 2.5)
    read, items = desk.game.world.data, [{"Slot": 0, "id": "minecraft:diamond", "count": 7}]
    shulker_box = {"id": "minecraft:shulker_box", "components": {"minecraft:container": [{"item": items[0]}]}}
    # The sandbox has no entity with a chest.
    for extra in ({"Items": items}, {"Item": shulker_box}):
        monkeypatch.setattr(
            desk.game.world,
            "data",
            lambda who, path, extra=extra: read(who, path) if path else read(who, "") | extra,
        )
        for desk.asker in (Asker("game", "Steve"), GUEST):
            for tool in ("get_nearby_entities", "get_looking_at"):
                text = desk.ok(tool)
                assert "pig" in text and ("holds" in text) != desk.asker.is_guest


def test_no_allowed_command_looks_inside(desk):
    desk.box.join("Alex")
    desk.box.run(f"setblock 0 65 2 chest{DIAMONDS}")
    desk.set(safety={"guest_commands": ["data", "execute", "tellraw", "item", "loot", "clone", "fill"]})
    desk.asker = GUEST
    for command in (
        "data get block 0 65 2",
        "data get entity Alex Inventory",
        "data modify storage a:b c set from block 0 65 2 Items",
        "execute as Alex run data get entity @s Inventory",
        "execute on vehicle run data get entity @s Items",
        "execute if data block 0 65 2 Items[0]",
        "execute if items block 0 65 2 container.* diamond",
        f"execute if block 0 65 2 chest{DIAMONDS}",
        "execute if blocks 0 65 2 0 65 2 0 66 2 all",
        "execute as Alex if entity @s[nbt={Inventory:[{}]}]",
        'tellraw @s {"nbt":"Items","block":"0 65 2"}',
        'tellraw @s {"\\u006ebt":"Items","block":"0 65 2"}',
        "item replace entity @s weapon from block 0 65 2 container.0",
        "loot give @s mine 0 65 2",
        "clone 0 65 2 0 65 2 0 66 2",
        f"fill 0 65 2 0 65 2 chest replace chest{DIAMONDS}",
    ):
        assert "only operators may look into" in desk.fails("execute_commands", commands=[command])
    assert not desk.audited
    desk.ok("execute_commands", commands=["data get entity @s Health"])
    desk.ok("execute_commands", commands=["execute if block 0 65 2 chest"])
