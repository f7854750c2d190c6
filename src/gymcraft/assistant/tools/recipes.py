"""Tools that look up items, recipes and structures, and plan crafting."""

import textwrap
from collections import Counter
from typing import Annotated, NamedTuple

from pydantic import Field

from gymcraft.assistant.job import Job
from gymcraft.assistant.recipe_index import catalog_of
from gymcraft.assistant.tools.queries import online_player
from gymcraft.assistant.tools.tool import PageArgument, paginate, tool
from gymcraft.remote import sandbox_facts
from gymcraft.remote.dialect import Dialect, dialect_of
from gymcraft.remote.folder import sources
from gymcraft.remote.folder.rejected_recipes import rejected_recipes
from gymcraft.remote.world import players
from gymcraft.rules.catalog import Catalog, RecipeFile, built_in
from gymcraft.rules.catalog.crafting_plan import describe_plan
from gymcraft.rules.catalog.descriptions import RecipeFormatter, count_by_kind, describe_structures
from gymcraft.rules.catalog.recipes import NOT_UNDERSTOOD, parts_of
from gymcraft.rules.catalog.routes import Material
from gymcraft.rules.catalog.search import ItemMatches, is_chinese
from gymcraft.rules.ids import full, short
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.text import pluralize

ItemArgument = Annotated[str, Field(min_length=1, max_length=200, description="Id, English or Chinese name.")]
Containing = Annotated[str, Field(max_length=200, description="Words to filter by.")]

_MAX_GRIDS = 60  # recipes that are shown with their grids
_MAX_LOOKUP_RECIPES = 4
_MAX_OTHER_MATCHES = 3


class _Index(NamedTuple):
    catalog: Catalog
    dialect: Dialect | None
    notes: list[str]  # why its recipes may not be the server's


@tool(reads=True)
def get_recipe(job: Job, item: ItemArgument, containing: Containing = "", page: PageArgument = 1) -> str:
    """How to make an item here, with the grid. Also takes a recipe's id."""
    index = _open_index(job)
    formatter = _formatter(job, index, item)
    recipe_id = item.strip().removeprefix("recipe id ")
    named = index.catalog.named(recipe_id if recipe_id == item.strip() else full(recipe_id))
    if named and (recipe_id != item.strip() or not index.catalog.search.find(item).exact):
        return paginate(job, [*index.notes, *map(formatter.in_full, named)], page)
    name, match_notes = _choose_item(job, index, formatter, item)
    recipes, off = _recipes_for(formatter, name, containing)
    lines = [*map(formatter.in_full, recipes[:_MAX_GRIDS]), *map(formatter.line, recipes[_MAX_GRIDS:])]
    lines += _unclear_mentions(formatter, name, recipes, containing)
    is_rejected = any(each.name in formatter.rejected for each in index.catalog.making(name))
    if not lines and not containing and not is_rejected:
        lines = ["No recipe file makes it; it may be mined, dropped, traded or made by code."]
    head = f"{formatter.item(name)}: {_count(recipes, containing)}{off}"
    return paginate(job, [*match_notes, *index.notes, *lines], page, head)


@tool(reads=True)
def lookup_jei_recipe(
    job: Job, item: ItemArgument, containing: Containing = "", page: PageArgument = 1
) -> str:
    """How an item is made and what it is used for, machines included."""
    index = _open_index(job)
    formatter = _formatter(job, index, item)
    name, match_notes = _choose_item(job, index, formatter, item)
    recipes, off = _recipes_for(formatter, name, containing)
    uses = _loaded(formatter, index.catalog.using(name), containing)
    lines = [*match_notes, *index.notes, f"Made by {_count(recipes, containing)}{off}"]
    lines += map(formatter.line, recipes[:_MAX_LOOKUP_RECIPES])
    if len(recipes) > _MAX_LOOKUP_RECIPES:
        lines.append(f"… get_recipe has the other {len(recipes) - _MAX_LOOKUP_RECIPES}")
    summary = f" ({count_by_kind(uses)}); narrow them with `containing`" if len(uses) > 10 else ""
    lines.append(f"Used in {_count(uses, containing)}{summary}")
    if tags := index.catalog.tags.of(name):
        lines.append(
            textwrap.shorten(f"It counts as {' '.join(map(short, tags))}", 200, break_on_hyphens=False)
        )
    lines += [*map(formatter.line, uses), *_unclear_mentions(formatter, name, recipes + uses, containing)]
    return paginate(job, lines, page, formatter.item(name))


