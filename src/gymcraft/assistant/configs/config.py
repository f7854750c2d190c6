"""One config file: its text, its values, and views of it with the secrets hidden."""

from gymcraft.assistant.configs.entries import ConfigEntry, ParseError, format_key, line_at
from gymcraft.assistant.configs.formats import PLAIN, format_of
from gymcraft.assistant.configs.keys import find_key
from gymcraft.assistant.configs.places import ConfigPath
from gymcraft.assistant.safety.paths import read_limited
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.util.errors import BadInputError
from gymcraft.util.text import decode_text

MAX_BYTES = 1 << 20


class Config:
    def __init__(self, place: ConfigPath) -> None:
        self.name, self.path = place
        self.format = format_of(self.name) or PLAIN
        self.data = read_limited(self.path, MAX_BYTES)
        self.saved = decode_text(self.data or b"", self.name)
        self.text = self.saved.text
        self.entries: list[ConfigEntry] = []
        self.problem = ""
        try:
            self.entries = self.format.entries(self.text)
        except ParseError as error:
            self.problem = f"{self.name} is not valid {self.format.name}: {error}"
        self.is_understood = not self.problem and self.format is not PLAIN
        self.secrets = Secrets(self.text, self.entries if self.is_understood else None)

    def need_keys(self) -> None:
        if self.problem:
            raise BadInputError(f"{self.problem}. Read it whole, and mend it by its content")

    def lines_of(self, name: str) -> list[str]:
        """A value with the comment above it, or each value of a table or a list."""
        self.need_keys()
        key = find_key(self.entries, name)
        within = {each.key: each for each in self.entries if each.key[: len(key)] == key}
        parents = {each[:-1] for each in within}
        lines = [
            f"{format_key(each.key)} = {self.secrets.shown(each.start, each.end)}"
            for each in within.values()
            if each.key not in parents
        ]
        return [*self._comment_above(within[key]), *lines] if key in within else lines

    def lines_with(self, word: str) -> list[str]:
        """Searches only what is shown, so that no secret can be guessed letter by letter."""
        keys = {self._shown_line(each): format_key(each.key) for each in self._scalars_with(word)}
        lines = enumerate(self.secrets.shown().split("\n"), 1)
        return [
            f"{number}: {line.strip()}" + (f"  (key {keys[number]})" if number in keys else "")
            for number, line in lines
            if word.lower() in line.lower()
        ]

    def encode(self, text: str) -> bytes:
        """Encodes a new text like this file. Unchanged lines at the top and bottom keep their line ends."""
        encoding, bom = self.saved.encoding, self.saved.bom
        raw = (self.data or b"")[len(bom) :].decode(encoding).split("\n")
        old, new = self.text.split("\n"), text.split("\n")
        most = min(len(old), len(new))
        top = next((at for at in range(most - 1) if old[at] != new[at]), most - 1)
        bottom = next((at for at in range(most - top) if old[-1 - at] != new[-1 - at]), most - top)
        has_return = raw[top].endswith("\r") if top < len(raw) - 1 else self.saved.line_end == "\r\n"
        middle = [line + "\r" if has_return else line for line in new[top : len(new) - bottom]]
        whole = "\n".join([*raw[:top], *middle, *raw[len(raw) - bottom :]])
        try:
            return bom + (whole if bottom or not has_return else whole[:-1]).encode(encoding)
        except UnicodeEncodeError:
            raise BadInputError(
                f"{self.name} is saved as {encoding}, which lacks one of these characters; use an escape"
            ) from None

    def _scalars_with(self, word: str) -> list[ConfigEntry]:
        """The scalars whose key has the word. Only 100, since finding their line numbers is slow."""
        fits = (each for each in self.entries if word.lower() in str(each.key[-1:]).lower())
        return [each for each in fits if each.is_single][:100]

    def _shown_line(self, entry: ConfigEntry) -> int:
        above = self.secrets.shown(0, entry.start)
        return line_at(above, len(above))

    def _comment_above(self, entry: ConfigEntry) -> list[str]:
        lines = [line.strip() for line in self.secrets.shown(0, entry.start).split("\n")[-9:-1]]
        comment: list[str] = []
        while lines and lines[-1].startswith(("#", "//", ";")):
            comment.insert(0, lines.pop())
        return comment
