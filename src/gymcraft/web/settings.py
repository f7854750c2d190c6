"""The routes of the settings dialog. Keys come in here, and never go out."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Body

from gymcraft.assistant.keys import store_key
from gymcraft.assistant.phrases import describe_error
from gymcraft.providers import ChatModel, ProviderError
from gymcraft.providers.addresses import host_of
from gymcraft.providers.settings import checked_url
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.types import Json
from gymcraft.web.chat import TextBody
from gymcraft.web.chat_session import ChatSession

_TEST_SECONDS = 40


def routes(session: ChatSession) -> APIRouter:
    router, assistant = APIRouter(), session.assistant

    @router.post("/api/settings")
    def change(values: Annotated[dict[str, Any], Body(embed=True)]) -> None:
        if address := values.get("model.base_url"):
            checked_url(str(address))  # a key that is pasted there must not reach the file
        try:
            assistant.file.change(values)
        except BadInputError as error:
            raise BadInputError(str(error).removeprefix(f"{assistant.file.path}: ")) from None
        session.reread()

    @router.post("/api/key")
    def keep_key(address: TextBody, key: TextBody) -> None:
        store_key(host_of(checked_url(address)), key)
        session.reread(keys_changed=True)

    @router.post("/api/test")
    def test() -> Json:
        settings, began = assistant.models.flags.find(assistant.settings.model), time.monotonic()
        try:
            with ChatModel(settings, timeout=_TEST_SECONDS, retries=0) as model:
                model.reply([{"role": "user", "content": "Reply with the one word: OK"}])
        except ProviderError as error:
            raise GymCraftError(describe_error(error, session.language)) from None
        return {"model": settings.model, "seconds": round(time.monotonic() - began, 1)}

    return router
