"""Which classes and functions can have to do with storage. Each is judged once, since most calls cannot."""

from functools import lru_cache
from typing import Literal

from archmate.extractors.storage.access.verbs import LIBRARIES, REPOSITORY
from archmate.extractors.storage.expressions import annotation
from archmate.extractors.storage.sources.table import EXPOSED
from archmate.languages.facts import SourceFile
from archmate.languages.traits import CLASS
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol, TypeParameter, TypeSymbol
from archmate.semantics.types import name_of


@lru_cache(maxsize=20_000)
def imports_storage(file: SourceFile) -> bool:
    return any(found.module.startswith(LIBRARIES) for found in file.imports)


class Kinds:
    def __init__(self, program: Program) -> None:
        self._names, self._hierarchy = program.names, program.hierarchy
        memoize = program.inputs.memoize
        self.is_relevant = memoize(self._is_relevant, False)
        self.kind_of = memoize(self._kind_of, "")
        self.is_repository = memoize(self._is_repository, False)
        self.open_parameters = memoize(self._open_parameters, ())

    def _is_relevant(self, function: FunctionSymbol) -> bool:
        owner, module = function.owner, function.module
        if module.traits.dynamic or not isinstance(owner, TypeSymbol):
            takes_any = module.traits.package_scope and bool(self.open_parameters(function))
            return module.traits.dynamic or takes_any or imports_storage(module.file)
        if kind := self.kind_of(owner):
            return kind != "store" or bool(
                owner.parameters
                or owner.node.kind == "interface"
                or "abstract" in owner.node.modifiers
                or self.open_parameters(function)
            )
        is_base = bool(owner.parameters) and owner.node.kind == "interface"  # as a mapper of objects may have
        return is_base or (
            "static" in function.node.modifiers
            and bool(self.open_parameters(function))
            and imports_storage(module.file)
        )

    def _kind_of(self, symbol: TypeSymbol) -> Literal["entity", "object mapper", "store", ""]:
        """A store is a repository, holds one or a session, or is an interface that a mapper's XML may serve."""
        node = symbol.node
        if node.annotations and annotation(node, "Entity", "MappedSuperclass"):
            return "entity"
        if node.annotations and any(found.module.startswith("org.mapstruct") for found in symbol.module.file.imports):
            return "object mapper"
        if self.is_repository(symbol) or (node.kind == "interface" and symbol.name.endswith(("Mapper", "Dao", "DAO"))):
            return "store"
        if symbol.parameters and any(found.module.startswith(EXPOSED) for found in symbol.module.file.imports):
            return "store"  # it may be given its table
        is_shared = symbol.parameters or "abstract" in node.modifiers or imports_storage(symbol.module.file)
        for field in node.fields if is_shared else ():
            held = self._hierarchy.upper_bound(self._names.resolve(field.type, symbol))
            if held and (name_of(held).startswith(LIBRARIES) or self.is_repository(held.head)):
                return "store"
        return ""

    def _is_repository(self, head: object) -> bool:
        heads = self._hierarchy.ancestors(head) if isinstance(head, TypeSymbol) else [head]
        library = (
            base for base in heads if isinstance(base, str) or (isinstance(base, TypeSymbol) and not base.module.path)
        )
        return any(REPOSITORY.search(base if isinstance(base, str) else base.name) for base in library)

    def _open_parameters(self, function: FunctionSymbol) -> tuple[int, ...]:
        """The positions of those that take any value, any class, or a type parameter."""
        parameters = [parameter for parameter in function.node.parameters if parameter.name not in ("self", "cls")]
        found = []
        for position, parameter in enumerate(parameters):
            declared = self._names.resolve(parameter.type.removeprefix("..."), function)
            parts = (declared, *declared.arguments) if declared else ()
            if not parts or any(
                part and (part.head == CLASS or isinstance(part.head, TypeParameter)) for part in parts
            ):
                found.append(position)
        return tuple(found)
