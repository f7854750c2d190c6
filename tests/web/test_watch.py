"""`gymcraft run --watch`, as a program of its own, seen in a browser."""

import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from importlib import resources
from typing import get_args

import pytest
from playwright.sync_api import expect
from support.assisting import until
from support.chat_server import KEY, chat_server, in_turn
from support.playing import reply
from support.services import Answer
from support.terminal import PROGRAM

from gymcraft.runs.records import Reason, Setup, Step
from gymcraft.web.episode_feed import ENTRIES_AT_ONCE, EpisodeFeed

MARKUP = '<img src="http://example.invalid/x" onerror="boom()"><b>bold</b>'
NARROW = {"viewport": {"width": 390, "height": 800}}
IDLE_AGENT = """
def agent(game):
    while True:
        game.step({"actions": []})
        yield
"""


@pytest.fixture
def start(tmp_path):
    """Starts the program with these arguments."""
    with ExitStack() as stack:

        def start(*arguments):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            program = subprocess.Popen([*PROGRAM, *arguments], cwd=tmp_path, encoding="utf-8", **pipes)
            stack.enter_context(program)
            stack.callback(program.kill)
            return program

        yield start


@pytest.fixture
def watch(start):
    def watch(*arguments):
        run = start("run", *arguments, "--json", "--watch", "--no-browser", "--port", "0")
        run.url = next(found[0] for line in run.stderr if (found := re.search(r"http://\S+", line)))
        return run

    return watch


def figure(page, name):
    return int(page.locator(f"#{name}").inner_text().partition("/")[0])


def picture(page):
    return page.locator("#world > canvas").evaluate("canvas => canvas.toDataURL()")


