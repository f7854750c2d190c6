import re
import sys

import pytest
from playwright.sync_api import expect
from support.assisting import count, running, until
from support.browser import chromium, open_window, pages_of, say
from support.desktop import RATE, Desktop
from support.speech import WATCH_MICROPHONES, SpeechServer, hearing, hum, pitch_of, wav_of

from gymcraft.assistant.credentials import speech_account, stored_key
from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.voice.system_key import SystemKey
from gymcraft.web import voice

UNPLUGGED = "() => Promise.reject(new DOMException('', 'NotFoundError'))"  # Chromium's fake ones cannot be


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    (wav := tmp_path_factory.mktemp("sound") / "hum.wav").write_bytes(wav_of(hum(2, RATE), RATE))
    with chromium(*hearing(wav), "--deny-permission-prompts") as browser:
        yield browser


@pytest.fixture
def speech():
    with SpeechServer() as server:
        yield server


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    with Desktop(tmp_path) as desktop:
        for name, value in desktop.environment.items():
            monkeypatch.setenv(name, value)
        if sound := sys.modules.get("sounddevice"):  # it has listed the devices of before
            sound._terminate()
            sound._initialize()
        yield desktop


def generous(messages):
    is_asked = messages[-1]["content"] == "give me 64 diamonds"
    return running("give Steve diamond 64") if is_asked else "Here you are."


def listening(folder, speech, world=True, **settings):
    usual = {"provider": "custom", "base_url": speech.url, "system_key": ""}
    return open_window(
        folder, generous, world=world, **{f"voice__{name}": each for name, each in (usual | settings).items()}
    )


def ready(new_page, url, **options):
    page = new_page(url, **{"permissions": ["microphone"], **options})
    expect(page.locator("body[data-link=up]")).to_be_attached()
    page.evaluate(WATCH_MICROPHONES)
    return page


def speak(page, within="#voice"):
    expect(page.locator(within)).to_contain_text(re.compile(r"… [1-9]\d*/"))


def notices(page):
    return page.locator(".toast.notice").last


def test_holding_l_brings_diamonds_and_frees_the_microphone(new_page, speech, tmp_path):
    with listening(tmp_path, speech) as it:
        page = ready(new_page, it.url)
        speech.may_answer.clear()
        page.keyboard.down("l")
        expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", re.compile(r"0\.[2-9]|1\."))
        speak(page)
        page.keyboard.down("l")  # the keyboard's repeat
        page.keyboard.up("l")
        expect(page.locator("#voice")).to_contain_text("Transcribing")
        assert [state for _, state in page.evaluate("microphones()")] == ["ended"]
        speech.may_answer.set()
        until(lambda: count(it.box, "Steve", "diamond") == 64)
        expect(page.locator("#voice")).to_be_hidden()
        (request,) = speech.requests
        assert pitch_of(request.form["file"][1]) == pytest.approx(500, abs=5)


def test_the_button_blur_and_the_limit_end_a_recording_too(new_page, speech, tmp_path, monkeypatch):
    with listening(tmp_path, speech, send_at_once=False) as it:
        page = ready(new_page, it.url, has_touch=True)
        box, button = page.locator("#message"), page.locator("#microphone")
        page.keyboard.press("h")
        box.press("l")
        expect(box).to_have_value("l")
        assert page.evaluate("microphones()") == []

        def ends_with(words, release):
            speech.answer({"text": words})
            speak(page)
            release()
            expect(box).to_have_value(re.compile(f" {words}$"))

        button.hover()
        page.mouse.down()
        page.mouse.move(5, 300)
        ends_with("mouse", page.mouse.up)
        touch, place = page.context.new_cdp_session(page), button.bounding_box()
        finger = {"x": place["x"] + 9, "y": place["y"] + 9}
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
        lift = {"type": "touchEnd", "touchPoints": []}
        ends_with("touch", lambda: touch.send("Input.dispatchTouchEvent", lift))
        button.focus()
        page.keyboard.down("Space")
        ends_with("blur", lambda: page.evaluate("dispatchEvent(new Event('blur'))"))
        page.keyboard.up("Space")
        monkeypatch.setattr(voice, "MAX_SECONDS", 2)
        page.keyboard.press("Escape")
        page.keyboard.down("l")
        ends_with("limit", lambda: None)
        page.keyboard.down("l")
        expect(box).to_have_value("l mouse touch blur limit")
        assert not it.model.requests


