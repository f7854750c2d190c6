"""The text of a page, also where its server names no encoding or the wrong one."""

import codecs
import re

from gymcraft.util.errors import GymCraftError

_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_CHARSET = re.compile(r"""charset\s{0,9}=[\s"']{0,9}([\w-]{1,30})""", re.I)
_META = re.compile(r"<meta\s[^<>]*", re.I)
# Python has codecs that are no character sets, such as unicode_escape, and a page may not choose those.
_OF_THE_WEB = re.compile(r"utf-8|gb|big5|euc_|shift_jis|cp\d|iso8859|koi8")
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252"}  # as browsers read them


def decode_page(data: bytes, content_type: str) -> str:
    """By the first that fits of its byte order mark, header, meta tag, UTF-8 and GB 18030."""
    if marked := next((name for mark, name in _MARKS.items() if data.startswith(mark)), None):
        return data.decode(marked, "replace")
    if b"\0" in data[:1024]:
        raise GymCraftError("the page is not text")
    tags = " ".join(_META.findall(data[:4096].decode("latin-1")))
    names = [_declared(content_type), _declared(tags), "utf-8", "gb18030"]
    if names[0] == "cp1252":  # many servers say so by default, and nearly any bytes would fit it
        names = [names[1], "utf-8", "cp1252"]
    readings = []
    for name in dict.fromkeys(filter(None, names)):
        text = data.decode(name, "replace")
        # A summary that was cut in mid-character does not make the encoding wrong.
        if text.count("\ufffd") * 20 <= len(text) - len(text.encode("ascii", "ignore")):
            return text
        readings.append(text)
    return min(readings, key=lambda text: text.count("\ufffd"))


def _declared(text: str) -> str:
    found = _CHARSET.search(text)
    try:
        name = codecs.lookup(found[1]).name if found else ""
    except LookupError:
        return ""
    return _WIDER.get(name, name) if _OF_THE_WEB.match(name) else ""
