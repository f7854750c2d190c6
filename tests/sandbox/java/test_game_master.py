"""Command blocks, structure blocks and queries for NBT."""

import json

import pytest
from support.undoing import set_up

from gymcraft.formats import snbt, structure

AT = {"x": 0, "y": 84, "z": 0}
CHAIN, REPEATING, IMPULSE = range(3)
TRACKS, CONDITIONAL, ACTIVE = 1, 2, 4
DONE, SAVE_BUTTON, LOAD_BUTTON, DETECT_BUTTON = range(4)
SAVE, LOAD = range(2)
CHEST = 'chest{Items:[{Slot:3b,id:"minecraft:diamond",count:5}]}'


@pytest.fixture
def builder(box, join):
    client = join()
    box.run("fill -8 80 -8 8 87 8 air")
    set_up(box, f"op {client.name}", f"gamemode creative {client.name}", "gamerule sendCommandFeedback true")
    return client


def told(client, packet, **fields):
    """The keys of the messages that it causes, or their texts. Broadcasts to operators are left out."""
    client.clear()
    client.send(packet, **fields)
    messages = [each["content"] for each in client.received("system_chat")]
    keys = [each.get("translate") or each["text"] for each in messages]
    return [key for key in keys if key != "chat.type.admin"]


def set_command(client, command, mode=IMPULSE, flags=TRACKS | ACTIVE, location=AT):
    return told(client, "update_command_block", location=location, command=command, mode=mode, flags=flags)


def press(client, button, mode, name, offset=(1, 0, 0), size=(2, 1, 1), **fields):
    fields = {"mirror": 0, "rotation": 0, "metadata": "", "integrity": 1, "seed": 0, "flags": 1} | fields
    for axis, start, length in zip("xyz", offset, size, strict=True):
        fields |= {f"offset_{axis}": start, f"size_{axis}": length}
    return told(client, "update_structure_block", location=AT, action=button, mode=mode, name=name, **fields)


def data_of(box):
    return snbt.parse(box.run("data get block 0 84 0").messages[0].partition("data: ")[2])


def has(box, block):
    return box.run(f"execute if block {block}").ok


def test_an_impulse_block_runs_once_when_it_is_made_always_active(box, builder):
    set_up(box, "setblock 0 84 0 command_block")
    assert set_command(builder, "setblock ~ ~1 ~ gold_block") == ["advMode.setCommand.success"]
    data = data_of(box)
    assert has(box, "0 85 0 gold_block") and data["SuccessCount"] == 1
    assert json.loads(data["LastOutput"])["extra"][0]["translate"] == "commands.setblock.success"
    set_command(builder, "setblock ~ ~1 ~ dirt")
    box.step(2)
    assert has(box, "0 85 0 gold_block")
    set_command(builder, "", flags=TRACKS)
    set_command(builder, "setblock ~ ~1 ~ dirt", flags=ACTIVE)
    assert has(box, "0 85 0 dirt") and "LastOutput" not in data_of(box)


@pytest.mark.parametrize(
    ("command", "successes"),
    [("time set day", 1), ("setblock ~ ~1 ~ air", 0), ("op Eve", 0)],
    ids=["success", "failure", "above level 2"],
)
def test_without_feedback_it_keeps_only_a_failure(box, builder, command, successes):
    set_up(box, "setblock 0 84 0 command_block", "gamerule sendCommandFeedback false")
    set_command(builder, command)
    assert box.run("data get block 0 84 0 SuccessCount").result == successes
    assert box.run("execute if data block 0 84 0 LastOutput").ok == (not successes)


def test_a_conditional_block_needs_a_success_behind_it_and_may_remove_itself(box, builder):
    for successes in (0, 1):
        set_up(box, f"setblock -1 84 0 command_block{{SuccessCount:{successes}}} destroy")
        set_up(box, "setblock 0 84 0 command_block[facing=east]")
        set_command(builder, "setblock ~ ~ ~ stone", flags=ACTIVE | CONDITIONAL)
        assert has(box, "0 84 0 stone") == bool(successes)
        set_up(box, "setblock 0 84 0 air")


@pytest.mark.parametrize(("mode", "block"), [(CHAIN, "chain"), (REPEATING, "repeating")])
def test_other_kinds_keep_their_command_and_say_that_they_do_not_run(box, builder, mode, block):
    set_up(box, "setblock 0 84 0 command_block[facing=up]")
    assert "runs only an impulse" in set_command(builder, "setblock ~ ~1 ~ dirt", mode)[1]
    box.step(2)
    assert has(box, f'0 84 0 {block}_command_block[facing=up]{{Command:"setblock ~ ~1 ~ dirt"}}')
    assert has(box, "0 85 0 air")


@pytest.mark.parametrize("demotion", ["deop", "gamemode survival"])
def test_editing_takes_an_operator_in_creative_mode_and_a_query_an_operator(box, builder, demotion):
    set_up(box, "setblock 0 84 0 command_block", f"{demotion} {builder.name}")
    assert set_command(builder, "setblock ~ ~1 ~ dirt") == ["advMode.notAllowed"]
    assert has(box, "0 85 0 air") and "Command" not in data_of(box)
    set_up(box, "setblock 0 84 0 structure_block")
    assert press(builder, SAVE_BUTTON, SAVE, "a:refused") == [] and "name" not in data_of(box)
    builder.send("query_block_nbt", transactionId=1, location=AT)
    builder.send("query_entity_nbt", transactionId=2, entityId=builder.entity_id)
    assert len(builder.received("nbt_query_response")) == (0 if demotion == "deop" else 2)


