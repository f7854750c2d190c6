"""Finds commands and explosives embedded in NBT, JSON and text components, however they are escaped."""

import re
import unicodedata
from collections.abc import Iterator

from gymcraft.assistant.safety.policy import POLICY

_MAX_LAYERS = 12
_ESCAPE = re.compile(
    r"\\(?:(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|N\{([^{}]{1,99})\}|(.))", re.DOTALL
)
_POWER = re.compile(
    r"""(?:ExplosionPower|ExplosionRadius|explosion_power)["']?(?:\s*:\s*| set value )([^,}\s]*)"""
)
_ID = re.compile(r"""\bid["']?\s*:\s*["']?(?:(?:minecraft)?:)?([\w.:/-]+)""")
_NESTED_ENTITIES = re.compile("Passengers|SpawnData|SpawnPotentials|spawn_potentials")


def unescaped_layers(text: str) -> list[str]:
    """The text, followed by each level of unescaping of its nested strings."""
    layers = [text]
    while len(layers) <= _MAX_LAYERS and (inner := _ESCAPE.sub(_unescape, layers[-1])) != layers[-1]:
        layers.append(inner)
    return layers


def harms_in(text: str) -> Iterator[str]:
    layers = unescaped_layers(text)
    if len(layers) > _MAX_LAYERS:
        yield "many_escapes"
    for layer in layers:
        yield from (reason for reason, pattern in POLICY.carried.items() if re.search(pattern, layer))
        if not all(map(_is_mild, _POWER.findall(layer))):
            yield "explodes"
        if re.search("SpawnData|SpawnPotentials|spawn_potentials", layer) and _explosives_in(layer):
            yield "spawns_explosives"


def explosives_in(text: str) -> int:
    """Counts the explosives that the NBT names, for example as passengers."""
    return max(map(_explosives_in, unescaped_layers(text)))


def ids_in(text: str) -> set[str]:
    """The ids of the passengers and spawner entities in this NBT. Includes the ids of their items."""
    return {
        name
        for layer in unescaped_layers(text)
        if _NESTED_ENTITIES.search(layer)
        for name in _ID.findall(layer)
    }


def _explosives_in(layer: str) -> int:
    return sum(name in POLICY.explosives for name in _ID.findall(layer))


def _is_mild(power: str) -> bool:
    number = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]*)?)[bsfd]?", power, re.IGNORECASE)
    return number is not None and float(number[1]) <= POLICY.limits.explosion_power


def _unescape(escape: re.Match[str]) -> str:
    code, name, letter = escape.groups()
    try:
        if letter:
            return " " if letter in "nrtsf" else letter
        return chr(int(code[1:], 16)) if code else unicodedata.lookup(name.strip())
    except (KeyError, ValueError, OverflowError):
        return "\ufffd"
