"""The list of repositories: one a line, with an optional ref and team."""

import csv
import os
import re
from pathlib import Path
from typing import NamedTuple

from archmate.errors import UsageError
from archmate.files import read_user_file
from archmate.repository.address import is_url, without_credentials

_LABEL = re.compile(r"""(?:^|[\s,;]+)(ref|team)\s*=\s*("[^"]*"|'[^']*'|[^\s,;]*)""", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$).*")
_HEADER = re.compile(r"(?i)\W*(?:repo|repository|url)(?:\W+(?:ref|branch)(?:\W+team)?)?\W*")
_LONGEST_LINE = 4000


class Member(NamedTuple):
    name: str
    """As listed, without credentials."""
    source: str
    ref: str | None
    team: str | None


def read_list(path: Path) -> list[Member]:
    members = []
    for number, raw in enumerate(read_user_file(path).split("\n"), 1):
        try:
            if len(raw) > _LONGEST_LINE:
                raise ValueError(f"the line is longer than {_LONGEST_LINE} characters")
            line = _COMMENT.sub("", raw).strip()
            if line.strip(",;") and (members or not _HEADER.fullmatch(line) or (path.parent / line).is_dir()):
                members.append(_member(line, path.absolute().parent))
        except (ValueError, csv.Error) as error:
            raise UsageError(f"{path}:{number}: {error}. A line is: FOLDER_OR_URL [ref=REF] [team=TEAM]") from None
    if not members:
        raise UsageError(f"{path} lists no repository.")
    return members


def _member(line: str, folder: Path) -> Member:
    labelled = {name.lower(): value.strip("\"'") for name, value in _LABEL.findall(line)}
    name, *columns = _columns(_LABEL.sub("", line).strip(), folder)
    if not name:
        raise ValueError("the repository is missing")
    if any(columns[2:]) or any("=" in column for column in columns[:1]) or (labelled and any(columns)):
        raise ValueError("the line has a part that is neither a ref nor a team")
    values = dict(zip(("ref", "team"), columns, strict=False)) | labelled
    ref, team = (None if values.get(key) in (None, "", "-") else values[key] for key in ("ref", "team"))
    return Member(without_credentials(name), name if is_url(name) else _located(name, folder), ref, team)


def _columns(text: str, folder: Path) -> list[str]:
    """Columns are split by tabs, commas or semicolons, as spreadsheets save them, or else by spaces."""
    if not text or os.path.isdir(_located(text, folder)):
        return [text]
    unquoted = re.sub(r'"[^"]*"|://\S*@', "", text)
    delimiter = next((sign for sign in "\t,;" if sign in unquoted), " ")
    return [column.strip() for column in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def _located(name: str, folder: Path) -> str:
    """A relative folder starts beside the list or, if it is not there, at the current folder."""
    beside = folder / os.path.expanduser(name)
    return os.path.abspath(name) if not os.path.isdir(beside) and os.path.isdir(name) else str(beside)
