"""The routes of voice input. Advice goes out in every language, and the page picks its own."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Body, Request

from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.translations import for_page
from gymcraft.assistant.voice.clips import MAX_SECONDS, from_wav
from gymcraft.assistant.voice.system_key import SystemKey
from gymcraft.assistant.voice.transcribing import (
    advice_on,
    find_service,
    transcribe,
)
from gymcraft.providers.speech import SpeechError
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession

_POLL_SECONDS = 0.1


@contextmanager
def routes(session: ChatSession) -> Iterator[APIRouter]:
    """Also listens for the system-wide key while the context is open."""

    def settings() -> VoiceSettings:
        return session.assistant.settings.voice

    def advise(error: SpeechError | GymCraftError) -> None:
        session.notify(advice_on(error) if isinstance(error, SpeechError) else for_page(error))

    router, system_key = APIRouter(prefix="/api/voice"), SystemKey(settings, session.hear, advise)

    @router.post("/begin")
    def begin(key: Annotated[str, Body(embed=True)]) -> Json:
        """Called before the microphone opens, to report a bad setup and avoid recording a press twice."""
        if system_key.is_held(key):
            return {"taken": True}
        try:
            find_service(settings())
        except SpeechError as error:
            return {"advice": advice_on(error)}
        return {"limit": MAX_SECONDS}

    @router.post("/transcribe")
    async def to_text(request: Request, wav: Annotated[bytes, Body()] = b"") -> Json:
        """Hangs up on the service when the page gives up."""
        cancel = threading.Event()
        work = asyncio.create_task(asyncio.to_thread(answer_to, wav, cancel))
        try:
            while not (work.done() or await request.is_disconnected()):
                await asyncio.wait([work], timeout=_POLL_SECONDS)
        finally:
            cancel.set()
        return await work

    def answer_to(wav: bytes, cancel: threading.Event) -> Json:
        try:
            return {"text": transcribe(settings(), from_wav(wav), cancel.is_set)}
        except SpeechError as error:
            return {"advice": advice_on(error)}

    @router.post("/about")
    def about() -> Json:
        problem = system_key.problem
        return {"key_problem": advice_on(problem) if problem and settings().system_key else ""}

    with system_key:
        yield router
