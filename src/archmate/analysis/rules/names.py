"""The names that code declares, without those that a language, a framework or a supertype dictates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.analysis.rules.words import words_of
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.syntax.nodes import Attribute, Call, Declarations, Function, Name, Type, Variable

_FIXED_FIELDS = ("serialVersionUID", "serialPersistentFields", "_")
_FIXED_FUNCTIONS = {
    "python": re.compile(
        r"__\w+__|(async)?(set|tear|Set|Tear)(Up|Down)\w*|runTest|(assert|skip)[A-Z]\w*|_[A-Z][A-Za-z0-9]*_\w+|(visit|enter|depart|leave|do|t|p)_[A-Z]\w*"
    ),
    "java": re.compile(r"(find|read|get|query|search|stream|count|exists|delete|remove)\w*By[A-Z]\w*_[A-Z]\w*"),
    "go": re.compile(r"_|(Test|Benchmark|Example|Fuzz)\w*_\w+"),
    "typescript": re.compile(r"constructor|default|UNSAFE_\w+|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"),
}
_FIXED_FUNCTIONS |= {"kotlin": _FIXED_FUNCTIONS["java"], "javascript": _FIXED_FUNCTIONS["typescript"]}
_SNAKE_CASE_BASES = re.compile(
    r"(abc|typing|enum|collections|pydantic|sqlalchemy|flask|fastapi|rest_framework|django(?!\.test))\b|\w+$"
)
"""Any other Python library may ask for an override in camel case. A bare name is a built-in."""
_MAKES_AN_OBJECT = re.compile(r"\s*(class |return (type|([\w.]+\.)?_?[A-Z]\w*)[(\[])")
_MIGRATION = re.compile(r"[VUR][0-9_]*__\w+|\w+[0-9]{13}|[A-Z]?[0-9]{4,}_\w+|(?i:migration)_?[0-9]\w*")
"""Its name orders it, and is often recorded in the database."""
_MAX_ANCESTORS = 50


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
        return {_last_name(call) for call in self.declaration.annotations} if self.declaration else set()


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
            for function in functions:
                receiver = f"{function.receiver.type.lstrip('*')}." if function.receiver else ""
                yield DeclaredName(function.name, file, function.line, function, owner, prefix + receiver)
        else:
            for variable in variables:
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
        fixed = _FIXED_FUNCTIONS[named.file.language].fullmatch(name)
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
    if named.file.language == "kotlin":
        returned = bare_type(function.returns)
        is_factory = words_of(named.name)[-1:] == words_of(returned)[-1:] if returned else named.owner is None
        return is_factory or "Composable" in named.annotations
    uses_react = any(imported.module.partition("/")[0] in ("react", "preact") for imported in named.file.imports)
    return named.owner is None and (uses_react or named.file.path.endswith((".tsx", ".jsx")))


def bare_type(written: str) -> str:
    """`a.b.List<X>?` is `List`."""
    return _without_arguments(written).rpartition(".")[2]


def _without_arguments(written: str) -> str:
    return re.split(r"[<\[(?]", written.lstrip("*"))[0].strip()


def _is_accessor(named: DeclaredName) -> bool:
    """A bean's getter or setter must spell its field's name."""
    found = named.file.language == "java" and re.fullmatch(r"(?:get|set|is)([A-Z$].*)", named.name)
    return bool(found and named.owner and any(field.name.lower() == found[1].lower() for field in named.owner.fields))


def _is_called_by_key(named: DeclaredName, codebase: Codebase) -> bool:
    """A method that nothing in its file calls, in a class that looks its methods up by a value."""
    if not named.owner or named.file.language not in ("typescript", "javascript"):
        return False
    text = codebase.repository.read(named.file.path) or ""
    return f".{named.name}" not in text and ("this[" in text or f"{named.owner.name}[" in text)


def _is_inherited(named: DeclaredName, codebase: Codebase) -> bool:
    """For languages in which an override need not say so. The name is then reported once, on the supertype."""
    pending = [(named.file.path, named.owner)] if named.owner else []
    for path, child in pending:
        for written in child.supertypes if len(pending) < _MAX_ANCESTORS else ():
            name = _without_arguments(written)
            file, name = codebase.locate(path, name) or (path, name)
            if file not in codebase.files:
                if (
                    named.file.language == "python"
                    and not named.name.startswith("_")
                    and not _SNAKE_CASE_BASES.match(name)
                ):
                    return True
                continue
            for parent in codebase.declarations_of(file).types:
                if parent.name == name and parent is not named.owner:
                    if any(function.name == named.name for function in parent.functions):
                        return True
                    pending.append((file, parent))
    return False


def _stands_for_a_class(function: Function, file: SourceFile, codebase: Codebase) -> bool:
    """A Python factory that is named, and called, like a class, since it defines, makes or decorates one."""
    if not (file.language == "python" and function.name[0].isupper() and function.name.isalnum()):
        return False
    body = (codebase.repository.read(file.path) or "").split("\n")[function.line : function.end_line]
    takes_a_class = [parameter.name for parameter in function.parameters] == ["cls"]
    opens = any(_last_name(call).endswith("contextmanager") for call in function.annotations)
    return takes_a_class or opens or any(map(_MAKES_AN_OBJECT.match, body))


def _last_name(call: Call) -> str:
    callee = call.callee
    return callee.name if isinstance(callee, Attribute) else bare_type(callee.id) if isinstance(callee, Name) else ""
