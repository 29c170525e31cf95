"""The layered style, the map of modules, and the cycles in both."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from archmate.analysis.code_diagrams import layer_diagram, module_diagram, upward_links
from archmate.analysis.coupling import Coupling, Link, Module, module_coupling
from archmate.analysis.diagram import Diagram
from archmate.analysis.locations import main_files
from archmate.analysis.modules import files_of_module
from archmate.analysis.recovery import Layer, recover_layers
from archmate.analysis.recovery.clues import clients_beside_a_backend, frontend_beside_a_backend
from archmate.analysis.recovery.styles import RANKS, Style
from archmate.analysis.services import Summary, several_services
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.phrase import Phrase
from archmate.scanning.sources import ScanCoverage


class Arguments(RepoArguments):
    module: str | None = argument(
        Phrase(
            "Map the inside of this module, folder or package; . maps all", "查看某个模块、目录或包的内部；. 表示全部"
        ),
        None,
    )


class Cycle(NamedTuple):
    among: Literal["layers", "modules"]
    members: list[str]
    cut: list[Link]


class LayerUse(NamedTuple):
    from_: str
    to: str
    edges: int
    mutual: bool


@dataclass
class Layering:
    name: str
    style: Style
    evidence: list[Phrase]
    layers: list[Layer]
    dependencies: list[LayerUse]
    upward: list[Link]
    cycles: list[Cycle]
    module: str | None
    modules: list[Module]
    files_in_no_layer: int
    """Without the two kinds below, which are left out on purpose."""
    frontend_files: int
    """Of frontends and client apps beside a backend."""
    files_off_the_map: int
    """Examples, scripts, migrations and the like."""
    system: Summary | None
    """The services, where there are several or it is a modular monolith."""
    coverage: ScanCoverage
    diagram: Diagram = field(repr=False)


def run(arguments: Arguments, job: Job) -> Layering:
    codebase = job.codebase(arguments)
    recovery = recover_layers(codebase)
    mapped = main = main_files(codebase)
    zoom = (arguments.module or "").strip()
    if zoom not in ("", "."):
        mapped = files_of_module(zoom, main, codebase.production)
    ranks = {path: RANKS[recovery.style][layer.role] for layer in recovery.layers for path in layer.files}
    modules = module_coupling(codebase, mapped, {} if zoom else ranks)
    layers = Coupling(codebase, {layer.name: layer.files for layer in recovery.layers})
    name = codebase.repository.name
    upward = upward_links(recovery, layers)
    cycles = [Cycle("layers", *cycle) for cycle in layers.cycles(upward) if not zoom]
    reported = [cycle.members for cycle in cycles]  # the modules may be the layers
    cycles += [Cycle("modules", *cycle) for cycle in modules.cycles() if cycle.members not in reported]
    unplaced = {file.path for file in main} - ranks.keys()
    frontend = frontend_beside_a_backend(codebase) if recovery.layers else set()
    if recovery.style == "mvc":
        frontend |= clients_beside_a_backend(codebase)
    return Layering(
        name,
        recovery.style,
        recovery.evidence,
        recovery.layers,
        [LayerUse(*pair, weight, pair[::-1] in layers.links) for pair, weight in layers.weights.items()],
        [Link(*pair, layers.links[pair]) for pair in upward],
        cycles,
        zoom or None,
        modules.modules,
        len(unplaced - frontend),
        len(unplaced & frontend),
        len(codebase.production) - len(main),
        None if zoom else several_services(codebase),
        codebase.coverage,
        layer_diagram(name, recovery, layers) if recovery.layers and not zoom else module_diagram(name, modules),
    )
