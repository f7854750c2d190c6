"""Token counts: as a service reports them, and estimated."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

IMAGE_TOKENS = 1000


class Usage(NamedTuple):
    prompt: int
    completion: int
    cached: int | None = None  # a part of `prompt`; None if the service did not say

    def counts(self) -> dict[str, int]:
        return {name: count for name, count in self._asdict().items() if count is not None}


def read_usage(given: Any) -> Usage | None:
    if not isinstance(given, dict):
        return None
    prompt, completion = given.get("prompt_tokens"), given.get("completion_tokens")
    if isinstance(prompt, int) and isinstance(total := given.get("total_tokens"), int):
        completion = max(completion or 0, total - prompt)  # Gemini counts thinking only in the total
    if not (isinstance(prompt, int) and isinstance(completion, int)) or prompt + completion <= 0:
        return None  # servers that do not count send zeros
    details = given.get("prompt_tokens_details") or {}
    hits = (details.get("cached_tokens"), given.get("prompt_cache_hit_tokens"), given.get("cached_tokens"))
    return Usage(prompt, completion, max((each for each in hits if isinstance(each, int)), default=None))


def estimate_tokens(value: Any) -> int:
    """Of a text, or of messages and tools.

    Three UTF-8 bytes per token overestimates English a little, and is about right for Chinese. Many models
    spend a token on each digit.
    """
    if not value:
        return 0
    images: list[object] = []
    data = json.dumps(_readable(value, images), ensure_ascii=False).encode(errors="replace")
    others = len(data.translate(None, b"0123456789"))
    return others // 3 + len(data) - others + IMAGE_TOKENS * len(images)


def _readable(value: Any, images: list[object]) -> Any:
    """Leaves out what is not read as text, and collects the images."""
    if isinstance(value, Mapping):
        if value.get("type") in ("image_url", "input_image"):
            images.append(value)
            return None
        return {name: _readable(each, images) for name, each in value.items() if name != "encrypted_content"}
    return [_readable(each, images) for each in value] if isinstance(value, list | tuple) else value
