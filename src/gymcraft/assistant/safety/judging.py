"""Judges commands before they run."""

from collections.abc import Sequence

from gymcraft.assistant.job import Job, Question


def question_about_commands(job: Job, commands: Sequence[str]) -> Question | None:
    """What the owner must approve before these run, or None if they are harmless."""
    return Question("commands", "not judged", "\n".join(commands))


def question_about_pack_file(job: Job, path: str, content: str) -> Question | None:
    """The same for a data pack's file, by its path in the pack, since a reload may run what it names."""
    return Question("file", "not judged", content)
