"""Which files are controllers, services, repositories and entities."""

from collections import defaultdict

from archmate.graph.codebase import Codebase


def files_of_role(codebase: Codebase, role: str) -> list[str]:
    if role in ("test", "generated"):
        return [path for path, file in codebase.files.items() if file.role == role]
    return roles_of(codebase).get(role, [])


def roles_of(codebase: Codebase) -> dict[str, list[str]]:
    roles = codebase.inputs.derive("roles", lambda: _recognise(codebase))
    codebase.save()
    return roles


def _recognise(codebase: Codebase) -> dict[str, list[str]]:
    """What the code does settles it where that is known, and otherwise its names and annotations do."""
    codebase.inputs.read_everything()
    graph, roles = codebase.packed, roles_by_convention(codebase)
    if (
        entities := {node.file for node in graph.nodes("entity") if (node.details or {})["persistence"] != "SQL"}
        & codebase.files.keys()
    ):
        roles = {path: role for path, role in roles.items() if role != "entity"} | dict.fromkeys(entities, "entity")
    handlers = (graph.node(edge.target) for edge in graph.edges("handles") if edge.source.startswith("endpoint:"))
    roles |= {handler.file: "controller" for handler in handlers if handler and handler.role == "production"}
    files = defaultdict(list)
    for path, role in sorted(roles.items()):
        files[role].append(path)
    return dict(files)


def roles_by_convention(codebase: Codebase) -> dict[str, str]:
    """By file, from names and annotations."""
    from archmate.analysis.recovery.clues import applications
    from archmate.analysis.recovery.mvc_styles import mvc_roles

    mybatis = any(path.endswith("Mapper.xml") for path in codebase.repository.paths)
    return {
        path: "entity" if placement.role == "model" else placement.role
        for files in applications(codebase)
        for path, placement in mvc_roles(files, mybatis).items()
    }
