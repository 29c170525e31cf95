"""Path aliases that a bundler's configuration states literally. The configuration is code, and is never run."""

import re

from archmate.languages.typescript.settings import join
from archmate.repository.repository import Repository

_TOOLS = ("vite.config", "vue.config", "webpack.config", "craco.config", "babel.config", "nuxt.config")
_TABLE = r"\balias\s*[:=]\s*[{\[]((?:[^{}\[\]]|\{[^{}]*\}){0,4000})"
_QUOTED = r"""["'`]([^"'`\n]{1,200})["'`]"""
_PLACE = rf"""(?:[\w.]+\(|new URL\(|[\w.()]+\s*[,+]\s*){{0,4}}{_QUOTED}"""
_ENTRIES = (
    rf"""find\s*:\s*{_QUOTED}\s*,\s*replacement\s*:\s*{_PLACE}""",
    rf"""["']?(?<![\w@~#$/-])(?!find\b|replacement\b)([\w@~#$/-]+)["']?\s*:\s*{_PLACE}""",
)
_CHAINED = rf"\.set\(\s*{_QUOTED}\s*,\s*{_PLACE}"


def bundler_aliases(repository: Repository, folder: str) -> dict[str, list[str]]:
    """In the form of a tsconfig's `paths`. An alias for a library is left out."""
    files = [join(folder, f"{tool}.{suffix}") for tool in _TOOLS for suffix in ("js", "ts", "mjs", "mts", "cjs")]
    aliases = {}
    for text in filter(None, map(repository.read, files)):
        tables = re.findall(_TABLE, text)
        entries = [entry for table in tables for pattern in _ENTRIES for entry in re.findall(pattern, table)]
        for name, place in entries + (re.findall(_CHAINED, text) if ".alias" in text else []):
            target = join(folder, "./" + place)
            if any(path.startswith((f"{target}/", f"{target}.")) or target in ("", path) for path in repository.paths):
                aliases[name.rstrip("/$")] = [target]
                aliases[name.rstrip("/") + "/*"] = [join(target, "*")]
    return aliases
