"""Reading a position of HorrorClix, and refusing one that no game could reach."""

import re
from functools import cache
from typing import Any, cast

import numpy as np

from freaks_env.core import PLAYING, Kernel, Records, Table, index_of, new_records, player_name, reading, require
from freaks_env.games.horrorclix.board import EFFECT_AT, GO_TO_JAIL, OPEN_CHALLENGE, PROPERTY_AT, PROPERTY_NAMES
from freaks_env.games.horrorclix.content import HorrorClixGame, words_of
from freaks_env.games.horrorclix.darts import DARTS_LEFT, MILLIMETRE, NOWHERE, SECTORS, SIDE_TO_THROW
from freaks_env.games.horrorclix.hangman import guess_letter, pick_word
from freaks_env.games.horrorclix.position import (
    IN_JAIL,
    SPACE_NAMED,
    Challenge,
    Contestant,
    Darts,
    Hangman,
    Position,
    darts_in_the_board,
)
from freaks_env.games.horrorclix.position_cards import follow_taxes, read_cards
from freaks_env.games.horrorclix.rules import owner_of
from freaks_env.games.horrorclix.state import (
    AT_RANDOM,
    BANK,
    DARTS,
    DARTS_EACH,
    FATAL_MISS,
    HANGMAN,
    LETTERS,
    MAX_WORD_LENGTH,
    UNPICKED,
    Phase,
    State,
)

_DEED_NAMED = {name: deed for deed, name in enumerate(PROPERTY_NAMES)}
_DART_SCORES = {0, 25, 50, *(times * number for times in (1, 2, 3) for number in SECTORS)}
_BELIEF_ROUNDING = 0.025  # five levels, each to two places


def read(game: HorrorClixGame, position: Position, state: State, rng: np.random.Generator) -> None:
    """Writes the position into a state that holds only whose turn it is."""
    _read_monsters(game, position, state)
    _read_skills(game, position, state, rng)
    _read_properties(position, state)
    payer = read_cards(game, position, state, rng)
    if any(player.monster is None for player in position.players):
        _read_picking(position, state)
    else:
        _read_turn(game, position, state, rng)
    if payer is not None:
        follow_taxes(game, state, payer, rng)


# The players


def _read_monsters(game: HorrorClixGame, position: Position, state: State) -> None:
    rows, count = [], len(position.players)
    for seat, player in enumerate(position.players):
        with reading("players", seat):
            space = SPACE_NAMED[player.space]
            require(EFFECT_AT[space] != GO_TO_JAIL, "space", f'nobody stays there; write "{IN_JAIL}"')
            rows.append((space, player.space == IN_JAIL, *_monster_and_clicks(game, player)))
    state.space[:count], state.jailed[:count], state.monster[:count], state.clicks[:count] = zip(*rows, strict=True)


def _monster_and_clicks(game: HorrorClixGame, player: Contestant) -> tuple[int, int]:
    if player.monster is None:
        require(player.clicks_left is None, "clicks_left", "goes with a monster")
        return UNPICKED, 0
    with reading("monster"):
        monster = index_of(player.monster, [each.name for each in game.pack.monsters], "monster")
    dial = len(game.pack.monsters[monster].dial)
    left = player.clicks_left or dial
    require(left <= dial, "clicks_left", f"is {left}, and the whole dial has {dial}")
    return monster, dial - left


def _read_skills(game: HorrorClixGame, position: Position, state: State, rng: np.random.Generator) -> None:
    darts, films = ([level.name for level in levels] for levels in (game.pack.dart_levels, game.pack.film_levels))
    fixed_darts, fixed_films = game.setup.fixed_dart_level.tolist(), game.setup.fixed_film_level.tolist()
    rows, count = [], len(position.players)
    for seat, player in enumerate(position.players):
        with reading("players", seat):
            with reading("dart_skill"):
                dart_level = _level(player.dart_skill, darts, fixed_darts[seat], _even(darts), rng)
            with reading("film_belief"):
                belief = _even(films) if player.film_belief is None else _belief(player.film_belief, films)
            with reading("film_knowledge"):
                rows.append((dart_level, _level(player.film_knowledge, films, fixed_films[seat], belief, rng), belief))
    state.dart_level[:count], state.film_level[:count], state.film_belief[:count, : len(films)] = zip(
        *rows, strict=True
    )


def _even(levels: list[str]) -> list[float]:
    return [1 / len(levels)] * len(levels)


