"""Under a time limit, users' agents are first made in a worker, so that one that hangs or crashes there is named."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress

import freaks_agents
from freaks_agents import AgentError
from freaks_agents.factory import AgentSpec
from freaks_agents.names import label_of, name_of
from freaks_env import OptionError
from freaks_env.core import AnyGame
from freaks_experiments.workers import Fault, Monitor, open_workers
from freaks_experiments.workers.bundles import PortableAgent, portable

_DECISIONS_TO_START = 60
_LEAST_SECONDS_TO_START = 20


def checked_time_limit(seconds: object) -> float | None:
    """A time limit as a user gave it, or an `OptionError`."""
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < 1e9:
        raise OptionError(f"the time limit is a number of seconds above 0; got {seconds!r:.60}")
    return float(seconds)


def seconds_to_start(time_limit: float) -> float:
    """How long an agent may take to be made, under this limit for a decision."""
    return max(_LEAST_SECONDS_TO_START, _DECISIONS_TO_START * time_limit)


def require_start(agents: Sequence[AgentSpec], games: Sequence[AnyGame], time_limit: float | None) -> None:
    """Raises `AgentError` for the first of the `failures_to_start`."""
    entries = ((label_of(agent), agent, game) for agent in agents for game in games)
    for name, cause in failures_to_start(entries, time_limit).items():
        raise AgentError(f"the agent '{name}' {cause}")


def failures_to_start(entries: Iterable[tuple[str, AgentSpec, AnyGame]], time_limit: float | None) -> Mapping[str, str]:
    """What each agent did that hung or crashed as it was made, by name. With no time limit, nothing is tried.

    Args:
        entries: A name, its agent, and a game that it is to play. A name may come once for each game.
        time_limit: Seconds for one decision.
    """
    if time_limit is None:
        return {}
    trials: dict[str, list[tuple[PortableAgent, AnyGame]]] = {}
    for name, agent, game in entries:
        if parsed.imports_code if (parsed := name_of(agent)) else inspect.isclass(agent):
            trials.setdefault(name, []).append((portable(agent, game), game))
    seconds = seconds_to_start(time_limit)
    jobs = [(each, seconds) for each in trials.values()]
    with (
        open_workers(1, guarded=True) as workers,
        closing(workers.run(_make_each, jobs, len(jobs), lambda _: None)) as results,
    ):
        return {
            name: f"took over {seconds:g} s to start" if fault.timed_out else "crashed its process as it started"
            for name, (_, fault) in zip(trials, results, strict=True)
            if isinstance(fault, Fault) and fault.agent is not None
        }


def _make_each(job: tuple[list[tuple[PortableAgent, AnyGame]], float], monitor: Monitor) -> None:
    trials, seconds = job
    for agent, game in trials:
        with monitor.watch(0, seconds), suppress(AgentError):  # the caller meets an ordinary error for itself
            freaks_agents.make(agent.unpack(), game, seed=0)
