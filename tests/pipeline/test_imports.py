import subprocess
import sys

import pytest

HEAVY = {"pyspark", "gensim", "numba", "matplotlib", "pandas", "sklearn", "nltk", "torch"}


@pytest.mark.parametrize(
    "statement", ["import pipeline", "import luigi, pipeline", "from pipeline import load_model"]
)
def test_importing_the_pipeline_loads_nothing_heavy(statement):
    code = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "pipeline" in loaded
    assert not HEAVY & set(loaded)
