"""The record of model calls, with its totals."""

from dataclasses import dataclass

from archmate.audit import record
from archmate.functions.arguments import argument
from archmate.functions.job import Job


class Arguments:
    limit: int = argument("How many of the latest calls to list", 20)


@dataclass
class AuditReport:
    calls: list[record.Call]
    totals: list[record.Totals]
    redacted: dict[str, int]
    calls_saved_by_local_routing: int


def run(arguments: Arguments, job: Job) -> AuditReport:
    calls = record.recent_calls(min(max(arguments.limit, 0), 10**9))
    return AuditReport(calls, record.totals_by_model(), record.redacted_totals(), record.local_decisions())
