import copy

import numpy as np
import pytest

from freaks_env.core import MAX_PLAYERS, new_records
from freaks_env.games.horrorclix.moves import move_at, write_move
from freaks_env.games.horrorclix.state import CARDS, CENTRE, UNSEEN, State
from tests.games.horrorclix.positions import bits, challenging, dealing, land, part
from tests.playing import play, same_position, started
from tools.mixed_player import MixedPlayer


def sight(env, agent):
    seen = env.observe(agent)
    arrays = (seen["observation"].tolist(), seen["action_mask"].tolist())
    return arrays, env.agent_selection, env.infos, env.view(agent), env.picture(agent).tobytes()


def assert_hidden(env, agent, known_to=None, **changes):
    other = copy.deepcopy(env)
    for field, value in changes.items():
        other.position[field] = value
    other.play_on()
    other.batch.check_invariants()
    assert not same_position(env.position, other.position)
    assert sight(env, agent) == sight(other, agent)
    assert same_position(env.determinize(agent, seed=1).position, other.determinize(agent, seed=1).position)
    if known_to:
        assert env.view(known_to) != other.view(known_to)


def guessing(*letters):
    env = challenging(num_players=3)
    play(env, "challenge to hangman", dice=dealing(env, "cat", "dog"))
    play(env, "pick word 1", *(f"guess {letter}" for letter in letters))
    return env


@pytest.mark.parametrize("agent", ["player_0", "player_2"])
def test_the_words_are_the_defenders_secret(agent):
    env = challenging(num_players=3)
    play(env, "challenge to hangman", dice=dealing(env, "cat", "dog"))
    assert_hidden(env, agent, "player_1", dealt=[4, 5])
    env = guessing("T", "Z")
    assert_hidden(env, agent, "player_1", word=env.game.words.index("cut"))
    assert "CAT" not in " ".join(env.transcript(agent))
    assert "CAT" in " ".join(env.transcript("player_1"))


def test_the_attacker_is_asked_even_when_one_word_is_left():
    env = guessing("A")
    assert (env.position.words_left, env.last()[0]["action_mask"].sum()) == (1, 25)


def test_determinize_redraws_a_word_that_fits_the_pattern_and_the_misses():
    env = guessing("T", "O")
    for agent, words in (("player_0", {"cat", "cut"}), ("player_1", {"cat"})):
        assert {env.game.words[env.determinize(agent, seed).position.word] for seed in range(20)} == words


def test_film_knowledge_is_private():
    for env in (challenging(challenges="titles, quiz"), land(7, owned={1: [6]})):
        levels = env.position.film_level
        assert_hidden(env, "player_0", "player_1", film_level=levels ^ np.array([0, 1, 0, 0, 0, 0]))
        assert_hidden(env, "player_1", "player_0", film_level=levels ^ np.array([1, 0, 0, 0, 0, 0]))


def test_film_knowledge_fixed_by_option_stays_out_of_sight():
    casual, buff = (challenging(film_knowledge=["buff", level]) for level in ("casual", "buff"))
    assert sight(casual, "player_0") == sight(buff, "player_0")


def test_public_counts_of_titles_inform_the_observation_and_determinize():
    env = challenging(turns=2, fields={"space": [0, 4]})
    listed = len(env.game.film_titles[0])
    play(env, "challenge to titles", dice=[0, *[0.99] * listed, *[0.0] * listed])
    assert part(env, "player_0", "players")[:, 5] == pytest.approx([0.2, 0.5], abs=0.001)
    assert {env.determinize("player_0", seed).position.film_level[1] for seed in range(10)} == {1}
    assert not any("player_1 writes" in line for line in env.transcript("player_0"))


def test_only_a_player_sees_their_cards():
    env = challenging(hands={0: [0], 1: [1, 2]})
    swapped = bits([1, 2, 38, 39])
    hands = env.position.hand ^ np.array([0, swapped, 0, 0, 0, 0])
    assert_hidden(env, "player_0", "player_1", hand=hands, pile=env.position.pile ^ swapped)


