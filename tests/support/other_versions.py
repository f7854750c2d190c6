"""Makes the sandbox, which is 1.21.1, answer and keep its files as 1.20.1 or 26.1.2 does."""

import gzip
import json
import re
import shutil
from contextlib import contextmanager

from gymcraft.formats import nbt, snbt
from support.command_trees import split

NO_HELP = "Unknown command or insufficient permissions"
_ARMOUR = {100: "feet", 101: "legs", 102: "chest", 103: "head", -106: "offhand"}
_EFFECTS = """speed slowness haste mining_fatigue strength instant_health instant_damage jump_boost nausea
regeneration resistance fire_resistance water_breathing invisibility blindness night_vision hunger weakness
poison wither health_boost absorption saturation glowing levitation luck unluck slow_falling"""
_RULES = {
    "advance_time": "doDaylightCycle",
    "advance_weather": "doWeatherCycle",
    "spawn_mobs": "doMobSpawning",
    "block_drops": "doTileDrops",
    "max_block_modifications": "commandModificationBlockLimit",
}
_CHANGED_KEYS = "Inventory|EnderItems|SelectedItem|Items?|equipment|ActiveEffects|active_effects"
_HOLDER = r"(entity \S+|block \S+ \S+ \S+)"
_READ = re.compile(
    rf"(|execute .* run )(data get|data modify storage \S+ \S+ set string|execute if data) {_HOLDER}"
    rf"(?: ((?:{_CHANGED_KEYS})\b.*))?"
)


class Native:
    """1.21.1, and what the other two share."""

    name, data_version = "1.21.1", 3955

    def __init__(self, box, brand):
        self.box, self.world, self._brand = box, box.folder / "world", brand
        self.saved()

    def run(self, command):
        """The messages."""
        messages = list(self.box.run(command).messages)
        if command.startswith("save-all"):
            self.saved()
        return messages

    def saved(self):
        path = self.world / "level.dat"
        level = nbt.loads(gzip.decompress(path.read_bytes()))
        level["Data"] |= {"DataVersion": self.data_version, "ServerBrands": [self._brand]}
        level["Data"]["Version"] |= {"Id": self.data_version, "Name": self.name}
        path.write_bytes(gzip.compress(nbt.dumps(level)))


class _Translated(Native):
    def run(self, command):
        if found := _READ.fullmatch(command):
            return self._read(*found.groups())
        if re.search(r"(?:^| run )(?:reload|datapack )", command):
            with self._packs_translated():
                return super().run(command)
        return super().run(command)

    def _read(self, before, verb, holder, path):
        messages = []
        for message in super().run(f"{before}data get {holder}"):
            if not (found := re.fullmatch(r"(.*? has the following \w+ data: )(.*)", message, re.DOTALL)):
                messages.append(message)
                continue
            values = _at([self.data(snbt.parse(found[2]))], path or "")
            if verb == "execute if data":
                messages.append(f"Test passed, count: {len(values)}" if values else "Test failed")
            elif len(values) == 1 and verb == "data get":
                messages.append(found[1] + _spaced(snbt.dump(values[0])))
            elif re.search(r" (?:as|at|if|unless) ", before):
                continue  # a fork swallows failures
            elif len(values) != 1:
                many = "This argument accepts a single NBT value"
                messages.append(many if values else f"Found no elements matching {path}")
            elif isinstance(values[0], list | dict):
                messages.append(f"Expected value, got: {snbt.dump(values[0])}")
            else:
                messages.append(f"Modified storage {verb.split()[3]}")
        return messages

    @contextmanager
    def _packs_translated(self):
        """The sandbox reads a copy, and the test finds its own files as they were."""
        packs, aside = self.world / "datapacks", self.world / "datapacks.aside"
        packs.mkdir(exist_ok=True)
        packs.rename(aside)
        try:
            shutil.copytree(aside, packs, symlinks=True)
            for meta in packs.glob("*/pack.mcmeta"):
                self.pack(meta.parent)
            yield
        finally:
            shutil.rmtree(packs)
            aside.rename(packs)


