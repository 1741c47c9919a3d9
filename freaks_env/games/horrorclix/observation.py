"""What a player sees: the table, the challenge under way, and what each choice would do."""

import numpy as np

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
from freaks_env.games.horrorclix.actions import AIM, ATTACK, CHALLENGE, CLAIM, GUESS, PICK_MONSTER, PICK_WORD
from freaks_env.games.horrorclix.board import (
    CHANCE_OF_ROLLING,
    PROPERTIES,
    SET_MEMBERS,
    SET_OF,
    SPACES,
    count_monopolies,
    spaces_ahead,
)
from freaks_env.games.horrorclix.challenges import best_challenge, is_in_a_challenge, odds_against
from freaks_env.games.horrorclix.combat import clicks_left, strike_at, strike_odds, targets_in_reach
from freaks_env.games.horrorclix.darts import DARTS_LEFT, outlook, points_needed
from freaks_env.games.horrorclix.state import (
    AIM_FACTS,
    AIMS,
    BEST_DART,
    BLANK,
    CARDS,
    DARTS_EACH,
    FATAL_MISS,
    LETTERS,
    MAX_CHALLENGES,
    MAX_LEVELS,
    MAX_MONSTERS,
    MAX_WORD_LENGTH,
    TRAITS,
    UNPICKED,
    WORD_FACTS,
    Phase,
    Setup,
    State,
)

_PLAYER_WIDTH = 6 + TRAITS
_CLAIM_WIDTH = 4
_ATTACK_WIDTH = 4
POINTS_SCALE = 0.01
TRAITS_MEANING = "attack / 10, defence / 20, damage / 4 and clicks left / 8"
HIGHEST_TRAIT = 3
_NEARNESS = 0.4 ** np.arange(5)  # to a monopoly, by properties missing
_BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)


def traits_of(attack: int, defence: int, damage: int, left: int) -> list[float]:
    """A monster at one click, scaled as in `TRAITS_MEANING`."""
    return [attack / 10, defence / 20, damage / 4, left / 8]


def observation_parts(players: int) -> list[Part]:
    """The parts of the default observation. Players start from oneself."""
    most_points = (DARTS_EACH * BEST_DART + 1) * POINTS_SCALE
    return [
        Part("phase", (Phase.ROLL.value,), "one-hot: pick monster, claim, challenge, aim, pick word, guess, attack"),
        Part("decider", (players,), "one-hot: who decides"),
        Part("turn_player", (players,), "one-hot: whose turn it is"),
        Part("turns_left", (1,), "as a share of `max_turns`"),
        Part("pile", (1,), "cards in the centre / 40"),
        Part("film_knowledge", (1,), "the observer's own chance of writing each title"),
        Part(
            "players",
            (players, _PLAYER_WIDTH),
            "cards / 40; monopolies / 4; space / 40; in jail; a dart's mean at their best aim / 20; their film "
            f"knowledge as estimated from their public counts; the monster's {TRAITS_MEANING}",
            high=HIGHEST_TRAIT,
        ),
        Part("properties", (players, PROPERTIES), "who owns each"),
        Part("defender", (players,), "one-hot, in a challenge"),
        Part(
            "stake",
            (2,),
            "in a challenge: how near the attacker would be to a monopoly with the property, and how near the "
            "defender is: 1, times 0.4 for each of its set that is missing",
        ),
        Part(
            "darts",
            (5,),
            "in darts: the attacker's and the defender's points / 100; their darts left / 9; the attacker's "
            "expected final lead / 100",
            low=-most_points,
            high=most_points,
        ),
        Part("gallows", (2,), "when guessing: misses / 6; 1 / the number of words still possible"),
        Part(
            "pattern", (MAX_WORD_LENGTH, 2), "when guessing, by place: whether it is blank; its letter (1 to 26) / 26"
        ),
        Part("misses", (LETTERS,), "when guessing: the letters missed"),
        Part(
            "monsters",
            (MAX_MONSTERS, TRAITS),
            f"when picking: each monster's {TRAITS_MEANING}, on its first click",
            high=HIGHEST_TRAIT,
            first_action=PICK_MONSTER,
        ),
        Part(
            "claims",
            (PROPERTIES, _CLAIM_WIDTH),
            "for each property that can be claimed: its `stake`; the best of the `challenges` odds against "
            "its owner; the chances, added and times 3, that the attacker's and the owner's next rolls land on it",
            first_action=CLAIM,
        ),
        Part(
            "challenges",
            (MAX_CHALLENGES, 1),
            "for each challenge in use: the attacker's odds by what they know, if darts go for the best mean, "
            "guesses are the commonest letter and the defender picks the harder word",
            first_action=CHALLENGE,
        ),
        Part(
            "aims",
            (AIMS, AIM_FACTS),
            "for each aim: its mean score, from 0 for the thrower's worst aim to 1 for the best; its chance of "
            "scoring enough to put the thrower ahead, counting other darts to come at their best mean",
            first_action=AIM,
        ),
        Part(
            "words",
            (2, WORD_FACTS),
            "for each word dealt: its length / 8; how common its letters are in the list; the misses / 6 (at most "
            "1) of always guessing the commonest letter",
            first_action=PICK_WORD,
        ),
        Part(
            "letters",
            (LETTERS, 2),
            "for each new letter: the share of the words still possible that hold it; the same with each word "
            "weighted by about how often it is the harder of two, over the best letter's",
            first_action=GUESS,
        ),
        Part(
            "attacks",
            (players - 1, _ATTACK_WIDTH),
            "for each target in reach: the chance of a hit; of a kill; the mean share of its clicks left taken; "
            "its owner's properties / 28",
            first_action=ATTACK,
        ),
    ]


