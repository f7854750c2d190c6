"""Parses HTML with lxml, within limits of size, depth and time."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.builder import LXMLTreeBuilder  # type: ignore[attr-defined]  # exported at run time

from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import truncate

MAX_DEPTH = 150
MAX_TAGS = 150_000
MAX_TAG_LENGTH = 500_000

_LONG_TAG = re.compile(f"<[A-Za-z][^<>]{{{MAX_TAG_LENGTH}}}")
# Control characters, and those that hide text or reverse its direction.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e01ef]"
)


def parse(html: str, deadline: Deadline) -> BeautifulSoup:
    if len(re.findall("<[A-Za-z]", html)) > MAX_TAGS:
        raise GymCraftError(f"the page is over the limit of {MAX_TAGS:,} tags")
    if _LONG_TAG.search(html):
        raise GymCraftError(f"the page has a tag of over {MAX_TAG_LENGTH:,} characters")
    html = html.encode("utf-8", "ignore").decode("utf-8")  # lxml rejects lone surrogates
    # Without a doctype, Beautiful Soup warns about text that looks like XML or a URL.
    return BeautifulSoup("<!doctype html>" + html, builder=_LimitedTreeBuilder(deadline))


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def words(part: Tag | str | None, limit: int = 1000) -> str:
    """The visible text on one line, cut to `limit` characters."""
    text = " ".join(visible(part.get_text() if isinstance(part, Tag) else part or "").split())
    return truncate(text, limit, "…")


class _LimitedTreeBuilder(LXMLTreeBuilder):  # type: ignore[misc]
    """lxml's parser target. Enforces the depth limit and the deadline, and keeps only elements and text."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__()
        self._deadline = deadline
        self._depth = 0

    def start(self, tag: Any, *args: Any) -> None:
        self._deadline.check()
        if self._depth >= MAX_DEPTH:
            raise GymCraftError(f"the page is nested over the limit of {MAX_DEPTH} deep")
        super().start(tag, *args)
        if self.can_be_empty_element(tag):  # lxml leaves HTML5's void elements, such as <wbr>, open
            super().end(tag)
        else:
            self._depth += 1

    def end(self, tag: Any) -> None:
        if not self.can_be_empty_element(tag):
            super().end(tag)
            self._depth -= 1

    def _ignore(self, *args: Any) -> None:
        pass

    comment = doctype = pi = _ignore
