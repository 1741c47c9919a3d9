"""The named parts of a flat observation."""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils

from freaks_env._engine.instructions import instruction, item_address
from freaks_env.core.records import Floats, Longs


@dataclass(frozen=True)
class Part:
    """One named stretch of a flat observation.

    Attributes:
        name: Its key in the `Layout`.
        shape: How to reshape its numbers, such as (channels, height, width) or (figures, features).
        meaning: What they say, in words.
        low: The least that any of them can be.
        high: The most.
        first_action: Set for a part of shape (actions, features) whose row i describes action `first_action + i`.
        start: Its first index in the observation. The layout sets this.
        rows_of: Set for a part whose rows describe like things, to a name for those, such as "figures". Parts that give
            the same name are joined, as `Layout.things` says.
        by_seat: Whether the first axis of such a part is the owner's seat, counted from the observer's.
        coordinates: The columns of such a part that say where a thing is, each with its number of steps: `(2, 7)` means
            that column 2 holds a whole number from 0 to 7, divided by 7.
        is_draw: Whether it shows what has just been drawn for the decider, such as the die. An afterstate lacks it.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    low: float = 0.0
    high: float = 1.0
    first_action: int | None = None
    start: int = 0
    rows_of: str | None = None
    by_seat: bool = False
    coordinates: tuple[tuple[int, int], ...] = ()
    is_draw: bool = False

    @property
    def size(self) -> int:
        """How many numbers it has."""
        return math.prod(self.shape)

    @property
    def slice(self) -> slice:
        """Where it lies: `observation[..., part.slice]`."""
        return slice(self.start, self.start + self.size)


class Things(NamedTuple):
    """Where an observation describes things of one kind, so that a network can share its weights among them.

    Attributes:
        indices: Of shape (things, columns): `observations[:, indices]` has a row for each thing.
        seats: Among how many seats the rows are shared out, in equal runs from the observer's on; 1 if they have none.
        steps: For each column: 0, or what to multiply a coordinate by to make it a whole number.
    """

    indices: Longs
    seats: int
    steps: Longs


class Layout(Mapping[str, Part]):
    """Maps each part's name to its `Part`, in the order of the observation.

        parts = env.observation_layout.split(observation)  # a shaped view of each

    Attributes:
        size: The length of the whole observation.
    """

    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts: dict[str, Part] = {}
        self.size = 0
        for part in parts:
            self._parts[part.name] = replace(part, start=self.size)
            self.size += part.size

    def __getitem__(self, name: str) -> Part:
        return self._parts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, Layout) and self._description == other._description
        return is_alike or super().__eq__(other)

    @cached_property
    def _description(self) -> str:
        """Quick to compare, which an agent does at every decision."""
        return repr(list(self.values()))

    def __repr__(self) -> str:
        return "Layout(" + ", ".join(f"{part.name}={part.shape}" for part in self.values()) + ")"

    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each number, as two float32 vectors of length `size`."""
        sizes = np.array([part.size for part in self.values()], np.int64)
        low = np.repeat([part.low for part in self.values()], sizes)
        high = np.repeat([part.high for part in self.values()], sizes)
        return low.astype(np.float32), high.astype(np.float32)

    def split(self, observation: Floats) -> dict[str, Floats]:
        """Views of one observation, or of a batch of them, by part and in each part's shape."""
        leading = observation.shape[:-1]
        return {name: observation[..., part.slice].reshape(*leading, *part.shape) for name, part in self.items()}

    def indices(self, names: Iterable[str]) -> Longs:
        """Where the numbers of these parts lie in the observation."""
        return np.array([index for name in names for index in range(self.size)[self[name].slice]], np.int64)

    def things(self) -> dict[str, Things]:
        """The parts that are rows of things, joined side by side under their `rows_of`.

        The first such part says how many things there are, and whose: each of its last axes, or each number if it has
        one axis, is a row. A later one whose first axis is k times as long holds k runs of them, one after another.
        """
        found: dict[str, Things] = {}
        for part in self.values():
            if part.rows_of is None:
                continue
            rows = math.prod(part.shape[:-1] or part.shape)
            none = Things(np.zeros((rows, 0), np.int64), part.shape[0] if part.by_seat else 1, np.zeros(0, np.int64))
            indices, seats, steps = found.get(part.rows_of, none)
            for run in self.indices([part.name]).reshape(max(1, part.shape[0] // len(indices)), len(indices), -1):
                own_steps = [dict(part.coordinates).get(column, 0) for column in range(run.shape[1])]
                indices, steps = np.hstack([indices, run]), np.append(steps, own_steps)
            found[part.rows_of] = Things(indices, seats, steps)
        return found

    def outline(self) -> list[dict[str, Any]]:
        """What a saved agent records, so that it can refuse a layout that differs."""
        return [
            {"name": part.name, "shape": list(part.shape), "first_action": part.first_action} for part in self.values()
        ]


def put(out: Floats, at: int, value: float) -> None:
    """`out[at] = value`, without the test for a negative index that would double its cost."""
    out[np.uint64(at)] = value


@instruction(put, lambda out, at, value: types.none(out, types.uint64, out.dtype))
def _put(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_function(operator.setitem, signature)(builder, arguments)


def put_all(out: Floats, at: int, values: Floats) -> None:
    """Copies a row of values, such as one that the setup holds ready, into the observation from `at` on."""
    out[at : at + len(values)] = values


@instruction(put_all, lambda out, at, values: types.none(out, types.int64, values))
def _put_all(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    out, _, values = signature.args
    if out.layout == values.layout == "C" and out.dtype == values.dtype and not context.enable_boundscheck:
        source = context.make_array(values)(context, builder, arguments[2])
        target = item_address(context, builder, out, *arguments[:2])
        cgutils.raw_memcpy(builder, target, source.data, source.nitems, out.dtype.bitwidth // 8)
        return context.get_dummy_value()
    return context.compile_internal(builder, _put_each, signature, arguments)


def _put_each(out: Floats, at: int, values: Floats) -> None:
    for index in range(len(values)):
        out[np.uint64(at + index)] = values[index]
