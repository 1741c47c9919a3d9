"""A second version of Boast, beside the first: the pack now lists the faces that are not lucky."""

from .game import Boast, Setup

ALL_FACES = 0b1111110


class BoastV1(Boast):
    version = 1

    def fill_setup(self, setup: Setup) -> None:
        super().fill_setup(setup)
        setup.lucky_faces ^= ALL_FACES
