from textwrap import dedent

import pytest

from archmate.languages.python.declarations import extract
from archmate.syntax.nodes import (
    Assignment,
    Attribute,
    Call,
    Choice,
    Concatenation,
    Constant,
    Items,
    Loop,
    Name,
    Record,
    Return,
    Spread,
)


def read(text):
    declared = extract(dedent(text), "a.py")
    assert not declared.problem
    return declared


def test_a_class_has_its_fields_and_methods():
    (order,) = read(
        """
        @register
        class Order[T](db.Model, Generic[T], table=True):
            LIMIT = 3
            owner: "User" = relationship("User", lazy=True)
            class Meta: ...
            def __init__(self, lines: list[Line], *rest):
                self.lines = lines
            @override
            async def total(self) -> int: return 1
        """,
    ).types
    assert (order.line, order.supertypes, order.modifiers) == (3, ["db.Model", "Generic[T]"], ["table=True"])
    assert (order.type_parameters, order.annotations[0].callee) == (["T"], Name("register"))
    assert [(field.name, field.type, field.modifiers) for field in order.fields] == [
        ("LIMIT", "", ["constant"]),
        ("owner", "User", []),
        ("lines", "list[Line]", []),
    ]
    assert order.fields[1].value == Call(Name("relationship"), [Constant("User")], {"lazy": Constant(True)}, 5)
    assert [(function.modifiers, len(function.body)) for function in order.functions] == [
        (["constructor"], 1),
        (["async", "override"], 1),
    ]
    assert order.types[0].name == "Meta"


def test_enums_and_protocols_have_their_kind():
    state, port = read("class State(str, enum.Enum):\n    open = 1\nclass Port(Protocol[T]): ...").types
    assert (state.kind, state.fields[0].modifiers, port.kind) == ("enum", ["constant"], "interface")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r"'a\n\d' r'\n'", Constant("a\n\\d\\n")),
        ("f'{base}/{{id}}'", Concatenation([Name("base"), Constant("/{id}")])),
        ("'^%s/' % base", Concatenation([Constant("^"), Name("base"), Constant("/")])),
        ("(a + b + c)", Concatenation([Name("a"), Name("b"), Name("c")])),
        ("a if test else b", Choice([Name("a"), Name("b")], [Name("test")])),
        ("a or None", Choice([Name("a"), Constant(None)])),
        ("[*a,  # note\n 0x10]", Items([Spread(Name("a")), Constant(16)])),
        ("{404: a.b}", Record({"404": Attribute(Name("a"), "b")}, "map")),
        (
            "{key: 1, **a}",
            Record({"...0": Spread(Items([Name("key"), Constant(1)])), "...1": Spread(Name("a"))}, "map"),
        ),
    ],
)
def test_values(written, value):
    assert read(f"x = {written}").statements == [Assignment(Name("x"), value)]


def test_a_body_is_flattened():
    (factory,) = read(
        """
        def make(user: Annotated[User, Depends(auth)]):
            "Docstring."
            with open() as app:
                for one in routers:
                    app += one
            @app.get("/")
            def home(): ...
            try:
                a, b = 1, 2
            finally:
                return await app
        """
    ).functions
    opened, loop, home, *rest = factory.body
    assert factory.parameters[0].annotations == [Call(Name("Depends"), [Name("auth")], line=2)]
    assert opened == Assignment(Name("app"), Call(Name("open"), line=4), through="__enter__")
    assert loop == Loop("one", Name("routers"), [Assignment(Name("app"), Concatenation([Name("app"), Name("one")]))])
    assert (home.name, home.annotations[0].arguments) == ("home", [Constant("/")])
    assert rest == [Assignment(Name("a"), Constant(1)), Assignment(Name("b"), Constant(2)), Return(Name("app"))]


def test_a_syntax_error_is_reported_and_the_rest_is_kept():
    declared = extract("class A: ...\nx = = 1\nclass B: ...\n", "a.py")
    assert [type_.name for type_ in declared.types] == ["A", "B"]
    assert declared.problem == "syntax error at line 2"


def test_lines_that_would_stall_the_parser_are_refused(scan):
    codebase = scan({"a.py": "/*\n" * 20_000})
    assert codebase.declarations_of("a.py").problem == "not Python"
