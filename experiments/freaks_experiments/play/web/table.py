"""One game on the server: who may see it, and the one way in which it changes."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock, RLock

from freaks_agents import AgentError
from freaks_agents.names import is_chat_model, is_path
from freaks_agents.players.judge import Judge
from freaks_env import FreaksError, IllegalActionError, OptionError
from freaks_env.core import player_name
from freaks_experiments.chat_models import reasoning_of
from freaks_experiments.play.live_game import LiveGame
from freaks_experiments.play.opponents import SeatingError
from freaks_experiments.play.saving import SaveFile
from freaks_experiments.play.timeline import Timeline
from freaks_experiments.play.web.library import Listing
from freaks_experiments.play.web.limits import ADVANCE_SECONDS, MAX_STEPS
from freaks_experiments.play.web.refusals import RefusalError, withholding
from freaks_experiments.play.web.responses import Status
from freaks_experiments.play.web.roster import Roster
from freaks_experiments.replays import Replay
from freaks_experiments.reports.printable import printable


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
        listing: The game so far, and where it is kept.
        roster: The agents that may be seated.
        file: Where to save it. Without one, it is a recording.
        is_posted: Whether the client sent the replay, and so knows all its secrets.

    Attributes:
        listing: As it was when the table was made.
        origin: Where it is kept, in words.
        labels: What to call each seat's player.
        agents: The roster's name for each, where it has one.
        timeline: The game. Hold `lock` to read it.
        people: The seats that people hold.
        can_resume: Whether it is a posted replay of a game that could go on here.
        revision: A random word that is replaced at each change. It tells nothing of the game, and never comes again.
    """

    def __init__(
        self, id: str, listing: Listing, roster: Roster, file: SaveFile | None = None, *, is_posted: bool = False
    ) -> None:
        self.id, self.roster, self.file, self.listing = id, roster, file, listing
        replay, labels = listing.replay, roster.labels(listing.replay.players)
        self.labels = listing.labels or [labels[name] for name in replay.players]
        self.origin = printable(listing.origin)
        self.agents = listing.agents or [*map(roster.name_of, replay.players)]
        self.lock, self._changing, self._is_posted = RLock(), Lock(), is_posted
        self._saved_replay, self._saved_revision = replay, _new_revision()
        self._return_to_the_save()
        self.people = self.timeline.people

    def _return_to_the_save(self) -> None:
        players = tuple(map(self.roster.as_served, self._saved_replay.players))
        self.timeline = checked_timeline(self._saved_replay.model_copy(update={"players": players}))
        self.revision = self._saved_revision
        self._live: LiveGame | None = None
        self._why_not_live = "it was opened from a file" if self._is_posted else "it is not among the saved games"
        may_change = not self.timeline.is_over or self._saved_replay.chance == "explicit"  # by an undo
        self.can_resume = False
        if not self.timeline.players:
            self._why_not_live = "its file does not say who plays"
        elif may_change and (self.file is not None or self._is_posted):
            try:
                self.roster.check_seatable(self.timeline.players)
                self.can_resume = self._is_posted and not self.timeline.is_over
                self._live = None if self._is_posted else LiveGame(self.timeline)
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
            raise RefusalError("not_now", self.why_only_watched or "")
        return self._live

    @property
    def why_only_watched(self) -> str | None:
        """As in a view."""
        is_stuck = self._live is None and not self.timeline.is_over
        return printable(f"this game can only be watched: {self._why_not_live}") if is_stuck else None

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
        return self.roster.networks(self.timeline.game, self.agents)

    @cached_property
    def forfeit(self) -> str | None:
        """Who forfeited. Why is an agent's error, which only a client that posted it may read."""
        cause = self.listing.replay.forfeit
        if not cause or self._is_posted:
            return cause
        player = self.labels[self.timeline.moments[-2:][0].decider] if self.labels else "a player"
        return withholding(cause, f"{player} forfeited")

    def reasoning_at(self, step: int) -> str | None:
        """What a language model wrote for the action that leads from a step. It may hold that seat's secrets."""
        logs = [] if self.keeps_secrets else self.roster.chat_logs(self.listing.tournament)
        return reasoning_of(self.timeline, step, logs) if logs else None

    def served_replay(self) -> Replay:
        """The saved game, without the server's paths or an agent's error. A posted one is given as it came."""
        replay = self._saved_replay
        if self._is_posted:
            return replay
        players = tuple(
            label if is_path(name) or is_chat_model(name) else name
            for name, label in zip(replay.players, self.labels, strict=True)
        )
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

    def deciding_person(self, seat: int | None) -> int:
        """The person whom a request speaks for, if they have a decision to make."""
        self.require_turn(person := self.person(seat))
        if self.timeline.draw:
            raise RefusalError("not_now", "a draw is due, so there is no move to make")
        return person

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

    def advance(self, most: int = MAX_STEPS, stops_at_recap: bool = False) -> None:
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
            if time.monotonic() > deadline or (stops_at_recap and self.recap_names_a_person(self.timeline.steps)):
                break

    def recap_names_a_person(self, step: int) -> bool:
        """Whether this step has a recap of something that a person took part in."""
        recap = self.timeline.moments[step].recap
        return recap is not None and any(player_name(seat) in recap.words for seat in self.people)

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
            name = self.labels[live.decider]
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
