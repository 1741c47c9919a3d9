"""While people play, no response depends on anything that the seat cannot know."""

import json
import re
import shutil

import numpy as np
import pytest

from freaks_agents.built_ins import shipped_folder
from freaks_env import load_game
from freaks_experiments.replays import Replay, legal_actions
from freaks_experiments.tournament import TournamentConfig, run_tournament
from tests.conftest import GAMES
from tests.playing import same_position, started
from tests.server.routes import request_for, routes
from tools.client import API, RefusedError

SEED = 7_654_321_987_654
OTHERS = ("?seat=1", "/chances?seat=1", "/replay", "/review")


def all_that_is_served(api, id, more=()):
    """The answers about a table, refusals included, less the random words that name it."""
    answers = {path: api.http.get(f"{API}/tables/{id}{path}") for path in ("", "?layout=narrow", "/hint", *more)}
    revision = answers[""].json()["revision"]
    return {path: (each.status_code, each.text.replace(id, "").replace(revision, "")) for path, each in answers.items()}


@pytest.mark.parametrize("game", GAMES)
def test_answers_are_the_same_in_every_world_that_fits_what_the_seat_knows(api, game):
    view, rng = api.start(game, "human", "random", seed=SEED), np.random.default_rng(0)
    timeline = api.http.app.state.server.tables.get(view["id"]).timeline
    compared, secrets_met = set(), False
    while not timeline.is_over and timeline.steps < 400:
        env = timeline.env
        if (kind := (env.agent_selection, env.game.phase_name(env.position))) not in compared:
            compared.add(kind)
            served, timeline.env = all_that_is_served(api, view["id"]), timeline.at(timeline.steps)
            timeline.env.batch.copy_games(env.batch, [0], [0], seen_by=0, seed=timeline.steps)
            secrets_met |= not same_position(timeline.env.position, env.position)
            assert all_that_is_served(api, view["id"]) == served, kind
            assert str(SEED) not in json.dumps(served)
            timeline.env = env
        timeline.play(int(rng.choice(legal_actions(env))))
    assert str(SEED) not in json.dumps(api.get("/tables"))
    assert len(compared) >= 6
    assert secrets_met == (game in ("creature_features", "horrorclix"))


def test_two_games_that_differ_in_a_secret_choice_look_alike_in_horrorclix(api, saves):
    env = started("horrorclix", challenges="hangman")
    for seed in range(100):
        env.reset(seed=seed)
        while env.choices() and (env.game.phase_name(env.position), env.agent_selection) != ("pick_word", "player_1"):
            env.step(max(env.choices()))
        if env.choices() and len(set(env.game.setup.length_of[env.position.dealt])) == 1:
            break
    before, served = Replay.from_env(env, ["human", "random"]), []
    for action in env.choices():
        before.model_copy(update={"actions": (*before.actions, action)}).write(saves / f"word{action}.json")
        served.append(all_that_is_served(api, f"word{action}", [f"?step={len(before.actions)}", "/chances", *OTHERS]))
    assert len(served) == 2
    assert served[0] == served[1]


def test_nothing_tells_two_seeds_apart_before_a_die_is_rolled_in_creepy_freaks(api):
    first, second = (api.play(api.start("creepy_freaks", "human", "ppo", seed=seed)) for seed in (1, 2))
    more = ["?step=0", "/chances", *OTHERS]
    assert all_that_is_served(api, first["id"], more) == all_that_is_served(api, second["id"], more)


@pytest.mark.parametrize("game", ["creepy_freaks", "diaper_bird"])
def test_people_need_not_look_away_in_a_game_without_secrets(api, game):
    view = api.start(game, "human", "human")
    for _ in range(15):
        view = api.play(api.view(view, seat=view["decider"]))
        assert not view["has_secrets"]


def test_the_log_and_past_steps_hold_only_what_the_seat_saw(api, saves):
    view = api.play(api.play(api.start("boast", "human", "random")))
    env = Replay.read(saves / f"{view['id']}.json").play_out()
    assert len(view["log"]) == len(env.transcript("player_0")) < len(env.transcript())
    past = [api.view(view, step=step) for step in range(view["steps"])]
    assert {(each["decider"], each["played"] is None) for each in past} == {(0, False), (1, True)}


