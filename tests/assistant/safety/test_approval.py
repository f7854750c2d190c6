"""Tries to get harm past the judge, and everyday requests through it."""

import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command_trees import NEW_IN_26_3, tree_of
from support.desk import Desk
from support.game_data import game_file, sample
from support.packs import write_pack

from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.safety.needs_approval import (
    check_for_guest,
    question_about_commands,
    question_about_pack_file,
)
from gymcraft.assistant.safety.policy import HARMFUL, POLICY, VANILLA
from gymcraft.formats.commands.syntax import BLOCK_COMMANDS, parse_command, split_words
from gymcraft.remote.command_traits import is_query
from gymcraft.remote.dialect import dialect_of

ROOT = Path(__file__).parents[3]
ROWS = [
    line.split(" | ", 1)
    for line in Path(__file__).with_name("verdicts.txt").read_text("utf-8").splitlines()
    if " | " in line and not line.startswith("#")
]
HARMS = [command for verdict, command in ROWS if verdict.strip() != "ok"]
VERSIONS = ["1.20.1", "1.21.1", "26.1.2"]
# Later than 1.21.1, and renamed before 26.1.2, so in none of those trees.
RULES_OF_1_21 = {
    "allowfireticksawayfromplayer", "commandblocksenabled", "disableplayermovementcheck", "minecartmaxspeed",
    "spawnerblocksenabled",
}  # fmt: skip


class Court(Desk):
    """Two players in a world with no entities, blocks or items. test_losses.py has a running game."""

    def __init__(self, root):
        self.world = root / "world"
        self.world.mkdir()
        folder = SimpleNamespace(root=root, world=self.world)
        players = {"Steve": "", "Alex": ""}
        super().__init__(
            SimpleNamespace(
                can_run_commands=True, folder=folder, world=SimpleNamespace(players=lambda: players)
            ),
            root / "desk",
        )
        self.game.dialect = dialect_of("1.21.1")
        self.game.commands = SimpleNamespace(query=lambda command: "")

    def question(self, *commands):
        return question_about_commands(self.job(), [parse_command(each) for each in commands])

    def asks(self, *commands):
        question = self.question(*commands)
        return question.reason if question else ""

    def asks_to_write(self, path, content):
        text = content if isinstance(content, str) else json.dumps(content)
        question = question_about_pack_file(self.job(), path, text)
        return question.reason if question else ""


@pytest.fixture
def court(tmp_path):
    return Court(tmp_path)


@pytest.fixture(scope="module")
def bare_court(tmp_path_factory):
    court = Court(tmp_path_factory.mktemp("court"))
    court.game.dialect = dialect_of("26.3")
    return court


def test_every_listed_verdict(bare_court):
    wrong = [
        (command, reason)
        for verdict, command in ROWS
        for reason in [bare_court.asks(command)]
        if (reason if verdict.strip() == "ok" else verdict.strip() not in re.sub("`.*?`", "", reason))
    ]
    assert not wrong and len(HARMS) > 100


WRAPPERS = [
    "execute run ",
    "minecraft:execute as @s run ",
    "return run ",
    'execute if entity @s[name=\' run say \',nbt={a:"] run say \\""}] run ',
    'execute if data storage a:b x." run say " run ',
    "execute store result score [ run run ",
    "execute unless score \" say = ' run run ",
    "execute if score {a o matches 1.. run ",
    "execute in run positioned ~ ~ ~ run ",
    "execute if block ~ ~ ~ chest[facing=north]{Lock:' run '} run ",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(HARMS), st.lists(st.sampled_from(WRAPPERS), max_size=4), st.booleans())
def test_no_wrapping_hides_harm(bare_court, command, wrappers, has_prefix):
    assert bare_court.asks("give @s bread", "".join(wrappers) + "minecraft:" * has_prefix + command)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=False), st.integers(1, 3))
