"""What the API's routes share: the job, the open conversations, and the limit on work at once."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated

from fastapi import Depends, Request

from archmate.conversation import store
from archmate.conversation.session import Session, SharedPlanner
from archmate.errors import ArchmateError, Stopped, UsageError
from archmate.events import Event, listening
from archmate.functions.job import Job
from archmate.phrase import Phrase
from archmate.repository.address import is_url
from archmate.ui.transcript import lay_out
from archmate.ui.web.errors import Conflict, TooBusy
from archmate.ui.web.live_conversation import Entry, LiveConversation
from archmate.ui.web.schemas import Activity

MAX_RUNS = 16


class ServerState:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._planning = SharedPlanner(job)
        self._open: dict[str, LiveConversation] = {}
        self._opening = threading.Lock()
        self._slots = threading.Semaphore(MAX_RUNS)

    def warm(self) -> None:
        """Fit the router in the background. If that fails, the first request meets the same fault and reports it."""

        def tell_those_waiting(event: Event) -> None:
            for live in list(self._open.values()):
                if live.activity == "proposing":
                    live.note(event)

        def prepare() -> None:
            with suppress(ArchmateError), listening(tell_those_waiting):
                self._planning.planner.fallback.router.prepare()

        threading.Thread(target=prepare, daemon=True).start()

    def live(self, id: str) -> LiveConversation:
        """Conversations stay in memory, because the store keeps no URL's credentials."""
        with self._opening:
            if id not in self._open:
                conversation = store.load(id)
                if not self.serves(conversation.repo):
                    raise store.NoSuchConversation(id)
                self._open[id] = LiveConversation(Session(conversation, self._planning, lay_out))
            return self._open[id]

    def delete(self, id: str) -> None:
        self.live(id).stop()
        with self._opening:
            store.delete(id)
            self._open.pop(id, None)

    def serves(self, repo: str | None) -> bool:
        """The store also holds the terminal's conversations, and those of servers that had other folders."""
        try:
            self.absolute(repo or ".")
        except UsageError:
            return False
        return True

    def absolute(self, repo: str) -> str:
        return repo if is_url(repo) else str(self.job.path(repo).absolute())

    @contextmanager
    def slot(self) -> Iterator[None]:
        if not self._slots.acquire(blocking=False):
            raise TooBusy(
                Phrase(
                    "The server is running {} jobs, which is its limit. Try again when one has ended.",
                    "服务器正在执行 {} 个任务，已达上限。请稍后重试。",
                ).fill(MAX_RUNS)
            )
        try:
            yield
        finally:
            self._slots.release()

    @contextmanager
    def working(self, live: LiveConversation, activity: Activity, pending: str = "") -> Iterator[None]:
        with live.claimed(activity, pending), self.slot(), listening(live.hear):
            yield

    @contextmanager
    def running_afterwards(self, live: LiveConversation) -> Iterator[None]:
        """The block readies the waiting turn, which then runs in a thread of its own, whoever is watching."""
        with ExitStack() as held:
            held.enter_context(live.claimed("running"))
            held.enter_context(self.slot())
            yield
            threading.Thread(target=self._run, args=(live, held.pop_all()), daemon=True).start()

    def _run(self, live: LiveConversation, held: ExitStack) -> None:
        steps = live.session.conversation.turns[-1].steps
        with suppress(ArchmateError), held, listening(live.hear), suppress(Stopped):
            live.session.run(lambda _outcome, _result: live.log.add(Entry("outcome")))
        if any(step.decided_by == "user" for step in steps):
            self.warm()

    @contextmanager
    def serving(self, client_left: threading.Event) -> Iterator[None]:
        """Work outside a conversation, which nobody can come back to."""

        def stop_if_left(_event: Event) -> None:
            if client_left.is_set():
                raise Stopped

        try:
            with self.slot(), listening(stop_if_left):
                yield
        except Stopped:
            raise Conflict(Phrase("The work was stopped.", "已停止。")) from None


async def _current_state(request: Request) -> ServerState:
    server: ServerState = request.app.state.server
    return server


async def _client_left(request: Request) -> AsyncIterator[threading.Event]:
    left = threading.Event()
    disconnect = asyncio.ensure_future(request.receive())  # the body has been read, so nothing else can come
    disconnect.add_done_callback(lambda _: left.set())
    try:
        yield left
    finally:
        disconnect.cancel()


CurrentState = Annotated[ServerState, Depends(_current_state)]
ClientLeft = Annotated[threading.Event, Depends(_client_left)]
