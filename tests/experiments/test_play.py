import errno
import re
import sys
from itertools import cycle, repeat
from pathlib import Path

import numpy as np
import pytest

import freaks_env
from examples.boast.game import Boast
from freaks_agents.built_ins import BUILT_INS
from freaks_agents.games.creepy_freaks import rivals
from freaks_env.games.creature_features.actions import ACCEPT
from freaks_env.screens import plain
from freaks_env.wording import Wording
from freaks_experiments.play import LiveGame, SaveFile, default_agent
from freaks_experiments.play.terminal.menu import Left, Menu
from freaks_experiments.replays import Replay, is_over
from tests.conftest import RIVALS_GAMES

CREEPY = "play creepy_freaks --seed 3 --opponent random"


def actions_in(path):
    return Replay.read(path).actions


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_every_game_plays_to_its_end(freaks, game):
    ran = freaks(f"play {game} --seed 1 --option max_turns=12", repeat("1"))
    env = Replay.read(f"{game}.json").play_out()
    assert (ran.status, is_over(env)) == (0, True)
    assert plain(env.game.screen(env.position, Wording(0))) in ran.out
    rest = " ".join(ran.out.split())
    for sentence in map(Wording(0), env.transcript("player_0")):
        _, found, rest = rest.partition(sentence)
        assert found, sentence
    assert Wording(0)(env.game.prompt(env.position, 0)) in rest.partition("The dice and cards were")[0]
    assert "for you: " in rest or "to you: " in rest or "on you: " in rest
    assert "player_" not in ran.out


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("game", freaks_env.list_games())
def test_each_question_fits_80_by_24_with_its_position(freaks, monkeypatch, game, players):
    monkeypatch.setenv("LINES", "24")
    options = f"--option num_players={players} --option max_turns=30"
    ran = freaks(f"play {game} --seed 2 --opponent heuristic {options}", cycle("21"))
    screens = [part.partition("you> ")[0] for part in ran.out.split("-" * 80 + "\n")[1:-1]]
    assert len(screens) > 5
    assert max(len(screen.splitlines()) for screen in screens) < 24
    assert max(map(len, ran.out.partition("Saved in")[0].splitlines())) <= 80


def test_back_takes_back_a_step_and_undo_a_whole_choice(freaks):
    freaks(f"{CREEPY} --save straight.json", ["1", "1", "2", "2"])
    ran = freaks(f"{CREEPY} --save winding.json", ["undo", "1", "1", "back", "3", "back", "1", "3", "UNDO", "2", "2"])
    assert actions_in("winding.json") == actions_in("straight.json")
    assert ran.out.count("Taken back.") == 2
    assert "nothing to undo" in ran.out
    assert "no step to take back" in ran.out


def test_undo_takes_back_the_last_move_alone_whoever_made_it(freaks):
    freaks("play creepy_freaks --opponent human --save game.json", ["1", "1", "2", "2", "undo"])
    assert len(actions_in("game.json")) == 2


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_people_who_share_the_keyboard_go_by_name_at_the_end(freaks, game):
    ran = freaks(f"play {game} --seed 1 --opponent human --option max_turns=1", repeat("1"))
    ending = ran.out.rpartition("---\n")[2]
    assert ("Game over: Player" in ending, re.findall(r"\b[Yy]ou\b|Player \d \(\d", ending)) == (True, [])


def test_a_sale_that_the_game_would_finish_unasked_is_listed_whole(freaks):
    Path("one.json").write_text('{"game": "creature_features", "players": [{"cards": ["Dracula"]}, {}]}')
    assert "sell a card to the Bank, then sell Dracula for $" in freaks("play --position one.json").out


def test_quitting_leaves_no_old_copy_of_a_game_that_went_on_elsewhere(freaks):
    def play_on_elsewhere():
        live = LiveGame(Replay.read("game.json"))
        live.play(min(live.env.choices()))
        live.replay().write("game.json", overwrite=True)
        return "quit"

    assert "Another program has played on" in freaks(f"{CREEPY} --save game.json", [play_on_elsewhere]).out
    assert ([path.name for path in Path().iterdir()], len(actions_in("game.json"))) == (["game.json"], 1)


def test_a_preview_or_the_chances_play_nothing(freaks):
    ran = freaks("play horrorclix --seed 1 --opponent random --save game.json", ["?3", "chances"])
    assert "pick Bog Colossus (attack/defence/damage 8/16/3" in ran.out
    assert sum(map(int, re.search(r"You (\d+)%, Player 1 (\d+)%", ran.out).groups())) == 100
    assert Replay.read("game.json").play_out().position.monster[0] == -1


