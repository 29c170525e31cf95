"""Accesses through the repository's own code: generic functions, and the fields and methods of entities."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.includes import paths_in
from archmate.extractors.storage.access.kinds import imports_storage
from archmate.extractors.storage.access.records import NO_SLOT, SELF_SLOT, Access, Role, Subject
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.access.verbs import CHANGES_RELATION
from archmate.extractors.storage.classes import key_of
from archmate.extractors.storage.expressions import annotation, is_collection
from archmate.extractors.storage.model import RELATION_ANNOTATIONS
from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name, walk

_FROM_REQUEST = re.compile(r"(?i)(?:dto|body|input|payload)$")
_USERS = (("user",), ("current_user",))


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
    is_setup = caller is code.module and code.usages.traits.prototypes  # a handler may be made for a model
    if not (imports_storage(target.module.file) or code.is_near or is_setup):
        return
    names = parameter_names(target)
    given = dict(enumerate(site.call.arguments))
    given |= {names.index(key): node for key, node in site.call.keywords.items() if key in names}
    for slot, node in given.items() if code.usages.traits.prototypes else ():
        is_named = names[slot : slot + 1] in (["populate"], ["include"], ["relations"])
        if (is_named or isinstance(node, nodes.Record | nodes.Items)) and (paths := tuple(paths_in(node, ()))):
            yield Access(caller.id, line, "options", target.id, (), paths, slot)
    for slot in code.classes.open_parameters(target):
        found = code.subjects.of(given.get(slot), caller, line)
        if found := tuple(subject for subject in found if _may_be_model(subject)):
            assigned = code.subjects.assigned_to(caller) if is_setup else {}
            variables = tuple((name,) for name, values in assigned.items() if values[0] is site.call)
            yield Access(caller.id, line, "call", target.id, found, variables, slot)
    for written in site.call.type_arguments[:1]:
        found = tuple(code.subjects.of_type(code.usages.names.resolve(written, caller)))
        yield Access(caller.id, line, "call", target.id, found, (), SELF_SLOT)


def _may_be_model(subject: Subject) -> bool:
    is_named = bool(subject.path) and (subject.kind == "class" or subject.path[-1][:1].isupper())
    return bool(subject.classes) or subject.slot != NO_SLOT or is_named or subject.path[-1:] in _USERS


def attributes(code: FileCode, function: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
    traits, owner = code.usages.traits, function.owner
    if not traits.dynamic and isinstance(owner, TypeSymbol) and code.classes.kind_of(owner) == "entity":
        yield from _own_relations(code, function, owner, body)
    elif traits.explicit_self or (traits.properties and (function in code.transactional or code.is_near_exposed)):
        yield from _properties(code, function, body)
    elif traits.prototypes and any(last_name(call).startswith("save") for call in calls_in(body)):
        yield from (access for access in _properties(code, function, body) if access.role == "assign")


def relations_given(code: FileCode, site: CallSite) -> Iterator[Access]:
    """`Order(tags=tags)` links rows when it is saved, which may be elsewhere."""
    made = site.result.head if site.result and site.name[:1].isupper() else None
    if isinstance(made, TypeSymbol) and made.module.path and made.node.supertypes:
        for name in (name for name in site.call.keywords if name in made.members):
            yield Access(site.caller.id, site.call.line, "assign", "made", (Subject((key_of(made),), (name,)),))


def results(code: FileCode, function: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
    """Only where no declaration need state them."""
    is_unstated = code.usages.traits.dynamic or (code.is_near_exposed and not function.node.returns)
    if (is_unstated or "gorm.DB" in function.node.returns) and (subjects := returned(code, function, body)):
        yield Access(function.id, function.node.line, "result", "", subjects)


def returned(code: FileCode, function: FunctionSymbol, body: list[nodes.Statement]) -> tuple[Subject, ...]:
    values = (step.value for step in body if isinstance(step, nodes.Return))
    subjects = (found for value in values for found in code.subjects.of(value, function, function.node.end_line)[:2])
    return tuple(dict.fromkeys(subject for subject in subjects if subject.path[1:] or _is_model(subject)))


def _is_model(subject: Subject) -> bool:
    return bool(subject.classes) or "".join(subject.path)[:1].isupper()


def _properties(code: FileCode, function: FunctionSymbol, body: list[nodes.Statement]) -> Iterator[Access]:
    line, called, seen = function.node.line, set(), set()
    for node in walk(body):
        role: Role = "field"
        if type(node) is nodes.Call:
            line = max(line, node.line)
            called.add(id(node.callee))
            yield from _applied(code, function, node) if last_name(node) == "apply" else ()
        elif type(node) is nodes.Index and last_name(node.inner[0])[:1].isupper() and code.is_near_exposed:
            yield Access(function.id, line, "on", "findById", code.subjects.of(node.inner[0], function, line)[:1])
        elif type(node) is nodes.Assignment and "constructor" not in function.node.modifiers:
            role, node = "assign", node.target
        if type(node) is not nodes.Attribute or id(node) in called:
            continue
        if (key := (role, written := dotted(node))) in seen:
            continue
        if written and not code.has_branches and code.subjects.count_values(root_name(node), function) < 2:
            seen.add(key)
        found = code.subjects.of(node.owner, function, line)
        if role == "field" or (found and found[0].kind != "new"):
            along = (subject._replace(path=(*subject.path, node.name)) for subject in found)
            kinds = ("value", "class") if role == "field" else ("value",)
            if known := tuple(subject for subject in along if subject.kind in kinds):
                at = code.line_with(f".{node.name}" + " " * (role == "assign"), line, function.node.end_line)
                yield Access(function.id, at, role, "", known[:3])


def _applied(code: FileCode, function: FunctionSymbol, call: nodes.Call) -> Iterator[Access]:
    """The properties that Kotlin's `order.apply { total = 1 }` sets."""
    owners = code.subjects.of(getattr(call.callee, "owner", None), function, call.line)[:1]
    for step in walk(call.arguments) if owners and owners[0].kind == "value" else ():
        if isinstance(step, nodes.Assignment) and not step.declares:
            changed = owners[0]._replace(path=(*owners[0].path, last_name(step.target)))
            yield Access(function.id, call.line, "assign", "", (changed,))


