"""TD(lambda) over afterstates, by self-play: the network learns what the look-ahead will find from each of its leaves.

A step is one look-ahead, and the playing of the line that it chose. Rewards are kept as each seat's total for the whole
game, so turns may come in any order. The network learns the discounted part of that which is still to be paid.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from freaks_agents.envs.ledger import Outcome
from freaks_agents.envs.one_seat import OneSeat
from freaks_agents.games import Reach
from freaks_agents.learning.learner import Learner, Lesson
from freaks_agents.learning.threads import can_play_at_once, run_together
from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.modules import Blueprint, TorchNetwork
from freaks_agents.networks.reference_compiled import REFERENCE, Judge, fastest_values
from freaks_agents.networks.standings import by_seat, rewards_for, standings
from freaks_agents.players.td import TDAgent
from freaks_agents.players.td_look_ahead import NO_ACTION, Found, LookAhead
from freaks_agents.sb3 import OneSeatVecEnv
from freaks_env.core import AnyGame, Doubles, Flags, Floats, Longs

_WEIGHT_DECAY = 0.02
_FINAL_NOISE = 0.2  # of the first


class Settings(NamedTuple):
    """How `TDLearner` learns. All but `reach` are a recipe's settings of the same names.

    Attributes:
        reach: Of the look-ahead in training.
    """

    reach: Reach
    rollout_steps: int
    batch_size: int
    epochs: int
    gamma: float
    gae_lambda: float
    choice_noise: float


class Steps(NamedTuple):
    """A rollout, by round and then by game. Rewards have a last axis by absolute seat.

    Attributes:
        expected: The totals that the look-ahead expected of its best line.
        seats: Who chose.
        has_afterstate: Whether the episode outlasted the line.
        afterstates: Where it did, what that seat then saw.
        paid: And the shaped rewards so far.
        ended: Whether the episode ended before the next step.
        results: Where it did, the totals.
    """

    expected: Doubles
    seats: Longs
    has_afterstate: Flags
    afterstates: Floats
    paid: Doubles
    ended: Flags
    results: Doubles

    @classmethod
    def zeros(cls, game: AnyGame, rounds: int, games: int) -> Self:
        """Room for so many rounds of so many games."""
        each, by_seat = (rounds, games), (rounds, games, game.num_players)
        return cls(
            expected=np.zeros(by_seat),
            seats=np.zeros(each, np.int64),
            has_afterstate=np.zeros(each, np.bool_),
            afterstates=np.zeros((*each, game.layout.size), np.float32),
            paid=np.zeros(by_seat),
            ended=np.zeros(each, np.bool_),
            results=np.zeros(by_seat),
        )


def lambda_returns(steps: Steps, judged: Doubles, last: Doubles, lambda_: float) -> Doubles:
    """The totals to learn for each afterstate.

    A step is worth what its look-ahead expected, plus lambda times the error in judging the afterstate that came. So
    the luck of the line's own draw stays out of the return, as does the cost of an exploring move.

    Args:
        steps: The rollout.
        judged: The totals as the network judges them at each afterstate.
        last: What the look-ahead expects in each game after the rollout.
        lambda_: From 0, which trusts the next look-ahead, to 1, which trusts none.
    """
    returns, ahead = np.zeros_like(judged), last
    for now in reversed(range(len(returns))):
        returns[now] = np.where(steps.ended[now, :, None], steps.results[now], ahead)
        ahead = steps.expected[now] + lambda_ * steps.has_afterstate[now, :, None] * (returns[now] - judged[now])
    return returns


class _Player:
    """Plays one batch by a look-ahead and a random stream of its own, so that several can work at once.

    Attributes:
        afterstates: Those of the last rollout.
        targets: The values that they should have, from the observer's on.
        episodes: How many ended in it.
    """

    afterstates: Floats
    targets: Floats
    episodes: int

    def __init__(self, table: OneSeat, game: AnyGame, settings: Settings) -> None:
        self._table, self._game, self._settings = table, game, settings
        self._look_ahead = LookAhead(game, settings.reach)

    def start(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._found: Found | None = None  # for the decisions that are due

    def play(self, judge: Judge, noise: float) -> Iterator[None]:
        """Plays one rollout, and yields after each step."""
        settings, batch = self._settings, self._table.batch
        steps = Steps.zeros(self._game, settings.rollout_steps, batch.num_envs)
        search = partial(self._look_ahead.search, batch, batch.checked_rows(None), judge, self._rng, noise)
        self._found = self._found or search()
        for now in range(settings.rollout_steps):
            self._follow(self._found, Steps._make(field[now] for field in steps))
            self._found = search()
            yield
        self.afterstates, seats = steps.afterstates[steps.has_afterstate], steps.seats[steps.has_afterstate]
        values, judged = judge(self.afterstates), steps.paid.copy()
        judged[steps.has_afterstate] += by_seat(values - values.mean(axis=1, keepdims=True), seats)
        returns = lambda_returns(steps, judged, self._found.totals, settings.gae_lambda)
        self.targets = by_seat(settings.gamma * (returns - steps.paid)[steps.has_afterstate].astype(np.float32), -seats)
        self.episodes = int(steps.ended.sum())

    def _follow(self, found: Found, step: Steps) -> None:
        """Plays each game's line, notes where it led, and lets the opponents play until the learner is asked again."""
        table = self._table

        def note(outcome: Outcome) -> None:
            step.ended[outcome.terminated] = True
            step.results[outcome.terminated] = table.final_returns[outcome.terminated]

        batch, rows = table.batch, table.batch.checked_rows(None)
        step.expected[:], step.seats[:] = found.totals, batch.latest.current_player
        plans, place = np.pad(found.plans, ((0, 0), (0, 1)), constant_values=NO_ACTION), 0
        while len(rows):
            note(table.play_once(plans[rows, place], rows))
            rows, place = rows[~step.ended[rows]], place + 1
            actions, latest = plans[rows, place], batch.latest
            goes_on = (actions != NO_ACTION) & (latest.current_player[rows] == step.seats[rows])
            goes_on &= latest.action_mask[rows, actions] != 0  # the true world may part from all that were sampled
            done, rows = rows[~goes_on], rows[goes_on]
            step.has_afterstate[done] = True
            step.afterstates[done] = self._look_ahead.afterstates(batch, done, step.seats[done])
            if batch.game.options.reward_mode == "shaped":
                step.paid[done] = rewards_for(batch.game, standings(batch, done))
        note(table.catch_up())


