"""The experience between two updates, and the credit that each decision in it gets."""

from typing import NamedTuple, Self

import numpy as np

from freaks_env.core import AnyGame, Bytes, Doubles, Flags, Floats, Kernel, Longs


class Rollout(NamedTuple):
    """Arrays by step and game. At each step, every game stands at a decision of one of the learner's seats.

    `values` and `returns` have a column for each seat that the critic judges, from the decider on. `paid` and
    `final_returns` have one for each absolute seat.

    Attributes:
        observations: What the decider saw.
        masks: 1 for each legal action.
        seats: Who decided.
        paid: The shaped reward that the position stands for; 0 if rewards are not shaped.
        actions: What was played.
        targets: What the objective speaks of: those actions, or a teacher's.
        log_probs: Of the actions, when they were played.
        values: The critic's estimate of the reward still to come.
        ended: Whether the episode ended before the learner's next decision.
        final_returns: Where it did, the total reward of the whole game.
        returns: The critic's targets. The first column, less that of `values`, is the advantage.
    """

    observations: Floats
    masks: Bytes
    seats: Longs
    paid: Floats
    actions: Longs
    targets: Longs
    log_probs: Floats
    values: Floats
    ended: Flags
    final_returns: Floats
    returns: Floats

    @classmethod
    def zeros(cls, game: AnyGame, steps: int, games: int, critic_seats: int) -> Self:
        """Room for this many steps of this many games."""
        return cls(*(np.zeros((steps, games), dtype) for dtype in cls.dtypes(game, critic_seats)))

    @staticmethod
    def dtypes(game: AnyGame, critic_seats: int) -> list[np.dtype[np.generic]]:
        """What each field holds for one decision."""
        by_seat, judged = ("f4", (game.num_players,)), ("f4", (critic_seats,))
        seen = [("f4", (game.layout.size,)), ("i1", (game.num_actions,))]
        return list(map(np.dtype, [*seen, "i8", by_seat, "i8", "i8", "f4", judged, "?", by_seat, judged]))

    def at(self, step: int) -> Self:
        """Views of one step, with a row for each game."""
        return self._make(array[step] for array in self)

    def flattened(self) -> Self:
        """Views with a row for each decision."""
        return self._make(array.reshape(-1, *array.shape[2:]) for array in self)


class Objective(NamedTuple):
    """The weights of the loss's terms, as `LeanPPO` describes them."""

    clip_range: float
    value_weight: float
    entropy_weight: float
    exploration_weight: float
    imitating: bool


class Minibatch(NamedTuple):
    """The samples of one gradient step: their `rows` in the flattened rollout, and their normalised `advantages`."""

    rows: Longs
    advantages: Floats


def _fill_returns(rollout: Rollout, last: Doubles, ahead: Doubles, gamma: float, lambda_: float, cost: float) -> None:
    # `ahead[decider, seat]` is that seat's total reward, as judged at the decider's next decision.
    steps, games, seats = rollout.paid.shape
    for game in range(games):
        for step in range(steps - 1, -1, -1):
            if rollout.ended[step, game] or step == steps - 1:
                for seat in range(seats):
                    total = rollout.final_returns[step, game, seat] if rollout.ended[step, game] else last[game, seat]
                    for decider in range(seats):
                        ahead[decider, seat] = total
            decider = rollout.seats[step, game]
            for places in range(rollout.values.shape[2]):
                seat = (decider + places) % seats
                paid, value = rollout.paid[step, game, seat], rollout.values[step, game, places]
                to_come = ahead[decider, seat] - paid - cost
                rollout.returns[step, game, places] = to_come
                ahead[decider, seat] = paid + gamma * (value + lambda_ * (to_come - value))


_returns_kernel = Kernel(_fill_returns)


def estimate_returns(rollout: Rollout, last: Doubles, gamma: float, gae_lambda: float, decision_cost: float) -> None:
    """Fills `rollout.returns` by generalised advantage estimation, along each seat's own decisions.

    A transition runs from a seat's decision to that same seat's next, with the rewards between summed, so turns may
    come in any order, and a seat that is out waits for the episode's end. The next decider's value would not do in its
    place: that player does not know this one's secrets.

    Args:
        rollout: Filled in, but for its returns.
        last: Of shape `(games, num_players)`: each seat's estimated total reward at the position after the rollout.
        gamma: The discount for each of a seat's decisions.
        gae_lambda: From 0, which trusts the next value, to 1, which trusts only results.
        decision_cost: Comes off the reward of each transition.
    """
    ahead = np.zeros((last.shape[1], last.shape[1]))
    _returns_kernel(
        rollout, np.array(last, np.float64, order="C"), ahead, *map(float, (gamma, gae_lambda, decision_cost))
    )
