"""Serves tools over standard input and output, with the official SDK."""

import asyncio
import base64
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, wait
from importlib import metadata
from typing import Any

from gymcraft.util.errors import GymCraftError, missing_extra

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    from gymcraft.mcp.calls import MAX_WAITING as MAX_WAITING
    from gymcraft.mcp.calls import Call as Call
    from gymcraft.mcp.calls import CallHandler, CallRunner
except ModuleNotFoundError:
    raise missing_extra("gymcraft mcp", "mcp") from None

ToolDefinition = types.Tool
McpResult = types.CallToolResult


def serve(
    instructions: str, tools: Callable[[], Sequence[ToolDefinition]], answer: CallHandler, threads: Executor
) -> None:
    """Serves until the client closes the pipe, or Ctrl-C. Calls are answered on `threads`."""
    calls = CallRunner(answer, threads)

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(tools()))

    async def call_tool(
        context: Any, request: types.CallToolRequestParams
    ) -> McpResult | types.InputRequiredResult:
        try:
            return await calls.run(context, request)
        except GymCraftError as error:
            return text(str(error), is_error=True)

    async def run_server() -> None:
        server: Server[Any] = Server(
            "gymcraft",
            version=metadata.version("gymcraft"),
            instructions=instructions,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                calls.close()

    # The SDK's read of standard input cannot be cancelled, so Ctrl-C leaves it behind on a daemon thread.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="gymcraft-mcp", daemon=True).start()
    running = asyncio.run_coroutine_threadsafe(run_server(), loop)
    try:
        while not wait([running], 0.2).done:  # on Windows an endless wait would ignore Ctrl-C
            pass
        running.result()
    finally:
        running.cancel()


def tool_definition(
    name: str,
    description: str,
    schema: dict[str, Any],
    reads: bool = False,
    *,
    only_adds: bool = False,
    uses_web: bool = False,
) -> ToolDefinition:
    hints = types.ToolAnnotations(
        read_only_hint=reads,
        destructive_hint=not (reads or only_adds),
        idempotent_hint=reads,
        open_world_hint=uses_web,
    )
    return types.Tool(name=name, description=description, input_schema=schema, annotations=hints)


def text(words: str, is_error: bool = False) -> McpResult:
    return McpResult(content=[types.TextContent(type="text", text=words)], is_error=is_error)


def picture(image: bytes, mime_type: str) -> McpResult:
    data = base64.b64encode(image).decode()
    return McpResult(content=[types.ImageContent(type="image", data=data, mime_type=mime_type)])
