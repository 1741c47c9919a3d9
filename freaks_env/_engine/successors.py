"""The positions that can follow an action, with their probabilities."""

from typing import Annotated, NamedTuple

from freaks_env._engine.any_game import call_until_stopped
from freaks_env._engine.arrays import DICE, SECRETS, Arrays, Slot
from freaks_env._engine.explicit import supply, total_weight, weight_of
from freaks_env._engine.stepping import MAX_STEPS_UNASKED, is_a_choice, pay, report_end, write_outputs
from freaks_env.compiled import AnyGameKernel, Links, call, copy_record
from freaks_env.core.compiler import inline_rule, rule
from freaks_env.core.draws import DrawRecord
from freaks_env.core.legal import Legal, clear, nth_allowed
from freaks_env.core.records import Doubles, Flags, Ints, Longs, Record, Records
from freaks_env.core.state import PLAYING, BaseSetup, BaseState
from freaks_env.core.streams import derive_seed
from freaks_env.core.table import MAX_SCRIPTED_DICE, Table

TOO_MANY = -1
_HASH_FACTOR = 0x5851F42D4C957F2D


class Successors(NamedTuple):
    """What `Batch.copy_successors` wrote. The first two have an entry for each row that it filled, from row 0 on.

    Attributes:
        origins: Which of the given actions led there, as an index; int64, rising.
        probabilities: Those of one action add up to 1; float64.
        is_exact: For each action, whether every outcome is listed with its true odds. Otherwise they are a sample, of
            the secrets or of the dice too, and an expectation over them is unbiased.
    """

    origins: Longs
    probabilities: Doubles
    is_exact: Flags


class Branch(Record):
    """An outcome that is yet to be followed: of the draw at this depth, after those in `Search.path`."""

    depth: int
    outcome: int
    probability: float


class Search(Record):
    most: int  # successors of one action
    seed: int
    first: int  # the target's first row for the action in hand
    filled: int  # the target's rows so far
    path: Annotated[Ints, MAX_SCRIPTED_DICE]


class Work(NamedTuple):
    """The scratch space, and the results beside the target's own arrays."""

    searches: Records
    worlds: Records  # one state
    branches: Records
    words: Longs  # the target's states, as a row of integers each
    hashes: Longs
    origins: Longs
    probabilities: Doubles
    is_exact: Flags


@rule
def play_to_decision(links: Links, state: BaseState, setup: BaseSetup, table: Table, legal: Legal, action: int) -> bool:
    """Plays up to the next decision or the end, and says so; or stops at a draw that the table cannot give."""
    for _ in range(MAX_STEPS_UNASKED):
        call_until_stopped(links.apply, (state, setup, table, action), table.has_stopped)
        clear(legal)
        if table.has_stopped[0] or state.status != PLAYING:
            break
        call(links.list_actions, (state, setup, legal))
        if is_a_choice(legal):
            break
        action = nth_allowed(legal, 0)
    return not table.has_stopped[0]


@rule
def _keep(work: Work, probability: float) -> None:
    """Keeps the position in the target's next row, or adds its probability to an equal one."""
    search = work.searches[0]
    row, digest, is_new = search.filled, 0, True
    for word in range(work.words.shape[1]):
        digest = (digest ^ digest >> 29 ^ work.words[row, word]) * _HASH_FACTOR
    for earlier in range(search.first, row):
        if is_new and work.hashes[earlier] == digest:
            work.probabilities[earlier] += probability
            is_new = False
    if is_new:
        work.hashes[row], work.probabilities[row] = digest, probability
        search.filled += 1


@inline_rule
def add_branches(branches: Records, waiting: int, room: int, draw: DrawRecord, depth: int, probability: float) -> int:
    """Puts each outcome of a draw on the stack, with the first on top. Returns its new height, or `TOO_MANY`."""
    if draw.end == 0:  # its outcomes cannot be listed
        return TOO_MANY
    total = total_weight(draw)
    for outcome in range(draw.end - 1, draw.first - 1, -1):
        if weight_of(draw, outcome):
            if waiting == room:
                return TOO_MANY
            branch, waiting = branches[waiting], waiting + 1
            branch.depth, branch.outcome = depth, outcome
            branch.probability = probability * weight_of(draw, outcome) / total
    return waiting


