"""The raw observation, which holds all that a player knows and no look-ahead, and the secrets that complete it."""

from freaks_env.core import (
    PLAYING,
    Floats,
    Part,
    count_bits,
    inline_rule,
    lowest_bit,
    put,
    put_all,
    rule,
    seat_after,
    seats_between,
    turns_left,
    without_lowest_bit,
)
from freaks_env.games.horrorclix.board import SPACE_OF, SPACES, spaces_of
from freaks_env.games.horrorclix.cards import magic_card
from freaks_env.games.horrorclix.challenges import is_in_a_challenge
from freaks_env.games.horrorclix.darts import DARTS_LEFT, MILLIMETRE
from freaks_env.games.horrorclix.observation import HIGHEST_TRAIT, POINTS_SCALE, TRAITS_MEANING, put_bits
from freaks_env.games.horrorclix.state import (
    BEST_DART,
    BLANK,
    CARDS,
    CLICK_VALUES,
    DARTS_EACH,
    FATAL_MISS,
    LETTERS,
    MAX_DIAL,
    MAX_LEVELS,
    MAX_MONSTERS,
    MAX_SPREAD,
    MAX_WORD_LENGTH,
    OWN_CHALLENGE_WIDTH,
    TRAITS,
    UNPICKED,
    Phase,
    Setup,
    State,
)

_DECK = (4, 10)  # suits and ranks
_PLAYER_WIDTH = 4 + TRAITS
_PER_LETTER = 1 / (LETTERS + 1)  # the code after Z's is a blank's
_PER_MICROMETRE = 1 / (100 * MILLIMETRE)
_LETTER_CODE = "each letter (1 to 26) / 27, and 0 past the word's end"


def raw_parts(players: int, own_challenges: int) -> list[Part]:
    """The parts of the raw observation, with so many of a pack's own challenges in use. Players start from oneself."""
    parts = [
        Part("phase", (Phase.ROLL.value,), "one-hot: pick monster, claim, challenge, aim, pick word, guess, attack"),
        Part("decider", (players,), "one-hot: who decides"),
        Part("turn_player", (players,), "one-hot: whose turn it is"),
        Part("defender", (players,), "one-hot, in a challenge"),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part("pile", (1,), "cards in the centre / 40"),
        Part("film_level", (MAX_LEVELS,), "one-hot: the observer's own film knowledge"),
        Part("recalls", (MAX_LEVELS,), "for each of the pack's film levels: the chance of writing each title"),
        Part(
            "players",
            (players, _PLAYER_WIDTH),
            f"cards / 40; in jail; dart spread / 100 mm; clicks taken / 8; the monster's {TRAITS_MEANING}",
            high=max(HIGHEST_TRAIT, MAX_SPREAD / 100),
            rows_of="players",
            by_seat=True,
        ),
        Part(
            "skills",
            (players, 2, MAX_LEVELS),
            "the dart level, one-hot; the chance of each film level, given the player's public counts of titles",
            rows_of="players",
            by_seat=True,
        ),
        Part(
            "dials",
            (players, MAX_DIAL, CLICK_VALUES),
            "each monster's whole dial, from its first click: attack / 10, defence / 20, damage / 4",
            high=HIGHEST_TRAIT,
            rows_of="players",
            by_seat=True,
        ),
        Part(
            "board",
            (2 * players, SPACES),
            "two planes for each player, by space: where their monster stands; their properties, with -1 for one "
            "that they are being challenged for",
            low=-1,
        ),
        Part(
            "cards",
            _DECK,
            "by suit and rank: 1 in the observer's hand; -1 if they paid it in tax and nobody else has drawn since",
            low=-1,
        ),
        Part(
            "darts",
            (2, 2),
            "in darts, for the attacker and the defender: points / 100; darts left / 9",
            high=DARTS_EACH * BEST_DART * POINTS_SCALE,
        ),
        Part("gallows", (2,), "when guessing: misses / 6; 1 / the number of listed words that still fit"),
        Part(
            "letters",
            (LETTERS,),
            "when guessing: the share of those words that hold each new letter; -0.5 if it was found, -1 if missed",
            low=-1,
        ),
        Part(
            "words",
            (2, MAX_WORD_LENGTH),
            "for the defender who picks, the two words dealt; when guessing, the pattern (1 for a blank) and, for "
            f"the defender, the word: {_LETTER_CODE}",
        ),
        Part(
            "monsters",
            (MAX_MONSTERS, TRAITS),
            f"when picking: each monster's {TRAITS_MEANING}, on its first click",
            high=HIGHEST_TRAIT,
        ),
    ]
    own = Part(
        "own_challenges",
        (own_challenges, OWN_CHALLENGE_WIDTH),
        "for each of the pack's own that is in use, in the pack's order: whether it tests films; its 5 × 5 odds",
    )
    return [*parts, own] if own_challenges else parts


def secret_parts(players: int) -> list[Part]:
    """What `state()` adds to the first seat's raw observation."""
    return [
        Part("all_cards", (players, *_DECK), "each player's `cards`; the rest are in the centre", low=-1),
        Part("magic_card", _DECK, "one-hot: the last of the twelve cards set aside"),
        Part("film_levels", (players, MAX_LEVELS), "one-hot: each player's film knowledge"),
        Part("secret_words", (2, MAX_WORD_LENGTH), "the words as the defender sees them, without the pattern"),
    ]


