"""Variables of the environment, and of `.env` in the current folder."""

import io
import os
import re
from collections.abc import Callable
from pathlib import Path

from gymcraft.util.errors import BadInputError
from gymcraft.util.text import read_text

_MAX_LINES = 2000  # python-dotenv's time is quadratic in the lines
# The start of a line that was meant to set a variable, in any shell's way.
_ASSIGNMENT = re.compile(r'(?i)[^\w#]*+(?:(?:export|setx?) +"?|env:)?(\w+)')


def variables() -> Callable[..., str]:
    """Returns a lookup function: the value of the first given name in the environment or `./.env`."""
    saved, misspelt = _read_dotenv(Path(".env"))

    def first_of(*names: str) -> str:
        for name in filter(None, names):
            if value := os.environ.get(name, "").strip() or saved.get(name):
                return value
            if name in misspelt:  # only then, since other programs' lines are not our concern
                raise BadInputError(
                    f"line {misspelt[name]} of .env cannot be read; write it as {name}=VALUE, "
                    "with straight quotes or none"
                )
        return ""

    return first_of


def _read_dotenv(path: Path) -> tuple[dict[str, str], dict[str, int]]:
    """Returns the values, and the line number of each variable whose line could not be parsed."""
    from dotenv import dotenv_values

    if not path.is_file():  # often a virtual environment's folder
        return {}, {}
    text = read_text(path).text
    if len(lines := text.splitlines()) > _MAX_LINES:
        raise BadInputError(f"{path} is over the limit of {_MAX_LINES:,} lines")
    saved = {
        name.upper(): value.strip()
        for name, value in dotenv_values(stream=io.StringIO(text)).items()
        if value is not None and not value.strip().startswith(tuple("“”‘’"))
    }
    assigned = {
        found[1].upper(): at for at, line in enumerate(lines, 1) if (found := _ASSIGNMENT.match(line))
    }
    return saved, {name: at for name, at in assigned.items() if name not in saved}
