import re
from pathlib import Path

from support.packs import write_pack

from gymcraft.sandbox import Sandbox

PAGE = Path(__file__).parents[3] / "docs" / "world.md"


def sandbox(folder):
    return Sandbox(folder, port=0, seed=1, size=32, realtime=False)


def test_the_manuals_pack_works_and_again_after_a_restart(tmp_path):
    def strikes(box, item):
        player = box.join("Alex")
        for command in (
            "fill -2 120 -2 2 120 4 glass",
            "tp Alex 0 121 0 0 0",
            f"item replace entity Alex weapon with {item}",
            "summon zombie 0 121 2 {NoAI:1b}",
        ):
            box.run(command)
        assert player.hit()
        has_struck = box.run("execute if entity @e[type=lightning_bolt]").ok
        box.run("kill @e[type=!player]")
        box.step()
        return has_struck

    with sandbox(tmp_path) as box:
        for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
            (file := tmp_path / "world/datapacks/wand" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        assert not strikes(box, "stick")
        box.run("reload")
        assert [strikes(box, item) for item in ("stick", "iron_sword", "stick")] == [True, False, True]
    with sandbox(tmp_path) as box:
        assert strikes(box, "stick")


def test_a_meal_is_known_by_its_components_and_progress_is_saved(tmp_path):
    magic = {"items": "golden_apple", "predicates": {"custom_data": "{magic:1b}"}}
    files = {"advancement/a": {"criteria": {"c": {"trigger": "consume_item", "conditions": {"item": magic}}}}}
    files |= {"tags/item/mine": {"values": ["dirt"]}, "function/f": "tag Alex add woken"}
    earned = "execute if entity @a[advancements={t:a=true}]"
    with sandbox(tmp_path) as box:
        write_pack(tmp_path / "world", files)
        box.run("reload")
        player = box.join("Alex")
        for components, is_earned in (("", False), ("[custom_data={magic:1b}]", True)):
            box.run(f"item replace entity Alex weapon with golden_apple{components}")
            assert player.use()
            box.step(40)
            assert box.run(earned).ok == is_earned
        box.run("schedule function t:f 5")
    with sandbox(tmp_path) as box:
        box.step(5)
        assert box.run(f"{earned} if entity @a[tag=woken]").ok
