"""The settings dialog, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect
from support.assisting import running
from support.browser import open_window, say
from support.chat_server import KEY, in_turn

from gymcraft.assistant.credentials import speech_account, store_key, stored_key
from gymcraft.assistant.models import ModelFlags
from gymcraft.providers.addresses import host_of


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path, world=False) as site:
        yield site


def overhear(page):
    """All that the server tells the page from now on."""
    heard = []
    page.on("websocket", lambda link: link.on("framereceived", lambda frame: heard.append(frame)))
    page.on(
        "requestfinished", lambda request: "/api/" in request.url and heard.append(request.response().text())
    )
    return heard


@pytest.mark.firefox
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
    sheet.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#settings")).to_be_hidden()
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
    page.get_by_label("web_search").press("Space")
    page.get_by_role("tab", name="Safety").press("Enter")
    page.get_by_label("Guests", exact=True).fill(" Alex \n\n小明")
    page.get_by_role("button", name="Done").press("Enter")
    expect(page.locator(".note.bad:visible")).to_have_text("Enter at least 1.")
    expect(page.get_by_label("Rounds of tools")).to_be_focused()
    assert site.assistant.settings.safety.guests == []
    page.get_by_label("Rounds of tools").fill("20")
    page.get_by_role("button", name="Done").press("Enter")
    expect(page.locator("#message")).to_be_focused()
    assert site.assistant.settings.safety.guests == ["Alex", "小明"]
    say(page, "hello")
    expect(page.locator(".markdown")).to_be_visible()
    request = site.model.requests[-1]
    assert "Speak like a villager." in request["messages"][0]["content"]
    assert "web_search" not in str(request["tools"]) and "get_recipe" in str(request["tools"])
    assert site.assistant.settings.chat.max_rounds == 20


def set_up_in_the_file(site):
    """As release 2.0.0 left it: one key for the host, which chat and voice share."""
    site.assistant.models.flags = ModelFlags()
    store_key(host := host_of(site.model.url), KEY)
    model = {"model.name": "deepseek:old", "model.base_url": site.model.url}
    voice = {"voice.provider": "custom", "voice.base_url": site.model.url, "voice.system_key": ""}
    site.assistant.file.change(model | voice)
    site.window.reread(keys_changed=True)
    return host


def open_settings(page, tab="Model"):
    expect(page.locator("body[data-link=up]")).to_be_attached()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name=tab).click()
    return page.get_by_role("tabpanel", name=tab)


def press_done(page):
    page.get_by_role("button", name="Done", exact=True).click()


@pytest.mark.firefox
def test_done_saves_every_tab_and_escape_saves_nothing(site, new_page):
    host, page = set_up_in_the_file(site), new_page(site.url)
    sheet = open_settings(page)
    sheet.get_by_label("Model").fill("new")
    page.get_by_role("tab", name="Interface").click()
    page.get_by_label("Sound on this page").click()
    press_done(page)
    expect(page.locator("#settings")).to_be_hidden()
    say(page, "hello")
    expect(page.locator(".markdown")).to_be_visible()
    assert site.model.requests[-1]["model"] == "new" and not site.assistant.settings.page.sound

    saved = site.assistant.file.path.read_bytes()
    for label, typed, refusal in (
        ("API key", "x", "too short"),
        ("Address", "nowhere", "starts with https://"),
        ("Model", "", "Enter the model's name"),
    ):
        open_settings(page).get_by_label(label).fill(typed)
        press_done(page)
        expect(page.locator(".note.bad:visible")).to_contain_text(refusal)
        page.keyboard.press("Escape")
        expect(page.locator("#settings")).to_be_hidden()
        expect(page.locator(".toast.notice")).to_contain_text("were not saved")
    expect(open_settings(page).get_by_label("Address")).to_have_value(site.model.url)
    assert site.assistant.file.path.read_bytes() == saved and stored_key(host) == KEY


def test_voice_has_its_own_key_which_lands_in_no_other_field(site, new_page):
    host, page = set_up_in_the_file(site), new_page(site.url)
    secret, sheet = "sk-only-for-speech-0123456789", open_settings(page, "Voice")
    expect(sheet.get_by_placeholder("The chat model's key is used")).to_be_visible()
    expect(sheet.get_by_role("button", name="Forget")).to_be_hidden()
    sheet.get_by_label("Provider").select_option("openai")
    sheet.get_by_label("Address").fill(site.model.url)
    page.keyboard.press("Tab")
    expect(sheet.get_by_label("API key")).to_be_focused()
    page.keyboard.insert_text(secret)

    model = sheet.get_by_label("Model")
    model.focus()
    page.keyboard.insert_text(secret)
    expect(sheet.locator(".note.bad:visible")).to_contain_text("looks like an API key")
    expect(model).to_have_value("")
    model.press_sequentially(secret)
    press_done(page)
    expect(model).to_have_value("")
    press_done(page)
    expect(page.locator("#settings")).to_be_hidden()
    assert (stored_key(host), stored_key(speech_account(host))) == (KEY, secret)
    assert secret not in site.assistant.file.path.read_text("utf-8")

    open_settings(page, "Voice").get_by_role("button", name="Forget").click()
    press_done(page)
    expect(page.locator("#settings")).to_be_hidden()
    assert (stored_key(host), stored_key(speech_account(host))) == (KEY, "")

    site.assistant.file.change({"voice.model": secret})
    site.window.reread()
    expect(open_settings(page, "Voice").get_by_label("Model")).to_have_value("[key]")


def test_a_key_in_the_chat_is_shown_and_stored_nowhere(site, new_page, home):
    spoken, unknown = "a-speech-key-of-no-shape", "sk-proj-Ab0123456789abcdef"
    store_key(speech_account(set_up_in_the_file(site)), spoken)
    site.model.script = in_turn(running("give Steve bread"), "Here.")
    say(page := new_page(site.url), f"bread, and {KEY} {spoken} {unknown}")
    expect(page.locator(".toast.done p")).to_have_text("bread, and [key] [key] [key]")
    expect(page.locator(".toast.notice")).to_contain_text("held an API key")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#message")).to_have_value("bread, and [key] [key] [key]")
    files = [each for each in home.rglob("*") if each.is_file() and each.name != "keys.json"]
    texts = [page.content(), page.evaluate("JSON.stringify(sessionStorage)"), str(site.model.requests)]
    texts += [each.read_text("utf-8", "replace") for each in files]
    assert not [key for key in (KEY, spoken, unknown) if key in "".join(texts)]


def test_space_does_not_open_the_settings_again(tmp_path, new_page):
    with open_window(tmp_path) as site:
        page = new_page(site.url)
        for close in lambda: page.keyboard.press("Escape"), lambda: press_done(page):
            open_settings(page)
            close()
            expect(page.locator("#settings")).to_be_hidden()
            page.keyboard.press("Space")
            expect(page.get_by_role("button", name="Settings")).not_to_be_focused()
            expect(page.locator("#settings")).to_be_hidden()
        page.close()
