"""Screenshots of the page's states, wide and narrow and in both languages.

uv run python checks/page_pictures.py FOLDER [LOOK...]

With no folder, it makes the manual's picture.
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from playwright.sync_api import expect
from support.assisting import by_request, calling, running
from support.browser import chromium, open_window, pages_of, say
from support.services import Answer
from support.world_view import Person

from gymcraft.assistant.models import ModelFlags

VILLAGE = "execute rotated ~ 0 positioned ^-7 ^ ^22 run place structure minecraft:village_plains"
GEAR = "diamond_sword", "diamond_pickaxe", "bread 16", "torch 32", "diamond 64"
FLOOR = [f"setblock {x} 84 {z} stone" for x in range(8) for z in range(7)]
LOOKS = {"wide": (1280, 720, "en-US"), "narrow": (390, 760, "en-US")}
LOOKS |= {"wide-zh": (1280, 720, "zh-CN"), "narrow-zh": (390, 760, "zh-CN")}
MENUS = {  # what goes into their slots
    "crafting_table": {2: "Diamond", 5: "Diamond"},
    "furnace": {1: "Coal", 0: "Raw Iron"},  # or the coal would burn before it is seen
    "stonecutter": {0: "Stone"},
    "chest[facing=south,type=right]": {3: "Bread"},
}
ANSWERS = {
    "Put a village in front of me, and gear me up": [
        running(VILLAGE, *(f"give @s {each}" for each in GEAR))._replace(reasoning="One batch does both."),
        "A **plains village** stands ahead of you. Your hotbar has tools, bread, torches and 64 diamonds.",
    ],
    "钻石镐怎么做？": [
        calling("get_recipe", item="diamond_pickaxe"),
        "在**工作台**上这样摆：\n\n| 左 | 中 | 右 |\n|-|-|-|\n"
        "| 钻石 | 钻石 | 钻石 |\n| | 木棍 | |\n| | 木棍 | |\n\n"
        "1. 或者直接用 `give @s diamond_pickaxe`\n2. 详见 [Wiki](https://minecraft.wiki/w/Pickaxe)",
    ],
    "Clear the mobs": [running("time set day", "kill @e[type=!player]", "ftbchunks claim"), "I left them."],
    "Make ores twice as common": [calling("write_mod_config", path="ores.toml", key="veins", value=8), "No."],
    "Tell me a story": [Answer("Once upon a time, a creeper stood very still. " * 6, ending="stall")],
    "Hello": [(402, {"error": {"message": "Insufficient Balance"}})],
    "Lay a floor": [running(*FLOOR, "op Alex", "kill @e"), "I left it."],
}


def tour(site, page, shoot) -> None:
    village, recipe, mobs, ores, story, hello, floor = ANSWERS
    expect(page.locator("dialog[open]")).to_be_visible()
    for tab in page.get_by_role("tab").all():
        tab.click()
        shoot(tab.get_attribute("id"))
    page.keyboard.press("Escape")
    site.assistant.models.flags = site.flags
    site.window.reread(keys_changed=True)
    page.keyboard.press("Escape")
    shoot("start")
    page.keyboard.press("h")
    shoot("welcome")
    say(page, village)
    expect(page.locator(".toast.done")).to_be_visible()
    page.locator(".trail > summary").click()
    page.mouse.move(0, 0)
    shoot("done")
    page.locator(".for-undo").click()
    page.mouse.move(0, 0)
    expect(page.locator("#approval .good")).to_be_enabled()
    shoot("undo")
    page.locator("#approval .bad").click()
    expect(page.locator("#approval")).to_be_hidden()
    say(page, recipe)
    expect(page.locator("table")).to_be_visible()
    shoot("markdown")
    for name, request in ("commands", mobs), ("diff", ores), ("warnings", floor):
        say(page, request)
        expect(page.locator("#approval")).to_be_visible()
        shoot(name)
        page.keyboard.press("Escape")
        shoot(f"{name}-closed")
        page.keyboard.press("h")
        page.locator("#approval .bad").click()
        expect(page.locator("#approval")).to_be_hidden()
    say(page, story)
    say(page, hello)
    shoot("streaming")
    site.window.stop()
    expect(page.locator(".remark.stopped")).to_be_visible()
    say(page, hello)
    expect(page.locator(".remark.failed").last).to_contain_text("Insufficient Balance")
    shoot("failed")
    page.locator(".actions .button").last.click()
    shoot("conversations")
    page.locator(".conversation .delete").first.click()
    shoot("delete")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")  # and now the chat


def play(box, page, shoot) -> None:
    """The bars, each kind of menu, and the death screen."""
    page.keyboard.press("Escape")  # the tour leaves the chat open
    steve = Person(box, page)
    worn = "armor.head with diamond_helmet", "armor.chest with iron_chestplate[damage=90]"
    commands = ["fill -3 79 -3 3 82 3 glass hollow", "tp Steve 0.5 80 0.5 0 9", "fill 0 80 0 0 81 0 water"]
    commands += [f"item replace entity Steve {each}" for each in worn]
    commands += [f"give Steve {each}" for each in (*GEAR, "oak_log 9", "raw_iron 7", "coal 5", "stone 99")]
    for command in commands:
        box.run(command)
    box.step(100)
    shoot("bars")
    box.run("fill -2 80 -2 2 81 2 air")
    steve.open_inventory()
    steve.put("Oak Log", 1)
    steve.slot(0).hover()
    shoot("inventory")
    steve.close()
    box.run("setblock 1 81 2 chest[facing=south,type=left]")
    for block, items in MENUS.items():
        box.run(f"setblock 0 81 2 {block}")
        page.keyboard.press("g")
        expect(steve.menu).to_be_visible()
        for slot, name in items.items():
            steve.put(name, slot)
        box.step(110)
        shoot(block.partition("[")[0])
        steve.close()
    box.run("kill Steve")
    expect(page.locator(".view-death button:enabled")).to_be_visible()
    shoot("death")
    page.locator(".view-death button").click()


def showcase() -> None:
    request = next(iter(ANSWERS))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, pages_of(browser) as new_page:
        os.environ["GYMCRAFT_HOME"] = folder
        with open_window(Path(folder), by_request(ANSWERS), realtime=True, size=128, seed=2) as site:
            for command in "setblock 0 74 0 barrier", "tp Steve 0 75 0 4 23":  # a lookout
                site.box.run(command)
            page = new_page(site.url)
            expect(page.locator(".view-hint")).to_be_visible()
            say(page, request)
            expect(page.locator(".toast.done")).to_be_visible()
            page.locator(".trail > summary").click()
            page.locator("#message").click()
            page.wait_for_timeout(3000)
            page.screenshot(path=Path(__file__).parents[1] / "docs" / "pictures" / "page.jpg", quality=88)


def main(out: Path, looks: list[str]) -> None:
    for look, world in [(look, world) for look in looks for world in (True, False)]:
        width, height, locale = LOOKS[look]
        with tempfile.TemporaryDirectory() as folder, chromium() as browser, pages_of(browser) as new_page:
            os.environ["GYMCRAFT_HOME"] = folder
            with open_window(Path(folder), by_request(ANSWERS), world=world, realtime=True, size=128) as site:
                (site.box.folder / "config" / "ores.toml").write_text("# In each chunk\nveins = 4\n", "utf-8")
                site.flags, site.assistant.models.flags = site.assistant.models.flags, ModelFlags()
                site.window.reread(keys_changed=True)
                page = new_page(site.url, viewport={"width": width, "height": height}, locale=locale)

                def shoot(name, page=page, prefix=f"{look}-{'world' if world else 'server'}"):
                    page.wait_for_timeout(700)
                    page.screenshot(path=out / f"{prefix}-{name}.png")

                tour(site, page, shoot)
                if world:
                    play(site.box, page, shoot)
            shoot("gone")


if __name__ == "__main__":
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    main(Path(sys.argv[1]), sys.argv[2:] or list(LOOKS)) if sys.argv[1:] else showcase()
