"""A sweep's report and the replay pages, opened as files."""

import math
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.chat_server import KEY, chat_server, forget_settings
from support.playing import reply

import gymcraft
from gymcraft.agents import Turn
from gymcraft.cli import main
from gymcraft.runs import Setup, TraceWriter, play


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    assert stop.value.code == 0


def careless_model():
    """Its fatal action is completed: it walks out of the arena."""
    seen = (yield)[-1]["content"]
    x, y, z = (math.floor(float(re.search(rf"self:.*? {axis}=(\S+)", seen)[1])) for axis in "xyz")
    for step in range(1, 41):
        if step == 12:
            yield "I forgot the block."
        yield reply("/pick_up_item 999" if step in (7, 30) else "/noop")
    yield reply(f"/move_to {x + 0.5} {y} {z - 4.6} 0.3")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of a sweep whose folder was moved, and has lost its traces."""
    folder, script = tmp_path_factory.mktemp("sweep"), careless_model()
    next(script)
    with pytest.MonkeyPatch.context() as patch, chat_server(script.send) as model:
        forget_settings(patch, folder)
        run(f"eval iron_mining --seeds 5 --out out --model Org/m#1 --base-url {model.url} --api-key {KEY}")
    (folder / "out" / "traces").rename(folder / "traces")
    return (folder / "out").rename(folder / "结果 #2") / "report.html"


@pytest.mark.firefox
def test_a_report_leads_to_the_fatal_step_and_to_what_went_wrong_before_it(report, new_page):
    page = new_page(report.as_uri())
    expect(page.locator(".plots")).to_contain_text("0 of 1 (0%)")
    page.get_by_role("link", name="Seed 5").click()
    expect(page.locator(".ending")).to_contain_text("Failed: out_of_bounds")
    expect(page.locator(".ending img")).to_be_in_viewport()

    page.get_by_role("link", name="Go to the fatal step, 41").click()
    target = page.locator("article:target")
    expect(target).to_be_in_viewport()
    expect(target).to_contain_text(re.compile("Step 41.*left the area.*• move_to.*Fatal step", re.DOTALL))
    expect(target.locator("img")).to_have_js_property("naturalWidth", 640)
    expect(target.locator(".good, .gold")).to_have_count(0)

    for section, link, text in (
        ("failed-steps", "30", "Step 30"),
        ("invalid-replies", "after 11", "I forgot"),
    ):
        page.get_by_role("link", name="Summary").click()
        expect(page.locator("article", has_text=text)).to_be_hidden()
        page.locator(f"#{section}").get_by_role("link", name=link, exact=True).click()
        expect(target).to_contain_text(text)
        expect(target.locator("h3")).to_be_in_viewport()

    page.get_by_role("link", name="Report").click()
    expect(page.locator("h1")).to_have_text("Evaluation: out")


def test_a_thousand_steps_are_folded_and_fit_a_phone(new_page):
    def idler(game):
        while True:
            game.step({"actions": []})
            yield Turn(doing="Wait")

    with gymcraft.make("simple_mob") as env, TraceWriter("t.jsonl") as writer:
        play(env, idler, Setup("simple_mob", max_steps=1001), writer)
    run("replay t.jsonl --html t.html --gif-view eyes")
    address = Path("t.html").resolve().as_uri()
    page = new_page(address, viewport={"width": 380, "height": 720})
    height, width = page.evaluate("[document.body.scrollHeight, document.documentElement.scrollWidth]")
    assert height < 4000 and width <= 380
    expect(page.locator("article[id^=step-]")).to_have_count(1001)
    expect(page.locator("#step-1001")).to_contain_text("limit of steps")
    expect(page.locator("#step-1001 img")).to_be_visible()
    expect(page.locator(".fatal")).to_have_count(0)

    expect(page.locator("#step-333")).to_be_hidden()
    page.get_by_text("Steps 251 to 500").click()
    page.get_by_text("Steps 326 to 350").click()
    expect(page.locator("#step-333")).to_be_visible()
    expect(new_page(f"{address}#step-777").locator("#step-777")).to_be_in_viewport()
