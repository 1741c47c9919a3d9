"""The hangman challenge. The words still possible are a bit set, narrowed and counted once at each guess."""

from freaks_env.core import (
    Table,
    announce,
    below,
    count_bits,
    inline_rule,
    lowest_bit,
    other_than,
    rule,
    whisper,
    without_lowest_bit,
)
from freaks_env.games.horrorclix.challenges import settle
from freaks_env.games.horrorclix.state import (
    BLANK,
    FATAL_MISS,
    LETTERS,
    MAX_WORD_LENGTH,
    Happening,
    Luck,
    Phase,
    Setup,
    State,
)


@inline_rule
def _blocks(setup: Setup) -> int:
    """How many blocks of 64 a set of words takes."""
    return (setup.word_count + 63) >> 6


@inline_rule
def is_possible(state: State, setup: Setup, word: int) -> bool:
    """Whether a word fits the pattern and the misses."""
    bit = int(setup.bit_of[word])
    return bool(state.possible[bit >> 6] >> (bit & 63) & 1)


@inline_rule
def _deal_words(state: State, setup: Setup, table: Table) -> None:
    state.dealt[0] = below(table, setup.word_count, Luck.WORD, state.defender)
    state.dealt[1] = other_than(table, state.dealt[0], setup.word_count, Luck.WORD, state.defender)


@inline_rule
def start_hangman(state: State, setup: Setup, table: Table) -> None:
    """Deals the defender two different words."""
    _deal_words(state, setup, table)
    whisper(table, Happening.WORDS_DEALT, state.defender, state.dealt[0], state.dealt[1])
    state.decider, state.phase = state.defender, Phase.PICK_WORD


@inline_rule
def pick_word(state: State, setup: Setup, table: Table, choice: int) -> None:
    """The defender keeps the first (0) or the second (1) word dealt, and shows its length."""
    state.word = state.dealt[choice]
    state.word_length = setup.length_of[state.word]
    state.dealt[0] = state.dealt[1] = state.guessed = state.missed = 0
    for place in range(state.word_length):
        state.pattern[place] = BLANK
    for block in range(_blocks(setup)):
        state.possible[block] = setup.words_of_length[state.word_length, block]
    _count_letters(state, setup)
    whisper(table, Happening.WORD_PICKED, state.defender, state.word)
    announce(table, Happening.BLANKS, state.defender, state.word_length)
    state.decider, state.phase = state.turn_player, Phase.GUESS


@inline_rule
def guess_letter(state: State, setup: Setup, table: Table, letter: int) -> None:
    """Fills the letter in, or counts a miss. The last blank or the sixth miss settles the challenge."""
    places = blanks = 0
    for place in range(MAX_WORD_LENGTH):  # a loop to the word's own length would often be mispredicted
        is_here = setup.spelling[state.word, place] == letter
        state.pattern[place] = letter if is_here else state.pattern[place]
        places |= int(is_here) << place
        blanks += int((state.pattern[place] == BLANK) & (place < state.word_length))
    state.guessed |= 1 << letter
    state.missed |= int(places == 0) << letter
    announce(table, Happening.GUESS, state.turn_player, letter, places, count_bits(state.missed))
    if blanks == 0 or count_bits(state.missed) == FATAL_MISS:
        state.word = 0
        settle(state, table, blanks == 0)
    else:
        _narrow(state, setup, letter, places)
        _count_letters(state, setup)


@inline_rule
def _narrow(state: State, setup: Setup, letter: int, places: int) -> None:
    """Keeps the words that have this letter in just these places."""
    if places == 0:
        for block in range(_blocks(setup)):
            state.possible[block] &= setup.words_without[letter, block]
        return
    for place in range(state.word_length):
        flip = 0 if places >> place & 1 else -1
        for block in range(_blocks(setup)):
            state.possible[block] &= setup.words_with_at[letter, place, block] ^ flip


@rule
def _count_letters(state: State, setup: Setup) -> None:
    state.words_left = 0
    for letter in range(LETTERS):
        state.letter_counts[letter] = state.letter_weights[letter] = 0
    for block in range(_blocks(setup)):
        words, weight = state.possible[block], setup.block_weight[state.word_length, block]
        if words:
            state.words_left += count_bits(words)
            for letter in range(LETTERS):
                count = count_bits(words & setup.words_with[block, letter])
                state.letter_counts[letter] += count
                state.letter_weights[letter] += count * weight
    found = state.guessed & ~state.missed
    while found:
        state.letter_counts[lowest_bit(found)] = state.letter_weights[lowest_bit(found)] = 0
        found = without_lowest_bit(found)


@inline_rule
def redraw_words(state: State, setup: Setup, table: Table) -> None:
    """For anyone but the defender: two other words to pick from, or any word that fits what is on the board."""
    if state.phase == Phase.PICK_WORD:
        _deal_words(state, setup, table)
    elif state.phase == Phase.GUESS:
        state.word = below(table, setup.word_count)
        while not is_possible(state, setup, state.word):
            state.word = below(table, setup.word_count)
