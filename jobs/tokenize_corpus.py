"""Files -> chunks -> passages -> word counts -> blocks of ids."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from conf.schema import CorpusSettings
from jobs.units import map_units, run_units
from udfs.corpus import phrase_chunks as phrasing
from udfs.corpus.checking import check_corpus
from udfs.corpus.chunks import read_chunks, tokenize_chunk
from udfs.corpus.classes import write_classes
from udfs.corpus.indexing import COUNTS, count_chunk, write_block, write_vocabulary
from udfs.corpus.phrases import NO_PHRASES
from udfs.corpus.split import split_passages
from udfs.corpus.store import FACTS, vocabulary_in
from udfs.storage import read_arrow, write_arrow, write_json

GROUP_BYTES = 16 * 2**20  # small files are read in groups of this size, not one to a task
FILE_BYTES = 4096  # what opening a file costs, in bytes read

PASSAGES = pa.schema(
    dict.fromkeys(("chunk", "row", "source", "tokens"), pa.int32())
    | {"start": pa.int64(), "hash": pa.int64(), "guessed": pa.bool_()}
)
WORD_COUNTS = pa.schema({"word": pa.string()} | dict.fromkeys(COUNTS, pa.int64()))


def tokenize_corpus(
    spark: SparkSession,
    files: Sequence[Path],
    settings: CorpusSettings,
    stop_words: frozenset[str] | None,
    listed: frozenset[str],
    whole: bool,
    work: Path,
    folder: Path,
) -> None:
    """Writes the corpus into `folder`, by way of chunks in `work`. `listed` is the user's list of phrases."""
    chunks = read(spark, files, settings, work)
    passages = tokenize(spark, chunks, settings.passage_tokens).toArrow()
    passages = passages.sort_by([("chunk", "ascending"), ("row", "ascending")])
    split, facts = split_passages(passages, settings, whole)
    joined, phrases = chunks, NO_PHRASES
    if settings.phrases:
        write_arrow(work / "halves.arrow", split.combine_chunks())
        run_units(
            spark, lambda _: phrasing.write_phrases(chunks, listed, stop_words, work), range(1), heavy=True
        )
        run_units(spark, lambda chunk: phrasing.join_chunk(chunks[chunk], work), range(len(chunks)))
        joined, phrases = list(map(phrasing.joined_chunk, chunks)), phrasing.read_phrases(work)
        split, facts = split_passages(phrasing.recounted(passages, joined), settings, whole)
    write_arrow(work / "split.arrow", split.combine_chunks())
    counts = count_words(spark, joined, work / "split.arrow").toArrow()
    facts["notes"] += check_corpus(chunks, counts, settings) + write_classes(chunks, counts, folder)
    facts["notes"] += phrasing.phrase_notes(phrases, counts) if settings.phrases else []
    facts = write_vocabulary(counts, facts, stop_words, folder, phrases)
    write_json(folder / FACTS, facts | {"files": len(files)})

    def write(block: int) -> None:
        write_block(block, joined, read_arrow(work / "split.arrow"), vocabulary_in(folder), folder)

    run_units(spark, write, range(len(facts["block_passages"])))


def read(spark: SparkSession, files: Sequence[Path], settings: CorpusSettings, work: Path) -> list[Path]:
    """Reads the files into chunks of documents under `work`, and returns the chunks in order."""
    groups = file_groups(files)

    def run(number: int) -> None:
        read_chunks([Path(file) for file in groups[number]], settings, work / f"{number:09}")

    run_units(spark, run, range(len(groups)), heavy=True)
    return sorted(work.glob("*.raw"))


def file_groups(files: Sequence[Path]) -> list[list[str]]:
    """Runs of files, each a task's worth. Names, since every task unpickles them all, and paths are slow."""
    sizes = np.cumsum([file.stat().st_size + FILE_BYTES for file in files])
    starts = np.unique(sizes // GROUP_BYTES, return_index=True)[1].tolist()
    return [list(map(str, files[start:end])) for start, end in pairwise([*starts, len(files)])]


def tokenize(spark: SparkSession, chunks: Sequence[Path], passage_tokens: int) -> DataFrame:
    """Tokenizes each chunk, and gives a row of PASSAGES for each of its passages."""

    def run(chunk: int) -> pa.Table:
        passages = tokenize_chunk(chunks[chunk], passage_tokens)
        rows = np.arange(len(passages))
        return passages.append_column("chunk", [np.full_like(rows, chunk)]).append_column("row", [rows])

    return map_units(spark, run, range(len(chunks)), PASSAGES)


def count_words(spark: SparkSession, chunks: Sequence[Path], split: Path) -> DataFrame:
    """A source document lies in one chunk, so the chunks' document counts add up."""

    def run(chunk: int) -> pa.Table:
        kept = read_arrow(split)
        return count_chunk(chunks[chunk], kept.filter(pc.equal(kept["chunk"], chunk)))

    counts = map_units(spark, run, range(len(chunks)), WORD_COUNTS)
    return counts.groupBy("word").agg(*(F.sum(name).alias(name) for name in COUNTS))
