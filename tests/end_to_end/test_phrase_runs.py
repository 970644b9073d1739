"""A corpus with phrases gives the results of one that spells each phrase as a plain word."""

from tests import corpora
from tests.end_to_end.running import steps, table

CITY, OTHER = corpora.pairs()[0]


def test_a_phrase_runs_as_a_plain_word_does_and_its_list_is_part_of_the_key(run, tmp_path):
    def simulate(city, phrases):
        texts = [" ".join(city if w == CITY else w for w in text.split()) for text in corpora.documents()]
        corpus = corpora.write(tmp_path / f"{city}.txt", texts)
        (tmp_path / "pairs.csv").write_text(f"{city},{OTHER}\n", encoding="utf-8")
        settings = f'[corpus]\nphrases = "{phrases}"'
        return run(
            settings=settings, folder=tmp_path, corpus=corpus, pairs=tmp_path / "pairs.csv", models="its"
        )

    def results(command):
        return table(command, "predictions").select(["doc", "position", "correct"])

    (tmp_path / "phrases.txt").write_text("New York\n")
    plain, listed = results(simulate("newyork", "")), simulate("new york", "phrases.txt")
    assert table(listed, "pairs")["pair"].to_pylist() == [f"new_york_{OTHER}"]
    assert results(listed) == plain
    assert results(simulate("new york", "auto")) == plain
    (tmp_path / "phrases.txt").write_text("New York\nof the\n")
    assert "TokenizeCorpus" in steps(simulate("new york", "phrases.txt"))
