"""Every sentence of every preview, against what happens when its choice is played on a copy of the game.

A sentence that no claim below fits fails the test, and so does a claim that no position makes.
"""

import copy
import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

import freaks_agents
from freaks_env.games.creature_features import actions as business
from freaks_env.games.creature_features.holdings import fee_for
from freaks_env.games.creature_features.state import FIRST_AWARD, REASONS
from freaks_env.games.diaper_bird import actions as bird
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird import text as bird_text
from freaks_env.games.horrorclix import actions as horror
from freaks_env.games.horrorclix.board import SET_MEMBERS, SET_OF
from tests.conftest import GAMES
from tests.playing import started
from tools.mixed_player import MixedPlayer

CLAIMS = {game: {} for game in GAMES}
MOST_ALIKE = 25
SUM = r"(\$[\d,]*\d)"


def claim(game, pattern):
    return lambda check: CLAIMS[game].setdefault(pattern, check)


class Played:
    """A copy of a game after some actions, with the events that they set off."""

    def __init__(self, env, *actions, dice=()):
        self.was, self.env, self.action = env, copy.deepcopy(env), actions[0]
        self.game, self.seat = env.game, int(env.position.decider)
        self.env.batch.script_dice(dice)
        for action in actions:
            self.env.step(action)
        self.before, self.state = env.position, self.env.position

    def events(self, kind):
        return [event for event in self.env.events[len(self.was.events) :] if event.kind == kind]

    def continued(self, phases):
        """Every way to go on while the decision is of these kinds."""
        is_same_turn = self.state.turns == self.before.turns and self.env.choices()
        if not is_same_turn or self.game.phase_name(self.state) not in phases:
            return [self]
        so_far = self.env.actions[len(self.was.actions) :]
        return [end for action in self.env.choices() for end in Played(self.was, *so_far, action).continued(phases)]


def units(dollars):
    return int(re.sub(r"\D", "", dollars)) // 10_000


@claim("creepy_freaks", r"Game over: .*\.")
@claim("diaper_bird", r"Game over: .*\.")
def ends_so(played, said):
    assert f"{played.game.prompt(played.state, None)}." == said[0]


# Creepy Freaks


def label(figure):
    return f"{figure // 4}{'ABCD'[figure % 4]}"


@claim("creepy_freaks", r"(\w+) scare; (?:weak to (.*)|can reach (.*)|nobody in reach)\.")
def about_a_figure(played, said):
    figure = played.game.pack.figures[played.before.kind[4 * played.seat + played.action - 69]]
    assert figure.scare == said[1].lower()
    if said[2]:
        assert set(re.findall("[a-z]+", said[2])) == (set(figure.weaknesses.values()) or {"nothing"})
        return
    scared = {label(event["figure"]) for end in played.continued({"move", "copy"}) for event in end.events("scare")}
    assert scared == set(re.findall(r"\w+", said[3] or ""))


@claim("creepy_freaks", r"At least 1 click each, by the scare that it copies\.")
def copies_a_scare(played, said):
    assert all(min(event["clicks"] for event in end.events("scare")) >= 1 for end in played.continued({"copy"}))


@claim("creepy_freaks", r"(?:\d[A-D] (?:runs away|drops from \d+ clicks to \d+)\. ?)+")
def scares(played, said):
    happened = {
        label(event["figure"]): f"drops from {event['clicks'] + event['clicks_left']} clicks to {event['clicks_left']}"
        for event in played.events("scare")
    }
    happened |= {label(event["figure"]): "runs away" for event in played.events("freak_out")}
    assert dict(re.findall(r"(\d[A-D]) ([^.]+)\.", said[0])) == happened


# Diaper Bird


def filled(played):
    """The column that a card was placed in, as that left it."""
    return int(played.before.columns[played.seat, played.action]) + columns.alone(int(played.before.hand[0]))


@claim("diaper_bird", r"(Safe for good|It can still be robbed)(?:; extra cards each turn: (\d))?\.")
def completes(played, said):
    made = played.events("big_weirdo")[0]
    assert (made["shmeirdo"], made["bolts"]) == (said[1] == "Safe for good", int(said[2] or 0))


@claim(
    "diaper_bird", r"A middle would make it a (.*)\.|A Shmeirdo needs a (.*?)( and a middle)?\.|It needs both ends\."
)
def needs(played, said):
    by_name = {bird_text.card_name(played.game, card): card for card in columns.CARDS if played.game.setup.copies[card]}
    names = ["middle"] if said[1] else [said[2], *["middle"] * bool(said[3])] if said[2] else ["bird", "diaper"]
    whole = filled(played) + sum(columns.alone(by_name[name]) for name in names)
    assert (columns.is_big_weirdo(whole), columns.is_shmeirdo(whole)) == (True, said[1] != "Big Weirdo")


