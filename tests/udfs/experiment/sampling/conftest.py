import pytest

from tests import corpora
from tests.udfs.corpus.test_passages import build
from udfs.corpus import split


@pytest.fixture(scope="session")
def corpus_of(tmp_path_factory):
    """Tokenizes texts, a document each, into blocks of about `block` tokens."""

    def tokenized(texts, block=split.BLOCK_TOKENS, **settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(split, "BLOCK_TOKENS", block)
            return build(tmp_path_factory.mktemp("corpus"), texts, **settings)

    return tokenized


@pytest.fixture(scope="session")
def topical(corpus_of):
    """The made-up corpus, larger, in several blocks, with two passages a document."""
    return corpus_of(corpora.documents(2400), block=20_000, passage_tokens=30)
