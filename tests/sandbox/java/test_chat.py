"""Chat, commands, permissions and teams, as a game client gets them."""

import json
import zipfile

import pytest
from support.game_data import game_file

from gymcraft.remote.lan.messages import read_message
from gymcraft.remote.sandbox_facts import offline_uuid

UNSIGNED = {"timestamp": 0, "salt": 0, "acknowledged": bytes(3)}


def chat(client, text):
    client.send("chat_message", message=text, offset=0, **UNSIGNED)
    client.sync()


def replies(client, command):
    client.clear()
    client.send("chat_command", command=command)
    return lines(client)


def lines(client):
    return [each["content"] for each in client.received("system_chat")]


def texts(components):
    return [read_message(each).text for each in components]


def declared(client):
    tree = client.last("declare_commands")
    return {tree["nodes"][at]["extraNodeData"]["name"] for at in tree["nodes"][tree["rootIndex"]]["children"]}


@pytest.fixture
def operator(box, join):
    client = join()
    assert box.run(f"op {client.name}").ok
    box.step()
    return client


def test_chat_has_its_senders_uuid_and_is_logged(box, join):
    first, second = join(), join()
    assert lines(first) == [
        {"translate": "multiplayer.player.joined", "with": [second.name], "color": "yellow"}
    ]
    chat(first, "你好 😀")
    box.join("Newcomer").chat("hi")  # before any tick has told the clients of this player
    said = [(each["senderUuid"], each["plainMessage"]) for each in second.received("player_chat")]
    assert said == [(str(offline_uuid(first.name)), "你好 😀"), (str(offline_uuid("Newcomer")), "hi")]
    assert f"[Not Secure] <{first.name}> 你好 😀\n" in (box.folder / "logs" / "latest.log").read_text("utf-8")
    second.clear()
    box.run("kill Newcomer")
    box.run("kick Newcomer")
    assert [each["translate"] for each in lines(second)] == [
        "death.attack.generic",
        "multiplayer.player.left",
    ]


def test_only_a_signed_whisper_has_a_uuid_and_selectors_in_it_need_an_operator(box, join):
    first, second, third = join(), join(), join()
    command = f"tell {second.name} hello @a"
    first.send("chat_command_signed", command=command, argumentSignatures=[], messageCount=0, **UNSIGNED)
    assert first.last("player_chat")["networkTargetName"] == {"text": second.name}
    whisper = second.last("player_chat")
    assert (whisper["senderUuid"], whisper["plainMessage"]) == (str(offline_uuid(first.name)), "hello @a")
    assert not third.received("player_chat")
    replies(first, "me waves")
    box.run("say hello")
    emote, said = third.received("profileless_chat")
    assert (emote["name"], emote["message"], said["name"]) == (
        {"text": first.name},
        {"text": "waves"},
        {"text": "Rcon"},
    )
    assert [each["type"]["chatType"] for each in (emote, whisper, said)] == [1, 2, 4]


@pytest.mark.parametrize("packet", ["chat_message", "chat_command"])
def test_illegal_characters_kick(join, packet):
    client = join()
    client.send(packet, message="§4a", command="me §4a", offset=0, **UNSIGNED)
    assert client.wait_for_kick()["translate"] == "multiplayer.disconnect.illegal_characters"


def test_spam_kicks_all_but_operators(box, join, operator):
    client = join()
    for each in (client, operator) * 10:
        chat(each, "spam")
    box.step(20)
    for each in (client, operator, operator):
        chat(each, "more")
    assert client.is_connected and operator.is_connected
    chat(client, "too much")
    assert client.wait_for_kick()["translate"] == "disconnect.spam"


