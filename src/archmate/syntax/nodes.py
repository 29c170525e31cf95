"""The declaration tier: one small syntax that every language is translated into.

Rules, frameworks and entity readers see only this, never a grammar's nodes. Control flow is flattened: a body is
the statements of all its branches, in order.
"""

from typing import Literal

import msgspec

DELEGATED = -1
"""The position of an `Element` that is the value which a delegate holds, as in Kotlin's `val a by b`."""


class Node(msgspec.Struct, tag=True, tag_field="node", array_like=True, gc=False):
    pass


class Constant(Node):
    value: str | int | float | bool | None


class Name(Node):
    """An identifier. `this` and `self` are names too."""

    id: str


class Attribute(Node):
    owner: "Expression"
    name: str


class Reference(Attribute):
    """`Order::getId`, `Order::new`. The owner of Kotlin's `::total` is an empty name."""

    line: int = 0


class Call(Node):
    """A call, `new T(...)`, an annotation or decorator (with or without parentheses), or Go's `T{field: value}`.

    A Kotlin trailing lambda is the last argument, with the modifier `trailing`.
    Java's `@A("x")` has one argument; `@A(value = "x")` a keyword.
    """

    callee: "Expression"
    arguments: list["Expression"] = []
    keywords: dict[str, "Expression"] = {}
    line: int = 0
    type_arguments: list[str] = []


class Concatenation(Node):
    """`a + b`, a template literal, an f-string."""

    parts: list["Expression"]


class Items(Node):
    """A list, array, tuple, set or slice literal."""

    items: list["Expression"]
    type: str = ""
    """Where the literal states it, or `()` for a tuple."""


class Record(Node):
    """An object, dict or map literal.

    A `Spread` among the values stands for more entries, and its key means nothing. It holds `a` for `...a` or `**a`,
    and the `Items` of a key and its value where the key is computed.
    """

    entries: dict[str, "Expression"]
    type: str = ""
    """Where the literal states it, or `map` for one that is no object."""


class Choice(Node):
    """`a ? b : c`, `a or b`, `a ?? b`: the values that it can take, in order."""

    options: list["Expression"]
    conditions: list["Expression"] = []


class Spread(Node):
    """`...a`, `*a`."""

    value: "Expression"


class Required(Node):
    """`require("x")` or `import("x")`."""

    module: str


class Cast(Node):
    """`(T) x`, `x as T`, `x.(T)`."""

    value: "Expression"
    type: str


class Opaque(Node):
    """Any other expression, with the expressions inside it so that no call is lost.

    Wrappers that keep the value (`await`, parentheses, `&x`, `x!`, `X.class`, `X::class`) are dropped instead.
    """

    inner: list["Expression"] = []


class Index(Opaque):
    """`a[b]`. It holds the owner, then the keys."""


class Slice(Opaque):
    """`a[i:j]`. It holds the owner, then the bounds."""


class Binding(Opaque):
    """`(name := value)`. It holds the value."""

    name: str = ""


class Element(Opaque):
    """One part of a value that is unpacked. The first holds that value, and those after it hold nothing."""

    position: int = 0


class TypeTest(Opaque):
    """`x instanceof T`, `isinstance(x, T)`, a `case` of a type switch, a `catch`. It holds the value that is tested."""

    type: str = ""
    name: str = ""
    """The variable that it declares."""
    end_line: int = 0
    """The last line of the code that runs only if the test holds."""


class Comprehension(Opaque):
    """It holds the item, then for each clause an `Opaque` of the target and the source, or of the condition."""


class LocalClass(Opaque):
    """An anonymous class, or one inside a function. It holds the call that creates it, if any, then its members."""

    supertype: str = ""


class Variable(Node):
    """A field, property, parameter, constant or enum member."""

    name: str
    line: int = 0
    type: str = ""
    """As written, such as `List<Order>` or `*gin.Context`."""
    value: "Expression | None" = None
    annotations: list[Call] = []
    """A Go struct tag gives one for each key: `gorm("primaryKey")`."""
    modifiers: list[str] = []
    """As written, plus `constant` for what the language treats as one (`static final`, `const`, an enum member)."""


class Function(Node):
    """A function, method, constructor or lambda. A function bound to a `const` takes its name; a lambda has none."""

    name: str
    line: int
    """The line of its name."""
    end_line: int
    parameters: list[Variable] = []
    returns: str = ""
    annotations: list[Call] = []
    modifiers: list[str] = []
    """As written, plus `constructor`, and `override` where the code says so."""
    receiver: Variable | None = None
    """Of a Go method, or of a Kotlin extension, where its name is `this`."""
    body: list["Statement"] = []
    """Empty in an outline. An expression body is a `Return`."""
    type_parameters: list[str] = []
    bounds: dict[str, str] = {}
    """Of the type parameters that have one."""
    type: str = ""
    """Of the variable that it is bound to, which may tell those of its parameters."""


class Type(Node):
    name: str
    kind: Literal["class", "interface", "enum", "record", "annotation", "object", "struct", "alias"]
    line: int
    """The line of its name."""
    end_line: int
    supertypes: list[str] = []
    """As written, with type arguments. Go's embedded fields count."""
    type_parameters: list[str] = []
    annotations: list[Call] = []
    modifiers: list[str] = []
    fields: list[Variable] = []
    functions: list[Function] = []
    types: list["Type"] = []
    bounds: dict[str, str] = {}
    statements: list["Statement"] = []
    """Its initializer blocks. Empty in an outline."""
    companion_supertypes: list[str] = []
    """What the class as a value inherits from."""


class Assignment(Node):
    """A declaration or assignment. `a += b` is `a = a + b`; destructuring is one assignment for each name.

    `export default x` and `module.exports = x` assign to the name `default`; `exports.a = x` assigns to `a`.
    """

    target: "Expression"
    value: "Expression"
    type: str = ""
    declares: bool = False
    through: str = ""
    """The value's method whose result is assigned, such as `__enter__`."""


class Return(Node):
    value: "Expression"


class Loop(Node):
    """A for-each loop. Other loops are flattened."""

    variable: str
    over: "Expression"
    body: list["Statement"]
    key: str = ""
    """The variable for the index, or for the key of a Go map."""
    type: str = ""


Expression = (
    Constant
    | Name
    | Attribute
    | Call
    | Concatenation
    | Items
    | Record
    | Choice
    | Spread
    | Required
    | Opaque
    | Function
    | Reference
    | Cast
    | Index
    | Binding
    | Slice
    | Element
    | TypeTest
    | Comprehension
    | LocalClass
)
Statement = Assignment | Return | Loop | Expression
"""A named `Function` as a statement is a local definition. `throw x` and `raise x` are just `x`."""


class Declarations(Node):
    """The top level of one file. Go methods are among `functions`, with their receiver."""

    types: list[Type] = []
    functions: list[Function] = []
    variables: list[Variable] = []
    statements: list[Statement] = []
    """Top-level code in order, with the assignments to `variables`. Empty in an outline."""
    problem: str = ""
    is_alternative: bool = False
    """It is built only for another platform or with an option."""
