"""Has real speech go through local Whisper, by the page's key and by the system-wide key.

uv run --extra voice python checks/real_voice.py SPEECH.wav [--model NAME_OR_FOLDER]

The WAV is 16-bit mono and says "Give me sixty four diamonds"; docs/assistant.md shows how to make one. The
chat model is a script that gives what the transcript names. Needs Chromium, Xvfb, xdotool and PortAudio.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import wave
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from playwright.sync_api import expect
from support.assisting import count, running, until
from support.browser import chromium, open_window, pages_of
from support.desktop import RATE, Desktop
from support.speech import hearing, wav_of


def literal(messages):
    wish = re.fullmatch(r"give me (\d+) (\w+?)s?\W*", messages[-1]["content"].lower())
    return running(f"give Steve {wish[2]} {wish[1]}") if wish else "That is all."


def read_speech(path):
    """At the microphones' rate, after the half second in which a speaker hears the start sound."""
    with wave.open(str(path)) as wav:
        samples, rate = np.frombuffer(wav.readframes(wav.getnframes()), "<i2") / 32768, wav.getframerate()
    times = np.arange(len(samples) * RATE // rate) * rate / RATE
    return np.pad(np.interp(times, np.arange(len(samples)), samples), RATE // 2)


def by_page(it, speech, folder):
    (wav := folder / "speech.wav").write_bytes(wav_of(speech, RATE))
    with chromium(*hearing(f"{wav}%noloop")) as browser, pages_of(browser) as new_page:
        page = new_page(it.url, permissions=["microphone"])
        expect(page.locator("body[data-link=up]")).to_be_attached()
        page.keyboard.down("l")
        expect(page.locator("#voice")).to_contain_text("Listening")
        page.wait_for_timeout(1000 * len(speech) / RATE)
        page.keyboard.up("l")
        return report("L on the page", it)


def by_system_key(it, speech, desktop):
    desktop.key("keydown", "F8")
    desktop.say(speech)
    desktop.key("keyup", "F8")
    return report("F8 under Xvfb", it)


def report(way, it):
    released = time.monotonic()
    state = it.window.state
    until(lambda: it.model.requests or state().get("notice"), 600)  # the model may have to be downloaded
    seconds = time.monotonic() - released
    until(lambda: not state()["is_busy"])
    heard = (
        it.model.requests[0]["messages"][-1]["content"]
        if it.model.requests
        else state()["notice"]["text"]["en"]
    )
    diamonds = count(it.box, "Steve", "diamond")
    print(f"{way}: {heard!r}, {seconds:.1f} s after the release; Steve has {diamonds} diamonds")
    it.box.run("clear Steve")
    it.model.requests.clear()
    return diamonds == 64


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wav", type=Path)
    parser.add_argument("--model", default="tiny")
    arguments = parser.parse_args()
    speech = read_speech(arguments.wav)
    with tempfile.TemporaryDirectory() as name, Desktop(folder := Path(name)) as desktop:
        os.environ.update(desktop.environment, GYMCRAFT_HOME=str(folder / "home"))
        with open_window(folder, literal, voice__provider="whisper", voice__model=arguments.model) as it:
            results = [by_page(it, speech, folder), by_system_key(it, speech, desktop)]
    sys.exit(0 if all(results) else "a player did not get 64 diamonds")


if __name__ == "__main__":
    main()
