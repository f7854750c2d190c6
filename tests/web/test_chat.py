"""The chat, in real Chromium."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect
from support.assisting import Chatter, audit_of, calling, count, running, until
from support.browser import approve, open_window, say
from support.chat_server import Trickle, in_turn
from support.services import Answer

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.web.assistant_page import assistant_page


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path, world=False) as site:
        yield site


@pytest.fixture
def page(site, new_page):
    return new_page(site.url)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def reply(page):
    return page.locator(".turn").last.locator(".markdown").last


def asks(page, text, then):
    say(page, text)
    expect(page.locator(".asked").last).to_have_text(text)
    expect(reply(page)).to_contain_text(then)
    expect(button(page, "New")).to_be_enabled()


def tab_to(page, target):
    expect(target).to_be_enabled()
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard does not reach it")


def test_h_opens_the_chat_and_a_request_leaves_a_trail_and_a_toast(tmp_path, new_page):
    with open_window(tmp_path) as site:
        page = new_page(site.url)
        expect(page.locator("body[data-link=up]")).to_be_attached()
        expect(page.locator("#message")).to_be_hidden()
        page.keyboard.press("h")
        expect(page.locator("#message")).to_be_focused()
        page.keyboard.type("run give @s diamond 64\n")
        expect(page.locator(".toast.done")).to_contain_text("Job done!run give @s diamond 64")
        assert count(site.box, "Steve", "diamond") == 64
        expect(page.locator("#tokens")).to_have_text(
            re.compile(r"[1-9]\d* tokens · context \d+% · cache \d+%")
        )

        expect(page.locator(".step").first).to_be_hidden()
        page.get_by_text("2 steps").click()
        expect(page.locator(".thought summary")).to_contain_text("I need execute_commands.")
        page.locator(".call.good summary").click()
        expect(page.locator(".call .result")).to_be_visible()
        expect(page.locator(".call .result")).to_contain_text("Gave 64")
        page.keyboard.press("Escape")
        expect(page.locator("#message")).to_be_hidden()


def test_the_toast_and_the_sound_have_a_switch_each(site, page):
    page.evaluate("void Object.assign(OscillatorNode.prototype, { start: () => window.tones++, stop() {} })")
    for toast, sound in (False, True), (True, False):
        site.assistant.file.change({"page.toast": toast, "page.sound": sound})
        site.window.reread()
        page.evaluate("tones = 0")
        asks(page, f"run say {toast}", then="Result")
        assert (page.locator(".toast").count(), page.evaluate("tones > 0")) == (toast, sound)


@pytest.mark.parametrize("ending", ["talk", "failure", "denial", "timeout", "dead server"])
def test_no_toast_or_sound_follows_a_job_that_was_not_done(site, page, ending):
    page.evaluate("void Object.assign(OscillatorNode.prototype, { start: () => window.tones++, stop() {} })")
    page.evaluate("tones = 0")
    site.assistant.file.change({"safety.approval_seconds": 0.1 if ending == "timeout" else 60})
    command = {"failure": "give @s appel", "dead server": "give @s apple"}.get(ending, "op Alex")
    site.model.script = in_turn("All done!") if ending == "talk" else in_turn(running(command), "All done!")
    if ending == "dead server":
        site.box.close()
    say(page, "go")
    if ending == "denial":
        button(page, "Deny").click()
    expect(reply(page)).to_have_text("All done!")
    expect(button(page, "New")).to_be_enabled()
    assert not page.locator(".toast.done").count()
    assert page.evaluate("tones") <= (2 if ending in ("denial", "timeout") else 0)  # a card plays two
    page.reload()
    expect(reply(page)).to_have_text("All done!")
    remarks = [] if ending == "talk" else ["Not everything was done: something failed or was refused."]
    expect(page.locator(".remark")).to_have_text(remarks)


def test_a_long_trail_is_grouped_by_30(site, page):
    calls = (("execute_commands", '{"commands": ["seed"]}'),) * 20
    site.model.script = in_turn(Answer(calls=calls), Answer(calls=calls), "Done.")
    asks(page, "go", then="Done.")
    expect(page.locator(".trail .count")).to_have_text(["30 steps", "Steps 31–40"])


def test_what_is_denied_does_not_run_and_what_is_approved_does(site, page):
    site.box.run("summon pig 0 70 3 {NoAI:1b}")
    command = "kill @e[type=pig]"
    for answer, lives in ("Deny", True), ("Approve", False):
        say(page, f"run seed; {command}")
        expect(page.locator("#approval pre span")).to_have_text(["seed", command])
        page.reload()  # the question is still there
        tab_to(page, button(page, answer))
        page.keyboard.press("Enter")
        expect(reply(page)).to_contain_text("said no" if lives else "Killed")
        expect(page.locator("#approval")).to_be_hidden()
        assert site.box.run("execute if entity @e[type=pig]").ok == lives
    assert [line["verdict"] for line in audit_of(site.assistant) if "verdict" in line] == ["no", "yes"]


def test_a_files_diff_is_shown_and_undo_takes_it_back(site, page):
    (config := site.box.folder / "config" / "a.toml").write_text(
        'speed = 1\npassword = "hunter22"\n', "utf-8"
    )
    site.model.script = in_turn(calling("write_mod_config", path="a.toml", key="speed", value=2), "Done.")
    say(page, "faster")
    expect(page.locator("#approval .removed").last).to_have_text("-speed = 1")
    expect(page.locator("#approval .added").last).to_have_text("+speed = 2")
    assert "hunter22" not in page.content()
    button(page, "Approve").click()
    expect(reply(page)).to_have_text("Done.")
    assert "speed = 2" in config.read_text("utf-8")
    button(page, "Undo").click()
    expect(page.locator("#approval")).to_contain_text("Restore config/a.toml")
    approve(page)
    expect(reply(page)).to_contain_text("Undid")
    assert "speed = 1" in config.read_text("utf-8")


def test_a_late_answer_approves_nothing_else_and_hidden_characters_show(site, page):
    say(page, "run op Al\u200bex")
    expect(page.locator("#approval pre")).to_contain_text(r"op Al\u{200b}ex")
    site.window.answer("an earlier question", "yes")
    button(page, "Stop").click()
    expect(page.locator(".remark")).to_have_text("Stopped.")
    assert not [line for line in audit_of(site.assistant) if line["event"] == "command"]


def test_stop_keeps_what_was_said_and_drops_what_waits(site, page):
    site.model.script = in_turn(Answer("Once upon a time " * 20, ending="stall"), "Next.")
    say(page, "a story")
    expect(reply(page)).to_contain_text("Once")
    say(page, "another")
    expect(page.locator(".waiting")).to_have_text("Next: another")
    button(page, "Stop").click()
    expect(page.locator(".remark")).to_have_text("Stopped.")
    expect(page.locator(".toast")).to_have_text("Not done: another")
    expect(reply(page)).to_contain_text("Once")
    assert site.model.hung_up.wait(30)
    asks(page, "go on", then="Next.")


def test_a_reload_or_a_dropped_link_in_mid_answer_loses_nothing(site, new_page):
    page, links, gates = new_page("about:blank"), [], [threading.Event(), threading.Event()]
    page.route_web_socket("**/chat?*", lambda link: (link.connect_to_server(), links.append(link)))
    page.goto(site.url)
    site.model.script = in_turn(Trickle(["**One**\n\ntwo", gates[0].wait, " three", gates[1].wait, " four"]))
    say(page, "count")
    expect(reply(page)).to_have_text("Onetwo")
    page.locator("#message").fill("half a thought")
    page.reload()
    expect(reply(page)).to_have_text("Onetwo")
    expect(page.locator("#message")).to_have_value("half a thought")
    links[-1].close()
    gates[0].set()
    expect(reply(page)).to_have_text("Onetwo three")
    gates[1].set()
    expect(button(page, "New")).to_be_enabled()
    expect(page.locator(".markdown")).to_have_text(["Onetwo three four"])
    assert len(links) == 3 and len(site.model.requests) == 1


def test_markup_stays_text(site, page):
    html = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>'
    links = "![pic](http://127.0.0.1:1/a.png) [bad](javascript:ran=1) [file](/api/stop)"
    text = f"{html}\n\n{links}\n\n```html\n{html}\n```"
    site.model.script = in_turn(
        Answer(calls=((html, json.dumps({html: html})),), reasoning=html), f"**Fine** {text}"
    )
    asks(page, html, then=html)
    expect(reply(page).locator("strong")).to_have_text("Fine")
    expect(page.locator("#log a")).to_have_text(["pic"])
    expect(page.locator("#log :is(img, script, b), .toast p *")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_earlier_inputs_come_back_and_enter_waits_for_the_input_method(site, page):
    asks(page, "one", then="one")
    asks(page, "two", then="two")
    box = page.locator("#message")
    box.fill("unsent")
    for key, shown in ("Up", "two"), ("Up", "one"), ("Up", "one"), ("Down", "two"), ("Down", "unsent"):
        box.press(f"Arrow{key}")
        expect(box).to_have_value(shown)
    box.fill("")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "zuanshi", "selectionStart": 7, "selectionEnd": 7})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "code": "Enter"})
    devtools.send("Input.insertText", {"text": "钻石"})
    expect(box).to_have_value("钻石")
    box.press("Enter")
    expect(page.locator(".asked")).to_have_text(["one", "two", "钻石"])


def test_earlier_conversations_and_their_first_messages_are_reached_by_keyboard(site, page):
    for number in range(25):
        site.window.ask(f"request {number}")
        until(lambda: not site.window.state()["is_busy"])
    tab_to(page, button(page, "New"))
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(0)
    tab_to(page, button(page, "Earlier"))
    page.keyboard.press("Enter")
    expect(page.locator(".conversation .open")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".asked").last).to_have_text("request 24")
    expect(page.locator(".asked").last).to_be_in_viewport()
    tab_to(page, page.locator("#log"))
    until(lambda: page.keyboard.press("Home") or page.locator(".asked").count() == 25)
    expect(page.locator(".asked")).to_have_text([f"request {number}" for number in range(25)])


def test_on_a_real_server_one_chooses_the_player(site, new_page):
    site.box.join("Alex")
    page = new_page(site.url)
    expect(page.locator("#player option")).to_have_text(["Choose a player", "Steve", "Alex"])
    page.locator("#player").select_option("Alex")
    until(lambda: site.window.state()["player"])
    asks(page, "run give @s apple", then="Gave")
    assert (count(site.box, "Alex", "apple"), count(site.box, "Steve", "apple")) == (1, 0)
    for given, chosen in ("", "Alex"), ("Steve", "Steve"):  # after a restart, unless --player says otherwise
        with assistant_page(site.assistant, player=given, port=0) as (url, _):
            expect(new_page(url).locator("#player")).to_have_value(chosen)
    site.box.close()
    page.reload()
    expect(page.locator(".trouble:visible")).to_contain_text("RCON")


def test_the_page_says_while_another_assistant_has_the_chat(site, new_page):
    with (
        Listener(site.assistant) as first,
        Listener(site.assistant) as second,
        assistant_page(site.assistant, port=0, listener=second) as (url, window),
    ):
        page = new_page(url)
        expect(page.locator(".trouble:visible")).to_contain_text("Another assistant is listening")
        first.close()
        until(lambda: not second.inactive_reason("en"))
        window.refresh()
        expect(page.locator(".trouble:visible")).to_have_count(0)


def test_a_failure_is_told(site, page):
    site.assistant.file.change({"model.retries": 0})
    site.model.script = in_turn(Answer("Once upon a time " * 20, ending="cut"))
    asks(page, "a story", then="Once upon")
    expect(page.locator(".remark.failed")).to_be_visible()
    expect(reply(page)).to_contain_text("Once upon")
    site.model.script = in_turn((402, {"error": {"message": "Insufficient Balance"}}))
    say(page, "hello")
    expect(page.locator(".remark.failed").last).to_contain_text("Top it up")
    say_too_much = "x" * 20_001
    page.locator("#message").fill(say_too_much)
    page.keyboard.press("Enter")
    expect(page.locator(".toast.notice")).to_contain_text("20000")
    expect(page.locator("#message")).to_have_value(say_too_much)


def test_the_language_follows_the_browser_unless_it_is_set(site, new_page):
    page = new_page(site.url, locale="zh-CN")
    say(page, "run op Alex")
    expect(page.locator("#approval .reasons")).to_have_text(re.compile("[\u4e00-\u9fff]"))
    button(page, "拒绝").click()
    button(page, "设置").click()
    page.get_by_role("tab", name="界面").click()
    page.get_by_label("语言", exact=True).select_option("en")
    button(page, "完成").click()
    expect(page.locator(".trail .count")).to_have_text("2 steps")
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#message")).to_have_attribute("placeholder", "Ask for anything…")


def test_what_is_spoken_in_the_game_is_answered_there(site):
    steve = Chatter(site.box, "Steve")
    site.window.hear("run give @s apple")
    steve.sees("Gave 1")
    site.window.hear("run op Alex")
    steve.sees("on the page")


@pytest.mark.parametrize("images", ["yes", "auto"])
def test_a_picture_reaches_the_page_and_only_a_model_that_takes_images(tmp_path, new_page, images):
    script = in_turn(calling("get_picture"), "Here it is.")
    with open_window(tmp_path, script, world=False, model__images=images) as site:
        page = new_page(site.url)
        asks(page, "show me", then="Here it is.")
        first, second = site.model.requests
        assert ("get_picture" in json.dumps(first["tools"])) == (images == "yes")
        assert ("data:image/jpeg" in json.dumps(second["messages"][-1])) == (images == "yes")
        if images == "yes":
            expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 1120)
