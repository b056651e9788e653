"""Facts and their evidence, as a person reads them."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.text import Text

from citegraph.cli.output import listed, one_line, print_table, say
from citegraph.core.wording import counted, when
from citegraph.query.changes import Changes
from citegraph.query.facts import PARENT_ROLES, Citation, Fact, StatedFact
from citegraph.query.history import History, Summary

if TYPE_CHECKING:
    from citegraph.query.policy import Answer
    from citegraph.query.search import Weight

_STATUS_STYLES = {"current": "green", "disputed": "yellow", "upcoming": "cyan", "ended": "dim"}
_OUTCOME_STYLES = {"holds": "bold green", "fails": "bold red", "unknown": "bold yellow"}
_EVENT_ROLES = {"began": PARENT_ROLES, "disputed": ("disputes",), "ended": ("ends",)}
_MOST_LISTED = 3
_SURROUNDING = 24
_LONGEST_QUOTE = 400


def styled_status(fact: Fact | StatedFact) -> tuple[str, str]:
    return fact.status, _STATUS_STYLES[fact.status]


def print_facts(facts: Sequence[Fact]) -> None:
    print_table(
        ["fact_id", "fact", "status", "from", "until", "parents"],
        ([f.fact_id, f.statement, Text(*styled_status(f)), f.valid_at, f.invalid_at, f.parents] for f in facts),
    )


def print_fact(fact: Fact, *, brief: bool = False) -> None:
    """A brief account leaves out ids, folders and extractors."""
    period = [f"{word} {when(time)}" for word, time in (("from", fact.valid_at), ("until", fact.invalid_at)) if time]
    parents = counted(fact.parents, "parent")
    if fact.independent_sources != fact.parents:
        parents += f" ({fact.independent_sources} independent)"
    details = ", ".join([*period, parents, *([] if brief else [f"fact {fact.fact_id}"])])
    say((fact.statement, "bold"), "  ", styled_status(fact), (f", {details}", "dim"))
    for citation in fact.citations:
        _print_citation(citation, brief)
    if fact.marked:
        say(f"  {'ends' if fact.status == 'ended' else 'disputes':<9}", ("a source that has been erased", "italic"))


def print_answer(answer: "Answer") -> None:
    asked = " and ".join(filter(None, [answer.subject, answer.object]))
    say(f"Policy {answer.policy} for {asked}: ", (answer.outcome, _OUTCOME_STYLES[answer.outcome]))
    for doubt in answer.doubts:
        say(f"  {doubt}")
    if answer.passages:
        say(("  Once a person has read one and found nothing: citegraph dismiss DOUBT_ID", "dim"))
    for denial in answer.denials:
        say("  denied by ", listed(denial.source, when(denial.occurred_at), denial.file, denial.place))
        say("    ", *(f"«{' '.join(words.split())}» " for words in (denial.quote, denial.reply) if words))
    if not (answer.facts or answer.denials or answer.doubts):
        say("Nothing is recorded: no source states or denies such a fact of this subject.")


def print_weights(weights: Sequence["Weight"]) -> None:
    say(f"Weight in search: {1 + sum(weight.change for weight in weights):.2f}")
    for weight in weights:
        given = (f"  {when(weight.at)}".rstrip(), "dim")
        say(f"  {weight.change:+.2f}  {weight.kind:<9}", one_line(weight.cause), given)


def print_summary(summary: Summary) -> None:
    entity = summary.entity
    say((entity.name, "bold"), (f"  {entity.type}, entity {entity.entity_id}", "dim"))
    for sentence in summary.sentences:
        say(f"  {sentence.sentence}", (f"  [{', '.join(sentence.fact_ids)}]", "dim"))
    if summary.facts_left_out:
        say((f"  This leaves out {counted(summary.facts_left_out, 'fact')}.", "dim"))


def print_history(history: History) -> None:
    print_summary(history.summary)
    say()
    if history.facts_left_out:
        say((f"{counted(history.facts_left_out, 'earlier fact')} left out: raise --limit, or use --json.", "dim"))
    if not history.events:
        say("No fact matches.")
    facts = {fact.fact_id: fact for fact in history.facts}
    for event in history.events:
        fact = facts[event.fact_id]
        cited = [citation for citation in fact.citations if citation.role in _EVENT_ROLES[event.kind]]
        status = (f"  {fact.status}" if event.kind == "began" else "", _STATUS_STYLES[fact.status])
        day = when(event.at) or "undated"
        say((f"{day:<10}  {event.kind:<8}  ", "bold"), fact.statement, status, (f"  {fact.fact_id}", "dim"))
        for citation in cited[:_MOST_LISTED]:
            _print_citation(citation, brief=True)
        if len(cited) > _MOST_LISTED:
            say((f"  and {len(cited) - _MOST_LISTED:,} more, which `why` shows", "dim"))
        if not cited:
            say("  ", ("by a source that has been erased" if fact.marked else "for a time: see `why --at`", "italic"))


def print_changes(changes: Changes) -> None:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in changes.counts.items() if count) or "no fact changed"
    say((f"Since {when(changes.since)}" if changes.since else "In the first build", "bold"), f": {counts}.")
    rows = []
    for change in changes.changes:
        causes = ", ".join(f"{cause.source}/{cause.id}" for cause in change.episodes[:_MOST_LISTED])
        more = f" and {len(change.episodes) - _MOST_LISTED:,} more" * (len(change.episodes) > _MOST_LISTED)
        rows.append([change.kind, change.statement, causes + more, change.fact and change.fact.fact_id])
    if rows:
        print_table(["change", "fact", "episodes", "fact_id"], rows)
    if sum(changes.counts.values()) > len(rows):
        say(f"There are more than these {len(rows)}: raise --limit, or use --json.", stderr=True)


def _print_citation(citation: Citation, brief: bool) -> None:
    file = PurePath(citation.file).name if brief and citation.file else citation.file
    origin = listed(citation.source, when(citation.occurred_at), citation.speaker, file, citation.place)
    tags = " ".join(f"{key}={value}" for key, value in citation.tags.items())
    say(f"  {citation.role:<9}", origin, (f"  [{tags}]" if tags else "", "cyan"))
    quote = one_line(citation.quote)
    say(
        " " * 11,
        (_nearest(one_line(citation.before), -_SURROUNDING), "dim"),
        (f"«{quote[:_LONGEST_QUOTE]}{'…' * (len(quote) > _LONGEST_QUOTE)}»", "black on yellow"),
        (_nearest(one_line(citation.after), _SURROUNDING), "dim"),
    )
    if citation.reason:
        say(" " * 11, (f"because {citation.reason}" if citation.role != "context" else citation.reason, "italic"))
    if not brief:
        maker = listed(citation.extractor, citation.model, citation.prompt_version)
        say(" " * 11, (f"episode {citation.episode_id} (id {citation.id}), extractor: {maker}", "dim"))


def _nearest(text: str, characters: int) -> str:
    """The start of a text or, for a negative count, its end, in whole words."""
    if len(text) <= abs(characters):
        return text
    if characters < 0:
        return "…" + text[characters:].split(" ", 1)[-1]
    return text[:characters].rsplit(" ", 1)[0] + "…"
