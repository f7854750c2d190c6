"""Checks the references between the files of a call and the world's other packs."""

from collections.abc import Iterable
from contextlib import suppress

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.changes import Change, PackChanges, callable_id, join_first_names
from gymcraft.assistant.packs.layout import is_reloadable
from gymcraft.assistant.packs.pack import Pack, all_packs, decode_or_empty
from gymcraft.assistant.packs.tags import full_id
from gymcraft.assistant.safety.pack_files import PackFiles, UnreadableError, resource_named
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.util.errors import BadInputError, GymCraftError


def check_tags(job: Job, plan: PackChanges) -> None:
    """Refuses a new entry of a function tag that names nothing, since the game would drop the whole tag."""
    for change in plan.changes:
        if change.entry.kind != "tags/function" or not (tag := change.new_tag):
            continue
        known = change.old_tag.required() if change.old_tag else []
        if missing := _missing(job, plan, (id for id in tag.required() if id not in known)):
            raise BadInputError(
                f"nothing was written: #{change.entry.id} names {join_first_names(missing)}, "
                "which no pack has, and that would turn off the whole tag. "
                "Write the function first, or in the same call"
            )


def missing_calls(job: Job, plan: PackChanges) -> list[str]:
    """The functions that the new ones call and that no pack has. The game loads such a call with no error."""
    called = []
    for change in plan.changes:
        lines = change.shown.split("\n") if change.entry.kind == "function" else []
        for line in (each.strip() for each in lines if "function " in each):
            match parse_command(line).words:
                case ["function", id, *_] | ["schedule", "function", id, *_]:
                    called.append(full_id(id))
    return _missing(job, plan, called)


def other_copies(job: Job, plan: PackChanges) -> dict[str, Pack]:
    """For each path that the call writes, another pack that has it too."""
    written = {each.path for each in plan.changes if each.text is not None and each.entry.kind}
    copies: dict[str, Pack] = {}
    for pack in all_packs(job.game.require_folder("a data pack")) if written else []:
        if pack.name != plan.pack.name:
            with suppress(GymCraftError):
                copies |= dict.fromkeys(sorted(written.intersection(pack.files())), pack)
    return copies


def start_file_using(job: Job, tag: Change) -> str:
    """A file of any pack that is read only at start and names this tag, or ""."""
    dialect = job.game.dialect
    for pack in all_packs(job.game.require_folder("a data pack")):
        with suppress(GymCraftError):
            paths = [path for path in pack.files() if not is_reloadable(dialect, path)]
            for path, data in pack.read_all(paths):
                if f'{tag.entry.id}"' in decode_or_empty(data):
                    return f"{pack.name}/{path}"
    return ""


def is_built_in(job: Job, change: Change) -> bool:
    """Whether the game or a mod may have a file of the same name."""
    entry = change.entry
    if entry.namespace == "minecraft":
        return True
    if entry.is_tag:  # mods share namespaces for tags, such as c and forge
        return any(job.game.require_folder("a data pack").root.glob("mods/*.jar"))
    with PackFiles(job.game.folder) as files:
        return files.may_be_a_mods(resource_named(entry.kind, entry.id))


def _missing(job: Job, plan: PackChanges, ids: Iterable[str]) -> list[str]:
    written = {callable_id(each.entry) for each in plan.files.values() if each.text is not None}
    missing = []
    with PackFiles(job.game.folder) as files, suppress(UnreadableError):
        for id in dict.fromkeys(ids):
            resource = resource_named("function", id)
            if id not in written and not files.texts(resource) and not files.may_be_a_mods(resource):
                missing.append(id)
    return missing
