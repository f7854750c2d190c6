"""The assistant's tools, for a client that brings its own model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gymcraft.assistant.assistant import Assistant, Decide
from gymcraft.assistant.job import Asker
from gymcraft.assistant.prompt import describe_server
from gymcraft.assistant.toolbox import tools_for
from gymcraft.mcp import stdio


def serve_assistant(assistant: Assistant, player: str, decide: Decide) -> None:
    """Each call is a request of its own, for undo and for the audit log."""
    asker = Asker("mcp", player)

    def tools() -> list[stdio.ToolDefinition]:
        enabled = tools_for(assistant.settings, asker)
        return [stdio.tool_definition(each.name, each.help, each.schema, each.reads) for each in enabled]

    def answer(name: str, arguments: dict[str, Any], stop: threading.Event) -> stdio.McpResult:
        result = assistant.call(assistant.job(asker, name, decide, stop), name, arguments)
        return stdio.text(result.text, is_error=not result.ok)

    with ThreadPoolExecutor(1, "gymcraft-tools") as thread:
        stdio.serve(describe_server(assistant.game), tools, answer, thread)
