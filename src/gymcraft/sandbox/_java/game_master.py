"""An operator's packets: the screens of command blocks and structure blocks, and queries for NBT."""

from collections.abc import Sequence

from gymcraft.commands.blocks.command_blocks import IMPULSE, CommandBlockSettings, edit_command_block
from gymcraft.commands.blocks.structure_blocks import BUTTONS, edit_structure_block
from gymcraft.commands.data.block_data import block_data, kind_at
from gymcraft.commands.data.entity_data import entity_data
from gymcraft.commands.data.nbt_values import to_float32
from gymcraft.commands.errors import CommandError
from gymcraft.formats import nbt
from gymcraft.formats.commands.permissions import GAMEMASTER
from gymcraft.formats.java.packets import Fields, PacketError
from gymcraft.formats.snbt import Byte, Long
from gymcraft.rules.words import say
from gymcraft.sandbox._java.handler import Handler
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.records import CREATIVE

_COMMAND_BLOCKS = ("chain_command_block", "repeating_command_block", IMPULSE)
_TRACK_OUTPUT, _CONDITIONAL, _ALWAYS_ACTIVE = 1, 2, 4
_STRUCTURE_MODES = ("SAVE", "LOAD", "CORNER", "DATA")
_MIRRORS = ("NONE", "LEFT_RIGHT", "FRONT_BACK")
_ROTATIONS = ("NONE", "CLOCKWISE_90", "CLOCKWISE_180", "COUNTERCLOCKWISE_90")
_IGNORE_ENTITIES, _SHOW_AIR, _SHOW_BOX = 1, 2, 4
_MAX_TEXT, _MAX_METADATA = 32_767, 128
_MAX_ANSWER = 1 << 20  # bytes, well within what a client reads
_ONLY_IMPULSE = "Note: the embedded world runs only an impulse command block, when it is made always active"


class GameMaster(Handler):
    def on_update_command_block(self, fields: Fields) -> None:
        flags, cell = fields["flags"], fields["location"]
        settings = CommandBlockSettings(
            _choose(_COMMAND_BLOCKS, fields["mode"]),
            _limited(fields["command"], _MAX_TEXT),
            tracks_output=bool(flags & _TRACK_OUTPUT),
            is_conditional=bool(flags & _CONDITIONAL),
            is_always_active=bool(flags & _ALWAYS_ACTIVE),
        )
        if not self.server.game.properties.enable_command_block:
            self._tell(say("advMode.notEnabled"))
        elif not self._may_edit():
            self._tell(say("advMode.notAllowed"))
        elif kind_at(self.level, cell) == "command_block":
            if settings.command:
                self._tell(say("advMode.setCommand.success", settings.command))
                if settings.block != IMPULSE or not settings.is_always_active:
                    self._tell(_ONLY_IMPULSE)
            try:
                edit_command_block(self.console, cell, settings)
            except CommandError as error:  # the block's data has become too large
                self._tell(error.message)

    def on_update_structure_block(self, fields: Fields) -> None:
        flags, cell, button = fields["flags"], fields["location"], _choose(BUTTONS, fields["action"])
        settings = {
            "mode": _choose(_STRUCTURE_MODES, fields["mode"]),
            "name": _limited(fields["name"], _MAX_TEXT),
            **{f"pos{axis.upper()}": fields[f"offset_{axis}"] for axis in "xyz"},
            **{f"size{axis.upper()}": fields[f"size_{axis}"] for axis in "xyz"},
            "mirror": _choose(_MIRRORS, fields["mirror"]),
            "rotation": _choose(_ROTATIONS, fields["rotation"]),
            "metadata": _limited(fields["metadata"], _MAX_METADATA),
            "integrity": to_float32(max(0.0, min(1.0, fields["integrity"]))),  # NaN gives 1
            "seed": Long(fields["seed"]),
            "ignoreEntities": Byte(bool(flags & _IGNORE_ENTITIES)),
            "showair": Byte(bool(flags & _SHOW_AIR)),
            "showboundingbox": Byte(bool(flags & _SHOW_BOX)),
        }
        if not self._may_edit() or kind_at(self.level, cell) != "structure_block":
            return
        self.console.make_room_for_events()
        try:
            message = edit_structure_block(self.console, cell, settings, button)
        except CommandError as error:  # such as a template that cannot be placed here
            message = error.message
        if message:
            self._tell(message)

    def on_query_block_nbt(self, fields: Fields) -> None:
        if self._is_operator():
            data = block_data(self.level, fields["location"])
            if data is not None:
                data = {key: value for key, value in data.items() if key not in ("id", "x", "y", "z")}
            self._answer(fields["transactionId"], data)

    def on_query_entity_nbt(self, fields: Fields) -> None:
        if (
            self._is_operator()
            and fields["entityId"] > 0
            and (entity := self.console.find(fields["entityId"]))
        ):
            self._answer(fields["transactionId"], entity_data(self.console, entity))

    def _is_operator(self) -> bool:
        return self.player.chat.permission_level >= GAMEMASTER

    def _may_edit(self) -> bool:
        return self._is_operator() and self.player.mode == CREATIVE

    def _tell(self, message: str) -> None:
        self.player.show("chat", message)

    def _answer(self, transaction: int, data: object) -> None:
        encoded = None if data is None else nbt.encode(data)
        if encoded and len(encoded.data) > _MAX_ANSWER:
            raise BadInputError("That NBT is too large to be sent")
        self.send("nbt_query_response", transactionId=transaction, nbt=encoded)


def _choose(names: Sequence[str], number: int) -> str:
    if not 0 <= number < len(names):
        raise PacketError(f"{number} is no choice of {', '.join(names).lower()}")
    return names[number]


def _limited(text: str, most: int) -> str:
    if len(text) > most:
        raise PacketError(f"a text has more than {most} characters")
    return text
