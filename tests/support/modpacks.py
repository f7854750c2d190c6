"""Server folders with jars and data packs in them, and no server running."""

import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from gymcraft.formats import nbt
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from support.desk import Desk


@pytest.fixture(autouse=True)
def no_client(tmp_path, monkeypatch):
    """A developer's own game would lend its Chinese names."""
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "user")  # HOME would move the kernels' cache too
    monkeypatch.setenv("APPDATA", str(tmp_path / "user"))


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def files_in(folder):
    return {
        each.relative_to(folder).as_posix(): each.read_bytes()
        for each in folder.rglob("*.*")
        if each.is_file()
    }


def mix(result, *ingredients, **more):
    return {"type": "crafting_shapeless", "ingredients": ingredients, "result": {"id": result}, **more}


def recipes(namespace="m", folder="recipe", /, **by_name):
    return {f"data/{namespace}/{folder}/{name}.json": body for name, body in by_name.items()}


def tag(name, *values, **more):
    namespace, path = name.split(":")
    return {f"data/{namespace}/tags/item/{path}.json": {"values": values, **more}}


def game(version, ingredient="stick"):
    """The least that passes for a game jar."""
    folder = "recipes" if version.startswith("1.20") else "recipe"
    return {
        "version.json": {"id": version},
        "assets/minecraft/lang/en_us.json": {"block.minecraft.torch": "Torch"},
        **recipes("minecraft", folder, torch=mix("torch", ingredient)),
    }


class Modpack(Desk):
    """Results have room for everything, unless a test sets less."""

    def __init__(self, tmp_path, version="1.21.1", root="server", client=False):
        self.root, self.version = tmp_path / root, version
        self.root.mkdir(parents=True, exist_ok=True)
        self.put("options.txt" if client else "server.properties", b"enable-rcon=false\n")
        super().__init__(connect(GameFolder(self.root), version=version), tmp_path / "desk")
        self.set(chat={"max_result_characters": 100_000})

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    def game_jar(self, files):
        return self.put(f"versions/{self.version}/server-{self.version}.jar", zipped(files))

    def mod(self, name, files):
        return self.put(f"mods/{name}.jar", zipped({"fabric.mod.json": {"id": name}, **files}))

    def pack(self, name, files):
        files = {"pack.mcmeta": {"pack": {"pack_format": 48}}, **files}
        if name.endswith(".zip"):
            files, name = {name: zipped(files)}, "."
        for file, content in files.items():
            self.put(f"world/datapacks/{name}/{file}", content)

    def choose_packs(self, enabled=(), disabled=()):
        packs = {"Enabled": list(enabled), "Disabled": list(disabled)}
        self.put("world/level.dat", gzip.compress(nbt.dumps({"Data": {"DataPacks": packs}})))

    def recipe(self, item, **more):
        return self.ok("get_recipe", item=item, **more)

    def lookup(self, item, **more):
        return self.ok("lookup_jei_recipe", item=item, **more)

    def found(self, query):
        return re.findall(r"^([\w.-]+:[\w/]+)(?: \(|$)", self.ok("search_jei", query=query), re.MULTILINE)
