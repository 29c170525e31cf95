"""Flask-Classful, where each public method of a `FlaskView` is a route."""

import re
from collections.abc import Iterator

from archmate.extractors.http.router import Router, Site
from archmate.extractors.http.standard_library import concatenate
from archmate.extractors.http.values import Class, Closure, Value, flat, is_known
from archmate.syntax import nodes as d
from archmate.syntax.helpers import last_name

_VERB_OF = {"index": "GET", "get": "GET", "post": "POST", "put": "PUT", "patch": "PATCH", "delete": "DELETE"}


def add_classful(parent: Router, site: Site) -> None:
    """For `SomeView.register(parent)`."""
    engine, callee = site.engine, site.call.callee
    view = engine.fold_in(callee.owner, site.scope) if isinstance(callee, d.Attribute) else None
    bases = engine.interpreter.objects.library_bases(view) if isinstance(view, Class) else []
    if not (isinstance(view, Class) and any(base.simple_name == "FlaskView" for base in bases)):
        return

    def setting(name: str, default: Value) -> Value:
        declared = engine.member(view, name)
        return site.get(None, name, declared if is_known(declared) else default)

    named = re.sub(r"(?<=.)(?=[A-Z])", "-", view.type.name.removesuffix("View")).lower()
    router = parent.group(site, concatenate([setting("route_prefix", "") or "", "/", setting("route_base", named)]))
    slash = "/" if setting("trailing_slash", True) else ""
    for name in dict.fromkeys(
        function.name for ancestor in engine.lineage(view) for function in ancestor.type.functions
    ):
        handler = engine.member(engine.instance_of(view), name)
        if isinstance(handler, Closure) and not name.startswith(("_", "before_", "after_")):
            for methods, path in _rules(site, handler, slash):
                router.add(site, flat(methods), path, handler)


def _rules(site: Site, handler: Closure, slash: str) -> Iterator[tuple[Value, Value]]:
    function = handler.function
    decorators = [
        decorator for decorator in function.annotations if last_name(decorator) == "route" and decorator.arguments
    ]
    for decorator in decorators:
        written = decorator.keywords.get("methods", d.Constant("GET")), decorator.arguments[0]
        methods, path = (site.engine.fold_in(part, handler.scope) for part in written)
        yield methods, path
    if not decorators:
        parts = [] if function.name in _VERB_OF else [function.name]
        parameters = [
            f"<{parameter.name}>"
            for parameter in function.parameters[1:]
            if not (parameter.value or parameter.modifiers)
        ]
        yield _VERB_OF.get(function.name, "GET"), "/".join(parts + parameters) + ("" if parameters else slash)
