"""What a tool is, and shorthands for the JSON Schema of its parameters.

Every definition is sent with every model request, so the shorthands leave out whatever is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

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
    #: `reads`, `adds`, or `changes` if it can retire or replace what is there. Logging counts as none of them.
    effect: Literal["reads", "adds", "changes"] = "adds"
    #: For a tool that is listed by default: the parameters that are then shown. It takes the others too.
    core: tuple[str, ...] | None = None
    #: Plainer schemas to show for some of those. Whatever fits one must fit the full schema too.
    plainer: Json | None = None
    #: The parameters for which null, also inside them, means "clear" and so reaches `run`.
    clearable: tuple[str, ...] = ()

    def definition(self, *, core: bool = False) -> Json:
        """The name, description and parameters, as function-calling APIs take them."""
        parameters, known = self.parameters, self.parameters["properties"] | (self.plainer or {})
        if core:
            parameters = parameters | {"properties": {name: known[name] for name in self.core or known}}
        return {"name": self.name, "description": self.description, "parameters": parameters}

    @property
    def read_only(self) -> bool:
        return self.effect == "reads"

    def hints(self) -> dict[str, bool]:
        """Its MCP annotations. No tool reaches beyond the project and its memory."""
        writes = {} if self.read_only else {"destructive_hint": self.effect == "changes"}
        return {"read_only_hint": self.read_only, "open_world_hint": False, **writes}


class Names(dict[str, Any]):
    """The schema of a list of paths, tags or ids, which one text may give with commas between them."""


class OneOf(dict[str, Any]):
    """The schema of an object that has just one of its properties, so that a bare text could be any of them."""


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
