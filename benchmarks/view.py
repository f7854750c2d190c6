"""Frames that real Chromium draws in a second, and the world's ticks, on the page of a real-time sandbox.

uv run python benchmarks/view.py
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import chromium, open_window, pages_of

SECONDS = 20
SPELLS = {"Standing": [], "Walking, jumping and turning": ["w", "Space", "ArrowRight"]}
# For each picture put on the view's canvas: when, and its size.
RECORD = """() => {
  const pen = document.querySelector(".view > canvas").getContext("2d"), draw = pen.drawImage.bind(pen);
  pen.drawImage = (picture, ...place) => {
    draw(picture, ...place);
    drawn.push([performance.now() / 1000, `${picture.width}x${picture.height}`]);
  };
  window.drawn = [];
}"""


def measure(page, box, name, keys):
    for key in keys:
        page.keyboard.down(key)
    page.wait_for_timeout(3000)  # the size settles
    page.evaluate("drawn.length = 0")
    ticks, began, work = box.run("time query gametime").result, time.monotonic(), time.process_time()
    page.wait_for_timeout(SECONDS * 1000)
    ticks, passed = box.run("time query gametime").result - ticks, time.monotonic() - began
    work = time.process_time() - work
    times, sizes = zip(*page.evaluate("drawn"), strict=True)
    for key in keys:
        page.keyboard.up(key)
    rate = (len(times) - 1) / (times[-1] - times[0])
    worst = min(sum(0 <= each - times[0] - second < 1 for each in times) for second in range(SECONDS - 1))
    print(
        f"{name}: {rate:.1f} frames a second ({worst} in the worst second),"
        f" mostly {statistics.mode(sizes)} (of {', '.join(sorted(set(sizes)))});"
        f" {ticks / passed:.1f} ticks a second; Python took {work / passed:.0%} of a core"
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
            for name, keys in SPELLS.items():
                measure(page, game.box, name, keys)


if __name__ == "__main__":
    main()
