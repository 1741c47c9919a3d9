import numpy as np
import pytest
import tomli_w

import freaks_env
from tests.games.creature_features.positions import GAME, pack_data
from tests.playing import started
from tools.mixed_player import MixedPlayer


def with_card(pile="dead_or_alive", **card):
    return lambda data: data[pile].append({"name": "New", **card})


def with_film(**changes):
    return lambda data: data["films"][0].update(changes)


def with_space(index, name):
    return lambda data: data["board"].__setitem__(index, name)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (with_film(cost=255_000), r"films #1 \(The Haunted Castle\), cost: a sum is a multiple of \$10,000"),
        (with_film(cost=0), "cost is at least"),
        (with_film(cost=20_000_000), r"to \$10,000,000"),
        (with_film(fees=[10_000, -10_000, 0]), "fees #2"),
        (with_film(fees=[10_000, 20_000]), "fees #3: is missing"),
        (with_film(stars=["Igor", "igor"]), "given twice"),
        (with_film(name="Dracula"), "the film 'Dracula' is given twice"),
        (with_film(name="The \x1b[2JCastle"), "printable"),
        (with_film(stars=["Igor", "\x9b2J"]), "printable"),
        (with_card(effect="miss_turn", name="\x1b[2J"), "printable"),
        (with_film(name="Tombstone"), "a kind of space"),
        (lambda data: data["films"].append(data["films"][0]), "at most 16"),
        (with_space(1, "Draculla"), "board: unknown space 'Draculla'.*Dracula"),
        (with_space(1, "agency"), "'The Haunted Castle' once, not 0"),
        (with_space(2, "start"), "one start"),
        (lambda data: data["board"].reverse(), "one start"),
        (lambda data: data.update(board=[space for space in data["board"] if space != "agency"]), "no agency"),
        (lambda data: data["board"].extend(["agency"] * 37), "at most 64"),
        (lambda data: data["tombstone"].extend(data["tombstone"][4:5] * 17), "at most 32"),
        (lambda data: data.update(dead_or_alive=[]), "at least 1"),
        (lambda data: data.update(tombstone=data["tombstone"][:4]), "at least one other card"),
        (with_card("tombstone", effect="major_award"), "at most 4 Major Awards"),
        (with_card(effect="major_award"), r"dead_or_alive #17 \(New\).*other pile"),
        (with_card("tombstone", effect="loan"), "other pile"),
        (with_card(effect="colect"), "unknown effect.*collect"),
        (with_card(effect="pay"), "needs `amount`"),
        (with_card(effect="miss_turn", amount=10_000), "takes no `amount`"),
        (with_card(effect="move", steps=28), "less than a lap"),
        (with_card(effect="go_to", to="jail"), "unknown space 'jail'"),
        (with_card(effect="move", steps=7), "cycle: dead or alive"),
        (with_card("tombstone", effect="go_to", to="dead or alive"), "cycle"),
        (with_card("tombstone", effect="go_to", to="Dracula"), "cycle: Dracula"),
    ],
)
def test_a_bad_pack_is_refused_by_entry_and_cause(spoil, complaint):
    data = pack_data()
    spoil(data)
    with pytest.raises(freaks_env.ContentError, match=complaint):
        started(GAME, content=data)


def test_an_untidy_pack_plays_as_the_tidy_one(tmp_path):
    data = pack_data()
    data["board"] = [f" {space.upper()} " for space in data["board"]]
    data["films"][0].update(cost="$250,000", fees=["50,000", "$ 190 000", 380000.0])
    data["Dead or Alive"] = [{**card, "effect": card["effect"].title()} for card in data.pop("dead_or_alive")]
    path = tmp_path / "pack.toml"
    path.write_text(tomli_w.dumps(data), encoding="utf-8")
    untidy, tidy = (freaks_env.load_game(GAME, content=each).setups for each in (path, None))
    assert all(np.array_equal(untidy[name], tidy[name]) for name in tidy.dtype.names)


def smallest():
    data = pack_data()
    data["films"] = [{**data["films"][0], "cost": 10_000, "fees": [0, 900_000, 0]}]
    data["board"] = ["start", data["films"][0]["name"], "agency", "tombstone", *["dead or alive"] * 8]
    return {**data, "dead_or_alive": data["dead_or_alive"][:1], "tombstone": data["tombstone"][4:5]}


def largest():
    data, most = pack_data(), 10_000_000
    data["films"] = [{**film, "cost": film["cost"] * 10, "fees": [most] * 3} for film in data["films"]]
    data["board"] += ["dead or alive", "tombstone", "agency"] * 12
    windfall = {"name": "Windfall", "effect": "collect", "amount": most, "per": "star", "each_player": True}
    piles = {pile: data[pile] + [windfall] * 16 for pile in ("dead_or_alive", "tombstone")}
    return {**data, **piles, "start_pay": most}


@pytest.mark.parametrize("pack", [smallest, largest])
def test_packs_at_the_capacities_play_within_the_same_layout(pack):
    batch = freaks_env.make_batch(GAME, 32, seed=0, num_players=4, max_turns=120, content=pack())
    assert batch.observation_layout.outline() == freaks_env.load_game(GAME, num_players=4).layout.outline()
    player, (low, high), step = MixedPlayer(batch), batch.observation_layout.bounds(), batch.reset()
    for _ in range(500):
        step = batch.step(player.act(batch))
        batch.check_invariants()
        assert ((low <= step.observation) & (step.observation <= high)).all()
    env = started(GAME, num_players=6, content=pack())
    assert env.picture().width > 0
    assert "Start" in env.view()


def test_dealing_needs_enough_films():
    with pytest.raises(freaks_env.ContentError, match="needs 6 films"):
        started(GAME, deal_titles=True, content=smallest())
