"""`save-off` and `save-on`, and what a restart forgets."""

from gymcraft.sandbox import Sandbox, _server

SAVE = 'setblock 0 80 0 structure_block{mode:"SAVE",name:"a:copy",posY:3,sizeX:1,sizeY:1,sizeZ:1}'


def start(folder):
    return Sandbox(folder, port=0, seed=1, size=64, realtime=False)


def test_save_off_stops_the_autosave_until_save_on(tmp_path, monkeypatch):
    monkeypatch.setattr(_server, "AUTOSAVE_TICKS", 5)
    snapshot = tmp_path / "world/gymcraft.snapshot"
    with start(tmp_path) as box:
        first = snapshot.read_bytes()
        assert box.run("save-on").messages == ["Saving is already turned on"]
        assert box.run("save-off").messages == ["Automatic saving is now disabled"]
        assert box.run("save-off").messages == ["Saving is already turned off"]
        box.step(10)
        assert snapshot.read_bytes() == first
        assert box.run("save-on").messages == ["Automatic saving is now enabled"]
        box.step()
        assert snapshot.read_bytes() != first
    assert "[Rcon: Automatic saving is now disabled]" in (tmp_path / "logs/latest.log").read_text("utf-8")


def test_stopping_saves_the_world_despite_save_off_but_no_structure_blocks_copy(tmp_path):
    with start(tmp_path) as box:
        for command in ("save-off", SAVE, "setblock 0 81 0 redstone_block", "place template a:copy 3 80 3"):
            assert box.run(command).ok
    with start(tmp_path) as box:
        assert box.run("execute if block 0 81 0 redstone_block").ok
        assert box.run("place template a:copy 3 80 3").messages == ['There is no template with id "a:copy"']
        assert box.run("save-off").ok
