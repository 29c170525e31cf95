"""Which entity an expression is about: by its type, or else by the chain of names and calls that it comes from."""

from collections.abc import Iterator
from functools import cached_property

from archmate.extractors.storage.access.assignments import Assignments, assignments_in
from archmate.extractors.storage.access.kinds import Kinds, imports_storage
from archmate.extractors.storage.access.records import DJANGO_USER_KEY, NO_SLOT, SELF_SLOT, USER, Subject
from archmate.extractors.storage.access.schema_functions import schema_functions
from archmate.extractors.storage.access.sql import HOLE, with_holes
from archmate.extractors.storage.access.verbs import CHOOSES_SUBJECT
from archmate.extractors.storage.classes import Classes, key_of
from archmate.extractors.storage.expressions import annotation, argument, name_in, text, type_names
from archmate.extractors.storage.sources.exposed import table_of
from archmate.extractors.storage.sources.table import GORM
from archmate.languages.traits import CLASS
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import Constants
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeParameter, TypeSymbol, VariableSymbol
from archmate.semantics.types import FOREIGN, Type, name_of, origin
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name, root_name
from archmate.syntax.type_refs import FUNCTION, RECORD, UNION

_MAX_STEPS = 60
_MAX_SUBJECTS = 5
_SELF = ("self", "this", "cls", "super")
_WHOLE = ((), ("query",))
"""The paths from a model that are still about it."""
_STANDS_FOR_ARGUMENT = ("QuerySet", "Query", "QueryBuilder", "Model", "InstanceType", "Partial", "Promise", "Document")
_HANDED_MODEL = ("obj", "instance")
_MAKES = ("new", "make", "list", "Paginator", "plainToInstance", "plainToClass")
_DJANGO_USERS = (
    "django.contrib.auth.models.User",
    "django.contrib.auth.get_user_model",
    "django.contrib.auth.forms.UserC",
)
_NAMES_MODEL = (
    "model",
    "model_class",
    "queryset",
    "serializer_class",
    "form_class",
    "get_queryset",
    "get_serializer_class",
)


