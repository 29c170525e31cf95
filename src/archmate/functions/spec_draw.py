"""Drawing what a rules file describes."""

from dataclasses import dataclass
from typing import Literal

from archmate.analysis.diagram import Diagram
from archmate.analysis.spec_diagrams import drawings_of
from archmate.errors import UsageError
from archmate.functions.arguments import argument
from archmate.functions.effective_rules import named_spec
from archmate.functions.job import Job


class Arguments:
    file: str = argument("A rules file, or a preset such as preset:ddd", positional=True)
    kind: Literal["layers", "domain", "architecture", "caseflow", "concepts"] | None = argument("Draw only this", None)


@dataclass
class Drawings:
    diagrams: list[Diagram]


def run(arguments: Arguments, job: Job) -> Drawings:
    drawings = drawings_of(named_spec(arguments.file, job))
    if diagrams := [diagram for kind, diagram in drawings if arguments.kind in (None, kind)]:
        return Drawings(diagrams)
    wanted = arguments.kind or "layers, domain, architecture, caseflow or concepts"
    raise UsageError(f"{arguments.file} has no {wanted} to draw.")
