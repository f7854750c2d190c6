"""The one table of actions. Commands, their help, the action space and validation all come from it."""

from dataclasses import dataclass
from functools import cached_property

from google.protobuf.message import Message

from gymcraft.gym.action.components.attack_once_pb2 import ProtoAttackOnce
from gymcraft.gym.action.components.break_block_pb2 import ProtoBreakBlock
from gymcraft.gym.action.components.click_menu_button_pb2 import ProtoClickMenuButton
from gymcraft.gym.action.components.close_menu_pb2 import ProtoCloseMenu
from gymcraft.gym.action.components.drop_item_pb2 import ProtoDropItem
from gymcraft.gym.action.components.jump_pb2 import ProtoJump
from gymcraft.gym.action.components.look_at_pb2 import ProtoLookAt
from gymcraft.gym.action.components.move_menu_item_pb2 import ProtoMoveMenuItem
from gymcraft.gym.action.components.move_to_pb2 import ProtoMoveTo
from gymcraft.gym.action.components.noop_pb2 import ProtoNoop
from gymcraft.gym.action.components.open_menu_pb2 import ProtoOpenMenu
from gymcraft.gym.action.components.pick_up_item_pb2 import ProtoPickUpItem
from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat
from gymcraft.gym.action.components.set_attack_target_pb2 import ProtoSetAttackTarget
from gymcraft.gym.action.components.set_block_pb2 import ProtoSetBlock
from gymcraft.gym.action.components.step_move_pb2 import ProtoStepMove
from gymcraft.gym.action.components.update_interesting_blocks_pb2 import ProtoUpdateInterestingBlocks
from gymcraft.gym.action.components.use_item_pb2 import ProtoUseItem
from gymcraft.protocol.arguments import (
    INT32_MAX,
    INT64_MAX,
    MAX_CHAT_UNITS,
    MAX_ID_LENGTH,
    Argument,
    ChatArgument,
    FlagArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
    Space,
    TargetArgument,
    TextArgument,
    UuidArgument,
    first_problem,
    space_of,
)

MAX_MOVES = 256
MAX_BLOCK_IDS = 2048
MAX_BLOCK_TEXT = 32_500  # what a command block holds


@dataclass(frozen=True)
class ActionSpec:
    """An action: its payload class, its arguments in command order, and its alternative targets."""

    name: str
    message: type[Message]
    help: str
    arguments: tuple[Argument, ...] = ()
    targets: tuple[TargetArgument, ...] = ()
    default_target: str = ""
    """The keyword of the target that a command means when it names none."""

    @cached_property
    def component_id(self) -> str:
        return f"gymcraft:{self.name}"

    def space(self) -> Space:
        return space_of([*self.arguments, *(each for target in self.targets for each in target.arguments)])

    def problem(self, payload: Message) -> str | None:
        """Why `payload`, an instance of `message`, fails validation; None if it passes."""
        for field in self._must_be_set:
            if not payload.HasField(field):
                return f"{field} is not set"
        for target in self.targets:
            if target.nested and not payload.HasField(target.keyword):
                continue
            holder = getattr(payload, target.keyword) if target.nested else payload
            if problem := first_problem(target.arguments, holder):
                return problem
        return first_problem(self.arguments, payload)

    @cached_property
    def _must_be_set(self) -> list[str]:
        fields = self.message.DESCRIPTOR.fields_by_name
        names = [each.field for each in self.arguments if fields[each.field].has_presence]
        if self.targets and all(target.nested for target in self.targets):
            names.append("target")
        return names


def _position(kind: type[NumberArgument]) -> tuple[NumberArgument, ...]:
    return kind("x", -3e7, 3e7), kind("y", -2048, 2048), kind("z", -3e7, 3e7)


def _index(field: str, label: str) -> IntegerArgument:
    return IntegerArgument(field, 0, INT32_MAX, label=label)


def _positive(field: str, label: str, default: int | None = None) -> IntegerArgument:
    return IntegerArgument(field, 0, INT32_MAX, positive=True, label=label, default=default)


CELL = _position(IntegerArgument)
ENTITY_ID = _positive("entity_id", "entity_id")
_TARGET_ID = _positive("target_entity_id", "entity_id")
_SESSION = IntegerArgument("session_id", 0, INT64_MAX, positive=True, label="session")
_SLOT = _index("slot_id", "slot")
_BLOCK = TargetArgument("block", CELL)
_ENTITY = TargetArgument("entity", (ENTITY_ID,))
_MOVE = (
    _index("source_slot_id", "from_slot"),
    _index("target_slot_id", "to_slot"),
    _positive("count", "count"),
    _positive("repeat", "repeat", default=1),
)

