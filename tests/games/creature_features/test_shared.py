from tests.checker import SharedChecks


class TestCreatureFeatures(SharedChecks):
    game = "creature_features-v0"
    variants = (
        {},
        {"num_players": 3, "deal_titles": True, "offers_per_turn": 2},
        {"num_players": 4, "wealth_target": "$6,000,000"},
        {"num_players": 5, "round_limit": 12, "offers_per_turn": 0, "free_selling": False},
        {"num_players": 6, "deal_titles": True, "wealth_target": 9_000_000, "round_limit": 15},
        {"nearest": "either_way"},
    )
