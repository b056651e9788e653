"""The long-running servers: `web.py` for the explorer and the JSON API, and `mcp_server.py` for agents."""
