"""Finding the folders of one saved model, opening them, and naming the model."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from conf.errors import UserError, suggest
from udfs.models.saved import ABOUT, SavedModel
from udfs.queries.lookup import Lookup


def open_seeds(paths: Sequence[Path | str]) -> tuple[Lookup, ...]:
    """Opens one model under each of its seeds. `load_model` describes the `paths`."""
    folders = {folder.resolve(): folder for given in paths for folder in _folders(Path(given))}
    lookups = [_open(folder) for folder in folders.values()]
    for other in lookups[1:]:
        if _without_seeds(other.saved.about) != _without_seeds(lookups[0].saved.about) or (
            other.words != lookups[0].words
        ):
            raise UserError(
                f"{lookups[0].saved.folder} and {other.saved.folder} differ in more than their seed, "
                "so their cosines have no mean. Ask them one at a time."
            )
    return tuple(lookups)


def name_of(seeds: Sequence[Lookup]) -> str:
    """The name that a model had in its run. Several `seeds` go by the name that they share."""
    names = [str(seed.saved.about["name"]) for seed in seeds]
    if len(names) == 1:
        return names[0]
    return ", ".join(dict.fromkeys(re.sub(r"-seed-\d+", "", name) for name in names))


def _folders(path: Path) -> list[Path]:
    path = path.expanduser()
    patterns = [glob.escape(str(path)), glob.escape(str(path)) + "-seed-*", str(path)]
    for pattern in patterns:
        if found := [Path(file).parent for file in sorted(glob.glob(f"{pattern}/{ABOUT}"))]:  # noqa: PTH207
            return found
    near = [file.parent for at in (path, path / "models", path.parent) for file in at.glob(f"*/{ABOUT}")]
    cure = suggest(str(path), map(str, near)) if near else "TrainModels saves them as OUT/latest/models/NAME."
    raise UserError(f"{path} is not a saved model. {cure}")


def _open(folder: Path) -> Lookup:
    try:
        return Lookup(SavedModel(folder))
    except (OSError, EOFError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise UserError(
            f"{folder} is damaged or incomplete ({error!s:.200}). Copy or train it again."
        ) from error


def _without_seeds(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_seeds(inner) for key, inner in value.items() if key not in ("seed", "name", "text")}
