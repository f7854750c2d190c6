"""Who asked for what, and what ran: one JSON line each, in a file a month."""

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
_EXACT = ("command", "detail")  # what ran or was approved must not hide behind a word such as "password"

_lock = threading.Lock()


def note(folder: Path, asker: Asker, request_id: str, event: str, **facts: Any) -> None:
    """Raises if it cannot be written, so that nothing goes on unrecorded."""
    now = datetime.now().astimezone()
    who = {"way": asker.way, "player": asker.player, "request": request_id}
    short = {name: _shown(each, is_exact=name in _EXACT) for name, each in facts.items()}
    line = {"format": FORMAT, "time": now.isoformat(timespec="seconds"), **who, "event": event, **short}
    path = folder / f"audit-{now:%Y-%m}.jsonl"
    try:
        with _lock, open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(encode_line(line))
    except OSError as error:
        raise GymCraftError(f"cannot write the audit log {path}: {error.strerror}") from None


def _shown(fact: Any, depth: int = 0, *, is_exact: bool = False) -> Any:
    """A model may put anything under any name, a config's text too."""
    if isinstance(fact, str):
        return without_tokens(fact[:_MAX_TEXT]) if is_exact else Secrets(fact[:_MAX_TEXT], None).shown()
    if isinstance(fact, list | dict) and depth == _MAX_DEPTH:
        return "..."
    if isinstance(fact, dict):
        return {
            name[:_MAX_TEXT]: "<hidden>" if names_secrets(name[:_MAX_TEXT]) else _shown(each, depth + 1)
            for name, each in list(fact.items())[:_MAX_ITEMS]
        }
    return [_shown(each, depth + 1) for each in fact[:_MAX_ITEMS]] if isinstance(fact, list) else fact
