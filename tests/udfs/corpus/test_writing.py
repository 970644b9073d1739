import pyarrow as pa
import pytest

from udfs.corpus.tokenizer import words_of
from udfs.corpus.writing import count_writing


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["Go to Rome", "Rome fell. Rome (Italy) stood"],
            "go opening|rome capitalised opening opening|italy capitalised",
        ),
        (['said, “Come in.” Then, "Stay"'], "come opening|then opening|stay opening"),
        (["the mRNA/DNA of O’Neil’s"], "mrna acronym|dna acronym|o'neil's acronym"),
        (
            ["a pre- or Indo‑European"],
            "pre hyphenated|indo capitalised hyphenated|european capitalised hyphenated",
        ),
        (["well--no - yes—but"], ""),
        (["Вот он в Москве и США"], "вот opening|москве capitalised|сша acronym"),
        (["in E\u0301vian an der Do\u00adnau"], "évian capitalised|donau capitalised"),
        (["שלום עולם", ""], ""),
        ([], ""),
    ],
)
def test_each_occurrence_is_counted_by_how_it_is_written(texts, expected):
    words = list(dict.fromkeys(words_of(" ".join(texts))))
    counts = count_writing(
        pa.chunked_array([texts], pa.large_string()), pa.chunked_array([words], pa.string())
    )
    found = {
        word: sorted(name for name in counts for _ in range(counts[name][i])) for i, word in enumerate(words)
    }
    assert "|".join(" ".join([word, *names]) for word, names in found.items() if names) == expected
