"""What the checks share: minecraft-data's facts about 1.21.1, and the way to report a finding."""

import functools
import json
import re

from support import node_peer

_FOLDER = node_peer.HOME / "node_modules/minecraft-data/minecraft-data/data"
_IDENTIFIER = re.compile(r"([a-z0-9_.-]*:)?[a-z0-9_./-]*")


class Finding(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise Finding(problem)


def require_id(number, count, what):
    require(0 <= number < count, f"{what} {number} does not exist")


def require_identifier(text):
    require(_IDENTIFIER.fullmatch(text), f"{text!r} is no identifier")


@functools.cache
def table(name):
    """A file of minecraft-data, such as `blocks`."""
    node_peer.require()
    paths = json.loads((_FOLDER / "dataPaths.json").read_bytes())["pc"]["1.21.1"]
    return json.loads((_FOLDER / paths[name] / f"{name}.json").read_bytes())


@functools.cache
def by_name(name):
    return {row["name"]: row for row in table(name)}


def state_count():
    return table("blocks")[-1]["maxStateId"] + 1


def short(identifier):
    return identifier.removeprefix("minecraft:")
