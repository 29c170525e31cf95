"""Name lookup through lexical scopes, a file's top level, and imports."""

import posixpath
from collections import defaultdict

from archmate.extractors.http.evaluator import Evaluator
from archmate.extractors.http.loaders import ROOT
from archmate.extractors.http.router import Router
from archmate.extractors.http.settings import names_a_setting
from archmate.extractors.http.values import Class, Closure, External, Instance, Module, Scope, Unknown, Value, is_known
from archmate.languages.facts import Symbol
from archmate.languages.registry import traits_at
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, root_name

MISSING = Unknown()


class _TopLevel:
    """A file's top level. Only a file with signs of routes is run whole; others, one name at a time."""

    def __init__(self, file: str, declared: d.Declarations) -> None:
        self.scope = Scope(file)
        self.declared = declared
        self.variables = {variable.name: variable for variable in declared.variables}
        self.pending = dict(enumerate(declared.statements))
        self.mentions: dict[str, list[int]] = defaultdict(list)
        self.assigned = set(self.variables)
        self.started = False
        for index, statement in self.pending.items():
            for inner in statement.body if isinstance(statement, d.Loop) else [statement]:
                self.mentions[root_name(inner)].append(index)
            if isinstance(statement, d.Assignment) and isinstance(statement.target, d.Name):
                self.assigned.add(statement.target.id)
        for function in declared.functions:
            if not (function.receiver and traits_at(file).package_scope):
                self.scope.names[function.name] = Closure(function, self.scope, name=function.name)
        self.classes = [Class(type_, file) for type_ in declared.types]
        self.scope.names |= {cls.type.name: cls for cls in self.classes}

    def declares(self, name: str) -> bool:
        return name in self.scope.names or name in self.assigned


