"""The Minecraft Wiki: its API, and its recipe grids as text."""

import json
from typing import Any

import httpx
from bs4 import Tag

from gymcraft.assistant.browsing.deadline import Deadline
from gymcraft.assistant.browsing.downloads import download
from gymcraft.assistant.browsing.markup import words
from gymcraft.util.errors import GymCraftError

DOMAIN = "minecraft.wiki"
CHINESE = f"zh.{DOMAIN}"

_ALTERNATIVES = 3  # of a slot that cycles through items


def call_api(host: str, deadline: Deadline, **fields: str) -> Any:
    """What the API gives under the name of the `action`."""
    fields |= {"format": "json", "formatversion": "2"} | ({"variant": "zh-cn"} if host == CHINESE else {})
    answer = download(str(httpx.URL(f"https://{host}/api.php", params=fields)), [host], deadline)
    try:
        return json.loads(answer.text)[fields["action"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise GymCraftError(f"the API of {host} gave no result") from None


def article(url: httpx.URL, deadline: Deadline) -> tuple[str, str] | None:
    """Its title and HTML without the site around it, or None where the page itself must be read."""
    host, title = url.raw_host.decode(), url.path.removeprefix("/w/")
    # The API leaves out what a category or a special page lists.
    if not f".{host}".endswith(f".{DOMAIN}") or title == url.path or url.query or ":" in title:
        return None
    try:
        found = call_api(host, deadline, action="parse", page=title, prop="text", redirects="1")
        return str(found["title"]), str(found["text"])
    except (GymCraftError, LookupError, TypeError):
        return None


def recipe(window: Tag) -> str:
    """Such as `[Coal, _] [Stick, _] -> 4 Torch`, with a bracket for each row of the grid."""
    inputs, outputs = (window.find(class_=name) for name in ("mcui-input", "mcui-output"))
    rows = window.find_all(class_="mcui-row", limit=6) or [inputs or window]
    text = " ".join(f"[{_slots(row)}]" for row in rows)
    shapeless = " (shapeless)" if window.find(class_="mcui-shapeless") else ""
    return f"{text} -> {_slots(outputs)}{shapeless}" if outputs else text


def slot(box: Tag) -> str:
    items = box.find_all(class_="invslot-item", limit=_ALTERNATIVES + 1)
    names = [_item(item) for item in items[:_ALTERNATIVES]]
    if len(items) > _ALTERNATIVES:
        names.append("…")
    return "/".join(dict.fromkeys(names)) or "_"


def _slots(part: Tag) -> str:
    return ", ".join(map(slot, part.find_all(class_="invslot", limit=12)))


def _item(item: Tag) -> str:
    parts = [item, *item.find_all(True, limit=10)]
    names = (part.get(key) for key in ("title", "data-minetip-title", "alt") for part in parts)
    name = words(str(next(filter(None, names), "_")), 60)
    return f"{words(item.find(class_='invslot-stacksize'), 9)} {name}".strip()
