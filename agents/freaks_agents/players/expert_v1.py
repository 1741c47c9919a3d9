"""Search over whole turns, guided by any agent that has a value.

The policy nominates actions, and the value nominates whole lines. The candidates are played out in rounds, each wider
and deeper than the last, and those that fall behind are dropped. What the agent first thought of a candidate is a
Bayesian prior, so noise alone does not overrule it.
"""

from typing import NamedTuple

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.games import tuning_of
from freaks_agents.players.expert import DEFAULT_BUDGET, Expert
from freaks_agents.players.guide import Guide
from freaks_agents.players.td_lines import MAX_DEPTH
from freaks_agents.players.td_look_ahead import NO_ACTION
from freaks_agents.seats import require_fit
from freaks_env import CHANCE, Batch
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Doubles, Flags, Longs

_GAMES_AT_ONCE = 256
_MOST_ACTIONS = 6  # that a policy nominates
_MOST_LINES = 16  # that a value nominates, where there is no policy
_LEAST_LEAD = 0.01  # of the win, by which a line must seem to beat a policy's favourite to be a candidate
_MOST_NATS = 12.0  # past this, a policy's odds say no more of how bad an action is
_JUDGE_ERROR = 0.5  # the part of a measured gain that no samples would average out, in units of `stakes`
_HOPE = 1.5  # a candidate stays while it is within so many standard deviations of the best
_LEAST_SUSPENSE = 0.02
_TIE = 1e-9


class Candidates(NamedTuple):
    """A row for each game, and a column for each candidate. The agent's own favourite comes first.

    Attributes:
        plans: The decider's actions, and then `NO_ACTION`.
        priors: The gain over the favourite to presume; or minus infinity, where there is no candidate.
        suspense: One column, which is 1 in an even game of two, and near 0 in a game that is as good as decided.
    """

    plans: Longs
    priors: Doubles
    suspense: Doubles


