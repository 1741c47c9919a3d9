"""PPO with an appraiser, which learns beside it by TD(lambda), in self-play games of its own."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from freaks_agents.agent import Agent
from freaks_agents.learning.learner import Learner, Lesson
from freaks_agents.networks.appraiser import APPRAISER, Appraiser, AppraisingAgent, Offers, Positions, appraisal_of
from freaks_agents.networks.appraiser_network import ANCHORS, BIAS, LAST, LINEAR, OWN, POOLED, ROWS, WIDTH
from freaks_agents.networks.architecture import Weights
from freaks_env import Batch, load_game
from freaks_env.core import MAX_PLAYERS, PLAYING, AnyGame, Doubles, Flags, Floats, Kernel, Table, new_records

_LAMBDA = 0.85  # for each round, so that a large table looks as far ahead as a small one
_REPLAYED = 3  # updates learn from each turn, which costs far more to play than to learn from
_BATCH_SIZE, _WEIGHT_DECAY = 1024, 0.01
_FIRST_RATE, _FINAL_RATE = 3e-3, 3e-5


class Samples(NamedTuple):
    """Positions to learn from: `Positions.features` and `is_in`, and each seat's share of the win to aim at."""

    features: Floats
    is_in: Flags
    targets: Floats


class AppraiserModule(nn.Module):
    """The network of `appraiser_network`, in torch."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        weights = torch.randn(ROWS, WIDTH, generator=torch.Generator().manual_seed(seed)) / WIDTH**0.5
        weights[BIAS:] = 0
        weights[LINEAR, :ANCHORS] = 1
        self.appraiser = nn.Parameter(weights)

    def forward(self, features: Tensor, is_in: Tensor) -> Tensor:
        """Scores of the shape of `is_in`, `(n, seats)`. `features` has a row for each seat that is in."""
        first, own, pooled, bias, last, linear = self.appraiser.tensor_split([OWN, POOLED, BIAS, LAST, LINEAR])
        positions, hidden = is_in.nonzero()[:, 0], (features @ first).relu_()
        mean = hidden.new_zeros(len(is_in), WIDTH).index_add_(0, positions, hidden) / is_in.sum(dim=1, keepdim=True)
        second = torch.addmm(torch.addmm(bias, mean, pooled).index_select(0, positions), hidden, own).relu_()
        return hidden.new_full(is_in.shape, -1e4).masked_scatter(is_in, second @ last[0] + features @ linear[0])


@Kernel
def _fill_targets(positions: Positions, ahead: Doubles, targets: Doubles, is_known: Flags) -> None:
    """A position is worth what the next was appraised at, plus lambda times that one's error. NaN is "unknown"."""
    for row in range(len(targets) - 1, -1, -1):
        game, live = positions.games[row], 0
        for seat in range(MAX_PLAYERS):
            live += int(positions.is_in[row, seat])
        is_known[row] = live > 0 and not np.isnan(ahead[game, 0])
        weight = _LAMBDA ** (1 / live) if is_known[row] else 0.0
        for seat in range(MAX_PLAYERS):
            targets[row, seat] = ahead[game, seat] if is_known[row] else 0.0
            error = targets[row, seat] - positions.judged[row, seat]
            ahead[game, seat] = positions.reached[row, seat] + weight * error


class SelfPlay:
    """Games at one table in which one appraiser, and one policy for the decisions that it leaves, have every seat."""

    def __init__(self, game: AnyGame, num_envs: int, rng: np.random.Generator) -> None:
        game = load_game(game, observation="none", reward_mode="win", **appraisal_of(game).options)
        self.batch = Batch(game, num_envs, copy=False, auto_reset=False)
        self.batch.reset(int(rng.integers(2**62)))
        self._note = appraisal_of(game).note_positions
        self._dice, self._last_noted = new_records(Table, 1), np.full(num_envs, -1)
        self._dice["stream"] = rng.integers(2**62)

    def play(self, appraiser: Appraiser, policy: Agent, turns: int) -> Samples:
        """Plays about so many turns."""
        batch, desk, count = self.batch, appraiser.new_desk(), 0
        by_seat = np.dtype(("f8", MAX_PLAYERS))
        kinds = np.int64, by_seat, by_seat, np.dtype(("f4", MAX_PLAYERS * WIDTH)), np.dtype(("?", MAX_PLAYERS))
        positions = Positions(*(np.zeros(turns + batch.num_envs, kind) for kind in kinds))
        while count < turns:
            count = self._note(desk, batch.states, batch.game.setups, self._dice, self._last_noted, positions, count)
            is_on = batch.states["status"] == PLAYING
            rows = np.flatnonzero(is_on)
            worths = appraiser.weigh(batch, rows, Offers.TO_COPIES).worths
            actions = worths.argmax(axis=1)
            if (is_left := worths[np.arange(len(rows)), actions] == -np.inf).any():
                actions[is_left] = policy.choose(batch, rows[is_left])
            batch.step(actions, rows)
            if not is_on.all():
                batch.restart(np.flatnonzero(~is_on))
        targets, is_known = np.zeros((count, MAX_PLAYERS)), np.zeros(count, np.bool_)
        _fill_targets(positions, np.full((batch.num_envs, MAX_PLAYERS), np.nan), targets, is_known)
        known = np.flatnonzero(is_known)
        return Samples(positions.features[known], positions.is_in[known], targets[known].astype(np.float32))


