"""The values of the reference network, compiled for the CPU. `td` judges its leaves with it, and needs no torch.

It visits only the inputs that are not 0 and the units that are on. The leaves of one decision differ in a row or two,
so what follows from a row alone is kept for as long as that row stays the same.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from freaks_agents.networks.protocol import Network, require_finite
from freaks_agents.networks.strips import (
    STRIP,
    add_products,
    aligned_zeros,
    bits_above,
    dot,
    load_strip,
    multiply_add,
    store_strip,
    where_positive,
)
from freaks_env.core import (
    Floats,
    Kernel,
    Layout,
    Longs,
    Record,
    Records,
    Things,
    inline_rule,
    lowest_bit,
    new_records,
    without_lowest_bit,
)

REFERENCE = "freaks_agents.networks.reference:Reference"

Judge = Callable[[Floats], Floats]  # from observations to each seat's value, the observer's first

_PROBES, _TOLERANCE = 4, 1e-3
_CONTEXT, _HIDDEN, _SUMS = 0, STRIP, 2 * STRIP  # the first strips of the scratch space
_ANY, _POSITIVE = -math.inf, 0.0  # which of a layer's inputs count: leaving out those below 0 is the ReLU
_UNSEEN, _ABSENT = -2, -1  # in place of a row's place


class _Kind(Record):
    """Things of one kind. From `read` to `gate` the fields are places in the parameters, and then in the scratch."""

    rows: int
    columns: int
    seats: int
    last_place: int
    first_index: int
    read: int
    keep: int
    think: int
    send: int  # or -1
    place: int
    gate: int
    steps: int
    factors: int
    inputs: int
    kept: int
    sent: int
    sums: int
    first_row: int


class _Head(Record):
    context: int
    gather: int
    judge: int
    values: int
    inputs: int  # in the scratch space
    rest: int  # how many of those there are
    sums: int  # likewise
    biases: Annotated[Floats, STRIP]


class _Network(NamedTuple):
    parameters: Floats
    indices: Longs
    heads: Records
    kinds: Records


class CompiledReference:
    """Gives what `Reference` gives as its values, but for rounding.

    Args:
        layout: Of the observation.
        weights: The module's `state_dict`, as arrays. Its width must be `STRIP`.
        unread: As the module was given it.

    Raises:
        ValueError: The weights are not such a network's.
    """

    def __init__(self, layout: Layout, weights: Mapping[str, Floats], unread: Sequence[str] = ()) -> None:
        self._weights, self._size, self._seats = weights, layout.size, len(weights["values.bias"])
        self._pieces: list[Floats] = []
        things = list(layout.things().values())
        indices = [layout.indices(name for name, part in layout.items() if not part.rows_of and name not in unread)]
        heads, kinds = new_records(_Head, 1), new_records(_Kind, len(things))
        head = heads[0]
        head.rest, head.sums = len(indices[0]), STRIP * (1 + sum(each.seats for each in things))
        head.context, head.gather = self._layer("context", head.rest), self._layer("gather", head.sums)
        head.judge, head.values = self._layer("judge"), self._table("values.weight", self._seats)
        head.biases[: self._seats], head.inputs = weights["values.bias"], _SUMS + head.sums
        self._room, self._rows, sums = head.inputs + _padded(head.rest), 0, _SUMS + STRIP
        for number, (kind, each) in enumerate(zip(kinds, things, strict=True)):
            self._add_kind(kind, each, f"kinds.{number}.")
            kind.first_index, kind.sums, sums = sum(map(len, indices)), sums, sums + STRIP * each.seats
            indices.append(each.indices.ravel())
        parameters = np.concatenate(self._pieces, out=aligned_zeros(sum(map(len, self._pieces))))
        self._network = _Network(parameters, np.concatenate(indices), heads, kinds)
        del self._pieces, self._weights

    def _add_kind(self, kind: _Kind, things: Things, prefix: str) -> None:
        spans = 2 * things.steps + 1
        strides = np.cumprod(spans) // spans
        kind.rows, kind.columns = things.indices.shape
        kind.seats, kind.last_place = things.seats, int(things.steps @ strides)
        kind.read = self._layer(prefix + "read", kind.columns)
        kind.keep, kind.think, kind.send = self._layer(prefix + "keep"), self._layer(prefix + "think"), -1
        kind.place = self._table(prefix + "place", kind.seats * (kind.last_place + 1))
        if prefix + "gate" in self._weights:
            kind.send = self._layer(prefix + "send")
            kind.gate = self._table(prefix + "gate", kind.seats**2 * (2 * kind.last_place + 1))
        kind.steps, kind.factors = self._add(things.steps), self._add(strides)
        kind.kept, kind.sent, kind.inputs = (self._room + STRIP * kind.rows * place for place in range(3))
        kind.first_row = self._rows
        self._room, self._rows = kind.inputs + kind.rows * _padded(kind.columns), self._rows + kind.rows

    def _add(self, numbers: Floats | Longs) -> int:
        piece = np.zeros(_padded(numbers.size), np.float32)
        piece[: numbers.size] = numbers.ravel()
        self._pieces.append(piece)
        return sum(map(len, self._pieces[:-1]))

    def _table(self, name: str, rows: int) -> int:
        return self._add(self._weights[name].reshape(rows, STRIP))

    def _layer(self, name: str, inputs: int = STRIP) -> int:
        """A strip of biases, and then one of weights for each input."""
        first = self._table(f"{name}.bias", 1)
        self._add(self._weights[f"{name}.weight"].T.reshape(inputs, STRIP))
        return first

    def __call__(self, observations: Floats) -> Floats:
        """Each seat's value, from the observer on, for observations of shape `(n, size)`."""
        observations = np.ascontiguousarray(observations, np.float32).reshape(len(observations), self._size)
        values, places = np.empty((len(observations), self._seats), np.float32), np.full(self._rows, _UNSEEN)
        _evaluate(self._network, aligned_zeros(self._room), places, observations, values)
        return values


