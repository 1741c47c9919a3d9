from tests.checker import SharedChecks

_TEAM = ["Nightlight Nia", "Echo Moth", "Echo Moth", "Lint Yeti", "Blinkless Newt"]


class TestCreepyFreaks(SharedChecks):
    game = "creepy_freaks-v0"
    variants = (
        {},
        {"team_size": 9, "teams": "mirror"},
        {"team_size": 16, "teams": "random", "placement": "random"},
        {"teams": [_TEAM, _TEAM[::-1]]},
        {"num_players": 4, "teams": "random"},
        {"num_players": 4, "team_size": 6},
        {"num_players": 4, "team_size": 6, "teams": "mirror", "placement": "random"},
        {"num_players": 4, "knockout_wins": True},
    )
