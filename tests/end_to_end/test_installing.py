"""The package, installed as users install it, runs from any folder."""

import subprocess
import sys
import sysconfig
import zipfile

import pytest

from jobs.machine import java_home
from tests.end_to_end.running import ROOT, SETTINGS, clean_environment

PACKAGES = ("conf", "udfs", "jobs", "pipeline")
pytestmark = pytest.mark.slow


def pip(python, *arguments):
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "--quiet", *arguments], check=True)


def test_a_wheel_from_a_git_url_has_every_file_and_runs_anywhere(tmp_path, corpus):
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{ROOT.as_uri()}")
    (wheel,) = tmp_path.glob("*.whl")
    listed = ["git", "ls-tree", "-r", "--name-only", "HEAD", *PACKAGES]
    tracked = subprocess.run(listed, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())

    # A new environment, which borrows this one's libraries but not its copy of the project.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    pip(python, "install", "--no-deps", wheel)
    next(tmp_path.glob("venv/lib/*/site-packages")).joinpath("libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )
    (tmp_path / "settings.toml").write_text(SETTINGS)
    command = [
        python,
        "-Pm",
        "luigi",
        "--module",
        "pipeline",
        "RunSimulation",
        "--corpus",
        corpus,
        "--config",
        "settings.toml",
    ]
    env = clean_environment(JAVA_HOME=str(java_home()))
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "results" / "latest" / "report.html").exists()
