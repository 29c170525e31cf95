"""Accesses through the repository's own code: generic functions, and the fields and methods of entities."""

from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.includes import paths_in
from archmate.extractors.storage.access.kinds import imports_storage
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.expressions import annotation, is_true, option
from archmate.extractors.storage.model import RELATION_ANNOTATIONS
from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, walk


def own_call(code: FileCode, site: CallSite, target: FunctionSymbol) -> Iterator[Access]:
    """For a target of which `code.classes.is_relevant` holds."""
    owner, caller, line = target.owner, site.caller, site.call.line
    if isinstance(owner, TypeSymbol) and code.classes.kind_of(owner) == "entity":
        yield from _entity_method(code, site, target, owner)
        return
    head = site.receiver.head if site.receiver else None
    if isinstance(head, TypeSymbol) and code.classes.kind_of(head) == "object mapper":
        yield from _copied(code, site, target)
        return
    found = code.receiver(site) if _is_generic(code, site, target) else ()
    if found := tuple(subject for subject in found if subject.classes or subject.slot != NO_SLOT or code.is_near):
        yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)
    if not (imports_storage(target.module.file) or code.is_near):
        return
    names = parameter_names(target)
    given = dict(enumerate(site.call.arguments))
    given |= {names.index(key): node for key, node in site.call.keywords.items() if key in names}
    for slot, node in given.items() if code.usages.traits.prototypes else ():
        if isinstance(node, nodes.Record | nodes.Items) and (paths := tuple(paths_in(node, ()))):
            yield Access(caller.id, line, "options", target.id, (), paths, slot)
    for slot in code.classes.open_parameters(target):
        found = code.subjects.of(given.get(slot), caller, line)
        if found := tuple(subject for subject in found if subject.classes or subject.slot != NO_SLOT):
            yield Access(caller.id, line, "call", target.id, found, (), slot)
    for written in site.call.type_arguments[:1]:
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
                path = (*found[0].path, name) if site.name[:3] == "set" and name in owner.members else found[0].path
                yield code.access(site, "assign", (found[0]._replace(path=path),))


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


def _is_loaded(site: CallSite) -> bool:
    """Not a parameter, which is as often a request's body."""
    owner = site.call.callee.owner if isinstance(site.call.callee, nodes.Attribute) else None
    return not (isinstance(site.caller, FunctionSymbol) and dotted(owner) in parameter_names(site.caller))


def _is_generic(code: FileCode, site: CallSite, target: FunctionSymbol) -> bool:
    """A method that may serve other types than the one that it is called on here."""
    owner, receiver = target.owner, site.receiver
    if not isinstance(owner, TypeSymbol):
        return bool(receiver and receiver.arguments and receiver.head != CLASS)
    is_inherited = receiver is not None and receiver.head is not owner
    is_shared = bool(owner.parameters) or is_inherited or "abstract" in owner.node.modifiers
    if target.module.traits.dynamic:
        return (
            code.is_near or imports_storage(target.module.file) or bool(receiver and receiver.arguments and is_shared)
        )
    return is_shared and code.classes.kind_of(owner) == "store"
