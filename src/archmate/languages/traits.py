"""The ways in which languages differ once they are in the neutral syntax. Each has a `traits.py` with its `TRAITS`.

Each also has a `library.*` file in its own syntax, with the signatures from its standard library and usual companions
through which the repository's own types flow. It must declare `Iterable<E>` (what a loop gives) and `Indexable<E>`
(what a subscript gives), and may declare `Keys<K>` (what a loop's first variable takes, where that is no index
or map key), and `Object` and `Class<T>`, for the members that every value or class has.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from archmate.syntax.nodes import Declarations

CLASS = "class"
"""A class as a value, such as `Order` in `Order.of()` and `Order.class`. Its argument is the type of its instances."""
SELF = "self"
"""The type of the receiver."""
WRAPPER = "wrapper"
"""Stands for its first argument, as `Annotated[T, ...]` does."""
RESULT = "result"
"""What a call of its argument gives."""
NULL = "null"
ANY = "any"


class Traits(NamedTuple):
    library: str
    """The name of the file with the library's signatures."""
    aliases: Mapping[str, str]
    """What a name from outside the repository means: a constant here or in `syntax.type_refs`, or a library type.

    It must have `ARRAY` and `MAP`, and `str`, `int`, `float` and `bool` for the types of literals.
    """
    desugar: "Callable[[Declarations], None] | None" = None
    """Adds to an outline what the compiler or a generator would. Added functions have the modifier `generated`."""
    base_library: str = ""
    """The language whose library this one's adds to, so that their types are the same."""
    implicit_receiver: bool = False
    """A type's members are in scope in its methods, and a wildcard can import them."""
    separate_method_names: bool = False
    """A variable never hides a function of the same name."""
    explicit_self: bool = False
    """A method's first parameter is its receiver, and classes inherit their static members like any other."""
    implicit_parameter: str = ""
    """The name of a lambda's only parameter, if it declares none."""
    overloads: bool = False
    """Functions of one name are told apart by their parameters."""
    single_method_interfaces: bool = False
    """A lambda can stand for an interface that has one abstract method."""
    structural_interfaces: bool = False
    """A type implements every interface whose methods it has."""
    package_scope: bool = False
    """The files of a package share their top-level names, and a method may be in another file than its type."""
    extension_functions: bool = False
    operator_methods: bool = False
    """A subscript calls `get`, unpacking calls `component1` and so on, and a delegate is read with `getValue`."""
    properties: bool = False
    """Its fields are getters to other languages, and their getters are fields to it."""
    self_members: tuple[str, ...] = ()
    """The members through which a class or an object names itself."""
    multiple_results: bool = False
    """A tuple that a call gives is spread over the names that it is assigned to."""
    call_method: str = ""
    """The method that is run when an object is called."""
    dynamic: bool = False
    """Assignment makes variables and fields, and may change their types."""
    required_fields: bool = False
    """A field must be given, unless it has a default or its type lets it be absent."""
    accessors: bool = False
    """Serializers see a private field through its getter, and a getter as a field."""
    exported_by_case: bool = False
    """Only a name that starts with a capital is seen from outside."""
    infers_results: bool = False
    """A function with no declared result may still have one."""
    assignment_declares: bool = False
    """An assignment in a function makes a local, and never reaches a variable outside it."""
    runs_decorators: bool = False
    """Definitions are statements that run in order, and a decorator is a call that is given the definition."""
    prototypes: bool = False
    """An object is a map whose entries may be functions, and so are a module's exports and the globals."""
    zero_values: bool = False
    """A struct is made by a literal, with no constructor, and a string that nothing sets is empty."""
    map_loop: Literal["key", "value", "entry"] = "entry"
    """What a loop over a map gives its variable."""
    writes_responses: bool = False
    """Its HTTP handlers write to a response that they can hand to a helper, and need not return one."""
