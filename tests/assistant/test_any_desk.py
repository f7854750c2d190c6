from support.undoing import save

from gymcraft.remote.data_packs import reload


def test_every_server_gives_and_reads_back(any_desk):

    server = any_desk.game
    for item in ("diamond", "stick", "apple", "torch"):
        assert server.commands.change(f"execute as Steve run give @s {item} 3", "Gave 3").startswith("Gave 3")
    count = "count" if server.dialect.item_components else "Count"
    assert [each[count] for each in server.world.data("entity Steve", "Inventory")] == [3] * 4
    assert list(server.world.players()) == ["Steve"]
    assert server.world.location("Steve").position[1] == 64
    server.commands.tell("Steve", "你好")
    save(any_desk)
    reload(server.commands)
    assert any_desk.box.join("Steve").screen()[-1] == ("chat", "你好")
