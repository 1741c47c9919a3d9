"""How an agent with an appraiser buys and trades, and how a run trains one."""

import json
import shutil

import numpy as np
import pytest
import torch

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.built_ins import shipped_folder
from freaks_agents.learning.appraiser import AppraiserModule, SelfPlay
from freaks_agents.networks.appraiser import Offers
from freaks_agents.networks.appraiser_network import WIDTH
from freaks_env import OptionError
from freaks_env.games.creature_features.actions import ACCEPT, CANCEL, OFFER, REFUSE
from freaks_env.games.creature_features.state import Phase
from freaks_experiments.identity import agent_digest
from freaks_experiments.training import load_config, resume, train
from tests.games.creature_features.positions import DRACULA, GAME, GOLEM, complete, first, pick, position
from tests.playing import play

TABLES = [
    {},
    {"num_players": 4, "round_limit": 12},
    {"num_players": 3, "wealth_target": 7_000_000, "offers_per_turn": 3},
]
TINY = {"game": GAME, "init": "ppo-v2", "appraiser_turns": 300, "num_envs": 16, "rollout_steps": 4, "steps": 128}
TINY |= {"checkpoints": 2, "eval_games": 2, "eval_opponents": "heuristic", "threads": 1}


def decisions(opponent, steps=260, **options):
    """Each step of games with the agent in seat 0: the batch, the agent, its rows, and everyone's actions."""
    batch = freaks_env.make_batch(GAME, 48, seed=0, **options)
    batch.reset()
    agent, other = (freaks_agents.make(name, batch, 0) for name in ("ppo-v2", opponent))
    for _ in range(steps):
        is_own = batch.latest.current_player == 0
        actions = np.where(is_own, agent.act(batch), other.act(batch))
        yield batch, agent, np.flatnonzero(is_own), actions
        batch.step(actions)


@pytest.mark.parametrize("options", TABLES)
def test_it_accepts_only_what_its_value_prefers_and_sends_every_offer_that_it_opens(options):
    counts = np.zeros(OFFER + 1, int)
    for batch, agent, rows, actions in decisions("probe", **options):
        counts += np.bincount(actions[rows].clip(max=OFFER), minlength=OFFER + 1)
        now = batch.states[rows]
        held = now["held"][np.arange(len(rows)), now["proposer"]]
        is_asked_again = (now["interrupted"] == Phase.TURN) & (held != 0) & (held != now["offered"])
        if len(taken := rows[(actions[rows] == ACCEPT) & is_asked_again]):
            accepted, refused = freaks_env.make_batch(batch.game, len(taken), auto_reset=False), batch.determinize(0, 0)
            accepted.copy_games(batch, taken, range(len(taken)))
            for states in (accepted.states, refused.states):
                states["stars_seen_by"] = -(states["stars_seen_by"] & 1)  # so that the proposer judges as it does
            accepted.step([ACCEPT] * len(taken))
            refused.step([REFUSE] * len(taken), taken)
            assert (agent.value(accepted)[:, 0] > agent.value(refused, taken)[:, 0]).all()
    assert counts[CANCEL] == 0
    assert counts[[OFFER, ACCEPT, REFUSE]].all()


@pytest.mark.parametrize("options", TABLES)
def test_its_policy_and_value_agree_with_its_play_and_read_no_secret(options):
    for step, (batch, agent, rows, actions) in enumerate(decisions("random", 120, **options)):
        if step % 6 == 0:
            policy, value = agent.policy(batch), agent.value(batch)
            twin = batch.determinize(batch.latest.current_player, seed=step)
            np.testing.assert_equal((policy, value), (agent.policy(twin), agent.value(twin)))
            np.testing.assert_equal(policy[rows].argmax(axis=1), actions[rows])
            np.testing.assert_equal(policy > 0, batch.latest.action_mask != 0)
            np.testing.assert_allclose([policy.sum(axis=1), value.sum(axis=1)], 1)


