"""The resources of a file, out of their bundles, each with its address and its version."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from citegraph.core.errors import CitegraphError
from citegraph.read.fhir.elements import Resource, has_modifier, time_in
from citegraph.read.file import File
from citegraph.read.guard import as_errors
from citegraph.read.interface import Problem
from citegraph.read.json_records import Record, json_records

KIND = "a FHIR R4 resource"
_RESTFUL = re.compile(r"(?P<base>.*/)?(?P<kind>[A-Z][A-Za-z]+)/(?P<id>[^/?]+)(/_history/[^/]*)?/?(\?.*)?")
_NUMBER = re.compile(r'(?:W/)?"?(\d{1,18})"?')


class Address(NamedTuple):
    base: str
    """The server, if it is known."""
    kind: str
    id: str

    @classmethod
    def of(cls, url: str) -> "Address":
        """The parts of `Patient/17`, `https://host/Patient/17/_history/2` or `urn:uuid:17`."""
        if parts := _RESTFUL.fullmatch(url):
            return cls(parts["base"] or "", parts["kind"], parts["id"])
        return cls("", "", url.rpartition("/")[2].removeprefix("urn:uuid:"))


@dataclass(frozen=True)
class Entry:
    resource: Resource
    address: Address
    url: str = ""
    updated_at: datetime | None = None
    version: int | None = None
    is_deleted: bool = False
    is_modified: bool = False

    def is_older_than(self, other: "Entry") -> bool:
        if self.updated_at and other.updated_at and self.updated_at != other.updated_at:
            return self.updated_at < other.updated_at
        return self.version is not None and other.version is not None and self.version < other.version


def entries(file: File) -> Iterator[Record | Problem]:
    """Records whose values are of the class `Entry`."""
    for record in json_records(file):
        if isinstance(record, Problem):
            yield record
        else:
            yield from _unpacked(Record(record.place, {"resource": record.value}), {}, {})


def _unpacked(record: Record, bundle: Resource, earlier: dict[Address, Entry]) -> Iterator[Record | Problem]:
    try:
        with as_errors(KIND):
            inner = record.value.get("resource") or {}
            if inner.get("resourceType") != "Bundle":
                yield Record(record.place, _entry(record.value, bundle, earlier))
                return
            inner = inner | {"implicitRules": inner.get("implicitRules") or bundle.get("implicitRules")}
            prefix = "" if record.place == "record 1" else f"{record.place}, "
            items = [Record(f"{prefix}entry {number}", item) for number, item in enumerate(inner.get("entry") or (), 1)]
            # A history has its newest version first, and of unnumbered versions the last one read stands.
            for item in reversed(items) if inner.get("type") == "history" else items:
                yield from _unpacked(item, inner, earlier)
    except CitegraphError as error:
        yield Problem(str(error), record.place)


def _entry(item: Resource, bundle: Resource, earlier: dict[Address, Entry]) -> Entry:
    request, response, url = item.get("request", {}), item.get("response", {}), item.get("fullUrl") or ""
    method, target = request.get("method"), Address.of(request.get("url", ""))
    resource = item.get("resource")
    status = str(response.get("status", ""))
    has_failed = status.startswith(("4", "5")) and not (method == "DELETE" and status.startswith("410"))
    if has_failed or (resource is None and method not in ("DELETE", "PATCH")):
        return Entry({}, Address("", "entries that failed or have no resource", ""))

    own, resource = Address.of(url), resource or {}
    if method == "PATCH" and resource.get("resourceType") in (None, "Binary", "Parameters"):
        raise CitegraphError("a PATCH can't be applied; export the resource as it now stands")
    if method == "DELETE":
        named = target if target.kind else own
        address = Address(own.base or target.base, named.kind or request["url"].partition("?")[0], named.id)
        address = address if named.kind else address._replace(id="")
    else:
        key = resource.get("id") or own.id or (target.id if method == "PUT" and target.kind else "")
        address = Address(own.base, str(resource["resourceType"]), Address.of(str(key)).id)
    meta = resource.get("meta", {})
    number = _NUMBER.fullmatch(str(meta.get("versionId") or response.get("etag")))
    entry = Entry(
        resource,
        address,
        url,
        time_in(resource, "meta.lastUpdated") or time_in(response, "lastModified"),
        int(number[1]) if number else None,
        is_deleted=method == "DELETE",
        is_modified=has_modifier(item) or bool(bundle.get("implicitRules")),
    )
    if entry.is_deleted:
        entry = _ordered_deletion(entry, earlier.get(address), bundle)
    earlier[address] = entry
    return entry


def _ordered_deletion(deletion: Entry, before: Entry | None, bundle: Resource) -> Entry:
    """A deletion often has no version. It follows the one before it, or else has happened by the bundle's time."""
    if before is None:
        made_at = time_in(bundle, "timestamp", "meta.lastUpdated") if deletion.version is None else None
        return replace(deletion, updated_at=deletion.updated_at or made_at)
    just_after = before.updated_at and before.updated_at + timedelta(microseconds=1)
    following = None if before.version is None else before.version + 1
    return replace(deletion, updated_at=deletion.updated_at or just_after, version=deletion.version or following)
