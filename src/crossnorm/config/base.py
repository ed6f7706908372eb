"""The types that every section of the config is made of."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, field_validator, model_validator
from pydantic_core import CoreSchema, core_schema

from crossnorm.errors import UserError, suggest
from crossnorm.resources import resource

T = TypeVar("T")
OPERATIONAL = "operational"
Operational = Annotated[T, OPERATIONAL]
"""A setting that changes how work is done but not its result, so an edit reruns nothing."""


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_default=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        defer_build=True,
    )
    shorthand: ClassVar[str | None] = None
    """The key that a plain string in place of these settings stands for."""

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: Any) -> dict[str, Any]:
        described = handler(schema)
        if cls.shorthand:
            handler.resolve_ref_schema(described)["type"] = ["object", "string"]
        return dict(described)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if cls.shorthand and isinstance(given, str | Path):
            return {cls.shorthand: str(given)}
        if not isinstance(given, Mapping):
            return given
        checked = dict(given)
        for key, value in given.items():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), cls.model_fields)}")
            annotation = cls.model_fields[key].annotation
            if isinstance(value, bool) and annotation in (int, float, int | None, float | None):
                raise ValueError(f"'{key}' needs a number, not {str(value).lower()}.")
            # An overlay drops an inherited entry by setting it to null.
            if get_origin(annotation) is dict and isinstance(value, Mapping):
                checked[key] = {name: item for name, item in value.items() if item is not None}
        return checked


class _Text(str):
    """A string whose class says what it names."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(
            cls, core_schema.str_schema(min_length=1)
        )


class ModelName(_Text):
    """The name of an entry of `models`."""


class DatasetName(_Text):
    """The name of an entry of `datasets`, or `built` for the dataset that the workflow builds."""


class File(_Text):
    """A path, or `bundled:`, `public:` or `hub:` followed by a name."""

    @property
    def scheme(self) -> str:
        """Where the file comes from: `bundled`, `public`, `hub`, or `local`."""
        scheme, colon, _ = self.partition(":")
        return scheme if colon and scheme in ("bundled", "public", "hub") else "local"

    @property
    def name(self) -> str:
        """What follows the scheme, less a public file's `?sha256=`."""
        name = str(self) if self.scheme == "local" else self.partition(":")[2]
        return name.partition("?")[0] if self.scheme == "public" else name

    @property
    def fetched(self) -> bool:
        """Whether a rule has to bring the file here."""
        return self.scheme in ("public", "hub")

    @property
    def path(self) -> Path:
        """Where a job reads the file."""
        match self.scheme:
            case "bundled":
                return resource(self.name)
            case "public":
                return Path("sources/public") / self.name
            case "hub":
                return Path("sources/hub") / (re.sub(r"[^\w.-]", "_", self.name) + ".parquet")
        return Path(os.path.expandvars(self)).expanduser()

    def text(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(f"{self} is not UTF-8 text. Save it as UTF-8.") from None


class Source(Settings):
    """A table. A plain string stands for `{file: ...}`."""

    shorthand = "file"

    file: File
    """A path, `bundled:NAME`, `public:NAME` or `hub:OWNER/NAME?config=..&split=..&revision=..`."""
    columns: dict[str, str] = {}
    """The file's own name for each column that it calls otherwise."""
    encoding: str = "utf-8"
    """The text encoding, such as `gb18030` or `cp1252`."""
    sheet: str | None = None
    """The worksheet of an xlsx file, or the member of a zip archive."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            codecs.lookup(name)
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Try utf-8, utf-16 or gb18030.") from None
        return name


def find(kind: type[T], value: Any, key: str = "") -> Iterator[tuple[str, T]]:
    """Every instance of `kind` inside some settings, with its dotted key."""
    if isinstance(value, kind):
        yield key, value
    elif isinstance(value, BaseModel | Mapping):
        for name, item in dict(value).items():
            yield from find(kind, item, f"{key}.{name}" if key else name)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from find(kind, item, f"{key}[{index}]")
