"""HTML as a tree. Beautiful Soup's own reader has no limits, and nests each unclosed <li> in the last."""

import re
from html.parser import HTMLParser

from bs4 import BeautifulSoup, Tag

from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.util.errors import GymCraftError

MAX_DEPTH = 150
MAX_TAGS = 150_000
MAX_TAG_LENGTH = 500_000

_STEP = 20_000  # characters between looks at the deadline
# A tag -> those that it ends if they were left open, and those within which it looks for them.
_ENDS = {
    "p": ({"p"}, {"div", "td", "th", "li"}),
    "li": ({"li"}, {"ul", "ol"}),
    "tr": ({"tr"}, {"table"}),
    "option": ({"option"}, {"select"}),
    "body": ({"head"}, {"html"}),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
}
# Control characters, and those that hide text from a person or turn it round.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e01ef]"
)


def parse(html: str, deadline: Deadline) -> BeautifulSoup:
    if len(re.findall("<[A-Za-z]", html)) > MAX_TAGS:
        raise GymCraftError(f"the page is over the limit of {MAX_TAGS:,} tags")
    reader = _Reader()
    html = html.replace("<![", "<! [") + "<br>"  # the one trips the parser; the other flushes the last text
    # It is never closed: older Pythons take quadratic time over what is unfinished at the end.
    for start in range(0, len(html), _STEP):
        deadline.check()
        try:
            reader.feed(html[start : start + _STEP])
        except ValueError:  # a character's number with thousands of digits
            raise GymCraftError("the page's HTML is broken") from None
        if len(reader.rawdata) > MAX_TAG_LENGTH and reader.soup.tagStack[-1].name not in ("script", "style"):
            raise GymCraftError(f"the page has a tag of over {MAX_TAG_LENGTH:,} characters")
    reader.soup.endData()
    return reader.soup


def visible(text: str) -> str:
    return _UNSEEN.sub("", text)


def words(part: Tag | str | None, limit: int = 1000) -> str:
    """Its text on one line."""
    text = " ".join(visible(part.get_text() if isinstance(part, Tag) else part or "").split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.soup = BeautifulSoup("", "html.parser")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDS:
            self._end_open(*_ENDS[tag])
        if len(self.soup.tagStack) > MAX_DEPTH:
            raise GymCraftError(f"the page is nested over the limit of {MAX_DEPTH} deep")
        opened = self.soup.handle_starttag(tag, None, None, {name: value or "" for name, value in attrs})
        if opened and opened.is_empty_element:
            self.soup.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.soup.handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        self.soup.handle_data(data)

    def _end_open(self, names: set[str], within: set[str]) -> None:
        nearest = next((t.name for t in self.soup.tagStack[::-1] if t.name in names or t.name in within), "")
        if nearest in names:
            self.soup.handle_endtag(nearest)
