import codecs
import json
import shutil
import tomllib

import javaproperties
import json5
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from support.config_desk import READ, WRITE, ConfigDesk
from support.game_data import sample

from gymcraft.assistant.configs.formats import FORMATS
from gymcraft.assistant.configs.keys import edit_for


@pytest.fixture
def desk(tmp_path):
    return ConfigDesk(tmp_path)


TEXTS = {
    "toml": """# 顶部
top.speed = 1.5 # fast
[a]
\tsize   =  4 # rows
\t"b.c" = 'x'
\tb.c = true
\twords = [
\t\t"one", # first
\t\t"two" # second
\t]
\tpoint = { x = 1, when = 1979-05-27 07:32:00 }
\tnone = []
\tlong = \"\"\"a = 1 # not a key
[nor.this]\"\"\"
[[mob]]
hp = 10
[[mob]]
hp = 20
[mob.drop]
count = 3
""",
    "json5": """// 顶部
{
  a: {size : 4 /* rows */, 'b.c': 'x', rate: .5, url: "http://x//y"},
  words: [
    "one", // first
    "two",
  ],
  pair: [1, 2], nothing: null
}
""",
    "yml": """# 顶部
a:
  size:   4  # rows
  b.c: 'x'
  mode: easy
  flag: yes
  empty:  # none yet
  words:
  - one  # first
  - two

  # below
  pair: [1, 2]
base: &base
  hp: &hp 10
mobs:
  - name: "pig"
    note: |
      long
      text

last: 1
""",
    "properties": "# 顶部\n! old\na.size = 4\nspaced\\ key:x\nlong=one \\\n   two\nempty=\non=true",
    "cfg": '# 顶部\ngeneral {\n    I:size=4\n    B:"odd name"=true\n}\nother {\n    I:size=5\n}\n',
    "ini": "; 顶部\n[a]\nsize =\u00a04 ; rows\n",
    "snbt": '# 顶部\n{\n\tclaims: {\n\t\tmost: 500,\n\t\tname: "x"\n\t}\n}\n',
}
EDITS = [
    ("toml", "a.size", 6, "=  4 #", "=  6 #"),
    ("toml", "SIZE", "6", "=  4 #", "=  6 #"),
    ("toml", "top.speed", 2, "1.5", "2.0"),
    ("toml", 'a."b.c"', 12, "'x'", "'12'"),
    ("toml", "a.b.c", "False", "true", "false"),
    ("toml", "a.words[1]", 'say "二"', '"two"', '"say \\"二\\""'),
    ("toml", "a.words[+]", "three", '"two" # second', '"two", # second\n\t\t"three"'),
    ("toml", "a.none[0]", "first", "[]", '["first"]'),
    ("toml", "a.none", [1, 2], "[]", "[1, 2]"),
    ("toml", "a.point.x", -1, "x = 1", "x = -1"),
    ("toml", "mob[1].hp", 7, "20", "7"),
    ("toml", "mob.1.drop.count", 7, "count = 3", "count = 7"),
    ("json5", "a.size", 6, "4 /*", "6 /*"),
    ("json5", "a.b.c", "true", "'x'", '"true"'),
    ("json5", "a.rate", 1, ".5", "1.0"),
    ("json5", "words[2]", "three", '"two",', '"two",\n    "three",'),
    ("json5", "pair[+]", 3, "2]", "2, 3]"),
    ("json5", "nothing", {"x": 1}, "null", '{"x": 1}'),
    ("yml", "a.size", 6, "4  #", "6  #"),
    ("yml", "a['b.c']", "it's", "'x'", "'it''s'"),
    ("yml", "a.mode", "hard", "easy", "hard"),
    ("yml", "a.mode", "no", "easy", '"no"'),
    ("yml", "a.mode", "x\nop: true", "easy", '"x\\nop: true"'),
    ("yml", "a.flag", False, "yes", "false"),
    ("yml", "a.empty", 3, "empty:", "empty: 3"),
    ("yml", "a.words[+]", "three", "- two", "- two\n  - three"),
    ("yml", "a.words", ["x", "y"], "- one  # first\n  - two", "- x\n  - y"),
    ("yml", "a.words", [], "- one  # first\n  - two", "  []"),
    ("yml", "a.pair[0]", 0.5, "[1,", "[0.5,"),
    ("yml", "base.hp", 11, "10", "11"),
    ("yml", "mobs[0].name", "cow", "pig", "cow"),
    ("yml", "mobs[0].note", "short", "|\n      long\n      text", "short"),
    ("properties", "a.size", 6, "= 4", "= 6"),
    ("properties", "spaced key", "C:\\猪", "key:x", "key:C:\\\\\\u732a"),
    ("properties", "long", "a\nb=c", "one \\\n   two", "a\\nb=c"),
    ("properties", "empty", "x", "empty=", "empty=x"),
    ("properties", "new.key", True, "on=true", "on=true\nnew.key=true\n"),
    ("cfg", "other.size", 6, "=5", "=6"),
    ("cfg", "general.odd name", False, "true", "false"),
    ("ini", "a.size", 6, "4 ;", "6 ;"),
    ("snbt", "claims.most", 9, "500", "9"),
    ("snbt", "claims.name", "y", '"x"', '"y"'),
]


