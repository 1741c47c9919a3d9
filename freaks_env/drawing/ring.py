"""Where the spaces of a ring-shaped board lie on a grid, for pictures."""


def ring_grid(spaces: int, columns: int | None = None) -> tuple[int, int]:
    """Return the (columns, rows) of a grid whose rim holds so many spaces: the squarest, or one of so many columns.

    A rim has an even number of cells, so an odd ring leaves the one before space 0 empty.
    """
    half_rim = max((spaces + 1) // 2, 4)
    rows = half_rim // 2 + 1 if columns is None else half_rim + 2 - columns
    return half_rim + 2 - rows, rows


def ring_cell(index: int, spaces: int, columns: int | None = None) -> tuple[int, int]:
    """Return a space's (column, row): 0 is at the bottom right, and the rest run clockwise."""
    columns, rows = ring_grid(spaces, columns)
    right, bottom = columns - 1, rows - 1
    if index < right:
        return right - index, bottom
    if index < right + bottom:
        return 0, right + bottom - index
    if index < 2 * right + bottom:
        return index - right - bottom, 0
    return right, index - 2 * right - bottom
