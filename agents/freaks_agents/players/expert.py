"""Search that an agent's policy guides and its value judges, for any game.

The policy names a few candidate actions. Each is tried in the same sampled worlds with the same dice, the policy plays
on for every seat for a few turns, and the critic judges where that leads. The worse candidates are dropped after each
round (sequential halving). The policy's probabilities are a Bayesian prior, so noise alone does not overrule them.

For an agent with no policy, the candidates are its own choice and the actions whose next positions it values most.
"""

from abc import abstractmethod

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.games import tuning_of
from freaks_agents.players.judge import Judge, at_temperature_0
from freaks_agents.players.scratch import Scratch
from freaks_env import Batch
from freaks_env.checks import MAX_SEED, whole_number
from freaks_env.core import PLAYING, AnyGame, Doubles, Flags, Longs

DEFAULT_BUDGET = 200
_MAX_BUDGET = 100_000
_CANDIDATES = 8
_ROUNDS = 3
_FEWEST_WORLDS = 4  # in a round; fewer say nothing of the noise
_ROLLOUTS_AT_ONCE = 1024  # few enough to stay in the processor's cache
_LEAST_SUSPENSE = 0.04  # a game with less is as good as decided, and is left to the policy
_SHARE_PER_NAT = 0.002  # how much worse an action is presumed to be, for each factor of e by which it is less likely
_CRITIC_ERROR = 0.5  # the part of a measured gain that more worlds would not average out, in units of `stakes`
_HOPE = 1.5  # a candidate stays while it is within so many standard deviations of the best


class Expert(Agent):
    """Improves on an agent by looking ahead, from sampled worlds only. Each version of `expert` is a subclass.

    Attributes:
        network: The agent that it rests on, or a trained one's copy at temperature 0.
        budget: How much it may think about a decision.
    """

    is_slow = True

    def __init__(self, game: AnyGame, seed: int | None, network: Agent, budget: int) -> None:
        self.network, self.observation_kind = network, network.observation_kind
        self.budget = whole_number("the expert's budget", budget, 1, _MAX_BUDGET)
        super().__init__(game, seed)

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The expert's action for each of these games, or 0 for one that is over."""
        actions: Longs = self.advantages(batch, rows).argmax(axis=1)
        return actions

    @abstractmethod
    def advantages(self, batch: Batch, rows: Longs) -> Doubles:
        """How much more of the win each action is expected to bring than the network's favourite. A teacher's targets.

        Args:
            batch: Holds the games.
            rows: Which of them, of shape `(n,)`.

        Returns:
            Shape `(n, num_actions)`: 0 for the favourite, and minus infinity for an action that was no candidate.
        """


