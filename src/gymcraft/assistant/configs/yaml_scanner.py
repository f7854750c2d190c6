"""Has ruamel.yaml take chosen values as they are written, where YAML would refuse or misread them."""

from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scanner import Scanner
from ruamel.yaml.tokens import ScalarToken

VERBATIM = "verbatim"  # the style of such a value's node

# It gets what follows a key's colon (True) or a list's dash (False) on that line, without the spaces
# around it, and returns the part to take as written, or "".
FindVerbatim = Callable[[str, bool], str]


def compose(text: str, find: FindVerbatim) -> list[Any]:
    """The root node of each document."""

    class VerbatimScanner(Scanner):
        def fetch_value(self) -> None:
            super().fetch_value()
            self._fetch_verbatim(True)

        def fetch_block_entry(self) -> None:
            super().fetch_block_entry()
            self._fetch_verbatim(False)

        def _fetch_verbatim(self, is_after_key: bool) -> None:
            if self.flow_level:
                return
            line_end = text.find("\n", self.reader.index)
            rest = text[self.reader.index : line_end if line_end >= 0 else None]
            if value := find(rest.strip(), is_after_key):
                self.reader.forward(len(rest) - len(rest.lstrip()))
                start = self.reader.get_mark()
                self.reader.forward(len(value))
                self.tokens.append(ScalarToken(value, False, start, self.reader.get_mark(), VERBATIM))
                self.allow_simple_key = False

    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = VerbatimScanner
    return list(yaml.compose_all(text))