def test_replies_failures_and_syntax_errors_have_the_games_shapes(box, operator):
    assert replies(operator, "setblock 1 85 2 stone") == [
        {"translate": "commands.setblock.success", "with": [1, 85, 2]}
    ]
    failure = {"text": "", "color": "red", "extra": [{"translate": "commands.setblock.failed"}]}
    assert replies(operator, "setblock 1 85 2 stone") == [failure]
    unknown, context = replies(operator, "skin clear")
    assert unknown["extra"] == [{"translate": "command.unknown.command"}] and context["color"] == "red"
    assert context["extra"][0]["extra"][-1]["translate"] == "command.context.here"
    assert texts([context]) == ["skin clear<--[HERE]"]
    assert texts(replies(operator, "execute if entity @s[distance=..0.01]")) == ["Test passed, count: 1"]


def test_other_operators_see_changes_while_feedback_is_on(box, join, operator):
    other, guest = join(), join()
    box.run(f"op {other.name}")
    other.clear(), guest.clear()
    assert len(replies(operator, "time set 5")) == len(replies(operator, "time query day")) == 1
    (line,) = lines(other)
    assert (line["translate"], line["color"], line["italic"]) == ("chat.type.admin", "gray", 1)
    assert texts([line]) == [f"[{operator.name}: Set the time to 5]"] and not lines(guest)
    other.clear()
    assert not replies(operator, "gamerule sendCommandFeedback false") + replies(operator, "time query day")
    assert texts(replies(operator, "kill Nobody")) == ["No entity was found"] and not lines(other)
    assert len(replies(operator, "gamerule sendCommandFeedback true")) == len(lines(other)) == 1


def test_the_permission_level_decides_what_is_declared_and_what_runs(box, join):
    client = join()

    def level_event():
        box.step()
        return [
            each["entityStatus"]
            for each in client.received("entity_status")
            if each["entityId"] == client.entity_id
        ]

    assert level_event() == [24]
    assert declared(client) == {"help", "list", "me", "msg", "teammsg", "tell", "tm", "trigger", "w"}
    assert len(replies(client, "help")) == 9
    for command in ("give @s diamond", f"op {client.name}", "execute run list", "ban Steve"):
        assert texts(replies(client, command))[0].startswith("Unknown or incomplete command")
    assert texts(replies(client, "msg @a[nbt={}] hi"))[0] == "Selector not allowed"

    entry = {"uuid": str(offline_uuid(client.name)), "name": client.name, "level": 2}
    (box.folder / "ops.json").write_text(json.dumps([entry]), "utf-8")
    assert level_event() == [26] and "give" in declared(client) and not {"op", "stop"} & declared(client)
    assert texts(replies(client, "give @s diamond"))[0].startswith("Gave 1")
    for command in ("execute run stop", "execute as Steve run op Alex", "return run kick Steve"):
        assert texts(replies(client, command))[0] == "Incorrect argument for command"

    assert box.run(f"deop {client.name.lower()}").reply == f"Made {client.name} no longer a server operator"
    assert level_event() == [24] and json.loads((box.folder / "ops.json").read_bytes()) == []


def test_the_declared_tree_has_the_games_parsers_and_properties(operator):
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        real_root = json.loads(archive.read("reports/commands.json"))
    nodes = operator.last("declare_commands")["nodes"]

    def properties(parser, given):
        if parser == "minecraft:entity":  # minecraft-data misnames the flag for a single entity
            kind = "players" if given["onlyAllowPlayers"] else "entities"
            return {"type": kind, "amount": "single" if given["onlyAllowEntities"] else "multiple"}
        if parser == "minecraft:score_holder":
            return {"amount": "multiple" if given["allowMultiple"] else "single"}
        if parser == "brigadier:string":
            return {
                "type": {"SINGLE_WORD": "word", "QUOTABLE_PHRASE": "phrase", "GREEDY_PHRASE": "greedy"}[given]
            }
        return {key: value for key, value in (given or {}).items() if key != "flags" and value is not None}

    def differences(node, real, path):
        for child in (nodes[at] for at in node["children"]):
            data = child["extraNodeData"]
            twin = real["children"][data["name"]]
            if parser := data.get("parser"):
                ours = parser.replace(":nbt", ":nbt_compound_tag") if parser.endswith(":nbt") else parser
                if (ours, properties(parser, data.get("properties"))) != (
                    twin["parser"],
                    twin.get("properties", {}),
                ):
                    yield path, data, twin["parser"], twin.get("properties")
            if "redirect" in twin:
                assert [nodes[child["redirectNode"]]["extraNodeData"]["name"]] == twin["redirect"]
            yield from differences(child, twin, f"{path} {data['name']}")

    assert len(nodes) > 1000 and list(differences(nodes[0], real_root, "")) == []


