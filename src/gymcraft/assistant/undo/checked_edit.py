"""An edit with its hazards, and the players who must be moved for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gymcraft._errors import GymCraftError
from gymcraft.assistant.blocks.edit import Edit
from gymcraft.assistant.blocks.hazards import hazards_to_blocks, hazards_to_entities, hazards_to_players
from gymcraft.assistant.blocks.players import plan_rescues, players_near, rescue
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.ownership import built_limit, own_blocks


class CheckedEdit:
    """`asker` is the player for whom it is made. By itself it checks only for players."""

    def __init__(self, job: Job, edit: Edit, asker: str) -> None:
        self._job, self.edit, self._asker = job, edit, asker
        players = players_near(job, edit)
        self.rescues = plan_rescues(job, edit, edit.planned, players)
        self.hazards = list(hazards_to_players(job, edit, asker, players, self.rescues))

    @classmethod
    def of_commands(cls, job: Job, edit: Edit, asker: str) -> "CheckedEdit":
        checked = cls(job, edit, asker)
        checked.check_blocks()
        checked.check_entities()
        return checked

    def check_blocks(self) -> None:
        own, limit = own_blocks(self._job, self.edit), built_limit(self._job, self._asker)
        self.hazards += hazards_to_blocks(self._job, self.edit, own, limit)

    def check_entities(self) -> None:
        self.hazards += hazards_to_entities(self._job, self.edit)

    @contextmanager
    def rescuing(self, remarks: list[str]) -> Iterator[None]:
        """Moves each player before the change if there is room already, and else right after it."""
        dimension = self.edit.dimension
        remarks += [rescue(self._job, dimension, each) for each in self.rescues if each.is_safe_now]
        try:
            yield
        finally:
            with suppress(GymCraftError):  # the server has gone, which the change itself will tell
                remarks += [
                    rescue(self._job, dimension, each) for each in self.rescues if not each.is_safe_now
                ]