class ExpertAgent(Expert, trusted=True):
    """Version 0 of the expert, which tries the policy's likeliest actions.

    >>> expert = freaks_agents.make("expert-v0:500", env, network="./run")

    Args:
        game: Any loaded game.
        seed: Fixes the samples.
        network: Any agent that a `Judge` takes. A trained agent's temperature plays no part. It is reseeded.
        budget: At most about how many rollouts to spend on a decision. It spends less when the game is lopsided,
            and none when the policy is sure.
    """

    def __init__(self, game: AnyGame, seed: int | None = None, *, network: Agent, budget: int = DEFAULT_BUDGET) -> None:
        network = at_temperature_0(network)
        self._judge, self._tuning = Judge(network), tuning_of(game)
        self._worlds, self._rollouts = Scratch("none"), Scratch(network.observation_kind)
        super().__init__(game, seed, network, budget)

    def reseed(self, seed: int | None) -> None:
        """Reseeds its network too, from a stream of its own."""
        super().reseed(seed)
        self.network.reseed(int(self.rng.spawn(1)[0].integers(MAX_SEED)))
        if not self.network.is_trusted:  # it may go by how many games a batch has held
            self._worlds, self._rollouts = Scratch("none"), Scratch(self.observation_kind)
            self._judge = Judge(self.network)

    @property
    def is_trusted(self) -> bool:
        """Only if its network is."""
        return super().is_trusted and self.network.is_trusted

    def advantages(self, batch: Batch, rows: Longs) -> Doubles:
        """See `Expert.advantages`."""
        rows = batch.checked_rows(rows)
        policy = self._judge.policy(batch, rows) if self._judge.has_policy else self._preferences(batch, rows)
        seats = batch.latest.current_player[rows]
        candidates = np.argsort(-policy, axis=1, kind="stable")[:, :_CANDIDATES]
        chances = np.take_along_axis(policy, candidates, axis=1)
        is_tried = chances > self._tuning.expert_least_odds * chances[:, :1]
        gains = np.where(is_tried, 0.0, -np.inf)
        doubtful = np.flatnonzero(is_tried.sum(axis=1) > 1)
        share = self._judge.value(batch, rows[doubtful])[np.arange(len(doubtful)), seats[doubtful]]
        suspense = np.zeros(len(rows))
        suspense[doubtful] = 4 * share * (1 - share)  # 1 in an even game of two: with less at stake, less is spent
        doubtful = np.flatnonzero(suspense > _LEAST_SUSPENSE)
        budgets = (self.budget * suspense).astype(np.int64)
        at_once = max(1, _ROUNDS * _ROLLOUTS_AT_ONCE // self.budget)
        for start in range(0, len(doubtful), at_once):
            some = doubtful[start : start + at_once]
            prior = _SHARE_PER_NAT * np.log(np.where(is_tried[some], chances[some] / chances[some, :1], 1))
            gains[some] += self._search(batch, rows[some], budgets[some], candidates[some], is_tried[some], prior)
        advantages = np.full(policy.shape, -np.inf)
        np.put_along_axis(advantages, candidates, gains, axis=1)
        return advantages

    def _preferences(self, batch: Batch, rows: Longs) -> Doubles:
        """In place of a policy: 1 for the agent's own choice, and less for the rest, in the order of their values."""
        is_legal = batch.latest.action_mask[rows] != 0
        odds: Doubles = is_legal.astype(np.float64)
        doubtful = np.flatnonzero(is_legal.sum(axis=1) > 1)
        at_once = max(1, _ROLLOUTS_AT_ONCE // is_legal.sum(axis=1).max(initial=1))
        for start in range(0, len(doubtful), at_once):
            some = doubtful[start : start + at_once]
            actions = np.broadcast_to(np.arange(batch.num_actions), is_legal[some].shape)
            odds[some] *= np.exp(self._try(batch, rows[some], actions, is_legal[some], decisions=0) - 2)
            odds[some, self._own_choices(self._sample(batch, rows[some]), np.arange(len(some)))] = 1
        return odds

    def _own_choices(self, worlds: Batch, rows: Longs) -> Longs:
        return self.network.choose(worlds, rows) if self.network.is_trusted else self.network.act(worlds, rows)

    def _search(
        self, batch: Batch, rows: Longs, budgets: Longs, candidates: Longs, is_in: Flags, prior: Doubles
    ) -> Doubles:
        """Each candidate's expected gain over the first. The last three arguments have a column for each."""
        worlds, total, squares = np.zeros((3, *candidates.shape))
        prior_variance, gains = self._tuning.expert_stakes**2, prior
        for _ in range(_ROUNDS):
            open_roots = np.flatnonzero(is_in[:, 1:].any(axis=1))
            if not len(open_roots):
                break
            counts = np.maximum(_FEWEST_WORLDS, budgets[open_roots] // (_ROUNDS * is_in[open_roots].sum(axis=1)))
            roots = np.repeat(open_roots, counts)
            shares = self._try(batch, rows[roots], candidates[roots], is_in[roots], self._tuning.expert_decisions)
            differences, firsts = (shares - shares[:, :1]) * is_in[roots], np.cumsum(counts) - counts
            worlds[open_roots] += counts[:, None] * is_in[open_roots]
            total[open_roots] += np.add.reduceat(differences, firsts)
            squares[open_roots] += np.add.reduceat(differences**2, firsts)

            mean = total / worlds.clip(1)
            noise = (squares / worlds.clip(1) - mean**2) / (worlds - 1).clip(1) + _CRITIC_ERROR**2 * prior_variance
            trust = prior_variance / (prior_variance + noise)
            gains = prior + trust * (mean - prior)
            is_in = _survivors(is_in, gains, np.sqrt(trust * noise))
        return gains

    def _sample(self, batch: Batch, rows: Longs) -> Batch:
        """A batch whose first games are worlds that fit what the deciders of these know."""
        seats, seed = batch.latest.current_player[rows], int(self.rng.integers(MAX_SEED))
        worlds = self._worlds.batch_for(batch.game, len(rows))
        # The true position is read here alone, and its secrets are replaced at once.
        places, has_dice = np.arange(len(rows)), batch.chance == "sampled"
        worlds.copy_games(batch, rows, places, seen_by=None if has_dice else seats, seed=None if has_dice else seed + 1)
        for field in self._tuning.overlooked:
            worlds.states[field] = 0
        worlds.copy_games(worlds, places, places, seen_by=seats, seed=seed)
        return worlds

    def _try(self, batch: Batch, rows: Longs, candidates: Longs, is_in: Flags, decisions: int) -> Doubles:
        """The decider's share after each candidate that is in and up to so many decisions, in a world for each row."""
        seats, worlds = batch.latest.current_player[rows], self._sample(batch, rows)
        world, _ = np.nonzero(is_in)
        rollouts, every = self._rollouts.batch_for(batch.game, len(world)), np.arange(len(world))
        rollouts.copy_games(worlds, world, every)  # exact copies, so that the candidates meet the same dice
        turns, status = rollouts.states["turns"], rollouts.states["status"]
        last_turn, live = turns[every] + self._tuning.expert_turns, every
        rollouts.step(candidates[is_in], every)
        for _ in range(decisions):
            live = live[(turns[live] < last_turn[live]) & (status[live] == PLAYING)]
            if not len(live):
                break
            rollouts.step(self._own_choices(rollouts, live), live)
        shares = np.zeros(candidates.shape)
        shares[is_in] = self._judge.value(rollouts, every)[every, seats[world]]
        return shares


def _survivors(is_in: Flags, gains: Doubles, deviations: Doubles) -> Flags:
    """The better half of the challengers, less any with no hope. The favourite stays, as the others' yardstick."""
    contending = np.where(is_in, gains, -np.inf)
    places = np.argsort(np.argsort(-contending[:, 1:], axis=1), axis=1)
    has_hope = gains + _HOPE * deviations >= contending.max(axis=1, keepdims=True)
    survivors = is_in.copy()
    survivors[:, 1:] &= has_hope[:, 1:] & (2 * places < is_in[:, 1:].sum(axis=1, keepdims=True))
    return survivors