@tool(reads=True)
def plan_crafting(
    job: Job,
    item: ItemArgument,
    count: Annotated[int, Field(ge=1, le=100_000)] = 1,
    page: Annotated[int, Field(ge=1)] = 1,
) -> str:
    """Total raw materials, machines and steps to make an item, less what the player carries."""
    index = _open_index(job)
    formatter = _formatter(job, index, item)
    name, match_notes = _choose_item(job, index, formatter, item)
    carried, inventory_notes = _carried(job)
    lines = describe_plan(formatter, _material(formatter, name), count, carried)
    head = f"To make {count} {formatter.item(name)}:"
    return paginate(job, [*match_notes, *index.notes, *inventory_notes, *lines], page, head)


@tool(reads=True)
def search_jei(
    job: Job,
    query: Annotated[
        str, Field(min_length=1, max_length=200, description="Such as: ingot @create #c:ingots")
    ],
    page: PageArgument = 1,
) -> str:
    """Finds item ids by the English or Chinese name of an item or a mod."""
    index = _open_index(job)
    hits, formatter = index.catalog.search.find(query), RecipeFormatter(index.catalog, False, {})
    mod_notes = []
    for mod in index.catalog.search.mods_named(query)[:_MAX_OTHER_MATCHES]:
        chinese = list(filter(is_chinese, index.catalog.other_titles.get(mod, [])))
        titles = dict.fromkeys([index.catalog.mods[mod] or mod, *chinese[:1]])
        mod_notes.append(f"The mod {mod} ({' / '.join(titles)}) is installed; @{mod} keeps only its items.")
    if not hits.total:
        return "\n".join([*(mod_notes or [_no_match_message(job, index, query)]), *index.notes])
    head = pluralize(hits.total, "item")
    if hits.total > len(hits.items):
        head += f"; the best {len(hits.items)} are listed, so add a word or @mod"
    notes = [*(mod_notes or _language_hint(job, index, query, hits)), *index.notes]
    return paginate(job, [*notes, *map(formatter.item, hits.items)], page, head)


@tool(reads=True)
def list_structures(
    job: Job,
    query: Annotated[str, Field(max_length=200, description="Words of the id, such as village.")] = "",
    page: PageArgument = 1,
) -> str:
    """The structures and templates here, and the commands that place them."""
    catalog, dialect, _ = _open_index(job)
    world = sources.world_of(job.game.folder) if job.game.folder else None
    structures, notes = catalog.structures, []
    if world and sandbox_facts.is_sandbox(world):
        structures = sandbox_facts.STRUCTURES
    elif not catalog.has_game:
        structures = sorted({*structures, *(dialect or dialect_of(built_in.VERSION)).structures})
        lacking = "the game's templates are" if world else "templates and mods' structures are"
        notes = [f"With no game jar to read, {lacking} not listed."]
    templates = sorted({*catalog.templates, *(sources.saved_templates(world, dialect) if world else ())})
    head = "^ ^ ^10 is 10 blocks ahead. The chunks must be loaded."
    lines = [*notes, *_skipped(catalog), *describe_structures(structures, templates, query)]
    return paginate(job, lines, page, head)


def _open_index(job: Job) -> _Index:
    folder, dialect, catalog = job.game.folder, job.game.dialect_if_known, catalog_of(job)
    notes = []
    if not catalog.has_game and (not dialect or dialect.version != built_in.VERSION):
        runs = f"the server runs {dialect.version}" if dialect else "the server's version is unknown"
        notes.append(f"Note: no game jar was found, so vanilla's part is that of {built_in.VERSION}; {runs}.")
    if not folder:
        notes.append(
            "Note: mods and data packs need the server's folder, which GymCraft was started without."
        )
    elif scripts := sources.script_mods(folder):
        notes.append(f"Note: {' and '.join(scripts)} scripts may have changed, added or removed recipes.")
    return _Index(catalog, dialect, notes + _skipped(catalog))


def _formatter(job: Job, index: _Index, query: str) -> RecipeFormatter:
    rejected = rejected_recipes(job.game.folder.log) if job.game.folder else {}
    return RecipeFormatter(index.catalog, is_chinese(query + job.request), rejected)


