"""The routes of the settings dialog. Keys come in here, and never go out."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi.responses import JSONResponse

from gymcraft.providers import ChatModel
from gymcraft.providers.key_patterns import hide_keys
from gymcraft.util.types import Json
from gymcraft.web.chat_session import ChatSession
from gymcraft.web.settings_form import FieldError, SettingsForm

Values = Annotated[dict[str, Any], Body(embed=True)]

_TEST_SECONDS = 40


def settings_routes(session: ChatSession) -> APIRouter:
    router, assistant = APIRouter(prefix="/api"), session.assistant

    @router.post("/settings")
    def save(values: Values) -> JSONResponse:
        try:
            SettingsForm(assistant, values).save()
        except FieldError as error:
            refusal = {"error": error.message, "field": error.field, "holds_key": error.holds_key}
            return JSONResponse(refusal, 400)
        session.reread(keys_changed=True)
        return JSONResponse({name: session.state()[name] for name in ("settings", "model")})

    @router.post("/key_sources")
    def key_sources(values: Values) -> Json:
        """As they would be with these values, which are not saved."""
        try:
            return SettingsForm(assistant, values).key_sources()
        except FieldError:
            return {}

    @router.post("/test")
    def test() -> Json:
        settings, began = assistant.models.flags.find(assistant.settings.model), time.monotonic()
        with ChatModel(settings, timeout=_TEST_SECONDS, retries=0) as model:
            model.reply([{"role": "user", "content": "Reply with the one word: OK"}])
        return {"model": hide_keys(settings.model), "seconds": round(time.monotonic() - began, 1)}

    return router
