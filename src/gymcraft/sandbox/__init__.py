"""The embedded world as a vanilla dedicated server, with a server folder, a log and RCON."""

from gymcraft.sandbox._player import Player
from gymcraft.sandbox._player_list import Shown
from gymcraft.sandbox._sandbox import Sandbox

__all__ = ["Player", "Sandbox", "Shown"]
