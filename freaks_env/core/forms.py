"""A choice of several steps, laid out so that a person can fill it in at once."""

from typing import NamedTuple


class FormItem(NamedTuple):
    """One step that a form offers.

    Attributes:
        action: The action that it stands for.
        label: Its name.
        note: What a person would want to know of it, or "".
    """

    action: int
    label: str
    note: str = ""


class FormGroup(NamedTuple):
    """Items under one heading.

    Attributes:
        title: The heading.
        items: In the order to be shown.
    """

    title: str
    items: tuple[FormItem, ...]


class Form(NamedTuple):
    """It is played as its opening action, then each ticked item's, then one ending's. The rules judge the whole.

    Attributes:
        title: What is being composed.
        groups: Items of which any number may be ticked.
        ending: Items of which exactly one is picked.
        default_ending: The action of the ending to start with.
    """

    title: str
    groups: tuple[FormGroup, ...]
    ending: FormGroup
    default_ending: int
