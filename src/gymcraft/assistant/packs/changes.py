"""Validates and summarizes the changes that a tool call would make to a pack. Writes nothing."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gymcraft.assistant.configs import json_format
from gymcraft.assistant.configs.entries import ParseError
from gymcraft.assistant.configs.writing import unified_config_diff
from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.layout import SIGNATURE, PackEntry, entry_at, folder_for, mcmeta_for
from gymcraft.assistant.packs.pack import MAX_BYTES, Pack, decode_or_empty, description_in, parse_mcmeta
from gymcraft.assistant.packs.tags import Tag, parse_tag
from gymcraft.assistant.safety.paths import split_relative_path
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.remote.dialect import Dialect
from gymcraft.util.errors import BadInputError, unknown

MAX_FILES = 50
MCMETA = "pack.mcmeta"

_NAME = re.compile(r"[a-z0-9_.-]+")


class Change(NamedTuple):
    path: str
    old: bytes | None
    text: str | None  # None deletes the file
    shown: str = ""  # as the model wrote it, with the old file's secrets still masked

    @property
    def entry(self) -> PackEntry:
        return entry_at(self.path)

    @property
    def data(self) -> bytes | None:
        return None if self.text is None else self.text.encode()

    @property
    def old_tag(self) -> Tag | None:
        return parse_tag(_secrets(self.old).shown()) if self.entry.is_tag else None

    @property
    def new_tag(self) -> Tag | None:
        return parse_tag(self.shown) if self.entry.is_tag else None


@dataclass
class PackChanges:
    pack: Pack
    is_ours: bool
    writes_files: bool  # False if it only deletes
    files: dict[str, Change] = field(default_factory=dict)  # by path, including unchanged ones
    notes: list[str] = field(default_factory=list)  # for the model, once it is written

    @property
    def changes(self) -> list[Change]:
        return [each for each in self.files.values() if each.data != each.old]

    def diff(self) -> str:
        diffs = (
            unified_config_diff(f"{self.pack.name}/{each.path}", _secrets(each.old).shown(), each.shown)
            for each in self.changes
        )
        return "\n".join(diffs)

    def summary(self) -> str:
        """What was done, once it is written."""
        paths: dict[str, list[str]] = {}
        for each in self.files.values():
            paths.setdefault(_verb(each), []).append(each.path)
        sentences = [
            f"{verb} {join_first_names(names)} in the pack {self.pack.name}." for verb, names in paths.items()
        ]
        return " ".join([*sentences, *filter(None, map(_tag_note, self.changes)), *self.notes])


def plan_changes(
    job: Job, pack: Pack, files: Mapping[str, str], deletions: Sequence[str], *, may_remove: bool
) -> PackChanges:
    """With `may_remove`, a function tag is written as it is given, and not merged."""
    if pack.path.is_file() or pack.name.lower().endswith(".zip"):
        raise BadInputError(f"{pack.name} is a zip, which is only read; write the same path in another pack")
    if len(files) + len(deletions) > MAX_FILES:
        raise BadInputError(f"one call changes at most {MAX_FILES} files")
    plan, dialect, renamed = PackChanges(pack, pack.is_ours(), bool(files)), job.game.dialect, []
    for given, content in files.items():
        parts = _pack_relative_parts(given, pack.name)
        if (path := _normalize_pack_path(dialect, parts)) in plan.files:
            raise BadInputError(f"{path} is given twice")
        plan.files[path] = _plan_write(pack, path, _normalize_pack_text(path, content), may_remove=may_remove)
        if path != "/".join(parts):
            renamed.append(path)
    if renamed:
        plan.notes.append(
            f"The folder was renamed to the one that {dialect.version} reads, in {join_first_names(renamed)}."
        )
    for path in (resolve_pack_file(job, pack, given) for given in deletions):
        if path == MCMETA or path in plan.files:
            raise BadInputError("neither pack.mcmeta nor a file that this call writes can be deleted")
        plan.files[path] = Change(path, pack.read(path), None)
    _drop_from_tags(plan)
    if plan.is_ours:
        _add_mcmeta(job, plan)
    return plan


def resolve_pack_file(job: Job, pack: Pack, path: str) -> str:
    """Finds the pack's file for a path, ignoring case and singular or plural folder names."""
    names, wanted = pack.files(), "/".join(_pack_relative_parts(path, pack.name))
    spellings = {_normalize_path(name): name for name in names}
    if wanted not in names and _normalize_path(wanted) not in spellings:
        raise unknown(f"file of {pack.name}", wanted, names)
    return wanted if wanted in names else spellings[_normalize_path(wanted)]


def join_first_names(names: Iterable[str]) -> str:
    names = list(names)
    shown = ", ".join(names[:4])
    return f"{shown} and {len(names) - 4} more" if len(names) > 4 else shown


def callable_id(entry: PackEntry) -> str:
    """The id as `function` and function tags write it. Empty for other kinds."""
    return {"function": entry.id, "tags/function": f"#{entry.id}"}.get(entry.kind, "")


def _normalize_path(path: str) -> str:
    return re.sub(r"^(data/[^/]+/(?:tags/)?\w+?)s?/", r"\1/", path.lower())


def _plan_write(pack: Pack, path: str, marked: str, *, may_remove: bool) -> Change:
    old = pack.read(path)
    if entry_at(path).kind == "tags/function":
        if not (tag := parse_tag(marked)):
            raise BadInputError(f'nothing was written, for {path} is not like {{"values": ["a:function"]}}')
        old_tag = None if may_remove else parse_tag(_secrets(old).shown())
        if old_tag and (merged := old_tag.merged_with(tag)) != tag:
            marked = merged.text
    return _change(path, old, marked)


