"""An agent that is a language model."""

from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.llm import LLMEnvConfig, LLMGymCraftEnv
from gymcraft.providers import ChatModel


class LLMAgent:
    """Gives `model` the prompt `task` and each observation as text, and runs the commands in its replies."""

    def __init__(self, model: ChatModel, task: str, config: LLMEnvConfig | None = None) -> None:
        self._model, self._task, self._config = model, task, config

    def __call__(self, game: Game) -> Turns:
        env = LLMGymCraftEnv(game, task=self._task, config=self._config)
        context, info = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            reply = self._model.reply(context["messages"])
            # Services refuse a history that has an empty message in it.
            context, _, terminated, truncated, info = env.step(
                reply.text if reply.text.strip() else "(no reply)"
            )
            why, error = info.get("assistant_narrative", ""), info.get("action_error", "")
            yield Turn(why=why, text=reply.text, error=error, usage=reply.usage)
        return f"the model sent {info.get('invalid_attempts', 0)} invalid replies in a row"
