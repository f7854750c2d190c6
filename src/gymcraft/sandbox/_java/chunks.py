"""The chunks in one client's view. They go nearest first, in batches, as fast as the client asks for them."""

import functools
import itertools
import math
from typing import TYPE_CHECKING

from gymcraft.formats.java.packets import Fields
from gymcraft.sandbox._java.chunk_grid import ChunkPos
from gymcraft.sandbox._java.handler import Handler

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_MIN_DISTANCE = 2
_URGENT_DISTANCE = 1  # a client needs these chunks to move, and to leave the loading screen
_OUTSIDE_DISTANCE = 2  # beyond the world's wall, only chunks this near are sent; bots wait for 5 x 5
_FIRST_RATE, _MIN_RATE, _MAX_RATE = 9.0, 0.01, 64.0  # in chunks per tick
_MAX_UNACKNOWLEDGED = 10  # batches, after the first


class ChunkSender(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self.sent: set[ChunkPos] = set()
        self._pending: set[ChunkPos] = set()  # in view, and not yet sent or to be sent again
        self._center: ChunkPos = 0, 0
        self._distance = 0  # 0 until the view has been sent
        self._view: list[ChunkPos] = []  # nearest first
        self._rate, self._quota = _FIRST_RATE, 0.0
        self._unacknowledged, self._max_unacknowledged = 0, 1

    def has_chunk(self, x: int, z: int) -> bool:
        return (x, z) in self.sent

    @property
    def view_distance(self) -> int:
        most = self.server.game.properties.view_distance
        return int(max(_MIN_DISTANCE, min(self.player.settings.get("viewDistance", most), most)))

    def start(self) -> None:
        """As in the game, all chunks are sent again after a respawn."""
        self._pending |= self.sent
        self._distance = 0

    def send_changes(self) -> None:
        self._move_view()
        for chunk, packets in self.server.chunks.updates.items():
            if chunk in self.sent:
                self.player.send(packets)
        self._pending |= self.server.chunks.replaced & self.sent
        if self._pending and self._unacknowledged < self._max_unacknowledged:
            self._send_batch()

    def on_chunk_batch_received(self, fields: Fields) -> None:
        rate = fields["chunksPerTick"]
        self._rate = _MIN_RATE if math.isnan(rate) else max(_MIN_RATE, min(rate, _MAX_RATE))
        self._unacknowledged, self._max_unacknowledged = max(0, self._unacknowledged - 1), _MAX_UNACKNOWLEDGED
        if not self._unacknowledged:
            self._quota = max(self._quota, 1.0)

    def _move_view(self) -> None:
        distance = self.view_distance
        x, z = center = math.floor(self.body.x) >> 4, math.floor(self.body.z) >> 4
        if (center, distance) == (self._center, self._distance):
            return
        self._center, self._distance, world = center, distance, self.server.chunks.grid.chunks
        self._view = [
            (x + dx, z + dz)
            for dx, dz in _view_offsets(distance)
            if (x + dx, z + dz) in world or max(abs(dx), abs(dz)) <= _OUTSIDE_DISTANCE
        ]
        view = set(self._view)
        for old_x, old_z in self.sent - view:
            self.send("unload_chunk", chunkX=old_x, chunkZ=old_z)
        self.send("update_view_position", chunkX=x, chunkZ=z)
        self.sent &= view
        self._pending = (self._pending & view) | (view - self.sent)

    def _send_batch(self) -> None:
        self._quota = min(self._quota + self._rate, max(1.0, self._rate))
        (x, z), batch = self._center, {}
        for chunk in itertools.islice(filter(self._pending.__contains__, self._view), int(self._quota)):
            is_urgent = max(abs(chunk[0] - x), abs(chunk[1] - z)) <= _URGENT_DISTANCE
            if not (data := self.server.chunks.chunk_packet(chunk, is_urgent=is_urgent)):
                break
            batch[chunk] = data
        if batch:
            self.send("chunk_batch_start")
            self.player.send(b"".join(batch.values()))
            self.send("chunk_batch_finished", batchSize=len(batch))
            self.sent.update(batch)
            self._pending.difference_update(batch)
            self._quota, self._unacknowledged = self._quota - len(batch), self._unacknowledged + 1


@functools.cache
def _view_offsets(distance: int) -> list[ChunkPos]:
    """Nearest first. The game's view is round, with one more ring for drawing the chunks at its edge."""

    def is_in_view(offset: ChunkPos) -> bool:
        near, far = sorted(map(abs, offset))
        return max(0, far - 2) ** 2 + max(0, near - 1) ** 2 < distance**2

    square = itertools.product(range(-distance - 1, distance + 2), range(-distance - 1, distance + 2))
    return sorted(filter(is_in_view, square), key=lambda offset: math.hypot(*offset))
