"""What a framework does to answer a request: its hooks, its generic views and its templates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from archmate.extractors.linking import Linking
from archmate.extractors.parts import Node, file_of
from archmate.extractors.storage.access.effects import Effect, saved_form
from archmate.extractors.storage.access.records import NAMED, USER, Access, Subject, span_id
from archmate.extractors.storage.edges import Edges
from archmate.extractors.storage.queries import Placed, Queries
from archmate.extractors.storage.relations import shared
from archmate.extractors.storage.templates import Templates

_CALLED_BY_DJANGO = re.compile(r"__call__|process_(?:request|view|response)|authenticate\w*|has_\w*permission")
_SIGNS_IN = re.compile(r"\b(?:(LoginView|PasswordChangeView)|TokenObtain\w+View|ObtainAuthToken|obtain_auth_token)\b")
"""Libraries' views that read the user. Those in the group write it too."""
_SUFFIXES = {"List": "list", "Detail": "detail", "Create": "form", "Update": "form", "Delete": "confirm_delete"}
"""Of the default template of each generic view."""
_VIEW_VARIABLES = ("object", "object_list", "page_obj")


class Requests:
    def __init__(self, linking: Linking, queries: Queries, edges: Edges) -> None:
        self._linking, self._queries, self._edges = linking, queries, edges
        self._facts, self._templates = queries.facts, Templates(linking)
        self._project_of = queries.model.projects.of
        self._optional: dict[str, list[Node]] = defaultdict(list)
        """By project, the middleware that turns itself off unless a deployment wants it."""
        self._hooks: dict[tuple[str, str], list[Effect]] = defaultdict(list)
        """By project and trigger."""
        for file, hook in self._facts["hook"]:
            self._hooks[self._project_of(file), hook.verb] += () if hook.subjects else self._code_of(hook, file)
        self._views = {view.function: view for _, view in self._facts["view"]}
        self._named_views: dict[str, list[Access]] = defaultdict(list)
        for id, view in self._views.items():
            self._named_views[id.rpartition("#")[2]].append(view)
        self._context: dict[str, dict[str, tuple[Subject, ...]]] = defaultdict(dict)
        for _, given in self._facts["context"]:
            self._context[given.function][given.verb] = given.subjects
        self._factories: dict[str, list[str]] = defaultdict(list)
        """The generic functions that each endpoint runs."""
        self._view_templates = {own.function: own.verb for _, own in self._facts["render"]}

    def link(self) -> None:
        for file, access in self._facts["runs"]:
            self._edges.add(access.function, file, access.line, self._run(access.verb, file))
        for file, access in self._facts["render"]:
            if not access.verb and self._queries.schema.stored:
                self._edges.add_gap(access.function, file, access.line, "the name of the template is computed")
            elif self._has_jpa and self._templates.is_unread(access.verb):
                self._edges.add_gap(access.function, file, access.line, "what its template loads is not read")
            if not access.function.startswith("type:"):
                shown = self._render(access.verb, file, self._context[access.function])
                self._edges.add(access.function, file, access.line, shown)
        part = self._linking.part("endpoints")
        handlers = {edge.source: edge.target for edge in part.edges if edge.kind == "handles"}
        factories = {call.verb for _, call in self._queries.bound}
        made = (edge for edge in part.edges if edge.target in factories and edge.kind != "references")
        for edge in made if factories else ():
            self._factories[edge.source].append(edge.target)
        for endpoint in part.nodes:
            if library := self._only_unread.get(self._project_of(endpoint.file)):
                self._edges.add_gap(endpoint.id, *library)
            effects = self._effects(endpoint, endpoint.details or {}, handlers.get(endpoint.id, ""))
            self._edges.add(endpoint.id, endpoint.file, endpoint.line, effects)

    def _effects(self, endpoint: Node, details: Any, handler: str) -> Iterator[Effect]:
        spans = details.get("spans", ())
        yield from (Effect(span_id(*span), False) for span in spans)
        if not (handler or "span" in details or _SIGNS_IN.search(details["handler"])) and self._edges.tables:
            self._edges.add_gap(endpoint.id, endpoint.file, endpoint.line, "the code of its handler was not found")
        if self._queries.bound:
            yield from self._made_for_model(endpoint, details["handler"], spans)
        if not (self._hooks or self._views or self._has_django):
            return
        yield from self._run("request", endpoint.file)
        for node in self._optional.get(self._project_of(endpoint.file), ()):
            self._edges.add_gap(endpoint.id, node.file, node.line, f"the deployment decides whether {node.name} runs")
        yield from self._passport(endpoint, details["authentication"])
        if self._has_django and details["access"] == "protected":
            yield from self._queries.effects(Access("", 0, "field", "", (USER,)), endpoint.file) or ()
        named = self._named_views.get(details["handler"].partition(".")[0], ())
        near = (file_of(handler) or endpoint.file).split("/")
        view = max(named, key=lambda view: shared(file_of(view.function).split("/"), near), default=None)
        if details["method"] != "GET" and (signs_in := _SIGNS_IN.search(view.verb if view else details["handler"])):
            verb = "save" if signs_in[1] else "get"
            yield from self._queries.effects(Access("", 0, "on", verb, (USER,)), endpoint.file) or ()
        if view:
            yield from self._run(view.function, file_of(view.function))
            for method in (handler, *self._view_hooks.get(endpoint.id, ())):
                yield from self._queries.on_receiver(method, view.subjects)
            yield from self._run("api_view", endpoint.file) if "rest_framework" in view.verb else ()
            yield from self._generic_view(view, details["method"]) if handler in self._views else ()

    def _generic_view(self, view: Access, method: str) -> Iterator[Effect]:
        """It reads its model, and writes it for a method that changes something."""
        file, schema, is_rest = file_of(view.function), self._queries.schema, "rest_framework" in view.verb
        verbs = ["all"] if re.search("List|Detail|Update|Delete|Retrieve|Destroy|Model|Filter", view.verb) else []
        if method == "DELETE" or (method == "POST" and "DeleteView" in view.verb):
            verbs = ["delete"]
        elif method not in ("GET", "HEAD") and re.search("Create|Update|ModelViewSet", view.verb):
            verbs = ["create" if method == "POST" and (is_rest or "Create" in view.verb) else "save"]
        for verb in verbs:
            yield from self._queries.effects(view._replace(role="on", verb=verb), file) or ()
            own = tuple(subject._replace(path=(verb,)) for subject in view.subjects)
            yield from self._queries.effects(Access("", 0, "field", "called", own), file) or ()
        for form in filter(None, map(schema.forms.get, view.subjects[0].classes if view.subjects else ())):
            form = form._replace(subjects=view.subjects)
            if verbs in (["create"], ["save"]):
                yield from saved_form(schema, form)
            elif not is_rest:
                yield from self._queries.effects(form._replace(role="copy", verb="choices"), file) or ()
        if not is_rest and (method == "GET" or not verbs):
            yield from self._view_template(view, file)

    def _view_template(self, view: Access, file: str) -> Iterator[Effect]:
        name, context = self._view_templates.get(view.function), dict.fromkeys(_VIEW_VARIABLES, view.subjects)
        if found := next(filter(None, (self._queries.schema.find(own, file) for own in view.subjects)), None):
            model = found.entity.name.lower()
            suffix = next((suffix for kind, suffix in _SUFFIXES.items() if f"{kind}View" in view.verb), "")
            name = name or f"{found.entity.options.get('app')}/{model}_{suffix}.html"
            context |= dict.fromkeys((model, f"{model}_list"), view.subjects)
        context |= self._context[view.function] | self._context[f"function{view.function[4:]}.get_context_data"]
        yield from self._render(name, file, context) if name else ()

    def _render(self, name: str, file: str, context: dict[str, tuple[Subject, ...]]) -> Iterator[Effect]:
        yield from self._run("render", file)
        yield from self._run("user", file)  # Flask-Login gives every template the user
        if not (shown := self._templates.shown(name, file)):
            return
        yield from (effect for used in shown.names for effect in self._run(f"tag {used}", file))
        for root, *path in dict.fromkeys(chain[:end] for chain in shown.chains for end in range(2, len(chain) + 1)):
            given = context.get(root) or [USER if root == "user" and self._has_django else Subject(path=(root,))]
            subjects = tuple(subject._replace(path=(*subject.path, *path), kind="value") for subject in given)
            yield from self._queries.effects(Access("", 0, "field", "shown", subjects), file) or ()

    def _run(self, trigger: str, file: str) -> list[Effect]:
        if trigger.startswith(("function:", "type:", "span:")):
            return [Effect(trigger, False)]
        return self._hooks.get((self._project_of(file), trigger), [])

    def _passport(self, endpoint: Node, guards: list[str]) -> Iterator[Effect]:
        """A guard is a class that extends Nest's, or else the call that stands nearest to the route."""
        for guard in guards:
            own = [placed for placed in self._strategy_uses if placed[1].function.endswith(f"#{guard}")]
            if not own and re.search(r"passport|AuthGuard|authenticate", guard):
                own = self._strategy_uses
            if nearest := _nearest(own, endpoint):
                is_elsewhere = own is self._strategy_uses and nearest[0] != endpoint.file
                yield from (
                    hook._replace(is_guessed=is_elsewhere) for hook in self._run(nearest[1].verb, endpoint.file)
                )

    def _made_for_model(self, endpoint: Node, handler: str, spans: list[tuple[str, int, int]]) -> Iterator[Effect]:
        """Its handler or middleware comes from a function that is given a model, as in `get("/", listOf(Order))`."""
        around = (self._linking.code.enclosing(file, first) for file, first, _ in spans)
        for factory in dict.fromkeys((*around, *self._factories[endpoint.id])):
            calls = [placed for placed in self._queries.bound if placed[1].verb == factory]
            named = [placed for placed in calls if (handler.rpartition(".")[2],) in placed[1].includes]
            if nearest := _nearest(named or [placed for placed in calls if placed[0] == endpoint.file], endpoint):
                yield from self._queries.bound[nearest]
            elif calls:
                self._edges.add_gap(endpoint.id, endpoint.file, endpoint.line, "its handler's model is not known")

    def _code_of(self, hook: Access, file: str) -> Iterator[Effect]:
        """Settings name a function or a class by its dotted path."""
        if not hook.function.startswith(NAMED):
            yield Effect(hook.function, False)
            return
        module, _, name = hook.function.removeprefix(NAMED).replace(".", "/").rpartition("/")
        for path in (path for path in self._linking.code.declaring(name) if f"/{module}" in f"/{path}"):
            own = [node for node in self._linking.code.part(path).nodes if node.qualified.partition(".")[0] == name]
            lines = (self._linking.sources.repository.read(path) or "").split("\n")
            if any("MiddlewareNotUsed" in line for node in own[:1] for line in lines[node.line : node.end_line]):
                self._optional[self._project_of(file)].append(own[0])
                continue
            for node in own:
                if node.name == name or _CALLED_BY_DJANGO.fullmatch(node.name):
                    yield Effect(node.id, False)

    @cached_property
    def _view_hooks(self) -> dict[str, list[str]]:
        """The methods that Django calls for each endpoint."""
        found = defaultdict(list)
        for edge in self._linking.part("callbacks").edges:
            found[edge.source].append(edge.target)
        return found

    @cached_property
    def _only_unread(self) -> dict[str, tuple[str, int, str]]:
        """The gap of each project that has no other storage. Generated code may stand between it and a query."""
        read = {
            self._project_of(edge.file)
            for own in self._edges.by_source.values()
            for edge in own
            if edge.target in self._edges.tables
        }
        return {
            self._project_of(path): (path, line, f"queries of {library} are not read")
            for path, libraries in self._queries.model.unread.items()
            for library, line in libraries.items()
            if self._project_of(path) not in read
        }

    @cached_property
    def _has_jpa(self) -> bool:
        return any(entity.persistence == "JPA" for entity in self._queries.schema.stored.values())

    @cached_property
    def _has_django(self) -> bool:
        return any(entity.persistence == "Django" for entity in self._queries.schema.stored.values())

    @cached_property
    def _strategy_uses(self) -> list[Placed]:
        return [placed for placed in self._facts["runs"] if placed[1].verb.startswith("passport ")]


def _nearest(places: list[Placed], endpoint: Node) -> Placed | None:
    def distance(placed: Placed) -> tuple[int, int]:
        return -shared(placed[0].split("/"), endpoint.file.split("/")), abs(placed[1].line - endpoint.line)

    return min(places, key=distance, default=None)
