"""The declarations of one file, each with an id that is made of names and so survives moved lines."""

from collections.abc import Iterable

from archmate.languages.facts import SourceFile
from archmate.languages.imports import local_name
from archmate.languages.traits import Traits
from archmate.syntax import nodes
from archmate.syntax.type_refs import parse_type

_MAX_RECORD_DEPTH = 3


class TypeParameter:
    __slots__ = ("bound", "name", "scope")

    def __init__(self, name: str, bound: str, scope: "Symbol") -> None:
        self.name, self.bound, self.scope = name, bound, scope


class Symbol:
    __slots__ = ("id", "members", "module", "name", "owner", "parameters", "qualified")
    id: str
    """Of its node in the graph. A variable has none, and shares that of its owner."""
    name: str
    qualified: str
    """Within its file: `Outer.Inner.method`."""
    module: "Module"
    owner: "Symbol | None"
    members: dict[str, list["Symbol"]]
    parameters: dict[str, TypeParameter]

    def __repr__(self) -> str:
        return f"{self.module.path}#{self.qualified}"

    def _join(self, owner: "Symbol", name: str, prefix: str) -> None:
        self.name, self.owner, self.module = name, owner, owner.module
        self.qualified = f"{prefix}.{name}" if prefix else name

    def _take_parameters(self, node: nodes.Type | nodes.Function) -> None:
        self.parameters = _NO_PARAMETERS
        if names := node.type_parameters:
            self.parameters = {name: TypeParameter(name, node.bounds.get(name, ""), self) for name in names}


class VariableSymbol(Symbol):
    __slots__ = ("node",)

    def __init__(self, node: nodes.Variable, owner: Symbol) -> None:
        self.node, self.id = node, owner.id
        self._join(owner, node.name, owner.qualified)


class FunctionSymbol(Symbol):
    __slots__ = ("node",)

    def __init__(self, node: nodes.Function, owner: Symbol, name: str, prefix: str) -> None:
        self.node, self.members = node, _NO_MEMBERS
        self._join(owner, name, prefix)
        self._take_parameters(node)


class TypeSymbol(Symbol):
    __slots__ = ("constructors", "node")

    def __init__(self, node: nodes.Type, owner: Symbol) -> None:
        self.constructors: list[FunctionSymbol] = []
        self.node, self.members = node, {}
        self._join(owner, node.name, owner.qualified)
        self._take_parameters(node)


class Module(Symbol):
    """A file. That of a language's library has an empty path."""

    __slots__ = ("_at", "_imported", "declared", "file", "is_alternative", "methods", "path", "traits")

    def __init__(self, file: SourceFile, outline: nodes.Declarations, traits: Traits) -> None:
        self.file, self.path, self.traits = file, file.path, traits
        self.id, self.name, self.qualified = f"file:{file.path}", file.path.rpartition("/")[2], ""
        self.module, self.owner, self.members, self.parameters = self, None, {}, {}
        self.is_alternative = outline.is_alternative
        self._imported: set[str] | None = None
        self.declared: list[TypeSymbol | FunctionSymbol] = []
        """Every type and function, nested ones too."""
        self.methods: dict[str, list[FunctionSymbol]] = {}
        """Those that are declared outside their type, by its name."""
        self._at: dict[tuple[int, int, str], TypeSymbol | FunctionSymbol] = {}
        if traits.desugar:
            traits.desugar(outline)
        self._declare(self, outline.types, outline.functions, outline.variables)
        self._give_ids()

    @property
    def types(self) -> list[TypeSymbol]:
        return [symbol for symbol in self.declared if isinstance(symbol, TypeSymbol)]

    def may_import(self, name: str) -> bool:
        """Whether an import can have bound the name, in a language where nothing else brings one in."""
        if self._imported is None:
            self._imported = {name for entry in self.file.imports for name in (local_name(entry), entry.name)}
        return name in self._imported or "*" in self._imported

    def symbol_of(self, node: nodes.Type | nodes.Function) -> TypeSymbol | FunctionSymbol | None:
        """For a node of this file's outline or of its whole tree."""
        return self._at.get((node.line, node.end_line, node.name))

    def _declare(
        self,
        owner: Symbol,
        types: Iterable[nodes.Type],
        functions: Iterable[nodes.Function],
        variables: Iterable[nodes.Variable],
    ) -> None:
        members = owner.members
        for node in types:
            members.setdefault(node.name, []).append(nested := TypeSymbol(node, owner))
            if "implied" in node.modifiers:  # by a variable, which has no node
                nested.id = owner.id
            else:
                self._list(nested)
            self._declare(nested, node.types, node.functions, node.fields)
        for function in functions:
            receiver = parse_type(function.receiver.type).name if function.receiver else ""
            prefix = f"{owner.qualified}.{receiver}".removeprefix(".") if receiver else owner.qualified
            symbol = FunctionSymbol(function, owner, function.name, prefix)
            self._list(symbol)
            if isinstance(owner, TypeSymbol) and "constructor" in function.modifiers:
                owner.constructors.append(symbol)
            if receiver and self.traits.package_scope:
                self.methods.setdefault(receiver, []).append(symbol)
            elif function.name != owner.name or "constructor" not in function.modifiers:
                members.setdefault(function.name, []).append(symbol)
        for variable in variables:
            members.setdefault(variable.name, []).append(declared := VariableSymbol(variable, owner))
            if isinstance(variable.value, nodes.Record):
                self._declare_entries(variable.value, owner, declared.qualified, _MAX_RECORD_DEPTH)

    def _declare_entries(self, record: nodes.Record, owner: Symbol, prefix: str, depth: int) -> None:
        """The functions of an object literal, such as `const api = { list() {} }`."""
        for key, value in record.entries.items():
            if isinstance(value, nodes.Function):
                self._list(FunctionSymbol(value, owner, key, prefix))
            elif isinstance(value, nodes.Record) and depth:
                self._declare_entries(value, owner, f"{prefix}.{key}", depth - 1)

    def _list(self, symbol: TypeSymbol | FunctionSymbol) -> None:
        self.declared.append(symbol)
        self._at.setdefault((symbol.node.line, symbol.node.end_line, symbol.node.name), symbol)
        kind = "type" if isinstance(symbol, TypeSymbol) else "function"
        symbol.id = f"{kind}:{self.path}#{symbol.qualified}"

    def _give_ids(self) -> None:
        """Overloads are told apart by their parameters' types, and what is still alike by its order."""
        by_id: dict[str, list[TypeSymbol | FunctionSymbol]] = {}
        for symbol in self.declared:
            by_id.setdefault(symbol.id, []).append(symbol)
        for alike in [alike for alike in by_id.values() if len(alike) > 1]:
            counts: dict[str, int] = {}
            for symbol in alike:
                if isinstance(symbol, FunctionSymbol) and self.traits.overloads:
                    symbol.id += f"({','.join(parameter.type for parameter in symbol.node.parameters)})"
                counts[symbol.id] = count = counts.get(symbol.id, 0) + 1
                symbol.id += f"~{count}" if count > 1 else ""


_NO_MEMBERS: dict[str, list[Symbol]] = {}
_NO_PARAMETERS: dict[str, TypeParameter] = {}
