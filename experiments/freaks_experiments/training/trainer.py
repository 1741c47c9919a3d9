"""The training loop: stages of learning, each followed by an evaluation and a checkpoint."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.logger import Logger

from freaks_agents import Agent, AgentError
from freaks_agents.errors import AgentUnavailableError
from freaks_agents.learning.learner import Lesson
from freaks_agents.names import label_of
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.network import NetworkAgent, PPOAgent, Temperature
from freaks_agents.networks.saved import BEST, LAST, save_agent
from freaks_agents.networks.temperatures import steady_temperature
from freaks_agents.seats import seeded_globals
from freaks_env.files import write_atomically, write_document
from freaks_experiments.evaluation import evaluate
from freaks_experiments.reports.curves import draw_curve
from freaks_experiments.training import folder as files
from freaks_experiments.training.checkpoint import Checkpoint
from freaks_experiments.training.config import EXPLOITER, TrainConfig
from freaks_experiments.training.league import AgentMaker, League
from freaks_experiments.training.learner import (
    build_env,
    build_learner,
    limited_threads,
    require_memory,
)
from freaks_experiments.training.tensorboard import StageLog

_FINAL_RATE = 0.05  # of the first learning rate
_EXPLOITERS_KEPT = 2
_EXPLOITER_AS_AT = 0.6  # the point in the schedules whose learning rate and bonuses a best response gets
_SELECTION, _WEIGHTS, _STAGE, _USERS_FUNCTIONS = range(4)  # streams of the run's seed
_SCORES = ("score", "ci_low", "ci_high", "games", "truncated_games")
_LOG = logging.getLogger("freaks_experiments")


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
        if config.has_module and config.hidden_sizes != TrainConfig.model_fields["hidden_sizes"].default:
            _LOG.warning(f"hidden_sizes are for our MLP, and go unused: {config.network} takes network_arguments")
        self._stages, self._temperatures = plan_stages(config), dict[int, Temperature]()
        self._env = build_env(config, self._game)
        self._teachers = [
            make_agent(config.teacher, encoder.game) for encoder in self._env.encoders if config.has_teacher
        ]
        self._examiners = {name: make_agent(name, self._game) for name in config.eval_opponents}
        with limited_threads(1):  # the first weights round by the number of threads
            self._learner = build_learner(config, self._env, _seed_from(self._stream(_WEIGHTS)))
        self._league = League(config, self._env.tables, make_agent, self._learner)
        try:
            if start is not None:
                self._learner.load_weights(start)
        except ValueError as error:
            raise files.RunError(f"init: {config.init} is another network than {config.network}: {error}") from None

    def agent(self) -> Agent:
        """The learner as it stands."""
        return self._learner.agent(self._game, self._learner.weights())

    def _stream(self, *label: int) -> np.random.Generator:
        return np.random.default_rng([self._config.seed, *label])

    def run(self, progress: Callable[..., None] | None) -> bool:
        """Trains the stages that the claimed folder's checkpoint lacks, and returns whether there were any."""
        with limited_threads(self._config.thread_count()):
            saved = self._restore()
            is_unfinished = saved.stage < len(self._stages)
            while saved.stage < len(self._stages):
                rng, logger = self._stream(_STAGE, saved.stage), Logger(None, [log := StageLog()])
                with seeded_globals(_seed_from(self._stream(_USERS_FUNCTIONS, saved.stage))), self._playing():
                    self._add_exploiter(saved, rng)
                    self._learn_stage(saved, rng, logger, progress or (lambda *_: None))
                self._close_stage(saved, rng, logger)
                log.save(self._folder / files.TENSORBOARD, saved.stage)
                saved.save(self._folder / files.CHECKPOINT)
                self._publish(saved)
        return is_unfinished

    @contextmanager
    def _playing(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._require_sane_weights()  # a network fails in many ways on numbers that overflow
            raise
        finally:
            self._learner.stop()

    def _require_sane_weights(self) -> None:
        if self._learner.has_diverged():
            steps = self._learner.steps
            raise files.RunError(f"training diverged by step {steps:,}; try a lower learning_rate") from None

    def _restore(self) -> Checkpoint:
        settings, path = files.FOLDER.read_plan(self._folder)["digest"], self._folder / files.CHECKPOINT
        if not path.exists():
            if (self._folder / LAST).exists():
                raise files.RunError(f"{path}: is missing, so the run cannot go on; its agents are untouched")
            return Checkpoint(settings, pool=[self._learner.weights()])
        saved = Checkpoint.load(path)
        if saved.settings != settings:
            raise files.RunError(f"{path}: belongs to a run with other settings")
        try:
            self._take_up(saved)
        except ValueError as error:
            raise files.RunError(f"{path}: is of another network than {self._config.network}: {error}") from None
        self._publish(saved)
        return saved

    def _take_up(self, saved: Checkpoint) -> None:
        self._learner.load_weights(saved.last)
        self._learner.load_optimiser(saved.optimiser)
        self._learner.steps = saved.steps

    def _start_games(self, rng: np.random.Generator, logger: Logger) -> None:
        """Fresh games and streams, so that a resumed run does just what an unbroken one does."""
        self._learner.start(_seed_from(rng), logger)
        for teacher in self._teachers:
            teacher.reseed(_seed_from(rng))

    def _add_exploiter(self, saved: Checkpoint, rng: np.random.Generator) -> None:
        """Trains a best response from the learner's own weights, and then puts the learner back as it was."""
        if not self._config.opponents.get(EXPLOITER) or not saved.stage:
            return
        self._league.seat_victim(saved.last)
        self._start_games(rng, Logger(None, []))
        lesson = self._lesson(_EXPLOITER_AS_AT)._replace(teachers=())
        while self._learner.steps < saved.steps + self._config.exploiter_steps:
            self._learner.learn(lesson)
        saved.exploiters = [*saved.exploiters, self._learner.weights()][-_EXPLOITERS_KEPT:]
        self._take_up(saved)

    def _learn_stage(
        self, saved: Checkpoint, rng: np.random.Generator, logger: Logger, progress: Callable[..., None]
    ) -> None:
        self._league.seat_opponents(saved)
        self._start_games(rng, logger)
        note = ", ".join(f"{row['score']:.2f} v {row['opponent']}" for row in saved.scores_at(saved.steps))
        (end, schedule), learner = self._stages[saved.stage], self._learner
        while learner.steps < end:
            learner.learn(self._lesson(schedule.index(learner.steps) / len(schedule)))
            self._require_sane_weights()
            progress(learner.steps, self._stages[-1].end, note)

    def _lesson(self, done: float) -> Lesson:
        config = self._config
        is_imitating = self._learner.steps < config.imitation_steps
        return Lesson(
            done,
            learning_rate=config.learning_rate * (1 - (1 - _FINAL_RATE) * done),
            entropy=config.entropy + (config.final_entropy - config.entropy) * done,
            exploration=config.exploration * (1 - done),
            teachers=self._teachers if is_imitating or config.teacher_weight else (),
            teacher_weight=0.0 if is_imitating else config.teacher_weight * (1 - done),
        )

    def _close_stage(self, saved: Checkpoint, rng: np.random.Generator, logger: Logger) -> None:
        saved.stage, saved.steps = saved.stage + 1, self._learner.steps
        saved.last, saved.optimiser = self._learner.weights(), self._learner.optimiser_state()
        for name in self._config.eval_opponents:
            saved.curve.append(row := self._score(self.agent(), name))
            logger.record(f"eval/{row['opponent']}", row["score"])
        logger.dump(saved.steps)
        if not saved.best or _mean_score(saved, saved.steps) >= _mean_score(saved, saved.best_steps):
            saved.best, saved.best_steps = saved.last, saved.steps
        if len(saved.pool) == self._config.pool_size:
            del saved.pool[rng.integers(len(saved.pool))]
        saved.pool.append(saved.last)

    def _score(self, agent: Agent, opponent: str) -> dict[str, Any]:
        seed = _seed_from(self._stream(_SELECTION))
        try:
            result = evaluate(self._game, agent, self._examiners[opponent], games=self._config.eval_games, seed=seed)
        except AgentUnavailableError:
            raise
        except AgentError as error:
            raise AgentError(f"{opponent}: {error}") from error
        return {
            "steps": self._learner.steps,
            "opponent": label_of(opponent),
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
            agent = self._learner.agent(self._game, weights)
            if steps not in self._temperatures:
                self._temperatures[steps] = self._steady_temperature(agent)
            agent.temperature = self._temperatures[steps]
            save_agent(self._folder / name, agent, record)
        write_document(self._folder / files.CURVE, "curve", files.CURVE_VERSION, {"rows": saved.curve})
        write_atomically(self._folder / files.CURVE_PICTURE, draw_curve(self._game, saved.curve))

    def _steady_temperature(self, agent: NetworkAgent) -> Temperature:
        """Found for the network alone, without any appraiser."""
        alone = PPOAgent(agent.game, agent.network) if isinstance(agent, PPOAgent) else agent
        tables = [table.batch.game for table in self._env.tables]
        return steady_temperature(alone, tables, self._config.eval_games, _seed_from(self._stream(_SELECTION)))


def _mean_score(saved: Checkpoint, steps: int) -> float:
    return fmean(row["score"] for row in saved.scores_at(steps))


def _seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**62))