def _belief(given: dict[str, float], levels: list[str]) -> list[float]:
    chances = [0.0] * len(levels)
    for name, chance in given.items():
        chances[index_of(name, levels, "level")] += chance
    if abs((total := sum(chances)) - 1) > _BELIEF_ROUNDING:
        raise ValueError(f"the chances add up to {total:.3g}, not 1")
    return chances if abs(total - 1) < 1e-12 else [chance / total for chance in chances]


def _level(name: str | None, levels: list[str], fixed: int, chances: list[float], rng: np.random.Generator) -> int:
    if name is None and fixed == AT_RANDOM:
        return int(rng.multinomial(1, chances).argmax())
    level = fixed if name is None else index_of(name, levels, "level")
    if fixed not in (AT_RANDOM, level):
        raise ValueError(f"is '{name}', and the game's options make it '{levels[fixed]}'")
    if not chances[level]:
        raise ValueError(f"is '{levels[level]}', to which film_belief gives no chance")
    return level


def _read_properties(position: Position, state: State) -> None:
    owned, taken = [0] * len(position.players), set()
    for seat, player in enumerate(position.players):
        for name in player.properties:
            if name in taken:
                require(False, f"players #{seat + 1}, properties", f"{name} is owned twice")
            taken.add(name)
            owned[seat] |= 1 << _DEED_NAMED[name]
    state.owned[: len(owned)] = owned


# The turn


def _read_picking(position: Position, state: State) -> None:
    players, first = position.players, int(state.turn_player)
    has_begun = position.turns or position.phase != "roll" or position.dice or position.challenge or position.card_moves
    has_moved = state.space.any() or state.clicks.any() or any(each.cards or each.properties for each in players)
    order = [(first + step) % len(players) for step in range(len(players))]
    waiting = [seat for seat in order if players[seat].monster is None]
    field = f"players #{waiting[0] + 1}, monster"
    require(not has_begun and not has_moved, field, "is missing, though play has begun")
    require(
        waiting == order[-len(waiting) :], field, f"is missing, and they are picked in turn from {player_name(first)}"
    )
    state.phase, state.decider = Phase.PICK_MONSTER, waiting[0]


def _read_turn(game: HorrorClixGame, position: Position, state: State, rng: np.random.Generator) -> None:
    seat, challenge = int(state.turn_player), position.challenge
    state.phase, space = Phase[position.phase.upper()], state.space[seat]
    if state.phase == Phase.ROLL and challenge is None:
        require(position.dice is None, "dice", "are for a player who has moved; give the phase, or a challenge")
        return
    require(state.status == PLAYING, "result", "a game that is over has no phase and no challenge")
    require(not state.jailed[seat], "turn_player", "is in jail, and so does nothing this turn")
    state.dice[:] = position.dice or 0
    if challenge is not None:
        require(position.phase == "roll", "phase", "is left out in a challenge")
        with reading("challenge"):
            _read_challenge(game, challenge, state, rng)
    elif state.phase == Phase.CLAIM:
        require(EFFECT_AT[space] == OPEN_CHALLENGE, "phase", "a claim is made from Chance or Community Chest")
    elif (deed := int(PROPERTY_AT[space])) >= 0:
        cause = f"whoever lands on {PROPERTY_NAMES[deed]} takes it from the Bank before they attack"
        require(owner_of(state, game.setup, deed) != BANK, "phase", cause)


def _read_challenge(game: HorrorClixGame, challenge: Challenge, state: State, rng: np.random.Generator) -> None:
    space = state.space[state.turn_player]
    deed = int(PROPERTY_AT[space]) if challenge.property is None else _DEED_NAMED[challenge.property]
    require(deed >= 0, "property", "is missing, and the attacker is on none")
    is_open = deed == PROPERTY_AT[space] or EFFECT_AT[space] == OPEN_CHALLENGE
    require(is_open, "property", "the attacker is neither on it, nor on Chance or Community Chest")
    defender = owner_of(state, game.setup, deed)
    state.phase, state.disputed, state.defender = Phase.CHALLENGE, deed, defender
    require(defender not in (BANK, state.turn_player), "property", f"no opponent owns {PROPERTY_NAMES[deed]}")
    require(not (challenge.darts and challenge.hangman), "darts", "cannot be played at once with hangman")
    if challenge.darts:
        require(game.setup.challenges >> DARTS & 1, "darts", "is not among this game's challenges")
        with reading("darts"):
            _read_darts(challenge.darts, state)
    elif hangman := challenge.hangman:
        require(game.setup.challenges >> HANGMAN & 1, "hangman", "is not among this game's challenges")
        with reading("hangman"):
            (_read_guesses if hangman.word or hangman.pattern else _read_words_dealt)(game, hangman, state, rng)


