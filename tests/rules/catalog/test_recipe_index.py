"""Which files the recipe tools read, which of them wins, and what is kept between calls."""

import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.modpacks import Modpack, game, mix, no_client, recipes, tag, zipped  # noqa: F401

from gymcraft.formats import nbt
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.rules.catalog import cache, files

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def pack(tmp_path):
    pack = Modpack(tmp_path)
    pack.game_jar(game("1.21.1"))
    return pack


@pytest.fixture
def reads(monkeypatch):
    """The names of the sources that were read, and not taken from the cache."""
    names, read = [], cache.read_source
    monkeypatch.setattr(cache, "read_source", lambda source: names.append(source.path.name) or read(source))
    return names


def restart():
    cache._last = None


def torch(ingredient):
    return recipes("minecraft", torch=mix("torch", ingredient))


def torch_takes(pack):
    return [line.split()[2] for line in pack.recipe("minecraft:torch").splitlines() if "→" in line]


@pytest.mark.parametrize(
    "place",
    [
        "versions/{v}/server-{v}.jar",
        "versions/{v}/paper-{v}.jar",
        "libraries/net/minecraft/server/{v}-20230612/server-{v}-20230612-extra.jar",
        "libraries/net/minecraft/server/{v}/server-{v}.jar",
        "cache/mojang_{v}.jar",
        "copy of {v}.jar",
    ],
)
@pytest.mark.parametrize("bundled", [False, True])
def test_the_game_jar_of_the_running_version_is_found(tmp_path, place, bundled):
    pack = Modpack(tmp_path, "1.21.1")
    for version, ingredient in (("1.21.1", "right"), ("1.21.10", "newer"), ("1.21", "older")):
        jar = zipped(game(version, ingredient))
        bundle = zipped({f"META-INF/versions/{version}/server-{version}.jar": jar})
        pack.put(place.format(v=version), bundle if bundled else jar)
    pack.put("paperclip.jar", zipped({"version.json": {"id": "1.21.1"}}))
    assert torch_takes(pack) == ["right"]


@pytest.mark.parametrize(
    ("root", "jar", "assets"),
    [
        (".minecraft", "versions/1.21.1/1.21.1.jar", "assets"),
        (".minecraft/versions/整合包 [1]", "整合包 [1].jar", "../../assets"),
        (
            "prism/instances/a/.minecraft",
            "../../../libraries/com/mojang/minecraft/1.21.1/minecraft-1.21.1-client.jar",
            "../../../assets",
        ),
        ("curse/Instances/a", "../../Install/versions/1.21.1/1.21.1.jar", "../../Install/assets"),
        ("modrinth/profiles/a", "../../meta/versions/1.21.1-0.16.9/1.21.1-0.16.9.jar", "../../meta/assets"),
    ],
)
def test_a_clients_instance_is_read_even_with_no_save(tmp_path, root, jar, assets):
    pack = Modpack(tmp_path, root=root, client=True)
    pack.put(jar, zipped(game("1.21.1", "right")))
    pack.put(f"{assets}/indexes/17.json", {"objects": {"minecraft/lang/zh_cn.json": {"hash": "c" * 40}}})
    pack.put(f"{assets}/objects/cc/{'c' * 40}", {"block.minecraft.torch": "火把"})
    assert "1 right → 1 torch" in pack.recipe("火把")


@pytest.mark.parametrize(
    ("place", "versions"),
    [
        ("minecraftforge/forge", ["1.21.1-52.0.9", "1.21.1-52.0.10", "1.21.10-60.0.0"]),
        ("neoforged/neoforge", ["21.1.9", "21.1.10", "21.10.0"]),
    ],
)
def test_the_loaders_tags_count(pack, place, versions):
    for version, item in zip(versions, ("old", "latest", "other"), strict=True):
        pack.put(f"libraries/net/{place}/{version}/x-{version}-universal.jar", zipped(tag("c:rods", item)))
    assert pack.found("#c:rods") == ["minecraft:latest"]
    pack.put("run.sh", f"java @libraries/net/{place}/{versions[0]}/unix_args.txt".encode())
    assert pack.found("#c:rods") == ["minecraft:old"]


