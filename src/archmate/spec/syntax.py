"""Tokens to a tree. This knows the shape of Kotlin calls, and no statement by name."""

from typing import Literal, NamedTuple

from archmate.phrase import Phrase
from archmate.spec.source import Source
from archmate.spec.tokens import Token, is_closed, unquote

MAX_DEPTH = 32
TOO_DEEP = (
    Phrase("This is nested more than {} deep.", "嵌套超过了 {} 层。").fill(MAX_DEPTH),
    Phrase("No rule needs that: look for brackets that are never closed.", "规则不需要这么深：请查找没有闭合的括号。"),
)
_SEPARATORS = ("newline", ";", ",")
_ADVICE = (
    ("'`“”‘’", Phrase('Write strings in plain double quotes: "text".', '字符串请用半角双引号："text"。')),
    ("#", Phrase("A comment starts with //.", "注释以 // 开头。")),
    ("（）｛｝，；：", Phrase("Use ASCII punctuation outside strings.", "字符串之外请使用半角标点。")),
    (":", Phrase('Write name("value") or name { ... }.', '请写成 name("value") 或 name { ... }。')),
    ("}", Phrase("Remove it, or open the block that it should close.", "请删除它，或补上它要闭合的代码块。")),
)


class Node(NamedTuple):
    """`a op b`, `a.op(b)`, `a = b`, `val a = b` and `a[b]` are all operators, with `a` and `b` as arguments."""

    kind: Literal["string", "number", "call", "operator"]
    text: str
    offset: int
    arguments: tuple["Node", ...] = ()
    block: tuple["Node", ...] | None = None
    end: int = 0
    """Where a call and its block end."""


class _Abandoned(Exception):
    """The statement has an error, which is already reported."""


