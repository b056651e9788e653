"""The keys of a `[sources.NAME]` section that say how its files are read."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from citegraph.core.dates import DateOrder
from citegraph.core.records import Name, PredicateName, Strict, Tags

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
"""In a template, `{COLUMN}` stands for the row's value in that column."""


def _names_a_column(template: str) -> str:
    if not PLACEHOLDER.search(template):
        raise ValueError('must name a column in braces, such as "{PATIENT}"')
    return template


def _as_list(value: object) -> object:
    values = value if isinstance(value, list) else [value]
    return [str(one).lower() if isinstance(one, bool) else one for one in values]


Template = Annotated[Name, AfterValidator(_names_a_column)]
Condition = dict[Name, Annotated[list[str], BeforeValidator(_as_list)]]
"""Values by column. For `only_when` a row must have one of them in every column; for the others, in any."""


class TripleMapping(Strict):
    """A triple that each row gives, unless its object is empty there."""

    subject: Name | None = None
    """By default, whom the row is about."""
    subject_type: Name | None = None
    predicate: PredicateName
    object: Name
    object_type: Name | None = None
    split: Annotated[str, Field(min_length=1)] | None = None
    """What separates several objects in one cell."""
    valid_at: Template | None = None
    invalid_at: Template | None = None
    only_when: Condition = Field(default_factory=dict)
    skip_when: Condition = Field(default_factory=dict)
    negated_when: Condition = Field(default_factory=dict)
    ended_when: Condition = Field(default_factory=dict)
    """It held once: the triple ends at `invalid_at`, or is negated if the row has none."""

    @model_validator(mode="after")
    def _depends_on_the_row(self) -> Self:
        # Forgotten braces would make every patient allergic to "DESCRIPTION".
        if not (PLACEHOLDER.search(self.object) or self.only_when):
            raise ValueError('object must name a column in braces, such as "{DESCRIPTION}", or go with only_when')
        return self

    def columns(self) -> list[str]:
        named = _columns_in(self.subject, self.object, self.valid_at, self.invalid_at)
        return [*named, *self.only_when, *self.skip_when, *self.negated_when, *self.ended_when]


class TableMapping(Strict):
    """How the rows of one table become episodes."""

    file: Name | None = None
    """A pattern for the file's name. Without it, the mapping is for any table that has its columns."""
    sheet: Name | None = None
    id: Template | None = None
    occurred_at: Template | None = None
    content: Template | None = None
    """By default, a line for each cell."""
    speaker: Name | None = None
    speaker_id: dict[PredicateName, Template] = Field(default_factory=dict)
    about: Template | None = None
    about_id: dict[PredicateName, Template] = Field(default_factory=dict)
    thread: Template | None = None
    tags: Tags = Field(default_factory=dict)
    triples: list[TripleMapping] | None = None
    """Without any, the extractor reads the content."""

    @model_validator(mode="after")
    def _triples_have_subjects(self) -> Self:
        if not (self.about or self.about_id) and not all(triple.subject for triple in self.triples or ()):
            raise ValueError("a triple needs a subject, unless the table sets about or about_id")
        return self

    def columns(self) -> list[str]:
        named = _columns_in(self.id, self.occurred_at, self.content, self.speaker, self.about, self.thread)
        named += _columns_in(*self.speaker_id.values(), *self.about_id.values(), *self.tags.values())
        return list(dict.fromkeys(named + [column for triple in self.triples or () for column in triple.columns()]))


def _is_jmespath(expression: str) -> str:
    import jmespath

    try:
        jmespath.compile(expression)
    except ValueError:
        raise ValueError('not a JMESPath expression, such as "author.name"') from None
    return expression


Expression = Annotated[Name, AfterValidator(_is_jmespath)]


class ChatMapping(Strict):
    """How an app's JSON becomes turns."""

    name: Name
    when: Expression
    conversations: Expression = "[@]"
    # Of a conversation.
    thread: Expression | None = None
    members: Expression | None = None
    """A list if the chat is direct: the names of those in it, beside its speakers."""
    account: Expression | None = None
    """The id of its owner in `users.json`."""
    messages: Expression = "messages"
    # Of a message, which also has its conversation as `chat`, and the owner as `account`.
    content: Expression
    speaker: Expression | None = None
    speaker_id: dict[PredicateName, Expression] = Field(default_factory=dict)
    occurred_at: Expression | None = None
    id: Expression | None = None
    parent: Expression | None = None
    role: Expression | None = None
    quoted: Expression | None = None
    forwarded_from: Expression | None = None
    skip_when: Expression | None = None
    mojibake: bool = False
    """Whether each byte of UTF-8 was written as a character, as Meta does."""


class ReadingConfig(Strict):
    encoding: Name | None = None
    """For text that is not in UTF-8, UTF-16 or Windows-1252."""
    date_order: DateOrder | None = None
    date_format: Name | None = None
    """A `strptime` format, tried first on a table's dates."""
    tables: list[TableMapping] = Field(default_factory=list)
    # Left out when empty, so that a file which was read before this key existed keeps its digest.
    chats: list[ChatMapping] = Field(default_factory=list, exclude_if=lambda chats: not chats)

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError('not an encoding; examples are "cp1251", "shift_jis" and "iso-8859-2"') from None
        return name

    @field_validator("tables")
    @classmethod
    def _ids_differ(cls, tables: list[TableMapping]) -> list[TableMapping]:
        # An id is unique within its source, so row 1 of one table would replace row 1 of another.
        shapes = [PLACEHOLDER.sub("{}", table.id) for table in tables if table.id]
        if len(set(shapes)) < len(shapes):
            raise ValueError('two tables could give the same id; give each a prefix, such as id = "patient/{Id}"')
        return tables


def _columns_in(*templates: str | None) -> list[str]:
    return [column for template in templates if template for column in PLACEHOLDER.findall(template)]
