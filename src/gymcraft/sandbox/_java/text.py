"""Text components."""

from typing import Any


def component(text: str) -> Any:
    return {"text": str(text)}
