"""Changes a config: checked, approved, and with a backup."""

import difflib
import shutil
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from gymcraft.assistant.configs import forge_format, json_format
from gymcraft.assistant.configs.backups import new_backup_path, remove_old_backups
from gymcraft.assistant.configs.config import MAX_BYTES, Config
from gymcraft.assistant.configs.entries import (
    ConfigEntry,
    ConfigKey,
    ParseError,
    format_key,
    line_at,
    scalar_values,
)
from gymcraft.assistant.configs.formats import FORGE, JSON, PLAIN
from gymcraft.assistant.configs.keys import edit_for
from gymcraft.assistant.configs.paper_worlds import defaults_for, override_edit
from gymcraft.assistant.job import ApprovalQuestion, Job, Reason, RefusedError
from gymcraft.assistant.safety.paths import read_limited
from gymcraft.assistant.undo.files import change_file, revert_file
from gymcraft.util.errors import BadInputError, GymCraftError

# The keys of server.properties, as prefixes, that control access for players and for the assistant.
_OWNER_ONLY_KEYS = (
    "rcon.", "enable-rcon", "server-ip", "level-name", "online-mode", "white-list", "enforce-whitelist",
    "op-permission-level", "function-permission-level", "management-server-", "enable-jmx",
)  # fmt: skip
_WRITE_LOCK = threading.Lock()


def set_key(job: Job, config: Config, key: str, value: str) -> str:
    config.need_keys()
    if defaults := defaults_for(job.game.require_folder("write_mod_config"), config, key):
        edit = override_edit(config, defaults, key, value)
    else:
        edit = edit_for(config.format, config.text, key, value)
    _check_may_change(config, edit.key)
    marked = config.secrets.shown(0, edit.start) + edit.source + config.secrets.shown(edit.end)
    text, shown = config.secrets.restore(marked, lambda text: _validate(config, text), keep_all=False)
    return _write(job, config, text, shown, job.phrase("set_key", key=format_key(edit.key), file=config.name))


def replace_text(job: Job, config: Config, content: str, *, may_remove: bool) -> str:
    marked = content.removeprefix("\ufeff").replace("\r\n", "\n")
    if config.data is None and config.name.lower().endswith(".cfg") and forge_format.is_forge(marked):
        config.format = FORGE
    if ending := config.text[len(config.text.rstrip("\n")) :]:  # a model cannot see how a file ends
        marked = marked.rstrip("\n") + ending
    text, shown = config.secrets.restore(marked, lambda text: _validate(config, text), keep_all=True)
    after = scalar_values(config.format.entries(text))
    lost = [format_key(key) for key in scalar_values(config.entries) if key not in after]
    loss = f"{len(lost)} value(s), such as {', '.join(lost[:3])}" if lost else ""
    old_lines, new_lines = config.text.count("\n"), text.count("\n")
    is_paged = len(config.text) > job.max_result_length * 0.8
    if is_paged and not may_remove and (lost or new_lines < old_lines * 0.9):
        raise BadInputError(
            f"the content lacks {loss or f'{old_lines - new_lines} lines'} of {config.name}, which is longer "
            "than one page. Change it with key and value, or if the rest is meant to go, add remove=true"
        )
    summary = job.phrase("create_file" if config.data is None else "rewrite_file", file=config.name)
    if lost:
        summary = job.phrase(
            "removing", deed=summary, count=len(lost), keys=job.phrase("comma").join(lost[:3])
        )
    return _write(job, config, text, shown, summary)


def unified_config_diff(name: str, old: str, new: str) -> str:
    lines = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    return "\n".join(difflib.unified_diff(next(lines), next(lines), name, name, n=2, lineterm=""))


def _validate(config: Config, text: str) -> list[ConfigEntry] | None:
    if len(text) > MAX_BYTES or "\0" in text:
        raise BadInputError(f"a config is a text of at most {MAX_BYTES >> 10} KiB")
    try:
        entries = config.format.entries(text)
        if _is_plain_json(config):
            json_format.check_strict(text)
    except ParseError as error:
        raise BadInputError(
            f"nothing was written, for this is not valid {config.format.name}: {error}"
        ) from None
    unquoted = {(each.key, each.value) for each in config.entries if each.lacks_quotes}
    for each in entries:
        if each.lacks_quotes and (each.key, each.value) not in unquoted:
            line = line_at(text, each.start)
            raise BadInputError(f"nothing was written, for the value on line {line} needs quotes in YAML")
    before, after = (
        Counter((each.key, repr(each.value)) for each in side) for side in (config.entries, entries)
    )
    for key, _ in (before - after) + (after - before):
        _check_may_change(config, key)
    return None if config.format is PLAIN else entries


def _check_may_change(config: Config, key: ConfigKey) -> None:
    if config.name.lower() == "server.properties" and format_key(key).startswith(_OWNER_ONLY_KEYS):
        raise RefusedError(f"{format_key(key)} decides who gets in; the owner must change it by hand")


def _is_plain_json(config: Config) -> bool:
    """False for a .json that already has comments or the like, since its mod evidently accepts them."""
    if config.format is not JSON or config.name.lower().endswith((".json5", ".jsonc")):
        return False
    with suppress(ParseError):
        json_format.check_strict(config.text)
        return True
    return bool(config.problem)


def _write(job: Job, config: Config, text: str, shown: str, summary: str) -> str:
    # What is shown must be the same too, or this answer would confirm a guessed password.
    if config.data is not None and (text, shown) == (config.text, config.secrets.shown()):
        return f"{config.name} is like that already; nothing was written."
    if len(data := config.encode(text)) > MAX_BYTES:
        raise BadInputError(f"a config is a text of at most {MAX_BYTES >> 10} KiB")
    diff = unified_config_diff(config.name, config.secrets.shown(), shown)
    job.approve(ApprovalQuestion("file", (Reason(summary),), diff))
    notes = [f"Done: {summary}."]
    with _WRITE_LOCK:
        if config.path.resolve() != config.path or read_limited(config.path, MAX_BYTES) != config.data:
            raise GymCraftError(
                f"{config.name} changed while this waited, so nothing was written; read it again"
            )
        if config.data is None:
            change_file(job, config.path, data)
        else:
            notes.append(f"The old file is {_replace_with_backup(job, config, data).name}.")
    if config.format is PLAIN:
        notes.append("This kind of file has no syntax check.")
    notes.append("It may take a restart, or the mod's own reload command, to count.")
    return " ".join(notes)


def _replace_with_backup(job: Job, config: Config, data: bytes) -> Path:
    backup = new_backup_path(config.path)
    step = change_file(job, backup, config.data, private=True)
    with suppress(OSError):  # a file system may have no permissions
        shutil.copymode(config.path, backup)
    try:
        change_file(job, config.path, data)
    except (GymCraftError, OSError):
        revert_file(job, step)
        raise
    remove_old_backups(config.path)
    return backup
