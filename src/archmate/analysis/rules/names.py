"""The names that code declares, without those that a language, a framework or a supertype dictates."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from archmate.analysis.rules.words import words_of
from archmate.graph.codebase import Codebase
from archmate.languages.conventions import conventions_of
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import has_inline_markup
from archmate.syntax.helpers import last_name
from archmate.syntax.nodes import Declarations, Function, Type, Variable
from archmate.syntax.type_refs import parse_type

_FIXED_FIELDS = ("serialVersionUID", "serialPersistentFields", "_")
_MAKES_AN_OBJECT = re.compile(r"\s*(class |return (type|([\w.]+\.)?_?[A-Z]\w*)[(\[])")
_MIGRATION = re.compile(r"[VUR][0-9_]*__\w+|\w+[0-9]{13}|[A-Z]?[0-9]{4,}_\w+|(?i:migration)_?[0-9]\w*")
"""Its name orders it, and is often recorded in the database."""


class DeclaredName(NamedTuple):
    name: str
    file: SourceFile
    line: int
    declaration: Type | Function | Variable | None = None
    owner: Type | None = None
    prefix: str = ""
    """The names around it, each with its dot."""

    @property
    def is_constructor(self) -> bool:
        return self.declaration is not None and "constructor" in self.declaration.modifiers

    @property
    def annotations(self) -> set[str]:
        return {last_name(call) for call in self.declaration.annotations} if self.declaration else set()


def names_at(level: str, file: SourceFile, declared: Declarations) -> Iterator[DeclaredName]:
    types = list(_types(file, declared.types, None, ""))
    if level == "class_level":
        yield from types
        return
    members: list[tuple[Type | None, str, list[Function], list[Variable]]] = [
        (None, "", declared.functions, declared.variables)
    ]
    for named in types:
        if isinstance(owner := named.declaration, Type):
            members.append((owner, f"{named.prefix}{named.name}.", owner.functions, owner.fields))
    for owner, prefix, functions, variables in members:
        if level == "function_level":
            for function in (function for function in functions if "property" not in function.modifiers):
                receiver = f"{function.receiver.type.lstrip('*')}." if function.receiver else ""
                yield DeclaredName(function.name, file, function.line, function, owner, prefix + receiver)
        else:
            properties = (function for function in functions if "property" in function.modifiers)
            for variable in chain[Variable | Function](variables, properties):
                constant = "constant" in variable.modifiers
                if constant if level == "constant_level" else owner and not constant:
                    yield DeclaredName(variable.name, file, variable.line, variable, owner, prefix)


def _types(file: SourceFile, types: list[Type], owner: Type | None, prefix: str) -> Iterator[DeclaredName]:
    for type_ in types:
        yield DeclaredName(type_.name, file, type_.line, type_, owner, prefix)
        yield from _types(file, type_.types, type_, f"{prefix}{type_.name}.")


def is_dictated(named: DeclaredName, codebase: Codebase) -> bool:
    """Whether its author had no choice of name."""
    name, declaration = named.name, named.declaration
    if declaration is None:
        return False
    if not name.replace("$", "_").lstrip("#").isidentifier() or name == "default":
        return True
    if {"constructor", "override", "operator", "native", "external", "declare"} & set(declaration.modifiers):
        return True
    if isinstance(declaration, Function):
        fixed = re.fullmatch(conventions_of(named.file.language).fixed_functions, name)
        if fixed or {"Override", "override"} & named.annotations:
            return True
        if _is_accessor(named) or _is_called_by_key(named, codebase):
            return True
        return _is_inherited(named, codebase) or _stands_for_a_class(declaration, named.file, codebase)
    if isinstance(declaration, Type):
        return _MIGRATION.fullmatch(name) is not None
    return name in _FIXED_FIELDS or (name.startswith("__") and name.endswith("__"))


def is_capitalised_by_convention(named: DeclaredName) -> bool:
    """React and Compose components, and Kotlin's factory functions."""
    function = named.declaration
    if not (isinstance(function, Function) and named.name[:1].isupper() and named.name.isalnum()):
        return False
    conventions = conventions_of(named.file.language)
    if conventions.capitalised_factories:
        returned = bare_type(function.returns)
        is_factory = words_of(named.name)[-1:] == words_of(returned)[-1:] if returned else named.owner is None
        return is_factory or "Composable" in named.annotations
    uses_react = any(imported.module.partition("/")[0] in ("react", "preact") for imported in named.file.imports)
    is_component = uses_react or has_inline_markup(named.file.path)
    return conventions.capitalised_components and named.owner is None and is_component


def bare_type(written: str) -> str:
    """`a.b.List<X>?` is `List`."""
    return parse_type(written).name.rpartition(".")[2]


def _is_accessor(named: DeclaredName) -> bool:
    """A bean's getter or setter must spell its field's name."""
    found = conventions_of(named.file.language).bean_accessors and re.fullmatch(r"(?:get|set|is)([A-Z$].*)", named.name)
    return bool(found and named.owner and any(field.name.lower() == found[1].lower() for field in named.owner.fields))


def _is_called_by_key(named: DeclaredName, codebase: Codebase) -> bool:
    """A method that nothing in its file calls, in a class that looks its methods up by a value."""
    if not named.owner or not conventions_of(named.file.language).methods_by_key:
        return False
    text = codebase.repository.read(named.file.path) or ""
    return f".{named.name}" not in text and ("this[" in text or f"{named.owner.name}[" in text)


def _is_inherited(named: DeclaredName, codebase: Codebase) -> bool:
    """For languages in which an override need not say so. The name is then reported once, on the supertype."""
    if not (named.owner and named.owner.supertypes):
        return False
    from archmate.semantics.symbols import FunctionSymbol, TypeSymbol

    program = codebase.program
    owner = program.module(named.file.path).symbol_of(named.owner)
    if not isinstance(owner, TypeSymbol):
        return False
    inherited = (parent.members.get(named.name, ()) for parent in program.hierarchy.lineage(owner)[1:])
    if any(isinstance(member, FunctionSymbol) for members in inherited for member in members):
        return True
    conforming = conventions_of(named.file.language).conforming_bases
    libraries = (head for head in program.hierarchy.ancestors(owner) if isinstance(head, str))
    return (
        bool(conforming)
        and not named.name.startswith("_")
        and not all(re.match(conforming, name) for name in libraries)
    )


def _stands_for_a_class(function: Function, file: SourceFile, codebase: Codebase) -> bool:
    """A Python factory that is named, and called, like a class, since it defines, makes or decorates one."""
    if not (
        conventions_of(file.language).functions_as_classes and function.name[0].isupper() and function.name.isalnum()
    ):
        return False
    body = (codebase.repository.read(file.path) or "").split("\n")[function.line : function.end_line]
    takes_a_class = [parameter.name for parameter in function.parameters] == ["cls"]
    opens = any(last_name(call).endswith("contextmanager") for call in function.annotations)
    return takes_a_class or opens or any(map(_MAKES_AN_OBJECT.match, body))
