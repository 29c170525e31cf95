"""Interpretation that knows Django's own indirections: `settings`, `as_view` and routers."""

from archmate.extractors.http.engine import Engine
from archmate.extractors.http.frameworks.django_routers import is_router
from archmate.extractors.http.interpreter import Interpreter
from archmate.extractors.http.objects import Objects
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope, Value, is_known
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name

_SETTINGS = "django.conf.settings"
_GIVE_PATTERNS = ("i18n_patterns", "patterns", "format_suffix_patterns")
"""They give a list, to which others can be added."""
_SIGNS = ("path", "re_path", "url", "include", "register")


def engine_for(outer: Engine, settings: str) -> Engine:
    """An engine for the project of one settings file. It reports to `outer`."""
    engine = _Interpreter(outer, settings).engine
    engine.unresolved = outer.unresolved
    return engine


class _Objects(Objects):
    def bases(self, of: Class) -> list[Value]:
        return [self._before(base, of) if isinstance(base, Class) else base for base in super().bases(of)]

    def _before(self, base: Class, of: Class) -> Value:
        """In `class UpdateView(UpdateView)`, the base is what the name meant earlier: an import."""
        codebase = self._interpreter.codebase
        if base.file == of.file and base.type.line >= of.type.line:
            for imported in codebase.files[of.file].imports:
                if (imported.alias or imported.name) == base.type.name and (
                    module := codebase.module(of.file, imported.module)
                ):
                    return self._interpreter.attribute(self._interpreter.names.of_symbol(module), imported.name)
        return base


class _Interpreter(Interpreter):
    objects_type = _Objects

    def __init__(self, outer: Engine, settings: str) -> None:
        super().__init__(outer.search, [])
        self._settings = settings
        self._makes_patterns: dict[int, bool] = {}
        self._library_routers: dict[Instance, External] = {}

    def has_signs(self, closure: Closure) -> bool:
        key, body = id(closure.function), closure.function.body
        if key not in self._makes_patterns:
            self._makes_patterns[key] = any(last_name(call) in _SIGNS for call in calls_in(body))
        return self._makes_patterns[key]

    def run(self, statements: list[d.Statement], scope: Scope) -> list[Value]:
        """After `prefix = ""` and a branch that may set it from the deployment, the default holds."""
        returned: list[Value] = []
        for statement in statements:
            name = dotted(statement.target) if isinstance(statement, d.Assignment) else ""
            was_empty = scope.names.get(name) == ""
            returned += super().run([statement], scope)
            if was_empty and not is_known(scope.names[name]):
                scope.names[name] = ""
        return returned

    def evaluate(self, node: d.Expression, scope: Scope) -> Value:
        value = super().evaluate(node, scope)
        if isinstance(value, External) and value.line and value.simple_name in _GIVE_PATTERNS:
            return [value]
        if not (isinstance(value, External) and value.name.startswith(f"{_SETTINGS}.") and not value.line):
            return value
        setting: Value = External(_SETTINGS)
        for member in value.name.split(".")[3:]:
            setting = self.attribute(setting, member)
        return setting if is_known(setting) else value

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, External) and owner.name == _SETTINGS and self._settings:
            return self.names.exported(self._settings, name)
        if isinstance(owner, Class) and name == "as_view":
            return External(name, owner=External("", [owner]))
        if isinstance(owner, Instance) and name in ("register", "registry", "urls"):
            owner = self._as_library_router(owner)
        value = super().attribute(owner, name)
        return [value] if name == "urls" and isinstance(owner, External) and is_router(owner) else value

    def _as_library_router(self, instance: Instance) -> Value:
        for base in filter(is_router, self.objects.library_bases(instance.of)):
            made = External(base.name, [], instance.fields, instance.of.file, instance.of.type.line)
            return self._library_routers.setdefault(instance, made)
        return instance
