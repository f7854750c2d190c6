"""What needs no PyTorch. checks/trl_grpo.py runs the real trainer."""

import inspect
import sys

import pytest

import gymcraft
from gymcraft.adapters.trl import GymCraftEnvironment, grpo_arguments

MINE, DONE = "```gymcraft-action\n/mine #logs\n```", "```gymcraft-action\n/done\n```"


def test_a_rollout_has_the_messages_and_the_reward_of_make_text():
    rollout = GymCraftEnvironment("survival", tier="skills")
    with gymcraft.make_text("survival", tier="skills") as env:
        env.reset(seed=3)
        env.step("no block")
        context, *_, info = env.step(MINE)
    shown = [rollout.reset(seed=3, prompt=[]), rollout.step("no block"), rollout.step(MINE)]
    assert shown == [each["content"] for each in context["messages"] if each["role"] == "user"]
    assert rollout.get_reward() == info["total_reward"] >= 1

    assert rollout.step(DONE) == rollout.step(MINE) == "[episode-over]"
    assert rollout.get_reward() == info["total_reward"]
    assert rollout.reset(seed=3) == shown[0] and rollout.get_reward() == 0


def test_the_model_is_offered_only_step():
    methods = [name for name, _ in inspect.getmembers(GymCraftEnvironment, inspect.isfunction)]
    assert [name for name in methods if not name.startswith("_")] == ["get_reward", "reset", "step"]


def test_an_error_reaches_the_trainer_and_not_the_model():
    rollout = GymCraftEnvironment("iron_mining")
    rollout.reset(seed=0)
    assert rollout.step(None) == "[episode-over]"
    with pytest.raises(gymcraft.BadInputError, match="must be text"):
        rollout.get_reward()


def test_images_and_a_missing_extra_are_named(monkeypatch):
    with pytest.raises(gymcraft.BadInputError, match="images"):
        GymCraftEnvironment(images=True)
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(ModuleNotFoundError, match=r"\.\[trl\]"):
        grpo_arguments(None)
