"""What a strong agent would do in a person's place."""

import copy
from contextlib import suppress

import freaks_agents
from freaks_agents import Agent, AgentError
from freaks_agents.players.judge import Judge
from freaks_agents.seats import Seat
from freaks_env import FreaksEnv
from freaks_env.core import AnyGame, Form
from freaks_experiments.play.chances import estimate_chances, policy_at
from freaks_experiments.play.seating import default_agent
from freaks_experiments.replays import is_over, legal_actions

_LEAST_GAIN = 0.01  # of the win, for an offer to be worth a person's trouble


class Adviser:
    """Gives hints, from what the deciding seat knows.

    An offer costs an agent nothing, so it makes many that it then drops, or that nobody would take. A hint is only an
    offer that the adviser would accept in the partner's place, and that the judge counts as a gain.

    Args:
        name: What to call the agent.
        agent: Whose choices are given.
        judge: Weighs offers. Without one, any that is sent is given.

    Attributes:
        name: As given.
    """

    def __init__(self, name: str, agent: Agent, judge: Judge | None) -> None:
        self.name, self._agent, self._judge = name, agent, judge

    @classmethod
    def usual(cls, game: AnyGame, judges: dict[str, Judge]) -> "Adviser":
        """The expert; or where none fits the game, the first of these judges, or else the default agent."""
        name, judge = next(iter(judges.items()), (None, None))
        with suppress(AgentError):
            return cls("expert", freaks_agents.make("expert", game), judges.get("ppo", judge))
        if name and judge:
            return cls(name, judge.agent, judge)
        return cls(default_agent(game), freaks_agents.make(default_agent(game), game), None)

    def steps(self, env: FreaksEnv) -> list[int]:
        """The action to play at a decision, and if that only begins a choice of several steps, the rest of them."""
        steps, forms = self._whole_choice(env, self._choose(env)), env.game.forms(env.position)
        others = [action for action in legal_actions(env) if action not in forms]
        if steps[0] not in forms or not others or self._is_worth_sending(env, forms[steps[0]], steps):
            return steps
        policy = policy_at(self._judge, env) if self._judge else None
        return self._whole_choice(env, max(others, key=policy.__getitem__) if policy else others[0])

    def _whole_choice(self, env: FreaksEnv, first: int) -> list[int]:
        env, steps = copy.deepcopy(env), [first]
        while True:
            before = env.batch.states.copy()[0]
            env.step(steps[-1])
            if env.draw or not env.game.continues_choice(before, env.position):
                return steps
            steps.append(self._choose(env))

    def _is_worth_sending(self, env: FreaksEnv, form: Form, steps: list[int]) -> bool:
        is_sent = steps[-1] in [item.action for item in form.ending.items]
        if not is_sent or self._judge is None:
            return is_sent
        seat, world = env.seat_of(env.agent_selection), env.determinize(env.agent_selection, seed=0)
        before = estimate_chances(self._judge, world, seat)[seat]
        for action in steps:
            world.step(action)
        if not world.draw and not is_over(world) and world.agent_selection != env.agent_selection:
            world.step(self._choose(world))
        return not world.draw and estimate_chances(self._judge, world, seat)[seat] > before + _LEAST_GAIN

    def _choose(self, env: FreaksEnv) -> int:
        self._agent.reseed(len(env.actions))  # and not by the game's seed, which is a secret
        return Seat(self._agent, copy.deepcopy(env) if self._agent.has_memory else env, self.name).choose_one()
