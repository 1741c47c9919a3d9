"""OpenSpiel's bots as players here: in evaluations, tournaments and the terminal. Needs the `open-spiel` extra."""

import inspect
from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from freaks_agents import AgentError, Bot, Decision
from freaks_env import load_game
from freaks_env.open_spiel import OpenSpielGame, OpenSpielState


class OpenSpielBot(Bot):
    """Lets a `pyspiel.Bot` play a seat. Subclass it, and name the subclass as `module:Class`.

        class Uniform(OpenSpielBot):
            def make_bot(self, game):
                return pyspiel.make_uniform_random_bot(self.seat, int(self.rng.integers(2**31)))

    At each decision the bot's `step` gets a state with the secrets redrawn, so even a bot that clones its state
    cannot cheat. That state has no history, and `inform_action` is never called: others' actions may be secret.
    A bot that follows the game by it is told each state through `restart_at` instead, and is refused if it has none.
    """

    @abstractmethod
    def make_bot(self, game: OpenSpielGame) -> Any:
        """The `pyspiel.Bot` for this game and `self.seat`. Seed it from `self.rng`, so that results repeat."""

    @cached_property
    def _game_and_bot(self) -> tuple[OpenSpielGame, Any]:
        game = OpenSpielGame(self.game)
        bot = self.make_bot(game)
        if _defines(bot, "inform_action") and not _defines(bot, "restart_at"):
            raise AgentError(
                f"{type(bot).__name__} follows the game by inform_action, but others' actions may be secret; "
                "give it a restart_at(state), which is called before each step"
            )
        return game, bot

    def choose(self, decision: Decision) -> int:
        """The bot's action in a fresh determinization of this decision."""
        game, bot = self._game_and_bot
        state = OpenSpielState.from_batch(game, decision.sample_world().batch)
        if _defines(bot, "restart_at"):
            bot.restart_at(state.clone())
        return int(bot.step(state))


def _defines(bot: object, method: str) -> bool:
    """Whether a bot has a method of its own in Python. OpenSpiel's base class has them all, if only to raise."""
    return inspect.ismethod(found := getattr(bot, method, None)) and inspect.isfunction(found.__func__)


class ISMCTS(OpenSpielBot):
    """OpenSpiel's information-set Monte Carlo tree search, as `freaks_agents.open_spiel:ISMCTS`.

    With perfect information that is plain MCTS, and OpenSpiel's `ISMCTSBot` refuses such games, so `MCTSBot` plays.

    Attributes:
        simulations: For each decision. Each ends in one random playout to the end of the game.
        exploration: The constant of UCT.
    """

    simulations = 100
    exploration = 1.4

    def make_bot(self, game: OpenSpielGame) -> Any:
        """A bot that draws all its random numbers from this seat's stream."""
        from open_spiel.python.algorithms import ismcts, mcts

        rng = np.random.RandomState(self.rng.bit_generator)
        evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
        if game.game.has_perfect_information:
            unshaped = OpenSpielGame(load_game(game.game, reward_mode="win"))  # it takes no other rewards
            return mcts.MCTSBot(unshaped, self.exploration, self.simulations, evaluator, random_state=rng)
        bot = ismcts.ISMCTSBot(game, evaluator, self.exploration, self.simulations, random_state=rng)
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random))
        return bot