def test_the_newest_jar_serves_where_the_version_is_unknown(pack):
    os.utime(pack.put("versions/1.20.1/server-1.20.1.jar", zipped(game("1.20.1", "older"))), (1, 1))
    pack.game = connect(GameFolder(pack.root))
    assert torch_takes(pack) == ["stick"]


def test_a_paper_server_loads_no_mods(pack):
    pack.mod("m", torch("mod"))
    level = {"DataVersion": 3955, "Version": {"Name": "1.21.1"}, "ServerBrands": ["Paper"]}
    pack.put("world/level.dat", nbt.dumps({"Data": level}))
    pack.game = connect(GameFolder(pack.root))
    assert torch_takes(pack) == ["stick"]


def test_packs_win_over_mods_and_mods_over_the_game(pack):
    pack.put("mods/z.jar.disabled", zipped(torch("disabled")))
    pack.put("world/datapacks/no_meta/data/minecraft/recipe/torch.json", mix("torch", "no_meta"))
    assert torch_takes(pack) == ["stick"]
    pack.mod("m", {"META-INF/jarjar/a.jar": zipped({"META-INF/jars/b.jar": zipped(torch("nested"))})})
    assert torch_takes(pack) == ["nested"]
    pack.mod("m", {"META-INF/jars/a.jar": zipped(torch("nested"))} | torch("mod"))
    assert torch_takes(pack) == ["mod"]
    pack.pack("a", torch("folder"))
    pack.pack("b.zip", torch("zip"))
    assert torch_takes(pack) == ["zip"]
    pack.choose_packs(["vanilla", "file/b.zip", "file/a"])
    assert torch_takes(pack) == ["folder"]
    pack.choose_packs(["vanilla"], ["file/a", "file/b.zip"])
    assert torch_takes(pack) == ["mod"]
    assert "Used in 0" in pack.lookup("stick")


def test_a_pack_removes_a_recipe_by_an_empty_file_or_a_filter(pack):
    pack.pack("a", recipes("minecraft", torch={}))
    assert torch_takes(pack) == []
    pack.pack("a", torch("egg"))
    pack.pack("b", {"pack.mcmeta": {"filter": {"block": [{"path": "(.*)*x"}, {"path": "("}]}}})
    assert torch_takes(pack) == ["egg"]
    pack.pack(
        "b", {"pack.mcmeta": {"filter": {"block": [{"namespace": "minecraft", "path": "recipe/tor.*"}]}}}
    )
    assert torch_takes(pack) == []


def test_an_experiment_in_the_game_jar_counts_where_it_is_on(pack):
    inner = {f"data/minecraft/datapacks/trial/{name}": body for name, body in torch("trial").items()}
    pack.game_jar(game("1.21.1") | inner)
    assert torch_takes(pack) == ["stick"]
    pack.choose_packs(["vanilla", "trial"])
    assert torch_takes(pack) == ["trial"]


@pytest.mark.parametrize(
    ("version", "takes"),
    [("1.20.1", "plural"), ("1.21.1", "singular"), ("1.21.4", "span"), ("26.1.2", "range")],
)
def test_folders_and_overlays_follow_the_version(tmp_path, version, takes):
    pack = Modpack(tmp_path, version)
    entries = [
        {"formats": 15, "directory": "early"},
        {"formats": {"min_inclusive": 57, "max_inclusive": 200}, "directory": "span"},
        {"min_format": [101, 1], "max_format": 101, "directory": "range"},
    ]
    content = torch("singular") | recipes("minecraft", "recipes", torch=mix("torch", "plural"))
    for name in ("early/data/minecraft/recipes", "span/data/minecraft/recipe", "range/data/minecraft/recipe"):
        content[f"{name}/torch.json"] = mix("torch", name.split("/")[0])
    pack.pack("a", content | {"pack.mcmeta": {"overlays": {"entries": entries}}})
    assert torch_takes(pack) == [takes]


