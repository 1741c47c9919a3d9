"""Creature Features as the core sees it."""

from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from freaks_env.core import DrawKind, Event, Form, Game, Part, RawRules, Rules
from freaks_env.errors import ContentError, OptionError
from freaks_env.games.creature_features import (
    actions,
    draws,
    observation,
    position,
    position_reading,
    position_writing,
    previews,
    raw_observation,
    screen,
    text,
)
from freaks_env.games.creature_features.content import Options, Pack, steps_to
from freaks_env.games.creature_features.hidden import redraw_secrets
from freaks_env.games.creature_features.holdings import stars_for
from freaks_env.games.creature_features.how_to_play import HINTS, paragraphs
from freaks_env.games.creature_features.invariants import check_invariants
from freaks_env.games.creature_features.rules import apply, begin, list_actions, standing
from freaks_env.games.creature_features.state import (
    AGENCY,
    AWARD_BANK_PRICE,
    COUNTED,
    DOLLARS,
    EFFECTS,
    EVENT_FIELDS,
    FIRST_AWARD,
    FIRST_STAR,
    MAJOR_AWARD,
    MAX_FILMS,
    NONE,
    PRODUCTION,
    STAR_BANK_PRICE,
    STARTING_CASH,
    TOMBSTONE,
    Phase,
    Setup,
    State,
)
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from freaks_env.drawing import Scene


