"""A request for approval, as the page's card needs it."""

from gymcraft.assistant.job import ApprovalQuestion
from gymcraft.assistant.translations import for_page
from gymcraft.util.types import Json


def approval_card(question: ApprovalQuestion) -> Json:
    """A reason lists only those of its commands that the detail does not have, such as a function's."""
    lines = _lines_of(question.detail)
    shown = set(map(question.command_in, lines))
    reasons = [
        {"text": for_page(each.text), "lines": [line for line in each.lines if line not in shown]}
        for each in question.reasons
    ]
    return {
        "kind": question.kind,
        "unknown": question.unknown,
        "reasons": reasons,
        "lines": {language: _lines_of(text) for language, text in for_page(question.detail).items()},
        "harmful": [at for at, line in enumerate(lines) if question.is_harmful(line)],
    }


def _lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip().split("\n")