@claim("diaper_bird", r"It (finds nothing to steal|steals one card|steals up to two cards), and is then discarded\.")
def creeps(played, said):
    if played.before.hand[1] or played.before.creep_count:  # its turn comes later, and it says what it would find now
        return
    most = max(len(end.events("steal")) for end in played.continued({"rob", "steal"}))
    assert most == ("nothing", "one", "up").index(said[1].split()[1])


@claim("diaper_bird", r"player_(\d) has (\d)/5 Big Weirdos, (\d)/3 Shmeirdos[^.]*\.")
def robs(played, said):
    held = played.before.columns[played.events("rob")[0]["victim"]].tolist()
    found = (
        played.events("rob")[0]["victim"],
        sum(map(columns.is_big_weirdo, held)),
        sum(map(columns.is_shmeirdo, held)),
    )
    assert found == tuple(map(int, said.groups()))


@claim("diaper_bird", r"Breaks up a Big Weirdo\.|One more card to draw(?:, but it breaks up a (.*))?\.")
def breaks(played, said):
    (taken, *_), seat = played.events("steal" if "Breaks" in said[0] else "swap"), played.seat
    column = int(played.before.columns[taken.values.get("victim", seat), taken["column"]])
    assert bird_text.creature_name(column) == ("Big Weirdo" if "Breaks" in said[0] else said[1] or "")


@claim("diaper_bird", r"It can make a (.*)\.|It fits no column now\.")
def steals(played, said):
    card, own = played.events("steal")[0]["card"], played.before.columns[played.seat].tolist()
    made = [each + columns.alone(card) for each in own if played.game.setup.fitting[each] >> card & 1]
    assert said[1] in map(bird_text.creature_name, made) if said[1] else not made


@claim("diaper_bird", r"(\d+) of the (\d+) cards to draw from would fit\.")
def draws(played, said):
    pile, fitting = played.before.deck if played.before.deck_size else played.before.discards, 0
    for card in np.flatnonzero(pile):
        drawn = Played(played.was, played.action, dice=[int(pile[:card].sum())])
        first = next(each for each in drawn.env.events[len(played.was.events) :] if each.kind == "draw")
        following = drawn.env.events[drawn.env.events.index(first, len(played.was.events)) + 1 :][:1]
        assert first["card"] == card
        fitting += pile[card] * (not following or following[0].kind != "discard")
    assert (fitting, pile.sum()) == (int(said[1]), int(said[2]))


@claim("diaper_bird", r"The turn ends\.")
def declines(played, said):
    assert (played.action, played.state.turns > played.before.turns) == (bird.DECLINE, True)


# Creature Features


def card_of(played):
    if played.action >= business.CARD:
        return played.action - business.CARD
    if played.action >= business.DRAWN:
        return int(played.before.drawn[played.action - business.DRAWN])
    return (played.events("buy") + played.events("buy_star"))[0]["card"]


def fees_with_and_without(played):
    """Of the card's film for the decider, by buying, selling or trading it. None where this choice cannot be had."""
    card, seat, phase = card_of(played), played.seat, played.game.phase_name(played.before)
    end = played
    if phase == "pick_star":
        end = Played(played.was, played.action, dice=[1, 1])
        end = (
            Played(played.was, played.action, business.BUY, dice=[1, 1]) if business.BUY in end.env.choices() else None
        )
    elif phase == "build_offer":
        alone = not played.before.offered and business.SEND + business.NO_CASH in played.env.choices()
        end = Played(played.was, played.action, business.SEND + business.NO_CASH, business.ACCEPT) if alone else None
    if end is None or (end.state.held[seat] ^ played.before.held[seat]) != 1 << card:
        return None
    fees = [fee_for(state, played.game.setup, seat, card % 16) for state in (played.before, end.state)]
    return fees if played.before.held[seat] >> card & 1 else fees[::-1]


@claim("creature_features", rf"Fee {SUM}; {SUM} with a star; {SUM} with both\.(?: With the cards of \w+: {SUM}\.)?")
def a_title(played, said):
    assert [units(each) for each in said.groups()[:3]] == played.game.setup.fees[card_of(played)].tolist()
    assert (fees_with_and_without(played) or [units(said[4] or said[1])])[0] == units(said[4] or said[1])


@claim("creature_features", rf"Fee {SUM} with this star, {SUM} without\.")
def a_star(played, said):
    assert fees_with_and_without(played) in (None, [units(said[1]), units(said[2])])


