"""A request for approval as plain text, for the game's chat, the terminal and MCP clients."""

from gymcraft.assistant.job import ApprovalQuestion, Reason
from gymcraft.assistant.translations import phrase

_MAX_REPEATED = 3  # commands under one warning


def marked_detail(question: ApprovalQuestion) -> str:
    """The commands, diff or preview, with a ! before each line that a warning is about."""
    lines = question.detail.rstrip().split("\n")
    if len(lines) == 1 or not any(map(question.is_harmful, lines)):
        return "\n".join(lines)
    return "\n".join(f"! {line}" if question.is_harmful(line) else f"  {line}" for line in lines)


def warnings_of(question: ApprovalQuestion) -> str:
    """Each warning on a line of its own, with its commands unless it quotes them in full."""
    if len(question.reasons) == 1:
        lines: list[str] = [phrase("question", question.language, reason=question.reason)]
        return "\n".join(lines + _commands_of(question, question.reasons[0]))
    lines = [phrase("question_of_several", question.language, count=len(question.reasons))]
    for reason in question.reasons:
        lines += [f"- {reason.text}", *_commands_of(question, reason)]
    return "\n".join(lines)


def _commands_of(question: ApprovalQuestion, reason: Reason) -> list[str]:
    commands = [line for line in reason.lines if f"`{line}`" not in reason.text and line != question.detail]
    shown = commands[:_MAX_REPEATED]
    if len(commands) > _MAX_REPEATED:
        shown.append(phrase("more_marked", question.language, count=len(commands) - _MAX_REPEATED))
    return [f"    {line}" for line in shown]
