"""An entity and why it is one, as a person reads it."""

from citegraph.cli.output import listed, say
from citegraph.core.wording import counted, when
from citegraph.query.entity import EntityAccount, Mention

_MOST_MENTIONS = 20


def print_entity(account: EntityAccount) -> None:
    details = [account.type, counted(account.mentions_total, "mention"), f"entity {account.entity_id}"]
    say((account.name, "bold"), ("  " + ", ".join(details), "dim"))
    tags = [f"{tag.key}={tag.value} ({tag.parents_with} of {tag.parents_total})" for tag in account.tags]
    for label, values in (("names", account.names), ("ids", account.identifiers), ("tags", tags)):
        if values:
            _line(label, "; ".join(values))
    for mention in account.mentions[:_MOST_MENTIONS]:
        _line("mention", _describe(mention))
    if len(account.mentions) > _MOST_MENTIONS:
        _line("", f"and {account.mentions_total - _MOST_MENTIONS:,} more, in the table `mentions`")
    for merge in account.merges:
        more = f" and {merge.mentions - 1:,} more" if merge.mentions > 1 else ""
        _line("merge", f"{_describe(merge.mention)}{more} with {_describe(merge.joined)}")
        say(" " * 13, (f"{merge.rule}: {merge.evidence}", "italic"))
    for each in account.look_alikes:
        _line("look-alike", f"{each.entity.name} (entity {each.entity.entity_id})")
        say(" " * 13, (each.reason, "italic"))


def _line(label: str, text: str) -> None:
    say(f"  {label:<11}", text)


def _describe(mention: Mention) -> str:
    return f"«{mention.name}» ({listed(mention.source, mention.id, when(mention.occurred_at))})"
