"""What the command does when its output cannot be written."""

import io
import os
from pathlib import Path

from pipeline.cli import main

MODEL = str(Path(__file__).parents[1] / "stored/format-2/cbow")


def test_a_terminal_that_lacks_a_letter_is_named(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["neighbours", MODEL, "new york", "--top", "100"]) == 1
    assert "encoding, ascii, lacks a letter" in capsys.readouterr().err


def test_a_full_disk_keeps_the_earlier_plot(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "map.svg").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    assert main(["neighbours", MODEL, "new york", "--plot", str(tmp_path / "map.svg")]) == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
