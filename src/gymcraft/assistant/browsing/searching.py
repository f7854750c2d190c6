"""Web search: how each site marks up its results, and which sites are asked in which order."""

import base64
import html
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlencode, urljoin, urlsplit

from bs4 import Tag

from gymcraft.assistant.browsing import wiki
from gymcraft.assistant.browsing.addresses import check, is_allowed
from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.browsing.downloads import download, request_once
from gymcraft.assistant.browsing.markup import parse, visible, words
from gymcraft.util.errors import GymCraftError

CHINESE = re.compile("[\u3400-\u9fff]")

_MAX_HITS = 10
_CAPTCHA = "#b_captcha, #captcha, iframe[src*=captcha], form[action*=turing]"
_BAIDU_SUMMARY = "[class*=summary-text_], [class*=content-right_], .c-abstract"
_BAIDU_OWN = re.compile(r"//(nourl\.|[\w.]*recommend_list\.|www\.baidu\.com/(s\?|baidu\.php))")

SECONDS = 20.0
SOURCE_SECONDS = 6.0

_ENGINES = {"bing", "baidu"}
_ADDRESS = re.compile(r"https?://\S{1,300}")
_ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f])+", re.I)
_TERMS = re.compile(rf"(?=({CHINESE.pattern}{{2}}))|([a-z0-9]{{3,}})")


class SearchResult(NamedTuple):
    title: str
    address: str
    summary: str


def _bing(query: str, deadline: Deadline) -> Iterator[SearchResult]:
    address = f"https://www.bing.com/search?{urlencode({'q': query})}"
    for item in _items(address, "bing.com", "li.b_algo", deadline):
        link = item.select_one("h2 a[href], .b_algoheader a[href]")
        if link and not item.css.closest(".b_ad") and (target := _bing_target(str(link["href"]))):
            for badge in item.select(".algoSlug_icon"):
                badge.extract()
            yield SearchResult(words(link), target, words(item.p))


def _bing_target(link: str) -> str:
    """The target of a redirect link. Empty for an advert or another of Bing's own pages."""
    with suppress(ValueError, KeyError):
        if urlsplit(link).path == "/ck/a":
            packed = parse_qs(urlsplit(link).query)["u"][0].removeprefix("a1")
            link = base64.urlsafe_b64decode(packed + "==").decode()
        return "" if is_allowed(link, ["bing.com"]) else link
    return ""


def _baidu(query: str, deadline: Deadline) -> Iterator[SearchResult]:
    address = f"https://www.baidu.com/s?{urlencode({'wd': query, 'ie': 'utf-8'})}"
    for item in _items(address, "baidu.com", "#content_left .result.c-container", deadline):
        link = item.select_one("h3 a[href]")
        if link and not item.has_attr("data-tuiguang") and not item.select_one("[data-tuiguang]"):
            target = str(item.get("mu", ""))
            if not target or _BAIDU_OWN.search(target):
                target = _baidu_target(str(link["href"]), deadline)
            yield SearchResult(words(link), target, words(item.select_one(_BAIDU_SUMMARY)))


def _baidu_target(link: str, deadline: Deadline) -> str:
    """Asks Baidu for the target of a redirect link, without requesting the target."""
    with suppress(GymCraftError):
        url = check(link, ["www.baidu.com"])
        target = request_once(url, deadline).redirect if url.path == "/link" else ""
        return "" if is_allowed(target, ["www.baidu.com", "wappass.baidu.com"]) else target
    return ""


def _wiki(query: str, deadline: Deadline) -> Iterator[SearchResult]:
    host = wiki.CHINESE if CHINESE.search(query) else wiki.DOMAIN
    found = wiki.call_api(host, deadline, action="query", list="search", srsearch=query)
    try:
        for each in found["search"][:_MAX_HITS]:
            path = each["title"].replace("%", "%25").replace("?", "%3F").replace(" ", "_")
            summary = html.unescape(re.sub("<[^<>]*>", "", each.get("snippet", "")))
            yield SearchResult(words(each["title"]), f"https://{host}/w/{path}", words(summary))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise GymCraftError(f"the API of {host} gave no result") from None


def _mcmod(query: str, deadline: Deadline) -> Iterator[SearchResult]:
    address = f"https://search.mcmod.cn/s?{urlencode({'key': query, 'filter': 0})}"
    for item in _items(address, "mcmod.cn", ".search-result-list .result-item", deadline):
        if link := item.select_one(".head a[href]:not([href*='/category/'])"):
            summary = re.sub(r"\[(h\d=|ban:|mark:|icon:)[^\[\]]*\]", " ", words(item.select_one(".body")))
            with suppress(ValueError):
                yield SearchResult(
                    words(link), urljoin("https://www.mcmod.cn/", str(link["href"])), words(summary)
                )


def _items(address: str, domain: str, selector: str, deadline: Deadline) -> list[Tag]:
    page = parse(download(address, [domain], deadline).text, deadline)
    items = page.select(selector, limit=_MAX_HITS)
    if not items and page.select_one(_CAPTCHA):
        raise GymCraftError("it wants a captcha solved")
    return items


SOURCES: dict[str, Callable[[str, Deadline], Iterator[SearchResult]]] = {
    "bing": _bing,
    "baidu": _baidu,
    "wiki": _wiki,
    "mcmod": _mcmod,
}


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
