"""The diagram formats of a view."""

from collections.abc import Callable
from typing import TypeVar

from archmate.analysis.diagram import Diagram
from archmate.analysis.drawing import to_dot, to_mermaid, to_svg
from archmate.phrase import Lang

Result = TypeVar("Result")


def diagram_formats(get_diagram: Callable[[Result], Diagram]) -> dict[str, Callable[[Result, Lang], str]]:
    return {
        "mermaid": lambda result, lang: to_mermaid(get_diagram(result), lang),
        "dot": lambda result, lang: to_dot(get_diagram(result), lang),
        "svg": lambda result, lang: to_svg(get_diagram(result), lang),
    }