def test_the_planner_is_watched_to_the_end_and_plays_as_it_does_unwatched(start, watch, new_page, tmp_path):
    run = watch("iron_mining", "--trace", "seen.jsonl", "--gif", "seen.gif")
    unwatched = start("run", "iron_mining", "--json", "--trace", "unseen.jsonl").communicate()[0]
    page = new_page(run.url)
    expect(page.locator("#entries h3").first).to_be_visible()
    expect(page.locator("#world[data-frames]")).to_be_visible()

    page.keyboard.press("p")
    expect(page.locator("#banner")).to_have_text("Paused")
    page.reload()
    expect(page.locator("#world[data-frames]")).to_be_visible()
    ticks = figure(page, "ticks")
    page.reload()
    expect(page.locator("#world[data-frames]")).to_be_visible()
    assert 0 < ticks == figure(page, "ticks") < json.loads(unwatched)["ticks"]

    page.keyboard.press("5")
    expect(page.get_by_role("button", name="16x")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Resume").press("Enter")
    expect(page.locator("#banner h2")).to_have_text("Success!")
    assert run.stdout.readline() == unwatched and run.poll() is None
    result = json.loads(unwatched)
    page.reload()
    expect(page.locator("#progress .reached")).to_have_count(len(result["milestones"]))
    expect(page.locator("#entries > li")).to_have_count(result["steps"])
    assert [figure(page, name) for name in ("steps", "ticks")] == [result["steps"], result["ticks"]]
    assert (tmp_path / "seen.jsonl").read_bytes() == (tmp_path / "unseen.jsonl").read_bytes()
    assert (tmp_path / "seen.gif").read_bytes().startswith(b"GIF8")
    page.close()
    assert run.wait(30) == 0 and not run.stdout.read()


def test_a_models_words_stream_and_stay_text_in_a_narrow_chinese_page(watch, new_page):
    first = Answer(reply("/open_menu self", thought=MARKUP + "W" * 200), reasoning=f"{MARKUP} {KEY}")
    script = in_turn(first, "No commands.", Answer(reasoning=f"Hm, {KEY} {KEY}", ending="stall"))
    with chat_server(script, "deepseek") as model:
        flags = "--model", "deepseek:small", "--base-url", model.url, "--api-key", KEY
        run = watch("iron_mining", "--agent", "llm", *flags)
        page = new_page(run.url, locale="zh-CN", **NARROW)
        expect(page.locator("#now")).to_have_text("正在思考…… Hm, [key]")
        expect(page.locator("#entries .reasoning")).to_have_text(f"{MARKUP} [key]")
        expect(page.locator("#entries .reply").first).to_contain_text(MARKUP)
        expect(page.locator("#entries p.failed")).to_contain_text("回复无效")
        assert not page.locator("#log :is(img, b)").count()
        assert page.evaluate("[document.documentElement.scrollWidth, log.scrollWidth - log.clientWidth]") == [
            390,
            0,
        ]
        assert page.evaluate("controls.getBoundingClientRect().right <= stage.getBoundingClientRect().right")
        page.get_by_role("button", name="English").press("Enter")
        expect(page.locator("#pause")).to_contain_text("Pause")
        if sys.platform != "win32":
            run.send_signal(signal.SIGINT)
            expect(page.locator("#banner h2")).to_have_text("Interrupted")
            assert run.wait(30) == 130 and json.loads(run.stdout.read())["reason"] == "interrupted"


def test_a_server_is_watched_without_pictures_and_a_closed_page_holds_nothing_up(start, watch, new_page):
    served = json.loads(start("serve", "iron_mining", "--port", "0", "--json").stdout.readline())
    run = watch("iron_mining", "--connect", served["envs"][0]["uuid"], "--address", served["address"])
    page = new_page(run.url)
    expect(page.locator("#no-pictures")).to_contain_text("sends no pictures")
    expect(page.locator("#entries .outcome").first).to_be_visible()
    page.keyboard.press("p")
    expect(page.locator("#banner")).to_have_text("Paused")
    page.close()
    assert run.wait(30) == 0 and json.loads(run.stdout.read())["success"]


def test_waiting_for_the_audience_is_not_on_the_agents_time(watch, new_page):
    run = watch("iron_mining", "--max-seconds", "3")
    page = new_page(run.url)
    until(lambda: figure(page, "ticks") > 80)  # four seconds, at the game's pace
    page.keyboard.press("5")
    assert json.loads(run.stdout.readline())["reason"] == "success"


@pytest.mark.firefox
def test_the_plan_the_dug_block_and_the_overview_are_in_sight(watch, new_page):
    page = new_page(watch("obtain_diamond", "--seed", "3").url)
    expect(page.locator("#now-heading")).to_have_text("Mine 8 oak_log")
    page.keyboard.press("1")
    expect(page.locator("#now-action")).to_contain_text("Digging oak log")
    page.keyboard.press("p")
    expect(page.locator(".view-aimed")).to_have_text("Oak Log")
    expect(page.locator("#now .why")).to_contain_text("for oak_planks → wooden_pickaxe")
    eyes = picture(page)
    page.get_by_role("button", name="Overview").click()
    expect(page.locator(".view-hand")).to_be_hidden()
    until(lambda: picture(page) != eyes)  # though no tick has passed
    page.keyboard.press("v")
    expect(page.get_by_role("button", name="Auto")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".view-hand")).to_be_visible()

    page.keyboard.press("5")
    page.keyboard.press("p")
    until(lambda: figure(page, "steps") > 27, 60)
    page.keyboard.press("p")
    expect(page.locator("#stage.overview")).to_be_visible()  # it has dug itself in
    expect(page.locator("#now .why")).to_be_in_viewport(ratio=1)
    expect(page.locator("#entries h3").first).not_to_be_in_viewport()
    expect(page.locator("#entries")).to_contain_text("break_block -10 64 -10 block broken: oak_log")


def test_a_retry_and_then_a_reply_and_its_skill_show_as_they_begin(watch, new_page):
    may_answer, asked = threading.Event(), []

    def script(messages):
        asked.append(messages)
        if len(asked) < 3:
            return 503, {"error": {"message": "overloaded"}}
        may_answer.wait(30)
        return reply("/wait 600", "/mine oak_log 3", thought="I rest first.")

    with chat_server(script, "deepseek") as model:
        flags = "--model", "deepseek:small", "--base-url", model.url, "--api-key", KEY
        page = new_page(watch("iron_mining", "--agent", "llm", "--skills", *flags).url)
        expect(page.locator("#now .retry")).to_contain_text(re.compile("Retry 2: .*overloaded"))
        page.get_by_role("button", name="中文").click()
        expect(page.locator("#now .retry")).to_contain_text(re.compile("第 2 次重试：[\u4e00-\u9fff]"))
        may_answer.set()
        expect(page.locator("#now-heading")).to_have_text("/wait 600")
        page.keyboard.press("p")
        expect(page.locator("#now-words")).to_have_text("I rest first.")
        expect(page.locator("#now-commands .running")).to_have_text("/wait 600")
        expect(page.locator("#entries .retry")).to_have_count(2)
        page.keyboard.press("5")
        page.keyboard.press("p")
        expect(page.locator("#entries h3", has_text="/mine oak_log 3").first).to_be_attached()


