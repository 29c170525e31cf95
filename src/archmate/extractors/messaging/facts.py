"""The jobs that a file declares, and the messages that it sends."""

from collections.abc import Iterator

from archmate.extractors.library_calls import LibraryCalls, functions_of
from archmate.extractors.messaging.messages import IN_PROCESS, Message
from archmate.extractors.messaging.table import ANNOTATIONS, CALLS, SUPERTYPES, Places, Sign, by_name
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import UNKNOWN, Written
from archmate.semantics.evaluator import Evaluator
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol, VariableSymbol
from archmate.semantics.types import Type, name_of, origin
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import calls_in, dotted, last_name

_ANNOTATIONS, _SUPERTYPES, _CALLS = by_name(ANNOTATIONS), by_name(SUPERTYPES), by_name(CALLS)
_SENDS_TASK = {"delay": "celery", "apply_async": "celery", "send": "dramatiq"}
_NAMED_THINGS = ("Queue", "Exchange", "QueueDeclare", "assertQueue", "queue_declare", "durable", "QueueBinding")
_MAX_STEPS = 6


def facts_in(usages: Usages) -> list[tuple[object, ...]]:
    if usages.module.file.role == "test":
        return []
    reader = _Reader(usages)
    return [tuple(message) for message in dict.fromkeys([*reader.annotated(), *reader.inherited(), *reader.called()])]