class AppraisingLearner(Learner):
    """Trains a policy as its own learner does, and an appraiser for it. The league's past selves have theirs.

    Args:
        policy: The PPO learner. It learns every kind of decision, though its agents leave some to the appraiser.
        tables: The run's batches. The appraiser has as many games of each kind.
        turns: How many it plays for each update.
        seed: For its first weights.
    """

    def __init__(self, policy: Learner, tables: Sequence[Batch], turns: int, seed: int) -> None:
        appraisal_of(tables[0].game)
        self._policy, self._turns, self._tables = policy, turns, Counter[AnyGame]()
        for batch in tables:
            self._tables[batch.game] += batch.num_envs
        self.module = AppraiserModule(seed)
        self.optimiser = torch.optim.AdamW(self.module.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)

    def start(self, seed: int, log: Logger) -> None:
        """See `Learner.start`."""
        self._policy.start(seed, log)
        self._rng, self._log, self._replay = np.random.default_rng([seed, 1]), log, deque[Samples](maxlen=_REPLAYED)
        self._games = {game: SelfPlay(game, count, self._rng) for game, count in self._tables.items()}

    def stop(self) -> None:
        """See `Learner.stop`."""
        self._policy.stop()

    def learn(self, lesson: Lesson) -> None:
        """See `Learner.learn`."""
        weights, played = self._policy.weights(), []
        for game, games in self._games.items():
            turns = self._turns * self._tables[game] // self._tables.total() + 1
            played.append(
                games.play(Appraiser(game, super().weights()[APPRAISER]), self._policy.agent(game, weights), turns)
            )
        self._replay.append(Samples(*map(np.concatenate, zip(*played, strict=True))))
        self.optimiser.param_groups[0]["lr"] = _FINAL_RATE + (_FIRST_RATE - _FINAL_RATE) * (1 - lesson.done) ** 2
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # more would be no faster, and would round otherwise
        try:
            losses = [self._fit(samples) for samples in self._replay if len(samples.targets)]
        finally:
            torch.set_num_threads(threads)
        self._log.record("train/appraiser_loss", losses[-1] if losses else 0.0)
        self._policy.steps = self.steps
        self._policy.learn(lesson)
        self.steps = self._policy.steps

    def _fit(self, samples: Samples) -> float:
        features, count, losses = samples.features.reshape(-1, MAX_PLAYERS, WIDTH), len(samples.targets), []
        for chosen in np.array_split(self._rng.permutation(count), max(1, count // _BATCH_SIZE)):
            positions, seats = np.nonzero(is_in := samples.is_in[chosen])
            scores = self.module(torch.from_numpy(features[chosen[positions], seats]), torch.from_numpy(is_in))
            loss = nn.functional.cross_entropy(scores, torch.from_numpy(samples.targets[chosen]))
            self.optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimiser.step()
            losses.append(loss.item())
        return float(np.mean(losses))

    def agent(self, game: AnyGame, weights: Weights, temperature: float = 0.0) -> AppraisingAgent:
        """See `Learner.agent`."""
        network = self._policy.agent(game, _split(weights)[0]).network
        return AppraisingAgent(game, network, temperature=temperature, appraiser=weights[APPRAISER])

    def weights(self) -> Weights:
        """The policy's and the appraiser's."""
        return {**self._policy.weights(), **super().weights()}

    def load_weights(self, weights: Weights) -> None:
        """See `Learner.load_weights`. If they hold no appraiser, this one stays."""
        policy, appraiser = _split(weights)
        self._policy.load_weights(policy)
        super().load_weights(appraiser or super().weights())

    def has_diverged(self) -> bool:
        """Whether either has."""
        return self._policy.has_diverged() or super().has_diverged()

    def optimiser_state(self) -> Weights:
        """Of both optimisers."""
        own = {f"{APPRAISER}:{name}": array for name, array in super().optimiser_state().items()}
        return {**self._policy.optimiser_state(), **own}

    def load_optimiser(self, arrays: Weights) -> None:
        """Restores `optimiser_state`."""
        policy, appraiser = _split(arrays)
        self._policy.load_optimiser(policy)
        super().load_optimiser({name.partition(":")[2]: array for name, array in appraiser.items()})


def _split(arrays: Weights) -> tuple[Weights, Weights]:
    """The policy's, and the appraiser's."""
    own = {name: array for name, array in arrays.items() if name.partition(":")[0] == APPRAISER}
    return {name: array for name, array in arrays.items() if name not in own}, own
