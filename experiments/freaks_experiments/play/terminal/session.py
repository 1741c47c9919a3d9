"""A game at the terminal, from a position until it ends or the people leave."""

import shutil
import textwrap
from contextlib import suppress

from rich.console import Console

from freaks_env import FreaksEnv
from freaks_env.core import player_name
from freaks_env.screens import bold
from freaks_env.wording import Wording
from freaks_experiments.play.live_game import LiveGame
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.terminal.menu import Left, Menu, read_answer
from freaks_experiments.play.terminal.output import show, with_players_marked
from freaks_experiments.replays import Replay
from freaks_experiments.reports.printable import printable

HELP = """\
  7         a number plays that choice
  ?7        says what it would do
  to d4     words narrow the list; if one choice is left, Enter plays it
  Enter     lists your choices, or the next page of them
  back      takes back a step of an unfinished choice
  undo      takes back your last choice, and all that followed it
  hint      what an agent would do in your place
  chances   each player's chance of winning, as the trained agent sees it
  rules     the rules in brief
  view      the position in full
  log       all that you have seen happen
  quit      leave; so do Ctrl-C and Ctrl-D. The game is always saved"""

_FEWEST_ROWS_OF_CHOICES = 5


class _TakenBack(Exception):
    """The position is no longer the one that was asked about."""


class TerminalSession:
    """Shows each person their own view, events and choices, and never another's.

    Args:
        replay: The game so far, with "human" in at least one seat.

    Attributes:
        live: The game in progress.
        players: The name of each seat's player.
    """

    def __init__(self, replay: Replay) -> None:
        self.live = LiveGame(replay)
        self.players = self.live.players
        self._at_keyboard: int | None = None

    @property
    def env(self) -> FreaksEnv:
        """The game's environment."""
        return self.live.env

    def replay(self) -> Replay:
        """The game so far."""
        return self.live.replay()

    def play(self, file: SaveFile) -> None:
        """Plays until the game ends or a person leaves.

        Args:
            file: Written before each question, so that not even a closed terminal loses a move, and however play ends.
        """
        you = Wording(self.live.people[0] if len(self.live.people) == 1 else None)
        seats = [you(f"{player_name(seat)} is {printable(name)}.") for seat, name in enumerate(self.players)]
        if you.viewer is not None:
            seats[you.viewer] = f"You are Player {you.viewer}."
        show(f"{bold(self.env.game.title)}\n\n{self._rules()}\n")
        show(with_players_marked(_wrapped(" ".join([*seats, "At any question, type help or quit."]))))
        try:
            self.live.play_agents()
            while self.live.has_a_person_in:
                file.write(self.replay())
                with suppress(_TakenBack):
                    self.live.play(self._ask(self.live.decider))
                self.live.play_agents()
            self._finish()
        except Left:
            pass
        finally:
            file.write(self.replay())

    def _finish(self) -> None:
        seat = self.live.people[0] if self._at_keyboard is None else self._at_keyboard
        self._show(seat)
        if not self.live.is_over:
            print("No person is left in the game, so the agents play it out.")
            while not self.live.is_over:
                self.live.play_agent()
            print(f"\n{self._view(seat)}\n")
        print(self._view(seat).partition("\n")[0])

    def _ask(self, seat: int) -> int:
        self._hand_over_to(seat)
        self._show(seat)
        choices = self.env.choices()
        actions = list(choices)

        def hint() -> str:
            name, action = self.live.hint()
            return f"The {name} agent would choose {actions.index(action) + 1}: {choices[action]}"

        commands = {
            "help": lambda: HELP,
            "?": lambda: HELP,
            "rules": self._rules,
            "view": lambda: self._view(seat),
            "log": lambda: "\n".join(self.env.transcript(player_name(seat))),
            "hint": hint,
        }
        print(self._view(seat).partition("\n")[0])
        return actions[Menu(list(choices.values()), commands).ask(f"{player_name(seat)}> ")]

    def _hand_over_to(self, seat: int) -> None:
        if seat != self._at_keyboard and len(self.live.people) > 1 and self.live.has_secrets:
            if self._at_keyboard is not None:
                Console().clear()
            read_answer(f"Pass the keyboard to {player_name(seat)}, then press Enter. ")
        self._at_keyboard = seat

    def _show(self, seat: int) -> None:
        print(f"\n{'=' * _width()}\n{self._view(seat)}\n")
        if news := self.live.take_news(seat):
            print("\n".join(["What happened:", *(f"  {line}" for line in news), ""]))

    def _view(self, seat: int) -> str:
        return self.env.view(player_name(seat))

    def _rules(self) -> str:
        return "\n\n".join(textwrap.fill(part, _width()) for part in self.env.game.how_to_play.split("\n\n"))


def _width() -> int:
    return min(shutil.get_terminal_size().columns, 120)
