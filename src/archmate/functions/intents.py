"""The functions as routes. `examples/<name>.txt` has one request a line."""

from pathlib import Path

from archmate.functions.mentions import find_mentions
from archmate.functions.registry import ROUTED
from archmate.routing.route import Route


def function_routes() -> list[Route]:
    return [
        Route(name, str(function.summary), (function.summary.zh, *examples_of(name)))
        for name, function in ROUTED.items()
    ]


def off_topic_examples() -> list[str]:
    """Requests that no function should get, many of them worded like those that one should."""
    return examples_of("off_topic")


def examples_of(name: str) -> list[str]:
    lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [find_mentions(line).neutral for line in lines if line]
