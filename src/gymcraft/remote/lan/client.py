"""One visit to a world: joins it, stays alive, hears chat, and gets the replies to commands."""

import itertools
import queue
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gymcraft.formats.java.packets import Fields, PacketError, PacketReader
from gymcraft.remote.addresses import Address
from gymcraft.remote.errors import DisconnectedError, JoinRefusedError, LostReplyError
from gymcraft.remote.lan import mod_loaders
from gymcraft.remote.lan.login import USE_RCON, Login
from gymcraft.remote.lan.messages import GameMessage, read_message
from gymcraft.remote.lan.packet_socket import PacketSocket, ServerStatus
from gymcraft.remote.lan.player_list import added_players, removed_players
from gymcraft.remote.sandbox_facts import offline_uuid

BOT_NAMES = ("GymCraft", *(f"GymCraft{number}" for number in range(2, 9)))  # one for each program that joins
BOT_UUIDS = {str(offline_uuid(name)) for name in BOT_NAMES}
BOT_TAG = "gymcraft.bot"
LOGIN_SECONDS = 30.0
REPLY_SECONDS = 120.0  # a reload of a modded world takes long, and no keep-alive comes meanwhile
MAX_REPLY_MESSAGES = 100_000
MAX_REPLY_LENGTH = 8 << 20

_MARKER = "gymcraft:"  # begins the messages that the bot sends to itself
_POLL_SECONDS = 0.1
_PERMISSION_EVENTS = range(24, 29)  # for the levels 0 to 4
_DECLINED = 1  # a result of resource_pack_receive
_MAX_UNACKNOWLEDGED = 64  # signed chat messages
_CHAT_COMMAND_DEFAULTS = {"salt": 0, "argumentSignatures": 0, "messageCount": 0, "acknowledged": bytes(3)}
_SETTINGS = {
    "locale": "en_us",
    "viewDistance": 2,
    "chatFlags": 0,  # all chat is shown
    "chatColors": True,
    "skinParts": 0,
    "mainHand": 1,
    "enableTextFiltering": False,
    "enableServerListing": True,  # so that a second assistant sees which name is taken
    "particleStatus": 2,  # minimal
}


