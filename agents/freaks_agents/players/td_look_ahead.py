"""Finds the best line of a turn: the one whose afterstates have the best shaped reward plus the network's value.

Every line is played in the same sampled worlds with the same dice, and is worth its mean over them. So no maximum is
taken within one sample, where it would know a secret or the dice to come.
"""

import math
import threading
from functools import cache
from typing import NamedTuple

import numpy as np

from freaks_agents.games import Reach, tuning_of
from freaks_agents.networks.reference_compiled import Judge
from freaks_agents.networks.standings import rewards_for, standings
from freaks_agents.players.td_lines import (
    MAX_DEPTH,
    MAX_NODES,
    NOBODY,
    SPARE,
    Node,
    Tree,
    Work,
    list_lines,
    observe,
    paid,
    step,
)
from freaks_env import CHANCE, Batch
from freaks_env.compiled import AnyGameKernel, call, copy_record, link
from freaks_env.core import (
    PLAYING,
    AnyGame,
    Doubles,
    Floats,
    Kernel,
    Longs,
    Records,
    Table,
    derive_seed,
    inline_rule,
    is_allowed,
    new_records,
    rule,
    uniform,
)

NO_ACTION = -1
_LEAVES_AT_ONCE = 512
_FEW_WORLDS = 16  # serve in turn where no choice is about a secret: a world costs more than a throw of the dice
_SEEN = 8191  # a prime
_GRID = 64
_SPREAD = (math.sqrt(5) - 1) / 2, math.sqrt(2) - 1  # multiples of these fill a square evenly, however many are taken


class Found(NamedTuple):
    """What a look-ahead found, with a row for each game.

    Attributes:
        plans: The decider's own actions along the chosen line, up to any reply, and then `NO_ACTION`.
        totals: By absolute seat, the reward to expect for the whole game if the best line is played.
    """

    plans: Longs
    totals: Doubles


class Lines(NamedTuple):
    """The best few lines of each game, best first. No two of them end alike.

    Attributes:
        plans: Of shape `(games, lines, MAX_DEPTH)`, as in `Found`. Where there are fewer lines, all is `NO_ACTION`.
        worth: To the decider, in reward; or minus infinity.
    """

    plans: Longs
    worth: Doubles


@Kernel
def _sort_dice(tables: Records, dice: Longs) -> None:
    missing, tried = len(dice), 0
    while missing:
        tried += 1
        tables[0].stream = stream = derive_seed(tried, 0, 0)
        cell = int(_GRID * uniform(tables[0])) * _GRID + int(_GRID * uniform(tables[0]))
        missing -= int(dice[cell] == 0)
        dice[cell] = stream


@cache
def stratified_dice() -> Longs:
    """A random stream for each cell of a grid, by where its first two numbers fall. Few samples then cover a draw."""
    dice = np.zeros(_GRID**2, np.int64)
    _sort_dice(new_records(Table, 1), dice)
    return dice


@inline_rule
def spread_dice(dice: Longs, seed: int, across: float, down: float) -> int:
    """The stream of `stratified_dice` that lies so far from a seed's own place, on a unit square that wraps."""
    column = int((seed & 0xFFFF) / 0x10000 * _GRID + across * _GRID) % _GRID
    return int(dice[column * _GRID + int((seed >> 16 & 0xFFFF) / 0x10000 * _GRID + down * _GRID) % _GRID])


@rule
def _sample_worlds(work: Work, states: Records, row: int, count: int) -> None:
    """The true state is read here alone, and its secrets are replaced at once."""
    tree, table = work.trees[0], work.tables[0]
    for world in range(tree.worlds, count):
        table.stream = stream = derive_seed(tree.seed, world, 0)
        copy_record(work.worlds, world, states, row)
        call(work.links[0].redraw_secrets, (work.worlds[world], work.setups[0], table, tree.seat))
        tree.has_secrets, tree.worlds = table.stream != stream, world + 1


