"""A position of HorrorClix as JSON, and how one is written. The centre holds every card that no player does."""

from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pydantic import Field

from freaks_env.core import PLAYING, BasePosition, Model, Name, Number, Player, Whole, one_of, player_name
from freaks_env.games.horrorclix.board import JAIL, PROPERTIES, PROPERTY_NAMES, SPACE_NAMES
from freaks_env.games.horrorclix.cards import magic_card, magic_card_is_shown
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.content import HorrorClixGame, words_of
from freaks_env.games.horrorclix.darts import MILLIMETRE, NOWHERE
from freaks_env.games.horrorclix.moves import move_at
from freaks_env.games.horrorclix.state import (
    BLANK,
    CARDS,
    CENTRE,
    DARTS_A_ROUND,
    DARTS_EACH,
    MAGIC_PILE,
    MAX_DIAL,
    MAX_MOVES,
    UNPICKED,
    UNSEEN,
    Phase,
    State,
)
from freaks_env.games.horrorclix.text import card_name, members, space_name

IN_JAIL = "In Jail"
CARD_NAMES = tuple(card_name(card).removeprefix("the ") for card in range(CARDS))
_SPACE_NAMES = tuple(
    f"{name} {SPACE_NAMES[: space + 1].count(name)}" if SPACE_NAMES.count(name) > 1 else space_name(space)
    for space, name in enumerate(SPACE_NAMES)
)
SPACE_NAMED = {name: space for space, name in enumerate(_SPACE_NAMES)} | {IN_JAIL: JAIL}

