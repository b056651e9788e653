"""Telling what an agent added. Its episodes are known by their ids, or by the source `agent`."""

import re
import secrets

from citegraph.core.config import Config
from citegraph.core.records import DEFAULT

AGENT_SOURCE = "agent"
AGENT_ID_PATTERN = "added-[0-9a-f]{16}"


def new_agent_id() -> str:
    """An episode with such an id can't end another source's facts, unless the config ranks its source."""
    return f"added-{secrets.token_hex(8)}"


def may_overrule(config: Config, episode: tuple[str, str], other: tuple[str, str]) -> bool:
    """Each is an episode's source and id. `rules.sql` has the same rule for triples."""
    own, others = _authority(config, *episode), _authority(config, *other)
    if own is None:
        return episode[0] == other[0] and (others is None or other[0] != DEFAULT)
    return own >= (others or 0)


def _authority(config: Config, source: str, id: str) -> int | None:
    """None for an agent that the config doesn't rank."""
    ranked = config.source(source).authority
    is_agent = source == AGENT_SOURCE or re.fullmatch(AGENT_ID_PATTERN, id)
    return 1 if ranked is None and not is_agent else ranked
