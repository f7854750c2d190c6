from support.undoing import World, batch

CHEST = """chest[facing=east]{CustomName:'"宝箱"',Items:[{Slot:3b,id:"minecraft:diamond",count:5}]}"""
SIGN = """oak_sign{front_text:{messages:['"hi"','""','""','""']}}"""
HOPPER = 'hopper{Items:[{Slot:1b,id:"minecraft:stick",count:2}]}'


def furnish(box):
    for command in (
        "fill 2 70 2 9 70 9 stone",
        f"setblock 3 71 3 {CHEST}",
        f"setblock 4 71 3 {SIGN}",
        f"setblock 5 71 3 {HOPPER}",
        """setblock 6 71 3 barrel{CustomName:'"empty"'}""",
        'setblock 7 71 3 furnace{Items:[{Slot:0b,id:"minecraft:raw_iron",count:2}]}',
        "setblock 3 71 5 oak_door[half=lower]",
        "setblock 3 72 5 oak_door[half=upper]",
        "setblock 5 71 5 torch",
        "fill 3 71 7 6 71 7 oak_fence",
        "fill 8 71 8 8 75 8 sand",
    ):
        assert box.run(command).ok, command


def test_a_village_ten_blocks_ahead_goes_without_a_trace(any_desk):
    desk = any_desk
    start = World(desk)
    [note] = batch(desk, "place structure minecraft:village_plains ^ ^ ^10")
    changes = start.changes_to(World(desk))
    assert len(changes) > 300 and "radius of 96" in note and "not undoable: any mobs" in note
    answer = desk.ok("undo")
    assert start.changes_to(World(desk)) == {}
    assert f"Restored {len(changes)} block(s)" in answer and "any mobs and other entities" in answer


def test_contents_come_back(any_desk):
    desk = any_desk
    furnish(desk.box)
    start = World(desk)
    assert "hi" in str(start.data[4, 71, 3]) and "stick" in str(start.data[5, 71, 3])
    assert batch(desk, "clone 2 70 2 9 75 9 12 70 -20 replace move", "fill ~-3 ~-2 ~-3 ~3 ~-1 ~3 glass") == [
        "",
        "",
    ]
    assert World(desk).data[13, 71, -19]["Items"][0]["count"] == 5
    desk.ok("undo")
    assert start.changes_to(World(desk)) == {}