@pytest.mark.parametrize(("kind", "key", "value", "old", "new"), EDITS, ids=lambda each: ascii(each)[:20])
def test_one_key_changes_and_no_other_byte(desk, kind, key, value, old, new):
    assert TEXTS[kind].count(old) == 1
    path = desk.put(f"config/m.{kind}", TEXTS[kind])
    assert "restart" in desk.ok(WRITE, path=path.name, key=key, value=value)
    assert path.read_bytes().decode() == TEXTS[kind].replace(old, new)
    assert path.with_name(path.name + ".bak").read_bytes().decode() == TEXTS[kind]


@pytest.mark.parametrize("kind", ["toml", "json5", "yml", "properties"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("gbk"),
        lambda text: codecs.BOM_UTF16_BE + text.replace("\n", "\r\n").encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
    ],
    ids=["bom-crlf", "gbk", "utf-16", "mixed-line-ends"],
)
def test_the_encoding_and_line_ends_are_kept(desk, kind, saved):
    path = desk.put(f"config/m.{kind}", saved(TEXTS[kind]))
    desk.ok(WRITE, path=path.name, key="a.size", value=6)
    assert path.read_bytes() == saved(TEXTS[kind].replace("4", "6"))
    desk.ok(WRITE, path=path.name, content=desk.shown(path.name).replace("6", "8"))
    assert "顶部" in desk.shown(path.name) and desk.value(path.name, "a.size") == "8"
    assert (
        path.read_bytes()
        .removesuffix(saved("x\n")[-1:])
        .startswith(saved(TEXTS[kind].replace("4", "8"))[:-1])
    )


@pytest.mark.parametrize(
    ("kind", "key", "value", "cause"),
    [
        ("toml", "a.size", "many", "whole number"),
        ("toml", "a.size", 1.5, "whole number"),
        ("toml", "a.size", True, "whole number"),
        ("toml", "a.size", "1\nop = true", "whole number"),
        ("toml", "a.b.c", 1, "true or false"),
        ("toml", "a.words", "one", "a list"),
        ("toml", "a.words[7]", "x", "unknown key"),
        ("toml", "a.sise", 1, "did you mean 'a.size'"),
        ("toml", "hp", 1, "mob[0].hp, mob[1].hp"),
        ("toml", "a", 1, "table"),
        ("toml", "a.none", [None], "null"),
        ("ini", "a.size", "1\nop=1", "one line"),
        ("toml", "a.size", None, "key and value"),
    ],
)
def test_a_wrong_key_or_value_changes_nothing(desk, kind, key, value, cause):
    path = desk.put(f"config/m.{kind}", TEXTS[kind])
    assert cause in desk.fails(WRITE, path=path.name, key=key, value=value)
    assert path.read_bytes().decode() == TEXTS[kind] and not desk.questions


def test_a_yaml_alias_is_read_but_not_changed_in_secret(desk):
    desk.put("config/m.yml", "a: &x 1\nb: *x\n")
    assert desk.value("m.yml", "b") == "1"
    assert "alias" in desk.fails(WRITE, path="m.yml", key="b", value=2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.toml", "a = 1\nb = \n", "line 2"),
        ("m.toml", "a = " + "[" * 5000, "nested"),
        ("m.toml", "[[a]]\nx = 1\n[b]\n[[a]]\nx = 2\n", "between the [[tables]]"),
        ("m.json", '{\n"a": 1,\n}', "plain JSON"),
        ("m.json5", "{a: 1\nb: 2}", "line 2: expected ','"),
        ("m.yml", "a:\n\tb: 2\n", "line 2: found character '\\t'"),
        ("m.yml", "[" * 5000, "nested"),
        ("m.yml", "&a [*a]", "nested"),
        ("m.properties", "a=1\nb=\\u12", "line 2"),
        ("m.txt", "x" * 2_000_000, "1024 KiB"),
    ],
    ids=lambda each: each[:12],
)
def test_what_does_not_parse_is_not_written(desk, name, content, cause):
    assert cause in desk.fails(WRITE, path=f"config/{name}", content=content)
    assert not (desk.root / "config").exists() and not desk.questions


def test_a_json_with_comments_may_keep_them_and_a_broken_file_can_be_mended(desk):
    desk.put("config/a.json", '// note\n{"a": 1}')
    desk.ok(WRITE, path="a.json", key="a", value=2)
    path = desk.put("config/b.json", '{"a": 1')
    assert "not valid JSON" in desk.ok(READ, path="b.json")
    assert "mend" in desk.fails(WRITE, path="b.json", key="a", value=2)
    desk.ok(WRITE, path="b.json", content={"a": 2})
    assert json.loads(path.read_bytes()) == {"a": 2}


def test_a_character_that_the_encoding_lacks_is_refused(desk):
    desk.put("config/m.toml", '# é\na = "x"\n'.encode("latin-1"))
    assert "cp1252" in desk.fails(WRITE, path="m.toml", key="a", value="猪")


