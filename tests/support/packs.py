"""Writes data packs."""

import json
import zipfile

from support.console import Table

META = {"pack": {"pack_format": 48, "description": "A test"}}


def write_pack(world, files, name="test", meta=META):
    """`files` are by their paths in data/t/, or with a namespace and a colon; suffixes are added."""
    entries = {"pack.mcmeta": json.dumps(meta).encode()}
    for key, content in files.items():
        namespace, _, path = key.rpartition(":")
        suffix = "" if "." in path else ".mcfunction" if path.startswith("function/") else ".json"
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        entries[f"data/{namespace or 't'}/{path}{suffix}"] = text.encode() if isinstance(text, str) else text
    pack = world / "datapacks" / name
    pack.parent.mkdir(exist_ok=True)
    if name.endswith(".zip"):
        with zipfile.ZipFile(pack, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, data in entries.items():
                archive.writestr(path, data)
    else:
        for path, data in entries.items():
            (pack / path).parent.mkdir(parents=True, exist_ok=True)
            (pack / path).write_bytes(data)
    return pack


def table_with(world, files):
    """With the objective `n`, and a log that is empty unless the pack has faults."""
    write_pack(world, files)
    table = Table(world)
    table.must("scoreboard objectives add n dummy", "scoreboard players set x n 0")
    table.host.logged[:] = faults(table)
    return table


def faults(table):
    return [line for line in table.host.logged if line.startswith(("ERROR", "WARN"))]


def score(table, holder="x"):
    return table.must(f"scoreboard players get {holder} n")