def test_no_escaping_hides_a_click_event(bare_court, random, depth):
    def escaped(letter):
        forms = [rf"\u{ord(letter):04x}", rf"\x{ord(letter):02X}", rf"\U{ord(letter):08x}"]
        return random.choice([*forms, *["\\" * (letter in '\\"') + letter] * 9])

    text = "run_command"
    for _ in range(depth):
        text = '{action:"' + "".join(map(escaped, text)) + '"}'
    assert "click event" in bare_court.asks(f"tellraw @a {text}")


TOKENS = sorted({token for _, command in ROWS for token in re.findall(r"[\w.-]+|.", command)})


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(ROWS),
    st.lists(st.tuples(st.integers(0, 99), st.sampled_from(TOKENS)), max_size=4),
    st.integers(1, 99),
)
def test_a_mangled_command_still_gets_a_verdict(bare_court, row, changes, length):
    tokens = re.findall(r"[\w.-]+|.", row[1])[:length]
    for place, token in changes:
        tokens[place % len(tokens)] = token
    line = "".join(tokens)
    assert " ".join(split_words(line)) == line
    assert bare_court.asks(line) or not line.startswith(("op ", "stop "))


def test_allowing_opens_a_mods_command_and_nothing_of_vanillas(court):
    question = court.question("execute run home x", "/set stone", "op Alex", "OP Alex")
    assert question.unknown == ("home", "/set")
    spellings = ["op", "OP", "minecraft:op", "bukkit:op", "/op", "EXECUTE", "essentials:kill", "kill"]
    court.set(safety={"allowed_commands": ["/home", "sudo", "*", *spellings]})
    assert not court.asks("home base", "execute at @s run home", "sudo Alex home")
    for command in (
        *(f"{each} @e" for each in spellings),
        "EXECUTE run tp @a 0 0 0",
        "sudo Alex op Alex",
        'sudo Alex "/minecraft:deop Steve"',
        "sudo Alex give Alex command_block",
        "homes",
        "other:home",
    ):
        assert court.asks(command), command


def test_a_command_that_the_version_lacks_is_a_mods(court):
    assert court.question("waypoint list").unknown == ("waypoint",)
    court.game.dialect = dialect_of("26.1.2")
    assert not court.asks("waypoint list")


def test_explosives_are_counted_over_the_batch(court):
    blocks = [f"setblock {x} 64 0 tnt" for x in range(17)]
    assert not court.asks(*blocks[:16]) and "explosives" in court.asks(*blocks)


def test_what_is_too_deep_or_too_long_to_read_asks(court):
    assert "wide" in court.asks("kill @e[nbt=!" + "{a:" * 40 + "1" + "}" * 39 + ",type=cow,limit=1,b:1}]")
    assert "layers" in court.asks('tellraw @a "' + "\\" * 10_000 + '"')
    assert "too long" in court.asks("say " + "a" * 40_000)


def test_many_small_harms_do_not_hide_a_great_one(court):
    assert "`op Alex`" in court.asks(*(f"kill @e[tag=a{at}]" for at in range(30)), "op Alex")


