"""The record of model calls. It holds no text of any request or reply."""

import json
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
    """`ok`, `cancelled`, or a word for how it failed."""
    input_tokens: int
    output_tokens: int
    latency_ms: int
    cost: float | None
    """None when the model has no prices."""
    redacted: Mapping[str, int]
    """How many values of each kind were replaced."""
    at: str = ""
    """Filled in when the call is recorded, in UTC."""


class Totals(NamedTuple):
    model: str
    calls: int
    failed: int
    input_tokens: int
    output_tokens: int
    cost: float | None


def check_writable() -> None:
    """Raise ConfigError if a call could not be recorded. Ask before sending, so that nothing leaves unrecorded."""
    with _DATABASE.transaction():
        pass


def record_call(call: Call) -> None:
    row = call._replace(at=datetime.now(UTC).isoformat(timespec="seconds"))._asdict()
    row["redacted"] = json.dumps(dict(call.redacted), sort_keys=True)
    with _DATABASE.transaction() as database:
        database.execute(f"INSERT INTO calls ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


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
        SELECT model, count(*), sum(outcome NOT IN ('ok', 'cancelled')),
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
