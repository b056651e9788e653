"""The tools that an agent may call. Each docstring is what the agent is told."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from pydantic import Field

from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.erase.receipt import Receipt
from citegraph.query.lookup import Pinned
from citegraph.query.overview import Overview
from citegraph.query.search import Over
from citegraph.query.threads import Appearances, Thread
from citegraph.serve import arguments as arg
from citegraph.serve.adding import Added, Adder
from citegraph.serve.briefs import CitedFact, Facts, Hits, Timeline, Verdict, Weights, Why, brief_weights
from citegraph.serve.following import Follower

_LONGEST_CONTENT = 100_000
_MOST_RESULTS = 100
_MOST_CITED_BY_WHY = 25

Limit = Annotated[int, Field(ge=1, le=_MOST_RESULTS, description="The most results.")]
Tags = Annotated[
    dict[arg.Text, arg.Text | bool | int] | None,
    Field(description='Only what has a parent with all these tags, such as {"verified": true}.'),
]
_FILTERS = {
    "status": (Annotated[list[arg.Status] | None, Field(description=arg.STATUSES_MEAN)], None),
    "predicate": (arg.Predicate, None),
    "tags": (Tags, None),
    "require": (arg.Require, "any"),
    "at": (arg.At, None),
    "since": (arg.Since, None),
    "until": (arg.Until, None),
}
_Tool = TypeVar("_Tool", bound=Callable[..., Any])


def _filtered(tool: _Tool) -> _Tool:
    """Spells out `**filters` in the signature, from which the SDK makes the tool's schema."""
    signature = inspect.signature(tool)
    *own, rest = signature.parameters.values()
    filters = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, annotation=annotation, default=default)
        for name, (annotation, default) in _FILTERS.items()
    ]
    tool.__dict__["__signature__"] = signature.replace(parameters=[*own, *filters])
    return tool


