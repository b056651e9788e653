"""Options that several commands share."""

import click


def _data_folder(context: click.Context, _: click.Parameter, given: str | None) -> str | None:
    return given or context.find_root().obj


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given]
    if not all(key.strip() and equals for key, equals, _value in pairs):
        raise click.BadParameter("write it as KEY=VALUE, such as verified=true")
    return {key.strip(): value.strip() for key, _equals, value in pairs}


data_option = click.option(
    "--data", metavar="DIR", callback=_data_folder, help="The data folder. Default: $CITEGRAPH_DATA, else ./data."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
namespace_option = click.option("--namespace", help="The graph to use. It may be left out while there is only one.")
tag_option = click.option(
    "--tag", "tags", metavar="KEY=VALUE", multiple=True, callback=_pairs, help="A tag. Repeatable."
)
require_option = click.option(
    "--require", type=click.Choice(["any", "all"]), default="any", help="Which parents must carry all the tags."
)
at_option = click.option("--at", metavar="DATE", help="What held at this time.")
known_at_option = click.option("--known-at", metavar="DATE", help="Use only what had been learned by this time.")
by_option = click.option("--by", "operator", metavar="NAME", help="Who is doing this. Default: your login name.")
