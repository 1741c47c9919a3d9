"""All that changes as a game is played in OpenSpiel: the position, what each seat has seen, and what it was paid."""

import copy
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import pyspiel

from freaks_env.batch import Batch
from freaks_env.core import PLAYING, AnyGame, Floats, player_name, reward_for
from freaks_env.core.draws import CHANCE
from freaks_env.core.events import EVERYONE
from freaks_env.core.rewards import share_estimator
from freaks_env.errors import IllegalActionError, OptionError, PositionError
from freaks_env.open_spiel.chance import ChanceNode
from freaks_env.positions import export_position
from freaks_env.rendering import Renderer

TERMINAL = int(pyspiel.PlayerId.TERMINAL)

_MOVES_PER_TURN = 2000
_MOST_MOVES = 2**30 - 1  # OpenSpiel adds its two bounds in an int32
_SEEDS_TO_FIND_NULLS = 16


def move_limit(game: AnyGame) -> int:
    """A game is cut off and judged after this many decisions, or as many chance nodes.

    OpenSpiel needs bounds, and rules need set none on the length of a turn: an auction has none.
    """
    return min(game.options.max_turns * _MOVES_PER_TURN, _MOST_MOVES)


def _digest(*pieces: bytes) -> bytes:
    return blake2b(b"".join(pieces), digest_size=16).digest()


def _new_batch(game: AnyGame) -> Batch:
    return Batch(game, 1, 0, copy=False, auto_reset=False, record_events=True, chance="explicit")


