"""Which model to call, from flags, the environment and `.env`."""

import codecs
import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from gymcraft._errors import BadInputError

_OPENAI = "https://api.openai.com/v1"
_MAX_DOTENV_BYTES = 1 << 20


@dataclass(frozen=True)
class ModelSettings:
    model: str
    base_url: str = field(repr=False)  # may hold a password
    api_key: str = field(default="", repr=False)

    @property
    def address(self) -> str:
        """The base URL without a user, password or query, fit to show."""
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def find_settings(
    *, base_url: str | None = None, api_key: str | None = None, model: str | None = None
) -> ModelSettings:
    """Fill in what is not given from `LLM_*`, then `OPENAI_*`. A variable wins over its line in `./.env`."""
    saved = _read_dotenv(Path(".env"))

    def setting(given: str | None, name: str) -> str:
        found = [place.get(prefix + name) for prefix in ("LLM_", "OPENAI_") for place in (os.environ, saved)]
        return next((value.strip() for value in (given, *found) if value and value.strip()), "")

    base_url, api_key = setting(base_url, "BASE_URL"), setting(api_key, "API_KEY")
    model = setting(model, "MODEL")
    if not model:
        raise BadInputError("no model is set; pass --model, or set LLM_MODEL in the environment or in .env")
    if not base_url and not api_key:
        raise BadInputError("no model service is set; set LLM_BASE_URL, and LLM_API_KEY if it needs a key")
    if not (api_key.isascii() and api_key.isprintable()):
        raise BadInputError("the API key has a character that no key has; copy it again into LLM_API_KEY")
    return ModelSettings(model, _checked_url(base_url or _OPENAI), api_key)


def _checked_url(text: str) -> str:
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or not text.isprintable() or " " in text:
        # Not quoted, since a key pasted into the wrong variable ends up here.
        raise BadInputError("the base URL is not a web address; set LLM_BASE_URL like http://HOST:PORT/v1")
    return text.rstrip("/").removesuffix("/chat/completions")


def _read_dotenv(path: Path) -> dict[str, str | None]:
    from dotenv import dotenv_values

    if not path.is_file():  # often a virtual environment's folder
        return {}
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_DOTENV_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}; fix its permissions") from None
    if len(data) > _MAX_DOTENV_BYTES:
        raise BadInputError(f"{path} is over 1 MB; it should hold only lines such as LLM_MODEL=name")
    # PowerShell's `>` writes UTF-16. In a legacy code page only comments differ from UTF-8.
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    return {name.upper(): value for name, value in dotenv_values(stream=io.StringIO(text)).items()}
