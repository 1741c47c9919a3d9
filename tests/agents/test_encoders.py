"""What a shared network reads."""

import numpy as np
import pytest

import freaks_agents
import freaks_env
from freaks_agents.games.diaper_bird.outlook import BUILD, BUILDS
from freaks_agents.networks.encoders import encoder_of
from freaks_env.games.creature_features import state as features
from freaks_env.games.creature_features.actions import TERMS
from freaks_env.games.creature_features.holdings import printed_fees, stars_for
from freaks_env.games.creepy_freaks.actions import COPY_TYPE, PICK
from freaks_env.games.creepy_freaks.observation import harm_to, scare_types_of
from freaks_env.games.creepy_freaks.rules import destinations, victims_from
from freaks_env.games.creepy_freaks.state import Phase
from freaks_env.games.diaper_bird import actions as bird
from freaks_env.games.diaper_bird.rules import column_at

POOLED = ["creature_features", "horrorclix"]
HARM, FREAK_OUTS, REPLY, WORTH = 0, 1, 6, 15


def played(name, steps=60, games=48, **options):
    """A batch in mid-game, its observations by part, and their shared encoder by part."""
    batch = freaks_env.make_batch(name, games, seed=0, **options)
    batch.reset()
    agent, encoder = freaks_agents.make("heuristic", batch, seed=0), encoder_of(batch.game, "shared")
    for _ in range(steps):
        batch.step(agent.act(batch))
    seen, masks, _ = encoder.read(batch, batch.checked_rows(None))
    np.testing.assert_array_equal(masks, batch.latest.action_mask)
    low, high = encoder.layout.bounds()
    assert ((low <= seen) & (seen <= high)).all()
    return batch, batch.game.layout.split(batch.latest.observation), encoder.layout.split(seen)


@pytest.mark.parametrize("name", freaks_env.list_games())
def test_no_secret_reaches_a_network_whatever_the_batch_writes(name):
    batch, encoder = (
        played(name, steps=0, num_players=4)[0],
        encoder_of(freaks_env.load_game(name, num_players=4), "shared"),
    )
    guessed, rows = freaks_env.make_batch(name, 48, num_players=4, observation="none"), batch.checked_rows(None)
    for step in range(120):
        seats = batch.step(batch.random_actions()).current_player
        guessed.copy_games(batch, rows, rows, seen_by=seats, seed=step)
        seen = encoder.read(batch, rows)[0]
        np.testing.assert_array_equal(encoder.read(guessed, rows)[0], seen)
        np.testing.assert_array_equal(encoder.encode_kept(batch.states, seats, batch.latest.observation), seen)


@pytest.mark.parametrize("name", ["creepy_freaks", "diaper_bird"])
def test_only_the_decider_is_shown_rows_for_actions(name):
    batch = played(name)[0]
    encoder, others = encoder_of(batch.game, "shared"), 1 - batch.latest.current_player
    seen = encoder.layout.split(encoder.encode_kept(batch.states, others, batch.observe(others)))
    described = [part.name for part in encoder.layout.values() if part.first_action is not None]
    assert not any(seen[part].any() for part in described)


@pytest.mark.parametrize("players", [2, 3, 6])
@pytest.mark.parametrize("name", POOLED)
def test_a_part_is_padded_or_else_its_rivals_rows_are_summed(name, players):
    batch, observed, seen = played(name, num_players=players)
    assert encoder_of(batch.game, "shared").layout == encoder_of(freaks_env.load_game(name), "shared").layout
    assert (seen.pop("table_size").argmax(axis=1) == players).all()
    for part, values in observed.items():
        rows = values.shape[1]
        if seen[part].shape[1] < rows:
            values = np.stack([values[:, 0], values[:, 1:].sum(axis=1)], axis=1)
        np.testing.assert_allclose(seen[part][:, :rows], values, atol=1e-5, err_msg=part)
        assert not seen[part][:, rows:].any()


def best_harm(state, setup, figure, die, victim_seat):
    """By the rules' own functions, on the true position."""
    owner = figure // setup.team_size
    ends = [end for end in range(64) if destinations(state, setup, figure, die) >> end & 1]
    victims = [victims_from(state, setup, figure, owner, end) & state.held[victim_seat] for end in ends]
    harms = [harm_to(state, setup, each, scare_types_of(state, setup, figure, owner)) for each in victims]
    return max(0.1 * clicks + shares for clicks, shares, _ in harms)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("options", [{}, {"num_players": 4, "teams": "random"}, {"team_size": 9, "teams": "random"}])
