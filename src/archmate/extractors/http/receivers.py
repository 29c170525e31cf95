"""Calls on a router that is an implicit receiver, and extension functions of one, as in Kotlin's routing DSLs."""

from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Class, Closure, External, Instance, Member, Scope, Value
from archmate.semantics.symbols import FunctionSymbol
from archmate.syntax import nodes as d


def callee_on_receiver(owner: Value, callee: Value, site: Site) -> Value:
    is_explicit = isinstance(owner, Router)
    routers = (
        receiver
        for receiver in [owner, *(scope.receiver for scope in site.scope.chain())]
        if isinstance(receiver, Router)
    )
    router = next(routers, None)
    if is_explicit:
        callee = site.engine.interpreter.names.lookup(site.scope, site.name)
    if isinstance(callee, Closure) and callee.function.name:
        callee = _overload(callee, site)
    if not router:
        return callee
    if isinstance(callee, Closure) and callee.function.receiver:
        return Closure(callee.function, Scope(callee.file, callee.scope, receiver=callee.this), router, callee.name)
    if isinstance(callee, Closure) and not callee.function.name:
        return Closure(callee.function, callee.scope, router)
    if isinstance(callee, str) or isinstance(site.call.callee, d.Call):
        owner, site.name = callee, "invoke"
    if not is_explicit and owner is not None and site.name in router.framework.extensions:
        site.owner = owner
        return Member(router, site.name)
    is_implicit = isinstance(callee, External) and isinstance(site.call.callee, d.Name)
    if is_implicit and not any(isinstance(argument, Closure) for argument in site.arguments):
        _enter_implementations(router, site)
    return Member(router, site.name) if is_explicit or is_implicit else callee


def _enter_implementations(router: Router, site: Site) -> None:
    """In `with(controller) { routes() }` with an unknown controller, each member extension of that name."""
    interpreter = site.engine.interpreter
    for closure in list(interpreter.uncalled.values()):
        function = closure.function
        if function.name == site.name and function.receiver and isinstance(closure.this, Class):
            outer = Scope(closure.file, closure.scope, receiver=site.engine.instance_of(closure.this))
            interpreter.enter(Closure(function, outer, router, closure.name), site.arguments, site.keywords)


def _overload(callee: Closure, site: Site) -> Value:
    """In `fun router() = router { }`, the inner name is the library's."""
    owner = callee.this.of if isinstance(callee.this, Instance) else callee.this
    codebase, program = site.engine.codebase, site.engine.search.program
    siblings = owner.type if isinstance(owner, Class) else codebase.declarations_of(callee.file, bodies=True)
    module, count = program.module(callee.file), len(site.arguments) + len(site.keywords)
    for function in [callee.function, *siblings.functions]:
        if function.name == callee.function.name:
            symbol = module.symbol_of(function)
            if not isinstance(symbol, FunctionSymbol) or program.signatures.of(symbol).takes(count):
                return Closure(function, callee.scope, callee.this, callee.name)
    imported = (
        candidate
        for candidate in codebase.files[site.file].imports
        if site.name in (candidate.name, candidate.module.split(".")[-1])
    )
    return next(
        (External(f"{candidate.module.removesuffix('.' + site.name)}.{site.name}") for candidate in imported),
        External(site.name),
    )
