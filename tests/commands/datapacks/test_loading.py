import json
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.console import Table
from support.game_data import sample
from support.packs import META, faults, table_with, write_pack


def test_order_enabling_and_disabling(tmp_path):
    write_pack(tmp_path, {"function/f": "return 1", "structure/hut.nbt": b"a"}, "a")
    table = Table(tmp_path)
    write_pack(tmp_path, {"function/f": "return 2", "structure/hut.nbt": b"b"}, "b.zip")
    assert table("datapack list") == (
        "There are 2 data pack(s) enabled: [vanilla (built-in)], [file/a (world)]"
        "There are 1 data pack(s) available: [file/b.zip (world)]"
    )
    assert table.must("reload", "function t:f") == 2
    assert table.console.packs.read("structure", "t:hut", ".nbt") == b"b"
    assert table('datapack enable "file/a"') == "Pack 'file/a' is already enabled!"
    assert table('datapack enable "file/c"') == "Unknown data pack 'file/c'"
    assert table('datapack disable "file/b.zip"') == "Disabling data pack [file/b.zip (world)]"
    assert table.must("reload", "function t:f") == 1

    later = Table(tmp_path)
    later.level.side.notes = json.loads(json.dumps(table.level.side.notes))
    later.console.start()
    assert later.must("function t:f") == 1
    assert later.must('datapack enable "file/b.zip" before "file/a"', "function t:f") == 1
    assert later("datapack list available") == "There are no more data packs available"
    assert later("datapack list enabled").endswith("[file/b.zip (world)], [file/a (world)]")
    assert "does not support" in later("datapack disable vanilla")


def test_an_overlay_for_our_version_wins(tmp_path):
    entries = [{"directory": "ours", "formats": [48, 57]}, {"directory": "later", "formats": 61}]
    pack = write_pack(tmp_path, {"function/f": "return 1"}, meta=META | {"overlays": {"entries": entries}})
    for value, name in enumerate(("ours", "later"), 2):
        (folder := pack / name / "data/t/function").mkdir(parents=True)
        (folder / "f.mcfunction").write_text(f"return {value}", encoding="utf-8")
    assert Table(tmp_path).must("function t:f") == 2


def test_the_sample_packs(tmp_path):
    shutil.copytree(sample("datapacks"), tmp_path / "datapacks")
    table = Table(tmp_path)
    assert table("datapack list enabled").endswith("[vanilla (built-in)], [file/Dragon Elytra (world)]")
    log = "\n".join(table.host.logged)
    assert "Ignoring advancements/ in file/Dragon Elytra: Minecraft 1.21.1 reads advancement/" in log
    assert "file/bundle, but can't load it due to missing features minecraft:bundle" in log
    assert "ERROR Failed to read pack file/minecart_improvements metadata: No key pack_format" in log
    assert "required flags are not enabled in this world" in table('datapack enable "file/bundle"')


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"predicate/p": "{"}, "ERROR Couldn't parse data file t:p"),
        (
            {"predicate/p": "[" * 100_000},
            "ERROR Couldn't parse data file t:p: it is nested more than 64 deep",
        ),
        ({"recipe/r": {"type": "magic"}}, "ERROR Parsing error loading recipe t:r: Unknown recipe type"),
        ({"recipe/r": {"type": "smithing_trim"}}, "WARN Ignoring recipe t:r: The embedded world does not"),
        ({"advancement/a": {"criteria": {}}}, "ERROR Parsing error loading custom advancement t:a"),
        ({"tags/item/i": {"values": ["nope"]}}, "ERROR Couldn't load tag t:i as it is missing"),
        ({"tags/function/i": {"values": ["#t:i"]}}, "ERROR Couldn't load tag t:i as it is missing"),
        ({"loot_table/l": {}}, "WARN Ignoring loot_table/ in file/test: The embedded world does not support"),
        (
            {"functions/f.mcfunction": ""},
            "WARN Ignoring functions/ in file/test: Minecraft 1.21.1 reads function/",
        ),
        ({"function/Big": ""}, "ERROR Invalid path in pack: t:function/Big.mcfunction, ignoring"),
    ],
)
def test_a_bad_file_is_logged_and_the_rest_loads(tmp_path, files, start):
    table = table_with(tmp_path, files | {"function/good": "return 1"})
    (line,) = faults(table)
    assert line.startswith(start)
    assert table.must("function t:good") == 1


def refusal(world):
    table = Table(world)
    (line,) = faults(table)
    assert table("datapack list enabled") == "There are 1 data pack(s) enabled: [vanilla (built-in)]"
    return line


def test_packs_past_the_limits_are_refused(tmp_path):
    pack = write_pack(tmp_path, {"function/f": b" " * (9 << 20)}, "a.zip")
    assert "larger than 8 MB" in refusal(tmp_path)
    write_pack(tmp_path, {"function/" + "a/" * 40 + "f": ""}, "a.zip")
    assert "nested more than 32" in refusal(tmp_path)
    with zipfile.ZipFile(pack, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("pack.mcmeta", json.dumps(META))
    assert "neither stored nor deflated" in refusal(tmp_path)
    pack.write_bytes(b"no zip")
    assert "damaged" in refusal(tmp_path)


def test_a_link_out_of_the_pack_is_refused(tmp_path):
    pack, outside = write_pack(tmp_path, {"function/f": ""}), tmp_path / "private.txt"
    outside.write_text("a secret", encoding="utf-8")
    try:
        (pack / "data/t/function/g.mcfunction").symlink_to(outside)
    except OSError:
        pytest.skip("this user may not make links")
    assert "test/data/t/function/g.mcfunction is a link" in refusal(tmp_path)


_KEYS = """type condition terms term entity predicate scores value range chance block properties min max items
count components predicates equipment mainhand flags effects nbt location position x biomes blocks state
distance type_specific advancements target score name damage source_entity slots item tag id player"""
_WORDS = "stone stick this player #logs speed plains {} uniform score fixed custom_data"
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(_WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(_JSON)
def test_no_json_crashes_loading_or_running(tmp_path, value):
    files = {"tags/function/a": {"values": value}, "advancement/whole": value}
    for key in _KEYS.split()[16:32]:
        files[f"predicate/{key}"] = {
            "condition": "entity_properties",
            "entity": "this",
            "predicate": {key: value},
        }
    for kind in ("location_check", "value_check", "random_chance"):
        files[f"predicate/{kind}"] = {"condition": kind, **dict.fromkeys(_KEYS.split()[2:12], value)}
    for trigger in ("tick", "inventory_changed", "player_hurt_entity"):
        files[f"advancement/{trigger}"] = {"criteria": {"c": {"trigger": trigger, "conditions": value}}}
    table = table_with(tmp_path, files | {"function/good": "return 1"})
    table.wait(1)
    for name in table.console.packs.content.predicates:
        assert table(f"execute if entity @a[predicate={name}]").startswith(("Test", "The embedded world"))
    assert table.must("function t:good") == 1
