"""Conversations and routing corrections, in SQLite."""

import json
import os
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from archmate.config.database import Database
from archmate.config.folders import data_folder
from archmate.conversation.model import Conversation, Turn
from archmate.errors import UsageError
from archmate.phrase import Phrase
from archmate.repository.address import without_credentials

_FILE = "conversations.sqlite"
_DATABASE = Database(
    _FILE,
    """
    CREATE TABLE conversations (id TEXT PRIMARY KEY, title TEXT NOT NULL, repo TEXT, ref TEXT, updated TEXT NOT NULL);
    CREATE TABLE turns (
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, number INTEGER NOT NULL,
        json TEXT NOT NULL, PRIMARY KEY (conversation, number)
    );
    CREATE TABLE corrections (
        request TEXT PRIMARY KEY, route TEXT NOT NULL,
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE
    )
    """,
)
_TITLE_CHARACTERS = 80
_MAX_CORRECTIONS = 300


class NoSuchConversation(UsageError):
    def __init__(self, id: str) -> None:
        super().__init__(
            Phrase("There is no conversation {!r}. `archmate conversations` lists them.", "没有对话 {!r}。").fill(id)
        )


class Listing(NamedTuple):
    id: str
    title: str
    repo: str | None
    updated: str


def create() -> Conversation:
    conversation = Conversation(os.urandom(6).hex())
    with _DATABASE.transaction() as database:
        database.execute("INSERT INTO conversations VALUES (?, '', NULL, NULL, ?)", [conversation.id, _now()])
    return conversation


def add_turn(conversation: Conversation) -> int:
    """Store the last turn under a new number, so that two programs in one conversation overwrite nothing."""
    with _DATABASE.transaction() as database:
        _touch(conversation, database)
        query = "INSERT INTO turns SELECT ?1, count(*), ?2 FROM turns WHERE conversation = ?1 RETURNING number"
        return int(database.execute(query, [conversation.id, _encoded(conversation.turns[-1])]).fetchall()[0][0])


def update_turn(conversation: Conversation, number: int) -> None:
    with _DATABASE.transaction() as database:
        _touch(conversation, database)
        row = _encoded(conversation.turns[-1]), conversation.id, number
        database.execute("UPDATE turns SET json = ? WHERE conversation = ? AND number = ?", row)


def update_repository(conversation: Conversation) -> None:
    with _DATABASE.transaction() as database:
        _touch(conversation, database)


def load(id: str) -> Conversation:
    with _DATABASE.transaction() as database:
        row = database.execute("SELECT repo, ref FROM conversations WHERE id = ?", [id]).fetchone()
        turns = database.execute("SELECT json FROM turns WHERE conversation = ? ORDER BY number", [id]).fetchall()
    if row is None:
        raise NoSuchConversation(id)
    return Conversation(id, row[0], row[1], [msgspec.json.decode(text, type=Turn) for (text,) in turns])


def listings() -> list[Listing]:
    """Newest first, without those in which nothing was asked."""
    with _DATABASE.transaction() as database:
        query = "SELECT id, title, repo, updated FROM conversations WHERE title != '' ORDER BY updated DESC"
        return list(map(Listing._make, database.execute(query)))


def delete(id: str) -> None:
    with _DATABASE.transaction() as database:
        if not database.execute("DELETE FROM conversations WHERE id = ?", [id]).rowcount:
            raise NoSuchConversation(id)


def correction_key(request: str) -> str:
    """Letter case, spacing and the closing mark make no other request."""
    return " ".join(request.casefold().split()).rstrip(" .?!。？！")


def remember_correction(conversation: Conversation, request: str, route: str) -> None:
    with _DATABASE.transaction() as database:
        row = _storable(request), route, conversation.id
        known = database.execute("SELECT request FROM corrections").fetchall()
        replaced = [earlier for earlier in known if correction_key(earlier[0]) == correction_key(row[0])]
        database.executemany("DELETE FROM corrections WHERE request = ?", replaced)
        database.execute("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?)", row)


def corrections() -> dict[str, list[str]]:
    """The latest requests that users sent to each route, newest first."""
    examples = defaultdict(list)
    if os.path.exists(data_folder() / _FILE):
        with _DATABASE.transaction() as database:
            query = "SELECT route, request FROM corrections ORDER BY rowid DESC LIMIT ?"
            for route, request in database.execute(query, [_MAX_CORRECTIONS]):
                examples[route].append(request)
    return examples


def _touch(conversation: Conversation, database: Any) -> None:
    title = _storable(conversation.turns[0].request)[:_TITLE_CHARACTERS] if conversation.turns else ""
    repo = conversation.repo and _storable(conversation.repo)
    row = " ".join(title.split()), repo, conversation.ref, _now(), conversation.id
    if not database.execute(
        "UPDATE conversations SET title = ?, repo = ?, ref = ?, updated = ? WHERE id = ?", row
    ).rowcount:
        raise NoSuchConversation(conversation.id)


def _encoded(turn: Turn) -> str:
    data = msgspec.to_builtins(turn, enc_hook=str)
    data["request"] = _storable(turn.request)
    for step in data["steps"]:
        step["text"] = _storable(step["text"])
        step["arguments"] = {
            key: _storable(value) if isinstance(value, str) else value for key, value in step["arguments"].items()
        }
    return json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()


def _storable(text: str) -> str:
    return without_credentials(text, keep_queries=True).encode(errors="replace").decode()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
