"""Forge's .cfg, FTB's .snbt, and YAML as mods and plugins ship it."""

import pytest
from support.config_desk import READ, WRITE, ConfigDesk


@pytest.fixture
def desk(tmp_path):
    return ConfigDesk(tmp_path)


TEXTS = {
    "forge.cfg": """# 演示
~CONFIG_VERSION: 2

eggs {
    # Mobs that eggs may not set.
    S:"Barred Mobs" <
        minecraft:ghast
        #minecraft:raiders
        <ore:egg> {a=1}
     >
    I:dimensions <
     >
    D:rates <
        0.5
     >
    I:"Touch Level"=1
    B:"a b"=false
    "a b"{
        B:on=true
        D:rate=1.0E-4
        S:colour=#ff0 , "x"
        S:none=
    }
}
""",
    "ftb.snbt": """# 演示
{
\twarp: {
\t\t// Default: 1
\t\tmax: 1
\t\tbarred_worlds: ["minecraft:the_end"]
\t\t"a:b": { wait: 20L, rate: 0.5d, size: 1.5f, flag: 0b, on: false }
\t\tnone: [ ]
\t}
\tid: [I;
\t\t-1
\t\t2
\t]
\titems: [{
\t\tCount: 1b
\t\tid: "a \\"b\\""
\t}]
}
""",
    "lines.yaml": """recipes:
  # Whether it is hard.
  hardMode: true

  none:

  ores:
    - #forge:ores
    - a: b

map:
  border: #00000000

  namePrefix: -
""",
    "loose.yml": """size:\t1\t# rows
joined: %player% is here # shown to all
mention: @everyone
dash: -
star: *
note: Use: /help
tagged: [Shop] Sold
coloured: &aHi &7there
quoted: 'It's me'
commands:
- %cmd% now
- name: x
block: |
  a: %b%
base: &base [1]
again: *base
""",
    "strict.yml": """base: &base
  hp: 10
  speed: 1
pig:
  <<: *base
  hp: 20
twice:
  old: 1
twice:
  new: 2
colour: 0xFF
limit: 1_000
range: default
prefix: &7
""",
    "documents.yml": "---\na: 1\n---\na: 2\n",
    "json.cfg": '{"barred": ["a:b"]}\n',
    "ids.cfg": "minecraft:stone\nsize:4\n",
}


@pytest.mark.parametrize(
    ("name", "key", "lines"),
    [
        ("forge.cfg", "barred mobs", [
            "# Mobs that eggs may not set.", "eggs.Barred Mobs[0] = minecraft:ghast",
            "eggs.Barred Mobs[1] = #minecraft:raiders", "eggs.Barred Mobs[2] = <ore:egg> {a=1}",
        ]),
        ("forge.cfg", "dimensions", ["eggs.dimensions = []"]),
        ("forge.cfg", "colour", ['eggs.a b.colour = #ff0 , "x"']),
        ("ftb.snbt", "warp.barred_worlds", ['warp.barred_worlds[0] = "minecraft:the_end"']),
        ("ftb.snbt", "id", ["id[0] = -1", "id[1] = 2"]),
        ("lines.yaml", "map", ["map.border = #00000000", "map.namePrefix = -"]),
        ("lines.yaml", "ores", ["recipes.ores[0] = #forge:ores", "recipes.ores[1] = a: b"]),
        ("loose.yml", "joined", ["joined = %player% is here"]),
        ("loose.yml", "note", ["note = Use: /help"]),
        ("loose.yml", "coloured", ["coloured = &aHi &7there"]),
        ("loose.yml", "commands", ["commands[0] = %cmd% now", "commands[1].name = x"]),
        ("loose.yml", "again", ["again[0] = 1"]),
        ("strict.yml", "pig", ["pig.speed = 1", "pig.hp = 20"]),
        ("strict.yml", "twice", ["twice.new = 2"]),
    ],
)  # fmt: skip
def test_values_are_read_whole(desk, name, key, lines):
    desk.put(f"config/{name}", TEXTS[name])
    assert desk.shown(name, key=key).split("\n") == lines


