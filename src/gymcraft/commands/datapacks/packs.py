"""A world's data packs. Which are enabled, and which functions are scheduled, is saved in the notes."""

from contextlib import suppress
from typing import Any

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.datapacks.advancements import AdvancementProgress
from gymcraft.commands.datapacks.content import Content
from gymcraft.commands.datapacks.repository import VANILLA, InstalledPack, find_packs
from gymcraft.commands.datapacks.triggers import TriggerListener
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.formats.block_volume import BlockVolume
from gymcraft.rules.ids import full_name


class Packs:
    def __init__(self, console: ConsoleState) -> None:
        self._console = console
        self.content = console.attach(Content(console))
        self.progress = console.attach(AdvancementProgress(console, self.call))
        self._triggers = TriggerListener(console, self.progress)
        self._needs_load_tag = False
        self.saved_templates: dict[str, BlockVolume] = {}  # by structure blocks, until the next load

    @property
    def enabled(self) -> list[str]:
        """Later packs override earlier ones."""
        return list(self._read_notes("packs").get("enabled", [VANILLA]))

    @property
    def scheduled(self) -> list[list[Any]]:
        """Each is a tick and a function or tag, the earliest first."""
        return list(self._read_notes("schedule").get("queue", []))

    @scheduled.setter
    def scheduled(self, queue: list[list[Any]]) -> None:
        self._console.notes("schedule")["queue"] = sorted(queue, key=lambda each: each[0])

    def find(self) -> dict[str, InstalledPack]:
        host = self._console.host
        return find_packs(host.folder / "datapacks", host.log) if host.folder else {}

    def reload(self) -> None:
        """Also enables the packs that are new."""
        found, enabled, log = self.find(), self.enabled, self._console.host.log
        known = {*enabled, *self._read_notes("packs").get("disabled", [])}
        for name in (each for each in found if each not in known):
            if features := found[name].features:
                log(f"Found new data pack {name}, but can't load it due to missing features {features}")
            else:
                log(f"Found new data pack {name}, loading it automatically")
                enabled.append(name)
        self.load(enabled, found)

    def load(self, order: list[str], found: dict[str, InstalledPack], disabling: str = "") -> None:
        console, content, enabled = self._console, Content(self._console), []
        for name in order:
            try:
                if name != VANILLA and name not in found:
                    console.host.log(f"Missing data pack {name}", "WARN")
                    continue
                if name != VANILLA:
                    content.files.add(name, found[name], console.host.log)
                enabled.append(name)
            except ValueError as error:
                console.host.log(f"Failed to open pack {name}: {error}", "ERROR")
        disabled = {*self._read_notes("packs").get("disabled", []), disabling} & found.keys() - {*enabled}
        if found or self._read_notes("packs"):
            console.notes("packs").update(enabled=enabled, disabled=sorted(disabled))
        self.content, self._needs_load_tag = console.attach(content), True
        self.progress.loaded = content.advancements
        self.saved_templates.clear()
        content.load()

    def read(self, kind: str, id: str, suffix: str) -> bytes | None:
        """A file of the topmost pack that has it, such as `read("structure", "a:hut", ".nbt")`."""
        return self.content.files.top(kind, f"{full_name(id)}.{suffix.removeprefix('.')}")

    def tick(self) -> None:
        if self._needs_load_tag:
            self._needs_load_tag = False
            self._run("#minecraft:load")
        self.fire_triggers()
        self._run("#minecraft:tick")
        while (queue := self.scheduled) and queue[0][0] <= self._console.level.header.tick:
            self.scheduled = queue[1:]
            self._run(queue[0][1])
        if self.content.listeners:
            self._triggers.tick()
        self.fire_triggers()  # for events that the functions caused, before the buffer is cleared

    def fire_triggers(self) -> None:
        if self.content.listeners:
            self._triggers.process_events()

    def set_events_aside(self) -> None:
        if self.content.listeners:
            self._triggers.queue_events()

    def call(self, name: str, source: CommandSourceStack) -> Work[None]:
        """Runs a function or tag, if it exists, and discards the result."""
        for function in self.content.functions_of(name):
            try:
                lines = function.lines()
            except CommandError as error:
                self.content.warn(f"Failed to execute function {name}: {error}")
            else:
                yield function.call(source, lines)

    def _run(self, name: str) -> None:
        console = self._console
        for function in self.content.functions_of(name):
            with suppress(UnsupportedError):  # the function has logged it
                console.drive(self.call(function.name, CommandSourceStack(console, "Server", console.spawn)))

    def _read_notes(self, section: str) -> dict[str, Any]:
        """Reads a section without creating it, so that a world with no packs saves nothing about them."""
        notes: dict[str, Any] = self._console.level.side.notes.get(section, {})
        return notes
