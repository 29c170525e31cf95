"""The explorer's page. The server sends its files one by one, and a report holds them as one script."""

import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def static_files() -> dict[str, str]:
    return {file.name: file.read_text(encoding="utf-8") for file in files(__package__).joinpath("static").iterdir()}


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
