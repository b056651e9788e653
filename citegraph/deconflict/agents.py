"""Telling what an agent added. Its episodes are known by their ids, or by the source `agent`."""

import secrets

AGENT_SOURCE = "agent"
AGENT_ID_PATTERN = "added-[0-9a-f]{16}"


def new_agent_id() -> str:
    """An episode with such an id can't end another source's facts, unless the config ranks its source."""
    return f"added-{secrets.token_hex(8)}"
