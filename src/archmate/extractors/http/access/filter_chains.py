"""Spring Security's filter chains, and Shiro's: ordered rules, of which the first that matches decides."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.guard import Guard, Request, Verdict, agreed
from archmate.extractors.http.access.interceptors import Scoped
from archmate.extractors.http.access.matchers import (
    ANYTHING,
    UNREAD,
    Matcher,
    Matchers,
    Place,
    calls_in_order,
    chain_of,
    matches,
)
from archmate.extractors.http.endpoint import Access
from archmate.extractors.http.values import Closure, Instance, Value, flat
from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.settings import Settings
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

_MATCHERS = r"(?:request|ant|mvc|path|regex)?[mM]atchers|any(?:Request|Exchange)"
_LIMITS = r"(?:security|ant|mvc|regex|request)Matcher"
_REFUSES = (
    r"(?:is)?(?:[fF]ully)?[aA]uthenticated|has(?:Any)?(?:Role|Authority|Scope)|denyAll|rememberMe|#oauth2\.hasScope"
)
_BUILDER = r"HttpSecurity|(?:Authoriz|Intercept)\w*Registry|AuthorizeExchangeSpec"
_REPLACES_RULES = ("accessDecisionManager", "setAccessDecisionManager")
_SHIRO_HOOKS = ("isAccessAllowed", "onAccessDenied")
_MAX_NESTING = 2
_NO_RULE: Verdict = ("", "open")
_LAST = 2**31 - 1


class Rule(NamedTuple):
    matchers: list[Matcher]
    verdict: Verdict


class Chain(NamedTuple):
    order: int
    limits: list[Matcher]
    rules: list[Rule]
    is_conditional: bool = False
    """A profile or a condition decides whether it exists."""


def expression_access(expression: str) -> Access:
    """Of Spring's expressions, such as `hasRole('A') or isAnonymous()`."""

    def of_term(term: str) -> Access:
        name = re.split(r"[(\s]", term.strip("( "))[0]
        return (
            "protected"
            if re.fullmatch(_REFUSES, name)
            else "open"
            if name in ("permitAll", "anonymous", "isAnonymous")
            else "unknown"
        )

    if re.search(r"(?i)\bor\b|\|\|", expression):
        return agreed(map(of_term, re.split(r"(?i)\b(?:or|and)\b|\|\||&&", expression)))
    found = set(map(of_term, re.split(r"(?i)\band\b|&&", expression)))
    return "protected" if "protected" in found else agreed(found)


def verdict_of(chains: list[Chain], request: Request) -> Verdict:
    """Every chain and rule that may apply must agree."""
    found: list[Verdict] = []
    is_covered = False
    for chain in chains:
        if (applies := matches(chain.limits, request)) is False:
            continue
        for matchers, verdict in [*chain.rules, Rule([ANYTHING], _NO_RULE)]:
            if (is_match := matches(matchers, request)) is not False:
                found.append(verdict)
            if is_match:
                break
        is_covered |= bool(applies)
        if applies and not chain.is_conditional:
            break
    access = agreed(access for _, access in (found if is_covered else [*found, _NO_RULE]))
    return next((name for name, given in found if given == "protected"), ""), access


