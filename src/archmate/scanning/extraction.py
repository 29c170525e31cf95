"""Turning one file into the plain data that is cached and passed between processes."""

import marshal
import os
import re
from typing import Literal

from archmate.languages.headers import is_generated, is_minified
from archmate.languages.registry import BY_SUFFIX, load
from archmate.repository.repository import Repository, UnreadableError

Tier = Literal["dependencies", "syntax"]
Extracted = tuple[object, ...] | str
"""A string says why there is nothing."""

_ALLOWANCE_MARK = re.compile(r":(?<=(?i:archmate):)")  # a search for a fixed first character is the quickest
_ALLOWANCE = r"(?i)(?://|#|\*)[ \t]*archmate:[ \t]*allow[ \t]+([\w-]+)[ \t:]*(.*)"


def extract(repository: Repository, tier: Tier, path: str) -> Extracted:
    language = BY_SUFFIX[path.rpartition(".")[2]]
    try:
        text = repository.read_strictly(path)
        if tier == "dependencies":
            return _dependencies(language.package, text, path)
        from archmate.syntax.encoding import encode, top_level_names

        declared = load(language.package, "declarations").extract(text, path)
        return *encode(declared), top_level_names(declared) if language.imports_folders else ()
    except UnreadableError as error:
        return str(error)
    except FileNotFoundError:
        return "a broken link, or deleted during the scan"
    except RecursionError:
        return "nested too deeply"
    except Exception as error:  # one odd file must not fail the scan, and the coverage names it
        if isinstance(error, MemoryError | ImportError) or os.environ.get("ARCHMATE_DEBUG"):
            raise
        return f"Archmate's parser failed on it with {type(error).__name__}"


def _dependencies(package: str, text: str, path: str) -> tuple[object, ...]:
    lines = text.count("\n") + (text[-1:] not in ("\n", ""))
    if text.startswith("version https://git-lfs."):
        raise UnreadableError("a Git LFS pointer")
    if is_minified(text, lines):
        raise UnreadableError("minified")
    found = load(package, "dependencies").extract(text, path)
    allowances = _allowances(text) if _ALLOWANCE_MARK.search(text) else []
    packed = marshal.dumps(list(map(tuple, found.imports))), marshal.dumps(found.references)
    return found.package, is_generated(text), found.problem, lines, found.declared, allowances, *packed, found.is_script


def _allowances(text: str) -> list[tuple[int, str, str]]:
    return [
        (number, found[1].lower(), found[2].strip().removesuffix("*/").strip())
        for number, line in enumerate(text.split("\n"), 1)
        if (found := re.search(_ALLOWANCE, line))
    ]
