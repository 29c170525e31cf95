"""Recovering the layers that a repository's authors meant. A file whose role is in doubt stays in no layer."""

from collections import Counter, defaultdict
from typing import NamedTuple

from archmate.analysis.recovery import concentric_styles, mvc_styles
from archmate.analysis.recovery.clues import Clues, applications
from archmate.analysis.recovery.styles import RANKS, Style, StyleMatch
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase, counted, listed

_NO_STYLE = Phrase(
    "Folder names, file names and annotations show no layered style.",
    "目录名、文件名和注解都没有体现出分层风格。",
)
_MIN_SHARE_OF_A_NAME = 0.1


class Layer(NamedTuple):
    name: str
    """The code's own word, or the role if the code has none for all of it."""
    role: str
    """The name of this layer in the style's preset. No two layers share one."""
    files: list[str]
    also_called: list[str]


class Recovery(NamedTuple):
    style: Style
    evidence: list[Phrase]
    layers: list[Layer]
    """Outermost first."""


def recover_layers(codebase: Codebase) -> Recovery:
    readings = [reading for files in applications(codebase) if (reading := _read(files, codebase))]
    if not readings:
        return Recovery("unknown", [_NO_STYLE], [])
    reading = max(readings, key=lambda candidate: len(candidate.placements))
    paths = defaultdict(list)
    for path, placement in reading.placements.items():
        paths[placement.role].append(path)
    evidence = list(reading.reasons)
    layers: list[Layer] = []
    for role in filter(paths.get, RANKS[reading.style]):
        placed = [reading.placements[path] for path in paths[role]]
        words = Counter(placement.word for placement in placed if placement.word)
        taken = {layer.name for layer in layers}
        names = [role] * (role in reading.two_sided) + _common(words)
        name, *others = [word for word in dict.fromkeys(names) if word not in taken] or [role]
        layers.append(Layer(name, role, paths[role], others))
        evidence.append(_told_by(name, Counter(placement.sign for placement in placed)))
    return Recovery(reading.style, evidence, layers)


def _read(files: list[Clues], codebase: Codebase) -> StyleMatch | None:
    return (
        concentric_styles.read(files, codebase)
        or mvc_styles.read_screens(files)
        or mvc_styles.read_mvc(files, codebase)
    )


def _told_by(name: str, signs: Counter[str]) -> Phrase:
    counts = (Phrase("{} ({})", "{}（{}）").fill(*sign) for sign in signs.most_common(3))
    size = counted(signs.total(), "file", "个文件")
    return Phrase("{}: {}, recognised by {}", "{}：{}，依据 {}").fill(
        name, size, listed(counts if len(signs) > 1 else signs)
    )


def _common(words: Counter[str]) -> list[str]:
    least = _MIN_SHARE_OF_A_NAME * words.total()
    return [word for word, number in words.most_common(3) if number >= least]