def _own_relations(
    code: FileCode, method: FunctionSymbol, entity: TypeSymbol, body: list[nodes.Statement]
) -> Iterator[Access]:
    """The collections that an entity's method reads or changes. A getter's caller answers for what it does."""
    if not body or "constructor" in method.node.modifiers or method.name[3:].lower() in map(str.lower, entity.members):
        return
    for call in calls_in(body):
        holder = dotted(getattr(call.callee, "owner", None)).removeprefix("this.")
        if holder in entity.members and holder not in parameter_names(method):
            subject = Subject((key_of(entity),), (holder,))
            yield Access(method.id, call.line, "field", "", (subject,))
            if last_name(call) in CHANGES_RELATION:
                yield Access(method.id, call.line, "on", last_name(call), (subject,))


def _entity_method(code: FileCode, site: CallSite, target: FunctionSymbol, owner: TypeSymbol) -> Iterator[Access]:
    """A getter loads a relation, and in a transaction a method that sets a field writes the row."""
    if site.caller.owner is owner:
        return
    name = site.name[3:4].lower() + site.name[4:]
    members = (
        own for own in (target, *owner.members.get(name, ())) if isinstance(own, FunctionSymbol | VariableSymbol)
    )
    marks = (annotation(own.node, *RELATION_ANNOTATIONS, "ElementCollection") for own in members)
    mark = last_name(next(filter(None, marks), None))
    typed = tuple(subject._replace(path=(name,)) for subject in code.subjects.of_type(site.receiver)) if mark else ()
    if site.name[:3] == "get":
        yield from [code.access(site, "field", typed)] * bool(mark)
    elif mark in ("ManyToMany", "ElementCollection", "OneToMany", "OneToOne") and _saves(code, site.caller):
        yield code.access(site, "assign", typed)
    elif site.caller in code.transactional or _is_in_entity(code, site.caller):
        found = code.receiver(site)[:1] if _changes(code, target) and _is_loaded(code, site) else ()
        if found and found[0].classes and found[0].kind != "new":
            path = (*found[0].path, name) if site.name[:3] == "set" and name in owner.members else found[0].path
            yield code.access(site, "assign", (found[0]._replace(path=path),))


