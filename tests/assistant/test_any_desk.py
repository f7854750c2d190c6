def test_every_server_gives_and_reads_back(any_desk):
    server = any_desk.server
    for item in ("diamond", "stick", "apple", "torch"):
        assert server.change(f"execute as Steve run give @s {item} 3").startswith("Gave 3")
    count = "count" if server.dialect.item_components else "Count"
    assert [each[count] for each in server.data("entity Steve", "Inventory")] == [3] * 4
    assert list(server.players()) == ["Steve"]
    assert server.stand("Steve").position[1] == 64
    server.tell("Steve", "你好")
    server.save()
    server.reload()
    assert any_desk.box.join("Steve").screen()[-1] == ("chat", "你好")
