"""Answering a `find` query: the things of a kind, filtered, related and ranked."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import get_args

from archmate.analysis.queries import caveats, libraries, listings
from archmate.analysis.queries.answer import Answer, Caveat, Item, UnknownNameError, YesNo
from archmate.analysis.queries.blind_spots import why_unseen
from archmate.analysis.queries.descriptions import endpoints_described, is_a_description
from archmate.analysis.queries.items import item_of
from archmate.analysis.queries.query import MAY_WRITE, Level, Query, check_query, fits, paths_like
from archmate.analysis.queries.relations import Link, Links, Relations, edge_kinds, is_inverse
from archmate.analysis.queries.roles import files_of_role
from archmate.analysis.queries.subjects import Subject, is_server, messaging, subjects_named, with_its_driver
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue, Thing
from archmate.analysis.queries.wording import ANYTHING, ROLE_NAMES, headline, namesakes
from archmate.graph.codebase import Codebase
from archmate.graph.columns import NODE, NONE, TEST
from archmate.phrase import Phrase, listed

_RANKED = 10
_AND = "; "
_ACROSS_LANGUAGES = ("service", "endpoint", "request", "job", "consumer", "topic", "entity", "table", "library")
_NOT_EXAMINED = Phrase("That cannot be told: no {} was recognised here.", "无法判断：没有识别出任何{}。")
_NO_ACCESS = Phrase(
    "That cannot be told: the access of some endpoints could not be worked out.",
    "无法判断：部分接口是否需要认证未能确定。",
)
_UNREAD_ACCESS = Phrase(
    "That cannot be told: none was found, but some of the code that bears on it could not be followed.",
    "无法判断：没有找到，但部分相关代码未能解析。",
)
_BY_PATH = Phrase(
    "An endpoint counts as tested wherever test code spells its path, so more of them may have no test.",
    "只要测试代码中出现了接口的路径，就算作有测试，因此实际没有测试的接口可能更多。",
)
_UNUSED_LIBRARIES = Phrase(
    "That cannot be told: a library may be used with no import, or be imported under another name.",
    "无法判断：库可能不经导入就被使用，也可能以别的名称被导入。",
)
_BY_NAME = Phrase(
    "Code outside this repository, or code that builds a name at run time, may still use these.",
    "仓库之外的代码，或在运行时拼接名称的代码，仍可能使用它们。",
)


def find(codebase: Codebase, query: Query) -> Answer:
    check_query(query)
    catalogue = Catalogue(codebase)
    if query.kind == "type" and query.role and _is_written_without_types(catalogue, query.role):
        query = query._replace(kind="file")
    elif query.kind == "file" and query.role == "test" and (query.target or "").startswith("function:"):
        query = query._replace(kind="function")  # which tests call a function is known test by test
    elif (
        query.kind == "type"
        and query.relation == "uses"
        and (query.role or (query.target or "").startswith("library:"))
    ):
        query = query._replace(kind="symbol")  # an import and a role belong to a file, which may declare several things
    answer = _Search(catalogue, query).answer()
    if not answer.total and query.relation == "calls" and (query.target or "").startswith("type:") and not query.negate:
        # Its methods may all be inherited from a library.
        kind, is_a_list = "symbol" if query.kind == "function" else query.kind, query.answer == "list"
        users = _Search(catalogue, query._replace(kind=kind, relation="uses")).answer() if is_a_list else answer
        return users if users.total else answer
    return answer


def _is_written_without_types(catalogue: Catalogue, role: str) -> bool:
    """As controllers are that are files of functions."""
    nodes = catalogue.nodes_in(files_of_role(catalogue.codebase, role))
    return bool(nodes) and all(catalogue.graph.kinds[number] != NODE["type"] for number in nodes)


def _each_once(items: list[Item]) -> list[Item]:
    """What stands so to several namesakes, such as a method and its interface's, is still one thing."""
    found: dict[tuple[str, str, int], Item] = {}
    for item in items:
        first = found.setdefault(key := (item.name, item.file, item.line), item)
        found[key] = first if first is item else first._replace(of=f"{first.of}{_AND}{item.of}")
    return list(found.values())


