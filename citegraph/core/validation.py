"""Pydantic's errors in words that name the key and the valid values."""

from collections.abc import Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

_MOST_SHOWN = 5


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    lines = []
    for detail in error.errors(include_input=False)[:_MOST_SHOWN]:
        message = detail["msg"].removeprefix("Value error, ")
        if detail["type"] == "extra_forbidden":
            message = "unknown key; the valid keys are " + ", ".join(_keys_at(model, detail["loc"][:-1]))
        key = ".".join(map(str, detail["loc"]))
        lines.append(f"{key}: {message}" if key else message)
    return "; ".join(lines)


def _keys_at(model: type[BaseModel], location: Sequence[int | str]) -> list[str]:
    steps = list(location)
    while steps:
        field = model.model_fields.get(str(steps.pop(0)))
        if field and (inner := _model_within(field.annotation)):
            model, containers = inner
            del steps[:containers]
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_within(annotation: Any) -> tuple[type[BaseModel], int] | None:
    """The model that an annotation holds, and how many lists or dicts lie around it."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation, 0
    for argument in get_args(annotation):
        if inner := _model_within(argument):
            return inner[0], inner[1] + (getattr(annotation, "__origin__", None) in (list, dict))
    return None
