"""What keeps a rating honest: worst results, cycles, self-play, fresh seeds, fixed baselines and versions."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents import built_ins
from freaks_env import OptionError
from freaks_experiments.evaluation.matches import game_seeds
from freaks_experiments.tournament import load_benchmark, load_tournament, read_game, read_results, run_tournament
from freaks_experiments.tournament.baselines import write_baselines
from freaks_experiments.tournament.cycles import find_cycles
from freaks_experiments.tournament.planning import make_plan
from freaks_experiments.tournament.report import write_reports
from freaks_experiments.tournament.results import Pairing, Rating
from tests import toy
from tests.experiments import measuring as bots
from tests.experiments.measuring import bot, rows_of, run_command, tournament
from tools.simulation import newcomer_coverage


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with toy.registered():
        yield


def by_name(results):
    return {each.agent: each for each in results.contests[0].ratings}


def pairings(*scores, reach=0.03):
    return [Pairing(one, other, score, score - reach, score + reach, 1000, 0) for one, other, score in scores]


RATINGS = [Rating(name, 0, 0, 0, 0, 0, 0) for name in ("ppo", "trick", "heuristic", "random")]
CIRCLE = [("trick", "ppo", 0.9), ("trick", "heuristic", 0.2), ("ppo", "heuristic", 0.4), ("random", "ppo", 0.01)]


def test_a_cycle_is_flagged_only_if_the_intervals_support_every_step():
    assert find_cycles(RATINGS, pairings(*CIRCLE), 0.25) == [["ppo", "heuristic", "trick"]]
    assert find_cycles(RATINGS, pairings(*CIRCLE, reach=0.06), 0.25) == []
    assert find_cycles(RATINGS, pairings(*CIRCLE, ("heuristic", "ppo", 0.3)), 0.25) == []  # each gains on the other


def test_baselines_that_never_meet_close_a_cycle_by_their_ratings():
    fixed = [
        Rating(name, at, at - 20, at + 20, 0, 0, 0, is_baseline=True) for name, at in (("ppo", 90), ("heuristic", 0))
    ]
    assert find_cycles([*fixed, RATINGS[1]], pairings(*CIRCLE[:2]), 0.25) == [["ppo", "heuristic", "trick"]]


def test_every_report_names_a_cycle():
    results = run_tournament(tournament("a=random", "b=random", "c=random", "d=random", games=2), "cup")
    write_reports(Path("cup"), replace(results, contests=[replace(results.contests[0], cycles=[["a", "c", "b"]])]))
    for page in ("report.md", "report.html"):
        assert "Cycle: a beats c, which beats b, which beats a." in Path("cup", page).read_text(encoding="utf-8")
    assert {row["agent"] for row in rows_of(Path("cup/ratings.csv")) if row["in_cycle"] == "False"} == {"d"}
    assert read_results("cup").contests[0].cycles == [["a", "c", "b"]]


def test_every_report_has_the_worst_result_the_thinking_time_and_the_stalls():
    results = run_tournament(tournament("random", "heuristic", bot(bots.doubting), options={"max_turns": 3}), "cup")
    for rating in results.contests[0].ratings:
        scores = {each.opponent: each.score for each in results.contests[0].cross_play if each.agent == rating.agent}
        assert rating.worst_score == scores[rating.worst_opponent] == min(scores.values())
        assert (rating.games, rating.self_play_games, rating.self_play_truncated_games) == (120, 60, 60)
        assert rating.seconds_per_decision > 0
    assert read_results("cup") == results
    assert {row["self_play_truncated_games"] for row in rows_of(Path("cup/ratings.csv"))} == {"60"}
    for page in ("report.md", "report.html"):
        assert all(words in Path("cup", page).read_text(encoding="utf-8") for words in ("worst score", "100.0% of 60"))
        assert "heuristic is heuristic-v0" in Path("cup", page).read_text(encoding="utf-8")


def test_an_agent_that_does_not_stall_with_itself_shows_it():
    assert by_name(run_tournament(tournament("random", "heuristic"), "cup"))["heuristic"].self_play_truncated_games == 0


@pytest.fixture
def benchmark(capsys):
    """The maintainer's way."""
    arguments = ("boast", "random", "heuristic", "search:2", "--games=200", "--out=old", "--save-baselines=next.toml")
    assert run_command(capsys, "tournament", *arguments)[0] == 0
    return load_tournament("next.toml")