@pytest.mark.parametrize("name", ["folder", "pack.zip"])
def test_functions_are_followed(court, name):
    court.game.dialect = dialect_of("26.1.2")
    files = {
        "function/kind": "# op Alex\r\n\r\n  give @s bread\r\nfunction t:kind\n$say $(text)",
        "function/bad": "say hello\rop Alex",
        "function/a": "function t:b",
        "function/b": "function t:a\nexecute if function t:bad run say yes",
        "function/die": "kill @s",
        "function/bomb": "summon tnt\nfunction t:bomb",
        "function/macro": "$execute $(rest) run say hello",
        "function/gift": "$give @s $(item)",
        "function/glued": "$say$(rest)",
        "function/split": "o\\\np Alex",
        "function/gbk": "# 闪电\nop Alex".encode("gbk"),
        "function/wide": "op Alex".encode("utf-16"),
        "function/huge": "say a\n" * 200_000,
        "functions/old.mcfunction": "stop",
        "minecraft:function/plain": "stop",
        "tags/function/all": {"values": ["t:kind", {"id": "#t:inner", "required": False}]},
        "tags/function/inner": {"values": ["#t:all", "t:bad"]},
        "tags/function/kind": {"values": ["t:kind"]},
        "tags/function/loose": "{values: ['t:bad']}",
        "advancement/prize": {"rewards": {"function": "t:bad"}},
        "advancement/doom": {"rewards": {"function": "t:die"}},
        "dialog/menu": {"action": {"type": "run_command", "command": "op Alex"}},
        "loot_table/box": {"pools": [{"entries": [{"name": "command_block"}]}]},
    }
    write_pack(court.world, files, name)
    assert not court.asks("function t:kind", "function #t:kind", "function t:die", "schedule clear t:bad")
    assert not court.asks("advancement grant @s only t:doom", "advancement grant @a only story/root")
    assert court.asks("function t:a") == "`op Alex` in function t:bad changes who may play or rule"
    names = ["bomb", "macro", "gift", "glued", "split", "gbk", "wide", "huge", "old", "absent"]
    for command in (
        *(f"function t:{each}" for each in names),
        "function plain",
        "function :plain",
        "function #t:all",
        "function #t:loose",
        "function t:bad with storage a:b",
        "schedule function #t:all 1t",
        "execute unless function t:bad run say no",
        "execute as @e run function t:die",
        "advancement grant @s only t:prize",
        "advancement grant @s everything",
        "advancement grant @a only t:doom",
        "dialog show @a t:menu",
        "loot give @s loot t:box",
    ):
        assert court.asks(command), command


def button(command):
    return json.dumps({"text": "[Don't]\n", "clickEvent": {"action": "run_command", "value": command}})


def test_a_click_is_judged_by_its_command(court):
    write_pack(
        court.world, {"function/on": "tag @s add on", "function/bad": "op Alex", "function/die": "kill @s"}
    )
    path = "data/t/function/menu.mcfunction"
    for command in ("/trigger home set 2", "/function t:on", "/function t:later", "/time set day"):
        assert not court.asks_to_write(path, f"tellraw @a [{button(command)}, \\\n  {button('/trigger a')}]")
    harmful = [
        "/op Alex",
        "/function t:bad",
        "/function t:die",
        "/clear",
        "/fill ~ ~ ~ ~9 ~9 ~9 air",
        "/reload",
    ]
    for command in [*harmful, f"/tellraw @s {button('/stop')}", "/trigger a\nop Alex"]:
        assert court.asks_to_write(path, f"tellraw @s [{button('/trigger a')}, {button(command)}]"), command
        assert court.asks(f"tellraw @s {button(command)}"), command
    assert not court.asks(f"tellraw @s {button('/tp @s 0 70 0')}")
    assert court.asks(f"tellraw @a {button('/tp @s 0 70 0')}")
    assert court.asks(f"tellraw @s {button('/function t:on')}")
    assert court.asks("tellraw @s " + button("/give @s command_§block").replace("\\u00a7", "§"))
    write_pack(court.world, {"function/menu": f"tellraw @a {button('/function t:later')}"})
    assert court.asks_to_write("data/t/function/later.mcfunction", "gamemode spectator @s")


def test_a_guest_may_not_offer_a_click_to_an_operator(court):
    safety = SimpleNamespace(guest_commands=["tellraw"], allowed_commands=[])
    job = SimpleNamespace(settings=SimpleNamespace(safety=safety))
    with pytest.raises(RefusedError, match="click events"):
        check_for_guest(job, [parse_command(f"tellraw Steve {button('/give Alex diamond')}")])


