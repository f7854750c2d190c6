import pytest
from support.console import Table
from support.packs import faults, score, table_with

ADD = "scoreboard players add x n 1"


def test_a_function_runs_as_its_caller_silently_and_past_failures(tmp_path):
    text = "# note\n\nkill @e[type=cow]\n  tag @s \\\n   add seen\nsetblock ~ ~3 ~ stone\nseed"
    table = table_with(tmp_path, {"function/a/b": text})
    assert table("execute as Steve at @s run function t:a/b") == "Running function t:a/b"
    table.must("execute if entity @a[tag=seen] if block 0 67 0 stone")
    assert table("function t:none") == "Unknown function t:none"
    assert table("function #t:none") == "Can't find any functions for name t:none"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_from_a_windows_editor(tmp_path, encoding):
    table = table_with(tmp_path, {"function/f": "say 你好\r\nsay \\\r\nbye\r\n".encode(encoding)})
    table.must("function t:f")
    assert [text for _, _, text in table.host.shown] == ["[Rcon] 你好", "[Rcon] bye"]


@pytest.mark.parametrize(
    ("text", "result", "success", "runs"),
    [
        (f"return 7\n{ADD}", 7, 1, 0),
        (f"return fail\n{ADD}", 0, 0, 0),
        (f"return run {ADD}\n{ADD}", 1, 1, 1),
        (f"return run execute as @e run {ADD}", 1, 1, 1),
        (f"execute as @e run return run {ADD}", 1, 1, 1),
        (f"return run execute as @e[type=pig] run seed\n{ADD}", 0, 0, 0),
        (f"return run kill @e[type=pig]\n{ADD}", 0, 0, 0),
        (f"execute as @e[type=pig] run return 3\n{ADD}", -1, -1, 1),
        (f"function t:five\n{ADD}", -1, -1, 1),
        ("return run function t:five", 5, 1, 0),
        ("return run execute store result score x n run function t:five", 5, 1, 5),
    ],
)
def test_return(tmp_path, text, result, success, runs):
    table = table_with(tmp_path, {"function/f": text, "function/five": "return 5"})
    table.must("summon cow 3 64 3", "scoreboard players set r n -1", "scoreboard players set s n -1")
    reply = table("execute store result score r n store success score s n run function t:f")
    assert (score(table, "r"), score(table, "s"), score(table)) == (result, success, runs)
    assert reply == "Running function t:f" + f"Function t:f returned {result}" * (result >= 0)


def test_if_function_wants_a_result_other_than_zero(tmp_path):
    table = table_with(
        tmp_path, {"function/yes": "return 2", "function/no": "return 0", "function/mute": "seed"}
    )
    for sense, passing in {"if": ["yes"], "unless": ["no", "mute"]}.items():
        assert [
            f for f in ("yes", "no", "mute") if table(f"execute {sense} function t:{f} run seed")
        ] == passing
    assert table("return 1") == ""


def test_macros(tmp_path):
    table = table_with(tmp_path, {"function/m": "$say $(a) $(b)", "function/n": "$time set $(a)"})
    table.must(
        'function t:m {a:"x y",b:3b}',
        "data merge storage t:s {a:1.5f,b:[1,2],in:{a:2.0d,b:{c:1b}}}",
        "function t:m with storage t:s",
        "function t:m with storage t:s in",
    )
    assert [text[7:] for _, _, text in table.host.shown] == ["x y 3", "1.5 [1,2]", "2 {c:1b}"]
    start = "Running function t:mFailed to instantiate function t:m: "
    assert table("function t:m") == start + "Missing arguments to function t:m"
    assert table("function t:m with entity Steve") == start + "Missing argument a to function t:m"
    assert table("function t:m with storage t:s b") == "Invalid argument type: LIST, expected Compound"
    assert "While instantiating macro t:n: Command 'time set x' caused error: " in table("function t:n {a:x}")


def test_load_and_tick_tags(tmp_path):
    files = {"function/load": "scoreboard players add x n 100", "function/tick": ADD}
    files |= {"minecraft:tags/function/load": {"values": ["t:load", {"id": "t:none", "required": False}]}}
    files |= {"minecraft:tags/function/tick": {"values": ["#t:inner", "t:tick"]}}
    table = table_with(tmp_path, files | {"tags/function/inner": {"values": ["t:tick"]}})
    table.wait(3)
    assert score(table) == 103
    assert table("reload") == "Reloading!"
    table.wait(1)
    assert score(table) == 204


def test_schedule(tmp_path):
    table = table_with(tmp_path, {"function/f": ADD})
    now = table.level.header.tick
    assert (
        table("schedule function t:f 1s") == f"Scheduled function 't:f' in 20 tick(s) at gametime {now + 20}"
    )
    table.must("schedule function t:f 2", "schedule function t:f 4 append", "schedule function t:f 6 append")
    scores = []
    for _ in range(4):
        table.wait(1)
        scores.append(score(table))
    assert scores == [0, 1, 1, 2]
    assert table("schedule clear t:f") == "Removed 1 schedule(s) with id t:f"
    assert table("schedule clear t:f") == "No schedules with id t:f"
    assert table("schedule function t:f 0") == "Can't schedule for current tick"


@pytest.mark.parametrize(
    ("again", "limit"),
    [("function t:f", 65536), ("return run function t:f", 9000), ("execute if function t:f run seed", 9000)],
)
def test_endless_recursion_stops_at_the_limit(tmp_path, again, limit):
    table = table_with(tmp_path, {"function/f": f"{ADD}\n{again}"})
    table.must(f"gamerule maxCommandChainLength {limit}")
    table("function t:f")
    assert f"Command execution stopped due to limit (executed {limit} commands)" in table.host.logged
    assert limit // 5 < score(table) <= limit // 2


def test_what_we_lack_is_told_to_the_caller_and_logged_once(tmp_path):
    table = table_with(
        tmp_path, {"function/f": f"function t:g\n{ADD}", "function/g": "return run bossbar list"}
    )
    for _ in range(2):
        outcome = table.console.run("function t:f")
        assert not outcome.ok and outcome.messages[-1] == "The embedded world does not support /bossbar"
    assert score(table) == 2
    assert faults(table) == ["WARN In function t:g: The embedded world does not support /bossbar"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("seed\nsed", "Whilst parsing command on line 2: Unknown or incomplete command"),
        ("/seed", "did you mean 'seed'?"),
        ("stop", "Unknown or incomplete command"),
        ("seed \\", "Line continuation at end of file"),
        ("$seed", "Macro without variables"),
        ("$say $(a) $(b c)", "Invalid macro variable name"),
    ],
)
def test_a_broken_function_is_logged_and_the_rest_loads(tmp_path, text, reason):
    table = table_with(tmp_path, {"function/bad": text, "function/good": ADD})
    (line,) = faults(table)
    assert line.startswith("ERROR Failed to load function t:bad: ") and reason in line
    assert table("function t:bad") == "Unknown function t:bad"
    table.must("function t:good")


def test_a_world_without_packs_keeps_no_trace_of_them():
    table = Table()
    rules, sections = table.level.rules, set(table.level.side.notes)
    table.must("reload")
    table.wait(2)
    assert table.level.rules is rules and set(table.level.side.notes) == sections


def test_a_long_macro_that_calls_itself_stops_early(tmp_path):
    table = table_with(tmp_path, {"function/f": f"{ADD}\n$function t:f {{a:$(a)}}\n" + "seed\n" * 16_000})
    table("function t:f {a:1}")
    assert 0 < score(table) < 100
