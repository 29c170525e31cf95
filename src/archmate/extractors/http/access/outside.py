"""What code that cannot be read, such as a library's, is taken to do with an anonymous request."""

import re
from dataclasses import replace

from archmate.extractors.http.access import names, operations
from archmate.extractors.http.access.libraries import is_harmless, library_access, refuses
from archmate.extractors.http.access.simulation import Simulation
from archmate.extractors.http.access.state import (
    ABSENT,
    FAILURE,
    INPUT,
    NEXT,
    OBJECT,
    REQUEST,
    UNKNOWN,
    Datum,
    ExitError,
    Frame,
    Given,
    Lambda,
    Symbolic,
    among,
    is_plain,
    is_unknown,
)
from archmate.extractors.http.endpoint import Access
from archmate.extractors.http.values import (
    Class,
    Closure,
    External,
    FrameworkObject,
    Instance,
    Member,
    Unknown,
    flat,
    layers,
)
from archmate.languages.registry import traits_at
from archmate.syntax.flow import Flow

_GOES_ON = ("ServeHTTP", "doFilter", "filter", "handle", "proceed", "call", "apply", "Next", "dispatch")
_HALTS = {"abort": r"[aA]bort\w*", "reply": r"send|redirect|unauthorized|forbidden|respond\w*"}
_ADDS = ("append", "push", "add", "extend", "addAll", "insert", "unshift")
_SEARCHES = ("some", "any", "anyMatch", "find", "ContainsFunc")
_is_transparent = names.saying(r"wraps?|wrapper|handler func|async|catch|middleware func|method decorator|fp")
_is_whole_request = names.saying(r"req|request|res|response|reply|ctx|context|exchange|scope|environ|^[cqrs]$")
_is_accessor = names.saying(r"^(get|is|has|read|to|extract)|wrapper$")
_is_later = names.saying(r"^(on|once|add listener|add event listener|set interval|finally|subscribe|go|submit)$")


