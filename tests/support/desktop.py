"""An X display of our own, with keys to press and a microphone to speak into."""

import os
import select
import shutil
import subprocess
import threading
import time

import numpy as np
import pytest

RATE = 48_000
_BLOCK = 4800
_ALSA = """
pcm.!default {{ type plug; slave {{ pcm air; rate {rate}; channels 1; format S16_LE }} }}
pcm.air {{ type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{pipe}" }}
"""


class Desktop:
    """`environment` makes a new process use it. ALSA's only device reads a pipe that we keep filled."""

    def __init__(self, folder):
        if not (shutil.which("Xvfb") and shutil.which("xdotool")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
        os.mkfifo(pipe := folder / "air")
        self._air = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
        (config := folder / "alsa.conf").write_text(_ALSA.format(rate=RATE, pipe=pipe), encoding="utf-8")
        self._display = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        number = self._display.stdout.readline().strip()
        self.environment = {"DISPLAY": f":{number}", "ALSA_CONFIG_PATH": str(config), "WAYLAND_DISPLAY": ""}
        self._speech, self._stop = [], threading.Event()
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()

    def say(self, samples):
        """Returns when a recorder has taken it all."""
        data = (np.pad(samples, (0, 2 * _BLOCK - len(samples) % _BLOCK)) * 32767).astype("<i2")
        self._speech.extend(block.tobytes() for block in data.reshape(-1, _BLOCK))
        deadline = time.monotonic() + 60
        while self._speech:
            assert time.monotonic() < deadline, "nothing records"
            time.sleep(0.01)

    def _feed(self):
        while not self._stop.wait(_BLOCK / RATE):
            is_empty = not select.select([self._air], [], [], 0)[0]
            if is_empty:
                os.write(self._air, self._speech.pop(0) if self._speech else bytes(2 * _BLOCK))

    def key(self, how, name):
        subprocess.run(["xdotool", how, name], env=os.environ | self.environment, check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._feeder.join()
        os.close(self._air)
        self._display.terminate()
        self._display.communicate()
