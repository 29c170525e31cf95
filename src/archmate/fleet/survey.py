"""Examining every repository of a list, on local processes or on a Dask cluster, and skipping the unchanged."""

import hashlib
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from archmate.config.folders import cache_folder
from archmate.errors import UsageError
from archmate.events import Progress, emit
from archmate.files import write_atomically
from archmate.fleet.executors import on_cluster, on_this_machine
from archmate.fleet.listing import Member
from archmate.fleet.records import RepositoryResult, Task
from archmate.fleet.size import likely_files
from archmate.phrase import Lang, Phrase
from archmate.repository.address import without_credentials
from archmate.spec import Spec
from archmate.store.stamps import Stamp, stamp_of

_STAGE = Phrase("Examining repositories", "正在检查各仓库")


def survey(
    members: Sequence[Member], spec: Spec | None, lang: Lang, *, scheduler: str | None, workers: int, seconds: int
) -> list[RepositoryResult]:
    """In the list's order. Each result is stored as it comes, so an interrupted run resumes."""
    rules = spec and _packed(spec)
    setting = hashlib.sha256(repr((rules, lang, _code_stamp())).encode()).hexdigest()
    files = {(member.source, member.ref): _result_file(member.source, member.ref, setting) for member in members}
    results = {place: old for place, file in files.items() if (old := _stored(file))}
    places = sorted(files, key=lambda place: -likely_files(place[0], results.get(place)))
    tasks = [Task(*place, rules, lang, results[place].state if place in results else None, seconds) for place in places]
    finished = on_cluster(tasks, scheduler) if scheduler else on_this_machine(tasks, workers)
    with closing(finished):
        for done, (index, result) in enumerate(finished, 1):
            if result:
                results[places[index]] = result
            if result and result.state:
                with suppress(UsageError):  # a full disk costs only the chance to skip
                    write_atomically(files[places[index]], msgspec.json.encode(result))
            emit(Progress(_STAGE, done, len(tasks)))
    return [
        replace(results[member.source, member.ref], repo=member.name, ref=member.ref, team=member.team)
        for member in members
    ]


def _packed(spec: Spec) -> bytes:
    """The same bytes for the same rules."""
    checked = spec._asdict() | {"options": sorted(spec.options), "sketches": [], "problems": []}
    return msgspec.msgpack.encode(list(checked.values()), enc_hook=str)


def _result_file(source: str, ref: str | None, setting: str) -> Path:
    name = hashlib.sha256(repr((without_credentials(source), ref, setting)).encode()).hexdigest()[:32]
    return cache_folder() / "fleet" / f"{name}.json"


def _stored(file: Path) -> RepositoryResult | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(file.read_bytes(), type=RepositoryResult)
    return None


def _code_stamp() -> list[Stamp]:
    """Changes with Archmate itself, so that no other version's verdict is believed."""
    return sorted(stamp_of(file.stat()) for file in Path(__file__).parents[1].rglob("*.py"))
