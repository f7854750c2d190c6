"""The routes of the chat."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, WebSocket

from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.transcript import TranscriptReader, turns_before

TextBody = Annotated[str, Body(embed=True)]


def routes(session: ChatSession) -> APIRouter:
    router = APIRouter()

    @router.websocket("/chat")
    async def follow(socket: WebSocket) -> None:
        await session.notifier.stream_updates(socket, TranscriptReader(session).updates)

    @router.post("/api/ask")
    def ask(text: TextBody) -> None:
        session.ask(text)

    @router.post("/api/stop")
    def stop() -> None:
        session.stop()

    @router.post("/api/answer")
    def answer(question: TextBody, verdict: Annotated[Literal["yes", "always", "no"], Body()]) -> None:
        session.answer(question, verdict)

    @router.post("/api/earlier")
    def earlier(end: Annotated[int, Body(embed=True, ge=0)]) -> Json:
        return turns_before(session.conversation, end)

    @router.post("/api/conversations")
    def conversations() -> list[tuple[str, str]]:
        return list(session.conversation_store.titles().items())

    @router.post("/api/open")
    def open_conversation(number: Annotated[str | None, Body(embed=True)] = None) -> None:
        session.switch_conversation(number)

    @router.post("/api/player")
    def choose(name: TextBody) -> None:
        session.choose(name)

    @router.post("/api/refresh")
    def refresh(language: Annotated[Literal["en", "zh"], Body(embed=True)]) -> None:
        session.refresh(language)

    return router
