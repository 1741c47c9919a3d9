"""What is worked out once from a pack: the words as bit sets, and the odds and means that players are shown."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, reduce

import numpy as np

from freaks_env.core import Doubles, Flags, Longs
from freaks_env.games.horrorclix.darts import AIM_POINTS, MILLIMETRE, RINGS, SECTORS, score_at
from freaks_env.games.horrorclix.state import (
    BEST_DART,
    DARTS_EACH,
    FATAL_MISS,
    HANGMAN,
    MAX_WORD_LENGTH,
    MAX_WORDS,
    Setup,
)

_POINTS = np.arange(BEST_DART + 1)
_AXIS = np.arange(-RINGS[-1], RINGS[-1] + MILLIMETRE, MILLIMETRE) + MILLIMETRE // 2
_RAYS = 64
_LEAST_ODDS = 1e-12  # a real dart can land anywhere


def _chance_of_more(first: Doubles, second: Doubles) -> float:
    """That a draw from one distribution over 0, 1, 2, ... exceeds a draw from another."""
    return float(first[1:] @ second.cumsum()[:-1])


@cache
def _strips() -> tuple[Longs, Longs, Longs]:
    """The board's square millimetres, joined upwards into strips of one score: each one's column, foot and score."""
    scores = score_at(_AXIS[:, None], _AXIS[None, :])
    columns, feet = np.nonzero(np.diff(scores, prepend=-1))
    return columns, feet, scores[columns, feet]


@lru_cache(maxsize=32)
def _score_chances(spread: float) -> Doubles:
    """By aim, the chance of each score, summed over square millimetres of the board."""
    columns, feet, scores = _strips()
    density = np.exp(-0.5 * ((_AXIS - AIM_POINTS[..., None]) / spread) ** 2) * MILLIMETRE / spread / math.sqrt(math.tau)
    # A column's last strip is summed wrongly, but it is off the board.
    chances = np.array([np.bincount(scores, x[columns] * np.add.reduceat(y, feet), len(_POINTS)) for x, y in density])
    chances[:, 0] = np.maximum(1 - chances[:, 1:].sum(axis=1), 0)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True), np.float64)


@lru_cache(maxsize=32)
def _bed_odds(spread: float) -> Doubles:
    """By aim, the chance of each bed. The Gaussian is integrated exactly along rays from the centre, 64 to a sector."""
    turns = (np.arange(20 * _RAYS) + 0.5) / (20 * _RAYS) * math.tau - math.radians(9)
    edges, odds = np.array([0, *RINGS])[:, None] / spread, []
    for aims in (AIM_POINTS[:1], AIM_POINTS[1:21], AIM_POINTS[21:]):  # within each group, one is another turned
        out = math.hypot(*aims[0]) / spread
        along, across = out * np.cos(turns), out * np.sin(turns)
        erf = np.reshape([*map(math.erf, ((edges - along) / math.sqrt(2)).ravel().tolist())], (len(edges), -1))
        within = (along * math.sqrt(math.pi / 2) * erf - np.exp(-((edges - along) ** 2) / 2)) * np.exp(-(across**2) / 2)
        by_ring = np.diff(within, axis=0).reshape(len(RINGS), 20, _RAYS).sum(axis=2) / (20 * _RAYS)
        for number in range(1, len(aims) + 1):
            sectors = [(SECTORS.index(each) - SECTORS.index(number)) % 20 for each in range(1, 21)]
            bull, outer_bull, inner_single, treble, outer_single, double = by_ring[:, sectors]
            beds = [*(inner_single + outer_single), *double, *treble, outer_bull.sum(), bull.sum()]
            odds.append([1 - sum(beds), *beds])
    return np.maximum(odds, _LEAST_ODDS)


def fill_darts(setup: Setup, spreads: Sequence[float]) -> list[list[float]]:
    """Writes each aim's scores into the setup. Returns the attacker's odds by level, if both go for their best mean."""
    totals = []
    for level, millimetres in enumerate(spreads):
        setup.spread[level] = millimetres * MILLIMETRE
        setup.bed_odds[level] = _bed_odds(millimetres * MILLIMETRE)
        chances = _score_chances(millimetres * MILLIMETRE)
        mean = setup.aim_mean[level] = chances @ _POINTS
        variance = setup.aim_variance[level] = np.maximum(chances @ _POINTS**2 - mean**2, 0)
        best = mean.argmax()
        setup.best_mean[level], setup.best_variance[level] = mean[best], variance[best]
        setup.aim_facts[level, :, 0::2] = (mean - mean.min()) / np.ptp(mean)
        setup.aim_facts[level, :-1, 1::2] = chances[:, ::-1].cumsum(axis=1)[:, ::-1].T
        totals.append(reduce(np.convolve, [chances[best]] * DARTS_EACH))
    return [[_chance_of_more(attacker, defender) for defender in totals] for attacker in totals]


def fill_titles(setup: Setup, recalls: Sequence[float], counts: Sequence[int]) -> list[list[float]]:
    """Writes the chance of each count of titles into the setup. Returns the attacker's odds by level."""
    setup.recall[: len(recalls)], setup.title_count[:] = recalls, counts
    written = [[_binomial(count, recall) for count in counts] for recall in recalls]
    for level, by_face in enumerate(written):
        for face, chances in enumerate(by_face):
            setup.chance_of_writing[face, : len(chances), level] = chances
    return [[sum(map(_chance_of_more, one, other)) / len(counts) for other in written] for one in written]


