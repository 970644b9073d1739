"""ITS, the instance theory of semantics (Jamieson, Avery, Johns & Jones 2018)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import xxhash
from pydantic import Field
from scipy import sparse

from conf.schema import Count
from udfs.arrays import (
    Floats,
    Ints,
    Matrix,
    Sparse,
    dense,
    load_matrix,
    offsets_of,
    row_norms,
    save_matrix,
    unit_rows,
)
from udfs.corpus.documents import Documents, Occurrences
from udfs.corpus.vocabulary import Vocabulary, bags_of_words, load_words, save_words
from udfs.models.base import Artefacts, BlockRecipe, Model, Need, Problem, Training

SLAB = 2048  # traces, or random word vectors, that are in memory at once
PROBE_FLOATS = 2**27  # bounds the probes or echoes that are in memory at once
ECHOES = 64  # one-hot echoes, each as long as the vocabulary, that are in memory at once


class Its(Model, BlockRecipe):
    """A document's trace M_i is the sum of its words' vectors.

    A probe p activates each trace by a_i = cos(p, M_i)^3, and its echo is the sum of a_i M_i. The meaning
    whose cue words' echo has the highest cosine with the echo of an item's probe wins.
    """

    citations = ("jamieson2018",)
    readout_settings = frozenset({"probe", "window", "window_counts_stop_words"})
    keeps_parts = True
    probe_with_word = True
    artificial: ClassVar[dict[str, Any]] = {"probe": "product"}

    dimensions: Annotated[int, Field(ge=0, le=100_000)] = 0  # 0: one-hot word vectors
    stop_words_in_traces: bool = False
    probe: Literal["sum", "product"] = "sum"
    window: Count = 5
    window_counts_stop_words: bool = False

    def needs(self) -> dict[str, Need]:
        return {"traces": Need(self)}

    def context(self) -> str:
        return f"{self.window} {'' if self.window_counts_stop_words else 'non-stop '}words each side"

    def disambiguator(self, artefacts: Artefacts) -> "Retrieval":
        return Retrieval(self, artefacts["traces"])

    def build_block(self, block: Documents, part: Path) -> None:
        columns = self._columns(block.vocabulary)
        bags, words = block.bags()[:, columns], block.vocabulary.spell(columns)
        # Equal traces are stored once, with their lengths added up, which leaves every echo as it is.
        hashes = bags.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=len(words))
        _, distinct, copies = np.unique(hashes, return_index=True, return_counts=True)
        size = SLAB if self.dimensions else 2 * SLAB
        for number, start in enumerate(range(0, len(distinct), size)):
            traces = self.vectors(bags[distinct[start : start + size]], words)
            np.save(
                part / f"norms-{number:05}.npy",
                row_norms(traces) * copies[start : start + size].astype(np.float32),
            )
            save_matrix(part, f"traces-{number:05}", unit_rows(traces).T)

    def merge(self, parts: Sequence[Path], training: Training, folder: Path) -> None:
        save_words(folder, training.vocabulary.spell(self._columns(training.vocabulary)))

    def load(self, folder: Path) -> "Memory":
        return Memory(load_words(folder), folder)

    def vectors(self, bags: Sparse, words: Sequence[str]) -> Matrix:
        """The sum of each bag's word vectors. Random ones are N(0, 1/n), and are drawn anew from the word."""
        if not self.dimensions:
            return bags
        sums = np.zeros((bags.shape[0], self.dimensions), np.float32)
        used = np.unique(bags.indices)
        for start in range(0, len(used), SLAB):
            batch = used[start : start + SLAB]
            drawn = np.empty((len(batch), self.dimensions), np.float32)
            for row, word in zip(drawn, batch, strict=True):
                seed = [self.seed, xxhash.xxh3_64_intdigest(words[word].encode())]
                np.random.default_rng(seed).standard_normal(dtype=np.float32, out=row)
            sums += bags[:, batch] @ drawn
        sums /= np.float32(np.sqrt(self.dimensions))
        return sums

    def _columns(self, vocabulary: Vocabulary) -> Ints:
        trained = vocabulary.trained
        return trained if self.stop_words_in_traces else trained[~vocabulary.stop[trained]]


