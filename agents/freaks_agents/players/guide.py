"""The agent that guides a search: it nominates candidates, plays them out, and judges where they lead."""

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.games import tuning_of
from freaks_agents.players.judge import Judge, at_temperature_0
from freaks_agents.players.rollouts import Rollouts
from freaks_agents.players.scratch import Scratch
from freaks_agents.players.td import TDAgent
from freaks_agents.players.td_look_ahead import NO_ACTION, LookAhead
from freaks_env import Batch, load_game
from freaks_env.checks import MAX_SEED
from freaks_env.core import AnyGame, Doubles, Flags, Floats, Longs

_ROWS_AT_ONCE = 2048  # few enough to stay in the processor's cache
_FIRST_LOOKS = 4  # rollouts that judge a line where it ends
_LINES_LOOKED_AT = 32
_COST_OF_TD = 3  # its every choice and value is a search


class Guide:
    """All that `TurnExpert` asks of the agent that it rests on, which may be any that a `Judge` takes.

    Attributes:
        agent: As given, or a trained one's copy at temperature 0.
        opponent: Who plays the other seats in a rollout, if not that agent.
        has_policy: Whether the agent has one.
        cost: How many rollouts of the budget each of its own counts as.
    """

    def __init__(self, game: AnyGame, agent: Agent, opponent: Agent | None = None, critic: Agent | None = None) -> None:
        self.agent, self.opponent, self._tuning = (agent := at_temperature_0(agent)), opponent, tuning_of(game)
        self._agents = [each for each in (agent, opponent, critic) if each]
        self._judges = [Judge(each) for each in (agent, critic) if each]
        self.has_policy = self._judges[0].has_policy
        self._td = agent if isinstance(agent, TDAgent) and agent.is_trusted else None
        self.cost = _COST_OF_TD if self._td else 1
        self._rollouts = Rollouts(Scratch("none", self._tuning.expert.options))
        self._shown: dict[int, Scratch] = {}  # for a user's agents, by the game's id
        shaped = load_game(game, observation="features", reward_mode="shaped", positions=None)
        self._look_ahead = LookAhead(shaped, self._tuning.td_reach._replace(samples=_FIRST_LOOKS, judged=1))

    @property
    def is_trusted(self) -> bool:
        """Whether all its agents are."""
        return all(agent.is_trusted for agent in self._agents)

    def reseed(self, rng: np.random.Generator) -> None:
        """Reseeds its agents. A user's may go by how many games a batch has held, so it gets new batches."""
        for agent in self._agents:
            agent.reseed(int(rng.integers(MAX_SEED)))
        if not self.is_trusted:
            self._judges, self._shown = [Judge(judge.agent) for judge in self._judges], {}

    def _value(self, batch: Batch, rows: Longs) -> Doubles:
        return np.asarray(sum(judge.value(batch, rows) for judge in self._judges) / len(self._judges))

    def own_choices(self, batch: Batch, rows: Longs) -> Longs:
        """What the agent would play in these games."""
        return self._ask(self.agent, batch, rows)

    def _ask(self, agent: Agent, batch: Batch, rows: Longs) -> Longs:
        if agent.is_trusted:
            return agent.choose(batch, rows)
        scratch = self._shown.setdefault(id(batch.game), Scratch("none"))
        shown, places = scratch.batch_for(batch.game, len(rows)), np.arange(len(rows))
        shown.copy_games(batch, rows, places, seen_by=batch.latest.current_player[rows], seed=0)  # each as a new game
        return agent.act(shown, places)

    def _plans(self, batch: Batch, rows: Longs, is_own: Flags) -> Longs:
        if self.opponent is None:
            return self._td.plans(batch, rows) if self._td else self._ask(self.agent, batch, rows).reshape(-1, 1)
        actions = np.zeros((len(rows), 1), np.int64)
        for agent, is_asked in ((self.agent, is_own), (self.opponent, ~is_own)):
            if is_asked.any():
                actions[is_asked, 0] = self._ask(agent, batch, rows[is_asked])
        return actions

    def likeliest(self, batch: Batch, rows: Longs, most: int) -> tuple[Longs, Doubles]:
        """Up to so many actions for each game, likeliest first; and for every action, the log odds against it.

        With no policy, only the agent's own choice is likely. `td` names none, since its choice is its best line.
        """
        if self.has_policy:
            policy = self._judges[0].policy(batch, rows)
            with np.errstate(divide="ignore"):
                nats = np.log(policy.max(axis=1, keepdims=True)) - np.log(policy)
            return np.argsort(nats, axis=1, kind="stable")[:, :most], nats
        nats = np.zeros((len(rows), batch.num_actions))
        if self._td:
            return np.zeros((len(rows), 0), np.int64), nats
        return self.own_choices(batch, rows)[:, None], nats

    def best_lines(
        self, batch: Batch, rows: Longs, others: Longs, most: int, rng: np.random.Generator
    ) -> tuple[Longs, Doubles, Doubles]:
        """The lines of each game's turn whose ends the agent values most.

        Args:
            batch: Holds the games.
            rows: Which of them.
            others: For each, the plans that are candidates already, with the favourite first. They are left out.
            most: How many lines to give.
            rng: For the worlds and the dice.

        Returns:
            The plans, of shape `(n, most, MAX_DEPTH)`; the decider's share after each, or minus infinity where there
            is none; and its share after the favourite, of shape `(n,)`, or 0 where that has no rival.
        """
        if self._td:
            plans, worth = self._td.lines(batch, rows, most)
            shares = (1 + worth * (batch.num_players - 1)) / batch.num_players
            return plans, shares, shares[:, 0]
        if not most:
            shares = self._judges[0].value(batch, rows)[np.arange(len(rows)), batch.latest.current_player[rows]]
            return others[:, :0], np.zeros((len(rows), 0)), shares
        lines = self._look_ahead.lines(batch, rows, self._no_values, _LINES_LOOKED_AT).plans
        plans = np.concatenate([others[:, :1], lines], axis=1)
        is_tried = (plans[:, :, None, :2] != others[:, None, :, :2]).any(axis=3).all(axis=2)
        is_tried &= plans[:, :, 0] != NO_ACTION
        is_tried[:, 0] = is_tried.any(axis=1) | (others[:, 1:, 0] != NO_ACTION).any(axis=1)
        games, shares = np.nonzero(is_tried)[0], np.full(is_tried.shape, -np.inf)
        seeds, shares[:, 0] = rng.integers(MAX_SEED, size=len(rows))[games], 0
        shares[is_tried] = self.play_out(batch, rows[games], plans[is_tried], seeds, _FIRST_LOOKS, 0)[0]
        best = np.arange(len(rows))[:, None], 1 + np.argsort(-shares[:, 1:], axis=1, kind="stable")[:, :most]
        return plans[best], shares[best], shares[:, 0]

    def _no_values(self, observations: Floats) -> Floats:
        return np.zeros((len(observations), self.agent.game.num_players), np.float32)

    def play_out(
        self, batch: Batch, rows: Longs, plans: Longs, seeds: Longs, room: int, turns: int
    ) -> tuple[Doubles, Doubles]:
        """The decider's expected share after some plans, once the agent has played every seat for so many turns.

        Args:
            batch: Holds the games.
            rows: The game of each plan.
            plans: A row for each.
            seeds: For each. A run of plans with one seed are rivals, which meet the same worlds and dice.
            room: The rollouts of each.
            turns: How many, the one in progress included.

        Returns:
            Each plan's mean, and the variance over its rollouts of its lead over its rivals' mean: 0 if exact.
        """
        roots, (means, variances) = batch.states[rows], np.zeros((2, len(rows)))
        for field in self._tuning.overlooked:
            roots[field] = 0
        bounds = np.flatnonzero(np.concatenate([[-1], seeds]) != np.concatenate([seeds, [-1]]))
        while len(bounds) > 1:
            count = max(1, int(np.searchsorted(bounds, bounds[0] + _ROWS_AT_ONCE // room, "right")) - 1)
            some, sizes = slice(bounds[0], bounds[count]), np.diff(bounds[: count + 1])
            self._rollouts.begin(batch.game, roots[some], plans[some], seeds[some], room)
            self._rollouts.play(self._plans, turns, turns * self._tuning.expert.decisions)
            means[some], shares, sampled = self._rollouts.judged(self._value)
            levels = np.add.reduceat(shares, bounds[:count] - bounds[0]) / sizes[:, None]
            variances[some] = sampled * (shares - np.repeat(levels, sizes, axis=0)).var(axis=1)
            bounds = bounds[count:]
        return means, variances