@pytest.mark.parametrize("agent", ["player_0", "player_1"])
def test_nobody_sees_the_magic_card_before_the_end(agent):
    env = challenging(hands={0: range(10), 1: range(10, 20)})
    assert_hidden(env, agent, magic_pile=env.position.magic_pile[::-1])


def test_determinize_keeps_the_magic_card_once_it_is_shown():
    env = land(6, num_players=3, hands={1: range(20), 2: range(20, 39)}, fields={"magic_pile": range(12)})
    for seed in range(8):
        twin = env.determinize("player_0", seed).position
        assert (twin.magic_pile[-1], twin.hand[1] >> 11 & 1) == (11, 1)


def test_determinize_leaves_cards_paid_in_tax_in_the_centre():
    env = land(4, dice=[0, 1], hands={0: [0, 1], 1: range(2, 38)}, fields={"space": [0, 5]})
    assert all(env.determinize("player_0", seed).position.pile & 0b11 == 0b11 for seed in range(8))
    assert len({env.determinize("player_1", seed).position.pile for seed in range(8)}) == 1


def test_a_card_paid_in_tax_can_only_be_with_those_who_have_drawn_since():
    env = land(
        4,
        dice=[0, 1, 1, 2],
        turns=2,
        fields={"space": [0, 6]},
        num_players=3,
        hands={0: [0, 1], 1: range(2, 18), 2: range(18, 36)},
    )
    assert (env.position.hand[0], env.position.hand[1].bit_count()) == (0, 17)
    worlds = [env.determinize("player_0", seed).position for seed in range(600)]
    assert not any(world.hand[2] & 0b11 or world.hand[1] & 0b11 == 0b11 for world in worlds)
    assert np.mean([world.hand[1] & 1 for world in worlds]) == pytest.approx(1 / 6, abs=0.05)


def possible_places(events, seat, players):
    """Each way that the cards which this seat paid could lie, by the public draws and taxes: {card: seat or -1}."""
    worlds, sizes = {frozenset()}, dict.fromkeys(range(players), 0) | {-1: 40}
    for event in events:
        if event.kind in ("card_drawn", "card_returned"):
            giver, taker = (-1, event.player) if event.kind == "card_drawn" else (event.player, -1)
            after = set()
            for world in worlds:
                there = [card for card, place in world if place == giver]
                is_own, has_others = event.player == seat, len(there) < sizes[giver]
                if is_own and taker == -1:
                    after.add(world | {(event["card"], -1)})
                elif is_own and (event["card"] in there or (has_others and event["card"] not in dict(world))):
                    after.add(world - {(event["card"], -1)})
                elif not is_own:
                    after |= {world - {(card, giver)} | {(card, taker)} for card in there} | (
                        {world} if has_others else set()
                    )
            worlds, sizes[giver], sizes[taker] = after, sizes[giver] - 1, sizes[taker] + 1
    return worlds


@pytest.mark.parametrize("players", [2, 3, 5])
def test_every_sampled_world_fits_the_draws_and_taxes_that_the_seat_saw(players):
    in_doubt = 0
    for seed in range(12):
        env = started("horrorclix", seed=seed, num_players=players, challenges="titles")
        player = MixedPlayer(env, seed)
        for count, agent in enumerate(env.agent_iter()):
            if count % 3 == 0 and env.position.pile:
                worlds = possible_places(env.events, env.seat_of(agent), players)
                in_doubt += len(worlds) > 1
                for sample in range(5):
                    hands = env.determinize(agent, sample).position.hand.tolist()
                    holders = {card: seat for seat, hand in enumerate(hands) for card in range(40) if hand >> card & 1}
                    assert frozenset((card, holders.get(card, -1)) for card, _ in next(iter(worlds))) in worlds
            env.step(player.act(env))
    assert in_doubt > 10


@pytest.mark.parametrize("seat", range(MAX_PLAYERS))
def test_a_noted_move_reads_back_for_every_seat_and_the_extreme_cards(seat):
    state = new_records(State, 1)[0]
    for move in ((seat, CENTRE, CARDS - 1, CARDS), (CENTRE, seat, UNSEEN, 1)):
        write_move(state, 0, *move)
        assert move_at(state, 0) == move
