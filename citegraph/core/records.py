"""An episode as it comes in: one line of JSON Lines, or what a reader makes of a file."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from citegraph.core.dates import parse_time

DEFAULT = "default"
"""The source and the namespace of an episode that names none."""

REVIEW = "review"
"""The source reserved for a person's settling of a dispute."""

REDACTED = "[redacted]"
"""What stands in an episode where an erasure has cut words out."""


def _time(value: object, info: ValidationInfo) -> object:
    """The context of the validation, if there is one, is the order of day and month."""
    if isinstance(value, str):
        return parse_time(value, info.context) if value.strip() else None
    if value is None:
        return None
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, date):
        return parse_time(str(value))
    raise ValueError('a time must be text, such as "2026-03-01T09:00:00Z"')


def _blank_is_none(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _boolean_as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


@lru_cache(maxsize=1024)
def predicate_name(text: str) -> str:
    """`Lives in` and `LIVES_IN` both name `lives_in`; a second spelling would escape that predicate's rules."""
    return re.sub(r"[\s-]+", "_", text.strip()).lower()


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
OptionalName = Annotated[Name | None, BeforeValidator(_blank_is_none)]
OptionalTime = Annotated[datetime | None, BeforeValidator(_time)]
PredicateName = Annotated[Name, AfterValidator(predicate_name)]
Tags = dict[Name, Annotated[str, BeforeValidator(_boolean_as_text)]]


class Strict(BaseModel):
    """The base of every model at an edge: a misspelt key is an error, and errors never quote their input."""

    # With any length set, Pydantic also refuses half a surrogate pair, which no UTF-8 file can hold.
    # A command uses few of the models, so each is compiled on first use.
    model_config = ConfigDict(
        extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True, str_min_length=0, defer_build=True
    )


class SuppliedTriple(Strict):
    """A triple that the user or a mapping gives. Without a quote it cites the whole content."""

    subject: Name
    subject_type: OptionalName = None
    predicate: PredicateName
    object: Name
    object_type: OptionalName = None
    negated: bool = False
    valid_at: OptionalTime = None
    invalid_at: OptionalTime = None
    quote: str | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.valid_at and self.invalid_at and self.invalid_at < self.valid_at:
            raise ValueError("invalid_at is before valid_at")
        return self


class Section(Strict):
    """A stretch of content, from `start` to the next section, that a person can find: "page 2", "00:01:07"."""

    start: int
    label: str


class Participant(Strict):
    """Someone who took part in a record, beside its speaker and whom it is about."""

    role: Literal["to", "cc", "bcc", "owner", "member", "user"]
    name: OptionalName = None
    ids: dict[PredicateName, Name] | None = None

    @model_validator(mode="after")
    def _is_someone(self) -> Self:
        if not (self.name or self.ids):
            raise ValueError("a participant needs a name or ids")
        return self


class Episode(Strict):
    """One source record. With `triples`, even an empty list, no extractor runs."""

    content: Annotated[str, AfterValidator(_not_blank)]
    id: OptionalName = None
    source: OptionalName = None
    namespace: OptionalName = None
    occurred_at: OptionalTime = None
    speaker: OptionalName = None
    speaker_id: dict[PredicateName, Name] | None = None
    about: OptionalName = None
    about_id: dict[PredicateName, Name] | None = None
    participants: list[Participant] | None = None
    """No part of the record's identity: a copy that differs only here is the same episode."""
    thread: OptionalName = None
    tags: Tags | None = None
    triples: list[SuppliedTriple] | None = None
    revised_at: OptionalTime = None
    revision_number: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """The source's own order of a record's revisions, which then counts for more than their order of arrival."""
    place: str | None = None
    """Where the record stands in its file: "line 3", "row 12", "message 4"."""
    sections: list[Section] | None = None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.source and self.source.casefold() == REVIEW:
            raise ValueError(f"the source {REVIEW!r} is reserved for `citegraph settle`")
        for number, triple in enumerate(self.triples or (), 1):
            if triple.quote and triple.quote not in self.content:
                raise ValueError(f"the quote of triple {number} is not in the content")
        return self