@rule
def _list_all(links: Links, target: Arrays, work: Work, action: int, room: int, weight: float) -> int:
    """Follows every outcome in the world, depth first. Returns how many ends there are, or `TOO_MANY` for the room."""
    search, setup, table = work.searches[0], target.setups[0], target.tables[0]
    waiting, ends, depth, probability = 0, 0, 0, weight
    while True:
        copy_record(target.states, search.filled, work.worlds, 0)
        supply(table, search.path, depth)
        if play_to_decision(links, target.states[search.filled], setup, table, target.legal[search.filled], action):
            ends += 1
            if weight:
                _keep(work, probability)
        else:
            waiting = add_branches(work.branches, waiting, room - ends, table.draw, depth, probability)
            if waiting == TOO_MANY or depth == MAX_SCRIPTED_DICE:
                return TOO_MANY
        if waiting == 0:
            return ends
        waiting -= 1
        branch = work.branches[waiting]
        search.path[branch.depth], depth, probability = branch.outcome, branch.depth + 1, branch.probability


@rule
def _sample_world(links: Links, target: Arrays, work: Work, source: Arrays, row: int) -> bool:
    """The true state is read here alone, and its secrets are replaced at once. Returns whether it had any."""
    search, table = work.searches[0], target.tables[0]
    search.seed = table.stream = derive_seed(search.seed, SECRETS, 0)
    table.scripted = table.has_stopped[0] = 0
    copy_record(work.worlds, 0, source.states, row)
    call(links.redraw_secrets, (work.worlds[0], target.setups[0], table, work.worlds[0].decider))
    return bool(table.stream != search.seed)


@rule
def _sample_one(links: Links, target: Arrays, work: Work, action: int, weight: float) -> None:
    search, table = work.searches[0], target.tables[0]
    search.seed = table.stream = derive_seed(search.seed, DICE, 0)
    table.scripted = table.has_stopped[0] = 0
    copy_record(target.states, search.filled, work.worlds, 0)
    play_to_decision(links, target.states[search.filled], target.setups[0], table, target.legal[search.filled], action)
    _keep(work, weight)


@inline_rule
def _follow(links: Links, target: Arrays, work: Work, source: Arrays, row: int, action: int) -> bool:
    """Fills in one action's successors, and returns whether they are exact.

    A first world only counts the ends, so that how many worlds are used does not depend on those that are.
    """
    most = work.searches[0].most
    has_secrets = _sample_world(links, target, work, source, row)
    ends = _list_all(links, target, work, action, most, 0.0)
    if ends != TOO_MANY and not has_secrets:
        _list_all(links, target, work, action, most, 1.0)
        return True
    worlds = most if ends == TOO_MANY else most // ends
    room = most // worlds
    for _ in range(worlds):
        _sample_world(links, target, work, source, row)
        if room > 1 and _list_all(links, target, work, action, room, 0.0) != TOO_MANY:
            _list_all(links, target, work, action, room, 1 / worlds)
        else:
            for _ in range(room):
                _sample_one(links, target, work, action, 1 / (worlds * room))
    return False


@rule
def _take_up(links: Links, target: Arrays, original: Slot, row: int, seed: int) -> None:
    setup, settings, state, slot = target.setups[0], target.settings[0], target.states[row], target.slots[row]
    slot.seed = slot.stream = seed
    for seat in range(setup.num_players):
        slot.paid[seat], target.rewards[row, seat] = original.paid[seat] if settings.shaped else 0.0, 0
    if settings.shaped or state.status != PLAYING:
        pay(links, state, setup, slot, target.rewards[row])
    target.terminated[row] = target.truncated[row] = False
    if state.status != PLAYING:
        report_end(target, row)
    target.game_ids[row] += len(target.rows)
    write_outputs(links, target, row)


@AnyGameKernel
def fill(links: Records, target: Arrays, source: Arrays, work: Work, rows: Longs, actions: Longs) -> int:
    """Writes the successors into the target, which has room for `most` of each action. Returns their number."""
    search, seed = work.searches[0], work.searches[0].seed
    for index in range(len(rows)):
        search.first, search.seed = search.filled, derive_seed(seed, SECRETS, index)
        work.is_exact[index] = _follow(links[0], target, work, source, rows[index], actions[index])
        end = search.filled + (index == len(rows) - 1 and search.filled < len(target.rows))  # and the scratch row
        for row in range(search.first, end):
            work.origins[row], dice = index, derive_seed(search.seed, DICE, 1 + row - search.first)
            _take_up(links[0], target, source.slots[rows[index]], row, dice)
    target.tables[0].scripted = target.tables[0].has_stopped[0] = 0
    return int(search.filled)