@dataclass(frozen=True)
class Tools:
    follower: Follower
    pin: str | None
    """The only namespace that the agent may reach or learn of."""
    adder: Adder

    @_filtered
    def search(
        self,
        query: arg.Words,
        over: Annotated[Over, Field(description="Episodes are the source texts themselves.")] = "facts",
        limit: Limit = 10,
        around: arg.Around = None,
        namespace: arg.InNamespace = None,
        **filters: Any,
    ) -> Hits:
        """Find facts, entities or source passages, best first, each with its quotes, tags and status.

        A fact with `negated` true is a denial, such as "is not allergic to". Not everything said becomes a fact: if
        facts give no answer, search over episodes. Finding nothing doesn't show that something is not so. Use `check`
        before you act.
        """
        graph, namespace = self.follower.graph, self._within(namespace)
        return Hits.of(graph.search(query, over, namespace, limit, around=around, denials=True, **filters))

    @_filtered
    def facts(self, who: arg.Who, limit: Limit = 50, namespace: arg.InNamespace = None, **filters: Any) -> Facts:
        """List what is known of someone or something: the facts that they are in, each with its status and quotes.

        With no `status` or `at`, that includes denials and what has ended. If `facts_left_out` is not 0, narrow it.
        """
        found = self.follower.graph.profile(who, namespace=self._within(namespace), limit=limit, **filters)
        return Facts(facts=[CitedFact.of(fact) for fact in found.facts], facts_left_out=found.facts_left_out)

    def why(self, fact_id: arg.FactId, at: arg.At = None, namespace: arg.InNamespace = None) -> Why:
        """One fact with the quotes that support, end or dispute it, its rivals, its policies and its weights."""
        why = self.follower.graph.why(fact_id, namespace=self._within(namespace), at=at)
        return Why.of(replace(why, weights=brief_weights(why.weights)), _MOST_CITED_BY_WHY)

    def history(
        self,
        who: arg.Who,
        predicate: arg.Predicate = None,
        at: arg.At = None,
        limit: Limit = 25,
        namespace: arg.InNamespace = None,
    ) -> Timeline:
        """An entity's summary, and when each of its latest facts began, was disputed or ended, with the quotes."""
        graph, namespace = self.follower.graph, self._within(namespace)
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
        answer = self.follower.graph.check(policy, subject, object, namespace=self._within(namespace), at=at)
        facts = sorted(answer.facts, key=lambda fact: (fact.fact_id not in answer.satisfied_by, fact.status == "ended"))
        shown = [CitedFact.of(fact) for fact in facts[:_MOST_RESULTS]]
        return Verdict(**vars(answer) | {"facts": shown, "facts_left_out": len(facts) - len(shown)})

    @_filtered
    def neighbours(
        self, who: arg.Who, hops: arg.Hops = 1, limit: Limit = 25, namespace: arg.InNamespace = None, **filters: Any
    ) -> Hits:
        """The facts around an entity, nearest first. Each is an edge, with the ids of both its ends."""
        graph, namespace = self.follower.graph, self._within(namespace)
        return Hits.of(graph.neighbours(who, namespace=namespace, hops=hops, limit=limit, **filters))

    @_filtered
    def context(
        self,
        query: arg.Words,
        budget: arg.Budget = 1000,
        around: arg.Around = None,
        namespace: arg.InNamespace = None,
        **filters: Any,
    ) -> str:
        """The facts and passages that bear on a question, as one compact block with dates and numbered citations."""
        graph, namespace = self.follower.graph, self._within(namespace)
        return graph.context(query, budget, namespace=namespace, around=around, **filters).text

    def thread(self, episode_id: arg.EpisodeId, limit: Limit = 15, namespace: arg.InNamespace = None) -> Thread:
        """The conversation around a cited episode, in order, with the facts that each turn gave."""
        return self.follower.graph.thread(episode_id, namespace=self._within(namespace), limit=limit)

    def appearances(self, who: arg.Who, limit: Limit = 10, namespace: arg.InNamespace = None) -> Appearances:
        """What someone said, and where others name them, the latest first. It includes what gave no fact."""
        return self.follower.graph.appearances(who, namespace=self._within(namespace), limit=limit)

    def overview(self, limit: Limit = 5, namespace: arg.InNamespace = None) -> Overview:
        """What this memory is about: its main topics and people, its activity, and how much of its text gave facts."""
        return self.follower.graph.overview(namespace=self._within(namespace), limit=limit)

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
            content, self._within(namespace), occurred_at, speaker=speaker, about=about, thread=thread
        )

    def forget(
        self,
        episode_id: Annotated[arg.Text | None, Field(description="The id that `add` gave, or a citation's.")] = None,
        fact_id: Annotated[arg.Text | None, Field(description="A fact that only your additions support.")] = None,
        namespace: arg.InNamespace = None,
    ) -> Receipt:
        """Erase for good something that you added: a whole episode, or only the words that state one fact.

        It can't erase what another source said, or what a legal hold keeps. What the erased words had ended or
        disputed stays so: to correct something, `add` what is true.
        """
        if (episode_id is None) == (fact_id is None):
            raise CitegraphError("Give either episode_id or fact_id.")
        graph, namespace, source = self.follower.graph, self._within(namespace), self.adder.source
        if fact_id is not None:
            fact = graph.why(fact_id, namespace=namespace)
            if any(each.role == "supports" and each.source != source for each in fact.citations):
                raise CitegraphError("Another source supports that fact, so nothing was erased. Forget by episode_id.")
        episodes = None if episode_id is None else [episode_id]
        try:
            return graph.erase(episodes=episodes, fact=fact_id, source=source, namespace=namespace, operator=source)
        except NotFoundError:
            # Its hints name other sources and namespaces.
            raise CitegraphError("Nothing that you added has that id, so nothing was erased.") from None

    def feedback(self, fact_id: arg.FactId, useful: bool, namespace: arg.InNamespace = None) -> Weights:
        """Say whether a fact was useful. That moves its rank in search, never its status. Your last verdict counts."""
        changes = self.follower.graph.feedback(fact_id, useful, by=self.adder.source, namespace=self._within(namespace))
        return Weights(weight=round(1 + sum(each.change for each in changes), 4), changes=brief_weights(changes))

    def _within(self, asked: str | None) -> str | None:
        """The refusal is the same whether or not the namespace asked for exists."""
        if self.pin is None:
            return asked
        if asked not in (None, self.pin):
            raise CitegraphError(f"This server is pinned to the namespace {self.pin!r}. Leave namespace out.")
        return Pinned(self.pin)
