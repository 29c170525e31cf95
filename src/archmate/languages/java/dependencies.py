"""Java's package, imports, types and type names, found with no syntax tree."""

import re

from archmate.languages.facts import Dependencies, Import
from archmate.languages.jvm import END_MARK, SUPERTYPE, lexing_problem, mark_links

# Every branch ends at the end of its line or of the text, so an unclosed one is read once.
_NOISE = re.compile(
    r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|//[^\n]*"
    r'|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.)*+'?"
)
_PACKAGE = re.compile(r"package(?<![\w$.].......)\s++([\w$.\s]{1,500}+);")
_IMPORT = re.compile(r"([\s;]*+)import\s++(static\s++)?([\w$.*]{1,500}+)([\w$.*\s]{0,500}+);")
_IMPORT_KEYWORD = re.compile(r"import(?<![\w$.]import)\s")
_TYPES = {
    word: re.compile(rf"{word}(?<![\w$.]{word})\s++([\w$]++)(?={after})([^{{;]{{0,1000}})")
    for word, after in (("class", ""), ("interface", ""), ("enum", ""), ("record", r"\s*+[(<]"))
}
_CAPITAL = r"[^\x00-@\[-\x7f]"  # scripts with no letter case can name a type too
_NAME = re.compile(rf"{_CAPITAL}(?<![\w$].)[\w$]*+")
_QUALIFIER = re.compile(r"(?:\.\s*+[\w$]++\s*+)++")
_INNERMOST_GROUP = re.compile(r"<[^<>]*>|\([^()]*\)")
_LINK = re.compile(
    r"@(?:(?:link|linkplain|value)\s([^{}]{1,300})|(?:see|throws|exception)\s++([\w$.#]++(?:\([^()]*+\))?))"
)
_MAX_QUALIFIER_LENGTH = 200


def extract(text: str, path: str) -> Dependencies:
    code = without_noise(text + END_MARK)
    package = _PACKAGE.search(code)
    imports, start = _imports(code, package.end() if package else 0)
    declared, supertypes, parameters = _types(code, start)
    known = {name.rpartition(".")[2] for name in declared} | parameters
    known.update(imported.name or imported.module.rpartition(".")[2] for imported in imports)
    references = _references(code, start, known) | supertypes
    annotations = code[: package.start()] if package else ""
    if "@" in annotations:
        references |= _references(annotations, 0, known - references.keys())
    if imports and (linked := _LINK.findall(text)):
        imports = mark_links(imports, list(map("".join, linked)), annotations + code[start:])
    problem = lexing_problem(code)
    if not problem and code.count("import") > len(imports) and len(_IMPORT_KEYWORD.findall(code)) > len(imports):
        problem = "a syntax error among the imports"
    return Dependencies("".join(package[1].split()) if package else "", imports, declared, references, problem)


def without_noise(text: str) -> str:
    """The code with no comments and no strings, on the same lines."""
    return _NOISE.sub(_line_breaks, text)


def _line_breaks(noise: re.Match[str]) -> str:
    return "\n" * noise[0].count("\n") or " "


def _imports(code: str, position: int) -> tuple[list[Import], int]:
    imports = []
    line = code.count("\n", 0, position) + 1
    while found := _IMPORT.match(code, position):
        gap, static, module, rest = found.groups()
        line += gap.count("\n")
        if rest:
            module += "".join(rest.split())
        name = ""
        if static or module[-1] == "*":
            module, _, name = module.rpartition(".")
        imports.append(Import(module, name, "", line))
        line += rest.count("\n")
        position = found.end()
    return imports, position


def _types(code: str, position: int) -> tuple[list[str], dict[str, int], set[str]]:
    """The types that the file declares, their supertypes, and their type parameters."""
    declared, supertypes, parameters = [], {}, set[str]()
    outer, depth, line = "", 0, code.count("\n", 0, position) + 1
    matches = [found for word, pattern in _TYPES.items() if word in code for found in pattern.finditer(code, position)]
    for found in sorted(matches, key=re.Match.start):
        passed, position = code[position : found.start()], found.start()
        depth += passed.count("{") - passed.count("}")
        line += passed.count("\n")
        outer = outer if depth > 0 else found[1]
        declared.append(f"{outer}.{found[1]}" if depth > 0 else outer)
        for name in _supertypes(found[2]):
            supertypes[SUPERTYPE + name] = line
        if plain := "<" in found[2] and re.match(r"\s*<([\w\s,]*)[<>]", found[2]):
            parameters.update(words[0] for words in map(str.split, plain[1].split(",")) if words)
    return declared, supertypes, parameters


def _supertypes(header: str) -> list[str]:
    groups = "<" in header or "(" in header
    while groups:
        header, removed = _INNERMOST_GROUP.subn(" ", header)
        groups = removed > 0
    words = header.partition("permits")[0].replace(",", " ").split()
    return [word for word in words if word not in ("extends", "implements")]


def _references(code: str, position: int, known: set[str]) -> dict[str, int]:
    references = {}
    line = code.count("\n", 0, position) + 1
    for found in _NAME.finditer(code, position):
        name, start = found[0], found.start()
        if code[start - 1] == ".":
            name = _qualified(code, start, name)
        if name not in known:
            known.add(name)
            if name and not ("_" in name and name.isupper()):
                line += code.count("\n", position, start)
                position = start
                references[name] = line
    return references


def _qualified(code: str, start: int, name: str) -> str:
    """The name with the package written before it, or nothing if it is a member of something else."""
    backwards = _QUALIFIER.match(code[max(0, start - _MAX_QUALIFIER_LENGTH) : start][::-1])
    package = "".join(backwards[0][::-1].split()) if backwards else ""
    return package + name if package.islower() else ""