class _Reader:
    def __init__(self, usages: Usages) -> None:
        self._usages, self._calls, self._module = usages, LibraryCalls.of(usages), usages.module

    def annotated(self) -> Iterator[Message]:
        for site in self._calls.named(_ANNOTATIONS):
            owner = site.caller
            if isinstance(owner, TypeSymbol | FunctionSymbol) and _is_among(site.call, owner.node.annotations):
                sign = next((row for row in _ANNOTATIONS[site.name] if self._calls.is_from(site, row.libraries)), None)
                for handler in _handlers(owner, sign.methods) if sign else ():
                    yield from self._of_annotation(sign, site, handler) if sign else ()
        for function in self._module.declared if self._calls.imports(("java.util.function",)) else ():
            is_bean = isinstance(function, FunctionSymbol) and "Bean" in map(last_name, function.node.annotations)
            if is_bean and getattr(function.node, "returns", "").startswith(("Consumer<", "Function<")):
                binding = f"${{spring.cloud.stream.bindings.{function.name}-in-0.destination:}}"
                yield Message("consumer", function.id, function.node.line, "stream", (binding,))

    def _of_annotation(self, sign: Sign, site: CallSite, handler: FunctionSymbol) -> Iterator[Message]:
        call, inside = site.call, site.caller.owner or site.caller
        inside = site.caller if isinstance(site.caller, TypeSymbol) else inside
        if sign.action == "task":
            topics: tuple[str, ...] = (handler.name,)
        elif sign.broker == IN_PROCESS:
            topics = self._events(call, inside, handler)
        else:
            topics = self._topics(sign, call, inside, sign.topic)
        key = self._schedule(sign, call, inside)
        yield Message(
            sign.action, handler.id, handler.node.line, sign.broker, topics, key, None, self._delegates(handler)
        )
        for binding in calls_in(call.keywords.values()):
            if last_name(binding) == "QueueBinding":
                names = (
                    *self._topics(sign, binding, inside, ("exchange",)),
                    *self._topics(sign, binding, inside, ("value",)),
                )
                yield Message(
                    "binds", handler.id, call.line, sign.broker, names, self._calls.text(binding, inside, "key")
                )

    def inherited(self) -> Iterator[Message]:
        for symbol in self._module.types:
            if symbol.node.supertypes and not any(
                last_name(found) in _ANNOTATIONS for found in symbol.node.annotations
            ):
                for parent in self._calls.supertypes(symbol):
                    for sign in _SUPERTYPES.get(parent.rpartition(".")[2], ()):
                        if parent.startswith(sign.libraries) or (
                            "." not in parent and self._calls.imports(sign.libraries)
                        ):
                            yield from (self._of_method(sign, found) for found in _handlers(symbol, sign.methods))

    def _of_method(self, sign: Sign, handler: FunctionSymbol) -> Message:
        topics = self._parameter_type(handler) if sign.broker == IN_PROCESS else ()
        return Message(
            sign.action, handler.id, handler.node.line, sign.broker, topics, delegates=self._delegates(handler)
        )

    def called(self) -> Iterator[Message]:
        calls = self._calls
        for site in calls.named(_CALLS):
            for sign in _CALLS[site.name]:
                if calls.is_from(site, sign.libraries, or_untyped=site.name != "add"):
                    yield from self._of_call(sign, site)
                    break
        for site in calls.named(_SENDS_TASK):
            if isinstance(site.call.callee, nodes.Attribute) and site.receiver:
                task = site.receiver.head
                if isinstance(task, FunctionSymbol) and any(
                    last_name(found) in _ANNOTATIONS for found in task.node.annotations
                ):
                    yield Message("publishes", site.caller.id, site.call.line, _SENDS_TASK[site.name], (task.name,))
        for site in calls.named(["to"]) if calls.imports(("org.springframework.amqp",)) else ():
            yield from self._spring_binding(site)

    def _of_call(self, sign: Sign, site: CallSite) -> Iterator[Message]:
        call, inside = site.call, site.caller
        topics = self._topics(sign, call, inside, sign.topic)
        if sign.action == "binds":
            names = (*topics[:1], *self._topics(sign, call, inside, sign.handler)[:1])
            yield Message("binds", inside.id, call.line, sign.broker, names, self._calls.text(call, inside, *sign.key))
        elif sign.action == "publishes":
            yield from self._published(sign, site, topics)
        elif topics or not sign.topic:
            handler, span = self._handler(sign, site)
            key = self._schedule(sign, call, inside)
            yield Message(sign.action, handler.id, call.line, sign.broker, topics, key, span)

    def _published(self, sign: Sign, site: CallSite, topics: tuple[str, ...]) -> Iterator[Message]:
        call, key = site.call, ""
        if sign.broker == IN_PROCESS and not sign.topic:
            topics = self._lineage(site.arguments[0] if site.arguments else None)
        elif sign.broker == "bull" and isinstance(call.callee, nodes.Attribute):
            topics = self._queue_of(call.callee.owner, site.caller)
        elif sign.key and len(call.arguments) + len(call.keywords) > 2:
            key = self._calls.text(call, site.caller, *sign.key)
            topics = self._topics(sign, call, site.caller, sign.key) if topics == ("",) else topics
        elif sign.broker == "rocketmq":
            topics = tuple(topic if "${" in topic else topic.partition(":")[0] for topic in topics)
        is_record = bool(site.arguments) and name_of(site.arguments[0]).endswith("ProducerRecord")
        if topics and not is_record:
            yield Message("publishes", site.caller.id, call.line, sign.broker, topics, key)

    def _spring_binding(self, site: CallSite) -> Iterator[Message]:
        """`BindingBuilder.bind(queue).to(exchange).with(key)`."""
        match site.call:
            case nodes.Call(nodes.Attribute(nodes.Call(bind, [queue])), [exchange]) if last_name(bind) == "bind":
                names = tuple(self._names(Written(node, site.caller), _MAX_STEPS)[0] for node in (exchange, queue))
                keyed = (found.call for found in self._calls.named(["with"]))
                outer = next((call for call in keyed if getattr(call.callee, "owner", None) is site.call), None)
                key = self._calls.text(outer, site.caller, 0) if outer else ""
                yield Message("binds", site.caller.id, site.call.line, "rabbitmq", names, key)

    def _topics(self, sign: Sign, call: nodes.Call, inside: Symbol, places: Places) -> tuple[str, ...]:
        given = self._calls.argument(call, inside, *places)
        names = self._names(given, _MAX_STEPS) if given else []
        if sign.libraries == ("org.springframework.cloud.stream",):  # which names a binding
            return tuple(f"${{spring.cloud.stream.bindings.{name}.destination:{name}}}" for name in names)
        return tuple(names)

    def _names(self, written: Written, steps: int) -> list[str]:
        """A text, or the name that a queue or an exchange was declared with."""
        texts = self._calls.constants.texts(written, written.inside)
        for source in self._calls.constants.sources(written, written.inside) if texts == [UNKNOWN] and steps else ():
            match node := source.node:
                case nodes.Call() if last_name(node).endswith(_NAMED_THINGS):
                    inner = self._calls.argument(node, source.inside, 0, "value", "name", "queue")
                case nodes.Call(_, [header, topic]) if (last_name(node), last_name(header)) == ("setHeader", "TOPIC"):
                    inner = source._replace(node=topic)
                case nodes.Call(nodes.Attribute(owner)) | nodes.Attribute(owner) | nodes.Items([owner, *_]):
                    inner = source._replace(node=owner)
                case nodes.Name(name):
                    inner = self._bean(name, source.inside)
                case _:
                    inner = None
            if inner:
                return self._names(inner, steps - 1)
        return texts

    def _bean(self, parameter: str, inside: Symbol) -> Written | None:
        """The call of the factory method that gives a parameter its value: the one of its name, or of its type."""
        if not (isinstance(inside, FunctionSymbol) and isinstance(inside.owner, TypeSymbol)):
            return None
        wanted = next((found.type for found in inside.node.parameters if found.name == parameter), None)
        makers = [function for function in functions_of(inside.owner) if wanted and function.node.returns == wanted]
        makers = [function for function in makers if function.name == parameter] or makers
        return Written(nodes.Call(nodes.Name(makers[0].name)), inside.owner) if len(makers) == 1 else None

    def _queue_of(self, queue: nodes.Expression, inside: Symbol) -> tuple[str, ...]:
        """Of `new Queue(name)`, or of a member that is injected with `@InjectQueue(name)`."""
        if isinstance(owner := inside.owner, TypeSymbol):
            members = [
                found.node for found in owner.members.get(last_name(queue), ()) if isinstance(found, VariableSymbol)
            ]
            members += [
                found for made in owner.constructors for found in made.node.parameters if found.name == last_name(queue)
            ]
            for annotation in (annotation for member in members for annotation in member.annotations):
                return tuple(self._calls.texts(annotation, owner, 0))
        return tuple(self._names(Written(queue, inside), _MAX_STEPS))

    def _events(self, call: nodes.Call, inside: Symbol, handler: FunctionSymbol) -> tuple[str, ...]:
        given = self._calls.argument(call, inside, 0, "value", "classes")
        if given is None:
            return self._parameter_type(handler)
        if (texts := self._calls.constants.texts(given, inside)) != [UNKNOWN]:
            return tuple(texts)
        named = given.node.items if isinstance(given.node, nodes.Items) else [given.node]
        return tuple(dotted(node).rpartition(".")[2] or UNKNOWN for node in named)

    def _parameter_type(self, handler: FunctionSymbol) -> tuple[str, ...]:
        written = handler.node.parameters[0].type if handler.node.parameters else ""
        return self._lineage(self._usages.names.resolve(written, handler))[:1]

    def _lineage(self, event: Type | None) -> tuple[str, ...]:
        head = event.head if event else None
        if isinstance(head, TypeSymbol) and head.module.path:
            return tuple(symbol.name for symbol in self._usages.hierarchy.lineage(head))
        return (
            (head.rpartition(".")[2],)
            if isinstance(head, str) and head.rpartition(".")[2][:1].isupper()
            else (UNKNOWN,)
        )

    def _schedule(self, sign: Sign, call: nodes.Call, inside: Symbol) -> str:
        for place in sign.key if sign.action == "scheduled" else ():
            if given := self._calls.argument(call, inside, place):
                text = self._calls.text(call, inside, place) or dotted(given.node) or UNKNOWN
                return text if isinstance(place, int) or place.startswith(("cron", "trigger")) else f"{place} {text}"
        return ""

    def _handler(self, sign: Sign, site: CallSite) -> tuple[Symbol, tuple[int, int] | None]:
        given = self._calls.argument(site.call, site.caller, *sign.handler)
        if given is None:
            return site.caller, None
        for source in self._calls.constants.sources(given, site.caller):
            if isinstance(source.node, nodes.Function) and source.inside is site.caller:
                return self._module.symbol_of(source.node) or site.caller, (source.node.line, source.node.end_line)
        referred = next((found.target for found in self._usages.calls if found.call.callee is given.node), None)
        evaluator = Evaluator(self._usages.program, site.caller)
        if isinstance(site.caller, FunctionSymbol):
            evaluator.start_function(site.caller)
        at = next((at for at, node in enumerate(site.call.arguments) if node is given.node), len(site.arguments))
        value = origin(site.arguments[at] if at < len(site.arguments) else evaluator.type_of(given.node))
        head = referred or (value.head if value else None)
        if isinstance(head, TypeSymbol) and head.module.path:
            methods = self._usages.hierarchy.own_members(head)
            head = next((methods[name][0] for name in (sign.methods, "run", "Run") if name in methods), None)
        return head if isinstance(head, FunctionSymbol) and head.module.path else site.caller, None

    def _delegates(self, handler: FunctionSymbol) -> tuple[str, ...]:
        """The abstract methods of its own class, and of a type that its class looks up by name at run time."""
        inside = [site for site in self._usages.calls if site.caller.owner is handler.owner]
        looked_up = {
            last_name(site.call.arguments[-1])
            for site in inside
            if site.name == "getBean" and len(site.call.arguments) == 2
        }
        targets = (site.target for site in inside if isinstance(site.target, FunctionSymbol) and site.target.owner)
        found = [
            target.id
            for target in targets
            if target.owner
            and (
                target.owner.name in looked_up
                or (
                    target.owner is handler.owner
                    and "abstract" in target.node.modifiers
                    and target.name == handler.name
                )
            )
        ]
        return tuple(dict.fromkeys(found))


def _is_among(call: nodes.Call, annotations: list[nodes.Call]) -> bool:
    return any(found.line == call.line and last_name(found) == last_name(call) for found in annotations)


def _handlers(owner: TypeSymbol | FunctionSymbol, methods: str) -> list[FunctionSymbol]:
    if isinstance(owner, FunctionSymbol):
        return [owner]
    wanted = set(methods.split())
    return [
        function
        for function in functions_of(owner)
        if {"abstract", "private"}.isdisjoint(function.node.modifiers)
        if not wanted.isdisjoint([function.name, *(f"@{last_name(found)}" for found in function.node.annotations)])
    ]
