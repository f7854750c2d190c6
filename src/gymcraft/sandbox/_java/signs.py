"""Writing on signs."""

import json
import math
import re
from typing import TYPE_CHECKING

from gymcraft.commands.data.block_data import block_data, kind_at, set_block_data
from gymcraft.formats.java.packets import Fields, PacketError
from gymcraft.formats.snbt import Byte
from gymcraft.sandbox._game_modes import may_build
from gymcraft.sandbox._java.handler import Handler
from gymcraft.util.geometry import Cell, centre
from gymcraft.util.trigonometry import sin_cos

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_MAX_LINE_LENGTH = 384
_MAX_DISTANCE = 10  # at which a sign that was opened can still be written
_FORMATTING = re.compile("§[0-9a-fk-or]", re.IGNORECASE)
_YAWS = {"south": 0, "west": 90, "north": 180, "east": 270}


class Signs(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._open: Cell | None = None

    def is_sign(self, cell: Cell) -> bool:
        return kind_at(self.level, cell) in ("sign", "hanging_sign")

    def open_editor(self, cell: Cell, *, is_new: bool) -> None:
        if self._may_edit(cell):
            self._open = cell
            self.send("open_sign_entity", location=cell, isFrontText=is_new or self._faces_front(cell))

    def on_update_sign(self, fields: Fields) -> None:
        lines = [fields[f"text{number}"] for number in range(1, 5)]
        if max(map(len, lines)) > _MAX_LINE_LENGTH:
            raise PacketError(f"a line of a sign has at most {_MAX_LINE_LENGTH} characters")
        cell, self._open = self._open, None
        if cell is None or cell != fields["location"] or not self._may_edit(cell):
            return
        data = block_data(self.level, cell) or {}
        key = "front_text" if fields["isFrontText"] else "back_text"
        before = data[key] if isinstance(data.get(key), dict) else {}
        messages = [json.dumps(_FORMATTING.sub("", line), ensure_ascii=False) for line in lines]
        data[key] = {"color": "black", "has_glowing_text": Byte(0), **before, "messages": messages}
        set_block_data(self.level, cell, data)

    def _may_edit(self, cell: Cell) -> bool:
        body = self.body
        is_near = math.dist(centre(cell), (body.x, body.y + body.eye_height, body.z)) < _MAX_DISTANCE
        if not (is_near and self.is_sign(cell) and may_build(self.level, body)):
            return False
        return not (block_data(self.level, cell) or {}).get("is_waxed")

    def _faces_front(self, cell: Cell) -> bool:
        properties = self.level.rules.properties_of(self.level.state_at(cell))
        if self.level.block_at(cell).name.endswith("wall_sign"):
            return True
        degrees = (
            _YAWS[properties["facing"]] if "facing" in properties else 22.5 * int(properties["rotation"])
        )
        x, _, z = centre(cell)
        sin, cos = sin_cos(degrees)
        return (self.body.z - z) * cos >= (self.body.x - x) * sin
