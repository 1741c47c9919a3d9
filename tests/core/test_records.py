"""Records, and the small structures built on them."""

from typing import Annotated

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from freaks_env import Layout, Part
from freaks_env.core import intrinsics, legal
from freaks_env.core.compiler import Kernel
from freaks_env.core.records import Bytes, Floats, Record, dtype_of, new_records


class Hand(Record):
    open: bool
    cards: Annotated[Bytes, 2, 3]


class Seat(Hand):
    coins: int
    luck: float
    spare: Hand
    odds: Annotated[Floats, 4]


def test_a_records_dtype_follows_its_annotations():
    dtype = dtype_of(Seat)
    assert dtype.names == ("open", "cards", "coins", "luck", "spare", "odds")
    assert [dtype[name] for name in dtype.names] == ["?", ("i1", (2, 3)), "i8", "f8", dtype_of(Hand), ("f4", (4,))]
    assert dtype.fields["coins"][1] == 8


def test_fields_are_attributes_that_write_through():
    seats = new_records(Seat, 2)
    seats[1].coins, seats[1].spare.cards[1, 2] = 7, 5
    assert seats["coins"].tolist() == [0, 7]
    assert seats["spare"]["cards"].sum(axis=(1, 2)).tolist() == [0, 5]


@pytest.mark.parametrize("name", ["size", "base", "shape", "flags"])
def test_a_field_that_numpy_would_hide_is_refused(name):
    with pytest.raises(TypeError, match=rf"Deck\.{name} would be hidden"):
        dtype_of(type("Deck", (Record,), {"__annotations__": {name: int}}))


def measure_bits(bits, out):
    out[0], out[1] = intrinsics.count_bits(bits[0]), intrinsics.lowest_bit(bits[0])
    out[2], out[3] = intrinsics.highest_bit(bits[0]), intrinsics.without_lowest_bit(bits[0])


compiled_measure_bits = Kernel(measure_bits)


@given(st.sets(st.integers(0, 63), min_size=1))
@example({63})
@example(set(range(64)))
def test_bit_instructions_mean_the_same_compiled_and_plain(members):
    bits, rest = np.array([sum(1 << bit for bit in each) for each in (members, members - {min(members)})], "u8")
    for function in (measure_bits, compiled_measure_bits):
        out = np.zeros(4, np.int64)
        function(np.array([bits]).view(np.int64), out)
        assert out.tolist() == [len(members), min(members), max(members), rest.view(np.int64)]


@given(
    st.sets(st.integers(0, legal.MAX_ACTIONS - 1)), st.integers(0, legal.MAX_ACTIONS - 63), st.integers(0, 2**63 - 1)
)
@example({63, 64, 255}, 63, 2**63 - 1)
def test_legal_actions_behave_as_a_set(actions, first, run):
    allowed = new_records(legal.Legal, 1)[0]
    for action in actions:
        legal.allow(allowed, action)
    legal.allow_if(allowed, 0, False)
    legal.allow_each(allowed, first, run)
    wanted = sorted(actions | {first + bit for bit in range(63) if run >> bit & 1})
    assert [action for action in range(legal.MAX_ACTIONS) if legal.is_allowed(allowed, action)] == wanted
    assert legal.count_allowed(allowed) == len(wanted)
    assert [legal.nth_allowed(allowed, index) for index in range(len(wanted) + 1)] == [*wanted, legal.NO_CHOICE]


def test_a_layout_tiles_the_observation():
    layout = Layout([Part("grid", (2, 3), ""), Part("debt", (1,), "", low=-5, high=0)])
    assert (layout.size, layout["debt"].slice) == (7, slice(6, 7))
    assert [bound.tolist() for bound in layout.bounds()] == [[0] * 6 + [-5], [1] * 6 + [0]]
    parts = layout.split(np.arange(14.0).reshape(2, 7))
    assert parts["grid"][1].tolist() == [[7, 8, 9], [10, 11, 12]]
    assert parts["debt"].tolist() == [[6], [13]]
