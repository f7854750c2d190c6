"""Writing a pack turns off no earlier feature, and leaves no server that cannot load or start."""

import json

import pytest
from support.desk import Desk
from support.packs import write_pack
from support.stand_ins import stand_in

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect

WRITE = "write_datapack_file"
TICK, LOAD = (f"data/minecraft/tags/function/{name}.json" for name in ("tick", "load"))
HELLO, RECIPE = "data/a/function/hello.mcfunction", "data/a/recipe/torch.json"
BROKEN = "give @s no_such_item"
BAD_RECIPE = {"type": "crafting_shapeless", "ingredients": ["no_such_item"], "result": {"id": "torch"}}
GOOD_RECIPE = BAD_RECIPE | {"ingredients": ["egg"]}
GOAL = {"criteria": {"done": {"trigger": "minecraft:impossible"}}}


@pytest.fixture
def desk_on(box, tmp_path):
    """Makes a desk on the stand-in of that name."""
    desks = []

    def make(name):
        front = stand_in(name, box)
        desks.append(desk := Desk(connect(GameFolder(box.folder)), tmp_path / "desk", box))
        desk.stand_in = front
        return desk

    yield make
    for desk in desks:
        desk.game.close()
        desk.stand_in.close()
        assert not desk.stand_in.faults()


def feature(name, tag=TICK, **fields):
    """A function that raises the score of its name, and a tag that lists only this function."""
    files = {f"data/a/function/{name}.mcfunction": f"scoreboard players add {name} n 1"}
    return files | {tag: json.dumps({"values": [f"a:{name}"], **fields})}


def running(desk):
    """The features that run in the next tick."""
    desk.box.run("scoreboard objectives remove n")
    desk.box.run("scoreboard objectives add n dummy")
    desk.box.step(1)
    names = ("one", "two", "three", "theirs")
    return {name for name in names if desk.box.run(f"scoreboard players get {name} n").ok}


def on_disk(desk):
    packs = desk.game.folder.world / "datapacks"
    return {
        path.relative_to(packs).as_posix(): path.is_file() and path.read_bytes() for path in packs.rglob("*")
    }


def add_their_pack(desk, files=None):
    ticking = {
        "function/theirs": "scoreboard players add theirs n 1",
        "minecraft:tags/function/tick": {"values": ["t:theirs"]},
    }
    return write_pack(desk.game.folder.world, files or ticking, "theirs")


def refused(desk, **arguments):
    """The reason of the one question. Nothing may be written, before the answer or after it."""
    before, count, approve = on_disk(desk), len(desk.questions), desk._approve

    def check_and_answer(question):
        assert on_disk(desk) == before
        approve(question)

    desk.approves, desk._approve = False, check_and_answer
    desk.fails(WRITE, **arguments)
    desk._approve = approve
    assert on_disk(desk) == before and len(desk.questions) == count + 1
    return desk.questions[-1].reason


@pytest.mark.parametrize("tag", [TICK, LOAD])
def test_a_second_function_tag_keeps_the_first_feature_until_undone(any_desk, tag):
    any_desk.approves = any_desk.game.dialect.flavour != "vanilla"
    any_desk.ok(WRITE, files=feature("one", tag))
    result = any_desk.ok(WRITE, files=feature("two", tag))
    assert running(any_desk) == {"one", "two"} and "still has a:one" in result
    any_desk.approves = True
    any_desk.ok("undo")
    assert running(any_desk) == {"one"}


def test_merging_knows_objects_short_ids_and_order(desk):
    def values_after(*values):
        desk.ok(WRITE, path=TICK, content={"values": values})
        return json.loads(on_disk(desk)[f"gymcraft/{TICK}"])["values"]

    desk.ok(WRITE, files=feature("one") | {"data/minecraft/function/x.mcfunction": "say x"})
    later = {"id": "a:later", "required": False}
    assert values_after(later, "x") == ["a:one", later, "x"]
    assert values_after("minecraft:x", {"id": "a:one"}) == [{"id": "a:one"}, later, "minecraft:x"]
    assert values_after("x", later, "a:one") == ["x", later, "a:one"]
    assert "is not like" in desk.fails(WRITE, path=TICK, content={"values": "a:one"})
    assert running(desk) == {"one"} and not desk.questions


