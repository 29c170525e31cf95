"""The project's classes and their instances: fields, methods, inheritance, and values known only by type."""

from collections.abc import Iterator, Sequence

from archmate.extractors.http.evaluator import Evaluator
from archmate.extractors.http.framework import Frameworks
from archmate.extractors.http.router import Router, verb_of
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope, Unknown, Value, is_known
from archmate.languages.registry import traits_at
from archmate.semantics.symbols import FunctionSymbol, TypeSymbol
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name
from archmate.syntax.type_names import plain_name


class Objects:
    def __init__(self, interpreter: Evaluator, frameworks: Frameworks) -> None:
        self._frameworks = frameworks
        self._interpreter = interpreter
        self._lineages: dict[Class, list[Class]] = {}
        self._bases: dict[Class, list[Value]] = {}
        self._nested: dict[int, Class] = {}
        self._instances: dict[Class, Instance] = {}

    def bases(self, of: Class) -> list[Value]:
        if of not in self._bases:
            self._bases[of] = []
            scope = Scope(of.file, self._interpreter.names.scope_of(of.file), receiver=of.outer)
            written = filter(None, map(plain_name, of.type.supertypes))
            self._bases[of] = [self._interpreter.names.lookup(scope, name) for name in written]
        return self._bases[of]

    def lineage(self, of: Class) -> list[Class]:
        """The class, then its ancestors in the project."""
        if of not in self._lineages:
            symbol = self._symbol_of(of) if of.type.supertypes else None
            ancestors = self._interpreter.search.program.hierarchy.lineage(symbol)[1:] if symbol else []
            self._lineages[of] = [of, *(self.class_at(parent.module.path, parent.node) for parent in ancestors)]
        return self._lineages[of]

    def class_at(self, file: str, type_: d.Type) -> Class:
        """The one value for a type of that file's outline or tree."""
        classes = list(self._interpreter.names.classes_of(file))
        for cls in classes:
            if (cls.type.name, cls.type.line) == (type_.name, type_.line):
                return cls
            classes += self.nested(cls)
        return Class(type_, file)

    def _symbol_of(self, of: Class) -> TypeSymbol | None:
        symbol = self._interpreter.search.program.module(of.file).symbol_of(of.type)
        return symbol if isinstance(symbol, TypeSymbol) else None

    def library_bases(self, of: Class) -> list[External]:
        return [base for ancestor in self.lineage(of) for base in self.bases(ancestor) if isinstance(base, External)]

    def nested(self, outer: Class) -> list[Class]:
        return [self._nested.setdefault(id(inner), Class(inner, outer.file, outer)) for inner in outer.type.types]

    def has(self, of: Class, name: str) -> bool:
        return any(
            member.name == name and "constructor" not in member.modifiers
            for holder in self._with_companions(of)
            for members in (holder.type.fields, holder.type.functions, holder.type.types)
            for member in members
        )

    def member(self, owner: Class | Instance, name: str) -> Value:
        if name in owner.fields:
            return owner.fields[name]
        of = owner.of if isinstance(owner, Instance) else owner
        for holder in self._with_companions(of):
            if name in holder.fields and holder is not of:
                return holder.fields[name]
            for variable in holder.type.fields:
                if variable.name == name:
                    owner.fields[name] = Unknown(name)
                    owner.fields[name] = self._field(owner, holder, variable)
                    return owner.fields[name]
            if method := self._method(holder, name):
                return Closure(
                    method[0],
                    method[1],
                    owner,
                    f"{(holder if traits_at(holder.file).package_scope else of).type.name}.{name}",
                )
            for inner in self.nested(holder):
                if inner.type.name == name:
                    return inner
        return self._embedded(owner, of, name)

    def instantiate(self, of: Class, arguments: list[Value], keywords: dict[str, Value]) -> Instance:
        instance = self._instances[of] = Instance(of)
        constructor = self.constructor(instance, len(arguments) + len(keywords))
        fields = [field.name for field in of.type.fields]
        names = (
            [parameter.name for parameter in constructor.function.parameters if parameter.name != "self"]
            if constructor
            else fields
        )
        given = dict(zip(names, arguments, strict=False)) | keywords
        slices = {field.name for field in of.type.fields if is_slice(field.type)}
        known = {name: value for name, value in given.items() if is_known(value) or verb_of(value) or name in slices}
        instance.fields = {name: value for name, value in known.items() if name in fields or not constructor}
        if traits_at(of.file).zero_values and (keywords or of.type.name.endswith("Options")):
            unset = (field.name for field in of.type.fields if field.type == "string" and not field.annotations)
            instance.fields |= {name: given.get(name, "") for name in unset}
        if constructor:
            self._interpreter.apply(constructor, arguments, keywords)
        return instance

    def constructor(self, instance: Instance, count: int = 0, after: Sequence[int] = ()) -> Closure | None:
        """`after` has the ids of the constructors that are already under way."""
        for ancestor in self.lineage(instance.of):
            found = [f for f in ancestor.type.functions if "constructor" in f.modifiers or f.name == "__init__"]
            if found and not any(id(function) in after for function in found):
                function = min(found, key=lambda candidate: abs(len(candidate.parameters) - count))
                return Closure(function, self._scope(ancestor), instance, ancestor.type.name)
        return None

    def shared_instance(self, of: Class) -> Instance:
        """What injection would supply: the last instance made, or one made with unknown arguments."""
        if of not in self._instances:
            instance = self._instances[of] = Instance(of)
            if of.file in self._interpreter.signs and (constructor := self.constructor(instance)):
                with self._interpreter.at_top_level(id(constructor.function)):
                    self._interpreter.enter(constructor, [], {})
        return self._instances[of]

    def bound(self, method: Closure) -> Closure:
        """A method of a class, as one of its shared instance."""
        this = self.shared_instance(method.this) if isinstance(method.this, Class) else method.this
        return Closure(method.function, method.scope, this, method.name)

    def typed(self, written: str, scope: Scope, value: Value) -> Value:
        """The value, or if that is unknown, what its declared type says about it."""
        if is_known(value) or not (name := plain_name(written)):
            return value
        type_ = self._interpreter.names.lookup(Scope(scope.file, self._interpreter.names.scope_of(scope.file)), name)
        if isinstance(type_, Class):
            return self.shared_instance(type_)
        return (isinstance(type_, External) and self._assumed(type_, scope.file)) or value

    def as_router(self, instance: Instance) -> Router | None:
        """The router that an instance is, because its class extends or embeds one."""
        for ancestor in self.lineage(instance.of):
            for base in self.bases(ancestor):
                if isinstance(base, External):
                    given = instance.fields.get(base.simple_name)
                    if router := given if isinstance(given, Router) else self._assumed(base, ancestor.file):
                        instance.fields[base.simple_name] = router
                        return router
        return None

    def _assumed(self, type_: External, file: str) -> Router | None:
        for framework in self._frameworks.owners(type_, file):
            if type_.simple_name in framework.router_types:
                return framework.assume(type_.simple_name, file)
        return None

    def _embedded(self, owner: Class | Instance, of: Class, name: str) -> Value:
        if isinstance(owner, Class):
            return owner if name == "Companion" else Unknown(f"{of.type.name}.{name}", [owner])
        if name in of.fields:
            return of.fields[name]
        if any(ancestor.type.name == name for ancestor in self.lineage(of)):
            return owner
        for ancestor in self.lineage(of)[1:]:
            if isinstance(part := owner.fields.get(ancestor.type.name), Instance) and name in part.fields:
                return part.fields[name]
        if router := self.as_router(owner):
            return router if name in owner.fields else self._interpreter.attribute(router, name)
        return Unknown(f"{of.type.name}.{name}")

    def _field(self, owner: Class | Instance, declarer: Class, variable: d.Variable) -> Value:
        if isinstance(owner, Instance) and isinstance(part := owner.fields.get(declarer.type.name), Instance):
            return self.member(part, variable.name) if part is not owner else Unknown(variable.name)
        if declarer.type.kind == "enum" and traits_at(declarer.file).properties and variable.type == declarer.type.name:
            return self._enum_member(declarer, variable)
        scope = Scope(declarer.file, self._scope(declarer), {"this": owner}, owner)
        value = variable.value
        if isinstance(value, d.Name) and value.id == variable.name:
            scope.receiver = None
        for tag in variable.annotations if traits_at(declarer.file).zero_values else ():
            if last_name(tag) in ("default", "envDefault", "env-default") and tag.arguments:
                return self._interpreter.evaluate(tag.arguments[0], scope)
        with self._interpreter.deeper():
            return self._interpreter.initial_value(variable, scope)

    def _enum_member(self, enum: Class, variable: d.Variable) -> Value:
        """One that knows its name. An enum known only by its type does not."""
        with self._interpreter.deeper():
            made = self._interpreter.evaluate(variable.value, self._scope(enum)) if variable.value else None
        return Instance(enum, {"name": variable.name, **(made.fields if isinstance(made, Instance) else {})})

    def _method(self, of: Class, name: str) -> tuple[d.Function, Scope] | None:
        for function in of.type.functions:
            if function.name == name and "constructor" not in function.modifiers:
                return function, self._scope(of)
        if traits_at(of.file).package_scope and (symbol := self._symbol_of(of)):
            program = self._interpreter.search.program
            for method in program.hierarchy.own_members(symbol).get(name, ()):
                if isinstance(method, FunctionSymbol):
                    path, place = method.module.path, (method.node.line, name)
                    functions = self._interpreter.codebase.declarations_of(path, bodies=True).functions
                    for function in functions:
                        if (function.line, function.name) == place:
                            return function, self._interpreter.names.scope_of(path)
        return None

    def _scope(self, of: Class) -> Scope:
        return self._interpreter.names.scope_of(of.file)

    def _with_companions(self, of: Class) -> Iterator[Class]:
        for ancestor in self.lineage(of):
            yield ancestor
            for inner in self.nested(ancestor):
                if "companion" in inner.type.modifiers or inner.type.name == "Companion":
                    yield inner


def is_slice(written: str) -> bool:
    """Such a type says nothing of how many items there are."""
    return written.startswith("[]")