class Names:
    def __init__(self, interpreter: Evaluator) -> None:
        self._interpreter = interpreter
        self._codebase = interpreter.codebase
        self._tops: dict[str, _TopLevel] = {}
        self._symbols: dict[tuple[str, str], Symbol | None] = {}
        self._globals: dict[str, Value] = {}
        """What scripts assign to `global`."""

    def scope_of(self, file: str) -> Scope:
        return self._top(file).scope

    def classes_of(self, file: str) -> list[Class]:
        return self._top(file).classes

    def lookup(self, scope: Scope, name: str) -> Value:
        """A plain or dotted name. One that nothing declares is taken to be a library's."""
        value = self._lookup(scope, name)
        if not is_known(value) and names_a_setting(name) and not names_a_setting(value):
            return Unknown(name)  # the name in the code says more than whatever loaded the settings
        return value

    def _lookup(self, scope: Scope, name: str) -> Value:
        first, *rest = name.split(".")
        value = self._local(scope, first)
        if value is MISSING:
            value = self.declared_in(scope.file, first)
        if value is MISSING and first == "__dirname":
            value = posixpath.dirname(f"{ROOT}/{scope.file}")
        if value is MISSING and first in ("global", "globalThis") and traits_at(scope.file).prototypes:
            value = self._globals
        if value is MISSING:
            if rest and (symbol := self._locate(scope.file, name)):
                return self.of_symbol(symbol)
            symbol = self._locate(scope.file, first)
            value = self.of_symbol(symbol) if symbol else self._global(scope.file, first)
        return self._within(value, rest, name)

    def assign(self, scope: Scope, name: str, value: Value, *, declares: bool) -> None:
        if not (declares or scope.parent is None or traits_at(scope.file).assignment_declares):
            for outer in scope.chain():
                if name in outer.names or (outer.parent is None and self._top(outer.file).declares(name)):
                    scope = outer
                    break
                if isinstance(outer.receiver, Instance) and self._interpreter.objects.has(outer.receiver.of, name):
                    outer.receiver.fields[name] = value
                    return
            else:
                if traits_at(scope.file).package_scope and (symbol := self._locate(scope.file, name)) and symbol.file:
                    scope = self.scope_of(symbol.file)
        scope.names[name] = value

    def declared_in(self, file: str, name: str) -> Value:
        """A top-level value of that very file, or MISSING."""
        top = self._top(file)
        if not top.declares(name):
            return MISSING
        if name in top.assigned and file in self._interpreter.signs:
            self.run(file)
        if name not in top.scope.names or not top.started:
            self._run(top, [top.pending.pop(index) for index in top.mentions.pop(name, []) if index in top.pending])
        if name not in top.scope.names and (variable := top.variables.pop(name, None)):
            with self._interpreter.at_top_level():
                top.scope.names[name] = self._interpreter.initial_value(variable, top.scope)
        return top.scope.names.get(name, Unknown(name))

    def exported(self, file: str, name: str) -> Value:
        for spelling in (f"exports.{name}", name):  # the first, where a script has another variable of that name
            if (value := self.declared_in(file, spelling)) is not MISSING:
                return value
        symbol = self._locate(file, name)
        if not symbol and posixpath.basename(file).startswith("__init__."):
            symbol = self._codebase.module(file, f".{name}")
        if symbol:
            return self.of_symbol(symbol)
        whole = self.declared_in(file, "default")
        if whole is MISSING or isinstance(whole, Module):
            return Module(file) if name == "default" else Unknown(name)
        return self._interpreter.attribute(whole, name)

    def required(self, file: str, specifier: str) -> Value:
        symbol = self._codebase.module(file, specifier)
        return self.unwrapped(self.of_symbol(symbol)) if symbol else Unknown(specifier)

    def unwrapped(self, value: Value) -> Value:
        """What a JavaScript module exports as a whole, in place of the module."""
        if isinstance(value, Module) and traits_at(value.file).prototypes:
            whole = self.declared_in(value.file, "default")
            return value if whole is MISSING else whole
        return value

    def of_symbol(self, symbol: Symbol) -> Value:
        if not symbol.file:
            return External(symbol.name.replace(".default", ""))
        if symbol.file not in self._codebase.files:
            return Unknown(symbol.name)
        if not symbol.name:
            return Module(symbol.file)
        first, *rest = symbol.name.split(".")
        with self._interpreter.deeper():
            return self._within(self.exported(symbol.file, first), rest, symbol.name)

    def run(self, file: str) -> None:
        """Interpret the top level in order, with its decorators."""
        top = self._top(file)
        if top.started:
            return
        top.started = True
        definitions: list[d.Function | d.Type] = [*top.declared.functions, *top.declared.types]
        waiting = (
            sorted(definitions, key=lambda definition: -definition.line) if traits_at(file).runs_decorators else []
        )
        for index in list(top.pending):
            if statement := top.pending.pop(index, None):
                line = next(calls_in([statement]), d.Call(d.Opaque())).line
                while waiting and waiting[-1].line < line:
                    self._decorate(top, waiting.pop())
                self._run(top, [statement])
        while waiting:
            self._decorate(top, waiting.pop())

    def _global(self, file: str, name: str) -> Value:
        return self._globals[name] if name in self._globals and traits_at(file).prototypes else External(name)

    def _decorate(self, top: _TopLevel, definition: d.Function | d.Type) -> None:
        value = (
            Closure(definition, top.scope, name=definition.name)
            if isinstance(definition, d.Function)
            else top.scope.names[definition.name]
        )
        with self._interpreter.at_top_level():
            self._interpreter.decorate(definition.annotations, value, top.scope)
            for method in definition.functions if isinstance(definition, d.Type) else ():
                if method.annotations and isinstance(value, Class):
                    this = self._interpreter.objects.shared_instance(value)
                    bound = Closure(method, top.scope, this, f"{definition.name}.{method.name}")
                    self._interpreter.decorate(method.annotations, bound, Scope(bound.file, top.scope, receiver=value))

    def _run(self, top: _TopLevel, statements: list[d.Statement]) -> None:
        if statements:
            with self._interpreter.at_top_level():
                self._interpreter.run(statements, top.scope)

    def _local(self, scope: Scope, name: str) -> Value:
        for outer in scope.chain():
            if outer.parent and name in outer.names:
                return outer.names[name]
            receiver = outer.receiver
            owner = receiver.of if isinstance(receiver, Instance) else receiver
            if isinstance(receiver, Router) and name in receiver.fields:
                return receiver.fields[name]
            while isinstance(owner, Class):
                if self._interpreter.objects.has(owner, name):
                    return self._interpreter.attribute(receiver, name)
                receiver = owner = owner.outer
        return MISSING

    def _within(self, value: Value, names: list[str], written: str) -> Value:
        for name in names:
            value = self._interpreter.attribute(value, name)
        return (
            Unknown(written, value.wraps, value.origin)
            if isinstance(value, Unknown) and (names or not value.name)
            else value
        )

    def _locate(self, file: str, name: str) -> Symbol | None:
        if (file, name) not in self._symbols:
            symbol = self._interpreter.search.program.names.locate(file, name)
            self._symbols[file, name] = None if symbol == (file, name) else symbol
        return self._symbols[file, name]

    def _top(self, file: str) -> _TopLevel:
        if file not in self._tops:
            self._codebase.inputs.read_outline(file)  # for where its imports lead
            self._tops[file] = _TopLevel(file, self._codebase.declarations_of(file, bodies=True))
        return self._tops[file]
