"""Conversations as the page shows them, with no URL's credentials."""

from pathlib import PurePath
from typing import Any

from archmate.conversation.model import Conversation, Step, Turn
from archmate.conversation.planner import DEFAULT_MODEL
from archmate.conversation.retry import unfinished_steps
from archmate.conversation.session import parameters_of_step
from archmate.functions.arguments import Parameter
from archmate.functions.registry import TOOLS
from archmate.phrase import Lang, translate
from archmate.repository.address import is_url, project_name, without_credentials
from archmate.ui.blocks import Block, Figure, Heading, Paragraph, Table
from archmate.ui.explorer import picture_of
from archmate.ui.render.html import fragment
from archmate.ui.stored_blocks import from_stored
from archmate.ui.transcript import DECIDERS, route_title, title_of
from archmate.ui.web.file_names import file_names, stem_of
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

ACTIONS = [name for name, function in TOOLS.items() if function.routed or function.command]
"""What a card offers."""
_MULTI_LINE = ("rules", "document", "previous")
_FROM_THE_DRAFT = ("rules", "previous", "spec")
_EVIDENCE_SHOWN = 2000


def conversation_view(live: LiveConversation, lang: Lang) -> ConversationView:
    # Read first: a run that ends meanwhile must not look like one that was cut off.
    activity, conversation = live.activity, live.session.conversation
    turns = [_turn_view(turn, conversation, lang) for turn in conversation.turns]
    activity = "running" if live.activity == "running" else activity
    for turn in turns:
        if activity == "running" and turn is turns[-1]:
            turn.status = "running" if turn.status == "proposed" else turn.status
        elif turn.status == "running":
            turn.status = "interrupted"
        elif turn.status == "proposed" and turn is not turns[-1]:
            turn.status = "stopped"
        if turn.status in ("proposed", "running"):
            turn.retry = None
    return ConversationView(
        id=conversation.id,
        repository=folder_view(conversation.repo),
        ref=conversation.ref,
        activity=activity,
        pending=_safe(live.pending),
        turns=turns,
    )


def folder_view(repo: str | None) -> Folder | None:
    return None if repo is None else Folder(name=_name_of(repo), path=without_credentials(repo))


def _name_of(repo: str) -> str:
    return project_name(repo) if is_url(repo) else PurePath(repo).name


def needs_repository(turn: Turn, conversation: Conversation) -> bool:
    """A request that was not understood may be about one too."""

    def reads_code(step: Step) -> bool:
        is_placed = any(parameter.name == "repo" for parameter in parameters_of_step(step))
        return is_placed or step.kind in ("unsure", "declined")

    unplaced = (step for step in turn.steps if "repo" not in step.arguments)
    return conversation.repo is None and any(map(reads_code, unplaced))


def route_view(name: str, lang: Lang) -> Destination:
    return Destination(name=name, title=translate(route_title(name), lang))


def outcome_view(conversation: Conversation, turn: int, number: int, lang: Lang) -> OutcomeView:
    outcome = conversation.turns[turn].outcomes[number]
    result = (outcome.function and outcome.result) or {}
    blocks, where = _drawing_first(from_stored(outcome.view)), _where(conversation, turn, outcome.step)
    repository = _name_of(where.repo) if where else ""
    return OutcomeView(
        kind=outcome.kind,
        html=fragment(blocks, lang, f"t{turn}o{number}", _EVIDENCE_SHOWN),
        where=where,
        file_names=file_names(outcome, blocks, repository),
        json_name=f"{stem_of(repository, outcome.function or 'result')}.json",
        has_findings=bool(result.get("findings")),
        dsl=result.get("dsl"),
        picture=picture_of(outcome.function, result),
        sent=[SentView(**request) for request in outcome.sent],
    )


def _drawing_first(blocks: list[Block]) -> list[Block]:
    """The page shows every row of a table, which would push the diagram after it out of sight."""
    kinds = [type(block) for block in blocks]
    at = kinds.index(Figure) if Figure in kinds else 0
    if at < 3 or kinds[at - 3 : at] != [Heading, Table, Heading]:
        return blocks
    end = at + 1 + (kinds[at + 1 : at + 3] == [Paragraph, Paragraph])  # its caption, but not the closing coverage
    if at == 3:  # the title, which is the answer, stays on top
        return [blocks[0], *blocks[at:end], blocks[1], blocks[2], *blocks[end:]]
    return [*blocks[: at - 3], *blocks[at - 1 : end], *blocks[at - 3 : at - 1], *blocks[end:]]


def _where(conversation: Conversation, turn: int, step: int) -> RepositoryRef | None:
    """The repository of the newest step up to this one that gave a result on a repository."""
    steps = [
        earlier.steps[outcome.step]
        for number, earlier in enumerate(conversation.turns[: turn + 1])
        for outcome in earlier.outcomes
        if outcome.kind in ("result", "lookup") and (number, outcome.step) <= (turn, step)
    ]
    places = [(step.arguments.get("repo"), step.arguments.get("ref")) for step in reversed(steps)]
    places.append((conversation.repo, conversation.ref))
    return next((RepositoryRef(repo=without_credentials(repo), ref=ref) for repo, ref in places if repo), None)


def _turn_view(turn: Turn, conversation: Conversation, lang: Lang) -> TurnView:
    left = unfinished_steps(turn)
    return TurnView(
        request=_safe(turn.request),
        status=turn.status,
        steps=[_step_view(step, lang) for step in turn.steps],
        outcomes=[outcome.step for outcome in turn.outcomes],
        sent=[SentView(**request) for request in turn.sent],
        needs_repository=turn.status == "proposed" and needs_repository(turn, conversation),
        retry=None if turn.steps and not left else "all" if left == turn.steps else "rest",
    )


def _step_view(step: Step, lang: Lang) -> StepView:
    parameters = parameters_of_step(step)
    return StepView(
        text=_safe(step.text),
        kind=step.kind,
        route=step.function or step.expert or (DEFAULT_MODEL if step.kind == "answer" else None),
        title=translate(title_of(step), lang),
        decided_by=step.decided_by,
        decider=translate(DECIDERS[step.decided_by], lang),
        confidence=step.confidence,
        alternatives=[route_view(name, lang) for name in step.alternatives],
        rewritten=step.rewritten,
        uses_draft=step.uses_draft,
        reason=translate(step.reason, lang),
        passed_over=list(map(_safe, step.passed_over)),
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
