import json
from pathlib import Path

import pytest
from support.console import Table
from support.game_data import FOLDER

import gymcraft
from gymcraft.env_server.server import EnvServer
from gymcraft.tasks.registry import TASKS

SCENES = Path(__file__).with_name("replies.txt").read_text("utf-8").split("\n\n")[1:]


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.split()[0])
def test_commands_do_and_say_what_the_game_does(scene):
    table, wrong = Table(), []
    for line in scene.splitlines():
        command, arrow, reply = line.partition(" =>")
        if command.startswith("wait "):
            table.wait(int(command[5:]))
        elif not arrow:
            table.must(command)
        elif (said := table(command).replace("\n", r"\n")) != reply[1:]:
            wrong.append(f"{command} => {said}")
    assert not wrong, "\n".join(wrong)


def test_replies_equal_those_of_real_servers():
    if not (file := FOLDER.parent / "samples" / "command-outputs.jsonl").exists():
        pytest.skip("the samples are not in ../shared")
    real = {each["command"]: each["output"] for each in map(json.loads, file.read_text("utf-8").splitlines())}
    table = Table()
    table.must("difficulty easy")
    for command in ("gamerule keepInventory true", "difficulty", "data -help", "give Steve filled_map"):
        assert table(command) == real[command].replace("\n", "")
    assert table("tp Steve 0 90 0") == real["tp Steve 0 90 0"]
    # These have not changed since the recorded version.
    same = ("clear", "difficulty", "effect", "fill", "forceload", "give", "help", "kill", "list", "say", "tp")
    for line in table.console.run("help").messages:
        assert line.split()[0][1:] not in same or line + "/" in real["help"] + "/", line


def test_players_and_the_log_hear_what_they_should():
    table = Table()
    table.must("scoreboard objectives add n dummy", "scoreboard players set Steve n 4", "time query day")
    parts = ["<", {"selector": "@p", "extra": [{"score": {"name": "*", "objective": "n"}}]}]
    parts += [{"translate": "%2$s%1$s", "with": [{"nbt": "Health", "entity": "@a"}, " 生命 "]}]
    table.must(f"tellraw @a {json.dumps(parts)}", "execute as Steve run say hi @a, a@b")
    assert [text for *_, text in table.host.shown] == ["<Steve4 生命 20.0f", "[Steve] hi Steve, a@b"]
    assert table.host.logged == [
        "[Rcon: Created new objective [n]]",
        "[Rcon: Set [n] for Steve to 4]",
        "[Not Secure] [Steve] hi Steve, a@b",
    ]


def test_forks_stop_at_the_games_limit():
    table = Table()
    table.must("summon cow", "summon cow", "gamerule maxCommandForkCount 100")
    assert table("execute " + "as @e " * 40 + "run seed") == "Maximum number of contexts (100) reached"


@pytest.mark.parametrize("task", TASKS)
def test_the_reset_option_sets_the_scene_of_any_task_for_one_episode(task):
    env, commands = (
        gymcraft.make(task),
        ["/tp @s ~ ~ ~ 90 0", "setblock ^ ^1 ^1 gold_block", "give @s diamond_axe"],
    )
    env.reset(seed=1)
    plain = env.state_hash()
    seen, _ = env.reset(seed=1, options={"commands": commands})
    agent = seen["gymcraft:self"]
    assert agent.yaw == 90 and env.level.cells_of("gold_block")[0] == (agent.x - 1.5, 65, agent.z - 0.5)
    changed, saved = env.state_hash(), env.snapshot()
    env.reset(seed=1)
    assert env.state_hash() == plain != changed
    env.restore(saved)
    assert env.state_hash() == changed


@pytest.mark.parametrize(
    ("commands", "cause"),
    [(["seed", "give @s diamnd"], "command 2, 'give @s diamnd', failed: Unknown item"), ("seed", "a list")],
)
def test_a_failing_command_fails_the_reset_by_name(commands, cause):
    with (
        EnvServer(["iron_mining"]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as env,
    ):
        with pytest.raises(gymcraft.BadInputError, match=cause):
            env.reset(options={"commands": commands})
        env.reset(options={"commands": ["execute as @e[type=cow] run kill @s"]})
