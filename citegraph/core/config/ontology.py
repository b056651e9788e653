"""Entity types and predicates. The built-in ones are data, in `ontology.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from citegraph.core.cues import check_cue
from citegraph.core.records import Name, PredicateName, Strict

VALUE = "Value"
"""The type of an object that is no name, such as "a great night"."""


class EntityType(Strict):
    description: str = ""
    family: Name | None = None
    """The type that this is a kind of. Equal names can join only within a family."""


class Predicate(Strict):
    description: str = ""
    subject_type: Name | None = None
    object_type: Name | None = None
    """The usual types, given to a triple that states none."""
    phrase: Name | None = None
    negated_phrase: Name | None = None
    """What stands between subject and object in a statement. By default, the predicate's name."""
    phrases: list[Name] = Field(default_factory=list)
    """Further ways in which a text may say it, from subject to object: "was set up by"."""
    single_valued: bool = False
    opposes: list[PredicateName] = Field(default_factory=list)
    blanket_objects: list[Name] = Field(default_factory=list)
    """Objects, in lower case, that stand for every object when negated: "I withdraw my consent"."""
    cues: list[Annotated[Name, AfterValidator(check_cue)]] = Field(default_factory=list)
    """Stems that hint at such a fact or, for a permission, at its withdrawal. See `core/cues.py`."""
    protected: bool = False
    unchanging: bool = False
    identifies: bool = False


@cache
def built_in() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("ontology.toml").read_text("utf-8"))
