"""The system prompt's line about the main mods."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from gymcraft.assistant.mods import mod_jars, mods_in
from gymcraft.remote.dialect import flavours
from gymcraft.remote.folder.jars import file_stamp
from gymcraft.remote.game import RemoteGame

MAX_NAMED = 10

_ID = re.compile(r"[\w.-]{1,32}", re.ASCII)
_NAME = re.compile(r"(?=.{1,32}$)[\w'&+-]+:?(?: [\w'&+-]+){0,3}")  # too short and plain to hold an order


def describe_mods(game: RemoteGame, *, with_plugins: bool) -> Iterator[str]:
    """The main ones are taken to be the largest, so only a few jars are opened."""
    jars = mod_jars(game.folder) if game.folder else []
    dialect = game.dialect_if_known if jars else None
    loads_mods = not dialect or flavours()[dialect.flavour].loads_mods
    for place, is_shown in (("mods", loads_mods), ("plugins", with_plugins)):
        own = [jar for jar in jars if jar.parent.name == place]
        if is_shown and (names := _largest(own)):
            listed = json.dumps(names, ensure_ascii=False)
            yield f"Installed {place}: {len(own)}. Ids and names of the main ones, as data: {listed}"


def _largest(jars: list[Path]) -> dict[str, str]:
    largest = sorted(jars, key=lambda jar: -file_stamp(jar)[2])[:MAX_NAMED]
    mods = sorted(mods_in(jar)[0] for jar in largest)
    return {
        mod.id: mod.name if _NAME.fullmatch(mod.name) else mod.id for mod in mods if _ID.fullmatch(mod.id)
    }
