"""Hand-built positions on the stand-in board. Sums are in units of $10,000."""

import tomllib

import freaks_env
from freaks_env.core.validation import key_of
from freaks_env.games.creature_features.actions import CARD, action_names
from freaks_env.games.creature_features.state import FIRST_AWARD, FIRST_STAR, NONE, TOMBSTONE, Phase
from tests.playing import legal_names, play, started

GAME = "creature_features"

# Films, and their spaces. Their costs and fees: 25 (5, 19, 38); 40 (8, 30, 60); 45 (9, 34, 68); 100 (20, 75, 150).
CASTLE, GOLEM, WEREWOLF, DRACULA = 0, 3, 4, 15
AT_CASTLE, AT_GOLEM, AT_WEREWOLF, AT_DRACULA = 1, 6, 8, 27
AT_START, AT_AGENCY, AT_TOMBSTONE, AT_DEAD_OR_ALIVE, NEXT_AGENCY, NEXT_TOMBSTONE = 0, 4, 7, 9, 11, 14
BEST_FILM, BEST_DIRECTOR = FIRST_AWARD, FIRST_AWARD + 1


def first(film):
    return 16 + film


def second(film):
    return 32 + film


def complete(film):
    return [film, first(film), second(film)]


def pick(card):
    return action_names(2)[CARD + card]


def pack_data():
    return tomllib.loads(freaks_env.load_game(GAME).default_pack_path().read_text(encoding="utf-8"))


def position(*hands, cash=(), stars=(), card=None, awards_on=(), **options):
    """Seat 0's turn. Each seat holds its hand, `stars` top the Agency pile, and the named `card` tops its own."""
    env = started(GAME, **{"num_players": max(2, len(hands)), **options})
    state, held = env.position, [each for hand in hands for each in hand]
    state.first_player = state.turn_player = state.decider = 0
    state.held[:] = [sum(1 << each for each in hand) for hand in (*hands, *[()] * 6)][:6]
    state.cash[: len(cash)] = cash
    state.bank = -state.cash.sum()
    state.award_film[:] = [*awards_on, *[NONE] * 4][:4]
    rest = [star for star in range(FIRST_STAR, FIRST_AWARD) if star not in (*held, *stars)]
    state.star_count, state.stars_seen_by[:] = _stack(state.stars, [*stars, *rest]), 0
    won = [env.game.setup.award_entry[each - FIRST_AWARD] for each in held if each >= FIRST_AWARD]
    for pile, cards in enumerate(env.game.pack.piles):
        entries = [entry for entry in range(len(cards)) if pile != TOMBSTONE or entry not in won]
        entries.sort(key=lambda entry: card is None or key_of(cards[entry].name) != key_of(card))
        state.pile_count[pile] = state.unseen[pile] = _stack(state.piles[pile], entries)
    state.phase, state.offers_left = Phase.TURN, env.game.options.offers_per_turn
    env.play_on()
    env.batch.check_invariants()
    return env


def _stack(pile, cards):
    pile[:] = 0
    pile[: len(cards)] = cards
    return len(cards)


def land(env, space, doubles=False):
    """Rolls the turn's player onto a space."""
    dice = [2, 2] if doubles else [1, 2]
    env.position.space[env.position.turn_player] = (space - sum(dice)) % env.game.setup.space_count
    return play(env, "roll", dice=dice)


def offer(env, cards, terms="send without cash", seats=1):
    return play(env, f"offer to seat +{seats}", *map(pick, cards), terms)


def due(env):
    """Who is asked, and what."""
    return int(env.position.decider), env.game.phase_name(env.position)


def cash(env):
    return env.position.cash[: env.game.num_players].tolist()


def hand(env, seat):
    return {card for card in range(52) if env.position.held[seat] >> card & 1}


def star_pile(env):
    return env.position.stars[: env.position.star_count].tolist()


def shares(env):
    return env.position.shares[: env.game.num_players].tolist()


def values(events, kind, field):
    return [event[field] for event in events if event.kind == kind]


def kinds(events):
    return [event.kind for event in events]


def legal_picks(env):
    return {name for name in legal_names(env) if name.startswith("pick")}


def seen(env, seat):
    return env.observation_layout.split(env.observe(f"player_{seat}")["observation"])
