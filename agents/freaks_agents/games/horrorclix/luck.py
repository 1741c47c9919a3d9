"""HorrorClix: the luck of the magic card."""

import numpy as np

from freaks_env.core import Doubles, Records
from freaks_env.games.horrorclix.state import CARDS


def expected_shares(states: Records) -> Doubles:
    """Once the centre is empty, each card held is as likely as any other to be the magic one."""
    return np.where(states["pile"][:, None] == 0, np.bitwise_count(states["hand"]) / CARDS, states["shares"])