class Subjects:
    """For one file."""

    def __init__(self, usages: Usages, bodies: dict[Symbol, list[nodes.Statement]], kinds: Kinds) -> None:
        self._usages, self._bodies, self._kinds = usages, bodies, kinds
        self._assignments: dict[Symbol, Assignments] = {}
        self._repositories: dict[object, bool] = {}
        self._models: dict[TypeSymbol, list[str]] = {}
        self._open: set[int] = set()
        self._steps = self._line = 0

    def of(self, node: nodes.Expression | None, inside: Symbol, line: int) -> tuple[Subject, ...]:
        self._steps, self._line = 0, line
        return tuple(dict.fromkeys(self._of(node, inside) if node else ()))[:_MAX_SUBJECTS]

    def count_values(self, name: str, inside: Symbol) -> int:
        return len(self._assigned(inside).get(name, ()))

    def of_type(self, value: Type | None, depth: int = 0) -> list[Subject]:
        if value is None or value.head in (FOREIGN, FUNCTION, RECORD) or depth > 3:
            return []
        head = value.head
        if isinstance(head, TypeParameter):
            return [Subject(slot=_slot_of(head), kind="repository" if self.is_repository(value) else "value")]
        if head in (CLASS, UNION):
            found = [subject for part in value.arguments for subject in self.of_type(part, depth + 1)]
            return [subject._replace(kind="class") for subject in found] if head == CLASS else found
        if isinstance(head, TypeSymbol) and head.module.path:
            if head.node.supertypes[:1] and head.node.supertypes[0].startswith("PrismaClient"):
                return [Subject(path=("prisma",))]
            classes = dict.fromkeys([key_of(head), *self._held(value, head)])
            return [Subject(tuple(classes), kind="repository" if self.is_repository(value) else "value")]
        inner = [subject for part in value.arguments for subject in self.of_type(part, depth + 1)]
        if self.is_repository(value):
            return [subject._replace(kind="repository") for subject in inner]
        is_query = isinstance(head, str) and head.endswith(_STANDS_FOR_ARGUMENT)
        return inner if is_query else [subject._replace(kind="collection") for subject in inner]

    def assigned_to(self, inside: Symbol) -> dict[str, list[nodes.Expression]]:
        """All the values of each local, and of each field of one, by its dotted name."""
        return {name: [value for _, value, _ in values] for name, values in self._assigned(inside).items()}

    def is_repository(self, value: Type | None) -> bool:
        head = value.head if value else None
        if isinstance(head, TypeParameter) and (bound := self._usages.hierarchy.upper_bound(value)):
            head = bound.head
        if head not in self._repositories:
            self._repositories[head] = self._kinds.is_repository(head)
        return self._repositories[head]

    def own_repository(self, inside: Symbol) -> tuple[Subject, ...]:
        return tuple(self.of_type(own)) if self.is_repository(own := self._own_type(inside)) else ()

    @cached_property
    def sites(self) -> dict[int, CallSite]:
        return {id(site.call): site for site in self._usages.calls}

    @cached_property
    def schema_functions(self) -> list[tuple[Subject, str, nodes.Function]]:
        """Mongoose's hooks and methods, whose `this` is the model."""
        is_schema = self._usages.traits.prototypes and "Schema" in self._usages.text
        return list(schema_functions(self._usages.tree.statements)) if is_schema else []

    def _of(self, node: nodes.Expression, inside: Symbol) -> list[Subject]:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return []
        match node:
            case nodes.Name(name):
                return self._name(name, inside)
            case nodes.Attribute(owner, name):
                typed = self.of_type(self.type_of(node, inside))
                typed += [Subject(path=("db", name))] * (
                    last_name(owner) == "models" and self._usages.traits.prototypes
                )
                member = self._usages.members.find(self.type_of(owner, inside), name)
                return _ordered([*self._defined(member, owner, name, inside), *typed], self._along(owner, name, inside))
            case nodes.Call():
                return self._call(node, inside)
            case nodes.Cast(value, written):
                return self.of_type(self._usages.names.resolve(written, inside)) or self._of(value, inside)
            case nodes.Element([nodes.Call(nodes.Attribute(nodes.Name("Promise")), [nodes.Items(values)])], position):
                return self._of(values[position], inside) if position < len(values) else []
            case nodes.Spread(value) | nodes.Index([value, *_]) | nodes.Element([value, *_]):
                return _items(self._of(value, inside))
            case nodes.Items(_, written) if written.strip("()"):
                return self.of_type(self._usages.names.resolve(written, inside))
            case nodes.Items(values) | nodes.Choice(values) | nodes.Comprehension(values):
                return [subject for value in values[:3] for subject in self._of(value, inside)]
        return []

    def _along(self, owner: nodes.Expression, name: str, inside: Symbol) -> list[Subject]:
        return [
            subject._replace(path=(*subject.path, name), kind="value" if subject.kind == "new" else subject.kind)
            for subject in self._of(owner, inside)
            if subject.kind != "collection"
        ]

    def _name(self, name: str, inside: Symbol) -> list[Subject]:
        typed, written = self.of_type(self.type_of(nodes.Name(name), inside)), Subject(path=(name,))
        if name in _SELF:
            if models := [model for model, _, own in self.schema_functions if own.line <= self._line <= own.end_line]:
                return models
            own = typed or self.of_type(self._own_type(inside))
            return [subject._replace(slot=SELF_SLOT) for subject in own] or [Subject(slot=SELF_SLOT)]
        if value := self._value(name, inside):
            self._open.add(id(value))
            found = self._of(value, inside)
            self._open.discard(id(value))
            is_open = not typed or (typed[0].kind == "repository" and not typed[0].classes)
            is_same = found and (is_open or found[0].classes[:1] == typed[0].classes[:1])
            return [*(found if is_same else typed), written]
        if (slot := self._slot(name, inside)) != NO_SLOT:
            if name in _HANDED_MODEL and not typed:  # as a serializer's and a view's methods are
                typed = [own for own in self.of_type(self._own_type(inside)) if own.classes[1:]]
            return [*(subject for subject in typed if subject.classes), Subject(slot=slot), written]
        self._usages.enter(inside)
        meaning = self._usages.free_name(name)[1]
        defined = self._defined(meaning, nodes.Name("this"), name, inside) if isinstance(meaning, list) else []
        return [*defined, *typed, written]

    def _call(self, call: nodes.Call, inside: Symbol) -> list[Subject]:
        site, name = self.sites.get(id(call)), last_name(call)
        owner = call.callee.owner if isinstance(call.callee, nodes.Attribute) else None
        typed, first = self.of_type(site.result) if site else [], next(iter(call.arguments), None)
        if site and isinstance(site.target, TypeSymbol) and typed:  # it holds whatever it is made from
            given = [self._of(value, inside) for value in (*call.arguments, *call.keywords.values())[:4]]
            held = [key for found in given for subject in found[:1] for key in subject.classes]
            made = typed[0]._replace(classes=(*typed[0].classes, *held))
            return [made._replace(kind="new") if made.kind == "value" else made]
        if name == "super":
            return self._name(name, inside)
        if name in ("get_user_model", "current_user", "get_current_user") and not typed:
            return [USER._replace(kind="class" if name == "get_user_model" else "value")]
        if site and site.target and site.target.module.path:
            if first and self.is_repository(site.result) and (chosen := self._chosen("getRepository", first, inside)):
                return chosen
            return self._own_result(site, owner, typed, inside)
        if name == "Association" and owner:
            return self._along(owner, text(first), inside)
        if name == "relation" and call.arguments[1:]:
            return self._along(call.arguments[0], text(call.arguments[1]), inside)
        if name == "Table" and first and not text(first):
            return self._table(first, inside)
        if (
            owner
            and dotted(owner) == "this"
            and (injected := _injected(self._usages.members.find(self._own_type(inside), name)))
        ):
            return list(map(_result, injected))
        if name == "UserCreationForm":
            return [USER]
        if named := _named_by_call(call):
            return named
        start = owner or (call.callee if name[:1].isupper() else None)
        chained = (
            [_result(found) for found in self._of(start, inside) if found.kind != "collection" or not typed]
            if start
            else []
        )
        chosen = self._chosen(name, first, inside) if first else []
        is_settled = any(found.classes and found.slot == NO_SLOT and found.path in _WHOLE for found in chained)
        return [*typed, *chained, *chosen] if is_settled else [*typed, *chosen, *chained]

    def _table(self, name: nodes.Expression, inside: Symbol) -> list[Subject]:
        """GORM's `Table(User{}.TableName())` or `Table(constant)`."""
        if isinstance(name, nodes.Call) and isinstance(name.callee, nodes.Attribute) and not name.arguments:
            return list(map(_result, self._of(name.callee.owner, inside)))
        names = Constants(self._usages.program).texts(name, inside)
        return [Subject(path=(found,), kind="table") for found in names[:1] if HOLE not in with_holes(found)]

    def _own_result(
        self, site: CallSite, owner: nodes.Expression | None, typed: list[Subject], inside: Symbol
    ) -> list[Subject]:
        """A getter may give a relation, and a method of unknown result may go on with its receiver's query."""
        name = site.name
        if owner and name[:3] == "get" and not site.call.arguments and not self._usages.traits.dynamic:
            return _ordered(typed, self._along(owner, name[3:4].lower() + name[4:], inside))
        sources = [] if typed else [*self.of_type(origin(site.result)), *(self._of(owner, inside) if owner else ())]
        is_query = not typed and name_of(site.result).startswith(GORM)  # a helper begins it, or goes on with it
        is_unknown = is_query or (self._usages.traits.infers_results and not typed)
        returned = [Subject((site.target.id,))] if site.target and is_unknown else []
        for given in site.call.arguments[:2] if is_query else ():
            sources = [*self._of(given, inside), *sources]
        return typed + returned + [_result(found) for found in sources if found.classes or found.slot == SELF_SLOT]

    def _chosen(self, name: str, argument: nodes.Expression, inside: Symbol) -> list[Subject]:
        """As by `query(User)` and `Model(&user)`."""
        if name not in CHOOSES_SUBJECT and name not in _MAKES:
            return []
        needs_class = name in ("get", "find", "filter", "count")  # or else the argument is only a key or a test
        return [
            found._replace(kind="repository") if name.endswith("Repository") else _result(found)
            for found in self._of(argument, inside)
            if (found.classes or found.slot != NO_SLOT or found.kind == "table")
            and (found.kind == "class" or not needs_class)
        ]

    def _defined(self, members: list[Symbol], owner: nodes.Expression, name: str, inside: Symbol) -> list[Subject]:
        """From the expression that gives a field, a property or a variable its value."""
        member = members[0] if members else None
        values: list[tuple[nodes.Expression, Symbol]] = []
        if injected := _injected(members):
            return injected
        if isinstance(member, VariableSymbol) and isinstance(member.node.value, nodes.Call):
            self._usages.program.inputs.read_content(member.module.path)
            return self._made_by(member, member.node.value)
        if isinstance(member, VariableSymbol) and dotted(member.node.value).startswith("db."):
            self._usages.program.inputs.read_content(member.module.path)
            return [Subject(path=tuple(dotted(member.node.value).split(".")))]
        if isinstance(member, FunctionSymbol) and "get" in member.node.modifiers:
            values = [(step.value, member) for step in self._bodies.get(member, ()) if isinstance(step, nodes.Return)]
        elif dotted(owner) in _SELF and isinstance(inside.owner, TypeSymbol):
            for made in inside.owner.constructors:
                values += [(value, made) for _, value, _ in self._assigned(made).get(f"{dotted(owner)}.{name}", ())]
        return [
            subject._replace(kind="value") if subject.kind == "new" else subject
            for value, scope in values[:2]
            for subject in (self._of(value, scope) if isinstance(value, nodes.Call) else ())
            if subject.classes
        ]

    def _made_by(self, variable: VariableSymbol, call: nodes.Call) -> list[Subject]:
        name, first = last_name(call), next(iter(call.arguments), None)
        if named := _named_by_call(call):
            return named
        typed = self.of_type(self._usages.program.type_of_variable(variable))
        held = self._class_named(first, variable.module)
        if held and name.endswith("Repository") and not typed:
            return [Subject(tuple(held), kind="repository")]
        return [subject._replace(classes=(*subject.classes, *held)) for subject in typed if held]

    def _held(self, value: Type, head: TypeSymbol) -> Iterator[str]:
        for part in (value, *self._usages.hierarchy.ancestors(head).values()):
            heads = (argument.head for argument in part.arguments if argument)
            yield from (key_of(held) for held in heads if isinstance(held, TypeSymbol) and held.module.path)
        if isinstance(head.owner, TypeSymbol) and head.name.endswith(("Query", "QuerySet", "Manager")):
            yield key_of(head.owner)
        if head not in self._models:
            self._models[head] = []
            self._models[head] = list(self._named_models(head)) if head.node.supertypes else []
        yield from self._models[head]

    def _named_models(self, head: TypeSymbol) -> Iterator[str]:
        """As in `model = User`, `class Meta: model = User` and `super(User.class)`."""
        usages = self._usages
        for owner in (head, *usages.hierarchy.members(head, "Meta")[:1]) if head.module.traits.dynamic else ():
            for name in _NAMES_MODEL if isinstance(owner, TypeSymbol) else ():
                for field in usages.hierarchy.members(owner, name)[:1]:  # type: ignore[arg-type]
                    if isinstance(field, VariableSymbol):
                        usages.program.inputs.read_content(field.module.path)
                        yield from self._class_named(field.node.value, field.module)
                    elif isinstance(field, FunctionSymbol):
                        for step in usages.program.definition(field).body:
                            yield from self._class_named(step.value, field.module) if type(step) is nodes.Return else ()
        if head.node.companion_supertypes and imports_storage(head.module.file):
            yield from self._class_named(table_of(Classes(usages.program, head.module.path).of(head)), head.module)
        for made in (
            head.constructors[:1] if head.name.endswith(("Repository", "Repo", "Dao", "DAO", "Service", "Impl")) else ()
        ):
            for call in calls_in(usages.program.definition(made).body):
                for given in (*call.arguments, *call.keywords.values()) if root_name(call) == "super" else ():
                    yield from self._class_named(given, made.module)

    def _class_named(self, node: nodes.Expression | None, module: Module) -> list[str]:
        """The class that an expression starts with, and what that holds."""
        while isinstance(node, nodes.Call | nodes.Attribute | nodes.Name):
            meaning = self._usages.names.lookup(module, dotted(node)) if dotted(node) else None
            if isinstance(meaning, list) and isinstance(found := meaning[0], TypeSymbol) and found.module.path:
                return [key_of(found), *self._held(Type(found), found)]
            if isinstance(meaning, str) and meaning.startswith(_DJANGO_USERS):
                return [DJANGO_USER_KEY]
            node = node.callee if isinstance(node, nodes.Call) else getattr(node, "owner", None)
        return []

    def type_of(self, node: nodes.Expression, inside: Symbol) -> Type | None:
        usages = self._usages
        match node:
            case nodes.Call():
                return site.result if (site := self.sites.get(id(node))) else None
            case nodes.Attribute(owner, name):
                return usages.settled(usages.value_of_member(self.type_of(owner, inside), name))
            case nodes.Name(name) if name in _SELF:
                return self._own_type(inside)
            case nodes.Name(name):
                if assigned := self._assigned(inside).get(name):
                    written = next((written for _, _, written in assigned if written), "")
                    if written or not isinstance(value := self._value(name, inside), nodes.Call):
                        return usages.names.resolve(written, inside) or self._parameter_type(name, inside)
                    result = self.type_of(value, inside)
                    return usages.item(result, 0) if result and result.head == "()" else result
                if self._slot(name, inside) != NO_SLOT or name == self._receiver_name(inside):
                    return self._parameter_type(name, inside)
                usages.enter(inside)
                return usages.settled(usages.value_of_name(name))
        return None

    def _parameter_type(self, name: str, inside: Symbol) -> Type | None:
        declared = [*inside.node.parameters, inside.node.receiver] if isinstance(inside, FunctionSymbol) else []
        return next(
            (self._usages.names.resolve(own.type, inside) for own in declared if own and own.name == name), None
        )

    def _receiver_name(self, inside: Symbol) -> str:
        return inside.node.receiver.name if isinstance(inside, FunctionSymbol) and inside.node.receiver else ""

    def _own_type(self, inside: Symbol) -> Type | None:
        owner = inside if isinstance(inside, TypeSymbol) else inside.owner
        return self._usages.hierarchy.instance_of(owner) if isinstance(owner, TypeSymbol) else None

    def _slot(self, name: str, inside: Symbol) -> int:
        names = parameter_names(inside) if isinstance(inside, FunctionSymbol) else []
        return names.index(name) if name in names else NO_SLOT

    def _value(self, name: str, inside: Symbol) -> nodes.Expression | None:
        """The last one that a local is given before the line in hand."""
        earlier = (
            value
            for line, value, _ in reversed(self._assigned(inside).get(name, ()))
            if line <= self._line and id(value) not in self._open and not isinstance(value, nodes.Constant)
        )
        return next(earlier, None)

    def _assigned(self, inside: Symbol) -> Assignments:
        if inside not in self._assignments:
            self._assignments[inside] = assignments_in(self._bodies.get(inside, ()))
        return self._assignments[inside]


