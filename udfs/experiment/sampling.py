"""Pairs of words that imitate real homonyms in length, frequency and dominance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import count as forever
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from conf.errors import UserError
from conf.schema import PairSettings
from conf.words import HOMONYMS
from udfs.corpus.store import Corpus, vocabulary_in
from udfs.corpus.vocabulary import JOINER
from udfs.storage import read_parquet, write_json
from udfs.tables.words import Homonyms

# Deciles, and homonyms of each length, computed from eDom (Armstrong, Tokowicz & Plaut 2012).
DOMINANCE = (0.500, 0.565, 0.631, 0.699, 0.760, 0.806, 0.853, 0.890, 0.929, 0.960, 1.0)
PER_MILLION = (1.00, 1.57, 2.38, 3.43, 5.10, 7.24, 11.27, 14.57, 23.09, 38.25, 97.57)
LENGTHS = {3: 97, 4: 188, 5: 142, 6: 70, 7: 32, 8: 13, 9: 1, 10: 1}

MIN_TOKENS = 10**7  # a smaller corpus gets the counts that homonyms have in one of this size
MAX_EVEN_DOMINANCE = 0.99
COUNT_PER_LETTER = 0.05  # a count that is 5% off is as poor a match as a length that is one letter off
MAX_COUNT_RATIO = 1.5
MAX_NAMED = 10  # faults in a user's pairs
PATIENCE = 2000  # draws in a row that may fail before the corpus counts as exhausted

PAIRS = pa.schema(
    {"pair": pa.string(), "dominant": pa.string(), "subordinate": pa.string()}
    | dict.fromkeys(("train_dominant", "train_subordinate", "test_dominant", "test_subordinate"), pa.int64())
    | {"target_length": pa.int64(), "target_frequency": pa.float64(), "target_dominance": pa.float64()}
    | {"target_homonym": pa.string()}
)
MEANINGS = pa.schema(
    {"pair": pa.string(), "word": pa.string()} | dict.fromkeys(("rank", "train", "test"), pa.int64())
)


class Target(NamedTuple):
    length: int
    frequency: float  # occurrences of both words, in both halves
    dominance: float
    homonym: str | None


class Sample(NamedTuple):
    pairs: pa.Table
    facts: dict[str, int]  # how many draws were made, and how many were skipped for each reason


class PairSource(NamedTuple):
    """Where a simulation's pairs come from: the user's table, or else samples that imitate homonyms."""

    settings: PairSettings
    given: Sequence[tuple[str, str]] = ()
    norms: Homonyms | None = None  # the homonyms to imitate; without them, a profile of eDom
    excluded: frozenset[str] = frozenset()
    fewer_will_do: bool = False  # than `settings.count` pairs

    def write(self, corpus: Path, sim: int, folder: Path) -> None:
        """Writes one simulation's sample: pairs.parquet, meanings.parquet and sample.json."""
        counts = read_parquet(corpus / "counts.parquet")
        if self.given:
            sample = given_pairs(self.given, counts)
        else:
            barred = self.excluded | vocabulary_in(corpus).stop_words
            if self.norms:
                barred |= self.norms.known
            if Corpus(corpus).facts["english"]:
                barred |= HOMONYMS
            sample = sample_pairs(counts, barred, self.settings, self.norms, sim)
            if not self.fewer_will_do:
                require_all(sample, self.settings)
        meanings = [
            {"pair": pair["pair"], "word": pair[role], "rank": rank}
            | {"train": pair[f"train_{role}"], "test": pair[f"test_{role}"]}
            for pair in sample.pairs.to_pylist()
            for rank, role in enumerate(("dominant", "subordinate"), 1)
        ]
        pq.write_table(sample.pairs, folder / "pairs.parquet")
        pq.write_table(pa.Table.from_pylist(meanings, MEANINGS), folder / "meanings.parquet")
        notes = []
        if stopped := [
            word for pair in self.given for word in pair if word in vocabulary_in(corpus).stop_words
        ]:
            words = ", ".join(stopped)
            notes.append(
                f"--pairs has stop words ({words}). ITS, for one, has no vectors for them, and falls back."
            )
        write_json(folder / "sample.json", {**sample.facts, "notes": notes})


def sample_pairs(
    counts: pa.Table, barred: frozenset[str], settings: PairSettings, norms: Homonyms | None, sim: int
) -> Sample:
    """Up to `settings.count` pairs: fewer only if the corpus has no more words that match."""
    rng = np.random.default_rng(sim)
    pool = _Pool.of(counts, barred, settings)
    millions = max(pc.sum(counts["train"]).as_py() + pc.sum(counts["test"]).as_py(), MIN_TOKENS) / 10**6
    evenly = np.linspace(0.5, MAX_EVEN_DOMINANCE, settings.count)
    pairs: list[tuple[str, str]] = []
    targets: list[Target] = []
    facts = {"draws": 0, "skipped_rare": 0, "skipped_unmatched": 0}
    failures = 0
    for target in _draws(norms, millions, rng):
        if len(pairs) == settings.count or failures == PATIENCE:
            break
        facts["draws"] += 1
        failures += 1
        if settings.dominance == "even":
            dominance = float(evenly[len(pairs)])
            frequency = max(target.frequency, settings.min_subordinate / (1 - dominance))
            target = target._replace(dominance=dominance, frequency=frequency)
        elif target.frequency * (1 - target.dominance) < settings.min_subordinate:
            facts["skipped_rare"] += 1
            continue
        if pair := pool.take(target, rng):
            pairs.append(pair)
            targets.append(target)
            failures = 0
        else:
            facts["skipped_unmatched"] += 1
    return Sample(_describe(pairs, targets, counts), facts)


