"""Each message suits the page, in the language of the browser that shows it."""

import re
import threading

import pytest
from playwright.sync_api import expect
from support.assisting import running, until
from support.browser import open_window, say
from support.chat_server import in_turn

from gymcraft.assistant.conversations.conversation import lock_of
from gymcraft.assistant.models import ModelFlags
from gymcraft.assistant.translations import for_page
from gymcraft.util.errors import GymCraftError

GATEWAY = b"<!DOCTYPE html><html><head><title>Bad Gateway</title></head><body><hr>nginx</body></html>"
NOT_FOR_THE_PAGE = re.compile(r"LLM_|--[a-z]|<html|<hr|\^\[|action=|the owner")


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path, world=False, model__retries=1) as site:
        yield site


@pytest.fixture
def pages(site, new_page):
    return new_page(site.url, locale="en-US"), new_page(site.url, locale="zh-CN")


def both_read(pages, selector, *texts):
    for page, text in zip(pages, texts, strict=True):
        expect(page.locator(selector).last).to_contain_text(text)
        expect(page.locator(selector).last).not_to_contain_text(NOT_FOR_THE_PAGE)


@pytest.mark.firefox
def test_two_browsers_read_one_failure_in_their_own_languages(site, pages):
    english, chinese = pages
    may_fail, first = threading.Event(), [(502, GATEWAY)]
    site.model.script = lambda _: first.pop() if first else may_fail.wait(60) and (502, GATEWAY)
    say(chinese, "hello")
    both_read(pages, ".remark", "again: the model service is busy", "正在重试：模型服务繁忙")
    may_fail.set()
    both_read(pages, ".remark.failed", "(HTTP 502: Bad Gateway). Try", "（HTTP 502: Bad Gateway），请")

    site.assistant.models.flags = ModelFlags("deepseek:small", site.model.url, "sk-a-wrong-one")
    say(english, "hello")
    both_read(pages, ".remark.failed", "Check it under Settings > Model", "请在“设置 > 模型”里检查")
    chinese.reload()
    both_read(pages, ".remark.failed", "refused the API key", "不接受这个 API 密钥")


def test_refusals_are_worded_for_the_page_and_the_model_keeps_its_own(site, pages):
    english, chinese = pages
    site.box.join("Alex")
    site.model.script = in_turn(running("give @s bread"), "No.", running("op Alex"), "No.")
    say(english, "bread")
    both_read(pages, ".step .result", "Choose one in the list at the top", "请在顶部的列表里选择")
    until(lambda: not site.window.state()["is_busy"])
    assert "--player NAME" in site.model.requests[-1]["messages"][-1]["content"]

    say(english, "op")
    site.window.answer(until(lambda: site.window.state()["question"])["id"], "no")
    both_read(pages, ".step .result", "you declined: `op Alex` changes", "你拒绝了：`op Alex` 会改变")
    both_read(pages, ".remark.failed", "Not everything was done", "没有")
    assert "the owner said no" in site.model.requests[-1]["messages"][-1]["content"]

    chinese.get_by_role("button", name="设置").click()
    chinese.get_by_role("tab", name="界面").click()
    chinese.get_by_label("游戏内前缀").fill("/a b")
    chinese.keyboard.press("Enter")
    expect(chinese.locator(".note.bad:visible")).to_contain_text("不能有空格")

    site.assistant.file.path.write_text('[game]\nprefix = "/a b"\n', "utf-8")
    site.window.refresh()
    both_read(pages, ".trouble:visible", "a mistake at game.prefix", "设置文件的 game.prefix 有误")


def test_files_that_are_busy_or_cannot_be_saved_are_told_of_in_both_languages(site, pages):
    english, chinese = pages
    expect(chinese.locator("#tokens")).to_contain_text("上下文")
    with lock_of(site.window.conversation.path):
        say(english, "hello")
        expect(english.get_by_text("busy with another request")).to_be_visible()
        expect(chinese.get_by_text("正在处理另一个请求")).to_be_visible()

    (site.assistant.folder / "page.json").mkdir()
    with pytest.raises(GymCraftError) as raised:
        site.window.choose("Steve")
    assert for_page(raised.value)["zh"].startswith("无法保存")
