"""The request and response schemas of the web API."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from archmate.conversation.model import Status, StepKind
from archmate.phrase import Lang

Activity = Literal["idle", "opening", "proposing", "running"]
MAX_REQUEST_CHARACTERS = 100_000
MAX_RULES_CHARACTERS = 1_000_000
MAX_EXCERPTS = 200


def _storable(arguments: dict[str, Any]) -> dict[str, Any]:
    json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()  # raises ValueError
    return arguments


Arguments = Annotated[dict[str, Any], AfterValidator(_storable)]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _encodable(cls, value: object) -> object:
        """JSON can spell half of a surrogate pair, and so can a file's name. UTF-8 cannot."""
        return value.encode(errors="replace").decode() if isinstance(value, str) else value


class ErrorDetail(Schema):
    message: str
    type: str
    param: str | None
    code: str


class ErrorResponse(Schema):
    error: ErrorDetail


class RepositoryRef(Schema):
    repo: str = Field(min_length=1, max_length=4000, examples=["."])
    """A folder under the served ones, or a git URL."""
    ref: str | None = Field(None, max_length=250)


class NewTurn(Schema):
    request: str = Field(max_length=MAX_REQUEST_CHARACTERS, examples=["draw the layers"])


class NewStep(Schema):
    request: str = Field(max_length=MAX_REQUEST_CHARACTERS, examples=["check the API"])


class Correction(Schema):
    route: str = Field(examples=["list_endpoints"])
    """A function's or an expert's name, or `default` for the default model."""


class Confirmation(Schema):
    arguments: list[Arguments] = []
    """For each step, the arguments to change. Null puts one back to its default."""


class Destination(Schema):
    name: str
    title: str


class Folder(Schema):
    name: str
    path: str


class Setup(Schema):
    repositories: list[Folder]
    routes: list[Destination]
    has_model: bool


class FormField(Schema):
    name: str
    help: str
    control: Literal["line", "text", "lines", "number", "checkbox", "select"]
    choices: list[str]
    required: bool
    default: Any
    value: Any


class StepView(Schema):
    text: str
    kind: StepKind
    route: str | None
    title: str
    decided_by: str
    decider: str
    """`decided_by` in words."""
    confidence: float | None
    alternatives: list[Destination]
    rewritten: str | None
    uses_draft: bool
    reason: str = ""
    """Why it was declined."""
    passed_over: list[str] = []
    """The request's words that played no part."""
    fields: list[FormField]


class SentView(Schema):
    model: str | None
    text: str
    redacted: dict[str, int]


class TurnView(Schema):
    request: str
    status: Status | Literal["interrupted"]
    steps: list[StepView]
    outcomes: list[int]
    """For each finished message, the step that it came from."""
    sent: list[SentView] = []
    """The requests to a model that belong to no message, such as those that routed it."""
    needs_repository: bool = False
    """It cannot run until the conversation has one."""
    retry: Literal["all", "rest"] | None = None
    """What a retry would do, if the turn left anything unfinished."""


class ConversationView(Schema):
    id: str
    repository: Folder | None
    ref: str | None
    activity: Activity
    pending: str
    """The request that is being routed."""
    turns: list[TurnView]


class ConversationSummary(Schema):
    id: str
    title: str
    repository: Folder | None
    updated: str


class OutcomeView(Schema):
    kind: Literal["result", "answer", "lookup", "error"]
    html: str
    where: RepositoryRef | None
    """The repository that its places are in."""
    has_findings: bool = False
    dsl: str | None = None
    picture: dict[str, str] | None = None
    """The explorer's view of a trace or an impact."""
    sent: list[SentView] = []
    file_names: list[str | None] = []
    """For each diagram and block of code in `html`, the name to save it under, if it is worth saving."""
    json_name: str = "result.json"


class EventView(Schema):
    """`partial` is a result so far, `outcome` says that a message is stored, and `end` that the work is over."""

    kind: Literal["progress", "notice", "answer", "reasoning", "choice", "dsl", "partial", "outcome", "error", "end"]
    text: str = ""
    html: str = ""
    """If it was asked for: the partial result, or the whole answer so far."""
    lasting: bool = False
    """A notice that the next message repeats."""
    done: int = 0
    total: int = 0


class SourceQuery(RepositoryRef):
    file: str = Field(max_length=4000, examples=["README.md"])
    """A path in the repository, or the end of one."""


class Source(Schema):
    files: list[str]
    """The files that the name fits, or else those in the folder of that name."""
    text: str | None
    """Null when there are several."""
    is_folder: bool = False


class Location(Schema):
    file: str
    line: int = Field(ge=0, le=10**8)


class ExcerptsQuery(RepositoryRef):
    places: list[Location] = Field(max_length=MAX_EXCERPTS)


class Lines(Schema):
    line: int
    """The number of the first."""
    text: str


class Rules(Schema):
    rules: str = Field(max_length=MAX_RULES_CHARACTERS, examples=['include("preset:rest")'])


class RulesDraft(Rules):
    repo: str | None = Field(None, max_length=4000)
    """The repository whose files the rules may include."""
    ref: str | None = Field(None, max_length=250)


class RulesCheck(RepositoryRef, Rules):
    lang: Lang = "en"


class RulesProblem(Schema):
    file: str | None = None
    """The included file that it is in, if any."""
    line: int
    column: int
    severity: Literal["error", "warning"]
    message: str
    suggestion: str
