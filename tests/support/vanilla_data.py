"""Reads the output of the game's data generator. Names keep their namespace."""

import json
import zipfile
from functools import cache

from support.game_data import game_file


@cache
def files(folder):
    """The JSON files under a folder, by their path from there without `.json`."""
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        paths = [
            path for path in archive.namelist() if path.startswith(f"{folder}/") and path.endswith(".json")
        ]
        return {path[len(folder) + 1 : -len(".json")]: json.loads(archive.read(path)) for path in paths}


def tags(kind):
    return {
        f"minecraft:{tag}": members(kind, f"#minecraft:{tag}") for tag in files(f"data/minecraft/tags/{kind}")
    }


def members(kind, entries):
    """The names that a name, a `#tag` or a list of them stands for."""
    if isinstance(entries, list):
        return frozenset().union(*(members(kind, entry) for entry in entries))
    if entries.startswith("#"):
        return members(
            kind, files(f"data/minecraft/tags/{kind}")[entries.removeprefix("#minecraft:")]["values"]
        )
    return frozenset([entries])


def ingredient(choices):
    """The names of the items that a recipe's ingredient takes."""
    choices = choices if isinstance(choices, list) else [choices]
    return members("item", [choice.get("item") or "#" + choice["tag"] for choice in choices])


def recipes(kind):
    return [
        recipe for recipe in files("data/minecraft/recipe").values() if recipe["type"] == f"minecraft:{kind}"
    ]


def components(item):
    return files("reports")["items"][item]["components"]
