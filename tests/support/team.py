"""Several agents in one world of the protocol, stepped together from one thread."""

import dataclasses

from gymcraft.env_server.environment import Environment
from gymcraft.env_server.local import LocalEnv, decode_step
from gymcraft.protocol.env import read_batch
from gymcraft.tasks import meadow
from support.playground import Player, batch, task_in


class Member(Player):
    """Its own steps run while the others stand still."""

    def __init__(self, world, agent):
        self.env = LocalEnv(world, agent)
        self.do("/noop")


class Team(list):
    """Its scene is a meadow whose origin is (0, 0, 0)."""

    def __init__(self, *placements, agents=2, radius=9, seed=0, goal=(), **settings):
        scene = dataclasses.replace(meadow(radius, 14, *placements, **settings), origin=(0, 0, 0))
        task, options = dataclasses.replace(task_in(scene), goal=lambda _: goal), {"agents": agents}
        self.world = Environment(task, options=options)
        self.world.reset(seed, options)
        super().__init__(Member(self.world, agent) for agent in range(agents))

    def together(self, *lines):
        """Each agent's lines begin in the same tick. Returns the report of each one's last action."""
        for agent, own in enumerate(lines):
            self.world.begin_step(agent, *read_batch(batch(*own)), lambda: True)
        reports = {}
        while self.world.running:
            for agent, result in self.world.advance().items():
                reports[agent] = self[agent].remember(decode_step(result))
        return [reports[agent] for agent in range(len(lines))]
