"""Stores API keys and passwords per host, so that none is ever sent to another host."""

import json
import os
from contextlib import suppress
from pathlib import Path

from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.home import home_folder
from gymcraft.util.text import read_text

FORMAT = 1
_SERVICE = "gymcraft"


def stored_key(host: str) -> str:
    """The host's key from the system keyring, or else from the file. Empty if there is none."""
    import keyring

    with suppress(Exception):  # there is no keyring or it is locked, and each backend has its own errors
        if key := keyring.get_password(_SERVICE, host):
            return key
    return _in_file().get(host, "")


def store_key(host: str, key: str) -> str:
    """An empty key removes the stored one. Returns where the key was stored."""
    import keyring

    others = {name: each for name, each in _in_file().items() if name != host}
    with suppress(Exception):
        keyring.delete_password(_SERVICE, host)
    with suppress(Exception):
        if key:
            keyring.set_password(_SERVICE, host, key)
            if keyring.get_password(_SERVICE, host) == key:
                _write(others)
                return "the system's keyring"
    _write(others | ({host: key} if key else {}))
    return str(_path())


def speech_account(host: str) -> str:
    """Stands in for the host of a key that is only for speech, so that the chat model's key is left alone."""
    return f"speech@{host}"


def _path() -> Path:
    return home_folder() / "keys.json"


def _in_file() -> dict[str, str]:
    if not (path := _path()).exists():
        return {}
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise BadInputError(f"other users can read {path}; run: chmod 600 {path}")
    text = read_text(path).text
    try:
        stored = json.loads(text)
        check_version(path, stored["format"], FORMAT)
        return {host.strip().lower(): key.strip() for host, key in stored["keys"].items()}
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError, RecursionError):
        raise BadInputError(f"{path} is damaged; delete it and store the keys again") from None


def _write(keys: dict[str, str]) -> None:
    if keys or _path().exists():
        make_folders(_path().parent)
        write_atomically(
            _path(), json.dumps({"format": FORMAT, "keys": keys}, indent=2).encode(), private=True
        )
