"""Ten times the assistant's usual conversation, undo history and mod pack; its limits; and its closing.

    python checks/tenfold_assistant.py [--scale 1] [--only growth|limits|closing]

Each job runs at both sizes in a fresh process, after a small one that loads the code. Its processor time and
the growth of its memory may be 15 times the usual. Then each stated limit of size, depth or number is passed,
and each text argument of each tool is given 4 million characters: the answer must come within four seconds of
processor time, and name the limit. Limits of time are left to the tests. Last, an assistant is closed in
mid-request, and must leave no thread or socket.
"""

import argparse
import io
import logging
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
import wave
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.assisting import Chatter, ask, assistant_on, calling, obliging, until
from support.chat_server import chat_server, in_turn
from support.desk import Desk
from support.internet import Internet
from support.modpacks import Modpack, game, mix, recipes, tag
from support.services import Answer

from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.job import Asker
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.voice.clips import from_wav
from gymcraft.assistant.voice.transcribing import advice_on
from gymcraft.providers.speech import SpeechError
from gymcraft.remote.data_packs import reload
from gymcraft.util.errors import GymCraftError
from gymcraft.web.chat_session import ChatSession

MOST_GROWTH = 15
NOISE = 4  # MiB; a smaller growth of memory counts as this
QUICK = 4.0  # seconds; some limits are known to be passed only when that much has been read
HUGE = "a " * 2_000_000


def conversation(pack, turns):
    """Each turn reads a config and answers at length, in a context of 150,000 characters. Then a restart."""
    pack.put("config/a.toml", "".join(f"value_{at} = {at}\n" for at in range(80)).encode())

    def script(messages):
        return "word " * 300 if messages[-1]["role"] == "tool" else calling("read_mod_config", path="a.toml")

    yield
    with chat_server(script, context=150_000) as model:
        for count in (turns, 1):
            with assistant_on(SimpleNamespace(folder=pack.root), model) as assistant:
                for _ in range(count):
                    assert ask(assistant, "what is in the config?").how == "done"
                    model.requests.clear()
                entries = assistant.conversation_store("terminal").current.entries
    assert len(entries) >= 5 * (turns + 1)


def undo_history(pack, requests):
    """Each request changes a config. The last 200 are kept, as by default, and are listed and undone."""
    config, pack.approves = pack.put("config/a.toml", b"value = 0\n"), True
    pack.set()
    yield
    for number in range(requests):
        pack.ok("write_mod_config", path="config/a.toml", key="value", value=number + 1)
        pack.questions.clear()
    pack.ok("undo", action="list")
    for _ in range(kept := min(requests, 200)):
        assert pack.ok("undo").startswith("Undid")
    assert config.read_bytes() == b"value = %d\n" % (requests - kept)


def mod_pack(pack, mods):
    """Each mod has 100 items and recipes and 3 configs, and every tenth a data pack."""
    pack.game_jar(game("1.21.1"))
    for number in range(mods):
        mod, chance = f"mod{number}", random.Random(number)
        items = [f"{mod}:gear_{at}" for at in range(100)]
        made = {each[len(mod) + 1 :]: mix(each, chance.choice(items), "#c:gears", "stick") for each in items}
        names = {f"item.{each.replace(':', '.')}": f"Gear {at}" for at, each in enumerate(items)}
        files = recipes(mod, **made) | tag("c:gears", *items[:5]) | {f"assets/{mod}/lang/en_us.json": names}
        pack.mod(mod, files)
        for side in ("client", "common", "server"):
            pack.put(f"config/{mod}-{side}.toml", b"value = 1\n")
        if number % 10 == 0:
            pack.pack(mod, recipes(mod, gear_0=mix(items[0], "egg")))
    pack.set()
    yield
    for _ in range(5):
        assert "egg" in pack.recipe("mod0:gear_0") and "Used in" in pack.lookup("mod0:gear_1")
        assert f"{100 * mods}" in pack.ok("search_jei", query="gear").replace(",", "")
        assert "gear" in pack.ok("search_jei", query="geer") and "mod0" in pack.ok("list_datapack")
        assert "raw material" in pack.ok("plan_crafting", item="mod1:gear_9", count=3).lower()
        assert "value" in pack.ok("read_mod_config", path="mod0-common") and pack.ok("list_configs")


