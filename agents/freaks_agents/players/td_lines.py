"""Lists the ways to play out a turn, as a tree of *lines*.

A line goes on only through steps that draw nothing and reveal nothing. It ends at the first that does, at the end of
the turn, or where the turn is left to others: one other seat's reply, such as its answer to an offer, is followed.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freaks_env.compiled import Links, call, call_for_float, copy_record
from freaks_env.core import (
    MAX_ACTIONS,
    MAX_PLAYERS,
    PLAYING,
    BaseSetup,
    BaseState,
    Doubles,
    Floats,
    Legal,
    Longs,
    Record,
    Records,
    Table,
    allow,
    clear,
    count_allowed,
    derive_seed,
    inline_rule,
    is_allowed,
    nth_allowed,
    reward_for,
    rule,
)
from freaks_env.outcomes import is_a_choice

MAX_NODES = 2048  # in one tree
MAX_DEPTH = 24  # actions in a line, counting those that are played without asking
NOBODY = -1  # decides at the end of a line
_UNFINISHED = 10.0  # comes off a line that outgrew the tree, which could otherwise put off a loss for ever
_TIE = 1e-9  # shaped rewards that are closer than this differ by rounding


class Node(Record):
    """A position in a tree. Its children come after it, and side by side."""

    parent: int
    action: int  # that leads here from the parent
    depth: int  # the decisions that lead here
    decider: int
    room: int  # for lines below it
    actions: int  # that lead here, asked or not
    cost: float  # of the root's seat's own
    is_in: bool  # it has not been screened out
    regret: float
    best: int  # of its children
    bonus: float  # what the root's seat likes or dislikes in a line, beside its value
    noise: float  # uniform, and fixed by where a line ends; or 0 if the network does not judge it
    paid: Annotated[Doubles, MAX_PLAYERS]  # a line's shaped reward, summed over the samples
    worth: Annotated[Doubles, MAX_PLAYERS]  # by seat: what a line is worth, or the best one from here


class Tree(Record):
    """The settings, which are those of `Reach`, and the tree in hand."""

    lines: int
    samples: int
    shortlist: int
    judged: int
    action_cost: float
    is_shaped: bool
    key: int  # of all samples
    seat: int
    seed: int
    has_secrets: bool
    has_revealed: bool  # one of its steps shows a secret
    worlds: int  # sampled so far
    first: int  # of its nodes
    end: int
    leaves: int  # for the network, of this tree and those before it
    played: int  # actions in the last step
    observations: int  # likewise; leaves that look alike share one
    legal: Legal
    legal_in_twin: Legal
    next_legal: Legal
    scores: Annotated[Doubles, MAX_ACTIONS]
    path: Annotated[Longs, MAX_DEPTH]


class Work(NamedTuple):
    """All that the compiled look-ahead reads and writes."""

    links: Records
    setups: Records
    tables: Records
    trees: Records
    nodes: Records
    states: Records  # two for each node of the tree in hand, in the first two worlds; and one to play in
    worlds: Records
    dice: Longs
    draws: Longs  # the numbers of an observation that an afterstate lacks
    observations: Floats
    words: NDArray[np.uint32]  # the same memory
    factors: NDArray[np.uint32]
    digests: Longs  # of the observations
    seen: Longs  # by a digest's remainder, the last observation that had it
    leaves: Longs  # a row for each: its node, its observation, and how many the node has
    regrets: Doubles


SPARE = 2 * MAX_NODES  # among the states


@rule
def step(links: Links, state: BaseState, setup: BaseSetup, table: Table, tree: Tree, action: int) -> bool:
    """Plays on to the next decision, whose actions are left in `tree.next_legal`, and says whether dice were used."""
    stream, legal, tree.played = table.stream, tree.next_legal, 0
    while True:
        call(links.apply, (state, setup, table, action))
        clear(legal)
        tree.played += 1
        if state.status != PLAYING:
            break
        call(links.list_actions, (state, setup, legal))
        if is_a_choice(legal):
            break
        action = nth_allowed(legal, 0)
    return table.stream != stream


@inline_rule
def paid(links: Links, state: BaseState, setup: BaseSetup, tree: Tree, seat: int) -> float:
    """A seat's reward for the whole game so far."""
    if tree.is_shaped or state.status != PLAYING:
        return reward_for(setup, call_for_float(links.likely_share, (state, setup, seat)))
    return 0.0


@rule
def observe(work: Work, state: BaseState) -> int:
    """Writes what the root's seat sees of an afterstate into the next free observation, and returns a digest of it."""
    tree = work.trees[0]
    out, words, digest = work.observations[tree.observations], work.words[tree.observations], np.uint64(0)
    for index in range(len(out)):
        out[index] = 0
    call(work.links[0].observe, (state, work.setups[0], tree.seat, out))
    for index in range(len(work.draws)):
        out[work.draws[index]] = 0
    for index in range(len(words)):
        digest += np.uint64(words[index]) * np.uint64(work.factors[index])
    return int(np.int64(digest >> np.uint64(1)))