class AnonymousRequest(Simulation):
    def outside(self, callee: Datum, flow: Flow, owner: Datum, given: Given, frame: Frame) -> Datum:
        written, values = flow.parts[0], given.all
        name, qualified = written.text, callee.name if isinstance(callee, External) else written.dotted or written.text
        if name == "doFilter" or (
            name in _GOES_ON
            and (owner is NEXT or (owner, name) == (REQUEST, "Next") or (callee, name) == (None, "dispatch"))
        ):
            raise ExitError("passed")
        if response := re.search(r"\b(?:Next)?Response(?:\.(\w+))?$", qualified) if self.style == "result" else None:
            return NEXT if response[1] in ("next", "rewrite") else OBJECT
        if name == "as_view" and self.style == "handler":  # it hands over to a view with guards of its own
            self.blame()
            raise ExitError("threw")
        if name in ("bind", "ServeHTTP") and self.is_callable(owner):
            return owner if name == "bind" else self.invoke(owner, values)
        if asked := _mark_asked(flow, values):
            return self.mark(asked)
        if isinstance(owner, dict) and "*" in owner:  # an annotation's attribute
            return owner.get(name, UNKNOWN)
        if isinstance(callee, list | bool | str) and isinstance(owner, Instance) and not values:  # a setting's getter
            return callee
        if name == "get_permissions" and callee is None:
            return frame.names.get("self.permission_classes", UNKNOWN)
        if isinstance(owner, Instance) and name in ("canActivate", "has_permission", "__call__"):
            return self.as_inherited(owner)
        if (owner, name) == (REQUEST, "IsAborted"):
            return self.trace.halted
        if re.fullmatch(_HALTS.get(self.style, ""), name or " ") and owner is REQUEST:
            self.trace = self.trace._replace(halted=True)
        if (
            ("abort" in (name, qualified) and owner is not REQUEST)
            or name == "panic"
            or (owner, name) in ((REQUEST, "throw"), (NEXT, ""))
        ):
            raise ExitError("threw", OBJECT)
        if name == "assert" and values and not self.holds(values[0]):
            raise ExitError("threw", OBJECT)
        is_made = name[:1].isupper() and traits_at(frame.scope.file).overloads
        is_applied = among(NEXT, values) and among(REQUEST, values) and not is_made
        if is_applied or (refuses(qualified) and re.search(r"(?i)verify(?!S)|\.check[LRP]", qualified)):
            return self.middleware(
                External(qualified, keywords=given.keywords), given.arguments, is_direct=not is_applied
            )
        if (inner := self._unread_wrapper(owner if callee is None else callee, written, values, frame)) is not None:
            return inner
        operands = [owner, *values] if owner is not None and not isinstance(owner, External) else values
        if not isinstance(callee, Class) and (known := self._builtin(name, owner, operands, frame)) is not None:
            return known
        result = self._result(callee, qualified, flow, owner, given, frame)
        callbacks = [value for value in values if isinstance(value, Lambda)]
        is_deferred = result is not ABSENT and not (_is_transparent(qualified) or _takes_a_callback(name, callbacks))
        if is_deferred and name != "authenticate" and any(map(_goes_on, callbacks)):
            self.obey("unknown" if self.code.asks_for_the_caller(frame.owner) else "open")
            raise ExitError("passed")
        if isinstance(result, External) and (_is_transparent(qualified) or not _takes_a_callback(name, callbacks)):
            return result
        if callbacks and not _is_later(name):
            return self._call_back(callbacks[0], name, result)
        throws = names.is_verification(name) and not (given.is_tested or traits_at(frame.scope.file).multiple_results)
        if throws and result is ABSENT and among(ABSENT, operands):
            self.blame()
            raise ExitError("threw", FAILURE)
        return result

    def _unread_wrapper(self, callee: Datum, written: Flow, values: list[Datum], frame: Frame) -> Datum:
        """A value that was not followed, such as an item of a list of middleware, may refuse when it is called.

        If it is put round what follows, this gives what follows.
        """
        if not (callee is UNKNOWN or isinstance(callee, Unknown)) or self.style == "handler":
            return None
        if among(REQUEST, values):
            table = self.evaluate(written.parts[0], frame) if written.kind == "index" else None
            is_item = table is UNKNOWN or isinstance(table, list | dict | Unknown)  # and not a generic function
            if is_item or (written.kind == "name" and frame.holder(written.text)):
                self.obey("unknown")
            return None
        inner = next(filter(self._encloses_handler, values), None)
        if inner is None or traits_at(frame.scope.file).overloads:  # there, what follows is an object to ask things of
            return None
        self.obey("unknown")
        return inner

    def _encloses_handler(self, value: Datum) -> bool:
        if not isinstance(value, Lambda):
            return not isinstance(value, FrameworkObject) and self._leads_on(value)
        known = {name: held for frame in reversed(value.frame.chain()) for name, held in frame.names.items()}
        used = [known.get(part.text) for part in value.flow.walk() if part.kind == "name"]
        return not among(REQUEST, list(known.values())) and any(held is NEXT or self.is_handler(held) for held in used)

    def _result(self, callee: Datum, qualified: str, flow: Flow, owner: Datum, given: Given, frame: Frame) -> Datum:
        name, values = flow.parts[0].text, given.all
        is_error = names.is_failure(name) or (isinstance(callee, External) and callee.name.startswith("errors.New"))
        if is_error and isinstance(callee, Class):
            self.note(self.code.status_of(callee))
        if is_error or (names.status_named(name) not in (0, 404) and not refuses(qualified)):
            return FAILURE if is_error and self.trace.asked else OBJECT
        if isinstance(callee, Class):
            return REQUEST if among(REQUEST, values) else OBJECT if values else self.engine.instance_of(callee)
        if owner is ABSENT or (among(ABSENT, values) and owner is not REQUEST):
            self._note_guess(isinstance(callee, Unknown) or (owner is ABSENT and among(REQUEST, values)))
            is_fallback = owner is ABSENT and name in ("orElse", "get", "getOrDefault") and values[name == "get" :]
            return values[-1] if is_fallback and values[-1] else self.member(ABSENT, name, frame)
        keys = [value if isinstance(value, str) else "" for value in values[:2]] + [
            part.text for part in flow.parts[1:3]
        ]
        is_read = not re.match(r"(?i)set|with|send|write|log|print|render|json|status", name)
        if owner is INPUT or owner is REQUEST:
            part = self.member(owner, name, frame) if name not in ("Get", "get") else owner
            if is_read and any(map(names.is_csrf, keys)):
                return UNKNOWN
            says = names.is_secret if part is INPUT else names.is_credential
            if is_read and part in (REQUEST, INPUT) and any(map(says, keys)):
                return self.credential(*keys)
            if name in ("Set", "set", "setAttribute", "Locals") and values[1:]:
                self.store(
                    values[0] if isinstance(values[0], str) and names.is_credential(values[0]) else flow.parts[1].text,
                    values[1],
                )
            return part if is_read else REQUEST
        if names.is_ambient_user(name) or names.is_ambient_user(qualified):
            return ABSENT
        if len(values) == 1 and names.is_off_switch(keys[0]):
            return False
        if not among(REQUEST, values):
            has_default = (
                name in ("of", "Set", "HashSet") and values and all(is_plain(v) or isinstance(v, list) for v in values)
            )
            if has_default:
                return values[0] if isinstance(values[0], list) else values
            is_library = isinstance(callee, External)
            return (
                External(qualified, given.arguments, given.keywords, line=1, owner=callee.owner)
                if is_library
                else UNKNOWN
            )
        is_asked = names.is_credential(qualified) or any(map(names.is_credential, keys))
        if is_read and is_asked and not (names.is_exemption(name) or names.is_making(name)):
            if names.is_verification(name) and not traits_at(frame.scope.file).multiple_results:
                self.obey("unknown")
            self._note_guess(isinstance(callee, Unknown))
            return ABSENT
        is_whole = any(part.kind == "name" and _is_whole_request(part.text) for part in flow.parts[1:])
        if is_read and is_whole and not _is_accessor(name) and self._may_refuse(callee, frame):
            self.obey("unknown")
        if isinstance(callee, Unknown | Member) and not (self.style == "handler" or self.trace.blamed):
            self.trace = self.trace._replace(delegated=True)
        return REQUEST if name in ("getattr", "create", "cast") or callee is not None else UNKNOWN

    def _note_guess(self, is_guess: bool) -> None:
        if is_guess:
            self.trace = self.trace._replace(guessed=True)

    def _may_refuse(self, callee: Datum, frame: Frame) -> bool:
        """An imported function that is handed the whole request can throw, where the language has exceptions."""
        if not isinstance(callee, External) or callee.owner or traits_at(frame.scope.file).multiple_results:
            return False
        imports = self.engine.codebase.files[frame.scope.file].imports
        return not is_harmless(callee.name) and any(callee.name.startswith(entry.module) for entry in imports)

    def _builtin(self, name: str, owner: Datum, operands: list[Datum], frame: Frame) -> Datum:
        match operands:
            case [list(items), *added] if owner is items and name in _ADDS:
                items += added if name in _ADDS[:3] else [UNKNOWN]
                return UNKNOWN
            case [dict(entries), *_] if owner is entries and name in ("update", "set", "put", "setdefault"):
                entries[""] = UNKNOWN
                return UNKNOWN
            case [subject, *_] if subject is INPUT and name in ("loads", "parse"):
                return INPUT
            case [list(items), Lambda() as test] if items and name in (*_SEARCHES, "map", "noneMatch", "none"):
                if name == "map":
                    return [self.invoke(test, [item]) for item in items]
                return any(self.holds(self.invoke(test, [item])) for item in items) == (name in _SEARCHES)
            case [Symbolic.REQUEST] if name == "matches" and (rule := operations.request_matcher(owner)):
                request = self.request()
                return operations.fits(rule[0], request.path) and rule[1:2] in ([], [request.method])
            case [subject, str(key), *_] if name in ("getattr", "hasattr") and subject in (REQUEST, ABSENT):
                return self.member(subject, key, frame)
            case [subject] if name in ("bool", "Boolean", "resolve", "just", "str", "String") and owner is not REQUEST:
                return subject
        answer = operations.builtin(name, operands)
        if answer is None and isinstance(owner, External):
            answer = operations.builtin(name, [owner, *operands])
        if answer is not None and among(ABSENT, operands):
            self.blame()
        return answer

    def _call_back(self, callback: Lambda, name: str, result: Datum) -> Datum:
        """For a missing credential, a callback that takes an error gets one. Others are skipped, as by `?.let`."""
        parameters = [parameter.text for parameter in self.parameters_of(callback)]
        takes_error = bool(parameters) and names.is_failure(parameters[0])
        if result is ABSENT and name == "orElseThrow":
            self.blame()
            raise ExitError("threw", self.invoke(callback, []))
        if result is ABSENT and not (takes_error or name == "then"):
            return ABSENT
        if name == "Promise":
            return self.invoke(callback, [External("resolve"), External("abort")][: len(parameters)]) and UNKNOWN
        failed, value = (FAILURE, ABSENT) if result is ABSENT else (UNKNOWN, UNKNOWN)
        returned = self.invoke(callback, [failed] * takes_error + [value] * (len(parameters) - takes_error))
        return returned if name in ("then", "let", "run") else result

    def middleware(self, callee: External, arguments: list[Datum], *, is_direct: bool = False) -> Datum:
        """A library's middleware, which is either wrapped round a handler or given the request."""
        if not (is_direct or among(REQUEST, arguments)):
            if not any(map(self.is_callable, arguments)):
                return ABSENT if among(ABSENT, arguments) else UNKNOWN
            return External(callee.name, [*callee.arguments, *arguments], callee.keywords, line=1, owner=callee.owner)
        callables = [given for given in reversed(callee.arguments) if self.is_callable(given)]
        wrappers = (given for given in callables if isinstance(given, Lambda) and self._encloses_handler(given))
        inner = next(wrappers, callables[0] if callables else None)  # as in `update_wrapper(wrapper, view)`
        if "passport" in callee.name and isinstance(inner, Lambda | Closure):
            return self.invoke(inner, [None, ABSENT, FAILURE])
        if callee.simple_name == "user_passes_test" and callee.arguments:
            self.obey("open" if self.holds(self.invoke(callee.arguments[0], [ABSENT])) else "protected")
        elif re.match(r"flask_allows.*\.requires$", callee.name):
            requirements = [given for given in callee.arguments if not self._leads_on(given)]
            is_met = self._fulfils(External("And", requirements))
            self.obey("unknown" if is_met is None else "open" if is_met else "protected")
        elif not (inner and _is_transparent(callee.name)):
            self.obey(self.access_of(callee))
        if inner and (_is_transparent(callee.name) or self._leads_on(inner)):
            return self.invoke(inner, arguments)
        if is_direct:
            return UNKNOWN
        following = arguments[-1]
        return self.invoke(following if isinstance(following, Lambda) else NEXT, [])

    def access_of(self, guard: External) -> Access:
        """A Passport strategy that the project has named goes by the library that it is made from."""
        if re.search("AuthGuard|passport", guard.name) and guard.arguments:
            given = [self.code.strategy(name) if isinstance(name, str) else name for name in flat(guard.arguments[0])]
            guard = replace(guard, arguments=[given, *guard.arguments[1:]])
        return library_access(guard, self.request, self.ask)

    def _fulfils(self, requirement: Datum) -> bool | None:
        """One of Flask-Allows, which is asked about a guest who may have been given any permission."""
        if isinstance(requirement, External) and requirement.simple_name in ("And", "Or"):
            is_any = requirement.simple_name == "Or"
            answers = {self._fulfils(inner) for inner in requirement.arguments}
            return is_any if is_any in answers else None if None in answers else not is_any
        guest = {"is_authenticated": False, "is_anonymous": True, "": UNKNOWN}
        return self.ask(self.code.method(requirement, "fulfill") or requirement, guest)

    def as_inherited(self, guard: Instance) -> Datum:
        """What the library's class that a guard extends answers."""
        base = self.code.library_base(guard)
        access = self.access_of(base) if base else "unknown"
        if access == "protected" and (handle := self.code.method(guard, "handleRequest")):
            self.invoke(handle, [None, ABSENT, FAILURE, REQUEST])
        elif base and base.simple_name.startswith(("Is", "Django")):
            return ABSENT if access == "protected" else access == "open" or UNKNOWN
        elif not self._is_optional(guard):
            self.obey(access)
        return ABSENT if self.style == "dependency" else True

    def _is_optional(self, guard: Instance) -> bool:
        """A subclass of one of FastAPI's schemes may turn its error off."""
        return self.style == "dependency" and "auto_error=False" in self.engine.search.text(guard.of.file)

    def obey(self, access: Access) -> None:
        if access == "protected":
            self.blame()
            self.note(401)
            raise ExitError("threw", FAILURE)
        self.trace = self.trace._replace(doubted=self.trace.doubted or access == "unknown")

    def ask(self, callback: Datum, about: Datum = REQUEST) -> bool | None:
        """What a test of the request answers, if it always answers the same."""
        if isinstance(callback, External) and callback.simple_name == "DefaultSkipper":
            return False
        if not self.is_callable(callback) or (is_unknown(callback) and not getattr(callback, "origin", None)):
            return None
        outcomes = self.explore(lambda: self.holds(self.invoke(callback, [about])))
        answers = {outcome.value if outcome.ending == "returned" else None for outcome in outcomes}
        return answers.pop() if len(answers) == 1 else None

    def _leads_on(self, value: Datum) -> bool:
        """Whether it is what follows a middleware, and not one of its options."""
        if isinstance(value, External):
            return any(map(self._leads_on, value.arguments))
        is_made = isinstance(value, Closure | Unknown) and value.origin
        is_wrapper = isinstance(value, Lambda) or bool(is_made and any(map(self.is_callable, layers(value)[1:])))
        return value is NEXT or isinstance(value, FrameworkObject) or self.is_handler(value) or is_wrapper


