"""What a reference points to: in its own resource, in its file, or in another file of a bulk export."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from urllib.parse import unquote

from citegraph.core.errors import CitegraphError
from citegraph.read.fhir.elements import Resource, has_modifier
from citegraph.read.fhir.entries import Address, Entry
from citegraph.read.fhir.patients import PATIENT_ID, Patient, numbers, patient_of

_TARGETS = ("Patient", "Medication")
_TARGET_ELEMENTS = ("name", "identifier", "code", "status")


class Index:
    """The latest version of each resource, with what a reference needs of it. `export` gives the wider index."""

    def __init__(self, entries: Iterable[Entry], export: Callable[[], "Index | None"] = lambda: None) -> None:
        self.export = export
        self._by_id: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
        self._by_alias: dict[tuple[str, str], dict[Address, Entry]] = defaultdict(dict)
        self._kinds: dict[str, str] = {}
        for entry in entries:
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        base, kind, key = entry.address
        elements = _TARGET_ELEMENTS if kind in _TARGETS else ()
        entry = replace(entry, resource={name: entry.resource[name] for name in elements if name in entry.resource})
        if entry.url:
            self._kinds[entry.url] = kind
        known = self.latest(entry.address)
        # What refers to a deleted patient is still theirs.
        if (known and entry.is_older_than(known)) or (elements and entry.is_deleted):
            return
        if key:
            self._by_id[kind, key][base] = entry
        for alias in _aliases(entry) if elements else ():
            self._by_alias[kind, alias][entry.address] = entry

    def latest(self, address: Address) -> Entry | None:
        return self._by_id.get((address.kind, address.id), {}).get(address.base)

    def own_id(self, address: Address) -> str:
        """With its server, where the file has that id from several."""
        servers = self._by_id.get((address.kind, address.id), {}).keys() - {""}
        return _whole(address) if len(servers) > 1 else address.id

    def find(self, kind: str, reference: Resource, origin: Entry) -> Entry | None:
        literal = reference.get("reference") or ""
        if literal.startswith("#"):
            inner = (one for one in origin.resource.get("contained", ()) if f"#{one.get('id')}" == literal)
            # The id of a contained resource means nothing outside its container.
            found = (Entry(one, Address("", one["resourceType"], ""), is_modified=has_modifier(one)) for one in inner)
            return next(found, None)
        token = _token(_identifier(reference) or {})
        named = self._by_alias.get((kind, literal), {}).values() or self._at(kind, _address(reference), origin)
        matches = list(named or self._by_alias.get((kind, token), {}).values())
        if len(matches) > 1:
            raise CitegraphError(f"its reference fits more than one {kind}")
        if matches:
            return matches[0]
        return export.find(kind, reference, origin) if (export := self.export()) else None

    def _at(self, kind: str, address: Address, origin: Entry) -> list[Entry]:
        """A relative reference is to the server of the resource that makes it."""
        servers, base = self._by_id.get((kind, address.id), {}), address.base or origin.address.base
        return [servers[one] for one in (base, "") if one in servers][:1] if base else list(servers.values())

    def patient(self, reference: Resource, origin: Entry) -> Patient | None:
        """None if the reference is to a group, a device, a relative or the like."""
        literal, address = reference.get("reference") or "", _address(reference)
        stated = reference.get("type", "").rpartition("/")[2]
        if (address.kind or self._kinds.get(literal) or stated or "Patient") != "Patient":
            return None
        if found := self.find("Patient", reference, origin):
            return patient_of(found.resource, self.own_id(found.address)) if found.address.kind == "Patient" else None
        identifiers = self._identifiers(reference, origin)
        if not (name := reference.get("display") or next(iter(identifiers.values()), None)):
            raise CitegraphError("does not say which patient it is about")
        return Patient(name, identifiers)

    def _identifiers(self, reference: Resource, origin: Entry) -> dict[str, str]:
        """Of a patient who is not here. They join the patient's own record whenever that comes."""
        address, identifier = _address(reference), _identifier(reference)
        identifiers = {}
        if address.id:
            address = address._replace(base=address.base or origin.address.base, kind="Patient")
            is_anothers = ("Patient", address.id) in self._by_id
            identifiers[PATIENT_ID] = _whole(address) if is_anothers else address.id
        if identifier and (value := identifier.get("value")):
            identifiers |= numbers([identifier]) or ({} if identifiers else {"has_mrn": str(value)})
            # The same number in another system is another patient's.
            if any(index and ("Patient", f"|{value}") in index._by_alias for index in (self, self.export())):
                identifiers.pop("has_mrn", None)
        return identifiers


def _aliases(entry: Entry) -> Iterator[str]:
    if entry.url:
        yield entry.url
    for identifier in entry.resource.get("identifier", ()):
        if isinstance(identifier, dict) and identifier.get("value"):
            yield _token(identifier)
            yield f"|{identifier['value']}"


def _token(identifier: Resource) -> str:
    return f"{identifier.get('system') or ''}|{identifier.get('value') or ''}"


def _whole(address: Address) -> str:
    return f"{address.base}{address.kind}/{address.id}" if address.base else address.id


def _search(reference: Resource) -> dict[str, str]:
    """The parameters of a conditional reference, such as `Patient?identifier=system|17`."""
    query = (reference.get("reference") or "").partition("?")[2]
    return {name: unquote(value) for name, _, value in (pair.partition("=") for pair in query.split("&"))}


def _address(reference: Resource) -> Address:
    path, is_search, _ = (reference.get("reference") or "").partition("?")
    if is_search:
        base, slash, kind = path.rpartition("/")
        return Address(base + slash, kind, _search(reference).get("_id", ""))
    return Address.of("" if path.startswith("#") else path)


def _identifier(reference: Resource) -> Resource | None:
    if token := _search(reference).get("identifier"):
        system, _, value = token.rpartition("|")
        return {"system": system, "value": value}
    return reference.get("identifier")