class Episode:
    """One game with explicit chance. Each history is a running digest, so a copy's cost never grows.

    Args:
        game: The loaded game.
        source: A batch with a game to copy. Without one, a new game starts.
        row: Which of its games.

    Attributes:
        player: A seat, `CHANCE` or `TERMINAL`.
        node: The chance node, if it is one.
        picks_position: Whether chance has yet to say which of the game's `positions` this episode starts from.
    """

    def __init__(self, game: AnyGame, source: Batch | None = None, row: int = 0) -> None:
        self.batch = _new_batch(game)
        self.public_history = b""
        self.private_histories = (b"",) * game.num_players
        self.returns = self.returns_at_decision = (0.0,) * game.num_players
        self.decisions = self.chance_nodes = 0
        self.node: ChanceNode | None = None
        self.picks_position = source is None and len(game.positions or ()) > 1
        if source is not None:
            self.batch.copy_games(source, [row], [0])
        elif game.positions and not self.picks_position:
            self._start_from(0)
        else:
            self.batch.reset(0)
        if self.picks_position:
            self.player, self.node = CHANCE, ChanceNode(np.ones(len(game.positions)))
        else:
            self._take_up_position()

    def _start_from(self, index: int) -> None:
        game = self.batch.game
        start = game.positions.start(game, index)
        first, *others = (
            export_position(game, start.states(seed)[0], is_drawn=False) for seed in range(_SEEDS_TO_FIND_NULLS)
        )
        if any(other != first for other in others):
            raise PositionError(
                f"position #{index + 1} leaves a player's secret null, and no chance node can list what it may be: "
                "fill it in, as env.export_position() does"
            )
        self.batch.reset(0, positions=game.positions[index])

    def play(self, action: int) -> None:
        """Plays a seat's action or a chance node's outcome. One that is refused changes nothing."""
        if self.player == TERMINAL:
            raise IllegalActionError(f"action {action} came after the game ended")
        if self.node is None:
            self._decide(action)
        elif len((left := self.node.narrowed_to(action)).odds) == 1:
            self._draw(left.lowest)
        else:
            self.node, self.chance_nodes = left, self.chance_nodes + 1
        if self.player != TERMINAL and max(self.decisions, self.chance_nodes) >= move_limit(self.batch.game):
            self._end()

    def _decide(self, action: int) -> None:
        known = self._known_position(self.player)
        self.batch.step_one(action)
        self.decisions, self.returns_at_decision = self.decisions + 1, self.returns
        self._remember(self.player, b"%b%d" % (known, action))  # others know only what the events tell them of it
        self._take_up_position(action)

    def _draw(self, outcome: int) -> None:
        if self.picks_position:
            self._start_from(outcome)
        else:
            self.batch.step_one(outcome)
        self.chance_nodes, self.picks_position = self.chance_nodes + 1, False
        self._take_up_position(outcome)

    def _take_up_position(self, move: int | None = None) -> None:
        batch = self.batch
        if move is not None and batch.game.has_perfect_information:
            self._remember(EVERYONE, b"%d" % move)
        for event in batch.event_log:
            self._remember(int(event[2]), event.tobytes())
        self.player = int(batch.latest.current_player[0])
        self.node = ChanceNode(batch.chance_outcomes()[0]) if self.player == CHANCE else None
        if self.node is None and batch.states[0].status != PLAYING:
            self._end()
        elif move is not None:
            self.returns = tuple(map(float.__add__, self.returns, batch.latest.rewards[0].tolist()))

    def _end(self) -> None:
        """Pays from the shares, since float32 rewards do not sum to exactly zero."""
        game, state = self.batch.game, self.batch.states[0]
        shares = (share_estimator(game.rules)(state, game.setup, seat) for seat in range(game.num_players))
        self.returns = tuple(float(reward_for(game.setup, share)) for share in shares)
        self.player, self.node = TERMINAL, None

    def _remember(self, seen_by: int, what: bytes) -> None:
        if seen_by == EVERYONE:
            self.public_history = _digest(self.public_history, what)
        else:
            histories = list(self.private_histories)
            histories[seen_by] = _digest(histories[seen_by], self.public_history, what)
            self.private_histories = tuple(histories)

    def observe(self, seat: int, kind: str | None = None) -> Floats:
        """What a seat sees, of shape `(size,)`. That is all zeros until the game is set up."""
        seen: Floats = self.batch.observe(seat, kind=kind)[0]
        return np.zeros_like(seen) if self.picks_position else seen

    def text(self, viewer: int | None) -> str:
        """The position as a seat, or a spectator, may see it, with the draw that is due."""
        if self.picks_position:
            return "Which position does the game start from?"
        return Renderer(self.batch.game, None).text(self.batch.shown_state(0), viewer, self.batch.draw(0))

    def describe_outcome(self, outcome: int) -> str | None:
        """In words, an outcome of the chance node that is due; or None if it has no such outcome."""
        if self.node is None or outcome not in dict(self.node.outcomes()):
            return None
        draw = None if self.picks_position else self.batch.draw(0)
        return self.node.narrowed_to(outcome).describe(draw.words if draw else lambda index: f"position #{index + 1}")

    def information_state(self, seat: int) -> str:
        """A key for all that a seat has seen and done, and for the position as it knows it."""
        history = _digest(self.public_history, self.private_histories[seat])
        return f"{player_name(seat)} history={history.hex()} position={self._known_position(seat).hex()}"

    def _known_position(self, seat: int) -> bytes:
        kind = "raw" if self.batch.game.raw_rules else "features"
        mask = self.batch.latest.action_mask.tobytes() if seat == self.player else b""
        return _digest(self.observe(seat, kind).tobytes(), mask)

    def resampled(self, seat: int, seed: int) -> Self:
        """A copy with all that the seat cannot know drawn afresh, and without the others' private histories."""
        if self.node is not None:
            raise OptionError("a state is resampled at a player's decision, and this is a chance node")
        sample = self._with_batch(self.batch.determinize(seat, seed))
        sample.private_histories = tuple(own if at == seat else b"" for at, own in enumerate(self.private_histories))
        return sample

    def _with_batch(self, batch: Batch) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), batch=batch)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._with_batch(copy.copy(self.batch))

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if (batch := saved["batch"]).chance == "sampled":  # a pickle of 0.2.0
            paid = tuple(map(float.__sub__, saved["returns"], saved.pop("rewards")))
            own = vars(Episode(batch.game, batch))
            saved = own | saved | {"batch": own["batch"], "returns_at_decision": paid}
        vars(self).update(saved)
