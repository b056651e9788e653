"""Many cases in one data folder, each in a namespace of its own, since a build is what a test costs."""

import json
import os

from citegraph.erase.requests import Request, file_request


def within(cases):
    """The records of all cases, from a mapping of namespace to records."""
    return [record | {"namespace": namespace} for namespace, records in cases.items() for record in records]


def erase_each(clinic, requests):
    """Serves a mapping of namespace to selectors in one batch, and returns the receipts in the same way."""
    for namespace, selectors in requests.items():
        file_request(clinic.store.folder, Request.of(namespace=namespace, operator=namespace, **selectors))
    clinic.build()
    return {receipt.operator: receipt for receipt in clinic.graph.receipts()}


def left(clinic, namespace):
    return {id for (id,) in clinic.sql("SELECT id FROM episodes WHERE namespace = ?", namespace)}


def note(id, content, **more):
    return {"id": id, "content": content, "triples": [], **more}


def hand_over(clinic, name, content):
    """Puts a file in the inbox, as if some time ago, so that the build need not wait for it to be whole."""
    path = clinic.data / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (0, 0))
    return path


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
