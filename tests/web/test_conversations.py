"""The page with conversations that earlier runs have left."""

import shutil
from pathlib import Path

from playwright.sync_api import expect
from support.browser import open_window, say

from gymcraft.web.assistant_page import assistant_page
from gymcraft.web.chosen_player import read_player

SAMPLES = Path(__file__).parents[1] / "samples"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_damaged_and_cut_off_conversation_opens_and_earlier_ones_can_be_deleted(tmp_path, new_page):
    with open_window(tmp_path, world=False) as site:
        folder = site.window.conversation.path.parent
        shutil.copy(SAMPLES / "conversation-v1.jsonl", folder / "1.jsonl")
        lines = (SAMPLES / "conversation-v3.jsonl").read_bytes().splitlines(keepends=True)
        (folder / "2.jsonl").write_bytes(b"".join([*lines[:2], b"\0\0\xff oops\n", *lines[3:6]]))
        site.assistant.conversation_store("page").reopen("2")
        with assistant_page(site.assistant, port=0, is_world_elsewhere=True) as (url, _):
            page = new_page(url, timezone_id="UTC")
            expect(page.locator(".trouble:visible")).to_contain_text("already running your sandbox")
            expect(page.locator(".remark")).to_contain_text(["Line 3 of", "ended in the middle"])
            expect(page.locator(".step.bad")).to_have_count(1)
            expect(page.locator(".step.running")).to_have_count(0)
            say(page, "and now?")
            expect(page.locator(".markdown").last).to_have_text("Echo: and now?")
            assert b"\n\0\0\xff oops\n" in (folder / "2.jsonl").read_bytes()

            shutil.copy(SAMPLES / "conversation-v3.jsonl", folder / "3.jsonl")
            button(page, "Earlier").click()
            rows = page.locator(".conversation")
            expect(rows.locator(".open span")).to_have_text(["hello", "hello", "给我 64 个钻石"])
            expect(rows.locator("time").first).to_contain_text("Dec 30, 2026")
            rows.nth(1).locator(".delete").dblclick()
            expect(rows.nth(1).locator(".delete")).to_be_visible()
            rows.nth(1).locator(".delete").click()
            button(page, "Delete for good").click()
            expect(rows).to_have_count(2)
            expect(page.locator(".turn")).to_have_count(0)  # it was the open one
            assert not (folder / "2.jsonl").exists() and (folder / "1.jsonl").exists()


def test_a_conversation_of_a_newer_release_is_left_alone(tmp_path):
    with open_window(tmp_path, world=False) as site:
        (path := site.window.conversation.path).write_text('{"format": 99}\n', "utf-8")
        site.assistant._stores.clear()  # as after a restart
        with assistant_page(site.assistant, port=0) as (_, window):
            assert window.conversation.path != path and path.read_text("utf-8") == '{"format": 99}\n'


def test_the_sample_of_the_chosen_player_opens(tmp_path):
    path = Path(shutil.copy(SAMPLES / "page-v1.json", tmp_path / "page.json"))
    assert read_player(tmp_path) == "Alex"
    path.write_text("[", "utf-8")
    assert read_player(tmp_path) == ""