@claim("creature_features", r"Nobody owns its film\.|Its film belongs to player_(\d)\.")
def a_spare_star(played, said):
    owners = [str(seat) for seat, held in enumerate(played.before.held) if held >> card_of(played) % 16 & 1]
    assert owners == [said[1]] * bool(said[1])


@claim("creature_features", rf"Adds {SUM} to a complete film's fee\.")
def an_award(played, said):
    film = int(played.before.award_film[card_of(played) - FIRST_AWARD])
    fees = [
        fee_for(state, played.game.setup, played.seat, film) for state in (played.before, played.state) if film >= 0
    ]
    assert not fees or len(played.events("sell")) > 1 or fees[0] - fees[1] == units(said[1])


def cash_after(played, seat, reasons):
    paid = [event for event in played.events("pay") if REASONS[event["reason"]] in reasons][:1]
    return played.before.cash[seat] + sum(each["amount"] * (1 if each["payee"] == seat else -1) for each in paid)


@claim("creature_features", rf"Leaves {SUM}(, before the debt is paid)?\.( Then, .* goes to the Bank\.)?")
def leaves(played, said):
    assert bool(said[3]) == (len(played.events("sell")) == 2)
    assert cash_after(played, played.seat, ("purchase", "sale")) == units(said[1])
    assert bool(said[2]) == (played.game.phase_name(played.before) == "sell" and played.before.interrupted == 10)


@claim("creature_features", rf"If it wins, leaves {SUM}\.")
def bids(played, said):
    assert played.before.cash[played.seat] - played.events("bid")[0]["amount"] == units(said[1])


@claim("creature_features", rf"Costs {SUM} to {SUM}\.")
def costs(played, said):
    prices = [Played(played.was, played.action, dice=[die] * 2).events("price_roll")[0]["price"] for die in (1, 6)]
    assert prices == [units(said[1]), units(said[2])]


@claim("creature_features", r"(player_\d gives [^$]*?(?:\$[\d,]+)?\. ){2}That leaves .*")
def a_deal(played, said):
    done = played if played.action == business.ACCEPT else Played(played.was, played.action, business.ACCEPT)
    if played.action != business.ACCEPT:
        refused = Played(played.was, played.action, business.REFUSE)
        assert ("After a refusal" in said[0]) == bool(refused.events("sell") or refused.events("bankrupt"))
    for event in done.events("hand_over"):
        name = done.game.describe_event(event).partition(" hands ")[2].rpartition(" to ")[0]
        assert name in said[0].partition(f"player_{event.player} gives")[2].partition("player_")[0]
    assert units(re.search(rf"That leaves player_{played.seat} {SUM}", said[0])[1]) == cash_after(
        done, played.seat, "trade"
    )
    owes = played.seat == played.before.proposer and played.before.interrupted == played.game.phases.DEBT
    assert ("before the debt is paid" in said[0]) == owes
    for seat, *fees in re.findall(rf"player_(\d)'s fees in all: {SUM} now, {SUM} after", said[0]):
        on_the_board = [
            sum(units(fee) for fee in re.findall(rf"player_{seat} \S* *fee {SUM}", done.game.show(state, None)))
            for state in (done.before, done.state)
        ]
        assert on_the_board == [*map(units, fees)] or done.events("sell")