def test_a_newcomer_is_rated_alone_against_baselines_that_it_cannot_move(benchmark):
    before, config = by_name(read_results("old")), benchmark.changed(add=["twin=heuristic"], seed=1)
    alone = run_tournament(config, "alone")
    joined = run_tournament(config.changed(add=[bot(bots.trusting)]), "joined")
    for name, old in before.items():
        new = by_name(joined)[name]
        assert (new.rating, new.is_baseline, new.played_by) == (round(old.rating, 1), True, old.played_by)
    twin = by_name(alone)["twin"]
    assert (twin.ci_low < 0 < twin.ci_high, twin.games, alone.contests[0].games) == (True, 600, 600)
    assert joined.contests[0].games == 1200
    assert (by_name(joined)["twin"].rating, by_name(joined)["twin"].ci_low) == pytest.approx((twin.rating, twin.ci_low))


def test_a_new_list_of_agents_may_hold_a_baseline_but_not_take_its_name(benchmark):
    listed = benchmark.changed(agents=["random", "twin=heuristic"])
    assert len(make_plan(listed).contests[0].baselines) == 3
    elsewhere = benchmark.changed(contests=[{"game": "diaper_bird"}], agents=["random=heuristic", "search"])
    assert [entry.name for entry in elsewhere.agents] == ["random", "search"]
    with pytest.raises(OptionError, match="a baseline is named 'random'"):
        benchmark.changed(agents=["random=heuristic"])


def test_ratings_are_fitted_afresh_with_no_newcomer_or_in_another_game(benchmark):
    newcomer = benchmark.changed(add=["twin=heuristic"])
    for config, baselines in ((benchmark, 0), (newcomer, 3), (newcomer.changed(options={"coins": 2}), 0)):
        assert len(make_plan(config).contests[0].baselines) == baselines
    with pytest.raises(OptionError, match="a baseline is named 'random'"):
        benchmark.changed(add=["random=heuristic"])


def test_the_baselines_do_not_play_a_contest_that_the_newcomer_cannot(benchmark):
    (contest,) = benchmark.contests
    crowded = contest.model_copy(update={"name": "crowded", "options": {"num_players": 3}})
    config = benchmark.changed(
        contests=[crowded, contest], games=2, add=[bots.untrained_agent(Path("net").absolute(), "boast")]
    )
    skipped, played = run_tournament(config, "cup").contests
    assert (skipped.games, skipped.ratings, len(skipped.absent), played.games) == (0, [], 1, 6)
    assert len(read_game("cup", 0).agents) == 2
    for page in ("report.md", "report.html"):
        assert "3 players: not played." in Path("cup", page).read_text(encoding="utf-8")


def test_a_newcomers_interval_covers_about_95_percent_though_the_baselines_are_estimates():
    assert 0.92 <= newcomer_coverage((0, 100, -200), 50, players=2, shared=0.8, trials=150) <= 0.995


def test_a_fresh_seed_is_drawn_printed_stored_and_kept_on_resuming(benchmark, capsys):
    def seed_of(*flags):
        status, out, error = run_command(capsys, "tournament", "--config=next.toml", "--games=2", "--json", *flags)
        assert (status, str(json.loads(out)["seed"]) in error) == (0, "--seed=7" not in flags)
        return json.loads(out)["seed"]

    first = seed_of("--out=first")
    assert first == seed_of("--out=first") == run_tournament(benchmark.changed(games=2), "first").seed
    assert len({first, seed_of("--out=second"), seed_of("--out=first", "--overwrite")}) == 3
    assert seed_of("--out=third", "--seed=7") == 7