@rule
def _play_line(work: Work, index: int, sample: int) -> None:
    """Leaves a line's afterstate in the spare state. Where this world parts from the tree, the line ends early."""
    tree, table, state, depth = work.trees[0], work.tables[0], work.states[SPARE], work.nodes[index].depth
    if tree.has_secrets:
        copy_record(work.states, SPARE, work.worlds, sample if tree.has_revealed else sample % _FEW_WORLDS)
    else:  # all worlds are one, up to the last step
        copy_record(work.states, SPARE, work.states, 2 * (work.nodes[index].parent - tree.first))
        depth = 1
    for place in range(depth - 1, -1, -1):
        tree.path[place], index = index, work.nodes[index].parent
    table.stream = spread_dice(work.dice, tree.seed, sample * _SPREAD[0], sample * _SPREAD[1])
    for place in range(depth):
        node = work.nodes[tree.path[place]]
        if place and (state.decider != work.nodes[node.parent].decider or not is_allowed(tree.next_legal, node.action)):
            return
        if step(work.links[0], state, work.setups[0], table, tree, node.action):
            return


@rule
def _back_up(nodes: Records, first: int, end: int, seats: int, noise: float) -> None:
    """Gives each node the worth of its best line: best for whoever decides there."""
    seat = nodes[first].decider
    for index in range(first, end):
        node = nodes[index]
        gumbel = -math.log(-math.log(node.noise)) if noise and node.noise else 0.0
        node.best, node.bonus = NOBODY, noise * gumbel - node.cost
    for index in range(end - 1, first, -1):
        node, parent = nodes[index], nodes[nodes[index].parent]
        gain = node.worth[parent.decider] - parent.worth[parent.decider]
        gain += node.bonus - parent.bonus if parent.decider == seat else 0.0
        if node.is_in and (parent.best == NOBODY or gain >= 0):
            parent.best, parent.bonus = index, node.bonus
            for other in range(seats):
                parent.worth[other] = node.worth[other]


@rule
def _screen(work: Work, keep: int) -> int:
    """Keeps so many lines, and any that tie: those that lose least by the seat's own choices. Returns their number."""
    tree, nodes, regrets, count = work.trees[0], work.nodes, work.regrets, 0
    _back_up(nodes, tree.first, tree.end, work.setups[0].num_players, 0.0)
    for index in range(tree.first + 1, tree.end):
        node, parent = nodes[index], nodes[nodes[index].parent]
        loss = (parent.worth[tree.seat] - node.worth[tree.seat]) + parent.bonus - node.bonus
        node.regret = parent.regret + (max(loss, 0.0) if parent.decider == tree.seat and parent.best != index else 0.0)
        if node.is_in and node.decider == NOBODY:
            at, count = count, count + 1
            while at and regrets[at - 1] > node.regret:
                regrets[at], at = regrets[at - 1], at - 1
            regrets[at] = node.regret
    most, count = regrets[min(keep, count) - 1], 0
    for index in range(tree.first + 1, tree.end):
        node = nodes[index]
        node.is_in = node.is_in and node.regret <= most
        count += int(node.is_in and node.decider == NOBODY)
    return count


