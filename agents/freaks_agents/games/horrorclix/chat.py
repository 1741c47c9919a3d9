"""Most of this game's decisions are dart aims, so a chat model's answer serves a whole round of them."""

from freaks_env.games.horrorclix.state import DARTS_A_ROUND, Phase, State


def repeats_of(state: State) -> tuple[int, str]:
    """How many of its next decisions the answer to this one serves too, and that in words."""
    more = DARTS_A_ROUND - 1 - int(state.thrown) % DARTS_A_ROUND if state.phase == Phase.AIM else 0
    return more, f"You will throw your next {more + 1} darts at the aim that you choose." if more else ""
