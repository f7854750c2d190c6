"""A player's first-person view and controls, for the web page."""

from gymcraft.sandbox._controls import Controls
from gymcraft.sandbox._player import Player
from gymcraft.sandbox._player_controller import PlayerController, compile_input_kernels
from gymcraft.world.render.render_snapshot import RenderSnapshot


class FirstPersonView:
    """Any thread may use it. The controls take effect from the first rendered frame on."""

    def __init__(self, player: Player) -> None:
        self._name, self._server, self._loop = player.name, player._server, player._loop
        self.controls = Controls()

    def moment(self) -> RenderSnapshot:
        compile_input_kernels()
        return self._loop.call(self._snapshot)

    def _snapshot(self) -> RenderSnapshot:
        player_list = self._server.player_list
        if self._name not in player_list.controllers:
            player_list.controllers[self._name] = PlayerController(self._server.console, self.controls)
        return player_list.controllers[self._name].snapshot(player_list.online(self._name))
