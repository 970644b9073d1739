import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from udfs.corpus.documents import Documents, Occurrences
from udfs.corpus.tokenizer import words_of

WORDS = ["the", "of", "pizza", "water", "cat", "dog"]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=6)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def documents_of(texts):
    return Documents.from_texts([" ".join(text) for text in [*texts, WORDS]], stop_words=["the", "of"])


@seeded
@given(TEXTS, st.integers(1, 4), st.booleans())
def test_a_window_is_the_nearest_words_inside_the_document(texts, size, skip):
    documents, texts = documents_of(texts), [*texts, WORDS]
    places = [(row, position) for row, text in enumerate(texts) for position in range(len(text))]
    occurrences = Occurrences(documents, *map(np.array, zip(*places, strict=True)))
    windows = occurrences.window(size, documents.vocabulary.stop if skip else None)
    for (row, position), window in zip(places, windows, strict=True):
        left, right = (
            [w for w in side if not (skip and w in WORDS[:2])]
            for side in (texts[row][:position], texts[row][position + 1 :])
        )
        assert documents.vocabulary.spell(window[window >= 0]) == left[-size:] + right[:size]


@seeded
@given(TEXTS)
def test_rewriting_merges_every_token_of_a_pair_and_nothing_else(texts):
    original = documents_of(texts)
    rewritten = original.rewritten(*original.vocabulary.merged([("pizza", "water")]))
    tokens = [
        "pizza_water" if word in ("pizza", "water") else word for text in [*texts, WORDS] for word in text
    ]
    assert rewritten.vocabulary.spell(rewritten.ids) == tokens
    assert list(rewritten.vocabulary.counts) == [tokens.count(word) for word in rewritten.vocabulary.words]
    for row in range(len(rewritten)):
        assert not {"pizza", "water"} & set(words_of(rewritten.text(row)[0]))


def test_masked_text_keeps_its_spans_true():
    documents = Documents.from_texts(["Pizza, then WATER; the end."])
    text, spans = documents.rewritten(*documents.vocabulary.merged([("pizza", "water")])).text(0, "<mask>")
    assert text == "<mask>, then <mask>; the end."
    assert [text[a:b] for a, b in spans] == ["<mask>", "then", "<mask>", "the", "end"]
