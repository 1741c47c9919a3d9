"""Uniformly random legal actions."""

from freaks_env.core.compiler import Kernel, inline_rule
from freaks_env.core.dice import below
from freaks_env.core.legal import Legal, count_allowed, nth_allowed
from freaks_env.core.records import Longs, Records
from freaks_env.core.table import Table


@inline_rule
def random_action(table: Table, legal: Legal) -> int:
    """One of the allowed actions, each as likely, by the table's dice. There must be one."""
    return nth_allowed(legal, below(table, count_allowed(legal)))


@Kernel
def draw_random_actions(legal: Records, tables: Records, rows: Longs, actions: Longs) -> None:
    """Sets `actions[i]` to a random action of game `rows[i]`, unless that has none, by the dice of `tables[0]`."""
    for index in range(len(rows)):
        if count_allowed(legal[rows[index]]):
            actions[index] = random_action(tables[0], legal[rows[index]])