JOBS = {conversation: (100, "turns"), undo_history: (200, "requests"), mod_pack: (100, "mods")}


def cost(job, size, folder):
    """Seconds of the processor, and the MiB by which the process grew at its largest."""
    process, peak, is_over = psutil.Process(), 0, threading.Event()

    def watch():
        nonlocal peak
        while True:
            peak = max(peak, process.memory_info().rss)
            if is_over.wait(0.05):
                return

    list(job(Modpack(folder / "warm"), 2))
    next(steps := job(Modpack(folder), size))
    memory, began = process.memory_info().rss, time.process_time()
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    next(steps, None)
    is_over.set()
    watcher.join()
    return time.process_time() - began, (max(peak, process.memory_info().rss) - memory) / 2**20


def growth(folder, scale):
    print("| Job | Sizes | Processor time | Memory |\n|---|---|---|---|")
    for job, (usual, unit) in JOBS.items():
        sizes, costs = [max(2, round(usual * scale)) * times for times in (1, 10)], []
        for size in sizes:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                costs.append(fresh.submit(cost, job, size, folder / f"{job.__name__}{size}").result())
        (seconds, memory), (more_seconds, more_memory) = costs
        name = job.__name__.replace("_", " ").capitalize()
        print(
            f"| {name} | {sizes[0]:,} and {sizes[1]:,} {unit} "
            f"| {seconds:.1f} s, {more_seconds:.1f} s (×{more_seconds / seconds:.1f}) "
            f"| {memory:.0f} MiB, {more_memory:.0f} MiB |",
            flush=True,
        )
        if max(more_seconds / seconds, more_memory / max(memory, NOISE)) > MOST_GROWTH:
            yield f"{name} grows faster than the job"


