"""RCON servers with the quirks of vanilla, Paper and Forge, in front of a sandbox. None uses our client."""

import re
import socket
import struct
import threading
from contextlib import suppress

from support.command_trees import INCORRECT, UNKNOWN, Fault, split, tree_of
from support.other_versions import VERSIONS

_ESSENTIALS = """ban clear enchant gamemode give help item kick kill list me msg pardon recipe teleport tell
time tp w weather xp"""
_PLUGIN_REPLIES = {
    **dict.fromkeys(_ESSENTIALS.split(), "§cError:§4 Player not found."),
    "reload": "§cPlease note that this command is not supported and may cause issues with some plugins.",
    "version": "§fThis server is running Paper version 1.21.1-133 (MC: 1.21.1)",
}
_PLUGINS_OWN = {"heal": "§6You have been §x§f§f§0§0§0§0healed§6.", "plugins": "§fPlugins (1): §aEssentials"}
# How a client finds out what it is talking to. These are meant to fail on some servers.
_PROBES = (
    r"^(?:minecraft:)?(?:seed|version|execute run minecraft:seed)$",
    r"(?:minecraft:)?execute if (?:entity @n\[tag=gymcraft.probe\]|block 0 0 0 resin_block)$",
)


class StandIn:
    """`received` has every command. `faults()` has the invalid ones that `expect_invalid` did not declare.

    Each function in `mishaps` gets one reply in turn, and returns what is sent instead, or None to hang up.
    """

    brand, glue, after_each = "vanilla", "", ""
    greeting = ""

    def __init__(self, box, version):
        self.box, self.password, self.port = box, box.password, 0
        self.received, self.mishaps, self.logins = [], [], 0
        self._invalid, self._expected, self._links = [], list(_PROBES), []
        self._game, self._tree = VERSIONS[version](box, self.brand), tree_of(version)
        self.lock = threading.Lock()
        log = box.folder / "logs/latest.log"
        start = f"version {version}" + f"\n[12:00:00] [main/INFO]: {self.greeting}" * bool(self.greeting)
        log.write_bytes(log.read_bytes().replace(b"version 1.21.1", start.encode()))
        self.start()

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def start(self, port=0):
        """Listens, and says where in server.properties."""
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port = self._listener.getsockname()[1]
        path = self.box.folder / "server.properties"
        text = re.sub(r"rcon.port=\d+", f"rcon.port={self.port}", path.read_text(encoding="utf-8"))
        path.write_text(re.sub(r"rcon.password=.*", f"rcon.password={self.password}", text), encoding="utf-8")
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self):
        for each in (self._listener, *self._links):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
        self._acceptor.join()

    def expect_invalid(self, pattern):
        self._expected.append(pattern)

    def faults(self):
        return [each for each in self._invalid if not any(re.search(p, each[0]) for p in self._expected)]

    def answer(self, command):
        return self._vanilla(command, command)

    def packets(self, text):
        units = text.encode("utf-16-le")
        parts = [units[at : at + 8192] for at in range(0, len(units) or 1, 8192)]
        return [part.decode("utf-16-le", "surrogatepass").encode(errors="replace") for part in parts]

    def shown(self, message):
        return message

    def _vanilla(self, sent, command):
        if fault := self._fault(command):
            self._invalid.append((sent, fault.reason))
            before = ("..." if fault.at > 10 else "") + command[max(0, fault.at - 10) : fault.at]
            reason = fault.reason.replace(", see", ". See" if self._game.name == "26.1.2" else ", see")
            messages = [reason, f"{before}{command[fault.at :]}<--[HERE]"]
        else:
            messages = self._game.run(command)
        glue = self.glue if messages and messages[-1].endswith("<--[HERE]") else ""
        return glue.join(self.shown(each) + self.after_each for each in messages)

    def _fault(self, command):
        if self._tree:
            return self._tree.fault(command)
        too_new = self._game.name == "1.20.1" and re.search(r"(?<=predicate )\{|@n\b", command)
        return Fault(too_new.start(), INCORRECT) if too_new else None

    def _accept(self):
        with suppress(OSError):
            while True:
                link, _ = self._listener.accept()
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._links.append(link)
                threading.Thread(target=self._serve, args=(link,), daemon=True).start()

    def _serve(self, link):
        def send(number, kind, body=b""):
            link.sendall(struct.pack("<iii", len(body) + 10, number, kind) + body + b"\0\0")

        is_in = False
        with link, suppress(OSError):
            while len(data := link.recv(1460)) >= 14 and struct.unpack_from("<i", data)[0] == len(data) - 4:
                number, kind = struct.unpack_from("<ii", data, 4)
                text = data[12:].partition(b"\0")[0].decode(errors="replace")
                if kind == 3:
                    is_in, self.logins = text == self.password, self.logins + 1
                    send(number if is_in else -1, 2)
                elif kind != 2:
                    send(number, 0, f"Unknown request {kind:x}".encode())
                elif not is_in:
                    send(-1, 2)
                elif (reply := self._reply(text)) is None:
                    return
                else:
                    for body in self.packets(reply):
                        send(number, 0, body)

    def _reply(self, command):
        with self.lock:
            self.received.append(command)
            reply = self.answer(command.removeprefix("/"))
            return self.mishaps.pop(0)(reply) if self.mishaps else reply


