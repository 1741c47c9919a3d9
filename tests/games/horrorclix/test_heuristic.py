import pytest

import freaks_agents
import freaks_env
from freaks_env.games.horrorclix.state import Phase
from freaks_experiments.evaluation import evaluate
from tests.games.horrorclix.positions import challenging, dealing, land
from tests.playing import play


def choice(env):
    return env.action_name(freaks_agents.make("heuristic", env, seed=0).act(env))


@pytest.mark.parametrize(("players", "least"), [(2, 0.62), (4, 0.35)])
def test_it_beats_random_players(players, least):
    game = freaks_env.load_game("horrorclix", num_players=players, magic_card=False)
    assert evaluate(game, "heuristic", "random", games=6000).score >= least


@pytest.mark.parametrize(
    ("darts", "films", "challenge"),
    [(["sharp", "wild"], "casual", "darts"), ("wild", "buff", "titles"), (["wild", "sharp"], "casual", "hangman")],
)
def test_it_finds_each_challenge_worth_choosing(darts, films, challenge):
    env = challenging(content=None, dart_skill=darts, film_knowledge=films)
    assert choice(env) == f"challenge to {challenge}"


def test_it_claims_what_completes_a_monopoly_or_else_breaks_one():
    assert choice(land(7, owned={0: [21, 23], 1: [1, 24, 31]})) == "claim Illinois Avenue"
    assert choice(land(7, owned={1: [1, 3, 24]})) in ("claim Mediterranean Avenue", "claim Baltic Avenue")


@pytest.mark.parametrize(("behind", "aim"), [(58, "treble 20"), (1, "the bull")])
def test_its_last_dart_goes_for_what_it_needs(behind, aim):
    env = challenging(dart_skill="wild")
    play(env, "challenge to darts")
    env.position.thrown, env.position.decider, env.position.points = 17, 1, [100 + behind, 100]
    env.play_on()
    assert (env.position.phase, choice(env)) == (Phase.AIM, f"aim at {aim}")


def test_it_defends_with_the_harder_word_and_guesses_the_commonest_letter():
    env = challenging(content=None)
    play(env, "challenge to hangman", dice=dealing(env, "late", "jazz"))
    assert choice(env) == "pick word 2"
    play(env, "pick word 2")
    assert choice(env) == "guess E"


def test_it_attacks_the_monster_that_it_can_kill():
    env = land(10, num_players=3, fields={"space": [0, 10, 11], "clicks": [0, 0, 2]})
    assert choice(env) == "attack seat +2"
