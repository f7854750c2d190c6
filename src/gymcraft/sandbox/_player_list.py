"""The players: joining, leaving, dying, and what their screens show."""

import re
from collections import deque
from typing import NamedTuple, Protocol

from gymcraft.commands import Console, teams
from gymcraft.commands.messages import ChatMessage
from gymcraft.formats import snbt
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.rules.words import say, styled
from gymcraft.sandbox._flight import set_flying, tick_flight
from gymcraft.sandbox._settings import Properties
from gymcraft.sandbox._statistics import Statistics
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import cell_of
from gymcraft.world.player.players import handle_death
from gymcraft.world.player.respawn import respawn
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.storage import player_data

MAX_CHAT = 256  # units of UTF-16
SCREEN_LINES = 1000
_DEATH_SCREEN_TICKS = 20


class Shown(NamedTuple):
    """Something on a player's screen: chat, title, subtitle, actionbar, sound or toast."""

    kind: str
    text: str


class Controller(Protocol):
    """What moves a player and shows them the game: the web page, or a game client."""

    @property
    def delays_respawn(self) -> bool:
        """Whether the death screen is still shown."""

    def tick(self, player: s.Entity) -> None:
        """Called before the world's tick."""

    def show(self, kind: str, text: str) -> None: ...

    def show_death_screen(self, message: str) -> None: ...

    def close_screens(self) -> None:
        """Called when the player has respawned, and before they leave."""


