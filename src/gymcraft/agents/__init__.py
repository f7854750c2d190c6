"""Agents, which know the world only through the GymCraft protocol."""

from gymcraft.agents.body import Body, SkillError, perform
from gymcraft.agents.game import Agent, Game, Turn, Turns
from gymcraft.agents.llm_agent import LLMAgent
from gymcraft.agents.planner import Planner
from gymcraft.agents.q_learner import QLearner
from gymcraft.agents.random_agent import RandomAgent
from gymcraft.agents.text_agent import TextAgent

__all__ = [
    "Agent",
    "Body",
    "Game",
    "LLMAgent",
    "Planner",
    "QLearner",
    "RandomAgent",
    "SkillError",
    "TextAgent",
    "Turn",
    "Turns",
    "perform",
]
