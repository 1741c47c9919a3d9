"""The actions. Selling and trading are short steps: say which, then pick cards, and for an offer its cash."""

import numpy as np

from freaks_env.games.creature_features.state import CARDS, DOLLARS, MAX_AWARDS, MAX_DRAW, MAX_FILMS

RAISES = np.array([0, 1, 2, 5, 10, 25])  # 0 is the opening bid
_LADDER = (5, 10, 20, 30, 40, 60, 80, 100, 130, 160, 200, 300)
TERMS = np.array([*(-rung for rung in reversed(_LADDER)), 0, *_LADDER])  # what the proposer pays
BID_COUNT, TERM_COUNT, NO_CASH = len(RAISES), len(TERMS), len(_LADDER)

_SIMPLE = (
    *("roll", "go to agency", "go to tombstone", "stay", "buy", "decline", "return stars"),
    *("pass", "sell", "concede", "cancel offer", "accept", "refuse"),
)
ROLL, GO_TO_AGENCY, GO_TO_TOMBSTONE, STAY, BUY, DECLINE, RETURN_STARS = range(7)
PASS, SELL, CONCEDE, CANCEL, ACCEPT, REFUSE = range(7, len(_SIMPLE))
BID = len(_SIMPLE)  # + index into RAISES
DRAWN = BID + BID_COUNT  # + place in the draw
CARD = DRAWN + MAX_DRAW  # + card
SEND = CARD + CARDS  # + index into TERMS
OFFER = SEND + TERM_COUNT  # + the partner's seats on from the proposer - 1


def money(units: int) -> str:
    """A sum in units of $10,000, written out in dollars."""
    return f"${int(units) * DOLLARS:,}"


def action_names(players: int) -> list[str]:
    """The name of each action, in order."""
    return [
        *_SIMPLE,
        "open bidding",
        *(f"raise {money(step)}" for step in RAISES[1:]),
        *(f"pick drawn star {place}" for place in range(MAX_DRAW)),
        *(f"pick {card} {film}" for card in ("title", "first star", "second star") for film in range(MAX_FILMS)),
        *(f"pick award {award}" for award in range(MAX_AWARDS)),
        *(f"send asking {money(rung)}" for rung in reversed(_LADDER)),
        "send without cash",
        *(f"send paying {money(rung)}" for rung in _LADDER),
        *(f"offer to seat +{seats}" for seats in range(1, players)),
    ]
