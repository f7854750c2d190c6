"""The TOML settings file. It is re-read when it changes, and edits keep its comments."""

import re
import textwrap
import threading
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from pydantic import ValidationError

from gymcraft.assistant.settings import FORMAT, Settings, SettingsSection
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.translations import page_phrase, phrase, with_page
from gymcraft.formats.toml import parse_toml
from gymcraft.util.errors import BadInputError, GymCraftError, check_version, unknown
from gymcraft.util.files import write_atomically
from gymcraft.util.home import home_folder
from gymcraft.util.text import read_text


class BadSettingError(BadInputError):
    """One setting has a wrong value. `kind` and `limits` are pydantic's type and context of the problem."""

    def __init__(
        self, message: str, name: str = "", kind: str = "", limits: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.name, self.kind, self.limits = name, kind, limits or {}


class SettingsFile:
    def __init__(self) -> None:
        self.path = home_folder() / "settings.toml"
        self._lock = threading.RLock()
        self._text, self._settings = "", Settings()

    def read(self) -> Settings:
        """A broken file is an error, since the defaults may allow what its owner has forbidden."""
        with self._lock:
            if not self.path.exists():
                self._write(template().encode())
            if (text := read_text(self.path).text) != self._text:
                self._text, self._settings = text, self._parse(text)
            return self._settings

    def change(self, values: Mapping[str, Any]) -> None:
        """Sets values by names such as `model.name`: all of them, or none if one is wrong."""
        with self._lock:
            self._parse(text := self._text_with(values))
            try:
                self._write(read_text(self.path).encode(text))
            except UnicodeEncodeError:
                self._write(text.encode(errors="replace"))

    def preview(self, values: Mapping[str, Any]) -> Settings:
        """The settings as `change` would leave them."""
        with self._lock:
            return self._parse(self._text_with(values))

    def _text_with(self, values: Mapping[str, Any]) -> str:
        self.read()
        document = tomlkit.parse(self._text)
        for name, value in values.items():
            if name not in _names() or value is None:
                raise BadInputError(f"{name!r:.60} is no setting, or has no value")
            section, _, key = name.rpartition(".")
            table: Any = document
            if section:
                table = document.setdefault(_existing_spelling(section, document), tomlkit.table())
            table[_existing_spelling(key, table)] = _inline(value)
        return tomlkit.dumps(document)

    def _write(self, data: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, data)
        except OSError as error:
            text = f"cannot write {self.path}: {error.strerror}; set GYMCRAFT_HOME to a folder of yours"
            raise GymCraftError(with_page(text, page_phrase("cannot_write", path=self.path))) from None

    def _parse(self, text: str) -> Settings:
        try:
            values = _normalize(parse_toml(text))
            check_version("it", values.get("format", FORMAT), FORMAT)
            settings = Settings.model_validate(values)
        except ValidationError as problems:
            problem = problems.errors()[0]
            name = ".".join(map(str, problem["loc"]))
            message = self._describe(_explain(problems), name)
            raise BadSettingError(message, name, problem["type"], problem.get("ctx")) from None
        except (ValueError, RecursionError) as error:
            line = re.search(r"at line (\d+)", str(error))
            place = phrase("page_line", "en", number=line[1]) if line else ""
            raise BadInputError(self._describe(f"{error}{_hint(text, error)}", place)) from None
        if stray := next((name for name in settings.chat.tools if name not in (*TOOLS, "*")), None):
            raise BadSettingError(
                self._describe(str(unknown("tool", stray, TOOLS)), "chat.tools"), "chat.tools"
            )
        return settings

    def _describe(self, problem: str, place: str) -> str:
        page = page_phrase("broken_setting" if place else "broken_settings", place=place, path=self.path)
        return with_page(f"{self.path}: {problem}", page)


def template() -> str:
    """Every setting with its default, under its comment."""
    head = (
        "# GymCraft's assistant. A change counts from the next request. For keys, see `gymcraft key --help`."
    )
    return "\n".join([head, *_lines(Settings())]) + "\n"


def _lines(section: SettingsSection) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, name), SettingsSection):
            yield f"\n[{name}]"
            yield from _lines(value)
        else:
            yield from (f"# {line}" for line in textwrap.wrap(field.description or "", 110))
            # An empty list of examples would clash with the [[chat.examples]] that people add.
            line = f"{name} = {_inline(value).as_string()}"
            yield f"# {line}" if name == "examples" else line


def _existing_spelling(name: str, table: Mapping[str, Any]) -> str:
    return next((each for each in table if each.lower() == name), name)


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        (table := tomlkit.inline_table()).update({name: _inline(each) for name, each in value.items()})
        return table
    if isinstance(value, list):
        (array := tomlkit.array()).extend(map(_inline, value))
        return array
    return tomlkit.item(value)


def _normalize(values: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """Lowercases the keys, and strips stray spaces from the strings."""

    def normalize(value: Any) -> Any:
        if isinstance(value, dict) and depth > 1:
            return _normalize(value, depth - 1)
        if isinstance(value, list):
            return list(map(normalize, value))
        return value.strip() if isinstance(value, str) else value

    return {name.lower(): normalize(value) for name, value in values.items()}


def _explain(problems: ValidationError) -> str:
    problem = problems.errors()[0]
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{name}: {problem['msg'].removeprefix('Value error, ')}"
    if name.endswith(("key", "password")):
        return f"{name} does not belong in this file; store it with `gymcraft key`"
    return str(unknown("setting", name, [*_names(), *Settings.model_fields]))


def _names() -> list[str]:
    names = []
    for top, value in Settings().model_dump().items():
        names += [f"{top}.{key}" for key in value] if isinstance(value, dict) else [top]
    return names


def _hint(text: str, error: Exception) -> str:
    if not isinstance(error, tomllib.TOMLDecodeError):
        return ""
    if "escape" in str(error).lower() or "hex value" in str(error):
        return "; put text with backslashes in single quotes"
    return "; use straight quotes, not “curly” ones" if "“" in text else ""
