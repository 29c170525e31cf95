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
_TITLES = {
    **dict.fromkeys(("repo", "repository", "url", "仓库"), "repo"),
    **dict.fromkeys(("ref", "branch", "分支"), "ref"),
    **dict.fromkeys(("team", "团队"), "team"),
}
_MAX_LINE_LENGTH = 4000
_TITLE_ROWS = 3
"""What a spreadsheet may have above its header."""


class Member(NamedTuple):
    name: str
    """As listed, without credentials."""
    source: str
    ref: str | None
    team: str | None


def read_list(path: Path) -> list[Member]:
    folder = path.absolute().parent
    members: list[Member] = []
    header: list[str] = []
    for number, raw in enumerate(read_user_file(path).split("\n"), 1):
        try:
            if len(raw) > _MAX_LINE_LENGTH:
                raise ValueError(f"the line is longer than {_MAX_LINE_LENGTH} characters")
            line = _COMMENT.sub("", raw).strip(" ")
            if not line.strip(",;\t ") or line.startswith("```"):
                continue
            at_top = not header and len(members) <= _TITLE_ROWS and not any(map(_exists, members))
            if at_top and (header := _header(line, folder)):
                members.clear()
            else:
                members.append(_member(line, header, folder))
        except (ValueError, csv.Error) as error:
            raise UsageError(f"{path}:{number}: {error}. A line is: FOLDER_OR_URL [ref=REF] [team=TEAM]") from None
    if not members:
        raise UsageError(f"{path} lists no repository.")
    return members


def _header(line: str, folder: Path) -> list[str]:
    """What each column holds, if this line says so."""
    cells = _columns(line, folder)
    titles = [_TITLES.get(cell.lower(), "") for cell in cells]
    is_entry = any(is_url(cell) or (cell and os.path.isdir(_located(cell, folder))) for cell in cells[:1])
    return titles if "repo" in titles and not is_entry else []


def _exists(member: Member) -> bool:
    return is_url(member.source) or os.path.isdir(member.source)


def _member(line: str, header: list[str], folder: Path) -> Member:
    labelled = {name.lower(): value.strip("\"'") for name, value in _LABEL.findall(line)}
    columns = _columns(_LABEL.sub("", line) if header else _LABEL.sub("", line).strip(), folder)
    titles = header if len(header) > 1 else ["repo", "ref", "team"]
    values = dict(zip(titles, columns, strict=False))
    if not (name := values.get("repo")):
        raise ValueError("the repository is missing")
    if any(columns[len(titles) :]) or "=" in values.get("ref", "") or (labelled and any(columns[1:])):
        raise ValueError("the line has a part that is neither a ref nor a team")
    values |= labelled
    ref, team = (None if values.get(key) in (None, "", "-") else values[key] for key in ("ref", "team"))
    return Member(without_credentials(name), name if is_url(name) else _located(name, folder), ref, team)


def _columns(text: str, folder: Path) -> list[str]:
    """Columns are split by tabs, commas or semicolons, as spreadsheets save them, or else by spaces."""
    if not text or os.path.isdir(_located(text, folder)):
        return [text]
    unquoted = re.sub(r'"[^"]*"|://\S*@', "", text)
    delimiter = max("\t,;", key=unquoted.count) if re.search("[\t,;]", unquoted) else " "
    return [column.strip() for column in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def _located(name: str, folder: Path) -> str:
    """A relative folder starts beside the list or, if it is not there, at the current folder."""
    beside = folder / os.path.expanduser(name)
    return os.path.abspath(name) if not os.path.isdir(beside) and os.path.isdir(name) else str(beside)
