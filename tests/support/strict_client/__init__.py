"""Finds what the real 1.21.1 client would throw on, wait for, ignore or show wrongly, in a server's packets.

It is written from what is known of that client and from minecraft-data, and shares no code with our server.
A method `on_NAME` of any of its parts gets the fields of the packet NAME.
"""

import json
import math
from contextlib import contextmanager

from support.strict_client.chunks import Chunks
from support.strict_client.commands import check_tree
from support.strict_client.entities import Entities
from support.strict_client.facts import Finding, require, require_id, require_identifier, state_count, table
from support.strict_client.items import check_stack
from support.strict_client.registries import Registries
from support.strict_client.scoreboard import Scoreboard
from support.strict_client.text import check_text, check_texts_of
from support.strict_client.windows import Windows

_BEFORE_LOGIN = ("login", "keep_alive", "kick_disconnect")
_CHUNKS_COME = "level_chunks_load_start"  # the game event 13
_MAX_BUNDLE = 4096
_LAST_DIG_STATUS = 2  # the later ones, such as dropping an item, are not predicted


class StrictClient:
    def __init__(self, knows_core_pack=False):
        self.findings = []
        self.unacknowledged = 0  # the sequence of the last guess about blocks that the client still holds
        self._registries = registries = Registries(knows_core_pack)
        self._chunks, self._entities = Chunks(registries), Entities(registries)
        self._parts = self, registries, self._chunks, self._entities, Windows(registries), Scoreboard()
        self._has_logged_in = self._is_loading = False
        self._awaited = set()  # the packets that must still come, after a login or a respawn
        self._position = 0, 0, 0
        self._highest_sequence = 0
        self._bundled = None  # how many packets the open bundle has

    def receive(self, state, name, fields, extra=0):
        """`extra` is how many bytes were left after the fields."""
        with self._checking(name):
            require(isinstance(name, str), "no packet has this id")
            require(not extra, f"{extra} bytes too many")
            require(state != "play" or self._has_logged_in or name in _BEFORE_LOGIN, "it comes before login")
            if (state, name) == ("login", "disconnect"):
                fields = {"reason": json.loads(fields["reason"])}
            check_texts_of(name, fields)
        self._awaited.discard(name)
        if self._bundled is not None:
            self._bundled += 1
        for part in self._parts:
            if check := getattr(part, f"on_{name}", None):
                with self._checking(name):
                    check(fields)

    def send(self, name, fields):
        """Notes a packet of the client that has a sequence."""
        self._highest_sequence = max(self._highest_sequence, fields["sequence"])
        if name != "block_dig" or 0 <= fields["status"] <= _LAST_DIG_STATUS:
            self.unacknowledged = max(self.unacknowledged, fields["sequence"])

    def check_settled(self):
        """Call when all that the server has sent so far is here."""
        with self._checking("in the end"):
            require(self._bundled is None, "a bundle is left open")
            self._entities.check_settled()
        if self._is_loading:
            self._is_loading = False
            with self._checking("on joining or respawning"):
                require(not self._awaited, f"the client waits for {sorted(self._awaited)}")
                require(self._chunks.can_show(*self._position), "the client waits for its own chunk")
                self._entities.check_joined()

    def check_acknowledged(self):
        """Call when the server has ticked since it handled the client's last packet."""
        with self._checking("after a tick"):
            require(not self.unacknowledged, f"the sequence {self.unacknowledged} is not acknowledged")

    def on_login(self, fields):
        self._has_logged_in = True
        self.on_respawn(fields)
        self._awaited.add("declare_commands")
        for name in fields["worldNames"]:
            require_identifier(name)

    def on_respawn(self, fields):
        self._is_loading = True
        self._awaited |= {"position", _CHUNKS_COME, "update_health"}  # only bots need the health
        require_identifier(fields["worldState"]["name"])

    def on_game_state_change(self, fields):
        require(isinstance(fields["reason"], str), f"the game event {fields['reason']} does not exist")
        self._awaited.discard(fields["reason"])

    def on_position(self, fields):
        require(all(math.isfinite(fields[key]) for key in ("x", "y", "z", "yaw", "pitch")), "not finite")
        self._position = fields["x"], fields["y"], fields["z"]

    def on_bundle_delimiter(self, fields):
        count, self._bundled = self._bundled, 0 if self._bundled is None else None
        require((count or 0) <= _MAX_BUNDLE + 1, "the bundle has too many packets")

    def on_acknowledge_player_digging(self, fields):
        require(fields["sequenceId"] <= self._highest_sequence, "the client has not sent this sequence")
        if fields["sequenceId"] >= self.unacknowledged:
            self.unacknowledged = 0

    def on_declare_commands(self, fields):
        check_tree(fields)

    def on_tab_complete(self, fields):
        for match in fields["matches"]:
            check_text(match["tooltip"] or "")

    def on_sound_effect(self, fields):
        sound = fields["sound"]
        if "soundId" in sound:
            require_id(sound["soundId"], len(table("sounds")), "the sound")
        else:
            require_identifier(sound["data"]["soundName"])
        require(isinstance(fields.get("soundCategory", ""), str), "the sound's category does not exist")

    on_entity_sound_effect = on_explosion = on_sound_effect

    def on_world_particles(self, fields):
        kind, data = fields["particle"]["type"], fields["particle"]["data"]
        require(isinstance(kind, str), f"the particle {kind} does not exist")
        if kind in ("block", "block_marker", "falling_dust", "dust_pillar"):
            require_id(data, state_count(), "the block state")
        elif kind == "item":
            require(data["itemCount"], "the particle's item is empty")
            check_stack(data, self._registries)

    @contextmanager
    def _checking(self, where):
        try:
            yield
        except Finding as finding:
            self.findings.append(f"{where}: {finding}")