def test_tags_merge_nest_and_survive_cycles(pack):
    optional = [{"id": name, "required": False} for name in ("torch", "m:absent", "#c:absent")]
    pack.mod("m", tag("c:a", "m:one", "#c:b", *optional) | recipes(x=mix("m:x", "#c:a")))
    pack.mod("n", tag("c:a", "m:two") | tag("c:b", "m:three", "#c:a"))
    assert set(pack.found("#c:b")) == {"m:one", "m:two", "m:three", "minecraft:torch"}
    assert "1 #c:a → 1 m:x" in pack.lookup("m:three")
    pack.pack("p", tag("c:a", remove=["m:three"]))
    assert "Used in 0" in pack.lookup("m:three")
    pack.pack("p", tag("c:a", "m:four", replace=True))
    assert pack.found("#c:a") == ["m:four"]


def loaded(mod, loader="forge"):
    return {"type": f"{loader}:mod_loaded", "modid": mod}


def fabric(kind, *values):
    return {"fabric:load_conditions": [{"condition": f"fabric:{kind}", "values": values}]}


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ({"conditions": [loaded("m"), loaded("inner")]}, True),
        ({"conditions": [loaded("m"), loaded("absent")]}, False),
        ({"conditions": [{"type": "forge:or", "values": [loaded("absent"), loaded("m")]}]}, True),
        ({"conditions": [{"type": "m:setting"}, {"type": "forge:false"}]}, False),
        ({"conditions": [{"type": "forge:not", "value": {"type": "m:setting"}}]}, None),
        ({"forge:condition": {"type": "forge:item_exists", "item": "m:absent"}}, False),
        ({"neoforge:conditions": [{"type": "neoforge:tag_empty", "tag": "c:full"}]}, False),
        ({"neoforge:conditions": [{"type": "neoforge:not", "value": loaded("absent", "neoforge")}]}, True),
        (fabric("all_mods_loaded", "m", "absent"), False),
        (fabric("any_mods_loaded", "m", "absent"), True),
        (fabric("tags_populated", "c:full"), True),
        (fabric("tags_populated", "c:none"), False),
        (fabric("registry_contains", "minecraft:torch"), True),
    ],
)
def test_conditions(pack, conditions, holds):
    inner = {"META-INF/jarjar/a.jar": zipped({"META-INF/mods.toml": b'[[mods]]\nmodId="inner"'})}
    pack.mod("m", inner | tag("c:full", "egg") | recipes(x=mix("m:x", "egg", **conditions)))
    text = pack.recipe("m:x")
    assert ("1 egg → 1 m:x" in text, "only if m:setting holds" in text) == (holds is not False, holds is None)


