"""The players: joining, leaving, dying, and what their screens show.

An offline player is parked far above the world with no health, where ticks, mobs and selectors ignore
them. That way every save holds their inventory.
"""

import re
from collections import deque
from typing import NamedTuple

from gymcraft.commands import Console
from gymcraft.formats import snbt
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.jit.structs import clear
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.sandbox._log import ServerLog
from gymcraft.sandbox._player_controller import PlayerController
from gymcraft.sandbox._saving import SPAWN
from gymcraft.sandbox._settings import MAX_PLAYERS, Properties
from gymcraft.sandbox._statistics import Statistics
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import cell_of
from gymcraft.world.command_kernels import add_inventory, summon, teleport
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import SOLID

MAX_CHAT = 256  # units of UTF-16
SCREEN_LINES = 1000
_PARKING_HEIGHT = 100_000.0
_DEATH_SCREEN_TICKS = 20


class Shown(NamedTuple):
    """Something on a player's screen: chat, title, subtitle, actionbar, sound or toast."""

    kind: str
    text: str


class PlayerList:
    def __init__(self, level: Level, console: Console, properties: Properties, log: ServerLog) -> None:
        self._level, self._console, self._properties, self._log = level, console, properties, log
        self._statistics = console.attached(Statistics)
        self._type = level.rules.entities["player"].id
        self.screens: dict[str, deque[Shown]] = {}  # of online players
        self.controllers: dict[str, PlayerController] = {}  # of players controlled from the web page

    def online(self, name: str) -> s.Entity:
        if name not in self.screens:
            raise BadInputError(f"{name} is not online; join first")
        return self._known_players()[name]

    def tick_controllers(self) -> None:
        for name in self.controllers.keys() & self.screens:
            if (player := self.online(name)).health > 0:
                self.controllers[name].tick(player)

    def join(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_]{1,16}", name):
            raise BadInputError(f"a player's name is 1 to 16 letters, digits or _, not {name!r:.40}")
        if name in self.screens:
            return
        if len(self.screens) >= self._properties.max_players:
            raise BadInputError("the server is full; raise max-players in server.properties")
        player = self._known_players().get(name) or self._create_player(name)
        notes = self._console.notes_of(player)
        if away := notes.pop("away", None):
            player.y, player.health = away["y"], away["health"]
        notes["player"] = name
        self.screens[name] = deque(maxlen=SCREEN_LINES)
        place = (player.x, player.y, player.z)
        self._log.write(f"{name}[/127.0.0.1:0] logged in with entity id {player.id} at {place}")
        self.announce(f"{name} joined the game")

    def leave(self, name: str) -> None:
        player = self.online(name)
        self.park(player)
        self.disconnect(name, "Disconnected")

    def park(self, player: s.Entity) -> None:
        self._statistics.add(player, "custom:leave_game")
        notes = self._console.notes_of(player)
        notes["away"] = {"name": notes.pop("player"), "y": player.y, "health": player.health}
        player.y, player.health, player.job.kind = _PARKING_HEIGHT, 0.0, s.IDLE

    def disconnect(self, name: str, reason: str) -> None:
        del self.screens[name]
        self._log.write(f"{name} lost connection: {reason}")
        self.announce(f"{name} left the game")

    def chat(self, name: str, text: str) -> None:
        self.online(name)
        self.announce(f"<{name}> {normalize_chat(text)}", "[Not Secure] ")

    def announce(self, text: str, log_prefix: str = "") -> None:
        self._log.write(log_prefix + text)
        for name in self.screens:
            self.show(name, "chat", text)

    def show(self, name: str, kind: str, text: str) -> None:
        if name in self.screens:
            self.screens[name].append(Shown(kind, text))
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
            if now >= notes["respawn_tick"]:
                del notes["respawn_tick"]
                self._respawn(player)

    def _death_screen_ticks(self) -> int:
        """A pack that counts deaths must find the player where they died, beside their items."""
        if not self._statistics.watches_deaths():
            return 0
        return 1 if self._console.rule("doImmediateRespawn") else _DEATH_SCREEN_TICKS

    def _known_players(self) -> dict[str, s.Entity]:
        entities = self._level.entities[: self._level.header.entity_count]
        players = ((self._console.notes_of(e), e) for e in entities if e.id and e.type == self._type)
        named = ((notes.get("player") or notes.get("away", {}).get("name"), e) for notes, e in players)
        return {name: e for name, e in named if name}

    def _create_player(self, name: str) -> s.Entity:
        level, known = self._level, self._known_players()
        if similar := next((other for other in known if other.lower() == name.lower()), None):
            raise BadInputError(f"{name} differs only in case from the player {similar}")
        if len(known) >= MAX_PLAYERS:
            raise BadInputError(f"a sandbox remembers at most {MAX_PLAYERS} players")
        index = summon(level.world, self._type, *self._spawn_point()) if known else s.AGENT
        if index == s.NONE:
            raise BadInputError("the world has no room for another entity; kill some mobs")
        player: s.Entity = level.entities[index]
        if not add_inventory(level.world, player):
            clear(player)
            raise BadInputError("the world has no room for another inventory; remove some chests")
        self._console.notes_of(player).update(player=name, uuid=str(offline_uuid(name)))
        self._console.set_mode(player, self._properties.mode)
        return player

    def _spawn_point(self) -> tuple[float, float, float]:
        """Above whatever has been built there."""
        level, (x, y, z) = self._level, SPAWN
        while any(level.tables.flags[level.state_at((x, y + up, z))] & SOLID for up in (0, 1)):
            y += 1
        return x + 0.5, float(y), z + 0.5

    def _handle_death(self, player: s.Entity) -> None:
        world, console = self._level.world, self._console
        killer = console.find(player.mind.attacker)
        end = "died" if killer is None else f"was slain by {console.name_of(killer)}"
        name = console.name_of(player)
        self._statistics.count_death(player, killer)
        place = {"dimension": OVERWORLD, "pos": snbt.IntArray(cell_of((player.x, player.y, player.z)))}
        console.notes_of(player)["nbt"] = snbt.dump({"LastDeathLocation": place})
        if controller := self.controllers.get(name):
            controller.show("death", f"{name} {end}")
        if console.rule("showDeathMessages"):
            self.announce(f"{name} {end}")
        for stack in self._level.containers[player.inventory].slots:
            if stack.count > 0 and not console.rule("keepInventory"):
                throw_item(world, player, stack, stack.count)
                clear(stack)

    def _respawn(self, player: s.Entity) -> None:
        for part in (player.job, player.mind, player.effect_levels, player.effect_ticks):
            clear(part)
        player.health, player.saturation = self._level.tables.entities[player.type].max_health, 5.0
        player.hunger = player.fire_ticks = player.breath_used = player.hurt_cooldown = 0
        player.exhaustion = player.fall_distance = player.vx = player.vy = player.vz = 0.0
        teleport(self._level.world, player, *self._spawn_point())


def normalize_chat(text: str) -> str:
    """Normalizes a chat line as the game's client does, and validates it as the server does."""
    if found := re.search("[\x00-\x1f\x7f§\ud800-\udfff]", text):
        raise BadInputError(f"chat cannot hold the character {found[0]!r}")
    text = re.sub(" +", " ", text).strip(" ")
    if not 0 < (length := len(text.encode("utf-16-le")) // 2) <= MAX_CHAT:
        raise BadInputError(f"a chat message has 1 to {MAX_CHAT} characters, not {length}")
    return text