def _carried(job: Job) -> tuple[Counter[str], list[str]]:
    """What is named, enchanted, worn or filled is not counted as an ingredient."""
    carried: Counter[str] = Counter()
    try:
        stacks = players.inventory_of(job.game, online_player(job, "")).slots.values()
    except GymCraftError:
        return carried, ["No player's inventory could be read, so nothing is subtracted."]
    for stack in stacks:
        if not stack.notes:
            carried[full(stack.item)] += stack.amount
    return carried, []


def _material(formatter: RecipeFormatter, name: str) -> Material:
    """An id may be that of an item, a chemical or a fluid."""
    recipes = _loaded(formatter, formatter.catalog.making(name), "")
    forms = {each.form for recipe in recipes for each in parts_of(recipe).outputs if name in each.options}
    if "item" in forms or not forms:
        return Material(name)
    return Material(name, "chemical" if "chemical" in forms else "fluid")


def _unclear_mentions(
    formatter: RecipeFormatter, item: str, shown: list[RecipeFile], containing: str
) -> list[str]:
    known = set(shown)
    entries = [
        each
        for each in _loaded(formatter, formatter.catalog.mentioning(item), containing)
        if each not in known
    ]
    head = f"Named in a part that was {NOT_UNDERSTOOD}, as an ingredient, a result or neither:"
    return [head, *map(formatter.line, entries)] if entries else []


def _skipped(catalog: Catalog) -> list[str]:
    count = pluralize(len(catalog.skipped), "unreadable file")
    return [f"Note: skipped {count}, such as {name[-100:]}." for name in catalog.skipped[:1]]


def _choose_item(job: Job, index: _Index, formatter: RecipeFormatter, query: str) -> tuple[str, list[str]]:
    """The best matching item, and notes if the match is uncertain."""
    hits = index.catalog.search.find(query)
    if not hits.total:
        raise BadInputError(" ".join([_no_match_message(job, index, query), *index.notes]))
    best, *others = hits.items[: hits.exact or None]
    match_notes = [] if hits.exact else [f"That is the closest match to {query!r:.60}."]
    if others:
        more = "; search_jei has more" if len(others) > _MAX_OTHER_MATCHES else ""
        match_notes.append(f"Also matching: {', '.join(others[:_MAX_OTHER_MATCHES])}{more}")
    return best, match_notes + _language_hint(job, index, query, hits)


def _no_match_message(job: Job, index: _Index, query: str) -> str:
    if is_chinese(query):
        advice = " ".join(_language_hint(job, index, query, ItemMatches([], 0, 0))) or "Try the English name."
    elif suggestion := index.catalog.search.respell(query):
        advice = f"Did you mean {suggestion!r}?"
    else:
        advice = "Try search_jei with fewer words."
    return f"No item matches {query!r:.60}. {advice}"


def _language_hint(job: Job, index: _Index, query: str, hits: ItemMatches) -> list[str]:
    if hits.exact or not is_chinese(query) or "minecraft:stone" in index.catalog.chinese:
        return []
    why = "has no Chinese names" if job.settings.recipes.assets else "can name a client's assets folder"
    return [f"Vanilla's Chinese names are unknown (the setting recipes.assets {why}). Try the English name."]


def _recipes_for(formatter: RecipeFormatter, item: str, containing: str) -> tuple[list[RecipeFile], str]:
    """The item's own recipe first, then crafting, then other vanilla kinds; and a note on disabled ones."""
    entries = formatter.catalog.making(item)
    rejected = [each.name for each in entries if each.name in formatter.rejected]
    off = sum(
        formatter.catalog.loads(each) is False and each.name not in formatter.rejected for each in entries
    )
    recipes = _loaded(formatter, entries, containing)
    recipes.sort(key=lambda each: (each.name != item, ":" in each.kind, not each.kind.startswith("crafting")))
    note = f" ({off} more off, for a missing mod or another condition)" if off else ""
    if rejected:
        reason = formatter.rejected[rejected[0]]
        note += f" (the server rejected {len(rejected)} more, such as {rejected[0]}: {reason})"
    return recipes, note


def _loaded(formatter: RecipeFormatter, entries: list[RecipeFile], containing: str) -> list[RecipeFile]:
    for word in containing.lower().split():
        entries = [each for each in entries if word in f"{each.kind} {each.text} {each.mentions}"]
    return list(filter(formatter.is_offered, entries))


def _count(recipes: list[RecipeFile], containing: str) -> str:
    count = pluralize(len(recipes), "recipe")
    return f"{count} with {containing!r:.40}" if containing else count