def test_the_first_variant_that_holds_is_the_recipe(pack):
    variants = [
        {"conditions": [loaded(mod)], "recipe": mix("torch", mod)} for mod in ("absent", "m", "minecraft")
    ]
    pack.mod("m", recipes("minecraft", torch={"type": "forge:conditional", "recipes": variants}))
    assert torch_takes(pack) == ["m"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_from_an_editor_reads_like_a_clean_one(pack, encoding):
    text = '{ // 名字\r\n"item.m.x": "锡 // 锭" /* tin */ }'
    pack.mod("m", {"assets/m/lang/zh_CN.json": text.encode(encoding)} | recipes(x=mix("m:x", "egg")))
    assert pack.recipe("锡").startswith("m:x (锡 // 锭)")


def test_broken_files_and_bombs_are_skipped_and_counted(pack):
    deep, jar = "egg", zipped(torch("too_deep"))
    for _ in range(20):
        deep = [deep]
    for _ in range(4):
        jar = zipped({"META-INF/jars/a.jar": jar})
    bomb = json.dumps(mix("torch", "bomb")).encode() + b" " * files.MAX_FILE_BYTES
    pack.put("mods/a.jar", b"not a zip")
    pack.put("mods/b.jar", jar)
    pack.mod("m", recipes(a=b"{", b=bomb, c=mix("torch", deep), d=b"[" * 5000, good=mix("torch", "egg")))
    with zipfile.ZipFile(pack.root / "mods/c.jar", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("data/m/recipe/e.json", json.dumps(mix("torch", "bzip")))
    assert torch_takes(pack) == ["stick", "egg"]
    assert "skipped 7 unreadable files, such as a.jar" in pack.recipe("torch")


def test_what_one_jar_unpacks_to_is_bounded(pack, monkeypatch):
    monkeypatch.setattr(files, "MAX_TOTAL_BYTES", 20_000)
    pack.mod(
        "m",
        {f"META-INF/jars/{at}.jar": zipped(recipes(f"m{at}", x=mix("torch", f"e{at}"))) for at in range(50)},
    )
    assert 2 < len(torch_takes(pack)) < 12 and "skipped" in pack.recipe("torch")


def test_only_what_has_changed_is_read_again(pack, reads):
    mod = pack.mod("m", torch("mod"))
    pack.pack("p", {})
    assert torch_takes(pack) == ["mod"] and len(reads) == 3
    reads.clear()
    restart()
    pack.put("world/datapacks/p/data/p/function/a.mcfunction", b"say hi")
    assert torch_takes(pack) == ["mod"] and reads == []
    pack.pack("p", torch("pack"))
    assert torch_takes(pack) == ["pack"] and reads == ["p"]
    mod.unlink()
    (pack.root / "world/datapacks/p/data/minecraft/recipe/torch.json").unlink()
    assert torch_takes(pack) == ["stick"] and len(list(pack.folder.glob("recipes/*"))) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data.replace(b"stick", b"stock"),
        lambda data: data.replace(b"recipes 2 ", b"recipes 99 ", 1),
    ],
)
def test_a_damaged_or_foreign_cache_is_made_again(pack, reads, damage):
    pack.recipe("torch")
    (file,) = pack.folder.glob("recipes/*")
    good = file.read_bytes()
    file.write_bytes(damage(good))
    restart()
    assert torch_takes(pack) == ["stick"] and file.read_bytes() == good and len(reads) == 2


def test_a_cache_that_cannot_be_written_is_done_without(pack):
    (pack.folder / "recipes").write_bytes(b"")
    assert torch_takes(pack) == ["stick"]


@pytest.mark.parametrize(("version", "takes"), [(1, "egg"), (2, "sample")])
def test_a_cache_of_this_format_opens_and_an_older_one_is_made_again(tmp_path, version, takes):
    pack = Modpack(tmp_path)
    jar = pack.put("mods/m.jar", zipped(torch("egg")).rjust(1000))
    os.utime(jar, (1_700_000_000, 1_700_000_000))
    assert torch_takes(pack) == ["egg"]
    (file,) = pack.folder.glob("recipes/*")
    file.write_bytes((SAMPLES / f"recipes-v{version}.index").read_bytes())
    restart()
    assert torch_takes(pack) == [takes]


def test_threads_and_processes_share_a_cache(pack):
    for at in range(20):
        pack.mod(f"m{at}", recipes(f"m{at}", x=mix("torch", f"e{at}")))
    program = (
        "import sys; from pathlib import Path\n"
        "from gymcraft.rules.catalog import CatalogSource, open_catalog\n"
        "mods = [CatalogSource(each, 'mod', True, (48, 0)) for each in Path(sys.argv[1]).iterdir()]\n"
        "print(len(open_catalog(mods, Path(sys.argv[2])).making('minecraft:torch')), flush=True)"
    )
    command = [sys.executable, "-c", program, pack.root / "mods", pack.folder / "recipes"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other, ThreadPoolExecutor(4) as pool:
        while other.poll() is None:
            restart()
            os.utime(pack.root / "mods/m0.jar")  # so that its cache is written again and again
            assert {len(each) for each in pool.map(torch_takes, [pack] * 4)} == {21}
        assert int(other.stdout.read()) == 21
