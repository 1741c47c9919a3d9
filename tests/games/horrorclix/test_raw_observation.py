import numpy as np
import pytest

from freaks_env.games.horrorclix.board import PROPERTIES, SPACES
from freaks_env.games.horrorclix.state import BEST_DART, BLANK, CARDS, DARTS_EACH, LETTERS, MAGIC_PILE, UNPICKED, Phase
from tests.games.horrorclix.positions import DIAL, challenging, dealing, land, part
from tests.games.raw import (
    LeftOut,
    Used,
    assert_raw_is_complete,
    bit_flips,
    in_phases,
    is_seated,
    its_owner,
    nobody,
    seats,
    up_to,
)
from tests.playing import play

challenged = in_phases(Phase.CHALLENGE, Phase.AIM, Phase.PICK_WORD, Phase.GUESS)
throwing, guessing = in_phases(Phase.AIM), in_phases(Phase.GUESS)


def has_a_monster(cell):
    return is_seated(cell) and cell.state.monster[cell.index] != UNPICKED


def the_defender(cell, seat):
    return seat == cell.state.defender


def some_words(cell):
    return range(0, cell.game.setup.word_count, 37)


def cards_flipped(within):
    """A card is in one place, so a set can only gain one from `within`."""
    return lambda cell: [each for each in bit_flips(CARDS)(cell) if not each & ~int(cell.value) & ~within(cell)]


def properties_flipped(cell):
    """The disputed property stays its defender's."""
    return [
        each
        for each in bit_flips(PROPERTIES)(cell)
        if not challenged(cell) or each ^ cell.value != 1 << cell.state.disputed
    ]


def letters_flipped(cell):
    """A missed letter stays guessed."""
    return [each for each in bit_flips(LETTERS)(cell) if each & cell.state.missed == cell.state.missed]


FIELDS = {
    "phase": Used(lambda cell: (Phase.CLAIM, Phase.ATTACK, *([Phase.CHALLENGE] if challenged(cell) else []))),
    "is_out": LeftOut("nobody is ever out"),
    "pile": Used(lambda cell: [(1 << count) - 1 for count in range(CARDS + 1) if count != cell.value.bit_count()]),
    "disputed": Used(up_to(PROPERTIES - 1), when=challenged),
    "defender": Used(seats, when=challenged),
    **dict.fromkeys(
        ("moves", "moves_noted"), LeftOut("the rules never read them, and no card is worth more than another")
    ),
    "dice": LeftOut("the move is made; they only stay in the picture"),
    "space": Used(up_to(SPACES - 1), when=is_seated),
    "jailed": Used(up_to(1), when=is_seated),
    "monster": Used(lambda cell: range(UNPICKED, cell.game.setup.monster_count), when=is_seated),
    "clicks": Used(lambda cell: range(cell.game.setup.dial_length[cell.state.monster[cell.index]]), when=has_a_monster),
    "dart_level": Used(up_to(2), when=is_seated),
    "film_level": Used(up_to(2), when=is_seated, known_to=its_owner),
    "hand": Used(
        cards_flipped(lambda cell: int(cell.state.pile & ~cell.state.known_in_pile[cell.index])),
        when=is_seated,
        known_to=its_owner,
    ),
    "owned": Used(properties_flipped, when=is_seated),
    "thrown": Used(up_to(2 * DARTS_EACH - 1), when=throwing),
    "points": Used(up_to(DARTS_EACH * BEST_DART), when=throwing),
    "landed": LeftOut("the darts are scored; they only stay in the picture"),
    "film_belief": Used(lambda cell: (0, 0.001, 0.999, 1), when=is_seated),
    "dealt": Used(some_words, when=in_phases(Phase.PICK_WORD), known_to=the_defender),
    "word": Used(some_words, when=guessing, known_to=the_defender),
    "word_length": Used(lambda cell: range(2, cell.value), when=guessing),
    "guessed": Used(letters_flipped, when=guessing),
    "missed": Used(bit_flips(LETTERS), when=guessing),
    "pattern": Used(
        up_to(LETTERS - 1, BLANK), when=lambda cell: guessing(cell) and cell.index[0] < cell.state.word_length
    ),
    **dict.fromkeys(
        ("words_left", "letter_counts", "letter_weights", "possible"),
        LeftOut("it follows from the list of words, the pattern and the misses"),
    ),
    "known_in_pile": Used(cards_flipped(lambda cell: int(cell.state.pile)), when=is_seated, known_to=its_owner),
    "magic_pile": Used(up_to(CARDS - 1), when=lambda cell: cell.index[0] == MAGIC_PILE - 1, known_to=nobody),
}


