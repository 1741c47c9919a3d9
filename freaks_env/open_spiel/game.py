"""One of our games as a `pyspiel.Game`."""

from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

import numpy as np
import pyspiel

from freaks_env.core import MAX_PLAYERS, AnyGame, reward_for
from freaks_env.core.draws import CHANCE
from freaks_env.errors import OptionError
from freaks_env.open_spiel.chance import MAX_CHANCE_OUTCOMES
from freaks_env.open_spiel.episode import move_limit
from freaks_env.open_spiel.parameters import default_parameters, options_of, parameters_of
from freaks_env.open_spiel.state import NO_HISTORY_TENSOR, OpenSpielState
from freaks_env.registry import NAMESPACE, game_class, list_games, load_game


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game("freaks_...")` returns. Make one directly for a game that is already loaded.

    Args:
        game: From `freaks_env.load_game`, with its options, pack and positions.

    Attributes:
        game: The loaded game.
    """

    def __init__(self, game: AnyGame, *_in_pickles_of_0_2: object) -> None:
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=MAX_CHANCE_OUTCOMES,
            num_players=game.num_players,
            min_utility=reward_for(game.setup, 0.0),
            max_utility=reward_for(game.setup, 1.0),
            utility_sum=0.0,
            max_game_length=move_limit(game),
        )
        game_type = _game_type(type(game), game.versioned_name(), is_shaped=game.options.reward_mode == "shaped")
        super().__init__(game_type, info, parameters_of(game))
        self.game = game

    def new_initial_state(self, *description: object) -> OpenSpielState:
        """A new game, before anything is dealt or rolled."""
        if description:
            raise OptionError("a state is not read from text: load the game with `positions`, or use from_batch")
        return OpenSpielState(self)

    def observation_tensor_shape(self) -> list[int]:
        """The shape of a state's `observation_tensor`."""
        return [self.game.layout.size]

    def observation_tensor_size(self) -> int:
        """Its length."""
        return self.game.layout.size

    def information_state_tensor_shape(self) -> NoReturn:
        """Refuses, since there is no such tensor."""
        raise OptionError(NO_HISTORY_TENSOR)

    information_state_tensor_size = information_state_tensor_shape

    def max_chance_nodes_in_history(self) -> int:
        """As many as `max_game_length` allows decisions. A game that reaches either is cut off and judged."""
        return move_limit(self.game)

    def action_to_string(self, player: int, action: int) -> str:
        """A name for the action that holds in every position. A state has the words for its own chance outcomes."""
        return f"outcome {action}" if player == CHANCE else self.game.action_name(action)

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> Any:
        """An observer of what one player knows, with or without perfect recall. OpenSpiel calls this."""
        if isinstance(iig_obs_type, dict):  # with no type, OpenSpiel's C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        wanted = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not wanted.public_info or wanted.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise OptionError("an observer sees what is public and one player's secrets, and takes no parameters")
        return _InformationStateObserver() if wanted.perfect_recall else _Observer(self.game)

    def __reduce__(self) -> tuple[Any, ...]:
        """Unlike OpenSpiel's own pickling, this needs no game to be registered."""
        return type(self), (self.game,)

    def __setstate__(self, seeds: object) -> None:
        """A pickle of 0.2.0 holds seeds, which chance nodes have no use for."""


class _Observer:
    def __init__(self, game: AnyGame) -> None:
        self.tensor = np.zeros(game.layout.size, np.float32)
        self.dict = game.layout.split(self.tensor)

    def set_from(self, state: OpenSpielState, player: int) -> None:
        self.tensor[:] = state.observation_tensor(player)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        return state.observation_string(player)


class _InformationStateObserver:
    tensor = None

    def set_from(self, state: OpenSpielState, player: int) -> None:
        raise OptionError(NO_HISTORY_TENSOR)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        return state.information_state_string(player)


def register_games() -> None:
    """Registers each game as `freaks_NAME` and `freaks_NAME_v0`. Call it again after `freaks_env.register_game`."""
    for name in [*list_games(), *list_games(versioned=True)]:
        pyspiel.register_game(_game_type(game_class(name), name), _loader(name))


def _loader(name: str) -> type:
    """A class, since OpenSpiel lets go of it after Python has shut down, when freeing a function would crash."""
    return type("Loader", (), {"__new__": lambda _, parameters: _load(name, parameters)})


def _load(name: str, parameters: dict[str, Any]) -> OpenSpielGame:
    return OpenSpielGame(load_game(name, **options_of(game_class(name), parameters)))


@cache
def _player_counts(kind: type[AnyGame]) -> list[int]:
    counts = []
    for count in range(2, MAX_PLAYERS + 1):
        with suppress(ValueError):
            counts.append(kind.options_type(num_players=count).num_players)
    return counts


def _game_type(kind: type[AnyGame], name: str, is_shaped: bool = False) -> Any:
    rewards, known, counts = pyspiel.GameType.RewardModel, pyspiel.GameType.Information, _player_counts(kind)
    return pyspiel.GameType(
        short_name=f"{NAMESPACE}_{name.replace('-', '_')}",
        long_name=kind.title,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=known.PERFECT_INFORMATION if kind.has_perfect_information else known.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=rewards.REWARDS if is_shaped else rewards.TERMINAL,
        max_num_players=max(counts),
        min_num_players=min(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=default_parameters(kind),
    )
