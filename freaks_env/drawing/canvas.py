"""For a game that overrides `draw` and wants only a Pillow image."""

from PIL.Image import Image

from freaks_env.drawing.scene import HEADER_HEIGHT, Scene


class Canvas(Scene):
    """A `Scene` whose top `HEADER_HEIGHT` pixels hold a headline."""

    def __init__(self, width: int, height: int, headline: str) -> None:
        super().__init__(width, height)
        self.text((16, HEADER_HEIGHT / 2), headline, size=20, fit=width - 32)

    def finish(self) -> Image:
        """The picture."""
        return self.image()
