"""Jobs and topics as nodes of the graph."""

from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from archmate.extractors.deployment.addresses import UNKNOWN
from archmate.extractors.deployment.system import system_of
from archmate.extractors.linking import Linking
from archmate.extractors.messaging.messages import IN_PROCESS, Message
from archmate.extractors.parts import Edge, EdgeKind, Gap, Node, Part, file_of


def link(linking: Linking) -> Part:
    facts = linking.code.facts("messages")
    messages = [(file, _filled(Message._make(row), file, linking)) for file, rows in facts.items() for row in rows]
    return _Builder(linking, [(file, message) for file, message in messages if message.topics != ("",)]).part()


def _filled(message: Message, file: str, linking: Linking) -> Message:
    """With the settings of each service that includes the file."""
    if not any("${" in text for text in (message.key, *message.topics)):
        return message
    system = linking.shared(system_of)
    services = system.including(file) or (None,)
    topics = [system.settings.fill(topic, service) for topic in message.topics for service in services]
    key = system.settings.fill(message.key, services[0])
    topics = topics[:: len(services)] if message.action == "binds" else list(dict.fromkeys(topics))
    return message._replace(topics=tuple(topics), key=message.key if UNKNOWN in key else key)


class _Builder:
    def __init__(self, linking: Linking, messages: list[tuple[str, Message]]) -> None:
        self._code, self._messages = linking.code, messages
        self._nodes: dict[str, Node] = {}
        self._edges: list[Edge] = []
        self._gaps: list[Gap] = []
        self._counts: Counter[str] = Counter()
        self._bindings = [found for _, found in messages if found.action == "binds" and len(found.topics) == 2]
        self._heard = {topic for _, found in messages if found.action == "listener" for topic in found.topics}

    def part(self) -> Part:
        for file, message in self._messages:
            if message.action == "publishes":
                self._connect(message.function, "publishes", message._replace(topics=self._reached(message)), file)
            elif message.action != "binds":
                self._add_job(message, file)
                for edge in self._implementations(message):
                    delegated = message._replace(function=edge.source, line=edge.line, delegates=())
                    if f"job:{edge.source.partition(':')[2]}" not in self._nodes:
                        self._add_job(delegated, edge.file)
        return Part(list(self._nodes.values()), list(dict.fromkeys(self._edges)), list(dict.fromkeys(self._gaps)))

    def _reached(self, message: Message) -> tuple[str, ...]:
        """With the queues that are bound to an exchange, and the supertypes of an event that something listens for."""
        if message.broker == IN_PROCESS:
            return (*message.topics[:1], *(topic for topic in message.topics[1:] if topic in self._heard))
        bound = (
            found for found in self._bindings if found.topics[0] in message.topics and UNKNOWN not in found.topics[0]
        )
        return (*message.topics, *(found.topics[1] for found in bound if _may_match(message.key, found.key)))

    def _implementations(self, message: Message) -> Iterator[Edge]:
        methods = list(message.delegates)
        for method in methods:
            for user in self._code.using(file_of(method)):
                part = self._code.part(user)
                for edge in part.edges:
                    if edge.kind == "overrides" and edge.target == method and edge.source not in methods:
                        methods.append(edge.source)
                        if any(node.id == edge.source and node.role != "test" for node in part.nodes):
                            yield edge

    def _add_job(self, message: Message, file: str) -> None:
        handler = message.function
        place = handler.partition(":")[2]
        self._counts[place] += 1
        id = f"job:{place}" + (f"~{self._counts[place]}" if self._counts[place] > 1 else "")
        name = place.rpartition("#")[2].partition("(")[0].rpartition("/")[2]
        topics = [topic for topic in message.topics if _is_known(topic)]
        details = {"kind": message.action, "schedule": message.key, "topics": topics}
        self._nodes[id] = Node(id, "job", name, file, message.line, message.line, details=details)
        if message.span:
            first, last = message.span
            inside = (edge for edge in self._code.part(file).edges if first <= edge.line <= last)
            self._edges += [edge._replace(source=id) for edge in inside if edge.kind in ("calls", "references")]
        else:
            self._edges.append(Edge(id, handler, "handles", file, message.line))
        self._connect(id if message.span else handler, "consumes", message, file)

    def _connect(self, source: str, kind: EdgeKind, message: Message, file: str) -> None:
        for topic in filter(None, message.topics):
            if not _is_known(topic):
                self._gaps.append(Gap("message", file, message.line, "its topic is computed", source))
                continue
            id = f"topic:{message.broker}:{topic}"
            self._nodes.setdefault(id, Node(id, "topic", topic, file, message.line, details={"broker": message.broker}))
            self._edges.append(Edge(source, id, kind, file, message.line))


def _is_known(topic: str) -> bool:
    return UNKNOWN not in topic and "#{" not in topic


def _may_match(key: str, pattern: str) -> bool:
    is_open = not key or not pattern or UNKNOWN in key + pattern
    return is_open or fnmatchcase(key, pattern.replace(".#", "*").replace("#.", "*").replace("#", "*"))
