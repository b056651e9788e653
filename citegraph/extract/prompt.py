"""What a model is asked about one piece of an episode, and reading its reply."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime, time
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue, create_model, model_validator

from citegraph.core.config import Config
from citegraph.core.config.ontology import VALUE, Predicate, built_in
from citegraph.core.dates import parse_time
from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.spans import Span

VERIFICATION = Path(__file__).with_name("verification_prompt.txt").read_text("utf-8")
_LEAD_IN_CHARACTERS = 300
_NO_DATE = ("", "null", "none", "unknown", "n/a", "present", "ongoing")


class _Triple(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    # The quote comes first, so that a model finds its evidence before it makes its claim.
    quote: str
    subject: str
    subject_type: str = ""
    predicate: str
    object: str
    object_type: str = ""
    negated: bool = False
    valid_at: str | None = None
    invalid_at: str | None = None
    context: list[int] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, given: JsonValue) -> JsonValue:
        """The schema requires every field, but not every server enforces it. Verification checks the polarity."""
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Triples(BaseModel):
    triples: list[_Triple]


class Prompt:
    def __init__(self, config: Config) -> None:
        closed = "one of those below; skip a fact that fits none"
        coined = "one of those below if it fits, else a short snake_case verb of your own"
        self.system = Template(Path(__file__).with_name("extraction_prompt.txt").read_text("utf-8")).substitute(
            predicate_rule=coined if config.extraction.coin_predicates else closed,
            types=_types(config),
            predicates="; ".join(_predicate(name, entry) for name, entry in config.predicates.items()),
        )
        self.reply = Triples if config.extraction.coin_predicates else _limited_to(tuple(config.predicates))
        self.version = hashlib.sha256((self.system + VERIFICATION).encode()).hexdigest()[:8]


@cache
def _limited_to(predicates: tuple[str, ...]) -> type[Triples]:
    """A small model ignores the prompt's list, so the schema holds it too. With "other", no wrong one is forced."""
    listed = Field(json_schema_extra={"enum": [*predicates, "other"]})
    triple: Any = create_model("Triple", __base__=_Triple, predicate=(str, listed))
    return create_model("Triples", __base__=Triples, triples=(list[triple], ...))


def _types(config: Config) -> str:
    """The built-in types are plain words, so only a user's descriptions are worth their tokens."""
    usual = {name: entry.get("description") for name, entry in built_in()["types"].items()}
    return ", ".join(
        name if entry.description == usual.get(name) else _described(name, entry.description)
        for name, entry in config.types.items()
        if name != VALUE
    )


def _predicate(name: str, entry: Predicate) -> str:
    blanket = [f'object "{word}" if the denial names none' for word in entry.blanket_objects[:1]]
    said = [f"also said as {', '.join(map(as_json, entry.phrases))}"] if entry.phrases else []
    return _described(name, "; ".join(filter(None, [entry.description, *said, *blanket])))


def _described(name: str, description: str) -> str:
    return f"{name} ({description})" if description else name


def as_json(value: object) -> str:
    """JSON keeps a text from posing as another field, and leaves every script as it is."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def describe(episode: Passage, context: Sequence[Passage], piece: Span) -> dict[str, Any]:
    """One piece of an episode, with what is needed to read it."""
    earlier = [
        _present(turn=number, speaker=turn.speaker, about=turn.about, text=turn.content)
        for number, turn in enumerate(context, 1)
    ]
    return _present(
        earlier=earlier,
        date=episode.occurred_at and f"{episode.occurred_at:%A} {episode.occurred_at.date()}",
        speaker=episode.speaker,
        about=episode.about,
        before=_lead_in(episode.content[: piece[0]]),
        text=episode.content[piece[0] : piece[1]],
    )


def _present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _lead_in(before: str) -> str:
    """A document's opening says whom it is about, and the last words may hold a heading or a pronoun's name."""
    if len(before) <= 2 * _LEAD_IN_CHARACTERS:
        return before.strip()
    return f"{before[:_LEAD_IN_CHARACTERS]} … {before[-_LEAD_IN_CHARACTERS:]}"


def candidates(reply: Triples, episode: Passage, context: Sequence[Passage]) -> list[Candidate]:
    """Each once. A small model repeats itself, and then gives one verdict for both."""
    return list(dict.fromkeys(_candidate(triple, episode, context) for triple in reply.triples))


def _candidate(triple: _Triple, episode: Passage, context: Sequence[Passage]) -> Candidate:
    said = episode.occurred_at
    start, end = _date(triple.valid_at), _date(triple.invalid_at)
    unreadable_end = end is None and (triple.invalid_at or "").strip().lower() not in _NO_DATE
    today = said and datetime.combine(said.date(), time(), UTC)
    if triple.negated and end and not start and today and end <= today:
        start, end = end, None  # "Quit in March": it is the job that ends then, and the negation that starts.
    if start == today and not end:
        start = None  # Midnight would put this afternoon's withdrawal before this morning's consent.
    return Candidate(
        subject=_named(triple.subject, episode),
        subject_type=triple.subject_type,
        predicate=triple.predicate,
        object=_named(triple.object, episode),
        object_type=triple.object_type,
        quote=triple.quote,
        negated=triple.negated,
        valid_at=start,
        invalid_at=end,
        context_ids=tuple(turn.episode_id for number, turn in enumerate(context, 1) if number in triple.context),
        unreadable_end=unreadable_end,
    )


def _named(name: str, episode: Passage) -> str:
    speaker, about = episode.speaker, episode.about
    known = {"i": speaker, "me": speaker, "speaker": speaker, "patient": about}
    return known.get(name.strip().lower().removeprefix("the ")) or name


def _date(text: str | None) -> datetime | None:
    try:
        return parse_time(text).astimezone(UTC) if text else None
    except (ValueError, OverflowError):
        return None
