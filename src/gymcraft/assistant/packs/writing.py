"""Changes a pack's files: all of them or none, and then one reload."""

import re
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gymcraft._errors import BadInputError, GymCraftError, unknown
from gymcraft.assistant.configs.writing import diff_of
from gymcraft.assistant.job import Job, Question
from gymcraft.assistant.packs.drafts import path_for, text_for, within_pack
from gymcraft.assistant.packs.layout import SIGNATURE, mcmeta_for
from gymcraft.assistant.packs.loading import load
from gymcraft.assistant.packs.pack import Pack, description_in, facts_in, text_if_any
from gymcraft.assistant.phrases import listed
from gymcraft.assistant.safety.judging import question_about_pack_file
from gymcraft.assistant.safety.paths import inside
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.assistant.undo.files import change_file

MAX_FILES = 50

_READ_AT_START = re.compile(
    r"data/[^/]+/(worldgen|dimension(_type)?|damage_type|chat_type|enchantment|banner_pattern|jukebox_song"
    r"|trim_\w+|\w+_variant|dialog|timeline)/"
)
_WRITING = threading.Lock()


class _Change(NamedTuple):
    path: str
    old: bytes | None
    text: str | None  # None deletes the file
    shown: str = ""  # as the model wrote it, so with no secret of the old file


def change_pack(job: Job, pack: Pack, files: Mapping[str, str], doomed: Sequence[str]) -> str:
    if pack.path.is_file() or pack.name.lower().endswith(".zip"):
        raise BadInputError(f"{pack.name} is a zip, which is only read; write the same path in another pack")
    if len(files) + len(doomed) > MAX_FILES:
        raise BadInputError(f"one call changes at most {MAX_FILES} files")
    is_ours = pack.is_ours()
    changes, told = _plan(job, pack, files, doomed)
    if is_ours and (files or pack.files()):
        mcmeta = _own_mcmeta(job, pack, changes.pop("pack.mcmeta", None))
        changes = {mcmeta.path: mcmeta, **changes}
    _apply(job, pack, [each for each in changes.values() if _data(each) != each.old], is_ours=is_ours)
    if any(_READ_AT_START.match(path) for path in changes):
        told.append("The game reads that kind of file only at its start, and a broken one stops the start.")
    return _report(job, pack, list(changes), told, enable=is_ours and bool(files))


def _plan(
    job: Job, pack: Pack, files: Mapping[str, str], doomed: Sequence[str]
) -> tuple[dict[str, _Change], list[str]]:
    dialect = job.game.dialect
    changes: dict[str, _Change] = {}
    moved = []
    for given, content in files.items():
        parts = within_pack(given, pack.name)
        if (path := path_for(dialect, parts)) in changes:
            raise BadInputError(f"{path} is given twice")
        old = pack.read(path)
        marked = text_for(path, content)
        text, _ = _secrets(old).restore(marked, lambda _: [], keep_all=False)
        changes[path] = _Change(path, old, text, marked)
        moved += [path] * (path != "/".join(parts))
    told = [f"Wrote {_some(list(changes))} in the pack {pack.name}."] * bool(changes)
    told += [f"The folder was renamed to the one that {dialect.version} reads, in {_some(moved)}."] * bool(
        moved
    )
    gone = [name_in(job, pack, given) for given in doomed]
    if "pack.mcmeta" in gone or changes.keys() & gone:
        raise BadInputError("neither pack.mcmeta nor a file that this call writes can be deleted")
    changes |= {path: _Change(path, pack.read(path), None) for path in gone}
    return changes, told + [f"Deleted {_some(gone)} from the pack {pack.name}."] * bool(gone)


def name_in(job: Job, pack: Pack, path: str) -> str:
    """Of the pack's file that is meant, in any letter case, and with a singular or plural folder."""
    names, wanted = pack.files(), "/".join(within_pack(path, pack.name))
    spellings = {_loosely(name): name for name in names}
    if wanted not in names and _loosely(wanted) not in spellings:
        raise unknown(f"file of {pack.name}", wanted, names)
    return wanted if wanted in names else spellings[_loosely(wanted)]


def _loosely(path: str) -> str:
    return re.sub(r"^(data/[^/]+/(?:tags/)?\w+?)s?/", r"\1/", path.lower())


def _own_mcmeta(job: Job, pack: Pack, given: _Change | None) -> _Change:
    """Always for the running version. Of one that a model gave, only the description counts."""
    words = description_in(facts_in(given.text or "") if given else pack.facts())
    description = words if SIGNATURE in words else f"{words}\n{SIGNATURE}".strip()
    text = mcmeta_for(job.game.dialect, description.replace(f" {SIGNATURE}", f"\n{SIGNATURE}"))
    return _Change("pack.mcmeta", pack.read("pack.mcmeta"), text, text)


def _apply(job: Job, pack: Pack, changes: list[_Change], *, is_ours: bool) -> None:
    asked = {each.path: _question(job, each) for each in changes}
    doubts = [question for question in asked.values() if question]
    if changes and (doubts or not is_ours):
        reasons = [job.words("foreign_pack", pack=pack.name)] * (not is_ours)
        reason = listed(dict.fromkeys([*reasons, *(each.reason for each in doubts)]), job.language)
        names = tuple(dict.fromkeys(name for each in doubts for name in each.unknown))
        job.approve(Question("file", reason, "\n".join(_diff(pack, each) for each in changes), names))
    done: list[_Change] = []
    try:
        for each in changes:
            # Files that are harmless apart may not be so together, so each is judged beside the earlier ones.
            if done and (question := _question(job, each)) and question != asked[each.path]:
                job.approve(question._replace(detail=_diff(pack, each)))
            with _WRITING:
                if pack.read(each.path) != each.old:
                    raise GymCraftError(f"{each.path} changed while this waited, so nothing was written")
                _put(job, pack, each.path, _data(each))
            done.append(each)
    except (GymCraftError, OSError):
        for each in reversed(done):
            _put(job, pack, each.path, each.old)
        raise


def _report(job: Job, pack: Pack, changed: list[str], told: list[str], *, enable: bool) -> str:
    if not job.game.can_run_commands:
        save = f"It is in the save {pack.path.parents[1].name}, and the server cannot be reached from here"
        return " ".join([*told, f"{save}: tell the player to run /reload."])
    try:
        errors, notes = load(job, pack, changed, enable=enable)
    except GymCraftError as error:
        raise GymCraftError(" ".join([*told, f"But the reload is in doubt: {error}"])) from None
    if errors:
        raise GymCraftError("\n".join([*told, "But it did not all load; mend this:", *errors, *notes]))
    return "\n".join([" ".join([*told, "Reloaded, with no error for it in the log."]), *notes])


def _question(job: Job, change: _Change) -> Question | None:
    return None if change.text is None else question_about_pack_file(job, change.path, change.text)


def _put(job: Job, pack: Pack, path: str, data: bytes | None) -> None:
    change_file(job, inside(pack.path.parent, [pack.name, *path.split("/")]), data, reloads=True)


def _data(change: _Change) -> bytes | None:
    return None if change.text is None else change.text.encode()


def _secrets(data: bytes | None) -> Secrets:
    return Secrets(text_if_any(data), [])


def _diff(pack: Pack, change: _Change) -> str:
    return diff_of(f"{pack.name}/{change.path}", _secrets(change.old).shown(), change.shown)


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:4]) + f" and {len(paths) - 4} more" * (len(paths) > 4)
