"""A seat in a player's head, for a page: what is seen from there, and the controls."""

from gymcraft.sandbox._controls import Controls
from gymcraft.sandbox._player import Player
from gymcraft.sandbox._player_controller import PlayerController, compile_pilot
from gymcraft.world.render.render_snapshot import RenderSnapshot


class FirstPersonView:
    """Any thread may use it. The player is steered from the first look on."""

    def __init__(self, player: Player) -> None:
        self._name, self._server, self._loop = player.name, player._server, player._loop
        self.controls = Controls()

    def moment(self) -> RenderSnapshot:
        compile_pilot()
        return self._loop.call(self._look)

    def _look(self) -> RenderSnapshot:
        roster = self._server.roster
        if self._name not in roster.pilots:
            roster.pilots[self._name] = PlayerController(self._server.console, self.controls)
        return roster.pilots[self._name].moment(roster.online(self._name))
