"""The records of HorrorClix Physical Challenge.

Sets of cards, properties, letters and words are one bit for each. A *card* is `10 * suit + rank - 1`. Monsters,
words and skill levels are numbered in the pack's order. The *attacker* is always the player whose turn it is.
"""

from enum import IntEnum
from typing import Annotated

from freaks_env.core import MAX_PLAYERS, BaseSetup, BaseState, Bytes, Doubles, Floats, Ints, Longs, Record, Shorts

MAX_MONSTERS = 16
MAX_DIAL = 12
MAX_LEVELS = 5
MAX_OWN_CHALLENGES = 5  # those that a pack adds, under its key `contests`
MAX_SPREAD = 200  # millimetres
MAX_WORDS = 2048
MAX_WORD_LENGTH = 8
MAX_TITLES_A_LETTER = 100

CARDS = 40
ALL_CARDS = (1 << CARDS) - 1
MAGIC_PILE = 12
MAX_MOVES = 96  # of cards; an ordinary game has about fifty

STANDARD_CHALLENGES = ("darts", "titles", "hangman")
DARTS, TITLES, HANGMAN, FIRST_OWN_CHALLENGE = range(4)
MAX_CHALLENGES = FIRST_OWN_CHALLENGE + MAX_OWN_CHALLENGES

AIMS = 41
BEDS = 63  # where a dart can land: off the board, each single, double and treble, and the two bulls
DARTS_A_ROUND = 3
DARTS_EACH = 9
BEST_DART = 60
DIE_LETTERS = "ABCDEFGHIJKLMNOPRSTW"
DIE_FACES = len(DIE_LETTERS)
LETTERS = 26
FATAL_MISS = 6
WORD_BLOCKS = MAX_WORDS // 64

BANK = -1
UNPICKED = -1
BLANK = -1
CENTRE = -1
UNSEEN = -1
AT_RANDOM = -1

# How many numbers describe each of these in an observation.
TRAITS = 4  # a monster at one click
CLICK_VALUES = 3  # the first of those, which the dial shows
AIM_FACTS = 2
WORD_FACTS = 3
OWN_CHALLENGE_WIDTH = 1 + MAX_LEVELS**2


class Phase(IntEnum):
    """The kind of decision, or of step, that is due."""

    PICK_MONSTER = 0
    CLAIM = 1
    CHALLENGE = 2
    AIM = 3
    PICK_WORD = 4
    GUESS = 5
    ATTACK = 6
    # Nobody is ever asked in these.
    ROLL = 7
    TAKE = 8


class Luck(IntEnum):
    """The kinds of draw."""

    FIRST_DIE = 0
    SECOND_DIE = 1
    DART_SKILL = 2
    FILM_KNOWLEDGE = 3
    CARD = 4
    TAX = 5
    MAGIC_PILE = 6
    DART = 7
    LETTER = 8
    TITLES = 9
    WORD = 10
    CONTEST = 11


class Happening(IntEnum):
    """The kinds of event."""

    ROLL_OFF = 0
    GO_FIRST = 1
    DART_SKILL = 2
    FILM_KNOWLEDGE = 3
    PICK_MONSTER = 4
    MOVE = 5
    JAIL = 6
    SKIP_TURN = 7
    TAKE = 8
    CARD_DRAWN = 9
    DRAW = 10
    CARD_RETURNED = 11
    TAX = 12
    CHALLENGE = 13
    DART = 14
    LETTER = 15
    TITLE = 16
    TITLE_COUNT = 17
    WORDS_DEALT = 18
    WORD_PICKED = 19
    BLANKS = 20
    GUESS = 21
    RESULT = 22
    ATTACK = 23
    DAMAGE = 24
    DEATH = 25
    REVEAL = 26
    MAGIC_CARD = 27


