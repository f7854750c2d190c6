"""The commands that a client may type: the packet `declare_commands`, and completions."""

import functools
import struct
from typing import NamedTuple

from gymcraft.commands import Console
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.tree import DISPATCHER, ArgumentReader
from gymcraft.commands.teams import all_teams
from gymcraft.formats.commands.dispatcher import CommandNode
from gymcraft.formats.commands.permissions import required_level
from gymcraft.formats.java.packets import encode_value, encode_varint
from gymcraft.formats.java.server_packets import packet
from gymcraft.rules.words import ids_of

_LITERAL, _ARGUMENT, _EXECUTABLE, _REDIRECT, _SUGGESTIONS = 1, 2, 4, 8, 16
_MAX_COMPLETED, _MAX_SUGGESTIONS = 2048, 1000


class _Parser(NamedTuple):
    name: str
    properties: bytes = b""


def _of_registry(name: str, registry: str) -> _Parser:
    return _Parser(name, encode_value("string", f"minecraft:{registry}"))


# By the start of an argument's type and settings. A type that is not here has the name of its parser.
_PARSERS: dict[tuple[str, ...], _Parser] = {
    ("anchor",): _Parser("entity_anchor"),
    ("any_cell",): _Parser("block_pos"),
    ("any_dimension",): _Parser("dimension"),
    ("axes",): _Parser("swizzle"),
    ("block",): _Parser("block_state"),
    ("block_data",): _Parser("block_pos"),
    ("block_test",): _Parser("block_predicate"),
    ("cell",): _Parser("block_pos"),
    ("column",): _Parser("column_pos"),
    ("compound",): _Parser("nbt"),
    ("damage_type",): _of_registry("resource", "damage_type"),
    ("entities",): _Parser("entity", b"\0"),
    ("entity",): _Parser("entity", b"\1"),
    ("entity_data",): _Parser("entity", b"\1"),
    ("entity_type",): _of_registry("resource", "entity_type"),
    ("flat_point",): _Parser("vec2"),
    ("id",): _Parser("resource_location"),
    ("item",): _Parser("item_stack"),
    ("item_test",): _Parser("item_predicate"),
    ("nbt",): _Parser("nbt_tag"),
    ("path",): _Parser("nbt_path"),
    ("players",): _Parser("entity", b"\2"),
    ("point",): _Parser("vec3"),
    ("predicate",): _Parser("loot_predicate"),
    ("profiles",): _Parser("game_profile"),
    ("range",): _Parser("int_range"),
    ("rest",): _Parser("string", b"\2"),
    ("scorers",): _Parser("score_holder", b"\1"),
    ("scorers", "single"): _Parser("score_holder", b"\0"),
    ("slot",): _Parser("item_slot"),
    ("slots",): _Parser("item_slots"),
    ("storage_data",): _Parser("resource_location"),
    ("string",): _Parser("string", b"\1"),
    ("tagged_id",): _Parser("function"),
    ("text",): _Parser("component"),
    ("token", "criterion"): _Parser("objective_criteria"),
    ("token", "display"): _Parser("scoreboard_slot"),
    ("token", "operation"): _Parser("operation"),
    ("word",): _Parser("string", b"\0"),
}
# By an argument's type and name, where one of our types stands for several of the game's.
_NAMED_PARSERS = {
    ("choice", "<gamemode>"): _Parser("gamemode"),
    ("choice", "<heightmap>"): _Parser("heightmap"),
    ("choice", "<mirror>"): _Parser("template_mirror"),
    ("choice", "<rotation>"): _Parser("template_rotation"),
    ("id", "<structure>"): _of_registry("resource_key", "worldgen/structure"),
    ("tagged_id", "<biome>"): _of_registry("resource_or_tag", "worldgen/biome"),
    ("tagged_id", "<structure>"): _of_registry("resource_or_tag_key", "worldgen/structure"),
}
_NUMBERS = {"int": ("integer", "i", int), "float": ("float", "f", float), "double": ("double", "d", float)}
_NAMES_PLAYERS = ("entities", "entity", "entity_data", "players", "profiles", "scorers")


