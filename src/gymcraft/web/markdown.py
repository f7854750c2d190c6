"""Markdown as a tree of a few known tags. The page builds it node by node, so no text becomes markup."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

MarkdownNode = str | dict[str, Any]  # a text, or {tag, children} and perhaps href or start

MAX_CHARACTERS = 50_000  # a longer text is shown as it is

_PARSER = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20})
_MAX_DEPTH = 30


def blocks_of(text: str) -> list[MarkdownNode]:
    if len(text) > MAX_CHARACTERS:
        return [{"tag": "pre", "children": [text]}]
    return _nodes(_PARSER.parse(text))


def _nodes(tokens: list[Token]) -> list[MarkdownNode]:
    open_lists: list[list[MarkdownNode]] = [[]]
    for token in tokens:
        nodes = open_lists[-1]
        if token.nesting < 0:
            open_lists.pop()
        elif token.nesting == 0:
            nodes += _leaves(token)
        elif token.hidden or len(open_lists) > _MAX_DEPTH:
            open_lists.append(nodes)
        else:
            open_lists.append([])
            nodes.append(_branch(token.tag, token, open_lists[-1]))
    return open_lists[0]


def _leaves(token: Token) -> list[MarkdownNode]:
    match token.type:
        case "inline":
            return _nodes(token.children or [])
        case "image":  # never loaded: its URL could leak what the model has seen
            return [_branch("a", token, [token.content or str(token.attrs["src"])])]
        case "fence" | "code_block":
            return [{"tag": "pre", "children": [token.content.rstrip("\n")]}]
        case "code_inline":
            return [{"tag": "code", "children": [token.content]}]
        case "softbreak" | "hardbreak" | "hr":
            return [{"tag": token.tag, "children": []}]
    return [token.content] if token.content else []


def _branch(tag: str, token: Token, children: list[MarkdownNode]) -> MarkdownNode:
    if tag == "ol":
        return {"tag": tag, "children": children, "start": token.attrs.get("start", 1)}
    if tag != "a":
        return {"tag": tag, "children": children}
    address = str(token.attrs.get("href") or token.attrs.get("src") or "")
    with suppress(ValueError):
        if urlsplit(address).scheme in ("http", "https"):
            return {"tag": "a", "children": children, "href": address}
    return {"tag": "span", "children": children}
