"""The router's data types: routes, candidates and decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Route:
    """A destination with a description, example requests, or both."""

    name: str
    description: str = ""
    examples: Sequence[str] = ()


@dataclass(frozen=True)
class Candidate:
    route: str
    probability: float


@dataclass(frozen=True)
class Neighbour:
    route: str
    example: str
    similarity: float


@dataclass(frozen=True)
class Decision:
    route: str | None
    """None when the router is unsure, or sure that no route fits."""
    confidence: float
    """The local router's calibrated probability that its best route is right."""
    decided_by: Literal["local", "model", "default"]
    candidates: Sequence[Candidate] = ()
    """The closest routes, best first."""
    nearest: Sequence[Neighbour] = ()
    off_topic: bool = False
    """The request plainly belongs to no route, so there is nothing close to offer."""
    arguments: Mapping[str, object] = field(default_factory=dict)
    """What a model that chose a function passed to it."""
    rewritten: str | None = None
    """The input as a model that chose an expert reworded it."""
