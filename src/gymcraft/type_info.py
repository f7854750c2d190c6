"""The ids of actions and observations, and the shapes of what `step` takes and returns."""

from typing import Final, NotRequired, TypedDict

from google.protobuf.message import Message

from gymcraft.gym.observation.components.chat_pb2 import ProtoRecentChat
from gymcraft.gym.observation.components.interesting_blocks_pb2 import ProtoInterestingBlocks
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.gym.observation.components.nearby_blocks_pb2 import ProtoNearbyBlocks
from gymcraft.gym.observation.components.nearby_entities_pb2 import ProtoNearbyEntities
from gymcraft.gym.observation.components.nearby_items_pb2 import ProtoNearbyItems
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.components.world_pb2 import ProtoWorldState
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader

ACTION_NOOP: Final = "gymcraft:noop"
ACTION_STEP_MOVE: Final = "gymcraft:step_move"
ACTION_LOOK_AT: Final = "gymcraft:look_at"
ACTION_MOVE_TO: Final = "gymcraft:move_to"
ACTION_SET_ATTACK_TARGET: Final = "gymcraft:set_attack_target"
ACTION_BREAK_BLOCK: Final = "gymcraft:break_block"
ACTION_SET_BLOCK: Final = "gymcraft:set_block"
ACTION_ATTACK_ONCE: Final = "gymcraft:attack_once"
ACTION_JUMP: Final = "gymcraft:jump"
ACTION_OPEN_MENU: Final = "gymcraft:open_menu"
ACTION_CLOSE_MENU: Final = "gymcraft:close_menu"
ACTION_MOVE_MENU_ITEM: Final = "gymcraft:move_menu_item"
ACTION_CLICK_MENU_BUTTON: Final = "gymcraft:click_menu_button"
ACTION_PICK_UP_ITEM: Final = "gymcraft:pick_up_item"
ACTION_DROP_ITEM: Final = "gymcraft:drop_item"
ACTION_USE_ITEM: Final = "gymcraft:use_item"
ACTION_UPDATE_INTERESTING_BLOCKS: Final = "gymcraft:update_interesting_blocks"
ACTION_SEND_CHAT: Final = "gymcraft:send_chat"

OBS_SELF: Final = "gymcraft:self"
OBS_WORLD: Final = "gymcraft:world"
OBS_NEARBY_ENTITIES: Final = "gymcraft:nearby_entities"
OBS_NEARBY_BLOCKS: Final = "gymcraft:nearby_blocks"
OBS_INTERESTING_BLOCKS: Final = "gymcraft:interesting_blocks"
OBS_NEARBY_ITEMS: Final = "gymcraft:nearby_items"
OBS_MENU: Final = "gymcraft:menu"
OBS_CHAT: Final = "gymcraft:chat"

TIMEOUT_SECONDS: Final = "timeout_seconds"


class Action(TypedDict):
    component_id: str
    payload: Message


class ActionBatch(TypedDict):
    """Actions that run in order until one fails. They share the timeout; 0 or less means none."""

    actions: list[Action]
    timeout_seconds: NotRequired[float]


Observation = TypedDict(
    "Observation",
    {
        "header": ProtoObservationHeader,
        "gymcraft:self": NotRequired[ProtoSelfState],
        "gymcraft:world": NotRequired[ProtoWorldState],
        "gymcraft:nearby_entities": NotRequired[ProtoNearbyEntities],
        "gymcraft:nearby_blocks": NotRequired[ProtoNearbyBlocks],
        "gymcraft:interesting_blocks": NotRequired[ProtoInterestingBlocks],
        "gymcraft:nearby_items": NotRequired[ProtoNearbyItems],
        "gymcraft:menu": NotRequired[ProtoMenuObservation],
        "gymcraft:chat": NotRequired[ProtoRecentChat],
    },
)
