"""`gymcraft doctor`: checks the assistant's set-up, and changes nothing on the server."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gymcraft.cli.options import servers as flags
from gymcraft.cli.terminal.output import print_json
from gymcraft.util.errors import GymCraftError

if TYPE_CHECKING:
    from gymcraft.assistant.doctor import Diagnosis


def doctor(
    folder: flags.ServerFolderFlag = None,
    game: flags.GameFlag = False,
    lan: flags.LanFlag = "",
    rcon: flags.RconFlag = "",
    password: flags.PasswordFlag = "",
    player: flags.PlayerFlag = "",
    as_json: Annotated[bool, Option("--json", help="Print ok and the findings as one JSON line.")] = False,
) -> int:
    """Check a server without changing it, and say how to mend what does not work."""
    findings = _examine(flags.ServerFlags(folder, rcon, password, lan, game), player)
    is_ok = all(each.status != "fail" for each in findings)
    if as_json:
        print_json({"ok": is_ok, "findings": [each._asdict() for each in findings]})
    else:
        _show(findings)
    return 0 if is_ok else 1


def _examine(chosen: flags.ServerFlags, player: str) -> list["Diagnosis"]:
    from gymcraft.assistant.context_check import check_context, opening_tokens
    from gymcraft.assistant.doctor import Diagnosis, diagnose
    from gymcraft.assistant.models import ModelFlags
    from gymcraft.assistant.settings_file import SettingsFile

    file = SettingsFile()
    settings = file.read()
    opening = opening_tokens(None, settings)
    if not (found := chosen.with_running_game()):
        findings = [Diagnosis("fail", "game", *flags.NO_GAME.partition("; ")[::2])]
    elif chosen.are_given:
        with closing(found.connect(settings)) as game:
            findings = diagnose(game, settings, player)
            with suppress(GymCraftError, OSError):  # the findings already say why
                opening = opening_tokens(game, settings)
        if chosen.game:
            findings.insert(0, Diagnosis("ok", "game", f"Minecraft runs in {found.folder}."))
    else:
        advice = "to check a real one, pass --game for single player, --server DIR or --rcon HOST:PORT"
        findings = [Diagnosis("warn", "server", "none is named, so the assistant uses a sandbox", advice)]
    try:
        model = ModelFlags().find(settings.model)
        findings.append(Diagnosis("ok", "model", f"{model.model} at {model.address} (not called)", ""))
        findings.append(check_context(model, settings, opening))
    except GymCraftError as error:
        findings.append(Diagnosis("warn", "model", *str(error).partition("; ")[::2]))
    return [*findings, Diagnosis("ok", "settings", str(file.path), "")]


def _show(findings: list["Diagnosis"]) -> None:
    from gymcraft.cli.terminal.screen import Screen

    screen, width = Screen(), max(len(each.topic) for each in findings) + 2
    for each in findings:
        status = (f"{each.status:6}", {"ok": "green", "warn": "yellow", "fail": "red"}[each.status])
        screen.line(each.text, lead=(status, (f"{each.topic:{width}}", "bold")))
        if each.cure:
            screen.line((each.cure, "cyan"), lead=(" " * (6 + width), f"{screen.marks['arrow']} "))
