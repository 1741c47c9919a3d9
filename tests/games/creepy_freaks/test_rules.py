"""A test for each rule. Seat 0 sits at rank 1; with four players seat 1 is at file a, and seat 3 at file h."""

from collections import Counter

import numpy as np
import pytest

from freaks_env import IllegalActionError, OptionError, load_game, make_batch
from freaks_env.games.creepy_freaks.state import ORDINARY_TYPES
from tests.games.creepy_freaks.positions import (
    GAME,
    PACK,
    clicks_by_square,
    position,
    printed,
    scared,
    set_up,
    square_name,
    take_turn,
    winners,
)
from tests.playing import legal_names, play, started

FAR_AWAY = "plain a8, kid h8"


def files(*numbers):
    return {f"place on file {number}" for number in numbers}


def moves(**reach):
    along = (f"move {bar.replace('_', '-')} {step + 1}" for bar, steps in reach.items() for step in range(steps))
    return {"stay", *along}


def moves_of_a(env):
    play(env, "pick figure A")
    return legal_names(env)


class TestGettingStarted:
    @pytest.mark.parametrize("teams", ["starter", "mirror", "random"])
    def test_each_team_is_one_leader_and_three_to_fifteen_monsters(self, teams):
        for size in (4, 16):
            batch = make_batch(GAME, 50, seed=0, team_size=size, teams=teams)
            batch.reset()
            is_leader = np.array([figure.is_leader for figure in batch.game.pack.figures])
            assert (is_leader[batch.states["kind"][:, : 2 * size]].reshape(100, size).sum(axis=1) == 1).all()
        for size in (3, 17):
            with pytest.raises(OptionError, match="team_size"):
                load_game(GAME, team_size=size, teams=teams)

    def test_both_teams_have_the_same_number_of_figures(self):
        with pytest.raises(OptionError, match=r"these have \[4, 5\]"):
            load_game(GAME, content=PACK, teams=[["kid", *["plain"] * 3], ["kid", *["plain"] * 4]])

    @pytest.mark.parametrize("leaders", [0, 2])
    def test_a_team_has_one_and_only_one_leader(self, leaders):
        with pytest.raises(OptionError, match=f"exactly one leader .* not {leaders}"):
            load_game(GAME, content=PACK, teams=[["kid"] * leaders + ["plain"] * (4 - leaders)] * 2)

    def test_the_same_monster_may_appear_twice(self):
        env = started(GAME, content=PACK, teams=[["kid", "timid", "timid", "plain"]] * 2)
        assert env.view().count("timid") == 4

    def test_players_take_turns_placing_one_figure_and_the_youngest_goes_first(self):
        env, _ = set_up()
        assert [event.player for event in env.events if event.kind == "place"] == [0, 1] * 4

    def test_a_player_chooses_the_figure_and_its_square_and_cannot_move_it_again(self):
        env = started(GAME)
        assert legal_names(env) == {f"pick figure {letter}" for letter in "ABCD"}
        (placed,) = play(env, "pick figure C", "place on file 2")
        assert (placed["figure"], square_name(placed["square"])) == (2, "b1")
        play(env, "pick figure A", "place on file 2")
        assert legal_names(env) == {f"pick figure {letter}" for letter in "ABD"}

    def test_one_figure_goes_on_each_square(self):
        env = started(GAME)
        play(env, *["pick figure A", "place on file 2"] * 2, "pick figure B")
        assert legal_names(env) == files(1, 3, 4, 5, 6, 7, 8)

    def test_players_sit_across_from_each_other_and_fill_the_back_row_first(self):
        _, squares = set_up(team_size=16)
        assert ["".join(square[1] for square in team) for team in squares] == ["1" * 8 + "2" * 8, "8" * 8 + "7" * 8]
        assert len({*squares[0], *squares[1]}) == 32

    def test_every_dial_starts_on_its_starting_circle(self):
        env, _ = set_up()
        assert list(clicks_by_square(env).values()) == [0] * 8

    @pytest.mark.parametrize(("seats", "ends"), [(2, ["e5", "c3"]), (4, ["e5", "e3", "c3", "c5"])])
    def test_each_figure_faces_the_player_across(self, seats, ends):
        for seat, end in enumerate(ends):
            teams = [f"plain {file}1, kid {file}8" for file in "abgh"[:seats]]
            teams[seat] += ", lopsided d4"
            moved, _ = take_turn(position(*teams, turn=seat), "move forward-right 1", figure="C")
            assert square_name(moved["end"]) == end

    def test_the_youngest_moves_first_and_then_turns_alternate(self):
        env, _ = set_up()
        for _ in range(3):
            take_turn(env)
        assert [event.player for event in env.events if event.kind == "roll"] == [0, 1, 0, 1]