def tool_limits(desk):
    """Each is its name, the words that must come, and what passes it."""

    def put(name, text):
        (path := desk.box.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return name

    def call(tool, asker=desk.asker, **arguments):
        def attempt():
            desk.asker, desk.questions = asker, []
            text = desk.call(tool, **arguments).text
            return " ".join([text, *(each.reason for each in desk.questions)])

        return attempt

    def run(*commands, **more):
        return call("execute_commands", commands=list(commands), **more)

    guest, function = Asker("game", "Steve", is_guest=True), "data/a/function/{}.mcfunction".format
    yield "Commands in a batch", "at most 100", run(*["say hi"] * 101)
    yield "A command's length", "bytes too long to send", run("say " + "a" * 1446)
    yield "A guest's commands", "5 commands", run(*["time query day"] * 6, asker=guest)
    yield "A guest's sight", "32 blocks", call("scan_blocks", guest, radius=33)
    yield "A message", "2000 characters", call("send_chat_message", message="a" * 2001)
    yield "A scan's width", "129 blocks", call("scan_blocks", position=[0, 0, 0], to=[129, 0, 0])
    yield "A path", "240 characters", call("read_mod_config", path="a" * 241)
    for name, words, file, text in (
        ("A config", "1024 KiB", "big.toml", "#" * (2**20 + 1)),
        ("Nesting in JSON", "64 deep", "deep.json", "[" * 66 + "]" * 66),
        ("Nesting in TOML", "64 deep", "deep.toml", "a = " + "[" * 66 + "]" * 66),
        ("Nesting in YAML", "64 deep", "deep.yml", "".join(f"{' ' * at}a:\n" for at in range(66))),
        ("Values in YAML", "200000 values", "many.yml", f"a: &a {[0] * 500}\nb: [{', '.join(['*a'] * 500)}]"),
    ):
        yield name, words, call("read_mod_config", path=put(f"config/{file}", text), key="a")
    yield "A new config", "1024 KiB", call("write_mod_config", path="config/b.txt", content="a" * (2**20 + 1))
    yield "A pack's file", "256 KiB", call("write_datapack_file", path=function(0), content="#" * (2**18 + 1))
    yield (
        "Files in a call",
        "50 files",
        call("write_datapack_file", files={function(n): "" for n in range(51)}),
    )
    put("world/datapacks/p/pack.mcmeta", '{"pack": {"pack_format": 48, "description": ""}}')
    reload(desk.game.commands)
    put(f"world/datapacks/p/{function('big')}", "#" * (2**20 + 1))
    yield "A function to judge", "1 MiB", run("function a:big")
    put(f"world/datapacks/p/{function('many')}", "seed\n" * 100_001 + "function a:big")
    yield "Commands to judge", "too many commands", run("function a:many")
    put("world/datapacks/p/data/a/recipe/big.json", " " * (2**23 + 1))
    yield "A recipe's file", "skipped 1 unreadable", call("search_jei", query="torch")
    with pytest.MonkeyPatch.context() as patches:
        web, fetch = Internet(patches), call("fetch_web_page", url="mcmod.cn/a")
        yield "A search", "200 characters", call("web_search", query="a" * 201)
        yield "A web address", "2000 characters", call("fetch_web_page", url="mcmod.cn/" + "a" * 2000)
        for name, words, page in (
            ("A page", "5 MiB", "a" * (5 * 2**20 + 1)),
            ("A page's tags", "150,000 tags", "<br>" * 150_001),
            ("A page's depth", "150 deep", "<div>" * 151),
            ("A tag", "500,000 characters", "<a " + "a" * 600_000),
        ):
            web.put("mcmod.cn/a", page)
            yield name, words, fetch
        web.redirect("mcmod.cn/a", "/a")
        yield "Redirects", "5 times", fetch
        for tool in TOOLS.values():
            for name, arguments in huge_arguments(tool):
                yield f"{tool.name} {name}", None, call(tool.name, **arguments)


def huge_arguments(tool):
    """One at a time, beside those that it needs."""
    usual = {"commands": ["seed"], "message": "hi", "item": "torch", "query": "torch", "url": "mcmod.cn"}
    needed = {name: usual.get(name, "server.properties") for name in tool.schema["required"]}
    beside = {
        "write_mod_config": {"value": {"key": "motd"}, "content": {"path": "config/b.txt"}},
        "write_datapack_file": {"content": {"path": "data/a/function/a.mcfunction"}},
    }.get(tool.name, {})
    for name, field in tool.schema["properties"].items():
        shapes = {"string": [HUGE], "array": [[HUGE], HUGE.split()], "object": [{HUGE: ""}]}
        for huge in shapes.get(field.get("type"), ()):
            yield name, needed | beside.get(name, {}) | {name: huge}


def request_limits(box, model, assistant):
    def asking(text, *answers):
        def attempt():
            model.script = in_turn(*answers)
            assistant.conversation_store("terminal").begin()
            ending = ask(assistant, text)
            return f"{ending} after {assistant.conversation_store('terminal').current.entries[-3:]}"

        return attempt

    def saying(player, words, answer, *texts):
        def attempt():
            model.script = in_turn(answer)
            for text in texts:
                player.says(f"@ai {text}")
            with suppress(AssertionError):
                return player.sees(words)
            return "nothing of the kind"

        return words, attempt

    yield "A request", "20000 characters", asking("a" * 20_001)
    yield "Rounds", "how='rounds'", asking("hi", calling("list_structures"))
    yield (
        "Calls in a reply",
        "at most 32",
        asking("hi", Answer(calls=(("list_structures", "{}"),) * 33), "ok"),
    )
    flood = [{"choices": [{"delta": {"content": "a" * 1_000_000}}]}] * 9
    yield "A reply", "over 8000000 characters", asking("hi", flood)
    steve, alex = Chatter(box, "Steve"), Chatter(box, "Alex")
    with Listener(assistant):
        yield "A reply in the chat", *saying(steve, "4000 characters", "a" * 4001, "hi")
        harm = calling("execute_commands", commands=["kill @e"] * 100)
        yield "A question in the chat", *saying(steve, "too long to show", harm, "hi")
        steve.says("@ai stop")
        stall = Answer("hello there", ending="stall")
        yield "Waiting requests", *saying(steve, "Too many requests", stall, *["hi"] * 22)
        yield "A guest's requests", *saying(alex, "3 times a minute", stall, *["hi"] * 4)
    with wave.open(clip := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, 16_000, 0, "NONE", ""))
        wav.writeframes(bytes(2 * 16_000 * 61))
    yield "A recording", "60 seconds", lambda: from_wav(clip.getvalue())