def test_an_entry_goes_with_remove_or_with_its_function(desk):
    for name in ("one", "two", "three"):
        desk.ok(WRITE, files=feature(name))
    result = desk.ok(WRITE, path=TICK, content={"values": ["a:two", "a:three"]}, remove=True)
    assert running(desk) == {"two", "three"} and "no longer has a:one" in result
    result = desk.ok(WRITE, path="data/a/function/two.mcfunction", delete=True)
    assert running(desk) == {"three"} and "no longer has a:two" in result and not desk.questions


def test_replace_asks_since_it_stops_other_packs_and_is_merged_all_the_same(desk):
    add_their_pack(desk)
    desk.box.run("reload")
    desk.ok(WRITE, files=feature("one", replace=False))
    assert "replace in the tag #minecraft:tick" in refused(desk, files=feature("two", replace=True))
    assert running(desk) == {"one", "theirs"}
    desk.ok(WRITE, path="data/a/tags/item/mine.json", content={"replace": True, "values": ["egg"]})
    desk.approves = True
    desk.ok(WRITE, files=feature("two", replace=True))
    assert running(desk) == {"one", "two"}


def test_the_result_tells_a_new_file_from_a_replaced_one(desk):
    assert "Replaced" not in desk.ok(WRITE, path=HELLO, content="say 1")
    other = "data/a/function/other.mcfunction"
    result = desk.ok(WRITE, files={HELLO: "say 2", other: "say 3"})
    assert f"Replaced the old {HELLO} in" in result and f"Wrote {other} in" in result
    assert desk.ok(WRITE, path=HELLO, content="say 2").startswith("Nothing changed")
    assert "replaces the game's own" in desk.ok(
        WRITE, path="data/minecraft/loot_table/entities/cow.json", content={}
    )


def test_overriding_a_file_of_somebody_elses_pack_asks(desk):
    add_their_pack(desk)
    desk.box.run("reload")
    path = "data/t/function/theirs.mcfunction"
    assert f"override {path} of theirs" in refused(desk, path=path, content="say mine")
    desk.approves = True
    assert "theirs has" in desk.ok(WRITE, path=path, content="say mine")


def test_what_the_owner_added_to_the_mcmeta_stays(desk):
    desk.ok(WRITE, path=HELLO, content="say 1")
    path = desk.game.folder.world / "datapacks/gymcraft/pack.mcmeta"
    meta = json.loads(path.read_bytes()) | {"overlays": {"entries": []}}
    meta["pack"]["description"] = {"text": meta["pack"]["description"], "color": "red"}
    path.write_text(json.dumps(meta | {"pack": meta["pack"] | {"pack_format": 41}}), encoding="utf-8")
    desk.ok(WRITE, path=HELLO, content="say 2")
    assert json.loads(path.read_bytes()) == meta


@pytest.mark.parametrize(
    "kind",
    ["villager_trade", "trial_spawner", "world_clock", "worldgen/biome", "dimension", "some_mods_kind"],
)
def test_a_kind_that_is_not_known_to_reload_asks(desk_on, kind):
    desk = desk_on("vanilla-26.1.2")
    reason = refused(desk, files={HELLO: "say 1", f"data/a/{kind}/x.json": "{}"})
    assert f"data/a/{kind}/x.json" in reason and "next start" in reason and HELLO not in reason
    assert desk.stand_in.would_start() and not desk.stand_in.reloads


def test_a_start_file_is_called_unchecked_and_what_it_needs_is_not_deleted_unasked(any_desk):
    any_desk.approves = True
    start_file, tag = "data/a/damage_type/x.json", "data/a/tags/item/mine.json"
    result = any_desk.ok(WRITE, path=start_file, content={"items": "#a:mine"})
    assert "Nothing has checked" in result and "no error" not in result
    if any_desk.game.dialect.flavour == "paper":
        assert any_desk.stand_in.plugin_recipes and "no reload" in result
    any_desk.ok(WRITE, path=tag, content={"values": ["egg"]})
    assert "next start" in refused(any_desk, path=start_file, delete=True)
    assert f"gymcraft/{start_file} needs" in refused(any_desk, path=tag, delete=True)


def test_the_kinds_that_reload_do_not_ask_and_depend_on_the_version(desk_on):
    desk = desk_on("vanilla-26.3")
    files = {
        RECIPE: GOOD_RECIPE,
        "data/a/advancement/x.json": GOAL,
        "data/a/loot_table/x.json": {"pools": []},
        "data/a/item_modifier/x.json": [],
        "data/a/slot_source/x.json": {"type": "empty"},
        "data/a/tags/worldgen/biome/x.json": {"values": []},
    }
    desk.ok(WRITE, files={path: json.dumps(content) for path, content in files.items()})
    assert not desk.questions and desk.stand_in.would_start()


