"""Conversations as the page shows them, with no URL's credentials."""

from pathlib import PurePath
from typing import Any

from archmate.conversation.model import Conversation, Step, Turn
from archmate.functions.arguments import Parameter
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Lang, translate
from archmate.repository.address import is_url, project_name, without_credentials
from archmate.ui.blocks import Block, Figure, Heading, Paragraph, Table
from archmate.ui.render.html import fragment
from archmate.ui.stored_blocks import from_stored
from archmate.ui.transcript import DECIDERS, route_title, title_of
from archmate.ui.web.live_conversation import LiveConversation
from archmate.ui.web.schemas import (
    ConversationView,
    Destination,
    Folder,
    FormField,
    OutcomeView,
    RepositoryRef,
    SentView,
    StepView,
    TurnView,
)

_MULTI_LINE = ("rules", "document", "previous")
_FROM_THE_DRAFT = ("rules", "previous", "spec")
_EVIDENCE_SHOWN = 2000


def conversation_view(live: LiveConversation, lang: Lang) -> ConversationView:
    # Read first: a run that ends meanwhile must not look like one that was cut off.
    activity, conversation = live.activity, live.session.conversation
    turns = [_turn_view(turn, lang) for turn in conversation.turns]
    activity = "running" if live.activity == "running" else activity
    for turn in turns:
        if activity == "running" and turn is turns[-1]:
            turn.status = "running" if turn.status == "proposed" else turn.status
        elif turn.status == "running":
            turn.status = "interrupted"
        elif turn.status == "proposed" and turn is not turns[-1]:
            turn.status = "stopped"
    return ConversationView(
        id=conversation.id,
        repository=folder_view(conversation.repo),
        ref=conversation.ref,
        activity=activity,
        pending=_safe(live.pending),
        turns=turns,
    )


def folder_view(repo: str | None) -> Folder | None:
    if repo is None:
        return None
    return Folder(name=project_name(repo) if is_url(repo) else PurePath(repo).name, path=without_credentials(repo))


def route_view(name: str, lang: Lang) -> Destination:
    return Destination(name=name, title=translate(route_title(name), lang))


def outcome_view(conversation: Conversation, turn: int, number: int, lang: Lang) -> OutcomeView:
    outcome = conversation.turns[turn].outcomes[number]
    result = outcome.result if outcome.function else {}
    return OutcomeView(
        kind=outcome.kind,
        html=fragment(_drawing_first(from_stored(outcome.view)), lang, f"t{turn}o{number}", _EVIDENCE_SHOWN),
        where=_where(conversation, turn, outcome.step),
        has_findings=bool(result.get("findings")),
        dsl=result.get("dsl"),
        sent=[SentView(**request) for request in outcome.sent],
    )


def _drawing_first(blocks: list[Block]) -> list[Block]:
    """The page shows every row of a table, which would push the diagram after it out of sight."""
    kinds = [type(block) for block in blocks]
    at = kinds.index(Figure) if Figure in kinds else 0
    if at < 3 or kinds[at - 3 : at] != [Heading, Table, Heading]:
        return blocks
    end = at + 1 + (kinds[at + 1 : at + 3] == [Paragraph, Paragraph])  # its caption, but not the closing coverage
    return [*blocks[: at - 3], *blocks[at - 1 : end], *blocks[at - 3 : at - 1], *blocks[end:]]


def _where(conversation: Conversation, turn: int, step: int) -> RepositoryRef | None:
    """The repository of the newest step up to this one that gave a result on a repository."""
    steps = [
        earlier.steps[outcome.step]
        for number, earlier in enumerate(conversation.turns[: turn + 1])
        for outcome in earlier.outcomes
        if outcome.kind == "result" and (number, outcome.step) <= (turn, step)
    ]
    places = [(step.arguments.get("repo"), step.arguments.get("ref")) for step in reversed(steps)]
    places.append((conversation.repo, conversation.ref))
    return next((RepositoryRef(repo=without_credentials(repo), ref=ref) for repo, ref in places if repo), None)


def _turn_view(turn: Turn, lang: Lang) -> TurnView:
    return TurnView(
        request=_safe(turn.request),
        status=turn.status,
        steps=[_step_view(step, lang) for step in turn.steps],
        outcomes=[outcome.step for outcome in turn.outcomes],
        sent=[SentView(**request) for request in turn.sent],
    )


def _step_view(step: Step, lang: Lang) -> StepView:
    parameters = FUNCTIONS[step.function].offered_parameters if step.function else []
    return StepView(
        text=_safe(step.text),
        kind=step.kind,
        route=step.function or step.expert,
        title=translate(title_of(step), lang),
        decided_by=step.decided_by,
        decider=translate(DECIDERS[step.decided_by], lang),
        confidence=step.confidence,
        alternatives=[route_view(name, lang) for name in step.alternatives],
        rewritten=step.rewritten,
        uses_draft=step.uses_draft,
        fields=[
            _field(parameter, step, lang)
            for parameter in parameters
            if not (step.uses_draft and parameter.name in _FROM_THE_DRAFT)
        ],
    )


def _field(parameter: Parameter, step: Step, lang: Lang) -> FormField:
    value = step.arguments.get(parameter.name)
    return FormField(
        name=parameter.name,
        help=translate(parameter.help, lang),
        control=_control(parameter, value),
        choices=list(parameter.choices),
        required=parameter.required,
        default=parameter.default,
        value=_safe(value) if isinstance(value, str) else value,
    )


def _control(parameter: Parameter, value: object) -> Any:
    if parameter.many or parameter.choices:
        return "lines" if parameter.many else "select"
    if parameter.type is not str:
        return "checkbox" if parameter.type is bool else "number"
    return "text" if parameter.name in _MULTI_LINE or "\n" in str(value) else "line"


def _safe(text: str) -> str:
    return without_credentials(text, keep_queries=True)
