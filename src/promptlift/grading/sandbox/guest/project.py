"""Importing a small project from memory."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class Project:
    """A finder and loader over sources that are keyed by relative path, such as `pkg/a.py`."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def install(self) -> None:
        """Put the project ahead of the standard library, as a working directory is."""
        roots = {path.partition("/")[0].removesuffix(".py") for path in self.sources}
        for name in [name for name in sys.modules if name.partition(".")[0] in roots]:
            del sys.modules[name]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        loader: Any = self
        if f"{stem}.py" in self.sources:
            return ModuleSpec(name, loader, origin=f"{stem}.py")
        if any(source.startswith(f"{stem}/") for source in self.sources):
            return ModuleSpec(name, loader, origin=f"{stem}/__init__.py", is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        path = module.__file__ = module.__spec__.origin
        exec(compile(self.sources.get(path, ""), path, "exec"), vars(module))
