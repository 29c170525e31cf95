"""The queries that a framework can make about the code: constant folding, types and members."""

from collections.abc import Callable

from archmate.extractors.http.endpoint import UnresolvedRoute
from archmate.extractors.http.evaluator import Evaluator, TooComplexError
from archmate.extractors.http.values import Class, Closure, Instance, Scope, Unknown, Value, flat
from archmate.syntax import nodes as d
from archmate.syntax.type_names import plain_name


class Engine:
    """Nothing here raises on strange code: what cannot be worked out within the limits is `Unknown`."""

    def __init__(self, interpreter: Evaluator) -> None:
        self.interpreter = interpreter
        self.codebase, self.search = interpreter.codebase, interpreter.search
        self.unresolved: list[UnresolvedRoute] = []
        self._is_busy = False

    def report(self, file: str, line: int, reason: str) -> None:
        """Note a route that cannot be resolved."""
        self.unresolved.append(UnresolvedRoute(file, line, reason))

    def fold(self, expression: d.Expression, file: str, inside: d.Type | None = None) -> Value:
        """The value of an expression that stands in that file, and in or on that type."""
        owner = self.class_of(inside, file) if inside else None
        scope = Scope(file, self.interpreter.names.scope_of(file), receiver=owner)
        return self.fold_in(expression, scope)

    def fold_in(self, expression: d.Expression, scope: Scope) -> Value:
        return self.bounded(lambda: self.interpreter.evaluate(expression, scope))

    def top_level(self, file: str, name: str) -> Value:
        """A file's variable, function or class, after the top-level statements that assign to it or call it."""
        return self.bounded(lambda: self.interpreter.names.exported(file, name))

    def class_named(self, written: str, file: str, inside: d.Type | None = None) -> Class | None:
        """The project's class behind a type as that file writes it."""
        value = self.fold(d.Name(name), file, inside) if (name := plain_name(written)) else None
        return value if isinstance(value, Class) else None

    def class_of(self, type_: d.Type, file: str) -> Class:
        return self.interpreter.objects.class_at(file, type_)

    def lineage(self, of: Class) -> list[Class]:
        """The class, then its ancestors in the project."""
        line = self.bounded(lambda: [*self.interpreter.objects.lineage(of)])
        return [ancestor for ancestor in flat(line) if isinstance(ancestor, Class)] or [of]

    def member(self, owner: Value, name: str) -> Value:
        """A field's value or a method, inherited ones too. A method is a `Closure`, with its body."""
        return self.bounded(lambda: self.interpreter.attribute(owner, name))

    def scope_inside(self, function: Closure) -> Scope:
        """A function's scope, with its parameters known by their types."""
        holder = self.bounded(lambda: Closure(function.function, self.interpreter.bind(function, [], {})))
        return holder.scope if isinstance(holder, Closure) else function.scope

    def instance_of(self, of: Class) -> Instance:
        return self.interpreter.objects.shared_instance(of)

    def bounded(self, work: Callable[[], Value]) -> Value:
        """Do some interpretation with a fresh allowance of steps, unless it is part of other work."""
        if self._is_busy:
            return work()
        self._is_busy, self.interpreter.steps = True, 0
        try:
            return work()
        except (TooComplexError, RecursionError):
            return TOO_COMPLEX
        finally:
            self._is_busy = False


TOO_COMPLEX = Unknown("code that is too complex to follow")
