"""What stands right above the terminal's prompt for approval."""

import threading

import pytest

from gymcraft.assistant.job import ApprovalQuestion, Reason
from gymcraft.cli.terminal import approval_prompt


@pytest.mark.parametrize(("count", "fits"), [(2, True), (30, False)])
def test_the_warnings_come_last_and_say_if_they_do_not_fit(monkeypatch, capsys, count, fits):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr(approval_prompt, "is_interactive", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "no")
    harmful = [f"op Player{number}" for number in range(count)]
    reasons = tuple(Reason(f"`{line}` is harmful", (line,)) for line in harmful)
    question = ApprovalQuestion("commands", reasons, "\n".join([*harmful, *["seed"] * 56]))
    assert approval_prompt.make_approver(yes=False)(question, threading.Event()) == "no"
    rows = capsys.readouterr().err.splitlines()
    assert "! op Player0" in rows and "  seed" in rows
    assert ("Scroll up" in rows[-1]) != fits
    warnings = rows[-count:] if fits else rows[-count - 1 : -1]
    assert warnings == [f"- `{line}` is harmful" for line in harmful]
