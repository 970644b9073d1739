"""The store: where artefacts and finished runs live, and what their keys are made of.

Steps and jobs use it. The science does not: it gets plain local paths.
"""