def test_completions(join, operator):
    def complete(client, text):
        client.send("tab_complete", transactionId=7, text=text)
        answer = client.last("tab_complete")
        return answer["start"], [each["match"] for each in answer["matches"]]

    assert complete(operator, "/game") == (1, ["gamemode", "gamerule"])
    assert complete(operator, "/execute as @a run tp ste") == (22, ["Steve"])
    assert complete(operator, "/clear @s *[trim~{}] 1")[1] == []
    assert complete(operator, "/nothing g")[1] == complete(join(), "/game")[1] == []


def test_tellraw_titles_and_sounds_keep_their_details(box, join):
    client = join()
    click = {"action": "suggest_command", "value": "@ai yes"}
    hover = {"action": "show_text", "contents": {"selector": "Steve"}}
    message = [
        {"text": "a", "color": "gold", "clickEvent": click, "hoverEvent": hover},
        {"text": "b", "color": "?"},
    ]
    for command in (
        f"tellraw {client.name} {json.dumps(message)}",
        f'tellraw {client.name} "{"长" * 30_000}"',
        'title @a title {"text":"T","bold":true}',
        'title @a subtitle {"text":"plain"}',
        "title @a times 1 2s 3",
        "title @a reset",
        f"execute at {client.name} run playsound block.bell.use block @a ~ ~ ~ 2 0.5",
    ):
        assert box.run(command).ok
    styled, long = lines(client)
    assert (styled["color"], styled["clickEvent"], styled["extra"]) == ("gold", click, [{"text": "b"}])
    assert texts([styled["hoverEvent"]["contents"], long]) == ["Steve", "长" * 30_000]
    assert client.last("set_title_text")["text"] == {"text": "T", "bold": 1}
    assert client.last("set_title_subtitle")["text"] == "plain"
    assert client.last("set_title_time") == {"fadeIn": 1, "stay": 40, "fadeOut": 3}
    sound = client.last("sound_effect")
    assert client.last("clear_titles")["reset"] and (sound["volume"], sound["pitch"]) == (2, 0.5)
    assert sound["sound"]["data"]["soundName"] == "minecraft:block.bell.use"


def test_teams_are_sent_and_have_their_own_chat(box, join):
    first, second, third = join(), join(), join()
    for command in (
        "team add red", "team add blue", "team modify red color red", 'team modify red prefix "[R] "',
        f"team join red {first.name}", f"team join red {second.name}",
    ):  # fmt: skip
        assert box.run(command).ok
    box.step()
    red = third.received("teams")[0]
    assert (red["formatting"], red["prefix"], red["players"]) == (
        12,
        {"text": "[R] "},
        [first.name, second.name],
    )
    replies(first, "tm go")
    assert texts([second.last("profileless_chat")[key] for key in ("name", "target")]) == [
        f"[R] {first.name}",
        "[red]",
    ]
    assert not third.received("profileless_chat")
    assert texts(replies(third, "tm go")) == ["You must be on a team to message your team"]
    box.run(f"team join blue {first.name}")
    box.step()
    assert [(each["team"], each["mode"]) for each in third.received("teams")] == [("red", 4), ("blue", 3)]
    box.run("team remove red"), box.run("team remove blue")


def test_kick_gives_its_reason_even_to_whoever_typed_it(box, join, operator):
    client = join()
    assert box.run(f"kick {client.name} go home").reply == f"Kicked {client.name}: go home"
    assert client.wait_for_kick() == {"text": "go home"}
    operator.send("chat_command", command="kick @s")
    assert operator.wait_for_kick() == {"translate": "multiplayer.disconnect.kicked"}
    assert operator.name not in box.run("list").reply
