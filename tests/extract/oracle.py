"""A stand-in for a model, which reads a few fixed phrases and answers from the prompt alone."""

import json
import re

from citegraph.extract.run import extract
from citegraph.ingest import IngestOptions, ingest

PHRASES = {"lives in": "lives_in", "works at": "works_at", "takes": "takes", "is allergic to": "allergic_to"}
_SENTENCE = re.compile(rf"([A-Z]\w+) ({'|'.join(PHRASES)}) (\w+)")


def proposal(subject, predicate, object, quote, **more):
    names = {"subject": subject, "subject_type": "Person", "object": object, "object_type": "Thing"}
    unset = {"negated": False, "valid_at": None, "invalid_at": None, "context": []}
    return {"quote": quote, "predicate": predicate, **names, **unset, **more}


def is_reading(request):
    return request.text.startswith("{")


def asked(request):
    return json.loads(request.text)


def verdicts(request, supports=lambda claim: True):
    claims = [claim for text in asked(request) for claim in text["claims"]]
    return {"verdicts": [{"id": claim["id"], "supported": supports(claim["claim"])} for claim in claims]}


def oracle(request):
    """`She` is the first word of the turn before."""
    if not is_reading(request):
        return verdicts(request)
    question = asked(request)
    she = question["earlier"][-1]["text"].split()[0] if "earlier" in question else "She"
    found = _SENTENCE.finditer(question["text"])
    return {"triples": [proposal(she if m[1] == "She" else m[1], PHRASES[m[2]], m[3], m[0]) for m in found]}


def proposing(*triples):
    return lambda request: {"triples": list(triples)} if is_reading(request) else verdicts(request)


def notes(count, **more):
    return [{"id": f"n{i}", "content": f"Person{i} lives in Town{i}.", **more} for i in range(count)]


def take_in(clinic, *records):
    ingest(clinic.store, IngestOptions([clinic.write(*records)]))


def run(clinic, *records, **options):
    """Ingest and extract, without the time that publishing takes."""
    if records:
        take_in(clinic, *records)
    return extract(clinic.store, **options)


def stored(clinic, query):
    with clinic.store.session() as session:
        return session.db.execute(query).fetchall()


def statuses(clinic):
    query = "SELECT id, coalesce(status, 'pending') FROM episodes LEFT JOIN extractions USING (episode_id)"
    return dict(stored(clinic, query))


def texts_read(server):
    return [asked(request)["text"] for request in server.requests if is_reading(request)]
