"""`citegraph status`."""

import citegraph.status
from citegraph.cli import options
from citegraph.cli.output import print_json, say
from citegraph.core.wording import counted, when
from citegraph.store.folder import DataFolder

_WAITING = {
    "inbox": ("file", "in the inbox; `citegraph build` reads them"),
    "pending": ("episode", "pending extraction; `citegraph build` goes on with them"),
    "failed": ("episode", "failed extraction; each build tries again"),
    "unread": ("episode", 'not in English, and unread; backend = "openai" under [extraction] reads them'),
    "doubtful_pairs": ("pair", "of look-alike entities; see `citegraph review`"),
    "requests": ("erasure request", "waiting; see `citegraph requests`"),
    "unfinished_erasures": ("erasure", "unfinished; `citegraph build` finishes them"),
    "holds": ("legal hold", "in force; see `citegraph holds`"),
}


@options.command
def status(as_json: bool, data: str | None) -> None:
    """Show counts and pending work."""
    now = citegraph.status.status(DataFolder.locate(data))
    if as_json:
        print_json(now)
        return
    say(
        (now["data"], "bold"),
        f", published {when(now['published_at'])} UTC" if now["published_at"] else ", not built yet",
    )
    by_status = ", ".join(f"{count:,} {name}" for name, count in now["facts_by_status"].items())
    say(f"{counted(now['episodes'], 'episode')} in {counted(len(now['namespaces']), 'namespace')}")
    say(counted(now["entities"], "entity", "entities"))
    say(counted(now["facts"], "fact"), f" ({by_status})" if by_status else "")
    say(counted(now["receipts"], "erasure receipt"))
    for key, (noun, state) in _WAITING.items():
        if now[key]:
            say((f"{counted(now[key], noun)} {state}", "yellow"))
    if waiting := now["retention_waiting"]:
        say((waiting["notice"], "yellow"))
    for episode, reason in now["failures"].items():
        say(("Failed: ", "red"), f"{episode}: {reason}")
    for file, reasons in now["rejected"].items():
        say(("Not read: ", "red"), f"{file}: {reasons[0]}", f" (and {len(reasons) - 1} more)" * (len(reasons) > 1))
    for file in now["replaced"]:
        say(("Replaced: ", "dim"), f"{file}: a later file of its name was read. Delete it if that one had all of it.")