@contextmanager
def sandbox(folder):
    from gymcraft.sandbox import Sandbox  # the jobs' processes do without it

    with Sandbox(folder, port=0, seed=1, size=64, realtime=False) as box, chat_server(obliging) as model:
        yield box, model


def limits(folder, _):
    stated, huge = {}, {}
    settings = {"safety__guests": ["Alex"], "game__toast": False}
    with sandbox(folder / "limits") as (box, model), assistant_on(box, model, **settings) as assistant:
        ask(assistant, "run seed")
        for cases in (
            request_limits(box, model, assistant),
            tool_limits(Desk(assistant.game, folder, box)),
        ):
            for name, words, attempt in cases:
                began = time.process_time()
                try:
                    answer = attempt()
                except (GymCraftError, SpeechError) as error:
                    answer = advice_on(error)["en"] if isinstance(error, SpeechError) else str(error)
                seconds = time.process_time() - began
                (stated if words else huge).setdefault(name, []).append(seconds)
                if seconds > QUICK or (words or "at most") not in answer:
                    yield f"{name}, after {seconds:.1f} s: {answer:.200}"
    print("| Input | Cases | Slowest refusal |\n|---|---|---|")
    for kind, times in (("Past a stated limit", stated), ("A huge argument", huge)):
        slowest = max(times, key=lambda name: max(times[name]))
        print(f"| {kind} | {sum(map(len, times.values()))} | {max(times[slowest]):.2f} s ({slowest}) |")


def closing_down(folder, _):
    def held():
        return threading.active_count(), len(psutil.Process().net_connections("all"))

    with sandbox(folder / "closing") as (box, model):
        steve, before = Chatter(box, "Steve"), held()
        with (
            assistant_on(box, model) as assistant,
            Listener(assistant),
            closing(ChatSession(assistant, "Steve", has_world=False)) as window,
        ):
            for retries in range(5):
                assistant.file.change({"model.retries": retries})
                steve.says("@ai run seed", then="Seed")
            with pytest.MonkeyPatch.context() as patches:
                Internet(patches).put("mcmod.cn/a", "<p>hello")
                Desk(assistant.game, folder).ok("fetch_web_page", url="mcmod.cn/a")
            model.script = in_turn(Answer("hello there", ending="stall"))
            model.requests.clear()
            steve.says("@ai hello")
            window.ask("hello")
            until(lambda: len(model.requests) == 2)
            busy = held()
        with suppress(AssertionError):  # the sandbox's and the model's ends are in this process too
            until(lambda: held() == before, seconds=5)
        after = held()
    print("| | Before | In mid-request | Closed |\n|---|---|---|---|")
    for name, *counts in zip(("Threads", "Sockets"), before, busy, after, strict=True):
        print(f"| {name} | {' | '.join(map(str, counts))} |")
        if counts[2] > counts[0]:
            yield f"{name} are left"


def main():
    parts = {"growth": growth, "limits": limits, "closing": closing_down}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the usual sizes")
    parser.add_argument("--only", choices=parts)
    arguments, faults = parser.parse_args(), []
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        for name in [arguments.only] if arguments.only else parts:
            os.environ |= {"GYMCRAFT_HOME": str(Path(folder, f"{name}-home")), "NO_PROXY": "127.0.0.1"}
            faults += parts[name](Path(folder), arguments.scale)
            print(flush=True)
    print(*(f"FAILED: {each}" for each in faults), sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