class Parser:
    def __init__(self, tokens: list[Token], source: Source) -> None:
        self._tokens = [*tokens, Token("end", "", tokens[-1].offset + len(tokens[-1].text))]
        self._source = source
        self._at = 0

    def statements(self, depth: int = 0) -> tuple[Node, ...]:
        nodes = []
        stop = ("end", "}") if depth else ("end",)
        while self._skip(*_SEPARATORS).kind not in stop and not self._source.full:
            start = self._at
            try:
                nodes.append(self._statement(depth))
                if self._next.kind not in (*_SEPARATORS, *stop) and self._tokens[self._at - 1].kind != "}":
                    raise self._unexpected(
                        Phrase("the end of the statement", "语句结尾"),
                        Phrase("Put each statement on its own line.", "每条语句请单独写一行。"),
                    )
            except _Abandoned:
                self._recover(start, depth)
        return tuple(nodes)

    def _statement(self, depth: int) -> Node:
        if self._next.text == "val" and self._tokens[self._at + 1].kind == "word":
            self._take()
            return self._expression(depth)._replace(text="val")
        return self._expression(depth)

    def _expression(self, depth: int) -> Node:
        left = self._postfix(depth)
        if self._next.kind not in ("word", "=", "+=") or self._tokens[self._at - 1].kind == "}":
            return left
        if self._next.kind == "word" and self._tokens[self._at - 1].kind == ")" and self._peek().kind == "(":
            return left  # two calls on one line
        operator = self._take()
        self._skip("newline")
        right = self._postfix(depth + 1)
        block = right.block if right.kind == "call" else self._block(depth)
        return Node("operator", operator.text, operator.offset, (left, right._replace(block=None)), block)

    def _postfix(self, depth: int) -> Node:
        node = self._primary(depth)
        while self._ahead(".") or self._next.kind in ("[", "+"):
            mark = self._take()
            if mark.kind == "+":
                self._skip("newline")
                if node.kind != "string" or self._next.kind != "string":
                    raise self._fail(
                        mark,
                        Phrase("Only strings can be joined with +.", "只有字符串可以用 + 连接。"),
                        Phrase("Put a string on each side.", "两侧都应是字符串。"),
                    )
                node = node._replace(text=node.text + self._primary(depth).text)
                continue
            depth += 1
            if mark.kind == "[":
                node = Node("operator", "[]", mark.offset, (node, self._expression(depth)))
                self._expect("]")
            else:
                node = self._member(node, depth)
        return node

    def _member(self, owner: Node, depth: int) -> Node:
        if self._next.kind != "word":
            raise self._unexpected("a name", Phrase("Remove the dot.", "请删除这个点。"))
        call = self._primary(depth)
        if owner.kind == "string" and call.text in ("trimIndent", "trim"):
            from textwrap import dedent

            return owner._replace(text=dedent(owner.text).strip())
        if call.text in ("severity", "because"):
            return owner._replace(block=(*(owner.block or ()), call))
        return call._replace(kind="operator", arguments=(owner, *call.arguments))

    def _primary(self, depth: int) -> Node:
        token = self._next
        if depth > MAX_DEPTH:
            raise self._fail(token, *TOO_DEEP)
        if token.kind not in ("string", "number", "word"):
            raise self._unexpected(
                Phrase("a name, a string or a number", "名称、字符串或数字"),
                Phrase("Add the missing value, or remove what is extra.", "请补上缺少的值，或删除多余的内容。"),
            )
        if token.kind == "string" and not is_closed(token):
            raise self._fail(
                token,
                Phrase("This string is never closed.", "此字符串没有结束。"),
                Phrase('End it with " on this line, or use """ twice.', '请在本行用 " 结束，或前后都用 """。'),
            )
        self._take()
        if token.kind == "string":
            return Node("string", unquote(token.text), token.offset)
        if token.kind == "number":
            return Node("number", token.text, token.offset)
        arguments, block = self._arguments(depth), self._block(depth)
        return Node("call", token.text, token.offset, arguments, block, self._tokens[self._at - 1].offset)

    def _arguments(self, depth: int) -> tuple[Node, ...]:
        if self._next.kind != "(":
            return ()
        self._take()
        arguments = []
        while self._skip("newline").kind != ")":
            arguments.append(self._expression(depth + 1))
            if not self._ahead(","):
                break
            self._take()
        self._ahead(")")
        self._expect(
            ")",
            Phrase(
                "Close the call with ), and put commas between its arguments.", "请用 ) 结束调用，参数之间用逗号分隔。"
            ),
        )
        return tuple(arguments)

    def _block(self, depth: int) -> tuple[Node, ...] | None:
        if not self._ahead("{"):
            return None
        opening = self._take()
        body = self.statements(depth + 1)
        if self._next.kind == "end":
            self._source.error(
                opening.offset,
                Phrase("This block is never closed.", "此代码块没有闭合。"),
                Phrase("Add the missing } in or after it.", "请在其中或其后补上 }。"),
            )
        else:
            self._take()
        return body

    def _recover(self, start: int, depth: int) -> None:
        """Skip the rest of the line, and any block that opens on it, or of a list that has a value on each line."""
        braces = 0
        if self._at == start:
            braces = self._take().kind == "{"
        while (kind := self._next.kind) != "end":
            if not braces and ((kind == "}" and depth) or (kind in ("newline", ";") and not self._in_list())):
                return
            braces = max(0, braces + (kind == "{") - (kind == "}"))
            self._take()

    def _in_list(self) -> bool:
        return self._tokens[self._at - 1].kind in (",", "(") or self._peek().kind == ")"

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _peek(self) -> Token:
        return self._tokens[min(self._at + 1, len(self._tokens) - 1)]

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _skip(self, *kinds: str) -> Token:
        while self._tokens[self._at].kind in kinds:
            self._at += 1
        return self._tokens[self._at]

    def _ahead(self, kind: str) -> bool:
        """Move past line ends if this comes after them."""
        start = self._at
        if self._skip("newline").kind == kind:
            return True
        self._at = start
        return False

    def _expect(self, kind: str, suggestion: str = "") -> None:
        if self._next.kind != kind:
            raise self._unexpected(kind, suggestion or Phrase("Add the missing {}.", "请补上 {}。").fill(kind))
        self._take()

    def _unexpected(self, wanted: str, suggestion: str) -> _Abandoned:
        token = self._next
        found = {
            "end": Phrase("the end of the statement", "语句结尾"),
            "newline": Phrase("the end of the line", "行尾"),
        }.get(token.kind)
        advice = next((advice for marks, advice in _ADVICE if token.kind in marks and not found), suggestion)
        message = Phrase("Expected {}, but found {}.", "此处应为{}，实际却是 {}。").fill(
            wanted, found or repr(token.text[:30])
        )
        return self._fail(token, message, suggestion if token.kind == "}" and len(self._tokens) > 2 else advice)

    def _fail(self, token: Token, message: str, suggestion: str) -> _Abandoned:
        self._source.error(token.offset, message, suggestion)
        return _Abandoned()
