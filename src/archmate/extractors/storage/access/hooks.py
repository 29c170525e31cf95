"""Functions that a library runs by itself, for a request, a login, a template or an entity, and what sets them off."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import NAMED, USER, Access, Subject, span_id
from archmate.extractors.storage.access.subjects import parameter_names
from archmate.extractors.storage.classes import key_of
from archmate.extractors.storage.expressions import argument, option, text
from archmate.semantics.calls import CallSite
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.types import name_of
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk

_TRIGGERS = {
    "after_request|after_app_request|teardown_request|teardown_app_request": "request",
    "user_loader|request_loader": "user",
    "user_lookup_loader|token_in_blocklist_loader": "jwt_required",
    "verify_token|verify_password|get_user_roles": "auth {owner}",
    "(?:app_)?context_processor": "render",
    "(?:app_)?template_(?:filter|global)|simple_tag|inclusion_tag|filter|tag": "tag {name}",
}
"""Of Python's decorators."""
_SETTINGS = {
    "MIDDLEWARE": "request",
    "context_processors": "render",
    "DEFAULT_AUTHENTICATION_CLASSES": "api_view",
    "DEFAULT_PERMISSION_CLASSES": "api_view",
    "AUTHENTICATION_BACKENDS": "authenticate",
}
_REGISTERS = re.compile(
    r"@(?:\w+\.)+(?:after_|teardown_|\w*loader|verify_|get_user_r|\w*processor|\w*template_|\w*tag|filter)"
    r"|@receiver|listens_for|_(?:save|delete)\.connect"
)
_PASSPORT = ("passport", "@nestjs")
_CREATES = r"a?(?:create\w*|\w+_or_create)|add(?:_all)?|merge|findOrCreate"
_EVENTS = {
    "save": rf"a?save|{_CREATES}",
    "insert": _CREATES,
    "create": _CREATES,
    "update": "update|save|assign",
    "delete": "a?delete",
    "destroy": "destroy",
}
"""The verbs that cause each, by the last word of its name in Django, SQLAlchemy or Sequelize."""
_LISTENS = re.compile(r"(?:Pre|Post|before|after)(Persist|Insert|Update|Remove)")
_LISTENED = {
    "Persist": r"save\w*|update|persist",
    "Insert": "save|insert|update",
    "Update": r"save\w*|update|assign|merge",
    "Remove": r"delete\w*|remove",
}
"""A `save` with no cascade is known as `update`."""
_ONLY_WHEN_CREATED = re.compile(r'\):\s*(?:""".*?"""\s*)?if (?:not )?created\b', re.DOTALL)


def hooks_in(code: FileCode) -> Iterator[Access]:
    if code.usages.traits.explicit_self:
        yield from _python_hooks(code)
    elif code.usages.traits.dynamic:
        yield from _script_hooks(code)
    if code.is_near and not code.usages.traits.explicit_self:
        yield from _listeners(code)


def _listeners(code: FileCode) -> Iterator[Access]:
    """JPA's listeners name their entity by a parameter, and TypeORM's subscribers by a parameter's type argument."""
    for method in (symbol for symbol in code.bodies if isinstance(symbol, FunctionSymbol)):
        names = (method.name, *map(last_name, method.node.annotations)) if method.node.parameters else ()
        for event in filter(None, map(_LISTENS.fullmatch, names)):
            given = code.usages.names.resolve(method.node.parameters[0].type, method)
            if subjects := tuple(code.subjects.of_type(given)):
                yield Access(method.id, method.node.line, "hook", _LISTENED[event[1]], subjects)


