"""One sitting at the terminal, from a position until the game ends or the people leave."""

import shutil
import textwrap

from rich.console import Console

import freaks_agents
from freaks_env import FreaksEnv
from freaks_env.core import player_name
from freaks_experiments.evaluation.matches import agent_seed
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.seating import HUMAN, default_agent
from freaks_experiments.play.terminal.menu import Left, Menu, read_answer
from freaks_experiments.replays import Replay, is_over, legal_actions

HELP = """\
  7         a number plays that choice
  to d4     words narrow the list; if one choice is left, Enter plays it
  Enter     lists your choices, or the next page of them
  rules     the rules in brief
  view      the position again
  log       all that you have seen happen
  hint      what an agent would do in your place
  quit      leave; so do Ctrl-C and Ctrl-D. The game is always saved"""


class Sitting:
    """A person is shown their own view, events and choices, and never another's."""

    def __init__(self, replay: Replay) -> None:
        self.players = players = replay.players
        self._people = [player_name(seat) for seat, name in enumerate(players) if name == HUMAN]
        self._told = dict.fromkeys(self._people, 0)  # how many events each has been shown
        for env, action in zip(replay.positions(), [*replay.actions, None], strict=True):
            if action is not None and env.agent_selection in self._told:
                self._told[env.agent_selection] = len(env.events)
        self.env: FreaksEnv = env
        self._agents = {name: freaks_agents.make(name, env) for name in dict.fromkeys(players) if name != HUMAN}
        self._at_keyboard: str | None = None

    def replay(self) -> Replay:
        return Replay.from_env(self.env, self.players)

    def play(self, file: SaveFile) -> None:
        """Saves before each question, so that not even a closed terminal loses a move, and however it ends."""
        seats = ", ".join(f"{player_name(seat)} is {name}" for seat, name in enumerate(self.players))
        print(f"{self.env.game.title}: {seats}.\n\n{self._rules()}\n\nAt any question, type help or quit.")
        try:
            self._play_while_a_person_is_in(file)
            self._finish()
        except Left:
            pass
        finally:
            file.write(self.replay())

    def _play_while_a_person_is_in(self, file: SaveFile) -> None:
        env = self.env
        while not is_over(env) and not all(env.position.is_out[env.seat_of(each)] for each in self._people):
            if env.agent_selection in self._people:
                file.write(self.replay())
                env.step(self._ask(env.agent_selection))
            else:
                self._let_agent_play()

    def _finish(self) -> None:
        person = self._at_keyboard or self._people[0]
        self._show(person)
        if not is_over(self.env):
            print("No person is left in the game, so the agents play it out.")
            while not is_over(self.env):
                self._let_agent_play()
            print(f"\n{self.env.view(person)}\n")
        print(self.env.view(person).partition("\n")[0])

    def _let_agent_play(self) -> None:
        self.env.step(self._choice_of(self._agents[self.players[self.env.seat_of(self.env.agent_selection)]]))

    def _choice_of(self, agent: freaks_agents.Agent) -> int:
        # A seed for each decision makes a resumed game go on as it would have unbroken.
        agent.reseed(agent_seed(self.env.game_seed, len(self.env.actions)))
        return int(agent.act(self.env.batch)[0])

    def _ask(self, person: str) -> int:
        env = self.env
        self._hand_over_to(person)
        self._show(person)
        actions = legal_actions(env)
        choices = [env.game.describe_action(env.position, action) for action in actions]

        def hint() -> str:
            name = default_agent(env.game)
            index = actions.index(self._choice_of(freaks_agents.make(name, env)))
            return f"The {name} agent would choose {index + 1}: {choices[index]}"

        commands = {
            "help": lambda: HELP,
            "?": lambda: HELP,
            "rules": self._rules,
            "view": lambda: env.view(person),
            "log": lambda: "\n".join(env.transcript(person)),
            "hint": hint,
        }
        print(env.view(person).partition("\n")[0])
        return actions[Menu(choices, commands).ask(f"{person}> ")]

    def _hand_over_to(self, person: str) -> None:
        if person != self._at_keyboard and len(self._people) > 1 and self._has_secrets():
            if self._at_keyboard is not None:
                Console().clear()
            read_answer(f"Pass the keyboard to {person}, then press Enter. ")
        self._at_keyboard = person

    def _has_secrets(self) -> bool:
        views = {self.env.view(person) for person in self._people}
        return len(views) > 1 or any(event.seen_by is not None for event in self.env.events)

    def _show(self, person: str) -> None:
        news = self.env.transcript(person, self._told[person])
        self._told[person] = len(self.env.events)
        print(f"\n{'=' * _width()}\n{self.env.view(person)}\n")
        if news:
            print("\n".join(["What happened:", *(f"  {line}" for line in news), ""]))

    def _rules(self) -> str:
        return "\n\n".join(textwrap.fill(part, _width()) for part in self.env.game.how_to_play.split("\n\n"))


def _width() -> int:
    return min(shutil.get_terminal_size().columns, 120)
