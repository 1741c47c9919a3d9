"""The rules of Creepy Freaks in words, as the options in force make them."""

from collections.abc import Iterator

from freaks_env.games.creepy_freaks.content import CreepyFreaksGame

HINTS = r", scaring .*"

_DRAWN_TEAMS = {
    "starter": "Everyone has the same team.",
    "mirror": "One team is drawn at random, and everyone has the same.",
    "random": "Each team is drawn at random.",
}


def paragraphs(game: CreepyFreaksGame) -> Iterator[str]:
    """All that a player needs to know."""
    options = game.options
    teams = _DRAWN_TEAMS[options.teams] if isinstance(options.teams, str) else "The teams were chosen beforehand."
    yield (
        f"Scare the other figures off the 8 by 8 board. Each of the {game.num_players} players has a team of "
        f"{options.team_size}, of which one is its leader. {teams} "
        + (
            "The figures start on their own edge, in places drawn at random."
            if options.placement == "random"
            else "First take turns placing one figure each on your own edge, and in front of that once it is full."
        )
    )
    yield (
        "Each turn a die is rolled. Pick one of your figures, and move it up to that many squares in a straight line "
        "along one of its bars, or leave it where it is. It cannot jump, and its bars never turn. It then scares every "
        "enemy that stands next to it in the direction of a bar, diagonals included. No other figure scares that turn."
    )
    yield (
        "A scare costs its victim one click, or more if the scare's type is one of the victim's weaknesses. A leader's "
        "star scare counts as the victim's nearest weakness. A copy figure takes the type of any enemy on the board "
        "that is neither star nor copy. A figure with no clicks left runs away. A team that is down to one figure is "
        "out, and that figure leaves too."
    )
    if game.num_players == 2:
        ending = "Put the other team out to win."
    elif options.knockout_wins:
        ending = "Whoever puts any team out wins at once."
    else:
        ending = "Once any team is out, the first player to have strictly the most figures after a turn wins."
    yield (
        f"{ending} After {options.max_turns:,} turns, counting every player's, the game is cut off and whoever has "
        "the most figures wins. A tie shares the win."
    )
    yield (
        "Squares are named a1 to h8, as in chess. A figure is named by its player's number and a letter, as in 0A. "
        "The list of figures gives each one's square (-- until it is placed), name, scare type, bars and clicks left, "
        "with > before the one that has been picked. Bars are arrows as they lie on the board: ↑ points to row 8, and "
        '→ to column h. "Weak to stink +2" means that a stink scare would now cost two clicks. The number falls with '
        "each click lost, and the weakness is gone at 0."
    )
