"""What a tool is, and shorthands for the JSON Schema of its parameters.

Every definition is sent with every model request, so the shorthands leave out whatever is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from hardwon.memory import Memory

Json = dict[str, Any]


class Tool(NamedTuple):
    """One thing an agent can do, served alike to MCP, dsh and `hardwon call`.

    `run` gets the agent's Memory and arguments that already fit `parameters`, with defaults filled
    in and nulls dropped. It returns a JSON object, or raises HardwonError saying how to fix the call.
    """

    name: str
    description: str
    parameters: Json
    run: Callable[[Memory, Json], Json]
    read_only: bool = False
    #: The parameters for which null, also inside them, means "clear" and so reaches `run`.
    clearable: tuple[str, ...] = ()

    def definition(self) -> Json:
        """The name, description and parameters, as function-calling APIs take them."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


def fields(*required: str, **properties: Json) -> Json:
    """An object with these properties, of which the named ones are required. Others are refused.

    A text is read as the value of the one property that is required, or of the first if none is.
    """
    return _schema("object", properties=properties, required=list(required) or None)


def text(description: str | None = None, *, default: str | None = None) -> Json:
    return _schema("string", description=description, default=default)


def choice(values: Iterable[str], description: str | None = None, *, default: str | None = None) -> Json:
    return _schema("string", enum=[str(value) for value in values], description=description, default=default)


def integer(
    least: int, most: int | None, description: str | None = None, *, default: int | None = None
) -> Json:
    return _schema("integer", minimum=least, maximum=most, description=description, default=default)


def flag(description: str | None = None, *, default: bool | None = None) -> Json:
    return _schema("boolean", description=description, default=default)


def array(
    items: Json, description: str | None = None, *, least: int | None = None, most: int | None = None
) -> Json:
    return _schema("array", items=items, description=description, minItems=least, maxItems=most)


def texts(description: str | None = None) -> Json:
    return array(text(), description)


def _schema(kind: str, **keywords: object) -> Json:
    return {"type": kind, **{key: value for key, value in keywords.items() if value is not None}}
