"""Checks the references between the files of a call and the world's other packs, and to items."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.changes import Change, PackChanges, callable_id, join_first_names
from gymcraft.assistant.packs.layout import is_reloadable
from gymcraft.assistant.packs.pack import Pack, all_packs, decode_or_empty
from gymcraft.assistant.packs.tags import full_id
from gymcraft.assistant.recipe_index import catalog_of
from gymcraft.assistant.safety.pack_files import PackFiles, UnreadableError, resource_named
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.rules.catalog.conditions import variants_of
from gymcraft.rules.catalog.files import DATA_ERRORS, parse_json
from gymcraft.rules.catalog.parsing import parse_recipes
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


def unknown_item_warnings(job: Job, plan: PackChanges) -> list[str]:
    """For the new recipes, item tags and loot tables that name an item which the game and its mods lack."""
    named = {change.path: _items_in(change) for change in plan.changes if change.text is not None}
    if not any(named.values()):
        return []
    catalog, warnings = catalog_of(job), []
    for path, items in named.items():
        unknown = (
            each
            for each in dict.fromkeys(items)
            if not (each in catalog.tags.values if each.startswith("#") else catalog.knows(each))
        )
        if names := join_first_names(each for each in unknown if catalog.has_game or each[0] != "#"):
            warnings.append(
                f"Warning: {path} names an unknown item: {names}. The game rejects such a file; "
                "search_jei finds the right id."
            )
    return warnings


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


def _items_in(change: Change) -> list[str]:
    """Ids and #tags. A file with load conditions may name what is not installed."""
    with suppress(*DATA_ERRORS, RecursionError):
        if change.entry.kind == "tags/item" and change.new_tag:
            return change.new_tag.required()
        if change.entry.kind == "loot_table":
            return list(_loot_items(parse_json(change.shown.encode())))
        if change.entry.kind == "recipe":
            variants = variants_of(parse_json(change.shown.encode()))
            recipes = [
                each for conditions, body in variants if not conditions for each in parse_recipes(body)
            ]
            stacks = (one for each in recipes for one in each.inputs + each.outputs + each.tools)
            return [name for each in stacks if each.form == "item" for name in each.options]
    return []


def _loot_items(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if value.get("type") in ("item", "minecraft:item") and isinstance(value.get("name"), str):
            yield full_id(value["name"])
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _loot_items(each)


def _missing(job: Job, plan: PackChanges, ids: Iterable[str]) -> list[str]:
    written = {callable_id(each.entry) for each in plan.files.values() if each.text is not None}
    missing = []
    with PackFiles(job.game.folder) as files, suppress(UnreadableError):
        for id in dict.fromkeys(ids):
            resource = resource_named("function", id)
            if id not in written and not files.texts(resource) and not files.may_be_a_mods(resource):
                missing.append(id)
    return missing
