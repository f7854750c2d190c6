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
    sandbox: "Sandbox | None" = None,
    player: str = "",
    port: int | None = None,
    listener: Listener | None = None,
) -> Iterator[tuple[str, ChatSession]]:
    """Yields the URL and the session. The page shows the sandbox's world and the listener's problem."""
    with ExitStack() as stack:
        default_player = "Steve" if sandbox else ""
        session = ChatSession(assistant, player or default_player, has_world=bool(sandbox), listener=listener)
        stack.callback(session.close)
        routers = [chat.routes(session), settings.routes(session)]
        if sandbox:
            from gymcraft.web.view import sandbox_routes  # loads the engine

            routers.append(sandbox_routes(sandbox, player or "Steve"))

        routers.append(stack.enter_context(voice.routes(session)))
        yield stack.enter_context(WebServer("index.html", routers, port)).url, session
