"""Any network as an ONNX graph, which onnxruntime runs without torch and without its author's code."""

import json
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from freaks_agents.errors import AgentError, first_line
from freaks_agents.networks.architecture import Architecture, Shape, Weights
from freaks_agents.networks.protocol import Network, Outputs, require_finite
from freaks_env.core import Floats

# onnxruntime reports to its makers over the internet, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

INPUT, LOGITS, VALUES = "observations", "logits", "values"
WEIGHT_NAMES, PREFIX = "freaks.weights", "network."  # a graph lists its weights, and holds each under the prefix
_STANDARD_DOMAINS = ("", "ai.onnx")
_ROWS_AT_ONCE = 512  # so that the activations stay small, whatever the batch
_ONLY_FATAL_LOGS = 4  # errors are raised anyway


class OnnxNetwork(Network):
    """Runs a graph from "observations" to "values" and perhaps "logits", on the thread that calls it.

    Args:
        graph: A serialised ONNX model. It may use only the standard operators, and must hold all of its tensors.
        architecture: What it was exported from.

    Attributes:
        graph: As given.

    Raises:
        AgentError: It is no such graph.
    """

    def __init__(self, graph: bytes, architecture: Architecture) -> None:
        self.graph, self.architecture = graph, architecture
        for part in parts_of(self._model()):
            kind = part.DESCRIPTOR.name
            if kind == "TensorProto" and (part.external_data or part.data_location != part.DEFAULT):
                raise AgentError("the graph names data in another file, which is never read")
            if kind == "FunctionProto" or (kind == "NodeProto" and part.domain not in _STANDARD_DOMAINS):
                raise AgentError(f"the graph uses an operator that is not standard ONNX, from {part.domain!r:.60}")

    def __getstate__(self) -> dict[str, Any]:
        """A session cannot be pickled, so a copy opens its own."""
        return {"graph": self.graph, "architecture": self.architecture}

    def _model(self) -> Any:
        import onnx

        try:
            return onnx.load_model_from_string(self.graph)
        except Exception as error:
            raise AgentError(f"the graph is damaged or not ONNX: {first_line(error)}") from None

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # With one thread it starts no pool, which would spin beside other workers and not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_LOGS
        options.add_session_config_entry("session.load_model_format", "ONNX")  # the format that was checked
        try:
            return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception as error:
            raise AgentError(f"onnxruntime cannot load the graph: {first_line(error)}") from None

    @cached_property
    def _widths(self) -> dict[str, list[Any]]:
        """The shape of one row of each output, with any logits first."""
        declared = {each.name: each.shape[1:] for each in self._session.get_outputs()}
        return {name: declared[name] for name in (LOGITS, VALUES) if name in declared}

    @property
    def has_logits(self) -> bool:
        """Whether it has a policy."""
        return LOGITS in self._widths

    @property
    def weights(self) -> Weights:
        """Those of the module that it was exported from."""
        from onnx.numpy_helper import to_array

        model = self._model()
        listed = next((each.value for each in model.metadata_props if each.key == WEIGHT_NAMES), "[]")
        held = {each.name: each for each in model.graph.initializer}
        try:
            return {name: to_array(held[PREFIX + name]) for name in json.loads(listed)}
        except (ValueError, TypeError, KeyError) as error:
            raise AgentError(f"the graph's list of weights is damaged: {first_line(error)}") from None

    def fits(self, shape: Shape) -> bool:
        """See `Network.fits`."""
        inputs = [each.shape[1:] for each in self._session.get_inputs()]
        wanted = {LOGITS: [shape.num_actions]} if self.has_logits else {}
        return inputs == [[shape.layout.size]] and self._widths == wanted | {VALUES: [shape.num_players]}

    def __call__(self, observations: Floats) -> Outputs:
        """See `Network.__call__`."""
        seen = np.ascontiguousarray(observations, np.float32)
        pieces = [self._run(seen[at : at + _ROWS_AT_ONCE]) for at in range(0, len(seen) or 1, _ROWS_AT_ONCE)]
        *logits, values = pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
        require_finite(self.architecture, *logits, values)
        return logits[0] if logits else None, values

    def _run(self, observations: Floats) -> list[Floats]:
        shapes = [(len(observations), *width) for width in self._widths.values()]
        if not len(observations):  # few graphs can reshape nothing
            return [np.zeros(shape, np.float32) for shape in shapes]
        try:
            outputs: list[Floats] = self._session.run(list(self._widths), {INPUT: observations})
        except Exception as error:
            raise AgentError(f"onnxruntime cannot run the graph: {first_line(error)}") from None
        if [np.shape(each) for each in outputs] != shapes:
            raise AgentError(f"the graph gave shapes {[np.shape(each) for each in outputs]}, not {shapes}")
        return outputs


def parts_of(message: Any) -> Iterator[Any]:
    """A protobuf message and every message within it, so also a graph's branches, attributes and sparse tensors."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from parts_of(each)