EVENT_FIELDS: dict[IntEnum, tuple[str, ...]] = {
    Happening.ROLL_OFF: ("first", "second"),
    Happening.GO_FIRST: (),
    Happening.DART_SKILL: ("level",),
    Happening.FILM_KNOWLEDGE: ("level",),
    Happening.PICK_MONSTER: ("monster",),
    Happening.MOVE: ("first", "second", "space"),
    Happening.JAIL: (),
    Happening.SKIP_TURN: (),
    Happening.TAKE: ("property", "owner"),
    Happening.CARD_DRAWN: ("card",),
    Happening.DRAW: ("cards", "pile"),
    Happening.CARD_RETURNED: ("card",),
    Happening.TAX: ("cards", "pile"),
    Happening.CHALLENGE: ("property", "defender", "challenge"),
    Happening.DART: ("aim", "x", "y", "score", "total"),
    Happening.LETTER: ("face",),
    Happening.TITLE: ("face", "title"),
    Happening.TITLE_COUNT: ("titles",),
    Happening.WORDS_DEALT: ("first", "second"),
    Happening.WORD_PICKED: ("word",),
    Happening.BLANKS: ("length",),
    Happening.GUESS: ("letter", "places", "misses"),
    Happening.RESULT: ("won",),
    Happening.ATTACK: ("target", "first", "second", "hit"),
    Happening.DAMAGE: ("clicks", "clicks_left"),
    Happening.DEATH: (),
    Happening.REVEAL: ("card",),
    Happening.MAGIC_CARD: ("card",),
}


class State(BaseState):
    """One position. The fields of a challenge mean nothing once it is over."""

    pile: int  # secret, but for its size; it has no order, since any card of it may be drawn
    disputed: int  # the property being challenged for or taken
    defender: int  # its owner, or BANK
    dice: Annotated[Bytes, 2]  # this turn's move
    space: Annotated[Bytes, MAX_PLAYERS]
    jailed: Annotated[Bytes, MAX_PLAYERS]  # 1 until the turn is skipped
    monster: Annotated[Bytes, MAX_PLAYERS]  # or UNPICKED
    clicks: Annotated[Bytes, MAX_PLAYERS]  # taken so far
    dart_level: Annotated[Bytes, MAX_PLAYERS]
    film_level: Annotated[Bytes, MAX_PLAYERS]  # secret
    hand: Annotated[Longs, MAX_PLAYERS]  # secret, but for its size
    owned: Annotated[Longs, MAX_PLAYERS]
    # Darts.
    thrown: int  # by both players
    points: Annotated[Longs, 2]  # the attacker's and the defender's
    landed: Annotated[Ints, DARTS_A_ROUND, 2]  # the latest three darts, in micrometres right of and above the centre
    # Titles.
    film_belief: Annotated[Doubles, MAX_PLAYERS, MAX_LEVELS]  # each level's chance, given the public counts
    # Hangman.
    dealt: Annotated[Longs, 2]  # secret
    word: int  # secret
    word_length: int
    guessed: int
    missed: int
    words_left: int
    pattern: Annotated[Bytes, MAX_WORD_LENGTH]  # the letters found, or BLANK
    letter_counts: Annotated[Ints, LETTERS]  # how many possible words hold each letter; 0 once it is guessed
    letter_weights: Annotated[Ints, LETTERS]  # the same, with each word counted by its block's weight
    possible: Annotated[Longs, WORD_BLOCKS]  # the words that fit the pattern and the misses
    # Cards that are out of sight.
    known_in_pile: Annotated[Longs, MAX_PLAYERS]  # secret: paid in tax, and nobody else has drawn since
    magic_pile: Annotated[Bytes, MAGIC_PILE]  # secret: from the top, so the last is the magic card
    moves_noted: int
    moves: Annotated[Shorts, MAX_MOVES]  # the latest cards drawn or paid, since the first tax; each card is secret


class Offsets(Record):
    """Where each part of the default observation starts."""

    phase: int
    decider: int
    turn_player: int
    turns_left: int
    pile: int
    film_knowledge: int
    players: int
    properties: int
    defender: int
    stake: int
    darts: int
    gallows: int
    pattern: int
    misses: int
    monsters: int
    claims: int
    challenges: int
    aims: int
    words: int
    letters: int
    attacks: int


