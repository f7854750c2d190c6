"""`gymcraft assist`: the assistant, listening in the game's chat."""

import threading
from contextlib import suppress

from gymcraft.cli import _servers as flags
from gymcraft.cli._terminal import harmless, log_to_the_terminal, stopped_like_ctrl_c


def assist(
    folder: flags.Folder = None,
    rcon: flags.Rcon = "",
    password: flags.Password = "",
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    api_key: flags.ApiKey = None,
    params: flags.Params = None,
) -> None:
    """Run the assistant in a server's chat, until Ctrl-C."""
    from gymcraft.assistant.in_game.listener import Listener

    log_to_the_terminal()
    chosen = flags.model_flags(model, base_url, api_key, params)
    with (
        flags.open_assistant(flags.ServerFlags(folder, rcon, password), chosen) as (assistant, _),
        Listener(assistant),
        stopped_like_ctrl_c(),
        suppress(KeyboardInterrupt),
    ):
        print(
            harmless(f"Listening for {assistant.settings.game.prefix} in the chat. Ctrl-C stops."), flush=True
        )
        while not threading.Event().wait(0.5):  # Windows hears no Ctrl-C in an endless wait
            pass
