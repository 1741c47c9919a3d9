"""A user's torch module: built, checked, run for an agent, and exported. `protocol` says what it must be."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from freaks_agents.errors import AgentError, first_line, running_users_code
from freaks_agents.networks.architecture import Architecture, Shape, Weights
from freaks_agents.networks.onnx_network import OnnxNetwork
from freaks_agents.networks.protocol import Network, Outputs, require_finite
from freaks_agents.seats import seeded_globals
from freaks_env import Batch
from freaks_env.core import AnyGame, Floats

_EXAMPLES, _MOVES_BETWEEN_EXAMPLES = 67, 3
_BATCH_SIZES = (1, 2, _EXAMPLES)
_TOLERANCE = 1e-3  # between two ways to work out an output, as a part of the largest, or of 1
_TRIAL_STEP = 0.02


class NetworkError(AgentError):
    """A user's network cannot be built, does not follow the protocol, or cannot be exported."""


class Blueprint:
    """A user's network for one game, from which modules are built.

    >>> module = Blueprint(Net, game, {"width": 64}).build()

    Args:
        kind: A subclass of `torch.nn.Module`.
        game: Its first argument.
        arguments: Its other arguments.
        seed: Fixes its first weights, and any random constants.

    Attributes:
        architecture: What a saved agent says of it.
        game: As given.
    """

    def __init__(self, kind: Any, game: AnyGame, arguments: Mapping[str, Any] | None = None, seed: int = 0) -> None:
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            found = f"an instance of {type(kind).__name__}" if isinstance(kind, nn.Module) else f"{kind!r:.80}"
            raise NetworkError(f"a network is a subclass of torch.nn.Module, which is given the game; got {found}")
        self._kind, self.game, self._seed = kind, game, seed
        name = f"{kind.__module__}:{kind.__name__}"
        self.architecture = Architecture("table", (), game.num_players, name, dict(arguments or {}))

    def build(
        self, weights: Weights | None = None, device: torch.device | str = "cpu", *, needs_logits: bool = False
    ) -> nn.Module:
        """A new module in evaluation mode, with these weights or else its first. Its outputs have been checked.

        Raises:
            NetworkError: It raised, its outputs are wrong, or the weights are another network's.
        """
        with seeded_globals(self._seed):
            with self._blaming("cannot be built"):
                module: nn.Module = self._kind(self.game, **self.architecture.arguments).eval()
            with torch.no_grad():
                outputs = self._outputs(module, self._examples[:3])  # a lazy layer draws its weights here
        if needs_logits and len(outputs) == 1:
            raise self._error("gives None for its logits, which PPO needs; give logits, or use the algorithm td")
        if not any(each.requires_grad for each in module.parameters()):
            raise self._error("has no parameters to train")
        if weights is not None:
            with self._blaming("does not fit these weights"):
                load_weights(module, weights)
        return module.to(device)

    def check(self, *, needs_logits: bool, device: torch.device | str = "cpu") -> None:
        """Tries all that a run will ask of the network, so that it fails at the start if it is going to.

        Raises:
            NetworkError: In one line that says what is wrong.
        """
        module, examples = self.build(None, device, needs_logits=needs_logits), self._examples.to(device)
        with seeded_globals(self._seed):
            outputs = self._outputs(module.train(), examples)
            with self._blaming("cannot be trained"):
                for name, output in zip(("values", "logits"), reversed(outputs), strict=False):
                    if not output.requires_grad and (needs_logits or name == "values"):
                        raise self._error(f"gives {name} that have no gradient")
                torch.stack([(each * torch.randn_like(each)).sum() for each in outputs]).sum().backward()  # type: ignore[no-untyped-call]
            if not all(each.grad is None or each.grad.isfinite().all() for each in module.parameters()):
                raise self._error("has gradients that are not finite (NaN or infinity)")
            with self._blaming("cannot be trained"):
                # After a step no layer of zeros hides a fault, and the graph must take weights that it has not seen.
                torch.optim.Adam(module.parameters(), _TRIAL_STEP).step()
                weights = weights_of(module)
            self._require_steady(module.eval(), examples)
        self.exported(weights)

    def exported(self, weights: Weights) -> OnnxNetwork:
        """The network with these weights in ONNX, checked against torch at several batch sizes.

        Raises:
            NetworkError: It cannot be exported, or the graph gives other numbers than the module.
        """
        from freaks_agents.networks.export import with_weights

        module = self.build(weights)
        with self._blaming("cannot be exported to ONNX"):
            network = OnnxNetwork(with_weights(self._graph, weights), self.architecture)
            for size in _BATCH_SIZES:
                found = [torch.from_numpy(each) for each in network(self._examples[:size].numpy()) if each is not None]
                with torch.no_grad():
                    if not _agree(found, self._outputs(module, self._examples[:size])):
                        raise self._error(f"gives other numbers in ONNX than in torch, for a batch of {size}")
        return network

    @cached_property
    def _graph(self) -> bytes:
        from freaks_agents.networks.export import trace

        return trace(self.build(), self._examples.clone())

    @cached_property
    def _examples(self) -> Tensor:
        """Observations from random play, early and late."""
        batch, seen = Batch(self.game, _EXAMPLES, seed=0), []
        batch.reset()
        for row in range(_EXAMPLES):
            seen.append(batch.latest.observation[row].copy())
            for _ in range(_MOVES_BETWEEN_EXAMPLES):
                batch.step(batch.random_actions())
        return torch.from_numpy(np.stack(seen))

    def _outputs(self, module: nn.Module, observations: Tensor) -> list[Tensor]:
        """The logits, if it gives any, and the values."""
        given, count = observations.clone(), len(observations)
        with self._blaming(f"failed on observations of shape {tuple(given.shape)}"):
            outputs = module(given)
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            raise self._error(f"should return the pair (logits, values); it gave {_described(outputs)}")
        for name, output, width in zip(("logits", "values"), outputs, ("num_actions", "num_players"), strict=True):
            wanted = count, getattr(self.game, width)
            if output is None and name == "logits":
                continue
            if not isinstance(output, Tensor) or output.shape != wanted or output.dtype != torch.float32:
                form = f"float32 of shape (n, game.{width}), here {wanted}"
                raise self._error(f"should give {name} as {form}; it gave {_described(output)}")
            if not output.isfinite().all():
                raise self._error(f"gives {name} that are not finite (NaN or infinity)")
        if not torch.equal(given, observations):
            raise self._error("changes its observations in place, which would spoil the games; work on a copy")
        return [each for each in outputs if each is not None]

    @torch.no_grad()
    def _require_steady(self, module: nn.Module, examples: Tensor) -> None:
        whole = self._outputs(module, examples)
        if not _agree(self._outputs(module, examples), whole):
            raise self._error("gives other numbers at each call in eval mode; be random only if self.training")
        for size in _BATCH_SIZES[:-1]:
            if not _agree(self._outputs(module, examples[-size:]), [each[-size:] for each in whole]):
                raise self._error("lets one observation's outputs depend on the others in its batch, in eval mode")

    def _error(self, fault: str) -> NetworkError:
        return NetworkError(f"the network {self.architecture.name} {fault}")

    @contextmanager
    def _blaming(self, fault: str) -> Iterator[None]:
        try:
            with running_users_code():
                yield
        except NetworkError:
            raise
        except Exception as error:
            root: BaseException = error
            while root.__cause__:  # the exporter wraps the reason in pages of advice
                root = root.__cause__
            raise self._error(f"{fault}: {first_line(root)}") from error


