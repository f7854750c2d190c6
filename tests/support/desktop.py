"""An X display of our own, with keys to press and a microphone to speak into."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np
import pytest

from support.assisting import until

RATE = 48_000
_BLOCK = 2048  # samples, so that a pipe takes a block whole or not at all
_AHEAD = 8  # blocks
_ALSA = """
pcm.!default {{ type asym; playback.pcm {{ type null }}; capture.pcm microphone }}
pcm.microphone {{ type plug; slave {{ pcm pipes; rate {rate}; channels 1; format S16_LE }} }}
pcm.pipes {{ type file; slave.pcm {{ type null }}; infile "{folder}/air"; file "{folder}/heard" }}
"""


class Desktop:
    """`environment` leads to it.

    ALSA's only microphone reads one pipe, which is kept full, and copies that into another. That one is
    emptied in real time, which sets the pace.
    """

    def __init__(self, folder):
        if sys.platform != "linux":
            pytest.skip("needs Linux")
        if not (shutil.which("Xvfb") and shutil.which("xdotool")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
        self._air, self._heard = _pipe(folder / "air", _AHEAD), _pipe(folder / "heard", 1)
        (config := folder / "alsa.conf").write_text(_ALSA.format(rate=RATE, folder=folder), encoding="utf-8")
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

    def key(self, how, name):
        subprocess.run(["xdotool", how, name], env=os.environ | self.environment, check=True)

    def say(self, samples):
        """Returns when a recorder has taken it all."""
        data = (np.pad(samples, (0, (_AHEAD + 3) * _BLOCK - len(samples) % _BLOCK)) * 32767).astype("<i2")
        self._speech.extend([block.tobytes() for block in data.reshape(-1, _BLOCK)])
        until(lambda: not self._speech)

    def _feed(self):
        while not self._stop.wait(_BLOCK / RATE):
            with suppress(BlockingIOError):
                while True:
                    said = self._speech[:1]
                    os.write(self._air, said[0] if said else bytes(2 * _BLOCK))
                    del self._speech[: len(said)]
            with suppress(BlockingIOError):
                os.read(self._heard, 2 * _BLOCK)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._feeder.join()
        os.close(self._air)
        os.close(self._heard)
        self._display.terminate()
        self._display.communicate()


def _pipe(path, blocks):
    import fcntl

    os.mkfifo(path)
    fcntl.fcntl(end := os.open(path, os.O_RDWR | os.O_NONBLOCK), fcntl.F_SETPIPE_SZ, 2 * _BLOCK * blocks)
    return end
