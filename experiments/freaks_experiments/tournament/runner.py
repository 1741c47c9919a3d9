"""Plays a tournament's blocks on any workers. A block's games depend on the plan alone, never on who plays it."""

import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

import numpy as np

from freaks_agents import Agent
from freaks_agents.factory import AgentSpec
from freaks_agents.names import name_of
from freaks_env import load_game
from freaks_env.core import AnyGame, Longs
from freaks_env.files import expand_home
from freaks_experiments.evaluation.blocks import GAMES_PER_SEARCH_BLOCK, BlockJob, ProgressMeter, play_block
from freaks_experiments.evaluation.matches import ProgressCallback, agent_seed, game_seeds
from freaks_experiments.evaluation.startup import checked_time_limit, failures_to_start
from freaks_experiments.tournament.chat import ChatEntries
from freaks_experiments.tournament.config import TournamentConfig
from freaks_experiments.tournament.foregone import foregone
from freaks_experiments.tournament.plan import Block, Plan
from freaks_experiments.tournament.planning import entries_of, make_plan, without_additions
from freaks_experiments.tournament.report import curves_of, write_games, write_reports
from freaks_experiments.tournament.results import Results
from freaks_experiments.tournament.store import FOLDER, EncodedBlock, Store, encode, open_store, stored_plan
from freaks_experiments.tournament.totals import summarise
from freaks_experiments.workers import Fault, Jobs, Monitor, Workers, open_workers
from freaks_experiments.workers.bundles import PortableAgent, portable

_FOR_THE_REPORT = ("scipy.optimize", "scipy.sparse.csgraph")  # a second to import, best spent while the workers play


def run_tournament(
    config: TournamentConfig,
    out: str | Path,
    *,
    ray: str | None = None,
    overwrite: bool = False,
    progress: ProgressCallback | None = None,
    jobs: Jobs = 0,
    time_limit: float | None = None,
) -> Results:
    """Plays every game that the folder does not hold yet, rates the agents, and writes the reports there.

    >>> config = TournamentConfig(contests=[{"game": "diaper_bird"}], agents=["random", "heuristic"], games=200)
    >>> run_tournament(config, "cup").contests[0].ratings[0].agent
    'heuristic'

    Args:
        config: The contests and agents, as from `load_tournament` or `load_benchmark`.
        out: A new or empty folder, or one that holds this same tournament, perhaps with fewer games or agents.
        ray: The address of a Ray cluster to play on, as HOST:PORT or "auto".
        overwrite: Replace any tournament in the folder.
        progress: Is called with the rated games finished and the most that there can be.
        jobs: How many worker processes to play in, or "auto". By default all stays in this process, where an agent
            that crashes takes the caller with it. The games are the same at any count.
        time_limit: Seconds for one decision. It needs a worker process, so it starts one. An agent that goes over it,
            or crashes its worker, is withdrawn: it forfeits the rest of its games in that contest.
    """
    folder, time_limit = expand_home(out), checked_time_limit(time_limit)
    stored = None if overwrite else stored_plan(folder)
    unstarted = failures_to_start(_entered(config), time_limit)
    plan = make_plan(config, stored, unstarted)
    jobs = jobs or int(time_limit is not None and ray is None)
    curves = curves_of(plan)
    chat = ChatEntries(config, plan, folder, remote=ray is not None)
    schedule = _Schedule(config, plan, chat, time_limit, unstarted, local=bool(jobs), remote=ray is not None)
    guarded = time_limit is not None or schedule.runs_users_code
    with (
        open_workers(jobs, ray, guarded=guarded, timed=time_limit is not None) as workers,
        FOLDER.claim(folder, without_additions(plan, stored), overwrite, inputs=config.files(unstarted)),
        open_store(folder, write=True) as store,
    ):
        schedule.take_up(folder)
        for index, contest in enumerate(plan.contests):
            for member, name in enumerate(contest.names):
                if name in unstarted and member not in store.withdrawn(index):
                    store.withdraw(index, member, unstarted[name])
        was_finished = all(map(store.holds, schedule.plan.blocks())) and _next_round(schedule.plan, store) is None
        if not was_finished:
            chat.tell_likely_calls()
        with closing(_play_rounds(folder, schedule, store, workers, progress)) as blocks:
            write_games(folder, plan, store, blocks)
        results = chat.counted_in(summarise(schedule.plan, store, curves))
        write_reports(folder, results)
    if was_finished:
        FOLDER.say_nothing_was_done(folder)
    return results


def _entered(config: TournamentConfig) -> Iterator[tuple[str, AgentSpec, AnyGame]]:
    for contest in config.contests:
        game = contest.load()[1]
        yield from ((name, entry.agent, game) for name, entry in entries_of(config, contest).items())


