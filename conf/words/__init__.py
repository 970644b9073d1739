"""The built-in English word lists, spelt as the tokenizer spells. Both are model-compiled."""

from importlib.resources import files


def _load(name: str) -> frozenset[str]:
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


STOP_WORDS = _load("stop_words.txt")
HOMONYMS = _load("homonyms.txt")
