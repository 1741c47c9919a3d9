"""What a choice in Diaper Bird would do, told before it is made."""

from freaks_env.core import FINISHED, PLAYING, player_name, seat_after
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, DECLINE, DRAW, PLACE, ROB, STEAL, SWAP
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import column_at, loose_cards
from freaks_env.games.diaper_bird.state import CARDS_STOLEN, COLUMNS, PARTS, Phase, State
from freaks_env.games.diaper_bird.text import card_name, creature_name, score_line, title
from freaks_env.showing import unpacked
from freaks_env.trying import after


def preview_action(game: DiaperBirdGame, state: State, action: int) -> str:
    """What a card would make of its column, what a theft would break, or how likely a draw is to fit."""
    record, (game, state) = state, unpacked(game, state)
    if action >= ROB:
        victim = seat_after(game.setup, state.decider, action - ROB + 1)
        return f"{player_name(victim)} has {score_line(game, state, victim)}."
    if action >= STEAL:
        return _theft(game, state, *divmod(action - STEAL, len(PARTS)))
    if action == DECLINE:
        return "The turn ends."
    if action >= DRAW:
        return _draw(game, state)
    if action >= SWAP:
        was = creature_name(column_at(state, state.decider, action - SWAP))
        return "One more card to draw" + (f", but it breaks up a {was}." if was else ".")
    if action >= ATTACH:
        most = max(loose_cards(state, game.setup, seat) for seat in range(game.num_players) if seat != state.decider)
        loot = ("finds nothing to steal", "steals one card", "steals up to two cards")[min(most, CARDS_STOLEN)]
        return f"It {loot}, and is then discarded."
    placed = after(game, record, action)
    if placed.status == FINISHED:
        return f"{title(game, placed)}."
    return _placing(game, column_at(placed, state.decider, action - PLACE))


def _placing(game: DiaperBirdGame, column: int) -> str:
    if columns.is_big_weirdo(column):
        safety = "Safe for good" if columns.is_shmeirdo(column) else "It can still be robbed"
        return safety + (f"; extra cards each turn: {columns.bolts(column)}." if columns.bolts(column) else ".")
    top, middle, bottom = columns.cards(column)
    if top and bottom:
        return f"A middle would make it a {'Shmeirdo' if columns.ends_match(column) else 'Big Weirdo'}."
    if match := columns.missing_match(column):
        return f"A Shmeirdo needs a {card_name(game, match)}{'' if middle else ' and a middle'}."
    return "It needs both ends."


def _own_columns(state: State) -> list[int]:
    return [column_at(state, state.decider, index) for index in range(COLUMNS)]


def _theft(game: DiaperBirdGame, state: State, index: int, part: int) -> str:
    column = column_at(state, state.victim, index)
    card = columns.cards(column)[part]
    made = [own + columns.alone(card) for own in _own_columns(state) if columns.fitting(own) >> card & 1]
    best = max(made, key=lambda each: (columns.is_shmeirdo(each), columns.is_big_weirdo(each)), default=None)
    if best is None:
        use = "It fits no column now."
    else:
        use = f"It can make a {creature_name(best)}." if creature_name(best) else ""
    return f"{'Breaks up a Big Weirdo. ' if columns.is_big_weirdo(column) else ''}{use}".strip()


def _draw(game: DiaperBirdGame, state: State) -> str:
    pile, fits = state.deck if state.deck_size else state.discards, 0
    for column in _own_columns(state):
        fits |= columns.fitting(column)
    fitting = sum(int(pile[card]) for card in columns.CARDS if fits >> card & 1)
    return f"{fitting} of the {pile.sum()} cards to draw from would fit."


def continues_choice(before: State, after: State) -> bool:
    """Middles are being swapped or a Creep is at work, and no card has been drawn."""
    has_drawn = before.phase == Phase.EXTRA or after.draws_due < before.draws_due
    is_same_turn = after.status == PLAYING and after.turns == before.turns
    return bool(is_same_turn and not has_drawn and after.phase in (Phase.SWAP, Phase.ROB, Phase.STEAL))
