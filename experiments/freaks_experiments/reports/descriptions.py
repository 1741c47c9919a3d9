"""A game's options, observation and actions as tables, for `freaks describe` and the docs."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pydantic import BaseModel, ValidationError

from freaks_env.core import MAX_PLAYERS, AnyGame, Part
from freaks_experiments.reports.tables import ReportTable

_FEWEST_TO_FOLD = 3


def player_counts(game: type[AnyGame] | AnyGame) -> list[int]:
    """The player counts that a game's rules allow."""
    counts = []
    for count in range(2, MAX_PLAYERS + 1):
        try:
            game.options_type(num_players=count)
        except ValidationError:
            continue
        counts.append(count)
    return counts


def in_words(numbers: Sequence[int]) -> str:
    """Rising numbers as "2 to 6" or "2, 4"."""
    if len(numbers) >= _FEWEST_TO_FOLD and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return ", ".join(map(str, numbers))


def settings_rows(model: type[BaseModel]) -> list[tuple[str, str, str]]:
    """Each field's name, default and description."""
    return [
        (
            name,
            "required" if field.is_required() else json.dumps(field.get_default(call_default_factory=True)),
            field.description or "",
        )
        for name, field in model.model_fields.items()
    ]


def game_tables(game: AnyGame) -> list[ReportTable]:
    """The options, each kind of observation, and the actions. In each, the last column is words and the rest code."""
    options = [*settings_rows(game.options_type), ("content", "null", "the path of a content pack of your own")]
    options += [("positions", "null", "the path of a JSON file of positions to start from")]
    actions = [
        (str(numbers[0]) if len(numbers) == 1 else f"{numbers[0]} to {numbers[-1]}", name)
        for numbers, name in folded(game.action_names)
    ]
    players, features = f"with {game.num_players} players", game.layout_of("features")
    tables = [
        ReportTable("Options", ("option", "default", "meaning"), options, 3),
        _parts_table(f"Observation: {features.size} floats {players}", features.values()),
    ]
    if game.raw_rules is not None:
        raw, state = game.layout_of("raw"), game.layout_of("state")
        secrets = [part for part in state.values() if part.name not in raw]
        tables.append(_parts_table(f'Raw observation (observation="raw"): {raw.size} floats {players}', raw.values()))
        if secrets:
            caption = f"state(): {state.size} floats {players}, the raw observation and then these secrets"
            tables.append(_parts_table(caption, secrets))
    return [*tables, ReportTable(f"Actions: {game.num_actions} {players}", ("number", "action"), actions, 2)]


def _parts_table(caption: str, parts: Iterable[Part]) -> ReportTable:
    rows = [
        (
            part.name,
            f"{part.start}:{part.slice.stop}",
            "×".join(map(str, part.shape)),
            f"{part.low:g} to {part.high:g}",
            part.meaning + ("" if part.first_action is None else f" (a row for each action from {part.first_action})"),
        )
        for part in parts
    ]
    return ReportTable(caption, ("part", "slice", "shape", "range", "meaning"), rows, 5)


def folded(names: Sequence[str]) -> Iterator[tuple[list[int], str]]:
    """Runs of similar names, as "move {1 … 6}" or "copy {eye / mouth / snot}", with their numbers. Nothing is lost."""

    def counting_key(number: int) -> tuple[str, int]:
        stem, _, last = names[number].rpartition(" ")
        value = int(last) if last.isdecimal() else ord(last) if len(last) == 1 else None
        return (names[number], 0) if value is None else (stem, value - number)

    runs = [list(run) for _, run in groupby(range(len(names)), counting_key)]
    for verb, group in groupby(runs, lambda run: None if len(run) >= _FEWEST_TO_FOLD else names[run[0]].split()[0]):
        if verb is None:
            for run in group:
                stem, _, first = names[run[0]].rpartition(" ")
                yield run, f"{stem} {{{first} … {names[run[-1]].split()[-1]}}}".lstrip()
        else:
            yield from _listed([number for run in group for number in run], names)


def _listed(numbers: list[int], names: Sequence[str]) -> list[tuple[list[int], str]]:
    if len(numbers) < _FEWEST_TO_FOLD:
        return [([number], names[number]) for number in numbers]
    shared = os.path.commonprefix([names[number] for number in numbers])  # noqa: RUF071 (these are not paths)
    stem = shared[: shared.rfind(" ") + 1]
    return [(numbers, stem + "{" + " / ".join(names[number].removeprefix(stem) for number in numbers) + "}")]