Card = Annotated[str, one_of(CARD_NAMES, "card"), Field(examples=["ace of clubs", "7 of hearts"])]
Property = Annotated[str, one_of(PROPERTY_NAMES, "property")]
_Die = Annotated[Whole, Field(ge=1, le=6)]
_Millimetres = Annotated[Number, Field(gt=-NOWHERE // MILLIMETRE, lt=NOWHERE // MILLIMETRE)]
_Move = Annotated[str, one_of(("draws", "pays"), "move")]


class Contestant(Model):
    """One player."""

    monster: Name | None = Field(None, description="as in the pack; left out until it is picked")
    clicks_left: Whole | None = Field(None, ge=1, le=MAX_DIAL, description="until it dies; by default its whole dial")
    space: Annotated[str, one_of(SPACE_NAMED, "space")] = Field(
        "Go",
        description='such as "Boardwalk", "Just Visiting" or "In Jail"; '
        'like spaces are numbered from Go, as "Chance 1" to "Chance 3"',
    )
    properties: tuple[Property, ...] = Field((), max_length=PROPERTIES, description="those that the player owns")
    cards: tuple[Card | None, ...] = Field((), max_length=CARDS, description="the hand, with null for an unknown card")
    dart_skill: Name | None = Field(None, description="one of the pack's dart levels; null is dealt as in a new game")
    film_knowledge: Name | None = Field(
        None, description="one of the pack's film levels, a secret; null is drawn by `film_belief`"
    )
    film_belief: dict[Name, Annotated[Number, Field(ge=0, le=1)]] | None = Field(
        None, description="each film level's chance, given the player's public counts of titles; by default even"
    )


class Darts(Model):
    """A challenge to darts that is under way."""

    thrown: Whole = Field(0, ge=0, lt=2 * DARTS_EACH, description="by both; they throw three each, the attacker first")
    points: tuple[Whole, Whole] = Field((0, 0), description="the attacker's and the defender's")
    landed: tuple[tuple[_Millimetres, _Millimetres], ...] | None = Field(
        None,
        max_length=DARTS_A_ROUND,
        description="for pictures: the darts of the latest round, in millimetres right of and above the centre",
    )


class Hangman(Model):
    """A challenge to hangman that is under way. With neither a word nor a pattern, the defender has yet to pick."""

    dealt: tuple[Name | None, Name | None] | None = Field(
        None, description="the defender's two secret words, until one is picked; null is dealt from the seed"
    )
    word: Name | None = Field(None, description="the secret word picked; null is any that fits the pattern and misses")
    pattern: Name | None = Field(None, description='the letters found, as "C_T"; by default none of the word\'s')
    missed: str = Field("", max_length=60, description='the letters guessed in vain, as "EIO"')


class Challenge(Model):
    """A property in dispute. With neither darts nor hangman, the attacker has yet to pick a challenge."""

    property: Property | None = Field(None, description="an opponent's; by default, the one that the attacker is on")
    darts: Darts | None = Field(None, description="only while darts are thrown")
    hangman: Hangman | None = Field(None, description="only while hangman is played")


class Position(BasePosition):
    """A position of HorrorClix Physical Challenge."""

    players: tuple[Contestant, ...] = Field(description="each seat's monster, holdings and skills")
    phase: Literal["roll", "claim", "attack"] = Field(
        "roll", description="what the turn's player does next; left out while monsters are picked, and in a challenge"
    )
    dice: tuple[_Die, _Die] | None = Field(None, description="for pictures: the roll that the player has moved by")
    challenge: Challenge | None = Field(None, description="only while a property is in dispute")
    card_moves: tuple[tuple[Player, _Move, Card | None], ...] = Field(
        (),
        max_length=MAX_MOVES,
        description="every card moved since the first tax, which tells a payer where their cards can be: the player, "
        '"draws" or "pays", and the card or null',
    )
    magic_pile: Annotated[tuple[Card | None, ...], Field(min_length=MAGIC_PILE, max_length=MAGIC_PILE)] | None = Field(
        None, description="the twelve cards set aside, with the magic card last; null is dealt from the seed"
    )


def write(game: HorrorClixGame, state: State, viewer: int | None, sees_unseen: bool) -> dict[str, Any]:
    """The fields that are the game's own."""
    is_shown = magic_card_is_shown(state, game.setup)
    shown = 1 << magic_card(state) if is_shown else 0
    players = [_player(game, state, seat, viewer in (None, seat), shown) for seat in range(game.num_players)]
    data: dict[str, Any] = {"players": players}
    if state.status == PLAYING and state.phase != Phase.PICK_MONSTER:
        if is_in_a_challenge(state):
            data["challenge"] = _challenge(game, state, viewer in (None, state.defender))
        else:
            data["phase"] = game.phase_name(state)
        if state.dice[0]:
            data["dice"] = state.dice.tolist()
    if state.moves_noted and state.pile:
        data["card_moves"] = [_move(move_at(state, index), viewer) for index in range(state.moves_noted)]
    data["magic_pile"] = [CARD_NAMES[card] for card in state.magic_pile.tolist()] if sees_unseen or is_shown else None
    return data


def _player(game: HorrorClixGame, state: State, seat: int, is_open: bool, shown: int) -> dict[str, Any]:
    pack, hand, data = game.pack, int(state.hand[seat]), dict[str, Any]()
    if state.monster[seat] != UNPICKED:
        monster = pack.monsters[state.monster[seat]]
        data |= {"monster": monster.name, "clicks_left": len(monster.dial) - int(state.clicks[seat])}
    seen = [CARD_NAMES[card] for card in members(hand if is_open else hand & shown)]
    data |= {
        "space": IN_JAIL if state.jailed[seat] else _SPACE_NAMES[state.space[seat]],
        "properties": [PROPERTY_NAMES[deed] for deed in members(int(state.owned[seat]))],
        "cards": [*seen, *[None] * (hand.bit_count() - len(seen))],
        "dart_skill": pack.dart_levels[state.dart_level[seat]].name,
        "film_knowledge": pack.film_levels[state.film_level[seat]].name if is_open else None,
    }
    belief = dict(zip((level.name for level in pack.film_levels), state.film_belief[seat].tolist(), strict=False))
    return data | ({"film_belief": belief} if len(set(belief.values())) > 1 else {})


def _move(move: tuple[int, int, int, int], viewer: int | None) -> list[str | None]:
    giver, taker, card, _ = move
    seat, verb = (taker, "draws") if giver == CENTRE else (giver, "pays")
    return [player_name(seat), verb, CARD_NAMES[card] if card != UNSEEN and viewer in (None, seat) else None]


def _challenge(game: HorrorClixGame, state: State, sees_words: bool) -> dict[str, Any]:
    def word(number: int) -> str | None:
        return words_of(game)[number].upper() if sees_words else None

    data: dict[str, Any] = {"property": PROPERTY_NAMES[state.disputed]}
    if state.phase == Phase.AIM:
        data["darts"] = {"thrown": int(state.thrown), "points": state.points.tolist()}
        landed = state.landed[: darts_in_the_board(int(state.thrown))]
        if len(landed) and NOWHERE not in landed:
            data["darts"]["landed"] = (landed / MILLIMETRE).tolist()
    elif state.phase == Phase.PICK_WORD:
        data["hangman"] = {"dealt": [word(each) for each in state.dealt]}
    elif state.phase == Phase.GUESS:
        pattern = ("_" if each == BLANK else ascii_uppercase[each] for each in state.pattern[: state.word_length])
        missed = (ascii_uppercase[letter] for letter in members(state.missed))
        data["hangman"] = {"word": word(state.word), "pattern": "".join(pattern), "missed": "".join(missed)}
    return data


def darts_in_the_board(thrown: int) -> int:
    """Those of the round being thrown, or just thrown."""
    return thrown and (thrown - 1) % DARTS_A_ROUND + 1
