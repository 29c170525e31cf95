"""Accesses through the repository's own code: generic functions, and the fields and methods of entities."""

from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode, imports_storage
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.expressions import annotation, is_true, option
from archmate.extractors.storage.model import RELATION_ANNOTATIONS
from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk


def own_call(code: FileCode, site: CallSite, target: FunctionSymbol) -> Iterator[Access]:
    owner, caller, line = target.owner, site.caller, site.call.line
    if isinstance(owner, TypeSymbol) and annotation(owner.node, "Entity", "MappedSuperclass"):
        yield from _entity_method(code, site, target, owner)
        return
    if code.is_near and site.receiver and isinstance(head := site.receiver.head, TypeSymbol) and _maps_objects(head):
        yield from _copied(code, site, target)
        return
    is_storing = imports_storage(target.module.file)
    may_store = is_storing or code.is_near or target.module.traits.dynamic
    if may_store and _is_generic(site, target) and (found := code.receiver(site)):
        yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)
    names = parameter_names(target)
    given = [
        *enumerate(site.call.arguments),
        *((names.index(key), node) for key, node in site.call.keywords.items() if key in names),
    ]
    for slot, node in given if is_storing or (code.is_near and target.module.traits.dynamic) else ():
        if names and _takes_any(code, target, names[min(slot, len(names) - 1)]):
            found = code.subjects.of(node, caller, line)
            if found := tuple(subject for subject in found if subject.classes or subject.slot != NO_SLOT):
                yield Access(caller.id, line, "call", target.id, found, (), min(slot, len(names) - 1))
    for written in site.call.type_arguments[:1] if is_storing else ():
        found = tuple(code.subjects.of_type(code.usages.names.resolve(written, caller)))
        yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)


def attributes(code: FileCode, function: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
    line, called = function.node.line, set()
    for node in walk(body):
        role: Role = "field"
        if isinstance(node, nodes.Call):
            line = max(line, node.line)
            called.add(id(node.callee))
        if isinstance(node, nodes.Assignment) and "constructor" not in function.node.modifiers:
            role, node = "assign", node.target
        if type(node) is nodes.Attribute and id(node) not in called:
            found = code.subjects.of(node.owner, function, line)
            along = (subject._replace(path=(*subject.path, node.name)) for subject in found)
            known = tuple(
                subject
                for subject in along
                if subject.kind == "value"
                and (subject.classes or "user" in subject.path or "current_user" in subject.path)
            )
            if known and (role == "field" or found[0].kind != "new"):
                yield Access(function.id, line, role, "", known[:2])


def is_transactional(symbol: Symbol) -> bool:
    nodes_around = (found.node for found in (symbol, symbol.owner) if isinstance(found, FunctionSymbol | TypeSymbol))
    mark = next(filter(None, (annotation(node, "Transactional") for node in nodes_around)), None)
    return mark is not None and not is_true(option(mark, "readOnly"))


def _entity_method(code: FileCode, site: CallSite, target: FunctionSymbol, owner: TypeSymbol) -> Iterator[Access]:
    """A getter loads a relation, and in a transaction a method that sets a field writes the row."""
    if site.caller.owner is owner:
        return
    name = site.name[3:4].lower() + site.name[4:]
    fields = (field for field in owner.members.get(name, ()) if isinstance(field, VariableSymbol))
    if site.name[:3] == "get":
        if annotation(target.node, *RELATION_ANNOTATIONS) or any(
            annotation(field.node, *RELATION_ANNOTATIONS) for field in fields
        ):
            typed = code.subjects.of_type(site.receiver)
            yield code.access(site, "field", tuple(subject._replace(path=(name,)) for subject in typed))
    elif is_transactional(site.caller):
        body = code.usages.program.definition(target).body
        if site.name[:3] == "set" or any(isinstance(step, nodes.Assignment) and not step.declares for step in body):
            found = code.receiver(site)[:1]
            if found and found[0].classes and found[0].kind != "new" and _is_loaded(site):
                yield code.access(site, "assign", (found[0]._replace(path=(*found[0].path, name)),))


def _maps_objects(mapper: TypeSymbol) -> bool:
    imports = mapper.module.file.imports if mapper.node.annotations else ()
    return any(found.module.startswith("org.mapstruct") for found in imports)


def _copied(code: FileCode, site: CallSite, target: FunctionSymbol) -> Iterator[Access]:
    """MapStruct reads each field of its argument that the result has too."""
    result = site.result.arguments[-1] if site.result and site.result.arguments else site.result
    if result and isinstance(made := result.head, TypeSymbol) and not annotation(made.node, "Entity"):
        given = [code.usages.names.resolve(parameter.type, target) for parameter in target.node.parameters[:1]]
        subjects = tuple(
            found for value in (*given, site.receiver) for found in code.subjects.of_type(value) if found.classes
        )
        fields = (field.name for owner in code.usages.hierarchy.lineage(made) for field in owner.node.fields)
        yield code.access(site, "copy", subjects)._replace(includes=tuple((name,) for name in fields))


def _takes_any(code: FileCode, function: FunctionSymbol, name: str) -> bool:
    written = next(parameter.type for parameter in function.node.parameters if parameter.name == name)
    declared = code.usages.names.resolve(written.removeprefix("..."), function)
    parts = (declared, *declared.arguments) if declared else ()
    return not parts or any(part and (part.head == CLASS or isinstance(part.head, TypeParameter)) for part in parts)


def _is_loaded(site: CallSite) -> bool:
    """Not a parameter, which is as often a request's body."""
    owner = site.call.callee.owner if isinstance(site.call.callee, nodes.Attribute) else None
    return not (isinstance(site.caller, FunctionSymbol) and dotted(owner) in parameter_names(site.caller))


def _is_generic(site: CallSite, target: FunctionSymbol) -> bool:
    """A method that may serve other types than the one that it is called on here."""
    owner, receiver = target.owner, site.receiver
    if not isinstance(owner, TypeSymbol):
        return bool(receiver and receiver.arguments and receiver.head != CLASS)
    return bool(
        owner.parameters
        or target.module.traits.dynamic
        or (receiver and receiver.head is not owner)
        or site.caller.owner is owner
    )
