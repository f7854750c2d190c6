"""What to tell the speaker when something fails, in each language."""

import tomllib
from importlib import resources

from gymcraft.providers.speech import SpeechError


def advice_on(error: SpeechError) -> dict[str, str]:
    texts = tomllib.loads(resources.files(__package__).joinpath("advice.toml").read_text(encoding="utf-8"))
    return {language: text.format(**error.values) for language, text in texts[error.reason].items()}
