"""A task's world as a server for one game client, whose player is the task's agent."""

import socket
import textwrap
import time
from collections.abc import Callable
from contextlib import closing

from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.rules.words import say
from gymcraft.sandbox._game_server import GameServer
from gymcraft.sandbox._java.listener import Listener
from gymcraft.sandbox._java.server import JavaServer
from gymcraft.sandbox._kernels import compile_kernels
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._player_list import PlayerList
from gymcraft.sandbox._settings import Properties
from gymcraft.sandbox._sockets import listen
from gymcraft.tasks.kernels.goals import count_events
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError

HOST = "127.0.0.1"
SENDER = "GymCraft"  # of the prompt
PROMPT_DELAY_TICKS = 60  # Mindcraft hears no chat until a second after it has spawned
REJOIN_TICKS = 600  # Mindcraft restarts itself after each smelting, and when it is stuck

_MAX_MESSAGE = 4000  # characters; mineflayer cuts a line off at 4,096


def open_port(port: int) -> socket.socket:
    """It outlasts an episode, so a bot that connects between two of them waits for the next."""
    return listen(HOST, port, "--java-port")


class TaskServer(GameServer):
    """Time passes from the bot's join, in real time. The task's goal is evaluated after every change."""

    def __init__(self, state: TaskState, prompt: str, log: Callable[[str], None]) -> None:
        """`state` has been started, with one agent who has a player's slots."""
        self._log, self._prompt, self.episode = log, prompt, state.agents[0]
        self._state = state  # owns the rows to which the episode's goal points
        properties = Properties(None)
        properties.max_players, properties.motd = 1, f"The GymCraft task {state.task.name}"
        super().__init__(state.level, properties)
        self.bot_name = ""
        self.why_left = ""
        self._left_at: int | None = None  # a tick
        self._joined_at = 0.0
        self._ticks_to_prompt = PROMPT_DELAY_TICKS
        self.player_list = _OneBotList(self)
        self.java: JavaServer = JavaServer(self)
        self.console.start()

    @property
    def seconds(self) -> float:
        """Since the bot joined."""
        return time.monotonic() - self._joined_at

    @property
    def has_left(self) -> bool:
        """Whether the bot has been away for too long to come back."""
        return self._left_at is not None and self.level.header.tick - self._left_at >= REJOIN_TICKS

    def serve(self, port: socket.socket, check_end: Callable[[], str | None]) -> None:
        """Runs on the calling thread, until `check_end` gives the words with which to disconnect the bot."""
        compile_kernels()
        loop = Loop()

        def tick() -> None:
            if not self.bot_name:
                return
            if not self.episode.has_ended:
                self.tick()
                self._send_prompt_when_due()
            if (reason := check_end()) is not None:
                listener.close(reason)
                loop.stop()

        with closing(Listener(HOST, port)) as listener:
            listener.start(self.java, loop)
            loop.run(tick, self.log)

    def log(self, text: str, level: str = "INFO") -> None:
        if self.bot_name or level != "INFO":
            self._log(text)

    def note_join(self, name: str) -> None:
        self._left_at = None
        if not self.bot_name:
            self.bot_name, self._joined_at = name, time.monotonic()
            self.level.player_state(self.episode.body).name = name
            self.console.notes_of(self.episode.body)["uuid"] = str(offline_uuid(name))

    def note_leave(self, reason: str) -> None:
        self._left_at, self.why_left = self.level.header.tick, reason
        self.level.player_of(self.episode.body).has_client = False  # so the world moves the body
        self.log(f"The episode goes on for {REJOIN_TICKS / 20:g} s, in which {self.bot_name} may join again.")

    def _finish_events(self) -> None:
        """Judges before a dead player drops their items, or respawns."""
        self.read_events()
        if self.bot_name and not self.episode.has_ended:
            self.episode.evaluate()
        super()._finish_events()

    def _clear_events(self) -> None:
        count_events(self.level.world, self.episode.goal)
        super()._clear_events()

    def _send_prompt_when_due(self) -> None:
        player = self.java.players.get(self.bot_name)
        if not player or not self._ticks_to_prompt:
            return
        if self._ticks_to_prompt == PROMPT_DELAY_TICKS and player.movement.awaits_teleport:
            return  # it has not read its first position yet
        self._ticks_to_prompt -= 1
        if not self._ticks_to_prompt:
            for part in textwrap.wrap(self._prompt, _MAX_MESSAGE, break_on_hyphens=False):
                self.show(self.bot_name, "chat", say("chat.type.text", SENDER, part))
            self.java.flush()


class _OneBotList(PlayerList):
    """The first to join gets the agent's body. It stays in the world, so that leaving escapes nothing."""

    def __init__(self, server: TaskServer) -> None:
        super().__init__(server.level, server.console, server.properties)
        self._server = server

    def check_login(self, name: str) -> None:
        if self.screens or self._server.bot_name not in ("", name):
            raise BadInputError(f"This episode is being played by {self._server.bot_name}")
        if name == SENDER:
            raise BadInputError(f"The name {SENDER} is taken")
        super().check_login(name)

    def join(self, name: str, address: str = "127.0.0.1:0") -> None:
        self.check_login(name)
        self._server.note_join(name)
        super().join(name, address)

    def leave(self, name: str, reason: str = "Disconnected") -> None:
        self.disconnect(name, reason)
        self._server.note_leave(reason)
