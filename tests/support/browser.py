"""Real browsers, and the assistant's page on a sandbox with a scripted model."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from gymcraft.sandbox import Sandbox
from gymcraft.web.assistant_page import assistant_page
from support.assisting import assistant_on, obliging
from support.chat_server import chat_server

PATIENCE = 30_000  # milliseconds, for a machine that is busy with other things

expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium(*arguments):
    """The one that CHROMIUM names, else the system's, else Playwright's own."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    with _playwright() as driver:
        path = _find("Chromium", *names, driver.chromium.executable_path)
        with driver.chromium.launch(executable_path=path, args=list(arguments)) as browser:
            yield browser


@contextmanager
def firefox():
    """The one that FIREFOX names, else the system's, else Playwright's own."""
    with _playwright() as driver:
        own = driver.firefox.executable_path
        path = _find("Firefox", os.environ.get("FIREFOX", "firefox-esr"), "firefox", own)
        channel = None if path == own else "moz-firefox"  # Mozilla's build, over WebDriver BiDi
        with driver.firefox.launch(executable_path=path, channel=channel) as browser:
            yield browser


def _find(title, *names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{title} is not installed")


@contextmanager
def _playwright():
    global _driver
    with ExitStack() as stack:
        if _driver is None:  # a thread can have only one
            _driver = stack.enter_context(sync_playwright())
            stack.callback(globals().update, _driver=None)
        yield _driver


_driver = None


def _is_local(url):
    return "//127.0.0.1:" in url or url.startswith(("file:///", "data:"))


@contextmanager
def pages_of(browser):
    """Gives `new_page(url, **context_options)`. A script's error, or a request to another host, fails."""
    contexts, faults = [], []

    def new_page(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: _is_local(request.url) or faults.append(request.url))
        page.goto(url)
        return page

    try:
        yield new_page
    finally:
        for context in contexts:
            context.close()
    assert not faults


@contextmanager
def open_window(folder, script=obliging, *, world=True, realtime=False, size=64, seed=1, **settings):
    """Has `url`, `box`, `model`, `assistant` and `window`. Without `world`, as on a real server."""
    with (
        Sandbox(folder / "server", port=0, seed=seed, size=size, realtime=realtime) as box,
        chat_server(script, "deepseek") as model,
        assistant_on(box, model, **settings) as assistant,
        assistant_page(assistant, box if world else None, port=0) as (url, window),
    ):
        yield SimpleNamespace(url=url, box=box, model=model, assistant=assistant, window=window)


def say(page, text):
    """Opens the chat if it is closed, and sends a request."""
    expect(page.locator("body[data-link=up]")).to_be_attached()
    if not page.locator("#message").is_visible():
        page.keyboard.press("h")
    page.locator("#message").fill(text)
    page.locator("#message").press("Enter")
    expect(page.locator("#message")).to_have_value("")


def approve(page):
    """Moves the mouse first, since Approve does not work under a mouse that was already there."""
    expect(page.locator("#approval")).to_be_visible()
    page.mouse.move(0, 0)
    page.locator("#approval .good").click()