class CreatureFeatures(Game[Options, Pack, Setup, State]):
    """A property-trading game for two to six players, with auctions, trades and secret draws.

    Players go round a ring, buying monster films and signing their stars, and charge rivals a fee for landing on them.
    The last player who can pay wins. `Options` has the options, and `Pack` the format of the board and cards.

    Example:
        >>> env = freaks_env.make("creature_features", num_players=4, deal_titles=True)
    """

    name = "creature_features"
    version = 0
    title = "Creature Features"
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

    def fill_setup(self, setup: Setup) -> None:
        codes, either_way = self.pack.space_codes(), self.options.nearest == "either_way"
        if either_way:
            try:
                self.pack.refuse_cycles(either_way)
            except ValueError as error:
                raise ContentError(f'with nearest="either_way", {error}') from None
        _fill_films(setup, self.pack)
        _fill_board(setup, codes, either_way)
        _fill_piles(setup, self.pack, codes, either_way)
        raw_observation.fill_printed_facts(setup, self.pack)
        setup.start_pay = self.pack.start_pay // DOLLARS
        setup.offers_per_turn, setup.free_selling = self.options.offers_per_turn, self.options.free_selling
        setup.titles_dealt = (3 if self.num_players <= 4 else 2) if self.options.deal_titles else 0
        setup.draw_size = 4 if self.options.deal_titles else 3
        setup.wealth_target = -(-(self.options.wealth_target or 0) // DOLLARS)
        setup.round_limit = self.options.round_limit or 0
        if setup.titles_dealt * self.num_players > setup.film_count:
            raise ContentError(
                f"deal_titles needs {setup.titles_dealt * self.num_players} films for {self.num_players} players; "
                f"there are {setup.film_count}"
            )
        costs = sorted(setup.bank_price[:MAX_FILMS], reverse=True)
        richest_start = STARTING_CASH + sum(costs[: setup.titles_dealt])
        if 0 < setup.wealth_target <= richest_start:
            raise OptionError(
                f"options of {self.name}: wealth_target should be above {actions.money(richest_start)}, "
                f"which a player could start with; got ${self.options.wealth_target:,}"
            )

    def observation_parts(self) -> list[Part]:
        return observation.observation_parts(self.num_players)

    def raw_parts(self) -> list[Part]:
        return raw_observation.raw_parts(self.num_players)

    def secret_parts(self) -> list[Part]:
        return raw_observation.secret_parts()

    def list_action_names(self) -> list[str]:
        return actions.action_names(self.num_players)

    def describe_action(self, state: State, action: int) -> str:
        return text.describe_action(self, state, action)

    def draw_kinds(self) -> dict[IntEnum, DrawKind]:
        return draws.draw_kinds(self)

    def write_position(self, state: State, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
        return position_writing.write(self, self._naming, state, viewer, sees_unseen)

    def read_position(self, given: position.Position, state: State, rng: np.random.Generator) -> None:
        position_reading.read(self, self._naming, given, state, rng)

    @cached_property
    def _naming(self) -> position.Naming:
        return position.naming(self)

    def describe_event(self, event: Event) -> str:
        return text.describe_event(self, event)

    def show(self, state: State, viewer: int | None) -> str:
        return text.show(self, state, viewer)

    def prompt(self, state: State, viewer: int | None) -> str:
        return text.first_line(self, state)

    def notes(self, state: State, viewer: int | None) -> list[str]:
        return text.status_lines(self, state, viewer)

    def preview_action(self, state: State, action: int) -> str:
        return previews.preview_action(self, state, action)

    def why_not(self, state: State, action: int) -> str:
        return previews.why_not(self, state, action)

    def continues_choice(self, before: State, after: State) -> bool:
        return previews.continues_choice(before, after)

    def forms(self, state: State) -> dict[int, Form]:
        return previews.offer_forms(self, state)

    def screen(self, state: State, wording: Wording) -> str:
        return screen.screen(self, state, wording)

    def scene(self, state: State, wording: Wording, narrow: bool = False) -> "Scene":
        from freaks_env.games.creature_features import picture

        return picture.describe(self, state, wording, narrow)


def _fill_films(setup: Setup, pack: Pack) -> None:
    count = setup.film_count = len(pack.films)
    titles = (1 << count) - 1
    setup.all_cards = titles | stars_for(titles) | ((1 << len(pack.awards)) - 1) << FIRST_AWARD
    setup.bank_price[:count] = [film.cost // DOLLARS for film in pack.films]
    setup.bank_price[FIRST_STAR:FIRST_AWARD], setup.bank_price[FIRST_AWARD:] = STAR_BANK_PRICE, AWARD_BANK_PRICE
    setup.fees[:count] = np.array([film.fees for film in pack.films]) // DOLLARS
    bits_of_bytes = np.arange(256) >> np.arange(8)[:, None] & 1
    setup.cost_sums[:] = setup.bank_price[:MAX_FILMS].reshape(2, 8) @ bits_of_bytes
    setup.fee_sums[:] = np.diff(setup.fees, prepend=0).T.reshape(3, 2, 8) @ bits_of_bytes


def _fill_board(setup: Setup, codes: list[int], either_way: bool) -> None:
    count = setup.space_count = len(codes)
    setup.space_kind[:count] = np.minimum(codes, PRODUCTION)
    setup.film_at[:count] = np.maximum(np.array(codes) - PRODUCTION, NONE)
    setup.steps_to_agency[:count] = steps_to(AGENCY, codes, either_way)
    setup.nearest_agency[:count] = (np.arange(count) + setup.steps_to_agency[:count]) % count
    setup.steps_to_tombstone[:count] = steps_to(TOMBSTONE, codes, either_way)
    steps_to_films = np.array([steps_to(PRODUCTION + film, codes) for film in range(setup.film_count)]).T
    one_roll = np.bincount(np.add.outer(range(1, 7), range(1, 7)).ravel()) / 36
    moves = np.tensordot(one_roll, [np.roll(np.eye(count), steps, axis=1) for steps in range(len(one_roll))], 1)
    film_spaces = [codes.index(PRODUCTION + film) for film in range(setup.film_count)]
    setup.film_space[: setup.film_count] = film_spaces
    setup.landing_odds[:count, : setup.film_count] = moves[:, film_spaces]
    setup.visits[:count, : setup.film_count] = (moves + moves @ moves)[:, film_spaces]
    costs = setup.bank_price[: setup.film_count].tolist()
    setup.film_traits[:count] = [observation.film_traits(costs, steps, count) for steps in steps_to_films.tolist()]


def _fill_piles(setup: Setup, pack: Pack, codes: list[int], either_way: bool) -> None:
    for pile, cards in enumerate(pack.piles):
        setup.pile_sizes[pile] = len(cards)
        for entry, card in enumerate(cards):
            effect, amount = EFFECTS.index(card.effect), card.amount // DOLLARS
            setup.effect[pile, entry], setup.amount[pile, entry] = effect, amount
            setup.first_alike[pile, entry] = cards.index(card)
            setup.counted[pile, entry] = COUNTED.index(card.per)
            setup.with_each_player[pile, entry] = card.each_player
            setup.steps[pile, entry, : len(codes)] = pack.steps_of(card, codes, either_way)
            setup.card_traits[pile, entry] = observation.card_traits(effect, amount)
            if effect == MAJOR_AWARD:
                setup.amount[pile, entry] = FIRST_AWARD + pack.awards.index(card)
                setup.award_entry[pack.awards.index(card)] = entry