def test_a_kind_of_a_later_version_asks(desk):
    assert "next start" in refused(desk, path="data/a/slot_source/x.json", content={"type": "empty"})


def test_files_that_can_lose_players_progress_or_items_ask(desk):
    assert "progress" in refused(desk, path="data/minecraft/advancement/story/root.json", content=GOAL)
    assert "shulker" in refused(desk, path="data/minecraft/loot_table/blocks/shulker_box.json", content={})
    path, display = "data/a/advancement/x.json", {"icon": {"id": "egg"}, "title": "a", "description": "b"}
    desk.ok(WRITE, path=path, content=GOAL)
    desk.ok(WRITE, path=path, content=GOAL | {"display": display})
    assert "progress" in refused(desk, path=path, delete=True)


def test_a_load_error_takes_back_the_whole_call_on_disk_in_the_game_and_in_undo(any_desk):
    any_desk.approves = True
    any_desk.ok(WRITE, files=feature("one"))
    before, history, job = on_disk(any_desk), any_desk.ok("undo", action="list"), any_desk.job()
    result = any_desk.fails(WRITE, job=job, files=feature("two") | {"data/a/function/one.mcfunction": BROKEN})
    assert "taken back" in result and "function a:one" in result and "Wrote" not in result
    assert on_disk(any_desk) == before and running(any_desk) == {"one"}
    assert (
        any_desk.ok("undo", action="list").count("\n") == history.count("\n") and not job.progress.has_changed
    )
    any_desk.ok("undo")
    assert not on_disk(any_desk)


def test_a_first_call_that_fails_leaves_no_pack(any_desk):
    any_desk.approves = True
    any_desk.fails(WRITE, files=feature("one") | {HELLO: BROKEN})
    assert not on_disk(any_desk) and not running(any_desk)
    any_desk.ok(WRITE, files=feature("one"))
    assert running(any_desk) == {"one"}


def test_a_bad_recipe_in_26_3_leaves_a_server_that_reloads_and_starts(desk_on):
    desk = desk_on("vanilla-26.3")
    desk.ok(WRITE, files=feature("one"))
    before, reloads = on_disk(desk), desk.stand_in.reloads
    result = desk.fails(WRITE, path=RECIPE, content=BAD_RECIPE)
    assert "a:torch" in result and "kept its earlier data" in result
    assert desk.stand_in.would_start() and on_disk(desk) == before and running(desk) == {"one"}
    assert desk.stand_in.reloads == reloads + 1 and not desk.questions


def test_a_deletion_that_breaks_another_file_is_taken_back(desk):
    parent, child = "data/a/advancement/parent.json", "data/a/advancement/child.json"
    desk.ok(WRITE, files={parent: json.dumps(GOAL), child: json.dumps(GOAL | {"parent": "a:parent"})})
    assert "a:child" in desk.fails(WRITE, path=parent, delete=True)
    desk.box.join("Alex")
    assert desk.box.run("advancement grant Alex only a:child").ok


def test_an_older_error_in_the_pack_is_told_and_blocks_nothing(desk):
    desk.ok(WRITE, path=HELLO, content="say 1")
    (desk.game.folder.world / "datapacks/gymcraft/data/a/function/one-old.mcfunction").write_bytes(
        b"nonsense"
    )
    for files in (feature("one"), feature("two")):
        assert "function a:one-old" in desk.ok(WRITE, files=files).partition("Other files")[2]
    assert running(desk) == {"one", "two"}


def test_a_function_may_call_one_that_is_yet_to_come_but_a_tag_may_not(desk):
    desk.ok(WRITE, files=feature("one"))
    assert "No pack has a:two yet" in desk.ok(WRITE, path=HELLO, content="execute as @p run function a:two")
    before, sent = on_disk(desk), len(desk.audited)
    assert "a:two" in desk.fails(WRITE, path=TICK, content={"values": ["a:two"]})
    assert on_disk(desk) == before and len(desk.audited) == sent and running(desk) == {"one"}
    assert "No pack has" not in desk.ok(WRITE, files=feature("two") | {HELLO: "function a:two"})


