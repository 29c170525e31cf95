"""Kinds of source file that are recognised by their names."""

import re

_BARREL = re.compile(r"(^|/)(index\.[cm]?[jt]sx?|__init__\.py)$")
_TWIN_MARK = re.compile(r"^tests?_|(?:_test|Tests?|\.test|\.spec|Impl)$")
_SOURCE_ROOT = re.compile(r"(^|/)src(/\w+/(java|kotlin))?$")


def component_framework(path: str) -> str:
    """`Vue` for a single-file component of that framework, and otherwise nothing."""
    return "Vue" if path.endswith(".vue") else ""


def has_inline_markup(path: str) -> bool:
    return path.endswith((".tsx", ".jsx"))


def is_view(path: str) -> bool:
    return has_inline_markup(path) or bool(component_framework(path))


def is_barrel(path: str) -> bool:
    """It stands for its folder, and mostly re-exports the rest of it."""
    return _BARREL.search(path) is not None


def declares_only_types(path: str) -> bool:
    return path.endswith(".d.ts")


def is_injection_module(path: str) -> bool:
    """As NestJS and Angular name them."""
    return path.endswith(".module.ts")


def minified_twin(path: str) -> str:
    """For a script that a browser loads as it is, the path that its minified copy would have. Otherwise nothing."""
    stem, _, suffix = path.rpartition(".")
    return f"{stem}.min.{suffix}" if suffix in ("js", "mjs") else ""


def subject_of(path: str) -> str:
    """The name that a file has in common with its test and its implementation."""
    file = path.rpartition("/")[2]
    return _TWIN_MARK.sub("", file.rpartition(".")[0] or file).lower()


def is_source_root(folder: str) -> bool:
    """Of declared packages."""
    return _SOURCE_ROOT.search(folder) is not None


def is_build_logic(path: str) -> bool:
    """Source that Gradle compiles for its build scripts to use."""
    return "buildSrc/src/main/" in path and path.endswith(".kt")
