"""Gives a Creepy Freaks network a mix of set-ups for the starter team of four, against which no fixed one gains much.

python -m tools.mix_set_ups RUN/last OUT

A set-up is worth several points of the win, but shows that too late for PPO's critic to learn it. So the network plays
itself from many pairs of set-ups, and a Bayesian regression on where each figure and each two figures stand predicts
who wins. The mix is a softened equilibrium of that prediction. Each round's games are drawn from round the last one.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from freaks_agents.games.creepy_freaks.encoder import SET_UP_PHASES
from freaks_agents.networks.network import NetworkAgent
from freaks_agents.networks.saved import load_agent, locate_agent, read_card, save_agent
from freaks_agents.networks.set_ups import PreparedAgent, SetUps
from freaks_env import Batch, load_game
from freaks_env.core import PLAYING, Doubles, Longs
from freaks_env.games.creepy_freaks.actions import PICK, PLACE

_ROUNDS, _BATCHES, _GAMES = 25, 4, 3000
_TURNS = 20  # then the critic judges, which is quicker and less noisy than the result
_NOISE = 0.4  # of that judgement
_SOFTNESS = 0.005  # a set-up that is worth so much less of the win is e times less likely
_SOFTNESSES_TRIED = (0.006, 0.01, 0.02)
_RAREST = 0.002

_FIGURES, _FILES = 4, 8
_SET_UPS = np.array(list(permutations(range(_FILES), _FIGURES)))
_SINGLES = _FILES * np.arange(_FIGURES) + _SET_UPS  # a feature for each figure on each file
_SQUARES = _FIGURES * _FILES
_PAIRS = np.stack([_SINGLES[:, one] * _SQUARES + _SINGLES[:, other] for one, other in combinations(range(_FIGURES), 2)])
_OWN = np.hstack([_SINGLES, _SQUARES + np.unique(_PAIRS.T, return_inverse=True)[1].reshape(len(_SET_UPS), -1)])
_WIDTH = int(_OWN.max()) + 1  # the features are the first seat's own, the second's, and each pair across the board


def _prior_precision() -> Doubles:
    """What helps one seat mostly helps the other alike. The last feature is a constant."""
    own = np.where(np.arange(_WIDTH) < _SQUARES, 0.02, 0.007)
    spreads, across = np.r_[own, own, [0.009] * _SQUARES**2, 1], np.arange(_SQUARES**2).reshape(_SQUARES, -1)
    mirrored = np.r_[_WIDTH + np.arange(_WIDTH), np.arange(_WIDTH), 2 * _WIDTH + across.T.ravel(), len(spreads) - 1]
    correlation = np.eye(len(spreads)) - 0.7 * np.eye(len(spreads))[mirrored]
    return np.asarray(np.linalg.inv(correlation * np.outer(spreads, spreads)))


def _features(first: Longs, second: Longs) -> sparse.csr_array:
    across = (_SINGLES[first, :, None] * _SQUARES + _SINGLES[second, None]).reshape(len(first), -1)
    constant = np.full((len(first), 1), 2 * _WIDTH + _SQUARES**2)
    columns = np.hstack([_OWN[first], _WIDTH + _OWN[second], 2 * _WIDTH + across, constant])
    return sparse.csr_array((np.ones(columns.size), columns.ravel(), np.arange(0, columns.size + 1, columns.shape[1])))


def _equilibrium(weights: Doubles, softness: float) -> Doubles:
    """Each seat's probability of each set-up, by smoothed fictitious play."""
    own = np.stack([weights[_OWN].sum(axis=1), -weights[_WIDTH + _OWN].sum(axis=1)])
    across, stands = weights[2 * _WIDTH : -1].reshape(_SQUARES, -1), np.eye(_SQUARES)[_SINGLES].sum(axis=1)
    mixes = np.full(own.shape, 1 / len(_SET_UPS))
    for step in range(300):
        first, second = mixes @ stands
        worths = own + np.stack([across @ second, -first @ across]) @ stands.T
        mixes += (softmax(worths / softness, axis=1) - mixes) * 3 / (step + 3)
    return mixes


def _first_seats_shares(agent: NetworkAgent, first: Longs, second: Longs, seed: int) -> Doubles:
    batch = Batch(load_game(agent.game, observation="none"), len(first), seed, copy=False, auto_reset=False)
    batch.reset()
    for figure in range(_FIGURES):
        for set_ups in (first, second):
            if figure < _FIGURES - 1:  # the last is not asked for
                batch.step(np.full(len(first), PICK + figure))
            batch.step(PLACE + _SET_UPS[set_ups, figure])
    while len(rows := np.flatnonzero((batch.states["status"] == PLAYING) & (batch.states["turns"] < _TURNS))):
        batch.step(agent.act(batch, rows), rows)
    return agent.value(batch)[:, 0]


def better_mixes(agent: NetworkAgent, rounds: int) -> Iterator[list[dict[str, float]]]:
    """After each round: for each seat, the probability of each set-up, which is its figures' files from 1."""
    rng, precision = np.random.default_rng(0), _prior_precision()
    evidence, weights = np.zeros((2, len(precision)))
    with ThreadPoolExecutor(2) as threads:
        for _ in range(rounds):
            tried = np.mean([_equilibrium(weights, each) for each in _SOFTNESSES_TRIED], axis=0)
            first, second = (rng.choice(len(mix), (_BATCHES, _GAMES), p=mix / mix.sum()) for mix in tried)
            seeds = rng.integers(2**62, size=_BATCHES).tolist()
            shares = np.concatenate(list(threads.map(_first_seats_shares, [agent] * _BATCHES, first, second, seeds)))
            features = _features(first.ravel(), second.ravel()) / _NOISE
            precision += (features.T @ features).toarray().astype(np.float64)
            evidence += features.T @ (shares - 0.5) / _NOISE
            weights = cho_solve(cho_factor(precision, check_finite=False), evidence, check_finite=False)
            yield [
                {"".join(map(str, _SET_UPS[at] + 1)): round(mix[at], 4) for at in np.flatnonzero(mix >= _RAREST)}
                for mix in _equilibrium(weights, _SOFTNESS)
            ]


def save_with(source: Path, odds: list[dict[str, float]], out: Path) -> None:
    """Saves in `out` the agent of `source` with this mix. It samples its set-ups, and plays on at temperature 0."""
    card = read_card(locate_agent(source))
    game = load_game(card.game, **card.options)
    set_ups = SetUps(
        team=[game.pack.figures[kind].name for kind in game.setup.teams[0, :_FIGURES]], odds=(odds[0], odds[1])
    )
    sampling = {phase.name.lower(): 1.0 for phase in SET_UP_PHASES}
    save_agent(
        out, PreparedAgent(game, load_agent(source, game).network, temperature=sampling, set_ups=set_ups), card.record
    )


if __name__ == "__main__":
    run, folder = map(Path, sys.argv[1:])
    *_, last = better_mixes(load_agent(run, load_game("creepy_freaks"), temperature=0), _ROUNDS)
    save_with(run, last, folder)