@rule
def _shortlist(work: Work, states: Records, row: int) -> int:
    """Averages each line's shaped reward. While they are too many, the worse half goes as the samples double."""
    tree, setup, lines = work.trees[0], work.setups[0], 0
    for index in range(tree.first, tree.end):
        node = work.nodes[index]
        node.is_in, node.regret, node.noise, lines = True, 0.0, 0.0, lines + int(node.decider == NOBODY)
        for seat in range(setup.num_players):
            node.paid[seat] = 0.0
    taken, goal = 0, min(tree.samples, max(2, tree.samples // 8))
    while taken < tree.samples:
        _sample_worlds(work, states, row, goal if tree.has_revealed else min(goal, _FEW_WORLDS))
        for index in range(tree.first + 1, tree.end):
            node = work.nodes[index]
            if node.is_in and node.decider == NOBODY:
                for sample in range(taken, goal):
                    _play_line(work, index, sample)
                    for seat in range(1, setup.num_players):
                        reward = paid(work.links[0], work.states[SPARE], setup, tree, seat)
                        node.paid[seat] += reward
                        node.paid[0] -= reward  # rewards sum to 0
                for seat in range(setup.num_players):
                    node.worth[seat] = node.paid[seat] / goal
        if lines > tree.shortlist and tree.is_shaped:
            lines = _screen(work, tree.shortlist if goal == tree.samples else max(tree.shortlist, lines // 2))
        taken, goal = goal, min(2 * goal, tree.samples)
    return lines


@rule
def _write_leaves(work: Work, samples: int) -> None:
    tree = work.trees[0]
    for index in range(tree.first + 1, tree.end):
        node = work.nodes[index]
        for sample in range(samples if node.is_in and node.decider == NOBODY else 0):
            _play_line(work, index, sample)
            if work.states[SPARE].status == PLAYING:
                work.digests[tree.observations] = digest = observe(work, work.states[SPARE])
                at = work.seen[digest % _SEEN]
                if at > tree.observations or work.digests[at] != digest:
                    work.seen[digest % _SEEN] = at = tree.observations
                leaf = work.leaves[tree.leaves]
                leaf[0], leaf[1], leaf[2] = index, at, samples
                tree.leaves, tree.observations = tree.leaves + 1, tree.observations + int(at == tree.observations)
                # Lines that end alike get the same noise, which then gives no reason to take the longer one.
                node.noise = (derive_seed(tree.seed, digest, 2) >> 11 | 1) / 2.0**52


@AnyGameKernel
def _grow(work: Work, states: Records, roots: Longs) -> int:
    """Grows a tree for each state until there are enough leaves, and returns how many. `roots` gets their bounds."""
    tree = work.trees[0]
    tree.end = tree.leaves = tree.observations = roots[0] = 0
    for row in range(len(states)):
        if tree.observations > _LEAVES_AT_ONCE or tree.leaves > MAX_NODES or tree.end > MAX_NODES:
            return row
        tree.first, tree.seat, tree.worlds = tree.end, states[row].decider, 0
        tree.seed = derive_seed(tree.key, states[row].turns, row if tree.key else 0)
        _sample_worlds(work, states, row, 2)
        list_lines(work)
        _write_leaves(work, min(tree.judged, tree.samples, MAX_NODES // _shortlist(work, states, row)))
        roots[row + 1] = tree.end
    return len(states)


@Kernel
def _choose(nodes: Records, leaves: Longs, values: Floats, roots: Longs, noise: float, found: Found) -> None:
    seats, leaf = values.shape[1], 0
    for row in range(len(roots) - 1):
        first, end, seat = roots[row], roots[row + 1], nodes[roots[row]].decider
        while leaf < len(leaves) and leaves[leaf, 0] < end:
            judged, level = values[leaves[leaf, 1]], 0.0
            for places in range(seats):
                level += judged[places] / seats  # rewards sum to 0, so values should
            for places in range(seats):
                nodes[leaves[leaf, 0]].worth[(seat + places) % seats] += (judged[places] - level) / leaves[leaf, 2]
            leaf += 1
        _back_up(nodes, first, end, seats, 0.0)
        for other in range(seats):
            found.totals[row, other] = nodes[first].worth[other]
        _back_up(nodes, first, end, seats, noise)
        index = first
        while nodes[index].decider == seat:
            index = nodes[index].best
            found.plans[row, nodes[index].depth - 1] = nodes[index].action


@Kernel
def _rank(nodes: Records, roots: Longs, lines: Lines) -> None:
    """Follows `_choose`. A line is cut where the seat's own choices end, and is worth the reply that is expected."""
    for row in range(len(roots) - 1):
        first, end, seat = roots[row], roots[row + 1], nodes[roots[row]].decider
        for index in range(first + 1, end):
            nodes[index].is_in &= nodes[nodes[index].parent].is_in and nodes[nodes[index].parent].decider == seat
        for place in range(lines.worth.shape[1]):
            best = first
            for index in range(first + 1, end):
                node = nodes[index]
                if node.is_in and node.decider != seat and node.worth[seat] - node.cost > lines.worth[row, place]:
                    best, lines.worth[row, place] = index, node.worth[seat] - node.cost
            if best == first:
                break
            for index in range(first + 1, end):
                is_alike = nodes[index].noise == nodes[best].noise != 0
                nodes[index].is_in &= index != best and not is_alike
            while best != first:
                lines.plans[row, place, nodes[best].depth - 1], best = nodes[best].action, nodes[best].parent


class LookAhead:
    """Looks to the end of the decider's turn, from what that seat knows. It pickles as its arguments.

    Args:
        game: With the kinds of observation and of reward that the network knows.
        reach: How much to look at.
    """

    def __init__(self, game: AnyGame, reach: Reach) -> None:
        self._game, self._reach, self._overlooked = game, reach, tuning_of(game).overlooked
        trees, layout, most = new_records(Tree, 1), game.layout, _LEAVES_AT_ONCE + MAX_NODES + 1
        trees["is_shaped"] = game.options.reward_mode == "shaped"
        trees["action_cost"] = tuning_of(game).td_action_cost
        for name, value in reach._asdict().items():
            trees[name] = value
        observations = np.zeros((most, layout.size), np.float32)
        self._lock = threading.Lock()  # copies of an agent share the scratch space
        self._work = Work(
            links=link(game, "list_actions", "apply", "observe", "redraw_secrets", "likely_share"),
            setups=game.setups,
            tables=new_records(Table, 1),
            trees=trees,
            nodes=new_records(Node, 2 * MAX_NODES),
            states=new_records(game.state_type, SPARE + 1),
            worlds=new_records(game.state_type, max(2, reach.samples)),
            dice=stratified_dice(),
            draws=layout.indices(name for name, part in layout.items() if part.is_draw),
            observations=observations,
            words=observations.view(np.uint32),
            factors=np.random.default_rng(0).integers(2**32, size=layout.size, dtype=np.uint32),
            digests=np.zeros(most, np.int64),
            seen=np.zeros(_SEEN, np.int64),
            leaves=np.zeros((2 * MAX_NODES, 3), np.int64),
            regrets=np.zeros(MAX_NODES),
        )

    def __reduce__(self) -> tuple[type["LookAhead"], tuple[AnyGame, Reach]]:
        return type(self), (self._game, self._reach)

    def afterstates(self, batch: Batch, rows: Longs, seats: Longs) -> Floats:
        """What these seats see of these games, as the network is shown a leaf."""
        observations = batch.observe(seats, rows, kind=self._game.options.observation)
        observations[:, self._work.draws] = 0
        return observations

    def search(
        self, batch: Batch, rows: Longs, judge: Judge, rng: np.random.Generator | None = None, noise: float = 0.0
    ) -> Found:
        """The best line in each of these games. One that is over, or waits for a draw, gets action 0 and its standings.

        Args:
            batch: Holds the games. It must have this game's rules and table.
            rows: Which of them, from `batch.checked_rows`.
            judge: The network.
            rng: Draws the samples. Without it they depend on the turn's number alone, so that a line which was chosen
                is found again at each of its steps.
            noise: The scale of Gumbel noise on the lines' values.
        """
        is_asked = (batch.states["status"][rows] == PLAYING) & (batch.latest.current_player[rows] != CHANCE)
        if is_asked.all():
            return self._search(batch, rows, judge, rng, noise)
        found = Found(np.full((len(rows), MAX_DEPTH), NO_ACTION), rewards_for(batch.game, standings(batch, rows)))
        found.plans[:, 0] = 0
        found.plans[is_asked], found.totals[is_asked] = self._search(batch, rows[is_asked], judge, rng, noise)
        return found

    def lines(self, batch: Batch, rows: Longs, judge: Judge, most: int) -> Lines:
        """Up to so many of the best lines in each of these games, in which a player must be asked."""
        lines = Lines(np.full((len(rows), most, MAX_DEPTH), NO_ACTION), np.full((len(rows), most), -np.inf))
        self._search(batch, rows, judge, None, 0.0, lines)
        return lines

    def _search(
        self,
        batch: Batch,
        rows: Longs,
        judge: Judge,
        rng: np.random.Generator | None,
        noise: float,
        lines: Lines | None = None,
    ) -> Found:
        states, work = batch.states[rows], self._work._replace(setups=batch.game.setups)
        for field in self._overlooked:
            states[field] = 0
        found = Found(np.full((len(rows), MAX_DEPTH), NO_ACTION), np.zeros((len(rows), batch.num_players)))
        roots, done, tree = np.zeros(len(rows) + 1, np.int64), 0, work.trees[0]
        with self._lock:
            while done < len(rows):
                tree["key"] = 0 if rng is None else rng.integers(1, 2**62)
                count = _grow(work, states[done:], roots)
                values = np.ascontiguousarray(judge(work.observations[: tree["observations"]]), np.float32)
                part = Found(found.plans[done:], found.totals[done:])
                _choose(work.nodes, work.leaves[: tree["leaves"]], values, roots[: count + 1], float(noise), part)
                if lines:
                    _rank(work.nodes, roots[: count + 1], Lines(lines.plans[done:], lines.worth[done:]))
                done += count
        return found
