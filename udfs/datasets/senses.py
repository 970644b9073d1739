"""Sense-annotated data, built in or the user's own, by the `[senses]` settings."""

from collections import defaultdict
from pathlib import Path

from conf.datasets import DATASETS
from conf.errors import UserError, suggest
from conf.schema import SENSE_DATASETS, SenseSettings
from udfs.datasets.download import location
from udfs.datasets.labels import TEST, TRAIN, Label, SenseData

__all__ = ["SenseData", "citations", "load_senses", "needed_datasets", "source_files"]

_DOWNLOADS = {name: [name] for name in SENSE_DATASETS} | {"semcor": ["semcor", "wsd_all", "wordnet"]}


def needed_datasets(settings: SenseSettings) -> list[str]:
    """What must be downloaded first."""
    return list(_DOWNLOADS.get(settings.dataset, []))


def source_files(settings: SenseSettings) -> list[Path]:
    """The files or folders that the data is read from. A user's file that is missing is a UserError."""
    if settings.dataset in _DOWNLOADS:
        return [location(name) for name in needed_datasets(settings)]
    path = Path(settings.dataset)
    if not path.is_file():
        raise UserError(
            f"The data set {path} is neither a file nor built in. {suggest(path.name, SENSE_DATASETS)}"
        )
    return [path]


def citations(settings: SenseSettings) -> list[str]:
    return [DATASETS[name].citation for name in needed_datasets(settings)]


def load_senses(settings: SenseSettings, encoding: str = "utf-8") -> SenseData:
    """The texts and labels. `encoding` is that of a user's file."""
    from udfs.datasets import aligned, coarsewsd20, semcor, senseval, translations

    match settings.dataset:
        case "coarsewsd20":
            return coarsewsd20.load()
        case "senseval":
            return senseval.load(settings)
        case "semcor":
            return semcor.load()
        case "comtrans":
            data = translations.label(aligned.read_comtrans(), settings)
        case _:
            (path,) = source_files(settings)
            if aligned.is_aligned(path, encoding):
                data = translations.label(aligned.read_aligned(path, encoding), settings)
            else:
                data = _from_table(path, settings, encoding)
    _check_folds(data, settings.dataset)
    return data


def _from_table(path: Path, settings: SenseSettings, encoding: str) -> SenseData:
    from udfs.tables.sentences import read_senses

    sentences = read_senses(path, encoding)
    texts = [sentence.text for sentence in sentences]
    labels = [
        Label(word, row, position, sense, TEST if split == "test" else TRAIN)
        for row, (word, sense, _, position, split) in enumerate(sentences)
    ]
    if sentences[0].split is None:
        return SenseData.in_folds(texts, labels, settings)
    return SenseData.fixed_split(texts, labels)


def _check_folds(data: SenseData, name: str) -> None:
    """Every item needs training examples of its word, without which it has not even a baseline."""
    folds = defaultdict(set)
    for word, fold in zip(data.labels["word"].to_pylist(), data.labels["fold"].to_pylist(), strict=True):
        folds[word].add(fold)
    if all(found == {TRAIN} for found in folds.values()):
        raise UserError(f"{name} has no test rows. Mark some, or remove the split column to cross-validate.")
    for word, found in folds.items():
        if found == {TEST}:
            lacks = "only one distinct sentence" if data.cross_validated else "no train rows"
            raise UserError(f"{name} has {lacks} for '{word}'. Add examples of it, or remove its rows.")
