"""Creature Features: rivals who try their offers on a copy of the victim, and send the best that it would accept."""

from typing import NamedTuple

import numpy as np

from freaks_agents.agent import Agent
from freaks_agents.players.judge import Judge, can_judge
from freaks_agents.players.rivals import Rival
from freaks_agents.players.scratch import Scratch
from freaks_env import Batch
from freaks_env.core import AnyGame, Doubles, Flags, Longs
from freaks_env.games.creature_features.actions import ACCEPT, CARD, OFFER, REFUSE, SEND, TERMS
from freaks_env.games.creature_features.state import FIRST_AWARD, MAX_FILMS, Phase

_PRICES = 4  # tried with each
# How many landings by each rival it counts on: fewer where a deal's fees favour it than where they do not.
_LANDINGS_HOPED, _LANDINGS_FEARED = 0.75, 1.5
_LEAST_PROFIT = 5  # in units of $10,000
_LEAST_GAIN = 0.002  # in shares of the win; a smaller one is likely the critic's error
_GAMES_AT_ONCE = 16
_OF_FILM = np.arange(FIRST_AWARD) % MAX_FILMS


class _Offer(NamedTuple):
    game_id: int
    turn: int
    cards: list[int]
    sending: int  # the action that sends it


class Trader(Rival, trusted=True):
    """Each turn it prices many deals, and offers the most profitable that the victim would accept: "trader@./run".

    A deal is worth its cash, its cards at the Bank's prices, and the change in both sides' fees. When none would be
    accepted, and at every other decision, it plays as the victim would.
    """

    game_name = "creature_features"
    bundles = 24  # sets of cards considered in a turn

    def reseed(self, seed: int | None) -> None:
        """Forgets any offer that it was building, too."""
        super().reseed(seed)
        self._building: dict[int, _Offer] = {}  # by row

    def choose(self, batch: Batch, rows: Longs) -> Longs:
        """The rival's action for each of these games, or 0 for one that is over."""
        rows = batch.checked_rows(rows)
        actions, phases = self.victim.act(batch, rows), batch.states["phase"][rows]
        may_offer = np.flatnonzero((phases == Phase.TURN) & batch.latest.action_mask[rows, OFFER:].any(axis=1))
        for start in range(0, len(may_offer), _GAMES_AT_ONCE):
            some = may_offer[start : start + _GAMES_AT_ONCE]
            actions[some] = self._open_offers(batch, rows[some], actions[some])
        for index in np.flatnonzero(phases == Phase.BUILD_OFFER):
            row = int(rows[index])
            offer, state = self._building.get(row), batch.states[row]
            is_current = offer and (offer.game_id, offer.turn) == (batch.game_ids[row], state["turns"])
            if offer and is_current and state["interrupted"] == Phase.TURN:
                missing = (CARD + card for card in offer.cards if not state["offered"] >> card & 1)
                actions[index] = next(missing, offer.sending)
        return actions

    def _open_offers(self, batch: Batch, rows: Longs, otherwise: Longs) -> Longs:
        """The action that opens each game's best offer, which is noted down; or else the game's `otherwise`."""
        game, partners, cards, terms, profits = self._draft_offers(batch, rows)
        accepted = np.flatnonzero(self._would_accept(batch, rows[game], partners, cards, terms))
        actions = otherwise.copy()
        for row in rows.tolist():
            self._building.pop(row, None)
        for best in accepted[np.argsort(profits[accepted], kind="stable")]:  # each game's best is written last
            row, actions[game[best]] = int(rows[game[best]]), OFFER + partners[best] - 1
            turn, wanted = int(batch.states["turns"][row]), np.flatnonzero(cards[best]).tolist()
            self._building[row] = _Offer(int(batch.game_ids[row]), turn, wanted, SEND + int(terms[best]))
        return actions

    def _draft_bundles(self, batch: Batch, rows: Longs) -> tuple[Longs, Longs, Flags, Flags, Flags]:
        """Cards to trade: each bundle's index in `rows`, partner's seats on, the two sides' cards, and its own."""
        game = np.repeat(np.arange(len(rows)), self.bundles)
        may_ask, seat = batch.latest.action_mask[rows[game], OFFER:], batch.latest.current_player[rows[game]]
        partners = 1 + (may_ask * (1 + self.rng.random(may_ask.shape))).argmax(axis=1)
        hands = (batch.states["held"][rows[game], each] for each in (seat, (seat + partners) % batch.num_players))
        own, theirs = (hand[:, None] >> np.arange(FIRST_AWARD) & 1 == 1 for hand in hands)
        return game, partners, own, theirs, self._draft_cards(own, theirs)

    def _draft_offers(self, batch: Batch, rows: Longs) -> tuple[Longs, Longs, Flags, Longs, Doubles]:
        """Offers that would profit it: each one's index in `rows`, partner's seats on, cards, terms and profit."""
        game, partners, own, theirs, cards = self._draft_bundles(batch, rows)
        row, cash = rows[game], batch.states["cash"]
        seat = batch.latest.current_player[row]
        other = (seat + partners) % batch.num_players
        rivals = (batch.states["is_out"][row, : batch.num_players] == 0).sum(axis=1) - 1
        worth = (cards * np.where(own, -1, 1)) @ batch.game.setup["bank_price"][:FIRST_AWARD]
        own_fees = _fees(batch.game, own ^ cards) - _fees(batch.game, own)
        their_fees = _fees(batch.game, theirs ^ cards) - _fees(batch.game, theirs)
        edge = rivals * own_fees - their_fees
        profits = (worth + edge * np.where(edge > 0, _LANDINGS_HOPED, _LANDINGS_FEARED))[:, None] - TERMS
        is_payable = (cash[row, seat, None] >= TERMS) & (cash[row, other, None] >= -TERMS)
        is_worthwhile = is_payable & (profits >= _LEAST_PROFIT)
        # Prices are drawn at random, leaning to the small profits that are likeliest to be accepted.
        order = np.argsort(-self.rng.random(profits.shape) * is_worthwhile / profits.clip(1), axis=1)[:, :_PRICES]
        bundle, place = np.nonzero(np.take_along_axis(is_worthwhile, order, axis=1))
        terms = order[bundle, place]
        return game[bundle], partners[bundle], cards[bundle], terms, profits[bundle, terms]

    def _draft_cards(self, own: Flags, theirs: Flags) -> Flags:
        """For each pair of hands, cards to change sides: none, or some or all that they hold of one or two films."""
        either, cards = own | theirs, np.zeros_like(own)
        for chance_of_any in (0.9, 0.4):
            first = (either * self.rng.random(own.shape)).argmax(axis=1)[:, None]
            side = np.where(np.take_along_axis(own, first, axis=1), own, theirs)
            is_used, is_whole = self.rng.random((2, len(own), 1)) < np.array([chance_of_any, 0.5])[:, None, None]
            cards |= is_used & side & np.where(is_whole, _OF_FILM[first] == _OF_FILM, np.arange(FIRST_AWARD) == first)
        return cards

    def _would_accept(self, batch: Batch, rows: Longs, partners: Longs, cards: Flags, terms: Longs) -> Flags:
        if not len(rows):
            return np.zeros(0, np.bool_)
        trial, every = self._built(batch, rows, partners, cards), np.arange(len(rows))
        trial.step(SEND + terms, every)
        is_accepted: Flags = self.victim.act(trial, every) == ACCEPT
        return is_accepted

    def _built(self, batch: Batch, rows: Longs, partners: Longs, cards: Flags) -> Batch:
        """Each offer, ready to send, in a sample of the game that holds only what the trader knows."""
        trial, every = self._scratch.batch_for(batch.game, len(rows)), np.arange(len(rows))
        trial.copy_games(batch, rows, every, seen_by=batch.latest.current_player[rows], seed=self._new_seed())
        trial.step(OFFER + partners - 1, every)
        missing = cards.copy()
        while len(unfinished := np.flatnonzero(missing.any(axis=1))):
            card = missing[unfinished].argmax(axis=1)
            missing[unfinished, card] = False
            trial.step(CARD + card, unfinished)
        return trial


