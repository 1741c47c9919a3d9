"""A growing list that can be forked in constant time, however long it is."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class History(Generic[T]):
    """A fork shares the items so far with its parent, and they are listed only when someone reads them."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._own = list(items)  # only ever appended to, because forks read its beginning
        self._parent: tuple[History[T], int, Callable[[T], bool] | None] | None = None
        self._listed: list[T] | None = None

    def extend(self, items: list[T]) -> None:
        self._own += items
        if self._listed is not None:
            self._listed += items

    def fork(self, keep: Callable[[T], bool] | None = None) -> "History[T]":
        """A history that begins with these items, or with those to `keep`."""
        fork: History[T] = History()
        fork._parent = self._parent if keep is None and not self._own else (self, len(self._own), keep)
        return fork

    def as_list(self) -> list[T]:
        """The same list each time, kept up to date."""
        if self._listed is None:
            ancestors, parent = [], self._parent
            while parent is not None:
                ancestors.append(parent)
                parent = parent[0]._parent
            self._listed = []
            for history, count, keep in [*reversed(ancestors), (self, len(self._own), None)]:
                self._listed += history._own[:count]
                if keep is not None:
                    self._listed = list(filter(keep, self._listed))
        return self._listed
