"""`/api/conversations`: request, card, correction, confirmation, events and results."""

import os
from collections.abc import AsyncIterable
from typing import Annotated, Any

import pydantic_core
from fastapi import APIRouter, Depends, Path, Response
from fastapi.sse import EventSourceResponse

from archmate.conversation import store
from archmate.conversation.model import Outcome, Step, Turn
from archmate.conversation.session import parameters_of_step
from archmate.errors import UsageError
from archmate.functions.arguments import checked
from archmate.functions.registry import FUNCTIONS
from archmate.functions.results import plain
from archmate.phrase import Lang, Phrase, language_of
from archmate.ui.render import to_json
from archmate.ui.transcript import exported
from archmate.ui.web.errors import Conflict, NotFound
from archmate.ui.web.live_conversation import LiveConversation
from archmate.ui.web.presenters import ACTIONS, conversation_view, folder_view, needs_repository, outcome_view
from archmate.ui.web.schemas import (
    Confirmation,
    ConversationSummary,
    ConversationView,
    Correction,
    EventView,
    NewStep,
    NewTurn,
    OutcomeView,
    RepositoryRef,
)
from archmate.ui.web.served import only_repository
from archmate.ui.web.server_state import CurrentState, ServerState

routes = APIRouter(prefix="/conversations", tags=["conversations"])

_FILE_ARGUMENTS = {"file", "spec"}


def _live(id: str, server: CurrentState) -> LiveConversation:
    return server.live(id)


Open = Annotated[LiveConversation, Depends(_live)]
Index = Annotated[int, Path(ge=0, description="Counted from 0")]


@routes.get("")
def list_conversations(server: CurrentState) -> list[ConversationSummary]:
    return [
        ConversationSummary(
            id=listing.id, title=listing.title, repository=folder_view(listing.repo), updated=listing.updated
        )
        for listing in store.listings()
        if server.serves(listing.repo)
    ]


@routes.post("", status_code=201)
def start_conversation(server: CurrentState) -> ConversationView:
    return conversation_view(server.live(store.create().id), "en")


@routes.get("/{id}")
def show_conversation(live: Open, lang: Lang = "en") -> ConversationView:
    return conversation_view(live, lang)


@routes.delete("/{id}", status_code=204)
def delete_conversation(id: str, server: CurrentState) -> None:
    server.delete(id)


@routes.get("/{id}/export", response_class=Response, responses={200: {"content": {"text/markdown": {}}}})
def export_conversation(live: Open) -> Response:
    conversation = store.load(live.session.conversation.id)
    name = {"content-disposition": f'attachment; filename="archmate-{conversation.id}.md"'}
    return Response(exported(conversation).encode(errors="replace"), headers=name, media_type="text/markdown")


@routes.put("/{id}/repository")
def choose_repository(where: RepositoryRef, live: Open, server: CurrentState, lang: Lang = "en") -> ConversationView:
    """A git URL is cloned before the reply. A card that waited for a repository is made again, and any other ends."""
    with server.working(live, "opening"):
        server.job.repository(where.repo, where.ref or None)
        conversation = live.session.conversation
        waited = [
            turn
            for turn in conversation.turns[-1:]
            if turn.status == "proposed" and needs_repository(turn, conversation)
        ]
        live.session.choose_repository(server.absolute(where.repo), where.ref or None)
        if waited:
            live.session.plan_again()
        else:
            _drop_waiting_turn(live)
    return conversation_view(live, lang)


@routes.post("/{id}/turns", status_code=201)
def propose(asking: NewTurn, live: Open, server: CurrentState, lang: Lang = "en") -> ConversationView:
    """Adds a turn that waits to be confirmed. A model writes in Chinese if `lang` or the request is Chinese."""
    with server.working(live, "proposing", asking.request):
        _drop_waiting_turn(live)
        if live.session.conversation.repo is None and (only := only_repository(server.job)):
            live.session.choose_repository(only)
        live.session.propose(asking.request, "zh" if lang == "zh" else language_of(asking.request))
    return conversation_view(live, lang)


@routes.post("/{id}/turns/{turn}/retry", status_code=201)
def retry(turn: Index, live: Open, server: CurrentState, lang: Lang = "en") -> ConversationView:
    """Adds a turn with what that one left unfinished, and the same arguments. It waits to be confirmed."""
    with server.working(live, "proposing"):
        if turn >= len(live.session.conversation.turns):
            raise NotFound(Phrase("The conversation has no such message.", "对话中没有这条消息。"))
        _drop_waiting_turn(live)
        live.session.retry(turn)
    return conversation_view(live, lang)


@routes.post("/{id}/turns/{turn}/steps", status_code=201)
def add_step(turn: Index, step: NewStep, live: Open, server: CurrentState, lang: Lang = "en") -> ConversationView:
    with server.working(live, "proposing"):
        _waiting(live, turn)
        live.session.add_step(step.request)
    return conversation_view(live, lang)


