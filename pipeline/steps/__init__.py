"""The Luigi tasks that a command chains. Each names its inputs and its artefacts, and calls one job."""
