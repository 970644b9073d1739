"""Finding Python modules and what they import, without running them."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path

OUR_PACKAGES = ("conf", "udfs", "jobs", "pipeline")

# Parsing these statements alone is ten times as quick as parsing their files.
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*"  # the start of a statement
    r"((?:from\b(?:[\w. \t]|\\\n)+?)?import\b[ \t]*"
    r"(?:\((?:#[^\n]*|[^)#])*\)|(?:\\\n|[^\n;#])+))",  # names in brackets, or up to the statement's end
    re.MULTILINE,
)


def locate(name: str) -> ModuleSpec | None:
    """Where a module is, or None if there is no such module. Not even its packages are imported."""
    package, _, last = name.rpartition(".")
    if not package:
        try:
            return find_spec(name)
        except ValueError:  # a script or a notebook's cell
            return None
    parent = locate(package)
    if parent is None or parent.submodule_search_locations is None:
        return None
    return PathFinder.find_spec(last, list(parent.submodule_search_locations))


def is_users(name: str, spec: ModuleSpec | None) -> bool:
    """Whether a module is Python source of the user's own: not ours, Python's or an installed library's."""
    top = name.partition(".")[0]
    if spec is None or top in OUR_PACKAGES or top in sys.stdlib_module_names or top == "__main__":
        return False
    if spec.origin is None:  # a folder with no __init__.py
        places = [Path(place) for place in spec.submodule_search_locations or ()]
    elif spec.origin.endswith(".py"):
        file = Path(spec.origin)
        places = [file.parent if file.name == "__init__.py" else file]
    else:
        return False
    return any(not _holds_libraries(place.parent) and place.exists() for place in places)


@cache
def _holds_libraries(folder: Path) -> bool:
    if folder.name in ("site-packages", "dist-packages") or any(folder.glob("*.dist-info")):
        return True
    return (folder / "__init__.py").exists() and _holds_libraries(folder.parent)


def imports_in(source: bytes, package: str) -> Iterator[tuple[str, str]]:
    """Each import in some source, also inside functions, as its module and the name taken from it.

    Args:
        source: the content of a .py file.
        package: the package that relative imports start from.

    >>> list(imports_in(b"import numpy as np\\ndef f():\\n    from .arrays import dense", "udfs"))
    [('numpy', ''), ('udfs.arrays', 'dense')]
    """
    for statement in _IMPORT.findall(decode_source(source)):
        try:
            (node,) = ast.parse(statement).body
            if isinstance(node, ast.Import):
                yield from ((alias.name, "") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((module, alias.name) for alias in node.names)
        except (SyntaxError, ImportError):  # prose that begins with the word "import"
            continue


def with_packages(name: str) -> list[str]:
    """A module, after the packages that Python imports on the way to it.

    >>> with_packages("udfs.models.its")
    ['udfs', 'udfs.models', 'udfs.models.its']
    """
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
