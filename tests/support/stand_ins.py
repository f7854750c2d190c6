"""RCON servers with the quirks of vanilla, Paper and Forge, in front of a sandbox. None uses our client."""

import re
import shutil
import socket
import struct
import threading
import time
from contextlib import suppress

from support.command_trees import UNKNOWN, split, tree_of
from support.extra_worlds import ExtraWorlds
from support.other_versions import RELOAD_FAILED, SAVING, VERSIONS
from support.pack_checks import START_KINDS

RCON_SERVERS = ["sandbox", "vanilla-26.1.2", "paper-1.21.1", "forge-1.20.1"]

_ESSENTIALS = """ban clear enchant gamemode give help item kick kill list me msg pardon recipe teleport tell
time tp w weather xp"""
_PLUGIN_REPLIES = {
    **dict.fromkeys(_ESSENTIALS.split(), "§cError:§4 Player not found."),
    "reload": "§cPlease note that this command is not supported and may cause issues with some plugins.",
    "version": "§fThis server is running Paper version 1.21.1-133 (MC: 1.21.1)",
}
_PAPER_REPORTS = {
    "tps": "§6TPS from last 1m, 5m, 15m: §a20.0, §a20.0, §a20.0\n",
    "mspt": "§6Server tick times §e(§7avg§e/§7min§e/§7max§e)§6 from last 5s, 10s, 1m:\n§6◴ §a2.5§7/§a1.0\n",
}
_PLUGINS_OWN = {
    "heal": "§6You have been §x§f§f§0§0§0§0healed§6.",
    "plugins": "§fPlugins (1): §aEssentials",
    "warp": "§cError:§4 That warp does not exist.",
    "sethome": "§cError:§4 Only in-game players can use sethome.",  # also under `execute as`
}
# How a client finds out what it is talking to. These are meant to fail on some servers.
_PROBES = (
    r"^(?:minecraft:)?(?:seed|version|execute run minecraft:seed)$",
    r"(?:minecraft:)?execute if (?:entity @n\[tag=gymcraft.probe\]|block 0 0 0 resin_block)$",
)


class StandIn:
    """`received` has every command. `faults()` has the invalid ones that `expect_invalid` did not declare.

    Each function in `mishaps` gets one reply in turn, and returns what is sent instead, or None to hang up.

    `flushes` counts every `save-all`, and `flushes_while_off` those after `save-off`. Each takes
    `save_seconds`. `reloads` counts every time that the packs are loaded, even if that fails.
    `largest_packet` is in bytes, with the header. A packet longer than `segment` ends the connection.
    """

    brand, glue, after_each = "vanilla", "", ""
    greeting = ""

    def __init__(self, box, version, segment=None):
        self.box, self.password, self.port = box, box.password, 0
        self.received, self.mishaps, self.logins = [], [], 0
        self._invalid, self._expected, self._links = [], list(_PROBES), []
        self._tree = tree_of(version)
        self._game = VERSIONS[version](box, self.brand)
        self.flushes = self.flushes_while_off = self.reloads = self.largest_packet = 0
        self.save_seconds, self.segment = 0, segment
        self._display_names, self._worlds = {}, ExtraWorlds()
        self.lock = threading.Lock()
        self._write_log, box._log.write = box._log.write, self._log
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

    def would_start(self):
        """Whether the server would come up again with the data packs that it has on disk now."""
        with self.lock:
            return self._game.would_start()

    def join_team(self, player, prefix, suffix=""):
        """The player's display name changes, in chat's log lines, in `list` and in `data get`."""
        self._display_names[player] = f"{prefix}{player}{suffix}"

    def answer(self, command):
        return self._vanilla(command, command)

    def packets(self, text):
        units = text.encode("utf-16-le")
        parts = [units[at : at + 8192] for at in range(0, len(units) or 1, 8192)]
        return [part.decode("utf-16-le", "surrogatepass").encode(errors="replace") for part in parts]

    def shown(self, message):
        return message

    def _vanilla(self, sent, command):
        if fault := self._tree.fault(command):
            self._invalid.append((sent, fault.reason))
            before = ("..." if fault.at > 10 else "") + command[max(0, fault.at - 10) : fault.at]
            reason = fault.reason.replace(", see", ". See" if self._game.is_new else ", see")
            messages = [reason, f"{before}{command[fault.at :]}<--[HERE]"]
        else:
            messages = self._run(command)
        glue = self.glue if messages and messages[-1].endswith("<--[HERE]") else ""
        return glue.join(self.shown(each) + self.after_each for each in messages)

    def _run(self, command):
        console = self._game.console
        content = console.packs.content
        messages = self._worlds.run(self._game.run, command)
        if console.packs.content is not content:
            self._reloaded()
        elif RELOAD_FAILED in messages:
            self.reloads += 1
        if SAVING in messages:
            self._flushed()
        return [self._with_display_names(each) for each in messages]

    def _reloaded(self):
        self.reloads += 1

    def _flushed(self):
        self.flushes += 1
        if not self._game.console.host.autosave:
            self.flushes_while_off += 1
        for name in self._worlds.names:
            shutil.copytree(self._game.region_folder(), self._game.region_folder(name), dirs_exist_ok=True)
        time.sleep(self.save_seconds)

    def _with_display_names(self, message):
        if found := re.fullmatch(r"(There are .* players online: )([\w, ]+)", message):
            return found[1] + ", ".join(self._display_names.get(name, name) for name in found[2].split(", "))
        name, middle, data = message.partition(" has the following entity data: ")
        return self._display_names.get(name, name) + middle + data if middle else message

    def _log(self, text, *arguments, **options):
        """In the place of the sandbox's own way to write a line."""
        ignored = re.match(r"Ignoring (\w+)/ in ", text)
        if ignored and ignored[1] in START_KINDS[self._game.name]:  # a reload does not look at these
            return
        if chat := re.match(r"((?:\[Not Secure\] )?<)(\w+)(> .*)", text, re.DOTALL):
            text = chat[1] + self._display_names.get(chat[2], chat[2]) + chat[3]
        self._write_log(text, *arguments, **options)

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
                self.largest_packet = max(self.largest_packet, len(data))
                if self.segment and len(data) > self.segment:
                    return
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
        if command == "forge tps":
            return "Overall: Mean tick time: 2.500 ms. Mean TPS: 20.000\n"
        return "/forge tps\n/forge mods\n" if command == "help forge" else super().answer(command)

    def packets(self, text):
        data = text.encode()
        starts = range(0, len(data) or self._game.name == "1.20.1", 4096)  # later, no packet for no output
        return [data[at : at + 4096].decode(errors="replace").encode() for at in starts]


