"""All that the agents know of one game, in a folder of its own, and the one lookup that finds it.

A user's own game keeps the same modules beside its class. Each is optional. For version 1 of a game, add `_v1` to the
module's name.

- `heuristic`: `choose`, a `Script`. It is the `heuristic` agent, and plays the rollouts of `search`.
- `slips`, for `easy` and `medium`: `slip`, a `Script` that gives a beginner's action or `NO_CHOICE`; `SLIP_RATES`, the
  share of decisions at which each level plays it; and `HEURISTIC_PHASES`, which the heuristic decides for the network.
  For `-v1`: `FORESIGHT`, the most decisions in a win that it never overlooks; and any `ALERT_SLIP_RATES` of its own.
- `probes`, for `probe`: an enum `Style`, and a `@rule` named `deviate`.
- `encoder`: `GameEncoder`, the `Encoder` that a shared network reads; and `SET_UP_PHASES`, in which a newly trained
  policy always samples.
- `practice`: `APPRAISAL`, the `Appraisal` by which a trained agent can have an appraiser.
- `tuning`: `TUNING`, a `Tuning`.
- `chat`: `repeats_of`, which says where one answer of a chat model serves several decisions.
- `luck`, for taking it out of scores: `shuffle_unseen`, a `Kernel` over `(states, tables)` for piles that lie in the
  state; `expected_shares(states)`, if a lottery ends the game; `LOOK_AHEAD_TURNS`, played before a draw is judged; and
  `LINES`, how many choices a review tries.
- `rivals`: `RIVALS`, each `Rival` that `score_rivals` tries, by name.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from freaks_env.core import AnyGame, Legal, Table

# A `@rule` from (state, setup, dice of its own, legal actions) to an action. It reads no secret.
Script = Callable[[Any, Any, Table, Legal], int]


class Reach(NamedTuple):
    """How much of its turn `td` looks at. A *line* is a run of actions, up to a draw or the end of the turn.

    Attributes:
        lines: About how many lines are listed. Every legal action begins at least one.
        samples: The sampled worlds, each with dice of its own, in which a line's shaped reward is averaged.
        shortlist: How many lines the network judges: those with the best shaped reward, and any that tie with them.
        judged: In how many of the samples it judges each.
    """

    lines: int = 64
    samples: int = 16
    shortlist: int = 16
    judged: int = 8


class Effort(NamedTuple):
    """What `expert-v1` looks at. It plays its candidates out in rounds.

    Attributes:
        networks: The shipped agents that it may rest on, by family and version. It takes the first that fits the table,
            and the next as a second critic.
        rollouts: The most that it spends on a decision at the default budget.
        room: The rollouts of each candidate in the first round.
        widening: By what factor those grow in each round.
        turns: The most that they last, the one in progress included. That is one in the first round, two in the next.
        decisions: A rollout also ends after so many decisions for each of its turns.
        nats: How much less likely than the policy's favourite a candidate may be, as a natural logarithm.
        lines: The most that the value nominates beside those.
        share_per_nat: How much worse an action is presumed to be, for each factor of e by which it is less likely.
        stakes: The standard deviation of that presumption, in shares of the win.
        options: The game's options that are changed in rollouts, to make them cheaper.
        overruling: For some phases, the only actions that it may play in place of the network's own choice.
    """

    networks: tuple[tuple[str, int], ...] = (("ppo", 1),)
    rollouts: int = 400
    room: int = 24
    widening: int = 3
    turns: int = 8
    decisions: int = 6
    nats: float = 8.0
    lines: int = 3
    share_per_nat: float = 0.002
    stakes: float = 0.025
    options: Mapping[str, Any] = {}
    overruling: Mapping[int, tuple[int, ...]] = {}


class Tuning(NamedTuple):
    """How the searching agents suit one game.

    Attributes:
        search_horizon: The rounds after which `search` judges a rollout by the standings.
        search_caution: The standard errors by which `search` must beat the heuristic's choice.
        expert_turns: A rollout of `expert-v0` ends when so many turns are over, the one in progress included.
        expert_decisions: It also ends after so many decisions, such as while figures are placed and no turns pass.
        expert_least_odds: An action is a candidate if it is at least this likely, beside the policy's favourite.
        expert_stakes: The prior's standard deviation: how far the policy typically misjudges an action, in shares of
            the win. Fit these four by comparing the gains of short rollouts with those of long ones.
        overlooked: Fields of the state that the agents clear before they sample a world.
        td_reach: How much of its turn `td` looks at.
        td_action_cost: The reward by which a line must beat another, for each action more that it takes. It keeps `td`
            from beginning what it would undo, and from acting on its network's errors.
        expert: What `expert-v1` looks at. It lists its lines as `td` does.
    """

    search_horizon: int = 30
    search_caution: float = 1.0
    expert_turns: int = 2
    expert_decisions: int = 24
    expert_least_odds: float = 1e-5
    expert_stakes: float = 0.025
    overlooked: tuple[str, ...] = ()
    td_reach: Reach = Reach()
    td_action_cost: float = 1e-4
    expert: Effort = Effort()


def find(game: AnyGame, module: str, name: str, default: Any = None) -> Any:
    """What one of the modules above holds under a name, for this very version of a game; or else the default."""
    suffix = f"_v{game.version}" if game.version else ""
    ours, beside = f"{__name__}.{game.name}", type(game).__module__.rpartition(".")[0]
    places = [f"{package}.{module}{suffix}" for package in (find_spec(ours) and ours, beside) if package]
    if module == "heuristic":
        places.insert(0, f"freaks_agents.heuristics.{game.name}{suffix}")
    return next((getattr(import_module(place), name, default) for place in places if find_spec(place)), default)


def heuristic_of(game: AnyGame) -> Script | None:
    """The game's heuristic, if it has one."""
    script: Script | None = find(game, "heuristic", "choose")
    return script


def tuning_of(game: AnyGame) -> Tuning:
    """The game's tuning. Without one, its heuristic's module may set `SEARCH_HORIZON` and `SEARCH_CAUTION`."""
    names = "search_horizon", "search_caution"
    search = {name: find(game, "heuristic", name.upper(), getattr(Tuning(), name)) for name in names}
    tuning: Tuning = find(game, "tuning", "TUNING", Tuning(**search))
    return tuning
