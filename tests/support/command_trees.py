"""Holds a command against the game's own tree and registries. It shares no code with the product."""

import functools
import json
import re
import zipfile
from typing import NamedTuple

from support.game_data import game_file

UNKNOWN, INCORRECT = "Unknown or incomplete command, see below for error", "Incorrect argument for command"

NEW_IN_26_3 = ("compute", "posteffect", "unpublish")

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)"
_ID = r"(?:[a-z0-9_.-]+:)?[a-z0-9_./-]+"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_UUID = r"[0-9a-f]{1,8}(?:-[0-9a-f]{1,4}){3}-[0-9a-f]{1,12}"
_WORD, _WHOLE, _REAL = r"[\w.+-]+", rf"-?\d+|~(?:{_NUMBER})?", rf"{_NUMBER}|~(?:{_NUMBER})?"
_LOCAL = " ".join([rf"\^(?:{_NUMBER})?"] * 3)
_WIDTHS = {"block_pos": 3, "vec3": 3, "vec2": 2, "column_pos": 2, "rotation": 2}
_SHAPES = {
    "block_pos": rf"(?:{_WHOLE}) (?:{_WHOLE}) (?:{_WHOLE})|{_LOCAL}",
    "vec3": rf"(?:{_REAL}) (?:{_REAL}) (?:{_REAL})|{_LOCAL}",
    "column_pos": rf"(?:{_WHOLE}) (?:{_WHOLE})",
    **dict.fromkeys(("vec2", "rotation"), rf"(?:{_REAL}) (?:{_REAL})"),
    **dict.fromkeys(("double", "float"), _NUMBER),
    **dict.fromkeys(("resource_location", "dimension", "resource_key", "resource"), _ID),
    **dict.fromkeys(("function", "resource_or_tag", "resource_or_tag_key"), f"#?{_ID}"),
    **dict.fromkeys(("loot_predicate", "loot_table", "loot_modifier"), rf"{_ID}|[\[{{].*[\]}}]"),
    **dict.fromkeys(("objective", "team", "color", "scoreboard_slot", "item_slot"), _WORD),
    "integer": r"-?\d+",
    "bool": "true|false",
    "uuid": _UUID,
    "angle": _REAL,
    "time": rf"{_NUMBER}[dst]?",
    "int_range": r"-?\d+|-?\d+\.\.(?:-?\d+)?|\.\.-?\d+",
    "gamemode": "survival|creative|adventure|spectator",
    "entity_anchor": "eyes|feet",
    "swizzle": "[xyz]{1,3}",
    "heightmap": "world_surface|motion_blocking|motion_blocking_no_leaves|ocean_floor",
    "template_rotation": "none|clockwise_90|180|counterclockwise_90",
    "template_mirror": "none|left_right|front_back",
    "operation": r"[-+*/%]?=|<|>|><",
    "nbt_compound_tag": r"\{.*\}",
}
_OPTIONS = {
    *("x", "y", "z", "dx", "dy", "dz", "distance", "x_rotation", "y_rotation", "limit", "sort", "level"),
    *("gamemode", "name", "type", "tag", "team", "nbt", "scores", "advancements", "predicate"),
}


class Fault(NamedTuple):
    at: int
    reason: str


def split(line):
    """At the spaces outside brackets and quotes."""
    if not re.search(r"""["'\[{]""", line):
        return line.split(" ")
    words, depth = [""], 0
    for token in re.findall(rf"(?<!\w)(?:{_QUOTED})|\w+|.", line, re.DOTALL):
        depth += (token in ("[", "{")) - (token in ("]", "}") and depth > 0)
        if token == " " and not depth:
            words.append("")
        else:
            words[-1] += token
    return words


@functools.cache
def tree_of(version):
    """Skips the test without the game's data. 26.3's is 26.1.2's, and its new commands take any arguments."""
    return Tree(version, game_file(f"vanilla-{'26.1.2' if version == '26.3' else version}.zip"))


