"""Pydantic models for what people type: forgiving about spelling, strict about meaning."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from freaks_env.errors import FreaksError, suggest

MAX_NAME_LENGTH = 60
_MAX_PROBLEMS_SHOWN = 3
_MAX_PROBLEM_LENGTH = 800


def tidy(text: str) -> str:
    """The text without stray, doubled or invisible spaces."""
    visible = text if text.isascii() else "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    return " ".join(unicodedata.normalize("NFC", visible).split())


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """What two spellings of one name share: case, spaces, hyphens and the kind of apostrophe do not count."""
    return re.sub(r"[\s_\-\u2010-\u2015]+", "_", tidy(name).casefold().replace("\u2019", "'"))


def index_of(name: str, names: Iterable[str], what: str) -> int:
    """Where a name stands among `names`, however it is spelt."""
    known = list(names)
    if name in known:
        return known.index(name)
    keys = [key_of(each) for each in known]
    if key_of(name) not in keys:
        raise ValueError(f"unknown {what} '{name}'; {suggest(name, known)}")
    return keys.index(key_of(name))


def require_distinct(names: Iterable[str], what: str) -> None:
    """Raises `ValueError` if two names are one but for their spelling. The message calls each a `what`."""
    seen = set()
    for name in names:
        if key_of(name) in seen:
            raise ValueError(f"{what} '{name}' is given twice")
        seen.add(key_of(name))


def one_of(choices: Iterable[str], what: str) -> AfterValidator:
    """For `Annotated[str, one_of(COLOURS, "colour")]`: takes any spelling of a choice, and keeps ours."""
    known = list(choices)
    return AfterValidator(lambda name: known[index_of(name, known, what)])


def _name(text: str) -> str:
    name = tidy(text)
    if not 1 <= len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise ValueError(f"a name has 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


_DOLLARS = re.compile(r"(?P<sign>-?)\$?(?P<late_sign>-?)(?P<digits>\d+|\d{1,3}([,_ ])\d{3}(?:\4\d{3})*)(?:\.00?)?")


def _dollars(value: Any) -> Any:
    if isinstance(value, float) and 0 < abs(value) < 1000:  # 250.000 is a thousands mark to some
        raise ValueError(f'{value} is ambiguous as a sum; write whole dollars, as 250000 or "$250,000"')
    if not isinstance(value, str):
        return _not_a_flag(value)
    match = _DOLLARS.fullmatch(re.sub(r"\$ ", "$", tidy(value).replace("\u2212", "-")))
    if match is None or (match["sign"] and match["late_sign"]):
        raise ValueError(f"'{value}' is not a clear sum; write whole dollars, as 1000000 or \"$1,000,000\"")
    return int(match["sign"] + match["late_sign"] + re.sub(r"\D", "", match["digits"]))


Name = Annotated[str, AfterValidator(_name)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Dollars = Annotated[int, BeforeValidator(_dollars)]


class Model(BaseModel):
    """Frozen. Keys and `Literal` words may be spelt in any case; an unknown key gets the nearest right one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if not (words_of := _literal_words(cls)) and given.keys() <= _field_names(cls):
            return given
        require_distinct(map(str, given), "the key")
        respelt = {}
        for key, value in given.items():
            if key_of(str(key)) not in _field_names(cls):
                raise ValueError(f"unknown name '{key}'; {suggest(key, cls.model_fields)}")
            if isinstance(value, str):
                value = words_of.get(key_of(str(key)), {}).get(key_of(value), value)
            respelt[key_of(str(key))] = value
        return respelt


@cache
def _field_names(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(model.model_fields)


@cache
def _literal_words(model: type[BaseModel]) -> dict[str, dict[str, str]]:
    """For each field that is one of some words, or may be, those words by their keys."""
    found = {}
    for name, field in model.model_fields.items():
        kinds = [kind for kind in (field.annotation, *get_args(field.annotation)) if get_origin(kind) is Literal]
        if words := [word for kind in kinds for word in get_args(kind) if isinstance(word, str)]:
            found[name] = {key_of(word): word for word in words}
    return found


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], given: Any, source: object, error: type[FreaksError]) -> M:
    """The validated model, or one line that names the source, each bad entry and the cause."""
    try:
        return model.model_validate(given)
    except ValidationError as failure:
        shown = [_shortened(_describe(problem, given)) for problem in failure.errors()[:_MAX_PROBLEMS_SHOWN]]
        if failure.error_count() > len(shown):
            shown.append(f"and {failure.error_count() - len(shown):,} more")
        raise error(f"{source}: " + " | ".join(shown)) from None
    except UnicodeEncodeError as failure:  # pydantic cannot hold a message that quotes a lone surrogate
        raise error(f"{source}: {failure.object.encode(errors='backslashreplace').decode()}") from None


def _shortened(text: str) -> str:
    half = _MAX_PROBLEM_LENGTH // 2
    return text if len(text) <= _MAX_PROBLEM_LENGTH else f"{text[:half]} ... {text[-half:]}"


def _describe(problem: Mapping[str, Any], given: Any) -> str:
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        cause = "is missing"
    elif problem["type"] != "value_error" and isinstance(problem["input"], str | int | float):
        cause += f" (got {repr(problem['input'])[:60]})"
    entry = _entry(problem["loc"], given)
    return f"{entry}: {cause}" if entry else cause


def _entry(location: Iterable[int | str], given: Any) -> str:
    """A path such as `figures #3 (Mud Mummy), dial #2`, counting from 1 as people do."""
    words = ""
    for step in location:
        given = _child(given, step)
        if isinstance(step, int):
            name = _child(given, "name")
            words += f" #{step + 1}" + (f" ({tidy(name)[:MAX_NAME_LENGTH]})" if isinstance(name, str) else "")
        elif "[" not in step:  # pydantic's label for one arm of a union
            words += f", {step}"
    return words.removeprefix(", ").strip()


def _child(parent: Any, step: int | str) -> Any:
    if isinstance(parent, Mapping):
        return next((value for key, value in parent.items() if key_of(str(key)) == key_of(str(step))), None)
    if isinstance(parent, list | tuple) and isinstance(step, int) and step < len(parent):
        return parent[step]
    return None
