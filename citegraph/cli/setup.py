"""`citegraph demo`, `init` and `ui`."""

import os
import signal
import socket
import sys
from pathlib import Path

import click

from citegraph.cli import options
from citegraph.cli.output import say
from citegraph.core.config import CONFIG_FILE, load_config
from citegraph.core.errors import CitegraphError
from citegraph.store import Store

_LOOPBACK = "127.0.0.1"


@click.command()
@click.option("--data", metavar="DIR", help="The demo's folder, which it makes anew. Default: ./citegraph-demo.")
@click.pass_context
def demo(context: click.Context, data: str | None) -> None:
    """Build a small clinic's graph from raw text, and tell its story."""
    from citegraph.cli.story import tell_story

    tell_story(Path(data or context.find_root().obj or "citegraph-demo"))


@options.command
@click.option(
    "--from",
    "tables",
    metavar="FILE",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Draft a mapping for this table and add it to the config. Repeatable.",
)
@click.option("--source", default="records", show_default=True, help="The source that the drafted mapping is for.")
def init(tables: tuple[Path, ...], source: str, data: str | None) -> None:
    """Make a data folder, with a config to start from."""
    store = Store(data)
    with store.session():
        config = store.folder.root / CONFIG_FILE
        if not config.exists():
            config.write_bytes((Path(__file__).parents[1] / "core" / "config" / "starter.toml").read_bytes())
    say(f"{store.folder.root} is ready. Its settings are in {CONFIG_FILE}.")
    for table in tables:
        _add_mapping(config, table, source)
        say(f"Drafted a mapping for {table.name}. Check it, then: citegraph build {table} --source {source}")
    if not tables:
        say("Put files in its inbox/SOURCE/, or run: citegraph build PATH")


def _add_mapping(config: Path, table: Path, source: str) -> None:
    from citegraph.read import draft_mapping

    before = config.read_bytes()
    config.write_bytes(before + b"\n" + draft_mapping(table, source).encode())
    try:
        load_config(config.parent)
    except CitegraphError as error:
        config.write_bytes(before)
        raise CitegraphError(
            f"The draft for {table.name} doesn't fit your config, which is unchanged: {error}"
        ) from None


@options.command
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def ui(port: int, data: str | None) -> None:
    """Open Dagster on loopback, with the daemon that runs the nightly schedule and the sensors."""
    from citegraph.definitions import citegraph_definitions
    from citegraph.runner import open_instance

    folder = Store(data).folder
    citegraph_definitions(folder.root)  # Whatever would stop Dagster loading them is reported here, plainly.
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise CitegraphError(f"Port {port} can't be used ({os.strerror(error.errno or 0)}). Try --port.") from None
    open_instance(folder).dispose()
    say(f"Dagster is starting at http://{_LOOPBACK}:{port}. Ctrl-C stops it.")
    sys.stdout.flush()
    environment = os.environ | {"DAGSTER_HOME": str(folder.dagster), "CITEGRAPH_DATA": str(folder.root)}
    # `dagster dev` reads a .env file in its working folder, and imports modules from there.
    os.chdir(folder.dagster)
    # A shell's background job ignores SIGINT, and Dagster would then ignore SIGTERM as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]
    dagster = ["-m", "dagster", "dev", "-m", "citegraph.definitions", "--log-level", "warning"]
    os.execve(sys.executable, [*python, *dagster, "--host", _LOOPBACK, "--port", str(port)], environment)
