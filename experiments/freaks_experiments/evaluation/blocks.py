"""A block of games as a job for any worker: the unit that evaluations and tournaments share out."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import freaks_agents
from freaks_agents import Bot
from freaks_agents.bots import BotAgent, is_async
from freaks_agents.factory import AgentSpec, import_agent
from freaks_agents.names import ChatName, CodeName, chat_name_of, name_of
from freaks_agents.seats import seeded_globals
from freaks_env.core import AnyGame, Longs
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.matches import Played, Player, ProgressCallback, agent_seed, play
from freaks_experiments.evaluation.startup import seconds_to_start
from freaks_experiments.workers import Fault, Monitor, WorkerError
from freaks_experiments.workers.bundles import PortableAgent

# Slower agents get smaller blocks, so that a kill loses little and there is enough to share out. An agent's random
# stream starts afresh in each block, so these sizes are part of what a seed means.
GAMES_PER_BLOCK = 1000
GAMES_PER_SEARCH_BLOCK = 12
_GAMES_PER_BOT_BLOCK = 250  # with fewer, a quick bot spends most of its time on each step's overhead
GAMES_PER_ASYNC_BLOCK = 600  # its calls in flight are those of one block, and thin out as the games end

_SUSPICIOUS_SECONDS = 3  # a call for many games that takes longer may be a hang, whatever its allowance
_INSPECTION_SECONDS = 15
_FIRST_CALL_SECONDS = 1  # extra, to warm up


@dataclass(frozen=True)
class BlockJob:
    """All that is needed to play a block, so that its games never depend on where or when it is played.

    Attributes:
        game: The game and its options.
        agents: Who plays. Each is made afresh for the block.
        agent_seeds: A seed for each of them.
        global_seed: For `random` and `np.random`.
        seatings: An index into `agents` for each seat, of shape `(seeds, seatings, seats)`.
        game_seeds: The seed of each deal.
        time_limit: Seconds for one decision, or None.
        in_tournament: Whether actions are recorded, and a fault forfeits its game rather than raises.
        barred: The agents that forfeit without being asked, by index, each with the cause.
        removes_luck: Whether each game's luck is measured afterwards.
        judge: Who judges that, if not our own.
        puzzles: As for `play`, one for each seed.
    """

    game: AnyGame
    agents: Sequence[PortableAgent]
    agent_seeds: Sequence[int]
    global_seed: int
    seatings: Longs
    game_seeds: Longs
    time_limit: float | None
    in_tournament: bool = False
    barred: Mapping[int, str] = field(default_factory=dict)
    removes_luck: bool = False
    judge: PortableAgent | None = None
    puzzles: Sequence[Mapping[str, Any]] = ()

    def explain(self, fault: Fault) -> tuple[int, str]:
        """Which agent is to blame, and what it did. Raises `WorkerError` if none is."""
        if fault.agent is None:
            raise WorkerError("a worker process died again and again; is the machine short of memory? Try fewer --jobs")
        if not fault.timed_out:
            return fault.agent, "crashed its process"
        return fault.agent, f"went over the time limit of {self.time_limit:g} s for a decision"


def games_per_block(agent: AgentSpec) -> int:
    """The size of the blocks that an agent plays in. A user's code is imported, and nothing is made."""
    source = _source_of(agent)
    if isinstance(source, ChatName) or is_async(source):
        return GAMES_PER_ASYNC_BLOCK
    if is_slow(agent):
        return GAMES_PER_SEARCH_BLOCK
    kind = source if isinstance(source, type) else type(source)
    return _GAMES_PER_BOT_BLOCK if issubclass(kind, Bot | BotAgent) else GAMES_PER_BLOCK


def is_slow(agent: AgentSpec) -> bool:
    """Whether an agent says that it takes milliseconds or more for a decision, or awaits its answers."""
    source = _source_of(agent)
    return getattr(source, "is_slow", False) is True or is_async(source)


def _source_of(agent: AgentSpec) -> object:
    name = name_of(agent)
    return import_agent(name.code) if isinstance(name, CodeName) and not name.is_slow else name or agent


def shared_block(sizes: Iterable[int]) -> int:
    """The block in which agents with these sizes meet: the least, unless one has calls to keep in flight."""
    return min(sizes, key=lambda size: (size != GAMES_PER_ASYNC_BLOCK, size))


