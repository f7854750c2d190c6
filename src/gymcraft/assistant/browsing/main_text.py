"""A page's main text as lines: `## headings`, `- items` and `table | rows`."""

import re

from bs4.element import NavigableString, Tag

from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.browsing.markup import visible, words
from gymcraft.assistant.browsing.wiki import recipe, slot

_MAIN = ("#mw-content-text", "main, [role=main]")  # the first that a page has
_MCMOD_MAIN = ".item-row, .item-table-frame, .class-title, .class-info, .text-area, .post-content"
_MCMOD_HEADING = re.compile(r"\bcommon-text-title-([1-5])\b")
_NOISE_TAGS = re.compile(
    "title|script|style|noscript|template|svg|canvas|iframe|object|audio|video|nav|footer|button|select|textarea"
)
_NOISE_NAMES = re.compile(  # classes, ids and roles
    "navigation|navbar|sidebar|footer|breadcrumbs?|toc|navbox|catlinks|printfooter|noprint|mw-editsection"
    "|references?|history-json|chest-json|infobox-imagearea"
    "|header-container|common-nav|common-comment-block|common-fuc-group|item-table-gui"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCKS = re.compile(
    "p|div|br|hr|section|article|main|aside|header|blockquote|dl|dt|dd|ul|ol|caption|figcaption|details|summary"
)
_INDENT = "\0"  # stands for a space that must survive the collapsing of white space
_MAX_DATA_CELL = 600  # characters; a longer cell means that the table is only for layout
_MAX_COLUMNS = 30


def read(page: Tag, host: str, deadline: Deadline) -> list[str]:
    reader = _TextExtractor(deadline)
    for selector in [_MCMOD_MAIN] if f".{host}".endswith(".mcmod.cn") else _MAIN:
        deadline.check()
        parts = _outermost(page.select(selector, limit=200))
        if lines := _lines("\n".join(map(reader.text_of_children, parts))):
            break
    else:
        lines = _lines(reader.text_of_children(page))
    return [line.replace(_INDENT, " ") for line in lines]


def _outermost(tags: list[Tag]) -> list[Tag]:
    found = set(map(id, tags))
    return [tag for tag in tags if found.isdisjoint(map(id, tag.parents))]


def _lines(text: str) -> list[str]:
    return [" ".join(parts) for line in text.split("\n") if (parts := line.split())]


def _is_noise(tag: Tag) -> bool:
    if tag.name in ("html", "body"):  # their classes describe the layout, and scripts unhide them
        return False
    names = [*tag.get_attribute_list("class"), str(tag.get("id", "")), str(tag.get("role", ""))]
    return bool(
        _NOISE_TAGS.fullmatch(tag.name)
        or tag.has_attr("hidden")
        or _HIDDEN.search(str(tag.get("style", "")))
        or any(map(_NOISE_NAMES.fullmatch, names))
    )


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))
    return int(value) if re.fullmatch("[1-9][0-9]{0,2}", value) else 1


class _TextExtractor:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._spanning: dict[int, tuple[str, int]] = {}  # column -> a rowspan cell's text and rows left

    def text_of_children(self, tag: Tag) -> str:
        parts = []
        for child in tag.children:
            if isinstance(child, Tag):
                parts.append(self._text(child))
            elif isinstance(child, NavigableString):
                parts.append(visible(child).replace("\n", " "))
        self._deadline.check()
        return "".join(parts)

    def _text(self, tag: Tag) -> str:
        if _is_noise(tag):
            return ""
        classes = tag.get_attribute_list("class")
        if "mcui" in classes:
            return f" {recipe(tag)} "
        if "invslot" in classes:
            return f" {slot(tag)} "
        heading = _MCMOD_HEADING.search(" ".join(classes))
        match name := f"h{int(heading[1]) + 1}" if heading else tag.name:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                title = " ".join(self.text_of_children(tag).split())
                return f"\n{'#' * int(name[1])} {title}\n" if title else ""
            case "li":
                first, *rest = _lines(self.text_of_children(tag)) or [""]
                bullet = f"\n- {first}\n" if first else ""
                return bullet + "".join(f"{_INDENT * 2}{line}\n" for line in rest)
            case "pre":
                return "\n" + visible(tag.get_text()).replace("\t", "  ").replace(" ", _INDENT) + "\n"
            case "table":
                outer, self._spanning = self._spanning, {}
                text, self._spanning = self.text_of_children(tag), outer
                return f"\n{text}\n"
            case "tr":
                return f"\n{self._row(tag)}\n"
        text = self.text_of_children(tag)
        return f"\n{text}\n" if _BLOCKS.fullmatch(tag.name) else text

    def _row(self, row: Tag) -> str:
        """A cell that spans rows is repeated, so that each row can be read alone."""
        cells = {column: text for column, (text, _) in self._spanning.items()}
        self._spanning = {at: (text, left - 1) for at, (text, left) in self._spanning.items() if left > 1}
        column = 0
        for cell in row.children:
            if isinstance(cell, Tag) and not _is_noise(cell):
                while column in cells:
                    column += 1
                cells[column] = "\n".join(_lines(self.text_of_children(cell))) or _alt_text(cell)
                if _span(cell, "rowspan") > 1 and column < _MAX_COLUMNS:
                    self._spanning[column] = words(cells[column], 60), _span(cell, "rowspan") - 1
                column += _span(cell, "colspan")
        texts = [cells[column] for column in sorted(cells)]
        if any(len(text) > _MAX_DATA_CELL and "\n" in text for text in texts):
            return "\n".join(texts)
        if not any(texts):
            return ""
        return " | ".join(text.replace("\n", " ").replace(_INDENT, " ") for text in texts)


def _alt_text(cell: Tag) -> str:
    """The alt text of the image in a cell that has no text."""
    image = cell.find("img", alt=True)
    return words(str(image["alt"]), 60) if image else ""
