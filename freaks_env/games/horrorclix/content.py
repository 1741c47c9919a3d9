"""The options of HorrorClix Physical Challenge, and the format of its content pack."""

import re
import unicodedata
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from freaks_env.core import BaseOptions, BasePack, Game, Model, Name, Number, Whole, key_of, require_distinct, tidy
from freaks_env.games.horrorclix.state import (
    DIE_LETTERS,
    MAX_DIAL,
    MAX_LEVELS,
    MAX_MONSTERS,
    MAX_OWN_CHALLENGES,
    MAX_SPREAD,
    MAX_TITLES_A_LETTER,
    MAX_WORD_LENGTH,
    MAX_WORDS,
    STANDARD_CHALLENGES,
    Setup,
    State,
)

MIN_TITLES_A_LETTER = 10
RANDOM = "random"


class Options(BaseOptions):
    """The keywords of `freaks_env.make("horrorclix", ...)`. A list of names may also be one string with commas."""

    challenges: tuple[Name, ...] = Field(
        STANDARD_CHALLENGES,
        description='those that an attacker may pick: any of "darts", "titles", "hangman" and the pack\'s own',
    )
    magic_card: bool = Field(True, description="if false, each card held is worth a fortieth of the win")
    dart_skill: tuple[Name, ...] = Field(
        (RANDOM,), description='"random" or one of the pack\'s dart levels, for everyone or as a list by player'
    )
    film_knowledge: tuple[Name, ...] = Field(
        (RANDOM,), description='"random" or one of the pack\'s film levels, for everyone or as a list by player'
    )

    @field_validator("challenges", "dart_skill", "film_knowledge", mode="before")
    @classmethod
    def _names(cls, names: Any, info: ValidationInfo) -> Any:
        if not isinstance(names, str | list | tuple):
            what = "challenge" if info.field_name == "challenges" else "level"
            raise ValueError(f"should be the name of a {what}, or a list of them; got {names!r:.60}")
        return names.split(",") if isinstance(names, str) else names

    @model_validator(mode="after")
    def _fits_the_players(self) -> Self:
        if not self.challenges:
            raise ValueError(f"challenges needs at least one, such as {', '.join(STANDARD_CHALLENGES)}")
        require_distinct(self.challenges, "the challenge")
        for option, levels in (("dart_skill", self.dart_skill), ("film_knowledge", self.film_knowledge)):
            if len(levels) not in (1, self.num_players):
                raise ValueError(f"{option} lists {len(levels)} levels for {self.num_players} players")
        return self


class Click(Model):
    """A monster's values at one position of its dial. A pack may give them as `[attack, defence, damage]`."""

    attack: Whole = Field(ge=0, le=30, description="added to two dice, it must reach the target's defence")
    defence: Whole = Field(ge=0, le=40, description="what an attacker must reach")
    damage: Whole = Field(ge=0, le=MAX_DIAL, description="the clicks that a hit deals")

    @model_validator(mode="wrap")
    @classmethod
    def _from_a_row(cls, given: Any, handler: Any) -> Any:
        if isinstance(given, list | tuple):
            if len(given) != len(cls.model_fields):
                raise ValueError(f"a click is [attack, defence, damage]; this has {len(given)} numbers")
            given = dict(zip(cls.model_fields, given, strict=True))
        return handler(given)


class Monster(Model):
    """A figure that players can pick."""

    name: Name = Field(description="as views and transcripts show it")
    dial: tuple[Click, ...] = Field(
        min_length=1, max_length=MAX_DIAL, description="its values from the first click to the last before death"
    )


class DartLevel(Model):
    """How well a player throws darts."""

    name: Name = Field(description="as the option `dart_skill` takes it")
    spread: Number = Field(ge=1, le=MAX_SPREAD, description="a dart's standard deviation on each axis, in millimetres")


class FilmLevel(Model):
    """How many horror films a player knows."""

    name: Name = Field(description="as the option `film_knowledge` takes it")
    recall: Number = Field(ge=0.01, le=0.99, description="the chance of writing each title of the letter rolled")


