"""PPO as the trainer's `Learner`."""

from stable_baselines3.common.logger import Logger

from freaks_agents.learning.learner import Learner, Lesson
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.network import PPOAgent
from freaks_agents.sb3 import LeanPPO
from freaks_env.core import AnyGame


class PPOLearner(Learner):
    """Trains a `LeanPPO` one rollout at a time."""

    def __init__(self, model: LeanPPO) -> None:
        self._model, self.module, self.optimiser = model, model.policy.module, model.policy.optimizer

    def start(self, seed: int, log: Logger) -> None:
        """See `Learner.start`."""
        self.stop()
        self._model.set_logger(log)
        self._model.set_random_seed(seed)
        self._model._last_obs = self._model.env.reset()

    def stop(self) -> None:
        """See `Learner.stop`."""
        self._model.end_forks()

    def learn(self, lesson: Lesson) -> None:
        """See `Learner.learn`."""
        model = self._model
        model.lr_schedule = lambda _: lesson.learning_rate
        model.ent_coef, model.exploration = lesson.entropy, lesson.exploration
        model.teacher, model.teacher_weight = lesson.teachers or None, lesson.teacher_weight
        model.num_timesteps = self.steps
        try:
            model.learn(model.n_envs * model.n_steps, reset_num_timesteps=False)
        finally:
            self.steps = model.num_timesteps

    def agent(self, game: AnyGame, weights: Weights, temperature: float = 0.0) -> PPOAgent:
        """See `Learner.agent`."""
        return PPOAgent(game, self._model.policy.network_of(weights), temperature=temperature)

    def load_weights(self, weights: Weights) -> None:
        """See `Learner.load_weights`."""
        self._model.policy.load_weights(weights)
