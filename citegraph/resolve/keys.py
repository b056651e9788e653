"""The keys by which decisions and verdicts know mentions."""

from pathlib import Path

from citegraph.store import Session


def define_keys(session: Session) -> None:
    """Defines `mention_keys_in(table)`, which adds `record_id` and `mention_key` to a table of stored mentions."""
    for script in ("normal_forms.sql", "keys.sql"):
        session.run(Path(__file__).with_name(script))