def _change(path: str, old: bytes | None, marked: str) -> Change:
    text, _ = _secrets(old).restore(marked, lambda _: [], keep_all=False)
    return Change(path, old, text, marked)


def _drop_from_tags(plan: PackChanges) -> None:
    """Takes deleted functions out of the pack's tags, since one missing entry turns off all the others."""
    gone = {callable_id(each.entry) for each in plan.files.values() if each.text is None} - {""}
    if not gone:
        return
    names = plan.pack.files()
    gone -= {callable_id(entry_at(path)) for path in names if path not in plan.files}  # it has another copy
    gone -= {callable_id(each.entry) for each in plan.files.values() if each.text is not None}
    for path in dict.fromkeys([*plan.files, *names]):
        if entry_at(path).kind != "tags/function":
            continue
        planned = plan.files.get(path)
        old = planned.old if planned else plan.pack.read(path)
        tag = planned.new_tag if planned else parse_tag(_secrets(old).shown())
        if tag and gone & tag.values.keys():
            plan.files[path] = _change(path, old, tag.without(gone).text)


def _add_mcmeta(job: Job, plan: PackChanges) -> None:
    """Targets the running version. Keeps sections that the owner added, such as `overlays`."""
    old, given = plan.pack.read(MCMETA), plan.files.pop(MCMETA, None)
    facts = parse_mcmeta(decode_or_empty(old))
    sections = json.loads(decode_or_empty(old)) if facts else {}
    new = sections | json.loads(mcmeta_for(job.game.dialect))
    if given:
        words = description_in(parse_mcmeta(given.text or "")).replace(SIGNATURE, "").strip()
        new["pack"]["description"] = f"{words}\n{SIGNATURE}".strip()
        plan.notes.append("Of the pack.mcmeta that was given, only the description was used.")
    elif facts:
        new["pack"]["description"] = facts["description"]
    if new != sections:
        text = json.dumps(new, ensure_ascii=False) + "\n"
        plan.files = {MCMETA: Change(MCMETA, old, text, Secrets(text, []).shown()), **plan.files}
    elif given:
        plan.files[MCMETA] = Change(MCMETA, old, decode_or_empty(old))


def _verb(change: Change) -> str:
    if change.text is None:
        return "Deleted"
    if change.old is None:
        return "Wrote"
    if change.data == change.old:
        return "Nothing changed in"
    return "Updated" if change.entry.kind == "tags/function" and change.old_tag else "Replaced the old"


def _tag_note(change: Change) -> str:
    """Which entries of an earlier function tag stay, and which go."""
    if change.entry.kind != "tags/function" or not (old := change.old_tag):
        return ""
    now = change.new_tag.values if change.new_tag else {}
    notes = []
    if kept := [id for id in old.values if id in now]:
        notes.append(
            f"#{change.entry.id} still has {join_first_names(kept)}; remove=true drops what is left out."
        )
    if dropped := [id for id in old.values if id not in now]:
        notes.append(f"#{change.entry.id} no longer has {join_first_names(dropped)}.")
    return " ".join(notes)


def _secrets(data: bytes | None) -> Secrets:
    return Secrets(decode_or_empty(data), [])


def _pack_relative_parts(path: str, pack: str) -> list[str]:
    """Splits a path relative to the pack. Models sometimes prefix the pack's folder or `datapacks/`."""
    parts = split_relative_path(path)
    for lead in (["datapacks", pack.lower()], [pack.lower()]):
        rest = parts[len(lead) :]
        if [part.lower() for part in parts[: len(lead)]] == lead and rest[:1] in (["data"], ["pack.mcmeta"]):
            return rest
    return parts


def _normalize_pack_path(dialect: Dialect, parts: list[str]) -> str:
    path, functions = "/".join(parts), folder_for(dialect, "function")
    if path == "pack.mcmeta":
        return path
    size = 2 if parts[2:3] == ["tags"] else 1
    if parts[0] != "data" or len(parts) < 3 + size:
        raise BadInputError(
            f"{path!r} is no path in a pack; it is data/NAMESPACE/KIND/NAME, such as "
            f"data/wand/{functions}/strike.mcfunction, and the pack's name goes in the argument pack"
        )
    if odd := next((part for part in parts if not _NAME.fullmatch(part)), None):
        raise BadInputError(f"the game ignores {odd!r}: a name in a pack has only a-z, 0-9, '_', '-' and '.'")
    kind = folder_for(dialect, "/".join(parts[2 : 2 + size]))
    if kind == folder_for(dialect, "structure"):
        raise BadInputError("a structure is a binary file, and this tool writes only text")
    if not path.endswith(ending := ".mcfunction" if kind == functions else ".json"):
        raise BadInputError(f"a file in {kind}/ must end in {ending}, unlike {parts[-1]!r}")
    return "/".join([*parts[:2], kind, *parts[2 + size :]])


def _normalize_pack_text(path: str, content: str) -> str:
    """The game reads a byte order mark as part of the first command."""
    text = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))
    if len(text.encode()) > MAX_BYTES or "\0" in text:
        raise BadInputError(f"{path}: a pack's file is a text of at most {MAX_BYTES >> 10} KiB")
    if not path.endswith(".mcfunction"):
        try:
            json_format.check_strict(text)
        except ParseError as error:
            raise BadInputError(f"nothing was written, for {path} is not valid JSON: {error}") from None
    return text.removesuffix("\n") + "\n"
