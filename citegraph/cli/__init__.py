"""The command line. A command's module is imported only when it is used, so that reads start quickly."""

import atexit
import gc
import importlib
import os
from typing import Any

import click

from citegraph.core.errors import CitegraphError, unknown
from citegraph.core.version import VERSION

# Each command is the function of its name, in the module named here.
_MODULES = {
    "setup": ("demo", "init", "ui"),
    "build": ("build",),
    "status": ("status",),
    "read": ("facts", "why", "check", "sql"),
    "history": ("history", "changes"),
    "browse": ("thread", "topics"),
    "search": ("search", "context", "feedback"),
    "review": ("review", "merge", "split", "settle", "reject", "dismiss", "decisions"),
    "erase": ("erase", "receipts", "verify"),
    "compliance": ("holds", "requests", "tombstones"),
    "extraction": ("extract", "eval"),
    "serve": ("serve", "mcp", "export"),
}
_MODULE_OF = {command: module for module, commands in _MODULES.items() for command in commands}
_INTERRUPTED = "Interrupted. Nothing is lost: the next build finishes what was started."


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[cmd_name]}"), cmd_name)
        command.short_help = command.get_short_help_str(limit=200)  # Click would cut it off, and not wrap it.
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULE_OF and not ctx.resilient_parsing:
            raise unknown("command", args[0], _MODULE_OF)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Exit 1 means "the policy does not hold", so no failure of any kind may end with it."""
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.UsageError):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        except (KeyboardInterrupt, click.Abort):
            click.echo(_INTERRUPTED, err=True)
        except Exception as error:
            if os.environ.get("CITEGRAPH_TRACEBACK"):
                raise
            from citegraph.core.wording import escaped

            expected = isinstance(error, CitegraphError | OSError) or "No space left on device" in str(error)
            message = str(error) if expected else f"{type(error).__name__}: {error} (CITEGRAPH_TRACEBACK=1 shows where)"
            # DuckDB wraps a Ctrl-C in an error of its own.
            is_interrupt = isinstance(error.__cause__, KeyboardInterrupt)
            click.echo(_INTERRUPTED if is_interrupt else f"Error: {escaped(message)}", err=True)
        raise click.exceptions.Exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(VERSION, prog_name="citegraph")
@click.option("--data", metavar="DIR", help="The data folder. Every command takes this option too.")
@click.pass_context
def cli(context: click.Context, data: str | None) -> None:
    """Build a knowledge graph in which every fact cites its words, and erase any source with proof."""
    context.obj = data


def main() -> None:
    # Imports make millions of objects that live to the end. Collecting among them cost a quarter of a small build.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    cli(prog_name="citegraph")