def play_block(job: BlockJob, monitor: Monitor) -> Played:
    """Plays a block as one batch, and reports to `monitor` how many of its games are over.

    A call that decides n games at once may take n times the limit. That could hide a hang for many minutes, so the
    first try gives up after a few seconds. The second begins with the games one seed at a time, where a hang shows at
    once; if none does, it plays the real block with the full allowance.
    """
    longest_call: float = max(_SUSPICIOUS_SECONDS, job.time_limit or 0)
    if monitor.after_timeout:
        players, began, longest_call = _Players(job, monitor), time.monotonic(), math.inf
        for at in range(len(job.game_seeds)):
            if time.monotonic() - began < _INSPECTION_SECONDS:
                players.play(slice(at, at + 1))
    players = _Players(job, monitor, longest_call)
    return players.with_luck(players.play()) if job.removes_luck else players.play()


class _Players:
    """A job's agents, newly made. No call into one may take more than `longest_call`."""

    def __init__(self, job: BlockJob, monitor: Monitor, longest_call: float = math.inf) -> None:
        self._job, self._monitor, self._longest_call = job, monitor, longest_call
        self._called: set[int] = set()
        self._players = []
        unpacked: dict[int, AgentSpec] = {}  # one object that plays both sides stays one object
        allowed = seconds_to_start(job.time_limit) if job.time_limit else math.inf
        for index, (portable, seed) in enumerate(zip(job.agents, job.agent_seeds, strict=True)):
            agent = None
            if index not in job.barred:
                with monitor.watch(index, allowed):
                    source = unpacked.setdefault(id(portable), portable.unpack())
                    if isinstance(name := name_of(source), CodeName):
                        import_agent(name.code)  # first, since it may load torch or draw numbers
                    with seeded_globals(seed):
                        agent = freaks_agents.make(source, job.game, seed)
            self._players.append(Player(portable.label, agent))

    def play(self, seeds: slice = slice(0, None)) -> Played:
        job = self._job
        games, earlier = job.seatings[seeds, :, 0].size, job.seatings[: seeds.start, :, 0].size

        def watch(agent: int, decisions: int) -> AbstractContextManager[None]:
            allowed = min((decisions or games) * job.time_limit, self._longest_call) if job.time_limit else math.inf
            if chat_name_of(self._players[agent].agent):  # it has a timeout of its own, and an outage is no loss
                allowed = math.inf
            extra = 0 if agent in self._called else _FIRST_CALL_SECONDS
            self._called.add(agent)
            return self._monitor.watch(agent, allowed + extra)

        with seeded_globals(job.global_seed):
            return play(
                job.game,
                self._players,
                job.seatings[seeds],
                job.game_seeds[seeds],
                forfeits=job.in_tournament,
                record=job.in_tournament or job.removes_luck or bool(job.puzzles),
                on_finished=lambda finished: self._monitor.report((earlier + finished) / (1 + job.removes_luck)),
                watch=watch,
                barred=job.barred,
                puzzles=job.puzzles[seeds],
            )

    def with_luck(self, played: Played) -> Played:
        """This is the second half of the block's progress."""
        job, seed = self._job, agent_seed(self._job.global_seed)
        seeds = job.game_seeds.repeat(job.seatings.shape[1])

        def report(done: int) -> None:
            self._monitor.report((len(seeds) + done) / 2)

        with seeded_globals(seed):
            judge = job.judge.unpack() if job.judge else None
            analyst = Analyst(job.game, judge, seed, [each.agent for each in self._players])
            return played._replace(luck=analyst.luck_in(seeds, played.seated, played.actions, played.decisions, report))


class ProgressMeter:
    """Tells a caller's `progress` how many games are over, in finished blocks and in those still being played."""

    def __init__(self, progress: ProgressCallback | None, total: int, done: int = 0) -> None:
        self._progress, self._total, self._done, self._shown = progress, total, done, done

    def show(self, under_way: float = 0) -> None:
        """Takes the games that are over in unfinished blocks. The count that it passes on never falls."""
        self._shown = min(self._total, max(self._shown, self._done + int(under_way)))
        if self._progress:
            self._progress(self._shown, self._total)

    def advance(self, games: int) -> None:
        """Counts a finished block."""
        self._done += games
        self.show()