def _mark_asked(call: Flow, values: list[Datum]) -> str:
    """The annotation or metadata of the handler that a call asks for, if it does."""
    callee, *arguments = call.parts
    if callee.text in ("getattr", "hasattr") and values[:1] == [NEXT] and values[1:]:
        return str(values[1])
    if "eflector" in callee.dotted and values:
        return values[0] if isinstance(values[0], str) else arguments[0].text
    if "Annotation" in callee.text and not callee.text.endswith("s") and arguments:
        return next((part.text for part in arguments[-1].walk() if part.text[:1].isupper()), "")
    return ""


def _goes_on(callback: Lambda) -> bool:
    """It was made for this request, and uses what comes next, as in `Mono.defer(() -> chain.filter(exchange))`."""
    known = {name: value for frame in reversed(callback.frame.chain()) for name, value in frame.names.items()}
    own = {parameter.text for parameter in callback.flow.parts[0].parts}
    used = (part.text for part in callback.flow.walk() if part.kind == "name" and part.text not in own)
    return among(REQUEST, list(known.values())) and any(known.get(name) is NEXT for name in used)


def _takes_a_callback(name: str, functions: list[Lambda]) -> bool:
    """Whether a library's function is one that calls back, and not one that makes middleware of what it is given."""
    first = [parameter.text for function in functions[:1] for parameter in function.flow.parts[0].parts[:1]]
    return name in ("then", "Promise", "run", "forEach") or (
        name != "authenticate" and any(map(names.is_failure, first))
    )
