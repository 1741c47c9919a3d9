"""The checks on every game's positions as JSON."""

import copy
import json
from contextlib import suppress

import jsonschema
import numpy as np
import pytest

import freaks_env
from freaks_env import PositionError
from freaks_env.positions import position_schema
from tests.playing import started
from tools.mixed_player import MixedPlayer

ODD_VALUES = (None, True, -1, 0, 1, 2, 3, 7, 40, 128, 1000, 10_000, 2**31, 2**63 - 1, 0.5, "", "x", "player_5", [], {})


def along_games(env, seeds, every):
    """Pauses at every so many decisions, at the first of each phase, and at the end."""
    phases = set()
    for seed in seeds:
        env.reset(seed=seed)
        player = MixedPlayer(env, seed)
        for count, _ in enumerate(env.agent_iter()):
            is_over = env.last()[2]
            if count % every == 0 or is_over or env.position.phase not in phases:
                phases.add(env.position.phase)
                yield env
            if is_over:
                break
            env.step(player.act(env))


def sight(env):
    seen = [
        env.batch.observe(seat, kind=kind).tolist() for seat in range(env.game.num_players) for kind in kinds_of(env)
    ]
    return seen, env.position.status, env.position.shares.tolist()


def kinds_of(env):
    return ("features", "state") if env.game.raw_rules else ("features",)


def places_in(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


def mutated(data, others, rng):
    """Drops, repeats or replaces a value or two: with an odd one, or with what another position has under that key."""
    data = copy.deepcopy(data)
    for _ in range(rng.integers(1, 3)):
        places = [(parent, key) for parent, key in places_in(data) if key not in ("format", "format_version", "game")]
        (parent, key), other = places[rng.integers(len(places))], others[rng.integers(len(others))]
        alike = [each[at] for each, at in places_in(other) if at == key or isinstance(at, int) & isinstance(key, int)]
        way = rng.integers(8)
        if way == 0:
            del parent[key]
        elif way == 1 and isinstance(parent, list):
            parent += [parent[key]] * int(rng.choice([1, 1, 70]))
        elif way == 2 and isinstance(data, dict):
            data[name] = other[name := list(other)[rng.integers(len(other))]]
        else:
            values = alike if way > 3 and alike else ODD_VALUES
            parent[key] = values[rng.integers(len(values))]
        data = copy.deepcopy(data)
    return data


def fuzz(game, count, **options):
    """A damaged position is refused, or else is one that can be shown and played on. Returns how many were played."""
    env, rng, played = started(game, **{"max_turns": 60, **options}), np.random.default_rng(0), 0
    viewers = [None, None, *env.possible_agents]
    sound = [each.export_position(viewers[at % len(viewers)]) for at, each in enumerate(along_games(env, range(3), 7))]
    player = MixedPlayer(env)
    for seed in range(count):
        data = mutated(sound[rng.integers(len(sound))], sound, rng)
        try:
            with suppress(PositionError):
                env.reset(seed=seed, options={"position": data})
                played += 1
                env.view(), env.choices(), env.export_position(), sight(env), env.determinize("player_1", seed)
                for _ in env.agent_iter(25):
                    env.batch.check_invariants()
                    env.step(player.act(env))
        except Exception as error:
            error.add_note(json.dumps(data))
            raise
    return played


class PositionChecks:
    @pytest.fixture
    def env(self, variant):
        if freaks_env.load_game(self.game).position_type is None:
            pytest.skip("the game has no positions")
        return started(self.game, **{"max_turns": 60, **variant})

    def test_an_exported_position_is_the_same_game_again(self, env):
        other = started(env.game)
        for count, _ in enumerate(along_games(env, [1], 23)):
            data = json.loads(json.dumps(env.export_position()))
            other.reset(seed=count, options={"position": data})
            assert other.export_position() == data
            assert sight(other) == sight(env)
            twins = [each.determinize("player_0", count) for each in (env, other)]
            players = [MixedPlayer(each, count) for each in twins]
            for _ in twins[0].agent_iter(0 if env.last()[2] else 12):
                assert twins[0].choices() == twins[1].choices()
                for twin, player in zip(twins, players, strict=True):
                    twin.step(player.act(twin))
                assert sight(twins[0]) == sight(twins[1])

    def test_a_seats_export_holds_all_that_it_knows_and_no_secret(self, env):
        other = started(env.game)
        for count, _ in enumerate(along_games(env, [2], 23)):
            agent = env.possible_agents[count % len(env.possible_agents)]
            for viewer in {agent, env.agent_selection}:
                data = env.export_position(viewer)
                assert data == env.determinize(viewer, seed=count).export_position(viewer)
                other.reset(seed=count, options={"position": data})
                assert other.export_position(viewer) == data
                np.testing.assert_array_equal(*(each.observe(viewer)["observation"] for each in (env, other)))

    def test_positions_fit_their_schema_and_damaged_ones_are_refused_or_playable(self):
        if (game := freaks_env.load_game(self.game)).position_type is None:
            pytest.skip("the game has no positions")
        validator = jsonschema.Draft202012Validator(position_schema(game))
        for env in along_games(started(self.game, max_turns=40), [3], 50):
            validator.validate(env.export_position())
            validator.validate(env.export_position("player_1"))
        assert 10 < fuzz(self.game, 200, **max(self.variants, key=lambda each: each.get("num_players", 2))) < 190
