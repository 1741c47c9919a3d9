"""The options of Diaper Bird, and the format of its content pack."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from freaks_env.core import BaseOptions, BasePack, Model, Name, Whole, key_of, require_distinct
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
)

Copies = Annotated[Whole, Field(ge=0, le=MAX_COPIES)]


class Options(BaseOptions):
    """Diaper Bird has only those that every game takes."""


class Colour(Model):
    name: Name
    tops: Copies
    bottoms: Copies


class Pack(BasePack):
    middles: Copies
    birds: Copies
    diapers: Copies
    colours: tuple[Colour, ...] = Field(max_length=MAX_COLOURS)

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
        """With fewer cards than places, the table can lock up with nobody able to finish."""
        needed, copies = COLUMNS * players, self.copies()
        held = {name: sum(copies[card] for card in CARDS if PARTS[part_of(card)] == name) for name in PARTS}
        short = [f"{count} {name}{'s' * (count != 1)}" for name, count in held.items() if count < needed]
        if short:
            raise ContentError(
                f"{players} players need at least {needed} tops, {needed} middles and {needed} bottoms "
                f"(birds count as tops, diapers as bottoms); this deck has only {' and '.join(short)}"
            )
