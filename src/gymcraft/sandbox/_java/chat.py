"""Chat, commands and their replies, titles, and the player's permission level."""

import re
import secrets
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from gymcraft.commands import CommandSourceStack
from gymcraft.commands.errors import FailureMessage
from gymcraft.commands.messages import SOUND_CHANNELS, ChatMessage, ClearedTitle, Sound
from gymcraft.formats.java.packets import Fields, PacketError, encode_value, encode_varint
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.rules.words import say, styled
from gymcraft.sandbox._java import command_tree, registries
from gymcraft.sandbox._java.connection import DisconnectError
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.text import component
from gymcraft.sandbox._player_list import MAX_CHAT, java_length

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_ILLEGAL = re.compile("[\x00-\x1f\x7f§]")
_SPAM_PER_LINE, _MAX_SPAM = 20, 200  # each tick takes one off
_LEVEL_0_EVENT = 24
_MAX_VOLUME = 1e6  # which is heard everywhere
_FULL, _COMMANDS_ONLY, _HIDDEN = range(3)  # the client's setting for the chat
_TITLE_PACKETS = {"title": "set_title_text", "subtitle": "set_title_subtitle", "actionbar": "action_bar"}


class Chat(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._sent_level = -1
        self._spam_ends = 0  # the tick by which the lines so far are forgiven

    @property
    def permission_level(self) -> int:
        return self.console.host.permission_level(self.player.name)

    def start(self) -> None:
        self._sent_level = -1
        self._send_permission_level()

    def send_changes(self) -> None:
        self._send_permission_level()

    def on_chat_message(self, fields: Fields) -> None:
        if java_length(text := fields["message"]) > MAX_CHAT:
            raise PacketError(f"a chat message has at most {MAX_CHAT} characters")
        self._check_line(text)
        if self._visibility == _HIDDEN:
            refusal = styled(say("chat.disabled.options"), color="red")
            self.send("system_chat", content=component(refusal), isActionBar=False)
        elif text.strip(" "):
            self.server.game.player_list.chat(self.player.name, text)

    def on_chat_command(self, fields: Fields) -> None:
        self._run(fields["command"], signer="")

    def on_chat_command_signed(self, fields: Fields) -> None:
        self._run(fields["command"], signer=self.player.name)

    def on_tab_complete(self, fields: Fields) -> None:
        text = fields["text"]
        words = command_tree.completions(self.console, text.removeprefix("/"), self.permission_level)
        length = java_length(text.removeprefix("/").rpartition(" ")[2])
        self.send(
            "tab_complete",
            transactionId=fields["transactionId"],
            start=java_length(text) - length,
            length=length,
            matches=[{"match": word, "tooltip": None} for word in words],
        )

    def show(self, kind: str, text: str) -> None:
        if isinstance(text, ChatMessage):
            self._send_chat(text)
        elif isinstance(text, Sound):
            self._send_sound(text)
        elif isinstance(text, ClearedTitle):
            self.send("clear_titles", reset=text.resets_times)
        elif kind in _TITLE_PACKETS:
            title = component(text)  # the game sends plain text as a string, and mineflayer expects that
            self.send(_TITLE_PACKETS[kind], text=title["text"] if title.keys() == {"text"} else title)
        elif kind == "times":
            fade_in, stay, fade_out = map(int, text.split())
            self.send("set_title_time", fadeIn=fade_in, stay=stay, fadeOut=fade_out)
        elif kind == "chat" and self._visibility != _HIDDEN:
            self.send("system_chat", content=component(text), isActionBar=False)

    @property
    def _visibility(self) -> int:
        return int(self.player.settings.get("chatFlags", _FULL))

    def _run(self, command: str, signer: str) -> None:
        self._check_line(command)
        source = replace(
            CommandSourceStack.of_entity(self.console, self.body),
            permission_level=self.permission_level,
            typed_by=self.player.name,
            signer=signer,
        )
        for message in self.console.run(command, source).messages:
            if isinstance(message, FailureMessage | ChatMessage) or self.console.rule("sendCommandFeedback"):
                self.show("chat", message)

    def _check_line(self, text: str) -> None:
        if _ILLEGAL.search(text):
            raise DisconnectError("multiplayer.disconnect.illegal_characters")
        now = self.level.header.tick
        self._spam_ends = max(self._spam_ends, now) + _SPAM_PER_LINE
        if self._spam_ends - now > _MAX_SPAM and not self.permission_level:
            raise DisconnectError("disconnect.spam")

    def _send_permission_level(self) -> None:
        if (level := self.permission_level) != self._sent_level:
            self._sent_level = level
            self.send("entity_status", entityId=self.body.id, entityStatus=_LEVEL_0_EVENT + level)
            self.player.send(command_tree.declare_commands(level))

    def _send_chat(self, message: ChatMessage) -> None:
        if self._visibility != _FULL:
            return
        chat_type = encode_varint(registries.id_of("chat_type", message.chat_type) + 1)  # 0 is an inline one
        name, target = component(message.name), component(message.target) if message.target else None
        if not message.sender or java_length(message.content) > MAX_CHAT:
            self.send(
                "profileless_chat",
                message=component(message.content),
                type=chat_type,
                name=name,
                target=target,
            )
            return
        self.send(
            "player_chat",
            senderUuid=offline_uuid(message.sender),
            index=0,
            signature=None,
            plainMessage=message.content,
            timestamp=time.time_ns() // 1_000_000,
            salt=0,
            previousMessages=[],
            unsignedChatContent=None,
            filterType=0,
            filterTypeMask=b"",
            type=chat_type,
            networkName=name,
            networkTargetName=target,
        )

    def _send_sound(self, sound: Sound) -> None:
        x, y, z = (round(8 * min(max(each, -3e7), 3e7)) for each in sound.position)
        self.send(
            "sound_effect",
            sound=b"\0" + encode_value("string", sound) + b"\0",  # by its name, and with no fixed range
            soundCategory=SOUND_CHANNELS.index(sound.channel),
            x=x,
            y=y,
            z=z,
            volume=min(sound.volume, _MAX_VOLUME),
            pitch=sound.pitch,
            seed=secrets.randbits(63),
        )