@claim("creature_features", rf"(\d+)% to land on a rival's film; fees up to {SUM}\.|No rival's film in range\.")
def rolls(played, said):
    fees, setup = [], played.game.setup
    for total, ways in zip(range(2, 13), (1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1), strict=True):
        rolled = Played(played.was, played.action, dice=[total // 2, total - total // 2])
        film = setup.film_at[rolled.events("move")[0]["end"]]
        owners = [seat for seat, held in enumerate(played.before.held) if film >= 0 and held >> film & 1]
        fees += [fee_for(played.before, setup, seat, film) for seat in owners if seat != played.seat] * ways
    assert (round(100 * len(fees) / 36), max(fees, default=0)) == (int(said[1] or 0), units(said[2] or "0"))


@claim("creature_features", r"Move to the [\w ]+ \(space (\d+)\)\. (A card is|Stars are|Without a film|No star)[^.]*\.")
def travels(played, said):
    move, *rest = played.env.events[len(played.was.events) :]
    following = next((each.kind for each in rest if each.kind != "pay"), None)
    drawn = {"draw_card": "A card is", "draw_stars": "Stars are"}.get(following)
    assert (move["end"], drawn) == (int(said[1]), said[2] if said[2] in ("A card is", "Stars are") else None)


@claim("creature_features", r"(A pass is final|The rest go under|Bankruptcy|The others may bid)[^.]*\.")
def does_as_it_says(played, said):
    kind = {"A": "pass", "The rest": "return_stars", "Bankruptcy": "bankrupt", "The others": "auction"}
    assert played.events(next(kind[start] for start in kind if said[1].startswith(start)))


# HorrorClix


@claim("horrorclix", r"(\d+)% to hit, (\d+)% to kill\.(?: A kill draws (\d) cards?(, which ends the game)?\.)?")
def attacks(played, said):
    rolls = [Played(played.was, played.action, dice=dice) for dice in product(range(1, 7), repeat=2)]
    hits = [each for each in rolls if each.events("attack")[0]["hit"]]
    kills = [each for each in hits if each.events("damage")[0]["clicks_left"] == 0]
    assert [round(100 * len(each) / 36) for each in (hits, kills)] == [int(said[1]), int(said[2])]
    for kill in kills[:1]:
        assert (kill.events("draw")[0]["cards"], not kill.events("draw")[0]["pile"]) == (int(said[3]), bool(said[4]))


@claim(
    "horrorclix",
    r"(\d darts|Whoever recalls|Guess their word)[^.]*\. A win draws (\d) cards?(, which ends the game)?\.",
)
def challenges(played, said):
    assert played.events("challenge")[0]["challenge"] == ("9 darts", "Whoever recalls", "Guess their word").index(
        said[1]
    )
    won = copy.deepcopy(played.was)
    won.position.phase = played.game.phases.TAKE
    won.play_on()
    drawn = next(event for event in won.events[len(played.was.events) :] if event.kind == "draw")
    assert (drawn["cards"], not drawn["pile"]) == (int(said[2]), bool(said[3]))


@claim("horrorclix", r"About (\d+%) at (\w+); a win (?:completes a set|(breaks their set)|makes (\d) of (\d) [\w ]+)\.")
def claims(played, said):
    odds = dict(re.findall(r"challenge to (\w+) \(about (\d+)%", " ".join(played.env.choices().values())))
    assert f"{odds[said[2]]}%" == said[1] == f"{max(map(int, odds.values()))}%"
    whole = int(SET_MEMBERS[SET_OF[played.action - horror.CLAIM]])
    mine, theirs = (
        (int(played.state.owned[seat]) & whole).bit_count() for seat in (played.seat, played.state.defender)
    )
    if said[3]:
        assert theirs == whole.bit_count()
    else:
        assert (mine + 1, whole.bit_count()) == ((int(said[4]), int(said[5])) if said[4] else (mine + 1, mine + 1))


@claim("horrorclix", r"player_(\d) keeps it\.")
def leaves_it(played, said):
    assert (played.action, played.before.owned[int(said[1])] >> played.before.disputed & 1) == (horror.PASS, 1)


def games_to_check(game):
    if game == "creature_features":
        late = started(game, seed=4, num_players=3, deal_titles=True)
        heuristic = freaks_agents.make("heuristic", late, seed=0)
        while (late.position.award_film >= 0).sum() < 2:
            late.step(heuristic.act(late))
        players = [{"cash": 0, "cards": ["Dracula"]}, {}]
        debts = [{"players": players, "debt": {"amount": owed, "creditor": "player_1"}} for owed in (10**5, 10**7)]
        debtors = [started(game, positions=position, max_turns=2) for position in debts]
        for env in debtors:
            env.step(business.OFFER)
        return [started(game, seed=1, num_players=3, max_turns=30), late, *debtors]
    return [started(game, seed=2, num_players=count) for count in (2, 4)]


@pytest.mark.parametrize("game", GAMES)
def test_every_preview_is_what_playing_the_choice_brings(game):
    """Of previews that differ only in their numbers, the first few in each game are checked."""
    made = set()
    for env in games_to_check(game):
        player, met = MixedPlayer(env), Counter()
        for _ in range(700):
            if not (choices := env.choices()):
                break
            for action in choices:
                rest = env.game.preview_action(env.position, action)
                met[kind := (int(env.position.phase), re.sub(r"\d[\d,]*|gives.*", "", rest))] += 1
                if rest and met[kind] <= MOST_ALIKE:
                    made |= checked(CLAIMS[game], rest, Played(env, action))
            env.step(player.act(env))
    assert made == set(CLAIMS[game])


def checked(claims, preview, played):
    """The patterns of a preview's claims."""
    if not preview:
        return set()
    fitting = [(pattern, said) for pattern in claims if (said := re.match(pattern, preview))]
    assert fitting, preview
    pattern, said = fitting[0]
    claims[pattern](played, said)
    return {pattern} | checked(claims, preview[said.end() :].lstrip(), played)
