"""The kernel that each thread runs: it steps its worlds, scores them, resets finished ones and observes."""

from gymcraft.arrays._worker_pool import Worker, claim_worlds
from gymcraft.arrays.kernels.action_masks import cache_inventory
from gymcraft.arrays.kernels.actions import begin_step, press_keys, press_mouse_buttons
from gymcraft.arrays.kernels.observations import observe
from gymcraft.arrays.kernels.prefetch import prefetch_views, prefetch_worlds
from gymcraft.arrays.kernels.records import (
    HAND,
    NOTHING,
    PARTS,
    EpisodeRow,
    WorldBatch,
)
from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.tasks.kernels.goals import copy_goal, count_events, evaluate_goal
from gymcraft.tasks.kernels.scenes import build_scene
from gymcraft.tasks.kernels.seeded_placement import choose_goal_targets, place_agents, place_on_terrain
from gymcraft.world.entities.lifecycle import end_action
from gymcraft.world.player.held_items import empty_furnaces
from gymcraft.world.player.players import player_in_turn
from gymcraft.world.state.records import IDLE, REFUSED
from gymcraft.world.tick import tick
from gymcraft.world.worldgen import generate_terrain

_CACHED_AGENTS = 256  # for each thread; with no more, prefetching costs more than it saves


@kernel
def _restart(batch: WorldBatch, first: int, seed: int) -> None:
    """Resets a world as `TaskState.start` does."""
    w, goal = batch.episodes[first].world, batch.episodes[first].goal
    build_scene(w, batch.scene, seed)
    copy_goal(goal, batch.fresh_goal, 0)
    if batch.scene.has_land:
        if not batch.scene.is_copied:
            generate_terrain(w, batch.terrain)
        place_on_terrain(w, batch.scene)
    place_agents(w, batch.scene)
    choose_goal_targets(w, batch.scene, goal)
    for agent in range(1, batch.agents):
        copy_goal(batch.episodes[first + agent].goal, goal, agent)
    for agent in range(batch.agents):
        index, episode = first + agent, batch.episodes[first + agent]
        episode.body, w.header.players[agent].acting = w.entities[w.header.players[agent].entity], True
        evaluate_goal(w, episode.goal, False)
        clear(episode.progress)
        clear(episode.seen)
        cache_inventory(episode)
        episode.progress.seed, episode.progress.is_active = seed, True
        batch.reward[index], batch.terminated[index], batch.truncated[index] = 0.0, False, False


@entry_on_demand
def is_terminated(episode: EpisodeRow) -> bool:
    return episode.goal.success or episode.goal.failure != 0 or episode.body.health <= 0


@kernel
def _begin_steps(batch: WorldBatch, first: int, worker: Worker) -> None:
    """Reads the agents' actions into `worker.actions`, and applies what happens once a step."""
    w, vocab = batch.episodes[first].world, batch.vocab
    for turn in range(batch.agents):
        agent = player_in_turn(w, turn)
        index, action, episode = first + agent, worker.actions[agent], batch.episodes[first + agent]
        batch.reward[index] = 0.0
        if episode.progress.has_ended:
            continue
        if vocab.discrete:
            action.parts = vocab.actions[batch.actions[index]].parts
        else:
            for part in range(PARTS):
                action.parts[part] = batch.actions[index * PARTS + part]
        has_item = begin_step(episode, vocab, action)
        if vocab.discrete and not has_item:
            action.parts[HAND] = NOTHING


@kernel
def _press(batch: WorldBatch, first: int, worker: Worker, ticks: int) -> None:
    """In the discrete set a button is pressed once, and the step lasts until digging or eating ends."""
    w, vocab = batch.episodes[first].world, batch.vocab
    for turn in range(batch.agents):
        agent = player_in_turn(w, turn)
        action, episode = worker.actions[agent], batch.episodes[first + agent]
        if not episode.progress.has_ended and (ticks < batch.ticks_per_step or episode.body.job.kind != IDLE):
            press_keys(episode.body, action)
            if not vocab.discrete or ticks == 0:
                press_mouse_buttons(episode, vocab, action)


