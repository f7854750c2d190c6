"""Shows in a player's action bar that their request is running, and what it is doing."""

import threading
import time
from contextlib import suppress
from typing import Self

from gymcraft.assistant.conversations.entries import ConversationEntry, Replied, Returned
from gymcraft.assistant.in_game.approval import Approver
from gymcraft.assistant.job import Job
from gymcraft.providers.replies import ReplyDelta
from gymcraft.util.errors import GymCraftError

_REFRESH_SECONDS = 1.5  # the action bar fades after two seconds


class ProgressBar:
    """Shown while the context is open, except while the player has a question to answer."""

    def __init__(self, job: Job, approver: Approver) -> None:
        self._approver = approver
        self._job, self._began, self._tool = job, time.monotonic(), ""
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._show, name="gymcraft-progress", daemon=True)

    def follow(self, event: ConversationEntry | ReplyDelta) -> None:
        if isinstance(event, Replied) and (calls := event.message.get("tool_calls")):
            self._tool = calls[0]["function"]["name"]
        elif isinstance(event, Returned):
            self._tool = ""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def _show(self) -> None:
        job = self._job
        while not self._ended.wait(_REFRESH_SECONDS):
            if self._approver.is_waiting:
                continue
            seconds = round(time.monotonic() - self._began)
            text = job.phrase("progress_tool" if self._tool else "progress", seconds=seconds, tool=self._tool)
            with suppress(GymCraftError):  # the request reports a lost connection itself
                job.game.commands.show_progress(job.asker.player, text)
