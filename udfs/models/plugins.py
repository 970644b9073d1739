"""A user's own model classes: importing them, and knowing their source, which enters the cache's keys."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from conf.errors import UserError
from udfs.storage import digest

_OURS = {"conf", "udfs", "jobs", "pipeline", "pydantic", "builtins", "abc", "typing"}
_imported_with: dict[str, list[Path]] = {}
_digests_at_import: dict[Path, str] = {}


def import_plugin(module: str, folder: Path) -> ModuleType:
    """Imports a module that is installed or lies in `folder`, and notes what else it took from there."""
    top = module.partition(".")[0]
    if top == "__main__":
        raise UserError("A plug-in must be in a module of its own, so that executors can import it.")
    sys.path.append(str(folder))
    try:
        imported = import_module(module)
    finally:
        sys.path.pop()  # or a jobs.py there could hide ours
    beside = PathFinder.find_spec(top, [str(folder)])
    if beside and beside.origin and not Path(beside.origin).samefile(str(sys.modules[top].__file__)):
        raise UserError(f"Python has another module '{top}', {_source(top)}. Rename the one in {folder}.")
    tops = {name for name in list(sys.modules) if "." not in name and _has_source(name)} - {"__main__"}
    _imported_with[top] = [_source(name) for name in tops if _source(name).parent == folder]
    return imported


def plugin_sources(settings: object) -> list[Path]:
    """The modules and packages that a user's class comes from, with those beside them that it imported."""
    tops = {cls.__module__.partition(".")[0] for cls in type(settings).__mro__}
    sources = {_source(top) for top in tops if _has_source(top)}
    return sorted(sources | {source for top in tops for source in _imported_with.get(top, [])})


def check_unchanged(model: object) -> None:
    """Python keeps running the code that it first imported, which must not get the key of newer source."""
    for source in plugin_sources(model):
        now = digest(source)
        if _digests_at_import.setdefault(source, now) != now:
            raise UserError(f"{source} has changed since it was imported. Restart Python to use it.")


def _has_source(top: str) -> bool:
    return top not in _OURS and bool(getattr(sys.modules[top], "__file__", None))


def _source(top: str) -> Path:
    file = Path(str(sys.modules[top].__file__))
    return file.parent if file.name == "__init__.py" else file
