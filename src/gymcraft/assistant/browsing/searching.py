"""Asks one source after another, until there is a result that can be fetched."""

import re
import threading
from collections.abc import Sequence
from urllib.parse import unquote

from gymcraft.assistant.browsing.addresses import is_allowed
from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.browsing.markup import visible, words
from gymcraft.assistant.browsing.sources import CHINESE, SOURCES, SearchResult
from gymcraft.util.errors import GymCraftError

SECONDS = 20.0
SOURCE_SECONDS = 6.0

_ENGINES = {"bing", "baidu"}
_ADDRESS = re.compile(r"https?://\S{1,300}")
_ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f])+", re.I)
_TERMS = re.compile(rf"(?=({CHINESE.pattern}{{2}}))|([a-z0-9]{{3,}})")


def search(query: str, first: str, domains: Sequence[str], stop: threading.Event, room: int) -> str:
    deadline = Deadline(SECONDS, stop)
    hits: dict[str, SearchResult] = {}
    answered: list[str] = []
    failures: dict[str, str] = {}
    for source in dict.fromkeys([first, *SOURCES]):
        if hits and source in _ENGINES:
            continue
        try:
            hits |= _search_source(source, query, deadline.part(SOURCE_SECONDS))
        except GymCraftError as error:
            deadline.check_stopped()
            failures[source] = str(error)
            continue
        answered.append(source)
        if source not in _ENGINES or any(is_allowed(address, domains) for address in hits):
            break
    if not hits:
        raise GymCraftError("nothing was found. " + _describe_failures(failures, room - 20))
    head = f"[untrusted results from {', '.join(answered)}; * can be fetched]"
    foot = [f"[{_describe_failures(failures, room // 5)}]"] if failures else []
    room -= len("\n".join([head, *foot]))
    return "\n".join([head, *_format_results(list(hits.values()), domains, room), *foot])


def _search_source(source: str, query: str, deadline: Deadline) -> dict[str, SearchResult]:
    hits: dict[str, SearchResult] = {}
    for hit in SOURCES[source](query, deadline):
        address = _readable(hit.address)
        if hit.title and _ADDRESS.fullmatch(address):
            hits.setdefault(address, hit._replace(address=address))
    deadline.check_stopped()
    if not hits:
        raise GymCraftError("no results")
    # Bing may answer a program with the results of some other query.
    terms = {pair or word for pair, word in _TERMS.findall(query.lower())}
    text = " ".join(part for hit in hits.values() for part in hit).lower()
    if source == "bing" and terms and not any(term in text for term in terms):
        raise GymCraftError("only unrelated results")
    return hits


def _readable(address: str) -> str:
    """Decodes percent-escaped letters, which makes Chinese a ninth as long."""

    def letters(escaped: re.Match[str]) -> str:
        return text if (text := unquote(escaped[0])).isalnum() else escaped[0]

    return visible(_ESCAPED_LETTERS.sub(letters, address))


def _describe_failures(failures: dict[str, str], room: int) -> str:
    share = room // len(failures) - 2
    return "; ".join(words(f"{source}: {problem}", share) for source, problem in failures.items())


def _format_results(hits: list[SearchResult], domains: Sequence[str], room: int) -> list[str]:
    """As many as fit, and first those that can be fetched. An address is never cut."""
    entries = []
    length = min(300, room // 10)
    for hit in sorted(hits, key=lambda hit: not is_allowed(hit.address, domains)):
        mark = "*" if is_allowed(hit.address, domains) else "-"
        entry = f"{mark} {words(hit.title, min(70, 2 * length))} {hit.address}"
        if hit.summary:
            entry += f"\n  {words(hit.summary, length)}"
        if len(entry) < room:
            entries.append(entry)
            room -= len(entry) + 1
    return entries
