"""What every game's content pack shares."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from freaks_env import ContentError, OptionError, load_game
from freaks_env.core.validation import Dollars, Model, index_of, validate
from freaks_env.files import MAX_TOML_BYTES, MAX_VALUES

CLEAN = 'format_version = 1\ngame = "boast"\nname = "Zoë\'s die"\nlucky_faces = [1, 6]\n'
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
SAVED = {
    **{encoding: CLEAN.replace("\n", "\r\n").encode(encoding) for encoding in ENCODINGS},
    "big-endian mark": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "two marks": codecs.BOM_UTF8 + CLEAN.encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.strip().encode(),
    "keys in any case": CLEAN.replace("game", "GAME").replace("lucky_faces", '"Lucky Faces"').encode(),
    "stray spaces": CLEAN.replace('"boast"', '" Boast "').replace("s die", "s\u00a0 die\u200b ").encode(),
    "pasted from a web page": CLEAN.replace(" = ", "\u00a0=\u00a0").encode(),
    "decomposed accent": CLEAN.replace("ë", "e\u0308").encode(),
    "quoted numbers": CLEAN.replace("= 1", '= "1"').replace("[1, 6]", '["1", 6.0]').encode(),
}
BAD = {
    "has no game = ": b"",
    'this game needs game = "boast"': CLEAN.replace("boast", "horrorclix").encode(),
    "format_version is None": CLEAN.replace("format_version = 1", "").encode(),
    "has format_version 2.*upgrade": CLEAN.replace("= 1", "= 2\nnew_key = 1").encode(),
    "not valid TOML.*line 4": CLEAN.replace("6]", "6 5]").encode(),
    "curly quotes": CLEAN.replace('"boast"', "“boast”").encode(),
    "delete the lines of ```": f"```toml\n{CLEAN}```".encode(),
    "line 3 is not UTF-8": CLEAN.encode("cp1252"),
    "not valid TOML": b"a = " + b"[" * 100_000,
    "did you mean 'lucky_faces'": CLEAN.replace("faces", "face").encode(),
    "'Name' is given twice": (CLEAN + 'Name = "other"').encode(),
    "name: is missing": CLEAN.replace("name", "credit").encode(),
    "name: a name has 1 to 60": CLEAN.replace("Zoë's die", " ").encode(),
    r"lucky_faces #2: .*6 \(got 7\)": CLEAN.replace("6]", "7]").encode(),
    "lucky_faces #1: should be a number, not true": CLEAN.replace("[1", "[true").encode(),
    f"limit of {MAX_VALUES:,} values": CLEAN.replace("1, 6", "7," * MAX_VALUES).encode(),
    "nested more than 32 deep": CLEAN.replace("1, 6", "[" * 100 + "]" * 100).encode(),
    "more than 64 bits": CLEAN.replace("= 1", "= 0x" + "f" * 9000).encode(),
    r"unknown name 'k{300,400} \.\.\. k": (CLEAN + "k" * 9000 + " = 1").encode(),
    "and 2 more": CLEAN.replace("1, 6", "7, 7, 7, 7, 7").encode(),
    f"larger than the limit of {MAX_TOML_BYTES:,} bytes": CLEAN.encode() + b"#" * MAX_TOML_BYTES,
}


def loaded(folder, data):
    (folder / "my pack.toml").write_bytes(data)
    return load_game("boast", content=folder / "my pack.toml")


@pytest.mark.parametrize("way", SAVED)
def test_a_pack_as_people_save_it_gives_the_same_game(tmp_path, way):
    pack = loaded(tmp_path, SAVED[way]).pack
    assert (pack.name, pack.lucky_faces) == ("Zoë's die", (1, 6))


@pytest.mark.parametrize("message", BAD)
def test_a_bad_pack_is_refused_in_one_line_with_the_file_and_the_cause(tmp_path, message):
    with pytest.raises(ContentError, match=rf"my pack\.toml: .*{message}") as error:
        loaded(tmp_path, BAD[message])
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("content", ["missing.toml", ".", "", "~missing.toml", "a\0b", 7, [CLEAN]], ids=repr)
def test_what_is_no_pack_is_refused(content):
    with pytest.raises(ContentError, match=r"cannot be read|content is the path of a pack"):
        load_game("boast", content=content)


def test_data_given_in_python_or_in_a_replay_has_the_limits_of_a_file():
    with pytest.raises(ContentError, match="limit of 20,000 values"):
        load_game("boast", content={"game": "boast", "lucky_faces": [7] * 10**6})
    with pytest.raises(OptionError, match=r"teams: .* limit of 20,000 values"):
        load_game("creepy_freaks", teams=[["nobody"] * 10**6] * 2)
    with pytest.raises(OptionError, match=r"max_turns: .* 64 bits"):
        load_game("boast", max_turns=10**5000)


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert loaded(tmp_path, CLEAN.encode()).pack == load_game("boast", content="~/my pack.toml").pack


def test_a_spec_carries_its_pack_without_the_file(tmp_path):
    game = loaded(tmp_path, CLEAN.encode())
    (tmp_path / "my pack.toml").unlink()
    assert load_game(**json.loads(json.dumps(game.spec()))).pack == game.pack
    assert load_game(game, num_players=3).pack == game.pack
    assert load_game("boast").spec()["content"] is None


@pytest.mark.parametrize("spelling", ["o'dd job", " O\u2019DD  JOB ", "O'dd-Job", "o'dd_job", "O'dd\u00a0Job\u200b"])
def test_a_name_is_found_however_it_is_spelt(spelling):
    assert index_of(spelling, ["Odd Job", "O'dd Job"], "figure") == 1


class Price(Model):
    cost: Dollars


def dollars(value):
    return validate(Price, {"cost": value}, "pack", ContentError).cost


@given(st.integers(0, 10**10))
def test_a_sum_is_read_however_it_is_written(amount):
    spaced = f"{amount:,}".replace(",", "\u202f")
    for written in (amount, str(amount), f"${amount:,}", f" $ {amount:,}.00 ", f"{amount:_}", spaced):
        assert dollars(written) == amount
    for written in (-amount, f"-${amount:,}", f"$-{amount:,}", f"\u2212${amount}"):
        assert dollars(written) == -amount


@pytest.mark.parametrize("amount", [1e6, -250_000.0, 0.0])
def test_a_whole_sum_may_be_a_float(amount):
    assert dollars(amount) == amount


@pytest.mark.parametrize(
    "written", ["1.000", "$1.000.000", "1,00", "1,000 000", "$2.50", "1M", "€5", "-$-5", "", "$", 250.0, 1500.5, True]
)
def test_an_unclear_sum_is_refused(written):
    with pytest.raises(ContentError, match="pack: cost: "):
        dollars(written)
