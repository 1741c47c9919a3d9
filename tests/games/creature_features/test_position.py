"""Positions as JSON: what is particular to this game. The shared checks cover round trips, secrets and fuzzing."""

import json
import re
from collections import Counter

import pytest

import freaks_env
from freaks_env import PositionError
from freaks_env.positions import Start, position_schema
from tests.games.creature_features.positions import (
    AT_DRACULA,
    BEST_FILM,
    DRACULA,
    GAME,
    GOLEM,
    cash,
    complete,
    due,
    first,
    hand,
    pack_data,
    second,
    star_pile,
)
from tests.playing import legal_names, play, started
from tests.position_checks import sight
from tools.mixed_player import MixedPlayer

EXAMPLE = freaks_env.load_game(GAME).default_pack_path().with_name("position.example.json")
MUMMY = 11
GOLEM_SET = ["The Golem", "The Clay Giant", "The Rabbi"]
OUT = {"bankrupt": True}
AT_AGENCY, ON_DRACULA = {"space": 4, "cards": ["The Golem"]}, {"space": "Dracula"}
BROKE = {"cash": 0, "cards": ["The Golem"]}
HAND = ["The Rabbi", "Erik", "Ellen"]
OVER = {"shares": [1, 0, 0]}


def table(*players, **fields):
    return {"players": [*players, {}, {}, {}][:3], **fields}


def loaded(data, seed=0, **options):
    env = started(GAME, num_players=len(data["players"]), **options)
    env.reset(seed=seed, options={"position": data})
    return env


def test_the_example_means_what_it_says():
    env = loaded(json.loads(EXAMPLE.read_text(encoding="utf-8")))
    assert due(env) == (1, "debt")
    assert (cash(env), env.position.space[:2].tolist()) == ([120, 90], [4, AT_DRACULA])
    assert hand(env, 0) == {*complete(DRACULA), BEST_FILM, second(GOLEM)}
    assert (env.position.award_film[0], star_pile(env)[1]) == (DRACULA, first(MUMMY))
    assert env.export_position()["debt"]["reason"] == "fee"
    assert legal_names(env) == {"sell", "offer to seat +1"}
    play(env, "sell", f"pick title {MUMMY}")
    assert (cash(env), due(env)) == ([285, 5], (0, "turn"))


def test_players_alone_give_the_start_of_a_turn_with_piles_shuffled_from_the_seed():
    data = table({"cash": "$1,000,000", "space": 3, "cards": ["the golem", "THE RABBI"]})
    one, same, other = (loaded(data, seed) for seed in (1, 1, 2))
    assert (due(one), cash(one), len(star_pile(one))) == ((0, "turn"), [100, 450, 450], 31)
    for pile in ("agency_pile", "dead_or_alive", "tombstone"):
        assert one.export_position()[pile] == same.export_position()[pile] != other.export_position()[pile]


def test_an_auction_opens_to_the_left_of_whoever_declined():
    env = loaded(table({}, ON_DRACULA, turn_player="player_1", auction={"card": "Dracula"}))
    assert (due(env), env.position.price) == ((2, "auction"), 50)
    assert env.export_position()["auction"]["bidders"] == ["player_2", "player_0"]


def test_with_explicit_chance_a_card_that_nobody_has_seen_is_null():
    pile = {"stars": ["Erik", "Ellen"], "seen_by": {"player_2": [2]}}
    data = loaded(table(agency_pile=pile, tombstone={"seen": ["Best Film"]}), chance="explicit").export_position()
    assert data["agency_pile"]["stars"] == [None, "Ellen", *[None] * 30]
    assert data["tombstone"] == {"unseen": [None] * 15, "seen": ["Best Film"]}


def test_a_rivals_draw_is_dealt_with_the_odds_of_determinize():
    titles = ["The Golem", "Dracula", "The Mummy", "Nosferatu", "The Phantom"]
    draw = {"stars": [None] * 3, "declined": [None], "price": 350_000}
    data, count = table({"space": 4, "cards": titles}, draw=draw), 1500
    env = loaded(data)
    start, held = Start(env.game, data), int(env.position.held[0])

    def traits(state):
        needed = [held >> star % 16 & 1 for star in (*state.drawn[:3].tolist(), int(state.stars[28]))]
        return [("hand", *needed[:3]), ("bottom", needed[3]), ("picks", int(state.priced), int(state.picked))]

    read = Counter(trait for seed in range(count) for trait in traits(start.states(seed)[0]))
    redrawn = Counter(trait for seed in range(count) for trait in traits(env.determinize("player_1", seed).position))
    assert read.keys() == redrawn.keys()
    assert all(abs(read[trait] - redrawn[trait]) < 4 * (read[trait] + redrawn[trait]) ** 0.5 for trait in read)