@pytest.mark.parametrize("cause", ["stopped", "no RCON"])
def test_with_no_reload_only_what_cannot_stop_the_start_is_unasked(desk_on, cause):
    desk = desk_on("vanilla-26.3")
    if cause == "stopped":
        desk.stand_in.close()
    else:
        path = desk.box.folder / "server.properties"
        path.write_bytes(path.read_bytes().replace(b"enable-rcon=true", b"enable-rcon=false"))
    assert "no reload to check it" in refused(desk, path=RECIPE, content=BAD_RECIPE)
    assert "a:gone" in desk.fails(WRITE, path=TICK, content={"values": ["a:gone"]})
    assert "not loaded or checked" in desk.call(WRITE, files=feature("one")).text
    assert f"gymcraft/{TICK}" in on_disk(desk) and len(desk.questions) == 1 and desk.stand_in.would_start()


def test_before_26_3_an_unchecked_recipe_is_harmless_and_the_games_tags_are_not(desk):
    desk.box.close()
    assert "Wrote" in desk.fails(WRITE, path=RECIPE, content=BAD_RECIPE)
    tag = "data/minecraft/tags/item/swords.json"
    assert "no reload to check it" in refused(desk, path=tag, content={"values": ["no_such_item"]})


def test_a_reload_whose_reply_is_lost_leaves_nothing_that_could_stop_the_start(desk_on):
    desk = desk_on("vanilla-26.3")
    front = desk.stand_in

    def lose_the_reload(reply):
        if front.received[-1] != "reload":
            front.mishaps.append(lose_the_reload)
            return reply
        return None

    front.mishaps.append(lose_the_reload)
    assert "in doubt" in desk.fails(WRITE, path=RECIPE, content=BAD_RECIPE)
    assert not on_disk(desk) and front.would_start()


def test_a_pack_that_the_owner_turned_off_stays_off_unless_approved_and_sound(any_desk):
    any_desk.approves = True
    any_desk.ok(WRITE, files=feature("one"))
    any_desk.game.commands.change('datapack disable "file/gymcraft"')
    assert "turn on the data pack gymcraft" in refused(any_desk, files=feature("two"))
    any_desk.approves = True
    any_desk.fails(WRITE, path=HELLO, content=BROKEN)
    assert not running(any_desk)
    assert "Turned the pack on" in any_desk.ok(WRITE, files=feature("two"))
    assert running(any_desk) == {"one", "two"}


@pytest.mark.parametrize("server", ["paper-1.21.1", "forge-1.20.1"])
def test_a_risky_reload_is_asked_once_a_request_together_with_other_reasons(desk_on, server):
    desk = desk_on(server)
    reason = refused(desk, files={HELLO: "op Alex", "data/a/damage_type/x.json": "{}"})
    assert all(word in reason for word in ("recipes", "op Alex", "next start"))
    assert not desk.stand_in.reloads
    desk.approves, desk.questions, job = True, [], desk.job()
    for name in ("one", "two"):
        desk.ok(WRITE, job=job, files=feature(name))
    assert len(desk.questions) == 1 and running(desk) == {"one", "two"}
    assert "recipes" not in refused(desk, job=job, path=HELLO, content="op Alex")
    assert "recipes" in refused(desk, files=feature("three"))


def test_a_refused_reload_is_not_asked_for_again_in_that_request(desk_on):
    desk = desk_on("paper-1.21.1")
    job = desk.job()
    refused(desk, job=job, files=feature("one"))
    assert "not approved" in desk.fails(WRITE, job=job, files=feature("two"))
    assert len(desk.questions) == 1 and not on_disk(desk) and desk.stand_in.plugin_recipes


def test_somebodys_new_pack_is_turned_on_only_with_approval(desk):
    add_their_pack(desk)
    assert refused(desk, files=feature("one")).endswith("added: theirs") and not running(desk)
    desk.approves = True
    assert "turned on file/theirs" in desk.ok(WRITE, files=feature("one"))
    assert running(desk) == {"one", "theirs"}


def test_a_pack_that_arrives_while_the_question_waits_is_asked_about_too(desk):
    def approve_only_the_first(question):
        desk.approves = not desk.questions
        add_their_pack(desk)
        answer(question)

    answer, desk._approve = desk._approve, approve_only_the_first
    desk.fails(WRITE, path=HELLO, content="op Alex")
    assert desk.questions[1].reason.endswith("added: theirs") and not running(desk)


def test_files_that_do_harm_only_together_are_not_on_disk_while_the_question_waits(desk):
    files = {"data/a/function/die.mcfunction": "kill @s", HELLO: "execute as @e run function a:die"}
    assert "kill @s" in refused(desk, files=files)
    desk.approves = True
    desk.ok(WRITE, files=files)
    assert len(desk.questions) == 2 and f"gymcraft/{HELLO}" in on_disk(desk)
