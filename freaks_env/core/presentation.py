"""How a game is put before a person. Only `show` is required: all else has a default that makes the game playable."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Generic, TypeVar

from freaks_env.core.events import Event
from freaks_env.core.forms import Form
from freaks_env.core.state import PLAYING, BaseState
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from PIL.Image import Image

    from freaks_env.drawing import Scene

StateT = TypeVar("StateT", bound=BaseState)


class Presentation(ABC, Generic[StateT]):
    """The part of `Game` that pages, terminals and pictures use.

    A `viewer` is the seat that looks, or None for a spectator, who may see secrets. Text names the players as
    `player_0` and up; a `Wording` turns it into "you".
    """

    @abstractmethod
    def show(self, state: StateT, viewer: int | None) -> str:
        """The whole position as text, as one seat may see it. Its first line says who must do what."""

    def prompt(self, state: StateT, viewer: int | None) -> str:
        """Who must do what; or who has won and why, which `freaks_env.showing.ending` puts into words."""
        return self.show(state, viewer).partition("\n")[0]

    def notes(self, state: StateT, viewer: int | None) -> list[str]:
        """Sentences on the business in hand, such as a sale or a challenge, for those who cannot see the picture."""
        return []

    def screen(self, state: StateT, wording: Wording) -> str:
        """The position for a terminal of 80 columns, as `wording.viewer` may see it, without the `prompt`.

        It should be as few lines as can be, and may be coloured with `freaks_env.screens`.
        """
        return wording(self.show(state, wording.viewer).partition("\n")[2]).strip("\n")

    def scene(self, state: StateT, wording: Wording, narrow: bool = False) -> "Scene":
        """The position as a picture with click targets, as `wording.viewer` may see it, without the `prompt`.

        Its size is the same for the whole game. If `narrow`, it is laid out for a phone, `NARROW_WIDTH` pixels across.
        By default it holds what an overridden `draw` gives, or else the text of `show`.
        """
        from freaks_env.drawing import Scene

        if type(self).draw not in (Presentation.draw, None):
            with suppress(NotImplementedError):
                if image := self.draw(state, wording.viewer):
                    return Scene.of_image(image)
        return Scene.of_text(Presentation.screen(self, state, wording))

    def draw(self, state: StateT, viewer: int | None) -> "Image":
        """The `scene` as a Pillow image, under its `prompt`."""
        wording = Wording(viewer)
        return self.scene(state, wording).image(wording(self.prompt(state, viewer)))

    def svg(self, state: StateT, viewer: int | None, narrow: bool = False, names: Sequence[str] | None = None) -> str:
        """The `scene` as SVG, with `names` for the other seats. Only the decider and spectators get its targets."""
        scene = self.scene(state, Wording(viewer, names), narrow)
        if state.status != PLAYING or viewer not in (None, state.decider):
            scene.targets.clear()
        return scene.svg()

    def preview_action(self, state: StateT, action: int) -> str:
        """What a legal action would lead to, by what the decider knows; or "" if `describe_action` says it all."""
        return ""

    def why_not(self, state: StateT, action: int) -> str:
        """Why an action is not legal here, by what the decider knows; or "". A form can hold such a step."""
        return ""

    def recap(self, before: StateT, events: Sequence[Event]) -> str:
        """A sentence on a result that play has run past, such as a challenge's; or "". Everyone reads it.

        Args:
            before: The position at the latest decision.
            events: All that has happened since.
        """
        return ""

    def recap_scene(self, before: StateT, events: Sequence[Event], wording: Wording, narrow: bool = False) -> "Scene":
        """A picture of a `recap`, which a page shows before the next position. By default it is of `before`."""
        return self.scene(before, wording, narrow)

    def option_names(self) -> dict[str, list[str]]:
        """For each option that takes names from the pack, those that it may take."""
        return {}

    def continues_choice(self, before: StateT, after: StateT) -> bool:
        """Whether the one action between these positions only began or went on with a choice of several steps.

        If so the same seat still decides, and nothing was rolled or revealed, so it is fair to take the action back.
        """
        return False

    def forms(self, state: StateT) -> dict[int, Form]:
        """The choices of several steps that the decider can fill in at once, by the action that opens each."""
        return {}
