"""Whether an agent can be fleeced: its scores against the held-out rivals, and how it trades."""

from typing import NamedTuple

import numpy as np

import freaks_agents
from freaks_agents import Agent
from freaks_agents.built_ins import new_rival
from freaks_agents.factory import AgentSpec
from freaks_agents.games import find
from freaks_agents.names import label_of
from freaks_agents.players.rivals import Rival
from freaks_agents.seats import Seat, seeded_globals
from freaks_env import OptionError, load_game, make_batch
from freaks_env.checks import checked_seed, whole_number
from freaks_env.core import PLAYING, AnyGame
from freaks_env.games.creature_features.actions import ACCEPT, CANCEL, REFUSE
from freaks_experiments.evaluation.head_to_head import Evaluation, evaluate
from freaks_experiments.evaluation.matches import agent_seed, game_seeds

_MAX_GAMES_COUNTED = 10_000


def score_rivals(game: str | AnyGame, agent: AgentSpec, *, games: int = 1000, seed: int = 0) -> dict[str, Evaluation]:
    """Each rival's result against copies of an agent, which it has studied. Any gain over `even_score` is a weakness.

    Args:
        game: A game's name, or a game with options. One with no rivals gives an empty result.
        agent: Anything that `freaks_agents.make` takes, with no memory.
        games: How many each rival plays.
        seed: The same seed gives the same results.
    """
    loaded = load_game(game)
    return {
        name: evaluate(loaded, make_rival(loaded, name, agent), agent, games=games, seed=seed)
        for name in rivals_of(loaded)
    }


def rivals_of(game: AnyGame) -> dict[str, type[Rival]]:
    """The rivals that were written for a game, by name."""
    return dict(find(game, "rivals", "RIVALS", {}))


def make_rival(game: AnyGame, name: str, victim: AgentSpec) -> Rival:
    """One of `rivals_of(game)`, ready to study this victim."""
    return new_rival(rivals_of(game)[name], game, victim=copy_to_study(game, victim))


def copy_to_study(game: AnyGame, victim: AgentSpec) -> Agent:
    """The victim as an agent, made the same way each time."""
    with seeded_globals(0):
        return freaks_agents.make(victim, game, None if isinstance(victim, Agent) else 0)


class Trades(NamedTuple):
    """The offers of one seat of Creature Features, as means for a game.

    Attributes:
        sent: Offers that it sent.
        sent_and_accepted: Those of them that were accepted.
        received: Offers that it was sent.
        received_and_accepted: Those of them that it accepted.
        gifts: Those of the last in which it gave cash or cards, and got nothing.
        cancelled: Offers that it opened and did not send.
    """

    sent: float
    sent_and_accepted: float
    received: float
    received_and_accepted: float
    gifts: float
    cancelled: float


def count_trades(
    game: str | AnyGame, agent: AgentSpec, opponent: AgentSpec, *, games: int = 200, seed: int = 0
) -> Trades:
    """Counts the offers that an agent sends and accepts in Creature Features, taking each seat in turn.

    Args:
        game: "creature_features", or that game with options.
        agent: Anything that `freaks_agents.make` takes.
        opponent: Likewise, for all the other seats.
        games: How many to play, up to 10,000.
        seed: The same seed gives the same counts.
    """
    loaded, seed = load_game(game, observation="none"), checked_seed(seed)
    if loaded.name != "creature_features":
        raise OptionError(f"only creature_features has trades; got {loaded.name}")
    batch = make_batch(loaded, whole_number("games", games, 1, _MAX_GAMES_COUNTED), auto_reset=False, copy=False)
    sides = [
        Seat(freaks_agents.make(each, load_game(game), agent_seed(seed, index)), batch, label_of(each))
        for index, each in enumerate((agent, opponent))
    ]
    batch.reset(game_seeds=game_seeds(seed, 0, games))
    states, seats, counts = batch.states, np.arange(games) % loaded.num_players, np.zeros(len(Trades._fields))
    while len(live := np.flatnonzero(states["status"] == PLAYING)):
        actions, is_own = np.zeros(len(live), np.int64), batch.latest.current_player[live] == seats[live]
        for side, is_asked in zip(sides, (is_own, ~is_own), strict=True):
            if is_asked.any():
                actions[is_asked] = side.choose(live[is_asked])
        is_answer, is_deal = np.isin(actions, (ACCEPT, REFUSE)), actions == ACCEPT
        is_sender = states["proposer"][live] == seats[live]
        gets_cards = states["offered"][live] & ~states["held"][live, seats[live]] != 0
        is_gift = is_own & is_deal & ~gets_cards & (states["offered_cash"][live] <= 0)
        sent, received = (is_sender & is_answer, is_sender & is_deal), (is_own & is_answer, is_own & is_deal)
        counts += np.sum([*sent, *received, is_gift, is_own & (actions == CANCEL)], axis=1)
        batch.step(actions, live)
    return Trades(*(counts / games).tolist())
