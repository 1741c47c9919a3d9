"""Spares the garbage collector its searches through objects that are made to last. Its settings are left as found."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def count_all_as_old() -> None:
    """Moves every object to the oldest generation, unsearched."""
    if not gc.get_freeze_count():  # or this would thaw what the program froze
        gc.freeze()
        gc.unfreeze()
