"""Some agents, played against each other in blocks: what `evaluate`, `compare` and the puzzles are built on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import numpy as np

from freaks_agents import AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, name_of
from freaks_env import OptionError
from freaks_env.checks import checked_seed
from freaks_env.core import AnyGame, Doubles, Longs
from freaks_experiments.chat_models import ChatRun
from freaks_experiments.evaluation.blocks import (
    GAMES_PER_ASYNC_BLOCK,
    BlockJob,
    games_per_block,
    play_block,
    shared_block,
)
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.matches import Played, agent_seed, game_seeds
from freaks_experiments.evaluation.startup import checked_time_limit, require_start
from freaks_experiments.workers import Fault, Jobs, open_workers
from freaks_experiments.workers.bundles import PortableAgent, portable
from freaks_experiments.workers.interface import OnProgress


class Match(ChatRun):
    """A context in which agents play blocks. Leaving it stops those under way. Other arguments are as for `evaluate`.

    Args:
        kind: Of the work, for a chat model's log.
        agents: All who play.
        pairings: Each is an agent and its opponent, as indices. On every seed the agent takes each seat in turn.

    Attributes:
        games_per_seed: In all the pairings.
        seeds_per_block: The most that a block should have.
        is_async: Whether any agent awaits its answers.
    """

    def __init__(
        self,
        kind: str,
        game: AnyGame,
        agents: Sequence[AgentSpec],
        pairings: Sequence[tuple[int, int]],
        seed: int,
        remove_luck: bool = False,
        judge: AgentSpec | None = None,
        jobs: Jobs = 0,
        time_limit: float | None = None,
    ) -> None:
        self._seed, self._time_limit = checked_seed(seed), checked_time_limit(time_limit)
        if judge is not None and not remove_luck:
            raise OptionError("a judge is for removing luck: ask for that too, or leave the judge out")
        super().__init__(kind, game, agents, self._seed)
        agents, self._removes_luck, self._under_way = self.agents, remove_luck, ExitStack()
        require_start(agents, [game], time_limit)
        if judge is not None:
            Analyst(game, judge)  # so that one which cannot judge fails before any game is paid for
        is_own, block = np.eye(game.num_players, dtype=np.bool_), shared_block(map(games_per_block, agents))
        self._seatings: Longs = np.concatenate([np.where(is_own, *pairing) for pairing in pairings])
        self.games_per_seed, self.is_async = len(self._seatings), block == GAMES_PER_ASYNC_BLOCK
        self.seeds_per_block = max(1, block // self.games_per_seed)
        # Its calls may be paid for, and "auto" would abandon some as it hands over to workers, which then play ahead.
        self._jobs = 1 if jobs == "auto" and self.is_async else jobs or int(time_limit is not None)
        packed = {id(each): self._packed(each) for each in agents}
        self._players = [packed[id(each)] for each in agents]
        self._judge = None if judge is None else self._packed(judge)

    def __exit__(self, error: type[BaseException] | None, *rest: object) -> None:
        self._under_way.close()
        super().__exit__(error, *rest)

    def _packed(self, agent: AgentSpec) -> PortableAgent:
        if self._jobs or name_of(agent):
            return portable(agent, self._game, stays=not self._jobs)
        return PortableAgent(label_of(agent), agent)

    def tell_cost(self, seeds: int) -> None:
        """Gives notice of any chat model's likely calls on so many seeds."""
        self.tell_likely_calls((seeds * np.bincount(self._seatings.ravel())).tolist())

    def play(self, blocks: Iterable[range], count: int, on_progress: OnProgress) -> Iterator[tuple[Longs, Played]]:
        """For each of `count` blocks, which are ranges of the seeds' numbers, yields those seeds and its results."""
        return self._run(map(self._job, blocks), count, on_progress)

    def answers(self, puzzles: Sequence[Mapping[str, Any]]) -> list[int]:
        """The action that a lone agent chooses in each of these positions. All are put to it at once."""
        job = self._job(range(len(puzzles)))
        job = replace(job, seatings=job.seatings[:, :1], game_seeds=np.arange(len(puzzles)), puzzles=puzzles)
        ((_, played),) = self._run([job], 1, lambda _: None)
        return list(played.actions.tolist())

    def _run(self, jobs: Iterable[BlockJob], count: int, on_progress: OnProgress) -> Iterator[tuple[Longs, Played]]:
        is_timed = self._time_limit is not None
        workers = self._under_way.enter_context(open_workers(self._jobs, guarded=is_timed, timed=is_timed))
        for job, played in self._under_way.enter_context(closing(workers.run(play_block, jobs, count, on_progress))):
            if isinstance(played, Fault):
                culprit, cause = job.explain(played)
                raise AgentError(f"the agent '{self._players[culprit].label}' {cause}")
            yield job.game_seeds, played

    def _job(self, block: range) -> BlockJob:
        *own_seeds, global_seed = (agent_seed(self._seed, at, block.start) for at in range(len(self._players) + 1))
        seatings, seeds = np.tile(self._seatings, (len(block), 1, 1)), game_seeds(self._seed, block.start, len(block))
        job = BlockJob(self._game, self._players, own_seeds, global_seed, seatings, seeds, self._time_limit)
        return replace(job, removes_luck=self._removes_luck, judge=self._judge)

    def own(self, by_game: Doubles) -> Doubles:
        """From figures by game and seat, those of each pairing's agent: by seed, pairing and the seat that it had."""
        seats = self._game.num_players
        games = by_game.reshape(-1, self.games_per_seed // seats, seats, *by_game.shape[1:])
        return games[:, :, range(seats), range(seats)]
