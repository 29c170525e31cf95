"""Kotlin's package, imports, top-level names and the names that it uses, found with no syntax tree."""

import re

from archmate.languages.facts import Dependencies, Import
from archmate.languages.jvm import CALLED, END_MARK, MEMBER, RECEIVER, lexing_problem, mark_links
from archmate.languages.kotlin.lexing import Kind, pieces

_PACKAGE = re.compile(r"^[ \t]*+package[ \t]++([\w.]++)", re.MULTILINE)
_IMPORT = re.compile(
    r"(?:^|;)[ \t]*+import[ \t]++(\w++(?:\.\w++){0,50}+)(\.\*)?(?:[ \t]++as[ \t]++(\w++))?", re.MULTILINE
)
_JVM_NAME = re.compile(r'@file\s*+:\s*+\[?(?:JvmMultifileClass\s++)?(?:kotlin\.jvm\.)?JvmName\((?:name = )?"(\w+)"')
# Balanced, five deep, so that there is only one way to match and no backtracking.
_TYPE_ARGUMENTS = r"<(?:[^<>(){}=\n]|" * 4 + r"<[^<>(){}=\n]{0,200}+>" + r"){0,200}+>" * 4
_DECLARATION = re.compile(
    r"(?<![\w:.])(class|interface|object|typealias|fun(?!\s++interface\b)|val|var)\b\s*+"
    r"(?:<(?:[^<>]|<(?:[^<>]|<[^<>]{0,99}+>){0,99}+>){0,200}+>\s*+)?"
    r"(?:((?:[\w.?]|" + _TYPE_ARGUMENTS + r"|\([^(){}=\n]{0,99}+\)(?=\??\.)){1,200})\.)?"
    r"(\w++)"
)
_PARAMETER = re.compile(r"(?<![\w.])(\w++)(?=\s*+(?::(?!:)|->|in\b|(?:,\s*+\w++\s*+){1,5}(?:\)\s*+)?(?:->|in\b)))")
_USE = re.compile(r"(\.(?<!\.\.)\s*+|::)?(?<!\w)([^\W\d]\w*+(?:\.[^\W\d]\w*+){0,50}+)(?=(?:\s*+(=(?!=)|[({]))?)")
_LINK = re.compile(r"\[([\w.]++)\]|@(?:see|throws|exception|sample)\s++([\w.]++)")
_PRIVATE = re.compile(r"\bprivate\b[\w\s]*+$")
_KEYWORDS = frozenset(
    "abstract as break catch class companion const constructor continue do else enum false finally for fun if "  # noqa: SIM905
    "in init inline interface internal is it lateinit null object open override private protected public return "
    "sealed super suspend this throw true try typealias val var when while".split()
)


def extract(text: str, path: str) -> Dependencies:
    lexed = list(pieces(text + END_MARK))
    code = "".join(_code_of(kind, piece) for kind, piece in lexed)
    package = _PACKAGE.search(code)
    imports, start = _imports(code, package.end() if package else 0)
    declarations = list(_DECLARATION.finditer(code, start))
    declared, has_facade = _top_level(code, start, declarations)
    if has_facade:
        declared.append(_facade(text, path))
    imported = {imported.alias or imported.module.rpartition(".")[2] for imported in imports if not imported.name}
    known = _own_names(code, start, declarations) | imported | {MEMBER + name for name in imported} | _KEYWORDS
    references = _references(_without_names(code, declarations), start, known)
    first = package or _IMPORT.search(code, 0, start)
    annotations = code[: first.start()] if first else ""
    if "@" in annotations:
        references |= _references(annotations, 0, known | {"file"})
    if imports and "/**" in text:
        linked = _LINK.findall("".join(piece for kind, piece in lexed if kind == "comment"))
        imports = mark_links(imports, list(map("".join, linked)), annotations + code[start:])
    return Dependencies(package[1] if package else "", imports, declared, references, lexing_problem(code))


def _code_of(kind: Kind, piece: str) -> str:
    if kind in ("code", "variable"):
        return re.sub(r"\W", "_", piece.strip("`")) if piece[:1] == "`" else piece
    return "\n" * piece.count("\n") + (" " if kind == "comment" else "~")


def _imports(code: str, position: int) -> tuple[list[Import], int]:
    imports = []
    line = code.count("\n", 0, position) + 1
    for found in _IMPORT.finditer(code, position):
        line += code.count("\n", position, found.end())
        position = found.end()
        imports.append(Import(found[1], "*" if found[2] else "", found[3] or "", line))
    return imports, position


def _top_level(code: str, position: int, declarations: list[re.Match[str]]) -> tuple[list[str], bool]:
    """What other files can use, and whether Java sees a class for the file."""
    declared, has_facade, depth = [], False, 0
    for found in declarations:
        keyword, receiver, name = found.groups()
        passed, position = code[position : found.start()], found.start()
        depth += passed.count("{") + passed.count("(") - passed.count("}") - passed.count(")")
        if depth == 0 and not _PRIVATE.search(passed[-60:].rpartition("\n")[2]):
            has_facade |= keyword in ("fun", "val", "var")
            if receiver:
                name += RECEIVER + re.split(r"[<?.]", receiver)[0]
            elif keyword == "fun" and name[0].isupper():
                name += CALLED
            declared.append(name)
    return list(dict.fromkeys(declared)), has_facade


def _own_names(code: str, start: int, declarations: list[re.Match[str]]) -> set[str]:
    """Names declared at any depth. An extension or a factory hides nothing, since another file often overloads it."""
    names = {name for name in _PARAMETER.findall(code, start) if not name[0].isupper()}
    for keyword, receiver, name in map(re.Match.groups, declarations):
        if not receiver and not (keyword == "fun" and name[0].isupper()):
            names.update((name, MEMBER + name))
    return names


def _without_names(code: str, declarations: list[re.Match[str]]) -> str:
    """A declaration is no use of its own name."""
    starts = [0, *(found.end() for found in declarations)]
    ends = [*(found.start(3) for found in declarations), len(code)]
    return "~".join(code[start:end] for start, end in zip(starts, ends, strict=True))


def _facade(text: str, path: str) -> str:
    if named := "JvmName" in text and _JVM_NAME.search(text):
        return named[1]
    stem = re.sub(r"\W", "_", path.rpartition("/")[2].removesuffix(".kt"))
    return f"{stem[:1].upper()}{stem[1:]}Kt"


def _references(code: str, position: int, known: set[str]) -> dict[str, int]:
    references: dict[str, int] = {}
    line = code.count("\n", 0, position) + 1
    seen = set()
    for found in _USE.finditer(code, position):
        if (use := found.groups()) in seen:
            continue
        seen.add(use)
        line += code.count("\n", position, found.start(2))
        position = found.start(2)
        for name in _names_in(found, known):
            references.setdefault(name, line)
    return references


def _names_in(use: re.Match[str], known: set[str]) -> list[str]:
    before, chain, after = use.groups()
    head, *members = chain.split(".")
    is_member = before not in (None, "::")
    names = [MEMBER + name for name in [*members, *[head] * is_member] if not name[0].isupper()]
    is_argument_name = after == "=" and not members and not head[0].isupper()
    if not (is_member or is_argument_name or head in known):
        names.append(head)
        if members and head.islower():
            names.append(chain)
        elif not members and head[0].isupper() and after in ("(", "{"):
            names.append(head + CALLED)
    return [name for name in names if name not in known]
