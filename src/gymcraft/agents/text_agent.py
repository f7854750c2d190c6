"""An agent that is a function from a model's messages to a reply."""

from collections.abc import Callable

from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.text.text_game import TextGame
from gymcraft.agents.text.tiers import RAW, read_tier
from gymcraft.llm._settings import require_task
from gymcraft.util.types import Json


class TextAgent:
    """Plays as a model would, with the prompt `task`. `reply` gets the messages that `make_text` gives."""

    def __init__(
        self, reply: Callable[[list[Json]], str], task: str, *, tier: str = RAW, images: bool = False
    ) -> None:
        self._reply, self._task, self._tier = reply, require_task(task), read_tier(tier) or RAW
        self._images = images

    def __call__(self, game: Game) -> Turns:
        text = TextGame(game, self._task, self._tier, images=self._images)
        yield from text.prepare()
        while True:
            messages = text.messages()
            kept, new = text.conversation.record_request(messages)
            turn = Turn(kept_messages=kept, new_messages=new)
            if stop := (yield from text.play(self._reply(messages), turn)):
                return stop
