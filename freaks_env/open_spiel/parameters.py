"""A game's options as OpenSpiel's parameters.

Those have one fixed type each, and are only numbers, flags and text. So 0 or "" stands for None, ";" parts the items of
a list, and "|" the lists of a list of lists: a comma would end the parameter in a game string. What is
still unfit for one, such as a whole pack, is percent-encoded JSON.
"""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from freaks_env.core.game import AnyGame
from freaks_env.errors import OptionError

Parameters = dict[str, bool | int | float | str]

_ENCODED = "json:"
_STAND_INS_FOR_NONE: Parameters = {"integer": 0, "number": 0.0, "boolean": False}


def default_parameters(kind: type[AnyGame]) -> Parameters:
    """Every parameter that a game takes, with its default."""
    defaults: Parameters = {"content": "", "positions": ""}
    for name, schema in kind.options_type.model_json_schema()["properties"].items():
        if schema["default"] is None:
            defaults[name] = _STAND_INS_FOR_NONE.get(schema["anyOf"][0].get("type"), "")
        else:
            defaults[name] = _as_parameter(schema["default"])
    return defaults


def parameters_of(game: AnyGame) -> Parameters:
    """The options that differ from their defaults, with a user's pack and positions: all that loads the game again."""
    changed, spec = game.options.model_dump(mode="json", exclude_defaults=True), game.spec()
    data = {name: _encoded(spec[name]) for name in ("content", "positions") if spec.get(name)}
    return {name: _as_parameter(value) for name, value in changed.items()} | data


def options_of(kind: type[AnyGame], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `load_game` for the parameters that differ from their defaults."""
    defaults = default_parameters(kind)
    changed = {name: value for name, value in parameters.items() if value != defaults[name]}
    fields = kind.options_type.model_fields
    return {name: _as_option(name, value, fields.get(name)) for name, value in changed.items()}


def _encoded(data: object) -> str:
    return _ENCODED + quote(json.dumps(data, separators=(",", ":")), safe=":")


def _as_parameter(option: Any) -> Any:
    if not isinstance(option, list | str):
        return option
    return _encoded(option) if re.search(r"[,()=\n]", text := _as_text(option)) else text


def _as_text(option: Any) -> str:
    if not isinstance(option, list):
        return str(option)
    return ("|" if option and isinstance(option[0], list) else ";").join(map(_as_text, option))


def _as_option(name: str, parameter: Any, field: Any) -> Any:
    if isinstance(parameter, str) and parameter.startswith(_ENCODED):
        try:
            return json.loads(unquote(parameter.removeprefix(_ENCODED)))
        except (ValueError, RecursionError) as error:
            raise OptionError(f"{name}: what follows '{_ENCODED}' is not valid JSON: {error}") from None
    if field is None or not isinstance(parameter, str):
        return parameter
    if "|" in parameter:
        return [each.split(";") for each in parameter.split("|")]
    return parameter.split(";") if ";" in parameter or isinstance(field.default, tuple | list) else parameter