def test_positions_that_differ_look_different():
    assert_raw_is_complete("horrorclix-v0", FIELDS, list(Phase)[: Phase.ROLL], num_players=3)


def state_part(env, name):
    return env.game.layout_of("state").split(env.batch.state()[0])[name]


def spelt(words):
    return [
        "".join(" abcdefghijklmnopqrstuvwxyz_"[code] for code in word).strip()
        for word in np.rint(27 * words).astype(int)
    ]


def test_the_board_shows_monsters_properties_and_the_dispute_with_each_player_first():
    env = land(6, owned={0: [1], 1: [6, 39]}, observation="raw")
    board = part(env, "player_0", "board")
    assert [{space: plane[space] for space in np.flatnonzero(plane)} for plane in board] == [
        {6: 1},
        {1: 1},
        {25: 1},
        {6: -1, 39: 1},
    ]
    np.testing.assert_array_equal(part(env, "player_1", "board"), board[[2, 3, 0, 1]])


def test_a_monsters_whole_dial_is_shown():
    env = challenging(fields={"clicks": [0, 2]}, observation="raw")
    np.testing.assert_allclose(part(env, "player_0", "dials")[1] * [10, 20, 4], DIAL + [[0, 0, 0]] * 8, atol=1e-5)
    assert part(env, "player_0", "players")[1] == pytest.approx([0, 0, 0.2, 2 / 8, 0.8, 0.75, 0.25, 2 / 8])


def test_cards_held_and_paid_in_tax_are_seen_by_their_player_and_in_the_state():
    env = land(4, dice=[0, 1], hands={0: [0, 1, 12], 1: [39]}, fields={"space": [0, 5]}, observation="raw")
    mine, theirs = (part(env, agent, "cards") for agent in env.possible_agents)
    assert (mine[0, :2].tolist(), mine[1, 2], np.abs(mine).sum()) == ([-1, -1], 1, 3)
    assert np.argwhere(theirs).tolist() == [[3, 9]]
    np.testing.assert_array_equal(state_part(env, "all_cards"), [mine, theirs])


def test_hangman_shows_the_pattern_to_all_and_the_words_to_the_defender():
    env = challenging(observation="raw")
    play(env, "challenge to hangman", dice=dealing(env, "cat", "moon"))
    assert [spelt(part(env, agent, "words")) for agent in env.possible_agents] == [["", ""], ["cat", "moon"]]
    play(env, "pick word 1", "guess T", "guess O")
    assert [spelt(part(env, agent, "words")) for agent in env.possible_agents] == [["__t", ""], ["__t", "cat"]]
    assert spelt(state_part(env, "secret_words")) == ["", "cat"]
    letters = dict(zip("abcdefghijklmnopqrstuvwxyz", part(env, "player_0", "letters").tolist(), strict=True))
    assert {letter: value for letter, value in letters.items() if value} == {
        "a": 0.5,
        "c": 1,
        "o": -1,
        "t": -0.5,
        "u": 0.5,
    }


def test_a_packs_own_challenges_show_their_odds_only_when_in_use():
    assert "own_challenges" not in challenging(observation="raw").observation_layout
    quoits, quiz = part(challenging(challenges="quiz, darts, quoits", observation="raw"), "player_0", "own_challenges")
    assert (quoits[0], quiz[0]) == (0, 1)
    np.testing.assert_allclose(quiz[1:].reshape(5, 5)[:2, :2], [[0.4, 0.2], [0.7, 0.6]], atol=1e-6)