class LanClient:
    """Has joined when it is constructed. Only one thread at a time may send commands.

    `on_chat` gets a sender's UUID and text, on the thread that receives.
    """

    def __init__(
        self, address: Address, status: ServerStatus, name: str, on_chat: Callable[[str, str], None]
    ) -> None:
        self.name, self.protocol, self._on_chat = name, status.protocol, on_chat
        self.brand = "vanilla"
        self.permission_level: int | None = None
        self.position = (0.0, 0.0, 0.0)  # where it joined
        self.players: dict[str, str] = {}  # their names by UUID; it is replaced, never changed
        self.was_kicked = False
        self.end_reason: GameMessage | None = None  # set once the connection has ended
        self._entity_id = self._unacknowledged = self._last_timestamp = 0
        self._fabric_sync = mod_loaders.FabricSync()
        self._has_joined = self._has_registered_channels = False
        self._replies: queue.SimpleQueue[GameMessage | None] | None = None  # while a reply is awaited
        self._tokens = (f"{_MARKER}{secrets.token_hex(4)}" for _ in itertools.count())
        is_forge = status.is_forge and status.protocol == mod_loaders.FORGE_PROTOCOL
        self._link = PacketSocket(address, status.protocol, "login", mod_loaders.FORGE_HOST_SUFFIX * is_forge)
        try:
            # A LAN world always encrypts, and a dedicated server that does would have refused the bot.
            self.is_dedicated = not self._join(status)
        except BaseException:
            self._link.close()
            raise
        threading.Thread(target=self._receive, name="gymcraft-lan", daemon=True).start()

    def run(self, *commands: str, until: str = "") -> list[GameMessage]:
        """Sends the commands once, and returns their replies.

        `until` is a condition of `execute` that passes only when the commands have finished.
        """
        start, end = next(self._tokens), next(self._tokens)
        closing = f'tellraw @s "{end}"'
        if until:
            closing = f"execute {until} run {closing}"
        with self._collecting() as replies:
            self._send_commands(f'tellraw @s "{start}"', *commands, closing)
            messages: list[GameMessage] = []
            has_started, length = False, 0
            for message in self._read(replies):
                if message is None:
                    if until and any(each.is_failure for each in messages):
                        break
                    if until:
                        self._send_commands(closing)
                elif message.text == end:
                    break
                elif message.text == start:
                    has_started = True
                elif has_started and not message.is_broadcast and not message.text.startswith(_MARKER):
                    messages.append(message)
                    length += len(message.text)
                    if len(messages) > MAX_REPLY_MESSAGES or length > MAX_REPLY_LENGTH:
                        raise LostReplyError("the reply is too long; the command has run")
                elif self.permission_level is None and message.key == "command.unknown.command":
                    raise LostReplyError("the game does not let the assistant run commands")
            return messages

    def request(self, packet: str, reply_keys: tuple[str, ...], **fields: Any) -> GameMessage:
        """Sends a packet once, and returns the first message whose key has one of those prefixes."""
        with self._collecting() as replies:
            self._link.send(packet, **fields)
            return next(each for each in self._read(replies) if each and each.key.startswith(reply_keys))

    def close(self, reason: GameMessage | None = None) -> None:
        self.end_reason = self.end_reason or reason or GameMessage("the connection was closed")
        self._link.close()
        if replies := self._replies:
            replies.put(None)

    @contextmanager
    def _collecting(self) -> Iterator["queue.SimpleQueue[GameMessage | None]"]:
        self._replies = queue.SimpleQueue()
        try:
            yield self._replies
        except OSError:
            self.close()
            raise self._disconnected() from None
        except LostReplyError:
            self.close()
            raise
        finally:
            self._replies = None

    def _read(self, replies: "queue.SimpleQueue[GameMessage | None]") -> Iterator[GameMessage | None]:
        """The messages as they come, and None whenever none has come for a moment."""
        deadline = time.monotonic() + REPLY_SECONDS
        while time.monotonic() < deadline:
            try:
                message = replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                message = None
            if message is None and self.end_reason:
                raise self._disconnected()
            yield message
        raise LostReplyError(f"no reply came in {REPLY_SECONDS:g} s; the command may have run")

    def _disconnected(self) -> DisconnectedError:
        reason = self.end_reason.text if self.end_reason else ""
        return DisconnectedError(
            f"the connection ended before the reply ({reason:.300}); the command may have run"
        )

    def _send_commands(self, *commands: str) -> None:
        # Up to 1.20.4 a command has a time, and the server kicks a client whose time goes backwards.
        self._last_timestamp = max(self._last_timestamp, time.time_ns() // 1_000_000)
        fields = {"timestamp": self._last_timestamp, **_CHAT_COMMAND_DEFAULTS}
        self._link.send_all("chat_command", [{"command": each, **fields} for each in commands])

    def _join(self, status: ServerStatus) -> bool:
        """Returns whether the connection is encrypted."""
        deadline, link, login = time.monotonic() + LOGIN_SECONDS, self._link, Login(self._link)
        try:
            login.run(self.name, offline_uuid(self.name), deadline)
            if link.codec.can_encode("login", "login_acknowledged"):
                link.switch_state("login_acknowledged", "configuration")
                link.send("settings", **_SETTINGS)
            else:
                link.state = "play"
            while not self._has_joined and not self.end_reason:
                self._handle(*link.receive(deadline))
        except TimeoutError:
            is_modded = status.is_forge or self.brand != "vanilla" or login.unanswered_channels
            advice = f"a mod may be waiting for its own client, so {USE_RCON}" if is_modded else "try again"
            raise JoinRefusedError(f"the login did not finish in {LOGIN_SECONDS:g} s; {advice}") from None
        if self.end_reason:
            raise login.refusal(self.end_reason)
        return login.is_encrypted

    def _receive(self) -> None:
        reason = "the game hung up"
        try:
            while not self.end_reason:
                self._handle(*self._link.receive(time.monotonic() + 2 * REPLY_SECONDS))
        except PacketError as error:
            reason = f"the game sent bad data: {error}"
        except TimeoutError:
            reason = "the game has stopped answering"
        except OSError:
            pass
        finally:
            self.close(GameMessage(reason))

    def _handle(self, packet: str, fields: Fields) -> None:
        link = self._link
        match packet:
            case "system_chat":
                if (replies := self._replies) and not fields["isActionBar"]:
                    replies.put(read_message(fields["content"]))
            case "player_chat":
                self._hear(fields)
            case "player_info":
                self.players = self.players | added_players(self.protocol, fields["action"], fields["data"])
            case "player_remove":
                left = removed_players(fields["players"])
                self.players = {uuid: name for uuid, name in self.players.items() if uuid not in left}
            case "keep_alive":
                link.send("keep_alive", **fields)
            case "ping":
                self._register_channels()
                link.send("pong", **fields)
            case "custom_payload":
                self._handle_payload(fields["channel"], fields["data"])
            case "select_known_packs":
                link.send("select_known_packs", packs=0)
            case "code_of_conduct":
                link.send("accept_code_of_conduct")
            case "add_resource_pack" | "resource_pack_send":
                link.send("resource_pack_receive", result=_DECLINED, **fields)
            case "finish_configuration":
                link.switch_state("finish_configuration", "play")
            case "start_configuration":
                link.switch_state("configuration_acknowledged", "configuration")
                self._has_registered_channels = False
            case "login":
                self._entity_id, self.players = fields["entityId"], {}
                link.send("settings", **_SETTINGS)
            case "entity_status":
                if fields["entityId"] == self._entity_id and fields["entityStatus"] in _PERMISSION_EVENTS:
                    self.permission_level = _PERMISSION_EVENTS.index(fields["entityStatus"])
            case "position":
                self._confirm_teleport(fields)
            case "update_health":
                if fields["health"] <= 0:
                    link.send("client_command", actionId=0)  # respawn
            case "disconnect" | "kick_disconnect":
                reason = read_message(fields["reason"])
                self.was_kicked = reason.key in ("multiplayer.disconnect.kicked", "")  # or with a reason
                self.close(reason)

    def _hear(self, chat: Fields) -> None:
        self._on_chat(str(chat["senderUuid"]), chat["plainMessage"])
        self._unacknowledged += chat["signature"] is not None
        if self._unacknowledged >= _MAX_UNACKNOWLEDGED:
            self._link.send("message_acknowledgement", count=self._unacknowledged)
            self._unacknowledged = 0

    def _register_channels(self) -> None:
        """If the pong comes before the list of channels, Fabric concludes that the client has no mods."""
        if self._link.state == "configuration" and not self._has_registered_channels:
            self._link.send("custom_payload", channel="minecraft:register", data=mod_loaders.FABRIC_CHANNELS)
            self._has_registered_channels = True

    def _handle_payload(self, channel: str, data: bytes) -> None:
        if channel == "minecraft:brand":
            self.brand = PacketReader(data).string().lower()
        elif self._link.state == "configuration" and self._fabric_sync.ends_with(channel, data):
            self._link.send("custom_payload", channel=mod_loaders.FABRIC_SYNC_COMPLETE, data=b"")

    def _confirm_teleport(self, teleport: Fields) -> None:
        self._link.send("teleport_confirm", **teleport)
        if self._link.codec.can_encode("play", "player_loaded"):
            self._link.send("player_loaded")
        if not self._has_joined:
            self.position = teleport["x"], teleport["y"], teleport["z"]
            self._has_joined = True
