"""`--agent remote`: a game client plays a task."""

import json
import queue
import re
from concurrent.futures import Future
from threading import Thread

import pytest
from support.game_client import PATIENCE, GameClient

import gymcraft
from gymcraft.cli import main
from gymcraft.sandbox import task_server

OWN_TASK = """
from gymcraft.tasks import Task, goal
from gymcraft.tasks.options import max_ticks
from gymcraft.tasks.scene import Drop, Fill, meadow

TASK = Task(
    name="errand",
    version=1,
    summary="Fetch and break things.",
    prompt="Fetch the apple,\\nand break the poppy.",
    own_options=(max_ticks(2400),),
    scene=lambda options: meadow(
        8, 8, Drop("apple", 1, (3, 0, 0)), Fill("poppy", (0, 0, 2)), Fill("lava", (-2, -1, 0))
    ),
    goal=lambda options: (
        goal.milestone("apple", 1, goal.holds("apple")),
        goal.milestone("poppy", 2, goal.broken("poppy")),
        goal.milestone("diamond", 4, goal.holds("diamond")),
        goal.AGENT_DEAD,
    ),
)
"""


class Command:
    """A command line that runs on a thread, and waits for bots."""

    def __init__(self, line, capsys, notes):
        self._capsys, self._notes, self._code = capsys, notes, Future()
        Thread(target=self._run, args=([*line.split(), "--java-port", "0"],), daemon=True).start()

    def _run(self, arguments):
        try:
            main(arguments)
        except SystemExit as stop:
            self._code.set_result(stop.code)
        except BaseException as error:
            self._code.set_exception(error)

    def wait_for_note(self, pattern):
        while not (found := re.search(pattern, self._notes.get(timeout=PATIENCE))):
            pass
        return found

    def port(self):
        return int(self.wait_for_note(r"Waiting on 127\.0\.0\.1:(\d+) ")[1])

    def output(self):
        assert self._code.result(PATIENCE) == 0
        return self._capsys.readouterr().out

    def result(self):
        return json.loads(self.output())


@pytest.fixture
def launch(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "errand.py").write_text(OWN_TASK, encoding="utf-8")
    monkeypatch.setattr(task_server, "PROMPT_DELAY_TICKS", 2)
    monkeypatch.setattr(task_server, "REJOIN_TICKS", 4)
    notes = queue.SimpleQueue()
    for module in ("run_remote", "evaluate_sweep"):
        monkeypatch.setattr(f"gymcraft.cli.commands.{module}.print_note", notes.put)
    return lambda line: Command(line, capsys, notes)


def words_of(component):
    if isinstance(component, dict):
        return " ".join(map(words_of, component.values()))
    return " ".join(map(words_of, component)) if isinstance(component, list) else str(component)


def prompt_of(client):
    return words_of(
        client.wait_for("system_chat", lambda fields: "task_state: " in words_of(fields))["content"]
    )


def walk(client, x, z):
    client.send("position", x=x, y=64.0, z=z, onGround=True)


def break_poppy(client):
    client.send("block_dig", status=0, location={"x": 0, "y": 64, "z": 2}, face=1, sequence=1)


def test_a_bot_is_judged_by_the_world_and_gains_nothing_by_commands(launch):
    run = launch("run errand.py --agent remote --json")
    port = run.port()
    with GameClient(port, "Alex") as bot:
        prompt = prompt_of(bot)
        assert "GymCraft" in prompt
        assert "Fetch the apple, and break the poppy." in prompt
        for command in ("give @s diamond", "gamemode creative", "op Alex", "execute run give @s diamond"):
            bot.send("chat_command", command=command)
        diamond = {"itemCount": 1, "itemId": 805, "addedComponentCount": 0, "removedComponentCount": 0}
        bot.send("set_creative_slot", slot=36, item=diamond | {"components": [], "removeComponents": []})
        for name in ("Alex", "Other"):
            with GameClient(port, name) as second:
                assert "being played by Alex" in words_of(second.kick_reason)
        break_poppy(bot)
        walk(bot, 3.5, 0.5)
        bot.wait_for("collect")
    result = run.result()
    assert (result["reason"], result["message"]) == ("agent_stopped", "Alex left the game (Disconnected)")
    assert (sorted(result["milestones"]), result["reward"]) == (["apple", "poppy"], 3)
    assert result["score"] == pytest.approx(101 ** (2 / 3) - 1)


