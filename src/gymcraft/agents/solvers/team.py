"""The tasks for several agents. Planners know of each other only what they see and what the chat says."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from itertools import chain

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, action, noops, perform
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.planning.recipe_index import Mining
from gymcraft.agents.solvers.build import blueprint_of, build_from_ground
from gymcraft.agents.solvers.obtain import FOR_THE_GOAL, acquire
from gymcraft.rules.ids import short
from gymcraft.type_info import (
    ACTION_DROP_ITEM,
    ACTION_SEND_CHAT,
    ACTION_SET_ATTACK_TARGET,
    OBS_CHAT,
)

_PATIENCE = 3600  # ticks of waiting for the others
_PATIENCE_FOR_A_DROP = 300  # an agent may have named an item that it does not have
_SHORTEST_PAUSE, _LONGEST_PAUSE = 20, 60
_BUILD_ROUNDS = 3  # another agent may stand in a cell for a while
_CHASE_SECONDS = 2.0  # before it looks for a nearer rival
_AGENT_NAME = re.compile(r"agent_\d+")


def build_together(game: Game, body: Body) -> Turns:
    """Places the blocks of the materials that it holds, and leaves the rest to the others."""
    held = (yield from perform(game, skills.check_inventory(body), "Look around")).counts
    items, blocks = body.rules.items, body.rules.blocks
    blueprint = blueprint_of(game)
    left = {cell: block for cell, block in blueprint.items() if held[items[blocks[block].item].name]}
    for _ in range(_BUILD_ROUNDS):
        yield from build_from_ground(game, body, left, list(blueprint))
    if left:
        return f"{len(left)} of its blocks cannot be placed"
    yield from _wait(game, body, "for the others' blocks")
    return "has placed its blocks, but the others have not"


def craft_together(game: Game, body: Body) -> Turns:
    """The first agent crafts. The others say what they have, and drop what it asks for."""
    crafter = next(iter(game.info["agents"]))
    yield from perform(game, skills.check_inventory(body), "Look around")
    return (yield from (_craft(game, body) if game.info["agent"] == crafter else _help(game, body, crafter)))


def outlast(game: Game, body: Body) -> Turns:
    rivals = set(game.info["agents"].values())
    while in_sight := [mob for mob in body.mobs() if mob.entity_id in rivals]:
        # Ties go by position, since ids follow the agents' names and would favour some of them.
        rival = min(in_sight, key=lambda mob: (round(mob.distance, 3), mob.x, mob.z))
        attack = action(ACTION_SET_ATTACK_TARGET, target_entity_id=rival.entity_id)
        yield from perform(
            game,
            body.attempt(attack, seconds=_CHASE_SECONDS),
            "Fight the nearest agent",
            "to be the last one alive",
        )
    return "no other agent is in sight"


def _craft(game: Game, body: Body) -> Turns:
    goal = game.info["goal"]
    recipe = next(iter(body.recipes.craftings(goal["item"])), None)
    needed = Counter(each.choices for each in (recipe.grid if recipe else ()))
    ingredients = [item for choices in needed for item in choices]

    def offers(items: Iterable[str]) -> list[tuple[str, str]]:
        heard = _heard(game, body)
        return [(sender, item) for item in items for sender, text in heard if _mentions(text, item)]

    yield from perform(
        game, _say(body, "I will craft. What do you have?"), "Ask the others", "to find the ingredients"
    )
    yield from _wait(game, body, "for an answer", lambda: bool(offers(ingredients)))
    for choices, count in needed.items():
        for name, item in dict.fromkeys(offers(choices)):
            if sum(body.inventory.counts[each] for each in choices) < count:
                yield from _fetch(game, body, name, item)
    for choices, count in needed.items():
        if sum(body.inventory.counts[each] for each in choices) < count:
            yield from _gather(game, body, choices, count)
    yield from perform(game, skills.craft(body, goal["item"]), f"Craft {short(goal['item'])}", FOR_THE_GOAL)
    return f"holds {short(goal['item'])}"


def _gather(game: Game, body: Body, choices: tuple[str, ...], count: int) -> Generator[Turn, None, None]:
    """Gets the one of `choices` that the most blocks in sight would drop."""
    blocks = {
        item: [each.block for each in body.recipes.sources(item) if isinstance(each, Mining)]
        for item in choices
    }
    yield from perform(game, skills.watch(body, chain(*blocks.values())), "Look around")
    item = max(choices, key=lambda item: sum(map(body.memory.count, blocks[item])))
    yield from acquire(game, body, item, count, "for an ingredient of the goal")


def _fetch(game: Game, body: Body, name: str, item: str) -> Generator[Turn, None, None]:
    def dropped() -> list[int]:
        return [stack.entity_id for stack in body.dropped_items() if stack.item.item_id == item]

    yield from perform(
        game, _say(body, f"{name}, please drop your {short(item)}."), f"Ask {name}", f"for its {short(item)}"
    )
    if (yield from _wait(game, body, f"for {name}", lambda: bool(dropped()), _PATIENCE_FOR_A_DROP)):
        yield from perform(game, skills.collect(body, item), f"Collect {short(item)}", f"from {name}")


def _help(game: Game, body: Body, crafter: str) -> Turns:
    held = ", ".join(f"{count} {short(item)}" for item, count in body.inventory.counts.items())
    yield from perform(
        game,
        _say(body, f"I have {held or 'nothing'}."),
        "Say what it holds",
        f"so that {crafter} can ask for it",
    )

    def wanted() -> list[str]:
        said = [text for sender, text in _heard(game, body) if sender == crafter]
        return [item for item in body.inventory.counts if any(_mentions(text, item) for text in said)]

    while (yield from _wait(game, body, f"for {crafter}", lambda: bool(wanted()))):
        item = wanted()[0]
        drop = action(ACTION_DROP_ITEM, slot_id=body.inventory.holding(item)[0].slot_id)
        yield from perform(game, body.do(drop), f"Drop {short(item)}", f"for {crafter}")
    return f"{crafter} asks for nothing more"


def _wait(
    game: Game, body: Body, why: str, is_over: Callable[[], bool] = lambda: False, patience: int = _PATIENCE
) -> Generator[Turn, None, bool]:
    """False if it runs out of patience. The pauses grow, since each one costs a step."""
    start = body.tick
    while not is_over():
        if (waited := body.tick - start) >= patience:
            return False
        pause = min(max(_SHORTEST_PAUSE, waited), _LONGEST_PAUSE)
        yield from perform(game, body.do(*noops(pause)), "Wait", why)
    return True


def _say(body: Body, text: str) -> Skill[None]:
    return body.do(action(ACTION_SEND_CHAT, message=text))


def _heard(game: Game, body: Body) -> list[tuple[str, str]]:
    """The sender and text of the others' messages, without those that name only somebody else."""
    chat, own_name, heard = body.observation.get(OBS_CHAT), game.info["agent"], []
    for message in chat.messages if chat else ():
        named = set(_AGENT_NAME.findall(message.content)) - {message.sender}
        if message.sender != own_name and (not named or own_name in named):
            heard.append((message.sender, message.content))
    return heard


def _mentions(text: str, item: str) -> bool:
    return short(item) in text.lower().replace(" ", "_")
