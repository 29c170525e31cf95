"""Which files are searched, and how each is divided into passages."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from archmate.context.outline import declared_in
from archmate.graph.codebase import Codebase
from archmate.languages.registry import BY_SUFFIX
from archmate.syntax.nodes import Declarations

Kind = Literal["production", "test", "generated", "supporting"]

_SUPPORTING = re.compile(
    r"(?i)(?:\.(?:ya?ml|properties|toml|ini|conf|xml|sql|proto|graphql|prisma|gradle|kts|sh|md|rst|adoc|html|jsp|svelte"
    r"|s?css|scala|groovy|rs|cs|rb|php|swift|c|cc|cpp|h)|(?:^|/)(?:dockerfile|makefile|package\.json))$"
)
_NOISE = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|log)[^/]*|history\.\w+|licen[sc]e[^/]*|[^/]*(?:-lock|\.min)\.\w+)$"
    r"|(?:^|/)(?:vendor(?:ed)?|dist|target|testdata|fixtures|tests?|locales?|i18n|releases)/"
)
ROUTE_FILES = ("route", "+server")
"""The one name that Next.js or SvelteKit gives every endpoint's file."""
_NAMED_BY_FOLDER = ("index", "__init__", "main", "mod", *ROUTE_FILES)
_LEADS_IN = ("/*", "*", "//", "#", "@")
_LICENCE = re.compile(r"\A\s*(?:/\*.*?\*/|<!--.*?-->|(?:(?://|#)[^\n]*\n)+)", re.DOTALL)
_JAVA_IMPORT = re.compile(r"^(?:import|package) [\w.* ]+;$", re.MULTILINE)
_MAX_PASSAGE_LINES = 50
_MAX_LINE_LENGTH = 1000


class Passage(NamedTuple):
    first: int
    last: int
    line: int
    """Where its declaration's name stands, or else the first line."""
    name: str


def searched_files(codebase: Codebase) -> dict[str, Kind]:
    """The source, and what supports it: settings, schemas, templates, documents and code in other languages."""
    return {
        path: codebase.files[path].role if path in codebase.files else "supporting"
        for path in codebase.repository.paths
        if path in codebase.files
        or (path.rpartition(".")[2] not in BY_SUFFIX and _SUPPORTING.search(path[-20:]) and not _NOISE.search(path))
    }


def name_of(path: str) -> str:
    """A file's name without its suffix. `orders/index.ts` and `orders/[id]/route.ts` go by their folder's."""
    *folders, file = path.split("/")
    name = file.rpartition(".")[0] or file
    telling = [folder for folder in folders if not folder.startswith(("[", "("))]
    return telling[-1] if telling and name in _NAMED_BY_FOLDER else name


def telling_lines(text: str) -> list[str]:
    """The lines, with those blanked that say nothing about this file: its licence, Java's imports, inlined data."""
    if (header := _LICENCE.match(text)) and re.search("(?i)licen[sc]e|copyright", header[0]):
        text = "\n" * header[0].count("\n") + text[header.end() :]
    return [line if len(line) <= _MAX_LINE_LENGTH else "" for line in _JAVA_IMPORT.sub("", text).split("\n")]


def passages_of(lines: list[str], declared: Declarations) -> list[Passage]:
    """Each declaration starts a passage, with the comment and annotations above it. A long one is divided."""
    starts = {1: (1, "")}
    for name, declaration in declared_in(declared):
        first = line = min(declaration.line, len(lines))
        while first > 1 and lines[first - 2].lstrip().startswith(_LEADS_IN):
            first -= 1
        starts[first] = line, name
    passages = []
    for start, end in pairwise([*sorted(starts), len(lines) + 1]):
        line, name = starts[start]
        for first in range(start, end, _MAX_PASSAGE_LINES):
            last = min(first + _MAX_PASSAGE_LINES, end) - 1
            passages.append(Passage(first, last, line if first <= line <= last else first, name))
    return passages
