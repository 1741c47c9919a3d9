"""HorrorClix Physical Challenge as the core sees it."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from freaks_env.core import DrawKind, Event, Game, Part, RawRules, Rules, index_of
from freaks_env.errors import OptionError
from freaks_env.games.horrorclix import (
    actions,
    draws,
    lookups,
    observation,
    position,
    position_reader,
    previews,
    raw_observation,
    screen,
    text,
)
from freaks_env.games.horrorclix.content import RANDOM, Monster, Options, Pack, titles_of, words_of
from freaks_env.games.horrorclix.how_to_play import HINTS, paragraphs
from freaks_env.games.horrorclix.invariants import check_invariants
from freaks_env.games.horrorclix.rules import apply, begin, list_actions, redraw_secrets, standing
from freaks_env.games.horrorclix.state import (
    CLICK_VALUES,
    DARTS,
    EVENT_FIELDS,
    FIRST_OWN_CHALLENGE,
    TITLES,
    Phase,
    Setup,
    State,
)
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from freaks_env.drawing import Scene


class HorrorClix(Game[Options, Pack, Setup, State]):
    """A board game for 2 to 6 players, who win cards at darts, film titles and hangman. One card turns out to win.

    Args:
        content: The path of a content pack, or its data as a mapping: see `Pack`. By default, the stand-in monsters.
        **options: See `Options`. For a trainer of your own, `magic_card=False` takes the lottery out.

    Example:
        >>> import freaks_env
        >>> env = freaks_env.make("horrorclix", num_players=4, magic_card=False, challenges=["darts", "hangman"])
    """

    name = "horrorclix"
    version = 0
    title = "HorrorClix Physical Challenge"
    hint_pattern = HINTS
    rules = Rules(begin, list_actions, apply, observation.observe, redraw_secrets, standing, check_invariants)
    raw_rules = RawRules(raw_observation.observe, raw_observation.observe_secrets)
    position_type = position.Position
    phases = Phase
    event_fields = EVENT_FIELDS
    options_type = Options
    pack_type = Pack
    setup_type = Setup
    state_type = State

    @cached_property
    def how_to_play(self) -> str:
        return "\n\n".join(paragraphs(self))

    @property
    def words(self) -> tuple[str, ...]:
        """The hangman words, as events number them."""
        return words_of(self)

    @property
    def film_titles(self) -> list[list[str]]:
        """The titles for each face of the letter die, as events number them."""
        return titles_of(self)

    def fill_setup(self, setup: Setup) -> None:
        pack, players = self.pack, self.num_players
        setup.magic_card = self.options.magic_card
        in_use = self._chosen("challenges", pack.challenge_names, "challenge")
        setup.challenges = sum(1 << challenge for challenge in in_use)
        setup.dart_levels, setup.film_levels = len(pack.dart_levels), len(pack.film_levels)
        setup.fixed_dart_level[:players] = self._levels("dart_skill", (level.name for level in pack.dart_levels))
        setup.fixed_film_level[:players] = self._levels("film_knowledge", (level.name for level in pack.film_levels))
        setup.monster_count = len(pack.monsters)
        for number, monster in enumerate(pack.monsters):
            _fill_monster(setup, number, monster)
        lookups.fill_hangman(setup, self.words)
        _fill_odds(setup, DARTS, False, lookups.fill_darts(setup, [level.spread for level in pack.dart_levels]))
        recalls, counts = [level.recall for level in pack.film_levels], [len(each) for each in self.film_titles]
        _fill_odds(setup, TITLES, True, lookups.fill_titles(setup, recalls, counts))
        for challenge, own in enumerate(pack.contests, start=FIRST_OWN_CHALLENGE):
            _fill_odds(setup, challenge, own.skill == "films", [list(row) for row in own.odds])
            if challenge in in_use:
                setup.own_challenge_rows[setup.own_challenges_in_use] = raw_observation.own_challenge_row(
                    setup, challenge
                )
                setup.own_challenges_in_use += 1

    def _chosen(self, option: str, names: list[str], what: str) -> list[int]:
        try:
            return [index_of(name, names, what) for name in getattr(self.options, option)]
        except ValueError as error:
            raise OptionError(f"options of {self.name}: {option}: {error}") from None

    def _levels(self, option: str, names: Iterable[str]) -> list[int]:
        return [index - 1 for index in self._chosen(option, [RANDOM, *names], "level")]  # AT_RANDOM is -1

    def observation_parts(self) -> list[Part]:
        return observation.observation_parts(self.num_players)

    def raw_parts(self) -> list[Part]:
        return raw_observation.raw_parts(self.num_players, int(self.setup.own_challenges_in_use))

    def secret_parts(self) -> list[Part]:
        return raw_observation.secret_parts(self.num_players)

    def list_action_names(self) -> list[str]:
        return actions.action_names(self.num_players)

    def describe_action(self, state: State, action: int) -> str:
        return text.describe_action(self, state, action)

    def draw_kinds(self) -> dict[IntEnum, DrawKind]:
        return draws.draw_kinds(self)

    def write_position(self, state: State, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
        return position.write(self, state, viewer, sees_unseen)

    def read_position(self, given: position.Position, state: State, rng: np.random.Generator) -> None:
        position_reader.read(self, given, state, rng)

    def describe_event(self, event: Event) -> str:
        return text.describe_event(self, event)

    def show(self, state: State, viewer: int | None) -> str:
        return text.show(self, state, viewer)

    def prompt(self, state: State, viewer: int | None) -> str:
        return text.title(self, state)

    def notes(self, state: State, viewer: int | None) -> list[str]:
        return text.notes(self, state, viewer)

    def preview_action(self, state: State, action: int) -> str:
        return previews.preview_action(self, state, action)

    def recap(self, before: State, events: Sequence[Event]) -> str:
        return text.recap(self, before, events)

    def recap_scene(self, before: State, events: Sequence[Event], wording: Wording, narrow: bool = False) -> "Scene":
        from freaks_env.games.horrorclix import picture

        return picture.describe(self, before, wording, narrow, events)

    def option_names(self) -> dict[str, list[str]]:
        return {
            "challenges": list(self.pack.challenge_names),
            "dart_skill": [level.name for level in self.pack.dart_levels],
            "film_knowledge": [level.name for level in self.pack.film_levels],
        }

    def continues_choice(self, before: State, after: State) -> bool:
        return previews.continues_choice(before, after)

    def screen(self, state: State, wording: Wording) -> str:
        return screen.screen(self, state, wording)

    def scene(self, state: State, wording: Wording, narrow: bool = False) -> "Scene":
        from freaks_env.games.horrorclix import picture

        return picture.describe(self, state, wording, narrow)


def _fill_odds(setup: Setup, challenge: int, tests_films: bool, odds: list[list[float]]) -> None:
    setup.tests_films[challenge] = tests_films
    setup.odds[challenge, : len(odds), : len(odds)] = odds


def _fill_monster(setup: Setup, number: int, monster: Monster) -> None:
    setup.dial_length[number] = len(monster.dial)
    for clicks, click in enumerate(monster.dial):
        setup.attack[number, clicks], setup.defence[number, clicks] = click.attack, click.defence
        setup.damage[number, clicks] = click.damage
        left = len(monster.dial) - clicks
        setup.traits[number, clicks] = observation.traits_of(click.attack, click.defence, click.damage, left)
    setup.dials[number] = setup.traits[number, :, :CLICK_VALUES].ravel()
