"""What a name means outside function bodies: through enclosing types, the file, its package and its imports."""

from collections.abc import Callable, Mapping
from functools import cache
from pkgutil import get_data
from typing import Any

from archmate.languages.facts import Remembered, SourceFile, SourceFiles
from archmate.languages.facts import Symbol as Located
from archmate.languages.registry import LANGUAGES, Resolver, load
from archmate.languages.traits import ANY, CLASS, WRAPPER, Traits
from archmate.scanning.inputs import Inputs
from archmate.scanning.sources import Sources
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type, bounded, substitute, union
from archmate.syntax.type_refs import FUNCTION, MEMBER, QUOTED, RECORD, TUPLE, TYPE_OF, UNION, TypeRef, parse_type

Meaning = list[Symbol] | str | None
"""Declarations of one name, a module alone, or a library's name as imported."""


class Names:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._inputs = sources, sources.inputs
        self._modules: dict[str, Module] = {}
        self._resolvers: dict[str, Resolver] = {}
        self._literals: dict[str, dict[type, Type]] = {}
        memoize = self._inputs.memoize
        self.lookup = memoize(self._lookup)
        self.imported = memoize(self._imported)
        self.package_members = memoize(self._package_members, [])
        self.package_methods = memoize(self._package_methods, [])
        self.type_parameters = memoize(self._type_parameters, ())
        self._resolve = memoize(self._resolve_written)

    def module(self, path: str) -> Module:
        self._inputs.read_outline(path)
        if path not in self._modules:
            file = self._sources.files[path]
            self._modules[path] = Module(file, self._sources.trees.outline(path), _traits(file.language))
        return self._modules[path]

    def locate(self, path: str, name: str) -> Located | None:
        """Like `Sources.locate`, with the files that the name is followed through counted as read."""
        module = self.module(path)
        located = self._resolver(module).locate(module.file, name)
        if located is None:
            head, _, member = name.partition(".")
            if member and LANGUAGES[module.file.language].declares_packages:
                for length in range(name.count(".") + 1):
                    self._inputs.read_package(".".join(name.split(".")[:length]))
            elif member and not module.traits.package_scope:
                self._inputs.read_listing()
            elif member and (owner := self.locate(path, head)) and owner.file:
                self._inputs.read_declaring(self._sources.files[owner.file].package, member.partition(".")[0])
        elif located.file in self._sources.files:
            target = self._sources.files[located.file]
            if _traits(target.language).package_scope:
                self._inputs.read_declaring(target.package, located.name.partition(".")[0])
            elif _traits(target.language).extension_functions:
                self._inputs.read_package(target.package)
        return located

    def shadowed(self, symbol: TypeSymbol) -> Meaning:
        """What an import had given its name to, as in `class Form(Form)`."""
        for entry in symbol.module.file.imports:
            if entry.name and (entry.alias or entry.name) == symbol.name:
                source = self.imported(symbol.module, entry.module)
                if isinstance(source, list):
                    return self.lookup(source[0].module, entry.name)
                return source and f"{source}.{entry.name}"
        return None

    def library(self, module: Module) -> Module:
        return _library(module.file.language)

    def builtin(self, module: Module, name: str, *arguments: Type | None) -> Type:
        """A type of the language's library, by its own name or by an alias such as `ARRAY`."""
        name = module.traits.aliases.get(name, name)
        declared = _library(module.file.language).members.get(name)
        return Type(declared[0] if declared else name, arguments)

    def literals(self, module: Module) -> dict[type, Type]:
        """The type of each kind of constant."""
        if (language := module.file.language) not in self._literals:
            self._literals[language] = {kind: self.builtin(module, kind.__name__) for kind in (str, int, float, bool)}
        return self._literals[language]

    def in_scope(self, module: Module, name: str) -> Meaning:
        """The same as `lookup`, for a name in the file's own code. Most need no resolver."""
        if not module.traits.dynamic or module.may_import(name.partition(".")[0]):
            return self.lookup(module, name)
        first, *rest = name.split(".")
        own = module.members.get(first)
        return _descend(own, rest) if own else self._in_library(module, name, None)

    def resolve(self, written: str, scope: Symbol) -> Type | None:
        """A type as it is written in that declaration."""
        if not written:
            return None
        while type(scope) is VariableSymbol or (type(scope) is FunctionSymbol and not _has_type_parameters(scope)):
            scope = scope.owner or scope.module
        return self._resolve(written, scope)

    def resolve_ref(self, ref: TypeRef, scope: Symbol) -> Type | None:
        name, module = ref.name, scope.module
        if name == RECORD:
            fields = (Type(field.name, (self.resolve_ref(field.arguments[0], scope),)) for field in ref.arguments)
            return Type(RECORD, tuple(fields))
        if name == TYPE_OF:
            meaning = self.lookup(module, ref.arguments[0].name)
            return Type(TYPE_OF, (Type(meaning[0]),)) if isinstance(meaning, list) else None
        if name == MEMBER or self._is_member_access(ref, scope):
            owner, key = ref.arguments if name == MEMBER else (TypeRef(name), *ref.arguments)
            return Type(MEMBER, (self.resolve_ref(owner, scope), Type(key.arguments[0].name)))
        if not name or (name == QUOTED and QUOTED not in module.traits.aliases):
            return None
        arguments = tuple([self.resolve_ref(argument, scope) for argument in ref.arguments])
        head = self._type_named(name, scope)
        if isinstance(head, TypeSymbol) and head.node.kind == "alias" and _is_transparent(head):
            if "parameter" in head.node.modifiers:
                return Type(head.parameters[head.name])
            meant = self.resolve(head.node.supertypes[0], head)
            return substitute(meant, dict(zip(self.type_parameters(head), arguments, strict=False)))
        if not isinstance(head, str):
            return bounded(Type(head, arguments))
        special = module.traits.aliases.get(head.rpartition(".")[2], head)
        if special == UNION:
            return union(arguments)
        if special == WRAPPER or (special == CLASS and not arguments):
            return arguments[0] if arguments else None
        if (
            special == FUNCTION
            and len(arguments) == 2
            and arguments[0]
            and arguments[0].head == TUPLE
            and name != FUNCTION
        ):
            arguments = *arguments[0].arguments, arguments[1]
        return None if special == ANY else bounded(self.builtin(module, special, *arguments))

    def receiver_of(self, function: FunctionSymbol) -> TypeSymbol | None:
        """The type that a method belongs to."""
        if isinstance(function.owner, TypeSymbol):
            return function.owner
        if function.node.receiver and function.module.traits.package_scope:
            return _type_among(self.lookup(function.module, parse_type(function.node.receiver.type).name))
        return None

    def _resolve_written(self, written: str, scope: Symbol) -> Type | None:
        return self.resolve_ref(parse_type(written), scope)

    def _is_member_access(self, ref: TypeRef, scope: Symbol) -> bool:
        """`Order["lines"]`, where quotes are no forward reference and the type takes no argument."""
        if len(ref.arguments) != 1 or ref.arguments[0].name != QUOTED or QUOTED in scope.module.traits.aliases:
            return False
        head = self._type_named(ref.name, scope)
        return isinstance(head, TypeSymbol) and not head.parameters

    def _type_named(self, name: str, scope: Symbol) -> TypeSymbol | TypeParameter | str:
        if not (name[0].isalpha() or name[0] in "_$"):
            return name
        first, *rest = name.split(".")
        enclosing: Symbol | None = scope
        while enclosing is not None and not isinstance(enclosing, Module):
            if parameter := enclosing.parameters.get(name) or self._receiver_parameter(enclosing, name):
                return parameter
            if first in enclosing.members and (nested := _type_among(_descend(enclosing.members[first], rest))):
                return nested
            enclosing = enclosing.owner
        meaning = self.in_scope(scope.module, name)
        return _type_among(meaning) or (meaning if isinstance(meaning, str) else name)

    def _receiver_parameter(self, function: Symbol, name: str) -> TypeParameter | None:
        """In `func (c *Cache[K]) Get()`, K is the type's first parameter, whatever the type calls it."""
        if isinstance(function, FunctionSymbol) and function.node.receiver and function.module.traits.package_scope:
            names = [argument.name for argument in parse_type(function.node.receiver.type).arguments]
            if name in names and (owner := self.receiver_of(function)):
                return dict(zip(names, owner.parameters.values(), strict=False)).get(name)
        return None

    def _type_parameters(self, symbol: TypeSymbol) -> tuple[TypeParameter, ...]:
        """Those that it declares or, as in `class Page(Generic[T])`, the free ones of its supertypes."""
        if symbol.parameters or not symbol.module.traits.dynamic:
            return tuple(symbol.parameters.values())
        found = [self.resolve(written, symbol) for written in symbol.node.supertypes[::-1]]
        for part in found:
            found += part.arguments if part else ()
        return tuple({part.head: None for part in found if part and isinstance(part.head, TypeParameter)})

    def _lookup(self, module: Module, name: str) -> Meaning:
        """A plain or dotted name at the top level of a file."""
        first, *rest = name.split(".")
        own = module.members.get(first)
        if not own and module.path and module.traits.package_scope:
            own = self.package_members(module.file.package, module.file.role, first)
        if own and (found := _descend(own, rest)) and not module.traits.dynamic:
            return found
        meaning = self._locate(module, name) if module.path else None
        if isinstance(meaning, list):
            return meaning
        if own and not meaning:
            return _descend(own, rest)
        return self._in_library(module, name, meaning)

    def _in_library(self, module: Module, name: str, meaning: str | None) -> Meaning:
        last = (meaning or name).rpartition(".")[2]
        if module.traits.package_scope:  # whose libraries' names mean nothing without their package
            last = name.replace(".", "_")
        if last in module.traits.aliases:
            return meaning
        library = self.library(module).members
        owner = library.get((meaning or name).split(".")[-2]) if "." in (meaning or name) else None
        return _descend(owner, [last]) or library.get(last) or meaning

    def _locate(self, module: Module, name: str) -> Meaning:
        located = self.locate(module.path, name)
        if located is None or not located.file:
            return located.name if located else None
        target = self.module(located.file)
        if not located.name:
            return [target]
        first, *rest = located.name.split(".")
        if target.traits.package_scope:
            return _descend(self.package_members(target.file.package, "production", first) or None, rest)
        return _descend(target.members.get(first), rest)

    def _imported(self, module: Module, specifier: str) -> Meaning:
        """What `require(specifier)` gives."""
        located = self._resolver(module).module(module.file, specifier)
        if located is None or not located.file:
            return located.name if located else None
        whole = (found.alias for found in module.file.imports if found.module == specifier and not found.name)
        exported = self._locate(module, alias) if (alias := next(filter(None, whole), "")) else None
        return exported if isinstance(exported, list) else [self.module(located.file)]

    def _package_members(self, package: str, role: str, name: str) -> list[Symbol]:
        return [symbol for module in self._declaring(package, role, name) for symbol in module.members.get(name, ())]

    def _package_methods(self, package: str, role: str, owner: str) -> list[FunctionSymbol]:
        return [symbol for module in self._declaring(package, role, owner) for symbol in module.methods.get(owner, ())]

    def _declaring(self, package: str, role: str, name: str) -> list[Module]:
        visible = (file for file in self._inputs.read_declaring(package, name) if role == "test" or file.role != "test")
        modules = [self.module(file.path) for file in visible]
        return sorted(modules, key=lambda module: module.is_alternative)

    def _resolver(self, module: Module) -> Resolver:
        family = LANGUAGES[module.file.language].family
        if family not in self._resolvers:
            repository, members = self._sources.repository, _VisitedFiles(self._sources.files_of(family), self._inputs)
            # What it reads to start with counts for no one answer. It shows in where the files' imports lead.
            with self._inputs.untracked():
                self._resolvers[family] = load(family, "resolver").Resolver(repository, members)
        _visit(module.file, self._inputs)
        return self._resolvers[family]


