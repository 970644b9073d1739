"""CoarseWSD-20 (Loureiro et al. 2021): Wikipedia sentences for 20 nouns, with a fixed split."""

import json

from udfs.datasets.download import contents
from udfs.datasets.joining import join
from udfs.datasets.labels import TEST, TRAIN, Label, SenseData


def load() -> SenseData:
    """The data set, with its own split into training and test sentences."""
    texts: list[str] = []
    labels = []
    folders = (folder for folder in contents("coarsewsd20").iterdir() if folder.is_dir())
    for folder in sorted(folders, key=lambda folder: folder.name):
        word = folder.name
        senses = json.loads((folder / "classes_map.txt").read_bytes())
        for split, fold in (("train", TRAIN), ("test", TEST)):
            lines = (folder / f"{split}.data.txt").read_bytes().splitlines()
            answers = (folder / f"{split}.gold.txt").read_text(encoding="utf-8").split()
            for line, answer in zip(lines, answers, strict=True):
                index, sentence = line.decode().split("\t", 1)
                text, (position,) = join(sentence.split(), [int(index)])
                labels.append(
                    Label(word, len(texts), position, senses[answer].removeprefix(f"{word}_"), fold)
                )
                texts.append(text)
    return SenseData.fixed_split(texts, labels)
