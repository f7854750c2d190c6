"""Turns the sandbox's English replies back into the text components that the game sends."""

import re
from collections import defaultdict

_REPLIES = re.compile(r"(commands?|arguments?|parsing|permissions|clear|particle|advancement)\.")
_PLACEHOLDER = re.compile(r"%(?:(\d)\$)?s")
_PREFIX = 4


class TranslationKeys:
    """`language` is the game's en_us file, of the version that the server has."""

    def __init__(self, language):
        self._templates = defaultdict(list)
        for key, text in sorted(language.items(), key=lambda pair: -len(_PLACEHOLDER.sub("", pair[1]))):
            literals = _PLACEHOLDER.split(text)[::2]
            if _REPLIES.match(key) and len(re.findall("[a-z]", "".join(literals))) > 5:
                order = [int(each or at) for at, each in enumerate(_PLACEHOLDER.findall(text), 1)]
                start = literals[0][:_PREFIX] if len(literals[0]) >= _PREFIX else ""
                self._templates[start].append(
                    (key, "(.*?)".join(map(re.escape, literals)), order, literals[1:2])
                )
        self._names = {
            text: key for key, text in language.items() if re.fullmatch(r"item\.minecraft\.\w+", key)
        }

    def component(self, text):
        if text.endswith("<--[HERE]"):
            here = {"translate": "command.context.here", "color": "red", "italic": True}
            return {"text": "", "color": "gray", "extra": [text.removesuffix("<--[HERE]"), here]}
        for key, pattern, order, needed in (*self._templates[text[:_PREFIX]], *self._templates[""]):
            if all(each in text for each in needed) and (found := re.fullmatch(pattern, text, re.DOTALL)):
                values = [self._argument(each) for _, each in sorted(zip(order, found.groups(), strict=True))]
                return {"translate": key, "with": values} if values else {"translate": key}
        return {"text": text}

    def _argument(self, text):
        if re.fullmatch(r"0|-?[1-9]\d{0,8}", text):
            return int(text)
        if key := self._names.get(text[1:-1]):
            return {
                "translate": "chat.square_brackets",
                "with": [{"text": "", "extra": [{"translate": key}]}],
            }
        if text[:1] in ("{", "[") and len(text) < 2000:  # NBT comes in styled pieces
            return {
                "text": text[0],
                "extra": [
                    {"text": each, "color": "aqua"} for each in re.findall(r".{1,40}", text[1:], re.DOTALL)
                ]
                or [""],
            }
        return text
