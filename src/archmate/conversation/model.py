"""A conversation as plain data: turns, each with the steps that were proposed and what came of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

StepKind = Literal["function", "answer", "inquiry", "follow_up", "summary", "declined", "unsure", "off_topic"]
"""`answer` goes to an expert or the default model; `follow_up` and `summary` are about earlier results.
In an `inquiry` a model calls functions until it can answer."""
Status = Literal["proposed", "running", "done", "failed", "stopped"]
FAILED = 2


@dataclass
class Term:
    """A piece of a request: a concept of the lexicon, a `name`, a `reference` to what was shown, or another `word`."""

    category: str
    value: str
    text: str
    """Empty for a concept that the phrase before it also means."""
    readings: dict[str, str] = field(default_factory=dict)
    """Of a name: how a query writes it as each kind of thing that it can be, the likeliest first."""

    @property
    def concept(self) -> str:
        return f"{self.category}:{self.value}"


def has(terms: Iterable[Term], *wanted: str) -> bool:
    """Whether any term is of one of these categories or concepts."""
    return any(term.category in wanted or term.concept in wanted for term in terms)


@dataclass
class Step:
    text: str
    """The part of the request that it serves."""
    kind: StepKind
    function: str | None = None
    expert: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    decided_by: Literal["local", "model", "default", "user"] = "local"
    confidence: float | None = None
    alternatives: list[str] = field(default_factory=list)
    """The next closest functions and experts."""
    rewritten: str | None = None
    uses_draft: bool = False
    """It takes the rules or the design that were drafted last."""
    terms: list[Term] = field(default_factory=list)
    """The request as it was understood, which a follow-up builds on."""
    passed_over: list[str] = field(default_factory=list)
    """The request's words that played no part."""
    selection: dict[str, Any] = field(default_factory=dict)
    """Of a follow-up: which items of the last result it is about."""
    reason: str = ""
    """Why it was declined."""


@dataclass
class Outcome:
    """One finished message of Archmate's."""

    step: int
    kind: Literal["result", "answer", "lookup", "error"]
    """A `lookup` is a call that a model made in an inquiry."""
    function: str | None = None
    result: Any = None
    """As `--format json` gives it."""
    text: str = ""
    """A model's answer, or what went wrong."""
    whole: bool = True
    """False for an answer or a result that was stopped or cut off."""
    unverified: list[str] = field(default_factory=list)
    """Citations in the answer that nothing shown to the model backs."""
    exit_code: int = 0
    sent: list[dict[str, Any]] = field(default_factory=list)
    """What left the machine for it, after redaction: `model`, `text` and `redacted`."""
    view: list[Any] = field(default_factory=list)
    """How the UI laid it out, so that it can be shown again."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """Of a lookup."""
    notices: list[str] = field(default_factory=list)
    """What bears on it, such as that another model stepped in."""

    @property
    def failed(self) -> bool:
        """A result can be a failure too, such as rules that were only partly drafted."""
        return self.exit_code == FAILED


@dataclass
class Turn:
    request: str
    lang: Literal["en", "zh"]
    steps: list[Step]
    status: Status = "proposed"
    outcomes: list[Outcome] = field(default_factory=list)
    sent: list[dict[str, Any]] = field(default_factory=list)
    """What left the machine and belongs to no outcome: to route the request, or for a step that was stopped."""


@dataclass
class Conversation:
    id: str = ""
    """Empty for one that is not stored."""
    repo: str | None = None
    ref: str | None = None
    turns: list[Turn] = field(default_factory=list)

    @property
    def repos(self) -> list[tuple[str, str | None]]:
        """Every repository that a result may have come from, with its ref."""
        steps = (step for turn in self.turns for step in turn.steps if step.function or step.kind == "inquiry")
        return [(step.arguments.get("repo") or ".", step.arguments.get("ref")) for step in steps]

    @property
    def ends_in_inquiry(self) -> bool:
        """The last thing shown is a model's answer from its own lookups."""
        last = next((turn for turn in reversed(self.turns) if turn.outcomes), None)
        return last is not None and last.steps[last.outcomes[-1].step].kind == "inquiry"

    def moved_to(self, repo: str | None) -> "Conversation":
        return self if repo in (None, self.repo) else replace(self, repo=repo, ref=None)

    def has_run_on(self, repo: str) -> bool:
        return any(step.arguments.get("repo") == repo for turn in self.turns if turn.outcomes for step in turn.steps)

    def last_result(self, *functions: str) -> tuple[Step, Outcome] | None:
        """The newest result, of one of these functions if any are given."""
        for turn in reversed(self.turns):
            for outcome in reversed(turn.outcomes):
                if outcome.kind == "result" and outcome.function and (not functions or outcome.function in functions):
                    return turn.steps[outcome.step], outcome
        return None
