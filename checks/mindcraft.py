"""Has Mindcraft, with a scripted model, do one of its own tasks, use its skills, and play `survival`.

uv run python checks/mindcraft.py CHECKOUT [--only task|skills|survival] [--logs DIR]

CHECKOUT is an installed Mindcraft with its default settings, and `node` must be on the path; see
docs/game-clients.md. Mindcraft writes to its folder bots/, and needs the port 8080 of localhost. It reports
success by itself, so every verdict here comes from the server. Needs Linux or macOS, and a few minutes.
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from gymcraft.sandbox import Sandbox

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.chat_server import chat_server, completion

BOT = "gymcraft_check"
SEED = 1  # starts among spruces
MIND_SERVER_PORT = 8080  # its agents connect to this one, whatever the settings say
LOCAL_SETTINGS = {
    "host": "127.0.0.1", "auth": "offline", "language": "en", "speak": False, "render_bot_view": False,
    "allow_insecure_coding": False, "mindserver_port": MIND_SERVER_PORT,
}  # fmt: skip
MODES = (
    "self_preservation", "unstuck", "cowardice", "self_defense", "hunting", "item_collecting",
    "torch_placing", "elbow_room", "idle_staring", "cheat",
)  # fmt: skip

CARRIES = "if items entity @s container.*"
CHEST, IN_CHEST = "setblock 3 80 0 chest", "if items block 3 80 0 container.*"
BED = "setblock 3 80 0 red_bed[part=foot,facing=east]", "setblock 4 80 0 red_bed[part=head,facing=east]"
IS_DAY = 'if predicate {condition:"time_check",period:24000,value:{min:0,max:12000}}'

# What Mindcraft is told, a condition of `execute` that must then hold, and the commands that prepare it.
SKILLS = [
    ("!goToCoordinates(6, 80, 6, 0.5)", "positioned 6.5 80 6.5 if entity @s[distance=..1.5]"),
    ('!collectBlocks("birch_log", 2)', f"{CARRIES} birch_log[count=2]", "fill 4 80 0 4 81 0 birch_log"),
    ('!craftRecipe("birch_planks", 1)', f"{CARRIES} birch_planks[count=4]", "give @s birch_log"),
    ('!placeHere("gold_block")', "if block 0 80 0 gold_block", "give @s gold_block"),
    ('!equip("iron_helmet")', "if items entity @s armor.head iron_helmet", "give @s iron_helmet"),
    ('!putInChest("stick", 3)', f"{IN_CHEST} stick[count=3]", CHEST, "give @s stick 5"),
    (
        '!takeFromChest("bone", 2)',
        f"{IN_CHEST} bone[count=3] {CARRIES} bone[count=2]",
        CHEST,
        "item replace block 3 80 0 container.4 with bone 5",
    ),
    ('!discard("flint", 2)', "if items entity @e[type=item] contents flint[count=2]", "give @s flint 2"),
    ('!givePlayer("Steve", "emerald", 1)', "if items entity Steve container.* emerald", "give @s emerald"),
    ('!consume("golden_apple")', f"{CARRIES} golden_apple[count=1]", "give @s golden_apple 2"),
    ('!attack("cow")', f"{CARRIES} beef", "give @s iron_sword", "summon cow 4 80 0"),
    ('!activate("oak_trapdoor")', "if block 3 80 0 oak_trapdoor[open=true]", "setblock 3 80 0 oak_trapdoor"),
    ("!digDown(2)", "if block 0 78 0 air", "fill -1 76 -1 1 79 1 dirt"),
    ("!goToBed", IS_DAY, *BED, "time set midnight", "gamerule playersSleepingPercentage 50"),
    (
        '!smeltItem("raw_iron", 1)',
        f"{CARRIES} iron_ingot",
        "setblock 3 80 0 furnace",
        "give @s raw_iron",
        "give @s coal",
    ),
]


def refuse_unsafe_start(checkout):
    script = "import settings from './settings.js'; console.log(JSON.stringify(settings))"
    settings = json.loads(
        subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=checkout)
    )
    if changed := [name for name, value in LOCAL_SETTINGS.items() if settings.get(name) != value]:
        sys.exit(f"settings.js must have the default {', '.join(changed)}, so that Mindcraft stays local")
    try:
        socket.create_server(("localhost", MIND_SERVER_PORT)).close()
    except OSError:
        sys.exit(f"Mindcraft needs the port {MIND_SERVER_PORT}, which is taken")


def next_command(has, with_smelting):
    """The scripted model's way to a stone pickaxe, and on to charcoal. None once it is there."""
    wood = has.get("spruce_log", 0) * 4 + has.get("spruce_planks", 0)
    if not has.get("wooden_pickaxe"):
        if wood < 3 + 4 * (not has.get("crafting_table")) + 4 * (not has.get("stick")):
            return '!collectBlocks("spruce_log", 3)'
        if has.get("spruce_log"):
            return f'!craftRecipe("spruce_planks", {has["spruce_log"]})'
        if not has.get("stick"):
            return '!craftRecipe("stick", 2)'
        return f'!craftRecipe("{"wooden_pickaxe" if has.get("crafting_table") else "crafting_table"}", 1)'
    stone = has.get("cobblestone", 0)
    if not has.get("stone_pickaxe"):
        return '!craftRecipe("stone_pickaxe", 1)' if stone >= 3 else f'!collectBlocks("stone", {3 - stone})'
    if not with_smelting or has.get("charcoal"):
        return None
    if has.get("spruce_log", 0) < 2:
        return '!collectBlocks("spruce_log", 2)'
    if not has.get("furnace"):
        return '!craftRecipe("furnace", 1)' if stone >= 8 else f'!collectBlocks("stone", {8 - stone})'
    return '!smeltItem("spruce_log", 1)'


