"""A tree of commands that is built from patterns, and the parser that walks it as the game's does.

In a pattern:

    give <targets:players> [<count:int:1>]   a literal, arguments with a type and settings, an optional part
    mode=keep|replace                        one of these literals, passed as `mode`
    (at <where=pos:point> | here)            alternatives; `=` gives an argument another name for the handler

The handler gets the source, and the arguments by their names in snake case.
"""

import keyword
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from gymcraft.formats.commands.reader import CommandSyntaxError, StringReader
from gymcraft.util.errors import unknown

CommandHandler = Callable[..., Any]
_H = TypeVar("_H", bound=CommandHandler)


@dataclass
class CommandNode:
    label: str = ""  # as help shows it
    kind: tuple[str, ...] = ()  # of an argument: its type and settings
    children: dict[str, "CommandNode"] = field(default_factory=dict)
    handler: CommandHandler | None = None
    names: tuple[str, ...] = ()  # the handler's or modifier's parameter for each node on the path here
    modifier: CommandHandler | None = None
    forks: bool = False
    redirect: tuple[str, ...] | None = None  # the path to the node where parsing continues
    unsupported: str = ""  # the syntax up to here, if this form of the command is unsupported


class ParsedStage(NamedTuple):
    handler: CommandHandler
    arguments: dict[str, Any]
    forks: bool = False
    text: str = ""  # the part of the command that it was parsed from


class Parsed(NamedTuple):
    stages: tuple[ParsedStage, ...]  # the modifiers, and then the command
    unsupported: str = ""