@dataclass(frozen=True, eq=False)
class Memory:
    """The traces on disk. They are read a slab at a time, so they never have to fit in memory."""

    words: list[str]
    folder: Path

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def slabs(self) -> Iterator[tuple[Matrix, Floats]]:
        """In a fixed order: unit traces, one to a column, and their lengths."""
        for norms in sorted(self.folder.glob("part-*/norms-*.npy")):
            yield load_matrix(norms.parent, norms.stem.replace("norms", "traces")), np.load(norms)


@dataclass(frozen=True)
class Probes:
    """Unit vectors. Each is a probe or, if each row of `factors` lists a probe's vectors, a word."""

    vectors: Matrix
    factors: Ints | None = None

    def activations(self, traces: Matrix) -> Floats:
        """Probes x traces."""
        cosines = dense(self.vectors @ traces)
        cubes = np.multiply(cosines * cosines, cosines, out=cosines)
        if self.factors is None:
            return cubes
        cubes = np.vstack([cubes, np.ones((1, cubes.shape[1]), cubes.dtype)])
        product = np.ones((len(self.factors), cubes.shape[1]))  # float64: ten cubes underflow float32
        for column in self.factors.T:
            product *= cubes[column]
        return product


@dataclass(frozen=True)
class Retrieval:
    settings: Its
    memory: Memory

    def score(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        """The sum over traces of a_i (M_i . e), with e a meaning's unit echo.

        That is the cosine of the two echoes times the length of the probe's, which is the same for all
        meanings. So the probe's echo is never formed.
        """
        cues = [meaning.cues for problem in problems for meaning in problem.meanings]
        targets = np.ascontiguousarray(unit_rows(self.cue_echoes(cues)).T)
        columns = offsets_of(np.array([len(problem.meanings) for problem in problems]))
        rows = offsets_of(np.array([len(problem.items) for problem in problems]))
        window = self._window(occurrences.take(np.concatenate([problem.items for problem in problems])))
        scores: list[Floats] = [np.zeros((len(problem.items), len(problem.meanings))) for problem in problems]
        size = self._batch(window)
        for start in range(0, len(window), size):
            end = min(start + size, len(window))
            probes = self._probes(occurrences, window[start:end])
            first, last = np.searchsorted(rows, [start, end - 1], "right") - 1
            wanted = np.ascontiguousarray(targets[:, columns[first] : columns[last + 1]])
            for traces, norms in self.memory.slabs():
                activations, matches = probes.activations(traces), (traces.T @ wanted) * norms[:, None]
                for i in range(first, last + 1):
                    a, b = max(rows[i], start), min(rows[i + 1], end)
                    own = matches[:, columns[i] - columns[first] : columns[i + 1] - columns[first]]
                    scores[i][a - rows[i] : b - rows[i]] += activations[a - start : b - start] @ own
        blind, unknown = window[:, :-1].max(axis=1) < 0, ~np.asarray(targets.any(axis=0))
        for i, score in enumerate(scores):
            score[blind[rows[i] : rows[i + 1]] | ~score.any(axis=1)] = np.nan
            score[:, unknown[columns[i] : columns[i + 1]]] = np.nan
        return scores

    def cosines(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        """True cosines, which compare across items too. NaN where either echo is empty."""
        window = self._window(occurrences.take(np.concatenate([problem.items for problem in problems])))
        rows = offsets_of(np.array([len(problem.items) for problem in problems]))
        scores: list[Floats] = [np.empty((len(problem.items), len(problem.meanings))) for problem in problems]
        size = self._batch(window) if self.settings.dimensions else ECHOES
        ready: list[tuple[str, ...]] = []  # the cues whose echoes are at hand, some ahead of their turn
        cues = ready
        for start in range(0, len(window), size):
            end = min(start + size, len(window))
            first, last = np.searchsorted(rows, [start, end - 1], "right") - 1
            if cues != (wanted := _cues_of(problems[first : last + 1])):
                if not set(wanted) <= set(ready):
                    ready = _cues_of(problems[first : first + ECHOES])[:ECHOES]
                    ready = ready if len(ready) > len(wanted) else wanted
                    echoes = self.cue_echoes(ready)
                cues, targets = wanted, echoes.T.take([ready.index(cue) for cue in wanted], axis=1).T
                lengths = _lengths(targets)
            products, own_lengths = self._products(self._probes(occurrences, window[start:end]), targets)
            with np.errstate(invalid="ignore"):
                table = products / np.outer(own_lengths, lengths)
            for i in range(first, last + 1):
                a, b = max(rows[i], start), min(rows[i + 1], end)
                own = [cues.index(meaning.cues) for meaning in problems[i].meanings]
                scores[i][a - rows[i] : b - rows[i]] = table[a - start : b - start, own]
        return scores

    def echoes(self, occurrences: Occurrences) -> Floats:
        """The echo of each occurrence's probe: its context and the word itself."""
        return self._echoes(self._probes(occurrences, self._window(occurrences)))

    def cue_echoes(self, cues: Sequence[Sequence[str]]) -> Floats:
        """The echo of the sum of each list of words."""
        return self._echoes(Probes(self._unit(bags_of_words(cues, self.memory.index))))

    def _batch(self, window: Ints) -> int:
        """How many probes to hold at once. A product probe needs a vector for each distinct word."""
        if not self.settings.dimensions:
            return SLAB
        size = vectors = max(1, PROBE_FLOATS // self.settings.dimensions)
        while self.settings.probe == "product" and size > 1:
            if all(len(np.unique(window[i : i + size])) <= vectors for i in range(0, len(window), size)):
                break
            size = size * 3 // 4
        return size

    def _echoes(self, probes: Probes) -> Floats:
        slabs = self.memory.slabs()
        return np.asarray(sum(traces @ (probes.activations(traces) * norms).T for traces, norms in slabs)).T

    def _products(self, probes: Probes, targets: Floats) -> tuple[Floats, Floats]:
        """The products of the probes' echoes with `targets`, and the lengths of those echoes."""
        echoes = self._echoes(probes)
        return echoes @ targets.T, _lengths(echoes)

    def _window(self, occurrences: Occurrences) -> Ints:
        """The probe's context words and then the word itself; -1 for those that no trace has."""
        vocabulary, size = occurrences.vocabulary, self.settings.window
        window = occurrences.window(size, None if self.settings.window_counts_stop_words else vocabulary.stop)
        window = np.column_stack([np.where(vocabulary.stop[window], -1, window), occurrences.ids])
        used = np.unique(window[window >= 0])
        known = self._words(occurrences, used).count_nonzero(axis=1) > 0
        return np.where(np.isin(window, used[known]), window, -1)

    def _words(self, occurrences: Occurrences, ids: Ints) -> Sparse:
        return occurrences.vocabulary.project(occurrences.bags(ids[:, None]), self.memory.index)

    def _probes(self, occurrences: Occurrences, window: Ints) -> Probes:
        if self.settings.probe == "sum":
            return Probes(
                self._unit(occurrences.vocabulary.project(occurrences.bags(window), self.memory.index))
            )
        used = np.unique(window[window >= 0])
        factors = np.where(window >= 0, np.searchsorted(used, window), -1)
        return Probes(self._unit(self._words(occurrences, used)), factors)

    def _unit(self, bags: Sparse) -> Matrix:
        return unit_rows(self.settings.vectors(sparse.csr_array(bags), self.memory.words))


def _cues_of(problems: Sequence[Problem]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(meaning.cues for problem in problems for meaning in problem.meanings))


def _lengths(echoes: Floats) -> Floats:
    """As `row_norms`, but quick on echoes, which lie in memory column by column."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", echoes, echoes)))
