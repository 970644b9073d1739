"""Luigi tasks, the report, the command line and the API: `luigi --module pipeline RunSimulation --sim 1`."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from udfs.queries.model import load_model

# Luigi must find the tasks, but a quick look-up in a saved model should not wait for their imports.
if TYPE_CHECKING or "luigi" in sys.modules:
    from pipeline.commands import (
        ArtificialLanguage,
        EvaluateSenses,
        EvaluateVectors,
        Reproduce,
        RunSimulation,
        RunStudy,
        TrainModels,
    )

__all__ = [
    "ArtificialLanguage",
    "EvaluateSenses",
    "EvaluateVectors",
    "Reproduce",
    "RunSimulation",
    "RunStudy",
    "TrainModels",
    "load_model",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'pipeline' has no attribute '{name}'")
    return getattr(import_module("udfs.queries.model" if name == "load_model" else "pipeline.commands"), name)
