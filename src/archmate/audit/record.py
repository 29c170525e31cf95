"""The record of model calls. It holds no text of any request or reply."""

import json
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from archmate.config.database import Database

_DATABASE = Database(
    "audit.sqlite",
    """
    CREATE TABLE calls (
        at TEXT NOT NULL, purpose TEXT NOT NULL, decided_by TEXT NOT NULL, model TEXT NOT NULL, outcome TEXT NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, latency_ms INTEGER NOT NULL, cost REAL,
        redacted TEXT NOT NULL
    );
    CREATE TABLE local_decisions (day TEXT PRIMARY KEY, count INTEGER NOT NULL)
    """,
)


class Call(NamedTuple):
    purpose: str
    """The function or expert."""
    decided_by: str
    model: str
    outcome: str
    """`sent` until its end is known. Then `ok`, `cancelled`, or a word for how it failed."""
    input_tokens: int
    output_tokens: int
    latency_ms: int
    cost: float | None
    """None when the model has no prices."""
    redacted: Mapping[str, int]
    """How many values of each kind were replaced."""
    at: str
    """When it left, in UTC."""


class Totals(NamedTuple):
    model: str
    calls: int
    failed: int
    input_tokens: int
    output_tokens: int
    cost: float | None


def check_writable() -> None:
    """Raise ConfigError if a call could not be recorded now."""
    with _DATABASE.transaction() as database:
        database.execute("DELETE FROM calls WHERE rowid = ?", [_insert(database, "", "", "", {})])


def record_start(purpose: str, decided_by: str, model: str, redacted: Mapping[str, int]) -> int:
    """The number of a call that is about to leave. If this raises ConfigError, the call must not leave."""
    with _DATABASE.transaction() as database:
        return _insert(database, purpose, decided_by, model, redacted)


def record_end(number: int, outcome: str, tokens: tuple[int, int], latency_ms: int, cost: float | None) -> None:
    query = (
        "UPDATE calls SET (outcome, input_tokens, output_tokens, latency_ms, cost) = (?, ?, ?, ?, ?) WHERE rowid = ?"
    )
    with _DATABASE.transaction() as database:
        database.execute(query, [outcome, *tokens, latency_ms, cost, number])


def _insert(
    database: sqlite3.Connection, purpose: str, decided_by: str, model: str, redacted: Mapping[str, int]
) -> int:
    at, kinds = datetime.now(UTC).isoformat(timespec="seconds"), json.dumps(dict(redacted), sort_keys=True)
    query = "INSERT INTO calls VALUES (?, ?, ?, ?, 'sent', 0, 0, 0, NULL, ?)"
    return database.execute(query, [at, purpose, decided_by, model, kinds]).lastrowid or 0


def record_local_decision() -> None:
    """The local router settled a request that a configured model would otherwise have been asked to route."""
    with _DATABASE.transaction() as database:
        database.execute("INSERT INTO local_decisions VALUES (date(), 1) ON CONFLICT DO UPDATE SET count = count + 1")


def recent_calls(limit: int) -> list[Call]:
    """Newest first."""
    with _DATABASE.transaction() as database:
        rows = database.execute(f"SELECT {', '.join(Call._fields)} FROM calls ORDER BY rowid DESC LIMIT ?", [limit])
        return [Call._make((*start, json.loads(redacted), at)) for *start, redacted, at in rows]


def totals_by_model() -> list[Totals]:
    query = """
        SELECT model, count(*), sum(outcome NOT IN ('ok', 'cancelled', 'sent')),
               sum(input_tokens), sum(output_tokens), sum(cost)
        FROM calls GROUP BY model ORDER BY model
    """
    with _DATABASE.transaction() as database:
        return list(map(Totals._make, database.execute(query)))


def redacted_totals() -> dict[str, int]:
    with _DATABASE.transaction() as database:
        return dict(
            database.execute("SELECT key, sum(value) FROM calls, json_each(redacted) GROUP BY key ORDER BY key")
        )


def local_decisions() -> int:
    with _DATABASE.transaction() as database:
        return int(database.execute("SELECT total(count) FROM local_decisions").fetchone()[0])
