"""One game as a PettingZoo AEC environment: a batch of one."""

import copy
import pickle
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from freaks_env._engine.history import History
from freaks_env.batch import Batch
from freaks_env.batch_view import Chance
from freaks_env.checks import checked_action, checked_seed
from freaks_env.core.draws import CHANCE, CHANCE_NAME, Draw
from freaks_env.core.events import Event
from freaks_env.core.game import AnyGame, player_name
from freaks_env.core.layout import Layout
from freaks_env.core.legal import MAX_ACTIONS
from freaks_env.core.state import TRUNCATED
from freaks_env.errors import IllegalActionError, NotStartedError, OptionError, PositionError
from freaks_env.rendering import METADATA, Renderer

if TYPE_CHECKING:
    from PIL.Image import Image

Observation = dict[str, NDArray[Any]]

_INTEGERS = (int, np.int64, np.int32)
# How a copy comes by each attribute. Any other, such as a subclass's, is copied deeply.
_SHARED = {"game", "render_mode", "agent_selection", "_over", "_sampler_states", "start_position"}
_FLAT = {"metadata", "possible_agents", "agents", "rewards", "_cumulative_rewards", "terminations", "truncations"}
_REMADE = {"batch", "infos", "_actions", "_events", "_renderer", "observation_spaces", "action_spaces", "state_space"}