def test_every_step_of_a_long_episode_can_be_read(watch, new_page, tmp_path):
    (tmp_path / "idle.py").write_text(IDLE_AGENT, "utf-8")
    page = new_page(watch("iron_mining", "--agent", "idle.py:agent", "--max-steps", "450").url)
    page.get_by_role("button", name="16x").click()
    expect(page.locator("#banner h2")).to_have_text("Out of steps")
    expect(page.locator("#entries > li")).to_have_count(450)
    page.reload()
    expect(page.locator("#entries > li")).to_have_count(ENTRIES_AT_ONCE)
    page.evaluate("log.scrollTop = 0")
    expect(page.locator("#entries > li")).to_have_count(2 * ENTRIES_AT_ONCE)
    expect(page.locator("[data-step='251']")).to_be_in_viewport()  # the reader's place is kept
    page.locator("#earlier").dispatch_event("click")
    expect(page.locator("#earlier")).to_be_hidden()
    steps = page.locator("[data-step]").evaluate_all("all => all.map(each => Number(each.dataset.step))")
    assert steps == list(range(1, 451))


def test_a_page_that_opens_late_gets_little_news():
    feed = EpisodeFeed("")
    feed.on_record(Setup("task"), {})
    for number in range(1, 2001):
        feed.on_record(Step(number, number, text="x" * 100_000, status="completed"), {})
    read = feed.reader()
    entries = read()["entries"]
    assert [each["step"] for each in entries] == list(range(2001 - ENTRIES_AT_ONCE, 2001))
    assert len(json.dumps(entries[0])) < 5000 and read() == {"entries": []}


def test_every_ending_has_words():
    script = (resources.files("gymcraft.web") / "static" / "watch.js").read_text("utf-8")
    assert re.findall(r"^  end_(\w+):", script, re.MULTILINE) == list(get_args(Reason))


@pytest.mark.parametrize("flag", [("--port", "0"), ("--no-browser",)])
def test_the_pages_flags_need_watch(start, flag):
    assert start("run", "iron_mining", *flag).communicate()[1] == f"error: {flag[0]} needs --watch\n"


def test_each_of_several_agents_is_named_in_the_story_and_the_ending(watch, new_page):
    page = new_page(watch("co_build").url)
    expect(page.locator("#banner")).to_contain_text("agent_1: Success!")
    expect(page.locator("#entries .agent").nth(1)).to_have_text("agent_1")
    assert figure(page, "reward") == 20


def test_any_agent_can_be_followed_and_a_second_agents_model_streams(watch, new_page):
    with chat_server(
        in_turn(Answer(reasoning="Where is my rival? " * 4, ending="stall")), "deepseek"
    ) as model:
        flags = "--other-model", "deepseek:small", "--base-url", model.url, "--api-key", KEY
        page = new_page(watch("duel", *flags).url)
        expect(page.locator("#now-heading")).to_have_text("agent_0Fight the nearest agent")
        expect(page.locator("#world[data-frames]")).to_be_visible()
        page.get_by_label("Follow").select_option("agent_1")
        expect(page.locator("#now")).to_contain_text("Where is my rival?")
        expect(page.locator("#tokens")).to_be_visible()
        page.reload()
        expect(page.get_by_label("Follow")).to_have_value("agent_1")
        expect(page.locator("#world[data-frames]")).to_be_visible()
        seconds_view = picture(page)
        page.get_by_label("Follow").select_option("agent_0")
        until(lambda: picture(page) != seconds_view)
