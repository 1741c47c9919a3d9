"""Creepy Freaks: a beginner overlooks the best figure, and attacks with no thought for the reply."""

from freaks_agents.games.creepy_freaks.probes import Style, best_move
from freaks_env.core import NO_CHOICE, Legal, Table, random_action, rule
from freaks_env.games.creepy_freaks.state import Phase, Setup, State

SLIP_RATES = {"easy": 0.6, "medium": 0.2}
ALERT_SLIP_RATES = {"easy": 0.85, "medium": 0.3}  # higher, since the worst slips are taken back
FORESIGHT = 3  # a figure, its move, and what it copies


@rule
def slip(state: State, setup: Setup, table: Table, legal: Legal) -> int:
    """Any figure and any place to start, and the most harmful square or else one near an opponent."""
    if state.phase == Phase.MOVE:
        end, _ = best_move(state, setup, table, Style.RUSHER.value, state.chosen)
        return int(setup.step_to[setup.edge[state.decider], state.square[state.chosen], end])
    return NO_CHOICE if state.phase == Phase.COPY else random_action(table, legal)