def _python_hooks(code: FileCode) -> Iterator[Access]:
    source = code.usages.text
    if any(name in source for name in _SETTINGS):
        yield from _in_settings(code)
    if _REGISTERS.search(source):
        for owner, body in code.bodies.items():
            own = [owner.node] if isinstance(owner, FunctionSymbol) else []
            for function in (*own, *(node for node in walk(body) if isinstance(node, nodes.Function))):
                for mark in function.annotations:
                    yield from _decorated(code, function, mark, owner)
    for site in code.usages.calls:
        if site.name == "property" and isinstance(site.caller, TypeSymbol):
            yield from _property(site, site.caller)
        elif site.name == "as_view" and isinstance(site.caller, FunctionSymbol) and "urls" not in site.caller.name:
            yield Access(site.caller.id, site.call.line, "gap", "what a view does when code calls it is not followed")
        elif site.name == "connect" and site.call.arguments and isinstance(site.call.callee, nodes.Attribute):
            for hook in _functions(code, site.call.arguments[0]):
                yield from _on_event(code, hook, site.call.callee.owner, option(site.call, "sender"), site.caller)
        elif site.name in ("login", "authenticate") and name_of(site.receiver).startswith("django.contrib.auth"):
            yield Access(site.caller.id, site.call.line, "on", "save" if site.name == "login" else "get", (USER,))
            yield Access(site.caller.id, site.call.line, "runs", site.name)
    for symbol in (symbol for symbol in code.bodies if isinstance(symbol, FunctionSymbol)):
        yield from (Access(symbol.id, symbol.node.line, "runs", trigger) for trigger in _triggers(code, symbol))


def _property(made: CallSite, model: TypeSymbol) -> Iterator[Access]:
    """`total = property(_total)`."""
    names = (field.name for field in model.node.fields if field.line == made.call.line)
    for name, getter in zip(names, model.members.get(dotted(argument(made.call, "fget")), ()), strict=False):
        yield Access(getter.id, made.call.line, "hook", f".{name}", (Subject((key_of(model),)),))


def _triggers(code: FileCode, function: FunctionSymbol) -> Iterator[str]:
    owner = function.owner
    for mark in (*function.node.annotations, *(owner.node.annotations if isinstance(owner, TypeSymbol) else ())):
        name = last_name(mark)
        if name in ("jwt_required", "api_view"):
            yield name
        elif name.endswith("login_required") and not isinstance(mark.callee, nodes.Attribute):
            yield "user"
        elif "auth" in name or name == "login_required":
            given = (getattr(mark.callee, "owner", None), *mark.arguments)
            yield from (f"auth {last_name(value)}" for value in given if dotted(value))
    if "current_user" in code.usages.text and "current_user" not in parameter_names(function):
        yield from ["user"] * (nodes.Name("current_user") in walk(code.bodies[function]))


def _in_settings(code: FileCode) -> Iterator[Access]:
    for node in walk(code.usages.tree.statements):
        entries = node.entries if isinstance(node, nodes.Record) else {}
        for key, value in ({dotted(node.target): node.value} if type(node) is nodes.Assignment else entries).items():
            for named in walk([value]) if key in _SETTINGS else ():
                if isinstance(named, nodes.Constant) and "." in text(named):
                    yield Access(NAMED + text(named), 1, "hook", _SETTINGS[key])


def _decorated(code: FileCode, function: nodes.Function, mark: nodes.Call, around: Symbol) -> Iterator[Access]:
    name, first = last_name(mark), next(iter(mark.arguments), None)
    if name == "receiver":
        for signal in first.items if isinstance(first, nodes.Items) else [first]:
            yield from _on_event(code, function, signal, option(mark, "sender"), around)
    elif name == "listens_for" and mark.arguments[1:]:
        yield from _on_event(code, function, mark.arguments[1], first, around)
    elif isinstance(mark.callee, nodes.Attribute):
        id = _id_of(code, function)
        stated = text(option(mark, "name") if name == "inclusion_tag" else argument(mark, "name"))
        for trigger in (trigger for pattern, trigger in _TRIGGERS.items() if re.fullmatch(pattern, name)):
            filled = trigger.format(owner=last_name(mark.callee.owner), name=stated or function.name)
            yield Access(id, mark.line, "hook", filled)
        if name == "inclusion_tag" and text(first):
            yield Access(id, mark.line, "render", text(first))


def _on_event(
    code: FileCode, hook: nodes.Function, event: nodes.Expression | None, model: nodes.Expression | None, around: Symbol
) -> Iterator[Access]:
    """Django's signals and SQLAlchemy's events."""
    verbs, id = _EVENTS.get((text(event) or last_name(event)).rpartition("_")[2]), _id_of(code, hook)
    if not (verbs and model):
        return
    subjects = (USER,) if last_name(model) == "AUTH_USER_MODEL" else code.subjects.of(model, around, hook.line)
    subjects = subjects or (Subject(path=(text(model).rpartition(".")[2],)),)
    if _ONLY_WHEN_CREATED.search("\n".join(code.lines[hook.line - 1 : hook.end_line])):
        verbs = _CREATES
    yield Access(id, hook.line, "hook", verbs, subjects)
    for slot, parameter in enumerate(hook.parameters):
        if parameter.name in ("instance", "target"):
            values = tuple(subject._replace(kind="value") for subject in subjects)
            yield Access(id, hook.line, "call", id, values, (), slot)


