"""Nothing on the page is undone or approved unseen, or by a click that was meant for something else."""

import re
import threading

import pytest
from playwright.sync_api import expect
from support.assisting import ask, audit_of, calling, obliging, running
from support.browser import approve, open_window, say
from support.chat_server import Trickle, in_turn

FLOOR = [f"setblock {x} 85 {z} stone" for x in range(8) for z in range(7)]


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path, world=False) as site:
        yield site


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def standing(site):
    return [x for x in (1, 2, 3) if site.box.run(f"execute if block {x}0 85 0 stone").ok]


def verdicts(site):
    return [line["verdict"] for line in audit_of(site.assistant) if "verdict" in line]


@pytest.mark.firefox
def test_undo_and_redo_belong_to_their_request_and_say_what_will_change(site, new_page):
    page, gate = new_page(site.url), threading.Event()
    card, first, second = (
        page.locator("#approval"),
        page.locator(".turn").nth(0),
        page.locator(".turn").nth(1),
    )
    say(page, "run setblock 10 85 0 stone")
    expect(button(first, "Undo")).to_be_enabled()
    site.model.script = in_turn(running("setblock 20 85 0 stone"), Trickle(["Built", gate.wait, "."]))
    say(page, "one more")
    expect(second).to_contain_text("Built")
    stop = centre_of(button(page, "Stop"))
    gate.set()
    expect(button(second, "Undo")).to_be_visible()
    page.mouse.dblclick(*stop)  # too late
    assert centre_of(button(page, "Stop")) == stop
    site.model.script = obliging
    ask(site.assistant, "run setblock 30 85 0 stone")  # the newest request is now the terminal's

    button(first, "Undo").dblclick()
    expect(card).to_contain_text(re.compile('Undo "run setblock 10 85 0 stone".*Put back 1 block', re.DOTALL))
    button(page, "Deny").click()
    expect(button(first, "Undo")).to_be_enabled()
    assert standing(site) == [1, 2, 3] and page.locator(".turn").count() == 2

    button(first, "Undo").click()
    approve(page)
    expect(first.locator(".undo")).to_contain_text("Undone")
    assert standing(site) == [2, 3]
    expect(page.locator(".report")).to_contain_text("Undid")
    expect(new_page(site.url, locale="zh-CN").locator(".report")).to_contain_text("已撤销")
    page.reload()
    button(first, "Redo").click()
    expect(card.locator("h2")).to_contain_text("Redo this request?")
    approve(page)
    expect(button(first, "Undo")).to_be_enabled()
    assert standing(site) == [1, 2, 3] and verdicts(site) == ["no", "yes", "yes"]


def test_a_typed_undo_keeps_to_the_conversation_or_asks(site, new_page):
    page = new_page(site.url)
    say(page, "run setblock 10 85 0 stone")
    expect(button(page, "Undo")).to_be_visible()
    ask(site.assistant, "run setblock 20 85 0 stone")
    say(page, "undo")
    expect(button(page, "Redo")).to_be_visible()
    assert standing(site) == [2]
    site.model.script = in_turn(calling("undo"), "I left it.")
    for request in "undo", "take that back":
        say(page, request)
        expect(page.locator(".reasons")).to_contain_text(re.compile("terminal.*not a request of this conv"))
        button(page, "Deny").click()
        expect(button(page, "New")).to_be_enabled()
    assert standing(site) == [2] and verdicts(site) == ["no", "no"]


@pytest.mark.firefox
def test_every_warning_and_harmful_line_is_in_sight_before_approve(site, new_page):
    page = new_page(site.url)
    site.box.run('setblock 3 85 3 chest{Items:[{Slot:0b,id:"diamond",count:5}]}')
    site.model.script = in_turn(running(*FLOOR, "op Alex", "kill @e"), "No.")
    say(page, "a floor")
    expect(page.locator("pre .harmful")).to_have_text(["setblock 3 85 3 stone", "op Alex", "kill @e"])
    expect(button(page, "Approve")).to_be_enabled()
    expect(page.locator(".reasons")).to_contain_text(re.compile("op Alex.*kill @e.*5 diamond"))
    for part in page.locator(".reasons li, .harmful").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.locator("#approval pre span").all_text_contents()[:56] == [f"{each}\n" for each in FLOOR]
    button(page, "Deny").click()

    # In a small window they do not fit at once, and a jump to the end skips some.
    page.set_viewport_size({"width": 360, "height": 400})
    names = [f"Player{number}" for number in range(14)]
    site.model.script = in_turn(running(*(f"op {name}" for name in names)), "Done.")
    say(page, "make them operators")
    read_on, body = page.locator(".read-on"), page.locator("#approval .body")
    expect(read_on).to_be_visible()
    expect(page.locator(".reasons code")).to_have_text([f"op {name}" for name in names])
    body.evaluate("body => body.scrollTop = body.scrollHeight")
    page.wait_for_timeout(1000)
    expect(button(page, "Approve")).to_be_disabled()
    for _ in range(40):
        if read_on.is_visible():
            read_on.evaluate("button => button.click()")
            page.wait_for_timeout(120)
    expect(button(page, "Approve")).to_be_enabled()
    expect(button(page, "Approve")).to_be_in_viewport(ratio=0.99)


def test_approve_takes_no_click_that_was_meant_for_something_else(tmp_path, new_page):
    with open_window(tmp_path) as site:
        page = new_page(site.url)
        page.clock.install()
        say(page, "run op Alex")
        expect(button(page, "Approve")).to_be_enabled()
        place = centre_of(button(page, "Approve"))
        page.keyboard.press("Escape")
        page.mouse.move(*place)
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
        page.clock.run_for(1000)
        page.keyboard.press("h")  # the button appears again, under the resting mouse
        page.clock.run_for(3000)
        expect(button(page, "Approve")).to_be_disabled()
        page.mouse.click(*place)
        for step in range(5):  # and now it moves, but keeps clicking
            page.clock.run_for(300)
            page.mouse.click(place[0] + 10 * step, place[1])
        expect(button(page, "Approve")).to_be_disabled()
        assert site.window.state()["question"] and not verdicts(site)
        page.clock.run_for(800)
        page.mouse.click(*place)
        expect(page.locator("#approval")).to_be_hidden()
        page.clock.resume()
        expect(button(page, "New")).to_be_enabled()
        assert verdicts(site) == ["yes"]
