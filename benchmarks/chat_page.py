"""What a streamed token costs the server and the browser, in a short and in a long conversation.

uv run python benchmarks/chat_page.py
"""

import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from playwright.sync_api import expect
from support.browser import chromium, open_window, pages_of, say
from support.chat_server import Trickle

from gymcraft.assistant.conversations.entries import Asked, Ended, Replied

TOKENS, ROUNDS = 200, 5
REPLY = "Here is **what I did**:\n\n- gave you `minecraft:diamond`\n- set the time to day"


def cost(browser, messages: int) -> tuple[float, float]:
    """Milliseconds of CPU a token: the browser's main thread, and this process."""
    started, finished, spent = threading.Event(), threading.Event(), []

    def mark() -> None:
        spent.append(time.process_time())

    words = [f"word{number}" + (" " if number % 40 else "\n\n") for number in range(TOKENS)]
    paced = [part for word in words for part in (word, lambda: time.sleep(0.04))]
    stream = Trickle(["First ", started.wait, mark, *paced, mark, "last", finished.wait])
    with (
        tempfile.TemporaryDirectory() as folder,
        open_window(Path(folder), lambda _: stream, world=False, model__context_tokens=10**6) as site,
        pages_of(browser) as new_page,
    ):
        with (conversation := site.window.conversation).turn():
            for number in range(messages // 2):
                for entry in Asked(f"request {number}"), Replied({"role": "assistant", "content": REPLY}):
                    conversation.add(entry)
                conversation.add(Ended("done"))
        page = new_page(site.url)
        expect(page.locator(".turn").first).to_be_attached()
        while (shown := page.locator(".turn").count()) < messages // 2:  # as a reader would, to the first
            page.locator(".earlier").dispatch_event("click")
            expect(page.locator(".turn")).not_to_have_count(shown)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        say(page, "go")
        expect(page.locator(".markdown").last).to_contain_text("First")
        page.wait_for_timeout(1000)
        before = busy()
        started.set()
        while len(spent) < 2:
            time.sleep(0.1)
        after = busy()
        expect(page.locator(".markdown").last).to_contain_text("last")
        finished.set()
    return (after - before) / TOKENS * 1000, (spent[1] - spent[0]) / TOKENS * 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        os.environ["GYMCRAFT_HOME"] = home
        costs = [{messages: cost(browser, messages) for messages in (20, 2000)} for _ in range(ROUNDS)]
    for messages in 20, 2000:
        for at, who in enumerate(("browser", "server")):
            each = [one[messages][at] for one in costs]
            spread = f"{min(each):.2f} to {max(each):.2f}"
            print(f"{messages} messages, {who}: {statistics.median(each):.2f} ms a token ({spread})")