class TDLearner(Learner):
    """Trains any network of the protocol as the value of afterstates. It ignores the logits.

    Args:
        env: The games, at tables of one shape.
        blueprint: Of the network.
        settings: How it learns.
        device: Where the module runs.
    """

    league_temperature = 0.002

    def __init__(self, env: OneSeatVecEnv, blueprint: Blueprint, settings: Settings, device: torch.device) -> None:
        self._env, self._blueprint, self._settings, self._device = env, blueprint, settings, device
        self.module = blueprint.build(None, device)
        self.optimiser = torch.optim.AdamW(self.module.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        self._players = [_Player(table, env.game, settings) for table in env.tables]

    def start(self, seed: int, log: Logger) -> None:
        """See `Learner.start`."""
        self._rng, self._log = np.random.default_rng([seed, 1]), log  # the games have the plain seed's streams
        self._env.seed(seed)
        self._env.reset()
        for player, rng in zip(self._players, self._rng.spawn(len(self._players)), strict=True):
            player.start(rng)

    def agent(self, game: AnyGame, weights: Weights, temperature: float = 0.0) -> TDAgent:
        """See `Learner.agent`."""
        network = TorchNetwork(self._blueprint, self._blueprint.build(weights, self._device))
        return TDAgent(game, network, temperature=temperature)

    def learn(self, lesson: Lesson) -> None:
        """See `Learner.learn`."""
        env, players, network = self._env, self._players, TorchNetwork(self._blueprint, self.module)
        noise = self._settings.choice_noise * (1 - (1 - _FINAL_NOISE) * lesson.done)
        at_once = network.architecture.name == REFERENCE and can_play_at_once(table.opponents for table in env.tables)
        judge = fastest_values(network, env.game.layout)
        run_together([player.play(judge, noise) for player in players], torch.get_num_threads() if at_once else 1)
        observations = np.concatenate([player.afterstates for player in players])
        loss = self._fit(observations, np.concatenate([player.targets for player in players]), lesson)
        self.steps += self._settings.rollout_steps * env.num_envs
        self._log.record("train/value_loss", loss)
        self._log.record("train/learning_rate", lesson.learning_rate)
        self._log.record("rollout/episodes", sum(player.episodes for player in players))
        self._log.dump(self.steps)

    def _fit(self, observations: Floats, targets: Floats, lesson: Lesson) -> float:
        """Gradient steps on the squared error. Returns its mean."""
        seen, wanted = (torch.from_numpy(each).to(self._device) for each in (observations, targets))
        for group in self.optimiser.param_groups:
            group["lr"] = lesson.learning_rate
        self.module.train()
        losses = []
        for _ in range(self._settings.epochs if len(seen) > 1 else 0):  # batch normalisation needs two
            order = torch.from_numpy(self._rng.permutation(len(seen))).to(self._device)
            for rows in order.tensor_split(max(1, len(seen) // self._settings.batch_size)):
                loss = torch.nn.functional.mse_loss(self.module(seen.index_select(0, rows))[1], wanted[rows])
                self.optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                self.optimiser.step()
                losses.append(loss.detach())
        return float(torch.stack(losses).mean()) if losses else 0.0
