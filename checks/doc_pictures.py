"""Makes the pictures of the README and the manual: `python checks/doc_pictures.py [NAME ...]`.

The names are views, mobs, film and watch, which needs Chromium.
"""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from support.browser import chromium, pages_of
from support.terminal import PROGRAM

import gymcraft
from gymcraft.agents import Planner
from gymcraft.runs import Setup, play
from gymcraft.runs.camera import EpisodeCamera, Recording
from gymcraft.runs.gif import GifWriter
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.scene import Spawn, meadow
from gymcraft.world.render import Canvas

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
MOBS = "zombie skeleton creeper spider villager iron_golem warden cow pig sheep chicken"
MAX_BYTES = 1_000_000


def film():
    path = FOLDER / "planner.gif"
    camera, setup = (
        EpisodeCamera(find_task("obtain")),
        Setup("obtain", seed=201, options={"item": "stone_pickaxe"}),
    )
    result = play(camera.env, Planner(), setup, camera, Recording(camera, GifWriter(path)))
    if not result.success or path.stat().st_size >= MAX_BYTES:
        sys.exit(f"{path.name}: {result.reason}, {path.stat().st_size:,} bytes; choose another seed")


def views():
    env, pictures = gymcraft.make("obtain_diamond"), []
    for seed, day_time, gaze in ((1, 4000, (30, 5)), (2, 12600, (100, -5)), (3, 17000, (100, 0))):
        env.reset(seed=seed)
        env.level.header.day_time = day_time
        pictures.append(Canvas(env.level, 320, 200).first_person(True, gaze))
    Image.fromarray(np.hstack(pictures)).save(FOLDER / "views.png", optimize=True)


def mobs():
    row = [Spawn(name, (10 - 2 * place, 0, 12)) for place, name in enumerate(MOBS.split())]
    env = gymcraft.make(dataclasses.replace(find_task("simple_mob"), scene=lambda _: meadow(24, 8, *row)))
    for entity in env.level.entities[1 : len(row) + 1]:
        entity.yaw = 180
    pixels = env.render(width=1200, height=660, hud=False)
    Image.fromarray(pixels[255:415, 120:1080]).save(FOLDER / "mobs.png", optimize=True)


def watch():
    """The page of `run --watch`, while the planner digs for iron."""
    arguments = ["run", "obtain_diamond", "--seed", "3", "--json", "--watch", "--no-browser", "--port", "0"]
    run = subprocess.Popen([*PROGRAM, *arguments], stderr=subprocess.PIPE, encoding="utf-8")
    try:
        url = next(found[0] for line in run.stderr if (found := re.search(r"http://\S+", line)))
        with chromium() as browser, pages_of(browser) as new_page:
            page = new_page(url)
            page.get_by_role("button", name="4x").click()
            page.locator("[data-step='52']").wait_for(state="attached", timeout=120_000)
            page.get_by_role("button", name="1x").click()
            page.get_by_role("button", name="Overview").click()
            page.locator("[data-step='55']").wait_for(state="attached")
            expect(page.locator("#now-action")).to_contain_text("Digging dirt")
            page.screenshot(path=FOLDER / "watch.png")
    finally:
        run.kill()
        run.communicate()
    picture = Image.open(FOLDER / "watch.png").convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    picture.save(FOLDER / "watch.png", optimize=True)


if __name__ == "__main__":
    makers = {make.__name__: make for make in (views, mobs, film, watch)}
    if unknown := set(sys.argv[1:]) - set(makers):
        sys.exit(f"no picture is named {', '.join(sorted(unknown))}; the names are {', '.join(makers)}")
    for name in sys.argv[1:] or makers:
        makers[name]()