class RawOffsets(Record):
    """Where each part of the raw observation starts, and each that `state()` adds."""

    phase: int
    decider: int
    turn_player: int
    defender: int
    turns_left: int
    pile: int
    film_level: int
    recalls: int
    players: int
    skills: int
    dials: int
    board: int
    cards: int
    darts: int
    gallows: int
    letters: int
    words: int
    monsters: int
    own_challenges: int
    all_cards: int
    magic_card: int
    film_levels: int
    secret_words: int


class Setup(BaseSetup):
    """The options and the pack, and what can be worked out from them before play."""

    magic_card: bool
    challenges: int  # those in use, one bit for each
    monster_count: int
    dart_levels: int
    film_levels: int
    word_count: int
    own_challenges_in_use: int
    at: Offsets
    raw: RawOffsets
    fixed_dart_level: Annotated[Bytes, MAX_PLAYERS]  # or AT_RANDOM
    fixed_film_level: Annotated[Bytes, MAX_PLAYERS]
    # By challenge: the attacker's chance at the two players' levels. A pack's own challenges are settled by it.
    odds: Annotated[Doubles, MAX_CHALLENGES, MAX_LEVELS, MAX_LEVELS]
    tests_films: Annotated[Bytes, MAX_CHALLENGES]  # 1 if those are film levels, 0 if dart levels
    own_challenge_rows: Annotated[Floats, MAX_OWN_CHALLENGES, OWN_CHALLENGE_WIDTH]  # as the raw observation has them
    # By monster and click.
    dial_length: Annotated[Longs, MAX_MONSTERS]
    attack: Annotated[Longs, MAX_MONSTERS, MAX_DIAL]
    defence: Annotated[Longs, MAX_MONSTERS, MAX_DIAL]
    damage: Annotated[Longs, MAX_MONSTERS, MAX_DIAL]
    traits: Annotated[Floats, MAX_MONSTERS, MAX_DIAL, TRAITS]
    dials: Annotated[Floats, MAX_MONSTERS, MAX_DIAL * CLICK_VALUES]  # as the raw observation has them
    # Darts, by level.
    spread: Annotated[Doubles, MAX_LEVELS]  # in micrometres
    best_mean: Annotated[Doubles, MAX_LEVELS]
    best_variance: Annotated[Doubles, MAX_LEVELS]  # at the aim with the best mean
    bed_odds: Annotated[Doubles, MAX_LEVELS, AIMS, BEDS]
    aim_mean: Annotated[Doubles, MAX_LEVELS, AIMS]
    aim_variance: Annotated[Doubles, MAX_LEVELS, AIMS]
    aim_facts: Annotated[Floats, MAX_LEVELS, BEST_DART + 2, AIMS * AIM_FACTS]  # also by the points needed
    # Titles.
    recall: Annotated[Doubles, MAX_LEVELS]
    title_count: Annotated[Longs, DIE_FACES]
    chance_of_writing: Annotated[Doubles, DIE_FACES, MAX_TITLES_A_LETTER + 1, MAX_LEVELS]  # so many titles
    # Hangman.
    length_of: Annotated[Bytes, MAX_WORDS]
    spelling: Annotated[Bytes, MAX_WORDS, MAX_WORD_LENGTH]
    word_facts: Annotated[Floats, MAX_WORDS, WORD_FACTS]
    bit_of: Annotated[Ints, MAX_WORDS]  # in a set of words: by length, then from the easiest to the hardest
    block_weight: Annotated[Ints, MAX_WORD_LENGTH + 1, WORD_BLOCKS]  # by length: how often it is the harder, in %
    words_of_length: Annotated[Longs, MAX_WORD_LENGTH + 1, WORD_BLOCKS]
    words_with: Annotated[Longs, WORD_BLOCKS, LETTERS]
    words_without: Annotated[Longs, LETTERS, WORD_BLOCKS]
    words_with_at: Annotated[Longs, LETTERS, MAX_WORD_LENGTH, WORD_BLOCKS]
