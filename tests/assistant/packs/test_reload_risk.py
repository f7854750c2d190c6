"""When a reload needs approval."""

from dataclasses import replace

from support.packs import write_pack

from gymcraft.assistant.packs.layout import mcmeta_for
from gymcraft.assistant.packs.reloading import reload_risk


def test_only_paper_and_modded_servers_are_a_risk(any_desk):
    word = {"vanilla": "", "paper": "plugins' recipes", "forge": "mods' recipes"}[
        any_desk.game.dialect.flavour
    ]
    risk = reload_risk(any_desk.job())
    assert word in risk and bool(risk) == bool(word)


def test_a_new_pack_is_named_until_it_is_on_or_known_to_be_off(desk):
    for name in ("theirs", "Zipped [2].zip"):
        write_pack(desk.game.folder.world, {"function/x": "say x"}, name)
    assert reload_risk(desk.job()).endswith("added: Zipped [2].zip, theirs")
    assert reload_risk(replace(desk.job(), language="zh")).endswith("数据包：Zipped [2].zip、theirs")
    desk.box.run("reload")
    assert not reload_risk(desk.job())
    desk.box.run('datapack disable "file/theirs"')
    desk.box.run("save-all flush")
    assert not reload_risk(desk.job())


def test_the_assistants_own_packs_and_other_folders_are_no_risk(desk):
    packs = desk.game.folder.world / "datapacks"
    write_pack(desk.game.folder.world, {}, "gymcraft-toast")
    (write_pack(desk.game.folder.world, {}, "wand") / "pack.mcmeta").write_bytes(
        mcmeta_for(desk.game.dialect).encode()
    )
    (packs / "notes").mkdir()
    (packs / "notes/todo.txt").touch()
    assert not reload_risk(desk.job())


def test_a_new_pack_is_named_with_rcon_alone_and_when_the_server_is_down(desk, rented_desk):
    assert not reload_risk(rented_desk.job())
    write_pack(desk.game.folder.world, {}, "Theirs (v2)")
    assert reload_risk(rented_desk.job()).endswith(": Theirs (v2)")
    desk.box.close()
    assert reload_risk(desk.job()).endswith(": Theirs (v2)")
