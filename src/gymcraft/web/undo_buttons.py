"""Which requests of a conversation get an Undo or a Redo button."""

from contextlib import suppress

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.conversations.conversation import Conversation
from gymcraft.assistant.undo.history import find_requests
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json


def undo_buttons(assistant: Assistant, conversation: Conversation) -> Json:
    """By the request's id, and then by "undo" or "redo". A request that is partly undone has both."""
    buttons: Json = {}
    with suppress(GymCraftError):  # no world is open, so there is no history
        folder, ids = assistant.game.world_data() or assistant.folder, conversation.requests()
        for direction in ("undo", "redo"):
            for request in find_requests(folder, direction, ids):
                changes = request.changes
                button = {"first": "".join(changes[:1]), "count": len(changes)}
                buttons.setdefault(request.id, {})[direction] = button
    return buttons