class Tree:
    def __init__(self, version, path):
        with zipfile.ZipFile(path) as reports:
            self.root = json.loads(reports.read("reports/commands.json"))
            registries = json.loads(reports.read("reports/registries.json"))
        self.version = version
        for name in NEW_IN_26_3 if version == "26.3" else ():
            rest = {"parser": "minecraft:message", "executable": True}
            self.root["children"][name] = {"type": "literal", "executable": True, "children": {"rest": rest}}
        self._registries = {name: set(each["entries"]) for name, each in registries.items()}
        self._registries["minecraft:timeline"] = {
            f"minecraft:{name}" for name in ("day", "moon", "early_game", "villager_schedule")
        }

    def fault(self, line):
        """None for a valid command."""
        return self._walk(self.root, split(line), 0)

    def _walk(self, node, words, at):
        if not words:
            return None if node.get("executable") else Fault(at - 1, UNKNOWN)
        if "redirect" in node:
            node = self.root["children"][node["redirect"][0]]
        elif "children" not in node and not node.get("executable"):  # `run`
            node = self.root
        children = node.get("children", {})
        if children.get(words[0], {}).get("type") == "literal":
            return self._walk(children[words[0]], words[1:], at + len(words[0]) + 1)
        faults = [self._argument(each, words, at) for each in children.values() if "parser" in each]
        if None in faults:
            return None
        return max(faults, default=Fault(at, INCORRECT if at else UNKNOWN))

    def _argument(self, node, words, at):
        kind, rules = node["parser"].partition(":")[2], node.get("properties", {})
        width = len(words) if kind == "message" or rules.get("type") == "greedy" else _WIDTHS.get(kind, 1)
        text = " ".join(words[:width])
        if reason := self._refusal(kind, rules, text):
            return Fault(at, reason)
        return self._walk(node, words[width:], at + len(text) + 1)

    def _refusal(self, kind, rules, text):
        if not re.fullmatch(_SHAPES.get(kind, ".+"), text, re.DOTALL):
            return INCORRECT
        if kind in ("integer", "float", "double"):
            return not rules.get("min", -(2**31)) <= float(text) <= rules.get("max", 2**31) and INCORRECT
        if kind == "string" and rules["type"] != "greedy":
            shape = _WORD if rules["type"] == "word" else f"{_WORD}|{_QUOTED}"
            return not re.fullmatch(shape, text, re.ASCII) and INCORRECT
        if kind == "loot_predicate" and self.version == "26.3" and re.search(r'[{,] ?"?condition"?:', text):
            return "Failed to parse structure: No key type in MapLike"
        if kind == "entity":
            return self._entity(rules, text)
        if kind == "component":
            return self._component(text)
        if kind.startswith(("item_stack", "item_predicate", "block_state", "block_predicate")):
            return self._thing(kind, text)
        if kind in ("resource", "resource_or_tag") and self._lacks(rules["registry"], text):
            return f"Can't find element '{_full(text)}' of type '{rules['registry']}'"
        return None

    def _lacks(self, registry, name):
        known = self._registries.get(registry)
        return known and not name.startswith("#") and _full(name) not in known

    def _thing(self, kind, text):
        registry, _, form = kind.partition("_")
        if not (found := re.fullmatch(rf"(#?{_ID}|\*)(\[.*?\])?(\{{.*\}})?", text, re.DOTALL)):
            return INCORRECT
        name, square, curly = found.groups()
        if name[0] in "#*" and form != "predicate":
            return INCORRECT
        if name != "*" and self._lacks(f"minecraft:{registry}", name):
            return f"Unknown {'item' if registry == 'item' else 'block type'} '{_full(name)}'"
        is_wrong = registry == "item" and (square if self.version == "1.20.1" else curly)
        return is_wrong and "Expected whitespace to end one argument, but found trailing data"

    def _entity(self, rules, text):
        if not (found := re.fullmatch(r"@(\w)(?:\[(.*)\])?", text, re.DOTALL)):
            if re.fullmatch(_UUID, text):  # the game takes a UUID for any entity's
                return rules["type"] == "players" and "Only players may be affected by this command"
            is_name = re.fullmatch(r"""[\w.+-]{1,16}|"[^"]{1,16}"|'[^']{1,16}'""", text, re.ASCII)
            return not is_name and "Invalid name or UUID"
        letter, options = found[1], re.sub(_QUOTED, "_", found[2] or "")
        if letter not in ("aeprs" if self.version == "1.20.1" else "aenprs"):
            return f"Unknown selector type '@{letter}'"
        while (flat := re.sub(r"\{[^{}]*\}", "_", options)) != options:
            options = flat
        pairs = [each.partition("=")[::2] for each in options.replace(" ", "").split(",") if each]
        for key, value in pairs:
            if key not in _OPTIONS:
                return f"Unknown option '{key}'"
            if key == "type" and self._lacks("minecraft:entity_type", value.lstrip("!")):
                return f"Invalid or unknown entity type '{value}'"
        if rules["amount"] == "single" and dict(pairs).get("limit", "9" if letter in "ae" else "1") != "1":
            return "Only one entity is allowed, but the provided selector allows more than one"
        is_player = letter not in "en" or _full(dict(pairs).get("type", "")) == "minecraft:player"
        return rules["type"] == "players" and not is_player and "Only players may be affected by this command"

    def _component(self, text):
        if self.version.startswith("1."):
            try:
                json.loads(text)
            except ValueError:
                return "Invalid chat component: malformed JSON"
            return ('"click_event"' in text or '"hover_event"' in text) and "Invalid chat component: too new"
        escapes = set(re.findall(r"\\(.)", text))
        if not escapes <= set("bstnfr\\'\"xuUN") or not re.fullmatch(rf"[\[{{].*[\]}}]|{_QUOTED}|\w+", text):
            return "Invalid chat component: malformed SNBT"
        return ('"clickEvent"' in text or '"hoverEvent"' in text) and "Invalid chat component: too old"


def _full(name):
    return name if ":" in name else f"minecraft:{name}"
