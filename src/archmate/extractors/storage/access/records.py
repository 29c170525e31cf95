"""What one file's code does that may touch a table. Only the linker knows which classes are entities."""

from typing import Literal, NamedTuple

SELF_SLOT = -1
NO_SLOT = -2
IS_SET = "="
"""Starts a path among the `includes` whose field is set on what is being saved."""

Role = Literal[
    "on", "given", "mixin", "field", "copy", "assign", "commit", "call", "options", "statement", "sql", "view", "gap"
]
"""
| Role | The code | `verb` |
|---|---|---|
| `on` | Calls a library's method on the subject | The method |
| `given` | Passes the subject to a session or a query builder | The method |
| `mixin` | Calls what may be an accessor that Sequelize adds | The method |
| `field` | Reads the subject, which may be a lazy relation | |
| `copy` | Copies the fields that `includes` names from the subject | |
| `assign` | Changes a field of the subject | |
| `commit` | Commits a session | |
| `call` | Calls a function that may work on whatever it is called on or given | That function's id |
| `options` | Passes a function the literal whose names are `includes` | That function's id |
| `statement` | Runs a MyBatis statement by its name | The name |
| `sql` | Holds SQL or JPQL that names the subject's path | `reads` or `writes` |
| `view` | Is a class that a library's generic view works for | Its base classes |
| `gap` | Runs a query that cannot be read | The reason |
"""


class Subject(NamedTuple):
    """One account of the entity that an expression is about."""

    classes: tuple[str, ...] = ()
    """The keys of the class that it starts from, then of its type arguments and of the model that it names."""
    path: tuple[str, ...] = ()
    """The attributes that follow. With no classes, all the names as written."""
    kind: Literal["value", "class", "collection", "repository", "new", "table"] = "value"
    slot: int = NO_SLOT
    """The parameter that it comes from, or the function's own receiver."""


class Access(NamedTuple):
    function: str
    line: int
    role: Role
    verb: str
    subjects: tuple[Subject, ...] = ()
    """Best first."""
    includes: tuple[tuple[str, ...], ...] = ()
    """The paths in its arguments that may name relations."""
    slot: int = NO_SLOT
    """For a `call` or `options`, the parameter or the receiver that is passed. For a query, the parameter that holds
    its options."""
    is_sure: bool = False
    """The call is known to be a persistence library's."""
