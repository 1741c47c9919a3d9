from tests.checker import SharedChecks

_BOLT_HEAVY = {
    "format_version": 1,
    "game": "diaper_bird",
    "name": "every colour, many bolts, and barely enough middles",
    "middles": 15,
    "birds": 12,
    "diapers": 12,
    "colours": [{"name": f"shade {number}", "tops": 1, "bottoms": 1} for number in range(8)],
}


class TestDiaperBird(SharedChecks):
    game = "diaper_bird-v0"
    variants = (
        *({"num_players": players} for players in (2, 3, 5, 6)),
        {"num_players": 3, "content": _BOLT_HEAVY},
        {"num_players": 4, "count_extras": "at_turn_start"},
    )
