"""Who may ask in the game's chat, and how often."""

import time
from collections import deque

from gymcraft.assistant.job import Asker
from gymcraft.assistant.settings import SafetySettings
from gymcraft.remote.folder.game_folder import GameFolder


def asker_for(name: str, uuid: str, folder: GameFolder, safety: SafetySettings) -> Asker | None:
    """For a player who is online. Operators are known by UUID, as in the game, since names change hands."""
    if any(each.uuid.lower() == uuid and each.level >= safety.operator_level for each in folder.operators()):
        return Asker("game", name)
    is_guest = {"*", name.lower()} & {guest.lower() for guest in safety.guests}
    return Asker("game", name, is_guest=True) if is_guest else None


class RateLimit:
    def __init__(self) -> None:
        self._times: deque[float] = deque()

    def allows(self, per_minute: int) -> bool:
        """Returns whether another request is allowed, and counts it if so."""
        now = time.monotonic()
        while self._times and self._times[0] < now - 60:
            self._times.popleft()
        if len(self._times) >= per_minute:
            return False
        self._times.append(now)
        return True
