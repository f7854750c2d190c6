"""Our schema and public names against those of GymCraft 1.2.1."""

import pytest
from support import peer

# All optional and keyword-only, so that no call written for 1.2.1 changes its meaning.
ADDED_PARAMETERS = {
    "GymCraftEnv": [["deadlines", "KEYWORD_ONLY", "None"]],
    "ParsedAction": [["lines", "KEYWORD_ONLY", "()"]],
}


@pytest.fixture(scope="module")
def descriptions():
    return peer.ask_both("describe.py")


def test_modules_messages_fields_numbers_and_service_are_equal(descriptions):
    ours, theirs = descriptions
    assert len(theirs["schema"]) == 2 * len(list((peer.ROOT / "proto").rglob("*.proto")))
    assert len(theirs["schema"]["gymcraft.gym.rpc.env_service_pb2"]["methods"]) == 4
    assert ours["schema"] == theirs["schema"]


def test_every_public_name_is_there_with_its_signature(descriptions):
    ours, theirs = descriptions
    assert "gymcraft.llm.env:LLMGymCraftEnv.step" in theirs["api"]
    for name, expected in theirs["api"].items():
        added = ADDED_PARAMETERS.get(name.partition(":")[2])
        assert ours["api"].get(name) == (expected + added if added else expected), name
