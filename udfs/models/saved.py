"""The folder of a saved model. docs/saved-models.md describes its files."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from conf.errors import UserError
from udfs.arrays import Ints, offsets_of
from udfs.corpus.store import Corpus
from udfs.corpus.vocabulary import Vocabulary
from udfs.models.base import Artefacts, Model
from udfs.models.building import load
from udfs.models.registry import describe, restore
from udfs.storage import MANIFEST, read_json, write_json

FORMAT = 1
TOKENIZER = {"version": 1, "normal_form": "NFC", "lower_case": True, "inner_apostrophes": True}
TEXT_GROUP = 256  # passages in a row group of text.parquet, so that a concordance line reads little


def save_model(
    name: str, model: Model, artefacts: Mapping[str, Path], corpus: Corpus, text: bool, folder: Path
) -> None:
    folder.mkdir()
    corpus.block(0).vocabulary.save(folder)
    kept = {source: f"artefact-{number}" for number, source in enumerate(dict.fromkeys(artefacts.values()))}
    for source, copy in kept.items():
        shutil.copytree(source, folder / copy, ignore=shutil.ignore_patterns(MANIFEST))
    if text:
        _save_text(corpus, folder)
    about = {
        "format": FORMAT,
        "name": name,
        "model": describe(model),
        "artefacts": {role: kept[source] for role, source in artefacts.items()},
        "tokenizer": TOKENIZER,
        "corpus": {key: corpus.facts[key] for key in ("documents", "passages", "tokens", "words")},
        "text": text,
    }
    write_json(folder / "model.json", about)


def _save_text(corpus: Corpus, folder: Path) -> None:
    blocks = range(corpus.facts["train_blocks"])
    ids = np.lib.format.open_memmap(folder / "ids.npy", "w+", np.int32, (corpus.facts["tokens"],))
    lengths, written = [], 0
    with pq.ParquetWriter(
        folder / "text.parquet", corpus.table(0).select(["doc", "text"]).schema, compression="zstd"
    ) as writer:
        for number in blocks:
            block = corpus.block(number)
            ids[written : written + len(block.ids)] = block.ids
            written += len(block.ids)
            lengths.append(np.diff(block.offsets))
            writer.write_table(corpus.table(number).select(["doc", "text"]), TEXT_GROUP)
    ids.flush()
    np.save(folder / "offsets.npy", offsets_of(np.concatenate(lengths)))


@dataclass(frozen=True)
class SavedModel:
    """Opens each part of a saved model when it is first used."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        if not (self.folder / "model.json").is_file():
            raise UserError(
                f"{self.folder} is not a saved model. TrainModels saves them as OUT/latest/models/NAME."
            )
        about = dict(read_json(self.folder / "model.json"))
        if about["format"] > FORMAT:
            raise UserError(
                f"{self.folder} has format {about['format']}, from a later homonymlab. Upgrade to open it."
            )
        return about

    @cached_property
    def model(self) -> Model:
        return restore(self.about["model"])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    @cached_property
    def artefacts(self) -> Artefacts:
        folders = {role: self.folder / name for role, name in self.about["artefacts"].items()}
        return load(self.model.all_needs(), folders)

    @cached_property
    def tokens(self) -> tuple[Ints, Ints]:
        """The corpus's word ids, memory-mapped, and where each passage of text.parquet starts in them."""
        if not self.about["text"]:
            raise UserError(
                f"{self.folder} was saved without its corpus. Train it again with `report.text = true`."
            )
        return np.load(self.folder / "ids.npy", mmap_mode="r"), np.load(self.folder / "offsets.npy")
