"""Running a function's control flow for an anonymous request, once for each way that unknown conditions can go."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

from archmate.extractors.http.access import names, operations
from archmate.extractors.http.access.state import (
    ABSENT,
    FAILURE,
    INPUT,
    OBJECT,
    REQUEST,
    UNKNOWN,
    Combination,
    Datum,
    ExitError,
    Frame,
    Lambda,
    Outcome,
    Several,
    Trace,
    essence,
    identity,
    is_plain,
    is_unknown,
)
from archmate.extractors.http.evaluator import TooComplexError
from archmate.extractors.http.values import MAX_LENGTH, Class, External, Instance, Unknown
from archmate.languages.registry import traits_at
from archmate.syntax.flow import SCOPED, Flow

MAX_WAYS = 400
"""Through one function."""
MAX_STEPS = 150_000
"""For one guard."""
_STRENGTHS = (0, 400, 302, 403, 401)


@dataclass
class _Exploration:
    """Ways are run one after another, each repeating the choices of the one before up to the last that is left."""

    script: list[tuple[int, int]] = field(default_factory=list)
    """For each choice so far, the option taken and how many there were."""
    position: int = 0
    repeated: int = 0
    way: int = 0
    under_way: list[tuple[int, Frame]] = field(default_factory=list)
    """The statements and the turns of loops that have been started."""
    reached: dict[object, int] = field(default_factory=dict)
    """The first way that came to each state."""


class _RejoinedError(Exception):
    """This way has come to where another has been, so it can end in nothing new."""


class Machine(ABC):
    def __init__(self) -> None:
        self.trace = Trace()
        self.steps, self.max_steps = 0, MAX_STEPS
        self.has_asked = False
        """On any way, also one of an exploration that was given up."""
        self._exploration = _Exploration()
        self._blames = 0

    @abstractmethod
    def lookup(self, flow: Flow, frame: Frame) -> Datum: ...

    @abstractmethod
    def member(self, owner: Datum, name: str, frame: Frame) -> Datum: ...

    @abstractmethod
    def call(self, flow: Flow, frame: Frame, *, is_tested: bool = False) -> Datum: ...

    def explore(self, work: Callable[[], Datum]) -> list[Outcome]:
        """The distinct ways in which some work can end."""
        saved, outcomes = (self.trace, self._exploration, self._blames), dict[object, Outcome]()
        run = self._exploration = _Exploration()
        try:
            while run.way < MAX_WAYS:
                self.trace, run.position, run.repeated, run.way = saved[0], 0, len(run.script), run.way + 1
                if outcome := self._outcome(work):
                    outcomes[outcome.ending, identity(outcome.value), outcome.trace] = outcome
                while run.script and run.script[-1][0] + 1 == run.script[-1][1]:
                    run.script.pop()
                if not run.script:
                    return list(outcomes.values())
                run.script[-1] = run.script[-1][0] + 1, run.script[-1][1]
            raise TooComplexError
        finally:
            self.trace, self._exploration, self._blames = saved

    def _outcome(self, work: Callable[[], Datum]) -> Outcome | None:
        try:
            value = work()
        except ExitError as exit:
            return Outcome(exit.ending, exit.value, self.trace)
        except _RejoinedError:
            return None
        return Outcome("returned", value, self.trace)

    def choose(self, count: int) -> int:
        run = self._exploration
        if run.position == len(run.script):
            run.script.append((0, count))
        run.position += 1
        return min(run.script[run.position - 1][0], count - 1)

    def resume(self, outcomes: list[Outcome]) -> Datum:
        """Go on from one of these."""
        ending, value, trace = outcomes[self.choose(len(outcomes))]
        self.has_asked |= trace.asked
        self.trace = trace._replace(blamed=trace.blamed or self.trace.blamed)
        if ending != "returned":
            raise ExitError(ending, value)
        return value

    def note(self, status: int) -> None:
        if status == 404:  # as likely for a row that is missing as for a caller who is
            self.trace = self.trace._replace(guessed=True)
        elif status in _STRENGTHS and _STRENGTHS.index(status) > _STRENGTHS.index(self.trace.status):
            self.trace = self.trace._replace(status=status)

    def blame(self) -> None:
        self._blames, self.has_asked = self._blames + 1, True
        self.trace = self.trace._replace(asked=True, blamed=True)

    def store(self, key: str, value: Datum) -> None:
        if names.is_credential(key) and (value is OBJECT or value is FAILURE or isinstance(value, Instance | dict)):
            self.trace = self.trace._replace(
                stored=self.trace.stored | {(key, FAILURE if value is FAILURE else OBJECT)}
            )

    def credential(self, *keys: str) -> Datum:
        """What the request holds under one of these keys."""
        return next((value for key, value in sorted(self.trace.stored, key=str) if key in keys), ABSENT)

    def holds(self, value: Datum) -> bool:
        if value is ABSENT or value is FAILURE:
            self.blame()
            return value is FAILURE
        if is_unknown(value) and not operations.is_error(value):
            self.trace = self.trace._replace(blamed=False)
            return not self.choose(2)
        return bool(value)

    def test(self, flow: Flow, frame: Frame) -> bool:
        """A condition is decided by a missing credential if any part of it is."""
        blames = self._blames
        position = self._exploration.position
        self.trace = self.trace._replace(branched=True)
        holds = self.holds(self._tested(flow, frame))
        if self._blames != blames:
            self.blame()
        elif position != self._exploration.position:
            texts = [part.text for part in flow.walk()]
            is_suspected = any(map(names.is_credential, texts)) and not any(map(names.is_csrf, texts))
            self.trace = self.trace._replace(suspected=is_suspected)
        return holds

    def evaluate(self, flow: Flow, frame: Frame) -> Datum:
        self.steps += 1
        if self.steps > self.max_steps:
            raise TooComplexError
        parts = flow.parts
        match flow.kind:
            case "constant":
                is_status = isinstance(flow.value, int) or self.trace.blamed
                self.note(names.status_named(str(flow.value)) if is_status else 0)
                return flow.value
            case "name" | "member":
                self.note(names.status_named(flow.text))
                return operations.constant(self.lookup(flow, frame))
            case "index" if parts[1:]:
                return self._index(self.evaluate(parts[0], frame), parts[1], frame)
            case "call":
                return self.call(flow, frame)
            case "function":
                return Lambda(flow, frame)
            case "list":
                return (Several if flow.text else list)(self.evaluate_all(parts, frame))
            case "record":
                return {part.text: self.evaluate(part, frame) for part in parts}
            case "not":
                return not self.test(parts[0], frame)
            case "and" | "or":
                first = self._tested(parts[0], frame)
                if (holds := self.holds(first)) == (flow.kind == "and"):
                    return self._tested(parts[1], frame)
                return first if not is_unknown(first) or operations.is_error(first) else holds and OBJECT
            case "compare":
                return self._compare(flow, frame)
            case "is":
                subject = self.evaluate(parts[0], frame)
                if (
                    subject is FAILURE
                    and flow.text.lower().endswith("error")
                    and traits_at(frame.scope.file).multiple_results
                ):
                    self.blame()
                    return True
                if subject is None:
                    return False
                if subject is ABSENT:
                    self.blame()
                    return "Anonymous" in flow.text
                return (
                    isinstance(subject, dict)
                    or "HandlerMethod" in flow.text
                    or (False if "ResourceHttp" in flow.text else UNKNOWN)
                )
            case "add" | "other" | "index":
                values = self.evaluate_all(parts, frame)
                if flow.kind == "add" and all(isinstance(value, str) for value in values):
                    return text if len(text := "".join(values)) < MAX_LENGTH else UNKNOWN
                if flow.text in ("&", "|") and all(
                    isinstance(value, Class | External | Combination) for value in values[:1]
                ):
                    return Combination(flow.text, values)
                return ABSENT if flow.kind != "add" and values[:1] == [ABSENT] else UNKNOWN
        return self._statement(flow, frame)

    def evaluate_all(self, flows: tuple[Flow, ...], frame: Frame) -> list[Datum]:
        values = []
        for flow in flows:
            is_spread = (flow.kind, flow.text) == ("other", "*") and bool(flow.parts)
            value = self.evaluate(flow.parts[0] if is_spread else flow, frame)
            values += value if is_spread and isinstance(value, list) else [value]
        return values[:MAX_LENGTH]

    def _tested(self, flow: Flow, frame: Frame) -> Datum:
        while flow.kind == "block" and len(flow.parts) == 1:
            flow = flow.parts[0]
        return self.call(flow, frame, is_tested=True) if flow.kind == "call" else self.evaluate(flow, frame)

    def _statement(self, flow: Flow, frame: Frame) -> Datum:
        parts = flow.parts
        match flow.kind:
            case "if":
                return self.evaluate(parts[1] if self.test(parts[0], frame) else parts[2], frame)
            case "assign":
                return self.assign(parts[0], self.evaluate(parts[1], frame), frame)
            case "return" | "throw":
                value = self.evaluate(parts[0], frame) if parts else None
                raise ExitError("returned" if flow.kind == "return" else "threw", value)
            case "break" | "continue":
                raise ExitError(flow.kind)
            case "block" if flow.text == SCOPED:
                value, inner = self.evaluate(parts[0].parts[1], frame), Frame(frame.scope, frame.owner, frame)
                inner.names = dict.fromkeys(target.text for target in parts[0].parts[0].parts)
                self.assign(parts[0].parts[0], value, inner)
                return self.evaluate(parts[1], inner)
            case "try":
                return self._try(flow, frame)
            case "loop":
                return self._loop(flow, frame)
        value = None
        for part in parts:
            value = self._step(part, id(part), frame)
        return value

    def _step(self, flow: Flow, place: int, frame: Frame) -> Datum:
        """A statement, after which ways that have come to the same state go on as one."""
        run = self._exploration
        position = run.position
        run.under_way.append((place, frame))
        try:
            value = self.evaluate(flow, frame)
            if position < run.position >= run.repeated:
                frames = {id(held): held for _, start in run.under_way for held in start.chain()}
                variables = [(name, essence(known)) for held in frames.values() for name, known in held.names.items()]
                state = self.trace, essence(value), *(place for place, _ in run.under_way), *variables
                if run.reached.setdefault(state, run.way) != run.way:
                    raise _RejoinedError
            return value
        finally:
            run.under_way.pop()

    def assign(self, targets: Flow, value: Datum, frame: Frame) -> Datum:
        """Where errors are results, one that comes with a missing credential is a failure."""
        has_errors = traits_at(frame.scope.file).multiple_results
        for position, target in enumerate(targets.parts):
            part = value
            if targets.kind == "record":
                target, part = target.parts[0], self.member(value, target.text, frame)
            elif isinstance(value, list) and targets.parts[1:]:
                part = value[position] if position < len(value) else UNKNOWN
            elif position and value is not ABSENT:
                part = value if is_plain(value) and target.text == "ok" else UNKNOWN
            if has_errors and names.is_failure(target.text) and not isinstance(value, Several):
                part = FAILURE if value is ABSENT else UNKNOWN if value is REQUEST else part
            elif (part is REQUEST and names.is_credential(target.text)) or (
                part is INPUT and names.is_secret(target.text)
            ):
                part = ABSENT
            if target.kind == "index" and isinstance(table := self.evaluate(target.parts[0], frame), dict):
                table[""] = UNKNOWN
            if target.kind == "member" and target.parts[0].dotted and self.evaluate(target.parts[0], frame) is REQUEST:
                self.store(target.text, part)
            if name := target.dotted:
                (frame.holder(name) or frame).names[name] = part
        return value

    def _index(self, owner: Datum, written: Flow, frame: Frame) -> Datum:
        key = self.evaluate(written, frame)
        if isinstance(owner, list) and isinstance(key, int):
            return owner[key] if 0 <= key < len(owner) else UNKNOWN
        if key is ABSENT or (owner is REQUEST and names.is_credential(written.text)):
            return ABSENT
        return (
            self.member(owner, key, frame) if isinstance(key, str) else owner if owner in (ABSENT, REQUEST) else UNKNOWN
        )

    def _compare(self, flow: Flow, frame: Frame) -> Datum:
        left, right = (self.evaluate(part, frame) for part in flow.parts)
        if isinstance(left, str) and flow.parts[1].text.isupper() and isinstance(right, Instance | Unknown):
            right = flow.parts[1].text if left.isupper() else right  # an annotation's attribute, and an enum's member
        if flow.text.endswith("in") and (right is REQUEST or right is INPUT) and isinstance(left, str):
            right = self.member(right, left, frame)
        answer = operations.compare(flow.text, left, right)
        if answer is not None and any(value is ABSENT or value is FAILURE for value in (left, right)):
            self.blame()
        return UNKNOWN if answer is None else answer

    def _try(self, flow: Flow, frame: Frame) -> Datum:
        """The types of exceptions are not known, so any handler may take one, and none may unless it takes all."""
        (body, *handlers), before = flow.parts, self.trace
        try:
            return self._attempt(body, frame, is_caught=bool(handlers) and all(map(_does_nothing, handlers)))
        except ExitError as exit:
            if exit.ending != "threw" or not handlers:
                raise
            takes_all = traits_at(frame.scope.file).prototypes or any(map(_takes_all, handlers))
            chosen = self.choose(len(handlers) + (not takes_all and exit.value is not FAILURE))
            if chosen == len(handlers):
                raise
        if _only_recovers(handlers[chosen]):
            self.trace = self.trace._replace(status=before.status)
        frame.names |= dict.fromkeys([word for word in handlers[chosen].text.split() if word[0].islower()], FAILURE)
        return self.evaluate(handlers[chosen], frame)

    def _attempt(self, body: Flow, frame: Frame, *, is_caught: bool) -> Datum:
        """What unread code may throw is no refusal where it is caught and dropped."""
        was_doubted = self.trace.doubted
        try:
            return self.evaluate(body, frame)
        finally:
            if is_caught:
                self.trace = self.trace._replace(doubted=was_doubted)

    def _loop(self, flow: Flow, frame: Frame) -> None:
        targets, written, body = flow.parts
        over = self.evaluate(written, frame)
        if isinstance(over, list) and over:
            is_numbered = traits_at(frame.scope.file).multiple_results
            items = [Several([index, item]) if is_numbered else item for index, item in enumerate(over)]
        else:
            items = [] if over is ABSENT or over == [] or self.choose(2) else [UNKNOWN]
        for turn, item in enumerate(items):
            self.assign(targets, item, frame)
            try:
                self._step(body, turn, frame)
            except ExitError as exit:
                if exit.ending == "break":
                    return
                if exit.ending != "continue":
                    raise


def _only_recovers(handler: Flow) -> bool:
    """It neither throws nor answers, so the status of what it caught goes nowhere."""
    return not any(
        part.kind == "throw" or (part.kind == "call" and not names.is_logging(part.parts[0].dotted))
        for part in handler.walk()
    )


def _does_nothing(handler: Flow) -> bool:
    return _only_recovers(handler) and not any(part.kind in ("return", "assign") for part in handler.walk())


def _takes_all(handler: Flow) -> bool:
    words = handler.text.split()
    return not words or not {"Exception", "Throwable", "BaseException", "RuntimeException"}.isdisjoint(words)
