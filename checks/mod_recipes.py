"""Asks for each recipe of real mods, and checks that every id reaches the answer on the right side.

    python checks/mod_recipes.py [--show wrong|marked] FOLDER...

Each folder holds one mod's `data/` and `assets/`, as they are in its jar. The expected side of an id is
worked out here, with none of the parser's code: from the top key that it stands under, by the short lists
below. An id under any other key must be in the answer, but its side is not judged; the last column counts
such files. Counts and chances are not checked.
Fails unless all files are right, and at least 95% have no part that is marked as not understood.
"""

import argparse
import json
import re
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.util.text import percent

MARK = "not understood"
ID = re.compile(r"#?([a-z0-9_.-]+:[a-z0-9_./-]+)(#\d+)?")
NOT_IDS = re.compile(r"(\w+:)?(type|conditions?|load_conditions|ingredient_type)")  # names of serializers
GOES_IN = re.compile(
    r"(?i)(?!.*effect).*(input|ingredient).*|key|reagent|additives|pedestalItems|template|addition"
)
COMES_OUT = re.compile(r"(?i)(?!.*effect).*(result|output|secondar).*|slag|stripped|spoils")
NEITHER = re.compile(
    r"(?i).*(biome|dimension|entity|function|rarity|effect|render|sound|loot).*|brew|enchantment"
)
ABOUT_A_STACK = ("nbt", "components", "Properties")
WRAPPERS = ("base", "gog", "recipe", "recipes", "value", "baseRecipe", "shaped")


def expected(value, side="", key=""):
    """Each id with its side: in, out, neither, or "" where that is not known."""
    if isinstance(value, str):
        if found := ID.fullmatch(value):
            yield found[1].removeprefix("minecraft:"), side
    elif isinstance(value, list):
        for each in value:
            yield from expected(each, side, key)
    elif isinstance(value, dict):
        is_recipe = not key or (key in WRAPPERS and not side)
        for name, inner in value.items():
            if NOT_IDS.fullmatch(name) and (is_recipe or isinstance(inner, str)):
                continue
            if is_recipe:
                tests = (("in", GOES_IN), ("out", COMES_OUT), ("neither", NEITHER))
                own = next((label for label, test in tests if test.fullmatch(name)), "")
                yield from expected(inner, own, name)
            else:
                is_aside = name in ABOUT_A_STACK or NOT_IDS.fullmatch(name)
                yield from expected(inner, "aside" if is_aside else side, "inner")


def sections(answer):
    """The ids in the parts of an answer. Tools and steps count as going in."""
    texts = {"in": "", "out": "", "left": "", "marked": "", "all": answer}
    for line in answer.splitlines():
        if line.startswith("  "):
            more = " " + " ".join(re.findall(r"the \d+ more: [^;]*", line))
            texts["in"] += more
            texts["out"] += more
            continue
        line, _, marked = line.partition(f"{MARK}: ")
        facts = line.partition(": ")[2].split("; ")
        sums = facts.pop(0) if "→" in facts[0] else ""
        left, _, right = sums.partition("→")
        tools = [each for each in facts if re.match(r"(?!made|only|OFF)\w+: |steps", each)]
        texts["in"] += " ".join([" ", left, *tools])
        texts["out"] += " " + right
        texts["left"] += " " + left
        texts["marked"] += " " + marked
    words = {part: re.findall(r"[\w.:/-]*\w", text) for part, text in texts.items()}
    return {part: {each.removeprefix("minecraft:") for each in found} for part, found in words.items()}


def faults(data, answer):
    parts, ids = sections(answer), set(expected(data))
    may_go_in = {name for name, side in ids if side not in ("out", "neither")}
    for name, side in sorted(ids):
        if name not in parts["all"]:
            yield f"{name} is missing"
        elif name in parts["marked"]:
            continue
        elif side in ("in", "out") and name not in parts[side]:
            yield f"{name} should be {side}"
        elif side in ("out", "neither") and name in parts["left"] and name not in may_go_in:
            yield f"{name} is no ingredient"


def make_server(root, folders):
    (root / "mods").mkdir()
    (root / "server.properties").write_bytes(b"")
    for folder in folders:
        with zipfile.ZipFile(root / "mods" / f"{folder.name}.jar", "w") as jar:
            for file in folder.rglob("*.json"):
                name = file.relative_to(folder).as_posix()
                # Mods of any version are loaded together.
                jar.write(file, re.sub(r"^(data/[^/]+/(?:recipe|tags/item|tags/fluid))s/", r"\1/", name))
    (root / "assistant").mkdir()
    settings = Settings.model_validate({"chat": {"max_result_characters": 100_000}})
    server = connect(GameFolder(root), version="1.21.1")
    return Job(server, settings, root / "assistant", Asker("terminal"), print, print)


def measure(folder, show):
    """Each mod has a server of its own, since mods replace each other's files."""
    counts = Counter()
    with tempfile.TemporaryDirectory() as root:
        job = make_server(Path(root), [folder])
        for file in sorted(folder.glob("data/*/recipe*/**/[!_]*.json")):
            _, namespace, _, *path = file.relative_to(folder).with_suffix("").parts
            name, data = f"{namespace}:{'/'.join(path)}", json.loads(file.read_bytes())
            answer = answer_for(job, name)
            found = list(faults(data, answer)) if answer else ["no answer"]
            is_unjudged = any(not side for _, side in expected(data))
            counts.update(
                files=1, right=not found, unmarked=not found and MARK not in answer, unjudged=is_unjudged
            )
            if (found and show == "wrong") or (MARK in answer and show == "marked"):
                print(f"{name} {found}: {answer.partition(chr(10))[0]}")
    return counts


def answer_for(job, recipe):
    text = call_tool(job, "get_recipe", {"item": f"recipe id {recipe}"}).text
    own = f"recipe id {recipe.removeprefix('minecraft:')}"
    return "\n".join(each for each in re.split(r"\n(?! )", text) if each.endswith(own))


def row(name, counts):
    shares = (
        f"{counts[each]:,} ({percent(counts[each] / counts['files'], 1)})" for each in ("right", "unmarked")
    )
    return f"| {name} | {counts['files']:,} | {' | '.join(shares)} | {counts['unjudged']:,} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", choices=["wrong", "marked"], default="wrong")
    arguments, total = parser.parse_args(), Counter()
    print("| Mod | Files | Right or marked | Right and unmarked | With a side not judged |")
    print("|---|---|---|---|---|")
    for folder in arguments.folders:
        if not (counts := measure(folder, arguments.show)):
            sys.exit(f"{folder} has no data/*/recipe/ or data/*/recipes/")
        total.update(counts)
        print(row(folder.name, counts), flush=True)
    print(row("All", total))
    sys.exit(total["right"] < total["files"] or total["unmarked"] < 0.95 * total["files"])


if __name__ == "__main__":
    main()
