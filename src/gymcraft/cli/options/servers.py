"""The flags that choose the assistant's server and model, and what they open."""

import functools
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gymcraft.util.errors import BadInputError
from gymcraft.util.home import home_folder

if TYPE_CHECKING:
    from gymcraft.assistant.assistant import Assistant
    from gymcraft.assistant.models import ModelFlags
    from gymcraft.assistant.settings import Settings
    from gymcraft.formats.block_volume import BlockVolume
    from gymcraft.remote.game import RemoteGame
    from gymcraft.sandbox import Sandbox

NO_GAME = "no Minecraft is running on this machine; start it, or name its folder with --server DIR"

ServerFolderFlag = Annotated[
    Path | None, Option("--server", metavar="DIR", help="A server's folder, or a client's instance folder.")
]
GameFlag = Annotated[bool, Option("--game", help="Use the game that runs on this machine, in single player.")]
LanFlag = Annotated[
    str, Option(metavar="HOST:PORT", help="Join a world that is open to LAN, by its address.")
]
RconFlag = Annotated[str, Option(metavar="HOST:PORT", help="RCON's address, if the folder does not tell it.")]
JavaPortFlag = Annotated[
    int | None,
    Option(
        min=0,
        max=65535,
        metavar="P",
        help="Let 1.21.1 clients and bots join the sandbox. 0 takes a free port.",
    ),
]
PasswordFlag = Annotated[
    str, Option(metavar="P", help="RCON's, else $RCON_PASSWORD, a stored one or the folder's.")
]
PlayerFlag = Annotated[
    str, Option(metavar="NAME", help="Whom to act as.  [default: the host, or the only one online]")
]
YesFlag = Annotated[bool, Option("--yes", help="Approve harmful commands and config writes without asking.")]
AssistantModelFlag = Annotated[
    str | None, Option(metavar="NAME", help="NAME or PRESET:NAME, else $LLM_MODEL or the settings.")
]
AssistantBaseUrlFlag = Annotated[
    str | None, Option(metavar="URL", help="Else $LLM_BASE_URL or the settings.")
]
AssistantApiKeyFlag = Annotated[str | None, Option(metavar="KEY", help="Else $LLM_API_KEY or a stored one.")]
AssistantParamsFlag = Annotated[
    list[str] | None,
    Option("--param", metavar="K=V", help="A request's field, such as temperature=0. May be repeated."),
]


@dataclass(frozen=True)
class ServerFlags:
    folder: Path | None
    rcon: str
    password: str = field(repr=False)
    lan: str = ""
    game: bool = False

    def __post_init__(self) -> None:
        if self.game and self.folder:
            raise BadInputError("--game finds the folder itself; give either --game or --server")
        if (self.game or self.lan) and (self.rcon or self.password):
            raise BadInputError("a LAN world has no RCON; give --game or --lan without --rcon and --password")

    @property
    def are_given(self) -> bool:
        return bool(self.folder or self.rcon or self.lan or self.game)

    def with_running_game(self) -> "ServerFlags | None":
        """With the folder that `--game` stands for. None if no game runs."""
        if not self.game:
            return self
        from gymcraft.remote.lan.discovery import find_running_game

        folder = find_running_game()
        return replace(self, folder=folder, game=False) if folder else None

    def connect(self, settings: "Settings", data_folder: Path | None = None) -> "RemoteGame":
        from gymcraft.assistant.credentials import stored_key
        from gymcraft.assistant.server_data import world_data_folder
        from gymcraft.providers.addresses import host_of
        from gymcraft.providers.variables import variables
        from gymcraft.remote.folder.game_folder import GameFolder
        from gymcraft.remote.game import connect

        folder = GameFolder(self.folder) if self.folder else None
        password = self.password
        if self.rcon and not password:
            password = variables()("RCON_PASSWORD") or stored_key(host_of(f"//{self.rcon}"))
        world_data = functools.partial(world_data_folder, data_folder) if data_folder else None
        version = settings.game.version
        return connect(folder, self.rcon, password, version, data_folder, lan=self.lan, world_data=world_data)