class TorchNetwork(Network):
    """Runs a torch module in evaluation mode, on the device of its parameters.

    Args:
        blueprint: What the module was built from.
        module: It is not copied, so the network follows a module that is still learning.

    Attributes:
        module: As given.
    """

    def __init__(self, blueprint: Blueprint, module: nn.Module) -> None:
        self._blueprint, self.module, self.architecture = blueprint, module, blueprint.architecture
        self._device = next(module.parameters()).device

    def __call__(self, observations: Floats) -> Outputs:
        """See `Network.__call__`."""
        if self.module.training:
            self.module.eval()
        count, size = len(observations), self._blueprint.game.layout.size
        seen = np.require(observations, np.float32, ["C", "W"]) if count else np.zeros((1, size), np.float32)
        with torch.no_grad():
            outputs = self.module(torch.from_numpy(seen).to(self._device))
        logits, values = (None if each is None else each[:count].detach().cpu().numpy() for each in outputs)
        assert values is not None
        if count:
            require_finite(self.architecture, logits, values)
        return logits, values

    @property
    def weights(self) -> Weights:
        """A copy of them."""
        return weights_of(self.module)

    def fits(self, shape: Shape) -> bool:
        """See `Network.fits`."""
        ours, theirs = (
            (each.layout.size, each.num_actions, each.num_players) for each in (self._blueprint.game, shape)
        )
        return ours == theirs

    def portable(self) -> OnnxNetwork:
        """See `Blueprint.exported`."""
        return self._blueprint.exported(self.weights)


def weights_of(module: nn.Module) -> dict[str, Floats]:
    """A copy of a module's parameters and buffers, as arrays."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Weights) -> None:
    """The inverse of `weights_of`. Raises `ValueError`, and changes nothing, if a name or a shape differs."""
    own = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
    given = {name: array.shape for name, array in weights.items()}
    for name in {**own, **given}:
        if own.get(name) != given.get(name):
            raise ValueError(f"{name} is {own.get(name, 'absent')} here, and {given.get(name, 'absent')} there")
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def _agree(found: list[Tensor], wanted: list[Tensor]) -> bool:
    return len(found) == len(wanted) and all(
        one.shape == other.shape and (one - other).abs().max() <= _TOLERANCE * other.abs().max().clamp(min=1)
        for one, other in zip(found, wanted, strict=True)
    )


def _described(output: object) -> str:
    if isinstance(output, Tensor):
        return f"{str(output.dtype).removeprefix('torch.')} of shape {tuple(output.shape)}"
    return f"{len(output)} things" if isinstance(output, tuple | list) else f"a {type(output).__name__}"
