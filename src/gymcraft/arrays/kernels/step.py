"""The one call that steps a thread's worlds, judges them, restarts the finished ones and observes."""

from gymcraft.arrays._worker_pool import WorkShare, next_world
from gymcraft.arrays.kernels.action_masks import note_inventory
from gymcraft.arrays.kernels.actions import begin_step, press_keys, work_hand
from gymcraft.arrays.kernels.observations import observe
from gymcraft.arrays.kernels.prefetch import fetch_ahead
from gymcraft.arrays.kernels.records import RECIPE, ActionRow, EpisodeRow, WorldBatch
from gymcraft.jit.decorators import entry_on_demand, kernel
from gymcraft.jit.structs import clear
from gymcraft.tasks.kernels.build_scene import build
from gymcraft.tasks.kernels.goal_rows import GoalRows
from gymcraft.tasks.kernels.judge_goal import judge
from gymcraft.tasks.kernels.seeded_placement import aim, settle
from gymcraft.world.full_tick import tick_life
from gymcraft.world.physics_tick import tick_bodies
from gymcraft.world.player.held_items import gather
from gymcraft.world.state.records import AGENT, IDLE, NONE
from gymcraft.world.worldgen import generate


@kernel
def _renew(goal: GoalRows, fresh: GoalRows) -> None:
    """Copies only what is in use, since the rest then takes no memory."""
    goal.reached, goal.holding, goal.success, goal.failure, goal.cut_off = 0, 0, False, 0, False
    goal.target, goal.count, goal.plan_count = fresh.target, fresh.count, fresh.plan_count
    for index in range(fresh.count):
        goal.rows[index] = fresh.rows[index]
    for index in range(fresh.plan_count):
        goal.plan[index] = fresh.plan[index]


@kernel
def _restart(batch: WorldBatch, index: int) -> None:
    """As `TaskState.start` does, and with the protocol's series of seeds."""
    episode, seed = batch.episodes[index], batch.next_seeds[index]
    w = episode.world
    batch.seed[index], batch.next_seeds[index] = seed, (seed * 1103515245 + 12345) & 0x7FFFFFFF
    build(w, batch.scene, seed)
    _renew(episode.goal, batch.fresh_goal)
    if batch.scene.has_land:
        if not batch.scene.is_copied:
            generate(w, batch.terrain)
        settle(w, batch.scene)
    aim(w, batch.scene, episode.goal)
    judge(w, episode.goal, False)
    clear(episode.progress)
    clear(episode.seen)
    note_inventory(w, episode.seen)
    batch.reward[index], batch.terminated[index], batch.truncated[index] = 0.0, False, False


@kernel
def _has_ended(episode: EpisodeRow) -> bool:
    return episode.goal.success or episode.goal.failure != 0 or episode.world.entities[AGENT].health <= 0


@kernel
def _judge(batch: WorldBatch, episode: EpisodeRow) -> float:
    w, seen, health = episode.world, episode.seen, episode.world.entities[AGENT].health
    has_news = note_inventory(w, seen) or w.header.event_count > 0 or health != seen.health
    seen.health = health
    return judge(w, episode.goal, True) if has_news or not batch.goal_is_calm else 0.0


@kernel
def _step(batch: WorldBatch, index: int, action: ActionRow) -> None:
    """In the discrete set the hand acts once, and the step lasts until its dig or meal is over."""
    episode, lexicon, reward, ticks = batch.episodes[index], batch.lexicon, 0.0, 0
    w, goal = episode.world, episode.goal
    agent = w.entities[AGENT]
    in_mask = (index + 1) * lexicon.mask_size - lexicon.recipe_count + action.parts[RECIPE]
    has_item = begin_step(
        w, lexicon, action, batch.action_mask[in_mask] != 0
    )  # recipes come last in both sets
    while ticks < batch.ticks_per_step or (lexicon.discrete and agent.job.kind != IDLE):
        press_keys(w, action)
        if not lexicon.discrete or (ticks == 0 and has_item):
            work_hand(episode, lexicon, action)
        tick_life(w, True)
        tick_bodies(w)
        gather(w, agent)
        reward, ticks = reward + _judge(batch, episode), ticks + 1
        if _has_ended(episode) or goal.cut_off or w.header.tick >= batch.max_ticks:
            break
    episode.progress.steps += 1
    is_late = w.header.tick >= batch.max_ticks or episode.progress.steps >= batch.max_steps
    batch.reward[index], batch.terminated[index] = reward, _has_ended(episode)
    batch.truncated[index] = not _has_ended(episode) and (goal.cut_off or is_late)


@entry_on_demand
def find_bad_number(batch: WorldBatch) -> int:
    """The place of the first number of the actions that is outside its space, or NONE."""
    lexicon = batch.lexicon
    for index in range(batch.count):
        for part in range(lexicon.choice_count):
            if not 0 <= batch.actions[index * lexicon.choice_count + part] < lexicon.limits[part]:
                return index * lexicon.choice_count + part
    return NONE


@entry_on_demand
def run_worlds(batch: WorldBatch, share: WorkShare) -> None:
    lexicon = batch.lexicon
    while True:
        index = next_world(share)
        if index == NONE:
            return
        fetch_ahead(batch, index)
        batch.episodes[index].world.scratch = share.scratch
        if batch.due[index]:
            _restart(batch, index)
            batch.due[index] = False
        elif batch.stepping:
            for part in range(0 if lexicon.discrete else lexicon.choice_count):
                share.action.parts[part] = batch.actions[index * lexicon.choice_count + part]
            _step(batch, index, lexicon.actions[batch.actions[index]] if lexicon.discrete else share.action)
            batch.due[index] = batch.terminated[index] or batch.truncated[index]
        elif batch.episodes[index].seen.valid:
            continue
        observe(batch, index)
