"""Texts for `Host.show` that hold more than words, for the sake of game clients."""

from typing import Self

from gymcraft.rules.words import RichText, say
from gymcraft.util.geometry import Point

SOUND_CHANNELS = (
    "master",
    "music",
    "record",
    "weather",
    "block",
    "hostile",
    "neutral",
    "player",
    "ambient",
    "voice",
)

_CHAT_KEYS = {
    "chat": "chat.type.text",
    "emote_command": "chat.type.emote",
    "msg_command_incoming": "commands.message.display.incoming",
    "msg_command_outgoing": "commands.message.display.outgoing",
    "say_command": "chat.type.announcement",
    "team_msg_command_incoming": "chat.type.team.text",
    "team_msg_command_outgoing": "chat.type.team.sent",
}


class ChatMessage(RichText):
    """What somebody says. `sender` is the player who typed it, if the client is to be told their UUID."""

    chat_type: str
    name: str
    content: str
    target: str
    sender: str

    @classmethod
    def of(cls, chat_type: str, name: str, content: str, *, target: str = "", sender: str = "") -> Self:
        parties = [target, name] if target else [name]
        if chat_type == "msg_command_outgoing":
            parties = [target]
        line = say(_CHAT_KEYS[chat_type], *parties, content)
        message = cls(line, line.component)
        message.chat_type, message.name, message.content = chat_type, name, content
        message.target, message.sender = target, sender
        return message


class Sound(str):
    """A sound's id."""

    channel: str
    position: Point
    volume: float
    pitch: float

    @classmethod
    def of(cls, name: str, channel: str, position: Point, volume: float, pitch: float) -> Self:
        sound = cls(name)
        sound.channel, sound.position, sound.volume, sound.pitch = channel, position, volume, pitch
        return sound


class ClearedTitle(str):
    """An empty title that removes the subtitle too."""

    resets_times = False


class ResetTitle(ClearedTitle):
    resets_times = True
