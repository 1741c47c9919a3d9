import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freaks_env import IllegalActionError
from freaks_env.choices import MAX_ANSWER_LENGTH, narrow, numbered, parse_choice
from tests.playing import play, started

MARKET = {
    0: "pass",
    4: "buy The Golem for $400,000",
    7: "bid $600,000",
    8: "bid $1,500,000",
    9: "bid $600",
    12: "sell Dracula's Daughter",
    13: "sell Dracula",
}
LETTERS = {number: f"guess {letter}" for number, letter in enumerate("AEIQS")}
CHALLENGES = {0: "do not challenge", 45: "challenge to darts (about 50% to win)", 47: "challenge to hangman"}
AIMS = dict(
    enumerate(["aim at the bull", *(f"aim at {ring} {n}" for ring in ("treble", "single") for n in range(1, 21))])
)
MOVES = {10: "move 3", 11: "move 5", 12: "stay, and roll again"}


@pytest.mark.parametrize(
    ("text", "choices", "action"),
    [
        (" Buy the Golem for $400,000.", MARKET, 4),
        ("BUY THE GOLEM FOR 400K!", MARKET, 4),
        ("buy", MARKET, 4),
        ("**Pass**", MARKET, 0),
        ("3", MARKET, 7),
        (" #3) ", MARKET, 7),
        ("\uff13", MARKET, 7),
        ("3. bid $600,000", MARKET, 7),
        ("Option 2", MARKET, 4),
        ("I choose 2.", MARKET, 4),
        ("Answer: 2", MARKET, 4),
        ("Money is tight, so 2 is out.\n**Final Answer:** choice 1, since 3 is dear", MARKET, 0),
        ("600k", MARKET, 7),
        ("600,000", MARKET, 7),
        ("bid $600,000.00", MARKET, 7),
        ("bid 600", MARKET, 9),
        ("bid $1.5M", MARKET, 8),
        ("1.5 million", MARKET, 8),
        ("I think I'll bid 600k.", MARKET, 7),
        ("<think>Maybe pass.</think>\nI will buy the Golem.", MARKET, 4),
        ("I could pass, but that is weak.\n\\boxed{2}", MARKET, 4),
        ("Option 2 is tempting. Final answer: 4", MARKET, 8),
        ('```json\n{"reasoning": "pass is weak", "answer": 2}\n```', MARKET, 4),
        ("<answer>pass</answer>", MARKET, 0),
        ("I don't challenge", CHALLENGES, 0),
        ("20", AIMS, 19),
        ("sell dracula", MARKET, 13),
        ("I would sell Dracula\u2019s Daughter here", MARKET, 12),
        ("e", LETTERS, 1),
        ("A", LETTERS, 0),
        ("s", LETTERS, 4),
        ("I guess A.", LETTERS, 0),
        ("I'll go with Q", LETTERS, 3),
        ("move 3", MOVES, 10),
        ("3", MOVES, 12),
        ("Let me stay, and roll again.", MOVES, 12),
    ],
    ids=lambda each: ascii(each) if isinstance(each, str) else "",
)
def test_one_clear_choice_is_understood(text, choices, action):
    assert parse_choice(text, choices) == action


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        *[(text, MARKET) for text in ("", "0", "8", "bid", "sell", "bid 650k", "buy the Mummy", "bid 600.000")],
        *[(text, MARKET) for text in ("pass or bid 600k", "I will not pass", "Don't buy The Golem for $400,000")],
        *[(text, MARKET) for text in ("2. pass", "1, 2", "bid 600k or 700k", "buy the Golem for $300,000", "9" * 5000)],
        ("I guess a vowel", LETTERS),
        ("guess B", LETTERS),
        ("move 2", MOVES),
        ("I will move 2", MOVES),
        *[(text, CHALLENGES) for text in ("I challenge!", "do challenge", "not darts", "do not not challenge")],
        *[(text, MARKET) for text in ("I could pass, but that is weak.\nFinal Answer: 99", "<think>Final answer: 1")],
        *[(text, MARKET) for text in ("I pick \\boxed{1} over \\boxed{2}", "Best: \\boxed{1}. Next: \\boxed{2}")],
        *[(text, MARKET) for text in ("Avoid \\boxed{1}", "\\boxed{1} is a blunder", "The worst choice: 1")],
        *[(text, MARKET) for text in ("!= 1", "> 1", "<2", ".2")],
        ("Aim: 20", AIMS),
        ("pass", {}),
        (3, MARKET),
        ("pass " * MAX_ANSWER_LENGTH, MARKET),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_anything_unclear_is_an_error(text, choices):
    with pytest.raises(IllegalActionError):
        parse_choice(text, choices)


def test_an_error_names_the_nearest_choices_and_keeps_text_as_text():
    with pytest.raises(
        IllegalActionError, match=r"no clear choice; the nearest of the 7 are 2 \(buy The Golem"
    ) as error:
        parse_choice("buy The Gollum for \x1b[2J", MARKET)
    assert "\x1b" not in str(error.value)
    with pytest.raises(IllegalActionError, match=r"more than one choice; .* 7 \(sell Dracula\)"):
        parse_choice("sell", MARKET)


@given(st.text() | st.lists(st.sampled_from([*MARKET.values(), "1", ".", "k", "not", "$", "٣"])).map(" ".join))
def test_any_text_gives_a_legal_action_or_the_error(text):
    try:
        action = parse_choice(text, MARKET)
    except IllegalActionError:
        return
    assert action in MARKET


def test_words_narrow_a_list_that_is_numbered_from_one():
    assert (narrow("BID", MARKET), narrow("400k golem", MARKET), narrow("?", MARKET)) == ([7, 8, 9], [4], [])
    assert numbered(MOVES).splitlines()[:2] == ["1. move 3", "2. move 5"]


def test_an_environment_lists_and_reads_its_own_choices():
    env = started("boast", max_turns=1)
    play(env, "boast")
    assert list(env.choices()) == [2, 3]
    env.step(env.parse_action(f"I {env.choices()[3].upper()}!"))
    assert (env.actions, env.choices()) == ([1, 3], {})


def test_no_model_labelled_answer_plays_another_move_and_most_marked_ones_are_read():
    wrong, marked = [], []
    for menu in json.loads(Path(__file__).with_name("answers.json").read_text(encoding="utf-8"))["menus"]:
        for text, meant, is_marked in menu["answers"]:
            try:
                read = parse_choice(text, dict(enumerate(menu["choices"], start=1)))
            except IllegalActionError:
                read = None
            wrong += [text] * (read not in (None, meant))
            marked += [read == meant] * (is_marked and meant is not None)
    assert wrong == []
    assert len(marked) > 1000
    assert sum(marked) / len(marked) > 0.93
