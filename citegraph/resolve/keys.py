"""The keys by which decisions and verdicts know mentions."""

from pathlib import Path

from citegraph.core.names import TITLES, define_name_key
from citegraph.store import Session

_HERE = Path(__file__).parent


def define_normal_forms(session: Session) -> None:
    define_name_key(session.db)
    session.run(_HERE / "normal_forms.sql", titles="|".join(TITLES))


def define_keys(session: Session) -> None:
    """Defines `mention_keys_in(table)`, which adds `record_id` and `mention_key` to a table of stored mentions."""
    define_normal_forms(session)
    session.run(_HERE / "keys.sql")