def test_a_write_waits_with_a_diff_and_notices_a_change_meanwhile(desk):
    path = desk.put("config/m.toml", "a = 1\n")
    desk.approves = False
    desk.fails(WRITE, path="m.toml", key="a", value=2)
    assert desk.questions[0].kind == "file" and desk.questions[0].detail.endswith("@@\n-a = 1\n+a = 2")
    assert "already" in desk.ok(WRITE, path="m.toml", key="a", value=1)
    desk._approve = lambda question: path.write_bytes(b"a = 5\n")
    assert "changed while" in desk.fails(WRITE, path="m.toml", key="a", value=2)
    assert path.read_bytes() == b"a = 5\n" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("line", ["key{} = 1", "# comment {}"])
def test_pages_hold_it_all_and_one_page_cannot_replace_the_file(desk, line):
    lines = [line.format(number) for number in range(200)]
    path = desk.put("config/m.toml", "\n".join(lines) + "\n")
    pages = [desk.shown("m.toml")]
    while "call again" in pages[-1]:
        pages.append(desk.shown("m.toml", page=len(pages) + 1))
    assert [each for page in pages for each in page.split("\n")[:-1]] == lines
    first = pages[0].rpartition("\n")[0]
    assert "remove=true" in desk.fails(WRITE, path="m.toml", content=first)
    desk.ok(WRITE, path="m.toml", content=first, remove=True)
    assert path.read_bytes().decode() == first + "\n"


def test_a_key_comes_with_its_comment_and_a_search_with_its_keys(desk):
    desk.put("config/m.toml", "[a]\n# Range: 1 ~ 6\nsize = 4\nlist = [1, 2]\n")
    assert desk.shown("m", key="size") == "# Range: 1 ~ 6\na.size = 4"
    assert desk.shown("m", key="a") == "a.size = 4\na.list[0] = 1\na.list[1] = 2"
    assert desk.shown("m", search="SIZE") == "3: size = 4  (key a.size)"


@pytest.mark.parametrize(
    ("name", "key", "answer", "value"),
    [
        ("backpacked-common.toml", "common.backpackInventorySize", "4", "6"),
        ("backpacked-common.toml", "common.wandering_trader.dislikeCooldown", "6000", "10"),
        ("item_obliterator.json5", "configVersion", "2", "3"),
        ("item_obliterator.json5", "blacklisted_items[1]", '"create:handheld_worldshaper"', '"a:b"'),
        ("modernfix-mixins.properties", "mixin.perf.dynamic_resources", "true", "false"),
        ("servercore/config.yml", "features.autosave-interval", "12000", "6000"),
        ("logbegone.toml", "logbegone.phrases[0]", '"Ambiguity between arguments"', '"x"'),
    ],
)
def test_the_samples_are_read_and_survive_edits(desk, name, key, answer, value):
    shutil.copytree(sample("config"), desk.root / "config")
    path, before = desk.root / "config" / name, (sample("config") / name).read_bytes()
    assert f"config/{name}" in desk.ok("list_configs") and desk.value(name, key) == answer
    desk.ok(WRITE, path=name, key=key, value=value)
    assert desk.value(name, key) == value
    assert len(path.read_bytes()) == len(before) + len(value) - len(answer)
    desk.ok(WRITE, path=name, key=key, value=answer)
    assert path.read_bytes() == before
    desk.set(chat={"max_result_characters": 100_000})
    assert "<hidden" not in desk.shown(name) and "already" in desk.ok(
        WRITE, path=name, content=desk.shown(name)
    )


WORDS = st.text(st.sampled_from("ab1 .:#=\\\"'[]{},-&*!|>%猪😀\n\t"), max_size=8)
TREES = st.recursive(
    WORDS | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def yaml_text(tree):
    yaml, parts = YAML(typ="safe", pure=True), []
    yaml.default_flow_style = False
    yaml.dump(tree, type("Sink", (), {"write": lambda _, part: parts.append(part), "encoding": None})())
    return "".join(part if isinstance(part, str) else part.decode() for part in parts)


@pytest.mark.parametrize(
    ("ending", "dump", "load"),
    [
        (".toml", tomlkit.dumps, tomllib.loads),
        (".json5", lambda tree: json5.dumps(tree, indent=1, ensure_ascii=False), json5.loads),
        (".yml", yaml_text, lambda text: YAML(typ="safe", pure=True).load(text)),
        (".properties", javaproperties.dumps, javaproperties.loads),
    ],
)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(before=TREES, after=TREES, old=WORDS, new=WORDS)
def test_other_libraries_read_an_edit_as_it_was_meant(ending, dump, load, before, after, old, new):
    if ending == ".properties":
        before, after = str(before), str(after)
    text = dump({"before": before, "it": old, "later": after})
    edit = edit_for(FORMATS[ending], text, "it", new if ending == ".properties" else json.dumps(new))
    assert load(text[: edit.start] + edit.source + text[edit.end :]) == load(text) | {"it": new}
