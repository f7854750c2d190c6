"""A game client that sends whatever it is told to, for tests of the sandbox's guards. It checks nothing."""

import json
import socket
import uuid

from gymcraft.formats.java.packets import PacketReader, encode_value, encode_varint
from gymcraft.formats.java.server_packets import PROTOCOL, TABLE
from gymcraft.formats.java.stream import PacketStream
from gymcraft.remote.lan.messages import read_message

LAYOUTS = json.loads(TABLE.read_bytes())
_NAMES = {(key.rpartition(".")[0], row[0]): key.rpartition(".")[2] for key, row in LAYOUTS.items()}


class RawClient:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), 30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream, self.state, self.reason = PacketStream(), "handshaking", None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def encode(self, name, /, **fields):
        packet_id, layout = LAYOUTS[f"{self.state}.toServer.{name}"]
        return encode_varint(packet_id) + encode_value(layout, fields)

    def send(self, name, /, **fields):
        self.socket.sendall(self.stream.pack(self.encode(name, **fields)))

    def shake_hands(self, state="login", protocol=PROTOCOL):
        number = {"status": 1, "login": 2}[state]
        self.send("set_protocol", protocolVersion=protocol, serverHost="", serverPort=0, nextState=number)
        self.state = state

    def join(self, name, packs=()):
        """Returns whether the server has let it in. Otherwise `reason` says why not."""
        self.shake_hands()
        self.send("login_start", username=name, playerUUID=uuid.UUID(int=0))
        if not (compress := self.wait_for("compress")):
            return False
        self.stream.compression_threshold = compress.varint()
        self.send("login_acknowledged")
        self.wait_for("success")
        self.state = "configuration"
        self.send("select_known_packs", packs=packs)
        self.wait_for("finish_configuration")
        self.send("finish_configuration")
        self.state = "play"
        if position := self.wait_for("position"):
            fields = position.read(LAYOUTS["play.toClient.position"][1])
            self.position = fields["x"], fields["y"], fields["z"]
            self.send("teleport_confirm", **fields)
        return bool(position)

    def sync(self):
        """Waits until the server has handled all that was sent. Returns whether it is still connected."""
        try:
            self.send("ping_request", id=0)
        except OSError:
            return bool(self.wait_for(None))
        return bool(self.wait_for("ping_response"))

    def wait_for(self, wanted):
        """A reader of that packet's fields, or None if the server hangs up first."""
        while True:
            while (data := self.stream.next_packet(lambda _: True)) is not None:
                reader = PacketReader(data)
                name = _NAMES[f"{self.state}.toClient", reader.varint()]
                if name == wanted:
                    return reader
                if name in ("disconnect", "kick_disconnect"):
                    reason = json.loads(reader.string()) if self.state == "login" else reader.read("nbt")
                    self.reason = read_message(reason).text
            try:
                received = self.socket.recv(1 << 20)
            except ConnectionError:
                return None
            if not received:
                return None
            self.stream.feed(received)
