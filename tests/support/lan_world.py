"""A LAN world: minecraft-protocol's server, scripted with the game's rules, in front of a sandbox."""

import functools
import json
import re
import threading
import traceback
from unittest import mock

from gymcraft.commands.blocks import templates
from gymcraft.commands.blocks.boxes import BlockBox
from gymcraft.commands.blocks.command_blocks import record_run
from gymcraft.commands.errors import FailureMessage
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.formats import structure
from gymcraft.formats.block_volume import BlockVolume
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.sandbox import Sandbox
from gymcraft.sandbox._log import ServerLog
from support import mod_loaders
from support.node_peer import node_servers
from support.stand_ins import StandIn
from support.translation_keys import TranslationKeys

PROTOCOLS = {
    "1.20.1": 763, "1.20.2": 764, "1.20.4": 765, "1.20.6": 766, "1.21.1": 767, "1.21.3": 768, "1.21.4": 769,
    "1.21.5": 770, "1.21.6": 771, "1.21.8": 772, "1.21.9": 773, "1.21.11": 774, "26.1": 775,
}  # fmt: skip
_DEDICATED_ONLY = re.compile(
    r"(?:^|^execute .* run )(save-all|save-off|save-on|op|deop|ban|whitelist|stop)\b"
)
_RELOAD = re.compile(r"(?:^| run )(reload$|datapack (enable|disable) )")
# The failures that the stand-ins of other versions make up, without running a command.
_FAILURES = (
    "Found no elements",
    "This argument accepts",
    "Expected ",
    "Test failed",
    "Reload failed",
    "Unknown ",
)


def single_player_sandbox(folder, **options):
    """A sandbox whose folder is laid out as a game client's."""
    (folder / "saves").mkdir(parents=True)
    (folder / "saves" / "server.properties").write_text("level-name=New World\n", encoding="utf-8")
    (folder / "options.txt").write_text("lang:zh_cn\n", encoding="utf-8")
    with mock.patch("gymcraft.sandbox._sandbox.ServerLog", lambda _: ServerLog(folder / "logs")):
        box = Sandbox(folder / "saves", port=0, **{"seed": 1, "size": 64, "realtime": False} | options)
    box.folder = folder
    return box


def write_operators(folder, *names):
    """Before a sandbox starts there."""
    entries = [{"uuid": str(offline_uuid(name)), "name": name, "level": 4} for name in names]
    folder.mkdir(exist_ok=True)
    (folder / "ops.json").write_text(json.dumps(entries), encoding="utf-8")


@functools.cache
def _keys(version):
    return TranslationKeys(node_servers().facts(version)["language"])


class Guest:
    """One connection."""

    def __init__(self, number):
        self.number, self.address, self.name, self.is_playing = number, "", "", False
        self.script, self.last_timestamp, self.unacknowledged, self.teleports = None, 0, 0, set()

    def write(self, packet, /, **fields):
        self.write_all([[packet, fields]])

    def write_all(self, packets):
        node_servers().send("write", client=self.number, packets=packets)

    def tell(self, *components):
        self.write_all(
            [["system_chat", {"content": {"$text": each}, "isActionBar": False}] for each in components]
        )

    def hang_up(self):
        self.is_playing = False
        node_servers().send("hangUp", client=self.number)