class Model:
    """Answers by the inventory that Mindcraft's prompt lists, once it has been given a goal."""

    def __init__(self, with_smelting=False):
        self.with_smelting = with_smelting
        self.greeted, self.has_goal, self.is_done = threading.Event(), threading.Event(), threading.Event()
        self.may_act = lambda: True
        self.has_restarted = False

    def __call__(self, request):
        return 200, completion(self._reply([message["content"] for message in request["messages"]]))

    def _reply(self, texts):
        if len(texts) == 1:
            return "Nothing to remember."
        self.has_restarted |= any("Agent process restarted" in text for text in texts[1:])
        if texts[-1].startswith("GymCraft: ") and "task_state: " in texts[-1]:
            return '!goal("Reach achievements.")'
        if any("You are self-prompting" in text for text in texts[1:]):
            self.has_goal.set()
        if not self.has_goal.is_set():
            self.greeted.set()
            return "Hello."
        if not self.may_act():
            return "!stats"
        inventory = texts[0].partition("\nINVENTORY")[2].partition("WEARING")[0]
        has = {item: int(count) for item, count in re.findall(r"- (\w+): (\d+)", inventory)}
        if command := next_command(has, self.with_smelting):
            return command
        if self.has_restarted:
            self.is_done.set()
        return "!stay(1)"


@contextmanager
def mindcraft(checkout, log, port, model, *arguments, modes=None):
    with chat_server(None) as server, tempfile.TemporaryDirectory() as folder, log.open("wb") as output:
        server.routes["/v1/chat/completions"] = model
        service = {"api": "vllm", "model": "scripted", "url": server.url}
        profile = {"name": BOT, "model": service, "embedding": "none", "cooldown": 300}
        path = Path(folder, "profile.json")
        path.write_text(json.dumps(profile | ({"modes": modes} if modes else {})), encoding="utf-8")
        command = ["node", "main.js", "--profiles", path, *arguments]
        environment = {"PATH": os.environ["PATH"], "MINECRAFT_PORT": str(port)}
        with subprocess.Popen(
            command, cwd=checkout, env=environment, stdout=output, stderr=output, start_new_session=True
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # its agent is a process of its own


@contextmanager
def sandbox():
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox(folder, port=0, java_port=0, seed=SEED, size=64) as box,
    ):
        yield box


def wait_until(is_true, seconds):
    deadline = time.monotonic() + seconds
    while not is_true():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def holds(box, condition):
    return bool(box.run(f"execute as {BOT} at @s {condition}").result)


