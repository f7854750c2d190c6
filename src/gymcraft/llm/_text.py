"""Writes the `key=value` fields that all text for a model is made of."""

import json
import re

_CONTROL = re.compile("[\x00-\x1f]")


def quoted(value: object) -> str:
    """Free text or data as JSON, with Chinese left readable."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def key_values(precision: int = 2, /, **values: object) -> str:
    return " ".join(f"{key}={_plain(value, precision)}" for key, value in values.items())


def _plain(value: object, precision: int) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        text = f"{value:.{precision}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
        return "0" if text == "-0" else text
    # A player's or a mod's name must not be able to start a line of its own.
    return _CONTROL.sub(lambda found: quoted(found[0])[1:-1], str(value))
