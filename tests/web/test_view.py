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
from support.assisting import by_request, calling, count, until
from support.browser import PATIENCE, say
from support.world_view import open_stage, open_view, tick_until
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from gymcraft.assistant.packs.layout import example_for
from gymcraft.sandbox._player import FirstPersonView
from gymcraft.util.compile_progress import show_compile_progress
from gymcraft.world.render.live import LiveRenderer

LOOKING, PACK = "what am I looking at?", "make lightning strike when I hit a zombie with a stick"
EYES = "as Steve at @s anchored eyes positioned ^ ^ ^"


@pytest.fixture
def game(tmp_path):
    def script(messages):
        files = example_for(game.assistant.game.dialect)
        steps = {LOOKING: [calling("get_looking_at")], PACK: [calling("write_datapack_file", files=files)]}
        return by_request(steps)(messages)

    with open_stage(tmp_path, script) as game:
        yield game


@pytest.fixture
def page(game, new_page):
    return open_view(new_page, game, viewport={"width": 800, "height": 450})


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
    for block, name in ("wall_torch", "Torch"), ("oak_wall_sign", "Oak Sign"):
        box.run(f"setblock 0 81 2 {block}[facing=north]")
        expect(page.locator(".view-aimed")).to_have_text(name)
    box.run("setblock 0 81 2 air")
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


def test_a_still_picture_is_drawn_again_only_when_something_in_sight_changes(game):
    box, view, renderer = game.box, FirstPersonView(game.box.join("Steve")), LiveRenderer()

    def needs_a_frame(*commands, ticks=0):
        renderer.draw(view.moment(), 160, 90)
        assert all(box.run(command).ok for command in commands)
        box.step(ticks)
        time.sleep(0.06)  # the view moves entities smoothly for a tick
        return renderer.looks_different(view.moment(), 160, 90)

    box.run("gamerule randomTickSpeed 0")
    box.run("fill 2 80 4 9 84 4 stone")
    box.run("summon cow 6 80 8 {NoAI:1b,Tags:[a]}")
    box.step(3)
    box.run("time set 1000")
    assert not needs_a_frame(ticks=10)
    assert not needs_a_frame("tp @e[tag=a] 7 80 8")  # behind the wall
    assert needs_a_frame("tp @e[tag=a] -3 80 8")
    assert needs_a_frame("damage @n[tag=a] 1")
    assert needs_a_frame("tp @e[tag=a] 0 80 -8")
    assert not needs_a_frame("tp @e[tag=a] 2 80 -8")  # behind the player
    assert not needs_a_frame("tp @e[tag=a] 0.5 80 -2")
    assert needs_a_frame("tp @e[tag=a] 2 80 1.2")  # at the edge of the picture
    for command in ["setblock 0 80 3 tnt", "time set noon", "tp Steve 0.5 80 0.5 1 0", "weather rain"]:
        assert needs_a_frame(command), command
    assert needs_a_frame(ticks=1)  # the rain falls
    assert renderer.looks_different(renderer.drawn, 90, 160)


def test_an_open_page_draws_a_still_picture_about_once_a_second(game, page, monkeypatch):
    draw, times = LiveRenderer.draw, []
    monkeypatch.setattr(LiveRenderer, "draw", lambda *given: times.append(time.monotonic()) or draw(*given))
    game.box.run("gamerule randomTickSpeed 0")
    game.box.run("gamerule doDaylightCycle false")
    until(lambda: game.box.step() or (len(times) > 1 and times[-1] - times[-2] > 0.9))


def test_the_chat_keeps_the_aim_of_a_sneaking_player(game, page):
    box = game.box
    box.run("setblock 0 81 2 emerald_block")
    box.run("setblock 0 81 1 oak_slab[type=top]")
    expect(page.locator(".view-aimed")).to_have_text("Oak Slab")
    page.keyboard.down("Shift")
    tick_until(box, f"entity Steve {EYES} if entity @s[distance=..1.3]")
    page.keyboard.press("KeyH")
    page.keyboard.up("Shift")
    page.locator("#message").fill(LOOKING)
    page.wait_for_timeout(200)
    box.step(5)
    say(page, LOOKING)
    expect(page.locator("#chat")).to_contain_text("emerald_block")
    page.keyboard.press("Escape")
    tick_until(box, f"entity Steve {EYES} if entity @s[distance=1.6..]")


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
    bad += [{"screen": "chest"}, {"click": [1, 0, 0, 7]}, {"click": [1, 0]}, {"button": [1, 0.5]}]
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
