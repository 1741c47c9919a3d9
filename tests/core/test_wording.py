import re

import pytest

from freaks_env.wording import Wording
from tools.transcribe import read, transcript_files


@pytest.mark.parametrize(
    ("text", "reworded"),
    [
        ("player_0 rolls 1 and 6, and lands on Chance.", "You roll 1 and 6, and land on Chance."),
        ("player_1 attacks player_0, rolls 5 and 1, and misses.", "Player 1 attacks you, rolls 5 and 1, and misses."),
        ("player_0 secretly has the skill 'buff'.", "You secretly have the skill 'buff'."),
        ("player_0 guesses A and misses: the head is drawn.", "You guess A and miss: the head is drawn."),
        ("player_0 has paid 2 cards; the centre holds 9.", "You have paid 2 cards; the centre holds 9."),
        ("player_0 cannot pay the Bank, and is bankrupt.", "You cannot pay the Bank, and are bankrupt."),
        ("player_0 challenges player_1 to cops and robbers.", "You challenge Player 1 to cops and robbers."),
        ("player_0 copies. player_0 ties. player_0 does not.", "You copy. You tie. You do not."),
        ("It is the turn of player_0.", "It is your turn."),
        ("player_1 steals from column 4 of player_0.", "Player 1 steals from your column 4."),
        ("player_0's film, not player_1's; player_0's turn", "Your film, not Player 1's; your turn"),
        ("Turn 3: player_0 to roll", "Turn 3, your move: roll"),
        ("Turn 3: player_1 to roll", "Turn 3: Player 1 to roll"),
        ("Game over: player_0 wins", "Game over: you win"),
    ],
)
def test_the_reader_is_you_and_the_verbs_agree(text, reworded):
    assert Wording(0)(text) == reworded


def test_people_who_share_a_screen_can_all_go_by_name():
    assert Wording(0, says_you=False)("player_0 pays player_1.") == "Player 0 pays Player 1."


def test_names_are_taken_as_they_are():
    say = Wording(None, [r"\1 & player_1", "Ann"])
    assert say("player_0 pays player_1 and player_2.") == r"\1 & player_1 pays Ann and Player 2."


@pytest.mark.parametrize("path", transcript_files(), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_no_sentence_of_a_whole_game_says_you_rolls(path):
    sentences = [line for line in read(path)[1].partition("\n\n")[0].splitlines() if line.startswith("player_")]
    assert sentences
    for sentence in sentences:
        clause = re.split(r"[:;]|\. ", Wording(int(sentence[len("player_")]))(sentence))[0]
        assert clause.startswith("You ")
        assert not re.search(r"(^You( secretly)?|,| and) [a-z]+[^\Ws]s\b|\b(is|has)\b(?! letter)", clause), clause