def fastest_values(network: Network, layout: Layout) -> Judge:
    """A function for a network's values: compiled, if it is the reference network and the two are seen to agree."""
    if network.architecture.name == REFERENCE:
        with suppress(KeyError, TypeError, ValueError):  # another width, or a graph that is not what its card says
            compiled = CompiledReference(layout, network.weights, network.architecture.arguments.get("unread", ()))
            probes = np.random.default_rng(0).random((_PROBES, layout.size), np.float32)
            found, wanted = compiled(probes), network(probes)[1]
            if found.shape == wanted.shape and abs(found - wanted).max() <= _TOLERANCE * max(1, abs(wanted).max()):
                return partial(_compiled_values, compiled, network)
    return partial(_own_values, network)


def _compiled_values(compiled: CompiledReference, network: Network, observations: Floats) -> Floats:
    require_finite(network.architecture, values := compiled(observations))
    return values


def _own_values(network: Network, observations: Floats) -> Floats:
    return network(observations)[1]


def _padded(count: int) -> int:
    return -(-count // STRIP) * STRIP


@inline_rule
def _layer(parameters: Floats, at: int, scratch: Floats, first: int, count: int, floor: float) -> Floats:
    total = load_strip(parameters, at)
    for start in range(0, count, STRIP):
        active = bits_above(load_strip(scratch, first + start), floor)
        while active:
            unit, active = start + lowest_bit(active), without_lowest_bit(active)
            weights = load_strip(parameters, at + (1 + unit) * STRIP)
            total = multiply_add(total, scratch[np.uint64(first + unit)], weights)
    return total


@inline_rule
def _fetch(observation: Floats, indices: Longs, first: int, count: int, scratch: Floats, at: int) -> bool:
    """Copies some of the observation into the scratch space, and says whether that changed anything."""
    changes = 0
    for column in range(count):
        value = observation[np.uint64(indices[np.uint64(first + column)])]
        changes += int(value != scratch[np.uint64(at + column)])
        scratch[np.uint64(at + column)] = value
    return changes > 0


@inline_rule
def _read_row(parameters: Floats, kind: _Kind, scratch: Floats, row: int, at: int) -> int:
    """Works out what a row keeps and sends, and returns its place."""
    number, is_there = 0.0, False
    for start in range(0, kind.columns, STRIP):
        is_there |= bits_above(load_strip(scratch, at + start), _ANY) != 0
        coordinates = bits_above(load_strip(parameters, kind.steps + start), _POSITIVE)
        while coordinates:
            column, coordinates = start + lowest_bit(coordinates), without_lowest_bit(coordinates)
            number += (
                np.rint(scratch[at + column] * parameters[kind.steps + column]) * parameters[kind.factors + column]
            )
    if not is_there:
        return _ABSENT
    place = min(max(int(number), 0), kind.last_place)
    where = kind.place + (row * kind.seats // kind.rows * (kind.last_place + 1) + place) * STRIP
    own = _layer(parameters, kind.read, scratch, at, kind.columns, _ANY)
    store_strip(scratch, _HIDDEN, multiply_add(own, 1.0, load_strip(parameters, where)))
    store_strip(scratch, kind.kept + row * STRIP, _layer(parameters, kind.keep, scratch, _HIDDEN, STRIP, _POSITIVE))
    if kind.send >= 0:
        store_strip(scratch, kind.sent + row * STRIP, _layer(parameters, kind.send, scratch, _HIDDEN, STRIP, _POSITIVE))
    return place


@inline_rule
def _think(parameters: Floats, kind: _Kind, scratch: Floats, places: Longs) -> None:
    """Lets each row hear from the others, and adds what it makes of that to its seat's sum."""
    run, offsets = kind.rows // kind.seats, 2 * kind.last_place + 1
    for seat in range(kind.seats):
        for row in range(seat * run, (seat + 1) * run):
            here = places[np.uint64(row)]
            if here == _ABSENT:
                continue
            heard = multiply_add(load_strip(scratch, kind.kept + row * STRIP), 1.0, load_strip(scratch, _CONTEXT))
            for owner in range(kind.seats if kind.send >= 0 else 0):
                gates = kind.gate + ((seat * kind.seats + owner) * offsets + kind.last_place - here) * STRIP
                for other in range(owner * run, (owner + 1) * run):
                    there = places[np.uint64(other)]
                    if there != _ABSENT:
                        sent = load_strip(scratch, kind.sent + other * STRIP)
                        heard = add_products(heard, load_strip(parameters, gates + there * STRIP), sent)
            store_strip(scratch, _HIDDEN, heard)
            thought, at = _layer(parameters, kind.think, scratch, _HIDDEN, STRIP, _POSITIVE), kind.sums + seat * STRIP
            total = multiply_add(load_strip(scratch, at), 1 / math.sqrt(run), where_positive(thought, thought))
            store_strip(scratch, at, total)


@Kernel
def _evaluate(network: _Network, scratch: Floats, places: Longs, observations: Floats, values: Floats) -> None:
    parameters, indices, head = network.parameters, network.indices, network.heads[0]
    for sample in range(len(observations)):
        observation = observations[sample]
        if _fetch(observation, indices, 0, head.rest, scratch, head.inputs) or sample == 0:
            store_strip(scratch, _CONTEXT, _layer(parameters, head.context, scratch, head.inputs, head.rest, _ANY))
        store_strip(scratch, _SUMS, load_strip(scratch, _CONTEXT))
        for index in range(_SUMS + STRIP, _SUMS + head.sums):
            scratch[np.uint64(index)] = 0
        for number in range(len(network.kinds)):
            kind = network.kinds[number]
            own_places, width = places[kind.first_row :], (kind.columns + STRIP - 1) // STRIP * STRIP
            for row in range(kind.rows):
                first, at = kind.first_index + row * kind.columns, kind.inputs + row * width
                if _fetch(observation, indices, first, kind.columns, scratch, at) or own_places[row] == _UNSEEN:
                    own_places[row] = _read_row(parameters, kind, scratch, row, at)
            _think(parameters, kind, scratch, own_places)
        store_strip(scratch, _HIDDEN, _layer(parameters, head.gather, scratch, _SUMS, head.sums, _POSITIVE))
        summary = _layer(parameters, head.judge, scratch, _HIDDEN, STRIP, _POSITIVE)
        for seat in range(values.shape[1]):
            weights = load_strip(parameters, head.values + seat * STRIP)
            values[sample, seat] = head.biases[seat] + dot(weights, where_positive(summary, summary))
