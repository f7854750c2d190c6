"""The routes of the chat."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, WebSocket

from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.transcript import TranscriptReader, turns_before

TextBody = Annotated[str, Body(embed=True)]


def routes(window: ChatSession) -> APIRouter:
    router = APIRouter()

    @router.websocket("/chat")
    async def follow(socket: WebSocket) -> None:
        await window.bell.pump(socket, TranscriptReader(window).news)

    @router.post("/api/ask")
    def ask(text: TextBody) -> None:
        window.ask(text)

    @router.post("/api/stop")
    def stop() -> None:
        window.stop()

    @router.post("/api/answer")
    def answer(question: TextBody, verdict: Annotated[Literal["yes", "always", "no"], Body()]) -> None:
        window.answer(question, verdict)

    @router.post("/api/earlier")
    def earlier(end: Annotated[int, Body(embed=True, ge=0)]) -> Json:
        return turns_before(window.conversation, end)

    @router.post("/api/conversations")
    def conversations() -> list[tuple[str, str]]:
        return list(window.shelf.titles().items())

    @router.post("/api/open")
    def open_conversation(number: Annotated[str | None, Body(embed=True)] = None) -> None:
        window.turn_to(number)

    @router.post("/api/player")
    def choose(name: TextBody) -> None:
        window.choose(name)

    @router.post("/api/refresh")
    def refresh(language: Annotated[Literal["en", "zh"], Body(embed=True)]) -> None:
        window.refresh(language)

    return router
