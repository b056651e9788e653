"""The OpenAPI document as rows for a page, so that the page needs no script."""

from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]


@dataclass(frozen=True)
class TypeWord:
    text: str
    is_schema: bool = False


@dataclass(frozen=True)
class Entry:
    name: str
    type: list[TypeWord]
    description: str = ""
    required: bool = False
    default: object = None
    in_path: bool = False


@dataclass(frozen=True)
class Operation:
    name: str
    path: str
    description: str
    parameters: list[Entry]
    returns: list[TypeWord]


def operations(spec: Schema) -> list[Operation]:
    return [_operation(path, methods["get"]) for path, methods in spec["paths"].items()]


def schemas(spec: Schema) -> dict[str, list[Entry]]:
    return {
        name: [Entry(key, _type_of(each)) for key, each in schema["properties"].items()]
        for name, schema in spec["components"]["schemas"].items()
    }


def _operation(path: str, get: Schema) -> Operation:
    parameters = [
        Entry(
            each["name"],
            _type_of(each["schema"], nullable=False),
            each.get("description") or each["schema"].get("description", ""),
            each["required"],
            each["schema"].get("default"),
            each["in"] == "path",
        )
        for each in get.get("parameters", [])
    ]
    returns = _type_of(get["responses"]["200"]["content"]["application/json"]["schema"])
    return Operation(get["operationId"], path, get["description"], parameters, returns)


def _type_of(schema: Schema, nullable: bool = True) -> list[TypeWord]:
    if "$ref" in schema:
        return [TypeWord(schema["$ref"].rpartition("/")[2], is_schema=True)]
    if "anyOf" in schema:
        options = [_type_of(each) for each in schema["anyOf"] if nullable or each.get("type") != "null"]
        return [word for option in options for word in (TypeWord("or"), *option)][1:]
    if "enum" in schema:
        return [TypeWord(" | ".join(schema["enum"]))]
    if schema["type"] == "array":
        return [TypeWord("list of"), *_type_of(schema["items"])]
    if schema["type"] == "object":
        return [TypeWord("map of"), *_type_of(schema["additionalProperties"])]
    return [TypeWord(schema.get("format") or schema["type"])]
