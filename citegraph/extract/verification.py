"""Asking a model whether each quote says what its triple says. Of its reply, only a yes or a no is kept."""

from collections.abc import Sequence
from itertools import count
from typing import Protocol

from pydantic import BaseModel

from citegraph.core.config import Config
from citegraph.extract.backlog import Job
from citegraph.extract.interface import Candidate
from citegraph.extract.prompt import as_json, describe
from citegraph.extract.reflection import Findings, Rejection, is_blanket_denial
from citegraph.extract.spans import Span
from citegraph.models.errors import EpisodeError


class _Verdict(BaseModel):
    id: int
    supported: bool


class Verdicts(BaseModel):
    verdicts: list[_Verdict]


class Draft(Protocol):
    job: Job
    span: Span
    findings: Findings


def question(config: Config, drafts: Sequence[Draft]) -> str:
    """Each piece is shown whole, since a quote may leave out the "if" or the "my aunt" before it."""
    ids = count(1)
    texts = []
    for draft in drafts:
        triples = draft.findings.triples
        cited = {episode_id for triple in triples for episode_id in triple.context_ids}
        context = [turn for turn in draft.job.context if turn.episode_id in cited]
        claims = [{"id": next(ids), "claim": _claim(config, triple), "quote": triple.quote} for triple in triples]
        texts.append(describe(draft.job.episode, context, draft.span) | {"claims": claims})
    return as_json(texts)


def judged(reply: Verdicts, drafts: Sequence[Draft]) -> list[Findings]:
    """The drafts' findings, with what is unsupported moved to their rejections."""
    given = {verdict.id for verdict in reply.verdicts}
    unsupported = {verdict.id for verdict in reply.verdicts if not verdict.supported}
    ids = count(1)
    results = []
    for draft in drafts:
        findings = Findings(rejections=list(draft.findings.rejections), verified=True)
        for triple in draft.findings.triples:
            if (claim_id := next(ids)) not in given:
                raise EpisodeError("the model left a triple without a verdict")
            if claim_id in unsupported:
                findings.rejections.append(Rejection(triple, "the model judged that the quote does not say this"))
            else:
                findings.triples.append(triple)
        results.append(findings)
    return results


def _claim(config: Config, triple: Candidate) -> str:
    entry = config.predicates.get(triple.predicate)
    phrase = entry and (entry.negated_phrase if triple.negated else entry.phrase)
    phrase = phrase or "not " * triple.negated + triple.predicate.replace("_", " ")
    dates = {"from": triple.valid_at, "until": triple.invalid_at}
    when = "".join(f" {word} {date.date()}" for word, date in dates.items() if date)
    value = "anything" if is_blanket_denial(triple, entry) else triple.object
    return f"{triple.subject} {phrase} {value}{when}"
