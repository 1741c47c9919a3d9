"""Creature Features for a shared network: the pooled observation, and what a trade would bring to each side.

The observation says nothing of whom to make an offer to, and scores the cash only in a straight line, which has no
best price. These parts mend both.
"""

from freaks_agents.networks.encoders import PooledEncoder
from freaks_env.core import MAX_PLAYERS, AnyGame, Floats, Kernel, Longs, Part, Records, inline_rule, rule
from freaks_env.games.creature_features.actions import ACCEPT, OFFER, SEND, TERM_COUNT, TERMS
from freaks_env.games.creature_features.choice_features import LIMIT, SIDE_WIDTH, scaled
from freaks_env.games.creature_features.state import MAX_FILMS, Phase, Setup

_PARTNER_WIDTH, _PRICE_WIDTH = 8, 5
_PLAYER_WIDTH, _CASH = 12, 1  # of the observation's `players`
_NET, _FEES = 3, 4  # columns of its `offer`
_ROUNDS_AHEAD, _FURTHER_RIVAL = 30.0, 0.6  # a rough count of the fees to come; the network weighs the result
_MOST = 8 * LIMIT


def _part(name: str, rows: int, width: int, meaning: str, first_action: int) -> Part:
    return Part(name, (rows, width), meaning, -_MOST, _MOST, first_action)


_PARTS = (
    _part(
        "partners",
        MAX_PLAYERS - 1,
        _PARTNER_WIDTH,
        "for each rival, if stars went to their titles: the fees that the observer would gain; that the rival would; "
        "the less of those; whether the observer gains; the rival; both; and each one's cash, if that one alone gains",
        OFFER,
    ),
    _part("prices", TERM_COUNT, _PRICE_WIDTH, "for each way to send the offer: see `_describe_split`", SEND),
    _part("answer", 1, _PRICE_WIDTH, "likewise for the offer that must be answered", ACCEPT),
)


@inline_rule
def _bounded(value: float) -> float:
    return max(-_MOST, min(value, _MOST))


@inline_rule
def _describe_split(own: float, theirs: float, out: Floats, at: int) -> None:
    """Of the two sides' gains: the less; own loss; their gain above half of one's own, and below; the gap."""
    out[at], out[at + 1] = _bounded(min(own, theirs)), _bounded(max(-own, 0))
    out[at + 2], out[at + 3] = _bounded(max(theirs - own / 2, 0)), _bounded(max(own / 2 - theirs, 0))
    out[at + 4] = _bounded(abs(own - theirs))


@inline_rule
def _fees_from_stars(setup: Setup, observation: Floats, taker: int, giver: int) -> float:
    gain = 0
    for film in range(MAX_FILMS):
        if observation[setup.at.titles + taker * MAX_FILMS + film]:
            held = int(2 * observation[setup.at.stars + taker * MAX_FILMS + film])
            more = int(2 * observation[setup.at.stars + giver * MAX_FILMS + film])
            gain += setup.fees[film, held + more] - setup.fees[film, held]
    return scaled(gain)


@rule
def _describe_partners(setup: Setup, observation: Floats, out: Floats, partners_at: int) -> None:
    for seat in range(1, setup.num_players):
        own, theirs = _fees_from_stars(setup, observation, 0, seat), _fees_from_stars(setup, observation, seat, 0)
        at, cash = partners_at + (seat - 1) * _PARTNER_WIDTH, setup.at.players + _CASH
        out[at], out[at + 1], out[at + 2] = own, theirs, min(own, theirs)
        out[at + 3], out[at + 4], out[at + 5] = own > 0, theirs > 0, min(own, theirs) > 0
        out[at + 6] = observation[cash] if own > 0 >= theirs else 0
        out[at + 7] = observation[cash + seat * _PLAYER_WIDTH] if theirs > 0 >= own else 0


@Kernel
def _describe_trades(setups: Records, partners_at: int, observations: Floats, rows: Longs, encoded: Floats) -> None:
    setup = setups[0]
    prices_at = partners_at + (MAX_PLAYERS - 1) * _PARTNER_WIDTH
    for index in range(len(rows)):
        observation, out, phase, offer = observations[rows[index]], encoded[index], setup.at.phase, setup.at.offer
        if observation[phase + Phase.TURN.value] or observation[phase + Phase.DEBT.value]:
            _describe_partners(setup, observation, out, partners_at)
        elif observation[phase + Phase.BUILD_OFFER.value] or observation[phase + Phase.ANSWER_OFFER.value]:
            further_rivals = -2.0
            for seat in range(setup.num_players):
                further_rivals += observation[setup.at.players + seat * _PLAYER_WIDTH]
            landings = _ROUNDS_AHEAD * (1 + _FURTHER_RIVAL * further_rivals) / setup.space_count
            own = observation[offer + _NET] + landings * observation[offer + _FEES]
            theirs = observation[offer + SIDE_WIDTH + _NET] + landings * observation[offer + SIDE_WIDTH + _FEES]
            if observation[phase + Phase.ANSWER_OFFER.value]:
                _describe_split(own, theirs, out, prices_at + TERM_COUNT * _PRICE_WIDTH)
            else:
                for term in range(TERM_COUNT):
                    cash = scaled(TERMS[term])
                    _describe_split(own - cash, theirs + cash, out, prices_at + term * _PRICE_WIDTH)


class GameEncoder(PooledEncoder):
    """The encoder of Creature Features at any table."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game, _PARTS)

    def write(self, observations: Floats, rows: Longs, out: Floats) -> None:
        """See `Encoder.write`."""
        super().write(observations, rows, out)
        _describe_trades(self.game.setups, self.layout["partners"].start, observations, rows, out)
