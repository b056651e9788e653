"""A knowledge graph in which every fact cites its words and any source can be erased, with proof."""

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

from citegraph.core.errors import CitegraphError
from citegraph.core.version import VERSION

if TYPE_CHECKING:
    from citegraph.graph import Graph

# A checkout shadows an installed copy, and keeps assets/, resources/ and sensors/ outside this folder.
__path__ = extend_path(__path__, __name__)
__version__ = VERSION
__all__ = ["CitegraphError", "Graph"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `citegraph --help` doesn't pay for DuckDB.
    if name == "Graph":
        from citegraph.graph import Graph

        return Graph
    raise AttributeError(name)