def _script_hooks(code: FileCode) -> Iterator[Access]:
    if "passport" in code.usages.text:
        yield from _passport(code)
    for model, name, function in code.subjects.schema_functions:
        yield Access(_id_of(code, function), function.line, "hook", name, (model,))
    for site in code.usages.calls if code.uses("sequelize") else ():
        arguments = site.call.arguments
        given = {text(arguments[0]) if site.name == "addHook" else site.name: arguments[-1]} if arguments else {}
        listed = option(site.call, "hooks") if site.name in ("define", "init") else None
        for name, value in (listed.entries if isinstance(listed, nodes.Record) else given).items():
            event = re.fullmatch(r"(?:before|after)(?:Bulk)?(Create|Save|Update|Destroy)", name)
            if event and (hooks := _functions(code, value)):
                is_defined = site.name == "define"
                models = code.subjects.of(site.call, site.caller, site.call.line) if is_defined else code.receiver(site)
                yield Access(_id_of(code, hooks[0]), hooks[0].line, "hook", _EVENTS[event[1].lower()], models)


def _passport(code: FileCode) -> Iterator[Access]:
    """A strategy has the name of its package, unless it is given another."""
    packages = [found.module for found in code.module.file.imports if found.module.startswith("passport-")]
    for site in code.usages.calls:
        if site.target is None and site.name.endswith("Strategy") and site.call.arguments:
            for hook in _functions(code, site.call.arguments[-1]):
                for name in _strategy_names(code, site, packages):
                    yield Access(_id_of(code, hook), hook.line, "hook", f"passport {name}")
        elif site.name == "deserializeUser" and site.call.arguments:
            hooks = _functions(code, site.call.arguments[0])
            yield from (Access(_id_of(code, hook), hook.line, "hook", "request") for hook in hooks)
        elif site.name.endswith(("authenticate", "AuthGuard")) and name_of(site.receiver).startswith(_PASSPORT):
            yield Access(site.caller.id, site.call.line, "runs", f"passport {text(argument(site.call)) or 'jwt'}")
    for symbol in code.module.types:
        for method in symbol.members.get("deserializeUser", ()):
            yield Access(method.id, symbol.node.line, "hook", "request")
        heading = " ".join(code.lines[symbol.node.line - 1 : symbol.node.line + 3]).partition("{")[0]
        if extended := re.search(r"""extends\s+(PassportStrategy|AuthGuard)\([^'")]*(?:['"]([\w-]+))?""", heading):
            name = extended[2] or next(iter(packages), "jwt").removeprefix("passport-")
            for method in symbol.members.get("validate", ()):
                yield Access(method.id, symbol.node.line, "hook", f"passport {name}")
            if extended[1] == "AuthGuard":
                yield Access(symbol.id, symbol.node.line, "runs", f"passport {name}")


def _strategy_names(code: FileCode, made: CallSite, packages: list[str]) -> list[str]:
    uses = (site.call.arguments for site in code.usages.calls if site.name == "use" and site.call.arguments[1:])
    stated = [text(name) for name, strategy, *_ in uses if strategy is made.call]
    named = made.name.removesuffix("Strategy").lower()
    return stated or ([named] if named else [package.split("-")[1] for package in packages])


def _functions(code: FileCode, value: nodes.Expression) -> list[nodes.Function]:
    """A lambda, or the function of this file that a name means."""
    named = code.module.members.get(dotted(value), ())
    return [value] if isinstance(value, nodes.Function) else [own.node for own in named if type(own) is FunctionSymbol]


def _id_of(code: FileCode, function: nodes.Function) -> str:
    symbol = code.module.symbol_of(function)
    return symbol.id if symbol else span_id(code.module.path, function.line, function.end_line)
