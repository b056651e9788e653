"""The queue: one JSON file in `requests/` for each erasure that has been asked for and not yet served."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.login import login_name
from citegraph.core.records import Name, OptionalTime, Strict
from citegraph.core.validation import explain
from citegraph.store.files import write_atomically
from citegraph.store.folder import DataFolder
from citegraph.store.manifest import Manifest

_SELECTORS = ("episodes", "subject", "fact", "source", "namespace", "file", "before", "all", "expired")
_REASON_SUFFIX = ".refused"
_OUR_PREFIX = "citegraph-"
_CONFIRMED_SUFFIX = "-confirmed"


class Request(Strict):
    """Selectors narrow each other. An empty one is an error, since ignoring it would widen the erasure."""

    episodes: list[Name] = Field(default_factory=list)
    subject: Name | None = None
    fact: Name | None = None
    source: Name | None = None
    namespace: Name | None = None
    file: Name | None = None
    before: OptionalTime = None
    all: bool = False
    expired: bool = False
    retract: bool = False
    reference: Name | None = None
    operator: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_empty_selector(cls, given: Any) -> Any:
        if isinstance(given, dict):
            if isinstance(given.get("before"), str) and not given["before"].strip():
                raise ValueError("before: must not be empty")
            if given.get("episodes") == []:
                raise ValueError("episodes: must not be empty")
        return given

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.selectors:
            raise ValueError("say what to erase: episodes, subject, fact, source, namespace, file, before or all")
        if self.subject and self.fact:
            raise ValueError("fact: can't be combined with subject, since a fact has one already")
        if self.expired and (len(self.selectors) > 1 or self.retract):
            raise ValueError("expired: takes all that is past its retention, so it goes with no other selector")
        if self.subject and not all(re.search(r"[^\W_]", side) for side in self.subject.split("=", 1)):
            raise ValueError("subject: must be a name, an entity id, or an identifier with its value (has_mrn=17)")
        return self

    @property
    def selectors(self) -> list[str]:
        return [name for name in _SELECTORS if getattr(self, name)]

    @classmethod
    def of(cls, **fields: Any) -> Self:
        try:
            return cls.model_validate({name: value for name, value in fields.items() if value is not None})
        except ValidationError as error:
            raise CitegraphError(explain(error, cls)) from None

    @classmethod
    def by_this_user(cls, *, operator: str | None = None, **fields: Any) -> Self:
        return cls.of(operator=operator or login_name(), **fields)


@dataclass(frozen=True)
class Queued:
    request_id: str
    path: Path
    filed_at: datetime
    request: Request | None
    refusal: str | None
    """Why it can't be served as it stands. It waits for someone to mend or cancel it."""

    @property
    def is_confirmed(self) -> bool:
        """It comes from `citegraph erase` or `Graph.erase`, whose caller can preview it and is given its receipt."""
        return self.path.stem == _OUR_PREFIX + self.request_id + _CONFIRMED_SUFFIX

    @property
    def is_to_be_tried(self) -> bool:
        """A refused request waits until it is edited: once one namesake has gone, it would fit the other."""
        if self.request is None:
            return False
        return not self.refusal or reason_path(self.path).stat().st_mtime < self.filed_at.timestamp()


def file_request(folder: DataFolder, request: Request, *, confirmed: bool = False) -> str:
    """Queue a request and return its id, which its receipt will carry. It takes no lock."""
    folder.require_store()
    folder.create()
    request_id = secrets.token_hex(6)
    content = request.model_dump_json(exclude_defaults=True).encode()
    name = f"{_OUR_PREFIX}{request_id}{_CONFIRMED_SUFFIX * confirmed}.json"
    write_atomically(folder.requests / name, content, folder.requests)
    return request_id


def queued_requests(folder: DataFolder) -> list[Queued]:
    queue = []
    for path in folder.requests.glob("[!.]*.[jJ][sS][oO][nN]"):
        try:
            content, filed_at = path.read_bytes(), datetime.fromtimestamp(path.stat().st_mtime, UTC)
            request_id = _request_id(folder, path, content)
        except FileNotFoundError:
            continue  # Served just now.
        reason = reason_path(path)
        try:
            request = Request.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
            refusal = reason.read_text("utf-8") if reason.exists() else None
        except ValidationError as error:
            request, refusal = None, explain(error, Request)
        queue.append(Queued(request_id, path, filed_at, request, refusal))
    return sorted(queue, key=lambda queued: (queued.filed_at, queued.path))


def cancel(folder: DataFolder, request_id: str) -> None:
    queue = {queued.request_id: queued for queued in queued_requests(folder)}
    if request_id not in queue:
        raise unknown("request", request_id, queue)
    reason_path(queue[request_id].path).unlink(missing_ok=True)
    queue[request_id].path.unlink(missing_ok=True)


def reason_path(request: Path) -> Path:
    return request.with_name(request.name + _REASON_SUFFIX)


def _request_id(folder: DataFolder, path: Path, content: bytes) -> str:
    """Another system's file may be named after a person, and a receipt's id must not let a guess be tested."""
    if ours := re.fullmatch(_OUR_PREFIX + "([0-9a-f]{12})", path.stem.removesuffix(_CONFIRMED_SUFFIX)):
        return ours[1]
    key = Manifest.load(folder.manifest).key if folder.manifest.exists() else ""
    return hashlib.sha256(repr((key, path.name, path.stat().st_mtime_ns, content)).encode()).hexdigest()[:12]
