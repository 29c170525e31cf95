"""The imports of a file. Keywords are found by plain search; the lexer then says which of them are code.

`import a from` takes the name `default`. `import * as a` and `a = require()` take the module, under an alias.
A re-export is an import under the name that it is exported as.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from archmate.languages.facts import Dependencies, Import
from archmate.languages.typescript.lexer import COMMENT, GAP, NAME, Lexer
from archmate.languages.typescript.script import script_of
from archmate.repository.repository import UnreadableError

Binding = tuple[str, str, bool]
"""An import's name, alias and whether it is only of a type."""

_SPECIFIER = r"""["'`](?P<module>(?:[^"'`\n$]++|\$(?!\{))++)["'`]"""
BRACES = rf"\{{(?:[^{{}}/]++|{COMMENT})*+\}}"
# Both start with a literal, which the regex engine finds many times faster than a choice of words.
_IMPORT_OR_EXPORT = re.compile(r"port(?:(?<=import)(?![\w$])|(?<=export)(?=\s*+(?:type\s*+)?[{*/]))")
_REQUIRE = re.compile(r"require(?=\s*+\(|\.context)")
_STATEMENT = re.compile(
    rf"(?:im|ex)port(?:(?P<clause>(?:{GAP}(?:{BRACES}|[*,]|(?!from{GAP}[\"']|import\b|export\b){NAME})){{1,8}}+)"
    rf"{GAP}from)?{GAP}(?!`){_SPECIFIER}"
)
_CALL = re.compile(rf"(?:import|require){GAP}\({GAP}{_SPECIFIER}{GAP}(?:(?=,)|\)(?:\.(?P<member>{NAME}))?)")
_MODULE_URL = r"""new\s++URL\(\s*+["'`](?P<module>[\w.][^"'`\n$:]*+)["'`]\s*+,\s*+import\.meta\.url"""
_MANY_MODULES = rf"(?:import\.meta\.glob\w*+(?:<[^()]*>)?|require\.context)\({GAP}\[?{GAP}{_SPECIFIER}"
_COMPUTED = rf"""(?:import|require){GAP}\({GAP}["'`]([.@~#][^"'`\n$]*+)(?:\$\{{|["']\s*+\+)"""
_DOC_COMMENT = r"/\*\*(?:[^*]++|\*(?!/))*+"
_DOC_IMPORT = rf"@import\s[^@\"']{{1,1000}}?\bfrom\s*+{_SPECIFIER}|(?<![\w$.])import\(\s*+[\"'](?P<called>[^\"'\n]++)"
_DOC_TYPE = r"@(?!example)\w++\s++\{[^@]*+\Z"
_DOTTED_NAME = rf"(?<![\w$]){NAME}(?:\s*+\??\.\s*+{NAME})*+"
_MEANT_AS_IMPORT = re.compile(r"""(?m)^import(?: +[{*"']|[^\n=]{1,300} from\b)""")
_MISSPELT = re.compile(r"""\ni(?!mport )[mport]{4,6} [\w{*"']""")
_BOUND_TO = (
    rf"(?:\b(?:const|let|var|import(?P<type>\s+type)?)|,)\s*(?P<target>(?<![\w$]){NAME}|\{{[^{{}}]*+\}})"
    r"\s*(?::[^=;\n]++)?=\s*(?:await\s+)?\Z"
)
_REFERENCE = r"""///[ \t]*<reference[ \t]+path=["']([^"'\n]+)"""
_USED_AS_VALUE = r"\s*+[(.\[`]"
_BUNDLE = (
    r"""\A(?:/\*(?s:.*?)\*/\s*)?[(!]function.*Cannot find module '"\+"""
    r"|^/\*{6}/ .*webpackBootstrap|^\s*var __commonJS = "
)
"""The loaders that Browserify, webpack and esbuild put before the modules that they join."""
_LOADER_CHARACTERS = 3000
_LOOK_BACK = 600
_WHOLE_MODULE = (("", "", False),)


def extract(text: str, path: str) -> Dependencies:
    if path.endswith("js") and re.search(_BUNDLE, text[:_LOADER_CHARACTERS], re.MULTILINE):
        raise UnreadableError("a bundle")
    script = script_of(text, path)
    text, lexer = script.text, Lexer(script)
    imports = _references(text) if text.startswith("/") and "<reference" in text else []
    declarations_only = path.endswith((".d.ts", ".d.mts", ".d.cts"))
    line, counted = 1, 0
    has_doc_types = not path.endswith(("ts", "tsx"))
    for start in _keywords(text, has_doc_types):
        if not (lexer.is_code(start) and starts_word(text, start)):
            continue
        line += text.count("\n", counted, start)
        counted = start
        if text[start] in "/n":
            imports += (_in_doc_comment if text[start] == "/" else _loaded_by_url)(text, start, line)
            continue
        if found := _STATEMENT.match(text, start):
            bindings = _clause(found["clause"]) if found["clause"] else _WHOLE_MODULE
            lexer.skip_to(found.end())
        elif found := _CALL.match(text, start):
            bindings = _call(text, found)
        elif found := re.compile(_MANY_MODULES).match(text, start):  # it finds no file, so it is listed as a gap
            pattern = found["module"] if "*" in found["module"] else found["module"].rstrip("/") + "/*"
            imports.append(Import(pattern, "", "", line))
            continue
        elif found := re.compile(_COMPUTED).match(text, start):
            imports.append(Import(f"{found[1]}*", "", "", line))
            continue
        else:
            if not lexer.problem and _MEANT_AS_IMPORT.match(text, start):
                lexer.problem = "a syntax error in an import"
            continue
        module = found["module"]
        imports += [Import(module, name, alias, line, typed or declarations_only) for name, alias, typed in bindings]
    _look_for_open_ends(text, lexer)
    if not lexer.problem and any(
        Lexer(script).is_code(found.start()) for found in islice(_MISSPELT.finditer(f"\n{text}"), 3)
    ):
        lexer.problem = "a syntax error in an import"
    return Dependencies("", imports, [], {}, lexer.problem)