def test_holding_l_in_the_input_box_records_and_a_hanging_service_is_cancelled(new_page, speech, tmp_path):
    with listening(tmp_path, speech, world=False, send_at_once=False) as it:
        page = ready(new_page, it.url)
        box = page.locator("#message")
        box.press_sequentially("tell all")

        def hold():
            for _ in range(8):  # the keyboard's repeat
                page.keyboard.down("l")
            speak(page)
            page.keyboard.up("l")

        speech.may_answer.clear()
        hold()
        until(lambda: speech.requests)
        page.locator("#voice").get_by_role("button", name="Cancel").click()
        expect(page.locator("#voice")).to_be_hidden()
        until(lambda: speech.hang_ups == 1)
        box.focus()
        hold()
        until(lambda: len(speech.requests) == 2)
        page.keyboard.press("Escape")
        until(lambda: speech.hang_ups == 2)
        expect(box).to_be_focused()
        speech.may_answer.set()
        hold()
        expect(box).to_have_value("tell all give me 64 diamonds")
        expect(box).to_be_editable()
        expect(page.locator(".toast")).to_have_count(0)


def test_failures_give_advice_and_typing_still_works(new_page, speech, tmp_path):
    with listening(tmp_path, speech) as it:
        page = ready(new_page, it.url, locale="zh-CN")
        speech.answer({"message": "<b>busy</b>"}, 503)
        page.keyboard.down("l")
        speak(page)
        page.keyboard.up("l")
        expect(notices(page)).to_contain_text("繁忙或出了故障（HTTP 503: <b>busy</b>）")
        page = ready(new_page, it.url, permissions=[])
        page.keyboard.down("l")
        expect(notices(page)).to_contain_text("The microphone is not allowed")
        page.keyboard.up("l")
        it.assistant.file.change({"voice.provider": ""})
        page.keyboard.press("l")
        expect(notices(page)).to_contain_text("SiliconFlow is an easy start")
        say(page, "give me 64 diamonds")
        until(lambda: count(it.box, "Steve", "diamond") == 64)


def test_a_silent_or_missing_microphone_gives_advice(speech, tmp_path):
    (wav := tmp_path / "silence.wav").write_bytes(wav_of(hum(loudness=0)))
    with listening(tmp_path, speech) as it, chromium(*hearing(wav)) as browser, pages_of(browser) as new_page:
        (page := ready(new_page, it.url)).keyboard.down("l")
        speak(page)
        page.keyboard.up("l")
        expect(notices(page)).to_contain_text("only silence")
        page.evaluate(f"void (navigator.mediaDevices.getUserMedia = {UNPLUGGED})")
        page.keyboard.down("l")
        expect(notices(page)).to_contain_text("No microphone was found")
    assert not speech.requests


