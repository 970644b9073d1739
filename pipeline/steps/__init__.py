"""Luigi tasks that make artefacts. A key covers all that a step's module imports, so keep them apart."""
