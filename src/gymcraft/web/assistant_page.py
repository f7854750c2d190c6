"""The assistant's page, with the routes of its chat and its settings dialog."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Body, Header, Response, WebSocket

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.job import UndoTarget
from gymcraft.assistant.pictures import read_picture
from gymcraft.assistant.translations import for_page
from gymcraft.util.types import Json
from gymcraft.web import voice
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.chosen_player import read_player
from gymcraft.web.settings_routes import settings_routes
from gymcraft.web.site import WebServer
from gymcraft.web.transcript import TranscriptReader, turns_before

if TYPE_CHECKING:
    from gymcraft.sandbox import Sandbox

TextBody = Annotated[str, Body(embed=True)]
PageLanguage = Annotated[
    Literal["en", "zh"] | None, Header(alias="Page-Language")
]  # of the browser that calls


@contextmanager
def assistant_page(
    assistant: Assistant,
    sandbox: "Sandbox | None" = None,
    player: str = "",
    port: int | None = None,
    listener: Listener | None = None,
    is_world_elsewhere: bool = False,
) -> Iterator[tuple[str, ChatSession]]:
    """Yields the URL and the session. The page shows the sandbox's world and the listener's problem.

    With `is_world_elsewhere`, it explains that another process runs the sandbox.
    """
    with ExitStack() as stack:
        default_player = "Steve" if sandbox else read_player(assistant.folder)
        session = ChatSession(
            assistant, player or default_player, bool(sandbox), listener, is_world_elsewhere
        )
        stack.callback(session.close)
        routers = [_chat_routes(session), settings_routes(session)]
        if sandbox:
            from gymcraft.web.view import sandbox_routes  # loads the engine

            routers.append(sandbox_routes(sandbox, player or "Steve"))

        routers.append(stack.enter_context(voice.routes(session)))
        yield stack.enter_context(WebServer("index.html", routers, port, for_page)).url, session


def _chat_routes(session: ChatSession) -> APIRouter:
    router = APIRouter()

    @router.websocket("/chat")
    async def follow(socket: WebSocket) -> None:
        await session.notifier.stream_updates(socket, TranscriptReader(session).updates)

    @router.post("/api/ask")
    def ask(text: TextBody, language: PageLanguage = None) -> Json:
        return {"text": session.ask(text, language=language)}

    @router.post("/api/stop")
    def stop() -> None:
        session.stop()

    @router.post("/api/answer")
    def answer(question: TextBody, verdict: Annotated[Literal["yes", "always", "no"], Body()]) -> None:
        session.answer(question, verdict)

    @router.post("/api/undo")
    def undo(
        request: TextBody,
        direction: Annotated[Literal["undo", "redo"], Body()],
        language: PageLanguage = None,
    ) -> None:
        session.undo(UndoTarget(direction, request), language)

    @router.post("/api/earlier")
    def earlier(end: Annotated[int, Body(embed=True, ge=0)]) -> Json:
        return turns_before(session.conversation, end)

    @router.get("/api/picture")
    def picture(name: str) -> Response:
        image = read_picture(session.assistant.folder, name)
        return Response(image, 200 if image else 404, media_type="image/jpeg")

    @router.post("/api/conversations")
    def conversations() -> list[Json]:
        return [
            {"number": number, "is_open": number == session.conversation.id, **summary._asdict()}
            for number, summary in session.conversation_store.summaries().items()
        ]

    @router.post("/api/delete")
    def delete_conversation(number: TextBody) -> None:
        session.delete_conversation(number)

    @router.post("/api/open")
    def open_conversation(number: Annotated[str | None, Body(embed=True)] = None) -> None:
        session.switch_conversation(number)

    @router.post("/api/player")
    def choose(name: TextBody) -> None:
        session.choose(name)

    @router.post("/api/refresh")
    def refresh(language: PageLanguage = None) -> None:
        session.refresh(language)

    return router
