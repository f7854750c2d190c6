"""The tasks for several agents. Planners know of each other only what they see and what the chat says."""

import re
from collections import Counter
from collections.abc import Callable, Generator

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError, action, noops, perform
from gymcraft.agents.game import Game, Turn, Turns
from gymcraft.agents.solvers.build import blueprint_of, build_from_ground
from gymcraft.agents.solvers.obtain import obtain
from gymcraft.rules.ids import short
from gymcraft.type_info import (
    ACTION_DROP_ITEM,
    ACTION_SEND_CHAT,
    ACTION_SET_ATTACK_TARGET,
    OBS_CHAT,
)

_PATIENCE = 1200  # ticks of waiting for the others
_WAIT_TICKS = 20
_BUILD_ROUNDS = 3  # another agent may stand in a cell for a while
_CHASE_SECONDS = 2.0  # before it looks for a nearer rival
_OFFER = re.compile(r"(\d{1,4}) ([a-z_]+)")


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
    while rival := next((mob for mob in body.mobs() if mob.entity_id in rivals), None):
        attack = action(ACTION_SET_ATTACK_TARGET, target_entity_id=rival.entity_id)
        yield from perform(game, body.attempt(attack, seconds=_CHASE_SECONDS), "Fight", "the nearest agent")
    return "no other agent is in sight"


def _craft(game: Game, body: Body) -> Turns:
    goal = game.info["goal"]
    recipe = next(iter(body.recipes.craftings(goal["item"])), None)
    needed = Counter(each.choices for each in (recipe.grid if recipe else ()))
    question = "I will craft. What do you have?"
    yield from perform(game, _say(body, question), "Ask", "who has the ingredients")
    yield from _wait(game, body, "for an answer", lambda: bool(_offers(body)))
    offers = _offers(body)
    for choices, count in needed.items():
        for name, item, offered in offers:
            lacking = count - sum(body.inventory.counts[each] for each in choices)
            if item in choices and lacking > 0:
                yield from _fetch(game, body, name, item, min(lacking, offered))
    return (yield from obtain(game, body, goal["item"], goal.get("count", 1)))


def _fetch(game: Game, body: Body, name: str, item: str, count: int) -> Generator[Turn, None, None]:
    def is_dropped() -> bool:
        return any(stack.item.item_id == item for stack in body.dropped_items())

    yield from perform(game, _say(body, f"{name}, please drop {count} {short(item)}."), "Ask", name)
    yield from _wait(game, body, f"for {name}", is_dropped)
    yield from perform(game, skills.collect(body, item), f"Collect {short(item)}", f"from {name}")


def _help(game: Game, body: Body, crafter: str) -> Turns:
    held = ", ".join(f"{count} {short(item)}" for item, count in body.inventory.counts.items())
    yield from perform(game, _say(body, f"I have {held or 'nothing'}."), "Offer", "what it holds")
    asking, done = f"{game.info['agent']}, please drop ", set[tuple[str, int]]()

    def requests() -> list[tuple[str, int]]:
        said = (text for sender, text in _chat(body) if sender == crafter and text.startswith(asking))
        return [
            each for text in said for each in _stacks(body, text.removeprefix(asking)) if each not in done
        ]

    while (yield from _wait(game, body, f"for {crafter}", lambda: bool(requests()))):
        done.add(request := requests()[0])
        yield from perform(game, _drop(body, *request), f"Drop {short(request[0])}", f"for {crafter}")
    return f"{crafter} asks for nothing more"


def _wait(
    game: Game, body: Body, why: str, is_over: Callable[[], bool] = lambda: False
) -> Generator[Turn, None, bool]:
    """False if it runs out of patience. The pauses grow, since each one costs a step."""
    start = body.tick
    while not is_over():
        if (waited := body.tick - start) >= _PATIENCE:
            return False
        yield from perform(game, body.do(*noops(max(_WAIT_TICKS, waited))), "Wait", why)
    return True


def _say(body: Body, text: str) -> Skill[None]:
    return body.do(action(ACTION_SEND_CHAT, message=text))


def _drop(body: Body, item: str, count: int) -> Skill[None]:
    if not (slots := body.inventory.holding(item)):
        raise SkillError(f"it has no {short(item)} to drop")
    return body.do(action(ACTION_DROP_ITEM, slot_id=slots[0].slot_id, count=count))


def _chat(body: Body) -> list[tuple[str, str]]:
    chat = body.observation.get(OBS_CHAT)
    return [(each.sender, each.content) for each in (chat.messages if chat else ())]


def _offers(body: Body) -> list[tuple[str, str, int]]:
    """Who has said that it has how many of which item."""
    said = ((sender, text) for sender, text in _chat(body) if text.startswith("I have "))
    return [(sender, *stack) for sender, text in said for stack in _stacks(body, text)]


def _stacks(body: Body, text: str) -> list[tuple[str, int]]:
    named = ((body.rules.items.get(name), int(count)) for count, name in _OFFER.findall(text))
    return [(item.name, count) for item, count in named if item]
