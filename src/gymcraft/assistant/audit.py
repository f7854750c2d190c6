"""The audit log of who asked for what and what ran: JSON lines, one file per month."""

import os
import threading
from datetime import datetime
from pathlib import Path
from typing import Any

from gymcraft.assistant.job import Asker
from gymcraft.assistant.safety.secret_detection import names_secrets, without_tokens
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.formats.json_lines import encode_line
from gymcraft.util.errors import GymCraftError

FORMAT = 1
_MAX_TEXT, _MAX_ITEMS, _MAX_DEPTH = 4000, 100, 4
_EXACT = ("command", "detail")  # never masked, so a word such as "password" cannot hide what ran

_lock = threading.Lock()


def log_event(folder: Path, asker: Asker, request_id: str, event: str, **fields: Any) -> None:
    """Appends an event. Raises if it cannot be written, so that nothing runs unlogged."""
    now = datetime.now().astimezone()
    who = {"way": asker.way, "player": asker.player, "request": request_id}
    short = {name: _redact(each, is_exact=name in _EXACT) for name, each in fields.items()}
    line = {"format": FORMAT, "time": now.isoformat(timespec="seconds"), **who, "event": event, **short}
    path = folder / f"audit-{now:%Y-%m}.jsonl"
    try:
        with _lock, open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(encode_line(line))
    except OSError as error:
        raise GymCraftError(f"cannot write the audit log {path}: {error.strerror}") from None


def _redact(value: Any, depth: int = 0, *, is_exact: bool = False) -> Any:
    """Truncates a value and masks its secrets. A model may put config text under any argument name."""
    if isinstance(value, str):
        return without_tokens(value[:_MAX_TEXT]) if is_exact else Secrets(value[:_MAX_TEXT], None).shown()
    if isinstance(value, list | dict) and depth == _MAX_DEPTH:
        return "..."
    if isinstance(value, dict):
        return {
            name[:_MAX_TEXT]: "<hidden>" if names_secrets(name[:_MAX_TEXT]) else _redact(each, depth + 1)
            for name, each in list(value.items())[:_MAX_ITEMS]
        }
    return [_redact(each, depth + 1) for each in value[:_MAX_ITEMS]] if isinstance(value, list) else value