_TABLE = (
    ActionSpec("noop", ProtoNoop, "Wait one tick."),
    ActionSpec(
        "step_move",
        ProtoStepMove,
        "Turn by yaw_delta degrees (-180 to 180), then press the movement keys (-1 to 1) for one tick. "
        "A positive strafe_right goes left; jump is true or false.",
        (
            NumberArgument("forward", -1, 1),
            NumberArgument("strafe_right", -1, 1),
            NumberArgument("yaw_delta", -180, 180, default=0),
            FlagArgument("jump", default=False),
        ),
    ),
    ActionSpec(
        "look_at",
        ProtoLookAt,
        "Face an entity, a dropped item or a block.",
        targets=(_ENTITY, TargetArgument("item", (ENTITY_ID,)), _BLOCK),
    ),
    ActionSpec(
        "move_to",
        ProtoMoveTo,
        "Walk until within stop_distance of the point, measured horizontally. Never digs or builds. "
        "To get next to a block, aim at it with a stop_distance of 2.",
        (*_position(NumberArgument), NumberArgument("stop_distance", 0, 128, default=1)),
    ),
    ActionSpec(
        "set_attack_target",
        ProtoSetAttackTarget,
        "Chase and fight an entity until it dies or time runs out; clear forgets the target.",
        targets=(
            TargetArgument("clear", nested=False),
            TargetArgument("entity", (_TARGET_ID,), nested=False),
            TargetArgument("uuid", (UuidArgument("target_uuid", MAX_ID_LENGTH, label="uuid"),), nested=False),
        ),
    ),
    ActionSpec(
        "break_block",
        ProtoBreakBlock,
        "Mine a block within 4.5 of your eyes, with the item in slot 0. Stone and ores drop nothing "
        "without a good enough pickaxe. Drops fall to the ground and are not collected.",
        CELL,
    ),
    ActionSpec(
        "set_block",
        ProtoSetBlock,
        "Place a block that you carry, such as minecraft:stone, in an empty cell within 4.5 of your eyes "
        "where nobody stands. Its stack is swapped into slot 0.",
        (*CELL, TextArgument("block", MAX_BLOCK_TEXT)),
    ),
    ActionSpec("attack_once", ProtoAttackOnce, "Hit an entity next to you once.", (_TARGET_ID,)),
    ActionSpec("jump", ProtoJump, "Jump, if you are on the ground."),
    ActionSpec(
        "open_menu",
        ProtoOpenMenu,
        "Open your inventory (self), or the menu of a nearby entity or block, in place of the open one. "
        "Its session and slots show in the next observation: move items in your next reply, not in this one.",
        targets=(TargetArgument("self"), _ENTITY, _BLOCK),
    ),
    ActionSpec(
        "close_menu",
        ProtoCloseMenu,
        "Close the menu. Items left in a crafting grid come back to you.",
        (_SESSION,),
    ),
    ActionSpec(
        "move_menu_item",
        ProtoMoveMenuItem,
        "Move up to count items to a slot that is empty or holds the same item; there is no swap. "
        "Each move out of a crafting result slot crafts once. Keep these lines next to each other: "
        "a slot that another command has changed since the last observation is stale, and the move fails.",
        (_SESSION, RowsArgument("moves", _MOVE, MAX_MOVES)),
    ),
    ActionSpec(
        "click_menu_button",
        ProtoClickMenuButton,
        "Press an enabled button from menu_buttons.",
        (_SESSION, _index("button_id", "button")),
    ),
    ActionSpec(
        "pick_up_item",
        ProtoPickUpItem,
        "Walk to a dropped stack from the items list and take it. Walking over items does not collect them.",
        (ENTITY_ID,),
    ),
    ActionSpec(
        "drop_item",
        ProtoDropItem,
        "Throw items from a slot; without count, the whole stack.",
        (_SLOT, _positive("count", "count", default=0)),
    ),
    ActionSpec(
        "use_item",
        ProtoUseItem,
        "Right-click with the item in a slot: by itself (eat, drink, throw), on a block within 4.5 or on an "
        "entity within 3, with nothing in between. Never opens a menu.",
        (_SLOT,),
        targets=(TargetArgument("self", nested=False), _BLOCK, _ENTITY),
        default_target="self",
    ),
    ActionSpec(
        "update_interesting_blocks",
        ProtoUpdateInterestingBlocks,
        "Choose the block types that interesting_blocks lists when they are near and exposed.",
        (
            IdListArgument("add_block_ids", MAX_BLOCK_IDS, label="add"),
            IdListArgument("remove_block_ids", MAX_BLOCK_IDS, label="remove"),
        ),
    ),
    ActionSpec(
        "send_chat",
        ProtoSendChat,
        f"Say the rest of the line in chat, at most {MAX_CHAT_UNITS} characters.",
        (ChatArgument("message", MAX_CHAT_UNITS),),
    ),
)

ACTIONS: dict[str, ActionSpec] = {action.component_id: action for action in _TABLE}
"""Every action by its component id, in the order of the environment `simple_mob`."""
