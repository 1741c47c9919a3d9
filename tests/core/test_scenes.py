import base64
import io
from xml.etree import ElementTree

import pytest
from PIL import Image

import freaks_env
from examples.boast.game import Boast
from examples.boast.pictured import PicturedBoast
from freaks_env.drawing import Scene
from freaks_env.drawing.lettering import text_width
from freaks_env.screens import badge, fitted, in_columns, plain
from freaks_env.wording import Wording

HOSTILE = '<script>"&\x1b\ud800'


def elements(svg, name):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


def started(kind):
    env = freaks_env.make(kind())
    env.reset(seed=0)
    return env


def test_the_image_the_svg_and_the_target_put_a_shape_in_the_same_place():
    scene = Scene(100, 60)
    with scene.at((10, 10), 2), scene.at((5, 0), key="pawn"):
        scene.box((0, 5), (10, 10), "#ff0000")
        scene.target([3, 8], "red", (0, 5), (10, 10))
    assert scene.image().getchannel("R").point(lambda red: 255 * (red > 200)).getbbox() == (20, 20, 40, 40)
    piece, target = elements(scene.svg(), "g")
    assert (piece.get("data-key"), target.get("data-actions"), target.get("data-label")) == ("pawn", "3 8", "red")
    for group in (piece, target):
        assert [group[0].get(key) for key in ("x", "y", "width", "height")] == ["20"] * 4


def test_text_stays_text():
    scene = Scene(300, 40, Wording(names=[HOSTILE]))
    scene.text((0, 0), "player_0")
    scene.target([0], "player_0", (0, 0), (9, 9))
    svg = scene.svg().encode()
    assert elements(svg, "text")[0].text == elements(svg, "g")[0].get("data-label") == '<script>"&\ufffd\ufffd'
    assert not elements(svg, "script")


def test_long_text_is_wrapped_and_cut_to_its_room():
    scene = Scene(200, 200)
    assert scene.paragraph((0, 0), "The Creature from the Black Lagoon " * 50, 90, 12, most_lines=3) == 45
    lines = elements(scene.svg(), "text")
    assert [line.text.endswith("..") for line in lines] == [False, False, True]
    assert all(text_width(line.text, float(line.get("font-size"))) <= 90.5 for line in lines)


def test_a_game_that_only_draws_an_image_has_it_in_its_svg():
    env = started(Boast)
    (image,) = elements(env.game.svg(env.position, 1), "image")
    shown = Image.open(io.BytesIO(base64.b64decode(image.get("href").partition(",")[2])))
    assert shown.tobytes() == env.picture("player_1").tobytes()


def refuse(*_):
    raise NotImplementedError


@pytest.mark.parametrize("draw", [freaks_env.Game.draw, None, refuse, lambda *_: None])
def test_a_game_without_a_picture_shows_its_text(draw):
    env = started(type("Plain", (Boast,), {"draw": draw, "__module__": Boast.__module__}))
    other = 1 - env.position.turn_player
    assert "hidden," in [text.text for text in elements(env.game.svg(env.position, other), "text")]


def test_only_the_decider_and_a_spectator_get_targets():
    env = started(PicturedBoast)
    decider = int(env.position.decider)
    counts = [len(elements(env.game.svg(env.position, viewer), "g")) for viewer in (decider, None, 1 - decider)]
    assert counts == [1, 1, 0]
    assert elements(env.game.svg(env.position, decider), "text")[0].text == "You have rolled"


def test_colours_take_no_room_on_a_screen():
    word = badge("red", "#ff0000")
    assert [plain(fitted(f"a {word}", width)) for width in (3, 7)] == ["a r", "a red  "]
    assert fitted(word, 1).endswith("r\x1b[0m")
    assert list(map(plain, in_columns([word, "b", "c"], 2, 9))) == ["red  c", "b"]
