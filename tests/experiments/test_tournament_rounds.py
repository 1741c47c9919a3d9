"""Tournaments that grow or stop early, newcomers' differences, and the order of play."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pytest

import freaks_env
from freaks_env import FileFormatError, OptionError
from freaks_experiments.evaluation.matches import game_seeds
from freaks_experiments.evaluation.order import first_seats
from freaks_experiments.tournament import read_game, read_results, run_tournament, store
from freaks_experiments.tournament.order_advantage import OrderTally
from tests.conftest import GAMES
from tests.experiments.measuring import rows_of, run_command, tournament
from tools.simulation import difference_coverage, newcomer_coverage

LADDER = [
    {"agent": "random", "rating": -780, "rating_margin": 47},
    {"agent": "noisy:70", "rating": -480, "rating_margin": 20},
    {"agent": "heuristic", "rating": 0},
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bird(*agents, **settings):
    return tournament(*agents, game="diaper_bird", **settings)


def games_in(folder):
    return rows_of(Path(folder, "games.csv"))


def test_a_finished_tournament_takes_more_games_and_another_agent_and_keeps_its_games(capsys):
    def play(*arguments):
        status, out, _ = run_command(capsys, "tournament", "diaper_bird", *arguments, "--jobs=0", "--out=cup", "--json")
        assert status == 0
        return json.loads(out)["contests"][0]

    play("random", "noisy", "--games=20")
    first, game = games_in("cup"), read_game("cup", 19)
    assert play("random", "noisy", "--games=50")["games"] == 50
    second = games_in("cup")
    found = play("heuristic", "noisy", "random", "--games=50")
    assert (games_in("cup")[:50], second[:20], read_game("cup", 19)) == (second, first, game)
    assert (found["games"], found["anchor"], {each["games"] for each in found["cross_play"]}) == (
        150,
        "heuristic",
        {50},
    )
    assert {each["self_play_games"] for each in found["ratings"]} == {50}
    assert len({(row["seed"], row["agent_0"], row["agent_1"]) for row in games_in("cup")}) == 150
    assert {row["seed"] for row in games_in("cup")} == set(map(str, game_seeds(0, 0, 25)))
    assert "heuristic" in read_game("cup", 149).agents


@pytest.mark.parametrize(
    ("agents", "games", "change"),
    [
        (("random", "noisy"), 10, "games: was 20, is now 10"),
        (("random", "heuristic"), 20, "was 'noisy', is now 'heuristic'"),
        (("random", "noisy=noisy:10", "heuristic"), 40, "noisy, agent"),
    ],
)
def test_a_tournament_does_not_shrink_or_change(agents, games, change):
    run_tournament(bird("random", "noisy", games=20), "cup")
    before = Path("cup/tournament.json").read_bytes()
    with pytest.raises(OptionError, match=change):
        run_tournament(bird(*agents, games=games), "cup")
    assert Path("cup/tournament.json").read_bytes() == before


def test_a_weak_newcomer_plays_on_only_where_the_result_is_open():
    found = run_tournament(bird(*LADDER, "weak=noisy:90", games=400, drop_foregone=True), "cup").contests[0]
    played = {each.opponent: each.games for each in found.cross_play if each.agent == "weak"}
    assert played == {"random": 400, "noisy:70": 400, "heuristic": 50}
    assert found.games == len(games_in("cup")) == 850
    assert found.mean_turns == pytest.approx(np.mean([int(row["turns"]) for row in games_in("cup")]))


def test_a_tournament_that_is_stopped_between_or_within_rounds_resumes_to_the_same_games(monkeypatch):
    config, add = bird(*LADDER, "weak=noisy:90", games=220, drop_foregone=True), store.Store.add

    def add_and_stop(self, encoded):
        add(self, encoded)
        raise KeyboardInterrupt

    whole, resumed = run_tournament(config, "whole"), None
    monkeypatch.setattr(store.Store, "add", add_and_stop)
    while resumed is None:
        with contextlib.suppress(KeyboardInterrupt):
            resumed = run_tournament(config, "stopped")
    assert (resumed, games_in("stopped")) == (whole, games_in("whole"))


def test_a_schedule_that_was_edited_is_refused():
    run_tournament(bird("random", "noisy", games=2), "cup")
    plan = Path("cup/tournament.json")
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"schedule": [[0, [0, 7], 1]]}))
    with pytest.raises(FileFormatError, match="do not play"):
        read_game("cup", 0)


def test_newcomers_get_their_difference_in_every_report_free_of_the_baselines_error():
    vague = {"agent": "random", "rating": -1500, "rating_margin": 500}
    results = run_tournament(bird(vague, LADDER[2], "a=noisy:95", "b=noisy:70", games=400), "cup")
    ratings = {each.agent: each for each in results.contests[0].ratings}
    (found,) = (each for each in results.contests[0].differences if each.agent == "b")
    assert (found.other, found.difference) == ("a", pytest.approx(ratings["b"].rating - ratings["a"].rating))
    assert 0 < found.ci_low < found.ci_high < found.ci_low + 200 < ratings["a"].ci_high - ratings["a"].ci_low
    assert read_results("cup") == results
    for page in ("report.md", "report.html"):
        assert f"{found.ci_low:+.0f} to {found.ci_high:+.0f}" in Path("cup", page).read_text(encoding="utf-8")


def test_horrorclix_is_rated_by_the_odds_of_the_magic_card():
    def pairing(**options):
        config = tournament("random", "heuristic", game="horrorclix", options=options, games=40, self_play_games=0)
        return run_tournament(config, str(len(options))).contests[0].cross_play[0]

    drawn, counted = pairing(), pairing(magic_card=False)
    assert (drawn.score, drawn.ci_low) == pytest.approx((counted.score, counted.ci_low), abs=0.02)
    assert {row["share_0"] for row in games_in("0")} == {"0.0", "1.0"}


def test_intervals_cover_a_difference_and_a_rating_whose_line_ups_were_dropped():
    assert 0.92 <= difference_coverage((0, 100, -200), (50, -150), shared=0.8, trials=100) <= 1
    assert 0.92 <= newcomer_coverage((0, -300, -700), -400, 2, shared=0.8, trials=100, drops=True) <= 1


@pytest.mark.parametrize("name", GAMES)
def test_the_first_seat_is_the_one_that_the_game_begins_with(name):
    env = freaks_env.make(name, num_players=4, record_events=True)
    seeds = game_seeds(0, 0, 12)
    for seed, first in zip(seeds.tolist(), first_seats(env.unwrapped.game, seeds), strict=True):
        env.reset(seed=seed)
        assert first == next((each.player for each in env.unwrapped.events if each.kind in ("turn", "go_first")), 0)


def test_lopsided_line_ups_do_not_dilute_the_advantage_of_playing_first():
    rng, seeds, edge, gaps = np.random.default_rng(0), 20_000, np.log(0.56 / 0.44), (0.3, 2.5, 8)
    tally, wins, firsts = OrderTally(np.ones((3, 2)), 2), {}, np.zeros(seeds)
    for line_up, gap in enumerate(gaps):
        one, other = (rng.logistic(size=seeds) < edge + each for each in (gap, -gap))  # whether each wins when first
        wins[line_up] = np.stack([one * 1.0 + ~other, other * 1.0 + ~one], axis=1)
        firsts += (one * 1.0 + other) / 2
    tally.add(wins, np.stack([firsts, len(gaps) - firsts], axis=1))
    first, second = tally.estimates()
    assert firsts.mean() / len(gaps) < 0.53 < first.ci_low < 0.56 < first.ci_high
    assert second.value == pytest.approx(1 - first.value)