class FreaksEnv(AECEnv):  # type: ignore[misc]
    """One game as a PettingZoo AEC environment. `freaks_env.make` makes one, and explains the arguments.

    The agents are "player_0" and up. A player who is out stays in `agents`, is never selected, and ends with everyone
    else. `copy.deepcopy` and `pickle` give an environment that carries on identically, with the same dice to come.

    With explicit chance, "chance" is selected while a draw is due, and steps with the outcome. It is not in `agents`.

    Attributes:
        game: The loaded `Game`, with its options and pack.
        batch: The `Batch` of one game that does the work.
        start_position: The position that `reset` was given for this episode, if any.
    """

    start_position: dict[str, Any] | None = None

    def __init__(
        self,
        game: AnyGame,
        render_mode: str | None = None,
        record_events: bool | None = None,
        chance: Chance = "sampled",
    ) -> None:
        self.game = game
        self.render_mode = render_mode
        self.metadata = {**METADATA, "name": f"{game.name}_v{game.version}", "is_parallelizable": False}
        self._renderer = Renderer(game, render_mode)
        recording = render_mode is not None if record_events is None else record_events
        self.batch = Batch(game, 1, copy=False, auto_reset=False, record_events=recording, chance=chance)
        self.possible_agents = [player_name(seat) for seat in range(game.num_players)]
        self.agents: list[str] = []
        self._actions: History[int] = History()
        self._events: History[Event] = History()
        self._sampler_states: dict[str, Any] = {}  # of the action spaces that a copy has yet to make
        self._over = True

    @classmethod
    def from_batch(
        cls,
        batch: Batch,
        row: int,
        seen_by: int | None = None,
        seed: int | None = None,
        *,
        game: AnyGame | None = None,
        record_events: bool = False,
    ) -> Self:
        """An environment that stands where one game of a batch does. Its `actions` and `events` start empty.

        Args:
            batch: The source, which is left as it is.
            row: Which of its games.
            seen_by: A seat, to draw afresh all that it cannot know, as `determinize` does. None copies exactly.
            seed: Fixes that draw.
            game: The batch's game with another `observation`, `reward_mode` or `on_illegal`, if one is wanted.
            record_events: As for `make`.
        """
        env = cls(game or batch.game, None, record_events, batch.chance if seen_by is None else "sampled")
        env.batch.copy_games(batch, [row], [0], seen_by=seen_by, seed=seed)
        env._begin_episode()
        if not env.batch.latest.action_mask.any() and env.agent_selection != CHANCE_NAME:
            env._end_episode()
        return env

    @cached_property
    def observation_spaces(self) -> dict[str, spaces.Dict]:
        """Each agent's `observation_space`."""
        bounds, actions = self.game.layout.bounds(), (self.game.num_actions,)
        return {
            agent: spaces.Dict({"observation": spaces.Box(*bounds), "action_mask": spaces.Box(0, 1, actions, np.int8)})
            for agent in self.possible_agents
        }

    @cached_property
    def action_spaces(self) -> dict[str, spaces.Discrete[Any]]:
        """Each agent's `action_space`."""
        made: dict[str, Any] = {agent: spaces.Discrete(self.game.num_actions) for agent in self.possible_agents}
        for agent, state in self._sampler_states.items():
            made[agent].np_random.bit_generator.state = state
        return made

    @cached_property
    def state_space(self) -> spaces.Box:
        """The space of `state()`. `game.layout_of("state")` names its parts."""
        if self.game.raw_rules is None:
            raise AttributeError(f"{self.game.name} has no raw_rules, which state_space needs")
        return spaces.Box(*self.game.layout_of("state").bounds())

    def observation_space(self, agent: str) -> spaces.Dict:
        """A float32 `Box` under "observation", and an int8 one under "action_mask". It is alike for all agents."""
        return self.observation_spaces[self.possible_agents[self.seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        """`Discrete(num_actions)`, alike for all agents. Pass the mask to its `sample`. "chance" has its draw's."""
        if agent == CHANCE_NAME and (draw := self.draw):
            return spaces.Discrete(max(draw.odds) + 1, seed=self.action_spaces[self.possible_agents[0]].np_random)
        return self.action_spaces[self.possible_agents[self.seat_of(agent)]]

    @property
    def observation_layout(self) -> Layout:
        """The observation's named parts, with their slices, shapes and meanings."""
        return self.game.layout

    @property
    def game_seed(self) -> int:
        """With `actions`, and any `start_position`, this replays the game in progress."""
        return int(self.batch.game_seeds[0])

    @property
    def is_replayable(self) -> bool:
        """Whether `game_seed` and `actions` give this game: not after scripted dice, `play_on` or `determinize`."""
        return self.batch.is_replayable

    @property
    def actions(self) -> list[int]:
        """The actions of this episode so far, with the outcomes among them if chance is explicit."""
        return self._actions.as_list()

    @actions.setter
    def actions(self, actions: list[int]) -> None:
        self._actions = History(actions)

    @property
    def events(self) -> list[Event]:
        """If they are recorded, the events of this episode so far, secret ones included."""
        return self._events.as_list()

    @events.setter
    def events(self, events: list[Event]) -> None:
        self._events = History(events)

    @property
    def position(self) -> Any:
        """The true state as a record, secrets included."""
        self.batch.latest  # noqa: B018 (refuses before the first reset)
        return self.batch.states[0]

    def action_name(self, action: int) -> str:
        """A name for the action that holds in every position."""
        return self.game.action_name(action)

    @property
    def draw(self) -> Draw | None:
        """The draw that is due, with its question and who sees it; or None. Only explicit chance has any."""
        return self.batch.draw(0)

    def chance_outcomes(self) -> dict[int, float]:
        """The probability of each outcome of the draw that is due. It is empty if none is."""
        return draw.odds if (draw := self.draw) else {}

    def export_position(self, agent: str | None = None) -> dict[str, Any]:
        """The position as JSON data, for `reset`: all of it, or what one player knows, with null for the rest."""
        return self.batch.export_position(0, self._viewer(agent))

    def choices(self) -> dict[int, str]:
        """Each legal action of the selected agent, or each outcome of a draw, in words. No two are alike."""
        if draw := self.draw:
            return draw.choices
        from freaks_env.choices import list_choices

        return list_choices(self.game, self.position, self.batch.latest.action_mask[0])

    def parse_action(self, text: str) -> int:
        """The action that a person's or a language model's answer names, as in "Bid 600k." or "3" (the third choice).

        Raises `IllegalActionError`, with the nearest choices, unless just one is meant: see `choices.parse_choice`.
        """
        from freaks_env.choices import parse_choice

        return parse_choice(text, self.choices())

    def seat_of(self, agent: str) -> int:
        """An agent's seat: 1 for "player_1"."""
        if agent not in self.possible_agents:
            raise OptionError(f"unknown agent {agent!r}; choose from {', '.join(self.possible_agents)}")
        return self.possible_agents.index(agent)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts the episode with this seed, or the next in line.

        With `options={"position": data}` it starts from there, and whatever is null is drawn from the seed.
        A game's own options go to `make`.

        Raises:
            PositionError: With the field and the cause. The episode in progress then goes on.
        """
        others = dict(options or {})
        position = others.pop("position", None)
        self.game.check_reset_options(others)
        if position is not None and not isinstance(position, Mapping):
            raise PositionError(f"a position is a JSON object, as from export_position; got {position!r:.60}")
        self.batch.reset(seed, game_seeds=None if seed is None else [checked_seed(seed)], positions=position)
        self.start_position = None if position is None else pickle.loads(pickle.dumps(dict(position)))  # a quick copy
        self._begin_episode()

    def _begin_episode(self) -> None:
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._actions, self._events = History(), History()
        self._over = False
        self._take_up_position()

    def _end_episode(self) -> None:
        self._over = True
        self.terminations = dict.fromkeys(self.agents, True)
        self.truncations = dict.fromkeys(self.agents, bool(self.position.status == TRUNCATED))

    def play_on(self) -> None:
        """Takes up a position that was written into `position`, playing on to the next decision."""
        self.batch.play_on()
        self._take_up_position()

    def step(self, action: Any) -> None:
        """Plays the selected agent's action, which is None once the game is over.

        With `on_illegal="raise"`, an illegal action raises `IllegalActionError` and changes nothing.
        """
        if self._over:
            self._retire(action)
            return
        is_plain = type(action) in _INTEGERS and 0 <= action < MAX_ACTIONS
        action = int(action) if is_plain else self._well_formed(action)
        self.batch.step_one(action)
        self._actions.extend([action])
        step = self.batch.latest
        if self.agent_selection != CHANCE_NAME:
            self._cumulative_rewards[self.agent_selection] = 0.0
        for agent, reward in zip(self.possible_agents, step.rewards.tolist()[0], strict=False):
            self.rewards[agent] = reward
            self._cumulative_rewards[agent] += reward
        if step.terminated[0]:
            self._end_episode()
        self._take_up_position()

    def _well_formed(self, action: Any) -> int:
        if self.agent_selection == CHANCE_NAME:
            return checked_action(action, "raise", " of chance")
        where = f" of {self.agent_selection} in phase '{self.game.phase_name(self.position)}'"
        return checked_action(action, self.game.options.on_illegal, where)

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise NotStartedError("no game is in progress: call reset() first")
        if action is not None:
            raise IllegalActionError(f"the game is over, so {self.agent_selection} steps with None; got {action!r}")
        self._was_dead_step(None)

    def _take_up_position(self) -> None:
        seat = self.batch.latest.current_player.item()
        self.agent_selection: str = CHANCE_NAME if seat == CHANCE else self.possible_agents[seat]
        if self.batch.record_events:
            self._events.extend(self.batch.events[0])
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        """New arrays: the agent's "observation", and its "action_mask", which is all zero unless it must act."""
        step = self.batch.latest
        if agent != self.agent_selection or self._over:
            mask = np.zeros(self.game.num_actions, np.int8)  # the decider's mask could give a secret away
            return {"observation": self.batch.observe(self.seat_of(agent))[0], "action_mask": mask}
        masks = self.batch.chance_outcomes() > 0 if agent == CHANCE_NAME else step.action_mask
        return {"observation": step.observation[0].copy(), "action_mask": masks[0].astype(np.int8)}

    def state(self) -> NDArray[np.float32]:
        """The whole position, secrets included, for a centralised critic: seat 0's raw observation, then the rest."""
        if self.game.raw_rules is None:
            raise NotImplementedError(f"{self.game.name} has no raw_rules, which state() needs")
        whole: NDArray[np.float32] = self.batch.state()[0]
        return whole

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, its rewards since it last acted, terminated, truncated and info."""
        if not self.agents:
            raise NotStartedError("no game is in progress: call reset() first")
        if self.agent_selection == CHANCE_NAME:
            return self.observe(CHANCE_NAME) if observe else None, 0.0, False, False, {}
        return super().last(observe)  # type: ignore[no-any-return]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """The agent to act, again and again, until each has stepped with None after the end."""
        self.batch.latest  # noqa: B018 (refuses before the first reset)
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def determinize(self, agent: str, seed: int | None = None) -> Self:
        """A copy in which all that this player cannot know, future dice included, is drawn afresh from `seed`.

        It keeps the events that the player saw, and no actions: others' may be secret.
        """
        seat = self.seat_of(agent)
        seen = self._events.fork(lambda event: event.is_visible_to(seat))
        return self._twin(self.batch.determinize(seat, seed), History(), seen, {})

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        batch = memo.get(id(self.batch)) or memo.setdefault(id(self.batch), self.batch.__copy__())
        return self._twin(batch, self._actions.fork(), self._events.fork(), memo)

    def _twin(self, batch: Batch, actions: History[int], events: History[Event], memo: dict[int, Any]) -> Self:
        twin: Self = object.__new__(type(self))
        memo[id(self)] = twin
        own, attributes = vars(self), twin.__dict__
        for name, value in own.items():
            if name not in _REMADE:
                is_deep = name not in _SHARED and name not in _FLAT
                attributes[name] = copy.deepcopy(value, memo) if is_deep else value.copy() if name in _FLAT else value
        twin.batch, twin._actions, twin._events = batch, actions, events
        twin._renderer = Renderer(self.game, self.render_mode)
        if "infos" in own:
            twin.infos = {agent: copy.deepcopy(info, memo) if info else {} for agent, info in self.infos.items()}
        if "action_spaces" in own:
            samplers = {agent: space._np_random for agent, space in self.action_spaces.items()}
            twin._sampler_states = {agent: rng.bit_generator.state for agent, rng in samplers.items() if rng}
        return twin

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in ("_actions", "_events")}
        return {**kept, "actions": self.actions, "events": self.events}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        for name, value in {"_sampler_states": {}, **saved}.items():
            setattr(self, name, value)

    def view(self, agent: str | None = None) -> str:
        """The position as text, as that player may see it. A spectator (None) may see secrets."""
        return self._renderer.text(self.batch.shown_state(0), self._viewer(agent), self.draw)

    def picture(self, agent: str | None = None) -> "Image":
        """The position as a Pillow image, keeping secrets as `view` does."""
        return self._renderer.picture(self.batch.shown_state(0), self._viewer(agent), self.draw)

    def transcript(self, agent: str | None = None, start: int = 0) -> list[str]:
        """A sentence for each event from `events[start]` on that the player, or a spectator, saw."""
        if not self.batch.record_events:
            raise OptionError("events are not being recorded: pass record_events=True to make")
        seat = self._viewer(agent)
        return [self.game.describe_event(event) for event in self.events[start:] if event.is_visible_to(seat)]

    def _viewer(self, agent: str | None) -> int | None:
        return None if agent is None else self.seat_of(agent)

    def render(self) -> str | NDArray[np.uint8] | None:
        """The spectator's view: text for "ansi", an array for "rgb_array", or a window for "human"."""
        return self._renderer.render(self.batch.shown_state(0), None, self.draw)

    def close(self) -> None:
        """Closes the window, if one is open."""
        self._renderer.close()
