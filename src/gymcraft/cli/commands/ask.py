"""`gymcraft ask`: one request to the assistant, or a chat."""

from typing import Annotated

from typer import Argument, Option

from gymcraft.cli.options import servers as flags


def ask(
    words: Annotated[
        list[str] | None, Argument(metavar="[TEXT]", help="The request. With none, a chat begins.")
    ] = None,
    folder: flags.ServerFolderFlag = None,
    game: flags.GameFlag = False,
    lan: flags.LanFlag = "",
    rcon: flags.RconFlag = "",
    password: flags.PasswordFlag = "",
    player: flags.PlayerFlag = "",
    yes: flags.YesFlag = False,
    new: Annotated[bool, Option("--new", help="Begin a new conversation, in place of going on.")] = False,
    model: flags.AssistantModelFlag = None,
    base_url: flags.AssistantBaseUrlFlag = None,
    api_key: flags.AssistantApiKeyFlag = None,
    params: flags.AssistantParamsFlag = None,
    as_json: Annotated[bool, Option("--json", help="Print each answer as one JSON line.")] = False,
) -> int:
    """Ask the assistant, on a server or else on a sandbox of your own."""
    from gymcraft.assistant.chat_keywords import keyword_of
    from gymcraft.assistant.settings_file import SettingsFile
    from gymcraft.assistant.translations import language_of
    from gymcraft.cli.terminal.approval_prompt import make_approver
    from gymcraft.cli.terminal.chat import TerminalChat

    chosen = flags.model_flags(model, base_url, api_key, params)
    if not keyword_of(text := " ".join(words or ())):
        settings = SettingsFile().read()
        chosen.find(settings.model, language_of(text, settings))  # before a sandbox is started in vain
    with flags.open_assistant(flags.ServerFlags(folder, rcon, password, lan, game), chosen) as (assistant, _):
        chat = TerminalChat(assistant, player, make_approver(yes), as_json)
        if new:
            chat.conversation_store.begin()
        return chat.handle_request(text) if words else chat.run_loop()
