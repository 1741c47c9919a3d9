"""The odds that explicit chance lists are those of sampled play, and a card is drawn only when it is first seen."""

import copy
from collections import Counter

import numpy as np
import pytest

import freaks_env
from freaks_env.games.creature_features.state import FIRST_AWARD, FIRST_STAR
from tests.chance_checks import an_outcome
from tests.games.creature_features import positions as studio
from tests.games.horrorclix.positions import challenging
from tests.games.odds import assert_odds
from tests.playing import play, started
from tests.referees.horrorclix import SECTORS

GAMES = 6000
RARE = 20 / GAMES  # rarer outcomes are counted together


def after(env, action, chance, count):
    """Many worlds that the decider could be in, once the action is taken."""
    batch = freaks_env.make_batch(
        env.game, count, seed=0, auto_reset=False, chance=chance, record_events=count <= GAMES
    )
    batch.copy_games(env.batch, [0] * count, range(count), seen_by=env.position.decider, seed=1)
    batch.step(np.full(count, env.game.action_names.index(action)))
    return batch


def explicit(env, action, *outcomes):
    env = freaks_env.FreaksEnv.from_batch(after(env, action, "explicit", 1), 0)
    for outcome in outcomes:
        env.step(outcome)
    return env


def sampled(env, action, *kinds):
    """The events of these kinds in each of many games."""
    return [[each for each in events if each.kind in kinds] for events in after(env, action, "sampled", GAMES).events]


def listed(env, *kinds):
    """The odds of each run of outcomes of the next draws, which are of these kinds."""
    assert env.draw.kind == kinds[0]
    odds = {}
    for outcome, chance in env.chance_outcomes().items():
        twin = copy.deepcopy(env)
        twin.step(outcome)
        later = listed(twin, *kinds[1:]) if kinds[1:] else {(): 1}
        odds |= {(outcome, *rest): chance * each for rest, each in later.items()}
    return odds


def assert_pooled_odds(drawn, odds):
    """The rare outcomes join the least of the others, so that each has draws enough."""
    least = min((outcome for outcome in odds if odds[outcome] >= RARE), key=odds.get)
    pool_of, pooled = {outcome: outcome if odds[outcome] >= RARE else least for outcome in odds}, Counter()
    for outcome, chance in odds.items():
        pooled[pool_of[outcome]] += chance
    assert_odds([pool_of[outcome] for outcome in drawn], pooled)


# HorrorClix


def bed_at(x, y):
    ring = np.searchsorted([6_350, 15_900, 99_000, 107_000, 162_000, 170_000], np.hypot(x, y))
    name = ("inner bull", "outer bull", "single {}", "treble {}", "single {}", "double {}", "off the board")[ring]
    return name.format(SECTORS[round(np.degrees(np.arctan2(x, y)) / 18) % 20])


@pytest.mark.parametrize("skill", ["sharp", "wild"])
@pytest.mark.parametrize("aim", ["the bull", "treble 19", "single 6"])
def test_the_bed_that_a_dart_lands_in(skill, aim):
    env = challenging(dart_skill=skill)
    play(env, "challenge to darts")
    draw = explicit(env, f"aim at {aim}").draw
    landed = after(env, f"aim at {aim}", "sampled", GAMES + 1).states["landed"][:, 0].tolist()
    assert_pooled_odds([bed_at(*each) for each in landed], {draw.words(bed): odds for bed, odds in draw.odds.items()})


def test_a_dart_scores_what_its_bed_says():
    env = challenging()
    play(env, "challenge to darts")
    for bed, name in explicit(env, "aim at the bull").choices().items():
        assert bed_at(*explicit(env, "aim at the bull", bed).position.landed[0].tolist()) == name


def test_the_letter_and_the_count_of_titles_that_each_player_writes():
    env = challenging(film_knowledge=["casual", "buff"])
    games = sampled(env, "challenge to titles", "letter", "title_count")
    at_letter = explicit(env, "challenge to titles")
    by_attacker = listed(at_letter, "letter", "titles")
    by_defender = {
        (face, count): chance * odds
        for face, chance in at_letter.chance_outcomes().items()
        for count, odds in explicit(env, "challenge to titles", face, 0).chance_outcomes().items()
    }
    for side, odds in enumerate((by_attacker, by_defender)):
        assert_pooled_odds([(letter["face"], counts[side]["titles"]) for letter, *counts in games], odds)