def _changes(code: FileCode, method: FunctionSymbol, depth: int = 2) -> bool:
    """It sets a stored field, also through its class's other methods and those of a value that is embedded."""
    owner, usages = method.owner, code.usages
    if not isinstance(owner, TypeSymbol) or (method.name[:3] == "set" and not usages.program.definition(method).body):
        return isinstance(owner, TypeSymbol)
    for node in walk(usages.program.definition(method).body):
        written = node.target if isinstance(node, nodes.Assignment) else getattr(node, "callee", None)
        *holder, name = dotted(written).removeprefix("this.").split(".")
        members = usages.hierarchy.members(owner, (*holder, name)[0])
        fields = [own.node for own in members if type(own) is VariableSymbol and not annotation(own.node, "Transient")]
        if isinstance(node, nodes.Assignment):
            if fields and not node.declares:
                return True
        elif depth and members:
            held = usages.names.resolve(fields[0].type, owner) if fields and annotation(fields[0], "Embedded") else None
            called = usages.members.find(held, name) if holder else members
            if any(type(own) is FunctionSymbol and _changes(code, own, depth - 1) for own in called):
                return True
    return False


def _is_in_entity(code: FileCode, function: Symbol) -> bool:
    is_method = isinstance(function, FunctionSymbol) and "constructor" not in function.node.modifiers
    return is_method and isinstance(function.owner, TypeSymbol) and code.classes.kind_of(function.owner) == "entity"


def _saves(code: FileCode, function: Symbol) -> bool:
    names = map(last_name, calls_in(code.bodies.get(function, ())))
    return function in code.transactional or any(name.startswith("save") for name in names)


def saves_only_itself(code: FileCode, site: CallSite) -> bool:
    """This function loaded it or made it empty, so a change to its relations is seen where that is made."""
    saved = site.call.arguments[:1]
    assigned = code.subjects.assigned_to(site.caller)
    values = assigned.get(dotted(next(iter(saved), None)), saved)
    if values and isinstance(values[0], nodes.Spread):  # one of several
        values = assigned.get(root_name(values[0].value), values)
    if code.usages.traits.prototypes:  # only what comes whole from a request may hold relations that are not seen
        return not any(_FROM_REQUEST.search(dotted(node)) for node in walk(values[:1]))
    for call in calls_in(values[:1]):
        if (made := code.subjects.sites.get(id(call))) and isinstance(made.target, TypeSymbol):
            return not any(map(code.subjects.of_type, made.arguments))
        if last_name(call) == "build":
            steps = (code.subjects.sites.get(id(step)) for step in calls_in([call]))
            return not any(
                found.kind == "collection"
                for step in steps
                if step
                for given in step.arguments
                for found in code.subjects.of_type(given)
            )
        if made and made.name == "map" and made.arguments[1:] and made.arguments[0]:  # from a request's fields
            source = made.arguments[0].head
            return isinstance(source, TypeSymbol) and not any(is_collection(field.type) for field in source.node.fields)
        if last_name(call).startswith(("find", "get", "load")):
            return True
    return False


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


def _is_loaded(code: FileCode, site: CallSite) -> bool:
    """Not a public method's parameter, which is as often a request's body."""
    owner = site.call.callee.owner if isinstance(site.call.callee, nodes.Attribute) else None
    caller = site.caller
    if _is_in_entity(code, caller):  # a setter there keeps the other end of a relation in step
        return site.name[:3] != "set"
    is_public = isinstance(caller, FunctionSymbol) and "private" not in caller.node.modifiers
    return not (is_public and dotted(owner) in parameter_names(caller))  # type: ignore[arg-type]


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
    is_port = bool(owner.parameters) and owner.node.kind == "interface" and is_inherited  # a generic base may serve it
    return is_port or (is_shared and code.classes.kind_of(owner) == "store")
