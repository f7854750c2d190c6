"""Fetches pages as lines of text, and caches them so that paging and searching need no new request."""

import re
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

import httpx

from gymcraft.assistant.browsing import wiki
from gymcraft.assistant.browsing.addresses import check
from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.browsing.downloads import download
from gymcraft.assistant.browsing.main_text import read
from gymcraft.assistant.browsing.markup import parse, visible, words
from gymcraft.util.errors import GymCraftError

SECONDS = 20.0
KEPT_PAGES = 8
KEPT_SECONDS = 300.0

_HEADING = re.compile(r"#{1,6}(?= )")
_EXCERPT_RADIUS = 200  # characters that are shown on each side of a word in a long line


class WebPage(NamedTuple):
    url: httpx.URL  # after redirects
    title: str
    lines: list[str]

    def sections(self) -> str:
        top = min(filter(lambda level: level > 1, map(_heading_level, self.lines)), default=-1)
        return words(", ".join(line[top + 1 :] for line in self.lines if _heading_level(line) == top), 200)

    def passages(self, wanted: str) -> list[str]:
        """The sections whose heading has every word, then other such lines under their headings."""
        terms = [re.compile(re.escape(term), re.I) for term in wanted.split()]
        sections: list[str] = []
        others: list[str] = []
        section_level, heading = 0, ""
        for line in self.lines:
            found = [term.search(line) for term in terms]
            if level := _heading_level(line):
                heading = line
                if not section_level or level <= section_level:
                    section_level = level if all(found) else 0
            if section_level:
                sections.append(line)
                heading = ""
            elif all(found) and found[0]:
                if heading:
                    others.append(heading)
                others.append(_excerpt(line, found[0].start()))
                heading = ""
        return sections + others


_kept: dict[tuple[str, ...], tuple[float, WebPage]] = {}
_lock = threading.Lock()


def fetch(address: str, domains: Sequence[str], stop: threading.Event) -> WebPage:
    url = check(address, domains)
    key = (str(url), *domains)  # another list of domains may forbid a redirect
    with _lock:
        since, page = _kept.get(key, (0.0, None))
    if page and time.monotonic() - since < KEPT_SECONDS:
        return page
    page = _load(url, domains, Deadline(SECONDS, stop))
    if not page.lines:
        raise GymCraftError("the page has no text that can be read without a browser")
    with _lock:
        _kept.pop(key, None)
        _kept[key] = time.monotonic(), page
        if len(_kept) > KEPT_PAGES:
            del _kept[next(iter(_kept))]
    return page


def _load(url: httpx.URL, domains: Sequence[str], deadline: Deadline) -> WebPage:
    if found := wiki.article(url, deadline.part(SECONDS / 2)):
        return WebPage(url, words(found[0], 100), read(parse(found[1], deadline), url.host, deadline))
    answer = download(str(url), domains, deadline)
    if "html" not in answer.kind and (answer.kind or not answer.text.lstrip().startswith("<")):
        lines = [line.rstrip() for line in visible(answer.text).split("\n") if line.strip()]
        return WebPage(answer.url, "", lines)
    tree = parse(answer.text, deadline)
    return WebPage(answer.url, words(tree.title, 100), read(tree, answer.url.host, deadline))


def _heading_level(line: str) -> int:
    return len(marks[0]) if (marks := _HEADING.match(line)) else 0


def _excerpt(line: str, at: int) -> str:
    start = max(0, min(at - _EXCERPT_RADIUS, len(line) - 2 * _EXCERPT_RADIUS))
    end = start + 2 * _EXCERPT_RADIUS
    return ("…" if start > 0 else "") + line[start:end] + ("…" if end < len(line) else "")
