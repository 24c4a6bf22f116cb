"""Prints every public name of the Python package, with its signature, for `scripts/surface`."""

import dataclasses
import enum
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from unittest.mock import MagicMock

PACKAGE = Path(__file__).parents[1] / "python" / "curvefold"
SPECIAL = ("__eq__", "__hash__", "__reduce__")
MAY_BE_POSITIONAL = ("by", "max_ranges")


def public(names: Iterable[str]) -> list[str]:
    return sorted({name for name in names if not name.startswith("_")})


def function(path: str, value: object) -> str:
    """Annotations are left out, as they name private aliases."""
    empty, parameters = inspect.Parameter.empty, inspect.signature(value).parameters.values()
    for parameter in parameters:
        is_optional = parameter.default is not empty and parameter.name not in MAY_BE_POSITIONAL
        if is_optional and parameter.kind != parameter.KEYWORD_ONLY:
            sys.exit(f"{path}: the optional argument {parameter.name} must be keyword-only")
    bare = [parameter.replace(annotation=empty) for parameter in parameters]
    return f"{path}{inspect.Signature(bare)}"


def members(path: str, kind: type) -> Iterator[str]:
    if issubclass(kind, enum.Enum):
        yield from (f"{path}.{member.name} = {member.value}" for member in kind)
    elif issubclass(kind, tuple):
        yield f"{path} is a tuple of {', '.join(kind._fields)}"
    elif dataclasses.is_dataclass(kind):
        yield from (f"{path}.{name}" for name in public(f.name for f in dataclasses.fields(kind)))
    else:
        yield function(f"{path}.__init__", kind.__init__)
        special = [name for name in SPECIAL if getattr(kind, name) is not getattr(object, name)]
        names = set(dir(kind))
        if issubclass(kind, Sequence):
            yield f"{path} is a sequence"
            names -= set(dir(Sequence))
        for name in special + public(names):
            member, member_path = getattr(kind, name), f"{path}.{name}"
            yield function(member_path, member) if callable(member) else member_path


def listing(module: ModuleType) -> Iterator[str]:
    for name in module.__all__:
        path, value = f"{module.__name__}.{name}", getattr(module, name)
        if isinstance(value, type):
            yield from members(path, value)
        elif not isinstance(value, ModuleType):
            yield function(path, value)


def main() -> None:
    # No signature comes from the native module, so it need not be built.
    sys.modules["curvefold._native"] = MagicMock()
    sys.path.insert(0, str(PACKAGE.parent))
    found = pkgutil.iter_modules([str(PACKAGE)])
    submodules = [f"curvefold.{name}" for name in public(module.name for module in found)]
    lines = []
    for module in map(importlib.import_module, ["curvefold", *submodules]):
        if leaked := set(public(vars(module))) - set(module.__all__):
            sys.exit(f"{module.__name__} shows names that are not in __all__: {sorted(leaked)}")
        lines += [module.__name__, *listing(module)]
    print(*sorted(lines), sep="\n")


main()