class ChainReader:
    def __init__(self, code: Code, settings: Settings, functions: list[Closure]) -> None:
        """`functions` are those of one application's configuration classes."""
        self._code, self._settings, self._matchers = code, settings, Matchers(code, settings)
        self._functions = [function for function in functions if self._exists(function) is not False]
        building = [f for f in self._functions if any(re.search(_BUILDER, p.type) for p in f.function.parameters)]
        self._chains = [function for function in self._functions if _is_chain(function.function)]
        self._fragments = [function for function in building if function not in self._chains]
        self._spliced: set[Closure] = set()

    def spring(self) -> list[Chain]:
        chains = sorted(map(self._chain, self._chains), key=lambda chain: chain.order)
        loose = [
            rule for function in self._fragments if function not in self._spliced for rule in self._rules(function)
        ]
        doubts = [Rule(_uncertain(matchers), verdict) for matchers, verdict in loose]
        ignored = [matcher for function in self._functions for matcher in self._ignored(function)]
        chains = [chain._replace(rules=doubts + chain.rules) for chain in chains]
        return [Chain(0, ignored, []), *chains] if chains else []

    def shiro(self) -> tuple[list[Chain], list[Scoped]]:
        """With the project's own filters, which the chains leave to be simulated."""
        chains, scoped = [], []
        for function in self._functions:
            place, rules, own = self._matchers.place(function), list[Rule](), dict[str, Guard]()
            for call in calls_in_order(function.function) if "ShiroFilter" in function.function.returns else ():
                match last_name(call), call.arguments:
                    case "put" | "addPathDefinition", [path, d.Constant(str(filters))]:
                        where = self._where(call, [path], place)
                        if filters in own:
                            earlier = [matcher for rule in rules for matcher in rule.matchers]
                            scoped.append(Scoped(own[filters], where, earlier))
                        rules.append(Rule(where, (filters, "open" if filters in own else _shiro_access(filters))))
                    case "put", [d.Constant(str(name)), written]:
                        made = self._code.engine.fold_in(written, place.scope)
                        allows, denies = (self._code.method(made, hook) for hook in _SHIRO_HOOKS)
                        if allows and denies:
                            own[name] = Guard(name, denies, "permission", skipper=allows)
            chains += [Chain(0, [ANYTHING], [*rules, Rule([ANYTHING], ("", "unknown"))])] if rules else []
        return chains, scoped

    def _chain(self, function: Closure) -> Chain:
        place, limits = self._matchers.place(function), list[Matcher]()
        is_limited = False
        for call in calls_in_order(function.function):
            for arguments in _limits_in(call):
                limits, is_limited = limits + self._where(call, arguments, place), True
        rules = list(self._rules(function))
        rules[:0] = self._login_pages(function) if rules else []
        names = set(map(last_name, calls_in(function.function.body)))
        denies_the_rest = names & {"authorizeHttpRequests", "authorizeExchange"}  # by its version
        if names.intersection(_REPLACES_RULES) or "SecurityMetadataSource" in self._code.text_of(function):
            rules = [Rule([ANYTHING], ("", "unknown"))]
        elif denies_the_rest or (not rules and names & {"apply", "with", "authorizeRequests"}):
            rules.append(Rule([ANYTHING], ("", "unknown")))
        return Chain(self._order(function), limits if is_limited else [ANYTHING], rules, not self._exists(function))

    def _login_pages(self, function: Closure) -> Iterator[Rule]:
        """`formLogin().loginPage("/a").permitAll()` goes before every other rule."""
        for call in calls_in_order(function.function):
            links = chain_of(call) if last_name(call) == "permitAll" else []
            for link in takewhile(lambda link: last_name(link) not in ("and", "formLogin"), links):
                if last_name(link) in ("loginPage", "failureUrl") and link.arguments:
                    yield Rule(self._where(link, link.arguments, self._matchers.place(function)), _NO_RULE)

    def _rules(self, function: Closure, above: tuple[Closure, ...] = ()) -> Iterator[Rule]:
        self._spliced.add(function)
        place = self._matchers.place(function)
        for call in calls_in_order(function.function):
            match call:
                case d.Call(d.Attribute(d.Call() as matcher)) if re.fullmatch(_MATCHERS, name := last_name(matcher)):
                    if (matcher.arguments or name.startswith("any")) and (verdict := self._verdict(call, place)):
                        matchers = self._where(call, matcher.arguments, place)
                        yield Rule([UNREAD] if name.startswith("regex") else matchers, verdict)
                case d.Call(d.Name("authorize"), [*arguments, access]):
                    yield Rule(self._where(call, arguments, place), self._verdict(access, place) or ("", "unknown"))
                case d.Call(d.Attribute(d.Name("super"), "configure")) if not self._code.inherited(
                    function, "configure"
                ):
                    yield Rule([ANYTHING], ("SecurityFilterChain.authenticated", "protected"))
            called = {last_name(call), *(part.name for part in call.arguments if isinstance(part, d.Reference))}
            for fragment in self._fragments:
                if fragment.function.name in called and fragment not in above and len(above) < _MAX_NESTING:
                    is_sure = not self._code.branch_around(function.file, call.line)
                    for rule in self._rules(fragment, (*above, fragment)):
                        yield rule if is_sure else Rule(_uncertain(rule.matchers), rule.verdict)

    def _verdict(self, written: d.Expression, place: Place) -> Verdict | None:
        name = last_name(written)
        if name == "access" and isinstance(written, d.Call) and written.arguments:
            given = self._code.engine.fold_in(written.arguments[0], place.scope)
            return "SecurityFilterChain.access", expression_access(
                given if isinstance(given, str) else last_name(written.arguments[0])
            )
        access = expression_access(name)
        return (
            (f"SecurityFilterChain.{name}", access) if access != "unknown" or name.startswith(("has", "not")) else None
        )

    def _ignored(self, function: Closure) -> Iterator[Matcher]:
        for call in calls_in_order(function.function):
            if call.arguments and "ignoring" in map(last_name, chain_of(call)[1:]):
                found = self._where(call, call.arguments, self._matchers.place(function))
                yield from found if self._exists(function) else _uncertain(found)

    def _where(self, call: d.Call, arguments: list[d.Expression], place: Place) -> list[Matcher]:
        matchers = self._matchers.of_arguments(arguments, place) if arguments else [ANYTHING]
        return matchers if self._is_unconditional(call, arguments, place.function.file) else _uncertain(matchers)

    def _is_unconditional(self, call: d.Call, arguments: list[d.Expression], file: str) -> bool:
        """A test that its list is not empty is no condition."""
        if not (branch := self._code.branch_around(file, call.line)):
            return True
        head, listed = self._code.lines_of(file)[branch.start - 1], "".join(map(dotted, arguments[:1]))
        is_filled = re.fullmatch(rf"\s*if \([\w.]*isNotEmpty\({re.escape(listed)}\)\) \{{\s*", head)
        return bool(listed and is_filled) and not self._code.branch_around(file, branch.start - 1)

    def _order(self, function: Closure) -> int:
        for call in _annotations(function):
            if last_name(call) == "Order":
                written = [*call.arguments, *call.keywords.values(), d.Opaque()][0]
                value = self._code.engine.fold(written, function.file)
                if isinstance(value, int):
                    return value
                return -_LAST if any("HIGHEST" in last_name(node) for node in walk([written])) else _LAST - 5
        if function.function.name != "configure" or not isinstance(function.this, Instance):
            return _LAST
        return 3 if "ResourceServer" in " ".join(function.this.of.type.supertypes) else 100

    def _exists(self, function: Closure) -> bool | None:
        """Under the committed settings. None if that is for a profile or another condition to say."""
        answers: list[bool | None] = []
        for call in _annotations(function):
            if last_name(call) == "ConditionalOnProperty":
                given = {
                    key: flat(self._code.engine.fold(value, function.file))[0] for key, value in call.keywords.items()
                }
                name = given.get("name") or given.get("value") or "".join(map(last_name, call.arguments))
                value = self._settings.get(f"{given.get('prefix', '')}.{name}".strip("."))
                wanted = given.get("havingValue")
                is_met = value is not None and (value == wanted if wanted else value != "false")
                answers.append(
                    None if "${" in (value or "") else is_met if value else given.get("matchIfMissing") is True or None
                )
            elif last_name(call) == "Profile":
                answers.append(
                    self._is_active(flat(*(self._code.engine.fold(name, function.file) for name in call.arguments)))
                )
            elif last_name(call).startswith("Conditional"):
                answers.append(None if not last_name(call).endswith(("Class", "WebApplication")) else True)
        return False if False in answers else None if None in answers else True

    def _is_active(self, profiles: list[Value]) -> bool | None:
        """Tests aside, it is left open unless the settings name the active profiles."""
        active = re.findall(r"[\w-]+", fill(self._settings.first("spring.profiles.active"), self._settings) or "")
        if profiles in (["test"], ["!test"]):
            return profiles == ["!test"]
        if not (active and profiles) or not all(
            isinstance(name, str) and re.fullmatch(r"!?[\w-]+", name) for name in profiles
        ):
            return None
        return any((str(name).lstrip("!") in active) != str(name).startswith("!") for name in profiles) or None


