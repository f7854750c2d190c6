"""What a modded server's owner asks. The scripted model knows only what the messages tell it."""

import re

import pytest
from support.assisting import ask, assistant_on, calling, running
from support.chat_server import chat_server
from support.modpacks import mix, recipes, zipped

from gymcraft.sandbox import Sandbox

REQUESTS = {
    "en": (
        "why did my server crash",
        "what do three mechanical crafters cost in raw materials",
        "flatten 50 by 50 here and build a house on it",
        "remember this as home",
        "take me home",
    ),
    "zh": (
        "服务器为什么崩溃了",
        "三个动力合成器要多少原材料",
        "把这里 50×50 整平并盖座房子",
        "把这里记成家",
        "带我回家",
    ),
}
MOD = {
    **recipes(
        "gears",
        crafter=mix("gears:crafter", "gears:casing", "gears:casing", "redstone"),
        casing=mix("gears:casing", "iron_ingot"),
    ),
    "assets/gears/lang/en_us.json": {
        "block.gears.crafter": "Mechanical Crafter",
        "block.gears.casing": "Casing",
    },
    "assets/gears/lang/zh_cn.json": {"block.gears.crafter": "动力合成器"},
    "fabric.mod.json": {"id": "gears", "name": "Gears", "version": "2.0"},
    "org/example/gears/Belt.class": b"",
}
CRASH = """\
---- Minecraft Crash Report ----
Description: Ticking block entity

java.lang.NullPointerException: the belt has no end
\tat org.example.gears.Belt.tick(Belt.java:7)
"""


def build(height_map):
    low, median, top = map(
        int, re.search(r"y (\d+) to \d+, median (\d+).* end at y (\d+)", height_map).groups()
    )
    return running(
        f"fill ~-25 {median + 1} ~-25 ~24 {top} ~24 air",
        f"fill ~-25 {low} ~-25 ~24 {median} ~24 dirt",
        f"fill ~3 {median} ~3 ~9 {median + 4} ~9 bricks hollow",
    )


def go_home(prompt):
    place, dimension = re.search(r"saved at (.+) in (\S+)\)", prompt).groups()
    return running(f"execute in {dimension} run tp @s {place}")


def model_for(requests):
    def script(messages):
        request, last = messages[1]["content"], messages[-1]["content"]
        item = re.search("mechanical crafters|动力合成器|$", request)[0]
        plans = (
            [lambda: calling("read_log")],
            [lambda: calling("plan_crafting", item=item, count=3)],
            [lambda: calling("get_height_map", radius=25), lambda: build(last)],
            [lambda: calling("notes", action="save", name="home")],
            [lambda: go_home(messages[0]["content"])],
        )
        steps = plans[requests.index(request)][sum(each["role"] == "tool" for each in messages) :]
        return steps[0]() if steps else last

    return script


@pytest.mark.parametrize("language", REQUESTS)
def test_each_is_done_within_two_rounds(tmp_path, language):
    crash, cost, flatten, remember, home = requests = REQUESTS[language]
    for name, data in {"mods/gears.jar": zipped(MOD), "crash-reports/crash-1.txt": CRASH.encode()}.items():
        (tmp_path / "server" / name).parent.mkdir(parents=True)
        (tmp_path / "server" / name).write_bytes(data)
    with (
        Sandbox(tmp_path / "server", port=0, seed=5, size=64, realtime=False) as box,
        chat_server(model_for(requests)) as model,
        assistant_on(box, model) as assistant,
    ):

        def answer(text):
            store = assistant.conversation_store("terminal")
            store.begin()
            ending = ask(assistant, text, verdict="yes")
            assert (ending.how, ending.problem) == ("done", "")
            return store.current.entries[-2].message["content"]

        assert re.search("(?s)Root cause: .*the belt has no end.*Gears", answer(crash))
        assert "froze" not in answer(crash)
        plan = answer(cost).lower().replace("_", " ")
        assert re.search(r"6 (minecraft:)?raw iron", plan) and re.search(r"3 (minecraft:)?redstone", plan)
        answer(flatten)
        assert "Test passed" in box.run("execute at Steve if block ~ ~-1 ~ dirt").messages[0]
        level, (x, y, z) = (
            box._server.console.level,
            (box.run(f"data get entity Steve Pos[{at}]").result for at in range(3)),
        )
        area = [(x + dx, z + dz) for dx in range(-25, 25) for dz in range(-25, 25)]
        assert all(
            level.block_at((a, y - 1, b)).name in ("minecraft:dirt", "minecraft:bricks") for a, b in area
        )
        assert sum(bool(level.state_at((a, y, b))) for a, b in area) == 24  # the walls
        answer(remember)
        box.run("tp Steve 30 87 30")
        answer(home)
        assert box.run(f"execute positioned {x} {y} {z} if entity @a[distance=..1]").ok