def test_cards_that_share_a_name_are_told_apart():
    pack = pack_data()
    pack["films"][0]["stars"][0] = pack["films"][1]["stars"][0] = "Dracula"
    pack["dead_or_alive"][1] = pack["dead_or_alive"][0]
    cards = ["Dracula", "Dracula (star of The Monkey's Paw)"]
    seen = ["A rival studio lends a star #2", "A rival studio lends a star"]
    env = loaded(table({"cards": cards}, dead_or_alive={"seen": seen}), content=pack)
    assert (hand(env, 0), env.position.piles[0, 14:16].tolist()) == ({DRACULA, first(1)}, [1, 0])
    data = env.export_position()
    assert (data["players"][0]["cards"], data["dead_or_alive"]["seen"]) == (cards, seen)


def dear_pack():
    """Cards for all players that few can pay, which the stand-in pack seldom brings about."""
    pack = pack_data()
    dear = [
        {"name": effect, "effect": effect, "amount": amount, "each_player": True}
        for effect, amount in (("collect", 2_000_000), ("pay", 700_000))
    ]
    return pack | {"dead_or_alive": dear, "tombstone": dear}


def test_debts_and_auctions_in_the_middle_of_a_settlement_round_trip():
    owner = {"cash": 0, "space": 3, "cards": GOLEM_SET}
    rivals = [{"cash": 0, "cards": cards} for cards in (["Erik", "Ellen"], ["Dracula", "Frankenstein", "Nosferatu"])]
    data = {"players": [owner, *rivals, {}], "tombstone": {"unseen": ["collect"]}}
    env, met = loaded(data, content=dear_pack()), set()
    other, player = started(env.game), MixedPlayer(env)
    play(env, "roll", dice=[1, 2])
    while "settlement" in (data := env.export_position()):
        other.reset(seed=0, options={"position": data})
        assert (other.export_position(), other.choices(), sight(other)) == (data, env.choices(), sight(env))
        met |= data.keys()
        env.step(player.act(env))
    assert met >= {"debt", "auction", "lots", "agency_trip_to_come"}


def test_every_field_of_the_games_own_is_described():
    schema = position_schema(freaks_env.load_game(GAME))
    fields = [field for model in (schema, *schema["$defs"].values()) for field in model["properties"].items()]
    assert {name for name, field in fields if "description" not in field} <= {"format"}


def bidding(**fields):
    return table(ON_DRACULA, auction={"card": "Dracula", **fields})


def drawing(stars=HAND, **fields):
    return table(AT_AGENCY, draw={"stars": stars, **fields})


def settling(**fields):
    debt = {"amount": 50_000, "creditor": "player_1"}
    return table(BROKE, debt=debt, settlement={"players": ["player_2"], "each_pays": -50_000, **fields})


