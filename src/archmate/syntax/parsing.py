"""Parsing with tree-sitter, within a time limit."""

import time

from tree_sitter import Language, Node, Parser, Point

from archmate.repository.repository import UnreadableError

MAX_PARSE_SECONDS = 2.0
_CHUNK_BYTES = 4096


def parse(grammar: Language, text: str) -> Node:
    source = text.encode()
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    # The parser's own progress callback is not called while it lexes, which is where an unclosed comment costs time.
    def read(offset: int, _: Point) -> bytes:
        return source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    parser = Parser(grammar)
    tree = parser.parse(read)
    if time.thread_time() >= deadline:
        raise UnreadableError(f"took more than {MAX_PARSE_SECONDS:g} seconds to parse")
    # A node's text is ten times quicker to get from bytes than through the callback, and a sound tree is reused whole.
    return (parser.parse(source) if tree.root_node.has_error else parser.parse(source, tree)).root_node


def text_of(node: Node | None) -> str:
    return text.decode("utf-8", "replace") if node is not None and (text := node.text) else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def end_line_of(node: Node) -> int:
    return node.end_point[0] + 1


def guarded_until(test: Node) -> int:
    """The last line of the branch, or else the statement, that a type test guards. Zero if it is negated."""
    node = test
    while (parent := node.parent) and not node.type.endswith(("statement", "clause", "declaration")):
        if parent.type in ("not_operator", "unary_expression"):
            return 0
        node = parent
    return end_line_of(node.child_by_field_name("consequence") or node)


def syntax_problem(root: Node) -> str:
    """Where the first syntax error is, or nothing."""
    if not root.has_error:
        return ""
    node = root
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return f"syntax error at line {line_of(node)}"
