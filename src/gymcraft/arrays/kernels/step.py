"""The kernel that each thread runs: it steps its worlds, scores them, resets finished ones and observes."""

from gymcraft.arrays._worker_pool import Worker, next_world
from gymcraft.arrays.kernels.action_masks import cache_inventory
from gymcraft.arrays.kernels.actions import begin_step, press_keys, press_mouse_buttons
from gymcraft.arrays.kernels.observations import observe
from gymcraft.arrays.kernels.records import RECIPE, SEEN_ENTITIES, ActionRow, EpisodeRow, WorldBatch
from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.intrinsics import prefetch
from gymcraft.jit.structs import CACHE_LINE, clear
from gymcraft.tasks.kernels.goals import GoalRows, evaluate_goal
from gymcraft.tasks.kernels.scenes import build_scene
from gymcraft.tasks.kernels.seeded_placement import choose_goal_targets, place_on_terrain
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.player.held_items import collect_items
from gymcraft.world.state.records import AGENT, IDLE, NONE
from gymcraft.world.tick import tick_full, tick_physics
from gymcraft.world.worldgen import generate_terrain


@kernel
def _prefetch_next_worlds(batch: WorldBatch, index: int) -> None:
    """Prefetches the next worlds while this one is stepped, each pointer one iteration before its target.

    A batch is larger than a core's cache, so without this a step spends most of its time waiting for memory.
    """
    for line in range(8):
        prefetch(batch.episodes[index + 3], line * CACHE_LINE)
    if index + 2 < batch.count:
        for line in range(3):
            prefetch(batch.episodes[index + 2].world, line * CACHE_LINE)
        prefetch(batch.episodes[index + 2].goal, 0)
    if index + 1 < batch.count:
        w, seen = batch.episodes[index + 1].world, batch.episodes[index + 1].seen
        for entity in range(w.header.entity_count):
            for line in range(7 if entity == AGENT else 4):
                prefetch(w.entities[entity], line * CACHE_LINE)
        for line in range(6):
            prefetch(w.containers, line * CACHE_LINE)
        for line in range(3):
            prefetch(batch.self[index + 1], line * CACHE_LINE)
            prefetch(batch.entities[(index + 1) * SEEN_ENTITIES], line * CACHE_LINE)
        for cell in range(9):
            prefetch(w.blocks, 2 * cell_index(w, seen.x + cell // 3 - 1, seen.y, seen.z + cell % 3 - 1))


@kernel
def _reset_goal(goal: GoalRows, fresh: GoalRows) -> None:
    """Copies only the rows in use, so that the pages of the others are never committed."""
    goal.reached, goal.holding, goal.success, goal.failure, goal.cut_off = 0, 0, False, 0, False
    goal.target, goal.count, goal.plan_count = fresh.target, fresh.count, fresh.plan_count
    for index in range(fresh.count):
        goal.rows[index] = fresh.rows[index]
    for index in range(fresh.plan_count):
        goal.plan[index] = fresh.plan[index]


@kernel
def _restart(batch: WorldBatch, index: int) -> None:
    """Resets a world as `TaskState.start` does, with the same sequence of seeds as the protocol."""
    episode, seed = batch.episodes[index], batch.next_seeds[index]
    w = episode.world
    batch.seed[index], batch.next_seeds[index] = seed, (seed * 1103515245 + 12345) & 0x7FFFFFFF
    build_scene(w, batch.scene, seed)
    _reset_goal(episode.goal, batch.fresh_goal)
    if batch.scene.has_land:
        if not batch.scene.is_copied:
            generate_terrain(w, batch.terrain)
        place_on_terrain(w, batch.scene)
    choose_goal_targets(w, batch.scene, episode.goal)
    evaluate_goal(w, episode.goal, False)
    clear(episode.progress)
    clear(episode.seen)
    cache_inventory(w, episode.seen)
    batch.reward[index], batch.terminated[index], batch.truncated[index] = 0.0, False, False


@kernel
def _has_ended(episode: EpisodeRow) -> bool:
    return episode.goal.success or episode.goal.failure != 0 or episode.world.entities[AGENT].health <= 0


@kernel
def _tick_reward(batch: WorldBatch, episode: EpisodeRow) -> float:
    w, seen, health = episode.world, episode.seen, episode.world.entities[AGENT].health
    changed = cache_inventory(w, seen) or w.header.event_count > 0 or health != seen.health
    seen.health = health
    return evaluate_goal(w, episode.goal, True) if changed or not batch.goal_is_sparse else 0.0


@kernel
def _step(batch: WorldBatch, index: int, action: ActionRow) -> None:
    """In the discrete set a button is pressed once, and the step lasts until digging or eating ends."""
    episode, vocab, reward, ticks = batch.episodes[index], batch.vocab, 0.0, 0
    w, goal = episode.world, episode.goal
    agent = w.entities[AGENT]
    in_mask = (index + 1) * vocab.mask_size - vocab.recipe_count + action.parts[RECIPE]
    # Recipes come last in the masks of both action sets.
    has_item = begin_step(w, vocab, action, batch.action_mask[in_mask] != 0)
    while ticks < batch.ticks_per_step or (vocab.discrete and agent.job.kind != IDLE):
        press_keys(w, action)
        if not vocab.discrete or (ticks == 0 and has_item):
            press_mouse_buttons(episode, vocab, action)
        tick_full(w, True)
        tick_physics(w)
        collect_items(w, agent)
        reward, ticks = reward + _tick_reward(batch, episode), ticks + 1
        if _has_ended(episode) or goal.cut_off or w.header.tick >= batch.max_ticks:
            break
    episode.progress.steps += 1
    at_limit = w.header.tick >= batch.max_ticks or episode.progress.steps >= batch.max_steps
    batch.reward[index], batch.terminated[index] = reward, _has_ended(episode)
    batch.truncated[index] = not _has_ended(episode) and (goal.cut_off or at_limit)


@entry_on_demand
def find_invalid_action(batch: WorldBatch) -> int:
    """The flat index of the first action value that is outside its space, or NONE."""
    vocab = batch.vocab
    for index in range(batch.count):
        for part in range(vocab.choice_count):
            if not 0 <= batch.actions[index * vocab.choice_count + part] < vocab.limits[part]:
                return index * vocab.choice_count + part
    return NONE


@entry_on_demand
def run_worlds(batch: WorldBatch, worker: Worker) -> None:
    vocab = batch.vocab
    while True:
        index = next_world(worker)
        if index == NONE:
            return
        _prefetch_next_worlds(batch, index)
        batch.episodes[index].world.scratch = worker.scratch
        if batch.due[index]:
            _restart(batch, index)
            batch.due[index] = False
        elif batch.stepping:
            for part in range(0 if vocab.discrete else vocab.choice_count):
                worker.action.parts[part] = batch.actions[index * vocab.choice_count + part]
            _step(batch, index, vocab.actions[batch.actions[index]] if vocab.discrete else worker.action)
            batch.due[index] = batch.terminated[index] or batch.truncated[index]
        elif batch.episodes[index].seen.valid:
            continue
        observe(batch, index)
