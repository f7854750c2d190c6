"""Who asked for what, and what ran: one JSON line each, in a file a month."""

import os
import threading
from datetime import datetime
from pathlib import Path
from typing import Any

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Asker
from gymcraft.formats.json_lines import encode_line

FORMAT = 1
_MAX_TEXT = 4000

_lock = threading.Lock()


def note(folder: Path, asker: Asker, request_id: str, event: str, **facts: Any) -> None:
    """Raises if it cannot be written, so that nothing goes on unrecorded."""
    now = datetime.now().astimezone()
    who = {"way": asker.way, "player": asker.player, "request": request_id}
    short = {name: each[:_MAX_TEXT] if isinstance(each, str) else each for name, each in facts.items()}
    line = {"format": FORMAT, "time": now.isoformat(timespec="seconds"), **who, "event": event, **short}
    path = folder / f"audit-{now:%Y-%m}.jsonl"
    try:
        with _lock, open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(encode_line(line))
    except OSError as error:
        raise GymCraftError(f"cannot write the audit log {path}: {error.strerror}") from None
