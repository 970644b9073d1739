"""What a run will make, and where: each artefact's key, from the settings and the files that it reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from conf.schema import Settings
from conf.words import HOMONYMS, STOP_WORDS
from pipeline.workspace import Workspace, key_of
from udfs.corpus.demo import demo_path
from udfs.corpus.files import extension_of, find_files
from udfs.datasets.download import location
from udfs.experiment.trials import TrialSet
from udfs.models.base import Model, Need, Recipe
from udfs.models.building import Order, identity
from udfs.models.plugins import plugin_sources
from udfs.models.registry import describe, nested
from udfs.storage import Artefact, digest
from udfs.tables.words import Homonyms, read_homonyms, read_pairs, read_word_list

if TYPE_CHECKING:
    from udfs.datasets.labels import SenseData

# Raise a step's version when the same inputs would give another artefact.
VERSIONS = {"corpus": 1, "pairs": 1, "trials": 1, "senses": 1, "predictions": 1}
CAPS = {"max_items", "max_examples"}


@dataclass(frozen=True, eq=False)
class Plan:
    """With `sims`, models learn from the corpus's first half. With none, they learn from all of it."""

    workspace: Workspace
    settings: Settings
    models: Mapping[str, Model]
    sims: Sequence[int] = ()
    downloads: Sequence[str] = ()  # the public data sets that must be there before any key is known
    pooled: bool = False
    at_most: bool = False  # whether fewer pairs than asked for will do
    senses: bool = False  # whether it tests on the sense data set
    _digests: dict[Path, str] = field(default_factory=dict, init=False)

    def check(self) -> None:
        """Finds the mistakes that keys do not show, once there is work to do and before Spark starts."""
        if self.senses and not self.workspace.has(self.trials(None)):
            _ = self.sense_data

    @cached_property
    def files(self) -> list[Path]:
        path = self.settings.corpus.path
        if path in ("demo", "openstax"):
            return [demo_path() if path == "demo" else location(path)]
        found = find_files(path)
        # What runs have written is no text, even if --out lies in the corpus's folder.
        written = self.workspace.written_folders()
        inside = {
            parent
            for parent in {file.parent for file in found}
            if any(map(parent.resolve().is_relative_to, written))
        }
        return [file for file in found if file.parent not in inside] or found

    def read_fingerprint(self) -> str:
        """A hash of the corpus's files: their content, their kinds and their order, but not their names."""
        return xxhash.xxh3_128_hexdigest(
            "".join(extension_of(file) + digest(file) for file in self.files).encode()
        )

    @cached_property
    def fingerprint(self) -> str:
        return self.read_fingerprint()

    @cached_property
    def stop_words(self) -> frozenset[str] | None:
        return self._word_list(self.settings.corpus.stop_words)

    @cached_property
    def excluded(self) -> frozenset[str]:
        return self._word_list(self.settings.pairs.exclude) or frozenset()

    @cached_property
    def given_pairs(self) -> list[tuple[str, str]]:
        file = self.settings.pairs.file
        return read_pairs(file, self.settings.corpus.encoding) if file else []

    @cached_property
    def norms(self) -> Homonyms | None:
        name = self.settings.pairs.homonyms
        if not name or self.given_pairs:
            return None
        return (
            read_homonyms(location(name), "utf-8")
            if name == "edom"
            else read_homonyms(name, self.settings.corpus.encoding)
        )

    @cached_property
    def sense_data(self) -> "SenseData":
        from udfs.datasets.senses import load_senses

        return load_senses(self.settings.senses, self.settings.corpus.encoding)

    @cached_property
    def corpus(self) -> Artefact:
        unused = {"path", "stop_words"} | (set() if self.sims else {"split", "seed"})
        stop_words = None if self.stop_words is None else sorted(self.stop_words)
        lists = sorted(STOP_WORDS), self.settings.corpus.path == "demo"
        parts = (
            self.fingerprint,
            lists,
            self.settings.corpus.model_dump(exclude=unused),
            stop_words,
            bool(self.sims),
        )
        return self._artefact("corpus", *parts, libraries=("regex", "gensim"))

    @cached_property
    def _sampling(self) -> str:
        if self.given_pairs:
            return key_of(self.given_pairs)
        norms = self.norms and [
            self.norms.words,
            *(a.tolist() for a in self.norms[1:3]),
            sorted(self.norms.known),
        ]
        settings = self.settings.pairs.model_dump(exclude={"file", "homonyms", "exclude", *CAPS})
        return key_of(settings, norms, sorted(self.excluded), sorted(HOMONYMS), self.at_most)

    def pairs(self, sim: int) -> Artefact:
        return self._artefact("pairs", self.corpus.key, self._sampling, sim)

    def trials(self, sim: int | None) -> Artefact:
        """A simulation's items and examples or, with no simulation, those of the sense data set."""
        if sim is not None:
            return self._artefact("trials", self.pairs(sim).key, self.settings.pairs.model_dump(include=CAPS))
        from udfs.datasets.senses import source_files

        senses = self.settings.senses
        files = [(extension_of(file), self.digest(file)) for file in source_files(senses)]
        settings = senses.model_dump(exclude={"dataset", "simulations"}), self.settings.corpus.encoding
        return self._artefact("senses", self.corpus.key, Path(senses.dataset).name, files, *settings)

    def trial_set(self, sim: int | None) -> TrialSet:
        folder = self.trials(sim).path
        return (
            TrialSet(folder, folder)
            if sim is None
            else TrialSet(folder, self.corpus.path, self.pairs(sim).path)
        )

    def orders(self, needs: Mapping[str, Need], sim: int | None) -> dict[str, Order]:
        return {
            name: self._order(need.recipe, sim if need.rewritten else None) for name, need in needs.items()
        }

    def folders(self, needs: Mapping[str, Need], sim: int | None) -> dict[str, Path]:
        return {name: order.target.path for name, order in self.orders(needs, sim).items()}

    def orders_of(self, model: Model) -> list[Order]:
        """All that a model needs built in this run, each artefact once and after those that it rests on."""
        wanted = (order for sim in self.rounds for order in self.orders(model.all_needs(), sim).values())
        return list({order.target: order for top in wanted for order in top.with_inputs()}.values())

    def predictions(self, model: Model, sim: int | None) -> Artefact:
        built = {name: order.target.key for name, order in self.orders(model.needs(), sim).items()}
        return self._artefact("predictions", self.trials(sim).key, self.model_key(model), built)

    def model_key(self, model: Model) -> str:
        """All that decides what a model does with its artefacts."""
        parts = list(nested(model))
        libraries = tuple(name for part in parts for name in part.libraries)
        return key_of(
            describe(model), [(part.version, self._read_by(part)) for part in parts], libraries=libraries
        )

    @cached_property
    def trained_folders(self) -> dict[str, dict[str, Path]]:
        """Each model's artefacts, once it is trained on the whole corpus."""
        return {name: self.folders(model.all_needs(), None) for name, model in self.models.items()}

    @cached_property
    def trained_key(self) -> str:
        """All that decides what the models are, once they are trained on the whole corpus."""
        models = [
            (name, self.model_key(model), [folder.name for folder in self.trained_folders[name].values()])
            for name, model in self.models.items()
        ]
        return key_of(self.corpus.key, models)

    @property
    def rounds(self) -> Sequence[int | None]:
        """The simulations or, without any, one round that has no number."""
        return self.sims or (None,)

    def each(self) -> Iterator[tuple[int | None, str, Model]]:
        return ((sim, name, model) for sim in self.rounds for name, model in self.models.items())

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            self._digests[path] = digest(path)
        return self._digests[path]

    def _order(self, recipe: Recipe, sim: int | None) -> Order:
        pairs = None if sim is None else self.pairs(sim)
        seed = (
            recipe.seed
            if sim is None
            else int(np.random.SeedSequence([recipe.seed, sim]).generate_state(1)[0])
        )
        inputs = {name: self._order(needed, sim) for name, needed in recipe.inputs().items()}
        keys = (pairs or self.corpus).key, {name: order.target.key for name, order in inputs.items()}
        target = self.workspace.artefact(
            "models", identity(recipe), self._read_by(recipe), keys, libraries=recipe.libraries
        )
        return Order(recipe, self.corpus.path, pairs.path if pairs else None, seed, inputs, target)

    def _read_by(self, settings: Model | Recipe) -> list[str]:
        return [self.digest(path) for path in (*settings.files(), *plugin_sources(settings))]

    def _artefact(self, kind: str, *parts: Any, libraries: tuple[str, ...] = ()) -> Artefact:
        return self.workspace.artefact(kind, VERSIONS[kind], *parts, libraries=libraries)

    def _word_list(self, file: str) -> frozenset[str] | None:
        return read_word_list(file, self.settings.corpus.encoding) if file else None
