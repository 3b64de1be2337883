"""Imports the MCP SDK's stdio server without the parts that it never uses.

It changes pydantic for the whole process, so only `hardwon-mcp` calls it.
"""

import gc
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def load() -> None:
    gc.disable()  # Thousands of classes are made, and no garbage.
    from pydantic import BaseModel

    # The SDK declares 500 models, of which a server validates about twenty.
    BaseModel.model_config["defer_build"] = True
    # These two would import the client, an HTTP library and the high-level server.
    _put_off("mcp")
    _put_off("mcp.server")
    import_module("mcp.server.lowlevel")
    import_module("mcp.server.stdio")
    gc.freeze()
    gc.enable()


def _put_off(name: str) -> None:
    """Open a package for its modules, and run its `__init__` only when a name from that is asked for."""
    spec = find_spec(name)
    assert spec and spec.loader
    package, run = module_from_spec(spec), spec.loader.exec_module

    def first_use(attribute: str) -> Any:
        del package.__getattr__
        run(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = first_use
    sys.modules.setdefault(name, package)