class OwnChallenge(Model):
    """A challenge that a pack adds. It holds no decision, and is settled by a table of odds."""

    name: Name = Field(description="as the option `challenges` takes it")
    skill: Literal["darts", "films"] = Field(description="which of the players' two levels settles it")
    odds: tuple[tuple[Annotated[Number, Field(ge=0, le=1)], ...], ...] = Field(
        description="the attacker's chance, by their level and then the defender's"
    )


def _word(text: str) -> str:
    word = tidy(text).lower()
    if not re.fullmatch(f"[a-z]{{2,{MAX_WORD_LENGTH}}}", word):
        raise ValueError(f"{text[:60]!r} is not 2 to {MAX_WORD_LENGTH} letters from A to Z")
    return word


def initial_of(title: str) -> str:
    """The letter that a title is filed under. Accents, opening punctuation and a leading article do not count."""
    plain = unicodedata.normalize("NFKD", title).upper()
    return re.sub(r"^\W*(?:(?:THE|AN|A) \W*)?", "", plain)[:1]


@lru_cache(maxsize=4)
def _titles_by_face(titles: tuple[str, ...]) -> list[list[str]]:
    filed = [(initial_of(title), title) for title in titles]
    return [[title for initial, title in filed if initial == letter] for letter in DIE_LETTERS]


class Pack(BasePack):
    """The monsters, skill levels, words and films. `freaks content horrorclix` writes the default pack to edit."""

    monsters: tuple[Monster, ...] = Field(
        min_length=1, max_length=MAX_MONSTERS, description="those that players pick from"
    )
    dart_levels: tuple[DartLevel, ...] = Field(
        min_length=1, max_length=MAX_LEVELS, description="each player gets one, openly"
    )
    film_levels: tuple[FilmLevel, ...] = Field(
        min_length=1, max_length=MAX_LEVELS, description="each player gets one, in secret"
    )
    contests: tuple[OwnChallenge, ...] = Field(
        (), max_length=MAX_OWN_CHALLENGES, description="the pack's own challenges, played if the options name them"
    )
    words: tuple[Annotated[str, AfterValidator(_word)], ...] | None = Field(
        None, min_length=2, max_length=MAX_WORDS, description="the hangman list; the default pack's if left out"
    )
    titles: tuple[Name, ...] | None = Field(None, description="horror films; the default pack's if left out")

    @property
    def challenge_names(self) -> list[str]:
        """Every challenge's name, by its number in actions and events."""
        return [*STANDARD_CHALLENGES, *(own.name for own in self.contests)]

    @field_validator("titles")
    @classmethod
    def _cover_the_die(cls, titles: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if titles is not None:
            require_distinct(titles, "the title")
            for letter, filed in zip(DIE_LETTERS, _titles_by_face(titles), strict=True):
                if not MIN_TITLES_A_LETTER <= len(filed) <= MAX_TITLES_A_LETTER:
                    raise ValueError(
                        f"{len(filed)} start with {letter}; each of {DIE_LETTERS} needs "
                        f"{MIN_TITLES_A_LETTER} to {MAX_TITLES_A_LETTER}"
                    )
        return titles

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        require_distinct((monster.name for monster in self.monsters), "the monster")
        require_distinct(self.words or (), "the word")
        require_distinct(self.challenge_names, "the challenge")
        for what, levels in (("dart", self.dart_levels), ("film", self.film_levels)):
            require_distinct((level.name for level in levels), f"the {what} level")
            if any(key_of(level.name) == RANDOM for level in levels):
                raise ValueError(f"a {what} level cannot be named '{RANDOM}', which the options use for any level")
        for own in self.contests:
            count = len(self.film_levels if own.skill == "films" else self.dart_levels)
            if [len(row) for row in own.odds] != [count] * count:
                raise ValueError(
                    f"the odds of '{own.name}' need {count} rows of {count}, one for each level of {own.skill}"
                )
        return self


# What text and pictures need of the game, whose own class imports them.
HorrorClixGame = Game[Options, Pack, Setup, State]


def words_of(game: HorrorClixGame) -> tuple[str, ...]:
    """The hangman words, as events number them."""
    return game.pack.words or game.default_pack().words


def titles_of(game: HorrorClixGame) -> list[list[str]]:
    """For each face of the letter die, its titles as events number them."""
    return _titles_by_face(game.pack.titles or game.default_pack().titles)