class Old(_Translated):
    name, data_version = "1.20.1", 3465

    def run(self, command):
        if re.match(r"help (?:random|tick|transfer)\b", command):
            return [NO_HELP]
        command = re.sub(r"(give \S+ [\w:]+)\{Damage: ?(\d+)\}", r"\1[damage=\2]", command)
        command = re.sub(r"(give \S+ [\w:]+)(\{.*\})", r"\1[custom_data=\2]", command)
        if not _READ.fullmatch(command):
            command = re.sub(r"\bCount: ?(\d+)b", r"count:\1", command)
        ran = r"Executed 1 command(s) from function '\1'"
        return [re.sub(r"^Running function (\S+)", ran, each) for each in super().run(command)]

    def data(self, value):
        if isinstance(value, list):
            return type(value)(map(self.data, value))
        if not isinstance(value, dict):
            return value
        value = {key: self.data(each) for key, each in value.items()}
        if "id" in value and "count" in value:
            value["Count"] = snbt.Byte(value.pop("count"))
            if parts := value.pop("components", None):
                value["tag"] = _old_tag(parts)
        if effects := value.pop("active_effects", None):
            value["ActiveEffects"] = [
                {
                    "Id": _EFFECTS.split().index(each["id"].removeprefix("minecraft:")) + 1,
                    "Amplifier": snbt.Byte(each.get("amplifier", 0)),
                    "Duration": each["duration"],
                }
                for each in effects
            ]
        return value

    def pack(self, root):
        _rewrite(root / "pack.mcmeta", r'("pack_format":\s*)15\b', r"\g<1>48")
        for kind in ("function", "advancement", "recipe", "predicate", "loot_table", "structure", "tags/*"):
            for folder in list(root.glob(f"data/*/{kind}")):
                if not folder.name.endswith("s"):
                    shutil.rmtree(folder)  # 1.20.1 does not look there
            for folder in list(root.glob(f"data/*/{kind}s")):
                folder.rename(folder.with_name(folder.name[:-1]))
        for path in root.glob("data/**/*.json"):
            _rewrite(path, r'("(?:icon|result)":\s*\{[^{}]*)"item"', r'\1"id"')


