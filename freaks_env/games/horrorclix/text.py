"""HorrorClix Physical Challenge in words."""

import textwrap
from collections.abc import Sequence
from string import ascii_uppercase

from freaks_env.core import PLAYING, TRUNCATED, Event, headline, player_name, seat_after
from freaks_env.games.horrorclix.actions import (
    AIM,
    AIM_NAMES,
    ATTACK,
    CHALLENGE,
    CLAIM,
    GUESS,
    PASS,
    PICK_MONSTER,
    PICK_WORD,
)
from freaks_env.games.horrorclix.board import PROPERTY_NAMES, SET_MEMBERS, SET_OF, SETS, SPACE_NAMES
from freaks_env.games.horrorclix.cards import magic_card, magic_card_is_shown
from freaks_env.games.horrorclix.challenges import is_in_a_challenge, odds_against
from freaks_env.games.horrorclix.combat import clicks_left, strike_at
from freaks_env.games.horrorclix.content import Click, HorrorClixGame, titles_of, words_of
from freaks_env.games.horrorclix.darts import DARTS_LEFT
from freaks_env.games.horrorclix.rules import owner_of
from freaks_env.games.horrorclix.state import BANK, BLANK, DIE_LETTERS, FATAL_MISS, UNPICKED, Phase, State
from freaks_env.showing import ending, unpacked, winners

STICKMAN = ("head", "body", "right arm", "left arm", "right leg", "left leg")
SET_COLOURS = (
    *("#a8744f", "#a9dcf5", "#e263ab", "#f79420", "#ec5149"),
    *("#f7e733", "#2fb569", "#5b88e6", "#96919e", "#e9e4d8"),
)
SHORT_SPACE_NAMES = (
    *("Go", "Medit", "Chest", "Baltic", "Tax", "Read", "Orien", "Chnce", "Verm", "Conn"),
    *("Jail", "Chas", "Elec", "States", "Virg", "PaRR", "James", "Chest", "Tenn", "NY"),
    *("Free", "Kent", "Chnce", "Ind", "Illin", "B&O", "Atlan", "Vent", "Water", "Marv"),
    *("ToJail", "Pacif", "NCar", "Chest", "Penn", "Short", "Chnce", "Park", "Tax", "Board"),
)
_RANKS = ("A", *map(str, range(2, 11)))
_SUITS = ("clubs", "diamonds", "hearts", "spades")
_WIDTH = 100


def members(bits: int) -> list[int]:
    """The members of a set that is held as bits."""
    bits = int(bits)
    return [index for index in range(bits.bit_length()) if bits >> index & 1]


def card_name(card: int) -> str:
    """As in "the ace of clubs"."""
    return f"the {_RANKS[card % 10].replace('A', 'ace')} of {_SUITS[card // 10]}"