class _Schedule:
    """Turns a plan's blocks into jobs."""

    def __init__(
        self,
        config: TournamentConfig,
        plan: Plan,
        chat: ChatEntries,
        time_limit: float | None,
        unstarted: Collection[str],
        local: bool,
        remote: bool,
    ) -> None:
        self.plan, self._time_limit, self.runs_users_code = plan, time_limit, False
        self._games = [load_game(**contest.spec) for contest in plan.contests]
        self._agents = {}
        for index, (asked, contest) in enumerate(zip(config.contests, plan.contests, strict=True)):
            for member, entry in enumerate(contest.entries):
                given = entries_of(config, asked)[entry.name].agent
                agent = chat.agents.get((index, member), entry.agent if isinstance(given, str) else given)
                name = name_of(agent)
                packed = PortableAgent(entry.name, agent)
                if entry.name not in unstarted and (local or remote or name or isinstance(agent, Agent)):
                    packed = portable(agent, self._games[index], remote=remote, stays=not (local or remote))
                if isinstance(agent, Agent):  # so that no block sees what another left in it
                    packed.require_copy()
                self._agents[index, member] = replace(packed, label=entry.name)
                self.runs_users_code |= name is None or name.imports_code

    def take_up(self, folder: Path) -> None:
        """Keeps the games that the folder has scheduled, and stores any agents and games that this plan adds."""
        stored = stored_plan(folder) or self.plan
        has_grown = stored.contests != self.plan.contests
        self.plan = self.plan.continuing(stored)
        if has_grown:
            FOLDER.write_plan(folder, self.plan.model_dump(mode="json"))

    def job(self, block: Block, withdrawn: dict[int, str]) -> BlockJob:
        # Seeded by names, so that a line-up's games stay the same when other agents join the tournament.
        names = "\n".join(self.plan.contests[block.contest].names[member] for member in block.members)
        seed = agent_seed(self.plan.seed, zlib.crc32(names.encode()), block.first_seed)
        present = _present(block)
        seatings = _seatings([present.index(member) for member in block.members], block.seeds, seed)
        return BlockJob(
            game=self._games[block.contest],
            agents=[self._agents[block.contest, member] for member in present],
            agent_seeds=[agent_seed(seed, index) for index in range(len(present))],
            global_seed=seed,
            seatings=seatings[:, :1] if block.is_self_play else seatings,
            game_seeds=game_seeds(self.plan.seed, block.first_seed, block.seeds),
            time_limit=self._time_limit,
            in_tournament=True,
            barred={
                index: f"was withdrawn, as it {withdrawn[member]}"
                for index, member in enumerate(present)
                if member in withdrawn
            },
        )


def _present(block: Block) -> list[int]:
    return list(dict.fromkeys(block.members))


def _seatings(members: list[int], seeds: int, seed: int) -> Longs:
    """For each seed, an order round the table turned through every seat. It is drawn, so that no agent is always
    next to the same other."""
    orders = np.random.default_rng(seed).permuted(np.tile(members, (seeds, 1)), axis=1)
    return np.stack([np.roll(orders, turn, axis=1) for turn in range(len(members))], axis=1)


def _next_round(plan: Plan, store: Store) -> Plan | None:
    return plan.with_another_round(foregone(plan, store))


def _play_rounds(
    folder: Path, schedule: _Schedule, store: Store, workers: Workers, progress: ProgressCallback | None
) -> Generator[Block, None, None]:
    """Yields each block once it is stored, so that games.csv is written while the workers play on."""
    meter, yielded = ProgressMeter(progress, schedule.plan.most_games, store.count()), 0
    meter.show()
    while True:
        with closing(_play_missing(schedule, store, workers, meter)) as playing:
            for block in islice(schedule.plan.blocks(), yielded, None):
                while not store.holds(block):
                    next(playing)
                yielded += 1
                yield block
                if yielded == 1:
                    for module in _FOR_THE_REPORT:
                        import_module(module)
            for _ in playing:
                pass
        if (longer := _next_round(schedule.plan, store)) is None:
            return
        schedule.plan = longer
        FOLDER.write_plan(folder, longer.model_dump(mode="json"))


def _play_missing(
    schedule: _Schedule, store: Store, workers: Workers, meter: ProgressMeter
) -> Generator[None, None, None]:
    """Yields after storing each block. They are stored in order, so a withdrawal begins at the same game however many
    workers there are."""
    plan = schedule.plan
    early = [block for block in plan.blocks() if _would_end_alone(plan, block) and not store.holds(block)]
    while count := sum(not store.holds(block) for block in plan.blocks()):
        missing = chain(early, (block for block in plan.blocks() if block not in early and not store.holds(block)))
        jobs = ((block, schedule.job(block, store.withdrawn(block.contest))) for block in missing)
        with closing(workers.run(_play_and_encode, jobs, count, meter.show)) as results:
            for (block, job), result in results:
                if not isinstance(result, Fault):
                    store.add(result)
                    meter.advance(block.games)
                    yield
                elif block not in early:  # one that is gets another try in its turn, and so costs no rated game
                    culprit, cause = job.explain(result)
                    store.withdraw(block.contest, _present(block)[culprit], cause)
                    break  # the jobs under way may hold that agent
        early = []


def _would_end_alone(plan: Plan, block: Block) -> bool:
    """A searching agent's self-play is the longest block, and the plan ends with it. The other workers would wait."""
    is_slow = plan.contests[block.contest].entries[block.members[0]].games_per_block <= GAMES_PER_SEARCH_BLOCK
    return is_slow and block.is_self_play and block.contest == len(plan.contests) - 1


def _play_and_encode(task: tuple[Block, BlockJob], monitor: Monitor) -> EncodedBlock:
    (block, job), report = task, monitor.report
    if block.is_self_play:
        monitor.report = lambda _: report(0)  # progress counts rated games
    played = play_block(job, monitor)
    return encode(block, _present(block), job.game_seeds, played)