class Dispatcher:
    def __init__(self) -> None:
        self.root = CommandNode()
        self.types: dict[str, Callable[..., Any]] = {}

    def argument_type(self, name: str) -> Callable[[_H], _H]:
        """Registers a function of a reader and of the settings."""

        def register(read: _H) -> _H:
            self.types[name] = read
            return read

        return register

    def command(self, pattern: str) -> Callable[[_H], _H]:
        """Registers the handler that runs a command."""

        def register(handler: _H) -> _H:
            for node, names in self._add_pattern(pattern):
                node.handler, node.names = handler, names
            for first, *_ in _paths(_tokens(pattern)):
                self.root.children[_label(first)].unsupported = ""
            return handler

        return register

    def modifier(self, pattern: str, forks: bool = False) -> Callable[[_H], _H]:
        """Registers a clause of `execute`. Its handler returns the sources for what follows."""

        def register(handler: _H) -> _H:
            for node, names in self._add_pattern(pattern):
                node.modifier, node.names, node.forks = handler, names, forks
                node.redirect = ("execute",)
            return handler

        return register

    def redirect(self, pattern: str, to: str) -> None:
        for node, _ in self._add_pattern(pattern):
            node.redirect = tuple(to.split())

    def unsupported(self, *patterns: str) -> None:
        """Marks forms of the real game, and whatever follows them, as unsupported."""
        for pattern in patterns:
            for path in _paths(_tokens(pattern)):
                # A supported command of that name wins, whichever is registered first.
                if len(path) > 1 or path[0] not in self.root.children:
                    node, _ = self._add(path)
                    node.unsupported = " ".join(_label(token) for token in path)

    def parse(self, reader: StringReader) -> Parsed:
        """Parses from the reader's position to the end of its text."""
        if len(reader.text) > reader.max_length:
            reader.text = reader.text[:10]  # the error quotes it
            raise reader.error("A command has at most %s characters", reader.max_length, at=10)
        stages, node, values = list[ParsedStage](), self.root, list[Any]()
        start = reader.at
        while True:
            node, value = self._next_node(reader, node)
            values.append(value)
            if node.unsupported:
                reader.at = len(reader.text)
                return Parsed((), node.unsupported)
            arguments = {name: value for name, value in zip(node.names, values, strict=False) if name}
            if not reader.peek():
                if node.handler is None:
                    raise reader.error("command.unknown.command")
                return Parsed((*stages, ParsedStage(node.handler, arguments, text=reader.text[start:])))
            if reader.at + 1 == len(reader.text):
                raise reader.error("command.unknown.argument")
            reader.at += 1
            if node.redirect is not None:
                if node.modifier:
                    text = reader.text[start : reader.at - 1]
                    stages.append(ParsedStage(node.modifier, arguments, node.forks, text))
                start, values = reader.at, list(node.redirect)
                node = self.find(node.redirect)

    def last_node(self, reader: StringReader) -> CommandNode:
        """The last node that a partial command reaches before it ends or fails to parse."""
        node = self.root
        with suppress(CommandSyntaxError):
            while reader.peek() and not node.unsupported:
                node, _ = self._next_node(reader, node if node.redirect is None else self.find(node.redirect))
                reader.take(" ")
        return node if node.redirect is None or node.modifier else self.find(node.redirect)

    def find(self, literals: tuple[str, ...]) -> CommandNode:
        node = self.root
        for literal in literals:
            node = node.children[literal]
        return node

    def _next_node(self, reader: StringReader, node: CommandNode) -> tuple[CommandNode, Any]:
        """Prefers a literal, and then an argument whose node can accept the rest of the command."""
        start, word = reader.at, reader.match(r"[^ ]*")
        is_allowed = node is not self.root or reader.may_run(word)
        if is_allowed and (literal := node.children.get(word)) and not literal.kind:
            return literal, word
        fitting, errors = [], []
        for child in (each for each in node.children.values() if each.kind):
            if child.kind[0] not in self.types:  # a mistake in a pattern; types may be registered after it
                raise unknown("argument type", child.kind[0], self.types)
            reader.at = start
            try:
                value = self.types[child.kind[0]](reader, *child.kind[1:])
                if reader.peek() not in ("", " "):
                    raise reader.error("command.expected.separator")
            except CommandSyntaxError as error:
                errors.append(error)
            else:
                can_end = not reader.peek() and bool(child.handler)
                can_go_on = bool(reader.peek() and (child.children or child.redirect is not None))
                fitting.append(((can_end, can_go_on), reader.at, child, value))
        if fitting:
            _, reader.at, child, value = max(fitting, key=lambda each: each[0])
            return child, value
        if len(errors) == 1:
            raise errors[0]
        raise reader.error("command.unknown.command" if start == 0 else "command.unknown.argument", at=start)

    def _add_pattern(self, pattern: str) -> Iterator[tuple[CommandNode, tuple[str, ...]]]:
        return map(self._add, _paths(_tokens(pattern)))

    def _add(self, path: list[str]) -> tuple[CommandNode, tuple[str, ...]]:
        node, names = self.root, []
        for token in path:
            head, *kind = token[1:-1].split(":") if _is_argument(token) else [token]
            node = node.children.setdefault(_label(token), CommandNode(_label(token), tuple(kind)))
            if kind:
                name = head.rpartition("=")[2]
            else:
                name = found[1] if (found := re.match(r"(\w+)=.", head)) else ""
            name = re.sub("([A-Z])", r"_\1", name).lower()
            names.append(f"{name}_" if keyword.iskeyword(name) else name)
        return node, tuple(names)


def _tokens(pattern: str) -> list[str]:
    return re.findall(r"[\[\]()]|[^\s\[\]()]+", pattern)


def _paths(tokens: list[str]) -> list[list[str]]:
    """Consumes tokens up to the closing bracket, and returns every path that they allow."""
    finished, paths = list[list[str]](), [list[str]()]
    while tokens and (token := tokens.pop(0)) not in ")]":
        if token == "|":
            finished, paths = [*finished, *paths], [[]]
            continue
        if token in "([":
            ways = [[], *_paths(tokens)] if token == "[" else _paths(tokens)
        else:
            name, equals, choices = token.partition("=") if re.match(r"\w+=.", token) else ("", "", token)
            ways = [[name + equals + choice] for choice in choices.split("|")]
        paths = [path + way for path in paths for way in ways]
    return [*finished, *paths]


def _is_argument(token: str) -> bool:
    return bool(re.fullmatch(r"<\w.*>", token))


def _label(token: str) -> str:
    return f"<{re.split('[=:]', token[1:])[0]}>" if _is_argument(token) else re.sub(r"^\w+=(?=.)", "", token)
