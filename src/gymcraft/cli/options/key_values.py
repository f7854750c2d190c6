"""Reads `--option K=V` and `--param K=V`."""

import json
import re
from typing import Any

from gymcraft.tasks import Task
from gymcraft.util.errors import BadInputError, unknown


def read_options(task: Task, pairs: list[str], max_steps: int | None = None) -> dict[str, Any]:
    """Validates the options, and returns only those that were given."""
    defaults = {option.name: option.default for option in task.options}
    options: dict[str, Any] = {}
    if max_steps and "max_steps" in defaults:
        options["max_steps"] = max_steps
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if name not in defaults:  # the protocol would ignore it
            raise unknown(f"{task.name} option", name, defaults)
        if not equals:
            raise BadInputError(f"--option {name} has no value; write --option {name}=VALUE")
        value = text if isinstance(defaults[name], str) else _value(text)
        if isinstance(defaults[name], tuple):  # a JSON list, or one text each time
            value = [*options.get(name, ()), *(value if isinstance(value, list) else [text])]
        options[name] = value
    task.read_options(options)
    return options


def with_agents(pairs: list[str] | None, agents: int | None) -> list[str]:
    """`--agents N` is short for `--option agents=N`."""
    if agents is None:
        return pairs or []
    if any(pair.partition("=")[0].strip() == "agents" for pair in pairs or ()):
        raise BadInputError("--agents and --option agents set the same thing; drop one")
    return [*(pairs or ()), f"agents={agents}"]


def read_params(pairs: list[str]) -> dict[str, Any]:
    """A dotted name builds a nested object, which avoids quoting JSON in a shell."""
    params: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (equals and re.fullmatch(r"[\w-]+(\.[\w-]+){0,7}", name)):
            raise BadInputError("--param takes NAME=VALUE, such as temperature=0")
        if isinstance(value := _value(text), str) and text.startswith(("{", "[")):
            raise BadInputError(f"--param {name} is not valid JSON; to nest, write {name}.FIELD=VALUE")
        *outer, last = name.split(".")
        holder = params
        for each in outer:
            if not isinstance(holder := holder.setdefault(each, {}), dict):
                raise BadInputError(f"--param {each} is given both a value and fields; drop one")
        holder[last] = value
    return params


def _value(text: str) -> Any:
    """Parses JSON, also accepting `True` and `TRUE`. Anything else stays a string."""
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value
