"""The examples in the docstrings of the code that reads users' files."""

import doctest
import importlib
import pkgutil

import pytest

PACKAGES = ["udfs.reading", "udfs.corpus", "udfs.tables"]
MODULES = [
    module.name
    for package in PACKAGES
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
]


@pytest.mark.parametrize("name", [*MODULES, "udfs.models.spaces.pretrained"])
def test_examples_give_what_they_show(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0
