"""How well the configured model drafts and judges.

    python benchmarks/model_quality.py [--config archmate.toml] [--only standards|designs|apis|verdicts] [--cases FILE]

The cases are in model_quality.toml, and their expected answers are model-labelled. A case with no valid draft scores
nothing. Verdicts are cached in a temporary folder, so each run asks the model again.
"""

import argparse
import os
import re
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from archmate.analysis.checking import check
from archmate.errors import ArchmateError, ModelError
from archmate.functions.apis.documents import operations_of
from archmate.functions.job import Job
from archmate.functions.judge import judge_for
from archmate.functions.registry import FUNCTIONS
from archmate.graph.codebase import Codebase
from archmate.llm.watching import watching
from archmate.repository.repository import open_repository
from archmate.spec import parse, quote

CASES = Path(__file__).with_suffix(".toml")


def written(files, folder):
    root = Path(tempfile.mkdtemp(dir=folder))
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def attempted(function, arguments, job):
    """The result or None, and the scores that every draft has."""
    with watching() as sent:
        try:
            result = FUNCTIONS[function].run(arguments, job)
        except ModelError as error:
            print(f"  {function}: {str(error).splitlines()[0]}")
            result = None
    valid = result is not None and getattr(result, "complete", True)
    calls = len(getattr(result, "clauses", [None]))
    return result, [("valid", valid), ("valid at the first attempt", valid and len(sent) == calls)]


def standards(case, job, folder):
    """The drafted rules are run on code that the model never saw."""
    result, scores = attempted("spec_from_document", {"document": case["document"]}, job)
    statuses = {clause.line: clause.status for clause in result.clauses} if result else {}
    scores += [("clauses with the expected status", statuses.get(line) == status) for line, status in case["statuses"]]
    codebase = Codebase(open_repository(written(case["files"], folder)))
    flagged = {finding.file for finding in check(codebase, parse(result.dsl)).findings} if result else set()
    scores.append(("drafts with no empty layer", bool(result) and flagged <= case["files"].keys()))
    for name in case["files"]:
        if name in case["faulty"]:
            scores.append(("faulty files caught", name in flagged))
        else:
            scores.append(("sound files left alone", bool(result) and name not in flagged))
    return scores


def designs(case, job, folder):
    result, scores = attempted("design_system", {"text": case["text"]}, job)
    dsl = result.dsl if result else ""
    return scores + [("topics named", bool(re.search(topic, dsl, re.IGNORECASE))) for topic in case["topics"]]


def apis(case, job, folder):
    repo = written({"archmate.rules": case["rules"]}, folder)
    result, scores = attempted("api_generation", {"text": case["text"], "repo": str(repo)}, job)
    made = [f"{operation.method} {operation.path}" for operation in operations_of(result.openapi)] if result else []
    return scores + [
        ("operations made", any(re.fullmatch(want, route) for route in made)) for want in case["operations"]
    ]


def verdicts(case, job, folder):
    codebase = Codebase(open_repository(written(case["files"], folder)))
    report = check(codebase, parse(f"rest_api {{ security({quote(case['rule'])}) }}"), judge=judge_for(job))
    routes = [f"{endpoint.method} {endpoint.path}" for endpoint in codebase.routes.endpoints]
    assert sorted(routes) == sorted(case["passing"] + case["failing"]), routes
    scores = []
    for route in routes:
        failed = any(finding.message.startswith(f"{route} ") for finding in report.findings)
        judged = not any(unchecked.reason.startswith(f"{route} ") for unchecked in report.unchecked)
        scores.append(("endpoints with a verdict", judged))
        if route in case["failing"]:
            scores.append(("faulty endpoints failed", failed))
        else:
            scores.append(("sound endpoints passed", judged and not failed))
    return scores


def main():
    kinds = {run.__name__: run for run in (standards, designs, apis, verdicts)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--only", choices=kinds)
    parser.add_argument("--cases", type=Path, default=CASES)
    options = parser.parse_args()
    job = Job(options.config)
    try:
        print(f"Model: {job.models.model_for('').model}")
    except ArchmateError as error:
        parser.error(str(error))
    cases = tomllib.loads(options.cases.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARCHMATE_HOME"] = folder
        for kind in [options.only] if options.only else kinds:
            right, total = Counter(), Counter()
            for case in cases.get(kind, ()):
                for measure, met in kinds[kind](case, job.speaking(case.get("lang", "en")), folder):
                    right[measure] += met
                    total[measure] += 1
            for measure in total:
                print(f"{kind:<10} {measure:<34} {right[measure]:>3} of {total[measure]}", flush=True)


if __name__ == "__main__":
    main()
