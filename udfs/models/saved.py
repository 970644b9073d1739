"""The folder of a saved model. docs/saved-models.md describes its files."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from conf.errors import UserError
from udfs.arrays import Ints, load_matrix, offsets_of, save_matrix
from udfs.corpus.documents import Documents
from udfs.corpus.store import FACTS, Corpus, write_small_corpus
from udfs.corpus.vocabulary import Vocabulary
from udfs.models.base import Model
from udfs.models.building import build_folders
from udfs.models.its import Its
from udfs.models.readout import SpaceModel
from udfs.models.registry import describe, nested
from udfs.models.space import Space
from udfs.models.word_echoes import JoinedMemory
from udfs.storage import MANIFEST, read_json, write_json

FORMAT = 1
ABOUT = "model.json"
SPACE, TRACES = "space", "traces"  # the kinds of model that answer queries, and their sub-folders
ECHO_LENGTHS = "echo-lengths"
TOKENIZER = {"version": 1, "normal_form": "NFC", "lower_case": True, "inner_apostrophes": True}
TEXT_GROUP = 64  # passages in a row group of text.parquet, so that a concordance line reads little


def save_model(
    name: str, model: Model, artefacts: Mapping[str, Path], corpus: Corpus, text: bool, folder: Path
) -> None:
    """`artefacts` has the folder of each of the model's needs."""
    folder.mkdir()
    corpus.block(0).vocabulary.save(folder)
    queries, source = _save_for_queries(model, artefacts, folder)
    kept = {path: f"artefact-{number}" for number, path in enumerate(dict.fromkeys(artefacts.values()))}
    for path, copy in kept.items():
        if path != source:
            _copy(path, folder / copy)
    if text:
        _save_text(corpus, folder)
    about = {
        "format": FORMAT,
        "name": name,
        "model": describe(model),
        "queries": queries,
        "artefacts": {
            role: queries["kind"] if path == source else kept[path] for role, path in artefacts.items()
        },
        "tokenizer": TOKENIZER,
        "corpus": {key: corpus.facts[key] for key in ("documents", "passages", "tokens", "words")},
        "text": text,
        "files": {
            file.relative_to(folder).as_posix(): file.stat().st_size
            for file in sorted(folder.rglob("*"))
            if file.is_file()
        },
    }
    write_json(folder / ABOUT, about)


def train_and_save(model: Model, documents: Documents, folder: Path, text: bool = True) -> None:
    """What TrainModels does, in this process, for documents that are in memory."""
    with TemporaryDirectory() as temporary:
        scratch, size = Path(temporary), len(documents)
        write_small_corpus(documents, scratch)
        counts = {"documents": size, "passages": size, "tokens": len(documents.ids)}
        facts = read_json(scratch / FACTS) | counts | {"words": len(documents.vocabulary), "train_blocks": 1}
        write_json(scratch / FACTS, facts)
        artefacts = build_folders(model.all_needs(), [documents], scratch)
        save_model(folder.name, model, artefacts, Corpus(scratch), text, folder)


def _save_for_queries(
    model: Model, artefacts: Mapping[str, Path], folder: Path
) -> tuple[dict[str, Any], Path | None]:
    """Saves the space or the traces, with the few settings that read them, so that no class is needed later.

    Gives those settings, and the artefact that it saved.
    """
    part = next((part for part in nested(model) if isinstance(part, SpaceModel) or type(part) is Its), None)
    source = next((artefacts[role] for role, need in model.all_needs().items() if need.recipe == part), None)
    if not isinstance(part, SpaceModel | Its) or source is None:
        return {"kind": None}, None
    standard = type(part).disambiguator.__module__.startswith("udfs.")
    about = {"of_encoder": part is not model, "standard": standard}
    if isinstance(part, Its):
        _copy(source, folder / TRACES)
        if not part.dimensions:
            memory = JoinedMemory(part.load(source).words, source)
            save_matrix(folder / TRACES, ECHO_LENGTHS, memory.echo_lengths())
        return {"kind": TRACES, **about, "settings": part.model_dump()}, source
    if type(space := part.load(source)) is not Space:
        return {"kind": None}, None
    (folder / SPACE).mkdir()
    space.save(folder / SPACE)
    settings = {"readout": part.readout, "include_word": part.include_word, "context_window": part.reach}
    return {"kind": SPACE, **about, "settings": settings}, source


def _copy(artefact: Path, target: Path) -> None:
    shutil.copytree(artefact, target, ignore=shutil.ignore_patterns(MANIFEST))


def _save_text(corpus: Corpus, folder: Path) -> None:
    schema = pa.schema([field for field in corpus.table(0).schema if field.name in ("doc", "text")])
    header = {"descr": np.dtype(np.int32).str, "fortran_order": False, "shape": (corpus.facts["tokens"],)}
    lengths = []
    with (
        pq.ParquetWriter(folder / "text.parquet", schema, compression="zstd", write_statistics=False) as text,
        (folder / "ids.npy").open("wb") as ids,  # not mapped, as a full disk would then kill the process
    ):
        np.lib.format.write_array_header_1_0(ids, header)
        for number in range(corpus.facts["train_blocks"]):
            block = corpus.block(number)
            ids.write(block.ids.astype(np.int32).data)
            lengths.append(np.diff(block.offsets))
            text.write_table(corpus.table(number).select(schema.names), TEXT_GROUP)
    np.save(folder / "offsets.npy", offsets_of(np.concatenate(lengths)))


@dataclass(frozen=True)
class SavedModel:
    """Opens each part of a saved model when it is first used. Nothing that the folder names is imported."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        about = dict(read_json(self.folder / ABOUT))
        if about["format"] > FORMAT:
            raise UserError(
                f"{self.folder} has format {about['format']}, from a later homonymlab. Upgrade to open it."
            )
        for name, size in about["files"].items():  # or a lost matrix would pass for a smaller model
            if (self.folder / name).stat().st_size != size:
                raise ValueError(f"{name} has changed its size")
        return about

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return frozenset(read_json(self.folder / "vocabulary.json")["stop_words"])

    @cached_property
    def documents(self) -> Documents:
        """The corpus's word ids, memory-mapped. `passage` has their text."""
        if not self.about["text"]:
            raise UserError(
                f"{self.folder} was saved without its corpus. Train it again with `report.text = true`."
            )
        ids = pa.LargeListArray.from_arrays(*(load_matrix(self.folder, name) for name in ("offsets", "ids")))
        return Documents(pa.table({"ids": ids}), self.vocabulary)

    def passage(self, number: int) -> str:
        file, starts = self._text
        group = int(np.searchsorted(starts, number, "right")) - 1
        texts = file.read_row_group(group, ["text"], use_threads=False)["text"]
        return str(texts[int(number - starts[group])].as_py())

    @cached_property
    def _text(self) -> tuple[pq.ParquetFile, Ints]:
        file = pq.ParquetFile(self.folder / "text.parquet", memory_map=True)
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        return file, offsets_of(np.array(sizes))
