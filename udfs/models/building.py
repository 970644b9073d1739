"""Builds artefacts from recipes. Spark's runners call these steps, and `fit` chains them without Spark."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from udfs.corpus.documents import Documents
from udfs.models.base import Artefacts, BlockRecipe, Need, Recipe, Training, WholeRecipe


def identity(recipe: Recipe) -> str:
    """Equal for recipes that build the same artefact from the same text."""
    settings = recipe.model_dump(mode="json", exclude=set(recipe.readout_settings))
    return json.dumps([type(recipe).__module__, type(recipe).__qualname__, recipe.version, settings])


def part_folder(folder: Path, block: int) -> Path:
    return folder / f"part-{block:05}"


def finish(recipe: Recipe, training: Training, folder: Path) -> None:
    """Builds a whole artefact in `folder`, or merges the parts that are there."""
    if isinstance(recipe, WholeRecipe):
        recipe.build(training, folder)
        return
    assert isinstance(recipe, BlockRecipe)
    parts = [part_folder(folder, block) for block in range(len(training.blocks))]
    recipe.merge(parts, training, folder)
    for part in [] if recipe.keeps_parts else parts:
        shutil.rmtree(part)


def load(needs: Mapping[str, Need], folders: Mapping[str, Path]) -> Artefacts:
    """Opens the artefacts of `needs`. Names that share a folder share one object."""
    recipes = {folders[name]: need.recipe for name, need in needs.items()}
    loaded = {folder: recipe.load(folder) for folder, recipe in recipes.items()}
    return {name: loaded[folders[name]] for name in needs}


def fit(needs: Mapping[str, Need], blocks: Sequence[Documents], scratch: Path) -> Artefacts:
    """Builds and opens artefacts in this process, with their files under `scratch`."""
    built: dict[str, Any] = {}

    def build(recipe: Recipe) -> Any:
        if identity(recipe) not in built:
            folder = Path(mkdtemp(dir=scratch))
            inputs = {name: build(needed) for name, needed in recipe.inputs().items()}
            if isinstance(recipe, BlockRecipe):
                for number, block in enumerate(blocks):
                    part_folder(folder, number).mkdir()
                    recipe.build_block(block, part_folder(folder, number))
            finish(recipe, Training(blocks, recipe.seed, inputs), folder)
            built[identity(recipe)] = recipe.load(folder)
        return built[identity(recipe)]

    return {name: build(need.recipe) for name, need in needs.items()}
