"""The tool that remembers."""

import math
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from gymcraft.assistant.job import Job
from gymcraft.assistant.notes import Note, Notes
from gymcraft.assistant.packs.layout import OWN_PACK
from gymcraft.assistant.packs.pack import find_pack
from gymcraft.assistant.tools.queries import locate
from gymcraft.assistant.tools.tool import AnyText, tool
from gymcraft.util.errors import BadInputError, GymCraftError, unknown
from gymcraft.util.text import truncate

MAX_NAME, MAX_TEXT = 60, 500  # characters


def _only_lists(action: str, **_: object) -> bool:
    return action == "list"


@tool(reads=False, for_guests=True, reads_if=_only_lists)
def notes(
    job: Job,
    action: Literal["save", "list", "delete"],
    name: Annotated[str, Field(description="With list, a word to search for.")] = "",
    text: AnyText = "",
) -> str:
    """Keeps this player's places, wishes and pack features for later conversations. Saving also records where
    they stand."""
    name, text, store = " ".join(name.split()), " ".join(text.split()), Notes(job)
    if action == "list":
        return _listing(job, store.all(), name)
    if not name or len(name) > MAX_NAME or len(text) > MAX_TEXT:
        raise BadInputError(
            f"a note needs a name of up to {MAX_NAME} characters, and its text may have {MAX_TEXT}"
        )
    if action == "delete":
        if not (old := store.delete(name)):
            raise unknown("note", name, (each.name for each in store.all()))
        return f"Deleted {old}"
    note = Note(name, text, _place(job))
    if not (note.text or note.place):
        raise BadInputError("the player is not in the game, so the note needs a text")
    old = store.save(note)
    return f"Saved {note}" + (f"\nIt replaces {old}" if old else "")


def _place(job: Job) -> str:
    try:
        location = locate(job, "")[1]
    except GymCraftError:
        return ""
    return f"{' '.join(map(_rounded_up, location.position))} in {location.dimension}"


def _rounded_up(value: float) -> str:
    """Rounded down, a height could lie inside the block that the player stands on."""
    return f"{math.ceil(round(value * 100, 4)) / 100:.10g}"


def _listing(job: Job, saved: list[Note], word: str) -> str:
    found = [each for each in saved if word.casefold() in f"{each.name} {each.text}".casefold()] or saved
    features = _pack_features(job)
    room, lines = job.max_result_length - len(features), list(map(str, found))
    if len("\n".join(lines)) > room:
        names = truncate(", ".join(each.name for each in found), room // 2, "...")
        lines.insert(0, f"{len(found)} notes; give a name to see one: {names}")
    return "\n".join(filter(None, [truncate("\n".join(lines), room - 1, "...") or "No notes.", features]))


def _pack_features(job: Job) -> str:
    """From the files, which stay right after an undo."""
    if job.game.folder and not job.asker.is_guest:
        with suppress(GymCraftError):
            files = find_pack(job.game.folder, OWN_PACK, may_be_new=True).files()
            names = [
                each.removeprefix("data/").rpartition(".")[0] for each in files if each.startswith("data/")
            ]
            if names:
                return truncate(
                    f"Your data pack now has: {', '.join(names)}", job.max_result_length // 3, "..."
                )
    return ""