class Paper(StandIn):
    """With EssentialsX. To reach a plugin's command in the place of vanilla's counts as invalid."""

    brand, glue = "Paper", "\n"
    greeting = "This server is running Paper version git-Paper-133"

    def __init__(self, box, version, segment=None):
        self.plugin_recipes = ["customcrafting:ruby_sword"]
        super().__init__(box, version, segment)

    def add_world(self, name):
        """The dimension `minecraft:NAME`. Its region files appear at the next flush."""
        self._worlds.names.append(name)
        self._game.region_folder(name).mkdir(parents=True)
        if not self._game.is_new:
            shutil.copy(self._game.world / "level.dat", self.box.folder / name)

    def move_to_world(self, player, name):
        """The player's `Dimension` names an extra world from now on, or the overworld for `overworld`."""
        assert name in (*self._worlds.names, "overworld")
        self._worlds.players[player] = f"minecraft:{name}"

    def answer(self, command):
        if command in _PAPER_REPORTS:
            return _PAPER_REPORTS[command]
        words, at = split(command), 0
        while at < len(words):
            if at and self._game.name == "1.20.1":  # only vanilla's commands, and with no prefix
                break
            if (name := words[at].removeprefix("essentials:")) in _PLUGINS_OWN:
                return self._plugin(command, words[:at], _PLUGINS_OWN[name])
            if name in _PLUGIN_REPLIES:
                self._invalid.append((command, "it reached a plugin"))
                return self._plugin(command, words[:at], _PLUGIN_REPLIES[name])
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

    def _plugin(self, sent, modifiers, reply):
        """Whatever a plugin's command prints, its result is 1."""
        if not modifiers:
            return reply + "\n"
        passed = self._vanilla(sent, " ".join([*modifiers, "execute if loaded 0 0 0"]))
        return passed.replace("Test passed", reply + "\n")

    def _reloaded(self):
        super()._reloaded()
        self.plugin_recipes = []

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


def stand_in(name, box, segment=None):
    """Such as paper-1.21.1. The versions are 1.20.1, 1.21.1, 26.1.2 and 26.3."""
    flavour, version = name.split("-")
    return {"vanilla": StandIn, "paper": Paper, "forge": Forge}[flavour](box, version, segment)
