"""How long the recipe tools take on a generated pack of 300 mods and 50,000 recipes."""

import json
import multiprocessing
import random
import statistics
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.rules import vanilla

MODS, RECIPES, ITEMS, CLASSES = 300, 50_000, 30_000, 150_000
METALS = {"tin": "锡", "lead": "铅", "zinc": "锌", "brass": "黄铜", "steel": "钢", "silver": "银"}
FORMS = {"ingot": "锭", "plate": "板", "gear": "齿轮", "dust": "粉", "rod": "杆", "block": "块"}
COMMON = ["minecraft:iron_ingot", "minecraft:stick", "minecraft:redstone", "minecraft:diamond"]
QUESTIONS = [
    ("get_recipe", {"item": "diamond pickaxes"}),
    ("get_recipe", {"item": "mod7:tin_gear_12"}),
    ("get_recipe", {"item": "黄铜齿轮"}),
    ("get_recipe", {"item": "iron ingot"}),
    ("lookup_jei_recipe", {"item": "mod7:tin_gear_12"}),
    ("lookup_jei_recipe", {"item": "iron ingot"}),  # which thousands of recipes take
    ("search_jei", {"query": "steel plates @mod12"}),
    ("search_jei", {"query": "#c:ingots"}),
    ("search_jei", {"query": "e"}),
    ("search_jei", {"query": "diamnod"}),
    ("search_jei", {"query": "模组12"}),
    ("list_structures", {"query": "tower"}),
]


def share(total: int, mod: int) -> int:
    """A few mods are large, and most are small."""
    weights = [1 / (rank + 5) for rank in range(MODS)]
    return round(total * sum(weights[: mod + 1]) / sum(weights)) - round(
        total * sum(weights[:mod]) / sum(weights)
    )


def recipe(chance: random.Random, mod: str, items: list[str]) -> dict[str, Any]:
    def part() -> dict[str, str]:
        kind = chance.random()
        if kind < 0.3:
            return {"tag": f"c:{chance.choice(list(FORMS))}s/{chance.choice(list(METALS))}"}
        return {"item": chance.choice(COMMON if kind < 0.45 else items)}

    result = {"id": chance.choice(COMMON if chance.random() < 0.02 else items), "count": chance.randint(1, 4)}
    kind = chance.random()
    if kind < 0.45:
        key = {letter: part() for letter in "abc"}
        return {
            "type": "minecraft:crafting_shaped",
            "pattern": ["aba", "bcb", "aba"],
            "key": key,
            "result": result,
        }
    if kind < 0.6:
        return {"type": "minecraft:crafting_shapeless", "ingredients": [part(), part()], "result": result}
    if kind < 0.7:
        return {"type": "minecraft:smelting", "ingredient": part(), "result": result, "cookingtime": 200}
    return {
        "neoforge:conditions": [
            {"type": "neoforge:mod_loaded", "modid": f"mod{chance.randrange(MODS + 50)}"}
        ],
        "type": f"{mod}:mixing",
        "ingredients": [part(), part(), {"fluid": "minecraft:water", "amount": 250}],
        "results": [result, {"id": chance.choice(items), "chance": 0.25}],
        "processing_time": 100,
    }


def mod_files(number: int) -> Iterator[tuple[str, object]]:
    chance, mod = random.Random(number), f"mod{number}"
    kinds = [(metal, form) for form in FORMS for metal in METALS]
    items = {
        f"{metal}_{form}_{at}": (metal, form)
        for at in range(share(ITEMS, number))
        for metal, form in [kinds[at % len(kinds)]]
    }
    yield "META-INF/neoforge.mods.toml", f'[[mods]]\nmodId = "{mod}"\ndisplayName = "Mod {number}"\n'.encode()
    english = {f"item.{mod}.{name}": name.replace("_", " ").title() for name in items}
    yield (
        f"assets/{mod}/lang/en_us.json",
        english | {f"{key}.tooltip": "Made in a machine" for key in english},
    )
    yield (
        f"assets/{mod}/lang/zh_cn.json",
        {f"item.{mod}.{name}": METALS[a] + FORMS[b] for name, (a, b) in items.items()}
        | {f"itemGroup.{mod}": f"模组{number}"},
    )
    for name in items:
        yield f"assets/{mod}/models/item/{name}.json", {"parent": "item/generated"}
        yield f"assets/{mod}/textures/item/{name}.png", chance.randbytes(300)
    for at in range(share(CLASSES, number)):
        yield f"com/example/{mod}/content/machines/Machine{at}.class", chance.randbytes(1000)
    for metal, form in dict.fromkeys(items.values()):
        values = [f"{mod}:{name}" for name, kind in items.items() if kind == (metal, form)]
        yield f"data/c/tags/item/{form}s/{metal}.json", {"values": values}
    for form in FORMS:
        yield f"data/c/tags/item/{form}s.json", {"values": [f"#c:{form}s/{metal}" for metal in METALS]}
    ids = [f"{mod}:{name}" for name in items]
    for at in range(share(RECIPES, number)):
        yield f"data/{mod}/recipe/recipe_{at}.json", recipe(chance, mod, ids)
        yield f"data/{mod}/advancement/recipes/recipe_{at}.json", {"parent": "minecraft:recipes/root"}
    yield f"data/{mod}/worldgen/structure/tower.json", {}


