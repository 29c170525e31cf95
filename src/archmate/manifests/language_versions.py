"""The versions of languages and runtimes that a repository states."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.repository.repository import Repository

_NUMBER = r"(?P<version>\d[\w.-]*)"
_RANGE = r"""["'](?P<version>[^"'\n]*\d[^"'\n]*)["']"""
_GRADLE = r"[^/]*\.gradle(?:\.kts)?"
_STATEMENTS = (
    ("Java", "pom.xml", rf"<(?:java\.version|maven\.compiler\.(?:release|source|target)|release|source)>\s*{_NUMBER}"),
    (
        "Java",
        _GRADLE,
        rf"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\W+(?:JavaVersion.VERSION_)?){_NUMBER}",
    ),
    ("Java", r"\.java-version", _NUMBER),
    ("Kotlin", "pom.xml", rf"<kotlin\.version>\s*{_NUMBER}"),
    ("Kotlin", _GRADLE, rf"""(?:kotlin\("\w+"\)|jetbrains\.kotlin\.\w+["']\)?)\s+version\W+{_NUMBER}"""),
    (
        "Kotlin",
        rf"{_GRADLE}|gradle\.properties|[^/]*\.versions\.toml",
        rf"""(?i)\bkotlin(?:[-_.]?version)?\s*=\W*{_NUMBER}""",
    ),
    ("Go", r"go\.mod", rf"(?m)^go {_NUMBER}"),
    (
        "Python",
        r"pyproject\.toml|setup\.py|Pipfile",
        rf"(?m)^\s*(?:requires-python|python(?:_requires|_version)?)\s*=\s*{_RANGE}",
    ),
    ("Python", r"setup\.cfg", r"(?m)^python_requires\s*=\s*(?P<version>\S[^\n#]*)"),
    ("Python", r"\.python-version", _NUMBER),
    ("Node.js", r"package\.json", rf'"engines"\s*:\s*\{{[^}}]*"node"\s*:\s*{_RANGE}'),
    ("Node.js", r"\.nvmrc|\.node-version", _NUMBER),
    ("TypeScript", r"package\.json", rf'"typescript"\s*:\s*{_RANGE}'),
)


class LanguageVersion(NamedTuple):
    language: str
    version: str
    file: str
    line: int


def language_versions(repository: Repository) -> Iterator[LanguageVersion]:
    """The first statement of each file, outermost files first."""
    any_name = re.compile("|".join(f"(?:{name})" for _, name, _ in _STATEMENTS))
    paths = [path for path in repository.paths if any_name.fullmatch(path.rpartition("/")[2])]
    for path in sorted(paths, key=lambda path: path.count("/")):
        text = repository.read(path) or ""
        for language, name, statement in _STATEMENTS:
            if re.fullmatch(name, path.rpartition("/")[2]) and (found := re.search(statement, text)):
                line = text.count("\n", 0, found.start("version")) + 1
                yield LanguageVersion(language, found["version"].strip().replace("_", "."), path, line)
