"""The report of a run: report.html and figures/, from its tables. docs/report.md describes the pages."""

from collections.abc import Callable
from pathlib import Path

from pipeline.report import claims, language, senses, simulations, vectors
from pipeline.report.page import About, Page, render

_PAGES: dict[str, Callable[[Path, About], Page]] = {
    "RunSimulation": simulations.page,
    "RunStudy": simulations.page,
    "ArtificialLanguage": language.page,
    "Reproduce": claims.page,
    "EvaluateSenses": senses.page,
    "EvaluateVectors": vectors.page,
    "TrainModels": vectors.trained_page,
}


def write_report(folder: Path, about: About) -> None:
    """Writes into `folder`, which holds a run's tables. `about` is the content of its run.json."""
    render(_PAGES[about["task"]](folder, about), about["task"], folder)