@pytest.mark.parametrize(
    ("offer", "answer"),
    [
        (["send paying $100,000"], "accept"),
        (["send asking $50,000"], "refuse"),
        ([pick(first(GOLEM)), "send asking $100,000"], "accept"),
        ([pick(first(DRACULA)), "send paying $200,000"], "refuse"),
    ],
)
def test_it_takes_gifts_and_bargains_and_keeps_what_it_needs(offer, answer):
    env = position([first(GOLEM), *complete(9)], [GOLEM, *complete(DRACULA)])
    play(env, "offer to seat +1", *offer)
    assert env.game.action_names[freaks_agents.make("ppo-v2", env).act(env)] == answer


@pytest.mark.parametrize(("options", "answer"), [({}, "accept"), ({"round_limit": 2}, "refuse")])
def test_near_the_round_limit_it_pays_for_wealth_and_not_for_fees(options, answer):
    env = position([first(DRACULA), GOLEM], [DRACULA], cash=(470, 430), **options)
    play(env, "offer to seat +1", pick(first(DRACULA)), "send asking $400,000")
    assert env.game.action_names[freaks_agents.make("ppo-v2", env).act(env)] == answer


def test_the_compiled_network_is_the_one_that_learns():
    game = freaks_env.load_game(GAME, num_players=3)
    agent, module, games = (
        freaks_agents.make("ppo-v2", game),
        AppraiserModule(0),
        SelfPlay(game, 8, np.random.default_rng(0)),
    )
    samples = games.play(agent.appraiser, agent, 2400)
    module.appraiser.data = torch.tensor(agent.appraiser.weights)
    features = samples.features.reshape(*samples.is_in.shape, WIDTH)[samples.is_in]
    shares = module(torch.tensor(features), torch.tensor(samples.is_in)).softmax(dim=1).detach().numpy()
    assert set(samples.is_in.sum(axis=1)) == {2, 3}
    np.testing.assert_allclose(samples.targets.sum(axis=1), 1, atol=1e-4)
    assert np.abs(shares - samples.targets).mean() < 0.04

    games.batch.reset(0)
    compiled = agent.appraiser.weigh(games.batch, np.arange(8), Offers.NONE).shares
    samples = SelfPlay(game, 8, np.random.default_rng(0)).play(agent.appraiser, agent, 40)
    opening = module(torch.tensor(samples.features[0].reshape(-1, WIDTH)[:3]), torch.ones(1, 3, dtype=torch.bool))
    np.testing.assert_allclose(np.sort(opening.softmax(dim=1).detach()[0]), np.sort(compiled[0]), atol=1e-5)


def test_a_run_goes_on_from_the_appraiser_that_it_is_given_and_resumes_exactly(tmp_path):
    def stop(steps, *_):
        if steps == TINY["steps"]:
            raise KeyboardInterrupt

    game, whole = freaks_env.load_game(GAME), train(load_config(**TINY), tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(load_config(**TINY), tmp_path / "broken", progress=stop)
    agents = "ppo-v2", whole / "last", resume(tmp_path / "broken") / "last"
    shipped, unbroken, resumed = (freaks_agents.make(each, game).appraiser.weights for each in agents)
    np.testing.assert_equal(resumed, unbroken)
    assert 0 < np.abs(unbroken - shipped).max() < 0.02


def test_the_appraiser_is_part_of_an_agents_identity_and_is_checked(tmp_path):
    game = freaks_env.load_game(GAME)
    path = shutil.copytree(shipped_folder(game, 2), tmp_path / "agent") / "agent.json"
    card, digest = json.loads(path.read_text()), agent_digest(path, game)
    path.write_text(json.dumps(card | {"appraiser": None}))
    assert agent_digest(path, game) != digest
    for text in (card["appraiser"][:900] + card["appraiser"][900:].swapcase(), card["appraiser"][:-8], "", "é"):
        path.write_text(json.dumps(card | {"appraiser": text}))
        with pytest.raises(AgentError, match="its appraiser is damaged"):
            freaks_agents.make(path, game)


@pytest.mark.parametrize(
    ("settings", "error"),
    [({"game": "diaper_bird"}, "no deals or prices"), ({"game": GAME, "algorithm": "td"}, "at 0")],
)
def test_a_run_that_can_have_no_appraiser_says_so_and_writes_nothing(settings, error, tmp_path):
    with pytest.raises((AgentError, OptionError), match=error):
        train(load_config(**settings, appraiser_turns=100, num_envs=16), tmp_path / "run")
    assert not (tmp_path / "run").exists()