def test_a_bot_comes_back_to_its_body_as_time_has_passed(launch, monkeypatch):
    monkeypatch.setattr(task_server, "REJOIN_TICKS", 1200)
    run = launch("run errand.py --agent remote --goal apple")
    port = run.port()
    with GameClient(port, "Alex") as bot:
        walk(bot, 0.5, -3.5)
    run.wait_for_note("may join again")
    with GameClient(port, "Other") as other:
        assert not other.is_connected
    with GameClient(port, "Alex") as again:
        assert (again.entity_id, again.position) == (bot.entity_id, (0.5, 64, -3.5))
        walk(again, 3.5, 0.5)
        assert "The episode has ended. Success" in words_of(again.wait_for_kick())
    assert re.search(r"\nSuccess\nreward 1 . \d+ ticks? \(", run.output())


def test_leaving_does_not_escape_death(launch, monkeypatch):
    monkeypatch.setattr(task_server, "REJOIN_TICKS", 1200)
    run = launch("run errand.py --agent remote --json")
    with GameClient(run.port()) as bot:
        walk(bot, -1.5, 0.5)  # over the lava
    result = run.result()
    assert (result["reason"], result["message"]) == ("failure", "agent_dead")


def test_the_scene_and_the_facts_are_those_of_any_agent(launch):
    with gymcraft.make("build") as env:
        _, info = env.reset(seed=7, options={"size": 32})
    run = launch("run build --agent remote --seed 7 --option size=32 --json")
    with GameClient(run.port()) as bot:
        facts, _ = json.JSONDecoder().raw_decode(prompt_of(bot).partition("task_state: ")[2])
        slots = bot.last("window_items")["items"]
    blueprint = {(*cell, block) for block, cells in facts["goal"]["blueprint"].items() for cell in cells}
    assert blueprint == {(c["x"], c["y"], c["z"], c["block"]) for c in info["goal"]["blueprint"]}
    assert (facts["bounds"], facts["max_ticks"]) == (info["bounds"], 6000)
    assert [slot["itemCount"] for slot in slots[36:42]] == [0, 32, 32, 16, 1, 1]
    assert "score" not in run.result()


def test_the_seconds_count_from_the_join(launch):
    run = launch("run errand.py --agent remote --max-seconds 0.5")
    with GameClient(run.port()) as bot:
        assert "Out of time" in words_of(bot.wait_for_kick())
    assert "0 of 3 achievements, score 0.0" in run.output()


def test_a_sweep_scores_a_bot_that_joins_again_for_each_seed(launch, tmp_path):
    line = "eval errand.py --agent remote --seeds 0-1 --option max_ticks=20 --out runs --json"
    sweep = launch(line)
    port = sweep.port()
    for seed in range(2):
        with GameClient(port) as bot:
            if seed:
                break_poppy(bot)
            assert "Out of ticks" in words_of(bot.wait_for_kick())
    summary = sweep.result()
    assert summary["scores"][0]["score"] == pytest.approx(51 ** (1 / 3) - 1)
    rows = map(json.loads, (tmp_path / "runs/results.jsonl").read_text(encoding="utf-8").splitlines())
    assert [(row["ticks"], row["milestones"]) for row in rows] == [(20, []), (20, ["poppy"])]
    assert launch(line).result() == summary


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("run duel --agent remote", "one bot, and duel has 2 agents"),
        ("run navigate --agent remote --option entity_type=zombie", "cannot be a minecraft:zombie"),
        ("run navigate --agent remote --max-steps 5", "limit it with --max-seconds"),
        ("run navigate --agent remote --trace t.jsonl", "--trace does not work"),
        ("run navigate --agent remote --gif t.gif", "--gif does not work"),
        ("run navigate --agent remote --watch", "--watch does not work"),
        ("run --agent remote --from t.jsonl", "--from does not work"),
        ("run navigate --agent remote --connect x", "--connect does not work"),
        ("run duel --other-agent remote", "cannot be --other-agent"),
        ("run navigate --java-port 0", "--java-port needs --agent remote"),
        ("eval navigate --agent remote --agent random --seeds 0 --out o", "a command of its own"),
        ("eval navigate --agent remote --workers 2 --seeds 0 --out o", "one episode at a time"),
    ],
)
def test_what_a_bot_cannot_do_is_refused(line, reason, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    assert stop.value.code
    assert reason in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
