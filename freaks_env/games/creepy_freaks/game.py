"""Creepy Freaks as the core sees it."""

from enum import IntEnum
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from freaks_env.core import DrawKind, Event, Game, Part, RawRules, Rules
from freaks_env.errors import ContentError, OptionError
from freaks_env.games.creepy_freaks import (
    actions,
    draws,
    observation,
    position,
    previews,
    raw_observation,
    screen,
    text,
)
from freaks_env.games.creepy_freaks.board import geometry
from freaks_env.games.creepy_freaks.content import Figure, Options, Pack
from freaks_env.games.creepy_freaks.how_to_play import HINTS, paragraphs
from freaks_env.games.creepy_freaks.invariants import check_invariants
from freaks_env.games.creepy_freaks.rules import (
    apply,
    begin,
    clicks_from_scare,
    list_actions,
    redraw_secrets,
    standing,
)
from freaks_env.games.creepy_freaks.state import (
    DIRECTIONS,
    EVENT_FIELDS,
    FIXED_TEAMS,
    MIRROR_TEAMS,
    NO_PICTURE,
    RANDOM_TEAMS,
    SCARE_TYPES,
    Phase,
    Setup,
    State,
)
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from freaks_env.drawing import Scene


class CreepyFreaks(Game[Options, Pack, Setup, State]):
    """A skirmish on an 8 by 8 board for two or four players, with dice and no hidden information.

    Each turn a player rolls a die, moves one figure, and scares the opposing figures that it then points at. A figure
    that is scared enough runs away. `Options` has the options, and `Pack` the format of the figures.

    Example:
        >>> env = freaks_env.make("creepy_freaks", num_players=4, teams="random")
    """

    name = "creepy_freaks"
    version = 0
    title = "Creepy Freaks"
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
        setup.team_size = self.options.team_size
        setup.random_placement = self.options.placement == "random"
        setup.knockout_wins = self.options.knockout_wins
        setup.edge[: self.num_players] = range(0, 4, 4 // self.num_players)
        for name, values in geometry().items():
            getattr(setup, name)[...] = values
        for kind, figure in enumerate(self.pack.figures):
            _fill_kind(setup, kind, figure)
        if self.options.teams in ("mirror", "random"):
            setup.team_draw = MIRROR_TEAMS if self.options.teams == "mirror" else RANDOM_TEAMS
        else:
            setup.team_draw = FIXED_TEAMS
            setup.teams[: self.num_players, : setup.team_size] = self._fixed_teams()

    def _fixed_teams(self) -> list[list[int]]:
        if isinstance(self.options.teams, str):
            for team in self.pack.starter_teams:
                if len(team) == self.options.team_size:
                    return [self.pack.team_of(team)] * self.num_players
            raise ContentError(
                f'starter_teams has no team of {self.options.team_size} figures; add one, or use teams="mirror"'
            )
        try:
            return [self.pack.team_of(team) for team in self.options.teams]
        except ValueError as error:
            raise OptionError(f"options of {self.name}: teams: {error}") from None

    def observation_parts(self) -> list[Part]:
        return observation.observation_parts(self.num_players, self.options.team_size)

    def raw_parts(self) -> list[Part]:
        return raw_observation.raw_parts(self.num_players, self.options.team_size)

    def list_action_names(self) -> list[str]:
        return actions.action_names(self.options.team_size)

    def describe_action(self, state: State, action: int) -> str:
        return text.describe_action(self, state, action)

    def write_position(self, state: State, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
        return position.write(self, state)

    def read_position(self, given: position.Position, state: State, rng: np.random.Generator) -> None:
        position.read(self, given, state, rng)

    def draw_kinds(self) -> dict[IntEnum, DrawKind]:
        return draws.draw_kinds(self)

    def describe_event(self, event: Event) -> str:
        return text.describe_event(self, event)

    def show(self, state: State, viewer: int | None) -> str:
        return text.show(self, state)

    def prompt(self, state: State, viewer: int | None) -> str:
        return text.first_line(self, state)

    def preview_action(self, state: State, action: int) -> str:
        return previews.preview_action(self, state, action)

    def option_names(self) -> dict[str, list[str]]:
        return {"teams": [figure.name + " (a leader)" * figure.is_leader for figure in self.pack.figures]}

    def continues_choice(self, before: State, after: State) -> bool:
        return previews.continues_choice(before, after)

    def screen(self, state: State, wording: Wording) -> str:
        return screen.screen(self, state, wording)

    def scene(self, state: State, wording: Wording, narrow: bool = False) -> "Scene":
        from freaks_env.games.creepy_freaks import picture

        return picture.describe(self, state, wording, narrow)


def _fill_kind(setup: Setup, kind: int, figure: Figure) -> None:
    if figure.is_leader:
        setup.leaders[setup.leader_count] = kind
        setup.leader_count += 1
    else:
        setup.monsters[setup.monster_count] = kind
        setup.monster_count += 1
    setup.bars[kind] = sum(1 << DIRECTIONS.index(bar) for bar in figure.bars)
    setup.scare_type[kind] = SCARE_TYPES.index(figure.scare)
    setup.dial_length[kind] = figure.clicks
    setup.pictures[kind] = NO_PICTURE
    for click, weakness in figure.weaknesses.items():
        setup.pictures[kind, click] = SCARE_TYPES.index(weakness)
    # The same arrays under the same names: in Python, a record is slow to look up a field.
    names = ("bars", "scare_type", "dial_length", "pictures", "jump")
    fields: Any = SimpleNamespace(**{name: getattr(setup, name) for name in names})
    for clicks in range(figure.clicks):
        for scare_type in range(len(SCARE_TYPES)):
            fields.jump[kind, clicks, scare_type] = clicks_from_scare(fields, kind, clicks, scare_type)
        setup.traits[kind, clicks] = observation.traits_of(fields, kind, clicks)
        setup.raw_traits[kind, clicks] = raw_observation.traits_of(figure, clicks)
