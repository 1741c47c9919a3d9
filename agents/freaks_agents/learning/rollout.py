"""The experience between two updates, and the credit that each decision in it gets."""

import mmap
from typing import Any, NamedTuple, Self

import numpy as np

from freaks_agents.networks.architecture import Shape
from freaks_env.core import Bytes, Doubles, Flags, Floats, Kernel, Longs


class Rollout(NamedTuple):
    """The learner's decisions in the order that they were made, with a row for each.

    `values` and `returns` have a column for each seat that the critic judges, from the decider on. `paid` and
    `final_returns` have one for each absolute seat. Columns past a row's `players` mean nothing.

    Attributes:
        observations: What the decider saw.
        masks: 1 for each legal action.
        slots: Which of the environment's games it was.
        players: The number of seats there.
        seats: Who decided.
        paid: The shaped reward that the position stands for; 0 if rewards are not shaped.
        actions: What was played.
        targets: What a teacher would have played, or else those actions.
        log_probs: Of the actions, when they were played.
        values: The critic's estimate of the reward still to come.
        ended: Whether the episode ended before the learner's next decision.
        final_returns: Where it did, the total reward of the whole game.
        returns: The critic's targets. The first column, less that of `values`, is the advantage.
    """

    observations: Floats
    masks: Bytes
    slots: Longs
    players: Longs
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
    def zeros(cls, shape: Shape, decisions: int, critic_seats: int, *, shared: bool = False) -> Self:
        """Room for this many decisions. If it is `shared`, this process sees what its forks write there."""
        dtypes = cls.dtypes(shape, critic_seats)
        if shared:
            return cls(*(np.ndarray(decisions, each, mmap.mmap(-1, decisions * each.itemsize)) for each in dtypes))
        return cls(*(np.zeros(decisions, each) for each in dtypes))

    @staticmethod
    def dtypes(shape: Shape, critic_seats: int) -> list[np.dtype[np.generic]]:
        """What each field holds for one decision."""
        by_seat, judged = ("f4", (shape.num_players,)), ("f4", (critic_seats,))
        seen = [("f4", (shape.layout.size,)), ("i1", (shape.num_actions,))]
        fields: list[Any] = [*seen, "i8", "i8", "i8", by_seat, "i8", "i8", "f4", judged, "?", by_seat, judged]
        return [np.dtype(field) for field in fields]

    def part(self, start: int, end: int) -> Self:
        """Views of some consecutive decisions."""
        views: list[Any] = [array[start:end] for array in self]
        return type(self)(*views)


class Objective(NamedTuple):
    """The weights of the loss's terms, as `LeanPPO` describes them."""

    clip_range: float
    value_weight: float
    entropy_weight: float
    exploration_weight: float
    imitating: bool
    teacher_weight: float = 0.0


class Minibatch(NamedTuple):
    """The samples of one gradient step: their `rows` in the rollout, and their normalised `advantages`."""

    rows: Longs
    advantages: Floats


def minibatches(order: Longs, ends: Longs, advantages: Floats, normalises: bool) -> list[Minibatch]:
    """Cuts an order of the samples at these ends. Each minibatch is sorted, so a piece of it is one collector's."""
    starts = np.append(0, ends[:-1])
    sizes = ends - starts
    apart = np.repeat(np.arange(len(ends)) * len(order), sizes)
    rows = np.sort(order + apart) - apart
    own = advantages[rows]
    if normalises:
        with np.errstate(all="ignore"):  # a run that diverges is reported from its weights
            centred = own - np.repeat(np.add.reduceat(own, starts) / sizes, sizes)
            spreads = np.sqrt(np.add.reduceat(centred * centred, starts) / (sizes - 1))
            scaled = centred / np.repeat(spreads + 1e-8, sizes)
            own = np.where(np.repeat(sizes > 1, sizes), scaled, own).astype(np.float32)
    return [Minibatch(rows[start:end], own[start:end]) for start, end in zip(starts, ends, strict=True)]


def _fill_returns(rollout: Rollout, ahead: Doubles, gamma: float, lambda_: float, cost: float) -> None:
    # `ahead[slot, decider, seat]` is that seat's total reward, as judged at the decider's next decision.
    for row in range(len(rollout.slots) - 1, -1, -1):
        slot, decider, players = rollout.slots[row], rollout.seats[row], rollout.players[row]
        if rollout.ended[row]:
            for other in range(players):
                for seat in range(players):
                    ahead[slot, other, seat] = rollout.final_returns[row, seat]
        for places in range(min(players, rollout.values.shape[1])):
            seat = (decider + places) % players
            paid, value = rollout.paid[row, seat], rollout.values[row, places]
            to_come = ahead[slot, decider, seat] - paid - cost
            rollout.returns[row, places] = to_come
            ahead[slot, decider, seat] = paid + gamma * (value + lambda_ * (to_come - value))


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
    ahead = np.repeat(np.array(last, np.float64)[:, None], last.shape[1], axis=1)
    _returns_kernel(rollout, ahead, *map(float, (gamma, gae_lambda, decision_cost)))
