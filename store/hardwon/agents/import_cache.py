"""Keeps the bytecode of the hook's hundred modules in one file, beside this module's own.

Finding and opening a file for each takes an eighth of the hook's time. As with Python's own cache, an entry
counts only while its source has the same time and size, and nothing is written where that is not allowed.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType

_PACKAGES = sys.stdlib_module_names | {"hardwon", "tinydb"}
#: A module's source, that file's time and size, and the offset and length of its bytecode.
_Entry = tuple[str, tuple[int, int], int, int]
_UNREADABLE = (OSError, EOFError, ValueError, TypeError)


class _Loader(SourceFileLoader):
    code: CodeType

    def get_code(self, fullname: str) -> CodeType:
        return self.code


class ImportCache:
    """Serves imports from the moment it is made. The file is the size of its index, the index, and the bytecode."""

    def __init__(self) -> None:
        self._path = f"{__spec__.cached}.imports"
        self._index: dict[str, _Entry] = {}
        self._missed: list[str] = []
        with suppress(*_UNREADABLE):  # It is made anew.
            self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115
            size = int(self._file.read(8))
            self._index, self._start = marshal.loads(self._file.read(size)), 8 + size
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in _PACKAGES:
            return None
        with suppress(KeyError, *_UNREADABLE):
            source, stamp, *_ = entry = self._index[name]
            folder, file = os.path.split(source)
            is_package = file == "__init__.py"
            # A copy of the installation has the same cache, and must run its own files.
            is_ours = (os.path.dirname(folder) if is_package else folder) in (path or sys.path)
            if is_ours and stamp == _stamp(source):
                loader = _Loader(name, source)
                loader.code = marshal.loads(self._bytecode(entry))
                spec = ModuleSpec(name, loader, origin=source)
                spec.has_location, spec.submodule_search_locations = True, [folder] if is_package else None
                return spec
        self._missed.append(name)
        return None

    def save(self) -> None:
        """Add the modules that had to be found the usual way."""
        loaders = [getattr(sys.modules.get(name), "__loader__", None) for name in self._missed]
        found = [loader for loader in loaders if isinstance(loader, SourceFileLoader)]
        if not found or sys.dont_write_bytecode or not os.access(os.path.dirname(self._path), os.W_OK):
            return
        draft = f"{self._path}.{os.getpid()}"
        with suppress(OSError):  # The next run is only slower for it.
            modules = {name: (*entry[:2], self._bytecode(entry)) for name, entry in self._index.items()}
            for loader in found:
                stamp = _stamp(loader.path)
                modules[loader.name] = loader.path, stamp, marshal.dumps(loader.get_code(loader.name))
            index, bytecode = {}, bytearray()
            for name, (source, stamp, code) in modules.items():
                index[name] = source, stamp, len(bytecode), len(code)
                bytecode += code
            head = marshal.dumps(index)
            if self._index:
                self._file.close()  # Windows replaces no open file.
            with open(draft, "wb") as file:
                file.write(b"%08d" % len(head) + head + bytecode)
            os.replace(draft, self._path)
        with suppress(OSError):
            os.unlink(draft)

    def _bytecode(self, entry: _Entry) -> bytes:
        self._file.seek(self._start + entry[2])
        return self._file.read(entry[3])


def _stamp(source: str) -> tuple[int, int]:
    status = os.stat(source)
    return status.st_mtime_ns, status.st_size
