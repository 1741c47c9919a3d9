"""One game as a PettingZoo AEC environment: a batch of one."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from freaks_env.batch import Batch
from freaks_env.checks import checked_action, checked_seed
from freaks_env.core.events import Event
from freaks_env.core.game import AnyGame, player_name
from freaks_env.core.layout import Layout
from freaks_env.core.legal import MAX_ACTIONS
from freaks_env.errors import IllegalActionError, NotStartedError, OptionError
from freaks_env.rendering import METADATA, Renderer

if TYPE_CHECKING:
    from PIL.Image import Image

_INTEGERS = (int, np.int64, np.int32)
Observation = dict[str, NDArray[Any]]


class FreaksEnv(AECEnv):  # type: ignore[misc]
    """Make one with `freaks_env.make`. A player who is out stays in `agents` until the game ends for all."""

    def __init__(self, game: AnyGame, render_mode: str | None = None, record_events: bool | None = None) -> None:
        self.game = game
        self.render_mode = render_mode
        self.metadata = {**METADATA, "name": f"{game.name}_v{game.version}", "is_parallelizable": False}
        self._renderer = Renderer(game, render_mode)
        recording = render_mode is not None if record_events is None else record_events
        self.batch = Batch(game, 1, copy=False, auto_reset=False, record_events=recording)
        self.possible_agents = [player_name(seat) for seat in range(game.num_players)]
        self.observation_spaces = {agent: self._observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(game.num_actions) for agent in self.possible_agents}
        self.agents: list[str] = []
        self.actions: list[int] = []  # those of this game so far
        self.events: list[Event] = []  # likewise, if they are recorded
        self._over = True

    def _observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.game.num_actions,), np.int8)
        return spaces.Dict({"observation": spaces.Box(*self.game.layout.bounds()), "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[self.possible_agents[self.seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[self.possible_agents[self.seat_of(agent)]]

    @property
    def observation_layout(self) -> Layout:
        return self.game.layout

    @property
    def game_seed(self) -> int:
        """With `actions`, this replays the game in progress."""
        return int(self.batch.game_seeds[0])

    @property
    def position(self) -> Any:
        """The true state as a record, secrets included."""
        self.batch.latest  # noqa: B018 (refuses before the first reset)
        return self.batch.states[0]

    def action_name(self, action: int) -> str:
        return self.game.action_name(action)

    def seat_of(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise OptionError(f"unknown agent {agent!r}; choose from {', '.join(self.possible_agents)}")
        return self.possible_agents.index(agent)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts the game with this seed, or the next in line. Game options go to `make`; these are ignored."""
        if seed is None:
            self.batch.reset()
        else:
            self.batch.reset(seed, game_seeds=[checked_seed(seed)])
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.actions, self.events = [], []
        self._over = False
        self._take_up_position()

    def play_on(self) -> None:
        """Takes up a position that was written into `position`, playing on to the next decision."""
        self.batch.play_on()
        self._take_up_position()

    def step(self, action: Any) -> None:
        if self._over:
            self._retire(action)
            return
        is_plain = type(action) in _INTEGERS and 0 <= action < MAX_ACTIONS
        action = int(action) if is_plain else self._well_formed(action)
        self.batch.step_one(action)
        self.actions.append(action)
        step = self.batch.latest
        self._cumulative_rewards[self.agent_selection] = 0.0
        for agent, reward in zip(self.possible_agents, step.rewards.tolist()[0], strict=False):
            self.rewards[agent] = reward
            self._cumulative_rewards[agent] += reward
        if step.terminated[0] or step.truncated[0]:
            self._over = True
            self.terminations = dict.fromkeys(self.agents, bool(step.terminated[0]))
            self.truncations = dict.fromkeys(self.agents, bool(step.truncated[0]))
        self._take_up_position()

    def _well_formed(self, action: Any) -> int:
        where = f" of {self.agent_selection} in phase '{self.game.phase_name(self.position)}'"
        return checked_action(action, self.game.options.on_illegal, where)

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise NotStartedError("no game is in progress: call reset() first")
        if action is not None:
            raise IllegalActionError(f"the game is over, so {self.agent_selection} steps with None; got {action!r}")
        self._was_dead_step(None)

    def _take_up_position(self) -> None:
        self.agent_selection: str = self.possible_agents[self.batch.latest.current_player.item()]
        if self.batch.record_events:
            self.events += self.batch.events[0]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        step = self.batch.latest
        if agent == self.agent_selection and not self._over:
            return {"observation": step.observation[0].copy(), "action_mask": step.action_mask[0].copy()}
        mask = np.zeros(self.game.num_actions, np.int8)  # the decider's mask could give a secret away
        return {"observation": self.batch.observe(self.seat_of(agent))[0], "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """The whole position, secrets included, for a centralised critic: seat 0's raw observation, then the rest."""
        if self.game.raw_rules is None:
            raise NotImplementedError(f"{self.game.name} has no raw_rules, which state() needs")
        whole: NDArray[np.float32] = self.batch.state()[0]
        return whole

    @cached_property
    def state_space(self) -> spaces.Box:
        """The space of `state()`. `game.layout_of("state")` names its parts."""
        if self.game.raw_rules is None:
            raise AttributeError(f"{self.game.name} has no raw_rules, which state_space needs")
        return spaces.Box(*self.game.layout_of("state").bounds())

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise NotStartedError("no game is in progress: call reset() first")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self.batch.latest  # noqa: B018 (refuses before the first reset)
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def determinize(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this player cannot know, future dice included, is drawn afresh."""
        seat = self.seat_of(agent)
        substitutes = {
            id(self.batch): self.batch.determinize(seat, seed),
            id(self.actions): [],  # others' actions may be secret, and would not replay the copy
            id(self.events): [event for event in self.events if event.is_visible_to(seat)],
        }
        return copy.deepcopy(self, substitutes)

    def view(self, agent: str | None = None) -> str:
        """The position as text, as that player may see it. A spectator (None) may see secrets."""
        return self.game.show(self.position, self._viewer(agent))

    def picture(self, agent: str | None = None) -> "Image":
        """The position as a picture, keeping secrets as `view` does."""
        return self.game.draw(self.position, self._viewer(agent))

    def transcript(self, agent: str | None = None, start: int = 0) -> list[str]:
        """A sentence for each event from `events[start]` on that the player, or a spectator, saw."""
        if not self.batch.record_events:
            raise OptionError("events are not being recorded: pass record_events=True to make")
        seat = self._viewer(agent)
        return [self.game.describe_event(event) for event in self.events[start:] if event.is_visible_to(seat)]

    def _viewer(self, agent: str | None) -> int | None:
        return None if agent is None else self.seat_of(agent)

    def render(self) -> str | NDArray[np.uint8] | None:
        """The spectator's view, in the form that `render_mode` names."""
        return self._renderer.render(self.position, None)

    def close(self) -> None:
        self._renderer.close()
