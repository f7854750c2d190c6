"""The world view in a real browser, and its socket."""

import io
import json
import re
import threading
import time

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.assisting import by_request, calling, count
from support.browser import PATIENCE, open_window, say
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from gymcraft.assistant.packs.layout import example_for
from gymcraft.sandbox._player import FirstPersonView
from gymcraft.util.compile_progress import show_compile_progress
from gymcraft.world.render.live import LiveRenderer

LOOKING, PACK = "what am I looking at?", "make lightning strike when I hit a zombie with a stick"


@pytest.fixture
def game(tmp_path):
    """Steve is on a floor in the sky. Ticks pass only when a test asks."""

    def script(messages):
        files = example_for(game.assistant.game.dialect)
        steps = {LOOKING: [calling("get_looking_at")], PACK: [calling("write_datapack_file", files=files)]}
        return by_request(steps)(messages)

    with open_window(tmp_path, script) as game:
        for command in ["kill @e[type=!player]", "fill -9 79 -9 9 79 9 stone", "tp Steve 0.5 80 0.5 0 0"]:
            game.box.run(command)
        LiveRenderer().draw(
            FirstPersonView(game.box.join("Alex")).moment(), 8, 8
        )  # compiling may outlast a page's patience
        game.box.join("Alex").leave()
        yield game


@pytest.fixture
def page(game, new_page):
    page = new_page(game.url, viewport={"width": 800, "height": 450})
    expect(page.locator(".view[data-frames]")).to_be_visible()
    return page