class TurnExpert(Expert, trusted=True):
    """Version 1 of the expert, which tries whole turns: `freaks_agents.make("expert", env)`.

    >>> expert = freaks_agents.make("expert:1600", env, network="./run")

    Args:
        game: Any loaded game.
        seed: Fixes the samples.
        network: Any agent that a `Judge` takes. A trained agent's temperature plays no part. It is reseeded.
        budget: How much it may think about a decision. It spends less when the game is lopsided or the choice is clear.
        opponent: Who is expected to play the other seats, if not the network. It is reseeded.
        critic: An agent whose value is averaged with the network's, so that their errors partly cancel. It is reseeded.
    """

    def __init__(
        self,
        game: AnyGame,
        seed: int | None = None,
        *,
        network: Agent,
        budget: int = DEFAULT_BUDGET,
        opponent: Agent | None = None,
        critic: Agent | None = None,
    ) -> None:
        self._guide, self._effort = Guide(game, network, opponent, critic), tuning_of(game).expert
        self._overruling = np.ones((max(game.phases) + 1, game.num_actions), bool)
        for phase, actions in self._effort.overruling.items():
            self._overruling[phase] = np.isin(np.arange(game.num_actions), actions)
        super().__init__(game, seed, self._guide.agent, budget)
        self._rollouts = self._effort.rollouts * self.budget / DEFAULT_BUDGET / self._guide.cost

    def reseed(self, seed: int | None) -> None:
        """Reseeds its network too, from a stream of its own."""
        super().reseed(seed)
        self._guide.reseed(self.rng.spawn(1)[0])

    @property
    def is_trusted(self) -> bool:
        """Only if the agents that it rests on are."""
        return super().is_trusted and self._guide.is_trusted

    def advantages(self, batch: Batch, rows: Longs) -> Doubles:
        """See `Expert.advantages`."""
        rows, is_legal = self._legal_actions(batch, rows)
        may_overrule = is_legal & self._overruling[batch.states["phase"][rows]]
        advantages, has_choice = np.where(is_legal, 0.0, -np.inf), is_legal.sum(axis=1) > 1
        advantages[has_choice] = -np.inf
        if len(left := np.flatnonzero(has_choice & ~may_overrule.any(axis=1))):
            advantages[left, self._guide.own_choices(batch, rows[left])] = 0
        doubtful = np.flatnonzero(has_choice & may_overrule.any(axis=1))
        for start in range(0, len(doubtful), _GAMES_AT_ONCE):
            some = doubtful[start : start + _GAMES_AT_ONCE]
            candidates = self._nominate(batch, rows[some])
            actions = candidates.plans[:, :, 0]
            candidates.priors[~may_overrule[some[:, None], actions] & (actions != actions[:, :1])] = -np.inf
            gains = self._search(batch, rows[some], candidates)
            np.maximum.at(advantages, (some[:, None], actions), gains)
            advantages[some] -= advantages[some, actions[:, 0]][:, None]
        return advantages

    def action_values(self, batch: Batch, rows: Longs) -> Doubles:
        """The decider's expected share of the win after each legal action, if the network plays on.

        Every action is played out as far as the others, in the same worlds and with the same dice, and no prior
        weighs in. So this costs more than `choose` where there are many actions, and its best may be another.

        Args:
            batch: Holds the games.
            rows: Which of them, of shape `(n,)`.

        Returns:
            Shape `(n, num_actions)`, with NaN for an illegal action.
        """
        rows, is_legal = self._legal_actions(batch, rows)
        (games, actions), values, stage = np.nonzero(is_legal), np.full(is_legal.shape, np.nan), 0
        while 4 * self._round(stage + 1)[0] <= self._rollouts:
            stage += 1
        seeds = self.rng.integers(MAX_SEED, size=len(rows))[games]
        values[is_legal] = self._guide.play_out(batch, rows[games], actions[:, None], seeds, *self._round(stage))[0]
        return values

    def _legal_actions(self, batch: Batch, rows: Longs) -> tuple[Longs, Flags]:
        require_fit(self, batch.game)
        rows, latest = batch.checked_rows(rows), batch.latest
        return rows, (latest.action_mask[rows] != 0) & (latest.current_player[rows, None] != CHANCE)

    def _round(self, stage: int) -> tuple[int, int]:
        """The rollouts of each candidate in a round, and their turns."""
        effort = self._effort
        room = min(effort.room, max(1, int(self._rollouts / 2))) * effort.widening**stage
        return room, min(1 + stage, effort.turns)

    def _nominate(self, batch: Batch, rows: Longs) -> Candidates:
        """The policy's likeliest actions, and then the lines that look better to the value, or with no policy near."""
        effort, guide, games = self._effort, self._guide, np.arange(len(rows))[:, None]
        actions, nats = guide.likeliest(batch, rows, _MOST_ACTIONS)
        likely = np.full((*actions.shape, MAX_DEPTH), NO_ACTION)
        likely[:, :, 0] = actions
        is_likely = nats[games, actions] <= effort.nats
        likely[~is_likely] = NO_ACTION
        most = effort.lines if guide.has_policy else _MOST_LINES
        lines, shares, own = guide.best_lines(batch, rows, likely, most, self.rng)
        plans, leads = np.concatenate([likely, lines], axis=1), shares - own[:, None]
        suspense = (4 * own * (1 - own)).clip(_LEAST_SUSPENSE)[:, None]
        if guide.has_policy:
            against = nats[games, plans[:, :, 0]].clip(0, _MOST_NATS)
            priors = -effort.share_per_nat * suspense * against
            is_in = np.concatenate([is_likely, leads > _LEAST_LEAD], axis=1)
        else:
            priors = np.concatenate([np.zeros(actions.shape), leads], axis=1)
            is_in = np.concatenate([is_likely, leads > -2 * effort.stakes], axis=1)
        return Candidates(plans, np.where(is_in, priors, -np.inf), suspense)

    def _search(self, batch: Batch, rows: Longs, candidates: Candidates) -> Doubles:
        """Each candidate's gain, from a level of no meaning. One that was dropped stays as far behind as it was."""
        (plans, gains, suspense), is_in = candidates, candidates.priors > -np.inf
        priors, stakes = np.where(is_in, gains, 0), self._effort.stakes * np.sqrt(suspense)
        means, taken = np.zeros(is_in.shape), 0
        left, stage = self._rollouts * np.sqrt(suspense), 0
        while (is_in.sum(axis=1) > 1).any():
            room, turns = self._round(stage)
            # Half is kept for a later round, if one would fit.
            places = np.where(left >= 4 * self._round(stage + 1)[0], left / 2, left) // room
            is_in = _survivors(is_in, plans[:, :, 0], gains, means if stage else None, places.clip(0 if stage else 2))
            games = np.nonzero(is_in)[0]
            if not len(games):
                break
            seeds = self.rng.integers(MAX_SEED, size=len(rows))[games]
            found, variances = self._guide.play_out(batch, rows[games], plans[is_in], seeds, room, turns)
            counts, taken, stage = is_in.sum(axis=1, keepdims=True), taken + room, stage + 1
            means[is_in] += (found - means[is_in]) * room / taken
            left -= counts * room

            variance = np.bincount(games, variances, len(rows))[:, None] / (counts - 1).clip(1)
            noise = 2 * variance / taken + (_JUDGE_ERROR * stakes) ** 2
            trust = stakes**2 / (stakes**2 + noise)
            judged = np.where(is_in, priors + trust * (means - priors), -np.inf)
            best = np.where(counts > 0, judged.max(axis=1, keepdims=True), 0)
            gains = np.where(is_in, judged - best, gains - gains.max(axis=1, keepdims=True) - _TIE * (counts > 0))
            is_in &= gains >= -_HOPE * np.sqrt(trust * noise)
        return gains


def _survivors(is_in: Flags, actions: Longs, gains: Doubles, means: Doubles | None, places: Doubles) -> Flags:
    """The best candidates of each game, for so many places; or none, if those all begin with the same action."""
    ranks = np.argsort(np.argsort(-np.where(is_in, gains, -np.inf), axis=1, kind="stable"), axis=1)
    is_ahead = is_in[:, None, :] & (ranks[:, None, :] < ranks[:, :, None])
    if means is not None:  # two orders of the same moves fare exactly alike, and need one place
        is_in = is_in & ~(is_ahead & (abs(means[:, None, :] - means[:, :, None]) < _TIE)).any(axis=2)
    is_in = is_in & ((is_ahead & is_in[:, None, :]).sum(axis=2) < places)
    survivors: Flags = is_in & (is_in & (actions != actions[ranks == 0][:, None])).any(axis=1, keepdims=True)
    return survivors
