"""WordNet 3.0 and the Open Multilingual Wordnet, from the data folder."""

import warnings
from collections import defaultdict
from typing import Any, NamedTuple

from conf.words import STOP_WORDS
from udfs.corpus.tokenizer import words_of
from udfs.datasets.download import contents, present, required

_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}  # by a sense key's digit; 5 is a satellite


class Sense(NamedTuple):
    number: int  # 1 is the word's first sense
    key: str
    offset: int  # of its synset


def open_wordnet() -> Any:
    """NLTK's WordNetCorpusReader. It has the other languages too if `omw` has been downloaded."""
    from nltk.corpus.reader import CorpusReader, WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """No mapping: this is WordNet 3.0, which NLTK would look for elsewhere to map it onto itself."""

    omw = CorpusReader(_root("omw"), r".*/wn-data-.*\.tab", encoding="utf8") if present("omw") else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        wordnet = Reader(_root("wordnet"), omw)
    if omw is not None:
        wordnet.add_omw()
    return wordnet


def cue_words(synset: Any, word: str) -> tuple[str, ...]:
    """The content words of a synset's synonyms, nearest relations and gloss, without `word` itself."""
    related = [
        synset,
        *sorted(synset.hypernyms() + synset.instance_hypernyms() + synset.hyponyms() + synset.similar_tos()),
    ]
    names = [name for other in related for name in other.lemma_names()]
    words = words_of(" ".join([*names, synset.definition(), *synset.examples()]))
    own = words_of(word)
    return tuple(cue for cue in dict.fromkeys(words) if cue not in own and cue not in STOP_WORDS)


def word_of(key: str) -> str:
    """The lemma.pos of a sense key."""
    lemma, _, rest = key.partition("%")
    return f"{lemma}.{_POS[rest[0]]}"


def senses_by_word() -> dict[str, list[Sense]]:
    """The senses of each lemma.pos, in WordNet's order."""
    senses = defaultdict(list)
    for line in (contents("wordnet") / "index.sense").read_text(encoding="utf-8").splitlines():
        key, offset, number, _ = line.split()
        senses[word_of(key)].append(Sense(int(number), key, int(offset)))
    return {word: sorted(found) for word, found in senses.items()}


def _root(name: str) -> Any:
    import nltk.data

    path = required(name).resolve()
    if str(path.parents[1]) not in nltk.data.path:  # NLTK reads nothing outside its path
        nltk.data.path.append(str(path.parents[1]))
    return str(path) if path.is_dir() else nltk.data.ZipFilePathPointer(str(path), f"{path.stem}/")
