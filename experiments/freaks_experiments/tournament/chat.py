"""A tournament's chat models: entered in its folder's log, costed beforehand, and counted in its results."""

from dataclasses import replace
from pathlib import Path

from freaks_agents.factory import AgentSpec
from freaks_agents.names import chat_name_of
from freaks_env import OptionError, load_game
from freaks_experiments.chat_models import entered, tell_likely_calls, usage_of
from freaks_experiments.tournament.config import TournamentConfig
from freaks_experiments.tournament.plan import Plan
from freaks_experiments.tournament.planning import entries_of
from freaks_experiments.tournament.results import Results


class ChatEntries:
    """The chat models among a plan's agents, each with the limits that the config gives it, which no plan holds.

    Attributes:
        agents: By the indices of the contest and the entry.
    """

    def __init__(self, config: TournamentConfig, plan: Plan, folder: Path, remote: bool) -> None:
        self._plan = plan
        self.agents: dict[tuple[int, int], AgentSpec] = {
            (index, member): entered(given, folder, contest.name, name)
            for index, (asked, contest) in enumerate(zip(config.contests, plan.contests, strict=True))
            for member, name in enumerate(contest.names)
            if chat_name_of(given := entries_of(config, asked)[name].agent)
        }
        if self.agents and remote:
            raise OptionError("a chat model's log and limits are kept on one machine: play it with --jobs, not --ray")

    def tell_likely_calls(self) -> None:
        """Gives notice of what each will cost, if no line-up is dropped."""
        by_name: dict[str, list[tuple[int, int]]] = {}
        for index, member in self.agents:
            by_name.setdefault(self._plan.contests[index].names[member], []).append((index, member))
        for places in by_name.values():
            matches = []
            for index, member in places:
                contest = self._plan.contests[index]
                seeds = sum(members.count(member) * most for members, most in contest.line_ups.items())
                matches.append((load_game(**contest.spec), "heuristic", seeds * contest.num_players))
            tell_likely_calls(self.agents[places[0]], matches)

    def counted_in(self, results: Results) -> Results:
        """The results, with what the log holds of each."""
        contests = list(results.contests)
        for (index, _), agent in self.agents.items():
            if usage := usage_of(agent, load_game(**self._plan.contests[index].spec)):
                ratings = [
                    replace(each, random_moves=usage.random_moves) if each.agent == usage.agent else each
                    for each in contests[index].ratings
                ]
                contests[index] = replace(contests[index], ratings=ratings, models=[*contests[index].models, usage])
        return replace(results, contests=contests)