class PlayerList:
    def __init__(self, level: Level, console: Console, properties: Properties) -> None:
        self._level, self._console, self._properties = level, console, properties
        self._log = console.host.log
        self._statistics = console.attached(Statistics)
        self.screens: dict[str, deque[Shown]] = {}  # of online players
        self.controllers: dict[str, Controller] = {}

    def online(self, name: str) -> s.Entity:
        if name not in self.screens:
            raise BadInputError(f"{name} is not online; join first")
        return self._bodies()[name]

    def tick_controllers(self) -> None:
        for name in self.controllers.keys() & self.screens:
            self.controllers[name].tick(self.online(name))

    def tick_flying_players(self) -> None:
        for player in self._level.bodies():
            if not self._level.player_of(player).has_client:
                tick_flight(self._console, player)

    def check_login(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_]{1,16}", name):
            raise BadInputError(f"a player's name is 1 to 16 letters, digits or _, not {name!r:.40}")
        if name in self.screens:
            return
        if len(self.screens) >= s.MAX_PLAYERS:
            raise BadInputError(f"the server is full: at most {s.MAX_PLAYERS} players can be online")
        if len(self.screens) >= self._properties.max_players:
            raise BadInputError("the server is full; raise max-players in server.properties")

    def join(self, name: str, address: str = "127.0.0.1:0") -> None:
        self.check_login(name)
        if name in self.screens:
            return
        if name in self._level.side.offline_players:
            player = player_data.join(self._level, name)
        else:  # after a restart, the bodies of those who were online are still in the world
            player = self._bodies().get(name) or self._create_player(name)
        self.screens[name] = deque(maxlen=SCREEN_LINES)
        place = (player.x, player.y, player.z)
        self._log(f"{name}[/{address}] logged in with entity id {player.id} at {place}")
        self.announce(styled(say("multiplayer.player.joined", self._display_name(name)), color="yellow"))

    def leave(self, name: str, reason: str = "Disconnected") -> None:
        player = self.online(name)
        self._statistics.add(player, "custom:leave_game")
        self._close_screens(name)
        player_data.leave(self._level, player)
        self.disconnect(name, reason)

    def disconnect(self, name: str, reason: str) -> None:
        self._close_screens(name)
        del self.screens[name]
        self._log(f"{name} lost connection: {reason}")
        self.announce(styled(say("multiplayer.player.left", self._display_name(name)), color="yellow"))

    def chat(self, name: str, text: str) -> None:
        self.online(name)
        message = ChatMessage.of("chat", self._display_name(name), normalize_chat(text), sender=name)
        self.announce(message, "[Not Secure] ")

    def announce(self, text: str, log_prefix: str = "") -> None:
        self._log(log_prefix + text)
        for name in list(self.screens):
            self.show(name, "chat", text)

    def show(self, name: str, kind: str, text: str) -> None:
        if name in self.screens and kind != "times":
            self.screens[name].append(Shown(kind, str(text)))
        if name in self.controllers:
            self.controllers[name].show(kind, text)

    def respawn_dead_players(self) -> None:
        for player in self._console.players():
            if player.hurt_cooldown == 0:  # an old hit is not the cause of death
                player.mind.attacker = 0
            if player.health > 0:
                continue
            notes, now = self._console.notes_of(player), self._level.header.tick
            if "respawn_tick" not in notes:
                self._handle_death(player)
                notes["respawn_tick"] = now + self._death_screen_ticks()
            name = self._console.player_name(player)
            is_delayed = name in self.controllers and self.controllers[name].delays_respawn
            if now >= notes["respawn_tick"] and not is_delayed:
                del notes["respawn_tick"]
                respawn(self._level.world, player)
                self._close_screens(name)

    def _close_screens(self, name: str) -> None:
        if name in self.controllers:
            self.controllers[name].close_screens()

    def _display_name(self, name: str) -> str:
        team = teams.team_of(self._level, name)
        return teams.member_name(team, name) if team else name

    def _bodies(self) -> dict[str, s.Entity]:
        return {self._console.player_name(body): body for body in self._level.bodies()}

    def _death_screen_ticks(self) -> int:
        """A pack that counts deaths must find the player where they died, beside their items."""
        if not self._statistics.watches_deaths():
            return 0
        return 1 if self._console.rule("doImmediateRespawn") else _DEATH_SCREEN_TICKS

    def _create_player(self, name: str) -> s.Entity:
        level = self._level
        known = [*self._bodies(), *level.side.offline_players]
        if similar := next((other for other in known if other.lower() == name.lower()), None):
            raise BadInputError(f"{name} differs only in case from the player {similar}")
        player = player_data.join(level, name)
        respawn(level.world, player)
        self._console.notes_of(player)["uuid"] = str(offline_uuid(name))
        self._console.set_mode(player, self._properties.mode)
        return player

    def _handle_death(self, player: s.Entity) -> None:
        world, console = self._level.world, self._console
        killer = console.find(player.mind.attacker)
        name, shown = console.name_of(player), console.display_name(player)
        if killer is None:
            message = say("death.attack.generic", shown)
        else:
            message = say(
                f"death.attack.{'player' if killer.player else 'mob'}", shown, console.display_name(killer)
            )
        self._statistics.count_death(player, killer)
        place = {"dimension": OVERWORLD, "pos": snbt.IntArray(cell_of((player.x, player.y, player.z)))}
        console.notes_of(player)["nbt"] = snbt.dump({"LastDeathLocation": place})
        set_flying(console, player, False)
        has_client = self._level.player_of(player).has_client  # which asks for its respawn in any case
        if name in self.controllers and (has_client or not console.rule("doImmediateRespawn")):
            self.controllers[name].show_death_screen(message)
        if console.rule("showDeathMessages"):
            self._announce_death(player, message)
        handle_death(world, player)

    def _announce_death(self, player: s.Entity, message: str) -> None:
        team = self._console.team_of(player)
        if team is None or (rule := team["deathMessageVisibility"]) == "always":
            self.announce(message)
        elif rule != "never":
            for name in self.screens.keys() - {self._console.player_name(player)}:
                if (name in team["members"]) == (rule == "hideForOtherTeams"):
                    self.show(name, "chat", message)


def java_length(text: str) -> int:
    """In units of UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def normalize_chat(text: str) -> str:
    """Normalizes a chat line as the game's client does, and validates it as the server does."""
    if found := re.search("[\x00-\x1f\x7f§\ud800-\udfff]", text):
        raise BadInputError(f"chat cannot hold the character {found[0]!r}")
    text = re.sub(" +", " ", text).strip(" ")
    if not 0 < (length := java_length(text)) <= MAX_CHAT:
        raise BadInputError(f"a chat message has 1 to {MAX_CHAT} characters, not {length}")
    return text
