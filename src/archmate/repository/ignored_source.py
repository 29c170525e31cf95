"""Source that a .gitignore matches, where there is no git to say whether it was committed.

`out/`, `build/` and `lib/` are meant for build output, but they also match packages such as `port/out/`.
"""

import re

_WRITTEN = (".java", ".kt", ".go", ".py", ".ts", ".tsx", ".jsx", ".vue", ".svelte", ".astro")
_NEVER_COPIED = (".java", ".kt", ".go", ".ts", ".tsx", "/__init__.py")
"""No build puts these directly into its output folder."""
_BUILD_FILE = r"(?:^|/)(?:pom\.xml|build\.xml|[^/]+\.gradle(?:\.kts)?|package\.json|go\.mod|pyproject\.toml|setup\.py)$"
_OUTPUT = ("bin", "build", "coverage", "dist", "obj", "out", "target", "temp", "tmp", "vendor")
_ENVIRONMENT = ("pyvenv.cfg", "conda-meta/")


def is_source(path: str) -> bool:
    """Compilers emit JavaScript, so it counts only under `src`, and not among a site's assets."""
    if path.endswith((".js", ".mjs", ".cjs", ".d.ts")):
        return "/src/" in f"/{path}" and not re.search("/(?:assets|public|resources|static|webapp)/", path)
    return path.endswith(_WRITTEN)


def is_outside_npm(path: str) -> bool:
    """Whether it is source in a language for which `node_modules` is a name like any other."""
    return path.endswith((".java", ".kt", ".go", ".py"))


def is_emitted(path: str, beside: list[str]) -> bool:
    """Whether the TypeScript that it was compiled from lies beside it."""
    stem = re.sub(r"\.(?:js|d\.ts)$", "", path)
    return stem != path and (f"{stem}.ts" in beside or f"{stem}.tsx" in beside)


def holds_output(folder: str, entries: list[str], beside: list[str]) -> bool:
    """Whether a tool filled this folder, given its own entries and the files beside it."""
    parent, _, name = folder[:-1].rpartition("/")
    if name.startswith((".", "__")) or any(folder + mark in entries for mark in _ENVIRONMENT):
        return True
    if name not in _OUTPUT or (parent and not any(re.search(_BUILD_FILE, path) for path in beside)):
        return False
    return not any(path.endswith(_NEVER_COPIED) and not path.endswith(".d.ts") for path in entries)