def test_command_blocks_can_be_turned_off(start, join, tmp_path):
    (tmp_path / "server.properties").write_text("enable-command-block=false\n", encoding="utf-8")
    box = start()
    client = join(on=box)
    set_up(box, f"op {client.name}", f"gamemode creative {client.name}", "setblock 0 84 0 command_block")
    assert set_command(client, "setblock ~ ~1 ~ dirt") == ["advMode.notEnabled"] and has(box, "0 85 0 air")


def test_a_structure_block_saves_to_a_file_and_loads_at_the_second_press(box, builder):
    set_up(box, "setblock 0 84 0 structure_block", "setblock 1 84 0 gold_block", f"setblock 2 84 0 {CHEST}")
    assert press(builder, SAVE_BUTTON, SAVE, "a:b/c") == ["structure_block.save_success"]
    saved = structure.read(box.folder / "world/generated/a/structures/b/c.nbt")
    assert saved.size == (2, 1, 1) and saved.block_entities[1, 0, 0]["Items"][0]["count"] == 5
    assert has(box, "0 84 0 structure_block[mode=save]")
    set_up(box, "reload")  # which forgets the copy in memory
    assert press(builder, LOAD_BUTTON, LOAD, "a:b/c", (0, 2, 0), (0, 0, 0)) == [
        "structure_block.load_prepare"
    ]
    assert data_of(box)["sizeX"] == 2 and has(box, "0 86 0 air")
    assert press(builder, LOAD_BUTTON, LOAD, "a:b/c", (0, 2, 0), rotation=1) == [
        "structure_block.load_success"
    ]
    assert has(box, "0 86 0 gold_block") and has(box, f"0 86 1 {CHEST}")
    assert press(builder, LOAD_BUTTON, LOAD, "a:none") == ["structure_block.load_not_found"]


def test_a_structure_block_finds_its_corners_and_limits_its_box(box, builder):
    set_up(box, "setblock 0 84 0 structure_block")
    assert press(builder, DONE, SAVE, "a:b", (-128, 127, 0), (127, -1, 1), integrity=float("nan")) == []
    assert [data_of(box)[key] for key in ("posX", "posY", "sizeX", "sizeY", "integrity")] == [
        -48,
        48,
        48,
        0,
        1,
    ]
    assert press(builder, DETECT_BUTTON, SAVE, "a:b") == ["structure_block.size_failure"]
    set_up(box, 'setblock -4 81 5 structure_block[mode=corner]{mode:"CORNER",name:"a:b"}')
    assert press(builder, DETECT_BUTTON, SAVE, "a:b") == ["structure_block.size_success"]
    assert [data_of(box)[key + axis] for key in ("pos", "size") for axis in "XYZ"] == [-3, -2, 1, 3, 2, 4]


@pytest.mark.parametrize(
    ("name", "key"),
    [("..:x", "save_failure"), ("x:../../../x", "save_failure"), ("x:/x", "save_failure"),
     ("x" * 300, "save_failure"), ("No Name", "invalid_structure_name")],
    ids=["namespace", "path", "absolute", "long", "no id"],
)  # fmt: skip
def test_a_bad_name_writes_no_file(box, builder, name, key):
    set_up(box, "setblock 0 84 0 structure_block")
    before = set(box.folder.parent.rglob("*.nbt"))
    assert press(builder, SAVE_BUTTON, SAVE, name) == [f"structure_block.{key}"]
    assert set(box.folder.parent.rglob("*.nbt")) == before


def test_queries_give_raw_nbt(box, builder):
    set_up(box, f"setblock 0 84 0 {CHEST}", f"tag {builder.name} add asked")
    builder.send("query_block_nbt", transactionId=1, location=AT)
    builder.send("query_block_nbt", transactionId=2, location={"x": 30_000_000, "y": -2000, "z": 0})
    for entity in (0, -1, 2**31 - 1, builder.entity_id):
        builder.send("query_entity_nbt", transactionId=3, entityId=entity)
    chest, nothing, own = (each.get("nbt") for each in builder.received("nbt_query_response"))
    assert chest == {"Items": [{"Slot": 3, "id": "minecraft:diamond", "count": 5}]}
    assert nothing is None and own["Tags"] == ["asked"]


def test_a_wrong_block_is_left_alone_and_a_wrong_mode_is_a_kick(box, builder):
    set_up(box, f"setblock 0 84 0 {CHEST}")
    assert set_command(builder, "say hi") == press(builder, SAVE_BUTTON, SAVE, "a:b") == []
    assert has(box, f"0 84 0 {CHEST}")
    builder.send("update_command_block", location=AT, command="", mode=3, flags=0)
    assert "Invalid packet" in str(builder.wait_for_kick())
