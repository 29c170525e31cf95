"""One file's code, as the readers of accesses share it."""

from functools import cached_property

from archmate.extractors.storage.access.includes import fields_set, includes_of, option_names
from archmate.extractors.storage.access.kinds import imports_storage, kinds_in
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.subjects import Subjects, parameter_names
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk

_SAVES = ("Create", "Save", "save")


class FileCode:
    def __init__(self, usages: Usages) -> None:
        self.usages, self.module = usages, usages.module
        self.bodies: dict[Symbol, list[nodes.Statement]] = {}
        """Those of functions start with their annotations."""
        self._collect(self.module, usages.tree)
        self.classes = kinds_in(usages.program)
        self.subjects = Subjects(usages, self.bodies, self.classes)
        used = {symbol for _, symbol in usages.references}
        modules = {self.module, *[symbol.module for symbol in used]}
        self.is_near = any(imports_storage(module.file) for module in modules) or (
            usages.traits.explicit_self and any(map(_extends_model, (*used, *self.module.types)))
        )
        """It imports a persistence library, or uses a file that does, or a model."""

    def access(self, site: CallSite, role: Role, subjects: tuple[Subject, ...]) -> Access:
        has_options = role in ("on", "given", "mixin") and (self.usages.traits.dynamic or site.name[:1].isupper())
        includes = includes_of(site.call) if has_options else ()
        slot = NO_SLOT
        if has_options and site.call.arguments and not self.usages.traits.explicit_self:
            if site.name in _SAVES:
                includes += tuple(fields_set(site.call.arguments[-1], self.subjects.assigned_to(site.caller)))
            elif site.name.startswith("find") and isinstance(site.caller, FunctionSymbol):
                names = parameter_names(site.caller)
                slot = max((names.index(name) for name in option_names(site.call) if name in names), default=NO_SLOT)
        return Access(site.caller.id, site.call.line, role, site.name, subjects, includes, slot)

    def receiver(self, site: CallSite) -> tuple[Subject, ...]:
        callee, typed = site.call.callee, tuple(self.subjects.of_type(site.receiver))
        if not isinstance(callee, nodes.Attribute):
            is_own = site.receiver and site.receiver.head is site.caller.owner
            return tuple(subject._replace(slot=SELF_SLOT) for subject in typed) if is_own else typed
        if typed and typed[0].kind == "repository" and len(typed[0].classes) > 1 and dotted(callee.owner) != "this":
            return typed
        found = self.subjects.of(callee.owner, site.caller, site.call.line)
        is_same = not typed or any(subject.classes[:1] == typed[0].classes[:1] for subject in found)
        return found if is_same else typed + found

    @cached_property
    def uses_sequelize(self) -> bool:
        if not self.usages.traits.dynamic:
            return False
        repository, folders = self.usages.program.sources.repository, self.module.path.split("/")
        manifests = ("/".join([*folders[:depth], "package.json"]) for depth in reversed(range(len(folders))))
        return '"sequelize' in next(filter(None, map(repository.read, manifests)), "")

    def _collect(self, owner: Symbol, holder: nodes.Declarations | nodes.Type) -> None:
        """Outside functions only lambdas and calls count, since a constant belongs to the code that uses it."""
        self.bodies[owner] = [
            statement
            for statement in holder.statements
            if not (
                isinstance(statement, nodes.Assignment)
                and isinstance(statement.value, nodes.Constant | nodes.Concatenation)
            )
        ]
        for function in holder.functions:
            if symbol := self.module.symbol_of(function):
                self.bodies[symbol] = [*function.annotations, *function.body]
        for nested in holder.types:
            if symbol := self.module.symbol_of(nested):
                self._collect(symbol, nested)
        if (
            isinstance(holder, nodes.Declarations)
            and self.usages.traits.dynamic
            and not self.usages.traits.explicit_self
        ):
            for node in walk(holder.statements):  # the functions of object literals
                if isinstance(node, nodes.Function) and (symbol := self.module.symbol_of(node)):
                    self.bodies.setdefault(symbol, node.body)


def _extends_model(symbol: Symbol) -> bool:
    """Flask's models get their base class from the application, and import no library."""
    return isinstance(symbol, TypeSymbol) and any(f".{base}".endswith(".Model") for base in symbol.node.supertypes)
