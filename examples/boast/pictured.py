"""Boast with a picture that is played on. docs/adding-a-game.md shows it."""

from freaks_env.drawing import PANEL, Scene
from freaks_env.wording import Wording

from .game import Boast, Phase, State


class PicturedBoast(Boast):
    def scene(self, state: State, wording: Wording, narrow: bool = False) -> Scene:
        scene = Scene(390, 120, wording)
        scene.text((20, 20), f"player_{state.turn_player} has rolled")
        if wording.viewer in (None, state.turn_player):
            scene.die((20, 40), state.die, side=60)
        else:
            scene.box((20, 40), (60, 60), PANEL, radius=10)
        name = "doubt" if state.phase == Phase.ANSWER else "boast"
        scene.target([self.action_names.index(name)], "the die", (20, 40), (60, 60))
        return scene
