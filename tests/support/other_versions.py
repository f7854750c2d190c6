"""Makes the sandbox, which is 1.21.1, answer and keep its files as 1.20.1, 26.1.2 or 26.3 does."""

import gzip
import json
import re
import shutil
from contextlib import contextmanager, nullcontext, suppress
from unittest import mock

from gymcraft import BadInputError
from gymcraft.commands.console import Notice
from gymcraft.formats import nbt, snbt
from support.block_commands import BlockCommands
from support.command_trees import NEW_IN_26_3, split
from support.pack_checks import TrialLoad

NO_HELP = "Unknown command or insufficient permissions"
SAVING, RELOAD_FAILED = "Saving the game (this may take a moment!)", "Reload failed; keeping old data"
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
    rf"(?: ((?:{_CHANGED_KEYS})\b.*|\{{\}}))?"
)
_PACK_COMMAND = re.compile(r"(?:^| run )(reload$|datapack .*)")
_NAMES_A_BLOCK = re.compile(r"(?:^| run )(?:setblock|fill|clone|give|clear|item) |(?:if|unless) block ")
_OTHER_COMPONENTS = "OtherComponents"  # where an old item's tag keeps those that we do not translate


class Native:
    """1.21.1, and what the other versions share."""

    name, data_version, is_new = "1.21.1", 3955, False

    def __init__(self, box, brand):
        self.box, self.world, self._brand = box, box._server.folder, brand
        self.console = box._server.console
        has_mod_container = (brand, self.name) == ("forge", "1.20.1")
        self.blocks = BlockCommands(self.is_new, "minecraft:dropper" if has_mod_container else None)
        self.saved()

    def run(self, command):
        """The messages."""
        parse = self.console.parse

        def adapted(*given, **options):
            return self.blocks.adapt(parse(*given, **options))

        def job():
            with mock.patch.object(self.console, "parse", adapted):
                outcome = self.console.run(command)
            self.box._server.process_events()
            return outcome

        messages = [each for each in self.box._loop.call(job).messages if not isinstance(each, Notice)]
        if SAVING in messages:
            self.saved()
        return messages

    def would_start(self):
        with self._packs_translated():
            return not self._start_errors(TrialLoad(self.console, "reload"))

    def region_folder(self, world=None):
        """Of the overworld, or of one of Paper's extra worlds."""
        return (self.box.folder / world if world else self.world) / "region"

    def _start_errors(self, trial):
        return trial.start_errors(self.name)

    def _packs_translated(self):
        return nullcontext()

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
        if found := _PACK_COMMAND.search(command):
            with self._packs_translated():
                return self._failed_reload(found[1]) or super().run(command)
        return super().run(command)

    def _failed_reload(self, command):
        """The messages, if this command would reload the packs and fail."""
        return

    def _read(self, before, verb, holder, path):
        messages = []
        for message in super().run(f"{before}data get {holder}"):
            if not (found := re.fullmatch(r"(.*? has the following \w+ data: )(.*)", message, re.DOTALL)):
                messages.append(message)
                continue
            values = _at([self.data(snbt.parse(found[2]))], (path or "").removeprefix("{}"))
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
        for path in self.world.glob("generated/gymcraft/structures/*.nbt") if "place" in command else ():
            path.write_bytes(gzip.compress(nbt.dumps(_new_data(nbt.read(path)))))
        if not _READ.fullmatch(command):
            command = " ".join(map(_with_new_items, split(command)))
        ran = r"Executed 1 command(s) from function '\1'"
        messages = super().run(_renamed(command, "grass", "short_grass"))
        messages = [re.sub(r"^Running function (\S+)", ran, each) for each in messages]
        return [
            each.replace(":blocks/short_grass", ":blocks/grass").replace("[Short Grass]", "[Grass]")
            for each in messages
        ]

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
    name, data_version, is_new = "26.1.2", 4790, True
    pack_format = "101.1"

    def run(self, command):
        if command == "version":
            facts = {"id": self.name, "name": self.name, "data": self.data_version, "series": "main"}
            facts |= {"pack_data": self.pack_format, "stable": "yes"}
            return ["Server version info:", *(f"{key} = {value}" for key, value in facts.items())]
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
        words = split(command)
        is_strict = "strict" in words and bool(
            re.search("(?:^| run )(?:fill|setblock|clone|place) ", command)
        )
        if is_strict:
            command = " ".join(word for word in words if word != "strict")
        command = _renamed(command, "leaf_litter", "pink_petals", {"segment_amount": "flower_amount"})
        if re.search(r"(?:^| run )(?:tellraw|title) ", command):
            command = re.sub(
                r'"click_event":\s*(\{[^{}]*?)"(?:command|url)":', r'"clickEvent":\1"value":', command
            )
        with self._templates_translated(), mock.patch.object(self.blocks, "is_strict", is_strict):
            return [_reworded(each) for each in super().run(command)]

    def region_folder(self, world=None):
        return self.world / "dimensions/minecraft" / (world or "overworld") / "region"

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
            _rewrite_json(path, _old_recipe)

    def saved(self):
        super().saved()
        home = self.region_folder()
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


