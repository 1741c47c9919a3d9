"""The window of `render_mode="human"`."""

from typing import TYPE_CHECKING, Any

from freaks_env.errors import MissingExtraError

if TYPE_CHECKING:
    from PIL.Image import Image

FRAMES_PER_SECOND = 4


class Window:
    """Opens on the first picture. A copy of it starts closed."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._clock: Any = None

    def show(self, picture: "Image") -> None:
        try:
            import pygame
        except ImportError:
            raise MissingExtraError('render_mode="human"', "window") from None
        screen = pygame.display.get_surface() if self._clock else None
        if screen is None or screen.get_size() != picture.size:
            pygame.display.init()
            pygame.display.set_caption(self._title)
            screen, self._clock = pygame.display.set_mode(picture.size), pygame.time.Clock()
        pygame.event.pump()
        screen.blit(pygame.image.frombytes(picture.tobytes(), picture.size, "RGB"), (0, 0))
        pygame.display.flip()
        if pygame.display.get_driver() not in ("dummy", "offscreen"):  # nobody is watching those
            self._clock.tick(FRAMES_PER_SECOND)

    def close(self) -> None:
        if self._clock is not None:
            import pygame

            pygame.display.quit()
            self._clock = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Window, (self._title,)
