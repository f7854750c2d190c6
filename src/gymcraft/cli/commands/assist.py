"""`gymcraft assist`: the assistant, on its page and in the game's chat."""

import json
import time
from contextlib import ExitStack, suppress
from typing import Annotated

from typer import Option

from gymcraft.cli.options import page
from gymcraft.cli.options import servers as flags
from gymcraft.cli.terminal.output import log_to_the_terminal, raise_interrupt
from gymcraft.util.signals import handle_stop_signals
from gymcraft.util.text import escape_controls


def assist(
    folder: flags.ServerFolderFlag = None,
    game: flags.GameFlag = False,
    lan: flags.LanFlag = "",
    rcon: flags.RconFlag = "",
    password: flags.PasswordFlag = "",
    player: flags.PlayerFlag = "",
    port: page.Port = None,
    java_port: flags.JavaPortFlag = None,
    no_browser: page.NoBrowser = False,
    model: flags.AssistantModelFlag = None,
    base_url: flags.AssistantBaseUrlFlag = None,
    api_key: flags.AssistantApiKeyFlag = None,
    params: flags.AssistantParamsFlag = None,
    as_json: Annotated[bool, Option("--json", help="Print the page's url as one JSON line.")] = False,
) -> None:
    """Open the assistant's page, and listen in the game's chat, until Ctrl-C."""
    from gymcraft.assistant.in_game.listener import Listener
    from gymcraft.assistant.translations import language_of, phrase
    from gymcraft.web.assistant_page import assistant_page

    log_to_the_terminal()
    server = flags.ServerFlags(folder, rcon, password, lan, game)
    chosen = flags.model_flags(model, base_url, api_key, params)
    with handle_stop_signals(raise_interrupt), suppress(KeyboardInterrupt), ExitStack() as stack:
        assistant, sandbox = stack.enter_context(flags.open_assistant(server, chosen, java_port=java_port))
        listener = stack.enter_context(Listener(assistant)) if assistant.game.can_hear_chat else None
        lines = []
        if (
            listener and not (sandbox or assistant.game.is_lan) and not listener.inactive_reason("en")
        ):  # it has logged why not
            lines.append(f"In the game's chat, start with {assistant.settings.game.prefix}.")
        java = {"java": sandbox.java_address} if sandbox and sandbox.java_address else {}
        if java:
            lines.append(f"Clients of Java Edition 1.21.1 can join at {java['java']}.")
        is_world_elsewhere = not (server.are_given or sandbox)
        if is_world_elsewhere:
            lines.append(phrase("world_elsewhere", language_of("", assistant.settings)))
        site = assistant_page(assistant, sandbox, player, port, listener, is_world_elsewhere)
        url, _ = stack.enter_context(site)
        text = "\n".join([f"The assistant is at {url}", *lines, "Ctrl-C stops."])
        print(json.dumps({"url": url, **java}) if as_json else escape_controls(text), flush=True)
        if not (no_browser or as_json):
            page.open_browser(url)
        while True:
            time.sleep(0.5)  # on Windows an endless wait would ignore Ctrl-C
