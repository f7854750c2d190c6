"""A bare RCON client, which shares no code with the product and sends exactly the bytes given."""

import socket
import struct


def packet(number, kind, text):
    body = text.encode()
    return struct.pack("<iii", len(body) + 10, number, kind) + body + b"\0\0"


class Wire:
    def __init__(self, port, password=None):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self._file = self.socket.makefile("rb")
        if password is not None:
            assert self.ask(1, 3, password) == (1, 2, "")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()
        self.socket.close()

    def read(self):
        """The next packet's id, type and text, or None if the server has hung up."""
        try:
            head = self._file.read(4)
        except ConnectionError:
            return None
        if not head:
            return None
        data = self._file.read(struct.unpack("<i", head)[0])
        assert data.endswith(b"\0\0")
        return *struct.unpack_from("<ii", data), data[8:-2].decode()

    def send(self, data):
        self.socket.sendall(data)
        return self.read()

    def ask(self, number, kind, text):
        return self.send(packet(number, kind, text))

    def run(self, command):
        """The reply to a command, or its first 4,096 characters."""
        return self.ask(2, 2, command)[2]