def test_a_hint_does_not_draw_on_the_seed(api):
    views = [api.start("boast", "human", "human", seed=seed) for seed in range(12)]
    hints = {api.get(f"/tables/{view['id']}/hint", seat=view["decider"])["action"] for view in views}
    assert len(hints) == 1  # Boast's adviser is `random`


def test_a_refused_list_of_actions_does_not_try_the_dice(api):
    view, refusals = api.start("boast", "human", "human"), set()
    for second in range(4):
        with pytest.raises(RefusedError) as refusal:
            api.change(view, "actions", actions=[1, second])
        refusals.add(str(refusal.value))
    assert (len(refusals), api.view(view)) == (1, view)


def test_secrets_open_at_the_end_and_the_end_is_final(api):
    view = api.start("boast", "human", "random", seed=SEED)
    with pytest.raises(RefusedError, match="403 secret"):
        api.change(view, "advance", seat=1)
    view = api.finish(view)
    assert (view["viewers"], view["can_undo"]) == ([None, 0, 1], False)
    assert api.get(f"/tables/{view['id']}/replay")["seed"] == SEED
    with pytest.raises(RefusedError, match="409 not_now: the game is over"):
        api.change(view, "undo")


def test_the_seed_of_a_game_between_agents_is_kept_until_it_ends(api):
    view = api.start("boast", "random", "random")
    assert (view["seat"], view["has_replay"]) == (None, False)
    with pytest.raises(RefusedError, match="403 secret"):
        api.get(f"/tables/{view['id']}/replay")


def test_watching_the_folder_of_saves_opens_no_unfinished_game(serve, saves):
    serve().start("boast", "human", "random", seed=SEED)
    api = serve(watch=[saves])
    (recording,) = api.get(f"/collections/{api.get('/collections')[0]['id']}")["games"]
    assert api.view(recording)["viewers"] == [0]
    served = all_that_is_served(api, recording["id"], OTHERS)
    assert [served[path][0] for path in OTHERS] == [403] * 4
    assert str(SEED) not in json.dumps(served)


def test_a_drawn_seed_is_too_large_to_search_for(api, saves):
    for _ in range(3):
        api.post("/tables", {"game": "boast", "players": ["human", "random"]})
    assert max(Replay.read(path).seed for path in saves.iterdir()) > 2**40


@pytest.mark.parametrize("agent", ["raising", "exiting", "illegal", "Unfit", "misfit", "damaged"])
def test_no_route_tells_an_agents_error_or_a_path(serve, saves, tmp_path, bots, caplog, agent):
    source = f"table_bots:{agent}"
    if agent in ("misfit", "damaged"):
        game = load_game("diaper_bird" if agent == "misfit" else "creepy_freaks")
        source = str(shutil.copytree(shipped_folder(game), tmp_path / agent))
    api = serve(agents=[source], watch=[tmp_path])
    if agent == "damaged":
        (tmp_path / agent / "weights.safetensors").write_text("my die shows 6")
    finished = api.finish(api.start("creepy_freaks", "random", "random", max_turns=2))
    over = Replay.read(saves / f"{finished['id']}.json")
    begun = Replay(game="creepy_freaks", seed=1, actions=(69, 51))
    answers = []
    for replay in (begun, over):
        for method, path in routes():
            replay.model_copy(update={"players": ("human", source)}).write(saves / "game.json", overwrite=True)
            answers.append(api.http.request(**request_for(method, path, api.get("/tables/game"), agent)).text)
    assert [each for each in answers if re.search(f"my die|SystemExit|illegal action|{tmp_path}", each)] == []
    assert sum("the server's output says why" in each for each in answers) >= 3
    assert f"the agent '{agent}'" in caplog.text


def test_a_damaged_tournament_is_not_told_by_its_path(serve, tmp_path):
    config = TournamentConfig(agents=["random", "heuristic"], games=2, contests=[{"game": "boast"}])
    run_tournament(config, tmp_path / "cup")
    api = serve(watch=[tmp_path / "cup"])
    (cup,) = api.get("/collections")
    for name in ("games.sqlite", "tournament.json"):
        (tmp_path / "cup" / name).write_text("damaged")
        for path in (f"/collections/{cup['id']}", f"/tables/{cup['id']}-0"):
            with pytest.raises(RefusedError) as refusal:
                api.get(path)
            assert str(tmp_path) not in str(refusal.value)
