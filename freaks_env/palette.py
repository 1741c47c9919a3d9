"""The colours that the games' pictures and screens share."""

BACKGROUND = "#17141f"
PANEL = "#262133"
RAISED = "#332c45"
LINE = "#4a4360"
INK = "#f3efe6"
FAINT = "#a59db8"
DARK = "#17141f"
HIGHLIGHT = "#ffffff"
GOLD = "#ffd24a"
# From Okabe and Ito's palette, which stays distinct for colour-blind readers.
SEAT_COLOURS = ("#e69f00", "#56b4e9", "#1fbf8f", "#cc79a7", "#f0e442", "#f2703a")


def blend(colour: str, other: str, share: float) -> str:
    """A "#rrggbb" colour that lies this share of the way from one such colour to another."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * share) for start, end in pairs).hex()
