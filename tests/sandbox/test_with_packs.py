"""A data pack that is written into a running sandbox's folder, as the assistant writes one."""

import json
import shutil

import pytest

from gymcraft.sandbox import Sandbox

CONDITIONS = {
    "entity": {"type": "minecraft:zombie"},
    "player": {"equipment": {"mainhand": {"items": "minecraft:stick"}}},
}
HIT = {"trigger": "minecraft:player_hurt_entity", "conditions": CONDITIONS}
FILES = {
    "pack.mcmeta": json.dumps({"pack": {"pack_format": 48, "description": "test"}}),
    "data/t/advancement/hit.json": json.dumps({"criteria": {"hit": HIT}, "rewards": {"function": "t:zap"}}),
    "data/t/function/zap.mcfunction": "execute at @n[type=zombie] run summon lightning_bolt\n",
    "data/t/function/harm.mcfunction": "damage Steve 3\nreturn 1\n",
}


@pytest.fixture
def packed(box, tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "world" / "datapacks" / "test" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    assert box.run("reload").messages == ["Reloading!"]
    return box


@pytest.mark.parametrize(
    ("item", "mob", "strikes"),
    [("stick", "zombie", True), ("iron_sword", "zombie", False), ("stick", "cow", False)],
)
def test_a_players_blow_fires_the_pack_also_after_a_restart(packed, start, item, mob, strikes):
    packed.close()
    box = start()
    alex = box.join("Alex")
    for command in [
        "fill -2 79 -2 2 79 4 stone",
        "tp Alex 0 80 0",
        f"give Alex {item}",
        f"summon {mob} 0 80 2",
    ]:
        assert box.run(command).ok
    assert box.run("summon zombie 9 80 9").ok
    alex.look_at(0.5, 81, 2.5)
    assert alex.hit()
    assert box.run("execute if entity @e[type=lightning_bolt]").ok == strikes


def test_a_save_in_the_same_command_as_a_blow_loads(packed, tmp_path, tmp_path_factory):
    assert packed.run("execute if function t:harm run save-all").ok
    copy = tmp_path_factory.mktemp("copy")
    shutil.copytree(tmp_path / "world", copy / "world")
    with Sandbox(copy, port=0, realtime=False) as other:
        assert other.run("data get entity Steve Health").result == 17