def test_colour_is_for_terminals_and_adds_nothing_to_the_text(freaks, monkeypatch):
    piped = freaks(f"{CREEPY} --save game.json", ["1"] * 3).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    coloured = freaks(f"{CREEPY} --save game.json --overwrite", ["1"] * 3).out
    assert "48;" in coloured
    assert plain(coloured) == piped
    monkeypatch.setenv("NO_COLOR", "1")
    assert "48;" not in freaks(CREEPY, ["1"] * 3).out


def test_mistyped_answers_and_commands_play_nothing(freaks):
    undecodable = UnicodeDecodeError("utf-8", b"\xff", 0, 1, "invalid start byte")
    mistakes = ["0", "5", "-1", "1.5", "banana", "²", "9" * 5000, "...", undecodable]
    ran = freaks(CREEPY, [*mistakes, "", "help", "?", "RULES", "view", "log", "hint"])
    assert ran.out.count("That is no choice") == len(mistakes)
    assert "agent would choose" in ran.out
    assert actions_in("creepy_freaks.json") == ()


@pytest.mark.parametrize(("leaving", "status"), [("quit", 0), (" Q ", 0), (EOFError, 0), (KeyboardInterrupt, 130)])
def test_a_resumed_game_goes_on_as_if_unbroken(freaks, leaving, status):
    freaks(f"{CREEPY} --save whole.json", ["1"] * 14)
    ran = freaks(f"{CREEPY} --save broken.json", [*["1"] * 5, leaving])
    assert ran.status == status
    assert ran.out.endswith("Go on with: freaks play --resume broken.json\n")
    resumed = freaks("play --resume broken.json", ["1"] * 9)
    assert actions_in("broken.json") == actions_in("whole.json")
    assert "joins" not in resumed.out


def test_the_game_is_on_disk_at_every_question(freaks):
    saved = []
    freaks(CREEPY, [lambda: saved.append(len(actions_in("creepy_freaks.json"))) or "1"] * 4)
    assert saved == sorted(set(saved))
    assert len(saved) == 4


def test_no_file_is_replaced_unasked(freaks):
    mine = Path("creepy_freaks.json")
    mine.write_text("mine")
    assert "Saved in creepy_freaks-2.json" in freaks(CREEPY, ["1"]).out
    assert "exists already" in freaks(f"{CREEPY} --save {mine}").err
    freaks("play --resume creepy_freaks-2.json --save branch.json", ["1"])
    assert len(actions_in("branch.json")) > len(actions_in("creepy_freaks-2.json")) == 1
    assert mine.read_text() == "mine"
    freaks(f"{CREEPY} --save {mine} --overwrite", ["1"])
    assert len(actions_in(mine)) == 1


def test_a_save_that_someone_else_changed_is_left_alone(freaks):
    ran = freaks(f"{CREEPY} --save game.json", [lambda: Path("game.json").write_text("theirs") and "1"])
    assert Path("game.json").read_text() == "theirs"
    assert "Saved in game-2.json" in ran.out
    assert len(actions_in("game-2.json")) == 1


@pytest.mark.parametrize("answers", [["1"], ["1", "1"], ["1", "back"], ["1", "1", "undo"]])
def test_nothing_is_shown_of_a_change_that_cannot_be_saved(freaks, answers):
    def spoil_folder():
        Path("saves").rename("moved")
        Path("saves").touch()
        return answers[-1]

    freaks(f"{CREEPY} --save before.json", answers[:-1])
    ran = freaks(f"{CREEPY} --save saves/game.json", [*answers[:-1], spoil_folder, "1"])
    assert (ran.status, "saves" in ran.err) == (1, True)
    assert ran.out.rpartition(f"you> {answers[-1]}\n")[2].startswith("\nThe game as it stands could not be saved")
    assert actions_in("moved/game.json") == actions_in("before.json")


def test_a_result_that_cannot_be_saved_is_not_shown(freaks, monkeypatch):
    def refuse_the_end(file, replay, write=SaveFile.write):
        if is_over(replay.play_out()):
            raise OSError(errno.ENOSPC, "No space left on device", str(file.path))
        write(file, replay)

    monkeypatch.setattr(SaveFile, "write", refuse_the_end)
    ran = freaks("play boast --seed 1 --opponent random", repeat("1"))
    assert "No space left" in ran.err
    assert ran.out.rpartition("you> 1\n")[2].startswith("\nThe game as it stands could not be saved")


