"""Diaper Bird in words."""

from functools import cache

from freaks_env.core import PLAYING, TRUNCATED, Event, Ints, headline, player_name, seat_after
from freaks_env.games.diaper_bird import columns
from freaks_env.games.diaper_bird.actions import ATTACH, DRAW, PLACE, ROB, STEAL, SWAP
from freaks_env.games.diaper_bird.content import DiaperBirdGame
from freaks_env.games.diaper_bird.rules import column_at, tally
from freaks_env.games.diaper_bird.state import (
    BIG_WEIRDOS_TO_WIN,
    COLUMNS,
    MIDDLE_CARD,
    PARTS,
    SHMEIRDOS_TO_WIN,
    UNCOLOURED,
    Phase,
    State,
)
from freaks_env.showing import ending, unpacked, winners

_CELL = len("Diaper Bird")


def face_name(game: DiaperBirdGame, card: int) -> str:
    """The card's colour, or else what it is."""
    colour = columns.colour_of(int(card))
    return UNCOLOURED[card] if colour is None else game.pack.colours[colour].name


def card_name(game: DiaperBirdGame, card: int) -> str:
    """As in "red top" or "bird"."""
    return UNCOLOURED.get(card) or f"{face_name(game, card)} {PARTS[columns.part_of(int(card))]}"


def _weirdo_name(is_shmeirdo: int, bolts: int) -> str:
    return "Big Weirdo" if not is_shmeirdo else "Diaper Bird" if bolts else "Shmeirdo"


@cache
def creature_name(column: int) -> str:
    """What the column's cards make, if anything."""
    if column & columns.CREEP:
        return "Creep"
    return _weirdo_name(columns.is_shmeirdo(column), columns.bolts(column)) if columns.is_big_weirdo(column) else ""


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def title(game: DiaperBirdGame, state: State) -> str:
    """Who must do what, or who has won and why."""
    if state.status != PLAYING:
        return ending(game, state, _how_won(game, state))
    task = {
        Phase.SWAP: "swap a middle or start drawing",
        Phase.PLACE: f"play the {card_name(game, state.hand[0])}" if state.hand[0] else "",
        Phase.ROB: "pick an opponent to rob",
        Phase.STEAL: f"steal a {'second' if state.hand[0] else 'first'} card from {player_name(state.victim)}",
        Phase.EXTRA: "take or decline an extra card",
    }[Phase(state.phase)]
    return headline(state, game.setup, task)


def _how_won(game: DiaperBirdGame, state: State) -> str:
    big_weirdos, shmeirdos, _ = tally(state, game.setup, winners(state)[0])
    if state.status == TRUNCATED:
        return f"with the most Big Weirdos ({big_weirdos})"
    if shmeirdos >= SHMEIRDOS_TO_WIN:
        return f"with {shmeirdos} Shmeirdos"
    return f"with {big_weirdos} Big Weirdos" if big_weirdos >= BIG_WEIRDOS_TO_WIN else ""


def still_to_come(state: State) -> list[str]:
    """What the rest of this turn holds, beside the cards in hand."""
    waiting = [str(index + 1) for index in state.creeps[int(state.creep_has_acted) : state.creep_count]]
    notes = {
        f"Creeps to act: column {', then '.join(waiting)}": len(waiting),
        f"{_counted(state.draws_due, 'card')} to draw": state.draws_due,
        f"{_counted(state.extras_left, 'extra card')} on offer": state.extras_left,
    }
    return [note for note, count in notes.items() if count and state.status == PLAYING]


def score_line(game: DiaperBirdGame, state: State, seat: int) -> str:
    """How near a player is to each way of winning."""
    big_weirdos, shmeirdos, extras = tally(state, game.setup, seat)
    score = f"{big_weirdos}/{BIG_WEIRDOS_TO_WIN} Big Weirdos, {shmeirdos}/{SHMEIRDOS_TO_WIN} Shmeirdos"
    return score + (f", {_counted(extras, 'extra card')}" if extras else "")


