"""The reference network, and what layouts tell it."""

import numpy as np
import pytest
import torch

import freaks_env
from freaks_agents.networks.modules import Blueprint, NetworkError, TorchNetwork
from freaks_agents.networks.reference import Reference
from freaks_agents.networks.reference_compiled import CompiledReference, fastest_values
from freaks_env.core import Layout, Part

TABLES = [
    *((name, {}) for name in freaks_env.list_games()),
    *((name, {"num_players": 4}) for name in freaks_env.list_games()),
    ("creepy_freaks", {"team_size": 7, "teams": "random"}),
    ("diaper_bird", {"observation": "features"}),
]


def played(name, **options):
    """A game, and what is seen in the course of one game of it and then in several: rows repeat, and change."""
    game = freaks_env.load_game(name, **{"observation": "raw"} | options)
    batch = freaks_env.make_batch(game, 8, seed=0)
    batch.reset()
    seen = np.stack([batch.step(batch.random_actions()).observation for _ in range(150)])
    return game, np.concatenate([seen[:, 0], seen[-1]])


def shaken(game, **arguments):
    blueprint = Blueprint(Reference, game, arguments)
    module, rng = blueprint.build(), torch.Generator().manual_seed(0)
    for each in module.parameters():
        each.data += 0.1 * torch.randn(each.shape, generator=rng)
    return TorchNetwork(blueprint, module)


def test_parts_that_name_the_same_things_are_joined_row_by_row():
    layout = Layout(
        [
            Part("turn", (1,), ""),
            Part("films", (2, 2), "", rows_of="films"),
            Part("cash", (2,), "", rows_of="players", by_seat=True),
            Part("stars", (4, 1), "", rows_of="films", coordinates=((0, 9),)),
        ]
    )
    films, players = layout.things().values()
    assert (films.indices.tolist(), films.seats) == ([[1, 2, 7, 9], [3, 4, 8, 10]], 1)
    assert films.steps.tolist() == [0, 0, 9, 9]
    assert (players.indices.tolist(), players.seats) == ([[5], [6]], 2)


@pytest.mark.parametrize(("name", "options"), TABLES[:-1])
def test_every_raw_observation_has_rows_and_its_coordinates_are_whole_numbers(name, options):
    game, seen = played(name, **options)
    assert game.layout.things()
    for things in game.layout.things().values():
        places = seen[:, things.indices] * things.steps
        assert things.seats in (1, game.num_players)
        assert np.allclose(places, places.round(), atol=1e-4)
        assert ((places >= 0) & (places.round() <= things.steps)).all()


@pytest.mark.parametrize(("name", "options"), TABLES)
@pytest.mark.parametrize("arguments", [{}, {"messages": False, "unread": ["phase"]}])
def test_the_compiled_values_are_those_of_torch(name, options, arguments):
    game, seen = played(name, **options)
    network = shaken(game, **arguments)
    compiled, wanted = CompiledReference(game.layout, network.weights, arguments.get("unread", ())), network(seen)[1]
    np.testing.assert_allclose(compiled(seen), wanted, atol=1e-4 * abs(wanted).max())
    np.testing.assert_array_equal(fastest_values(network, game.layout)(seen), compiled(seen))
    np.testing.assert_array_equal(compiled(seen[::-1])[::-1], compiled(seen))


def test_in_diaper_bird_a_network_that_the_compiled_code_does_not_match_runs_as_it_is():
    game, seen = played("diaper_bird")
    narrow, changed = shaken(game, width=16), shaken(game)
    changed.module.judge.register_forward_hook(lambda layer, inputs, outputs: -outputs)
    for network in (narrow, changed):
        np.testing.assert_array_equal(fastest_values(network, game.layout)(seen), network(seen)[1])


def test_in_creepy_freaks_a_value_depends_on_where_figures_stand_and_not_on_their_order():
    game, seen = played("creepy_freaks", placement="random")
    network, seen = shaken(game, unread=["board"]), seen[:10]
    reordered, moved = seen.copy(), seen.copy()
    game.layout.split(reordered)["figures"][:] = game.layout.split(seen)["figures"][:, :, ::-1]
    game.layout.split(moved)["figures"][:, 0, 0, 2:4] = 4 / 7
    np.testing.assert_allclose(network(reordered)[1], network(seen)[1], rtol=1e-3, atol=1e-3)
    assert not np.allclose(network(moved)[1], network(seen)[1], rtol=1e-3, atol=1e-3)


def test_a_part_that_cannot_go_unread_is_refused():
    with pytest.raises(NetworkError, match=r"unread may name phase, .*; got bord, columns"):
        shaken(freaks_env.load_game("diaper_bird", observation="raw"), unread=["bord", "columns"])
