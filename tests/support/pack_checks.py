"""Finds the data pack files that would fail a reload or stop a start, without touching the sandbox."""

import copy
import json
import re
import zipfile

from gymcraft.commands import Console, Host
from gymcraft.world.state.level import Level

_OF_1_20_1 = "worldgen dimension dimension_type chat_type damage_type trim_material trim_pattern"
_SINCE_1_21_1 = "banner_pattern enchantment enchantment_provider jukebox_song painting_variant wolf_variant"
_SINCE_26_1 = """cat_sound_variant cat_variant chicken_sound_variant chicken_variant cow_sound_variant
cow_variant dialog frog_variant instrument pig_sound_variant pig_variant test_environment test_instance
timeline trade_set trial_spawner villager_trade wolf_sound_variant world_clock zombie_nautilus_variant"""

# The kinds of files that are read only at start.
START_KINDS = {"1.20.1": {*_OF_1_20_1.split()}}
START_KINDS["1.21.1"] = START_KINDS["1.20.1"] | {*_SINCE_1_21_1.split()}
START_KINDS["26.1.2"] = START_KINDS["26.3"] = START_KINDS["1.21.1"] | {*_SINCE_26_1.split()}

_REGISTRY_ERROR = re.compile(r"(?:Couldn't parse (?:data file|element)|Parsing error loading) ")


class TrialLoad(Host):
    """Runs `reload` or `datapack …` on an empty world that has the same packs as `console`."""

    def __init__(self, console, command):
        self.folder, self._errors = console.host.folder, []
        trial = Console(Level((0, 0, 0), (16, 16, 16)), self)
        trial.notes("packs").update(copy.deepcopy(console.level.side.notes.get("packs", {})))
        content = trial.packs.content
        self.messages = trial.run(command).messages
        self.has_loaded = trial.packs.content is not content
        names = [name.removeprefix("file/") for name in trial.packs.enabled if name.startswith("file/")]
        self._packs = [self.folder / "datapacks" / name for name in names]

    def log(self, text, level="INFO"):
        if level == "ERROR" and _REGISTRY_ERROR.match(text):
            self._errors.append(text)

    def registry_errors(self):
        """Of recipes, advancements, predicates and loot tables."""
        bad = [name for name, data in self._files({"loot_table"}) if not _is_loot_table(data)]
        return [*self._errors, *(f"Failed to parse {name} from pack: it is no loot table" for name in bad)]

    def start_errors(self, version):
        return [
            name for name, data in self._files(START_KINDS[version]) if not (isinstance(data, dict) and data)
        ]

    def _files(self, kinds):
        """The id and the JSON of each, which is None if it cannot be parsed."""
        for pack in self._packs:
            for path, raw in _json_files(pack).items():
                found = re.fullmatch(r"data/([^/]+)/([^/]+)/(.+)\.json", path)
                if found and found[2] in kinds:
                    try:
                        yield f"{found[1]}:{found[3]}", json.loads(raw)
                    except ValueError:
                        yield f"{found[1]}:{found[3]}", None


def _json_files(pack):
    if pack.is_dir():
        return {path.relative_to(pack).as_posix(): path.read_bytes() for path in pack.rglob("*.json")}
    with zipfile.ZipFile(pack) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".json")}


def _is_loot_table(data):
    pools = data.get("pools", []) if isinstance(data, dict) else None
    return isinstance(pools, list) and all(
        isinstance(pool, dict) and "rolls" in pool and isinstance(pool.get("entries"), list) for pool in pools
    )
