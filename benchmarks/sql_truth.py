"""Truth for `tables.py`, from the SQL that an application ran for each request.

    python benchmarks/sql_truth.py LOG TRUTH.json [--dialect sqlite] [--ignore PATTERN...]

Each line of LOG is `[method, route, status, handler, [statement, ...]]`. Only requests that succeeded count.
The statements go through sqlglot's parser, which Archmate's own reading of SQL does not use.
"""

import argparse
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import sqlglot
from sqlglot import expressions

_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>|:(\w+)")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?s")
_WRITES = (expressions.Insert, expressions.Update, expressions.Delete)


@cache
def tables_of(statement: str, dialect: str) -> dict[str, bool]:
    """Whether each is written."""
    if not re.match(r"(?i)[\s(]*(?:select|insert|update|delete|with)\b", statement):
        return {}
    tree = sqlglot.parse_one(_PLACEHOLDER.sub("?", statement), dialect=dialect)
    own = {query.alias for query in tree.find_all(expressions.CTE)}
    written = tree.this.find(expressions.Table) if isinstance(tree, _WRITES) else None
    named = (table for table in tree.find_all(expressions.Table) if table.name and table.name not in own)
    return {table.name: written is not None and table.name == written.name for table in named}


def requests_in(log: Path) -> Iterator[tuple[str, list[str]]]:
    """Without those of Django's admin, whose routes are a library's."""
    for method, route, status, handler, statements in map(json.loads, log.read_text().splitlines()):
        if route and status < 400 and method not in ("HEAD", "OPTIONS") and "django.contrib.admin" not in handler:
            path = _PARAMETER.sub(lambda found: f"{{{found[found.lastindex]}}}", route)
            yield f"{method} " + re.sub(r"[\\^$]", "", path), statements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--dialect", default="sqlite")
    parser.add_argument("--ignore", nargs="*", default=[], help="patterns of the tables that libraries declare")
    options = parser.parse_args()
    endpoints: dict[str, dict[str, bool]] = {}
    for endpoint, statements in requests_in(options.log):
        tables = endpoints.setdefault(endpoint, {})
        for statement in statements:
            for name, writes in tables_of(statement, options.dialect).items():
                tables[name] = writes or tables.get(name, False)
    truth = {"source": "logged SQL", "ignore": options.ignore, "endpoints": endpoints}
    options.truth.write_text(json.dumps(truth, indent=1, sort_keys=True))


if __name__ == "__main__":
    main()
