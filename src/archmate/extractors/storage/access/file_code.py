"""One file's code, as the readers of accesses share it."""

import re
from functools import cached_property

from archmate.extractors.http import method_branches
from archmate.extractors.storage.access.includes import fields_set, includes_of, joined_paths, option_names
from archmate.extractors.storage.access.kinds import Kinds, imports_storage
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.subjects import Subjects, parameter_names
from archmate.extractors.storage.expressions import annotation, is_true, option
from archmate.extractors.storage.sources.table import EXPOSED
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk

_SIGNED_IN = re.compile(r"current_user|request\.user")
_SAVES = ("Create", "Save", "save", "add")
_TAKES_OPTIONS = ("find", "count", "create", "update", "upsert", "populate")


class FileCode:
    def __init__(self, usages: Usages) -> None:
        self.usages, self.module = usages, usages.module
        self.bodies: dict[Symbol, list[nodes.Statement]] = {}
        """Those of functions start with their annotations."""
        self._collect(self.module, usages.tree)
        self.classes = usages.program.shared(Kinds)
        self.subjects = Subjects(usages, self.bodies, self.classes)
        used = {symbol for _, symbol in usages.references}
        modules = {self.module, *[symbol.module for symbol in used]}
        self.is_near = any(imports_storage(module.file) for module in modules) or (
            usages.traits.explicit_self
            and (any(map(_extends_model, (*used, *self.module.types))) or bool(_SIGNED_IN.search(usages.text)))
        )
        """It imports a persistence library, or uses a file that does, a model or the signed-in user."""
        self.is_near_exposed = self.is_near and any(
            found.module.startswith(EXPOSED) for module in modules for found in module.file.imports
        )

    def access(self, site: CallSite, role: Role, subjects: tuple[Subject, ...]) -> Access:
        name, arguments, traits = site.name, site.call.arguments, self.usages.traits
        if role not in ("on", "given", "mixin") or not (traits.dynamic or name[:1].isupper()):
            return Access(site.caller.id, site.call.line, role, name, subjects)
        has_variables = traits.prototypes and arguments and name.startswith(_TAKES_OPTIONS)
        includes, slot = includes_of(site.call, self._variables(site.caller) if has_variables else {}), NO_SLOT
        if arguments and name in _SAVES:
            includes += tuple(fields_set(arguments[-1], self.subjects.assigned_to(site.caller)))
        elif arguments and traits.prototypes and "Join" in name:
            includes = tuple(joined_paths(site.call, self.bodies.get(site.caller, ())))
        elif has_variables and isinstance(site.caller, FunctionSymbol):
            names = parameter_names(site.caller)
            slot = max((names.index(given) for given in option_names(site.call) if given in names), default=NO_SLOT)
        return Access(site.caller.id, site.call.line, role, name, subjects, includes, slot)

    def _variables(self, inside: Symbol) -> dict[str, list[nodes.Expression]]:
        return self.subjects.assigned_to(self.module) | self.subjects.assigned_to(inside)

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

    def imports(self, *libraries: str) -> bool:
        return any(found.module.startswith(libraries) for found in self.module.file.imports)

    def uses(self, library: str) -> bool:
        """A script reaches models with no import of their library, so its package's manifest is asked."""
        return f'"{library}' in self._manifest

    def line_with(self, written: str, first: int, last: int) -> int:
        """Only calls have lines in the neutral syntax."""
        return next((at for at, line in enumerate(self.lines[first - 1 : last], first) if written in line), first)

    @cached_property
    def has_branches(self) -> bool:
        """A GET request skips some of its lines, so each use counts by itself."""
        return bool(method_branches.facts_in(self.usages))

    @cached_property
    def continued(self) -> set[int]:
        """The ids of the calls on whose result another is made."""
        return {id(getattr(site.call.callee, "owner", None)) for site in self.usages.calls}

    @cached_property
    def lines(self) -> list[str]:
        return self.usages.text.split("\n")

    @cached_property
    def transactional(self) -> set[Symbol]:
        """The methods that run in a transaction which writes, with the private ones that they call."""
        found = {symbol for symbol in self.bodies if _is_transactional(symbol)}
        calls = (site for site in self.usages.calls if site.caller in found and type(site.target) is FunctionSymbol)
        return found | {site.target for site in calls if site.target and "private" in site.target.node.modifiers}

    @cached_property
    def _manifest(self) -> str:
        if not self.usages.traits.prototypes:
            return ""
        repository, folders = self.usages.program.sources.repository, self.module.path.split("/")
        manifests = ("/".join([*folders[:depth], "package.json"]) for depth in reversed(range(len(folders))))
        return next(filter(None, map(repository.read, manifests)), "")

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


def _is_transactional(symbol: Symbol) -> bool:
    nodes_around = (found.node for found in (symbol, symbol.owner) if isinstance(found, FunctionSymbol | TypeSymbol))
    mark = next(filter(None, (annotation(node, "Transactional") for node in nodes_around)), None)
    return mark is not None and not is_true(option(mark, "readOnly"))


def _extends_model(symbol: Symbol) -> bool:
    """Flask's models get their base class from the application, and import no library."""
    return isinstance(symbol, TypeSymbol) and any(f".{base}".endswith(".Model") for base in symbol.node.supertypes)