def _annotations(function: Closure) -> list[d.Call]:
    of = function.this.of if isinstance(function.this, Instance) else None
    classes = [holder for holder in (of, of and of.outer) if holder]
    return [*function.function.annotations, *(call for holder in classes for call in holder.type.annotations)]


def _is_chain(function: d.Function) -> bool:
    builds = any(parameter.type.endswith("HttpSecurity") for parameter in function.parameters)
    is_bean = "Bean" in map(last_name, function.annotations)
    is_adapter = function.name == "configure" and ("protected" in function.modifiers or _has_rules(function))
    return builds and (is_bean or is_adapter or any(last_name(call) == "build" for call in calls_in(function.body)))


def _has_rules(function: d.Function) -> bool:
    return any(last_name(call).startswith("authorize") for call in calls_in(function.body))


def _limits_in(call: d.Call) -> Iterator[list[d.Expression]]:
    """The arguments that narrow a whole chain."""
    name, above = last_name(call), chain_of(call)[1:]
    lambdas = [argument for argument in call.arguments if isinstance(argument, d.Function)]
    if re.fullmatch(_LIMITS, name) and call.arguments:
        yield call.arguments
    elif (
        name in ("securityMatchers", "requestMatchers")
        and lambdas
        and not (above and last_name(above[0]).startswith("authorize"))
    ):
        yield from (
            inner.arguments for inner in calls_in_order(lambdas[0]) if re.fullmatch(_MATCHERS, last_name(inner))
        )
    elif re.fullmatch(_MATCHERS, name) and call.arguments:
        opener = next(
            (link for link in above if not (link.arguments and re.fullmatch(_MATCHERS, last_name(link)))), None
        )
        if opener and last_name(opener) in ("securityMatchers", "requestMatchers"):
            yield call.arguments


def _uncertain(matchers: list[Matcher]) -> list[Matcher]:
    return [matcher._replace(is_certain=False) for matcher in matchers]


def _shiro_access(filters: str) -> Access:
    names = {name.strip() for name in re.sub(r"\[.*?\]", "", filters).split(",")}
    if names & {"authc", "authcBasic", "authcBearer", "user", "roles", "perms"}:
        return "protected"
    return "open" if "anon" in names else "unknown"
