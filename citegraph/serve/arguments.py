"""The arguments that the API and the agents' tools share, with their bounds and descriptions."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from citegraph.core.errors import CitegraphError

_LONGEST_NAME = 1000


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


Text = Annotated[str, Field(max_length=_LONGEST_NAME), AfterValidator(_without_nul)]
Status = Literal["upcoming", "current", "disputed", "ended"]

Words = Annotated[str, Field(description="Words or a question. Only the first 2,000 characters count.")]
Who = Annotated[Text, Field(description="A name, an entity id, or an identifier such as has_mrn=17.")]
Around = Annotated[Text | None, Field(description="Only what lies near this entity: a name, id or identifier.")]
FactId = Annotated[Text, Field(description="A fact's id. One saved earlier works for as long as its source stands.")]
EpisodeId = Annotated[Text, Field(description="A citation's episode_id, or the record's own id.")]
TopicId = Annotated[Text, Field(description="A topic's id, from the overview.")]
InNamespace = Annotated[Text | None, Field(description="The graph to use. Leave it out while there is only one.")]
At = Annotated[Text | None, Field(description="A date or time in ISO 8601: answer as things stood then.")]
Since = Annotated[Text | None, Field(description="Only what was said at or after this date or time.")]
Until = Annotated[Text | None, Field(description="Only what was said before this date or time.")]
Predicate = Annotated[Text | None, Field(description="Only this relation, such as allergic_to.")]
Require = Annotated[Literal["any", "all"], Field(description="Which of a fact's parents must carry all the tags.")]
PolicyName = Annotated[Text, Field(description="The name of a policy in citegraph.toml.")]
PolicyObject = Annotated[Text | None, Field(description="The thing asked about. Leave it out to ask about any.")]
Hops = Annotated[int, Field(description="How many facts to follow from the entity.")]
Budget = Annotated[int, Field(description="The most tokens.")]

STATUSES_MEAN = "Facts of these statuses, negated ones too. By default, a search keeps those that hold."


def reworded(error: CitegraphError) -> str:
    """The library's messages name options and commands of the command line, which a server's client doesn't have."""
    return str(error).replace("with --namespace", "as `namespace`").replace("; `facts` lists the ids", "")
