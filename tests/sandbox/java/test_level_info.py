"""The registries and tags, and the time, weather, difficulty and spawn point."""

import json
import re

from gymcraft.rules import vanilla
from gymcraft.sandbox._java import registries


def tags_in(packet):
    return {
        each["tagType"]: {tag["tagName"]: tag["entries"] for tag in each["tags"]} for each in packet["tags"]
    }


def test_registries_come_in_full_with_every_tag_that_they_name(join):
    packets = join().setup_packets
    sent = {fields["id"]: fields["entries"] for name, fields in packets if name == "registry_data"}
    tags = tags_in(next(fields for name, fields in packets if name == "tags"))
    assert len(sent) == 11
    for registry, entries in sent.items():
        name = registry.removeprefix("minecraft:")
        assert all(each["value"] for each in entries)
        assert [registries.id_of(name, each["key"]) for each in entries] == list(range(len(entries)))
    named = set(re.findall(r"#(minecraft:[\w/]+)", json.dumps(sent)))
    named |= set(re.findall(r'"expected": \d, "id": "([^"]+)"', json.dumps(sent)))  # in damage predicates
    assert len(named) > 40
    assert named <= {name for own in tags.values() for name, entries in own.items() if entries}
    assert vanilla().blocks["ladder"].id in tags["minecraft:block"]["minecraft:climbable"]
    assert tags["minecraft:fluid"]["minecraft:water"] == [1, 2]


def test_a_data_packs_tags_come_with_the_reload(box, join):
    client, pack = join(), box.folder / "world" / "datapacks" / "vines"
    (folder := pack / "data" / "minecraft" / "tags" / "block").mkdir(parents=True)
    (pack / "pack.mcmeta").write_text('{"pack": {"pack_format": 48, "description": ""}}', "utf-8")
    (folder / "climbable.json").write_text('{"values": ["chain"]}', "utf-8")
    assert box.run("reload").ok
    box.step()
    assert (
        vanilla().blocks["chain"].id in tags_in(client.last("tags"))["minecraft:block"]["minecraft:climbable"]
    )


def test_the_time_comes_each_second_and_when_it_is_set(box, join):
    client = join()
    for commands, times in [
        (["time set 5000"], [5001, 5021]),
        (["gamerule doDaylightCycle false"], [-5030, -5030]),
        (["time set 0"], [-1, -1]),
    ]:
        client.clear()
        assert all(box.run(command).ok for command in commands)
        box.step(30)
        assert [each["time"] for each in client.received("update_time")] == times


def test_weather_difficulty_and_spawn_point_reach_old_and_new_clients(box, join):
    def events(client):
        return [(each["reason"], each["gameMode"]) for each in client.received("game_state_change")]

    old = join()
    old.clear()
    for command in ("weather thunder", "difficulty hard", "setworldspawn 3 70 -4"):
        box.run(command)
    box.step()
    for client in (old, join()):
        assert events(client)[:3] == [
            ("start_raining", 0),
            ("rain_level_change", 1),
            ("thunder_level_change", 1),
        ]
        assert client.last("difficulty")["difficulty"] == "hard"
        assert client.last("spawn_position")["location"] == {"x": 3, "y": 70, "z": -4}
    old.clear()
    box.run("weather clear")
    box.step()
    assert events(old) == [("stop_raining", 0), ("rain_level_change", 0), ("thunder_level_change", 0)]
