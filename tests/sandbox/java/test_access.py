"""ops.json, the whitelist, the guard for other hosts, and who may ask the assistant."""

import json

import pytest
from support.assisting import assistant_on, obliging, until
from support.chat_server import chat_server

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.sandbox import _rcon, _sockets
from gymcraft.sandbox._java import listener
from gymcraft.util.errors import BadInputError

NOT_LISTED = {"translate": "multiplayer.disconnect.not_whitelisted"}


@pytest.fixture
def other_host(monkeypatch):
    """A host that is not loopback. The sockets are opened on loopback all the same."""
    for module in (_rcon, listener):
        monkeypatch.setattr(module, "listen", lambda _, port, flag: _sockets.listen("127.0.0.1", port, flag))
    return "0.0.0.0"


def ask(client, text, then):
    """The components that the client has been sent when the answer has come."""
    client.send("chat_message", message=text, timestamp=0, salt=0, offset=0, acknowledged=bytes(3))
    until(lambda: then in json.dumps(client.received("system_chat")))
    return json.dumps(client.received("system_chat"))


def test_the_lists_and_teams_outlast_a_restart(start, join):
    box = start()
    assert box.run("whitelist add Alex").reply == "Added Alex to the whitelist"
    assert box.run("whitelist add alex").reply == "Player is already whitelisted"
    assert box.run("op Boss").reply == "Made Boss a server operator"
    assert box.run("op Boss").reply == "Nothing changed. The player already is an operator"
    assert box.run("op ../x").reply == "That player does not exist"
    early = join(on=box)
    assert all(box.run(each).ok for each in ("whitelist on", "team add red", "team join red Alex"))
    early.sync()
    assert early.is_connected  # as enforce-whitelist is off
    box.close()
    box = start()
    assert join("Eve", on=box).kick_reason == NOT_LISTED
    assert join("Alex", on=box).last("teams")["players"] == ["Alex"] and join("Boss", on=box).is_connected
    assert box.run("whitelist off").ok and join("Eve", on=box).is_connected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(("file", "command"), [("ops.json", "op"), ("whitelist.json", "whitelist add")])
def test_a_list_keeps_its_encoding_and_its_other_entries(box, encoding, file, command):
    entry = {"name": "Old", "note": "我的世界服务器的管理员"}
    (box.folder / file).write_bytes(json.dumps([entry], ensure_ascii=False).encode(encoding))
    assert box.run(f"{command} Alex").ok
    old, new = json.loads((box.folder / file).read_bytes().decode(encoding))
    assert (old, new["name"], new["uuid"]) == (entry, "Alex", "36532b5e-c442-3dbb-a24c-c7e55d0f979a")
    (box.folder / file).write_bytes(b"")
    assert box.run(f"{command} Alex").ok


@pytest.mark.parametrize("data", [b'[{"name": "Alex"},]', b'["Alex"]', b"{}", b"\xff\0\0\0\xfe"])
@pytest.mark.parametrize(("file", "command"), [("ops.json", "op"), ("whitelist.json", "whitelist add")])
def test_a_broken_list_is_named_and_never_overwritten(box, start, tmp_path, data, file, command):
    for folder in (box.folder, tmp_path):
        (folder / file).write_bytes(data)
    outcome = box.run(f"{command} Bob")
    assert not outcome.ok and file in outcome.reply
    with pytest.raises(BadInputError, match=file):
        start()
    assert (box.folder / file).read_bytes() == (tmp_path / file).read_bytes() == data
    (box.folder / file).unlink()


def test_another_host_needs_a_whitelist_enforces_it_and_warns(start, join, tmp_path, other_host, caplog):
    for _ in ("missing", "empty"):
        with pytest.raises(BadInputError, match=r"need a whitelist.*whitelist\.json"):
            start(host=other_host)
        (tmp_path / "whitelist.json").write_text("[]", "utf-8")
    (tmp_path / "whitelist.json").write_text('[{"name": "Alex"}]', "utf-8")
    box = start(host=other_host)
    assert "names are not checked" in caplog.text
    assert "/WARN]: Game clients on other machines" in (tmp_path / "logs" / "latest.log").read_text("utf-8")
    assert not box.run("whitelist off").ok and box.run("kick Steve").ok
    assert join("Eve", on=box).kick_reason == join("Steve", on=box).kick_reason == NOT_LISTED  # an operator
    alex = join("Alex", on=box)
    assert alex.is_connected and box.run("whitelist remove Alex").ok
    assert alex.wait_for_kick() == NOT_LISTED


def test_an_operator_in_a_client_talks_to_the_assistant_in_private(start, join):
    box = start()
    for command in ("op Alex", "team add red", 'team modify red prefix "[Red] "', "team join red Alex"):
        assert box.run(command).ok
    alex, eve = join("Alex", on=box), join("Eve", on=box)
    with chat_server(obliging) as model, assistant_on(box, model) as assistant, Listener(assistant):
        assert "suggest_command" in ask(alex, "@ai run kill @e", then="clickEvent")
        assert "kill @e" not in ask(eve, "@ai hello", then="operator") and len(model.requests) == 1


def test_the_assistant_trusts_no_name_on_another_host(start, join, tmp_path, other_host):
    (tmp_path / "whitelist.json").write_text('[{"name": "Alex"}]', "utf-8")
    (tmp_path / "server.properties").write_text("online-mode=true\n", "utf-8")  # which the sandbox ignores
    box = start(host=other_host)
    box.run("op Alex")
    alex = join("Alex", on=box)
    with chat_server(obliging) as model, assistant_on(box, model) as assistant, Listener(assistant):
        ask(alex, "@ai hello", then="does not check players' names")
        assert not model.requests
