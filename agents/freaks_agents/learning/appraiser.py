"""Trains an appraiser by TD(lambda), in self-play games of its own, beside PPO."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from freaks_agents.networks.appraiser import Appraiser, Positions, appraisal_of
from freaks_agents.networks.appraiser_network import ANCHORS, BIAS, LAST, LINEAR, OWN, POOLED, ROWS, WIDTH
from freaks_agents.players.scripted import HeuristicAgent
from freaks_env import Batch, load_game
from freaks_env.core import MAX_PLAYERS, PLAYING, AnyGame, Doubles, Flags, Floats, Kernel, Table, new_records

_LAMBDA = 0.85  # for each round, so that a large table looks as far ahead as a small one
_BATCH_SIZE, _WEIGHT_DECAY = 1024, 0.01
_FIRST_RATE, _FINAL_RATE = 3e-3, 3e-5


class AppraiserModule(nn.Module):
    """The network of `appraiser_network`, in torch."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        weights = torch.randn(ROWS, WIDTH, generator=torch.Generator().manual_seed(seed)) / WIDTH**0.5
        weights[BIAS:] = 0
        weights[LINEAR, :ANCHORS] = 1
        self.weights = nn.Parameter(weights)

    def forward(self, features: Tensor, is_in: Tensor) -> Tensor:
        """Scores of the shape of `is_in`, `(n, seats)`. `features` has a row for each seat that is in."""
        first, own, pooled, bias, last, linear = self.weights.tensor_split([OWN, POOLED, BIAS, LAST, LINEAR])
        positions, hidden = is_in.nonzero()[:, 0], (features @ first).relu_()
        mean = hidden.new_zeros(len(is_in), WIDTH).index_add_(0, positions, hidden) / is_in.sum(dim=1, keepdim=True)
        second = torch.addmm(torch.addmm(bias, mean, pooled).index_select(0, positions), hidden, own).relu_()
        return hidden.new_full(is_in.shape, -1e4).masked_scatter(is_in, second @ last[0] + features @ linear[0])


@Kernel
def _fill_targets(positions: Positions, ahead: Doubles, targets: Doubles, is_known: Flags) -> None:
    """A position is worth what the next was appraised at, plus lambda times that one's error. NaN is "not yet known"."""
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
    """Games at one table in which an appraiser has every seat. The heuristic takes the decisions that it leaves."""

    def __init__(self, game: AnyGame, num_envs: int, rng: np.random.Generator) -> None:
        game = load_game(game, observation="none", reward_mode="win")
        self.batch = Batch(game, num_envs, copy=False, auto_reset=False)
        self.batch.reset(int(rng.integers(2**62)))
        self._heuristic, self._note = HeuristicAgent(game, int(rng.integers(2**62))), appraisal_of(game).note_positions
        self._dice, self._last_noted = new_records(Table, 1), np.full(num_envs, -1)
        self._dice["stream"] = rng.integers(2**62)

    def play(self, appraiser: Appraiser, turns: int) -> tuple[Floats, Flags, Floats]:
        """Plays about so many turns. Returns their features, who was in, and the shares of the win to learn."""
        batch, desk, count = self.batch, appraiser.new_desk(), 0
        by_seat = np.dtype(("f8", MAX_PLAYERS))
        kinds = np.int64, by_seat, by_seat, np.dtype(("f4", MAX_PLAYERS * WIDTH)), np.dtype(("?", MAX_PLAYERS))
        positions = Positions(*(np.zeros(turns + batch.num_envs, kind) for kind in kinds))
        while count < turns:
            count = self._note(desk, batch.states, batch.game.setups, self._dice, self._last_noted, positions, count)
            is_on = batch.states["status"] == PLAYING
            rows = np.flatnonzero(is_on)
            worths = appraiser.weigh(batch, rows).worths
            actions = worths.argmax(axis=1)
            is_left = worths[np.arange(len(rows)), actions] == -np.inf
            actions[is_left] = self._heuristic.choose(batch, rows[is_left])
            batch.step(actions, rows)
            if not is_on.all():
                batch.restart(np.flatnonzero(~is_on))
        targets, is_known = np.zeros((count, MAX_PLAYERS)), np.zeros(count, np.bool_)
        _fill_targets(positions, np.full((batch.num_envs, MAX_PLAYERS), np.nan), targets, is_known)
        known = np.flatnonzero(is_known)
        return positions.features[known], positions.is_in[known], targets[known].astype(np.float32)


class AppraiserTrainer:
    """Teaches one appraiser to judge some tables.

    Args:
        tables: Each game, and how many of it are played at once.
        seed: For the first weights.

    Attributes:
        module: What is trained.
        optimiser: Of its weights.
    """

    def __init__(self, tables: Sequence[tuple[AnyGame, int]], seed: int) -> None:
        appraisal_of(tables[0][0])
        self._tables, self.module = tables, AppraiserModule(seed)
        self.optimiser = torch.optim.AdamW(self.module.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)

    def start(self, seed: int) -> None:
        """Starts fresh games and random streams."""
        self._rng = np.random.default_rng(seed)
        self._games = [SelfPlay(game, count, self._rng) for game, count in self._tables]

    def learn(self, turns: int, done: float) -> float:
        """Plays about so many turns and learns from them, with `done` of the run behind it. Returns the mean loss."""
        appraiser = Appraiser(self._tables[0][0], self.module.weights.detach().numpy())
        each = turns / sum(count for _, count in self._tables)
        played = [games.play(appraiser, int(each * games.batch.num_envs) + 1) for games in self._games]
        features, is_in, targets = map(np.concatenate, zip(*played, strict=True))
        features, rows = features.reshape(-1, WIDTH), np.arange(is_in.size).reshape(is_in.shape)
        self.optimiser.param_groups[0]["lr"] = _FINAL_RATE + (_FIRST_RATE - _FINAL_RATE) * (1 - done) ** 2
        losses = []
        for chosen in np.array_split(self._rng.permutation(len(is_in)), max(1, len(is_in) // _BATCH_SIZE)):
            scores = self.module(torch.from_numpy(features[rows[chosen][is_in[chosen]]]), torch.from_numpy(is_in[chosen]))
            loss = nn.functional.cross_entropy(scores, torch.from_numpy(targets[chosen]))
            self.optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimiser.step()
            losses.append(loss.item())
        return float(np.mean(losses))