class _Search:
    def __init__(self, catalogue: Catalogue, query: Query) -> None:
        self._catalogue, self._graph, self._query = catalogue, catalogue.graph, query
        preferred = ("entity", "type", "table") if query.kind == "field" else FOLDER_KINDS
        self._places = subjects_named(catalogue, query.within, preferred) if query.within else []
        if "topic" in (query.kind, (query.target or "").partition(":")[0]) or query.kind == "consumer":
            self._places = [place for place in self._places if not is_server(place)]  # it only names the broker
        self._inside = frozenset().union(*(place.nodes for place in self._places))
        self._gaps: list[Caveat] = []
        self._subjects: list[Subject] = []
        self._unknown_access = self._is_related = False
        self._outranked = 0
        """How many things were measured and got no item."""

    def answer(self) -> Answer:
        query, codebase = self._query, self._catalogue.codebase
        if query.kind == "library" and query.without:
            return Answer(_UNUSED_LIBRARIES, None, [], 0, [], answered=False)
        if query.relation:
            self._subjects = self._targets()
        for role in (query.role, (query.target or "").partition("role:")[2]):
            if role and role not in ("test", "generated") and not files_of_role(codebase, role):
                return Answer(_NOT_EXAMINED.fill(ROLE_NAMES[role]), None, [], 0, [], answered=False)
        items = _each_once(self._items()) if len(self._subjects) > 1 else self._items()
        if not items and self._unknown_access:
            return Answer(_NO_ACCESS, None, [], 0, self._gaps, answered=False)
        if not items and (reason := why_unseen(self._catalogue, query, self._subjects)):
            return Answer(reason, None, [], 0, list(dict.fromkeys(self._gaps)), answered=False)
        if not items and self._gaps and self._rests_on_frameworks():
            return Answer(_UNREAD_ACCESS, None, [], 0, list(dict.fromkeys(self._gaps)), answered=False)
        if query.negate and self._gaps and not self._is_related and self._rests_on_frameworks():
            return Answer(_UNREAD_ACCESS, None, [], 0, list(dict.fromkeys(self._gaps)), answered=False)
        total, folder = len(items) + self._outranked, self._places[0].file if len(self._places) == 1 else ""
        items = items[: query.top or (_RANKED if query.rank else None)]
        if query.kind != "language":
            is_open = not query.relation and (not total or query.kind != "cycle")
            self._gaps += caveats.of_reading(
                codebase, other_languages=query.kind in _ACROSS_LANGUAGES or is_open, folder=folder
            )
        target = listed(dict.fromkeys(subject.name for subject in self._subjects))
        within = listed(dict.fromkeys(place.name for place in self._places))
        said = headline(query, target, within, items, total, is_sure=not self._gaps)
        answering = _AND.join(item.of for item in items).split(_AND)
        subjects = [subject for subject in self._subjects if subject.title in answering] or self._subjects
        if len(several := subjects if len(subjects) > 1 else self._places) > 1:
            places = [subject.file or subject.name for subject in several]
            sizes = Counter(item.file for item in items)
            if query.answer == "count" and several is self._places and sum(sizes[file] for file in places) == total:
                places = [Phrase("{1:,} in {0}", "{0} 中 {1:,} 个").fill(file, sizes[file]) for file in places]
            said = namesakes(said, places)
        yes_no: YesNo | None = None if query.answer != "yes-no" else "yes" if total else "no"
        return Answer(said, yes_no, items, total, list(dict.fromkeys(self._gaps)))

    def _rests_on_frameworks(self) -> bool:
        kinds = {self._query.kind, *(subject.kind for subject in self._subjects)}
        return (bool(self._subjects) or bool(self._query.path)) and not kinds.isdisjoint(
            ("table", "topic", "endpoint", "job")
        )

    def _targets(self) -> list[Subject]:
        query = self._query
        if not query.target:
            return [Subject(ANYTHING, "*", frozenset(range(len(self._graph.kinds))))]
        preferred = {
            "reads": ("table", "entity"),
            "writes": ("table", "entity"),
            "publishes": ("topic",),
            "consumes": ("topic",),
            "implements": ("function",) if query.kind == "function" else ("type",),
            "maps": ("table",) if query.kind != "table" else ("entity",),
            "related-to": ("entity", "table") if query.kind in ("entity", "table") else (),
            **dict.fromkeys(("points-to", "pointed-to-by"), ("entity", "table")),
        }.get(query.relation or "", {"service": ("service", "module"), "module": FOLDER_KINDS}.get(query.kind, ()))
        if query.kind == "service" and query.target == "topic:*":
            return [messaging(self._catalogue)]
        try:
            subjects = subjects_named(self._catalogue, query.target, preferred)
        except UnknownNameError:
            if query.relation == "implements" and listings.heirs(self._catalogue, query.target):
                return [Subject(query.target, "library", frozenset())]
            raise
        is_a_method = query.kind == "type" and all(subject.kind == "function" for subject in subjects)
        if query.relation == "implements" and is_a_method and listings.heirs(self._catalogue, query.target):
            return [Subject(query.target, "library", frozenset())]
        if query.relation in ("publishes", "consumes") and all(map(is_server, subjects)) and query.kind != "service":
            return [messaging(self._catalogue)]
        return subjects if query.kind == "service" else [with_its_driver(self._catalogue, s) for s in subjects]

    def _items(self) -> list[Item]:
        query, catalogue = self._query, self._catalogue
        folder = self._places[0].file if self._places else ""
        if query.kind == "language":
            return libraries.language_items(catalogue.codebase, query.name, folder)
        if query.kind == "field":
            return [item for item in listings.fields(catalogue, self._places) if fits(query.name, item.name)]
        if query.kind == "request":
            items, self._gaps = listings.requests(catalogue, query, self._inside if self._places else None)
            return [item for item in items if fits(query.path or query.name, item.name)]
        if query.kind == "cycle":
            return self._cycles()
        inside = self._inside if self._places else None
        hidden_by = caveats.GAPS_OF_KIND.get(query.kind, ()) if not query.relation or query.kind == "endpoint" else ()
        self._gaps += caveats.of_kinds(catalogue, hidden_by, inside)
        found = [match for subject in self._subjects for match in self._matches(subject)]
        found += [] if self._subjects else self._matches(None)
        if query.rank:
            from archmate.analysis.queries.measures import measure

            amount_of, gaps = measure(catalogue, query.rank, query.kind)
            self._gaps += gaps
            measured = ((*amount_of(match[0]), match) for match in found)
            ranked = sorted((row for row in measured if row[0]), key=lambda row: -row[0])
            self._outranked = len(ranked) - len(shown := ranked[: query.top or _RANKED])
            return [self._item(*match)._replace(detail=words(amount)) for amount, words, match in shown]
        items = [self._item(*match) for match in found]
        if query == Query("type", "implemented-by", query.target, query.transitive, answer=query.answer):
            types = (subject for subject in self._subjects if subject.kind == "type")
            items += [item for subject in types for item in listings.parents_in_libraries(catalogue, subject)]
        return items

    def _item(self, thing: Thing, links: Sequence[Link], of: str) -> Item:
        return item_of(self._catalogue, thing, links)._replace(of=of)

    def _matches(self, subject: Subject | None) -> list[tuple[Thing, Sequence[Link], str]]:
        query, catalogue = self._query, self._catalogue
        links = self._links(subject) if subject else {}
        self._is_related |= bool(links)
        if subject and not query.negate:
            things = list(links)
        else:
            apart = subject.nodes if subject and subject.kind not in ("*", "role") else frozenset()
            things = [thing for thing in catalogue.things(query.kind) if thing not in links]
            things = [thing for thing in things if thing.number not in apart]
        of = subject.title if subject and len(self._subjects) > 1 else ""
        return [(thing, links.get(thing, ()), of) for thing in self._filtered(things)]

    def _links(self, subject: Subject) -> Links:
        query, catalogue = self._query, self._catalogue
        relation, tests = query.relation or "", query.tests or query.role == "test" or query.target == "role:test"
        is_compiled = query.kind in ("module", "package") and subject.kind in FOLDER_KINDS
        relations = Relations(catalogue, query.kind, transitive=query.transitive, tests=tests, remote=not is_compiled)
        if query.role == "test":
            subject = subject._replace(nodes=frozenset(n for n in subject.nodes if self._graph.roles[n] != TEST))
        if relation == "implements" and subject.kind == "library":
            return relations.lifted(listings.heirs(catalogue, query.target or ""), subject)
        links = relations.to(relation, subject)
        if query.role == "test" and query.kind == "file":
            from archmate.analysis.queries.untested import tests_naming

            links = tests_naming(catalogue, subject) | links
        kinds = edge_kinds(relation)
        self._gaps += caveats.of_relation(relations, kinds, subject, links, is_inverse(relation))
        if query.kind == "service" and is_server(subject) and not is_inverse(relation):
            links, doubted = listings.without_shared_guesses(catalogue, links, subject)
            self._gaps += doubted
        if query.kind == subject.kind == "service" and relation in ("calls", "called-by"):
            links = listings.without_idle_links(catalogue, links, subject, is_inverse(relation))
            if not links and relation == "called-by" and query.answer == "list":
                used = relations.to("used-by", subject)  # it may still talk to a database or a broker
                links = {thing: found for thing, found in used.items() if not catalogue.own_files(thing)}
        if relation == "owned-by":
            links, shared = listings.without_shared(catalogue, links, subject)
            self._gaps += shared
        return links

    def _filtered(self, things: list[Thing]) -> list[Thing]:
        query, catalogue, graph = self._query, self._catalogue, self._graph
        if query.kind != "library":
            roles = {"test": ("test",), "generated": ("generated",)}.get(query.role or "", ("production", "generated"))
            roles = roles[:1] if query.rank or query.without else roles
            things = [thing for thing in things if query.tests or catalogue.role(thing) in roles]
        if query.role and query.role not in ("test", "generated"):
            paths = set(files_of_role(catalogue.codebase, query.role))
            things = [thing for thing in things if not paths.isdisjoint(catalogue.own_files(thing))]
        if query.outside:
            excluded = {
                number for place in subjects_named(catalogue, query.outside, FOLDER_KINDS) for number in place.nodes
            }
            things = [thing for thing in things if not excluded.issuperset(catalogue.own_nodes(thing))]
        if query.among:
            things = [thing for thing in things if thing.name in query.among]
        if self._places:
            things = list(filter(self._within(), things))
        if query.kind == "library" and query.name:
            named = libraries.libraries_named(graph, query.name, [thing.number for thing in things])
            things = list(map(catalogue.thing, libraries.with_stated_versions(graph, named)))
        elif query.kind == "endpoint" and query.name and is_a_description(query.name):
            described = endpoints_described(catalogue, query.name, graph.of_kind("endpoint"))
            things = [thing for thing in things if thing.number in described]
        elif query.name:
            things = [thing for thing in things if fits(query.name, thing.name, thing.name.rpartition(".")[2])]
        if (query.kind, query.tag) == ("table", "shared"):
            things = listings.shared_tables(catalogue, things)
        elif query.tag:
            things = [thing for thing in things if query.tag.lower().lstrip("@") in self._tags(thing)]
        if query.kind == "endpoint":
            things = self._endpoints(things)
        if query.kind == "entity" and not (query.relation or query.tag):
            things = [thing for thing in things if graph.details[thing.number]["kind"] == "entity"] or things
        if query.kind == "module" and not query.relation:  # a build's root that only lists the others is none of them
            things = [thing for thing in things if "/" in thing.file or self._has_code(thing)]
        if query.kind == "function":
            things = [thing for thing in things if query.relation or "generated" not in graph.tags(thing.number)]
        return self._lacking(things) if query.without else things

    def _is_served_here(self, endpoint: Thing) -> bool:
        """A service also has the endpoints of the modules that it is built with."""
        details = self._graph.details
        application = details[endpoint.number]["application"]
        return any(
            service.number in self._inside
            and (not application or application in (service.name, *details[service.number]["aliases"]))
            for service in self._catalogue.services_at(endpoint.file)
        )

    def _within(self) -> Callable[[Thing], bool]:
        catalogue, inside, kind = self._catalogue, self._inside, self._query.kind
        if kind in ("library", "table", "topic"):
            relations, files = (
                Relations(catalogue, kind),
                {place.file for place in self._places if place.kind == "file"},
            )
            used = {thing for place in self._places for thing in relations.to("used-by", place)}
            return lambda thing: (
                thing in used or thing.file in files or not inside.isdisjoint(catalogue.linked(thing.number, "maps"))
            )
        if kind == "module":
            return lambda thing: thing.number in inside or inside.issuperset(catalogue.own_nodes(thing))
        if kind in ("endpoint", "job") and any(place.kind in ("type", "function") for place in self._places):
            return lambda thing: not inside.isdisjoint([thing.number, *catalogue.linked(thing.number, "handles")])
        if kind == "endpoint":
            return lambda thing: thing.number in inside or self._is_served_here(thing)
        named = {(place.file, place.line) for place in self._places if place.kind == kind == "type"}
        return lambda thing: thing.number in inside and (thing.file, thing.line) not in named

    def _tags(self, thing: Thing) -> set[str]:
        if thing.kind in FOLDER_KINDS and thing.kind != "service":
            return {self._catalogue.codebase.files[path].language for path in self._catalogue.own_files(thing)}
        details = self._graph.details.get(thing.number, {})
        sorts = [details.get(key) or "" for key in ("kind", "product", "broker", "ecosystem", "persistence")]
        sorts += ["own"] if thing.kind == "service" and details.get("path") else []
        sorts += ["writing"] if thing.kind == "endpoint" and details["method"] in MAY_WRITE else []
        marked = [thing.number, *self._catalogue.linked(thing.number, "handles")]
        sorts += ["background"] if thing.kind == "job" and details.get("kind") != "listener" else []
        if thing.kind == "service":
            languages = Counter(
                self._catalogue.codebase.files[path].language for path in self._catalogue.own_files(thing)
            )
            sorts += [language for language, _ in languages.most_common(1)]
        if thing.kind in ("file", "type", "function") and thing.file in self._catalogue.codebase.files:
            sorts.append(self._catalogue.codebase.files[thing.file].language)
        if thing.kind == "type":  # an annotation on a method is in its class too
            members = self._graph.inside(thing.number)
            sorts += [tag for number in members for tag in self._graph.tags(number) if tag.startswith("@")]
        return {tag.lower().lstrip("@") for number in marked for tag in (*self._graph.tags(number), *sorts)}

    def _endpoints(self, things: list[Thing]) -> list[Thing]:
        query, details = self._query, self._graph.details
        paths = paths_like(query.path, {details[thing.number]["path"] for thing in things})
        things = [thing for thing in things if details[thing.number]["path"] in paths]
        things = [thing for thing in things if query.method in (None, details[thing.number]["method"])]
        access = {thing: details[thing.number].get("access", "unknown") for thing in things}
        if query.access in ("open", "protected") and (unknown := [t for t in things if access[t] == "unknown"]):
            self._gaps.append(caveats.of_access(unknown))
            self._unknown_access = True
        if query.access in ("open", "protected"):
            from archmate.analysis.gateways import unjudged_gateways

            files = [thing.file for thing in things if access[thing] == "open"]
            self._gaps += unjudged_gateways(self._catalogue.codebase, files)
        return [thing for thing in things if query.access in (None, access[thing])]

    def _lacking(self, things: list[Thing]) -> list[Thing]:
        query, catalogue = self._query, self._catalogue
        if query.without == "tests":
            from archmate.analysis.queries.untested import has_tests

            self._gaps += [Caveat(_BY_PATH)] if query.kind == "endpoint" else []
            is_tested = has_tests(catalogue, query.kind, transitive=query.transitive)
            return [thing for thing in things if self._has_code(thing) and not is_tested(thing)]
        self._gaps.append(Caveat(_BY_NAME))
        if query.kind in ("symbol", "type", "function", "file", "package"):
            from archmate.analysis.queries.unreached import unreached_among

            return unreached_among(catalogue, things)
        anything = Subject(ANYTHING, "*", frozenset(range(len(self._graph.kinds))))
        self._gaps += caveats.of_kinds(catalogue, ("request",) if query.kind in ("endpoint", "service") else ())
        used = Relations(catalogue, query.kind).to("used-by", anything)
        return [thing for thing in things if thing not in used and self._has_code(thing)]

    def _has_code(self, thing: Thing) -> bool:
        return thing.kind not in FOLDER_KINDS or bool(self._catalogue.own_files(thing))

    def _cycles(self) -> list[Item]:
        from archmate.analysis.queries.cycles import cycles

        query, graph = self._query, self._graph
        paths = {graph.file(number) for number in self._inside if graph.kinds[number] == NODE["file"]}
        is_symbol = any(place.kind in ("type", "function", "file") for place in self._places)
        through = {place.file for place in self._places} if is_symbol else None
        files = self._catalogue.codebase.files
        paths = paths if self._places and not is_symbol else set(files)
        keep = {path for path in paths if query.tag in (None, files[path].language)}.__contains__
        levels = [query.level] if query.level else ["file"] if is_symbol else get_args(Level)
        if not query.level and any(module.number == NONE for module in self._catalogue.things("module")):
            levels = [level for level in levels if level != "module"]  # they are folders, as packages are
        self._gaps += caveats.of_kinds(self._catalogue, ("request",) if query.level == "service" else ())
        return [
            item
            for level in levels
            if query.level or level != "service" or not self._places
            for item in cycles(self._catalogue, level, keep, through)  # type: ignore[arg-type]
        ]