class _VisitedFiles(SourceFiles):
    """Each file that a name is followed through counts as read."""

    def __init__(self, members: Mapping[str, SourceFile], inputs: Inputs) -> None:
        super().__init__(members)
        self._inputs = inputs

    def remember(self, compute: Callable[..., Remembered]) -> Callable[..., Remembered]:
        return self._inputs.memoize(compute)

    def __getitem__(self, path: str) -> SourceFile:
        return _visit(super().__getitem__(path), self._inputs)

    def get(self, path: str, default: Any = None) -> Any:
        return self[path] if path in self else default  # noqa: SIM401


def _visit(file: SourceFile, inputs: Inputs) -> SourceFile:
    inputs.read_outline(file.path)
    if _traits(file.language).dynamic:  # where what a file exports is not all in its outline
        inputs.read_content(file.path)
    return file


def _descend(symbols: list[Symbol] | None, names: list[str]) -> list[Symbol] | None:
    for name in names:
        owner = _type_among(symbols)
        symbols = owner.members.get(name) if owner else None
    return symbols


def _type_among(meaning: Meaning) -> TypeSymbol | None:
    for symbol in meaning if isinstance(meaning, list) else ():
        if isinstance(symbol, TypeSymbol):
            return symbol
    return None


def _has_type_parameters(symbol: FunctionSymbol) -> bool:
    return bool(symbol.parameters or (symbol.node.receiver and "[" in symbol.node.receiver.type))


def _is_transparent(alias: TypeSymbol) -> bool:
    """Another name for one type. Where methods can be declared outside a type, an alias may have its own."""
    return len(alias.node.supertypes) == 1 and not alias.members and not alias.module.traits.package_scope


@cache
def _traits(language: str) -> Traits:
    traits: Traits = load(LANGUAGES[language].package, "traits").TRAITS
    return traits


@cache
def _library(language: str) -> Module:
    package, traits = LANGUAGES[language].package, _traits(language)
    text = (get_data(f"archmate.languages.{package}", traits.library) or b"").decode()
    outline = load(package, "declarations").extract(text, traits.library.removesuffix(".txt"))
    module = Module(SourceFile("", language), outline, traits)
    if traits.base_library:
        module.members = _library(traits.base_library).members | module.members
        module.declared += _library(traits.base_library).declared
    return module
