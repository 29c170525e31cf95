"""Parsing Kotlin, round the faults of its tree-sitter grammar. Every line keeps its number."""

import re
import time
from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Language, Node

from archmate.languages.kotlin.lexing import Kind, pieces
from archmate.syntax.parsing import MAX_PARSE_SECONDS, parse, syntax_problem

GRAMMAR = Language(tree_sitter_kotlin.language())
PLAIN_DOLLAR = "\ue000"
"""Stands in the tree for each `$` in a string that starts no template."""

_HEADER = re.compile(
    r"(?:[\s;]++|#!.*|(?:package|import)\b[^\n;]*+|@file\s*+:\s*+(?:\[[^\]]*+\]|[\w.]++(?:\([^()]*+\))?))*+"
)
_AFTER_LAST_MEMBER = re.compile(r"(?<![\s{;])(?<!->)(?=[ \t]*+\})")
_MISTAKEN_FOR_KEYWORD = re.compile(
    r"(?<![\w`@])(?:get(?=[ \t]*+[<{]|\((?!\)))|set(?=\((?![\w :?<>@]{1,80}+\)\s*+[{=]))|(?:in|as|is)[\d_]\w*+"
    r"|(?:open|data|value|inner|sealed|final|expect|actual|annotation|external|init|dynamic|inline|operator|infix"
    r"|override|abstract|enum|companion|const|vararg|private|protected|internal|public|[gs]et(?!\())"
    r"(?=[(.\[]|\?\.|!!| [-+!]?=)|where(?=\s*+[^\w\s]))"
)
_UNESCAPED_DOLLAR = re.compile(r"\$(?<!\\\$)")
_GENERIC_CALL_BEFORE_LAMBDA = re.compile(r"(?<!\w)[a-z]\w*+`?<[A-Z][\w.<>?, ]{0,200}>(?= *+\{)")
_COMMA_AFTER_TYPE_ARGUMENTS = re.compile(r",(?=\s*+>)")
_WHEN_GUARD = re.compile(r"^([ \t]*+!?is [\w.]++(?:<[\w.*?, <>]{1,200}>)?\??) if\b", re.MULTILINE)
_STRUCTURE = re.compile(r"[{}()]|(?<![\w`:.])(?:class|interface|object|fun|val|var|init)\b")
_ANNOTATED_ACCESSOR = re.compile(r"@[\w.]++(?:\([^()\n]{0,200}+\))?(?=\s++(?:get\(\)|set\())")
_ANNOTATED_FUNCTION_TYPE = re.compile(r"@\w++ (?=\(\([^()]{0,200}+\) *+->)")
_BACKING_FIELD = re.compile(r"(\bval \w++: [^\n=;{]{1,200}+)\n[ \t]*+field\b(?::[^\n=]{1,200}+)? *+=(?!=)")
_CONTEXT_PARAMETERS = re.compile(
    r"context(?<![\w.]context)(?<!fun context)\(\s*+(?:\w++\s*+:(?:[^()]|\([^()]*+\)){1,500}+|[A-Z][^()]{0,500}+)\)"
    r"(?=\s*+[\w@(])"
)
_BREAK_BEFORE_CONSTRUCTOR = re.compile(
    r"(\bclass \w++(?:<[^\n]{0,200}>)?)((?:\s++(?:@[\w.]++(?:\([^()]*+\))?|private|internal|protected|public))*+"
    r"\s++constructor\s*+\()"
)


def parse_kotlin(text: str) -> tuple[Node, str]:
    """The tree of the file's declarations as the members of one object, and its first syntax error.

    At the top level the grammar also allows expressions, and so reads `@A("x") class B` as one, with no error.
    """
    code = "".join(_rewritten_pieces(text))
    header = _HEADER.match(code)
    start = header.end() if header else 0
    members = "\n" * code.count("\n", 0, start) + _BREAK_BEFORE_CONSTRUCTOR.sub(_on_one_line, code[start:])
    root = _parse_members(members)
    problem = syntax_problem(root)
    return _parse_members(_without_broken_blocks(members)) if problem else root, problem


def _parse_members(members: str) -> Node:
    return parse(GRAMMAR, f"object File {{{members}\n}}\n")


def _without_broken_blocks(members: str) -> str:
    """An error in one function would cost the whole class around it."""
    kept, position = [], 0
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    for start, end in _code_blocks(members):
        if time.thread_time() < deadline and _is_broken(members[start:end]):
            kept += [members[position:start], "{", "\n" * members.count("\n", start, end), "}"]
            position = end
    return "".join(kept) + members[position:]


def _is_broken(block: str) -> bool:
    return all(_parse_members(f"val block = {head}{block}").has_error for head in ("", "when (block) "))


def _code_blocks(members: str) -> Iterator[tuple[int, int]]:
    """The outermost braces that are not the body of a type."""
    code = "".join(piece if kind == "code" else " " * len(piece) for kind, piece in pieces(members))
    keyword, start, braces, parentheses = "", 0, 0, 0
    for found in _STRUCTURE.finditer(code):
        mark = found[0]
        if braces:
            braces += (mark == "{") - (mark == "}")
            if not braces:
                yield start, found.end()
        elif mark == "{" and (parentheses or keyword not in ("class", "interface", "object")):
            start, braces = found.start(), 1
        elif mark in "()":
            parentheses += 1 if mark == "(" else -1
        elif not parentheses:
            keyword = mark


def _rewritten_pieces(text: str) -> Iterator[str]:
    before = ""
    for kind, piece in pieces(text):
        rewritten = piece and _rewritten(kind, piece)
        if kind == "code" and before.endswith(("{", "->", ";")):  # `{ /* nothing */ }` has no last member
            rewritten = rewritten.removeprefix(";")
        before = rewritten.rstrip() or before
        yield rewritten


def _rewritten(kind: Kind, piece: str) -> str:
    match kind:
        case "comment":
            return "\n" * piece.count("\n") or " "
        case "dollar":
            return "$"
        case "variable":  # the grammar reads `"$a"` as plain text
            return f"{{{piece}}}"
        case "quote":
            return piece.lstrip("$")
        case "text":
            return _UNESCAPED_DOLLAR.sub(PLAIN_DOLLAR, piece)
    if piece[0] == "`" or piece == "}":
        return piece
    piece = _CONTEXT_PARAMETERS.sub(lambda found: "\n" * found[0].count("\n"), piece)
    piece = _MISTAKEN_FOR_KEYWORD.sub(r"`\g<0>`", _ANNOTATED_ACCESSOR.sub("", piece))
    piece = _BACKING_FIELD.sub(r"\1 =\n", _ANNOTATED_FUNCTION_TYPE.sub("", piece))
    piece = _WHEN_GUARD.sub(r"\1,", piece).replace("[]", "arrayOf()")
    piece = _GENERIC_CALL_BEFORE_LAMBDA.sub(r"\g<0>()", _COMMA_AFTER_TYPE_ARGUMENTS.sub("", piece))
    return _AFTER_LAST_MEMBER.sub(";", piece) if "}" in piece else piece  # `class A { val b = 1 }` needs the `;`


def _on_one_line(found: re.Match[str]) -> str:
    return found[1] + found[2].replace("\n", " ") + "\n" * found[2].count("\n")
