"""From a recording to text, by the service that the settings name, and what to say if that fails."""

import re
import tomllib
from collections.abc import Callable
from importlib import resources

from gymcraft.assistant.credentials import speech_account, stored_key
from gymcraft.assistant.settings import VoiceSettings
from gymcraft.assistant.voice import clips
from gymcraft.providers.addresses import host_of, is_web_address
from gymcraft.providers.errors import CancelledError
from gymcraft.providers.key_variables import is_key_for
from gymcraft.providers.speech import SpeechError, SpeechService, ask_service
from gymcraft.providers.speech_presets import SPEECH_PRESETS
from gymcraft.providers.speech_whisper import ask_whisper
from gymcraft.providers.variables import variables

# SenseVoice marks moods and noises with tags or emoji.
_MARKS = re.compile(r"<\|[^|]{0,30}\|>|[\U0001f300-\U0001faff]")


def transcribe(
    voice: VoiceSettings, clip: clips.Clip, is_cancelled: Callable[[], bool] = lambda: False
) -> str:
    """Silence is never sent: it costs money, and models hallucinate words from it.

    Raises `CancelledError` once `is_cancelled` says so. Local Whisper finishes its work first.
    """
    service = find_service(voice)
    if clips.is_short(clip):
        raise SpeechError("short")
    if clips.is_silent(clip):
        raise SpeechError("silence")
    is_local = service.preset.shape == "local"
    said = ask_whisper(service, clip) if is_local else ask_service(service, clips.to_wav(clip), is_cancelled)
    if is_cancelled():
        raise CancelledError("the transcription was cancelled")
    text = " ".join(_MARKS.sub("", said).split()).encode(errors="replace").decode()
    if not any(map(str.isalnum, text)):
        raise SpeechError("no_words")
    return text


def find_service(voice: VoiceSettings) -> SpeechService:
    if not voice.provider:
        raise SpeechError("not_set_up")
    preset = SPEECH_PRESETS[voice.provider]
    model, language = voice.model or preset.model, voice.language if preset.takes_language else ""
    if preset.shape == "local":
        return SpeechService(preset, model, language)
    url = address_of(voice)
    key = key_from_environment(voice) or stored_key(speech_account(host_of(url))) or stored_key(host_of(url))
    if preset.key_variable and not key:
        raise SpeechError("no_key", host=host_of(url))
    if not (key.isascii() and key.isprintable()):
        raise SpeechError("key", host=host_of(url))
    return SpeechService(preset, model, language, url, key)


def address_of(voice: VoiceSettings) -> str:
    preset = SPEECH_PRESETS[voice.provider]
    url = voice.base_url or preset.base_url
    if "{workspaceId}" in url and not voice.workspace_id:
        if url != preset.base_url:
            raise SpeechError("no_workspace")
        url = preset.without_workspace
    url = url.replace("{workspaceId}", voice.workspace_id)
    if not is_web_address(url):
        raise SpeechError("no_address")
    return re.sub("/(audio/transcriptions|chat/completions)$", "", url.rstrip("/"))


def key_from_environment(voice: VoiceSettings) -> str:
    """A preset's variable is used only at the address that its key is for."""
    preset = SPEECH_PRESETS[voice.provider]
    if not preset.key_variable:
        return ""
    own = address_of(voice.model_copy(update={"base_url": ""}))
    setting = variables()
    if not is_key_for(address_of(voice), preset.key_variable, own, setting):
        return ""
    return setting(preset.key_variable)


def advice_on(error: SpeechError) -> dict[str, str]:
    texts = tomllib.loads(resources.files(__package__).joinpath("advice.toml").read_text(encoding="utf-8"))
    return {language: text.format(**error.values) for language, text in texts[error.reason].items()}
