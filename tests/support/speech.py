"""Made-up speech, and a speech service on loopback that keeps what it is sent."""

import email
import io
import json
import select
import threading
import wave
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np


def hum(seconds=1.0, rate=16_000, loudness=0.3):
    """500 Hz that swells and fades like syllables, so that a browser does not take it for noise."""
    time = np.arange(int(seconds * rate)) / rate
    return (loudness * np.sin(2 * np.pi * 500 * time) * np.sin(4 * np.pi * time) ** 2).astype(np.float32)


def wav_of(samples, rate=16_000, channels=1):
    with wave.open(data := io.BytesIO(), "wb") as wav:
        wav.setparams((channels, 2, rate, 0, "NONE", ""))
        wav.writeframes((samples * 32767).astype("<i2").tobytes())
    return data.getvalue()


def pitch_of(data):
    """The strongest tone of a WAV, which must be what every service takes."""
    with wave.open(io.BytesIO(data)) as wav:
        assert wav.getparams()[:3] == (1, 2, 16_000)
        samples = np.frombuffer(wav.readframes(wav.getnframes()), "<i2")
    return np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)


class Request(NamedTuple):
    path: str
    headers: email.message.Message
    body: bytes

    @property
    def form(self):
        """Each part's file name and bytes."""
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        return {
            part.get_param("name", header="content-disposition"): (
                part.get_filename(),
                part.get_payload(decode=True),
            )
            for part in email.message_from_bytes(head + self.body).get_payload()
        }


class SpeechServer:
    def __init__(self, text="give me 64 diamonds"):
        self.requests, self.hang_ups = [], 0
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.answer({"text": text})
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                outer.requests.append(Request(self.path, self.headers, body))
                while not outer.may_answer.wait(0.02):
                    if select.select([self.connection], [], [], 0)[0]:
                        outer.hang_ups += 1
                        return
                status, headers, reply = outer._answer
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name.replace("_", "-"), value)
                with suppress(OSError):  # the client has given up
                    self.end_headers()
                    self.wfile.write(reply)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.host = f"localhost:{self._server.server_port}"

    def answer(self, reply, status=200, **headers):
        self._answer = status, headers, reply if isinstance(reply, bytes) else json.dumps(reply).encode()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()


def hearing(wav):
    """Chromium's arguments for a microphone that plays a file from its start each time that it opens."""
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={wav}"


# Run in a page, it makes `microphones()` give the name and state of each one that was opened.
WATCH_MICROPHONES = """() => {
  const [tracks, ask] = [[], navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)];
  navigator.mediaDevices.getUserMedia = async (wish) => {
    const stream = await ask(wish);
    tracks.push(...stream.getTracks());
    return stream;
  };
  window.microphones = () => tracks.map((track) => [track.label, track.readyState]);
}"""