def test_what_a_kill_left_of_a_save_is_cleared(freaks):
    Path(".boast.json.0123abcd.partial").touch()
    freaks("play boast")
    assert [path.name for path in Path().iterdir()] == ["boast.json"]


@pytest.mark.parametrize("row", BUILT_INS, ids=lambda row: f"{row.family}-{row.version}")
def test_a_seed_fixes_the_game_whoever_plays(row, monkeypatch):
    """The terminal and the server both play through `LiveGame`."""
    for constant, small in {"_LESSONS": 1, "_FINALISTS": 2, "_GAMES_PER_ROUND": 4, "_TRIAL_TURNS": 2}.items():
        monkeypatch.setattr(rivals, constant, small)
    name = row.family + f"-v{row.version}" * (row.version is not None) + ":8" * (row.is_slow and bool(row.setting))
    games = [RIVALS_GAMES.get(row.family, "diaper_bird"), *freaks_env.list_games()]
    game = next((each for each in games if row.exists_for(freaks_env.load_game(each))), None)
    if game is None:
        pytest.skip("no game ships this version")
    steps = 2 if row.family == "hard" else 30

    def played(actions=()):
        live = LiveGame(Replay(game=game, seed=5, players=(name, name), actions=actions))
        while live.timeline.steps < steps and not live.is_over:
            live.play_agent()
        return live.replay().actions

    whole = played()
    assert played() == played(whole[: steps // 2]) == whole


def test_a_live_opener_practises_once_and_a_live_probe_keeps_its_style(monkeypatch):
    practices = []
    monkeypatch.setattr(rivals.Opener, "_practise", lambda self: practices.append(self) or np.zeros((4, 9)))
    live = LiveGame(Replay(game="creepy_freaks", seed=5, players=("opener@heuristic", "probe"), actions=()))
    probe = live.opponents._agents[1]
    personality = probe._personality_seed
    for _ in range(24):
        live.play_agent()
    assert (len(practices), probe._personality_seed) == (1, personality)


def test_a_live_trader_finishes_its_offer_wherever_the_game_is_resumed():
    def played(actions=()):
        live = LiveGame(
            Replay(game="creature_features", options={"num_players": 4}, seed=5, players=players, actions=actions)
        )
        while live.timeline.steps < 60:
            live.play_agent()
        return live.timeline

    players = ("trader@ppo-v0", "ppo-v0", "ppo-v0", "ppo-v0")
    whole = played()
    actions, moments = whole.replay().actions, whole.moments
    building = [step for step in range(59) if moments[step].is_mid_choice and moments[step].decider == 0]
    answers = [actions[step + 1] for step in building if moments[step + 1].decider != 0]
    assert set(answers) == {ACCEPT}
    for step in building[:3]:
        assert played(actions[:step]).replay().actions == actions


def test_a_game_that_cannot_be_saved_anywhere_is_printed(freaks, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", "somewhere")

    ran = freaks(CREEPY, [lambda: monkeypatch.setattr(SaveFile, "write", refuse) or "1"])
    Path("printed.json").write_text(ran.out.partition("in a file:\n")[2])
    assert (ran.status, len(actions_in("printed.json"))) == (1, 1)


def test_a_person_sees_no_secret_of_another(freaks):
    ran = freaks("play boast --seed 2 --opponent random --seat 1", cycle(["log", "view", "2", "1"]))
    assert "player_0 rolls" in "".join(Replay.read("boast.json").transcript())
    assert "You roll" in ran.out
    assert "die: hidden" in ran.out
    assert "Player 0 rolls" not in ran.out


def test_people_pass_the_keyboard_only_where_there_are_secrets(freaks):
    ran = freaks("play boast --seed 2 --opponent human", cycle("21"))
    stretches = ran.out.split("Pass the keyboard to ")[1:]
    assert len(stretches) > 3
    for stretch in stretches:
        other = "Player 1" if stretch.startswith("Player 0") else "Player 0"
        assert f"{other} rolls" not in stretch
        assert f"{other}> " not in stretch
    open_game = freaks("play creepy_freaks --opponent human", ["1"] * 4).out
    assert "Player 1> " in open_game
    assert "Pass the keyboard" not in open_game


@pytest.mark.parametrize("game", freaks_env.list_games())
def test_a_secret_is_shown_only_after_a_hand_over_and_wiped_before_the_next(freaks, monkeypatch, game):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    options = "--option deal_titles=true" * (game == "creature_features")
    ran = freaks(f"play {game} --seed 1 --opponent human {options}", ["1"] * 30)
    *stays, left = (plain(part) for part in ran.out.replace("\x1b[2J\x1b[H", "").split("\x1b[3J"))
    env = Replay.read(f"{game}.json").play_out()
    assert bool(stays) == any(event.seen_by is not None for event in env.events)
    assert ("> " in left) != bool(stays)
    for stay in stays:
        in_the_open, seat, alone = re.split(r"Pass the keyboard to Player (\d)", stay)
        assert set(re.findall(r"Player (\d)> ", alone)) == {seat}
        for event in env.events:
            if event.seen_by is not None:
                secret = Wording(event.player)(env.game.describe_event(event))
                assert secret not in " ".join(in_the_open.split())


def test_agents_play_on_when_the_person_is_out(freaks):
    ran = freaks("play boast --seed 0 --option num_players=6 --opponent heuristic", repeat("1"))
    assert "No person is left" in ran.out
    assert is_over(Replay.read("boast.json").play_out())


def test_a_finished_game_or_another_game_is_not_resumed(freaks):
    freaks("play boast", repeat("1"))
    finished = Path("boast.json").read_text()
    assert "this game is over" in freaks("play --resume boast.json --opponent random").err
    assert "is a game of boast-v0" in freaks("play horrorclix --resume boast.json").err
    assert Path("boast.json").read_text() == finished


def test_opponents_fill_the_other_seats_in_order(freaks):
    freaks("play boast --opponent random --opponent Human --opponent heuristic --seat 1")
    assert Replay.read("boast.json").players == ("random", "human", "human", "heuristic-v0")


def test_the_default_opponent_is_ppo_only_where_one_fits():
    assert default_agent(Boast()) == "heuristic"
    assert default_agent(freaks_env.load_game("creepy_freaks", team_size=9)) == "ppo"


def test_a_saved_game_never_imports_code_by_itself(freaks):
    Path("first_bot.py").write_text("def act(observations, masks):\n    return masks.argmax(axis=1)\n")
    advice = freaks("play creepy_freaks --opponent first_bot:act", ["1"] * 2).out.rpartition("with: freaks ")[2]
    del sys.modules["first_bot"]
    assert "only if you name it" in freaks("play --resume creepy_freaks.json").err
    assert "first_bot" not in sys.modules
    assert freaks(advice, ["1"] * 2).status == 0


def test_an_agent_that_fails_loses_no_move(freaks):
    Path("bad_bot.py").write_text("def act(observations, masks):\n    return masks.argmin(axis=1)\n")
    ran = freaks("play creepy_freaks --opponent bad_bot:act", repeat("1"))
    assert "'bad_bot:act' played the illegal action" in ran.err
    assert Replay.read("creepy_freaks.json").play_out().agent_selection == "player_1"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("play", "name a game"),
        ("play creepy_freaks --seat 2", "seat is a whole number from 0 to 1"),
        ("play creepy_freaks --seed -1", "seed is a whole number"),
        ("play creepy_freaks --opponent hueristic --save game.json", "did you mean 'heuristic'"),
        ("play boast --option num_players=4 --opponent random --opponent random", "one for each"),
        ("play --resume missing.json", "cannot be read"),
        ("play --resume missing.json --seed 1", "keeps its own seed"),
    ],
)
def test_bad_arguments_name_the_cause_and_write_nothing(freaks, line, cause):
    ran = freaks(line)
    assert (ran.status, list(Path().iterdir())) == (1, [])
    assert cause in ran.err


CHOICES = [*(f"guess {letter}" for letter in "EQZ"), *(f"raise ${sum:,}" for sum in range(1000, 200_000, 1000))]


@pytest.mark.parametrize(
    ("answers", "choice"),
    [
        (["3."], "guess Z"),
        (["  GUESS   e "], "guess E"),
        (["q", ""], "guess Q"),
        (["150000", ""], "raise $150,000"),
        (["guess", "", "202"], "raise $199,000"),
        (["Raise 150k."], "raise $150,000"),
        (["I think I will guess Z, please"], "guess Z"),
        (["z", "banana", "", "1"], "guess E"),
    ],
)
def test_a_long_list_takes_numbers_and_words(monkeypatch, answers, choice):
    waiting = iter(answers)
    monkeypatch.setattr("builtins.input", lambda _: next(waiting))
    assert CHOICES[Menu(CHOICES, {}).ask("> ")] == choice


def test_pages_fit_the_terminal_and_show_every_choice_once(monkeypatch, capsys):
    pages = []

    def turn_page(_):
        pages.append(capsys.readouterr().out)
        return "" if "more:" in pages[-1] else "quit"

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("builtins.input", turn_page)
    with pytest.raises(Left):
        Menu(CHOICES, {}).ask("> ")
    assert all(len(page.splitlines()) < 24 and max(map(len, page.splitlines())) <= 80 for page in pages)
    assert all("".join(pages).count(choice) == 1 for choice in CHOICES)


RECALLING = """
import freaks_agents

told = []

class Recalling(freaks_agents.Bot):
    def begin(self):
        self.events, self.decisions = [], 0

    def choose(self, decision):
        self.events += decision.events
        self.decisions += 1
        return list(decision.choices)[(self.decisions + self.rng.integers(9)) % len(decision.choices)]

    def end(self, result):
        told.append((self.decisions, self.events + result.events, result.share))
"""


@pytest.fixture
def recalling(freaks):
    Path("recalling.py").write_text(RECALLING)
    yield "--opponent recalling:Recalling"
    del sys.modules["recalling"]


def test_a_resumed_game_brings_a_bot_up_to_date(freaks, recalling):
    freaks(f"play boast --seed 1 {recalling} --save whole.json", repeat("1"))
    freaks(f"play boast --seed 1 {recalling} --save broken.json", ["1"] * 7)
    freaks(f"play --resume broken.json {recalling}", repeat("1"))
    assert actions_in("broken.json") == actions_in("whole.json")
    unbroken, resumed = sys.modules["recalling"].told
    assert resumed == unbroken


def test_a_bot_that_takes_over_a_seat_is_told_all_that_it_has_seen(freaks, recalling):
    freaks("play boast --seed 1 --opponent random", ["1"] * 9)
    freaks(f"play --resume boast.json {recalling}", repeat("1"))
    env = Replay.read("boast.json").play_out()
    ((decisions, events, share),) = sys.modules["recalling"].told
    assert events == [event for event in env.events if event.is_visible_to(1)]
    assert share == env.position.shares[1]
    assert decisions < sum(line.startswith("> player_1") for line in Replay.read("boast.json").transcript())


@pytest.mark.parametrize("refused", [False, True], ids=["back", "refused steps"])
def test_a_bot_stays_and_hears_nothing_of_a_step_that_is_taken_back(recalling, refused):
    players = ("human", "recalling:Recalling")
    live = LiveGame(Replay(game="creepy_freaks", options={"max_turns": 4}, seed=1, players=players, actions=()))
    bot = live.opponents._agents[1]
    while not live.is_over:
        *_, action = live.env.choices()
        if refused:
            with pytest.raises(freaks_env.IllegalActionError):
                live.play_steps([action, -1])
        else:
            live.play(action)
            if not live.can_go_back:
                live.play_agents()
                continue
            live.back()
        live.play(action)
        live.play_agents()
    assert (live.opponents._agents[1] is bot) or refused  # refused steps may have ended the game
    assert sys.modules["recalling"].told[-1][1] == [event for event in live.env.events if event.is_visible_to(1)]


def test_a_live_game_prints_nothing(capsys):
    live = LiveGame(Replay(game="creepy_freaks-v0", seed=1, players=("heuristic", "human"), actions=()))
    live.play_agents()
    told = [*map(Wording(1), live.env.transcript("player_1"))]
    assert (live.decider, live.take_news(1), live.take_news(1)) == (1, told, [])
    live.play_steps(live.hint()[1])
    assert live.replay().actions == tuple(live.env.actions)
    assert capsys.readouterr().out == ""


def test_an_agent_that_exits_is_an_error_and_the_game_is_kept_where_it_was_wanted(freaks):
    Path("leaving_bot.py").write_text("import os, sys\ndef act(*_):\n    os.chdir('..')\n    sys.exit()\n")
    ran = freaks("play boast --opponent leaving_bot:act", repeat("1"))
    assert (ran.status, len(actions_in("boast.json")) > 0) == (1, True)
    assert "'leaving_bot:act' raised SystemExit" in ran.err


def test_a_tilde_is_the_home_folder(freaks, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    freaks("play boast --save=~/game.json", ["1"])
    assert freaks("play --resume=~/game.json --save=~draft.json").status == 0
    assert freaks("replay ~/game.json --save=~/copy.json").status == 0
    assert sorted(path.name for path in Path().rglob("*")) == ["copy.json", "game.json", "home", "~draft.json"]
    assert "no user or folder ~nobody9" in freaks("play boast --save=~nobody9/game.json").err


def test_a_deeply_nested_option_is_refused_in_a_line(freaks):
    assert "nested more than 32 deep" in freaks(f"play boast --option coins={'[' * 100_000}").err
