"""The settings dialog, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect
from support.assisting import until
from support.browser import open_window, say
from support.chat_server import KEY

from gymcraft.assistant.models import ModelFlags


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path, world=False) as site:
        yield site


def overhear(page):
    """All that the server tells the page from now on."""
    heard = []
    page.on("websocket", lambda link: link.on("framereceived", heard.append))
    page.on(
        "requestfinished", lambda request: "/api/" in request.url and heard.append(request.response().text())
    )
    return heard


def test_a_first_start_leads_to_the_settings_and_the_key_never_comes_back(site, new_page, home):
    site.assistant.models.flags = ModelFlags()
    site.window.reread(keys_changed=True)
    heard = overhear(page := new_page("about:blank"))
    page.goto(site.url)
    expect(page.locator("dialog[open] .banner").first).to_contain_text("DeepSeek")
    expect(page.locator("dialog[open] .banner").first).to_contain_text("SiliconFlow")
    sheet = page.get_by_role("tabpanel", name="Model")
    expect(sheet.get_by_label("Model")).to_have_value("deepseek-flash")
    expect(sheet.get_by_label("Address")).to_have_value("https://api.deepseek.com")
    expect(sheet.get_by_label("API key")).to_be_focused()

    sheet.get_by_label("Address").fill(site.model.url)
    for key, outcome in ("sk-a-wrong-one", "refused the API key"), (KEY, "It works: deepseek-flash"):
        sheet.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(sheet.locator(".outcome")).to_contain_text(outcome)
    page.keyboard.press("Escape")
    say(page, "hello")
    expect(page.locator(".markdown")).to_have_text("Echo: hello")

    page.reload()
    page.get_by_role("button", name="Settings").click()
    expect(sheet.get_by_label("API key")).to_have_attribute("placeholder", re.compile("One is saved"))
    expect(sheet.get_by_label("API key")).to_have_value("")
    assert any("deepseek:deepseek-flash" in each for each in heard)
    assert not any(KEY in each for each in [*heard, (home / "settings.toml").read_text("utf-8")])
    assert KEY in (home / "keys.json").read_text("utf-8")
    sheet.get_by_role("button", name="Forget the key").click()
    expect(sheet.get_by_label("API key")).to_have_attribute("placeholder", "Paste it here")
    assert KEY not in (home / "keys.json").read_text("utf-8")


def test_no_password_in_an_address_or_a_param_reaches_the_page(site, new_page):
    secrets = {
        "model.base_url": "http://me:hunter2@127.0.0.1:1/v1?k=hunter2",
        "model.params": {"k": "hunter2"},
    }
    site.assistant.file.change(secrets)
    site.window.reread()
    heard = overhear(page := new_page("about:blank"))
    page.goto(site.url)
    expect(page.locator("body[data-link=up]")).to_be_attached()
    assert "http://127.0.0.1:1/v1" in "".join(heard) and "hunter2" not in "".join(heard)


def test_settings_are_changed_by_keyboard_and_a_bad_one_is_refused(site, new_page):
    page = new_page(site.url)
    expect(page.locator("#message")).to_be_focused()
    page.get_by_role("button", name="Settings").press("Enter")
    expect(page.locator("dialog[open] .banner").first).to_contain_text("wins over this page")
    while page.get_by_role("tab", selected=True).inner_text() != "Chat":
        page.keyboard.press("ArrowRight")
    page.get_by_label("Extra prompt").fill("Speak like a villager.")
    page.get_by_label("Rounds of tools").fill("0")
    page.keyboard.press("Tab")
    expect(page.locator(".note.bad:visible")).to_contain_text("greater than or equal to 1")
    page.get_by_label("web_search").press("Space")
    page.get_by_role("tab", name="Safety").press("Enter")
    page.get_by_label("Guests", exact=True).fill(" Alex \n\n小明")
    page.keyboard.press("Escape")
    until(lambda: site.assistant.settings.safety.guests == ["Alex", "小明"])
    say(page, "hello")
    expect(page.locator(".markdown")).to_be_visible()
    request = site.model.requests[-1]
    assert "Speak like a villager." in request["messages"][0]["content"]
    assert "web_search" not in str(request["tools"]) and "get_recipe" in str(request["tools"])
    assert site.assistant.settings.chat.max_rounds == 20
