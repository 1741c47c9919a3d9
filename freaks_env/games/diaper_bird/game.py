"""Diaper Bird as the core sees it."""

from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from freaks_env.core import DrawKind, Event, Game, Part, RawRules, Rules
from freaks_env.games.diaper_bird import actions, columns, draws, observation, position, previews, raw_observation, text
from freaks_env.games.diaper_bird.content import Options, Pack
from freaks_env.games.diaper_bird.how_to_play import HINTS, paragraphs
from freaks_env.games.diaper_bird.invariants import check_invariants
from freaks_env.games.diaper_bird.rules import apply, begin, list_actions, redraw_secrets, standing
from freaks_env.games.diaper_bird.state import EVENT_FIELDS, Phase, Setup, State
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from freaks_env.drawing import Scene


class DiaperBird(Game[Options, Pack, Setup, State]):
    """A card game for 2 to 6 players, who race to build creatures and rob each other. Only the draws are hidden.

    Args:
        content: The path of a content pack, or its data as a mapping: see `Pack`. By default, the stand-in deck.
        **options: See `Options`.

    Example:
        >>> import freaks_env
        >>> env = freaks_env.make("diaper_bird", num_players=4, count_extras="at_turn_start")
    """

    name = "diaper_bird"
    version = 0
    title = "Diaper Bird"
    hint_pattern = HINTS
    has_perfect_information = True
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

    def fill_setup(self, setup: Setup) -> None:
        self.pack.require_enough_for(self.num_players)
        setup.counts_extras_first = self.options.count_extras == "at_turn_start"
        copies = self.pack.copies()
        setup.card_count = sum(copies)
        for card in columns.CARDS:
            setup.copies[card] = copies[card]
            setup.share_of_one[card] = 1 / copies[card] if copies[card] else 0
            setup.alone[card] = columns.alone(card)
            setup.card_traits[card] = observation.card_traits(card)
        for fact in (*columns.TABULATED, observation.column_traits):
            getattr(setup, fact.__name__)[...] = columns.tabulate(fact)

    def observation_parts(self) -> list[Part]:
        return observation.observation_parts(self.num_players)

    def raw_parts(self) -> list[Part]:
        return raw_observation.raw_parts(self.num_players)

    def list_action_names(self) -> list[str]:
        return actions.action_names(self.num_players)

    def describe_action(self, state: State, action: int) -> str:
        return text.describe_action(self, state, action)

    def draw_kinds(self) -> dict[IntEnum, DrawKind]:
        return draws.draw_kinds(self)

    def write_position(self, state: State, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
        return position.write(self, state)

    def read_position(self, given: position.Position, state: State, rng: np.random.Generator) -> None:
        position.read(self, given, state)

    def describe_event(self, event: Event) -> str:
        return text.describe_event(self, event)

    def show(self, state: State, viewer: int | None) -> str:
        return text.show(self, state)

    def prompt(self, state: State, viewer: int | None) -> str:
        return text.title(self, state)

    def notes(self, state: State, viewer: int | None) -> list[str]:
        return text.still_to_come(state)

    def preview_action(self, state: State, action: int) -> str:
        return previews.preview_action(self, state, action)

    def continues_choice(self, before: State, after: State) -> bool:
        return previews.continues_choice(before, after)

    def screen(self, state: State, wording: Wording) -> str:
        from freaks_env.games.diaper_bird import screen  # it takes its colours from Pillow

        return screen.screen(self, state, wording)

    def scene(self, state: State, wording: Wording, narrow: bool = False) -> "Scene":
        from freaks_env.games.diaper_bird import picture

        return picture.describe(self, state, wording, narrow)
