"""The tools that an agent may call. Each docstring is what the agent is told."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from citegraph.query.search import Over
from citegraph.serve import arguments as arg
from citegraph.serve.adding import Added, Adder
from citegraph.serve.briefs import CitedFact, Hits, Timeline, Verdict, Weights, Why, brief_weights
from citegraph.serve.following import Follower
from citegraph.serve.pin import Pin

_LONGEST_CONTENT = 100_000
_MOST_RESULTS = 100
_MOST_CITED_BY_WHY = 25

Limit = Annotated[int, Field(ge=1, le=_MOST_RESULTS, description="The most results.")]
Statuses = Annotated[list[arg.Status] | None, Field(description=arg.STATUSES_MEAN)]
Tags = Annotated[
    dict[arg.Text, arg.Text | bool | int] | None,
    Field(description='Only what has a parent with all these tags, such as {"verified": true}.'),
]


@dataclass(frozen=True)
class Tools:
    follower: Follower
    pin: Pin
    adder: Adder

    def search(
        self,
        query: arg.Words,
        over: Annotated[Over, Field(description="Episodes are the source texts themselves.")] = "facts",
        limit: Limit = 10,
        around: arg.Around = None,
        status: Statuses = None,
        predicate: arg.Predicate = None,
        tags: Tags = None,
        require: arg.Require = "any",
        at: arg.At = None,
        since: arg.Since = None,
        until: arg.Until = None,
        namespace: arg.InNamespace = None,
    ) -> Hits:
        """Find facts, entities or source passages, best first, each with its quotes, tags and status.

        A fact with `negated` true is a denial, such as "is not allergic to". Not everything said becomes a fact: if
        facts give no answer, search over episodes. Finding nothing doesn't show that something is not so. Use `check`
        before you act.
        """
        graph = self.follower.graph
        filters = {"status": status, "predicate": predicate, "tags": tags, "require": require, "around": around}
        with self.pin.reading(graph, namespace, predicate) as namespace:
            period = {"at": at, "since": since, "until": until}
            hits = graph.search(query, over, namespace, limit, known_at=None, denials=True, **filters, **period)
        return Hits.of(hits)

    def why(self, fact_id: arg.FactId, at: arg.At = None, namespace: arg.InNamespace = None) -> Why:
        """One fact's evidence: the quotes that support, end or dispute it, their tags, and its weight in search."""
        graph = self.follower.graph
        with self.pin.reading(graph, namespace) as namespace:
            fact = CitedFact.of(graph.why(fact_id, namespace=namespace, at=at), _MOST_CITED_BY_WHY)
            return Why(fact=fact, weights=brief_weights(graph.searcher.weights(fact_id, namespace=namespace)))

    def history(
        self,
        who: arg.Who,
        predicate: arg.Predicate = None,
        at: arg.At = None,
        limit: Limit = 25,
        namespace: arg.InNamespace = None,
    ) -> Timeline:
        """An entity's summary, and when each of its latest facts began, was disputed or ended, with the quotes."""
        graph = self.follower.graph
        with self.pin.reading(graph, namespace, predicate) as namespace:
            found = graph.history(who, predicate=predicate, namespace=namespace, at=at, limit=limit)
        return Timeline(
            entity_id=found.summary.entity.entity_id,
            name=found.summary.entity.name,
            summary=[each.sentence for each in found.summary.sentences],
            events=found.events,
            facts=[CitedFact.of(fact) for fact in found.facts],
            facts_left_out=found.facts_left_out,
        )

    def check(
        self,
        policy: arg.PolicyName,
        subject: arg.Who,
        object: arg.PolicyObject = None,
        at: arg.At = None,
        namespace: arg.InNamespace = None,
    ) -> Verdict:
        """Whether one of the operator's policies holds, fails or is unknown for someone. Call it before you act.

        Never read unknown, or an error, as fails: the evidence is incomplete, and a person should look.
        """
        graph = self.follower.graph
        with self.pin.reading(graph, namespace) as namespace:
            answer = graph.check(policy, subject, self.pin.as_object(graph, object), namespace=namespace, at=at)
        facts = sorted(answer.facts, key=lambda fact: (fact.fact_id not in answer.satisfied_by, fact.status == "ended"))
        shown = [CitedFact.of(fact) for fact in facts[:_MOST_RESULTS]]
        return Verdict(**vars(answer) | {"facts": shown, "facts_left_out": len(facts) - len(shown)})

    def neighbours(
        self,
        who: arg.Who,
        hops: arg.Hops = 1,
        limit: Limit = 25,
        status: Statuses = None,
        predicate: arg.Predicate = None,
        tags: Tags = None,
        require: arg.Require = "any",
        at: arg.At = None,
        namespace: arg.InNamespace = None,
    ) -> Hits:
        """The facts around an entity, nearest first. Each is an edge, with the ids of both its ends."""
        graph = self.follower.graph
        filters = {"status": status, "predicate": predicate, "tags": tags, "require": require, "at": at}
        with self.pin.reading(graph, namespace, predicate) as namespace:
            return Hits.of(graph.neighbours(who, known_at=None, namespace=namespace, hops=hops, limit=limit, **filters))

    def context(
        self,
        query: arg.Words,
        budget: arg.Budget = 1000,
        around: arg.Around = None,
        tags: Tags = None,
        require: arg.Require = "any",
        at: arg.At = None,
        namespace: arg.InNamespace = None,
    ) -> str:
        """The facts and passages that bear on a question, as one compact block with dates and numbered citations."""
        graph = self.follower.graph
        with self.pin.reading(graph, namespace) as namespace:
            return graph.context(
                query, budget, namespace=namespace, around=around, tags=tags, require=require, at=at
            ).text

    def add(
        self,
        content: Annotated[str, Field(max_length=_LONGEST_CONTENT, description="What was said, word for word.")],
        speaker: Annotated[arg.Text | None, Field(description="Who said it: the “I” of the content.")] = None,
        about: Annotated[arg.Text | None, Field(description="Whom it is about, if the content doesn't say.")] = None,
        thread: Annotated[arg.Text | None, Field(description="The same name for each turn of a conversation.")] = None,
        occurred_at: Annotated[arg.Text | None, Field(description="When it was said, if not just now.")] = None,
        namespace: arg.InNamespace = None,
    ) -> Added:
        """Remember some text. Facts are extracted from it, and cite it. The operator sets its source and tags."""
        return self.adder.add(
            content, self.pin.chosen(namespace), occurred_at, speaker=speaker, about=about, thread=thread
        )

    def feedback(self, fact_id: arg.FactId, useful: bool, namespace: arg.InNamespace = None) -> Weights:
        """Say whether a fact was useful. That moves its rank in search, never its status. Your last verdict counts."""
        graph = self.follower.graph
        with self.pin.reading(graph, namespace) as namespace:
            changes = graph.feedback(fact_id, useful, by=self.adder.source, namespace=namespace)
        return Weights(weight=round(1 + sum(each.change for each in changes), 4), changes=brief_weights(changes))