def own_challenge_row(setup: Setup, challenge: int) -> list[float]:
    """A challenge's row of the part `own_challenges`."""
    return [setup.tests_films[challenge], *setup.odds[challenge].ravel()]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the `raw_parts` as this seat sees them."""
    at = setup.raw
    put(out, at.turns_left, turns_left(state, setup))
    put(out, at.pile, count_bits(state.pile) * (1 / CARDS))
    put(out, at.film_level + state.film_level[seat], 1)
    for level in range(MAX_LEVELS):
        put(out, at.recalls + level, setup.recall[level])
    for row in range(setup.own_challenges_in_use):
        put_all(out, at.own_challenges + row * OWN_CHALLENGE_WIDTH, setup.own_challenge_rows[row])
    for offset in range(setup.num_players):
        _observe_player(state, setup, seat_after(setup, seat, offset), offset, out)
    _put_cards(state, seat, out, at.cards)
    if state.status != PLAYING:
        return
    put(out, at.phase + state.phase, 1)
    put(out, at.decider + seats_between(setup, seat, state.decider), 1)
    put(out, at.turn_player + seats_between(setup, seat, state.turn_player), 1)
    if is_in_a_challenge(state):
        defender = seats_between(setup, seat, state.defender)
        put(out, at.defender + defender, 1)
        put(out, at.board + (2 * defender + 1) * SPACES + SPACE_OF[state.disputed], -1)
    if state.phase == Phase.AIM:
        for side in range(2):
            put(out, at.darts + 2 * side, state.points[side] * POINTS_SCALE)
            put(out, at.darts + 2 * side + 1, DARTS_LEFT[state.thrown, side] * (1 / DARTS_EACH))
        return
    if state.phase == Phase.GUESS:
        _observe_guesses(state, setup, out)
    elif state.phase == Phase.PICK_MONSTER:
        for monster in range(setup.monster_count):
            put_all(out, at.monsters + monster * TRAITS, setup.traits[monster, 0])
    if seat == state.defender:
        _put_secret_words(state, setup, out, at.words)


@rule
def observe_secrets(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the `secret_parts`."""
    at = setup.raw
    for offset in range(setup.num_players):
        player = seat_after(setup, seat, offset)
        _put_cards(state, player, out, at.all_cards + offset * CARDS)
        put(out, at.film_levels + offset * MAX_LEVELS + state.film_level[player], 1)
    put(out, at.magic_card + magic_card(state), 1)
    _put_secret_words(state, setup, out, at.secret_words)


@inline_rule
def _put_each(out: Floats, at: int, members: int, value: float) -> None:
    while members:
        put(out, at + lowest_bit(members), value)
        members = without_lowest_bit(members)


@inline_rule
def _put_cards(state: State, seat: int, out: Floats, at: int) -> None:
    put_bits(out, at, state.hand[seat], CARDS)
    _put_each(out, at, state.known_in_pile[seat], -1.0)


@inline_rule
def _observe_player(state: State, setup: Setup, seat: int, offset: int, out: Floats) -> None:
    at, skills = setup.raw.players + offset * _PLAYER_WIDTH, setup.raw.skills + offset * 2 * MAX_LEVELS
    put(out, at, count_bits(state.hand[seat]) * (1 / CARDS))
    put(out, at + 1, state.jailed[seat])
    put(out, at + 2, setup.spread[state.dart_level[seat]] * _PER_MICROMETRE)
    put(out, at + 3, state.clicks[seat] * (1 / 8))
    if state.monster[seat] != UNPICKED:
        put_all(out, at + 4, setup.traits[state.monster[seat], state.clicks[seat]])
        put_all(out, setup.raw.dials + offset * MAX_DIAL * CLICK_VALUES, setup.dials[state.monster[seat]])
    put(out, skills + state.dart_level[seat], 1)
    for level in range(MAX_LEVELS):
        put(out, skills + MAX_LEVELS + level, state.film_belief[seat, level])
    planes = setup.raw.board + 2 * offset * SPACES
    put(out, planes + state.space[seat], 1)
    put_bits(out, planes + SPACES, spaces_of(state.owned[seat]), SPACES)


@inline_rule
def _observe_guesses(state: State, setup: Setup, out: Floats) -> None:
    at, per_word = setup.raw, 1 / state.words_left
    put(out, at.gallows, count_bits(state.missed) * (1 / FATAL_MISS))
    put(out, at.gallows + 1, per_word)
    for letter in range(LETTERS):
        put(out, at.letters + letter, state.letter_counts[letter] * per_word)
    _put_each(out, at.letters, state.guessed & ~state.missed, -0.5)
    _put_each(out, at.letters, state.missed, -1.0)
    for place in range(state.word_length):
        letter = LETTERS if state.pattern[place] == BLANK else state.pattern[place]
        put(out, at.words + place, (letter + 1) * _PER_LETTER)


@rule
def _put_secret_words(state: State, setup: Setup, out: Floats, at: int) -> None:
    if state.phase == Phase.PICK_WORD:
        _put_word(setup, state.dealt[0], out, at)
    if state.phase == Phase.PICK_WORD or state.phase == Phase.GUESS:
        _put_word(setup, state.word if state.phase == Phase.GUESS else state.dealt[1], out, at + MAX_WORD_LENGTH)


@inline_rule
def _put_word(setup: Setup, word: int, out: Floats, at: int) -> None:
    for place in range(setup.length_of[word]):
        put(out, at + place, (setup.spelling[word, place] + 1) * _PER_LETTER)
