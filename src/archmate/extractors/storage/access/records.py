"""What one file's code does that may touch a table. Only the linker knows which classes are entities."""

from typing import Any, Literal, NamedTuple

SELF_SLOT = -1
NO_SLOT = -2
IS_SET = "="
"""Starts a path among the `includes` whose field is set on what is being saved."""
KEY = "#"
"""Ends a path among the `includes` of whose last relation only the key is needed."""
EVERY = "*"
"""Stands for all the relations of an entity."""
NAMED = "named:"
"""Starts the dotted name by which settings give a hook, in place of its id."""

Role = Literal[
    "on", "given", "mixin", "field", "copy", "assign", "commit", "call", "options", "result", "statement", "sql",
    "query", "view", "form", "hook", "runs", "render", "context", "gap",
]  # fmt: skip
"""
| Role | The code | `verb` |
|---|---|---|
| `on` | Calls a library's method on the subject | The method |
| `given` | Passes the subject to a session or a query builder | The method |
| `mixin` | Calls what may be an accessor that Sequelize adds | The method |
| `field` | Reads the subject, which may be a lazy relation or a model's own method | `called`, `shown` or nothing |
| `copy` | Copies the fields that `includes` names from the subject | `json` for all that Jackson shows |
| `assign` | Changes a field of the subject, or with a `verb` the subject itself | `made` for a new object's |
| `commit` | Commits a session | |
| `call` | Calls a function that may work on whatever it is called on or given | That function's id |
| `options` | Passes a function the literal whose names are `includes` | That function's id |
| `result` | Returns the subject | |
| `statement` | Runs a MyBatis statement by its name | The name |
| `sql` | Holds SQL or JPQL that names the subject's path | `reads` or `writes` |
| `query` | Runs a query, which is a gap if its function shows no table | The reason |
| `view` | Is a class that a library's generic view works for | Its base classes |
| `form` | Is a form or a serializer with the fields that `includes` names | |
| `hook` | Is run by a library | Its trigger or, with a subject, a pattern of the entity's verbs or `.method` |
| `runs` | Makes a library run hooks | Their trigger, or the id of a function or a span |
| `render` | Renders a template | Its name |
| `context` | Gives templates the subject | The variable |
| `gap` | Runs a query that cannot be read | The reason |
"""


class Subject(NamedTuple):
    """One account of the entity that an expression is about."""

    classes: tuple[str, ...] = ()
    """The keys of the class that it starts from, then of its type arguments and of the model that it names.
    Or else the id of the function that returns it."""
    path: tuple[str, ...] = ()
    """The attributes that follow. With no classes, all the names as written."""
    kind: Literal["value", "class", "collection", "repository", "new", "table"] = "value"
    slot: int = NO_SLOT
    """The parameter that it comes from, or the function's own receiver."""


USER = Subject(path=("request", "user"))
"""Whoever is signed in."""
DJANGO_USER_KEY = "#User"
"""Stands among `classes` for Django's own model of a user, or the one that replaces it."""


class Access(NamedTuple):
    function: str
    """An id. For a hook that has no node, `span_id`."""
    line: int
    role: Role
    verb: str
    subjects: tuple[Subject, ...] = ()
    """Best first."""
    includes: tuple[tuple[str, ...], ...] = ()
    """The paths in its arguments that may name relations. For a `call`, the variable that takes its result."""
    slot: int = NO_SLOT
    """For a `call` or `options`, the parameter or the receiver that is passed. For a query, the parameter that holds
    its options."""
    is_sure: bool = False
    """The call is known to be a persistence library's."""

    def plain(self) -> tuple[Any, ...]:
        """As the store takes it."""
        return (*self[:4], tuple(map(tuple, self.subjects)), *self[5:])

    @classmethod
    def of_plain(cls, fact: Any) -> "Access":
        return cls(*fact[:4], tuple(map(Subject._make, fact[4])), *fact[5:])  # type: ignore[call-arg]


def span_id(file: str, first: int, last: int) -> str:
    """Stands for a lambda or a local function."""
    return f"span:{first}:{last}:{file}"