def require_all(sample: Sample, settings: PairSettings) -> None:
    """Raises a UserError that names the cause if a sample has too few pairs."""
    if len(sample.pairs) == settings.count:
        return
    supply = f"{len(sample.pairs)} of the {settings.count} pairs"
    if sample.facts["skipped_rare"] == sample.facts["draws"]:
        raise UserError(
            f"No homonym's subordinate meaning would occur {settings.min_subordinate} times in this corpus.\n"
            "Match commoner or more balanced homonyms, or lower `min_subordinate` under [pairs] in --config."
        )
    if settings.dominance == "even":
        raise UserError(
            f"The corpus is too small for even dominance: it can supply {supply}.\n"
            "Use a larger corpus, or lower `min_subordinate` under [pairs] in --config."
        )
    raise UserError(
        f"The corpus is too small: it can supply {supply}.\n"
        "Use a larger corpus, lower `count` under [pairs] in --config, or name pairs with --pairs."
    )


def given_pairs(pairs: Sequence[tuple[str, str]], counts: pa.Table) -> Sample:
    """The user's pairs, if the corpus can train and test each of them."""
    table = _describe(pairs, [None] * len(pairs), counts)
    if faults := list(islice(_faults(table, counts), MAX_NAMED + 1)):
        named = "; ".join([*faults[:MAX_NAMED], *["and more"] * (len(faults) > MAX_NAMED)])
        raise UserError(f"In --pairs, {named}.\nMend or drop those pairs.")
    return Sample(table, {})


def _faults(pairs: pa.Table, counts: pa.Table) -> Iterator[str]:
    for row in pairs.to_pylist():
        untrained = [role for role in ("dominant", "subordinate") if not row[f"train_{role}"]]
        for role in untrained:
            if row[f"test_{role}"]:
                yield f"the training half lacks '{row[role]}'"
            else:
                near = get_close_matches(row[role], counts["word"][:50_000].to_pylist(), n=1)
                yield f"the corpus lacks '{row[role]}'" + "".join(
                    f" (did you mean '{word}'?)" for word in near
                )
        if not untrained and not row["test_dominant"] + row["test_subordinate"]:
            yield f"the test half has neither word of '{row['pair']}'"


def _draws(norms: Homonyms | None, millions: float, rng: np.random.Generator) -> Iterator[Target]:
    """Homonyms from the norms, none again until all have been drawn; or else independent properties."""
    deciles, shares = np.linspace(0, 1, 11), np.array(list(LENGTHS.values())) / sum(LENGTHS.values())
    for _ in forever():
        if norms is None:
            length = int(rng.choice(list(LENGTHS), p=shares))
            per_million, dominance = (np.interp(rng.random(), deciles, y) for y in (PER_MILLION, DOMINANCE))
            yield Target(length, float(per_million * millions), float(dominance), None)
            continue
        for i in rng.permutation(len(norms.words)):
            word = norms.words[i]
            yield Target(len(word), float(norms.per_million[i] * millions), float(norms.dominance[i]), word)


@dataclass
class _Pool:
    """The words that may enter a pair, rarest first."""

    words: list[str]
    counts: Any
    lengths: Any
    free: Any

    @classmethod
    def of(cls, counts: pa.Table, barred: frozenset[str], settings: PairSettings) -> "_Pool":
        eligible = counts.filter(
            (pc.field("train_documents") >= settings.min_train_documents)
            & (pc.field("test_documents") >= settings.min_test_documents)
            & ~pc.field("word").isin(pa.array(sorted(barred), pa.string()))
            & pc.match_substring_regex(pc.field("word"), r"^[\pL\pM]+$")
        )
        table = pa.table({"word": eligible["word"], "count": pc.add(eligible["train"], eligible["test"])})
        table = table.sort_by([("count", "ascending"), ("word", "ascending")])
        lengths = pc.utf8_length(table["word"]).to_numpy()
        return cls(table["word"].to_pylist(), table["count"].to_numpy(), lengths, np.ones(len(table), bool))

    def take(self, target: Target, rng: np.random.Generator) -> tuple[str, str] | None:
        """The second word is matched to the first one's real count, which keeps the dominance."""
        first = self._near(target.frequency * target.dominance, target.length, rng)
        if first is None:
            return None
        self.free[first] = False
        second = self._near(self.counts[first] * (1 / target.dominance - 1), target.length, rng)
        if second is None:
            self.free[first] = True
            return None
        self.free[second] = False
        return self.words[first], self.words[second]

    def _near(self, count: float, length: int, rng: np.random.Generator) -> int | None:
        """A draw among the free words whose mismatch is within a letter's worth of the least."""
        low, high = np.searchsorted(self.counts, [count / MAX_COUNT_RATIO, count * MAX_COUNT_RATIO])
        near = low + np.flatnonzero(self.free[low:high])
        if not len(near):
            return None
        cost = np.abs(np.log(self.counts[near] / count)) / COUNT_PER_LETTER + np.abs(
            self.lengths[near] - length
        )
        return int(rng.choice(near[cost < cost.min() + 1]))


def _describe(
    pairs: Sequence[tuple[str, str]], targets: Sequence[Target | None], counts: pa.Table
) -> pa.Table:
    words = pa.array([word for pair in pairs for word in pair], pa.string())
    found = counts.filter(pc.is_in(counts["word"], words)).to_pylist()
    train, test = ({row["word"]: row[half] for row in found} for half in ("train", "test"))
    rows = []
    for pair, target in zip(pairs, targets, strict=True):
        ordered = sorted(pair, key=lambda word: (-train.get(word, 0), word))
        halves = [half.get(word, 0) for half in (train, test) for word in ordered]
        rows.append(
            dict(zip(PAIRS.names, [JOINER.join(ordered), *ordered, *halves, *(target or ())], strict=False))
        )
    return pa.Table.from_pylist(rows, PAIRS)
