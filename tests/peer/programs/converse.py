"""Plays {address, replies} through the LLM wrapper, where a dict resets, and prints each turn."""

import json
import sys

from gymcraft import GymCraftEnv, LLMEnvConfig, LLMGymCraftEnv

question = json.load(sys.stdin)
client = GymCraftEnv("7c9e6679-7425-40de-944b-e07fc1f90ae7", question["address"])
env = LLMGymCraftEnv(client, task="挖铁", config=LLMEnvConfig(history_turns=3))
turns = [[client.remote_metadata, client.action_space_spec, client.observation_space_spec, client.session_id]]
for reply in question["replies"]:
    try:
        turns.append(env.step(reply) if isinstance(reply, str) else env.reset(**reply))
    except RuntimeError:
        turns.append("RuntimeError")
env.close()
json.dump(turns, sys.stdout)