def test_a_creepy_freaks_move_shows_its_harm_and_the_best_reply_that_the_rules_allow(options):
    batch, observed, seen = played("creepy_freaks", games=32, **options)
    after, setup, replies = freaks_env.make_batch(batch.game, 1, auto_reset=False), batch.game.setup, []
    after.reset(seed=0)
    for row in np.flatnonzero(batch.states["phase"] == Phase.MOVE)[:8]:
        seat, moves = batch.states[row].decider, seen["moves"][row]
        legal = np.flatnonzero(batch.latest.action_mask[row])
        assert np.flatnonzero(moves[:, WORTH]).tolist() == legal.tolist()
        dealt, shares, freak_outs, _ = observed["moves"][row, legal].T
        np.testing.assert_allclose(moves[legal, HARM], 0.4 * dealt + shares, atol=1e-5)
        np.testing.assert_array_equal(moves[legal, FREAK_OUTS], freak_outs)
        for action in legal[dealt == 0][:3]:  # the reply is worked out on the dials as they were
            after.copy_games(batch, [row], [0])
            after.step([action])
            state = after.states[0]
            rivals = [each for each in np.flatnonzero(state.square >= 0) if each // setup.team_size != seat]
            rivals = [each for each in rivals if each < setup.team_size * setup.num_players]
            reply = np.mean([max(best_harm(state, setup, each, die, seat) for each in rivals) for die in range(1, 7)])
            assert moves[action, REPLY] == pytest.approx(reply, abs=1e-5)
            replies.append(reply)
    assert len(set(replies)) > 2


def test_a_creepy_freaks_pick_shows_the_best_of_that_figures_moves():
    batch, _, seen = played("creepy_freaks", steps=40, teams="random")
    rows = np.flatnonzero(batch.states["phase"] == Phase.PICK_TO_MOVE)
    picks, encoder = batch.latest.action_mask[rows].argmax(axis=1), encoder_of(batch.game, "shared")
    assert not seen["moves"][rows].any()
    batch.step(picks, rows)
    moves = encoder.layout.split(encoder.read(batch, rows)[0])["moves"]
    is_asked = batch.states["phase"][rows] == Phase.MOVE
    assert is_asked.sum() > 10
    expected = moves[is_asked, :COPY_TYPE, WORTH].max(axis=1)
    np.testing.assert_array_equal(seen["picks"][rows, picks - PICK, WORTH][is_asked], expected)


@pytest.mark.parametrize("players", [2, 5])
def test_diaper_birds_columns_are_counted_by_build_and_each_choice_shows_the_change(players):
    batch, _, seen = played("diaper_bird", steps=40, games=200, num_players=players)
    setup, kinds = batch.game.setup, set()
    for state, mask, row in zip(batch.states, batch.latest.action_mask, range(200), strict=True):
        own = [column_at(state, state.decider, index) for index in range(5)]
        assert (2 * seen["builds"][row, 0] == np.bincount(BUILD[own], minlength=BUILDS)).all()
        for action in np.flatnonzero(mask):
            if action < bird.ATTACH:
                part, index, before = "places", action, own[action]
                after = before + setup.alone[state.hand[0]]
            elif bird.STEAL <= action < bird.ROB:
                part, index = "steals", action - bird.STEAL
                before = column_at(state, state.victim, index // 3)
                after = before - setup.alone[setup.cards[before, index % 3]]
            else:
                continue
            assert (
                seen[part][row, index, :BUILDS] == np.eye(BUILDS)[BUILD[after]] - np.eye(BUILDS)[BUILD[before]]
            ).all()
            kinds.add((part, BUILD[before]))
    assert len(kinds) > 10


def test_creature_features_shows_what_each_rivals_stars_would_add_and_where_a_price_is_fair():
    batch, observed, seen = played("creature_features", steps=260, games=400, num_players=4)
    setup, gains = batch.game.setup, []
    for row in np.flatnonzero(batch.states["phase"] == features.Phase.TURN):
        state = batch.states[row]
        own, *rivals = np.roll(state.held[:4], -state.decider)
        for rival, shown in zip(rivals, seen["partners"][row], strict=False):
            gains.append(printed_fees(setup, own | rival & stars_for(own)) - printed_fees(setup, own))
            assert shown[0] == pytest.approx(gains[-1] / 100)
    assert np.count_nonzero(gains) > 10
    building = batch.states["phase"] == features.Phase.BUILD_OFFER
    for sides, prices in zip(observed["offer"][building], seen["prices"][building], strict=True):
        if not sides[:, 4].any():  # no fee changes, so the fair price is the Bank's
            assert prices[:, 0].argmax() == abs(TERMS / 100 - sides[0, 3]).argmin()
    assert seen["prices"][building].any()
