"""The training loop: stages of PPO, each followed by an evaluation and a checkpoint."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.logger import Logger

from freaks_agents import Agent, AgentError
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.encoders import SHARED
from freaks_agents.networks.saved import BEST, LAST, save_agent
from freaks_agents.sb3 import OneSeatVecEnv
from freaks_agents.seats import seeded_globals
from freaks_env.files import write_atomically, write_document
from freaks_experiments.evaluation import evaluate
from freaks_experiments.reports.curves import draw_curve
from freaks_experiments.training import folder as files
from freaks_experiments.training.checkpoint import Checkpoint, stored_agent
from freaks_experiments.training.config import EXPLOITER, TrainConfig
from freaks_experiments.training.league import AgentMaker, League
from freaks_experiments.training.learner import (
    build_learner,
    limited_threads,
    load_optimiser,
    optimiser_state,
    require_memory,
)
from freaks_experiments.training.tensorboard import StageLog

_FINAL_RATE = 0.05  # of the first learning rate
_EXPLOITERS_KEPT = 2
_DIVERGED = 1e6  # no network that is still learning has a weight so large
_EXPLOITER_AS_AT = 0.6  # the point in the schedules whose learning rate and bonuses a best response gets
_SELECTION, _WEIGHTS, _STAGE, _USERS_FUNCTIONS = range(4)  # streams of the run's seed
_SCORES = ("score", "ci_low", "ci_high", "games", "truncated_games")


class Stage(NamedTuple):
    """The steps between two checkpoints.

    Attributes:
        end: The step at which it ends.
        schedule: The steps over which the learning rate and the bonuses fall: the run's, or those of one extension.
    """

    end: int
    schedule: range


def plan_stages(config: TrainConfig) -> list[Stage]:
    """Up to `checkpoints` stages of whole rollouts for the run as it began, and as many again for each extension."""
    size, stages, done = config.num_envs * config.rollout_steps, [], 0
    for total in (*config.extended_from, config.steps):
        rollouts = max(0, math.ceil(total / size) - done)
        count, schedule = min(config.checkpoints, rollouts), range(done * size, (done + rollouts) * size)
        stages += [Stage((done + rollouts * number // count) * size, schedule) for number in range(1, count + 1)]
        done += rollouts
    return stages


class Trainer:
    """Trains one run. Building one checks every setting, and writes nothing.

    Args:
        config: Resolved settings.
        folder: The run's.
        make_agent: Makes an agent that the settings name, for a game.
        start: The weights to start from, if not random ones.
    """

    def __init__(self, config: TrainConfig, folder: Path, make_agent: AgentMaker, start: Weights | None) -> None:
        self._config, self._folder, self._game = config, folder, config.load_game()
        require_memory(config, self._game)
        self._stages = plan_stages(config)
        tables: tuple[dict[str, Any], ...] = config.tables or (({},) if config.network == SHARED else ())
        self._env = OneSeatVecEnv(self._game, config.num_envs, tables=tables)
        self._teachers = [
            make_agent(config.teacher, encoder.game) for encoder in self._env.encoders if config.has_teacher
        ]
        self._examiners = {name: make_agent(name, self._game) for name in config.eval_opponents}
        with limited_threads(config.threads):
            self._model = build_learner(config, self._env, _seed_from(self._stream(_WEIGHTS)))
        self._model.teacher_name = config.teacher
        self._league = League(config, self._env.tables, make_agent, self._model.policy.architecture)
        if start is not None:
            self._model.policy.load_weights(start)

    def _stream(self, *label: int) -> np.random.Generator:
        return np.random.default_rng([self._config.seed, *label])

    def run(self, progress: Callable[..., None] | None) -> bool:
        """Trains the stages that the claimed folder's checkpoint lacks, and returns whether there were any."""
        with limited_threads(self._config.threads):
            saved = self._restore()
            is_unfinished = saved.stage < len(self._stages)
            while saved.stage < len(self._stages):
                log = StageLog()
                rng = self._stream(_STAGE, saved.stage)
                with seeded_globals(_seed_from(self._stream(_USERS_FUNCTIONS, saved.stage))), self._explaining():
                    self._add_exploiter(saved, rng)
                    self._model.set_logger(Logger(None, [log]))
                    self._learn_stage(saved, rng, progress or (lambda *_: None))
                self._close_stage(saved, rng)
                log.save(self._folder / files.TENSORBOARD, saved.stage)
                saved.save(self._folder / files.CHECKPOINT)
                self._publish(saved)
        return is_unfinished

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except AgentError:
            raise
        except Exception:
            self._require_sane_weights()  # torch fails in many ways on numbers that overflow
            raise

    def _require_sane_weights(self) -> None:
        if not all((abs(array) < _DIVERGED).all() for array in self._model.policy.weights().values()):
            steps = self._model.num_timesteps
            raise files.RunError(f"training diverged by step {steps:,}; try a lower learning_rate") from None

    def _restore(self) -> Checkpoint:
        settings = files.FOLDER.read_plan(self._folder)["digest"]
        path, policy = self._folder / files.CHECKPOINT, self._model.policy
        if not path.exists():
            if (self._folder / LAST).exists():
                raise files.RunError(f"{path}: is missing, so the run cannot go on; its agents are untouched")
            return Checkpoint(settings, pool=[policy.weights()])
        saved = Checkpoint.load(path)
        if saved.settings != settings:
            raise files.RunError(f"{path}: belongs to a run with other settings")
        self._take_up(saved)
        self._publish(saved)
        return saved

    def _take_up(self, saved: Checkpoint) -> None:
        self._model.policy.load_weights(saved.last)
        load_optimiser(self._model.policy, saved.optimiser)
        self._model.num_timesteps = saved.steps

    def _start_games(self, rng: np.random.Generator) -> None:
        """Fresh games and streams, so that a resumed run does just what an unbroken one does."""
        self._model.set_random_seed(_seed_from(rng))
        self._model._last_obs = self._env.reset()
        for teacher in self._teachers:
            teacher.reseed(_seed_from(rng))

    def _add_exploiter(self, saved: Checkpoint, rng: np.random.Generator) -> None:
        """Trains a best response from the learner's own weights, and then puts the learner back as it was."""
        if not self._config.opponents.get(EXPLOITER) or not saved.stage:
            return
        self._league.seat_victim(saved.last)
        self._start_games(rng)
        self._follow_schedules(_EXPLOITER_AS_AT)
        self._model.teacher = None
        self._model.set_logger(Logger(None, []))
        self._model.learn(self._config.exploiter_steps, reset_num_timesteps=False)
        saved.exploiters = [*saved.exploiters, self._model.policy.weights()][-_EXPLOITERS_KEPT:]
        self._take_up(saved)

    def _learn_stage(self, saved: Checkpoint, rng: np.random.Generator, progress: Callable[..., None]) -> None:
        config, model = self._config, self._model
        self._league.seat_opponents(saved)
        self._start_games(rng)
        note = ", ".join(f"{row['score']:.2f} v {row['opponent']}" for row in saved.scores_at(saved.steps))
        end, schedule = self._stages[saved.stage]
        while model.num_timesteps < end:
            self._follow_schedules(schedule.index(model.num_timesteps) / len(schedule))
            model.learn(config.num_envs * config.rollout_steps, reset_num_timesteps=False)
            self._require_sane_weights()
            progress(model.num_timesteps, self._stages[-1].end, note)

    def _follow_schedules(self, done: float) -> None:
        config, model = self._config, self._model
        model.lr_schedule = lambda _: config.learning_rate * (1 - (1 - _FINAL_RATE) * done)
        model.ent_coef = config.entropy + (config.final_entropy - config.entropy) * done
        model.exploration = config.exploration * (1 - done)
        is_imitating = model.num_timesteps < config.imitation_steps
        model.teacher = self._teachers if is_imitating or config.teacher_weight else None
        model.teacher_weight = 0.0 if is_imitating else config.teacher_weight * (1 - done)

    def _close_stage(self, saved: Checkpoint, rng: np.random.Generator) -> None:
        saved.stage, saved.steps = saved.stage + 1, self._model.num_timesteps
        saved.last, saved.optimiser = self._model.policy.weights(), optimiser_state(self._model.policy.optimizer)
        saved.curve += [self._score(self._model.policy.as_agent(), name) for name in self._config.eval_opponents]
        self._model.logger.dump(saved.steps)
        if not saved.best or _mean_score(saved, saved.steps) >= _mean_score(saved, saved.best_steps):
            saved.best, saved.best_steps = saved.last, saved.steps
        if len(saved.pool) == self._config.pool_size:
            del saved.pool[rng.integers(len(saved.pool))]
        saved.pool.append(saved.last)

    def _score(self, agent: Agent, opponent: str) -> dict[str, Any]:
        seed = _seed_from(self._stream(_SELECTION))
        try:
            result = evaluate(self._game, agent, self._examiners[opponent], games=self._config.eval_games, seed=seed)
        except AgentError as error:
            raise AgentError(f"{opponent}: {error}") from error
        self._model.logger.record(f"eval/{opponent}", result.score)
        return {
            "steps": self._model.num_timesteps,
            "opponent": opponent,
            **{key: getattr(result, key) for key in _SCORES},
        }

    def _publish(self, saved: Checkpoint) -> None:
        """Writes all that follows from a checkpoint, so a crash in here is mended by resuming."""
        recipe = self._config.model_dump(mode="json", exclude={"options"})
        for name, weights, steps in ((LAST, saved.last, saved.steps), (BEST, saved.best, saved.best_steps)):
            record = {
                "steps": steps,
                "seed": self._config.seed,
                "imitation_steps": min(steps, self._config.imitation_steps),
                "selection_scores": saved.scores_at(steps),
                "config": recipe,
            }
            save_agent(self._folder / name, stored_agent(self._game, weights, self._model.policy.architecture), record)
        write_document(self._folder / files.CURVE, "curve", files.CURVE_VERSION, {"rows": saved.curve})
        write_atomically(self._folder / files.CURVE_PICTURE, draw_curve(self._game, saved.curve))


def _mean_score(saved: Checkpoint, steps: int) -> float:
    return fmean(row["score"] for row in saved.scores_at(steps))


def _seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**62))
