"""Item search by id, by English or Chinese name, by @mod and by #tag."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gymcraft.rules.catalog.tags import Tags
from gymcraft.rules.ids import full

MAX_HITS = 200

_PLURALS = (("ies", "y"), ("ves", "f"), ("ves", "fe"), ("es", ""), ("s", ""))
_CHINESE = re.compile("[\u3400-\u9fff]")


class ItemMatches(NamedTuple):
    items: list[str]  # the best first
    total: int
    exact: int  # how many of the first have just that name


def is_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


class ItemSearch:
    """Each item has a line, `| name | id | 名字 | mod `, so that every test is a search for a substring."""

    def __init__(
        self,
        used: set[str],
        only_named: set[str],
        english: Mapping[str, str],
        chinese: Mapping[str, str],
        mods: Mapping[str, list[str]],  # their titles
        tags: Tags,
    ) -> None:
        self._mods, self._tags = mods, tags
        self._by_title: dict[str, list[str]] = {}
        for mod, titles in mods.items():
            # A creative tab may be called "Mod: Machines".
            starts = [re.split("[:：丨|]", title)[0] for title in titles]
            for title in filter(None, dict.fromkeys(map(_compact, [mod, *titles, *starts]))):
                self._by_title.setdefault(title, []).append(mod)
        for named in self._by_title.values():
            named.sort(key=len)  # a mod before its add-ons
        lines: dict[str, str] = {}
        # Among equal matches: what recipes or tags know, then the game's own, then the shorter id.
        for group in (used, only_named):
            names = sorted(sorted(group), key=len)
            for name in sorted(names, key=lambda name: not name.startswith("minecraft:")):
                mod, _, path = name.partition(":")
                mod = "" if mod == "minecraft" else mod
                lines[name] = f"| {english.get(name, '')} | {path} | {chinese.get(name, '')} | {mod} "
        self._text = _normalized("\n".join(lines.values()))
        self._rows = list(zip(lines, self._text.split("\n"), strict=False))

    def find(self, query: str) -> ItemMatches:
        """A mod's name at the start or the end of a query that matches nothing else stands for @mod."""
        hits = self._find(query)
        for other in () if hits.total else self._with_mod_term(query):
            if (found := self._find(other)).total:
                return found
        return hits

    def mods_named(self, query: str) -> list[str]:
        """The ids of the mods that have just this id or title, in English or Chinese."""
        return self._by_title.get(_compact(query).removeprefix("@"), [])

    def _with_mod_term(self, query: str) -> Iterator[str]:
        text = query.strip()
        gaps = [at for at in range(1, len(text)) if text[at] == " " or is_chinese(text[at - 1 : at + 1])]
        for at in [len(text), *reversed(gaps)]:
            for title, rest in ((text[:at], text[at:].removeprefix("的")), (text[at:], text[:at])):
                if mods := self.mods_named(title):
                    yield " ".join([f"@{mods[0]}", rest])

    def _find(self, query: str) -> ItemMatches:
        terms = unicodedata.normalize("NFKC", query).lower().split()
        rest = " ".join(term for term in terms if term[0] not in "@#")
        rows = self._rows
        if found := re.fullmatch(r"([\w.-]+):(\S*)", rest):
            start = found[1] + ":"
            rest, rows = found[2], [row for row in rows if row[0].startswith(start)]
        for term in terms:
            if term[0] == "@":
                starts = self._namespaces(term[1:])
                rows = [row for row in rows if row[0].startswith(starts)]
            elif term[0] == "#":
                members = self._members(term)
                rows = [row for row in rows if row[0] in members]
        words = _normalized(rest).replace("|", " ").split()
        if not terms or (rest and not words):
            return ItemMatches([], 0, 0)
        for word in words:
            stem = min(_singular_forms(word), key=len)
            if word.endswith(("ies", "ves")):  # so that the stem matches the plural too
                stem = stem.removesuffix("y" if word.endswith("ies") else "f")
            rows = [row for row in rows if stem in row[1]]
        hits = _ranked(rows, " ".join(words))
        if found and found[0] in hits.items:  # an id means that item, whatever others are called
            return ItemMatches([found[0], *(name for name in hits.items if name != found[0])], hits.total, 1)
        return hits

    def respell(self, query: str) -> str:
        """The query with each unknown word replaced by the closest known one; "" if that finds nothing."""

        def nearest(word: re.Match[str]) -> str:
            if word[0] in self._text:
                return word[0]
            known = set(re.findall(f" ({word[0][:2]}[a-z]+)", self._text))
            return next(iter(difflib.get_close_matches(word[0], known, 1, 0.75)), word[0])

        spelt = re.sub("[a-z]{4,}", nearest, query.lower(), count=5)
        return spelt if spelt != query.lower() and self.find(spelt).total else ""

    def _namespaces(self, term: str) -> tuple[str, ...]:
        if term in self._mods:
            return (term + ":",)
        wanted = _compact(term)
        titled = (mod for title, mods in self._by_title.items() if wanted in title for mod in mods)
        return (term + ":", *(mod + ":" for mod in titled))

    def _members(self, term: str) -> set[str]:
        known = self._tags.values
        tags = [full(term)] if full(term) in known else []
        if ":" not in term:
            tags += [tag for tag in known if tag.endswith(":" + term[1:])]
            tags = tags or [tag for tag in known if term[1:] in tag]
        return {item for tag in tags for item in self._tags.members(tag)}


def _ranked(rows: list[tuple[str, str]], phrase: str) -> ItemMatches:
    """The whole name, then its end (an iron ingot is an ingot), whole words, a word's start, and the rest."""
    forms = _singular_forms(phrase) if phrase else []
    whole = [f"| {form} |" for form in [*forms, phrase + "s"]] if phrase else []
    end = "{} |" if is_chinese(phrase) else " {} |"
    parts = [shape.format(form) for shape in (end, " {} ", " {}") for form in forms]
    start = "" if is_chinese(phrase) else " " + phrase[:2]
    near = [row for row in rows if start in row[1]]  # all that any part can be in
    best: dict[str, None] = {}
    exact = 0
    for at, part in enumerate([*whole, *parts]):
        if len(best) < MAX_HITS:
            best |= {name: None for name, line in near if part in line}
        exact = len(best) if at < len(whole) else exact
    best |= {name: None for name, _ in rows[:MAX_HITS]}
    return ItemMatches(list(best)[:MAX_HITS], len(rows), min(exact, MAX_HITS))


def _singular_forms(text: str) -> list[str]:
    """The text itself, and its possible singulars."""
    singulars = (text.removesuffix(end) + other for end, other in _PLURALS if text.endswith(end))
    return [text, *(each for each in singulars if len(each) > 2)]


def _normalized(text: str) -> str:
    text = text.lower().replace("'", "").replace("’", "")
    for mark in '_-/.,:()?"':
        text = text.replace(mark, " ")
    return text


def _compact(text: str) -> str:
    return _normalized(unicodedata.normalize("NFKC", text)).replace(" ", "")
