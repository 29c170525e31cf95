"""Kotlin's package, imports, top-level names and the names that it uses, found with no syntax tree."""

import re

from archmate.code.facts import Dependencies, Import
from archmate.code.jvm import MEMBER, RECEIVER
from archmate.code.kotlin.lexing import pieces

_IDENTIFIER = r"(?:\w++|`[^`\n]++`)"
_PATH = rf"{_IDENTIFIER}(?:\s*+\.\s*+{_IDENTIFIER})*+"
_PACKAGE = re.compile(rf"^[ \t]*+package[ \t]++({_PATH})", re.MULTILINE)
_IMPORT = re.compile(rf"(?:^|;)[ \t]*+import[ \t]++({_PATH})(\.\*)?(?:[ \t]++as[ \t]++({_IDENTIFIER}))?", re.MULTILINE)
_JVM_NAME = re.compile(r'@file\s*+:\s*+\[?(?:JvmMultifileClass\s++)?(?:kotlin\.jvm\.)?JvmName\((?:name = )?"(\w+)"')
_DECLARATION = re.compile(
    r"(?<![\w`:.])(class|interface|object|typealias|fun(?!\s++interface\b)|val|var)\b\s*+"
    r"(?:<(?:[^<>]|<(?:[^<>]|<[^<>]{0,99}+>){0,99}+>){0,200}+>\s*+)?"
    r"(?:((?:[\w.?]|<[^(){}=\n]{0,200}>|\([^(){}=\n]{0,99}+\)(?=\??\.)){1,200})\.)?"
    rf"({_IDENTIFIER})"
)
_PARAMETER = re.compile(r"(?<![\w.])(\w++)(?=\s*+(?::(?!:)|->|in\b|(?:,\s*+\w++\s*+){1,5}(?:\)\s*+)?(?:->|in\b)))")
_USE = re.compile(r"(\.(?<!\.\.)\s*+|::)?(?<!\w)([^\W\d]\w*+(?:\.[^\W\d]\w*+)*+)(?=(\s*+=(?!=)|))")
_PRIVATE = re.compile(r"\bprivate\b[\w\s]*+$")
_KEYWORDS = frozenset(
    "abstract as break catch class companion const constructor continue do else enum false finally for fun if "  # noqa: SIM905
    "in init inline interface internal is it lateinit null object open override private protected public return "
    "sealed super suspend this throw true try typealias val var when while".split()
)


def extract(text: str, path: str) -> Dependencies:
    code = "".join(
        piece if kind in ("code", "variable") else "\n" * piece.count("\n") + (" " if kind == "comment" else "~")
        for kind, piece in pieces(text)
    )
    package = _PACKAGE.search(code)
    imports, start = _imports(code, package.end() if package else 0)
    declared, local, has_facade = _declarations(code, start)
    if has_facade:
        declared.append(_facade(text, path))
    local.update(_PARAMETER.findall(code, start))
    local = {name for name in local if not name[0].isupper()} | _own_types(code, start) | _KEYWORDS
    imported = {one.alias or one.module.rpartition(".")[2] for one in imports if not one.name}
    references = _references(code, start, local, imported)
    problem = "" if code.count("{") == code.count("}") else "unbalanced braces, or an unclosed comment or string"
    return Dependencies(_plain(package[1]) if package else "", imports, declared, references, problem)


def _plain(path: str) -> str:
    return ".".join(part.strip().strip("`") for part in path.split("."))


def _imports(code: str, position: int) -> tuple[list[Import], int]:
    imports = []
    line = code.count("\n", 0, position) + 1
    for found in _IMPORT.finditer(code, position):
        line += code.count("\n", position, found.end())
        position = found.end()
        imports.append(Import(_plain(found[1]), "*" if found[2] else "", _plain(found[3] or ""), line))
    return imports, position


def _declarations(code: str, position: int) -> tuple[list[str], set[str], bool]:
    """What other files can use, every name declared at any depth, and whether Java sees a class for the file."""
    declared, local, has_facade, depth = [], set(), False, 0
    for found in _DECLARATION.finditer(code, position):
        keyword, receiver, name = found[1], found[2], found[3].strip("`")
        passed, position = code[position : found.start()], found.start()
        depth += passed.count("{") + passed.count("(") - passed.count("}") - passed.count(")")
        local.add(name)
        if depth == 0 and not _PRIVATE.search(passed[-60:].rpartition("\n")[2]):
            has_facade |= keyword in ("fun", "val", "var")
            declared.append(name + RECEIVER + re.split(r"[<?.]", receiver)[0] if receiver else name)
    return list(dict.fromkeys(declared)), local, has_facade


def _own_types(code: str, start: int) -> set[str]:
    """Capitalised functions are left out, because a factory is often named after a type from another file."""
    return {found[3] for found in _DECLARATION.finditer(code, start) if found[1] != "fun" and found[3][0].isupper()}


def _facade(text: str, path: str) -> str:
    if named := "JvmName" in text and _JVM_NAME.search(text):
        return named[1]
    stem = re.sub(r"\W", "_", path.rpartition("/")[2].removesuffix(".kt"))
    return f"{stem[:1].upper()}{stem[1:]}Kt"


def _references(code: str, position: int, local: set[str], imported: set[str]) -> dict[str, int]:
    references: dict[str, int] = {}
    line = code.count("\n", 0, position) + 1
    seen = set()
    for found in _USE.finditer(code, position):
        if (use := found.groups()) in seen:
            continue
        seen.add(use)
        line += code.count("\n", position, found.start(2))
        position = found.start(2)
        for name in _names_in(found, local, imported):
            references.setdefault(name, line)
    return references


def _names_in(use: re.Match[str], local: set[str], imported: set[str]) -> list[str]:
    before, chain, assigned = use.groups()
    head, *members = chain.split(".")
    if before and before != "::":
        members.append(head)
    names = [MEMBER + name for name in members if name not in imported and not name[0].isupper()]
    is_argument_name = assigned and not members and not head[0].isupper()
    if before in (None, "::") and head not in local and head not in imported and not is_argument_name:
        names.append(head)
        if members and head.islower():
            names.append(chain)
    return names