def test_the_two_words_dealt():
    env = challenging()
    dealt = [(each["first"], each["second"]) for (each,) in sampled(env, "challenge to hangman", "words_dealt")]
    assert_odds(dealt, listed(explicit(env, "challenge to hangman"), "word", "word"))


@pytest.mark.parametrize(("contest", "number"), [("quoits", 1), ("quiz", 2)])
def test_a_packs_own_contest(contest, number):
    env = challenging(challenges=contest, dart_skill=["sharp", "wild"], film_knowledge=["buff", "casual"])
    action = f"challenge to contest {number}"
    won = [(result["won"],) for (result,) in sampled(env, action, "result")]
    assert_odds(won, listed(explicit(env, action), "contest"))


def test_the_magic_pile_is_drawn_only_as_it_is_turned_over():
    env, rng, turned = started("horrorclix", chance="explicit", challenges="titles"), np.random.default_rng(0), []
    while not env.last()[2]:
        if draw := env.draw:
            assert (draw.kind == "magic_pile") >= bool(turned)
            outcome = an_outcome(env, rng)
            if draw.kind == "magic_pile":
                assert draw.odds == pytest.approx(dict.fromkeys({*range(40)} - {*turned}, 1 / (40 - len(turned))))
                turned.append(outcome)
            env.step(outcome)
        else:
            assert not turned
            assert env.export_position()["magic_pile"] is None
            env.step(rng.choice(list(env.choices())))
    assert [event["card"] for event in env.events if event.kind == "reveal"] == turned
    assert env.position.magic_pile.tolist() == turned
    assert None not in env.export_position("player_1")["magic_pile"]


# Creature Features

GIFTS = [{"name": f"gift {number}", "effect": "collect", "amount": 10_000 * number} for number in (1, 2, 1, 3, 2, 1)]


def seven_from(env, space):
    env.position.space[env.position.turn_player] = (space - 7) % env.game.setup.space_count
    return env


def on_rolling_seven(env, kind):
    games = sampled(env, "roll", "roll", kind)
    return [events for roll, *events in games if roll["first"] + roll["second"] == 7]


@pytest.mark.parametrize(
    ("pile", "space"), [("dead_or_alive", studio.AT_DEAD_OR_ALIVE), ("tombstone", studio.AT_TOMBSTONE)]
)
def test_the_top_card_of_an_event_pile(pile, space):
    env = seven_from(studio.position(studio.complete(studio.GOLEM)), space)
    drawn = [(cards[0]["entry"],) for cards in on_rolling_seven(env, "draw_card")]
    assert_odds(drawn, listed(explicit(env, "roll", 3, 4), pile))


@pytest.mark.parametrize(("seen", "copies"), [(None, [3, 2, 1]), ("gift 1", [2, 2, 1]), ("gift 3", [3, 2])])
def test_like_event_cards_are_one_outcome_and_one_that_was_seen_is_none(seen, copies):
    env = studio.position(content={**studio.pack_data(), "dead_or_alive": GIFTS}, card=seen)
    if seen:
        studio.land(env, studio.AT_DEAD_OR_ALIVE)
    draw = explicit(seven_from(env, studio.AT_DEAD_OR_ALIVE), "roll", 3, 4).draw
    odds = {draw.words(outcome): chance for outcome, chance in draw.odds.items()}
    assert list(draw.odds.values()) == pytest.approx([each / sum(copies) for each in copies])
    assert_odds([GIFTS[card["entry"]]["name"] for (card,) in on_rolling_seven(env, "draw_card")], odds)


def test_stars_are_drawn_by_their_odds_and_only_when_first_seen():
    stars = [studio.first(film) for film in range(7, 12)]
    held = [star for star in range(FIRST_STAR, FIRST_AWARD) if star not in stars]
    env = seven_from(studio.position([studio.GOLEM, *held], [studio.CASTLE]), studio.AT_AGENCY)
    env.position.space[1] = env.position.space[0]
    drawn = [tuple(star["card"] for star in seen) for seen in on_rolling_seven(env, "see_star")]
    assert_odds(drawn, listed(explicit(env, "roll", 3, 4), "star", "star", "star"))

    names = env.game.action_names
    env = explicit(env, "roll", 3, 4, *stars[:3], names.index("return stars"), names.index("roll"), 3, 4)
    assert (env.draw.player, env.chance_outcomes()) == (1, dict.fromkeys(stars[3:], 0.5))
    env.step(stars[4])
    assert env.draw is None  # the last unseen star is no draw, and neither is one that has come round again
    assert env.position.drawn[:3].tolist() == [stars[4], stars[3], stars[0]]