def check_task(checkout, logs):
    """Mindcraft sets its task up as an operator. It then loses that right, or it would clear the evidence."""
    model = Model()
    arguments = "--task_path", "tasks/single_agent/crafting_train.json", "--task_id", "crafting_stone_pickaxe"
    with sandbox() as box:
        box.join("Steve").leave()
        assert box.run(f"op {BOT}").ok
        is_set_up = threading.Event()
        model.may_act = is_set_up.is_set
        with mindcraft(checkout, logs / "task.log", box.java_port, model, *arguments) as process:
            server_log = box.folder / "logs" / "latest.log"
            assert wait_until(lambda: "Teleported" in server_log.read_text("utf-8"), 60), "no set-up"
            assert box.run(f"deop {BOT}").ok
            is_set_up.set()
            began = time.monotonic()
            has_pickaxe = wait_until(lambda: holds(box, "if items entity @s container.* stone_pickaxe"), 400)
            seconds = time.monotonic() - began
            with suppress(subprocess.TimeoutExpired):
                process.wait(30 if has_pickaxe else 0)
    agrees = "Task finished: Task successful" in (logs / "task.log").read_text("utf-8", "replace")
    print(f"crafting_stone_pickaxe, {seconds:.0f} s: by the server {has_pickaxe}, by Mindcraft {agrees}")
    return has_pickaxe and agrees


def check_skills(checkout, logs):
    model, verdicts = Model(), []
    modes = dict.fromkeys(MODES, False)  # or they would interrupt the skills
    with sandbox() as box, mindcraft(checkout, logs / "skills.log", box.java_port, model, modes=modes):
        assert model.greeted.wait(60), "Mindcraft did not join"
        steve = box.join("Steve")
        box.run("gamerule doMobSpawning false")
        for skill, condition, *preparation in SKILLS:
            steve.chat("!stop")
            time.sleep(1.5)
            for command in (
                "time set day", "fill -9 79 -9 9 83 9 glass", "fill -8 80 -8 8 83 8 air",
                "kill @e[type=item]", "clear @a", "tp Steve -5.5 80 0.5", "tp @s 0.5 80 0.5",
                *preparation,
            ):  # fmt: skip
                box.run(f"execute as {BOT} run {command}")
            time.sleep(1)
            assert not holds(box, condition), f"{condition} holds before {skill}"
            steve.chat(skill)
            verdicts.append(wait_until(lambda condition=condition: holds(box, condition), 30))
            print(f"{'works' if verdicts[-1] else 'FAILS'}: {skill}", flush=True)
            said = [line.text for line in steve.screen()]
            if not verdicts[-1]:
                print(*said, box.run(f"data get entity {BOT} Inventory").reply, sep="\n")
    return all(verdicts)


def check_survival(checkout, logs):
    """Mindcraft restarts after it has smelted, and so must get its body back."""
    model = Model(with_smelting=True)
    line = f"run survival --agent remote --java-port 0 --seed {SEED} --max-seconds 500 --json"
    notes = logs / "survival-server.log"
    command = [sys.executable, "-m", "gymcraft", *line.split()]
    with notes.open("wb") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as run:
        try:
            assert wait_until(lambda: "Waiting on" in notes.read_text("utf-8"), 600), "the task did not start"
            port = re.search(r"127\.0\.0\.1:(\d+)", notes.read_text("utf-8"))[1]
            with mindcraft(checkout, logs / "survival.log", port, model):
                wait_until(lambda: model.is_done.is_set() or run.poll() is not None, 600)
            result = json.loads(run.communicate(timeout=120)[0])
        finally:
            run.kill()
    print(f"survival: {result['reason']} after {result['ticks']} ticks, score {result['score']:.2f}")
    print(f"  {', '.join(result['milestones'])}")
    has_rejoined = notes.read_text("utf-8").count("joined the game") > 1
    return has_rejoined and {"make_stone_pickaxe", "place_furnace"} <= set(result["milestones"])


def main():
    checks = {"task": check_task, "skills": check_skills, "survival": check_survival}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--only", choices=checks)
    parser.add_argument("--logs", type=Path, help="a folder for Mindcraft's output")
    arguments = parser.parse_args()
    refuse_unsafe_start(arguments.checkout)
    logs = arguments.logs or Path(tempfile.mkdtemp(prefix="mindcraft-"))
    logs.mkdir(parents=True, exist_ok=True)
    names = [arguments.only] if arguments.only else list(checks)
    if failed := [name for name in names if not checks[name](arguments.checkout, logs)]:
        sys.exit(f"failed: {', '.join(failed)}; Mindcraft's output is in {logs}")


if __name__ == "__main__":
    main()