@pytest.mark.parametrize(
    ("name", "key", "value", "old", "new"),
    [
        ("forge.cfg", "Touch Level", 3, '"=1', '"=3'),
        ("forge.cfg", "eggs.a b", True, "false", "true"),
        ("forge.cfg", "a b.rate", 2, "1.0E-4", "2.0"),
        ("forge.cfg", "on", "False", "true", "false"),
        ("forge.cfg", "none", "a, b", "none=", "none=a, b"),
        ("forge.cfg", "Barred Mobs[0]", "a:猪", "minecraft:ghast", "a:猪"),
        ("forge.cfg", "Barred Mobs[+]", 5, "{a=1}", "{a=1}\n        5"),
        ("forge.cfg", "dimensions[+]", -1, "dimensions <", "dimensions <\n        -1"),
        ("forge.cfg", "rates", [1, 2.5], "0.5", "1.0\n        2.5"),
        ("forge.cfg", "rates", [], "\n        0.5", ""),
        ("ftb.snbt", "wait", 3_000_000_000, "20L", "3000000000L"),
        ("ftb.snbt", "wait", "5L", "20L", "5L"),
        ("ftb.snbt", "rate", 2, "0.5d", "2.0d"),
        ("ftb.snbt", "size", 2, "1.5f", "2.0f"),
        ("ftb.snbt", "flag", True, "0b", "1b"),
        ("ftb.snbt", "on", True, "false", "true"),
        ("ftb.snbt", "barred_worlds[+]", "a:b", '_end"', '_end", "a:b"'),
        ("ftb.snbt", "none[+]", "a:b", "[ ]", '["a:b"]'),
        ("ftb.snbt", "id[+]", 3, "\t2\n", "\t2\n\t\t3\n"),
        ("ftb.snbt", "id", [7], "-1\n\t\t2", "7"),
        ("ftb.snbt", "items[+]", {"Count": 2}, "\t}]", "\t}, { Count: 2b }]"),
        ("ftb.snbt", "items[0].id", "猪\n", '"a \\"b\\""', '"猪\\n"'),
        ("lines.yaml", "recipes.hardMode", False, "true", "false"),
        ("lines.yaml", "border", "#FF0000", "#00000000", "#FF0000"),
        ("lines.yaml", "namePrefix", 5, "Prefix: -", "Prefix: 5"),
        ("lines.yaml", "none[+]", "a:b", "none:", "none:\n    - a:b"),
        ("lines.yaml", "ores[+]", "*", "- a: b", "- a: b\n    - *"),
        ("loose.yml", "size", 2, "\t1", "\t2"),
        ("loose.yml", "joined", "%name%", "%player% is here", '"%name%"'),
        ("loose.yml", "tagged", "Sold", "[Shop] Sold", "Sold"),
        ("strict.yml", "pig.hp", 30, "20", "30"),
        ("strict.yml", "colour", 16, "0xFF", "16"),
        ("strict.yml", "limit", 2000, "1_000", "2000"),
        ("strict.yml", "range", 64, "default", "64"),
        ("strict.yml", "prefix", "x", "&7", '&7 "x"'),
        ("documents.yml", "[1].a", 3, "2", "3"),
        ("json.cfg", "barred[+]", "c:d", '"a:b"', '"a:b", "c:d"'),
        ("ids.cfg", "size", 5, "4", "5"),
    ],
    ids=lambda each: ascii(each)[:20],
)
def test_one_key_changes_and_no_other_byte(desk, name, key, value, old, new):
    assert TEXTS[name].count(old) == 1
    path = desk.put(f"config/{name}", TEXTS[name].replace("\n", "\r\n"))
    desk.ok(WRITE, path=name, key=key, value=value)
    assert path.read_bytes().decode() == TEXTS[name].replace(old, new).replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("name", "key", "value", "cause"),
    [
        ("forge.cfg", "eggs.S", "x", "unknown key"),
        ("forge.cfg", "Touch Level", "many", "whole number"),
        ("forge.cfg", "Touch Level", 2**31, "to 2147483647"),
        ("forge.cfg", "dimensions[+]", "nether", "whole number"),
        ("forge.cfg", "rates", ["x"], "a number"),
        ("forge.cfg", "none", "a\nB:op=true", "one line"),
        ("forge.cfg", "Barred Mobs[+]", ">", "something else"),
        ("ftb.snbt", "flag", 200, "to 127"),
        ("ftb.snbt", "id", ["x"], "whole number"),
        ("ftb.snbt", "warp.none", [1, "x"], "one type"),
        ("lines.yaml", "border", "a\nb: c", "one line"),
        ("strict.yml", "twice.old", 3, "unknown key"),
        ("strict.yml", "pig.speed", 3, "alias"),
        ("ids.cfg", "minecraft", "dirt", "unknown key"),
    ],
)
def test_a_wrong_key_or_type_changes_nothing(desk, name, key, value, cause):
    path = desk.put(f"config/{name}", TEXTS[name])
    assert cause in desk.fails(WRITE, path=name, key=key, value=value)
    assert path.read_bytes().decode() == TEXTS[name] and not desk.questions


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.cfg", "a {\n S:b <\n  c\n}\n", "line 2: this list needs"),
        ("m.cfg", "a {\n I:b=1\n", "expected '}'"),
        ("m.cfg", "I:b=1\n" + "a {\n" * 5000, "nested"),
        ("m.snbt", "{\na: [1\n}", "line 3: expected a value"),
        ("m.snbt", "{\na: 1 # one\n}", "line of its own"),
        ("m.snbt", "{a:" + "[" * 5000, "nested"),
        ("m.yml", "a: %b%", "not valid YAML"),
        ("m.yml", "&a {<<: *a}", "nested"),
    ],
    ids=lambda each: each[:12],
)
def test_what_the_mod_could_not_read_is_not_written(desk, name, content, cause):
    assert cause in desk.fails(WRITE, path=f"config/{name}", content=content)


def test_loose_yaml_is_pointed_out_keeps_its_secrets_and_gets_no_looser(desk):
    path = desk.put("plugins/A/config.yml", "motd: hi\npassword: @hunter2: x\n")
    read = desk.ok(READ, path="config.yml")
    assert "quotes are missing at password" in read and "hunter2" not in read
    shown = desk.shown("config.yml")
    assert "needs quotes" in desk.fails(WRITE, path="config.yml", content=shown.replace(": hi", ": %hi%"))
    desk.ok(WRITE, path="config.yml", content=shown.replace(": hi", ": ho"))
    assert path.read_bytes() == b"motd: ho\npassword: @hunter2: x\n"
