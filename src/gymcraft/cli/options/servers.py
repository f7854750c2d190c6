"""The flags that choose the assistant's server and model, and what they open."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gymcraft.util.home import home_folder

if TYPE_CHECKING:
    from gymcraft.assistant.assistant import Assistant
    from gymcraft.assistant.models import ModelFlags
    from gymcraft.assistant.settings import Settings
    from gymcraft.remote.game import RemoteGame
    from gymcraft.sandbox import Sandbox

ServerFolderFlag = Annotated[
    Path | None, Option("--server", metavar="DIR", help="A server's folder, or a client's instance folder.")
]
RconFlag = Annotated[str, Option(metavar="HOST:PORT", help="RCON's address, if the folder does not tell it.")]
PasswordFlag = Annotated[
    str, Option(metavar="P", help="RCON's, else $RCON_PASSWORD, a stored one or the folder's.")
]
PlayerFlag = Annotated[str, Option(metavar="NAME", help="Whom to act as.  [default: the only one online]")]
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

    @property
    def are_given(self) -> bool:
        return bool(self.folder or self.rcon)

    def connect(self, settings: "Settings", data_folder: Path | None = None) -> "RemoteGame":
        from gymcraft.assistant.credentials import stored_key
        from gymcraft.providers.addresses import host_of
        from gymcraft.providers.variables import variables
        from gymcraft.remote.folder.game_folder import GameFolder
        from gymcraft.remote.game import connect

        password = self.password
        if self.rcon and not password:
            password = variables()("RCON_PASSWORD") or stored_key(host_of(f"//{self.rcon}"))
        folder = GameFolder(self.folder) if self.folder else None
        return connect(folder, self.rcon, password, settings.game.version, data_folder)


def model_flags(name: str | None, url: str | None, key: str | None, params: list[str] | None) -> "ModelFlags":
    from gymcraft.assistant.models import ModelFlags
    from gymcraft.cli.options.key_values import read_params

    return ModelFlags(name, url, key, read_params(params or []))


@contextmanager
def open_assistant(
    flags: ServerFlags, model: "ModelFlags | None" = None
) -> Iterator[tuple["Assistant", "Sandbox | None"]]:
    """With no server given, uses the user's own sandbox, and starts it unless it is running."""
    from gymcraft.assistant.assistant import Assistant
    from gymcraft.assistant.server_data import data_folder
    from gymcraft.assistant.settings_file import SettingsFile
    from gymcraft.remote.folder.game_folder import GameFolder

    file = SettingsFile()
    settings, sandbox = file.read(), None
    with ExitStack() as stack:
        if not flags.are_given:
            folder = home_folder() / "sandbox"
            flags = ServerFlags(folder, "", "")
            sandbox = _start_sandbox(folder, settings, stack)
        data_dir = data_folder(GameFolder(flags.folder).root if flags.folder else None, flags.rcon)
        assistant = Assistant(flags.connect(settings, data_dir), data_dir, file, model)
        yield stack.enter_context(assistant), sandbox


def _start_sandbox(folder: Path, settings: "Settings", stack: ExitStack) -> "Sandbox | None":
    from gymcraft.assistant.translations import language_of, phrase
    from gymcraft.cli.running_sandbox import running_sandbox
    from gymcraft.sandbox import Sandbox
    from gymcraft.sandbox._folder import FolderInUseError

    notice = phrase("saving_sandbox", language_of("", settings))
    try:
        return stack.enter_context(running_sandbox(lambda: Sandbox(folder, port=0), notice))
    except FolderInUseError:
        return None