class Newest(New):
    """Its recipes, advancements, loot tables and predicates are registries: one bad file fails them all."""

    name, data_version, pack_format = "26.3", 5023, "121.0"

    def run(self, command):
        if found := re.fullmatch(rf"(help |execute .*run |)({'|'.join(NEW_IN_26_3)})(?: .*)?", command):
            return [f"/{found[2]}"] if found[1] == "help " else []
        words = split(command)
        for at, word in enumerate(words):
            if words[at - 1] == "predicate" and word.startswith(("{", "[")):
                with suppress(BadInputError):
                    words[at] = snbt.dump(_old_predicate(snbt.parse(word)))
        messages = super().run(" ".join(words))
        return [re.sub(r"^Gamerule (\S+ is \w+ set to):", r"Game rule \1", each) for each in messages]

    def pack(self, root):
        super().pack(root)
        for path in root.glob("data/*/predicate/**/*.json"):
            _rewrite_json(path, _old_predicate)
        for path in root.glob("data/*/advancement/**/*.json"):
            _rewrite_json(path, _old_advancement)

    def _start_errors(self, trial):
        return [*super()._start_errors(trial), *trial.registry_errors()]

    def _failed_reload(self, command):
        trial = TrialLoad(self.console, command)
        if not (trial.has_loaded and (errors := trial.registry_errors())):
            return None
        self.console.host.log(
            "Registry loading errors:\n" + "\n".join(f">> {each}" for each in errors), "ERROR"
        )
        self.console.host.log("Failed to execute reload", "WARN")
        return [*trial.messages, RELOAD_FAILED]


VERSIONS = {each.name: each for each in (Old, Native, New, Newest)}


def _renamed(command, theirs, ours, properties=None):
    """With the sandbox's id for a block or an item, and its names for the block's properties."""
    if theirs not in command or not _NAMES_A_BLOCK.search(command):
        return command
    words = split(command)
    for at, word in enumerate(words):
        if found := re.fullmatch(rf"(?:minecraft:)?{theirs}([\[{{].*)?", word):
            words[at] = ours + (found[1] or "")
            for their_name, our_name in (properties or {}).items():
                words[at] = words[at].replace(their_name, our_name)
    return " ".join(words)


def _reworded(message):
    message = message.replace(":blocks/pink_petals", ":blocks/leaf_litter")
    message = message.replace("[Pink Petals]", "[Leaf Litter]")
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
    translated = {f"minecraft:{name}" for name in ("custom_data", "damage", "custom_name", "enchantments")}
    if others := {name: value for name, value in parts.items() if name not in translated}:
        tag[_OTHER_COMPONENTS] = others
    return tag


def _with_new_items(word):
    """One argument of a command, with the items in its NBT as 1.21.1 writes them."""
    if "Count" in word and (
        found := re.fullmatch(r"([\w:#]+(?:\[[^\]]*\])?(?=\{)|)([\[{].*)", word, re.DOTALL)
    ):
        with suppress(BadInputError):
            return found[1] + snbt.dump(_new_data(snbt.parse(found[2])))
    return re.sub(r"\bCount: ?(\d+)b", r"count:\1", word)


def _new_data(value):
    if isinstance(value, list):
        return type(value)(map(_new_data, value))
    if not isinstance(value, dict):
        return value
    value = {key: _new_data(each) for key, each in value.items()}
    if isinstance(value.get("Count"), int):
        value["count"] = int(value.pop("Count"))
        if parts := _new_components(value.pop("tag", {})):
            value["components"] = parts
    return value


def _new_components(tag):
    parts = tag.pop(_OTHER_COMPONENTS, {})
    if damage := tag.pop("Damage", 0):
        parts["minecraft:damage"] = damage
    if list(tag.get("display", ())) == ["Name"]:
        parts["minecraft:custom_name"] = tag.pop("display")["Name"]
    if enchantments := tag.pop("Enchantments", None):
        parts["minecraft:enchantments"] = {"levels": {each["id"]: int(each["lvl"]) for each in enchantments}}
    if tag:
        parts["minecraft:custom_data"] = tag
    return parts


def _old_predicate(predicate):
    """One that still has the key `condition` comes out with none, and so is refused."""
    if isinstance(predicate, list):
        return [_old_predicate(each) for each in predicate]
    if not isinstance(predicate, dict):
        return predicate
    old = {key: value for key, value in predicate.items() if key not in ("type", "condition")}
    if "type" in predicate:
        old["condition"] = predicate["type"]
    return old | {key: _old_predicate(old[key]) for key in ("term", "terms") if key in old}


def _old_advancement(advancement):
    for criterion in advancement.get("criteria", {}).values():
        conditions = criterion.get("conditions", {})
        for key in {"player", "entity", "location"} & set(conditions):
            if isinstance(conditions[key], list):
                conditions[key] = _old_predicate(conditions[key])
    return advancement


def _old_recipe(recipe):
    for key in {"key", "ingredient", "ingredients"} & set(recipe):
        recipe[key] = _old_ingredient(recipe[key])
    if isinstance(recipe.get("result"), str):
        recipe["result"] = {"id": recipe["result"]}
    return recipe


def _rewrite_json(path, translate):
    """A file that is too broken to translate stays as it is."""
    with suppress(ValueError, TypeError, AttributeError):
        path.write_text(json.dumps(translate(json.loads(path.read_bytes()))), encoding="utf-8")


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
