"""The steps of the tokenizing job, without Spark."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from conf.schema import CorpusSettings
from tests import corpora
from udfs.corpus import checking, chunks, classes, indexing, split
from udfs.corpus import phrase_chunks as phrasing
from udfs.corpus.phrases import NO_PHRASES
from udfs.corpus.store import FACTS, Corpus, vocabulary_in
from udfs.storage import write_arrow, write_json
from udfs.tables.phrase_lists import read_phrase_list


def build(folder, texts, name="corpus.txt", whole=False, **settings):
    return build_from(folder, [corpora.write(folder / name, texts)], whole, **settings)


def build_from(folder, files, whole=False, **settings):
    settings = CorpusSettings(**settings)
    chunks.read_chunks(files, settings, folder / "0")
    raws, tables = sorted(folder.glob("*.raw")), []
    for number, raw in enumerate(raws):
        table = chunks.tokenize_chunk(raw, settings.passage_tokens)
        tables.append(
            table.append_column("chunk", [[number] * len(table)]).append_column(
                "row", [np.arange(len(table))]
            )
        )
    kept, facts = split.split_passages(pa.concat_tables(tables), settings, whole)
    joined, phrases = raws, NO_PHRASES
    if settings.phrases:
        listed = frozenset() if settings.phrases == "auto" else read_phrase_list(settings.phrases)
        write_arrow(folder / "halves.arrow", kept.combine_chunks())
        phrasing.write_phrases(raws, listed, None, folder)
        for raw in raws:
            phrasing.join_chunk(raw, folder)
        joined, phrases = list(map(phrasing.joined_chunk, raws)), phrasing.read_phrases(folder)
        kept, facts = split.split_passages(
            phrasing.recounted(pa.concat_tables(tables), joined), settings, whole
        )
    counts = [
        indexing.count_chunk(raw, kept.filter(pc.field("chunk") == number))
        for number, raw in enumerate(joined)
    ]
    counts = pa.concat_tables(counts).group_by("word").aggregate([(name, "sum") for name in indexing.COUNTS])
    counts = counts.rename_columns([name.removesuffix("_sum") for name in counts.column_names])
    facts["notes"] += checking.check_corpus(raws, counts, settings)
    facts["notes"] += classes.write_classes(raws, counts, folder)
    write_json(folder / FACTS, indexing.write_vocabulary(counts, facts, None, folder, phrases))
    for block in range(len(facts["block_passages"])):
        indexing.write_block(block, joined, kept, vocabulary_in(folder), folder)
    return Corpus(folder)
