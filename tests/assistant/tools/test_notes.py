"""Notes outlast conversations and restarts, and belong to one player."""

import shutil
from pathlib import Path

from support.desk import Desk

from gymcraft.assistant.job import Asker
from gymcraft.assistant.prompt import opening_messages
from gymcraft.remote.sandbox_facts import offline_uuid

SAMPLE = Path(__file__).parents[2] / "samples/notes-v1.json"


def prompt_of(desk):
    return opening_messages(desk.job())[0]["content"]


def test_a_place_is_saved_replaced_and_deleted(desk):
    desk.box.run("tp Steve 3.5 70.0625 -4.5")
    assert (
        desk.ok("notes", action="save", name="家")
        == "Saved 家: (saved at 3.5 70.07 -4.5 in minecraft:overworld)"
    )
    later = Desk(desk.game, desk.folder)
    later.asker = Asker("game", "Steve")
    assert "家: (saved at 3.5 70.07 -4.5" in prompt_of(later)
    assert "It replaces 家" in later.ok("notes", action="save", name="家", text="by the\nlake")
    assert later.ok("notes", action="list").startswith("家: by the lake (")
    later.ok("notes", action="delete", name="家")
    assert later.ok("notes", action="list") == "No notes." and "家" not in prompt_of(later)
    assert "unknown note" in later.fails("notes", action="delete", name="家")


def test_one_player_never_sees_anothers_nor_the_owners(desk):
    desk.box.join("Alex")
    desk.ok("notes", action="save", name="vault")
    desk.asker = Asker("terminal")
    desk.ok("notes", action="save", name="plan", text="ban Alex")
    for asker in (Asker("game", "Alex"), Asker("game", "Alex", is_guest=True), Asker("game", "Gone")):
        desk.asker = asker
        assert desk.ok("notes", action="list") == "No notes." and "vault" not in prompt_of(desk)
        desk.fails("notes", action="delete", name="vault")


def test_the_owner_does_not_get_the_notes_of_whoever_is_online(desk):
    desk.ok("notes", action="save", name="base", text="Steve's")
    desk.asker = Asker("terminal")
    assert "replaces" not in desk.ok("notes", action="save", name="base", text="the owner's")
    assert "Steve's" not in desk.ok("notes", action="list")


def test_the_stored_sample_opens_also_while_its_player_is_away_but_not_for_a_namesake(desk):
    (desk.folder / "notes").mkdir()
    shutil.copy(SAMPLE, desk.folder / f"notes/{offline_uuid('somebody else')}.json")
    desk.asker = Asker("terminal", "Alex")
    assert "home: 湖边 (saved at 1.5 64 2.5 in minecraft:overworld)" in desk.ok("notes", action="list")
    desk.box.join("Alex")
    assert desk.ok("notes", action="list") == "No notes."


def test_a_damaged_file_is_named_and_kept(desk):
    desk.ok("notes", action="save", name="home")
    [path] = desk.folder.glob("notes/*.json")
    path.write_bytes(b"{")
    assert "damaged" in desk.fails("notes", action="save", name="farm") and path.read_bytes() == b"{"
    assert "cannot be read" in prompt_of(desk)


def test_many_notes_are_all_within_reach(desk):
    for number in range(40):
        desk.ok("notes", action="save", name=f"place {number}", text="x" * 200)
    assert "place 0" in desk.ok("notes", action="list") and "There are more" in prompt_of(desk)
    assert desk.ok("notes", action="list", name="place 7").startswith("place 7: xxx")


def test_the_list_has_the_packs_features_until_they_are_undone(desk):
    desk.ok("write_datapack_file", path="data/fun/function/greet.mcfunction", content="say hi")
    assert "fun/function/greet" in desk.ok("notes", action="list")
    desk.ok("undo")
    assert desk.ok("notes", action="list") == "No notes."
