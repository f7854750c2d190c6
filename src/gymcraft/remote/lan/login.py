"""Logs in without an account, which a LAN world allows, and explains why a server refuses."""

import secrets
from uuid import UUID

from Crypto.Cipher import PKCS1_v1_5
from Crypto.PublicKey import RSA

from gymcraft.formats.java.packets import Fields, PacketError
from gymcraft.remote.errors import JoinRefusedError
from gymcraft.remote.lan.messages import GameMessage, read_message
from gymcraft.remote.lan.mod_loaders import LoginQuery
from gymcraft.remote.lan.packet_socket import PacketSocket

USE_RCON = "run the world on a dedicated server and use RCON, as docs/connecting.md describes"

_ONLINE_MODE_KEYS = ("unverified_username", "authservers_down")
_MOD_LOADERS = ("neoforge", "forge", "fabric", "quilt")


class Login:
    """The login state of one connection."""

    def __init__(self, link: PacketSocket) -> None:
        self._link, self._name = link, ""
        self.is_encrypted = False
        self.unanswered_channels: list[str] = []

    def run(self, name: str, uuid: UUID, deadline: float) -> None:
        link, self._name = self._link, name
        link.send("login_start", username=name, playerUUID=uuid)
        while True:
            packet, fields = link.receive(deadline)
            match packet:
                case "encryption_begin":
                    self._start_encryption(fields)
                case "compress":
                    link.stream.compression_threshold = fields["threshold"]
                case "login_plugin_request":
                    self._answer_query(fields)
                case "disconnect":
                    raise self.refusal(read_message(fields["reason"]))
                case "success":
                    return

    def refusal(self, reason: GameMessage) -> JoinRefusedError:
        """The error for a server that disconnects before the bot is in the world."""
        text = " ".join(reason.text.split())[:300].replace(";", ",")
        if reason.key.endswith(_ONLINE_MODE_KEYS):
            return JoinRefusedError(
                "this server checks accounts (online mode), or cannot reach Mojang, and the assistant has no "
                "account; for a dedicated server use RCON, with --server DIR or --rcon HOST:PORT"
            )
        if reason.key == "multiplayer.disconnect.not_whitelisted":
            return JoinRefusedError(
                f"the assistant's player {self._name} is not on the server's whitelist; use RCON instead, "
                f"or run `whitelist add {self._name}` in the server's console"
            )
        if mods := self.unanswered_channels[-3:]:
            return JoinRefusedError(
                f"a mod's login ({', '.join(mods):.200}) cannot be answered: {text}; {USE_RCON}"
            )
        if any(loader in f"{reason.key} {text}".lower() for loader in _MOD_LOADERS):
            return JoinRefusedError(f"the world's mods need a modded client: {text}; {USE_RCON}")
        return JoinRefusedError(f"the game did not let the assistant in: {text}")

    def _start_encryption(self, request: Fields) -> None:
        secret = secrets.token_bytes(16)
        try:
            cipher = PKCS1_v1_5.new(RSA.import_key(request["publicKey"]))
            reply = {
                "sharedSecret": cipher.encrypt(secret),
                "verifyToken": cipher.encrypt(request["verifyToken"]),
            }
        except (ValueError, IndexError, TypeError):
            raise PacketError("its encryption key is not valid") from None
        self._link.send("encryption_begin", **reply)
        self._link.stream.start_encryption(secret)
        self.is_encrypted = True

    def _answer_query(self, request: Fields) -> None:
        query = LoginQuery(request["channel"], request["data"])
        if query.needs_answer:
            answer = query.answer()
            # Fabric always asks, and lets in a client that does not answer.
            if answer is None and not query.channel.startswith("fabric-networking-api"):
                self.unanswered_channels.append(query.channel)
            self._link.send("login_plugin_response", messageId=request["messageId"], data=answer)