def starts_word(text: str, start: int) -> bool:
    """False for the end of a longer name, and for a member such as `loader.import`."""
    before = text[start - 1 : start]
    return not (before.isalnum() or before in ("_", "$", "#", ".")) or text.endswith("...", 0, start)


def listed_names(braces: str) -> list[list[str]]:
    """The words of each entry in `{ a, type b as c, d: e }`."""
    entries = re.sub(COMMENT, " ", braces).strip("{}").replace(":", " as ").split(",")
    return [words for entry in entries if (words := entry.partition("=")[0].split())]


def names_in(text: str, path: str) -> set[str]:
    """The plain and dotted names in a file's code."""
    script = script_of(text, path)
    lexer, text = Lexer(script), script.text
    return {
        re.sub(r"[\s?]", "", found[0])
        for found in re.finditer(_DOTTED_NAME, text)
        if text[found.start() - 1 : found.start()] == "<" or lexer.is_code(found.start())
    }


def _keywords(text: str, has_doc_types: bool) -> list[int]:
    """Where an import may start."""
    starts = [found.start() - 2 for found in _IMPORT_OR_EXPORT.finditer(text)]
    if "require" in text:
        starts += [found.start() for found in _REQUIRE.finditer(text)]
    if "import.meta.url" in text:
        starts += [found.start() for found in re.finditer(_MODULE_URL, text)]
    if has_doc_types and ("@import" in text or "import(" in text):
        starts += [found.start() for found in re.finditer(r"/\*\*(?=[^/])", text)]
    return sorted(starts)


def _in_doc_comment(text: str, start: int, line: int) -> Iterator[Import]:
    comment = re.compile(_DOC_COMMENT).match(text, start)
    assert comment
    counted = start
    for found in re.compile(_DOC_IMPORT).finditer(text, start, comment.end()):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        if found["module"] or re.search(_DOC_TYPE, text[max(start, counted - _LOOK_BACK) : counted]):
            yield Import(found["module"] or found["called"], "", "", line, True)


def _loaded_by_url(text: str, start: int, line: int) -> list[Import]:
    """A bundler takes the script in `new URL("./a.js", import.meta.url)` for a module, as for a worker."""
    found = re.compile(_MODULE_URL).match(text, start)
    assert found
    module, before = found["module"], text[max(0, start - _LOOK_BACK) : start].rstrip()
    if not (re.search(r"\.[cm]?[jt]sx?$", module) or before.endswith("Worker(")):
        return []
    return [Import(module if module.startswith(".") else f"./{module}", "", "", line)]


def _look_for_open_ends(text: str, lexer: Lexer) -> None:
    """What follows the last import is lexed only if a comment or a template may be left open in it."""
    opened = text.rfind("/*")
    if opened >= 0 and text.find("*/", opened + 1) < 0:
        lexer.is_code(opened + 1)
    if "`" in text and text.count("`") % 2:
        lexer.finish()


def _references(text: str) -> list[Import]:
    header = re.match(GAP, text)
    assert header
    return [
        Import(found[1] if found[1].startswith(".") else f"./{found[1]}", "", "", number, True)
        for number, line in enumerate(header[0].split("\n"), 1)
        if (found := re.match(_REFERENCE, line))
    ]


@lru_cache(maxsize=4096)
def _clause(clause: str) -> tuple[Binding, ...]:
    outside, _, inside = (re.sub(COMMENT, " ", clause) if "/" in clause else clause).partition("{")
    words = outside.replace(",", " , ").replace("*", " * ").split()
    typed = words[:1] in (["type"], ["typeof"]) and words[1:2] != [","] and bool(words[1:] or inside)
    words = words[typed:]
    bindings = _members(inside, typed)
    if "*" in words:
        bindings.insert(0, ("*", "", typed) if words[-1] == "*" else ("", words[-1], typed))
    elif words:
        bindings.insert(0, ("default", words[0], typed))
    if "*" in words and "," in words:
        bindings.insert(0, ("default", words[0], typed))
    return tuple(bindings) or (("", "", typed),)


def _members(braces: str, typed: bool) -> list[Binding]:
    bindings = []
    for words in listed_names(braces):
        marked = words[0] == "type" and len(words) in (2, 4)
        name = words[marked].strip("\"'")
        bindings.append((name, words[-1] if words[-1] != name else "", typed or marked))
    return bindings


def _call(text: str, call: re.Match[str]) -> tuple[Binding, ...]:
    before, member = text[max(0, call.start() - _LOOK_BACK) : call.start()].rstrip(), call["member"] or ""
    if call[0].startswith("import"):
        if member in ("then", "catch", "finally"):
            return _WHOLE_MODULE
        if member or before.endswith("typeof"):
            return (("", "", True),)
    if not before.endswith(("=", "await")) or re.compile(_USED_AS_VALUE).match(text, call.end()):
        return _WHOLE_MODULE
    bound = re.search(_BOUND_TO, before + " ")
    if not bound:
        return _WHOLE_MODULE
    if bound["target"][0] != "{":
        return ((member, bound["target"], bool(bound["type"])),)
    members = [(name, alias) for name, alias, _ in _members(bound["target"], False) if not name.startswith(".")]
    if member:
        members = [(f"{member}.{name}", alias or name) for name, alias in members]
    return tuple((name, alias, False) for name, alias in members) or _WHOLE_MODULE
