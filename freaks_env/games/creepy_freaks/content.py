"""The options of Creepy Freaks, and the format of its content pack."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from freaks_env.core import BaseOptions, BasePack, Game, Model, Name, Whole, index_of, one_of, require_distinct
from freaks_env.games.creepy_freaks.state import (
    DIRECTIONS,
    MAX_DIAL,
    MAX_KINDS,
    MAX_TEAM,
    ORDINARY_TYPES,
    SCARE_TYPES,
    Setup,
    State,
)

MIN_TEAM = 4
_TEAM_DRAWS = ("starter", "mirror", "random")


class Options(BaseOptions):
    """The options of Creepy Freaks, given as keywords: `freaks_env.make("creepy_freaks", team_size=6)`."""

    num_players: Whole = Field(2, description="2 or 4")
    team_size: Whole = Field(
        4,
        ge=MIN_TEAM,
        le=MAX_TEAM,
        description="from 4 to 16, but only 4 or 6 among four players; listed teams set it",
    )
    teams: str | tuple[tuple[Name, ...], ...] = Field(
        "starter",
        description='"starter" (the pack\'s team of that size), "mirror" (one random team for all), "random" '
        "(a different one each), or each player's figures by name",
    )
    placement: Literal["players", "random"] = Field(
        "players", description='"players" place their figures, or that is done at "random"'
    )
    knockout_wins: bool = Field(
        False, description="among four players, whoever puts a team out wins at once, and figures are not counted"
    )

    @field_validator("teams", mode="before")
    @classmethod
    def _draw_or_lists(cls, teams: Any) -> Any:
        if isinstance(teams, str):
            return _TEAM_DRAWS[index_of(teams, _TEAM_DRAWS, "way to pick teams")]
        if not isinstance(teams, list | tuple) or not all(isinstance(team, list | tuple) for team in teams):
            raise ValueError(f"should be {', '.join(_TEAM_DRAWS)}, or a list of figure names for each player")
        return teams

    @model_validator(mode="after")
    def _fits_the_board(self) -> Self:
        if self.num_players not in (2, 4):
            raise ValueError(f"num_players is 2 or 4, not {self.num_players}")
        if not isinstance(self.teams, str):
            if len(self.teams) != self.num_players:
                raise ValueError(f"teams lists {len(self.teams)} teams for {self.num_players} players")
            if "team_size" not in self.model_fields_set:
                object.__setattr__(self, "team_size", min(max(len(self.teams[0]), MIN_TEAM), MAX_TEAM))
            if any(len(team) != self.team_size for team in self.teams):
                sizes = [len(team) for team in self.teams]
                raise ValueError(f"every team needs team_size = {self.team_size} figures; these have {sizes}")
        if self.num_players == 4 and self.team_size not in (4, 6):
            raise ValueError(f"with four players team_size is 4 or 6, not {self.team_size}")
        return self


class Figure(Model):
    """What is printed on one figure.

    Attributes:
        name: Distinct within the pack.
        scare: Its scare type: one of the twelve ordinary types, "copy", or "star", which makes it a leader.
        bars: The directions in which it moves and scares, as it faces, such as "forward" or "back-left".
        clicks: How many clicks of its dial a fresh figure takes to freak out.
        weaknesses: The ordinary scare type that its dial shows after so many clicks, as in `{2: "snot"}`.
    """

    name: Name
    scare: Annotated[str, one_of(SCARE_TYPES, "scare type")]
    bars: tuple[Annotated[str, one_of(DIRECTIONS, "direction")], ...] = Field(min_length=1)
    clicks: Whole = Field(ge=1, le=MAX_DIAL)
    weaknesses: dict[int, Annotated[str, one_of(ORDINARY_TYPES, "weakness")]] = Field(default_factory=dict)

    @property
    def is_leader(self) -> bool:
        """Whether it is a Freak Leader, of which each team has exactly one."""
        return self.scare == "star"

    @field_validator("weaknesses", mode="before")
    @classmethod
    def _one_picture_a_circle(cls, weaknesses: Any) -> Any:
        if isinstance(weaknesses, Mapping):
            require_distinct((str(click).strip().lstrip("+0") for click in weaknesses), "the click")
        return weaknesses

    @model_validator(mode="after")
    def _is_printable(self) -> Self:
        require_distinct(self.bars, "the bar")
        for click in self.weaknesses:
            if not 1 <= click < self.clicks:
                raise ValueError(
                    f"a weakness on click {click} is not between the starting circle (0) "
                    f"and the freaked-out circle ({self.clicks})"
                )
        return self


class Pack(BasePack):
    """A content pack: the figures that teams are made from. `freaks content creepy_freaks` writes one to edit.

    Attributes:
        figures: At least one leader and one monster. A figure's index here is its `kind` in events.
        starter_teams: The teams of `teams="starter"`, as figures' names; at most one team of each size.
    """

    figures: tuple[Figure, ...] = Field(max_length=MAX_KINDS)
    starter_teams: tuple[tuple[Name, ...], ...] = ()

    def team_of(self, names: tuple[str, ...]) -> list[int]:
        """Each named figure's index in `figures`. Raises `ValueError` for an unknown name, or without one leader."""
        kinds = [index_of(name, (figure.name for figure in self.figures), "figure") for name in names]
        leaders = sum(self.figures[kind].is_leader for kind in kinds)
        if leaders != 1:
            raise ValueError(f"a team has exactly one leader (a figure with the star scare), not {leaders}")
        return kinds

    @model_validator(mode="after")
    def _makes_teams(self) -> Self:
        require_distinct((figure.name for figure in self.figures), "the figure")
        if len({figure.is_leader for figure in self.figures}) < 2:
            raise ValueError("figures needs a leader (a figure with the star scare) and a monster")
        require_distinct((str(len(team)) for team in self.starter_teams), "a starter team of size")
        for number, team in enumerate(self.starter_teams, start=1):
            try:
                if not MIN_TEAM <= len(team) <= MAX_TEAM:
                    raise ValueError(f"a team has {MIN_TEAM} to {MAX_TEAM} figures, not {len(team)}")
                self.team_of(team)
            except ValueError as error:
                raise ValueError(f"starter_teams #{number}: {error}") from None
        return self


CreepyFreaksGame = Game[Options, Pack, Setup, State]
