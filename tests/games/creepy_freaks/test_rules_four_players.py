"""The four-player rules. Seats 0 to 3 sit at rank 1, file a, rank 8 and file h."""

import pytest

from freaks_env import OptionError, load_game
from tests.games.creepy_freaks.positions import (
    GAME,
    clicks_by_square,
    position,
    scared,
    set_up,
    take_turn,
    winners,
)
from tests.playing import legal_names, play


def bystanders(file, count):
    return ", ".join(f"plain {file}{rank}" for rank in range(8, 8 - count, -1))


class TestFourPlayers:
    DOOMED = "plain d5 5, kid f1"

    def test_teams_have_four_or_six_figures(self):
        with pytest.raises(OptionError, match="4 or 6, not 5"):
            load_game(GAME, num_players=4, team_size=5)

    @pytest.mark.parametrize("placement", ["players", "random"])
    @pytest.mark.parametrize("size", [4, 6])
    def test_each_team_sets_up_in_its_marked_squares_the_outer_four_first(self, size, placement):
        _, squares = set_up(num_players=4, team_size=size, placement=placement)
        outer, inner = ([" ".join(sorted(team[part])) for team in squares] for part in (slice(4), slice(4, 6)))
        assert outer == ["c1 d1 e1 f1", "a3 a4 a5 a6", "c8 d8 e8 f8", "h3 h4 h5 h6"]
        assert inner == (["d2 e2", "b4 b5", "d7 e7", "g4 g5"] if size == 6 else [""] * 4)

    def test_placing_and_turns_go_clockwise(self):
        env, _ = set_up(num_players=4)
        for _ in range(4):
            take_turn(env, "stay", figure="B")
        assert [event.player for event in env.events if event.kind in ("place", "roll")] == [0, 1, 2, 3] * 5 + [0]

    def test_figures_of_any_other_team_are_scared_and_copied(self):
        env = position("copycat d4, kid h1", "timid d5, kid a8", "plain e4, kid b8", "stinky g8, kid h8")
        take_turn(env)
        assert legal_names(env) == {"copy mouth", "copy eye", "copy stink"}
        play(env, "copy stink")
        assert scared(env) == {"d5": 4, "e4": 1}

    def test_when_a_team_is_out_the_most_figures_win_not_the_scarer(self):
        env = position("plain d4, kid h1", self.DOOMED, bystanders("a", 3), bystanders("h", 2))
        take_turn(env)
        assert winners(env) == [2]
        assert list(env.rewards.values()) == pytest.approx([-1 / 3, -1 / 3, 1, -1 / 3])

    def test_figures_are_not_counted_before_a_team_is_out(self):
        env = position("plain d4, kid h1", f"{self.DOOMED}, plain f8", bystanders("a", 5), bystanders("h", 2))
        take_turn(env)
        assert winners(env) is None

    def test_a_tie_plays_on_and_skips_the_team_that_is_out(self):
        env = position("plain d4, kid h1", self.DOOMED, bystanders("a", 3), bystanders("h", 3))
        take_turn(env)
        assert (winners(env), env.agent_selection) == (None, "player_2")
        assert "f1" not in clicks_by_square(env)

    def test_after_a_tie_figures_are_counted_at_the_end_of_every_turn(self):
        env = position("plain d4, kid h1", "", f"plain d5 4, {bystanders('a', 2)}", bystanders("h", 3))
        for figure in "ABA":
            take_turn(env, figure=figure)
        assert winners(env) is None
        take_turn(env)
        assert winners(env) == [3]

    def test_all_figures_leave_before_any_are_counted(self):
        env = position("plain d4, kid h1", self.DOOMED, f"plain e4 5, {bystanders('a', 2)}", bystanders("h", 2))
        take_turn(env)
        assert winners(env) is None

    def test_several_teams_may_go_out_at_once(self):
        env = position("plain d4, kid h1", self.DOOMED, "plain e4 5, kid a8", "plain c4 5, kid d3 5")
        assert [event.player for event in play(env, "pick figure A") if event.kind == "team_out"] == [1, 2, 3]
        assert winners(env) == [0]

    def test_at_the_turn_limit_those_with_the_most_figures_share_the_win(self):
        env = position("plain d4, kid h1", "", bystanders("a", 3), bystanders("h", 3), max_turns=1)
        take_turn(env)
        assert all(env.truncations.values())
        assert list(env.rewards.values()) == pytest.approx([-1 / 3, -1 / 3, 1 / 3, 1 / 3])


class TestKnockoutWins:
    def test_whoever_puts_a_team_out_wins_at_once_even_with_the_fewest_figures(self):
        teams = bystanders("a", 4), bystanders("h", 3), "plain d4, kid h1", TestFourPlayers.DOOMED
        env = position(*teams, turn=2, knockout_wins=True)
        assert "puts a team out wins" in env.view()
        take_turn(env)
        assert winners(env) == [2]

    def test_a_tie_in_figures_does_not_play_on(self):
        teams = "plain d4, kid h1", TestFourPlayers.DOOMED, bystanders("a", 3), bystanders("h", 3)
        env = position(*teams, knockout_wins=True, max_turns=1)
        take_turn(env)
        assert winners(env) == [0]

    def test_freaking_out_a_figure_of_a_team_that_stays_in_wins_nothing(self):
        teams = "plain d4, kid h1", f"{TestFourPlayers.DOOMED}, plain f8", bystanders("a", 2), bystanders("h", 2)
        env = position(*teams, knockout_wins=True)
        take_turn(env)
        assert winners(env) is None

    def test_at_the_turn_limit_figures_are_still_counted(self):
        teams = "plain d4, kid h1", bystanders("b", 2), bystanders("a", 3), bystanders("h", 2)
        env = position(*teams, knockout_wins=True, max_turns=1)
        take_turn(env)
        assert all(env.truncations.values())
        assert env.rewards["player_2"] == 1
