import pytest
import tree_sitter_go
from hypothesis import given, settings
from hypothesis import strategies as st
from tree_sitter import Language, Parser

from archmate.languages.go import declarations
from archmate.languages.go.dependencies import extract, package_of

COMMENTS = ['// import "x"', '/* import "x"\nfunc Hidden() {} **/', "// it's `open", ""]
IMPORTS = [
    'import "a/b"',
    'import c "a/c"; import _ "a/d"',
    "import . `a/e`",
    'import (\n\t"a/f" // "x"\n\t/* "y" */ 别名 "a/g"\n)',
    "import ()",
]
DECLARATIONS = [
    'func F[T any]() {\n\tvar local = `\nimport "x"\nfunc Hidden() {}\n`\n}',
    "func (r *R) Method() { _ = '\"' }",
    'type S struct {\n\tField int `json:"a"`\n}',
    "type (\n\tA int\n\tB struct {\n\t\tInner int\n\t}\n)",
    "var x, y = \"/*\", '`'",
    "var _ I = S{}",
    "const (\n\t// note\n\tOne = iota\n\tTwo\n)",
    'var (\n\tm = f(\n\t\targument,\n\t)\n\tn = "\\""\n)',
]


def import_specs(node):
    if node.type == "import_spec":
        yield node.child_by_field_name("path").text.decode()[1:-1], node.start_point[0] + 1
    for child in node.children:
        yield from import_specs(child)


@settings(max_examples=200)
@given(*(st.lists(st.sampled_from(pieces + COMMENTS), max_size=5) for pieces in ([], IMPORTS, DECLARATIONS)))
def test_the_lexer_agrees_with_the_grammar(heading, imports, body):
    text = "\n".join([*heading, "package shop", *imports, *body, ""])
    found, parsed = extract(text, "a.go"), declarations.extract(text, "a.go")
    root = Parser(Language(tree_sitter_go.language())).parse(text.encode()).root_node
    functions = [function for function in parsed.functions if not function.receiver]
    assert [(imported.module, imported.line) for imported in found.imports] == list(import_specs(root))
    assert set(found.declared) == {declaration.name for declaration in (*parsed.types, *parsed.variables, *functions)}
    assert (package_of(text), found.problem, parsed.problem) == ("shop", "", "")


@pytest.mark.parametrize(
    ("constraint", "is_read"),
    [
        ("//go:build windows", True),
        ("//go:build !linux && (cgo || paid)", True),
        ("//go:build !(paid || trial)", True),
        ("//go:build linux && paid", True),
        ("//go:build tools", True),
        ("//go:build ignore || paid", True),
        ("//go:build linux && ignore", False),
        ("// +build ignore", False),
    ],
)
def test_a_file_counts_if_some_build_has_it(constraint, is_read):
    found = extract(f'{constraint}\n\npackage a\nimport "b"\n', "a.go")
    assert (bool(found.imports), found.problem) == (is_read, "")


def test_a_tagged_test_keeps_its_imports():
    assert extract('//go:build integration\npackage a\nimport "b"\n', "a_test.go").imports