def game_files() -> Iterator[tuple[str, object]]:
    items, chance = list(vanilla().items), random.Random(0)
    yield "version.json", {"id": "1.21.1"}
    yield (
        "assets/minecraft/lang/en_us.json",
        {"item." + each.name.replace(":", "."): each.title for each in items},
    )
    for at in range(8000):
        yield f"class{at}.class", chance.randbytes(1000)
    for item in items:
        yield f"data/minecraft/recipe/{item.name[10:]}.json", recipe(chance, "minecraft", [item.name])


def write_jar(path: Path, files: Iterator[tuple[str, object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as jar:
        for name, content in files:
            jar.writestr(name, content if isinstance(content, bytes) else json.dumps(content, indent=2))


def generate(root: Path) -> None:
    write_jar(root / "versions/1.21.1/server-1.21.1.jar", game_files())
    for number in range(MODS):
        write_jar(root / f"mods/mod{number}.jar", mod_files(number))
    (root / "server.properties").write_bytes(b"")
    (root / "world/datapacks/own/data/own/recipe").mkdir(parents=True)
    (root / "world/datapacks/own/pack.mcmeta").write_bytes(b"{}")


def asker(root: Path) -> Callable[[str, dict[str, str]], tuple[float, float]]:
    """What it returns gives the milliseconds of a call, by the clock and of the processor."""
    (root / "assistant").mkdir(exist_ok=True)
    server = connect(GameFolder(root), version="1.21.1")
    job = Job(server, Settings(), root / "assistant", Asker("terminal"), print, print)

    def ask(tool: str, arguments: dict[str, str]) -> tuple[float, float]:
        clock, processor = time.perf_counter(), time.process_time()
        text, ok, _ = call_tool(job, tool, arguments)
        assert ok and "Note:" not in text, text
        return 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - processor)

    return ask


def show(what: str, *times: tuple[float, float]) -> None:
    clock, processor = (statistics.median(each) for each in zip(*times, strict=True))
    print(f"| {what} | {clock:,.0f} ms | {processor:,.0f} ms |", flush=True)


def index(root: Path) -> None:
    show("The first answer, with no cache", asker(root)(*QUESTIONS[0]))


def answer(root: Path) -> None:
    ask = asker(root)
    show("The first answer of a new process", ask(*QUESTIONS[0]))
    for tool, arguments in QUESTIONS:
        show(f"`{tool}` {next(iter(arguments.values()))}", *(ask(tool, arguments) for _ in range(9)))
    memory = psutil.Process().memory_info().rss >> 20
    # The recipes are random, so nearly all of them lead to this item. A second call would be cached.
    show("`plan_crafting` mod7:tin_gear_12", ask("plan_crafting", {"item": "mod7:tin_gear_12"}))
    added = recipe(random.Random(0), "own", COMMON)
    (root / "world/datapacks/own/data/own/recipe/new.json").write_text(json.dumps(added), encoding="utf-8")
    show("The first answer after a pack's recipe is written", ask(*QUESTIONS[0]))
    cache = sum(file.stat().st_size for file in root.glob("assistant/recipes/*")) >> 20
    print(f"\nThe process holds {memory} MiB, and the cache {cache} MiB.", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder))
        print("| | Clock | Processor |\n|---|---|---|", flush=True)
        for step in (index, answer):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                fresh.submit(step, Path(folder)).result()


if __name__ == "__main__":
    main()
