"""From a torch module to an ONNX graph. Tracing takes seconds, so it is done once, and weights are put in later."""

import io
import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from functools import partial

import onnx
import torch
from torch import Tensor, nn

from freaks_agents.networks.architecture import Weights
from freaks_agents.networks.onnx_network import INPUT, LOGITS, PREFIX, VALUES, WEIGHT_NAMES, parts_of

_OPSET = 20
_NOTES = {"doc_string", "metadata_props"}  # the exporter keeps stack traces there, with this machine's paths


class _TensorsOnly(nn.Module):
    """A graph cannot give None. The attribute's name is `PREFIX`, which keeps a weight's name from an output's."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        return tuple(each for each in self.network(observations) if each is not None)


def trace(module: nn.Module, observations: Tensor) -> bytes:
    """The graph of a module on the CPU, for any number of observations. Raises whatever the exporter does."""
    wrapped = _TensorsOnly(module).eval()
    with torch.no_grad():
        outputs = wrapped(observations)
    with _quietly():
        program = torch.onnx.export(
            _captured(wrapped, observations),
            input_names=[INPUT],
            output_names=[LOGITS, VALUES][-len(outputs) :],
            opset_version=_OPSET,
            dynamo=True,
            optimize=False,  # it would fold weights into constants; onnxruntime does so as it loads
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for part in parts_of(model):
        for name in _NOTES.intersection(part.DESCRIPTOR.fields_by_name):
            part.ClearField(name)
    for output, example in zip(model.graph.output, outputs, strict=True):
        output.type.tensor_type.shape.dim[1].dim_value = example.shape[1]
    return bytes(model.SerializeToString())


def _captured(module: nn.Module, observations: Tensor) -> torch.export.ExportedProgram:
    """Plain tracing follows the most Python, but takes `len(observations)` for a constant. Strict tracing does not."""
    capture = partial(torch.export.export, module, (observations,), dynamic_shapes=({0: torch.export.Dim("n")},))
    try:
        return capture(strict=False)
    except Exception:
        with suppress(Exception):  # the first error is the plainer
            return capture(strict=True)
        raise


def with_weights(graph: bytes, weights: Weights) -> bytes:
    """A traced graph with these weights. It also holds any that it does not use, so that training can go on from it."""
    model = onnx.load_model_from_string(graph)
    held = {each.name: each for each in model.graph.initializer}
    for name in sorted(weights):
        tensor = held.get(PREFIX + name) or model.graph.initializer.add()
        tensor.CopyFrom(onnx.numpy_helper.from_array(weights[name], PREFIX + name))
    model.metadata_props.add(key=WEIGHT_NAMES, value=json.dumps(sorted(weights)))
    return bytes(model.SerializeToString())


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own affairs, and prints whole graphs when it fails."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