def hand_text(cards: int) -> str:
    """As in "AC 7D 10S"."""
    return " ".join(_RANKS[card % 10] + _SUITS[card // 10][0].upper() for card in members(cards))


def counted(count: int, thing: str) -> str:
    """As in "1 card" or "2 cards"."""
    return f"{count} {thing}" + "s" * bool(count != 1)


def title(game: HorrorClixGame, state: State) -> str:
    """Who must do what, or who has won and why."""
    if state.status != PLAYING:
        return ending(game, state, _how_won(game, state))
    task = {
        Phase.PICK_MONSTER: "pick a monster",
        Phase.CLAIM: "claim any opponent's property",
        Phase.CHALLENGE: "pick a challenge",
        Phase.AIM: "aim a dart",
        Phase.PICK_WORD: "pick a word",
        Phase.GUESS: "guess a letter",
    }.get(Phase(state.phase), "attack or pass")
    return headline(state, game.setup, task)


def _how_won(game: HorrorClixGame, state: State) -> str:
    if magic_card_is_shown(state, game.setup):
        return f"with the magic card, {card_name(magic_card(state))}"
    held = [hand.bit_count() for hand in state.hand.tolist()]
    most = f"with the most cards ({held[winners(state)[0]]} of {sum(held)})"
    return most if state.status == TRUNCATED else "" if state.pile else f"{most} once the centre is empty"


def dispute_text(state: State, verb: str = "challenges") -> str:
    """Who challenges whom, and for what."""
    return f"{player_name(state.turn_player)} {verb} {player_name(state.defender)} for {PROPERTY_NAMES[state.disputed]}"


def skills_text(game: HorrorClixGame, state: State, seat: int, viewer: int | None) -> str:
    """A player's two levels, as far as the viewer may see them."""
    films = game.pack.film_levels[state.film_level[seat]].name if viewer in (None, seat) else "?"
    return f"darts: {game.pack.dart_levels[state.dart_level[seat]].name}, films: {films}"


def click_text(click: Click) -> str:
    """A monster's values at one click."""
    return f"attack {click.attack}, defence {click.defence}, damage {click.damage}"


def dial_text(game: HorrorClixGame, monster: int) -> str:
    """Attack/defence/damage at each click."""
    return " ".join(f"{click.attack}/{click.defence}/{click.damage}" for click in game.pack.monsters[monster].dial)


def pattern_text(state: State) -> str:
    """As in "C _ T"."""
    return " ".join("_" if each == BLANK else ascii_uppercase[each] for each in state.pattern[: state.word_length])


def misses_text(state: State) -> str:
    """The letters missed in this hangman."""
    missed = [ascii_uppercase[letter] for letter in members(state.missed)]
    return f"{len(missed)} of {FATAL_MISS} misses" + (f": {' '.join(missed)}" if missed else "")


def frequency_text(state: State, most: int) -> str:
    """The commonest letters among the words still possible, up to `most` of them."""
    counts = state.letter_counts.tolist()
    commonest = sorted((letter for letter, count in enumerate(counts) if count), key=lambda letter: -counts[letter])
    shares = (f"{ascii_uppercase[each]} {counts[each] / state.words_left:.0%}" for each in commonest[:most])
    return f"{counted(state.words_left, 'word')} possible: {', '.join(shares)}"


def secret_words_text(game: HorrorClixGame, state: State, viewer: int | None) -> str:
    """The words dealt or picked, if the viewer may see them."""
    if viewer not in (None, state.defender):
        return "The word is secret."
    if state.phase == Phase.PICK_WORD:
        return f"Dealt in secret: {' and '.join(words_of(game)[word].upper() for word in state.dealt)}."
    return f"The secret word is {words_of(game)[state.word].upper()}."


def pile_text(game: HorrorClixGame, state: State) -> str:
    """The size of the centre pile, or at the end the magic card."""
    if magic_card_is_shown(state, game.setup):
        return f"The magic card is {card_name(magic_card(state))}."
    return f"The centre holds {counted(len(members(state.pile)), 'card')}."


def show(game: HorrorClixGame, state: State, viewer: int | None) -> str:
    """The position as one seat may see it. None is a spectator, who sees hands, film knowledge and words."""
    game, state = unpacked(game, state)
    lines = [title(game, state), pile_text(game, state)]
    for seat in range(game.num_players):
        lines += ["", *_player_lines(game, state, seat, viewer)]
    if state.status == PLAYING and is_in_a_challenge(state):
        lines += ["", f"Challenge: {dispute_text(state, 'against')}", *_challenge_lines(game, state, viewer)]
    return "\n".join(
        line if len(line) <= _WIDTH else textwrap.fill(line, _WIDTH, subsequent_indent="    ") for line in lines
    )


def notes(game: HorrorClixGame, state: State, viewer: int | None) -> list[str]:
    """Lines on the challenge under way, if there is one."""
    game, state = unpacked(game, state)
    if state.status != PLAYING or not is_in_a_challenge(state):
        return []
    return [f"{dispute_text(state)}.", *(line.strip() for line in _challenge_lines(game, state, viewer))]


def _player_lines(game: HorrorClixGame, state: State, seat: int, viewer: int | None) -> list[str]:
    space, hand, owned = int(state.space[seat]), state.hand[seat], int(state.owned[seat])
    where = "in jail" if state.jailed[seat] else f"on {space_name(space)}"
    lines = [f"{player_name(seat)} {where} (space {space}); {skills_text(game, state, seat, viewer)}"]
    if state.monster[seat] != UNPICKED:
        monster = game.pack.monsters[state.monster[seat]]
        click = monster.dial[state.clicks[seat]]
        lines.append(
            f"  {monster.name}: {click_text(click)}, "
            f"{clicks_left(state, game.setup, seat)}/{len(monster.dial)} clicks left"
        )
    seen = f": {hand_text(hand)}" if hand and viewer in (None, seat) else ""
    lines.append(f"  {counted(len(members(hand)), 'card')}{seen}")
    for name, whole in zip(SETS, SET_MEMBERS.tolist(), strict=True):
        if held := members(owned & whole):
            progress = "monopoly" if held == members(whole) else f"{len(held)}/{len(members(whole))}"
            lines.append(f"  {name} {progress}: {', '.join(PROPERTY_NAMES[deed] for deed in held)}")
    return lines


def space_name(space: int) -> str:
    """What a space is called by one who lands on it."""
    return "Just Visiting" if SPACE_NAMES[space] == "Jail" else SPACE_NAMES[space]


def darts_lines(state: State) -> list[str]:
    """The attacker's and the defender's points and darts left."""
    return [
        f"{player_name(seat)}: {counted(points, 'point')}, {counted(left, 'dart')} left"
        for seat, points, left in zip(
            (state.turn_player, state.defender), state.points, DARTS_LEFT[state.thrown], strict=True
        )
    ]


def _challenge_lines(game: HorrorClixGame, state: State, viewer: int | None) -> list[str]:
    lines = []
    if state.phase == Phase.AIM:
        lines = darts_lines(state)
    elif state.phase == Phase.PICK_WORD:
        lines = [secret_words_text(game, state, viewer)]
    elif state.phase == Phase.GUESS:
        lines = [
            f"{pattern_text(state)}   {misses_text(state)}",
            frequency_text(state, len(ascii_uppercase)),
            secret_words_text(game, state, viewer),
        ]
    return [f"  {line}" for line in lines]


def recap(game: HorrorClixGame, before: State, events: Sequence[Event]) -> str:
    """How a challenge has ended, if one has among these events."""
    latest = {event.kind: event for event in events}
    if "result" not in latest:
        return ""
    defender = latest["challenge"]["defender"] if "challenge" in latest else int(before.defender)
    scores = [event["titles"] for event in events if event.kind == "title_count"]
    if "dart" in latest:
        scores = [int(before.points[0]), latest["dart"]["total"]]  # the defender throws last
        how = f": {counted(scores[0], 'point')} to {scores[1]}"
    elif "guess" in latest:
        how = f": the word was {words_of(game)[before.word].upper()}"
    else:
        how = f": {counted(scores[0], 'title')} to {scores[1]}" if scores else ""
    how += ", a tie" * (len(scores) > len(set(scores)))
    verb = "wins" if latest["result"]["won"] else "loses"
    return f"{player_name(before.turn_player)} {verb} the challenge against {player_name(defender)}{how}."


def describe_action(game: HorrorClixGame, state: State, action: int) -> str:
    """What a legal action would do in this position, by what the decider knows."""
    game, state = unpacked(game, state)
    setup, name = game.setup, game.action_name(action)
    if action >= ATTACK:
        target = seat_after(setup, state.decider, 1 + action - ATTACK)
        needed, damage = strike_at(state, setup, target)
        left = clicks_left(state, setup, target)
        return f"attack {player_name(target)}: {needed} or more hits for {damage}, with {counted(left, 'click')} left"
    if action >= GUESS:
        return f"{name} (in {state.letter_counts[action - GUESS] / state.words_left:.0%} of the possible words)"
    if action >= PICK_WORD:
        return f"pick {words_of(game)[state.dealt[action - PICK_WORD]].upper()}"
    if action >= AIM:
        return f"{name} (averages {setup.aim_mean[state.dart_level[state.decider], action - AIM]:.1f})"
    if action >= CHALLENGE:
        odds = odds_against(state, setup, action - CHALLENGE, state.defender)
        return f"challenge to {game.pack.challenge_names[action - CHALLENGE]} (about {odds:.0%} to win)"
    if action >= CLAIM:
        return f"{name} ({SETS[SET_OF[action - CLAIM]]}) from {player_name(owner_of(state, setup, action - CLAIM))}"
    if action == PASS:
        return "do not attack" if state.phase == Phase.ATTACK else "do not challenge"
    monster = action - PICK_MONSTER
    return f"pick {game.pack.monsters[monster].name} (attack/defence/damage {dial_text(game, monster)})"


def describe_event(game: HorrorClixGame, event: Event) -> str:
    """One sentence for a transcript."""
    predicate = _board_event(game, event) or _challenge_event(game, event) or _combat_event(event)
    return f"{player_name(event.player or 0)} {predicate}."


def _board_event(game: HorrorClixGame, event: Event) -> str | None:
    match event.kind:
        case "roll_off":
            return f"rolls {event['first']} and {event['second']} to go first"
        case "go_first":
            return "goes first"
        case "dart_skill":
            return f"has the dart skill '{game.pack.dart_levels[event['level']].name}'"
        case "film_knowledge":
            return f"secretly has the film knowledge '{game.pack.film_levels[event['level']].name}'"
        case "pick_monster":
            return f"picks {game.pack.monsters[event['monster']].name}"
        case "move":
            return f"rolls {event['first']} and {event['second']}, and lands on {space_name(event['space'])}"
        case "jail":
            return "goes to jail"
        case "skip_turn":
            return "sits out a turn in jail"
        case "take":
            owner = "the Bank" if event["owner"] == BANK else player_name(event["owner"])
            return f"takes {PROPERTY_NAMES[event['property']]} from {owner}"
        case "card_drawn":
            return f"gets {card_name(event['card'])}"
        case "draw":
            return f"has drawn {counted(event['cards'], 'card')}, leaving {event['pile']}"
        case "card_returned":
            return f"loses {card_name(event['card'])}"
        case "tax":
            return f"has paid {counted(event['cards'], 'card')} in tax; the centre holds {event['pile']}"
        case "reveal":
            return f"turns over {card_name(event['card'])}"
        case "magic_card":
            return f"holds the magic card, {card_name(event['card'])}, and wins"
    return None


def _challenge_event(game: HorrorClixGame, event: Event) -> str | None:
    match event.kind:
        case "challenge":
            kind, deed = game.pack.challenge_names[event["challenge"]], PROPERTY_NAMES[event["property"]]
            return f"challenges {player_name(event['defender'])} to {kind} for {deed}"
        case "dart":
            return f"aims at {AIM_NAMES[event['aim']]} and scores {event['score']}, making {event['total']}"
        case "letter":
            return f"rolls the letter {DIE_LETTERS[event['face']]}"
        case "title":
            return f'writes "{titles_of(game)[event["face"]][event["title"]]}"'
        case "title_count":
            return f"has written {counted(event['titles'], 'title')}"
        case "words_dealt":
            return f"is dealt {words_of(game)[event['first']].upper()} and {words_of(game)[event['second']].upper()}"
        case "word_picked":
            return f"secretly writes down {words_of(game)[event['word']].upper()}"
        case "blanks":
            return f"draws the noose and {event['length']} blanks"
        case "guess" if event["places"]:
            places = " and ".join(str(place + 1) for place in members(event["places"]))
            return f"guesses {ascii_uppercase[event['letter']]}, which is letter {places}"
        case "guess":
            return (
                f"guesses {ascii_uppercase[event['letter']]} and misses: the {STICKMAN[event['misses'] - 1]} is drawn"
            )
        case "result":
            return f"{'wins' if event['won'] else 'loses'} the challenge"
    return None


def _combat_event(event: Event) -> str:
    if event.kind == "attack":
        outcome = "hits" if event["hit"] else "misses"
        return f"attacks {player_name(event['target'])}, rolls {event['first']} and {event['second']}, and {outcome}"
    if event.kind == "damage":
        return f"takes {counted(event['clicks'], 'click')}, with {event['clicks_left']} left"
    return "is killed, returns every property to the Bank, and starts again on Go"
