"""The table of model types, and the step from `[models.*]` tables to models."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any, get_origin

from conf.errors import UserError, suggest
from udfs.models.base import Model

TYPES = {
    "cbow": "udfs.models.spaces.word2vec:Cbow",
    "skipgram": "udfs.models.spaces.word2vec:SkipGram",
    "its": "udfs.models.its:Its",
    "ridge": "udfs.models.rules.ridge:Ridge",
}

Tables = Mapping[str, Mapping[str, Any]]


def resolve(names: Sequence[str], tables: Tables, folder: Path = Path()) -> dict[str, Model]:
    """The models that `names` stand for: built-in types, or tables of a settings file in `folder`.

    A table with lists for settings gives a model for each combination of their values.
    """
    catalogue = _Catalogue(tables, folder)
    for name in tables:  # a mistake in a table that this run leaves out is a mistake all the same
        catalogue.models(name)
    return {label: model for name in names for label, model in catalogue.models(name).items()}


def describe(model: Model) -> dict[str, Any]:
    """A model's type and all of its settings, as JSON that `restore` reads."""
    path = f"{type(model).__module__}:{type(model).__qualname__}"
    kind = next((name for name, known in TYPES.items() if known == path), path)
    nested = {key: describe(value) for key, value in model if isinstance(value, Model)}
    return {"type": kind} | model.model_dump(mode="json", exclude=set(nested)) | nested


def restore(description: Mapping[str, Any], folder: Path = Path()) -> Model:
    (model,) = _Catalogue({"saved": description}, folder).models("saved").values()
    return model


def plugin_source(settings: object) -> Path | None:
    """The module, or the package, that a user's class comes from. None for a built-in one."""
    top = type(settings).__module__.partition(".")[0]
    if top == "udfs":
        return None
    source = Path(str(sys.modules[top].__file__))
    return source.parent if source.name == "__init__.py" else source


@dataclass(frozen=True)
class _Catalogue:
    tables: Tables
    folder: Path

    def models(self, name: str, within: tuple[str, ...] = ()) -> dict[str, Model]:
        return self._expand(name, self._table(name, within), (*within, name))

    def _table(self, name: str, within: tuple[str, ...]) -> dict[str, Any]:
        """A model's raw settings, on top of those of the model that it is `like`."""
        if name in within:
            raise UserError(f"[models.{name}] refers to itself, by way of {' -> '.join(within)}.")
        if name not in self.tables and name not in TYPES:
            raise UserError(f"Unknown model '{name}'. {suggest(name, {*TYPES, *self.tables})}")
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise UserError(f"The model name '{name}' may hold only letters, digits, '-', '_' and '.'.")
        table = dict(self.tables.get(name, {}))
        if "like" in table:
            return self._table(str(table.pop("like")), (*within, name)) | table
        return {"type": name} | table

    def _expand(self, name: str, table: Mapping[str, Any], within: tuple[str, ...]) -> dict[str, Model]:
        cls = self._class(name, str(table.get("type")))
        settings = {key: value for key, value in table.items() if key != "type"}
        lists = [key for key, field in cls.model_fields.items() if get_origin(field.annotation) is list]
        grid = {key: value for key, value in settings.items() if isinstance(value, list) and key not in lists}
        for key in (key for key, values in grid.items() if not values):
            raise UserError(f"Bad setting models.{name}.{key} = []: a list needs at least one value.")
        models = {}
        for values in product(*grid.values()):
            chosen = dict(zip(grid, values, strict=True))
            label = name + "".join(_suffix(key, value) for key, value in chosen.items())
            for suffix, encoder in self._encoders(cls, settings | chosen, within).items():
                models[label + suffix] = cls.parse(settings | chosen | encoder, f"models.{name}", self.folder)
        return models

    def _encoders(
        self, cls: type[Model], settings: Mapping[str, Any], within: tuple[str, ...]
    ) -> dict[str, dict[str, Model]]:
        """A rule's `encoder`, a name or an inline table, as a model: several if it is a grid."""
        if not cls.default_encoder:
            return {"": {}}
        given = settings.get("encoder", cls.default_encoder)
        inline = isinstance(given, Mapping)
        found = self._expand(within[-1], given, within) if inline else self.models(str(given), within)
        return {f"-{label}" if len(found) > 1 else "": {"encoder": model} for label, model in found.items()}

    def _class(self, name: str, kind: str) -> type[Model]:
        if kind not in TYPES and ":" not in kind:
            raise UserError(f"[models.{name}] needs a known `type`, not '{kind}'. {suggest(kind, TYPES)}")
        module, _, attribute = TYPES.get(kind, kind).partition(":")
        if kind not in TYPES and str(self.folder.absolute()) not in sys.path:
            sys.path.append(str(self.folder.absolute()))
        try:
            cls = getattr(import_module(module), attribute)
        except Exception as error:
            raise UserError(f"Cannot load '{kind}' for [models.{name}]: {error!r}.") from error
        if not (isinstance(cls, type) and issubclass(cls, Model)):
            raise UserError(f"'{kind}' must be a subclass of udfs.models.base.Model.")
        if missing := sorted(cls.__abstractmethods__):
            raise UserError(f"'{kind}' must define {', '.join(missing)}.")
        return cls


def _suffix(key: str, value: object) -> str:
    return f"-{key}-" + re.sub(
        r"[^\w.-]+", "_", str(value).lower() if isinstance(value, bool) else str(value)
    )