class TestMoving:
    def test_the_die_is_rolled_before_the_figure_is_picked(self):
        env = position("plain d1, kid h1", "plain d8, kid h8")
        rolled = take_turn(env, dice=[2])[-1]
        assert (rolled.kind, rolled.player, rolled["die"]) == ("roll", 1, 2)
        assert legal_names(env) == {"pick figure A", "pick figure B"}
        assert moves_of_a(env) == moves(forward=2, right=2, left=2)

    def test_only_the_picked_figure_moves_or_scares(self):
        env = position("plain d1, kid h7", FAR_AWAY)
        take_turn(env, "move forward 3")
        assert clicks_by_square(env) == {"d4": 0, "h7": 0, "a8": 0, "h8": 0}

    def test_a_figure_moves_only_where_its_bars_point(self):
        assert moves_of_a(position("lopsided d4, kid a1", FAR_AWAY, die=1)) == moves(forward=1, forward_right=1)

    def test_a_figure_moves_in_one_direction_a_turn(self):
        env = position("plain d1, kid h1", FAR_AWAY)
        take_turn(env, "move forward 1")
        assert env.agent_selection == "player_1"

    @pytest.mark.parametrize("die", range(1, 7))
    def test_a_figure_moves_any_distance_up_to_the_die(self, die):
        env = position("lopsided a1, kid h1", "plain b8, kid g8", die=die)
        assert moves_of_a(env) == moves(forward=die, forward_right=die)

    def test_a_figure_need_not_move(self):
        moved, _ = take_turn(position("plain d4, kid a1", FAR_AWAY), "stay")
        assert square_name(moved["start"]) == square_name(moved["end"]) == "d4"

    def test_a_figure_cannot_jump_or_land_on_any_other(self):
        env = position("plain d4, kid d6", "plain c4, kid g4")
        assert moves_of_a(env) == moves(forward=1, right=2, back=3)
        with pytest.raises(IllegalActionError, match="move forward 3"):
            play(env, "move forward 3")

    @pytest.mark.parametrize(
        ("corner", "inward"),
        [
            ("a1", "forward forward_right right"),
            ("h1", "forward forward_left left"),
            ("a8", "back back_right right"),
            ("h8", "back back_left left"),
        ],
    )
    def test_a_figure_stops_at_the_edge_of_the_eight_by_eight_board(self, corner, inward):
        env = position(f"spinner {corner}, kid d2", "plain d7, kid e7")
        assert moves_of_a(env) == moves(**dict.fromkeys(inward.split(), 6))

    def test_a_diagonal_move_may_pass_between_two_figures(self):
        assert moves_of_a(position("lopsided d4, kid d5", "plain e4, kid a8", die=2)) == moves(forward_right=2)

    def test_a_hemmed_in_figure_may_be_picked_and_stays_unasked(self):
        env = position("plain a1, kid b1", "plain a2, kid h8")
        assert [event.kind for event in play(env, "pick figure A")] == ["move", "scare", "roll"]

    def test_clicks_do_not_turn_the_bars(self):
        assert moves_of_a(position("lopsided d4 3, kid a1", FAR_AWAY, die=1)) == moves(forward=1, forward_right=1)


