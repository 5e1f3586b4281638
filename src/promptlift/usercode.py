"""A user's own Python code: loading it, saying where it came from, and showing where it failed."""

import inspect
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import Any

from promptlift.errors import PromptliftError
from promptlift.paths import PACKAGE
from promptlift.phrasing import described

PRIVATE = "_promptlift_"
"""The start of the name of a module that was loaded for one run, and that no other may find."""


def split_reference(reference: str) -> tuple[str, str]:
    """The parts of `file.py:name`. Either may be absent."""
    if reference.endswith(".py"):
        return reference, ""
    file, _, name = reference.rpartition(":")
    return (file, name) if file.endswith(".py") else ("", reference)


def load_file(path: str | Path, *, private: bool = True) -> ModuleType:
    """Run a Python file, once for each version of its text. It may import the files beside it."""
    path = Path(path).expanduser()
    try:
        code = path.read_bytes()
    except OSError as error:
        raise PromptliftError(f"Cannot read {path}: {error.strerror}.") from None
    version = blake2b(bytes(path.resolve()) + code, digest_size=6).hexdigest()
    name = f"{PRIVATE * private}{path.stem}_{version}"
    if name not in sys.modules:
        # Dataclasses, pydantic and `inspect` all look for a class's module there.
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path.resolve())
        try:
            with _importing_from(path.resolve().parent):
                exec(compile(code, module.__file__, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise PromptliftError(f"Cannot load {path}: {failure(error)}") from error
    return sys.modules[name]


def load_object(reference: str) -> Any:
    """What `file.py:name` names."""
    file, name = split_reference(reference)
    if not (file and name):
        raise PromptliftError(f"{reference!r} does not say what to load. Write FILE.py:NAME.")
    module = load_file(file)
    if not hasattr(module, name):
        own = (key for key, value in vars(module).items() if _is_defined_in(module, value))
        raise PromptliftError(f"{file} defines no {name!r}. It has: {', '.join(own) or 'nothing'}.")
    return getattr(module, name)


def instance_of(code: Any, name: str) -> Any:
    """The object itself or, for a class, an instance of it."""
    try:
        return code() if inspect.isclass(code) else code
    except Exception as error:
        raise PromptliftError(
            f"Cannot build {name} with no arguments: {failure(error)}. Give an instance in place "
            "of the class."
        ) from error


def awaited(result: Any) -> Any:
    """What a call gave, which may have been async.

    It waits on a thread of its own, since the caller's may be running a loop, as in a notebook.
    """
    if not inspect.isawaitable(result):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    async def wait() -> Any:
        return await result

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, asyncio.run, wait()).result()


def visible_namespaces() -> Iterator[dict[str, Any]]:
    """Where a name that the user gives may be defined: in the caller, or in a file it imported."""
    for frame, _ in traceback.walk_stack(None):
        if not is_library(frame.f_code.co_filename):
            yield frame.f_locals
    for name, module in reversed(list(sys.modules.items())):
        if type(module) is ModuleType and not name.startswith(PRIVATE):
            yield vars(module)


def imported_beside(path: Path) -> list[Path]:
    """The Python files of this one's folder that have been imported."""
    files = (
        vars(each).get("__file__")
        for each in list(sys.modules.values())
        if type(each) is ModuleType
    )
    return [Path(file) for file in files if file and Path(file).parent == path.parent]


def definition_of(value: Any) -> Any:
    """The function or the class that holds an object's code."""
    value = inspect.unwrap(getattr(value, "func", value) if _is_partial(value) else value)
    return value if inspect.isroutine(value) or inspect.isclass(value) else type(value)


def named_parameters(function: Any, skip: int = 0) -> list[inspect.Parameter]:
    """All but `*args`, `**kwargs` and the first `skip`, such as a method's `self`."""
    found = list(inspect.signature(function).parameters.values())[skip:]
    return [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def own_module(value: Any) -> ModuleType | None:
    """The module that defines an object, unless it is a library's."""
    module = sys.modules.get(definition_of(value).__module__)
    return None if is_library(getattr(module, "__file__", None) or "") else module


def reference_to(value: Any) -> str:
    """`file.py:name`, or `module:name` for code that has no file, such as a notebook's."""
    definition = definition_of(value)
    file = getattr(sys.modules.get(definition.__module__), "__file__", None)
    return f"{file or definition.__module__}:{definition.__qualname__}"


def source_of(value: Any) -> str:
    """The text of an object's definition, or nothing if it was typed at a prompt."""
    with suppress(OSError, TypeError):
        return inspect.getsource(definition_of(value))
    return ""


def failure(error: BaseException, *, quote: bool = True) -> str:
    """An exception, with the last line of the user's own code that it passed.

    Without `quote` its message is left out, as that may hold a private row.
    """
    what = described(error) if quote else type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not is_library(frame.filename)]
    if not own:
        return what
    code = f" (`{own[-1].line}`)" if own[-1].line else ""
    return f"{what} at {Path(own[-1].filename).name}, line {own[-1].lineno}{code}"


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def _is_partial(value: Any) -> bool:
    return type(value).__module__ == "functools"


def _is_defined_in(module: ModuleType, value: Any) -> bool:
    return callable(value) and getattr(value, "__module__", None) == module.__name__


def is_library(filename: str) -> bool:
    homes = (str(PACKAGE), *map(sysconfig.get_path, ("stdlib", "purelib")), "<frozen")
    return filename.startswith(homes) or "site-packages" in filename or "dist-packages" in filename