class LanWorld(StandIn):
    """Steve is the host. `host_lines` has the grey lines that he sees for other players' commands.

    `received` has every command but those with which the client marks its replies. Each function in `mishaps`
    gets one such command's messages in turn, and returns those that are sent instead, or None to hang up.
    `loader` is "", "forge", "neoforge" or one of Fabric's channels.
    """

    def __init__(self, box, version, *, level=4, loader="", encrypts=True, keep_alive_ms=15_000):
        self.version, self.protocol, self.level, self.loader = version, PROTOCOLS[version], level, loader
        self.brand = loader.partition(":")[0] or "vanilla"
        self.description, self.checks_accounts, self.mod_login_channel = "Steve - New World", False, None
        self.host_lines, self.problems, self.guests, self.structure_saves = [], [], {}, 0
        self.keep_alives, self.on_structure_block = 0, None
        self._options = {"version": version, "encrypts": encrypts, "keepAliveMs": keep_alive_ms}
        self._node, self._keys, self._thread = node_servers(), _keys(version), None
        self._source, self._outcome, self._reports = None, None, []
        game = "1.20.1" if self.protocol < 766 else "1.21.1" if self.protocol < 774 else "26.1.2"
        self._hook_into(box)
        super().__init__(box, game)
        self._expected = []

    def start(self, port=0):
        """Opens the world to LAN."""
        self._id, self._events = self._node.new_server()
        self._node.send("listen", server=self._id, port=port, **self._options)
        self.port = self._events.get(timeout=120)["port"]
        self.send_status()
        self._thread = threading.Thread(target=self._serve_events, daemon=True)
        self._thread.start()
        self._write_log(f"Started serving on {self.port}")

    def close(self):
        if self._thread:
            self._write_log("Stopping server")
            self._node.send("close", server=self._id)
            self._thread.join()
            self._thread = None
            for guest in list(self.guests.values()):
                self._leave(guest)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        assert not self.faults(), self.faults()

    def faults(self):
        return super().faults() + self.problems

    def save(self):
        """As when the game saves by itself."""
        with self.lock:
            self._game.run("save-all flush")

    def send_status(self):
        names = list(self.box._server.player_list.screens)
        status = {
            "description": {"text": self.description},
            "players": {"max": 8, "online": len(names), "sample": [{"name": each} for each in names]},
        }
        if self.loader == "forge":
            status["forgeData"] = {"fmlNetworkVersion": 3}
        self._node.send("status", server=self._id, status=status)

    def playing(self):
        return [guest for guest in list(self.guests.values()) if guest.is_playing]

    def kick(self, **reason):
        for guest in self.playing():
            guest.write("kick_disconnect", reason={"$text": reason})
            guest.hang_up()

    def send_chat(self, uuid, text, shown="Steve"):
        """A signed message. `shown` can be anybody's name, through `execute as`."""
        chat_type = {"chatType": 0} if self.protocol >= 767 else 0
        for guest in self.playing():
            guest.unacknowledged += 1
            guest.write(
                "player_chat",
                **{"globalIndex": 0, "senderUuid": uuid, "index": 0, "signature": {"$hex": "ab" * 256}},
                **{"plainMessage": text, "timestamp": 0, "salt": 0, "previousMessages": [], "filterType": 0},
                **{"type": chat_type, "networkName": {"$text": {"text": shown}}},
            )

    def _send_players(self, guest, names):
        """With every field that the version has."""
        actions = (
            "add_player initialize_chat update_game_mode update_listed update_latency update_display_name"
        )
        actions += " update_list_order" * (self.protocol >= 768) + " update_hat" * (self.protocol >= 769)
        key = {"expireTime": 0, "keyBytes": {"$hex": "ab" * 294}, "keySignature": {"$hex": "cd" * 512}}
        skin = {"key": "textures", "name": "textures", "value": "e30=", "signature": "c2ln"}
        entries = [
            {
                "uuid": str(offline_uuid(name)),
                "player": {"name": name, "properties": [skin]},
                "chatSession": {"uuid": str(offline_uuid("session")), "publicKey": key},
                "displayName": {"$text": {"text": "Steve", "color": "gold"}},
                **{"gamemode": 0, "listed": 1, "latency": 300, "listPriority": 200, "showHat": True},
            }
            for name in names
        ]
        guest.write("player_info", action=dict.fromkeys(actions.split(), True), data=entries)

    # The sandbox.

    def _hook_into(self, box):
        server = box._server
        players, console = server.player_list, server.console
        show, chat, join, leave, run = players.show, players.chat, players.join, players.leave, console.run

        def shown(name, kind, text):
            show(name, kind, text)
            for guest in self.playing():
                if (
                    guest.name == name
                    and kind == "chat"
                    and not re.match(r"<\w+> |\w+ (joined|left) the", text)
                ):
                    guest.tell({"text": text})

        def chatted(name, text):
            chat(name, text)
            self.send_chat(console.uuid_of(players.online(name)), text, name)

        def joined(name):
            join(name)
            for guest in self.playing():
                self._send_players(guest, [name])
                guest.tell({"translate": "multiplayer.player.joined", "with": [name], "color": "yellow"})

        def left(name):
            leave(name)
            for guest in self.playing():
                guest.write("player_remove", players=[str(offline_uuid(name))])

        def ran(command, source=None):
            if source or not self._source:
                return run(command, source)
            self._outcome = run(command, self._source())
            return self._outcome

        players.show, players.chat, players.join, players.leave = shown, chatted, joined, left
        console.run = ran
        self._console, self._players = console, players

    def _log(self, text, *arguments, **options):
        if self._source and (report := re.fullmatch(r"\[[\w@]+: (.*)\]", text, re.DOTALL)):
            self._reports.append(report[1])
            if self._console.rule("sendCommandFeedback"):
                self.host_lines.append(text)
        super()._log(text, *arguments, **options)

    def _perform(self, command, source, level):
        """The text components that the source gets."""
        if _DEDICATED_ONLY.search(command) or level < 2:
            self._invalid.append((command, "a LAN world has no such command"))
            messages, failures = (
                ["Unknown or incomplete command, see below for error", f"{command}<--[HERE]"],
                2,
            )
        elif fault := self._tree.fault(command):
            self._invalid.append((command, fault.reason))
            before = ("..." if fault.at > 10 else "") + command[max(0, fault.at - 10) : fault.at]
            messages, failures = [fault.reason, f"{before}{command[fault.at :]}<--[HERE]"], 2
        else:
            self._outcome = None
            with mock.patch.object(self, "_source", source):
                messages = self._run(command)
            failures = self._count_failures(messages)
        components = list(map(self._keys.component, messages))
        first_failure = len(components) - failures
        shown = components[:first_failure] if self._console.rule("sendCommandFeedback") else []
        return shown + [{"text": "", "color": "red", "extra": [each]} for each in components[first_failure:]]

    def _count_failures(self, messages):
        """They are the last of the messages."""
        outcome = self._outcome
        if messages and messages[-1].endswith("<--[HERE]"):
            return 2
        has_failed = outcome and (
            not outcome.ok or any(isinstance(each, FailureMessage) for each in outcome.messages)
        )
        return int(bool(messages) and bool(has_failed or messages[-1].startswith(_FAILURES)))

    # The connection.

    def _serve_events(self):
        while (event := self._events.get())["event"] != "closed":
            guest = self.guests.setdefault(event["client"], Guest(event["client"]))
            try:
                with self.lock:
                    self._handle(guest, event)
            except mod_loaders.RefusedError as refusal:
                guest.script = None
                guest.write("disconnect", reason={"$text": refusal.args[0]})
                guest.hang_up()
            except Exception:
                self.problems.append(traceback.format_exc())
                guest.hang_up()

    def _handle(self, guest, event):
        match event:
            case {"event": "fault", "text": text}:
                self.problems.append(text)
            case {"event": "end"}:
                self._leave(guest)
            case {"event": "authenticate", "name": name}:
                self._begin(guest, self._authenticate(guest, name))
            case {"event": "login", "name": name}:
                guest.name = name
                if self.protocol == 763:
                    self._join(guest)
            case {"name": "set_protocol", "fields": fields}:
                guest.address = fields["serverHost"]
            case {"name": "login_acknowledged" | "configuration_acknowledged"}:
                self._begin(guest, self._configure(guest))
            case {"name": "settings", "fields": fields}:
                assert fields["chatFlags"] == 0
            case {"name": name, "fields": fields} if guest.script:
                try:
                    guest.script.send((name, fields))
                except StopIteration:
                    guest.script = None
            case {"state": "play", "name": name, "fields": fields} if guest.is_playing:
                if handler := getattr(self, f"_on_{name}", None):
                    handler(guest, **fields)

    def _begin(self, guest, script):
        guest.script = script
        try:
            next(script)
        except StopIteration:
            guest.script = None

    def _authenticate(self, guest, name):
        if self.checks_accounts:
            raise mod_loaders.RefusedError({"translate": "multiplayer.disconnect.unverified_username"})
        if self.loader == "forge":
            yield from mod_loaders.forge_login(guest, self.mod_login_channel)
        self._node.send("authenticate", client=guest.number, id=offline_uuid(name).hex)

    def _configure(self, guest):
        guest.write(
            "custom_payload", channel="minecraft:brand", data={"$hex": mod_loaders.string(self.brand).hex()}
        )
        if self.brand == "fabric":
            yield from mod_loaders.fabric_configuration(guest, self.loader)
        elif self.brand == "neoforge":
            yield from mod_loaders.neoforge_configuration(guest)
        guest.write("keep_alive", keepAliveId=[0, 7])  # its two halves
        reply = yield
        assert reply == ("keep_alive", {"keepAliveId": 7}), reply
        if self.protocol >= 766:
            guest.write(
                "select_known_packs", packs=[{"namespace": "minecraft", "id": "core", "version": "1"}]
            )
            assert (yield) == ("select_known_packs", {"packs": []})
        if self.protocol >= 773:
            guest.write("code_of_conduct", contents="Be kind")
            assert (yield)[0] == "accept_code_of_conduct"
        pack = {"uuid": str(offline_uuid("pack")), "url": "http://127.0.0.1:1/", "hash": "", "forced": False}
        guest.write("add_resource_pack" if self.protocol >= 765 else "resource_pack_send", **pack)
        assert (yield)[1]["result"] == 1
        guest.write("finish_configuration")
        assert (yield)[0] == "finish_configuration"
        self._join(guest)

    def _join(self, guest):
        self.logins += 1
        player = self.box._loop.call(
            lambda: self._players.join(guest.name) or self._players.online(guest.name)
        )
        self._console.set_mode(player, "survival")
        self._console.level.player_of(player).has_client = True
        guest.is_playing = True
        self.send_status()
        guest.write(
            "login", **self._node.facts(self.version)["login"] | {"entityId": 77, "enforcesSecureChat": False}
        )
        if self.protocol == 763:
            guest.write(
                "custom_payload",
                channel="minecraft:brand",
                data={"$hex": mod_loaders.string(self.brand).hex()},
            )
        guest.write("entity_status", entityId=77, entityStatus=24 + self.level)
        guest.teleports.add(1)
        motion = dict.fromkeys(("dx", "dy", "dz", "yaw", "pitch"), 0)
        guest.write(
            "position", x=0.5, y=64, z=0.5, teleportId=1, flags=0 if self.protocol < 766 else {}, **motion
        )
        self._send_players(guest, list(self._players.screens))

    def _leave(self, guest):
        guest.is_playing = False
        self.guests.pop(guest.number, None)
        is_back = any(each.name == guest.name for each in self.playing())
        if guest.name in self._players.screens and not is_back:
            self.box._loop.call(lambda: self._players.leave(guest.name))
            self.send_status()

    def _on_keep_alive(self, guest, keepAliveId):
        self.keep_alives += 1

    def _on_teleport_confirm(self, guest, teleportId):
        guest.teleports.remove(teleportId)

    def _on_message_acknowledgement(self, guest, count):
        guest.unacknowledged -= count
        assert guest.unacknowledged >= 0, "it acknowledged more than was sent"

    def _on_chat_command(self, guest, command, timestamp=0, **_):
        assert len(command.encode("utf-16-le")) // 2 <= (256 if self.protocol < 766 else 32767), command
        assert not re.search("[\x00-\x1f\x7f§]", command), command
        assert timestamp >= guest.last_timestamp
        guest.last_timestamp = timestamp
        if (token := re.fullmatch(r'tellraw @s "(gymcraft:\w+)"', command)) and self.level >= 2:
            guest.tell({"text": token[1]})  # for speed, as two of every three commands are these
        elif self.protocol < 765 and _RELOAD.search(command):  # the commands after it run while it loads
            threading.Timer(0.2, self._finish_reload, (guest, command)).start()
        else:
            self._answer(guest, command)

    def _finish_reload(self, guest, command):
        with self.lock:
            self._answer(guest, command)

    def _answer(self, guest, command):
        self.received.append(command)

        def source():
            return CommandSourceStack.of_entity(self._console, self._players.online(guest.name))

        components = self._perform(command, source, self.level)
        if self.mishaps:
            components = self.mishaps.pop(0)(components)
        if components is None:
            guest.hang_up()
        elif components:
            guest.tell(*components)

    def _may_edit(self, guest, cell, block):
        level, player = self._console.level, self._players.online(guest.name)
        is_there = level.rules.block_of(level.state_at(cell)).name == f"minecraft:{block}"
        return is_there and self.level >= 2 and self._console.mode_of(player) == "creative"

    def _on_update_command_block(self, guest, location, command, mode, flags):
        cell = location["x"], location["y"], location["z"]
        if not self._may_edit(guest, cell, "command_block"):
            guest.tell({"translate": "advMode.notAllowed"})
            return
        guest.tell({"translate": "advMode.setCommand.success", "with": [command]})
        assert (mode, flags) == (2, 5), (
            "it is not an impulse block that is always active and keeps its output"
        )
        threading.Timer(0.01, self._tick_command_block, (cell, command)).start()

    def _tick_command_block(self, cell, command):
        with self.lock:
            self.received.append(command)
            position = tuple(each + 0.5 for each in cell)
            output = self._perform(command, lambda: CommandSourceStack(self._console, "@", position), 2)
            last = output[-1] if output else None
            self.box._loop.call(lambda: record_run(self._console.level, cell, 0, last))

    def _on_update_structure_block(self, guest, location, action, mode, name, flags, **fields):
        cell = location["x"], location["y"], location["z"]
        if not self._may_edit(guest, cell, "structure_block"):
            self.problems.append("the game would ignore this update of a structure block")
            guest.hang_up()
            return
        if self.on_structure_block:
            self.on_structure_block(guest)
            return
        assert (action, mode) == (1, 0) and flags in (1, "show_air")  # minecraft-data misnames the flag
        offsets, size = ([fields[f"{kind}_{axis}"] for axis in "xyz"] for kind in ("offset", "size"))
        assert max(map(abs, offsets)) <= 48 and 0 < min(size) <= max(size) <= 48
        box = BlockBox(tuple(a + b for a, b in zip(cell, offsets, strict=True)), tuple(size))
        volume = self.box._loop.call(lambda: templates.copy_template(self._console.level, box))
        data = {at: getattr(self._game, "data", dict)(each) for at, each in volume.block_entities.items()}
        old_names = {"minecraft:short_grass": "minecraft:grass"} if self._game.name == "1.20.1" else {}
        palette = [each._replace(name=old_names.get(each.name, each.name)) for each in volume.palette]
        namespace, _, file = name.partition(":")
        path = (
            self._game.world
            / "generated"
            / namespace
            / ("structure" if self.protocol >= 775 else "structures")
        )
        path.mkdir(parents=True, exist_ok=True)
        saved = structure.dumps(BlockVolume(palette, volume.cells, data), self._game.data_version)
        (path / f"{file}.nbt").write_bytes(saved)
        self.structure_saves += 1
        guest.tell({"translate": "structure_block.save_success", "with": [name]})
