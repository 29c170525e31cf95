"""The baseline: known findings that do not fail a check.

An entry is a rule, a file and the names that the finding is about. It holds no line number, so it survives edits.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from archmate.errors import RulesError
from archmate.files import BASELINE_FILE

FORMAT_VERSION = 1
_HEADER = f"""# Known findings, which `archmate check` lets pass. `archmate baseline` removes those that are fixed.
# Each line is: rule | file | what it is about
format {FORMAT_VERSION}
"""
_FINGERPRINTS = "# Fingerprints, by which a renamed file is recognised where there is no git history\n"
_FINGERPRINT = r"(?im)^[ \t]*#=([^|\n]+)\|[ \t]*(\d{1,9}(?:[ \t/]+[0-9a-f]{6})*)\s*?$"


class Entry(NamedTuple):
    rule: str
    file: str
    subject: str


Baseline = Counter[Entry]
"""An entry stands once for each finding, so a second overload with the same bad name is new."""


def baseline_text(entries: Iterable[Entry], fingerprints: Mapping[str, str] | None = None) -> str:
    """Fingerprints are comments, so every reader of format 1 takes the file."""
    lines = [" | ".join(map(_escaped, entry)).rstrip() + "\n" for entry in sorted(entries)]
    comments = [f"#= {_escaped(path)} | {fingerprint}\n" for path, fingerprint in sorted((fingerprints or {}).items())]
    return "".join([_HEADER, *lines, *([_FINGERPRINTS] if comments else []), *comments])


def parse_fingerprints(text: str) -> dict[str, str]:
    return {_unescaped(path.strip()): written.lower() for path, written in re.findall(_FINGERPRINT, text)}


def parse_baseline(text: str, name: str = BASELINE_FILE) -> Baseline:
    lines = [(number, line) for number, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    for number, line in lines:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
            raise RulesError(
                f"{name}:{number}: the baseline has merge-conflict markers. Delete the marker lines, keeping the "
                "entries of both sides, then run `archmate baseline` to prune it."
            )
    lines = [(number, line) for number, line in lines if not line.startswith("#")]
    if lines:
        _check_format(lines[0][1], f"{name}:{lines[0][0]}")
    baseline = Baseline()
    for number, line in lines[1:]:
        fields = [_unescaped(field.strip()) for field in line.split("|")]
        if len(fields) != len(Entry._fields):
            raise RulesError(f"{name}:{number}: this is not an entry. Each line is: rule | file | what it is about.")
        baseline[Entry(fields[0].lower(), fields[1], fields[2])] += 1
    return baseline


def _check_format(line: str, place: str) -> None:
    word, *version = line.lower().split()
    if word != "format" or len(version) != 1:
        raise RulesError(f"{place}: this is not a baseline, which starts with `format {FORMAT_VERSION}`.")
    if version[0] != str(FORMAT_VERSION):
        raise RulesError(
            f"{place}: the baseline has format {version[0][:9]}; this release reads {FORMAT_VERSION}. Upgrade Archmate."
        )


def _escaped(field: str) -> str:
    """Percent-encode what would split a line or be trimmed, and the bytes of a file name that is not UTF-8."""
    from urllib.parse import quote

    unsafe = r"[%|\x00-\x1f\udc80-\udcff]|^\s|\s$"
    return re.sub(unsafe, lambda found: quote(found[0], errors="surrogateescape"), field)


def _unescaped(field: str) -> str:
    if "%" not in field:
        return field
    from urllib.parse import unquote

    return unquote(field, errors="surrogateescape")