class Beggar(Trader, trusted=True):
    """Each turn it asks for the largest sum that the victim would hand over for nothing: "beggar@./run"."""

    def _draft_offers(self, batch: Batch, rows: Longs) -> tuple[Longs, Longs, Flags, Longs, Doubles]:
        others = (batch.latest.current_player[rows, None] + np.arange(1, batch.num_players)) % batch.num_players
        cash = batch.states["cash"][rows[:, None], others] * batch.latest.action_mask[rows, OFFER:]
        game, partner, terms = np.nonzero((cash[..., None] >= -TERMS) & (TERMS < 0))
        return game, 1 + partner, np.zeros((len(game), FIRST_AWARD), np.bool_), terms, -TERMS[terms].astype(float)


class Haggler(Trader, trusted=True):
    """Each turn it searches for the deal that a critic likes best, of those the victim would accept: "haggler@./run".

    For each of many bundles of cards it finds the best price that the victim would take, and compares the positions
    after a yes and after a no. It goes by the mean of the victim's critic and the `judge`, or by the one that it has.
    """

    bundles = 64

    def __init__(self, game: AnyGame, seed: int | None = None, *, victim: Agent, judge: Agent | None = None) -> None:
        super().__init__(game, seed, victim=victim)
        self._second_scratch = Scratch(victim.observation_kind)
        self._critics = [Judge(each) for each in (victim, judge) if each and can_judge(each)] or [Judge(victim)]

    def _draft_offers(self, batch: Batch, rows: Longs) -> tuple[Longs, Longs, Flags, Longs, Doubles]:
        game, partners, _, _, cards = self._draft_bundles(batch, rows)
        _, distinct = np.unique(np.stack([game, partners, cards @ (1 << np.arange(FIRST_AWARD))]), True, axis=1)
        kept = distinct[cards[distinct].any(axis=1)]
        game, partners, cards = game[kept], partners[kept], cards[kept]
        if not len(game):
            return game, partners, cards, game, np.zeros(0)
        built = self._built(batch, rows[game], partners, cards)
        trial = self._second_scratch.batch_for(batch.game, len(game))
        terms = self._best_terms(built, trial, len(game))
        deals = np.flatnonzero(terms >= 0)
        gains = self._share_after(ACCEPT, built, trial, deals, terms)
        _, one_a_game, of_game = np.unique(game[deals], return_index=True, return_inverse=True)
        gains -= self._share_after(REFUSE, built, trial, deals[one_a_game], terms)[of_game]
        good = deals[gains > _LEAST_GAIN]
        return game[good], partners[good], cards[good], terms[good], gains[gains > _LEAST_GAIN]

    def _draft_cards(self, own: Flags, theirs: Flags) -> Flags:
        """Half of its bundles are odd mixtures, which a network is likelier to misjudge."""
        own_part, their_part, coin = self.rng.random((3, len(own), 1))
        mixture = self.rng.random(own.shape) < own * own_part**2 + theirs * their_part**2
        return np.where(coin < 0.6, mixture, super()._draft_cards(own, theirs))

    def _best_terms(self, built: Batch, trial: Batch, count: int) -> Longs:
        """By bisection, the least generous terms that the victim would accept for each built offer, or -1."""
        possible = built.latest.action_mask[:count, SEND:OFFER]
        low, end = possible.argmax(axis=1), possible.argmax(axis=1) + possible.sum(axis=1)
        high = end.copy()
        while len(open_ := np.flatnonzero(low < high)):
            middle = (low[open_] + high[open_]) // 2
            trial.copy_games(built, open_, open_)
            trial.step(SEND + middle, open_)
            is_accepted = self.victim.act(trial, open_) == ACCEPT
            high[open_[is_accepted]], low[open_[~is_accepted]] = middle[is_accepted], middle[~is_accepted] + 1
        return np.where(low < end, low, -1)

    def _share_after(self, answer: int, built: Batch, trial: Batch, deals: Longs, terms: Longs) -> Doubles:
        trial.copy_games(built, deals, deals)
        trial.step(SEND + terms[deals], deals)
        trial.step(np.full(len(deals), answer), deals)
        shares: Doubles = np.mean([critic.value(trial, deals) for critic in self._critics], axis=0)
        return shares[np.arange(len(deals)), built.latest.current_player[deals]]


RIVALS = {"trader": Trader, "beggar": Beggar, "haggler": Haggler}


def _fees(game: AnyGame, cards: Flags) -> Longs:
    """The printed fees of each hand's productions, summed."""
    titles, first_stars, second_stars = cards.reshape(len(cards), 3, MAX_FILMS).swapaxes(0, 1).astype(np.int64)
    fees: Longs = (titles * game.setup["fees"][np.arange(MAX_FILMS), first_stars + second_stars]).sum(axis=1)
    return fees
