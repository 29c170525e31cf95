"""Python's imports.

`import` is a keyword, so wherever it stands outside a string or comment it is a statement. The lexer searches for
the word, and reads the text before it only to learn whether it is code.
"""

import re
from collections.abc import Iterator

from archmate.languages.facts import Dependencies, Import
from archmate.languages.python.strings import LONG_STRING, SHORT_STRING, end_of_string

_STRING = f'{LONG_STRING}"""|{SHORT_STRING}"'
_STRINGS = _STRING + "|" + _STRING.replace('"', "'")
_CODE = re.compile(rf"""(?:[^"'#]++|#[^\n]*+\n|(?<![fFtT])(?<![fFtT][rR])(?:{_STRINGS}))*+""", re.DOTALL)
"""Stops at a string that may have fields."""
_NOT_CODE = re.compile(r"""#.*|["']""")
_FROM = re.compile(r"\s*+(?:lazy\s++)?from(?!\w)")
_KEYWORD = re.compile(r"import(?:(?<!\wimport)\b|(?P<loader>_module|__)\()")
_IMPORT = re.compile(r"import[ \t]*+(?:\\\n[ \t]*+)*+(?:\(((?:[^()#]++|#.*)*+)\)?|((?:[^\n;#\\]++|\\\n)*+))")
_LOADED = r"""(?:import_module|__import__)\(\s*+["'](\.*+\w[\w.]*+)["']\s*+(?:\)|,\s*+(?:package=)?([\w."']*+))"""
_MISSPELT = re.compile(r"\n(?:from [\w.]++(?<!\.import) ++(?!import\b)[a-z]|(?!import )i[mport]{4,6} \w)")
_NO_NAME = "(loaded)"


def extract(text: str, path: str) -> Dependencies:
    lexer = _Lexer(text)
    imports: list[Import] = []
    guarded = _type_checking_blocks(text)
    line, counted, statement_end, loads_by_name = 1, 0, 0, False
    for word in _KEYWORD.finditer(text):
        keyword = word.start()
        if word["loader"]:
            loads_by_name = True
        elif lexer.advance_to(keyword) and (found := _IMPORT.match(text, keyword)):
            start, module = _from_clause(text, statement_end, keyword)
            line += text.count("\n", counted, start)
            counted = start
            statement_end = lexer.position = found.end()
            if not lexer.problem and _is_malformed(text, found, module):
                lexer.problem = f"a syntax error in the import at line {line}"
            while guarded and guarded[-1][1] < keyword:
                guarded.pop()
            type_only = guarded[-1][0] < keyword if guarded else False
            for name in _listed(found[1] or found[2] or ""):
                if words := name.split():
                    alias = words[2] if len(words) == 3 else ""
                    source, member = (module, words[0]) if module else (words[0], "")
                    imports.append(Import._make((source, member, alias, line, type_only)))
    if _has_odd_long_quotes(text, lexer.position):
        lexer.advance_to(len(text))
    if loads_by_name:
        imports += _loaded_by_name(text)
    return Dependencies("", imports, [], {}, lexer.problem or _misspelt_import(text))


def _misspelt_import(text: str) -> str:
    lexer = _Lexer(text)
    if any(lexer.advance_to(found.start()) for found in _MISSPELT.finditer(f"\n{text}")):
        line = text.count("\n", 0, lexer.position) + 1
        return f"a syntax error in the import at line {line}"
    return ""


def _loaded_by_name(text: str) -> Iterator[Import]:
    """`import_module("shop.orders")` is an import that binds no name."""
    lexer, line, counted = _Lexer(text), 1, 0
    for found in re.finditer(_LOADED, text):
        module, anchor = found[1], found[2] or ""
        if module[0] == "." and anchor != "__package__":
            module = anchor[1:-1] + module if anchor.startswith(("'", '"')) and module[1] != "." else ""
        if module and lexer.advance_to(found.start()):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield Import(module, "", _NO_NAME, line)


def without_strings(text: str) -> str:
    """The text with its strings and comments taken out."""
    parts, position = [], 0
    while found := _NOT_CODE.search(text, position):
        parts.append(text[position : found.start()])
        position = found.end() if found[0][0] == "#" else end_of_string(text, found.start())[0]
    return "".join([*parts, text[position:]])


def names_in(text: str, path: str) -> set[str]:
    """The plain and dotted names in a file's code."""
    return set(re.findall(r"(?<![\w.])\w++(?:\.\w++)*+", without_strings(text)))


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        """Never inside a string or comment."""
        self.problem = ""

    def advance_to(self, target: int) -> bool:
        """Whether `target` is in code. If it is not, the string or comment around it is passed too."""
        while self.position < target:
            self.position = _CODE.match(self.text, self.position, target).end()  # type: ignore[union-attr]
            if self.position < target:
                self._pass_string_or_comment()
        return self.position == target

    def _pass_string_or_comment(self) -> None:
        text, start = self.text, self.position
        if text[start] == "#":
            self.position = end if (end := text.find("\n", start)) >= 0 else len(text)
            return
        self.position, is_closed = end_of_string(text, start)
        if not (is_closed or self.problem):
            line = text.count("\n", 0, start) + 1
            self.problem = f"unterminated string at line {line}"


def _from_clause(text: str, limit: int, keyword: int) -> tuple[int, str]:
    """Where the statement's first line starts, and the module after `from`, if there is one."""
    end, later = keyword, ""
    while True:
        start = text.rfind("\n", limit, end) + 1 or limit
        head = text[start:end].rpartition(";")[2].rpartition(":")[2].lstrip()
        if found := _FROM.match(head):
            return start, "".join((head[found.end() :] + later).split())
        if start - 2 < limit or text[start - 2] != "\\" or len(later) > 1000:
            return keyword, ""
        end, later = start - 2, head + later


def _is_malformed(text: str, statement: re.Match[str], module: str) -> bool:
    """Whether an open bracket has swallowed the next import, or what should be `from MODULE` is not."""
    if (names := statement[1]) and "import" in names:
        return any("import" in name.split() for name in _listed(names))
    start = statement.start()
    if module or text[start - 1 : start] in "\n":
        return False
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    return before.rpartition(";")[2].rpartition(":")[2].strip() not in ("", "lazy")


def _listed(names: str) -> list[str]:
    """Each `name` or `name as alias`."""
    if "#" in names:
        names = " ".join(line.partition("#")[0] for line in names.split("\n"))
    names = names.replace("\\", " ")
    if "." in names and " ." in names.replace(". ", " ."):
        names = ".".join(part.strip() for part in names.split("."))
    return names.split(",")


def _has_odd_long_quotes(text: str, start: int) -> bool:
    """A cheap sign of an unterminated string after the last import, which is otherwise not worth lexing."""
    return text.count('"""', start) % 2 == 1 or text.count("'''", start) % 2 == 1


def _type_checking_blocks(text: str) -> list[tuple[int, int]]:
    """The spans that only a type checker runs, last first."""
    if "TYPE_CHECKING" not in text:
        return []
    flags = "|".join(["TYPE_CHECKING", *re.findall(r"TYPE_CHECKING +as +(\w+)", text)[:3]])
    flag = rf"(?:\w++\.)?(?:{flags})\)? *+"
    body = r".*+(?:\n(?:\1[ \t].*+|[ \t]*+(?:[#)].*+)?(?=\n)))*+"
    block = rf"\n([ \t]*+)(?:el)?if[ (]++(?:{flag}(?::|and\b)|not[ (]++{flag}:{body}\n\1else *+:)()" + body
    return [(found.start(2) - 1, found.end() - 1) for found in re.finditer(block, f"\n{text}")][::-1]