@routes.delete("/{id}/turns/{turn}/steps/{step}")
def drop_step(turn: Index, step: Index, live: Open, lang: Lang = "en") -> ConversationView:
    with live.claimed("proposing"):
        _waiting(live, turn)
        live.session.drop_step(step)
    return conversation_view(live, lang)


@routes.put("/{id}/turns/{turn}/steps/{step}")
def correct(
    turn: Index, step: Index, correction: Correction, live: Open, server: CurrentState, lang: Lang = "en"
) -> ConversationView:
    """Sends a step elsewhere. Once it is run, the router learns from it."""
    if correction.route in FUNCTIONS and correction.route not in ACTIONS:
        raise UsageError(Phrase("{} cannot be chosen in a conversation.", "对话中不能选择 {}。").fill(correction.route))
    with server.working(live, "proposing"):
        _waiting(live, turn)
        live.session.correct(step, correction.route)
    return conversation_view(live, lang)


@routes.post("/{id}/turns/{turn}/run", status_code=202)
def confirm(
    turn: Index, confirmation: Confirmation, live: Open, server: CurrentState, lang: Lang = "en"
) -> ConversationView:
    """Starts the waiting turn. It goes on whether or not anyone follows its events."""
    with server.running_afterwards(live):
        steps = _waiting(live, turn).steps
        if len(confirmation.arguments) > len(steps):
            raise UsageError(Phrase("The request has no step {}.", "请求中没有第 {} 步。").fill(len(steps) + 1))
        changes = dict(enumerate(confirmation.arguments))
        repo = live.session.conversation.repo
        changed = [_changed(step, changes.get(number, {}), repo, server) for number, step in enumerate(steps)]
        for number, arguments in enumerate(changed):
            live.session.set_arguments(number, arguments)
    return conversation_view(live, lang)


@routes.post("/{id}/turns/{turn}/dismiss")
def dismiss(turn: Index, live: Open, lang: Lang = "en") -> ConversationView:
    with live.claimed("proposing"):
        _waiting(live, turn)
        live.session.dismiss()
    return conversation_view(live, lang)


@routes.post("/{id}/stop", status_code=204)
def stop(live: Open) -> None:
    live.stop()


@routes.get("/{id}/events", response_class=EventSourceResponse)
async def follow_events(live: Open, lang: Lang = "en", html: bool = False) -> AsyncIterable[EventView]:
    """Everything that the current or last piece of work has said, from its start to its `end`."""
    async for happening in live.log.follow(lang, html):
        yield happening


@routes.get("/{id}/turns/{turn}/outcomes/{outcome}")
def show_outcome(turn: Index, outcome: Index, live: Open, lang: Lang = "en") -> OutcomeView:
    _outcome(live, turn, outcome)
    return outcome_view(live.session.conversation, turn, outcome, lang)


@routes.get("/{id}/turns/{turn}/outcomes/{outcome}/json", response_model=dict[str, Any])
def outcome_as_json(turn: Index, outcome: Index, live: Open) -> Response:
    """A result as `--format json` gives it, or the `text` of an answer or an error."""
    found = _outcome(live, turn, outcome)
    return json_response(found.result if found.kind == "result" else {"text": found.text})


def json_response(value: object, lang: Lang = "en") -> Response:
    try:
        body = pydantic_core.to_json(plain(value, lang))  # four times as fast as the standard library
    except pydantic_core.PydanticSerializationError:  # as for a file name that is not UTF-8
        body = to_json(value, lang).encode(errors="replace")
    return Response(body, media_type="application/json")


def _outcome(live: LiveConversation, turn: int, outcome: int) -> Outcome:
    turns = live.session.conversation.turns
    if turn >= len(turns) or outcome >= len(turns[turn].outcomes):
        raise NotFound(Phrase("The conversation has no such message.", "对话中没有这条消息。"))
    return turns[turn].outcomes[outcome]


def _waiting(live: LiveConversation, turn: int) -> Turn:
    """Naming the turn keeps one tab from confirming a card that another tab has replaced."""
    turns = live.session.conversation.turns
    if turn != len(turns) - 1 or turns[turn].status != "proposed":
        raise Conflict(Phrase("That request is not waiting to be confirmed.", "该请求已不在等待确认。"))
    return turns[turn]


def _drop_waiting_turn(live: LiveConversation) -> None:
    if any(turn.status == "proposed" for turn in live.session.conversation.turns[-1:]):
        live.session.dismiss()


def _changed(step: Step, changes: dict[str, Any], repo: str | None, server: ServerState) -> dict[str, object]:
    parameters = parameters_of_step(step)
    arguments = checked(parameters, step.arguments | changes)
    if any(parameter.name == "repo" for parameter in parameters):
        if not (named := arguments.get("repo") or repo):
            raise UsageError(Phrase("Choose a repository first.", "请先选择仓库。"))
        repo = arguments["repo"] = server.absolute(str(named))
    for name in arguments.keys() & _FILE_ARGUMENTS if repo else ():
        # "docs/standard.md" means the one in the repository under discussion, if it has one.
        inside = os.path.join(repo or "", str(arguments[name]))
        if server.serves(inside) and os.path.isfile(inside):
            arguments[name] = inside
    return arguments