def _binomial(count: int, chance: float) -> Doubles:
    return np.array(
        [math.comb(count, hits) * chance**hits * (1 - chance) ** (count - hits) for hits in range(count + 1)]
    )


@lru_cache(maxsize=4)
def _misses_by_commonest_letter(words: tuple[str, ...]) -> dict[str, int]:
    """For each word, the misses of always guessing the commonest letter (the earliest, if they tie)."""
    misses, letters_of = {}, {word: "".join(set(word)) for word in words}
    lengths = {len(word) for word in words}
    groups = [([word for word in words if len(word) == length], "", 0) for length in lengths]
    while groups:
        possible, guessed, missed = groups.pop()
        if len(possible) == 1 or missed == FATAL_MISS:
            misses.update(dict.fromkeys(possible, missed))
            continue
        counts = Counter("".join(map(letters_of.__getitem__, possible)))
        guess = max(sorted(counts.keys() - set(guessed)), key=counts.__getitem__)
        by_places = defaultdict(list)
        for word in possible:
            by_places[tuple(map(guess.__eq__, word)) if guess in word else ()].append(word)
        groups += [(group, guessed + guess, missed + (not any(places))) for places, group in by_places.items()]
    return misses


def _bit_sets(flags: np.ndarray) -> Longs:
    """Packs a last axis of one flag a word into blocks of 64."""
    return np.packbits(np.ascontiguousarray(flags), axis=-1, bitorder="little").view("<i8")


def fill_hangman(setup: Setup, words: tuple[str, ...]) -> None:
    """Writes the words' spellings, their bit sets and the attacker's odds into the setup."""
    count = setup.word_count = len(words)
    padded = "".join(word.ljust(MAX_WORD_LENGTH) for word in words).ljust(MAX_WORDS * MAX_WORD_LENGTH)
    setup.spelling[:] = np.frombuffer(padded.encode(), np.int8).reshape(MAX_WORDS, -1) - ord("a")
    setup.length_of[:count] = [len(word) for word in words]
    has_at = np.arange(len(setup.words_with_at))[:, None, None] == setup.spelling.T  # by letter, place and word
    has, found = has_at.any(axis=1)[:, :count], _misses_by_commonest_letter(words)
    misses = np.array([found[word] for word in words])
    commonness = has.sum(axis=1) / has.sum(axis=1).max() @ has / has.sum(axis=0)
    setup.word_facts[:count, 0] = setup.length_of[:count] / MAX_WORD_LENGTH
    setup.word_facts[:count, 1] = commonness
    setup.word_facts[:count, 2] = misses / FATAL_MISS
    solved = int((misses < FATAL_MISS).sum())
    setup.odds[HANGMAN] = math.comb(solved, 2) / math.comb(count, 2)  # neither word dealt would hang the guesser
    # Commonness again, in whole numbers, so that no machine's rounding reorders the words.
    letter_sums = has.sum(axis=1) @ has * math.factorial(MAX_WORD_LENGTH) // has.sum(axis=0)
    _fill_word_sets(setup, has_at, np.lexsort((-letter_sums, misses)).argsort())


def _fill_word_sets(setup: Setup, has_at: Flags, ranks: Longs) -> None:
    """`ranks` run from the easiest word up. Words that are alike share a block, so one weight serves them all."""
    count = len(ranks)
    order = np.arange(MAX_WORDS)
    order[:count] = np.lexsort((ranks, setup.length_of[:count]))
    setup.bit_of[:] = order.argsort()
    setup.words_of_length[1:] = _bit_sets(np.arange(1, MAX_WORD_LENGTH + 1)[:, None] == setup.length_of[order])
    setup.words_with[:] = _bit_sets(has_at[..., order].max(axis=1)).T
    setup.words_with_at[:] = _bit_sets(has_at[..., order])
    setup.words_without[:] = ~setup.words_with.T

    groups = setup.length_of[:count], setup.bit_of[:count] >> 6
    beaten, members = np.zeros((2, *setup.block_weight.shape), np.int64)
    np.add.at(beaten, groups, ranks)
    np.add.at(members, groups, count - 1)
    setup.block_weight[:] = 1 + 99 * beaten // np.maximum(members, 1)
