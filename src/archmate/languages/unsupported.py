"""Programming languages that Archmate recognises but does not read."""

import re

_SUFFIXES = {
    "AspectJ": "aj",
    "C": "c",
    "C#": "cs razor cshtml",
    "C++": "cc cpp cxx",
    "Clojure": "clj cljc cljs",
    "COBOL": "cbl cob",
    "CoffeeScript": "coffee",
    "Crystal": "cr",
    "Cython": "pyx",
    "Dart": "dart",
    "Elixir": "ex",
    "Elm": "elm",
    "Erlang": "erl",
    "F#": "fs",
    "Fortran": "f90",
    "Groovy": "groovy",
    "Haskell": "hs",
    "JSP": "jsp",
    "Julia": "jl",
    "Kotlin script": "kts",
    "Lua": "lua",
    "Nim": "nim",
    "Objective-C or MATLAB": "m mm",
    "OCaml": "ml",
    "Pascal": "pas",
    "Perl": "pl pm",
    "PHP": "php",
    "Python (.pyw)": "pyw",
    "R": "r",
    "ReScript": "res",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "Solidity": "sol",
    "Swift": "swift",
    "Visual Basic": "vb",
    "Zig": "zig",
}
UNSUPPORTED = {suffix: title for title, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
DOCUMENTS = {"mdx": "MDX", "ipynb": "Jupyter notebook", "pyi": "Python stub (.pyi)"}
"""Prose with code in it, and stubs. These can import, but make no service and do not count towards most of the code."""
FAMILIES = {
    **dict.fromkeys(("AspectJ", "Clojure", "Groovy", "Scala"), "jvm"),
    "CoffeeScript": "typescript",
    "Cython": "python",
}
"""These import code of that family, and it imports them."""

_TEST_OR_COPY = (
    r"(?:^|/)(?:\.[^/]+|vendor|third_party|Pods|testdata|(?:__)?(?:tests?|fixtures)(?:__)?|spec|[^/]+\.\w*Tests?)/"
    r"|(?:^|/)src/(?:it|\w*Test)/|_(?:test|spec)\.\w+$"
)
_BUILD_SCRIPT = ".gradle.kts"


def is_test_or_copy(path: str) -> bool:
    """By the conventions that most languages share, for a file that no layout knows."""
    return re.search(_TEST_OR_COPY, path) is not None


def script_language(text: str) -> str | None:
    """Of a program with no suffix, by its `#!` line."""
    found = re.match(r"#!.*\b(?:(python|uv)|node|deno|bun|tsx|ts-node)[\d.]*\b", text[:200])
    return found and f"{'Python' if found[1] else 'JavaScript'} (no suffix)"


def unsupported_language(path: str) -> str | None:
    """For production code only."""
    if path.endswith(_BUILD_SCRIPT) or is_test_or_copy(path):
        return None
    return UNSUPPORTED.get(path.rpartition(".")[2].lower())
