"""The options of Diaper Bird, and the format of its content pack."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from freaks_env.core import BaseOptions, BasePack, Game, Model, Name, Whole, key_of, require_distinct
from freaks_env.errors import ContentError
from freaks_env.games.diaper_bird.columns import CARDS, part_of
from freaks_env.games.diaper_bird.state import (
    BIRD,
    CARD_LIMIT,
    COLUMNS,
    DIAPER,
    FIRST_BOTTOM,
    FIRST_TOP,
    MAX_COLOURS,
    MAX_COPIES,
    MIDDLE_CARD,
    PARTS,
    UNCOLOURED,
    Setup,
    State,
)

Copies = Annotated[Whole, Field(ge=0, le=MAX_COPIES)]


class Options(BaseOptions):
    """The keywords of `freaks_env.make("diaper_bird", ...)`: those that every game takes, and `count_extras`."""

    count_extras: Literal["after_swaps", "at_turn_start"] = Field(
        "after_swaps",
        description='when the bolts that give extra cards are counted: "after_swaps", so that swapping the middle '
        'of a Big Weirdo loses its extra card that turn, or "at_turn_start"',
    )


class Colour(Model):
    """One colour of the deck's tops and bottoms."""

    name: Name = Field(description='pictures paint it in that colour if CSS knows the name, as with "teal"')
    tops: Copies = Field(description="how many tops have this colour")
    bottoms: Copies = Field(description="how many bottoms have this colour")


class Pack(BasePack):
    """A deck, as the number of copies of each card. `freaks content diaper_bird` writes the default one to edit."""

    middles: Copies = Field(description="how many middles; they are all alike")
    birds: Copies = Field(description="how many tops have a lightning bolt in place of a colour")
    diapers: Copies = Field(description="how many bottoms have a lightning bolt in place of a colour")
    colours: tuple[Colour, ...] = Field(max_length=MAX_COLOURS, description="the coloured tops and bottoms")

    @model_validator(mode="after")
    def _colours_differ(self) -> Self:
        require_distinct((colour.name for colour in self.colours), "the colour")
        for colour in self.colours:
            if key_of(colour.name) in UNCOLOURED.values():
                raise ValueError(f"'{colour.name}' is a kind of card, not a colour; count it as {key_of(colour.name)}s")
        return self

    def copies(self) -> list[int]:
        """How many of each card the deck holds, by the card's number."""
        copies = [0] * CARD_LIMIT
        copies[BIRD], copies[MIDDLE_CARD], copies[DIAPER] = self.birds, self.middles, self.diapers
        for index, colour in enumerate(self.colours):
            copies[FIRST_TOP + index], copies[FIRST_BOTTOM + index] = colour.tops, colour.bottoms
        return copies

    def require_enough_for(self, players: int) -> None:
        """Raises `ContentError` if there are fewer cards than places, since then nobody may be able to finish."""
        needed, copies = COLUMNS * players, self.copies()
        held = {name: sum(copies[card] for card in CARDS if PARTS[part_of(card)] == name) for name in PARTS}
        short = [f"{count} {name}{'s' * (count != 1)}" for name, count in held.items() if count < needed]
        if short:
            raise ContentError(
                f"{players} players need at least {needed} tops, {needed} middles and {needed} bottoms "
                f"(birds count as tops, diapers as bottoms); this deck has only {' and '.join(short)}"
            )


# What text and pictures need of the game, whose own class imports them.
DiaperBirdGame = Game[Options, Pack, Setup, State]