class TestScaring:
    def test_a_figure_must_scare_the_neighbour_that_a_bar_points_at_by_one_click(self):
        env = position("plain d1, kid h1", "plain d5, kid h8")
        take_turn(env, "move forward 3")
        assert (scared(env), env.agent_selection) == ({"d5": 1}, "player_1")

    def test_a_figure_that_stays_scares_too(self):
        env = position("plain d4, kid h1", "plain d5 2, kid h8")
        take_turn(env, "stay")
        assert scared(env) == {"d5": 3}

    def test_a_figure_scares_only_from_its_final_square(self):
        env = position("plain d1, kid h1", "plain e1, kid e3")
        take_turn(env, "move forward 4")
        assert scared(env) == {}

    @pytest.mark.parametrize(("mover", "other"), [("d4", "e5"), ("d4", "d6"), ("h4", "a5"), ("a5", "h4"), ("d8", "d1")])
    def test_no_scare_reaches_between_bars_or_two_squares_or_round_the_edge(self, mover, other):
        env = position(f"plain {mover}, kid h1", f"plain {other}, kid h8")
        take_turn(env)
        assert scared(env) == {}

    def test_it_is_the_scarers_bars_that_count(self):
        env = position("lopsided d4, kid h1", "plain e5, spinner d3")
        take_turn(env)
        assert scared(env) == {"e5": 1}

    def test_teammates_never_scare_each_other(self):
        env = position("plain d4, kid d5", FAR_AWAY)
        take_turn(env)
        assert scared(env) == {}

    def test_every_opposing_figure_that_is_pointed_at_is_scared(self):
        env = position("spinner d4, kid h1", "plain c3, plain d5, kid e4")
        take_turn(env)
        assert scared(env) == {"c3": 1, "d5": 1, "e4": 1}

    def test_a_figure_on_its_freaked_out_circle_leaves_the_game_and_frees_its_square(self):
        env = position("plain d4, kid h1", "plain d5 5, plain d7, kid h8")
        assert [event.kind for event in take_turn(env, dice=[6])] == ["move", "scare", "freak_out", "roll"]
        assert legal_names(env) == {"pick figure B", "pick figure C"}
        take_turn(env, "move forward 2", figure="B")
        assert clicks_by_square(env) == {"d4": 1, "h1": 0, "d5": 0, "h8": 0}

    def test_losing_the_leader_has_no_special_effect(self):
        env = position("plain d4, kid h1", "kid d5 5, plain a8, plain h8")
        take_turn(env)
        assert (winners(env), clicks_by_square(env)) == (None, dict.fromkeys(["d4", "h1", "a8", "h8"], 0))

    def test_dials_are_public(self):
        env = position("plain d4, kid h1", "timid d5 3, kid h8")
        assert "5/8 left, weak to stink +1, snot +3" in env.view("player_0")


def circle_after(scarer, victim, circle):
    env = position(f"{scarer} d4, plain h1", f"{victim} d5 {circle}, plain a8, kid h8")
    take_turn(env)
    return clicks_by_square(env).get("d5", "gone")


class TestWeaknesses:
    """The timid figure shows snot on circles 2 and 6 and stink on 4, and freaks out on 8."""

    def test_a_weakness_turns_the_arrow_to_its_picture_past_any_other(self):
        assert circle_after("stinky", "timid", 0) == 4

    def test_of_two_circles_with_the_picture_the_next_is_used(self):
        assert [circle_after("snotty", "timid", circle) for circle in range(6)] == [2, 2, 6, 6, 6, 6]

    def test_without_that_weakness_a_scare_is_one_click(self):
        assert circle_after("plain", "timid", 0) == 1

    def test_with_no_picture_ahead_it_is_one_click_never_backwards_or_around(self):
        assert [circle_after("stinky", "timid", circle) for circle in range(4, 8)] == [5, 6, 7, "gone"]

    @pytest.mark.parametrize("scare", ORDINARY_TYPES)
    def test_each_ordinary_type_matches_its_own_picture_alone(self, scare):
        figures = [printed("kid", "star"), printed("scarer", scare)]
        figures += [printed(each, "eye", weaknesses={3: each}) for each in ORDINARY_TYPES]
        jumps = load_game(GAME, content={**PACK, "figures": figures}, teams="random").setup.jump[2:14, 0]
        assert jumps[:, ORDINARY_TYPES.index(scare)].tolist() == [3 if each == scare else 1 for each in ORDINARY_TYPES]

    def test_star_turns_the_arrow_to_the_next_weakness_of_any_type(self):
        assert [circle_after("kid", "timid", circle) for circle in range(6)] == [2, 2, 4, 4, 6, 6]

    def test_star_is_one_click_with_no_next_weakness(self):
        assert [circle_after("kid", "timid", 6), circle_after("kid", "plain", 0)] == [7, 1]


