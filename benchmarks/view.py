"""The world view of a real-time sandbox in real Chromium: frames and ticks a second, and CPU time.

uv run python benchmarks/view.py [SECONDS]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import chromium, open_window, pages_of

SECONDS = int(sys.argv[1]) if sys.argv[1:] else 20
# Notes the size of each picture that is put on the view's canvas.
RECORD = """() => {
  const pen = document.querySelector(".view > canvas").getContext("2d"), draw = pen.drawImage.bind(pen);
  pen.drawImage = (picture, ...place) => {
    draw(picture, ...place);
    drawn.push(`${picture.width}x${picture.height}`);
  };
  window.drawn = [];
}"""


def browser_seconds(browser):
    """The CPU time of all its processes."""
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return sum(each["cpuTime"] for each in processes)


def measure(page, box, name, keys=()):
    def clocks():
        ticks = box.run("time query gametime").result
        return time.monotonic(), ticks, time.process_time(), browser_seconds(page.context.browser)

    for key in keys:
        page.keyboard.down(key)
    page.wait_for_timeout(3000)  # the size settles
    page.evaluate("window.drawn = []")
    before = clocks()
    page.wait_for_timeout(SECONDS * 1000)
    passed, ticks, python, browser = (end - start for start, end in zip(before, clocks(), strict=True))
    sizes = page.evaluate("drawn")
    for key in keys:
        page.keyboard.up(key)
    print(
        f"{name}: {len(sizes) / passed:.1f} frames a second, mostly {statistics.mode(sizes or ['none'])};"
        f" {ticks / passed:.1f} ticks a second;"
        f" Python took {python / passed:.0%} of a core, and Chromium {browser / passed:.0%}",
        flush=True,
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GYMCRAFT_HOME"] = str(Path(folder, "home"))
        with (
            open_window(Path(folder), realtime=True, size=256) as game,
            chromium() as browser,
            pages_of(browser) as new_page,
        ):
            page = new_page(game.url)
            page.wait_for_selector(".view[data-frames]", timeout=300_000)
            page.evaluate(RECORD)
            measure(page, game.box, "Standing among animals")
            game.box.run("gamerule doMobLoot false")
            game.box.run("kill @e[type=!player]")
            measure(page, game.box, "Standing, with only the sky in motion")
            measure(page, game.box, "Walking, jumping and turning", ["w", "Space", "ArrowRight"])
            page.goto("about:blank")
            measure(page, game.box, "With the page closed")


if __name__ == "__main__":
    main()
