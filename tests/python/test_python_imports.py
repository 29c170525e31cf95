import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archmate.languages.python.dependencies import extract

IMPORTS = [
    "import a",
    "import a.b as c, d",
    "import a; import b",
    "x = 1; from a import b",
    "if x: from a import b",
    "from . import *",
    "from .import a",
    "from ...a.b import c as d",
    "from a import(b)",
    "from a import (  # import x (y)\n    b,  # it's\n    c as d,\n)",
    "from a \\\n    import b, \\\n    c",
    "from \\\n a import b",
    "import a . b",
    "from 订单 import 明细",
    "def f():\n\timport a  # import b",
    "try:\n    import a\nexcept ImportError:\n    from b import c",
]
DECOYS = [
    "# import x",
    "# from x \\",
    "# it's \"open",
    "s = 'import x'",
    's = "#"',
    "s = ''",
    r's = "\"import x"',
    r"s = r'\\'",
    "s = 'a\\\nimport x'",
    '"""\nimport x\n"""',
    "'''\nfrom x import y \"\"\"\n'''",
    '""""import x\\""""',
    "important = reimport = __import__(x)",
    "import_x = 导import = 1",
    "def g(): yield from x",
    "raise E from x",
    "",
]


def as_python_reads(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", alias.asname or "", node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((module, alias.name, alias.asname or "", node.lineno) for alias in node.names)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(IMPORTS + DECOYS), max_size=10))
def test_the_lexer_agrees_with_pythons_parser(pieces):
    text = "\n".join(pieces)
    found = extract(text, "a.py")
    assert sorted(imported[:4] for imported in found.imports) == sorted(as_python_reads(text))
    assert not found.problem


@given(st.lists(st.sampled_from([*"\"'#\\\n(),;:. ", "import", "from ", "as", "a", '"""']), max_size=30))
def test_broken_text_gives_only_imports_with_a_place(pieces):
    text = "".join(pieces)
    assert all(
        imported.module and 1 <= imported.line <= text.count("\n") + 1 for imported in extract(text, "a.py").imports
    )


@pytest.mark.parametrize(
    ("heading", "flag"),
    [
        ("from typing import TYPE_CHECKING", "TYPE_CHECKING"),
        ("import typing as t", "t.TYPE_CHECKING"),
        ("from typing import TYPE_CHECKING as CHECKING", "CHECKING"),
    ],
)
def test_imports_for_the_type_checker_are_tagged(heading, flag):
    text = f"{heading}\nif {flag}:\n    from a import (\n b,\n)\n\n# note\n    import c\nelse:\n    import d\nimport e"
    assert [imported.module for imported in extract(text, "a.py").imports if imported.type_only] == ["a", "c"]
    negated = extract(text.replace("if ", "if not "), "a.py")
    assert [imported.module for imported in negated.imports if imported.type_only] == ["d"]


def test_imports_after_an_unterminated_line_are_still_found():
    found = extract("x = 'open\nimport a\n", "a.py")
    assert [imported.module for imported in found.imports] == ["a"]
    assert found.problem == "unterminated string at line 1"
