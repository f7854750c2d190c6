"""The routes of voice input. Advice goes out in every language, and the page picks its own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, Body

from gymcraft.assistant.credentials import stored_key
from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.translations import for_page
from gymcraft.assistant.voice.clips import MAX_SECONDS, from_wav
from gymcraft.assistant.voice.system_key import SystemKey
from gymcraft.assistant.voice.transcribing import (
    address_of,
    advice_on,
    find_service,
    key_from_environment,
    transcribe,
)
from gymcraft.providers.addresses import host_of
from gymcraft.providers.speech import SpeechError
from gymcraft.providers.speech_presets import SPEECH_PRESETS
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession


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
    def to_text(wav: Annotated[bytes, Body()] = b"") -> Json:
        try:
            return {"text": transcribe(settings(), from_wav(wav))}
        except SpeechError as error:
            return {"advice": advice_on(error)}

    @router.post("/about")
    def about() -> Json:
        voice, problem = settings(), system_key.problem
        return _about_key(voice) | {
            "provider": voice.provider,
            "presets": {name: preset._asdict() for name, preset in SPEECH_PRESETS.items()},
            "key_problem": advice_on(problem) if problem and voice.system_key else None,
        }

    with system_key:
        yield router


def _about_key(voice: VoiceSettings) -> Json:
    """Whose key is needed and where it comes from, but never the key."""
    with suppress(SpeechError):  # there is no address
        if voice.provider:
            host = host_of(address_of(voice))
            source = "variable" if key_from_environment(voice) else "stored" if stored_key(host) else "none"
            return {"host": host, "key": source}
    return {"host": "", "key": "none"}
