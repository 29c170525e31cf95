"""Parsing Kotlin, round the faults of its tree-sitter grammar. Every line keeps its number."""

import re

import tree_sitter_kotlin
from tree_sitter import Language, Node

from archmate.code.kotlin.lexing import Kind, pieces
from archmate.code.syntax import parse

GRAMMAR = Language(tree_sitter_kotlin.language())
PLAIN_DOLLAR = "\ue000"
"""Stands in the tree for each `$` in a string that starts no template."""

_HEADER = re.compile(
    r"(?:[\s;]++|#!.*|(?:package|import)\b[^\n;]*+|@file\s*+:\s*+(?:\[[^\]]*+\]|[\w.]++(?:\([^()]*+\))?))*+"
)
_AFTER_LAST_MEMBER = re.compile(r"(?<![\s{;])(?=[ \t]*+\})")
_MISTAKEN_FOR_KEYWORD = re.compile(
    r"(?<![\w`@])(?:get(?=[ \t]*+[<{]|\((?!\)))|set(?=\((?![\w :?<>@]{1,80}+\)\s*+[{=]))|(?:in|as|is)[\d_]\w*+"
    r"|(?:open|data|value|inner|sealed|final|expect|actual|annotation|external|operator|suspend|init)(?=[(.]))"
)
_UNESCAPED_DOLLAR = re.compile(r"\$(?<!\\\$)")
_ANNOTATED_ACCESSOR = re.compile(r"@[\w.]++[ \t]++(?=get\(\)|set\()")
_BREAK_BEFORE_CONSTRUCTOR = re.compile(
    r"(\bclass \w++(?:<[^\n]{0,200}>)?)((?:\s++(?:@[\w.]++(?:\([^()]*+\))?|private|internal|protected|public))*+"
    r"\s++constructor\s*+\()"
)


def parse_kotlin(text: str) -> Node:
    """The tree of the file's declarations as the members of one object.

    At the top level the grammar also allows expressions, and so reads `@A("x") class B` as one, with no error.
    """
    code = "".join(_mended(kind, piece) for kind, piece in pieces(text) if piece)
    header = _HEADER.match(code)
    start = header.end() if header else 0
    members = _BREAK_BEFORE_CONSTRUCTOR.sub(_on_one_line, code[start:])
    blank_header = "\n" * code.count("\n", 0, start)
    return parse(GRAMMAR, f"object File {{{blank_header}{members}\n}}\n")


def _mended(kind: Kind, piece: str) -> str:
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
    piece = _MISTAKEN_FOR_KEYWORD.sub(r"`\g<0>`", _ANNOTATED_ACCESSOR.sub("", piece))
    return _AFTER_LAST_MEMBER.sub(";", piece) if "}" in piece else piece  # `class A { val b = 1 }` needs the `;`


def _on_one_line(found: re.Match[str]) -> str:
    return found[1] + found[2].replace("\n", " ") + "\n" * found[2].count("\n")
