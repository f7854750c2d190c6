"""Decodes a page in the character set that it declares."""

import codecs
import re

from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import byte_order_mark, detect_encoding

_CHARSET = re.compile(r"""charset\s{0,9}=[\s"']{0,9}([\w-]{1,30})""", re.I)
_META = re.compile(r"<meta\s[^<>]*", re.I)
# Python has codecs that are not character sets, such as unicode_escape, and a page may not choose those.
_WEB_CODECS = re.compile(r"utf-8|gb|big5|euc_|shift_jis|cp\d|iso8859|koi8")
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252"}  # as browsers read them


def decode_page(data: bytes, content_type: str) -> str:
    """As in a browser, a BOM overrides the header, and the header overrides the meta tag."""
    meta_tags = " ".join(_META.findall(data[:4096].decode("latin-1")))
    in_header = _declared_charset(content_type)
    if in_header == "cp1252":  # many servers send Latin-1 by default, whatever the page is
        in_header = ""
    declared = "" if byte_order_mark(data) else in_header or _declared_charset(meta_tags)
    if declared == "utf-8" and not _is_mostly_utf_8(data):  # many servers claim it for a page in GBK
        declared = ""
    text = data.decode(declared or detect_encoding(data), "replace").removeprefix("\ufeff")
    if "\0" in text[:1024]:
        raise GymCraftError("the page is not text")
    return text


def _is_mostly_utf_8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 2 * text.count("\ufffd") <= non_ascii


def _declared_charset(text: str) -> str:
    found = _CHARSET.search(text)
    try:
        name = codecs.lookup(found[1]).name if found else ""
    except LookupError:
        return ""
    return _SUPERSETS.get(name, name) if _WEB_CODECS.match(name) else ""