def first_legal(observations, masks):
    return masks.argmax(axis=1)


class Memoriser:
    """Has searched the games of seed 0 for lines of play that beat `first_legal`, and learnt them by heart."""

    def __init__(self, game, seeds):
        self.book, self.rng = {}, np.random.default_rng(0)
        env = freaks_env.make(game)
        for seed, name in product(game_seeds(0, 0, seeds).tolist(), env.possible_agents):
            self.book |= next(filter(None, (self.winning_line(env, seed, name) for _ in range(30))), {})

    def winning_line(self, env, seed, name):
        env.reset(seed=seed)
        line = {}
        while not (env.terminations[name] or env.truncations[name]):
            seen = env.observe(env.agent_selection)
            key, legal = seen["observation"].tobytes(), np.flatnonzero(seen["action_mask"])
            is_mine = env.agent_selection == name
            env.step(line.setdefault(key, self.book.get(key, self.rng.choice(legal))) if is_mine else legal[0])
        return line if env.rewards[name] > 0 else None

    def __call__(self, observations, masks):
        return [self.book.get(seen.tobytes(), mask.argmax()) for seen, mask in zip(observations, masks, strict=True)]


def test_memorising_the_games_of_one_seed_gains_nothing_on_a_fresh_one(monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda bits: 12345)
    cheat = Memoriser(freaks_env.load_game("diaper_bird", max_turns=12), 30)
    config = tournament(cheat, first_legal, game="diaper_bird", options={"max_turns": 12})
    known, fresh = (by_name(run_tournament(config.changed(seed=seed), str(seed)))["Memoriser"] for seed in (0, "fresh"))
    assert fresh.worst_ci_low < 0.5 < fresh.worst_ci_high < known.worst_ci_low


@pytest.fixture
def release_newer_search(monkeypatch):
    def release():
        newer = built_ins.versions_of("search")[-1]
        built_ins.BUILT_INS.append(newer._replace(version=newer.version + 1))
        return f"search-v{newer.version + 1}:2"

    before = list(built_ins.BUILT_INS)
    yield release
    built_ins.BUILT_INS[:] = before


def test_a_bare_name_is_the_newest_version_except_in_an_old_file_or_a_stored_tournament(release_newer_search):
    def played_by(config, out):
        return by_name(run_tournament(config, out))["search:2"].played_by

    config, text = tournament("random", "search:2", games=2), 'agents = ["random", "search:2"]\ngames = 2\n'
    stored, newest = played_by(config, "stored"), release_newer_search()
    assert (played_by(config, "stored"), played_by(config, "new")) == (stored, newest)
    for version, expected in ((1, "search-v0:2"), (2, newest)):
        Path("cup.toml").write_text(f'format_version = {version}\n{text}[[contests]]\ngame = "boast"')
        assert played_by(load_tournament("cup.toml"), f"version{version}") == expected
    first = make_plan(load_benchmark("benchmark-v0").changed(only=["diaper_bird-2p"])).contests[0]
    assert [each.agent for each in first.entries] == ["random", "heuristic-v0", "ppo-v0", "search-v0:200"]


def test_an_object_that_has_changed_is_not_resumed_and_is_no_baseline():
    def config(temperature):
        net = freaks_agents.make(
            bots.untrained_agent(Path("net").absolute(), "boast"), "boast", 0, temperature=temperature
        )
        return tournament("random", net, games=2)

    results = run_tournament(config(1), "cup")
    assert run_tournament(config(1), "cup") == results
    with pytest.raises(OptionError, match="PPOAgent, digest"):
        run_tournament(config(2), "cup")
    with pytest.raises(OptionError, match="PPOAgent is an object"):
        write_baselines(config(1), results, "next.toml")