class Forge(StandIn):
    brand, after_each = "forge", "\n"
    greeting = "Forge mod loading, version 47.3.0"

    def answer(self, command):
        return "/forge tps\n/forge mods\n" if command == "help forge" else super().answer(command)

    def packets(self, text):
        data = text.encode()
        starts = range(0, len(data) or self._game.name == "1.20.1", 4096)  # later, no packet for no output
        return [data[at : at + 4096].decode(errors="replace").encode() for at in starts]


class Paper(StandIn):
    """With EssentialsX. To reach a plugin's command in the place of vanilla's counts as invalid."""

    brand, glue = "Paper", "\n"
    greeting = "This server is running Paper version git-Paper-133"

    def answer(self, command):
        words, at = split(command), 0
        while at < len(words):
            if at and self._game.name == "1.20.1":  # only vanilla's commands, and with no prefix
                break
            if (name := words[at].removeprefix("essentials:")) in _PLUGINS_OWN:
                return _PLUGINS_OWN[name] + "\n"
            if name in _PLUGIN_REPLIES:
                self._invalid.append((command, "it reached a plugin"))
                return _PLUGIN_REPLIES[name] + "\n"
            words[at] = words[at].removeprefix("minecraft:")
            if words[at] not in ("execute", "return") or "run" not in words[at:]:
                break
            at = words.index("run", at) + 1
        reply = self._vanilla(command, " ".join(words))
        if (
            self._game.name == "1.20.1"
            and reply.startswith(UNKNOWN)
            and words[0] == reply.split("\n")[1][:-9]
        ):
            return 'Unknown command. Type "/help" for help.\n'
        return reply

    def shown(self, message):
        """Cut after 33 pieces."""
        if found := re.fullmatch(r"(.*?)( has the following [\w ]+: )(.*)", message, re.DOTALL):
            pieces = [found[1], found[2], *_nbt_pieces(found[3])]
        elif found := re.fullmatch(r"(There are )(\d+)( of a max of )(\d+)( players online: )(.*)", message):
            pieces = [*found.groups()[:5], *filter(None, re.split(r"(, | \(|\))", found[6]))]
        else:
            return message
        return "".join(pieces[:33]) + "..." * (len(pieces) > 33)


def _nbt_pieces(text):
    token = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[,:;] |-?\d[\d.]*(?:E-?\d+)?|[\w.+-]+|."""
    for each in re.findall(token, text, re.DOTALL):
        yield from (each[0], each[1:-1], each[-1]) if each[0] in "\"'" else (each,)


def stand_in(name, box):
    """Such as paper-1.21.1. The versions are 1.20.1, 1.21.1 and 26.1.2."""
    flavour, version = name.split("-")
    return {"vanilla": StandIn, "paper": Paper, "forge": Forge}[flavour](box, version)
