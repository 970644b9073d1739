import os
import re
import subprocess
import sys

import pandas as pd

from tests.end_to_end.running import BIN, ROOT, clean_environment


def test_the_tutorial_runs_as_written(tmp_path):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    environment = clean_environment(PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}")
    for language, code in blocks:
        command = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
        done = subprocess.run([*command, code], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stdout + done.stderr
    assert "council assembly" in done.stdout
    assert (tmp_path / "body.png").exists()
    assert set(pd.read_csv(tmp_path / "ridge.csv").model) == {"ridge"}
    for model in ("cbow", "its"):
        scored = pd.read_csv(tmp_path / f"{model}.csv")
        assert scored.iloc[:, :4].equals(pd.read_csv(tmp_path / "stimuli.csv"))
        assert list(scored.predicted[:2]) == ["muscle head", "council assembly"]
        assert "muscle" in scored.status[2] and pd.isna(scored.cosine_1[2])