@kernel
def _score_tick(batch: WorldBatch, first: int) -> tuple[bool, bool]:
    """Returns whether any agent's episode goes on, and whether any of those is digging or eating."""
    w, goes_on, is_busy = batch.episodes[first].world, False, False
    for turn in range(batch.agents):
        episode = batch.episodes[first + player_in_turn(w, turn)]
        if not episode.progress.has_ended and episode.body.health > 0:
            empty_furnaces(w, episode.body)
    for index in range(first, first + batch.agents):
        episode = batch.episodes[index]
        if episode.progress.has_ended:
            continue
        seen, health = episode.seen, episode.body.health
        changed = cache_inventory(episode) or w.header.event_count > 0 or health != seen.health
        seen.health = health
        if changed or not batch.goal_is_sparse:
            count_events(w, episode.goal)
            batch.reward[index] += evaluate_goal(w, episode.goal, True)
        if is_terminated(episode) or episode.goal.cut_off:
            episode.progress.has_ended = True
            end_action(episode.body, REFUSED)
        else:
            goes_on, is_busy = True, is_busy or episode.body.job.kind != IDLE
    w.header.event_count = 0
    return goes_on, is_busy


@kernel
def _step(batch: WorldBatch, first: int, worker: Worker) -> bool:
    """Returns whether the world's episode has ended, which it has once every agent's has."""
    w, ticks, goes_on, is_busy = batch.episodes[first].world, 0, True, False
    if batch.agents == 1:
        batch.episodes[first].progress.has_ended = False  # a single env may be stepped past its end
    _begin_steps(batch, first, worker)
    while goes_on and (ticks < batch.ticks_per_step or (batch.vocab.discrete and is_busy)):
        _press(batch, first, worker, ticks)
        tick(w)
        goes_on, is_busy = _score_tick(batch, first)
        goes_on, ticks = goes_on and w.header.tick < batch.max_ticks, ticks + 1
    for index in range(first, first + batch.agents):
        episode = batch.episodes[index]
        episode.progress.steps += 1
        has_ended = not goes_on or episode.progress.steps >= batch.max_steps
        batch.terminated[index] = has_ended and is_terminated(episode)
        batch.truncated[index] = has_ended and not is_terminated(episode)
        episode.progress.is_active = not (has_ended or episode.progress.has_ended)
    return has_ended


@entry_on_demand
def are_actions_valid(batch: WorldBatch) -> bool:
    actions, limits, signs = batch.actions, batch.vocab.limits, 0
    if batch.vocab.discrete:
        for index in range(batch.count):
            signs |= actions[index] | limits[0] - 1 - actions[index]
    else:
        for index in range(batch.count):
            for part in range(PARTS):
                signs |= actions[index * PARTS + part] | limits[part] - 1 - actions[index * PARTS + part]
    return signs >= 0


@kernel
def _advance(batch: WorldBatch, world: int, worker: Worker) -> None:
    first = world * batch.agents
    batch.episodes[first].world.scratch = worker.scratch
    if batch.due[world]:
        seed = batch.next_seeds[world]  # the same sequence as the protocol's
        batch.due[world], batch.next_seeds[world] = False, (seed * 1103515245 + 12345) & 0x7FFFFFFF
        _restart(batch, first, seed)
    elif batch.stepping:
        batch.due[world] = _step(batch, first, worker)


@entry_on_demand
def run_worlds(batch: WorldBatch, worker: Worker) -> None:
    """Steps several worlds and then observes them, so that each part's code stays in the CPU's cache."""
    while claim_worlds(worker):
        start, stop = worker.claim.start, worker.claim.stop
        is_large = batch.count > _CACHED_AGENTS * worker.round.threads
        if is_large:
            prefetch_worlds(batch, start * batch.agents, stop * batch.agents)
        for world in range(start, stop):
            _advance(batch, world, worker)
            if is_large:
                prefetch_views(batch, world * batch.agents, (world + 1) * batch.agents)
        for index in range(start * batch.agents, stop * batch.agents):
            observe(batch, index)
