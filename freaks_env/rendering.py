"""The render modes."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from freaks_env.core.draws import Draw
from freaks_env.core.game import AnyGame
from freaks_env.errors import MissingExtraError, OptionError, suggest
from freaks_env.printing import fit_to_stdout
from freaks_env.wording import Wording

if TYPE_CHECKING:
    from PIL.Image import Image

RENDER_MODES = ["ansi", "rgb_array", "human"]
FRAMES_PER_SECOND = 4
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": FRAMES_PER_SECOND}


class Renderer:
    """Shows positions in one of `RENDER_MODES`. The window of "human" opens when first needed; a copy has none."""

    def __init__(self, game: AnyGame, mode: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise OptionError(f"unknown render_mode {mode!r}; {suggest(mode, RENDER_MODES)}")
        self._game, self._mode = game, mode
        self._clock: Any = None

    def text(self, state: Any, viewer: int | None, draw: Draw | None = None) -> str:
        """A position as text. At a draw, the question takes the place of the first line."""
        if draw is None:
            return self._game.show(state, viewer)
        return "\n".join([draw.question, *([] if draw.sets_up else self._game.show(state, viewer).splitlines()[1:])])

    def picture(self, state: Any, viewer: int | None, draw: Draw | None = None) -> "Image":
        """A position as an image. At a draw, the question heads it."""
        if draw is None:
            return self._game.draw(state, viewer)
        scene = self._game.scene(state, wording := Wording(viewer))
        return (type(scene)(*scene.size) if draw.sets_up else scene).image(wording(draw.question))

    def render(self, state: Any, viewer: int | None, draw: Draw | None = None) -> str | NDArray[np.uint8] | None:
        """Text for "ansi", a (height, width, 3) array for "rgb_array", and else None. A viewer of None sees secrets."""
        if self._mode is None:
            warnings.warn(f"render() needs a render_mode, given to make; {suggest('', RENDER_MODES)}", stacklevel=3)
            return None
        if self._mode == "ansi":
            return fit_to_stdout(self.text(state, viewer, draw))
        if self._mode == "rgb_array":
            return np.array(self.picture(state, viewer, draw))
        self._show(self.picture(state, viewer, draw))
        return None

    def _show(self, picture: "Image") -> None:
        try:
            import pygame
        except ImportError:
            raise MissingExtraError('render_mode="human"', "window") from None
        screen = pygame.display.get_surface() if self._clock else None
        if screen is None or screen.get_size() != picture.size:
            pygame.display.init()
            pygame.display.set_caption(self._game.title)
            screen, self._clock = pygame.display.set_mode(picture.size), pygame.time.Clock()
        pygame.event.pump()
        screen.blit(pygame.image.frombytes(picture.tobytes(), picture.size, "RGB"), (0, 0))
        pygame.display.flip()
        if pygame.display.get_driver() not in ("dummy", "offscreen"):  # nobody is watching those
            self._clock.tick(FRAMES_PER_SECOND)

    def close(self) -> None:
        """Closes the window, if one is open."""
        if self._clock is not None:
            import pygame

            pygame.display.quit()
            self._clock = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._game, self._mode)
