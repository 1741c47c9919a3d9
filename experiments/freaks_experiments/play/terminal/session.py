"""A game at the terminal, from a position until it ends or the people leave."""

import copy
import shutil
import textwrap
from collections.abc import Callable
from contextlib import suppress

from freaks_env import Draw, FreaksEnv, IllegalActionError
from freaks_env.core import player_name
from freaks_env.screens import bold, faint
from freaks_env.wording import Wording
from freaks_experiments.evaluation.review import review
from freaks_experiments.play.live_game import LEFT_TO_THE_COMPUTER, LiveGame
from freaks_experiments.play.offers import Offer, offers
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.terminal.menu import Left, Menu, read_answer
from freaks_experiments.play.terminal.outcomes import DRAW_HELP, ask_outcome
from freaks_experiments.play.terminal.output import show, terminal_width, wipe, with_players_marked
from freaks_experiments.play.timeline import listed_outcomes
from freaks_experiments.play.verdicts import luck_in_words, mistake_in_words, worst_moves
from freaks_experiments.replays import Replay
from freaks_experiments.reports.printable import printable

HELP = """\
  7         a number plays that choice
  ?7        says what it would do
  to d4     words narrow the list; if one choice is left, Enter plays it
  Enter     lists your choices, or the next page of them
  back      takes back a step of an unfinished choice
  undo      takes back the last choice or entered draw, whoever made it
  hint      what the expert would do in your place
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
        self._is_alone = False  # whether the others have been asked to look away
        self._on_screen = ""  # the position that was shown last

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
            file: Written after each change and before anything shows it, and however play ends.

        Raises:
            OSError: The file could not be written. Play stops there, and the file holds all that was shown.
        """
        file.write(self.replay())
        seats = [f"Player {seat} is {printable(name)}." for seat, name in enumerate(self.players)]
        if len(self.live.people) == 1:
            seats[self.live.people[0]] = f"You are Player {self.live.people[0]}."
        show(f"{bold(self.env.game.title)}\n\n{self._rules()}\n")
        show(with_players_marked(_wrapped(" ".join([*seats, "At any question, type help or quit."]))))
        try:
            while self.live.has_a_person_in or self._undoes_the_ending(file):
                self._play_on(file)
            self._finish(file)
        except Left:
            pass
        finally:
            if self._is_alone and not self.live.is_over:
                wipe()
            file.write(self.replay())

    def _play_on(self, file: SaveFile) -> None:
        news = ""
        if self.live.decider not in self.live.people:
            self.live.play_agents()
        else:
            try:
                self._hand_over_to(seat := self.live.decider)
                if draw := self.live.timeline.draw:
                    news = self._enter(draw, seat)
                else:
                    self.live.play(self._ask(seat))
            except _TakenBack:
                news = "Taken back.\n"
        path = file.path
        file.write(self.replay())
        if file.path != path:
            news += _wrapped(f"Another program has changed {path}, so this game goes on in {file.path}.") + "\n"
        print(news, end="")

    def _undoes_the_ending(self, file: SaveFile) -> bool:
        """At a real table, it may be a mistyped outcome that has ended the game for the people."""
        seat = self._at_keyboard
        if seat is None or self.env.batch.chance != "explicit" or not self.live.can_undo():
            return False
        self._tell_news(seat)
        with suppress(Left):
            if read_answer("That ends your game. Press Enter, or type undo if it was a slip. ") == "undo":
                self.live.undo()
                file.write(self.replay())
                print("Taken back.")
        return self.live.has_a_person_in

    def _finish(self, file: SaveFile) -> None:
        seat = self.live.people[0] if self._at_keyboard is None else self._at_keyboard
        self._hand_over_to(seat)
        self._show(seat)
        if not self.live.is_over:
            print("No person is left in the game, so the agents play it out.")
            while not self.live.is_over:
                self.live.play_agent()
            file.write(self.replay())
            show(self.env.game.screen(self.env.position, self._wording(seat)))
        say = self._wording(seat)
        show(bold(_wrapped(say(self.env.game.prompt(self.env.position, seat)))))
        found = review(self.replay(), seat=None if self.live.people[1:] else seat)
        for person in self.live.people:
            mistakes = [*map(mistake_in_words, worst_moves(found, person))]
            heading = f"{player_name(person)}'s worst moves:" if mistakes else "No move was a clear mistake."
            show("\n" + _log([say(each) for each in (luck_in_words(found, person), heading, *mistakes)]))

    def _ask(self, seat: int) -> int:
        lines, say = self._show(seat), Wording(seat)
        show(bold(say(self.env.game.prompt(self.env.position, seat))) + faint("  (or back)") * self.live.can_go_back)
        choices = offers(self.env, say)
        commands = {**self._commands(seat, HELP), "hint": lambda: self._hint(choices, say)}
        rows = max(shutil.get_terminal_size().lines - lines - 2, _FEWEST_ROWS_OF_CHOICES)
        menu = Menu([each.in_full for each in choices], commands, [each.preview for each in choices], rows)
        return choices[menu.ask(self._cursor(seat))].action

    def _enter(self, draw: Draw, seat: int) -> str:
        """Plays the outcome that the person gives. Returns the line that confirms it, once it is saved."""
        self._show(seat, unless_unchanged=True)
        show(bold(Wording(seat)(draw.question)))
        outcomes = {outcome: Wording()(words) for outcome, words in listed_outcomes(self.env.game, draw).items()}
        is_seen, commands = draw.is_visible_to(seat), self._commands(seat, DRAW_HELP)
        while True:
            outcome = ask_outcome(self._cursor(seat), outcomes, commands, is_for_computer=not is_seen)
            try:
                self.live.play_steps([outcome])
            except IllegalActionError as refusal:
                print(f"No: {refusal}.")
                continue
            if outcome != LEFT_TO_THE_COMPUTER:
                return f"Entered: {outcomes[outcome]}\n"
            return f"Drawn: {outcomes[self.env.actions[-1]]}\n" if is_seen else ""

    def _wording(self, seat: int) -> Wording:
        """People who share the keyboard all look at the ending, so nobody is "you" there."""
        return Wording(seat, says_you=len(self.live.people) == 1 or not self.live.is_over)

    def _cursor(self, seat: int) -> str:
        return "you> " if len(self.live.people) == 1 else f"{Wording().name(seat)}> "

    def _commands(self, seat: int, help: str) -> dict[str, Callable[[], str]]:
        return {
            "help": lambda: help,
            "?": lambda: help,
            "back": lambda: self._take_back(self.live.back),
            "undo": lambda: self._take_back(self.live.undo),
            "chances": lambda: self._chances(seat),
            "rules": self._rules,
            "view": lambda: Wording(seat)(self.env.view(player_name(seat))),
            "log": lambda: _log([line.text for line in self.live.timeline.log(Wording(seat))]),
        }

    def _take_back(self, rewind: Callable[[], None]) -> str:
        try:
            rewind()
        except IllegalActionError as refusal:
            return f"{str(refusal).capitalize()}."
        raise _TakenBack

    def _hint(self, choices: list[Offer], say: Wording) -> str:
        (name, steps), ahead, words = self.live.hint(), copy.deepcopy(self.env), []
        for action in steps:
            words.append(offers(ahead, say, [action])[0].in_full)
            ahead.step(action)
        number = [each.action for each in choices].index(steps[0]) + 1
        return _wrapped(f"The {name} agent would choose {number}: {', then '.join(words)}")

    def _chances(self, seat: int) -> str:
        chances = self.live.chances(seat)
        if chances is None:
            return "There is no estimate: no trained agent fits this game and its options, or play has yet to begin."
        return _wrapped(", ".join(f"{Wording(seat).name(each)} {chance:.0%}" for each, chance in enumerate(chances)))

    def _hand_over_to(self, seat: int) -> None:
        if self._is_alone and seat != self._at_keyboard and not self.live.is_over:
            wipe()
            self._is_alone, self._on_screen = False, ""
        if self.live.timeline.has_secrets and not self._is_alone:
            request = f"Pass the keyboard to {Wording().name(seat)}, then press Enter. The others look away. "
            while read_answer(request) == "undo" and self._at_keyboard is not None and self.live.has_a_person_in:
                print(self._take_back(self.live.undo))
            self._is_alone = True
        self._at_keyboard = seat

    def _tell_news(self, seat: int) -> None:
        if news := self.live.take_news(seat):
            show(f"\n{_log(news)}")

    def _show(self, seat: int, unless_unchanged: bool = False) -> int:
        """Shows the news and then the position, which so stays in sight. Returns how many lines the position took."""
        self._tell_news(seat)
        if (draw := self.live.timeline.draw) and draw.sets_up:
            return 0
        screen = self.env.game.screen(self.env.batch.shown_state(0), self._wording(seat))
        if not unless_unchanged or screen != self._on_screen:
            show(f"{faint('-' * terminal_width())}\n{screen}")
        self._on_screen = screen
        return len(screen.splitlines())

    def _rules(self) -> str:
        return "\n\n".join(map(_wrapped, self.env.game.how_to_play.split("\n\n")))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, terminal_width())


def _log(sentences: list[str]) -> str:
    lines = (textwrap.fill(each, terminal_width(), subsequent_indent="  ") for each in sentences)
    return with_players_marked("\n".join(lines))
