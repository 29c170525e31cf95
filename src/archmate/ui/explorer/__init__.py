"""The explorer's page. The server sends its files one by one, and a report holds them as one script."""

import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from typing import Any

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def static_files() -> dict[str, str]:
    return {file.name: file.read_text(encoding="utf-8") for file in files(__package__).joinpath("static").iterdir()}


def picture_of(function: str | None, result: dict[str, Any]) -> dict[str, str] | None:
    """The state that shows a result, if it is a trace or an impact."""
    if function not in ("trace", "impact") or not result.get("targets"):
        return None
    first, *others = (target["id"] if function == "trace" else target for target in result["targets"])
    return {"view": function, "at": first, "also": "\n".join(others)}


def script(entry: str) -> str:
    """A module and all that it imports. They may use named imports and exported declarations, and no other form."""
    sources, imports, pending = static_files(), {}, [entry]
    for name in pending:
        imports[name] = [found[2] for found in _IMPORT.finditer(sources[name])]
        pending += [imported for imported in imports[name] if imported not in pending]
    parts = ["const modules = {};"]
    for name in TopologicalSorter(imports).static_order():
        exported = ", ".join(found[2] for found in _EXPORT.finditer(sources[name]))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', sources[name]))
        parts.append(f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();')
    return "\n".join(parts)
