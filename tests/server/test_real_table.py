"""Tables at which the people enter each roll and card."""

import numpy as np
import pytest

from freaks_experiments.play.timeline import Timeline, listed_outcomes
from freaks_experiments.replays import Replay
from tests.conftest import GAMES
from tools.client import RefusedError


def real_table(api, game, *players, **fields):
    return api.post("/tables", {"game": game, "players": players, "seed": 1, "chance": "explicit", **fields})


def enter(api, view, label):
    return api.play(view, [each["label"] for each in view["choices"]].index(label))


def test_a_game_is_entered_undone_resumed_and_watched(serve):
    api = serve()
    first = real_table(api, "diaper_bird", "human", "heuristic")
    assert (first["prompt"], first["text"], first["position"], first["chances"]) == (
        *["Who goes first?"] * 2,
        None,
        None,
    )
    asked = enter(api, first, "You")
    assert asked["prompt"] == "Which card do you draw?"
    assert 'class="target' not in api.view(asked, layout="wide")["svg"]
    with pytest.raises(RefusedError, match="409 not_now: a draw is due"):
        api.get(f"/tables/{asked['id']}/hint")
    view = api.change(enter(api, asked, "the bird"), "undo")
    assert view | {"revision": ""} == asked | {"revision": ""}
    view = enter(api, view, "the red top")
    api = serve()
    assert [each["status"] for each in api.get("/tables")] == ["person"]
    view = api.view(view)
    while view["status"] != "over":
        view = api.play(view, -1 if view["draw"] else 0)
    assert api.view(view, step=1)["played_label"] == "the red top"
    curve = api.get(f"/tables/{view['id']}/chances", seat=0)
    assert (curve["steps"][-1], curve["chances"][-1]) == (view["steps"], view["result"])
    api = serve()
    assert api.change(api.view(view, seat=0), "undo")["status"] == "person"  # the last card may have been mistyped


def test_somebody_must_enter_the_draws(api):
    with pytest.raises(RefusedError, match='422 invalid: chance: "explicit" needs a "human"'):
        real_table(api, "diaper_bird", "random", "random")


def test_a_bot_with_memory_plays_at_a_real_table(serve, bots):
    api = serve(agents=["table_bots:Counting"])
    view = real_table(api, "boast", "human", "Counting", options={"max_turns": 6})
    while view["status"] != "over":
        api = serve(agents=["table_bots:Counting"])
        view = api.play(api.view(view), -1 if view["draw"] else 0)
    env = Replay.from_json(api.http.get(f"/api/v1/tables/{view['id']}/replay").text).play_out()
    assert bots.results[-1] == [event for event in env.events if event.is_visible_to(1)]


def test_a_secret_draw_is_for_the_person_who_sees_it(api):
    view = real_table(api, "horrorclix", "human", "human", "random")
    asked = []
    while (view := api.view(view, seat=view["decider"]))["draw"]:
        if view["draw"]["is_secret"]:
            asked.append((view["draw"]["seat"], view["decider"], view["has_secrets"], view["step"]))
        assert not any(each["preview"] for each in view["choices"])
        view = api.play(view, -1)
    assert [each[:3] for each in asked] == [(0, 0, True), (1, 1, True), (2, 1, True)]
    assert [api.view(view, seat=0, step=each[3])["played"] is None for each in asked] == [False, True, True]


@pytest.mark.parametrize("game", GAMES)
def test_what_is_shown_at_a_draw_is_the_same_in_every_world_that_fits(game):
    timeline, rng, kinds = (
        Timeline(Replay(game=game, chance="explicit", seed=1, actions=())),
        np.random.default_rng(0),
        set(),
    )
    while not timeline.is_over and timeline.steps < 1200:
        env, action = timeline.env, int(timeline.env.batch.random_actions()[0])
        other, seat = (None, None) if env.draw else (timeline.at(timeline.steps), env.seat_of(env.agent_selection))
        timeline.play(action)
        if draw := timeline.draw:
            assert set(draw.odds) <= set(listed := listed_outcomes(env.game, draw))
        if draw and other:
            other.batch.copy_games(other.batch, [0], [0], seen_by=seat, seed=int(rng.integers(99)))
            other.step(action)
            if other.draw and other.draw.kind == draw.kind:
                assert listed_outcomes(env.game, other.draw) == listed, draw.kind
        if draw and draw.kind not in kinds:
            kinds.add(draw.kind)
            assert env.picture("player_0").size == timeline.at(0).picture().size
    assert kinds
