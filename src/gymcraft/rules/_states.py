"""Block states: converts between state ids, property values and text such as `oak_stairs[half=top]`."""

import math
import re
from collections.abc import Mapping

from gymcraft.rules.model import Block
from gymcraft.util.errors import BadInputError, unknown

_MAX_TEXT_LENGTH = 1000


def count(block: Block) -> int:
    return math.prod(len(values) for _, values in block.properties)


def to_properties(block: Block, state: int) -> dict[str, str]:
    rest = state - block.first_state
    backwards = []
    for name, values in reversed(block.properties):
        rest, index = divmod(rest, len(values))
        backwards.append((name, values[index]))
    return dict(reversed(backwards))


def from_properties(block: Block, properties: Mapping[str, str]) -> int:
    chosen = to_properties(block, block.default_state)
    for name, value in properties.items():
        if not chosen:
            raise BadInputError(f"{block.name} has no properties, but {name[:80]!r} was given")
        if name.lower() not in chosen:
            raise unknown(f"{block.name} property", name, chosen)
        chosen[name.lower()] = str(value).lower()
    offset = 0
    for name, values in block.properties:
        if chosen[name] not in values:
            raise BadInputError(
                f"{name} of {block.name} cannot be {chosen[name][:80]!r}; choose from {', '.join(values)}"
            )
        offset = offset * len(values) + values.index(chosen[name])
    return block.first_state + offset


def split(text: str) -> tuple[str, dict[str, str]]:
    """The block name and the properties in `oak_stairs[facing=east,half=top]`."""
    if len(text) > _MAX_TEXT_LENGTH:
        raise BadInputError(f"a block state is at most {_MAX_TEXT_LENGTH} characters long, not {len(text)}")
    if "{" in text:
        raise BadInputError(f"block state {text!r} has NBT data in {{...}}; leave it out")
    name, opened, rest = text.partition("[")
    inside, closed, after = rest.partition("]")
    if not name.strip():
        raise BadInputError(f"block state {text!r} names no block")
    if opened and not closed:
        raise BadInputError(f"block state {text!r} lacks its closing ]")
    if after.strip():
        raise BadInputError(f"block state {text!r} goes on after its closing ]")
    return name.strip(), _read_pairs(inside, text)


def _read_pairs(inside: str, text: str) -> dict[str, str]:
    pairs = inside.split(",")
    if not pairs[-1].strip():  # the game allows [] and a last comma
        pairs.pop()
    properties: dict[str, str] = {}
    for pair in pairs:
        match = re.fullmatch(r"""(["']?)(\w+)\1\s*=\s*(["']?)([\w.+-]+)\3""", pair.strip().lower())
        if not match:
            raise BadInputError(f"block state {text!r} has {pair.strip()!r} where property=value belongs")
        if match[2] in properties:
            raise BadInputError(f"block state {text!r} sets {match[2]} twice")
        properties[match[2]] = match[4]
    return properties
