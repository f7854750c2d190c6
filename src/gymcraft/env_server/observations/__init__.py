"""The writer of each observation. It returns the component's message as wire bytes."""

from collections.abc import Callable

from gymcraft import type_info as ids
from gymcraft.env_server.context import EnvContext
from gymcraft.env_server.observations import agent, blocks, entities, menu, world

WRITERS: dict[str, Callable[[EnvContext], bytes]] = {
    ids.OBS_SELF: agent.self_state,
    ids.OBS_WORLD: world.world,
    ids.OBS_NEARBY_ENTITIES: entities.nearby_entities,
    ids.OBS_NEARBY_BLOCKS: blocks.nearby_blocks,
    ids.OBS_INTERESTING_BLOCKS: blocks.interesting_blocks,
    ids.OBS_NEARBY_ITEMS: entities.nearby_items,
    ids.OBS_MENU: menu.menu,
    ids.OBS_CHAT: agent.chat,
}
