"""Builds artefacts from recipes. Spark's runners call these steps, and `fit` chains them without Spark."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from udfs.corpus.documents import Documents
from udfs.models.base import Artefacts, BlockRecipe, Need, Recipe, Training, WholeRecipe
from udfs.storage import Artefact


@dataclass(frozen=True, eq=False)
class Order:
    """An artefact to build: a recipe, and the text to build it from."""

    recipe: Recipe
    corpus: Path
    pairs: Path | None  # the pairs that are merged in the text, if any
    seed: int
    inputs: Mapping[str, "Order"]
    target: Artefact

    def with_inputs(self) -> Iterator["Order"]:
        """This order, after all that it rests on."""
        for order in self.inputs.values():
            yield from order.with_inputs()
        yield self


def identity(recipe: Recipe) -> str:
    """Equal for recipes that build the same artefact from the same text."""
    settings = recipe.model_dump(mode="json", exclude=set(recipe.readout_settings))
    return json.dumps([type(recipe).__module__, type(recipe).__qualname__, recipe.version, settings])


def part_folder(folder: Path, block: int) -> Path:
    return folder / f"part-{block:05}"


def finish(recipe: Recipe, training: Training, parts: Path, folder: Path) -> None:
    """Builds a whole artefact in `folder`, or merges into it the parts that are under `parts`."""
    if isinstance(recipe, WholeRecipe):
        recipe.build(training, folder)
        return
    assert isinstance(recipe, BlockRecipe)
    if recipe.keeps_parts:  # copied, so that a retried task finds them again
        parts = shutil.copytree(parts, folder, dirs_exist_ok=True)
    recipe.merge([part_folder(parts, block) for block in range(len(training.blocks))], training, folder)


def load(needs: Mapping[str, Need], folders: Mapping[str, Path]) -> Artefacts:
    """Opens the artefacts of `needs`. Names that share a folder share one object."""
    recipes = {folders[name]: need.recipe for name, need in needs.items()}
    loaded = {folder: recipe.load(folder) for folder, recipe in recipes.items()}
    return {name: loaded[folders[name]] for name in needs}


def fit(needs: Mapping[str, Need], blocks: Sequence[Documents], scratch: Path) -> Artefacts:
    """Builds and opens artefacts in this process, with their files under `scratch`."""
    return load(needs, build_folders(needs, blocks, scratch))


def build_folders(needs: Mapping[str, Need], blocks: Sequence[Documents], scratch: Path) -> dict[str, Path]:
    built: dict[str, Path] = {}

    def build(recipe: Recipe) -> Path:
        if identity(recipe) not in built:
            parts, folder = Path(mkdtemp(dir=scratch)), Path(mkdtemp(dir=scratch))
            inputs = {name: needed.load(build(needed)) for name, needed in recipe.inputs().items()}
            if isinstance(recipe, BlockRecipe):
                for number, block in enumerate(blocks):
                    part_folder(parts, number).mkdir()
                    recipe.build_block(block, part_folder(parts, number))
            finish(recipe, Training(blocks, recipe.seed, inputs), parts, folder)
            built[identity(recipe)] = folder
        return built[identity(recipe)]

    return {name: build(need.recipe) for name, need in needs.items()}
