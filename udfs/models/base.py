"""What a model is: settings that name the artefacts it needs, and make a disambiguator or an encoder."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from conf.errors import UserError
from conf.schema import Section, Seed
from udfs.arrays import Floats, Ints, Matrix
from udfs.corpus.documents import Documents, Occurrences
from udfs.corpus.vocabulary import Vocabulary


@dataclass(frozen=True)
class Meaning:
    """A label with cue words, example occurrences, or both."""

    label: str
    cues: tuple[str, ...] = ()
    examples: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # indices into the Occurrences


@dataclass(frozen=True)
class Problem:
    """Occurrences of one ambiguous word, and the meanings to choose from."""

    items: Ints  # indices into the Occurrences
    meanings: Sequence[Meaning]


class Disambiguator(Protocol):
    def score(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        """For each problem, items x meanings. Scores compare within a row; NaN is "cannot tell"."""


class Encoder(Protocol):
    def encode(self, occurrences: Occurrences) -> list[Matrix]:
        """Features in one or more parts, dense or sparse, each with a row for each occurrence."""


@dataclass(frozen=True, eq=False)
class Training:
    """What a recipe learns from: the training text, original or rewritten, and the artefacts it asked for."""

    blocks: Sequence[Documents]
    seed: int  # the recipe's own `seed`, mixed with the simulation's number if the text is rewritten
    inputs: Mapping[str, Any] = field(default_factory=dict)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.blocks[0].vocabulary

    @cached_property
    def documents(self) -> Documents:
        """All blocks as one."""
        return Documents.concatenate(self.blocks)


class Recipe(Section):
    """Settings that build one artefact, a folder of Parquet, JSON and .npy files, from training text."""

    version: ClassVar[int] = 1  # raise it when the same settings would build another artefact
    libraries: ClassVar[tuple[str, ...]] = ()  # beyond NumPy, SciPy and Arrow: their versions enter the key
    readout_settings: ClassVar[frozenset[str]] = frozenset()  # these do not shape the artefact

    seed: Seed = 1

    def inputs(self) -> dict[str, "Recipe"]:
        """Artefacts of the same text that are built first, and arrive in `Training.inputs`."""
        return {}

    def files(self) -> list[Path]:
        """The files that it reads. Their content enters the key."""
        return []

    def check_size(self, vocabulary: Vocabulary) -> None:
        """Raises a UserError, before any training, if the artefact would be too large."""

    @abstractmethod
    def load(self, folder: Path) -> Any: ...


class WholeRecipe(Recipe):
    """Built in one task."""

    @abstractmethod
    def build(self, training: Training, folder: Path) -> None: ...


class BlockRecipe(Recipe):
    """Built block by block, in many tasks, and then merged in one."""

    keeps_parts: ClassVar[bool] = False  # whether the parts, sub-folders of the artefact, outlive `merge`

    @abstractmethod
    def build_block(self, block: Documents, part: Path) -> None: ...

    @abstractmethod
    def merge(self, parts: Sequence[Path], training: Training, folder: Path) -> None:
        """`parts` are in the order of the blocks, which is the order to sum them in."""


class Need(NamedTuple):
    """An artefact of the original text or the rewritten one. Outside a simulation they are the same."""

    recipe: Recipe
    rewritten: bool = False


Artefacts = Mapping[str, Any]  # loaded, under the names that `needs` gave them


class Model(Section):
    """One entry of `--models`."""

    version: ClassVar[int] = 1  # raise it when the same settings and artefacts would give other scores
    libraries: ClassVar[tuple[str, ...]] = ()
    citations: ClassVar[tuple[str, ...]] = ()  # keys of conf/citations.toml
    supervised: ClassVar[bool] = False  # whether it decides from labelled examples, and not from cue words
    default_encoder: ClassVar[str] = ""  # if set, it has a setting `encoder`, which holds another Model
    # In the artificial language: the defaults that differ, and whether the probe is the ambiguous word
    # with one neighbour, as for count models, or the two neighbours alone, as for models that predict.
    artificial: ClassVar[dict[str, Any]] = {}
    probe_with_word: ClassVar[bool] = False

    def needs(self) -> dict[str, Need]:
        """The artefacts that `disambiguator` gets."""
        return {}

    def encoder_needs(self) -> dict[str, Need]:
        """The artefacts that `as_encoder` gets."""
        return {}

    def all_needs(self) -> dict[str, Need]:
        return self.needs() | self.encoder_needs()

    def files(self) -> list[Path]:
        """The files that it reads. Their content enters the key."""
        return []

    def check(self) -> None:
        """Raises a UserError, before Spark starts, if it cannot run here."""

    def context(self) -> str:
        """What it sees of an item, in a few words."""
        return "not stated"

    def encoder_context(self, window: int | None = None) -> str:
        """What it sees of an item as an encoder, in a few words."""
        return self.context()

    def disambiguator(self, artefacts: Artefacts) -> Disambiguator:
        raise UserError(f"{type(self).__name__} is only an encoder. Make it the `encoder` of a rule.")

    def as_encoder(self, artefacts: Artefacts, window: int | None = None) -> Encoder:
        """An encoder that sees `window` words on each side at most or, with none, as many as it likes."""
        raise UserError(f"{type(self).__name__} cannot be an encoder.")

    def can(self, role: str) -> bool:
        """Whether it has the method "disambiguator", or "as_encoder"."""
        return getattr(type(self), role) is not getattr(Model, role)
