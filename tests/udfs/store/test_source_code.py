import ast
from pathlib import Path

import pytest

from conf.schema import Section
from udfs.modules import imports_in
from udfs.store.source_code import source_code, version_of

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("package", ["conf", "udfs", "jobs", "pipeline"])
def test_the_quick_search_finds_every_import_that_pythons_parser_finds(package):
    for file in (ROOT / package).rglob("*.py"):
        expected = set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                expected |= {(alias.name, "") for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                expected |= {(node.module, alias.name) for alias in node.names}
        assert set(imports_in(file.read_bytes(), "")) >= expected, file


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import a as b, c.d  # e", [("a", ""), ("c.d", "")]),
        ("x = 1; import a\nif x: from b import c", [("a", ""), ("b", "c")]),
        ("from a import (\n    b,  # the (first)\n    c,\n)", [("a", "b"), ("a", "c")]),
        ("from a \\\n    import b", [("a", "b")]),
        ("from .. import a\r\nfrom\t.b\timport*", [("top", "a"), ("top.sub.b", "*")]),
        ('"""What is\nimportant, and what we\nimport from it."""', []),
    ],
)
def test_imports_are_found_however_they_are_written(source, expected):
    assert list(imports_in(source.encode(), "top.sub")) == expected


def test_a_librarys_version_is_in_the_key_of_code_that_imports_it(monkeypatch):
    before = source_code([Section]).digest
    monkeypatch.setattr(
        "udfs.store.source_code.version_of", lambda name: "0" if name == "pydantic" else version_of(name)
    )
    assert source_code([Section]).digest != before


def test_a_class_without_a_file_shares_no_key_with_an_earlier_definition():
    first, second = (type("Mine", (), {"__module__": "a_cell"}) for _ in range(2))
    assert source_code([first]).digest == source_code([first]).digest != source_code([second]).digest
