"""The optional model judge: it sees the look-alikes and the likely contradictions that the rules leave.

Its verdicts are stored as data, with every episode that their call saw, and the stages read them from there.
"""

from citegraph.pipeline.judge.report import JudgeReport
from citegraph.store import Store

__all__ = ["JudgeReport", "judge"]


def judge(store: Store) -> JudgeReport:
    """Call it outside a session. A dead server or a spent budget sets `stopped`, and raises nothing."""
    if not store.config.resolution.judge or store.config.extraction.backend != "openai":
        return JudgeReport()
    from citegraph.pipeline.judge.hearing import hear

    return hear(store)