def model_flags(name: str | None, url: str | None, key: str | None, params: list[str] | None) -> "ModelFlags":
    from gymcraft.assistant.models import ModelFlags
    from gymcraft.cli.options.key_values import read_params

    return ModelFlags(name, url, key, read_params(params or []))


@contextmanager
def open_assistant(
    flags: ServerFlags,
    model: "ModelFlags | None" = None,
    *,
    may_wait: bool = True,
    java_port: int | None = None,
) -> Iterator[tuple["Assistant", "Sandbox | None"]]:
    """With no server given, uses the user's own sandbox, and starts it unless it is running.

    With `--game` and `may_wait`, it first waits for the game and for a world that is open to LAN.
    """
    from gymcraft.assistant.assistant import Assistant
    from gymcraft.assistant.server_data import data_folder
    from gymcraft.assistant.settings_file import SettingsFile
    from gymcraft.remote.folder.game_folder import GameFolder

    if java_port is not None and flags.are_given:
        raise BadInputError(
            "--java-port is for the assistant's own sandbox; give it without --server, --game, --lan and"
            " --rcon, or give it to `gymcraft sandbox`"
        )
    file = SettingsFile()
    settings, sandbox = file.read(), None
    if flags.game and may_wait:
        wait_for_open_world(settings, needs_port=not flags.lan)
    if not (found := flags.with_running_game()):
        raise BadInputError(NO_GAME)
    flags = found
    with ExitStack() as stack:
        if not flags.are_given:
            folder = home_folder() / "sandbox"
            flags = ServerFlags(folder, "", "")
            sandbox = _start_sandbox(folder, settings, stack, java_port)
        address = (
            f"lan {flags.lan.rpartition(':')[0] or flags.lan}" if flags.lan else flags.rcon
        )  # its port varies
        data_dir = data_folder(GameFolder(flags.folder).root if flags.folder else None, address)
        assistant = Assistant(flags.connect(settings, data_dir), data_dir, file, model, _render)
        yield stack.enter_context(assistant), sandbox


def _render(volume: "BlockVolume") -> bytes:
    from gymcraft.world.render.volumes import render_volume  # loads the engine

    return render_volume(volume)


def wait_for_open_world(settings: "Settings", *, needs_port: bool) -> None:
    """Says on standard error what the player has to do."""
    from gymcraft.assistant.translations import describe_error, language_of, phrase
    from gymcraft.remote.errors import NotOpenToLanError
    from gymcraft.remote.lan.discovery import LanLog, find_running_game

    language, said = language_of("", settings), ""
    log_of = functools.cache(lambda folder: LanLog(folder / "logs" / "latest.log"))
    while not (folder := find_running_game()) or (needs_port and not log_of(folder).port()):
        problem = describe_error(NotOpenToLanError(), language)
        notice = phrase("waiting_for_lan" if folder else "waiting_for_game", language, problem=problem)
        if notice != said:
            print(said := notice, file=sys.stderr, flush=True)
        time.sleep(1)


def _start_sandbox(
    folder: Path, settings: "Settings", stack: ExitStack, java_port: int | None
) -> "Sandbox | None":
    from gymcraft.assistant.translations import language_of, phrase
    from gymcraft.cli.running_sandbox import running_sandbox
    from gymcraft.sandbox import Sandbox
    from gymcraft.sandbox._folder import FolderInUseError

    notice = phrase("saving_sandbox", language_of("", settings))
    try:
        return stack.enter_context(
            running_sandbox(lambda: Sandbox(folder, port=0, java_port=java_port), notice)
        )
    except FolderInUseError:
        if java_port is not None:
            raise BadInputError(
                f"the sandbox in {folder} is already running; stop it to use --java-port"
            ) from None
        return None