def parameter_names(function: FunctionSymbol) -> list[str]:
    return [parameter.name for parameter in function.node.parameters if parameter.name not in _SELF]


def _slot_of(parameter: TypeParameter) -> int:
    """A function's own type parameter is about the first argument whose type names it."""
    if not isinstance(function := parameter.scope, FunctionSymbol):
        return SELF_SLOT
    types = (own.type for own in function.node.parameters if own.name not in _SELF)
    return next((slot for slot, written in enumerate(types) if parameter.name in type_names(written)), SELF_SLOT)


def _injected(members: list[Symbol]) -> list[Subject]:
    """Nest's `@InjectModel(Cat.name)` says more than the type does, which is often an alias or an interface."""
    marks = (annotation(member.node, "InjectModel") for member in members if isinstance(member, VariableSymbol))
    return [Subject(path=(name_in(argument(mark)).removesuffix(".name"),), kind="class") for mark in marks if mark]


def _named_by_call(call: nodes.Call) -> list[Subject]:
    name, written = last_name(call), text(next(iter(call.arguments), None))
    if written and name in ("model", "define", "Table"):
        return [Subject(path=(written,), kind="table" if name == "Table" else "class")]
    return []


def _result(subject: Subject) -> Subject:
    return subject if subject.kind == "table" else subject._replace(kind="value")


def _items(subjects: list[Subject]) -> list[Subject]:
    return [subject._replace(kind="value") if subject.kind == "collection" else subject for subject in subjects]


def _ordered(typed: list[Subject], along: list[Subject]) -> list[Subject]:
    """A collection is better known as the relation that holds it."""
    return [*along, *typed] if typed and typed[0].kind == "collection" else [*typed, *along]