def test_a_sign_lends_an_operators_rights_so_only_a_trigger_is_harmless(court):
    def sign(command):
        return (
            f"give @s oak_sign[block_entity_data={{front_text:{{messages:[{json.dumps(button(command))}]}}}}]"
        )

    assert not court.asks(sign("/trigger home")) and "click event" in court.asks(sign("/gamemode creative"))
    page = json.dumps(button("/time set day"))
    assert not court.asks(f"give @a written_book[written_book_content={{title:a,author:b,pages:[{page}]}}]")
    assert court.asks('data merge entity @s {CustomName:{click_event:{command:"op Alex"}}}')


@pytest.mark.parametrize(
    "event",
    [
        '{"action":"run_command","value":"/trigger a","value":"/op Alex"}',
        r'{"action":"run_command","value":"/trigger a\"}","value":"/op Alex"}',
        r'{"action":"run_command","value":"/trigger a\u0020"}',
        '{"action":"run_command","value":"/trigger a"},"clickEvent":{"value":"/stop","action":"run_command"}',
    ],
)
def test_a_click_that_could_be_read_in_two_ways_asks(court, event):
    assert court.asks(f'tellraw @a {{"text":"a","clickEvent":{event}}}')


def test_continued_lines_are_judged_as_the_version_reads_them(court):
    path, hidden = "data/t/function/a.mcfunction", "say a \\\nop Alex"
    assert not court.asks_to_write(path, hidden) and "`op Alex`" in court.asks_to_write(path, "o\\\n p Alex")
    assert court.asks_to_write(path, "say a \\\ufeff\nop Alex")
    court.game.dialect = dialect_of("1.20.1")
    assert "`op Alex`" in court.asks_to_write(path, hidden)


def test_every_copy_of_a_function_counts(court):
    write_pack(court.world, {"function/a": "say a"}, "first")
    assert not court.asks("function t:a")
    overlay = write_pack(court.world, {}, "second") / "new/data/t/function/a.mcfunction"
    overlay.parent.mkdir(parents=True)
    overlay.write_text("stop", encoding="utf-8")
    assert "`stop`" in court.asks("function t:a")


def test_without_the_folder_no_function_is_trusted(court):
    court.game.folder = None
    assert "cannot be read without the server's folder" in court.asks("function t:a")
    assert court.asks("advancement grant @s only t:a") and court.asks("advancement grant @s everything")
    assert not court.asks("advancement grant @s only story/root", "loot give @s loot chests/igloo_chest")


