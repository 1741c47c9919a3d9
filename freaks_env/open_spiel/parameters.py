"""A game's options as OpenSpiel's parameters.

Those have one fixed type each, and are only numbers, flags and text. So 0 or "" stands for None, ";" parts the items of
a list, and "|" the lists of a list of lists: a comma would end the parameter in a game string.
"""

from collections.abc import Mapping
from typing import Any

from freaks_env.core.game import AnyGame

Parameters = dict[str, bool | int | float | str]

UNSEEDED = -1  # as in OpenSpiel's own games
_STAND_INS_FOR_NONE: Parameters = {"integer": 0, "number": 0.0, "boolean": False}


def default_parameters(kind: type[AnyGame]) -> Parameters:
    """Every parameter that a game takes, with its default."""
    defaults: Parameters = {"content": "", "rng_seed": UNSEEDED}
    for name, schema in kind.options_type.model_json_schema()["properties"].items():
        if schema["default"] is None:
            defaults[name] = _STAND_INS_FOR_NONE.get(schema["anyOf"][0].get("type"), "")
        else:
            defaults[name] = _as_parameter(schema["default"])
    return defaults


def parameters_of(game: AnyGame) -> Parameters:
    """The options that differ from their defaults. A user's pack goes by its name, since its path is not kept."""
    changed = game.options.model_dump(mode="json", exclude_defaults=True)
    pack = {} if game.spec()["content"] is None else {"content": f"<{game.pack.name}>"}
    return {name: _as_parameter(value) for name, value in (changed | pack).items()}


def options_of(kind: type[AnyGame], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `load_game` for the parameters that differ from their defaults."""
    defaults = default_parameters(kind)
    changed = {name: value for name, value in parameters.items() if value != defaults[name] and name != "rng_seed"}
    fields = kind.options_type.model_fields
    return {
        name: _as_option(value, fields[name].default) if name in fields else value for name, value in changed.items()
    }


def _as_parameter(option: Any) -> Any:
    if not isinstance(option, list):
        return option
    separator = "|" if option and isinstance(option[0], list) else ";"
    return separator.join(str(_as_parameter(each)) for each in option)


def _as_option(parameter: Any, default: Any) -> Any:
    if not isinstance(parameter, str):
        return parameter
    if "|" in parameter:
        return [each.split(";") for each in parameter.split("|")]
    return parameter.split(";") if ";" in parameter or isinstance(default, tuple | list) else parameter
