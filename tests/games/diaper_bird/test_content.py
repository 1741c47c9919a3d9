import pytest

import freaks_env
from freaks_env.errors import ContentError, OptionError
from tests.playing import started
from tools.mixed_player import MixedPlayer


def pack(**changes):
    colours = [{"name": "teal", "tops": 9, "bottoms": 9}]
    header = {"format_version": 1, "game": "diaper_bird", "name": "small"}
    return {**header, "middles": 10, "birds": 1, "diapers": 1, "colours": colours, **changes}


def shades(count, copies):
    return [{"name": f"{'long ' * 10}shade {number}", "tops": copies, "bottoms": copies} for number in range(count)]


def test_the_stand_in_deck():
    copies = freaks_env.load_game("diaper_bird").setup.copies.tolist()
    assert copies == [0, 7, 7, 7, 7, 0, 0, 0, 0, 4, 40, 7, 7, 7, 7, 0, 0, 0, 0, 4]


@pytest.mark.parametrize("players", [1, 7])
def test_two_to_six_play(players):
    with pytest.raises(OptionError, match="num_players"):
        freaks_env.make("diaper_bird", num_players=players)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"middles": 9}, "2 players need at least 10 tops, 10 middles and 10 bottoms .* only 9 middles$"),
        ({"birds": 0}, "only 9 tops$"),
        ({"colours": []}, "only 1 top and 1 bottom$"),
        ({"birds": -1}, "birds: .* 0"),
        ({"middles": 1000}, "middles: .* 999"),
        ({"middles": 10.5}, "middles: .* integer"),
        ({"diapers": True}, "diapers: should be a number"),
        ({"colours": shades(9, 2)}, "colours: .* at most 8"),
        ({"colours": [{"name": "teal", "tops": 10}]}, r"colours #1 \(teal\), bottoms: is missing"),
        ({"colours": [{"name": name, "tops": 9, "bottoms": 9} for name in ("teal", "Teal ")]}, "'Teal' is given twice"),
        ({"colours": [{"name": "Bird", "tops": 9, "bottoms": 9}]}, "'Bird' is a kind of card"),
        ({"colours": [{"name": "\x1b[2J", "tops": 10, "bottoms": 10}]}, "printable characters"),
        ({"colors": []}, "did you mean 'colours'"),
        ({"game": "creepy_freaks"}, 'needs game = "diaper_bird"'),
    ],
)
def test_a_bad_pack_is_refused_with_the_cause(changes, message):
    with pytest.raises(ContentError, match=message):
        freaks_env.make("diaper_bird", content=pack(**changes))


def test_a_pack_too_small_for_the_table_is_refused_with_the_number_needed():
    with pytest.raises(ContentError, match="6 players need at least 30 tops"):
        freaks_env.make("diaper_bird", content=pack(), num_players=6)


def test_an_untidy_file_is_read(tmp_path):
    path = tmp_path / "deck.toml"
    lines = ["\ufeffFormat-Version = 1", 'Game = "Diaper Bird"', 'NAME = " small "', 'Middles = "10"', "birds = 1.0"]
    lines += ["diapers = 1", "[[Colours]]", 'Name = "teal\u00a0"', "Tops = 9", "bottoms = 9"]
    path.write_bytes("\r\n".join(lines).encode())
    read, tidy = (freaks_env.load_game("diaper_bird", content=each).pack for each in (path, pack()))
    assert (read.name, read.colours, read.copies()) == (tidy.name, tidy.colours, tidy.copies())


@pytest.mark.parametrize(
    "content",
    [pack(), pack(colours=[], birds=10, diapers=10), pack(colours=shades(8, 999), middles=999, birds=999, diapers=999)],
    ids=["smallest", "colourless", "largest"],
)
def test_packs_at_the_limits_play_and_draw_with_the_same_shapes(content):
    env = started("diaper_bird", content=content)
    assert env.observation_layout.outline() == freaks_env.load_game("diaper_bird").layout.outline()
    player, size = MixedPlayer(env), env.picture().size
    for agent in env.agent_iter():
        assert env.observation_space(agent).contains(env.observe(agent))
        assert env.state_space.contains(env.state())
        env.step(player.act(env))
        env.batch.check_invariants()
    assert (env.position.status, env.picture().size) == (1, size)
