"""Some agents, played against each other in blocks: what `evaluate` and `compare` are built on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing

import numpy as np

from freaks_agents import AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, name_of
from freaks_env import OptionError
from freaks_env.checks import checked_seed
from freaks_env.core import AnyGame, Doubles, Longs
from freaks_experiments.chat_models import ChatRun
from freaks_experiments.evaluation.blocks import BlockJob, checked_time_limit, games_per_block, play_block, shared_block
from freaks_experiments.evaluation.luck import Analyst
from freaks_experiments.evaluation.matches import Played, agent_seed, game_seeds
from freaks_experiments.evaluation.startup import failures_to_start
from freaks_experiments.workers import Fault, Jobs, open_workers
from freaks_experiments.workers.bundles import PortableAgent, portable


class Match(ChatRun):
    """A context in which agents play blocks. Leaving it stops those under way. Other arguments are as for `evaluate`.

    Args:
        kind: Of the work, for a chat model's log.
        agents: All who play.
        pairings: Each is an agent and its opponent, as indices. On every seed the agent takes each seat in turn.

    Attributes:
        games_per_seed: In all the pairings.
        games_per_block: The most that a block should have.
        seeds_per_block: Likewise.
    """

    def __init__(
        self,
        kind: str,
        game: AnyGame,
        agents: Sequence[AgentSpec],
        pairings: Sequence[tuple[int, int]],
        seed: int,
        remove_luck: bool,
        judge: AgentSpec | None,
        jobs: Jobs,
        time_limit: float | None,
    ) -> None:
        self._seed, self._time_limit = checked_seed(seed), checked_time_limit(time_limit)
        super().__init__(kind, game, agents, self._seed)
        agents, self._under_way = self.agents, ExitStack()
        self._jobs, self._removes_luck = jobs or int(time_limit is not None), remove_luck
        if judge is not None and not remove_luck:
            raise OptionError("a judge is for removing luck: ask for that too, or leave the judge out")
        for name, cause in failures_to_start([(label_of(each), each, game) for each in agents], time_limit).items():
            raise AgentError(f"the agent '{name}' {cause}")
        if judge is not None:
            Analyst(game, judge)  # so that one which cannot judge fails before any game is paid for
        packed = {id(each): self._packed(each) for each in agents}
        self._players, self._judge = (
            [packed[id(each)] for each in agents],
            None if judge is None else self._packed(judge),
        )
        is_own = np.eye(game.num_players, dtype=np.bool_)
        self._seatings: Longs = np.concatenate([np.where(is_own, *pairing) for pairing in pairings])
        self.games_per_seed, self.games_per_block = len(self._seatings), shared_block(map(games_per_block, agents))
        self.seeds_per_block = max(1, self.games_per_block // self.games_per_seed)

    def __exit__(self, error: type[BaseException] | None, *rest: object) -> None:
        self._under_way.close()
        super().__exit__(error, *rest)

    def _packed(self, agent: AgentSpec) -> PortableAgent:
        if self._jobs or name_of(agent):
            return portable(agent, self._game, stays=not self._jobs)
        return PortableAgent(label_of(agent), agent)

    def play(
        self, blocks: Iterable[range], count: int, on_progress: Callable[[float], object], *, stays: bool = False
    ) -> Iterator[tuple[BlockJob, Played]]:
        """Yields each of `count` blocks, which are ranges of the seeds' numbers, with its results.

        With `stays`, "auto" starts no worker that a time limit does not need.
        """
        is_timed, jobs = self._time_limit is not None, 1 if stays and self._jobs == "auto" else self._jobs
        workers = self._under_way.enter_context(open_workers(jobs, guarded=is_timed, timed=is_timed))
        results = workers.run(play_block, map(self._job, blocks), count, on_progress)
        for job, played in self._under_way.enter_context(closing(results)):
            if isinstance(played, Fault):
                culprit, cause = job.explain(played)
                raise AgentError(f"the agent '{self._players[culprit].label}' {cause}")
            yield job, played

    def _job(self, block: range) -> BlockJob:
        *own_seeds, global_seed = (
            agent_seed(self._seed, index, block.start) for index in range(len(self._players) + 1)
        )
        seatings, seeds = np.tile(self._seatings, (len(block), 1, 1)), game_seeds(self._seed, block.start, len(block))
        return BlockJob(
            self._game,
            self._players,
            own_seeds,
            global_seed,
            seatings,
            seeds,
            self._time_limit,
            removes_luck=self._removes_luck,
            judge=self._judge,
        )

    def own(self, by_game: Doubles) -> Doubles:
        """From figures by game and seat, those of each pairing's agent: by seed, pairing and the seat that it had."""
        seats = self._game.num_players
        games = by_game.reshape(-1, self.games_per_seed // seats, seats, *by_game.shape[1:])
        return games[:, :, range(seats), range(seats)]