@functools.cache
def declare_commands(permission_level: int) -> bytes:
    """Without what the embedded world does not support."""
    nodes = [DISPATCHER.root]
    for node in nodes:  # which grows meanwhile
        nodes += _children(node, permission_level)
    indexes = {id(node): index for index, node in enumerate(nodes)}
    encoded = [_encode(node, indexes, permission_level) for node in nodes]
    return packet("declare_commands", nodes=encoded, rootIndex=0)


def completions(console: Console, command: str, permission_level: int) -> list[str]:
    """What the last word of a command may become."""
    word = command.rpartition(" ")[2]
    if len(command) > _MAX_COMPLETED:
        return []
    reader = ArgumentReader(command.removesuffix(word), console, permission_level=permission_level)
    try:
        node = DISPATCHER.last_node(reader)
    except (CommandError, RecursionError):  # an argument that is unsupported, or nested too deeply
        return []
    if reader.peek() or node.unsupported:
        return []
    children = _children(_target(node) or node, permission_level)
    words = {each for child in children for each in _words(console, child)}
    return sorted(each for each in words if each.lower().startswith(word.lower()))[:_MAX_SUGGESTIONS]


def _words(console: Console, node: CommandNode) -> list[str]:
    if not node.kind:
        return [node.label]
    if node.kind[0] in _NAMES_PLAYERS:
        return [console.player_name(each) for each in console.players()]
    if _parser(node).name == "function":
        return list(console.packs.content.functions)
    if node.kind[0] == "objective":
        return list(console.level.side.notes.get("objectives", {}))
    if node.kind[0] == "choice":
        return node.kind[2].split(",")
    return list(all_teams(console.level)) if node.kind[0] == "team" else []


def _children(node: CommandNode, permission_level: int) -> list[CommandNode]:
    children = [each for each in node.children.values() if not each.unsupported and each.kind != ("command",)]
    if node is DISPATCHER.root:
        return [each for each in children if required_level(each.label) <= permission_level]
    return children


def _target(node: CommandNode) -> CommandNode | None:
    """The node at which parsing continues."""
    if any(child.kind == ("command",) for child in node.children.values()):
        return DISPATCHER.root
    return None if node.redirect is None else DISPATCHER.find(node.redirect)


def _encode(node: CommandNode, indexes: dict[int, int], permission_level: int) -> bytes:
    flags = _EXECUTABLE if node.handler else 0
    data = encode_value(["varint"], [indexes[id(each)] for each in _children(node, permission_level)])
    if target := _target(node):
        flags |= _REDIRECT
        data += encode_varint(indexes[id(target)])
    if node.kind:
        parser = _parser(node)
        flags |= _ARGUMENT
        data += encode_value("string", node.label[1:-1])
        data += encode_varint(ids_of("command_argument_type").index(f"minecraft:{parser.name}"))
        data += parser.properties
        if parser.name in ("function", "objective", "score_holder"):
            flags |= _SUGGESTIONS
            data += encode_value("string", "minecraft:ask_server")
    elif node.label:
        flags |= _LITERAL
        data += encode_value("string", node.label)
    return bytes([flags]) + data


def _parser(node: CommandNode) -> _Parser:
    kind, *settings = node.kind
    if kind in _NUMBERS:
        name, code, convert = _NUMBERS[kind]
        flags = sum(1 << at for at, bound in enumerate(settings) if bound)
        bounds = [convert(bound) for bound in settings if bound]
        return _Parser(name, struct.pack(f">B{len(bounds)}{code}", flags, *bounds))
    if kind == "time":
        return _Parser("time", encode_value("i32", int(settings[0]) if settings else 0))
    if kind == "known":
        return _of_registry("resource", settings[0])
    named = _NAMED_PARSERS.get((kind, node.label))
    return named or _PARSERS.get(node.kind[:2]) or _PARSERS.get((kind,)) or _Parser(kind)
