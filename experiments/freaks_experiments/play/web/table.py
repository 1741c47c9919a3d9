"""One game on the server: who may see it, and the one way in which it changes."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock, RLock

from freaks_agents import AgentError
from freaks_agents.names import is_path
from freaks_agents.players.judge import Judge
from freaks_env import FreaksError, IllegalActionError, OptionError
from freaks_experiments.play.live_game import LiveGame
from freaks_experiments.play.opponents import SeatingError
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.play.web.limits import ADVANCE_SECONDS, MAX_STEPS
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.responses import Status
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.replays import Replay


def checked_timeline(replay: Replay) -> Timeline:
    """A replay's timeline, unless it is longer than the server takes."""
    if len(replay.actions) > MAX_STEPS:
        raise OptionError(f"this server takes games of up to {MAX_STEPS:,} actions; got {len(replay.actions):,}")
    return Timeline(replay)


class ServedTable:
    """A game in progress, or one that can only be watched.

    Any number of threads may use it. One change at a time is let in, and the table can be read while an agent thinks.
    A change that cannot be saved is taken back, so the game stays where its file is.

    Args:
        id: Its name in addresses.
        replay: The game so far.
        roster: The agents that may be seated.
        file: Where to save it. Without one, it is a recording.
        is_posted: Whether the client sent the replay, and so knows all its secrets.

    Attributes:
        first_replay: The game as it was when the table was made.
        timeline: The game. Hold `lock` to read it.
        people: The seats that people hold.
        revision: A random word that is replaced at each change. It tells nothing of the game, and never comes again.
    """

    def __init__(
        self, id: str, replay: Replay, roster: Roster, file: SaveFile | None = None, *, is_posted: bool = False
    ) -> None:
        self.id, self.roster, self.file, self.first_replay = id, roster, file, replay
        self.lock, self._changing, self._is_posted = RLock(), Lock(), is_posted
        self._saved_replay, self._saved_revision = replay, _new_revision()
        self._return_to_the_save()
        self.people = self.timeline.people

    def _return_to_the_save(self) -> None:
        self.timeline, self.revision = checked_timeline(self._saved_replay), self._saved_revision
        self._live: LiveGame | None = None
        self._why_not_live = "it is a recording"
        may_change = not self.timeline.is_over or self._saved_replay.chance == "explicit"  # by an undo
        if self.file is not None and self.timeline.players and may_change:
            try:
                self.roster.check_seatable(self.timeline.players)
                self._live = LiveGame(self.timeline)
            except SeatingError as error:
                self._why_not_live = self.roster.why_unfit(error.player, error)
            except FreaksError as error:
                self._why_not_live = str(error)

    @property
    def live(self) -> LiveGame:
        """The game in progress. A table that has none refuses the request."""
        if self.timeline.is_over:
            raise RefusalError("not_now", "the game is over")
        if self._live is None:
            raise RefusalError("not_now", f"this game can only be watched: {self._why_not_live}")
        return self._live

    def require_seated(self) -> None:
        """Raises `AgentError` with the cause if the agents could not be made."""
        if self._live is None:
            raise AgentError(self._why_not_live)

    @property
    def status(self) -> Status:
        """As in a view."""
        if self.timeline.is_over and self.file is not None:
            return "over"
        if self._live is None:
            return "recording"
        return "person" if self._live.decider in self.people else "agent"

    @property
    def is_on(self) -> bool:
        """Whether anyone may yet move here."""
        return self.status in ("person", "agent")

    @property
    def keeps_secrets(self) -> bool:
        """Whether people have yet to finish this game, here or at a terminal."""
        return bool(self.people) and not self.timeline.is_over and not self._is_posted

    @property
    def viewers(self) -> list[int | None]:
        """Whose views may be shown. The first is the default."""
        return [*self.people] if self.keeps_secrets else [None, *range(self.timeline.game.num_players)]

    @property
    def has_replay(self) -> bool:
        """Whether the seed may be given out."""
        return not self.keeps_secrets and not self.is_on

    @cached_property
    def networks(self) -> dict[str, Judge]:
        """Those that can judge this game, by name."""
        return self.roster.networks(self.timeline.game, self.timeline.players)

    @cached_property
    def forfeit(self) -> str | None:
        """Who forfeited. Why is an agent's error, which only a client that posted it may read."""
        cause = self.first_replay.forfeit
        if not cause or self._is_posted:
            return cause
        player = self.timeline.players[self.timeline.moments[-2:][0].decider] if self.timeline.players else "a player"
        return withholding(cause, f"{self.roster.label(player)} forfeited")

    def served_replay(self) -> Replay:
        """The saved game, without the server's paths or an agent's error. A posted one is given as it came."""
        replay = self._saved_replay
        if self._is_posted:
            return replay
        players = tuple(self.roster.label(name) if is_path(name) else name for name in replay.players)
        return replay.model_copy(update={"players": players, "forfeit": self.forfeit})

    def viewer(self, seat: int | None) -> int | None:
        """The seat that a request names, or the default, if its view may be shown."""
        if seat is None:
            return self.viewers[0]
        if seat >= self.timeline.game.num_players:
            raise OptionError(f"this game has seats 0 to {self.timeline.game.num_players - 1}; got {seat}")
        if seat not in self.viewers:
            raise RefusalError("secret", f"seat {seat} is an agent's, and its view is secret until the game ends")
        return seat

    def person(self, seat: int | None) -> int:
        """The person whom a request speaks for."""
        if seat is None and len(self.people) == 1:
            return self.people[0]
        if seat is None or seat not in self.people:
            raise OptionError(f"seat should be one that a person holds; those are {self.people}")
        return seat

    def require_turn(self, seat: int) -> None:
        """Refuses the request unless this seat must decide now."""
        if self.live.decider != seat:
            raise RefusalError("not_now", f"seat {self.live.decider} must decide now, and not seat {seat}")

    @contextmanager
    def changing(self, revision: str) -> Iterator[None]:
        """Lets in one change, if it was made in view of the game as it stands. Whatever it does is then saved."""
        if not self._changing.acquire(blocking=False):
            is_stale = revision != self.revision
            raise _stale() if is_stale else RefusalError("busy", "another request is changing this game")
        try:
            if revision != self.revision:
                raise _stale()
            try:
                yield
            finally:
                self._save_changes()
        finally:
            self._changing.release()

    def play(self, seat: int, actions: list[int]) -> None:
        """Plays a person's choice, and saves it before any agent thinks."""
        self.require_turn(seat)
        with self.lock:
            self._play(actions)
            self._save_changes()

    def advance(self, most: int = MAX_STEPS) -> None:
        """Lets agents make up to so many decisions, until a person is due or `ADVANCE_SECONDS` have passed."""
        deadline = time.monotonic() + ADVANCE_SECONDS
        for _ in range(most):
            if self.status != "agent":
                break
            action = self._ask_agent()
            with self.lock:
                self._play([action])
                if self.status != "agent":  # nobody is offered a choice or a result that is not saved
                    self._save_changes()
            if time.monotonic() > deadline:
                break

    def back(self, seat: int) -> None:
        """Takes back the last step of a person's unfinished choice."""
        self.require_turn(seat)
        with self._taking_back():
            self.live.back()

    def can_undo(self, seat: int | None) -> bool:
        """Whether `undo` would work for this viewer."""
        return self._live is not None and seat is not None and self._live.can_undo(seat)

    def undo(self, seat: int) -> None:
        """Returns to a person's previous choice, or to the draw that they last entered."""
        with self._taking_back():
            (self._live if self._live and self.can_undo(seat) else self.live).undo(seat)

    @contextmanager
    def _taking_back(self) -> Iterator[None]:
        try:
            with self.lock:
                with self._new_revision_if_changed():
                    yield
                self._save_changes()
        except IllegalActionError as error:
            raise RefusalError("not_now", str(error)) from None

    @contextmanager
    def _new_revision_if_changed(self) -> Iterator[None]:
        with self.lock:
            steps = self.timeline.steps
            try:
                yield
            finally:
                if self.timeline.steps != steps:
                    self.revision = _new_revision()

    def _play(self, actions: list[int]) -> None:
        if self.timeline.steps + len(actions) > MAX_STEPS:
            raise RefusalError("not_now", f"this game has reached the server's limit of {MAX_STEPS:,} actions")
        try:
            with self._new_revision_if_changed():
                self.live.play_steps(actions)
        except AgentError as error:  # on hearing the result, which stands
            withholding(error, f"an agent failed at the end of {self.id}")

    def _ask_agent(self) -> int:
        live = self.live
        try:
            return live.opponents.choose()
        except AgentError as error:
            name = self.roster.label(live.players[live.decider])
            raise RefusalError("agent_failed", withholding(error, f"the agent '{name}' failed")) from None

    def _save_changes(self) -> None:
        with self.lock:
            if self.revision == self._saved_revision:
                return
            try:
                if not self.matches_its_file():  # or it would be saved under a name that the client does not know
                    raise _stale()
                self.save()
            except Exception:
                self._return_to_the_save()
                raise

    def save(self) -> None:
        """Writes the game to its file."""
        with self.lock:
            if self.file is not None:
                replay = self.timeline.replay()
                try:
                    self.file.write(replay)
                except OSError as error:
                    what = f"the game could not be saved ({error.strerror}), so the last change was not made"
                    raise RefusalError("disk_failed", withholding(error, what)) from None
                self._saved_replay, self._saved_revision = replay, self.revision

    def matches_its_file(self) -> bool:
        """Whether no other program has changed or removed the saved game."""
        with self.lock:
            return self.file is not None and self.file.is_untouched()

    def move_to(self, folder: Path) -> None:
        """Saves the game in another folder, removes its file, and ends play at this table."""
        with self.changing(self.revision), self.lock:
            if self.file is not None:
                moved = SaveFile(folder / self.file.path.name)
                moved.write(self._saved_replay)
                try:
                    self.file.path.unlink()
                except OSError:
                    moved.path.unlink()
                    raise
                self.file = self._live = None


def _stale() -> RefusalError:
    return RefusalError("stale", "the game has changed since that revision; get its view again")


def _new_revision() -> str:
    return secrets.token_hex(6)
