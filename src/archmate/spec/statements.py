"""Validating the syntax tree against the grammar. Every resulting statement is well formed."""

from collections.abc import Iterator
from typing import NamedTuple

from archmate.phrase import Phrase
from archmate.spec.grammar import CHOICES, GRAMMAR, NAME_TESTS, SYNONYMS, USAGE
from archmate.spec.patterns import glob_fault, regex_fault
from archmate.spec.source import Source, suggest
from archmate.spec.syntax import Node

_LISTS = ("listOf", "setOf", "mutableListOf", "arrayOf", "to", "[]", "context")


class Statement(NamedTuple):
    name: str
    """An assignment's name ends in `=`."""
    values: tuple[str, ...]
    body: tuple["Statement", ...]
    offset: int
    end: int
    offsets: tuple[int, ...]
    """Of each value."""
    detail: str = ""
    """The test of a `shouldBe`, the variable of a `val`, or an assignment's operator."""

    def all(self, *names: str) -> list["Statement"]:
        return [statement for statement in self.body if statement.name in names]

    def values_of(self, name: str) -> tuple[str, ...]:
        return tuple(value for statement in self.all(name) for value in statement.values)


def understand(nodes: tuple[Node, ...], block: str, source: Source) -> tuple[Statement, ...]:
    statements = (_statement(part, block, source) for node in nodes for part in _unchained(node))
    return tuple(statement for statement in statements if statement)


def _unchained(node: Node) -> Iterator[Node]:
    """`condition(a).action(b)` is two statements."""
    if node.kind == "operator" and node.text in GRAMMAR["perform"]:
        yield from _unchained(node.arguments[0])
        node = node._replace(kind="call", arguments=node.arguments[1:])
    yield node


def _statement(node: Node, block: str, source: Source) -> Statement | None:
    node, detail = _as_call(node)
    name = SYNONYMS.get(node.text, node.text)
    if node.kind in ("string", "number") or name not in GRAMMAR[block]:
        _report_unknown(node, block, source)
        return None
    parameters, _, inner = (part.strip() for part in GRAMMAR[block][name].partition(">"))
    if node.block and not inner:
        source.error(
            node.offset,
            Phrase("{} takes no block here.", "{} 在此处不能带代码块。").fill(name),
            Phrase("Write {}.", "请写成 {}。").fill(_usage(name, parameters)),
        )
    body = understand(node.block or (), inner, source) if inner else ()
    arguments = node.arguments
    if name in ("shouldBe", "shouldNotBe"):
        if not _is_assertion(node, source):
            return None
        detail, arguments = arguments[1].text, arguments[1].arguments
        parameters = NAME_TESTS[detail]
    values = _bind(node._replace(text=name, arguments=arguments), parameters, source)
    if values is None:
        return None
    texts, offsets = tuple(value.text for value in values), tuple(value.offset for value in values)
    return Statement(name, texts, body, node.offset, node.end, offsets, detail)


def _as_call(node: Node) -> tuple[Node, str]:
    if node.kind != "operator" or node.text not in ("=", "+=", "val") or len(node.arguments) != 2:
        return node, ""
    target, value = node.arguments
    if node.text == "val":
        return value._replace(block=node.block), target.text
    return Node("call", f"{target.text}=", target.offset, (value,), node.block), node.text


def _is_assertion(node: Node, source: Source) -> bool:
    if len(node.arguments) != 2 or node.arguments[0][:2] != ("call", "name") or node.arguments[1].kind != "call":
        source.error(
            node.offset,
            Phrase("This is not an assertion about a name.", "这不是关于名称的断言。"),
            Phrase("Write {}.", "请写成 {}。").fill(USAGE[node.text]),
        )
        return False
    test = node.arguments[1]
    if test.text not in NAME_TESTS:
        source.unknown(
            test.offset,
            Phrase("There is no test {}.", "没有 {} 这种判断。").fill(test.text[:60]),
            test.text,
            NAME_TESTS,
        )
    return test.text in NAME_TESTS


def _report_unknown(node: Node, block: str, source: Source) -> None:
    if source.full:
        return
    known = GRAMMAR[block]
    where = Phrase("at the top level", "顶层") if block == "file" else Phrase("in this block", "此代码块中")
    homes = [home for home, forms in GRAMMAR.items() if node.text in forms and home not in ("rule", "names")]
    if node.kind in ("string", "number"):
        message, advice = Phrase("A value cannot stand alone.", "值不能单独出现。"), suggest("", known)
    elif homes:
        home = {"file": Phrase("at the top level", "顶层"), "level": Phrase("in a naming level", "命名层级中")}.get(
            homes[0], Phrase("in {} {{ }}", " {} {{ }} 中").fill(homes[0])
        )
        message, advice = (
            Phrase("{} cannot stand {}.", "{} 不能写在{}。").fill(node.text, where),
            Phrase("It belongs {}. Is a brace missing or extra?", "它应写在{}。是否少了或多了花括号？").fill(home),
        )
    else:
        message, advice = (
            Phrase("There is no {} {}.", "{1}没有 {0} 这种语句。").fill(node.text[:60], where),
            suggest(node.text, known),
        )
    source.error(node.offset, message, advice if known else Phrase("Leave this block empty.", "此代码块应留空。"))


