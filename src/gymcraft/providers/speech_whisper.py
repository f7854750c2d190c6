"""Speech to text on this machine, with faster-whisper."""

import functools
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.providers.speech import SpeechError, SpeechService

_PROMPTS = {"zh": "请用简体中文。"}  # Whisper writes in the script of what came before
_lock = threading.Lock()


def ask_whisper(service: SpeechService, samples: NDArray[np.float32]) -> str:
    with _lock:
        model = _load(service.model)
        if service.language and service.language not in model.supported_languages:
            raise SpeechError("whisper_language", language=service.language)
        segments, _ = model.transcribe(
            samples,
            language=service.language or None,
            initial_prompt=_PROMPTS.get(service.language),
            vad_filter=True,  # otherwise it hallucinates words from noise
        )
        return "".join(segment.text for segment in segments)


@functools.lru_cache(maxsize=1)
def _load(name: str) -> Any:
    try:
        from faster_whisper import WhisperModel
    except (ImportError, OSError):
        raise SpeechError("whisper_extra") from None
    # On the CPU, since the game needs the graphics card, and few players have CUDA's libraries.
    load = functools.partial(WhisperModel, device="cpu", compute_type="int8")
    try:
        if (folder := Path(name).expanduser()).is_dir():
            return load(str(folder))
        try:
            return load(name, local_files_only=True)  # or every start waits for the hub
        except (OSError, RuntimeError):
            return load(name)
    except Exception as error:  # the hub, its HTTP library and CTranslate2 each have their own
        raise SpeechError("whisper_model", model=name, said=" ".join(str(error).split())[:200]) from None