class New(_Translated):
    name, data_version = "26.1.2", 4790

    def run(self, command):
        if command == "version":
            facts = "id = 26.1.2,name = 26.1.2,data = 4790,series = main,pack_data = 101.1,stable = yes"
            return ["Server version info:", *facts.split(",")]
        if found := re.fullmatch(r"help (rotate|test|version|dialog|fetchprofile|stopwatch|swing)", command):
            return [f"/{found[1]}"]
        if command.endswith("if block 0 0 0 resin_block"):
            return ["Test failed"]
        if found := re.fullmatch(
            r"(.*\btime query )(?:minecraft:)?(day repetition|day|gametime|time)", command
        ):
            old, wording = {
                "day": ("daytime", r"Timeline minecraft:day is at \1 tick(s)"),
                "day repetition": ("day", r"Timeline minecraft:day has passed \1 repetition(s)"),
                "gametime": ("gametime", r"The game time is \1 tick(s)"),
                "time": ("daytime", r"Clock minecraft:overworld is at \1 tick(s)"),
            }[found[2]]
            return [re.sub(r"The time is (\d+)", wording, each) for each in super().run(found[1] + old)]
        if found := re.fullmatch(r"((?:execute .* run )?gamerule )(?:minecraft:)?(\w+)(.*)", command):
            old = _RULES.get(found[2]) or re.sub(r"_(.)", lambda letter: letter[1].upper(), found[2])
            return [each.replace(old, found[2]) for each in super().run(found[1] + old + found[3])]
        words = [
            word for word in split(command) if word != "strict" or not re.search("fill |setblock ", command)
        ]
        command = " ".join(words)
        if re.search(r"(?:^| run )(?:tellraw|title) ", command):
            command = re.sub(
                r'"click_event":\s*(\{[^{}]*?)"(?:command|url)":', r'"clickEvent":\1"value":', command
            )
        with self._templates_translated():
            return [_reworded(each) for each in super().run(command)]

    def data(self, value):
        if "Inventory" in value:
            worn = [each for each in value["Inventory"] if each["Slot"] in _ARMOUR]
            value["Inventory"] = [each for each in value["Inventory"] if each not in worn]
            if worn:
                value["equipment"] = {_ARMOUR[each.pop("Slot")]: each for each in worn}
        return value

    def pack(self, root):
        _rewrite(root / "pack.mcmeta", r'"min_format":\s*(?:\[[^\]]*\]|\d+)', '"pack_format": 48')
        for path in root.glob("data/*/recipe/**/*.json"):
            try:
                recipe = json.loads(path.read_bytes())
            except ValueError:
                continue
            for key in {"key", "ingredient", "ingredients"} & set(recipe):
                recipe[key] = _old_ingredient(recipe[key])
            if isinstance(recipe.get("result"), str):
                recipe["result"] = {"id": recipe["result"]}
            path.write_text(json.dumps(recipe), encoding="utf-8")

    def saved(self):
        super().saved()
        home = self.world / "dimensions/minecraft/overworld/region"
        home.mkdir(parents=True, exist_ok=True)
        for path in list(self.world.glob("region/*")):
            path.replace(home / path.name)
        shutil.rmtree(self.world / "region", ignore_errors=True)

    @contextmanager
    def _templates_translated(self):
        moves = [(each, each.with_name("unread")) for each in self.world.glob("generated/*/structures")]
        moves += [(each, each.with_name("structures")) for each in self.world.glob("generated/*/structure")]
        for source, target in moves:
            source.rename(target)
        try:
            yield
        finally:
            for source, target in reversed(moves):
                target.rename(source)


VERSIONS = {each.name: each for each in (Old, Native, New)}


def _reworded(message):
    message = re.sub(r"^(Test \w+), count", r"\1. Count", message.replace("command, see", "command. See"))
    message = re.sub(r"^Expected value, got: ", "Expected a value: got ", message)
    return re.sub(r"(\(maximum \d+), specified", r"\1, but specified", message)


def _old_tag(parts):
    tag = dict(parts.get("minecraft:custom_data", {}))
    if "minecraft:damage" in parts:
        tag["Damage"] = parts["minecraft:damage"]
    if "minecraft:custom_name" in parts:
        tag["display"] = {"Name": parts["minecraft:custom_name"]}
    if levels := parts.get("minecraft:enchantments", {}).get("levels"):
        tag["Enchantments"] = [{"id": name, "lvl": snbt.Short(level)} for name, level in levels.items()]
    return tag


def _old_ingredient(value):
    if isinstance(value, str):
        return {"tag": value[1:]} if value.startswith("#") else {"item": value}
    if isinstance(value, list):
        return [_old_ingredient(each) for each in value]
    return {key: _old_ingredient(each) for key, each in value.items()}


def _rewrite(path, pattern, replacement):
    path.write_bytes(re.sub(pattern.encode(), replacement.encode(), path.read_bytes()))


def _spaced(text):
    token = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|([,:;])"""
    return re.sub(token, lambda found: found[0] + " " * bool(found[1]), text)


def _at(values, path):
    for element, quoted, key in re.findall(r'(\[[^\]]*\])|"([^"]*)"|([^.\["]+)', path):
        if not element:
            name = quoted or key
            values = [each[name] for each in values if isinstance(each, dict) and name in each]
        elif re.fullmatch(r"-?\d+", inside := element[1:-1]):
            values = [one for each in values for one in each[int(inside) :][:1]]
        else:
            wanted = snbt.parse(inside or "{}").items()
            values = [one for each in values for one in each if all(one.get(k) == v for k, v in wanted)]
    return values
