"""Recognizes API keys by their shape, so that a misplaced one is not shown or stored."""

import re

_PREFIXED = (
    r"(?<![A-Za-z0-9_-])(?:sk-|gsk_|AIza|xai-(?=[A-Za-z0-9]{32}))(?=[A-Za-z_-]*[0-9A-Z])[A-Za-z0-9_-]{16,}"
)
# A UUID or a long random word. Inside a text, these are more often a player's id or a hash.
_BARE = r"^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=.*[0-9])(?=.*[A-Za-z])[A-Za-z0-9]{32}[\w.]*)$"

KEY_PATTERN = f"{_PREFIXED}|{_BARE}"  # JavaScript reads it too


def looks_like_key(text: str) -> bool:
    """Also behind a prefix, as in `ark:KEY`."""
    return any(re.search(KEY_PATTERN, part) for part in text.strip().split(":", 1))


def hide_keys(text: str) -> str:
    return re.sub(_PREFIXED, "[key]", text)