class TestCopy:
    def test_copy_chooses_among_the_other_teams_types_anywhere_on_the_board_but_star(self):
        env = position("copycat d4, stinky h1", "timid d5, snotty a8, kid h8, copycat a1")
        take_turn(env)
        assert (env.agent_selection, legal_names(env)) == ("player_0", {"copy mouth", "copy snot"})
        play(env, "copy snot")
        assert scared(env) == {"d5": 2}

    def test_a_figure_that_has_run_away_cannot_be_copied(self):
        env = position("copycat d4, plain a1", "timid d5, snotty a2 5, stinky h8")
        take_turn(env, figure="B")
        take_turn(env, figure="C")
        take_turn(env)
        assert legal_names(env) == {"copy mouth", "copy stink"}

    def test_copy_is_chosen_only_when_somebody_is_scared(self):
        env = position("copycat d4, kid h1", "snotty a8, stinky h8")
        assert [event.kind for event in take_turn(env)] == ["move", "roll"]

    def test_one_type_is_chosen_for_all_of_the_turns_victims(self):
        env = position("copycat d4, kid h1", "timid d5, queasy e4, snotty a8, stinky h8")
        take_turn(env, "stay", "copy snot")
        assert (scared(env), env.agent_selection) == ({"d5": 2, "e4": 1}, "player_1")

    def test_the_type_of_a_figure_that_this_scare_removes_still_counts(self):
        env = position("copycat d4, kid h1", "stinky d3 5, timid d5, kid h8")
        take_turn(env, "stay", "copy stink")
        assert scared(env) == {"d5": 4}

    def test_a_single_type_is_copied_unasked(self):
        env = position("copycat d4, kid h1", "plain d5, kid h8")
        assert [event.kind for event in take_turn(env)] == ["move", "copy", "scare", "roll"]

    def test_with_nothing_to_copy_it_is_one_click(self):
        env = position("copycat d4, snotty h1", "kid d5, copycat e4")
        assert [event.kind for event in take_turn(env)] == ["move", "scare", "scare", "roll"]
        assert scared(env) == {"d5": 1, "e4": 1}


class TestWinning:
    def test_scaring_off_all_the_other_figures_wins(self):
        env = position("plain d4, kid h1", "plain d5 5, kid e4 5")
        kinds = [event.kind for event in take_turn(env)]
        assert kinds == ["move", "scare", "scare", "freak_out", "freak_out", "team_out"]
        assert (winners(env), list(env.rewards.values())) == ([0], [1, -1])

    def test_a_teams_last_figure_runs_away_at_once(self):
        env = position("plain d5 5, kid h8", "plain d4, kid h1", turn=1)
        assert [event["alone"] for event in take_turn(env) if event.kind == "freak_out"] == [0, 1]
        assert (winners(env), set(clicks_by_square(env))) == ([1], {"d4", "h1"})

    def test_more_figures_is_no_win_while_both_teams_stand(self):
        env = position("plain d4, plain a1, plain b1, kid h1", FAR_AWAY)
        take_turn(env)
        assert winners(env) is None

    @pytest.mark.parametrize(("rival", "rewards"), [(FAR_AWAY, [0, 0]), (f"{FAR_AWAY}, plain b8 5", [-1, 1])])
    def test_at_the_turn_limit_the_most_figures_share_the_win_whatever_their_dials(self, rival, rewards):
        env = position("plain d4 4, kid h1", rival, max_turns=2)
        take_turn(env)
        take_turn(env)
        assert (env.last()[2:4], list(env.rewards.values())) == ((True, True), rewards)

    def test_a_win_on_the_last_turn_is_not_cut_off(self):
        env = position("plain d4, kid h1", "plain d5 5, kid h8", max_turns=1)
        take_turn(env)
        assert winners(env) == [0]


def test_random_placement_uses_every_back_square_evenly_for_every_figure():
    batch = make_batch(GAME, 2000, seed=0, placement="random")
    batch.reset()
    for member in range(4):
        counts = Counter(batch.states["square"][:, member].tolist())
        assert sorted(counts) == list(range(8))
        assert min(counts.values()) > 200