def show(game: DiaperBirdGame, state: State) -> str:
    """The whole position. Every viewer sees the same."""
    game, state = unpacked(game, state)
    lines = [title(game, state)]
    if state.hand[0]:
        lines.append("In hand: " + ", then ".join(card_name(game, card) for card in state.hand if card))
    if notes := still_to_come(state):
        lines.append("This turn: " + "; ".join(notes))
    width = max([_CELL, *(len(colour.name) for colour in game.pack.colours)])

    def row(label: str, cells: list[str]) -> str:
        return f"  {label:<8}{' '.join(cell.ljust(width) for cell in cells)}".rstrip()

    for seat in range(game.num_players):
        held = [column_at(state, seat, index) for index in range(COLUMNS)]
        lines += ["", f"{player_name(seat)}: {score_line(game, state, seat)}"]
        lines.append(row("column", [str(index + 1) for index in range(COLUMNS)]))
        for part, cards in zip(PARTS, zip(*map(columns.cards, held), strict=True), strict=True):
            lines.append(row(part, [face_name(game, card) if card else "." for card in cards]))
        if any(map(creature_name, held)):
            lines.append(row("", [creature_name(column) for column in held]))
    return "\n".join([*lines, "", *_pile(game, "Deck", state.deck), *_pile(game, "Discards", state.discards)])


def _pile(game: DiaperBirdGame, name: str, pile: Ints) -> list[str]:
    lines = [f"{name}: {_counted(pile.sum(), 'card')}, of which {_counted(pile[MIDDLE_CARD], 'middle')}"]
    for part, cards in (("tops", columns.TOPS), ("bottoms", columns.BOTTOMS)):
        if counts := [f"{pile[card]} {face_name(game, card)}" for card in cards if pile[card]]:
            lines.append(f"  {part:<8}{', '.join(counts)}")
    return lines


def describe_action(game: DiaperBirdGame, state: State, action: int) -> str:
    """What a legal action would do in this position."""
    if action >= ROB:
        return f"rob {player_name(seat_after(game.setup, state.decider, action - ROB + 1))}"
    if action >= STEAL:
        index, part = divmod(action - STEAL, len(PARTS))
        card = columns.cards(column_at(state, state.victim, index))[part]
        return f"steal the {card_name(game, card)} from column {index + 1}"
    if action == DRAW:
        return f"start drawing ({_counted(state.draws_due, 'card')})"
    if action >= SWAP:
        return game.action_name(action)
    card = int(state.hand[0])
    if action >= ATTACH:
        return f"attach the {card_name(game, card)} in column {action - ATTACH + 1}, making a Little Creep"
    made = creature_name(column_at(state, state.decider, action - PLACE) + columns.alone(card))
    return f"place the {card_name(game, card)} in column {action - PLACE + 1}" + (f", making a {made}" if made else "")


def describe_event(game: DiaperBirdGame, event: Event) -> str:
    """One sentence for a transcript."""
    player, values = player_name(event.player or 0), event.values
    card = card_name(game, event["card"]) if "card" in values else ""
    column, victim = f"column {values.get('column', 0) + 1}", player_name(values.get("victim", 0))
    match event.kind:
        case "turn":
            return f"It is the turn of {player}."
        case "swap":
            return f"{player} discards the middle of {column}, for one more draw."
        case "extras":
            return f"{player} may take {_counted(event['count'], 'extra card')} this turn."
        case "reshuffle":
            return f"The discards are shuffled into a new deck of {_counted(event['count'], 'card')}."
        case "draw":
            return f"{player} draws{' an extra card' if event['extra'] else ''}: {card}."
        case "place":
            return f"{player} places the {card} in {column}."
        case "discard":
            return f"{player} has no place for the {card}, and discards it."
        case "big_weirdo":
            return f"{player} completes a {_weirdo_name(event['shmeirdo'], event['bolts'])} in {column}."
        case "creep":
            return f"{player} attaches the {card} in {column}, making a Little Creep."
        case "rob":
            return f"The Creep in {column} robs {victim}."
        case "steal":
            return f"{player} steals the {card} from {column} of {victim}."
        case "creep_leaves":
            ends = f"{card_name(game, event['top'])} and {card_name(game, event['bottom'])}"
            return f"The Creep in {column} ({ends}) is discarded."
        case _:
            return f"{player} declines an extra card."
