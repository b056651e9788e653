"""The keys by which decisions and verdicts know mentions."""

from pathlib import Path

from citegraph.core.names import TITLES, define_name_key
from citegraph.resolve.given_names import mens_names
from citegraph.resolve.short_forms import DESCRIPTION
from citegraph.store import Session

_HERE = Path(__file__).parent


def define_normal_forms(session: Session) -> None:
    define_name_key(session.db)
    men = f" {' '.join(mens_names())} "
    session.run(_HERE / "normal_forms.sql", titles="|".join(TITLES), description=DESCRIPTION.pattern, mens_names=men)


def define_keys(session: Session) -> None:
    """Defines `mention_keys_in(table)`, which adds `record_id` and `mention_key` to a table of stored mentions."""
    define_normal_forms(session)
    session.run(_HERE / "keys.sql")