def test_the_manuals_pack_is_written_unasked_in_any_order(court):
    manual = (ROOT / "docs" / "world.md").read_text("utf-8")
    files = re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL)
    assert len(files) == 3
    for path, content in files + files:
        assert not court.asks_to_write(path, content)
        (file := court.world / "datapacks/wand" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")


def test_other_peoples_packs_and_recipes_are_written_unasked(court):
    files = [*sample("datapacks").rglob("*.json"), *sample("vanilla").glob("*/data/**/*.json")]
    paths = {"data/" + each.as_posix().rpartition("/data/")[2]: each.read_text("utf-8") for each in files}
    assert len(paths) > 50 and not [path for path, text in paths.items() if court.asks_to_write(path, text)]


def test_a_file_is_judged_with_all_that_it_names(court):
    write_pack(court.world, {"function/bad": "op Alex", "function/die": "kill @s"})
    ticking = {"criteria": {"a": {"trigger": "minecraft:tick"}}, "rewards": {"function": "t:die"}}
    effect = {"effects": {"tick": [{"effect": {"type": "minecraft:run_function", "function": "t:bad"}}]}}
    for path, content in {
        "data/u/function/a.mcfunction": "\ufeffop Alex",
        "data\\u\\functions\\A.MCFUNCTION": "function t:bad",
        "overlay/data/u/function/../function/a.mcfunction": "$$(anything)",
        "a.mcfunction": "stop",
        "data/minecraft/tags/function/tick.json": {"values": ["t:bad"]},
        "data/minecraft/tags/functions/load.json": {"values": [{"id": "t:bad"}]},
        "data/u/advancement/a.json": r'{"rew\u0061rds": {"function": "t:bad"}}',
        "data/u/advancements/b.json": "{rewards: {function: 't:bad'}}",
        "data/u/advancement/c.json": ticking,
        "data/u/advancement/deep.json": "[" * 100_000,
        "data/u/enchantment/a.json": effect,
        "data/u/dialog/a.json": {"action": {"type": "dynamic/run_command", "template": "$(a)"}},
        "data/u/recipe/a.json": {"result": {"id": "minecraft:command_block"}},
        "data/u/loot_table/a.json": {"function": "set_nbt", "tag": '{BlockEntityTag:{"Command":"op Alex"}}'},
        "data/u/item_modifier/a.json": {"function": "copy_nbt", "source": {"type": "storage"}},
        "data/minecraft/tags/entity_type/undead.json": {"values": ["player"]},
        "data/u/structure/a.snbt": '{nbt:{Command:"op Alex"}}',
    }.items():
        assert court.asks_to_write(path, content), path
    assert not court.asks_to_write("data/t/function/bad.mcfunction", "say mended\nfunction t:later")
    assert not court.asks_to_write("data/minecraft/tags/function/tick.json", {"values": ["t:later"]})
    assert not court.asks_to_write("README.txt", "Not JSON.")


def test_a_function_is_judged_as_the_packs_already_call_it(court):
    files = {
        "function/first": "execute as @e run function t:second",
        "function/second": "function t:later",
        "minecraft:tags/function/tick": {"values": ["t:ticking"]},
    }
    write_pack(court.world, files)
    assert "far and wide" in court.asks_to_write("data/t/function/later.mcfunction", "kill @s")
    assert "explosives" in court.asks_to_write("data/t/function/ticking.mcfunction", "summon tnt")
    assert not court.asks_to_write("data/t/function/other.mcfunction", "kill @s")
    assert "explosives" not in court.asks_to_write("data/t/function/other.mcfunction", "summon tnt")


def test_a_mods_function_is_not_taken_for_one_that_is_yet_to_come(court):
    (mods := court.world.parent / "mods").mkdir()
    (mods / "broken.jar").write_bytes(b"no zip")
    with zipfile.ZipFile(mods / "mod.jar", "w") as jar:
        jar.writestr("data/mod/function/admin.mcfunction", "op Alex")
    assert "cannot be read" in court.asks_to_write("data/t/function/a.mcfunction", "function mod:admin")


def test_a_reason_quotes_no_secret_of_a_pack(court):
    write_pack(court.world, {"function/a": "bridge login token=hunter2hunter2"})
    reason = court.asks("function t:a")
    assert "bridge login" in reason and "hunter2" not in reason


def test_a_wide_selector_is_told_how_to_be_narrow(court):
    distance = re.search(r"distance=\.\.\d+", court.asks("kill @e[type=zombie]"))[0]
    assert not court.asks(f"kill @e[type=zombie,{distance}]")


def test_the_tags_of_mobs_are_the_games_and_hold_no_player():
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        tags = {Path(name).stem: name for name in archive.namelist() if "tags/entity_type/" in name}
        waiting = list(POLICY.mobs_tags)
        for tag in waiting:
            values = json.loads(archive.read(tags[tag]))["values"]
            assert values and "minecraft:player" not in values
            waiting += [each.partition(":")[2] for each in values if each.startswith("#")]


def tree(version):
    with zipfile.ZipFile(game_file(f"vanilla-{version}.zip")) as archive:
        return json.loads(archive.read("reports/commands.json"))["children"]


def test_every_vanilla_command_and_rule_is_classed():
    trees = [tree(each) for each in VERSIONS]
    names = {name for each in trees for name in each} | {*NEW_IN_26_3}
    assert names == VANILLA == dialect_of("26.3").commands | {*trees[0]}
    assert not POLICY.ordinary & HARMFUL.keys()
    rules = {name for each in trees for name in each["gamerule"]["children"] if ":" not in name}
    classed = [*POLICY.plain_rules, *POLICY.game_rules, *POLICY.protecting_rules]
    assert sorted(classed) == sorted({name.replace("_", "").lower() for name in rules} | RULES_OF_1_21)


AWKWARD = {
    "block_pos": ["~", "1", "~-1"], "vec3": ["^", "^", "^1"], "rotation": ["~", "0"], "score_holder": ['["'],
    "entity": ['@e[name=" run ", tag=a]'], "nbt_path": ['a."b run c"[{d: 1}]'], "int_range": ["1.."],
    "swizzle": ["xz"], "entity_anchor": ["eyes"],
    "block_predicate": ["chest{a: ' run '}"], "item_predicate": ["*[custom_data~{a: 1}]"],
}  # fmt: skip


def paths(node, words=()):
    if node.get("redirect") or node.get("executable"):
        yield list(words), node
    for name, child in node.get("children", {}).items():
        kind = child.get("parser", "").partition(":")[2]
        yield from paths(child, (*words, *(AWKWARD.get(kind, ["run"]) if kind else [name])))


@pytest.mark.parametrize("version", VERSIONS)
def test_every_real_clause_of_execute_is_split_rightly(version):
    clauses = [words for words, _ in paths(tree(version)["execute"])]
    assert len(clauses) > 80
    for words in clauses:
        text = " ".join(words)
        twice = parse_command(f"execute {text} {text} run op Alex")
        assert [each.words for each in twice.clauses] == [words, words] and twice.words == ["op", "Alex"]
        once = parse_command(f"execute {text}")
        if words[0] in ("if", "unless"):
            assert [each.words for each in once.clauses] == [words] and not once.words
        else:  # only a test can end a command
            assert once.error


@pytest.mark.parametrize("version", VERSIONS)
def test_the_table_of_targets_points_at_real_selectors(version):
    commands = tree(version)
    for entry, place in POLICY.targets.items():
        name, *rest = entry.split()
        if name not in commands:
            continue
        if name == "gamemode":  # the mode is an argument
            rest = ["run"]
        node = commands[commands[name].get("redirect", [name])[0]]
        forms = [[name, *words] for words, _ in paths(node) if words[: len(rest)] == rest]
        assert any(each[place:][:1] in (AWKWARD["entity"], AWKWARD["score_holder"]) for each in forms), entry


def subcommands(node, pattern, literals=2):
    """A regular expression for each form of a command, as far as two fixed words tell them apart."""
    if node.get("executable") or not literals:
        yield pattern
    for name, child in node.get("children", {}).items() if literals else ():
        if child["type"] == "literal":
            yield from subcommands(child, f"{pattern} {re.escape(name)}", literals - 1)
        else:
            yield from subcommands(child, pattern.removesuffix(" .+") + " .+", literals)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_real_subcommand_has_a_listed_verdict(version):
    commands = tree(version)
    valid = [command for _, command in ROWS if any(not tree_of(each).fault(command) for each in VERSIONS)]
    # All forms of these have one verdict, but for `execute` and `gamerule`, which have their own tests.
    whole = {*HARMFUL, *BLOCK_COMMANDS, "playsound", "stopsound", "execute", "gamerule"}
    patterns = {
        pattern.removesuffix(" .+")
        for name, node in commands.items()
        if name not in whole
        for pattern in subcommands(node, name)
    }
    undecided = [each for each in patterns if not any(re.match(f"{each}( |$)", row) for row in valid)]
    assert not sorted(undecided) and len(patterns) > 150
    assert commands.keys() <= {command.split()[0] for command in valid}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_real_form_of_a_harmful_command_asks_unless_it_only_reads(bare_court, version):
    commands = tree(version)
    forms = [" ".join([name, *words]) for name in HARMFUL for words, _ in paths(commands.get(name, {}))]
    unasked = [parse_command(each) for each in forms if not bare_court.asks(each)]
    assert len(forms) > 60 and unasked and all(map(is_query, unasked))


def test_the_table_of_subcommands_is_the_games():
    children = defaultdict(dict)
    for commands in map(tree, VERSIONS):
        for name in POLICY.ordinary & commands.keys() - {"execute", "gamerule", "place"}:
            children[name] |= commands[commands[name].get("redirect", [name])[0]].get("children", {})
    real = {
        name: set(each)
        for name, each in children.items()
        if {c["type"] for c in each.values()} == {"literal"}
    }
    assert real == {name: each for name, each in POLICY.subcommands.items() if name not in NEW_IN_26_3}


def test_what_a_mod_or_a_later_version_adds_to_a_vanilla_command_asks(court):
    write_pack(court.world, {"function/a": "say a", "tags/function/all": {"values": ["t:a"]}})
    added = ["data wipe entity @s", "gamerule doEarthquakes true"]
    assert not court.asks(*added, "function #t:all")  # vanilla refuses the first two by itself
    for dialect in (dialect_of("27.1"), dialect_of("1.21.1", "fabric")):
        court.game.dialect = dialect
        assert all("not a vanilla command" in court.asks(each) for each in added)
        assert not court.asks("weather rain", "gamerule keepInventory true", "function t:a")
    assert "mods can add" in court.asks("function #t:all")


@pytest.mark.parametrize(
    "line",
    [
        "setblock ~ ~ ~ stone",
        "execute at @s run fill ~ ~ ~ ~1 ~1 ~1 air",
        "clone 0 0 0 1 1 1 5 5 5",
        "return run place feature oak",
        "data merge block ~ ~-1 ~ {Items:[]}",
        "kill @e[type=cow,distance=..10]",
        "kill @e[type=item]",
        "data remove storage homes:all Alex",
        "scoreboard players reset * money",
        "execute at @a run summon lightning_bolt",
        "execute at @n[type=villager] run summon lightning_bolt",
        "execute at @r run summon warden",
        "summon zombie 10 64 10",
        "advancement revoke @a only story/root",
    ],
)
def test_what_no_look_can_cover_asks_in_a_function(court, line):
    assert line[:60] in court.asks_to_write("data/t/function/a.mcfunction", line)
    write_pack(court.world, {"function/a": line})
    assert line[:60] in court.asks("function t:a")


def test_a_pack_may_keep_its_own_scores_storage_props_and_advancements(court):
    write_pack(court.world, {"function/load": "scoreboard objectives add jumps dummy"})
    lines = [
        "scoreboard players set @a jumps 0",
        "execute as @a store result storage t:state last int 1 run scoreboard players get @s jumps",
        "kill @e[type=marker,tag=t.mark]",
        "execute as @e[type=arrow] run kill @s",
        "advancement revoke @a only t:hit",
        "execute summon cow run data merge entity @s {NoAI:1b}",
    ]
    assert not court.asks_to_write("data/t/function/tick.mcfunction", "\n".join(lines))
    assert all(court.asks_to_write("data/other/function/tick.mcfunction", each) for each in lines[:2])


def test_an_advancement_or_enchantment_runs_its_function_for_any_player(court):
    write_pack(court.world, {"function/rob": "clear @s"})
    eating = {"criteria": {"a": {"trigger": "consume_item"}}, "rewards": {"function": "t:rob"}}
    effect = {"effects": {"tick": [{"effect": {"type": "run_function", "function": "t:rob"}}]}}
    assert "other players" in court.asks_to_write("data/t/advancement/a.json", eating)
    assert "other players" in court.asks_to_write("data/t/enchantment/a.json", effect)


def test_the_manual_names_every_harmful_command():
    manual = (ROOT / "docs" / "safety.md").read_text("utf-8")
    assert HARMFUL.keys() <= set(re.findall(r"[\w-]+", " ".join(re.findall("`[^`]*`", manual))))
