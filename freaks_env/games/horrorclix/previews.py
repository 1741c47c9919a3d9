"""What a choice in HorrorClix would do, told before it is made."""

from freaks_env.core import PLAYING, player_name, seat_after
from freaks_env.games.horrorclix.actions import AIM, ATTACK, CHALLENGE, CLAIM, PASS
from freaks_env.games.horrorclix.board import SET_MEMBERS, SET_OF, SETS
from freaks_env.games.horrorclix.challenges import best_challenge
from freaks_env.games.horrorclix.combat import KILL_CARDS, clicks_left, strike_at, strike_odds
from freaks_env.games.horrorclix.content import HorrorClixGame
from freaks_env.games.horrorclix.rules import cards_for_a_property, owner_of
from freaks_env.games.horrorclix.state import DARTS_EACH, FATAL_MISS, Phase, State
from freaks_env.games.horrorclix.text import counted, members
from freaks_env.showing import unpacked

_STANDARD_CHALLENGES = (
    f"{DARTS_EACH} darts each, and the higher total wins.",
    "Whoever recalls more films of one letter wins.",
    f"Guess their word before miss number {FATAL_MISS}.",
)


def preview_action(game: HorrorClixGame, state: State, action: int) -> str:
    """The odds and the stakes of an attack, a claim or a challenge."""
    if AIM <= action < ATTACK:
        return ""
    game, state = unpacked(game, state)
    if action >= ATTACK:
        hit, kill = attack_odds(game, state, seat_after(game.setup, state.decider, 1 + action - ATTACK))
        return f"{hit:.0%} to hit, {kill:.0%} to kill." + f" A kill draws {_cards(state, KILL_CARDS)}." * bool(kill)
    if action >= CHALLENGE:
        challenge = action - CHALLENGE
        how = _STANDARD_CHALLENGES[challenge] if challenge < len(_STANDARD_CHALLENGES) else "Settled by skill and luck."
        return f"{how} A win draws {_cards(state, cards_for_a_property(state, state.decider))}."
    if action >= CLAIM:
        return _claim(game, state, action - CLAIM)
    return f"{player_name(state.defender)} keeps it." if action == PASS and state.phase == Phase.CHALLENGE else ""


def _cards(state: State, due: int) -> str:
    pile = len(members(state.pile))
    return counted(min(due, pile), "card") + ", which ends the game" * (due >= pile)


def attack_odds(game: HorrorClixGame, state: State, target: int) -> tuple[float, float]:
    """The turn player's chances of hitting and of killing this seat's monster."""
    hit, kill, _ = strike_odds(*strike_at(state, game.setup, target), clicks_left(state, game.setup, target))
    return hit, kill


def _claim(game: HorrorClixGame, state: State, deed: int) -> str:
    owner, whole = owner_of(state, game.setup, deed), int(SET_MEMBERS[SET_OF[deed]])
    challenge, odds = best_challenge(state, game.setup, owner)
    held = len(members(state.owned[state.decider] & whole)) + 1
    gain = f"{held} of {whole.bit_count()} {SETS[SET_OF[deed]]}"
    stake = "completes a set" if held == whole.bit_count() else f"makes {gain}"
    stake = "breaks their set" if state.owned[owner] & whole == whole else stake
    return f"About {odds:.0%} at {game.pack.challenge_names[challenge]}; a win {stake}."


def continues_choice(before: State, after: State) -> bool:
    """A property has been claimed, and the challenge is still to be picked."""
    is_same_turn = after.status == PLAYING and after.turns == before.turns
    return bool(is_same_turn and (before.phase, after.phase) == (Phase.CLAIM, Phase.CHALLENGE))