def tick_until(box, condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not box.run(f"execute if {condition}").ok:
        assert time.monotonic() < deadline, condition
        box.step()
        time.sleep(0.02)


def socket_of(game):
    address, _, query = game.url.partition("/?")
    return connect(f"{address.replace('http', 'ws')}/view?{query}", origin=address, proxy=None)


def next_picture(socket, patience=PATIENCE / 1000):
    while isinstance(message := socket.recv(patience), str):
        pass
    return Image.open(io.BytesIO(message))


def test_the_keyboard_alone_walks_digs_and_places(game, page):
    box, keyboard = game.box, page.keyboard
    box.run("fill 0 80 3 0 81 4 dirt")
    keyboard.down("w")
    tick_until(box, "entity @p[x=0.5,y=80,z=2.7,distance=..0.01]")
    keyboard.up("w")
    expect(page.locator(".view-aimed")).to_have_text("Dirt")
    keyboard.down("f")
    tick_until(box, "block 0 81 3 air")
    keyboard.up("f")
    expect(page.locator(".view-hand")).to_have_attribute("data-doing", "")
    tick_until(box, "items entity Steve hotbar.0 dirt")

    box.run("give Steve gold_block 5")
    keyboard.press("2")
    expect(page.locator(".view-name")).to_have_text("Block of Gold")
    keyboard.press("g")
    tick_until(box, "block 0 81 3 gold_block")
    expect(page.locator(".view-chosen")).to_have_text(str(count(box, "Steve", "gold_block")))
    page.wait_for_function("() => document.querySelector('.view-chosen img').naturalWidth > 0")
    keyboard.down("ArrowUp")
    tick_until(box, "entity @p[x_rotation=-90]")


def test_the_mouse_aims_and_the_assistant_names_the_block(game, page):
    game.box.run("fill -2 80 -2 -2 83 2 emerald_block")
    page.mouse.click(600, 200)
    expect(page.locator(".view-locked")).to_be_visible()
    page.locator(".view").evaluate(
        "view => view.dispatchEvent(new MouseEvent('mousemove', {movementX: 600}))"
    )
    expect(page.locator(".view-aimed")).to_have_text("Block of Emerald")
    page.mouse.wheel(0, 100)
    expect(page.locator(".view-slot").nth(1)).to_contain_class("view-chosen")
    say(page, LOOKING)
    expect(page.locator("#chat")).to_contain_text("emerald_block")
    expect(page.locator(".view-locked")).to_have_count(0)


def test_after_asking_for_the_pack_a_stick_brings_lightning(game, page):
    box = game.box

    def white_above_the_zombie():
        picture = Image.open(
            io.BytesIO(page.screenshot(clip={"x": 300, "y": 0, "width": 200, "height": 150}))
        )
        return (np.array(picture.convert("RGB")).min(axis=2) > 235).sum()

    say(page, PACK)
    expect(page.locator("#chat")).to_contain_text("no error")
    page.keyboard.press("Escape")
    for command in ["give Steve stick", "time set midnight", "summon zombie 0.5 80 3 {NoAI:1b}"]:
        box.run(command)
    expect(page.locator(".view-aimed")).to_have_text("Zombie")
    page.mouse.click(600, 200)
    expect(page.locator(".view-locked")).to_be_visible()
    before, deadline = white_above_the_zombie(), time.monotonic() + PATIENCE / 1000
    page.mouse.down()
    tick_until(box, "entity @e[type=lightning_bolt]")
    while white_above_the_zombie() < before + 500:
        assert time.monotonic() < deadline, "no bolt is to be seen"
    assert box.run("data get entity @n[type=zombie] Fire").result > 0


def test_words_stay_text_and_keys_are_let_go(game, page):
    box, markup = game.box, "<img src=x><b>你好</b>"
    box.run(f'title Steve title "{markup}"')
    box.run(f'tellraw Steve "{markup}"')
    for place in (".view-title", ".view-chat"):
        expect(page.locator(place)).to_have_text(markup)
    blur = "dispatchEvent(new Event('blur'))"
    for leave in (lambda: page.evaluate(blur), lambda: page.keyboard.press("h"), page.close):
        page.keyboard.press("Escape")
        page.keyboard.down("Space")
        tick_until(box, "entity @p[nbt={OnGround:0b}]")
        leave()
        stood = 0
        for _ in range(500):
            box.step()
            time.sleep(0.01)
            stood = stood + 1 if box.run("execute if entity @p[nbt={OnGround:1b}]").ok else 0
            if stood == 15:
                break
        assert stood == 15


def test_a_frame_comes_only_when_asked_for_and_fits_the_window(game):
    with socket_of(game) as socket:
        socket.send('{"want": [1000, 2000]}')
        picture = next_picture(socket)
        assert picture.height == pytest.approx(2 * picture.width, abs=1)
        assert picture.width * picture.height >= 480 * 270
        socket.send('{"turn": [90, 0]}')
        with pytest.raises(TimeoutError):
            next_picture(socket, 0.5)
        socket.send('{"want": [32768, 1]}')
        assert max(next_picture(socket).size) < 2048


def test_a_frame_is_not_asked_for_by_a_hidden_tab(game, page):
    def hide(is_hidden):
        page.evaluate(
            "value => { Object.defineProperty(document, 'hidden', {value, configurable: true});"
            " document.dispatchEvent(new Event('visibilitychange')); }",
            is_hidden,
        )

    hide(True)
    page.wait_for_timeout(500)  # for a frame that was on its way
    frames = page.locator(".view").get_attribute("data-frames")
    game.box.run("setblock 0 81 2 tnt")
    page.wait_for_timeout(700)
    assert page.locator(".view").get_attribute("data-frames") == frames
    hide(False)
    expect(page.locator(".view-aimed")).to_have_text("TNT")


def test_a_bad_message_closes_the_socket_and_does_nothing(game):
    bad = [{"keys": ["fly"]}, {"slot": 9}, {"turn": [float("nan"), 0]}, {"turn": [1e9, 0]}, {"want": [0, 5]}]
    for message in [*map(json.dumps, [*bad, {"turn": [5, 5], "run": "stop"}, []]), "{", b"\0"]:
        with socket_of(game) as socket, pytest.raises(ConnectionClosed, match="1008"):
            socket.send(message)
            socket.recv(PATIENCE / 1000)
    with socket_of(game) as socket:
        socket.send('{"want": [80, 80]}')
        next_picture(socket)
    assert game.box.run("execute if entity @p[x_rotation=0,y_rotation=0]").ok


def test_a_page_that_waits_for_the_compiler_shows_its_progress(game, new_page, monkeypatch):
    draw, is_compiled = LiveRenderer.draw, threading.Event()

    def compile_and_draw(*arguments):
        if not is_compiled.is_set():
            with show_compile_progress() as progress:
                progress.begin(1000)
                progress.next_step(500)
                progress.next_step(500)
                is_compiled.wait(PATIENCE / 1000)
        return draw(*arguments)

    monkeypatch.setattr(LiveRenderer, "draw", compile_and_draw)
    page = new_page(game.url)
    bar = page.get_by_role("progressbar", name="Compiling the engine (only once)")
    try:
        expect(bar).to_have_attribute("value", re.compile(r"0\.[5-9]|1"))
    finally:
        is_compiled.set()
    expect(page.locator(".view[data-frames]")).to_be_visible()
    expect(bar).to_be_hidden()