@inline_rule
def _list_actions(work: Work, at: int, legal: Legal) -> None:
    clear(legal)
    call(work.links[0].list_actions, (work.states[at], work.setups[0], legal))


@inline_rule
def _play(work: Work, source: int, target: int, action: int) -> bool:
    copy_record(work.states, target, work.states, source)
    return step(work.links[0], work.states[target], work.setups[0], work.tables[0], work.trees[0], action)


@inline_rule
def _goes_on(tree: Tree, root: BaseState, state: BaseState, mover: int) -> bool:
    if state.status != PLAYING or state.turns != root.turns or state.turn_player != root.turn_player:
        return False
    return state.decider == tree.seat or (root.turn_player == tree.seat and mover in (tree.seat, state.decider))


@rule
def _narrow(work: Work, here: int, room: int) -> None:
    """Keeps the legal actions that leave the decider the best shaped reward, counting nothing that a draw brings.

    Among equals, those that end the line come first, and then an order that is the same throughout the turn. With
    room for one line only, a choice among few comes before a choice among many.
    """
    tree, links, setup, seat = work.trees[0], work.links[0], work.setups[0], work.states[here].decider
    before = paid(links, work.states[here], setup, tree, seat)
    for action in range(MAX_ACTIONS):
        tree.scores[action] = -math.inf
    for nth in range(count_allowed(tree.legal)):
        action = nth_allowed(tree.legal, nth)
        has_drawn, after = _play(work, here, SPARE, action), work.states[SPARE]
        ends = has_drawn or not _goes_on(tree, work.states[0], after, seat)
        score = before if has_drawn else paid(links, after, setup, tree, seat)
        rank = 0 if ends else count_allowed(tree.next_legal) if room == 1 else 1
        tree.scores[action] = score - _TIE * (rank + derive_seed(tree.seed, action, 1) / 2.0**63)
    last = nth_allowed(tree.legal, count_allowed(tree.legal) - 1)
    clear(tree.legal)
    for _ in range(room):
        best = last
        for action in range(last):
            best = action if tree.scores[action] > tree.scores[best] else best
        allow(tree.legal, best)
        tree.scores[best] = -math.inf


@rule
def _reveals(work: Work, here: int, there: int, action: int) -> bool:
    """Whether a step looks different to the root's seat in the second world, or cannot be played there."""
    if not is_allowed(work.trees[0].legal_in_twin, action) or _play(work, here + 1, there + 1, action):
        return True
    one, other = work.states[there], work.states[there + 1]
    return bool(other.status != PLAYING or one.decider != other.decider or observe(work, one) != observe(work, other))


@rule
def _expand(work: Work, index: int) -> None:
    """Gives a node its children, and shares its room among those whose lines go on."""
    tree, node = work.trees[0], work.nodes[index]
    here, first = 2 * (index - tree.first), tree.end
    _list_actions(work, here, tree.legal)
    # Every action is tried at the root, and every reply that another seat can begin with.
    is_whole = index == tree.first or work.nodes[node.parent].decider == tree.seat != node.decider
    if not is_whole and count_allowed(tree.legal) > node.room:
        _narrow(work, here, node.room)
    count, going_on, has_revealed = count_allowed(tree.legal), 0, False
    if node.actions >= MAX_DEPTH or first + count > tree.first + MAX_NODES:
        node.decider, node.cost = NOBODY, node.cost + _UNFINISHED
        return
    if tree.has_secrets:
        _list_actions(work, here + 1, tree.legal_in_twin)
    for nth in range(count):
        child, there = work.nodes[first + nth], 2 * (first + nth - tree.first)
        child.parent, child.action, child.depth = index, nth_allowed(tree.legal, nth), node.depth + 1
        child.decider, has_drawn, played = NOBODY, _play(work, here, there, child.action), 1
        if not has_drawn and _goes_on(tree, work.states[0], work.states[there], node.decider):
            child.decider, going_on, played = work.states[there].decider, going_on + 1, tree.played
            has_revealed = has_revealed or (tree.has_secrets and _reveals(work, here, there, child.action))
        child.actions = node.actions + played
        child.cost = node.cost + tree.action_cost * played * (node.decider == tree.seat)
    tree.end, tree.has_revealed = tree.end + count, tree.has_revealed or has_revealed
    for nth in range(count):
        child = work.nodes[first + nth]
        child.room = max(1, (node.room - count + going_on) // max(1, going_on))
        # Two worlds may agree by chance, as on a letter that neither word has. One step that reveals ends them all.
        if has_revealed:
            child.decider = NOBODY


@rule
def list_lines(work: Work) -> None:
    """Grows the tree in hand from its first two worlds."""
    tree = work.trees[0]
    root, index = work.nodes[tree.first], tree.first
    root.depth, root.decider, root.room, tree.end = 0, tree.seat, tree.lines, tree.first + 1
    tree.has_revealed, root.actions, root.cost = False, 0, 0.0
    copy_record(work.states, 0, work.worlds, 0)
    copy_record(work.states, 1, work.worlds, 1)
    while index < tree.end:
        if work.nodes[index].decider != NOBODY:
            _expand(work, index)
        index += 1
