"""The answers that are `unknown` only for words that an erasure takes. They would become a plain yes or no."""

from collections.abc import Iterator
from pathlib import Path

from citegraph.core import database
from citegraph.core.config import Config
from citegraph.core.cues import key_words, plain
from citegraph.core.database import Row
from citegraph.erase.orders import Order
from citegraph.erase.redacted_episode import cut_out
from citegraph.query.policy import Answer, check
from citegraph.query.reader import Reader
from citegraph.query.silence.objects import substances_in
from citegraph.query.silence.reader import Excerpt
from citegraph.store import Session

_MOST_ASKED = 500


def lost_doubts(session: Session, order: Order) -> Iterator[Row]:
    """Rows like those of `policies_changed`. Call it before the rows are dropped. It asks the published graph."""
    config = session.config
    if order.is_wholesale or not (config.policies and order.affected and session.folder.graph.exists()):
        return
    query = "SELECT episode_id, content FROM episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))"
    lost = dict(session.db.execute(query, [list(order.selection.episodes)]).fetchall())
    lost |= {episode_id: " ".join(each.lost_words) for episode_id, each in order.redactions.items()}
    script = Path(__file__).with_suffix(".sql").read_text("utf-8")
    with Reader(session.folder).cursor() as db:
        for name, policy in config.policies.items():
            cues = tuple(config.predicates[policy.predicate].cues)
            hinted = {each: text for each, text in lost.items() if cues and key_words(cues).search(plain(text))}
            asked = {"lost": list(lost), "hinted": list(hinted), "predicate": policy.predicate, "most": _MOST_ASKED}
            for person in database.rows(db, script, asked | {"erased": order.subject_id}):
                # One answer that holds hides the doubts about other objects.
                texts = (plain(hinted[each]) for each in person["episode_ids"] if each in hinted)
                named = {thing for text in texts for thing in substances_in(config.vocabulary, text)}
                things = sorted({*person["objects"], *named}) if person["objects"] else []
                for thing in (None, *things):
                    answer = check(db, config, name, person["entity_id"], thing, None, session.now, None)
                    if _rests_on_lost_words(answer, order, config):
                        yield _changed(answer)
                        break


def _rests_on_lost_words(answer: Answer, order: Order, config: Config) -> bool:
    cues = key_words(tuple(config.predicates[config.policies[answer.policy].predicate].cues))

    def is_lost(passage: Excerpt) -> bool:
        if not (redaction := order.redactions.get(passage.episode_id)):
            return passage.episode_id in order.selection.episodes
        start, end = passage.quote_start, passage.quote_end
        spans = [span for each in redaction.rounds[:1] for span in each if span[0] < end and start < span[1]]
        left = cut_out(passage.quote, [(max(first - start, 0), last - start) for first, last in spans])
        return bool(spans) and not cues.search(plain(left))

    return 0 < len(answer.passages) == len(answer.doubts) and all(map(is_lost, answer.passages))


def _changed(answer: Answer) -> Row:
    return {
        "policy": answer.policy,
        "subject_id": answer.subject_id,
        "statement": f"{', '.join(filter(None, (answer.subject, answer.object)))}: {answer.passages[0].quote}",
        "before": "unknown",
        "after": "holds" if answer.satisfied_by else "fails",
    }