@rule
def observe(state: State, setup: Setup, seat: int, out: Floats) -> None:
    """Writes the default observation. Only the decider gets the rows that rest on their secrets."""
    put(out, setup.at.turns_left, turns_left(state, setup))
    put(out, setup.at.pile, count_bits(state.pile) * (1 / CARDS))
    put(out, setup.at.film_knowledge, setup.recall[state.film_level[seat]])
    for offset in range(setup.num_players):
        _observe_player(state, setup, seat_after(setup, seat, offset), offset, out)
    if state.status != PLAYING:
        return
    put(out, setup.at.phase + state.phase, 1)
    put(out, setup.at.decider + seats_between(setup, seat, state.decider), 1)
    put(out, setup.at.turn_player + seats_between(setup, seat, state.turn_player), 1)
    if is_in_a_challenge(state):
        put(out, setup.at.defender + seats_between(setup, seat, state.defender), 1)
        _put_stake(state, state.disputed, state.defender, setup.at.stake, out)
    if state.phase == Phase.AIM:
        _observe_darts(state, setup, seat, out)
    elif state.phase == Phase.GUESS:
        _observe_hangman(state, setup, out)
    elif seat == state.decider:
        _observe_choices(state, setup, out)


@inline_rule
def put_bits(out: Floats, at: int, bits: int, count: int) -> None:
    """Writes a set of 8 or more possible members as 1s and 0s, eight at a time."""
    for group in range((count + 7) // 8):
        first = min(8 * group, count - 8)
        put_all(out, at + first, _BITS_OF_BYTE[bits >> first & 255])


@inline_rule
def _observe_player(state: State, setup: Setup, seat: int, offset: int, out: Floats) -> None:
    at, knowledge = setup.at.players + offset * _PLAYER_WIDTH, 0.0
    for level in range(MAX_LEVELS):
        knowledge += state.film_belief[seat, level] * setup.recall[level]
    put(out, at, count_bits(state.hand[seat]) * (1 / CARDS))
    put(out, at + 1, count_monopolies(state.owned[seat]) * 0.25)
    put(out, at + 2, state.space[seat] * (1 / SPACES))
    put(out, at + 3, state.jailed[seat])
    put(out, at + 4, setup.best_mean[state.dart_level[seat]] * 0.05)
    put(out, at + 5, knowledge)
    if state.monster[seat] != UNPICKED:
        put_all(out, at + 6, setup.traits[state.monster[seat], state.clicks[seat]])
    put_bits(out, setup.at.properties + offset * PROPERTIES, state.owned[seat], PROPERTIES)


@inline_rule
def _put_stake(state: State, deed: int, owner: int, at: int, out: Floats) -> None:
    others = SET_MEMBERS[SET_OF[deed]] & ~(1 << deed)
    put(out, at, _NEARNESS[count_bits(others & ~state.owned[state.turn_player])])
    put(out, at + 1, _NEARNESS[count_bits(others & ~state.owned[owner])])


@inline_rule
def _observe_darts(state: State, setup: Setup, seat: int, out: Floats) -> None:
    for side in range(2):
        put(out, setup.at.darts + side, state.points[side] * POINTS_SCALE)
        put(out, setup.at.darts + 2 + side, DARTS_LEFT[state.thrown, side] * (1 / DARTS_EACH))
    put(out, setup.at.darts + 4, outlook(state, setup)[0] * POINTS_SCALE)
    if seat == state.decider:
        put_all(out, setup.at.aims, setup.aim_facts[state.dart_level[seat], points_needed(state, setup)])


@inline_rule
def _observe_hangman(state: State, setup: Setup, out: Floats) -> None:
    per_word, most = 1 / state.words_left, 1
    put(out, setup.at.gallows, count_bits(state.missed) * (1 / FATAL_MISS))
    put(out, setup.at.gallows + 1, per_word)
    for place in range(state.word_length):
        put(out, setup.at.pattern + 2 * place, state.pattern[place] == BLANK)
        put(out, setup.at.pattern + 2 * place + 1, (state.pattern[place] + 1) * (1 / LETTERS))
    put_bits(out, setup.at.misses, state.missed, LETTERS)
    for letter in range(LETTERS):
        most = max(most, int(state.letter_weights[letter]))
    at, per_best = setup.at.letters, 1 / most
    for letter in range(LETTERS):
        put(out, at + 2 * letter, state.letter_counts[letter] * per_word)
        put(out, at + 2 * letter + 1, state.letter_weights[letter] * per_best)


@rule
def _observe_choices(state: State, setup: Setup, out: Floats) -> None:
    """For the decider alone, since these rest on their own secrets."""
    if state.phase == Phase.CHALLENGE:
        for challenge in range(MAX_CHALLENGES):
            if setup.challenges >> challenge & 1:
                put(out, setup.at.challenges + challenge, odds_against(state, setup, challenge, state.defender))
    elif state.phase == Phase.CLAIM:
        _observe_claims(state, setup, out)
    elif state.phase == Phase.PICK_WORD:
        for choice in range(2):
            put_all(out, setup.at.words + choice * WORD_FACTS, setup.word_facts[state.dealt[choice]])
    elif state.phase == Phase.ATTACK:
        _observe_attacks(state, setup, out)
    else:
        for monster in range(setup.monster_count):
            put_all(out, setup.at.monsters + monster * TRAITS, setup.traits[monster, 0])


@inline_rule
def _observe_claims(state: State, setup: Setup, out: Floats) -> None:
    for offset in range(1, setup.num_players):
        owner = seat_after(setup, state.turn_player, offset)
        (_, odds), deeds = best_challenge(state, setup, owner), state.owned[owner]
        while deeds:
            at = setup.at.claims + lowest_bit(deeds) * _CLAIM_WIDTH
            _put_stake(state, lowest_bit(deeds), owner, at, out)
            put(out, at + 2, odds)
            visits = CHANCE_OF_ROLLING[spaces_ahead(state.space[state.turn_player], lowest_bit(deeds))]
            put(out, at + 3, 3 * (visits + CHANCE_OF_ROLLING[spaces_ahead(state.space[owner], lowest_bit(deeds))]))
            deeds = without_lowest_bit(deeds)


@inline_rule
def _observe_attacks(state: State, setup: Setup, out: Floats) -> None:
    targets = targets_in_reach(state, setup)
    while targets:
        target = seat_after(setup, state.turn_player, lowest_bit(targets) + 1)
        needed, damage = strike_at(state, setup, target)
        hit, kill, share = strike_odds(needed, damage, clicks_left(state, setup, target))
        at = setup.at.attacks + lowest_bit(targets) * _ATTACK_WIDTH
        put(out, at, hit)
        put(out, at + 1, kill)
        put(out, at + 2, share)
        put(out, at + 3, count_bits(state.owned[target]) * (1 / PROPERTIES))
        targets = without_lowest_bit(targets)
