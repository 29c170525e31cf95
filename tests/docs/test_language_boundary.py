"""Only the language packages may know one language from another."""

import ast
from pathlib import Path

import pytest

import archmate
from archmate.languages.registry import BY_SUFFIX, LANGUAGES

SOURCE = Path(archmate.__file__).parent
NAMES = {name for language in LANGUAGES.values() for name in (language.name, language.family)}
ENDINGS = tuple(f".{suffix}" for suffix in BY_SUFFIX)
ALLOWED = (
    "languages/",
    "repository/ignored_source.py",  # lists the files, which comes before any language
)


def language_tests(code):
    """The lines that test a path's ending or a language's name, directly or through a constant of the file."""
    tree = ast.parse(code)
    assignments = (node for node in tree.body if isinstance(node, ast.Assign))
    constants = {ast.unparse(node.targets[0]): node.value for node in assignments}

    def strings(*nodes):
        direct = [inner for node in nodes for inner in ast.walk(node)]
        named = [
            inner for node in direct if isinstance(node, ast.Name) for inner in ast.walk(constants.get(node.id, node))
        ]
        return {node.value for node in direct + named if isinstance(node, ast.Constant) and isinstance(node.value, str)}

    def is_test(node):
        match node:
            case ast.Call(ast.Attribute(attr="endswith"), arguments):
                return any(text.endswith(ENDINGS) for text in strings(*arguments))
            case ast.Compare() | ast.Subscript() | ast.Call(ast.Attribute(attr="get")) | ast.Match():
                operands = node.cases if isinstance(node, ast.Match) else [node]
                subject = ast.unparse(node.subject if isinstance(node, ast.Match) else node)
                found = strings(*(getattr(operand, "pattern", operand) for operand in operands))
                is_named = any(word in subject for word in ("language", "family")) and found & NAMES
                return bool(is_named or ("suffix" in subject and found & {*ENDINGS, *BY_SUFFIX}))
        return False

    return sorted({node.lineno for node in ast.walk(tree) if is_test(node)})


@pytest.mark.parametrize(
    "code",
    [
        'file.language == "go"',
        'LANGUAGES[name].family != "jvm"',
        'path.endswith(("_test.go", ".md"))',
        'path.suffix == ".py"',
        '_JVM = ("java", "kotlin"); file.language in _JVM',
        '_MARKS = {"java": ""}; _MARKS.get(language)',
        'match file.language:\n    case "python": pass',
    ],
)
def test_a_test_of_a_language_is_found(code):
    assert language_tests(code) == [1]


def test_no_code_outside_the_language_packages_tests_a_suffix_or_a_language():
    paths = [path.relative_to(SOURCE).as_posix() for path in sorted(SOURCE.rglob("*.py"))]
    outside = [path for path in paths if not path.startswith(ALLOWED)]
    found = [f"{path}:{line}" for path in outside for line in language_tests((SOURCE / path).read_text("utf-8"))]
    assert found == [], "Use a field of Language, a trait, a convention or languages.file_kinds."