# Darts


@cache
def _totals(darts: int) -> frozenset[int]:
    """All that so many darts can score."""
    return frozenset({total + score for total in _totals(darts - 1) for score in _DART_SCORES} if darts else {0})


def _read_darts(darts: Darts, state: State) -> None:
    for side, points, left in zip(
        ("attacker", "defender"), darts.points, DARTS_LEFT[darts.thrown].tolist(), strict=True
    ):
        thrown = DARTS_EACH - left
        require(points in _totals(thrown), "points", f"the {side} cannot have {points} with {thrown} thrown")
    state.phase, state.thrown, state.points[:] = Phase.AIM, darts.thrown, darts.points
    state.decider = state.defender if SIDE_TO_THROW[darts.thrown] else state.turn_player
    count = darts_in_the_board(darts.thrown)
    landed = [(NOWHERE / MILLIMETRE, 0)] * count if darts.landed is None else darts.landed
    require(len(landed) == count, "landed", f"lists {len(landed)}, and the latest round has {count}")
    state.landed[:count] = np.rint(np.reshape(landed, (count, 2)) * MILLIMETRE)


# Hangman


def _word_number(game: HorrorClixGame, word: str, field: str) -> int:
    require(word.lower() in words_of(game), field, f"'{word}' is not among the pack's words")
    return words_of(game).index(word.lower())


def _read_words_dealt(game: HorrorClixGame, hangman: Hangman, state: State, rng: np.random.Generator) -> None:
    require(not hangman.missed, "missed", "needs a word or a pattern")
    given = [None if word is None else _word_number(game, word, "dealt") for word in hangman.dealt or (None, None)]
    require(None in given or given[0] != given[1], "dealt", "are two different words")
    drawn = rng.choice(len(words_of(game)), 2, replace=False).tolist() if None in given else []
    others = [word for word in drawn if word not in given]
    state.dealt[:] = [others.pop() if word is None else word for word in given]
    state.phase, state.decider = Phase.PICK_WORD, state.defender


def _read_guesses(game: HorrorClixGame, hangman: Hangman, state: State, rng: np.random.Generator) -> None:
    require(hangman.dealt is None, "dealt", "are left out once a word is picked")
    word = None if hangman.word is None else _word_number(game, hangman.word, "word")
    pattern = (hangman.pattern or "_" * len(hangman.word or "")).replace(" ", "").lower()
    missed = re.sub(r"[\s,]", "", hangman.missed).lower()
    require(
        re.fullmatch(f"[a-z_]{{2,{MAX_WORD_LENGTH}}}", pattern), "pattern", f"is 2 to {MAX_WORD_LENGTH} of A to Z and _"
    )
    require("_" in pattern, "pattern", "has no blank, so the challenge would be over")
    require(
        re.fullmatch("[a-z]*", missed) and len(set(missed)) == len(missed), "missed", "are different letters, A to Z"
    )
    require(len(missed) < FATAL_MISS, "missed", f"miss number {FATAL_MISS} ends the challenge")
    require(not set(missed) & set(pattern), "missed", "has a letter of the pattern")
    guessed = sorted({*missed, *pattern} - {"_"})
    fits = re.compile("(?m)^" + pattern.replace("_", f"[^\n{''.join(guessed)}]") + "$")
    if word is None:
        possible = fits.findall("\n".join(words_of(game)))
        require(possible, "pattern", "none of the pack's words fits it and the misses")
        word = words_of(game).index(possible[rng.integers(len(possible))])
    require(fits.match(words_of(game)[word]), "word", "does not fit the pattern and the misses")
    states = new_records(State, 1)
    states[0] = state
    _play_hangman(states, game.setups, new_records(Table, 1), word, sum(1 << ord(each) - ord("a") for each in guessed))
    for field in states.dtype.names or ():
        cast(Any, state)[field] = states[field][0]


@Kernel
def _play_hangman(states: Records, setups: Records, tables: Records, word: int, guessed: int) -> None:
    """Playing the guesses again gives the words that are still possible."""
    states[0].dealt[0] = word
    pick_word(states[0], setups[0], tables[0], 0)
    for letter in range(LETTERS):
        if guessed >> letter & 1:
            guess_letter(states[0], setups[0], tables[0], letter)