IMPOSSIBLE = [
    (table({"cash": 15_000}), "players #1, cash: should be a multiple of $10,000"),
    (table({"cash": -10_000}), "players #1, cash: should be a multiple of $10,000 from $0"),
    (table({}, {"space": 28}), "players #2, space: is 28, and the board has 0 to 27"),
    (table({"space": "agency"}), "players #1, space: several have that name"),
    (table({"cards": ["Draculla"]}), "players #1, cards: unknown card 'Draculla'; did you mean 'Dracula'"),
    (table({"cards": ["Erik"]}, {"cards": ["Erik"]}), "players #2, cards: Erik is in two places"),
    (table({}, OUT | {"cash": 10_000}), "players #2, bankrupt: a bankrupt has no cash"),
    (table({"turns_to_miss": 1}), "players #1, turns_to_miss: is at most 0"),
    (table({}, OUT, OUT), "result: is missing, though only one player is left"),
    (table(OUT), "turn_player: is bankrupt"),
    (table(OUT, result=OVER), "result, shares: a bankrupt has no share"),
    (table(result=OVER, selling=True), "selling: cannot go with `result`"),
    (table({"cash": 9_000_000}), "result: is missing, though a player has reached wealth_target"),
    (table(turns=90), "rounds: is 30, and round_limit is 30"),
    (table(rounds=1), "rounds: is 1, which is more than `turns`"),
    (table(first_player="player_3"), "first_player: there is no player_3"),
    (table(awards_on={"Best Film": "The Golem"}), "awards_on: Best Film is among no player's cards"),
    (table({"cards": ["Best Film", *GOLEM_SET]}, awards_on={"Best Film": "Dracula"}), "Dracula is no complete film"),
    (table({"cards": ["Best Film"]}, tombstone={"seen": ["Best Film"]}), "tombstone, seen: Best Film is in two places"),
    (table(tombstone={"unseen": [None] * 17}), "tombstone, unseen: has more nulls than the 16 cards"),
    (table(agency_pile={"stars": ["Dracula"]}), "agency_pile, stars: Dracula is not a star"),
    (table({"cards": ["Erik"]}, agency_pile={"stars": [None] * 32}), "stars: has more nulls than the 31 stars"),
    (table(agency_pile={"seen_by": {"player_1": [33]}}), "seen_by, player_1: there is no place 33 among 32"),
    (table(phase="buy_title"), "phase: needs player_0, whose turn it is, to be on a film"),
    (table(ON_DRACULA, {"cards": ["Dracula"]}, phase="buy_title"), "phase: Dracula is owned"),
    (table({"space": 2}, phase="loan_trip"), "phase: a loan needs a title"),
    (table(doubles_to_come=True), "doubles_to_come: follows the first roll"),
    (table(agency_trip_to_come=True), "agency_trip_to_come: waits only for"),
    (bidding() | {"phase": "turn"}, "auction: cannot go with `phase`"),
    (bidding(card="Erik"), "auction, card: with no bankrupt, it is the film"),
    (bidding(bidders=["player_0"]), "auction, card: with no bankrupt, it is the film"),
    (bidding(bidders=["player_2", "player_1"]), "auction, bidders: are asked round the table"),
    (bidding(leader="player_1"), "auction, bid: goes with a `leader`"),
    (bidding(leader="player_1", bid=400_000), "auction, bid: is below the opening bid of $500,000"),
    (bidding(leader="player_1", bid=5_000_000), "auction, bid: is more than the leader's cash"),
    (bidding(leader="player_1", bid=500_000, bidders=["player_1"]), "bidders: are those other than the leader"),
    (bidding() | {"lots": {"bankrupt": "player_2", "cards": ["Erik"]}}, "lots, bankrupt: player_2 is still in"),
    (table({}, OUT, lots={"bankrupt": "player_1", "cards": ["Erik"]}), "lots: need an `auction`"),
    (table(debt={"amount": 10_000}), "debt, amount: is within the debtor's cash"),
    (table(BROKE, OUT, debt={"amount": 10_000, "creditor": "player_1"}), "debt, creditor: player_1 is bankrupt"),
    (table({}, BROKE, debt={"amount": 10_000, "debtor": "player_1"}), "debt, debtor: a debt is owed by the turn's"),
    (table(BROKE, debt={"amount": 10_000, "reason": "fee"}), "debt, reason: a fee is owed to a rival"),
    (settling(each_pays=50_000), "settlement, each_pays: does not match the `debt`"),
    (settling(players=["player_1"]), "settlement, players: are those other than the one in the `debt`"),
    (settling() | {"debt": None}, "settlement, players: wait only for a `debt`"),
    (table(selling=True), "selling: before the roll, this needs free_selling and a card"),
    (table(BROKE, debt={"amount": 500_000}, selling=True), "selling: is only for one who is short of a price"),
    (table(offers_left=2), "offers_left: is 2, and offers_per_turn leaves at most 1"),
    (table(offer={"to": "player_0"}), "offer, to: player_0 is the one who makes it"),
    (table(offer={"to": "player_1", "cards": ["Erik"]}), "offer, cards: Erik is held by neither side"),
    (table({"cards": ["Best Film"]}, offer={"to": "player_1", "cards": ["Best Film"]}), "is not a title or a star"),
    (table(BROKE, offer={"to": "player_1", "cash": 50_000}), "offer, cash: is 50000, and the sums that can go"),
    (table(phase="doubles", offer={"to": "player_1"}), "offer: is made only before the roll, or in debt"),
    (table(draw={"stars": HAND}), "draw: needs player_0, whose turn it is, to be on an Agency space"),
    (table({"space": 4}, draw={"stars": HAND}), "draw, stars: only a player with a title draws"),
    (drawing(HAND[:2]), "draw, stars: lists 2, and a draw is of 3"),
    (drawing(declined=[2]), "draw, stars: only stars of the drawer's titles are priced"),
    (drawing([None] * 3, declined=[None] * 2, price=100_000), "draw, stars: only stars of the drawer's titles"),
    (drawing(signed=[1]), "draw, signed: The Rabbi should be among the drawer's cards"),
    (drawing([None] * 3, signed=[1]), "draw, signed: a signed star is public"),
    (drawing(picked=1), "draw, price: is missing"),
    (drawing(picked=4, price=100_000), "draw, picked: there is no place 4 among 3 stars"),
    (drawing(price=120_000), "draw, price: is $50,000 for each pip"),
    (drawing(loan=True, price=100_000), "draw, loan: no price is rolled for a loan"),
    (drawing(titles_sold=["The Golem"]), "draw, titles_sold: The Golem is in two places"),
]


@pytest.mark.parametrize(("data", "message"), IMPOSSIBLE, ids=[message for _, message in IMPOSSIBLE])
def test_an_impossible_position_is_refused_with_the_field_and_the_cause(data, message):
    game = freaks_env.load_game(GAME, num_players=3, wealth_target=9_000_000, round_limit=30)
    with pytest.raises(PositionError, match=re.escape(message)):
        Start(game, data)