def test_the_voice_tab_sets_it_all_up(new_page, speech, tmp_path):
    secret = "sk-only-for-the-mock"
    with open_window(tmp_path, voice__system_key="") as it:
        page, answers = ready(new_page, it.url), []
        page.on("response", lambda response: "/api/voice/" in response.url and answers.append(response))
        page.get_by_role("button", name="Settings").click()
        page.get_by_role("tab", name="Voice").click()
        tab = page.locator(".voice-settings")
        tab.get_by_label("Provider").select_option(label="SiliconFlow (suggested)")
        tab.get_by_label("Address").fill("nowhere")
        page.keyboard.press("Enter")
        expect(tab).to_contain_text("An address starts with")
        tab.get_by_label("Address").fill(speech.url)
        tab.get_by_label("API key").fill(secret)
        page.keyboard.press("Enter")
        expect(tab.get_by_placeholder("One is saved")).to_have_value("")
        tab.get_by_label("Microphone", exact=True).select_option("Fake Audio Input 2")
        tab.get_by_label("Key on this page").click()
        page.keyboard.press("w")
        page.get_by_role("button", name="Done", exact=True).click()
        expect(tab).to_contain_text("other than W, A, S, D")
        tab.get_by_label("Key on this page").click()
        page.keyboard.press("ControlRight")

        page.locator("#voice-test").click()
        expect(page.locator("#microphone")).to_have_attribute("title", "Hold to speak (RightCtrl)")
        speak(page, ".voice-settings .voice")
        page.locator("#voice-test").click()
        expect(tab).to_contain_text("I heard: give me 64 diamonds")
        assert page.evaluate("microphones()") == [["Fake Audio Input 2", "ended"]]
        assert speech.requests[0].headers["Authorization"] == f"Bearer {secret}" and not it.model.requests
        assert answers and not any(secret in response.text() for response in answers)
        assert secret not in it.assistant.file.path.read_text(encoding="utf-8")

        tab.get_by_role("button", name="Forget").click()
        tab.get_by_label("API key").press("Enter")
        until(lambda: not stored_key(speech_account(speech.host)))
        tab.get_by_label("Provider").select_option("whisper")
        expect(tab.get_by_label("Address")).to_be_hidden()
        page.get_by_role("button", name="Done", exact=True).click()
        expect(tab).to_be_hidden()
        assert it.assistant.settings.voice.base_url == ""
        page.keyboard.down("ControlRight")
        expect(page.locator("#voice")).to_contain_text("Listening")
        page.close()


def test_the_system_wide_key_brings_diamonds_and_the_page_leaves_that_press(
    new_page, desktop, speech, tmp_path
):
    with listening(tmp_path, speech, system_key="L") as it:
        page = ready(new_page, it.url)
        desktop.key("keydown", "l")
        desktop.say(hum(1, RATE))
        with page.expect_response(re.compile("voice/begin")):
            page.keyboard.down("l")
        expect(page.locator("#voice")).to_be_hidden()
        desktop.key("keyup", "l")
        page.keyboard.up("l")
        until(lambda: count(it.box, "Steve", "diamond") == 64)
        (request,) = speech.requests
        assert pitch_of(request.form["file"][1]) == pytest.approx(500, abs=5)
        assert page.evaluate("microphones()") == []

        speech.may_answer.clear()
        desktop.key("keydown", "l")
        desktop.say(hum(1, RATE))
        desktop.key("keyup", "l")
        until(lambda: len(speech.requests) == 2)
        desktop.key("keydown", "l")
        until(lambda: speech.hang_ups)
        desktop.key("keyup", "l")

        it.assistant.file.change({"voice.system_key": "RightCtrl"})
        desktop.key("keydown", "Control_R")
        desktop.say(hum(1, RATE, loudness=0))
        desktop.key("keyup", "Control_R")
        expect(notices(page)).to_contain_text("only silence")


@pytest.mark.parametrize("reason", ["no_display", "wayland", "key_extra", "no_portaudio"])
def test_a_desktop_that_cannot_hear_the_key_says_why(desktop, monkeypatch, tmp_path, reason):
    if reason == "no_display":
        monkeypatch.delenv("DISPLAY")
    elif reason == "wayland":
        monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    elif reason == "key_extra":
        monkeypatch.setitem(sys.modules, "sounddevice", None)
    else:
        monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
        monkeypatch.setattr("ctypes.util.find_library", lambda _: None)
    with SystemKey(lambda: VoiceSettings(provider="custom"), pytest.fail, lambda _: None) as key:
        assert until(lambda: key.problem).reason == reason
