"""The assistant's tools, for a client that brings its own model."""

from concurrent.futures import ThreadPoolExecutor

from gymcraft.assistant.approval_text import marked_detail, warnings_of
from gymcraft.assistant.assistant import ApprovalAnswer, Assistant
from gymcraft.assistant.job import ApprovalQuestion, Asker
from gymcraft.assistant.pictures import read_picture
from gymcraft.assistant.prompt import describe_server
from gymcraft.assistant.toolbox import tools_for
from gymcraft.assistant.tools.tool import Tool
from gymcraft.assistant.translations import language_of, phrase
from gymcraft.mcp import stdio
from gymcraft.util.text import escape_controls


def serve_assistant(assistant: Assistant, player: str, *, approves_all: bool) -> None:
    """Each call is a request of its own, for undo and for the audit log."""
    asker = Asker("mcp", player)

    def tools() -> list[stdio.ToolDefinition]:
        return [_definition(each) for each in tools_for(assistant.settings, asker)]

    def answer(call: stdio.Call) -> stdio.McpResult:
        def decide(question: ApprovalQuestion, _: object) -> ApprovalAnswer:
            return "yes" if approves_all else _ask(call, question, assistant.settings.safety.approval_seconds)

        job = assistant.job(asker, call.name, decide, call.stop, language=language_of("", assistant.settings))
        result = assistant.call(job, call.name, call.arguments)
        reply = stdio.text(result.text, is_error=not result.ok)
        if image := read_picture(assistant.folder, result.picture):
            reply.content += stdio.picture(image, "image/jpeg").content
        return reply

    # A call keeps its thread while it waits for approval.
    with ThreadPoolExecutor(stdio.MAX_WAITING + 1, "gymcraft-tools") as threads:
        stdio.serve(describe_server(assistant.game), tools, answer, threads)


def _definition(tool: Tool) -> stdio.ToolDefinition:
    return stdio.tool_definition(
        tool.name, tool.help, tool.schema, tool.reads, only_adds=tool.only_adds, uses_web=tool.uses_web
    )


def _ask(call: stdio.Call, question: ApprovalQuestion, seconds: float) -> ApprovalAnswer:
    """The user must tick a box, since a client may accept a form without fields on its own."""
    if not call.can_ask:
        return "nobody"
    language = question.language
    titles = {"approve": phrase("form_approve", language)}
    if question.unknown:
        titles["always"] = phrase("form_always", language, names=", ".join(question.unknown))
    fields = {name: {"type": "boolean", "title": title, "default": False} for name, title in titles.items()}
    message = escape_controls(f"{warnings_of(question)}\n\n{marked_detail(question)}")
    form = call.ask(message, {"type": "object", "properties": fields, "required": ["approve"]}, seconds)
    if form is None:
        return "silence"
    if form.get("approve") is not True:
        return "no" if call.can_ask else "nobody"
    return "always" if question.unknown and form.get("always") is True else "yes"
