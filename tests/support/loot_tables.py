"""Exact chances of loot without enchantments, from the game's loot tables and from our drops.

A distribution maps each haul, a sorted tuple of (item name, amount), to its chance.
"""

import math
from collections import Counter, defaultdict
from functools import reduce
from typing import NamedTuple

from support import vanilla_data

NOTHING = {(): 1.0}


class Scene(NamedTuple):
    properties: dict | None = None
    tool: str = "minecraft:air"
    burning: bool = False
    by_player: bool = False


def of_drops(drops, items):
    return all_of(
        _one_of(
            (outcome.chance, {((items[outcome.item].name, outcome.amount),): 1.0})
            for outcome in drop.outcomes
        )
        for drop in drops
    )


def of_table(name, scene):
    table = vanilla_data.files("data/minecraft/loot_table").get(name.removeprefix("minecraft:"), {})
    return all_of(_pool(pool, table.get("functions", []), scene) for pool in table.get("pools", []))


def same(ours, theirs):
    # The game writes its chances with 7 digits.
    return all(abs(ours.get(haul, 0) - theirs.get(haul, 0)) < 1e-6 for haul in ours.keys() | theirs.keys())


def all_of(distributions):
    return reduce(_both, distributions, NOTHING)


def _both(first, second):
    hauls = defaultdict(float)
    for a, chance_of_a in first.items():
        for b, chance_of_b in second.items():
            hauls[tuple(sorted((Counter(dict(a)) + Counter(dict(b))).items()))] += chance_of_a * chance_of_b
    return hauls


def _one_of(choices):
    hauls = defaultdict(float, NOTHING)
    for weight, distribution in choices:
        hauls[()] -= weight
        for haul, chance in distribution.items():
            hauls[haul] += weight * chance
    return hauls


def _kind(node, key):
    return node[key].removeprefix("minecraft:")


def _pool(pool, functions, scene):
    if not (chance := _passes(pool, scene)):
        return NOTHING
    assert pool["rolls"] == 1
    entries, functions = pool["entries"], pool.get("functions", []) + functions
    # With several entries, one that fails its conditions would pass its weight on to the others.
    assert len(entries) == 1 or not any("conditions" in entry for entry in entries)
    total = sum(entry.get("weight", 1) for entry in entries)
    return _one_of(
        (chance * _passes(entry, scene) * entry.get("weight", 1) / total, _entry(entry, functions, scene))
        for entry in entries
    )


def _entry(entry, functions, scene):
    match _kind(entry, "type"):
        case "item":
            return _stack(entry["name"], entry.get("functions", []) + functions, scene)
        case "alternatives":
            choices, left = [], 1.0
            for child in entry["children"]:
                chance = left * _passes(child, scene)
                choices.append((chance, _entry(child, functions, scene)))
                left -= chance
            return _one_of(choices)
        case "loot_table":
            return of_table(entry["value"], scene)
        case "dynamic":  # the sides of a decorated pot, which are bricks unless its block entity has sherds
            return {(("minecraft:brick", 4),): 1.0}
        case "empty":
            return NOTHING
    raise NotImplementedError(entry)


def _stack(item, functions, scene):
    amounts = {1: 1.0}
    for function in functions:
        chance = _passes(function, scene)
        assert chance in (0, 1)
        if chance and _kind(function, "function") == "furnace_smelt":
            item = _smelted(item)
        elif chance:
            changed = defaultdict(float)
            for before, odds in amounts.items():
                for after, more_odds in _amounts(function, before).items():
                    changed[after] += odds * more_odds
            amounts = changed
    return _one_of((odds, {((item, amount),): 1.0}) for amount, odds in amounts.items() if amount > 0)


def _smelted(item):
    fitting = (
        each
        for each in vanilla_data.recipes("smelting")
        if item in vanilla_data.ingredient(each["ingredient"])
    )
    return next(fitting)["result"]["id"]


def _amounts(function, before):
    match _kind(function, "function"):
        case "set_count":
            return {n + before * function["add"]: odds for n, odds in _number(function["count"]).items()}
        case "limit_count":
            limit = function["limit"]
            return {int(min(max(before, limit.get("min", -math.inf)), limit.get("max", math.inf))): 1.0}
        case "apply_bonus" if "binomial" in function["formula"]:
            bonus = _binomial(function["parameters"]["extra"], function["parameters"]["probability"])
            return {before + n: odds for n, odds in bonus.items()}
        case "apply_bonus" | "enchanted_count_increase" | "explosion_decay":
            return {before: 1.0}
        case "copy_components" | "copy_state" | "set_potion":  # items have no components here
            return {before: 1.0}
    raise NotImplementedError(function)


def _number(provider):
    if not isinstance(provider, dict):
        return {int(provider): 1.0}
    if _kind(provider, "type") == "binomial":
        return _binomial(int(provider["n"]), provider["p"])
    amounts = range(int(provider["min"]), int(provider["max"]) + 1)
    return dict.fromkeys(amounts, 1 / len(amounts))


def _binomial(n, p):
    return {k: math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}


def _passes(node, scene):
    return math.prod(_chance(condition, scene) for condition in node.get("conditions", []))


def _chance(condition, scene):
    match _kind(condition, "condition"):
        case "any_of":
            return 1 - math.prod(1 - _chance(term, scene) for term in condition["terms"])
        case "inverted":
            return 1 - _chance(condition["term"], scene)
        case "block_state_property":
            return condition["properties"].items() <= scene.properties.items()
        case "match_tool":
            return scene.tool in vanilla_data.members("item", condition["predicate"].get("items", []))
        case "random_chance":
            return condition["chance"]
        case "random_chance_with_enchanted_bonus":
            return condition["unenchanted_chance"]
        case "table_bonus":
            return condition["chances"][0]
        case "killed_by_player":
            return scene.by_player
        case "entity_properties":  # the others ask for an enchantment, a raid's captain or a special killer
            return not condition["predicate"] or (
                condition["predicate"] == {"flags": {"is_on_fire": True}} and scene.burning
            )
        case "damage_source_properties":  # lightning, or a frog
            return False
        case "survives_explosion" | "location_check":  # the latter: a tall plant still has its other half
            return True
    raise NotImplementedError(condition)


def means(drops, items):
    """How many of each item the drops give on average, by its name without the namespace."""
    totals = Counter()
    for drop in drops:
        for item, amount, chance in drop.outcomes:
            totals[items[item].name.removeprefix("minecraft:")] += amount * chance
    return dict(totals)


def is_likely(counts, distribution):
    """Whether each haul came within four standard deviations of as often as it should."""
    times = counts.total()
    for haul in distribution.keys() | counts.keys():
        chance = min(1, max(0, distribution.get(haul, 0)))
        if abs(counts[haul] - times * chance) > 4 * math.sqrt(times * chance * (1 - chance)) + (
            chance > 1e-9
        ):
            return False
    return True
