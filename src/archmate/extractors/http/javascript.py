"""JavaScript's own ways to call: promises, `this`, prototypes, `call` and `apply`, and the loops of lodash."""

import re

from archmate.extractors.http.recognition import holds_router
from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.values import Closure, External, Member, Module, Value, flat, is_known
from archmate.syntax import nodes as d

_PROMISE_METHODS = ("then", "catch", "finally")
_LODASH_LOOP = r"(lodash|lodash-es|underscore|_)[./](each|forEach|forOwn|forIn|map)"


def needs_owner(callee: Value, name: str) -> bool:
    """Whether what a method is called on can matter."""
    return name in (*_PROMISE_METHODS, "call", "apply", "bind") or (isinstance(callee, Closure) and callee.this is None)


def script_callee(owner: Value, callee: Value, site: Site) -> Value:
    """What is really called. The arguments of `site` become those that it is given."""
    if site.name in ("call", "apply") and isinstance(owner, Closure | Member):
        this, *given = site.arguments or [None]
        site.arguments = given if site.name == "call" else flat(*given)
        return _bound(owner, this)
    if (
        isinstance(callee, External)
        and re.fullmatch(_LODASH_LOOP, callee.name)
        and isinstance(site.get(0), list | dict)
    ):
        return Member(site.arguments.pop(0), "map")
    return _bound(callee, owner) if isinstance(owner, dict | Router) else callee


def script_result(owner: Value, callee: Value, site: Site) -> Value:
    """What the call gives, or None if it is an ordinary one. A promise stands for its value."""
    if site.name == "bind" and isinstance(owner, Closure | Member):
        return _bound(owner, site.get(0))
    if site.name in _PROMISE_METHODS and (isinstance(owner, Module | Closure) or holds_router(owner)):
        return site.engine.interpreter.call_back(site.get(0), [owner]) if site.name == "then" else owner
    if isinstance(callee, Closure) and callee.prototype and isinstance(site.call.callee, d.Name | d.Required):
        instance = dict(callee.prototype)
        made = site.engine.interpreter.apply(Closure(callee.function, callee.scope, instance), site.arguments, {})
        return made if holds_router(made) else instance
    return None


def _bound(function: Value, this: Value) -> Value:
    """A function inside another that has a `this` is taken to be an arrow, which keeps that one."""
    if not isinstance(function, Closure) or function.this is not None or this is None or not is_known(this):
        return function
    if any("this" in scope.names for scope in function.scope.chain()):
        return function
    return Closure(function.function, function.scope, this, function.name, function.wraps)
