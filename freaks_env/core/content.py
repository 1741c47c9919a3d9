"""Content packs: a game's figures, board or deck, as a versioned TOML file."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from freaks_env.core.validation import Model, Name, Whole, key_of, validate
from freaks_env.errors import ContentError, FileFormatError
from freaks_env.files import check_extent, check_typed_version, expand_home, read_toml

PACK_VERSION = 1


class BasePack(Model):
    """What every content pack holds. A game's own `Pack` subclasses this, and bounds every number and list.

    Attributes:
        format_version: 1.
        game: The game's name, without a version.
        name: What the pack is called.
        credit: Who made the content, and where it came from.
    """

    format_version: Whole
    game: Annotated[Name, AfterValidator(key_of)]
    name: Name
    credit: str = ""


P = TypeVar("P", bound=BasePack)


def load_pack(model: type[P], game: str, content: object) -> P:
    """A validated pack, from a path or from the mapping that its file would hold."""
    if isinstance(content, model):
        return content
    if not isinstance(content, str | os.PathLike | Mapping):
        raise ContentError(f"content is the path of a pack, or its data as a mapping; got {content!r:.60}")
    source = source_of(content)
    try:
        path = expand_home(source)
        given: Mapping[str, Any] = content if isinstance(content, Mapping) else read_toml(path)
        check_extent(given, source, ContentError)
        header = {key_of(str(key)): value for key, value in given.items()}
        if "game" not in header:
            raise ContentError(f'{source}: has no game = "{game}" line, so it is not a pack for this game')
        if key_of(str(header["game"])) != game:
            raise ContentError(f'{source}: game is {header["game"]!r:.60}; this game needs game = "{game}"')
        check_typed_version(source, header.get("format_version"), PACK_VERSION)
    except FileFormatError as error:
        raise ContentError(str(error)) from None
    return validate(model, given, source, ContentError)


def source_of(content: object) -> str:
    """What messages call the pack."""
    return os.fsdecode(content) if isinstance(content, str | os.PathLike) else "the content pack"