def _bind(call: Node, parameters: str, source: Source) -> list[Node] | None:
    """The call's values in the order of its parameters, each in its standard spelling."""
    declared = parameters.split()
    names = [parameter.rstrip("?+") for parameter in declared]
    placed = []
    for position, argument in enumerate(call.arguments):
        if argument[:2] == ("operator", "="):
            label, argument = argument.arguments
            name = SYNONYMS.get(label.text, label.text)
            # Co-mate's own parameter names, such as systemName, differ from ours only where there is one to take.
            if name not in names and len(names) != 1:
                source.unknown(
                    label.offset,
                    Phrase("{} has no argument {}.", "{} 没有参数 {}。").fill(call.text, label.text[:60]),
                    name,
                    names,
                )
                return None
            position = names.index(name) if name in names else position
        placed.append((position, argument))
    values = [value for _, argument in sorted(placed, key=lambda pair: pair[0]) for value in _flattened(argument)]
    usage = Phrase("Write {}.", "请写成 {}。").fill(_usage(call.text, parameters))
    if len(values) < sum("?" not in parameter for parameter in declared):
        source.error(call.offset, Phrase("{} needs more arguments.", "{} 缺少参数。").fill(call.text), usage)
        return None
    if len(values) > len(names) and not parameters.endswith("+"):
        source.error(
            values[len(names)].offset, Phrase("{} has too many arguments.", "{} 的参数过多。").fill(call.text), usage
        )
        return None
    checked = [_value(value, names[min(index, len(names) - 1)], source) for index, value in enumerate(values)]
    return None if None in checked else [value for value in checked if value]


def _flattened(node: Node) -> Iterator[Node]:
    if node.kind in ("call", "operator") and node.text in _LISTS:
        for argument in node.arguments:
            yield from _flattened(argument)
    else:
        yield node


def _value(node: Node, parameter: str, source: Source) -> Node | None:
    if parameter in CHOICES and node.kind == "string":
        spellings = {choice: choice for choice in CHOICES[parameter]} | SYNONYMS
        for spelling, choice in spellings.items():
            if _folded(spelling) == _folded(node.text) and choice in CHOICES[parameter]:
                return node._replace(text=choice)
        source.unknown(
            node.offset,
            Phrase("{!r} is not allowed here.", "此处不能使用 {!r}。").fill(node.text[:60]),
            node.text,
            CHOICES[parameter],
        )
        return None
    if fault := _fault(node, parameter):
        source.error(node.offset, *fault)
        return None
    return node


def _fault(node: Node, parameter: str) -> tuple[str, str] | None:
    if parameter == "code":
        valid = len(node.text) == 3 and node.text.isascii() and node.text.isdigit() and "100" <= node.text < "600"
        return (
            None
            if valid
            else (
                Phrase("This is not an HTTP status code.", "这不是 HTTP 状态码。"),
                Phrase("Use a number from 100 to 599.", "请使用 100 到 599 之间的数字。"),
            )
        )
    if parameter == "number":
        return (
            None
            if node.kind == "number"
            else (
                Phrase("A number is needed here.", "此处需要数字。"),
                Phrase("Write it without quotes.", "请去掉引号。"),
            )
        )
    if node.kind != "string" and not (parameter == "concept" and node.kind == "call"):
        return Phrase("A string is needed here.", "此处需要字符串。"), Phrase(
            'Put it in double quotes: "{}".', '请加上双引号："{}"。'
        ).fill(node.text[:60])
    if parameter in ("name", "glob", "library", "file", "regex") and not node.text.strip():
        return Phrase("The {} is empty.", "{} 是空的。").fill(parameter), Phrase(
            "Fill it in, or remove the statement.", "请填写，或删除这条语句。"
        )
    if parameter == "regex":
        return regex_fault(node.text)
    return glob_fault(node.text) if parameter == "glob" else None


def _folded(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "").replace(" ", "")


def _usage(name: str, parameters: str) -> str:
    arguments = (
        f'"{parameter.rstrip("?+")}"' + (", ..." if parameter.endswith("+") else "") for parameter in parameters.split()
    )
    return USAGE.get(name) or f"{name}({', '.join(arguments)})"
