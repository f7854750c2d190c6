"""Puts the assistant's page together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.web import chat, settings, voice
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.site import WebServer

if TYPE_CHECKING:
    from gymcraft.sandbox import Sandbox


@contextmanager
def assistant_page(
    assistant: Assistant,
    box: "Sandbox | None" = None,
    player: str = "",
    port: int | None = None,
    listener: Listener | None = None,
) -> Iterator[tuple[str, ChatSession]]:
    """Gives its address. The page shows the world of `box`, and what keeps `listener` from serving."""
    with ExitStack() as stack:
        window = ChatSession(assistant, player or "Steve" * bool(box), has_world=bool(box), listener=listener)
        stack.callback(window.close)
        routers = [chat.routes(window), settings.routes(window)]
        if box:
            from gymcraft.web.view import sandbox_routes  # loads the engine

            routers.append(sandbox_routes(box, player or "Steve"))

        routers.append(stack.enter_context(voice.routes(window)))
        yield stack.enter_context(WebServer("index.html", routers, port)).url, window
