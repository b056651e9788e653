"""W3C PROV-O, as Turtle: a fact is derived from quotes, and each quote is quoted from an episode."""

from pathlib import Path, PurePath
from urllib.parse import quote

from rdflib import PROV, RDF, RDFS, Graph, Literal, Namespace, URIRef

from citegraph.core.database import Connection
from citegraph.export.contents import Export
from citegraph.query.batches import entity_batches
from citegraph.query.facts import PARENT_ROLES, Citation, Fact, select_facts
from citegraph.query.lookup import among

CG = Namespace("urn:citegraph:term:")
_FACTS_A_CHUNK = 500


def write_prov(db: Connection, export: Export, path: Path) -> None:
    """Turtle documents can be joined end to end, so the file is written in chunks."""
    with path.open("wb") as file:
        head = _Chunk()
        head.add_export(export)
        file.write(head.turtle())
        for entities in entity_batches(db, export.namespace):
            chunk = _Chunk()
            for entity in entities:
                chunk.describe(
                    _iri("entity", entity.entity_id), [CG.Entity], {RDFS.label: entity.name, CG.type: entity.type}
                )
            file.write(chunk.turtle())
            facts = select_facts(db, among("subject_id", [each.entity_id for each in entities]), {}, export.exported_at)
            for start in range(0, len(facts), _FACTS_A_CHUNK):
                chunk = _Chunk()
                for fact in facts[start : start + _FACTS_A_CHUNK]:
                    chunk.add_fact(fact)
                file.write(chunk.turtle())


class _Chunk:
    def __init__(self) -> None:
        self._graph = Graph(store="SimpleMemory", bind_namespaces="core")
        self._graph.bind("prov", PROV)
        self._graph.bind("cg", CG)

    def turtle(self) -> bytes:
        return self._graph.serialize(format="turtle", encoding="utf-8")

    def describe(self, node: URIRef, types: list[URIRef], properties: dict[URIRef, object]) -> URIRef:
        """Whatever is not an IRI becomes a literal, and None is left out."""
        for key, value in (*((RDF.type, each) for each in types), *properties.items()):
            if value is not None:
                self._graph.add((node, key, value if isinstance(value, URIRef) else Literal(value)))
        return node

    def add_export(self, export: Export) -> None:
        properties: dict[URIRef, object] = {
            CG.exportId: export.export_id,
            CG.namespace: export.namespace,
            PROV.generatedAtTime: export.exported_at,
        }
        self.describe(_iri("export", export.export_id), [PROV.Bundle], properties)

    def add_fact(self, fact: Fact) -> None:
        properties: dict[URIRef, object] = {
            RDFS.label: fact.statement,
            CG.subject: _iri("entity", fact.subject_id),
            CG.predicate: fact.predicate,
            CG.object: _iri("entity", fact.object_id),
            CG.negated: fact.negated,
            CG.status: fact.status,
            CG.validAt: fact.valid_at,
            CG.invalidAt: fact.invalid_at,
            CG.markedByErasure: fact.marked or None,
            PROV.generatedAtTime: fact.created_at,
            PROV.invalidatedAtTime: fact.expired_at if fact.status == "ended" else None,
        }
        node = self.describe(_iri("fact", fact.fact_id), [PROV.Entity, CG.Fact], properties)
        for number, citation in enumerate(fact.citations, 1):
            self._cite(node, _iri("citation", fact.fact_id, str(number)), citation)

    def _cite(self, fact: URIRef, link: URIRef, citation: Citation) -> None:
        """Only a parent is a derivation. What ends or disputes a fact influences it."""
        episode = self._episode(citation)
        span: dict[URIRef, object] = {
            PROV.value: citation.quote,
            PROV.wasQuotedFrom: episode,
            CG.start: citation.quote_start,
            CG.end: citation.quote_end,
            CG.place: citation.place,
        }
        span_id = _iri("quote", citation.episode_id, f"{citation.quote_start}-{citation.quote_end}")
        quoted = self.describe(span_id, [PROV.Entity, CG.Quote], span)
        role = self.describe(CG[citation.role], [PROV.Role], {})
        how: dict[URIRef, object] = {PROV.entity: quoted, PROV.hadRole: role, CG.reason: citation.reason}
        if citation.role in PARENT_ROLES:
            extraction = self._extraction(citation, episode) if citation.role == "supports" else None
            self.describe(link, [PROV.Derivation], {**how, PROV.hadActivity: extraction})
            self.describe(fact, [], {PROV.wasDerivedFrom: quoted, PROV.qualifiedDerivation: link})
            self.describe(fact, [], {PROV.wasDerivedFrom: episode})
        else:
            self.describe(link, [PROV.Influence, PROV.EntityInfluence], how)
            self.describe(fact, [], {PROV.wasInfluencedBy: quoted, PROV.qualifiedInfluence: link})
        for key, value in citation.tags.items():
            self.describe(link, [], {CG.tag: f"{key}={value}"})

    def _episode(self, citation: Citation) -> URIRef:
        source = self.describe(_iri("source", citation.source), [PROV.Agent, CG.Source], {RDFS.label: citation.source})
        properties: dict[URIRef, object] = {
            CG.id: citation.id,
            CG.occurredAt: citation.occurred_at,
            CG.speaker: citation.speaker,
            CG.file: citation.file and PurePath(citation.file).name,
            PROV.wasAttributedTo: source,
        }
        return self.describe(_iri("episode", citation.episode_id), [PROV.Entity, CG.Episode], properties)

    def _extraction(self, citation: Citation, episode: URIRef) -> URIRef:
        names = [name for name in (citation.extractor, citation.model, citation.prompt_version) if name]
        agent = self.describe(_iri("extractor", *names), [PROV.SoftwareAgent], {RDFS.label: " ".join(names)})
        activity = _iri("extraction", citation.episode_id)
        return self.describe(activity, [PROV.Activity], {PROV.used: episode, PROV.wasAssociatedWith: agent})


def _iri(*parts: str) -> URIRef:
    return URIRef("urn:citegraph:" + ":".join(quote(part, safe="") for part in parts))
