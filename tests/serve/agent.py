"""The official MCP client, called from ordinary tests."""

import time
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def result(self, tool, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def eventually(condition):
    """Whether a condition that another process brings about comes true."""
    deadline = time.monotonic() + 300
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return bool(condition())


def over_stdio(clinic, *options, env=None):
    program, *arguments = clinic.command("mcp", *options)
    return connected(StdioServerParameters(command=program, args=arguments, env=env))
