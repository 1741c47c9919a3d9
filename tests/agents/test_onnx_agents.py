"""An agent's folder loads anywhere, and is never trusted."""

import hashlib
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper

import freaks_agents
import freaks_env
from freaks_agents import AgentError
from freaks_agents.networks import saved
from freaks_agents.networks.mlp import MLP
from freaks_agents.networks.modules import Blueprint, TorchNetwork
from freaks_agents.networks.network import PPOAgent
from freaks_agents.networks.saved import CARD, GRAPH, WEIGHTS, save_agent
from tests.agents.test_players import save_untrained
from tests.own_networks import Plain, traced_once  # noqa: F401

BIRD = freaks_env.load_game("diaper_bird")


def agent_of(seed=0):
    blueprint = Blueprint(Plain, BIRD, seed=seed)
    return PPOAgent(BIRD, TorchNetwork(blueprint, blueprint.build()))


@pytest.fixture
def folder(tmp_path):
    save_agent(tmp_path / "agent", agent_of())
    return tmp_path / "agent"


def test_our_mlp_gives_the_same_numbers_compiled_in_torch_and_in_onnx():
    compiled = freaks_agents.make("ppo-v0", BIRD).network
    blueprint = Blueprint(MLP, BIRD, {"hidden_sizes": compiled.architecture.hidden_sizes})
    weights = dict(compiled.weights)
    for name in ("layers.2.weight", "layers.2.bias"):  # it judges the decider alone
        weights[name] = np.concatenate([weights[name], weights[name][-1:]])
    live = TorchNetwork(blueprint, blueprint.build(weights))
    exported, batch = pickle.loads(pickle.dumps(live.portable())), freaks_env.make_batch(BIRD, 600, seed=0)
    seen = batch.reset().observation
    np.testing.assert_equal(exported.weights, weights)
    for count in (0, 1, 600):
        logits, values = compiled(seen[:count])
        for found in (live(seen[:count]), exported(seen[:count])):
            np.testing.assert_allclose(found[0], logits, atol=1e-3)
            np.testing.assert_allclose(found[1][:, :1], values, atol=1e-4)


def test_it_plays_without_torch_or_its_code_or_telemetry_and_holds_no_path(folder):
    program = f"""
import os, sys, freaks_agents, freaks_env
assert not {{"onnx", "onnxruntime"}} & set(sys.modules) and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
env = freaks_env.make("diaper_bird"); env.reset(seed=0)
print(freaks_agents.make({str(folder)!r}, env).policy(env).tolist())
assert not {{"torch", "tests"}} & set(sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    ran = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    (env := freaks_env.make(BIRD)).reset(seed=0)
    assert json.loads(ran.stdout) == pytest.approx(agent_of().policy(env), abs=1e-5)
    for place in (Path(__file__).parents[2], Path(torch.__file__).parent, ".py"):
        assert os.fsencode(place) not in (folder / GRAPH).read_bytes()


def vouched(change):
    """Changes the graph, and the card with it, as its author can."""

    def spoil(folder):
        change(model := onnx.load(folder / GRAPH))
        (folder / GRAPH).write_bytes(graph := model.SerializeToString())
        card = json.loads((folder / CARD).read_text())
        (folder / CARD).write_text(json.dumps(card | {"sha256": [hashlib.sha256(graph).hexdigest()]}))

    return spoil


def elsewhere():
    tensor = onnx.TensorProto(name="outside", data_type=onnx.TensorProto.UINT8, dims=[1], data_location="EXTERNAL")
    tensor.external_data.add(key="location", value="notes.txt")
    return tensor


def constant():
    return helper.make_node("Constant", [], ["outside"], value=elsewhere())


def in_a_branch(node):
    branch = helper.make_graph([node], "branch", [], [])
    return lambda model: model.graph.node.append(helper.make_node("If", ["x"], ["y"], then_branch=branch))


def linked(name):
    def spoil(folder):
        (folder / name).symlink_to((folder / name).rename(folder.parent / name))

    return spoil


def swapped(folder):
    save_agent(folder.parent / "other", agent_of(seed=1))
    (folder.parent / "other" / GRAPH).replace(folder / GRAPH)


SPOILS = [
    (lambda folder: (folder / GRAPH).unlink(), "is missing"),
    (lambda folder: (folder / GRAPH).write_bytes((folder / GRAPH).read_bytes()[:-1]), "is damaged"),
    (swapped, "belongs to another agent"),
    (linked(GRAPH), "link out"),
    (linked(CARD), "link out"),
    (lambda folder: (save_untrained(folder, "diaper_bird"), linked(WEIGHTS)(folder)), "link out"),
    (vouched(lambda model: model.graph.initializer.append(elsewhere())), "another file"),
    (vouched(lambda model: model.graph.sparse_initializer.add(values=elsewhere())), "another file"),
    (vouched(lambda model: model.graph.node.append(constant())), "another file"),
    (vouched(in_a_branch(constant())), "another file"),
    (vouched(in_a_branch(helper.make_node("Own", [], [], domain="example"))), "not standard"),
    (vouched(lambda model: model.functions.add(name="Own")), "not standard"),
    (vouched(lambda model: model.graph.node.append(helper.make_node("Unheard", [], ["y"]))), "cannot load"),
    (vouched(lambda model: model.graph.output.pop()), "other shapes"),
    (vouched(lambda model: model.graph.output.pop(0)), "no logits"),
]


@pytest.mark.parametrize(("spoil", "message"), SPOILS)
def test_a_folder_that_is_damaged_or_reaches_outside_is_refused(folder, spoil, message):
    spoil(folder)
    with pytest.raises(AgentError, match=message):
        freaks_agents.make(folder, BIRD)


def test_a_graph_that_gives_nan_makes_up_no_action(folder):
    nan = numpy_helper.from_array(np.full(2, np.nan, np.float32), "network.values.bias")
    vouched(lambda model: next(each for each in model.graph.initializer if each.name == nan.name).CopyFrom(nan))(folder)
    (env := freaks_env.make(BIRD)).reset(seed=0)
    with pytest.raises(AgentError, match="not finite"):
        freaks_agents.make(folder, env).act(env)


def test_an_agent_that_is_being_replaced_loads_after_every_write(folder, monkeypatch):
    biases = []
    for name in ("write_document", "write_atomically"):

        def write_and_load(*arguments, write=getattr(saved, name)):  # noqa: B008
            write(*arguments)
            biases.append(freaks_agents.make(folder, BIRD).weights["values.bias"].tolist())

        monkeypatch.setattr(saved, name, write_and_load)
    save_agent(folder, agent_of(seed=1))
    old, new = (agent_of(seed).weights["values.bias"].tolist() for seed in (0, 1))
    assert biases == [old, new, new]
